"""impl/src/scalar.c: arithmetic modulo the order n. B is 2 to the number of bits in the field's words."""

from typing import NamedTuple

from taucheck.model.libbec.observation import observe
from taucheck.model.structures import Curve

WORD = 2**64
DIVSTEPS = 62


def _radix(C: Curve) -> int:
    return 1 << 64 * C.field.params.words


def reduce_once(C: Curve, a: int) -> int:
    """a mod n, for a < 2n."""
    return a if a < C.n else a - C.n


def montgomery_mul(C: Curve, a: int, b: int) -> int:
    """ab/B mod n, for any a < B and a residue b (Montgomery 1985).

    The multiple qn clears the low half of ab, and leaves less than (Bn + Bn)/B.
    """
    B = _radix(C)
    t = a * b
    q = -pow(C.n, -1, B) * t % B
    return reduce_once(C, (t + q * C.n) // B)


def scalar_reduce(C: Curve, a: int) -> int:
    return montgomery_mul(C, a, _radix(C) % C.n)


def scalar_add(C: Curve, a: int, b: int) -> int:
    return reduce_once(C, a + b)


def scalar_mul(C: Curve, a: int, b: int) -> int:
    return montgomery_mul(C, montgomery_mul(C, a, b), _radix(C) ** 2 % C.n)


def divsteps(eta: int, f: int, g: int) -> tuple[int, tuple[int, int, int, int]]:
    """Steps of Bernstein and Yang (2019) on the low words of f and g: the new η = −δ − 1/2, and their matrix.

    A step is (δ, f, g) → (1 − δ, g, (g − f)/2) if δ > 0 and g is odd, and otherwise
    (1 + δ, f, (g + (g mod 2)·f)/2). Where g is halved, the row of f is doubled instead.
    """
    u, v, q, r = 1, 0, 0, 1
    for _ in range(DIVSTEPS):
        positive, odd = eta < 0, g % 2 == 1
        exchange = positive and odd
        if odd:
            sign = -1 if positive else 1
            g, q, r = g + sign * f, q + sign * u, r + sign * v
        eta = -eta - 2 if exchange else eta - 1
        if exchange:
            f, u, v = f + g, u + q, v + r  # f + (g − f)
        u, v, g = 2 * u, 2 * v, g // 2
    return eta, (u, v, q, r)


class Division(NamedTuple):
    """After j batches on (n, a): f = 4^j·da and g = 4^j·ea modulo n, and none exceeds n in magnitude."""

    f: int
    g: int
    d: int
    e: int


def division_batch(C: Curve, state: Division, eta: int) -> tuple[Division, int]:
    """(f, g) = t·(f, g)/2^DIVSTEPS, and (d, e) = t·(d, e)/2⁶⁴ modulo n."""
    observe("batch", (eta, *state))
    eta, t = divsteps(eta, state.f % WORD, state.g % WORD)
    fg, de = [], []
    for i in range(2):
        fg.append(t[2 * i] * state.f + t[2 * i + 1] * state.g)
        de.append(t[2 * i] * state.d + t[2 * i + 1] * state.e)
        de[i] += C.n * ((de[i] * -pow(C.n, -1, WORD) + WORD // 2) % WORD - WORD // 2)
    return Division(fg[0] >> DIVSTEPS, fg[1] >> DIVSTEPS, de[0] // WORD, de[1] // WORD), eta


def _inverse_steps(bits: int) -> int:
    """The bound that Bernstein and Harrison (2023) proved in HOL Light."""
    return -(-(9437 * bits + 1) // 4096)


def scalar_inv(C: Curve, a: int) -> int:
    """From δ = 1/2, that many steps end in g = 0 and f = ±gcd(n, a), so that 1/a = ±4^batches·d."""
    state, eta = Division(C.n, a, 0, 1), -1
    batches = -(-_inverse_steps(C.n.bit_length()) // DIVSTEPS)
    for _ in range(batches):
        state, eta = division_batch(C, state, eta)
    d = C.n + (-state.d if state.f < 0 else state.d)
    return montgomery_mul(C, d, 4**batches * _radix(C) % C.n)
