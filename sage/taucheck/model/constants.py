"""The constants that libbec holds for a field or a curve, derived from the catalogue's row."""

from taucheck.model import structures
from taucheck.model.runtime import QQ, ZZ, NumberField, PolynomialRing
from taucheck.spec.parameters import Curve, Domain

TAU_LEAST_DEGREE = 17
"""Below this, libbec multiplies by the ladder on a Koblitz curve too, and has no constants for δ."""


def _tau_constants(curve: Curve) -> dict[str, int]:
    """As impl/src/tau.h defines them: in the basis 1, s with s = μτ, and in two's complement."""
    x = PolynomialRing(QQ, "x").gen()
    s = NumberField(x**2 - x + 2, "s").gen()
    m, words, tau = curve.field.m, curve.field.words, curve.mu * s
    delta = (tau**m - 1) / (tau - 1)
    half = (m // 2 + 4 + 63) // 64
    found = {}
    for i in (0, 1):
        for j in (0, 1):
            found[f"minus_delta_{i}{j}"] = int((-delta * s**j)[i]) % 2 ** (64 * half)
        scaled = (2 ** (64 * (words + 1)) / delta)[i].trunc()
        found[f"inverse_{i}"] = int(scaled) % 2 ** (64 * (words + 1 + half))
    return found


def constants(domain: Domain) -> dict[str, int]:
    """By the names that `bec-eval --constants` prints."""
    if not isinstance(domain, Curve):
        return {"modulus": domain.modulus}
    F = structures.field(domain)
    root_b = F.element(domain.b).sqrt()
    found = {name: getattr(domain, name) for name in ("a", "b", "gx", "gy", "n", "h")}
    found |= {"m": F.m, "root_b": F.integer(root_b), "fourth_root_b": F.integer(root_b.sqrt())}
    found |= {"order_bits": int(ZZ(domain.n).nbits()), "order_bytes": int(ZZ(domain.n).ndigits(256))}
    found["mu"] = (-1) ** (1 - domain.a) % 256 if domain.koblitz else 0
    found["cofactor"] = domain.h if domain.h < 2**32 else 0
    B, batches = 2 ** (64 * domain.field.words), int((QQ(9437 * found["order_bits"] + 1) / 4096 / 62).ceil())
    found["minus_inverse"] = int(ZZ(-domain.n).inverse_mod(B))
    found |= {"B": B % domain.n, "B_squared": B**2 % domain.n, "inverse_scale": 4**batches * B % domain.n}
    return found | (_tau_constants(domain) if domain.koblitz and F.m >= TAU_LEAST_DEGREE else {})
