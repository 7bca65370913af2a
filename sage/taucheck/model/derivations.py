"""What the catalogue's numbers claim about themselves, derived again from nothing but those numbers.

>>> from taucheck.spec.registry import BUILT_IN
>>> [fault for _, fault in derive(BUILT_IN.curve("K-163")) if fault]
[]
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from taucheck.model import structures
from taucheck.model.runtime import GF, ZZ, EllipticCurve, PolynomialRing
from taucheck.spec.parameters import Curve, Domain, Field
from taucheck.spec.validation import EMBEDDING_BOUND, transfers


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    method: str
    fault: Callable[[Any], str | None]
    """Says what is wrong with a field or curve, or returns None."""
    premise: bool = False
    """The claims after this one have no meaning unless it holds."""


def _polynomial(field: Field) -> str | None:
    exponents = list(field.exponents)
    if exponents != sorted(set(exponents), reverse=True) or min(exponents) < 0:
        return f"the exponents {exponents} are not natural numbers in decreasing order"
    f = PolynomialRing(GF(2), "z")(ZZ(field.modulus).bits())
    return None if f.is_irreducible() else f"f has the factor {f.factor()[0][0]}"


def _equation(curve: Curve) -> str | None:
    if fault := _polynomial(curve.field):
        return fault
    for name in ("a", "b", "gx", "gy"):
        if getattr(curve, name) >> curve.field.m:
            return f"{name} has bit {curve.field.m} or higher set"
    return None if curve.b else "b is 0, so the curve is singular"


def _sage_curve(curve: Curve) -> Any:
    F = structures.field(curve)
    return EllipticCurve(F.K, [1, F.element(curve.a), 0, 0, F.element(curve.b)])


def _prime(curve: Curve) -> str | None:
    return None if ZZ(curve.n).is_prime(proof=True) else f"n = {curve.n:#x} is not prime"


def _generator(curve: Curve) -> str | None:
    F, E = structures.field(curve), _sage_curve(curve)
    x, y = F.element(curve.gx), F.element(curve.gy)
    if not E.is_on_curve(x, y):
        return "G is not on the curve"
    return None if (ZZ(curve.n) * E(x, y)).is_zero() else "nG is not the point at infinity"


def _group_order(curve: Curve) -> str | None:
    count = int(_sage_curve(curve).cardinality(algorithm="pari"))
    return None if count == curve.h * curve.n else f"the curve has {count:#x} points, which is not h·n"


def _cofactor(curve: Curve) -> str | None:
    """A point is a double exactly when Tr(x) = Tr(a). So T = (0, √b) is one exactly when Tr(a) = 0."""
    F = structures.field(curve)
    trace = F.trace(F.element(curve.a))
    if curve.n % 2 == 0 or curve.h % 2 or (curve.h % 4 == 0) == bool(trace):
        return f"h = {curve.h}, n is {'odd' if curve.n % 2 else 'even'} and Tr(a) = {trace}"
    return None


def _transfer(curve: Curve) -> str | None:
    for degree in range(1, EMBEDDING_BOUND):
        if pow(2, curve.field.m * degree, curve.n) == 1:
            return f"the embedding degree is {degree}"
    return None if ZZ(curve.field.m).is_prime() else f"the degree {curve.field.m} is composite"


POLYNOMIAL = Claim("polynomial", "f is irreducible", "Sage's irreducibility test", _polynomial)
CURVE_CLAIMS = (
    Claim("equation", "a, b and G are field elements, and b ≠ 0", "inspection", _equation, premise=True),
    Claim(
        "prime", "n is prime", "PARI's primality proof (APR-CL or ECPP), not a probable-prime test", _prime
    ),
    Claim("generator", "G is on the curve, and nG = O", "Sage's group law", _generator),
    Claim("order", "the curve has h·n points", "PARI's point counting", _group_order),
    Claim("cofactor", "n is odd, h is even, and 4 divides h exactly if Tr(a) = 0", "Sage's trace", _cofactor),
)
TRANSFER = Claim(
    "transfer",
    f"m is prime, and the embedding degree is at least {EMBEDDING_BOUND}",
    "powers of 2^m modulo n",
    _transfer,
)


def claims(domain: Domain) -> tuple[Claim, ...]:
    """Nothing is claimed that the curve is known to lack: its user gets a warning instead."""
    if isinstance(domain, Field):
        return (POLYNOMIAL,)
    made = tuple(c for c in CURVE_CLAIMS if not (domain.composite and c.name in ("prime", "cofactor")))
    return made if domain.field.toy or domain.composite or transfers(domain) else (*made, TRANSFER)


def derive(domain: Domain) -> Iterator[tuple[Claim, str | None]]:
    """Each claim with its fault, or with None if it holds. Stops at a premise that fails."""
    for claim in claims(domain):
        fault = claim.fault(domain)
        yield claim, fault
        if fault and claim.premise:
            return
