"""The constants in a curve's handle. This is the one place that computes them.

Each is named by its member of `struct bec_curve` (impl/src/curve.h). To add one, add the member and a line
here; then print it in impl/dispatch/eval/describe.c and derive it in `taucheck.model.constants`, so that the
`params` stage checks it with Sage.
"""

from typing import TypeAlias

from taucheck.spec import polynomials
from taucheck.spec.parameters import Curve

TAU_LEAST_DEGREE = 17
"""BEC_SPLIT_MIN_DEGREE. Below it, libbec multiplies by the ladder on a Koblitz curve too."""

Words: TypeAlias = tuple[int, ...]
Constants: TypeAlias = dict[str, int | Words]


def words(value: int, count: int) -> Words:
    """The lowest first, in two's complement."""
    return tuple(value >> 64 * i & 2**64 - 1 for i in range(count))


def _tau(curve: Curve) -> Constants:
    """As impl/src/tau.h defines them, in the basis 1, s with s = μτ and s² = s − 2."""
    m, N, mu = curve.field.m, curve.field.words, curve.mu
    half = (m // 2 + 4 + 63) // 64
    d0 = d1 = 0
    for _ in range(m):  # δ ← 1 + τδ
        d0, d1 = 1 - 2 * mu * d1, mu * (d0 + d1)
    norm = d0 * d0 + d0 * d1 + 2 * d1 * d1

    def scaled(coordinate: int) -> Words:
        size = (abs(coordinate) << 64 * (N + 1)) // norm
        return words(size if coordinate >= 0 else -size, N + 1 + half)

    return {
        "tau.minus_delta[0][0]": words(-d0, half),
        "tau.minus_delta[0][1]": words(2 * d1, half),
        "tau.minus_delta[1][0]": words(-d1, half),
        "tau.minus_delta[1][1]": words(-d0 - d1, half),
        "tau.inverse[0]": scaled(d0 + d1),  # 1/δ is its conjugate over its norm
        "tau.inverse[1]": scaled(-d1),
    }


def curve_constants(curve: Curve) -> Constants:
    m, N, f = curve.field.m, curve.field.words, curve.field.modulus
    B, batches = 2 ** (64 * N), -(-(9437 * curve.n.bit_length() + 1) // (4096 * 62))  # see scalar.h
    found: Constants = {
        "a.w": words(curve.a, N),
        "b.w": words(curve.b, N),
        "root_b.w": words(polynomials.frobenius(curve.b, m - 1, f), N),
        "fourth_root_b.w": words(polynomials.frobenius(curve.b, m - 2, f), N),
        "G.x.w": words(curve.gx, N),
        "G.y.w": words(curve.gy, N),
        "n.w": words(curve.n, N),
        "h.w": words(curve.h, N),
        "order_bits": curve.n.bit_length(),
        "order_bytes": curve.order_bytes,
        "cofactor": curve.h if curve.h < 2**32 else 0,
        "mu": curve.mu if curve.koblitz else 0,
        "montgomery.minus_inverse.w": words(-pow(curve.n, -1, B), N),
        "montgomery.B.w": words(B % curve.n, N),
        "montgomery.B_squared.w": words(B * B % curve.n, N),
        "montgomery.inverse_scale.w": words(4**batches * B % curve.n, N),
    }
    if curve.koblitz and m >= TAU_LEAST_DEGREE:
        found |= _tau(curve)
    return found
