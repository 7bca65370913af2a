"""What the τ-adic methods cost, found by running them on a counting ring.

A count depends on the curve only through a, so each is taken on one curve with that a.

>>> print(precomputation("mu4", 0, "yu-xu", 6))
44M+32S
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from taucheck.model.coordinates.systems import System
from taucheck.model.counting import Cost, Counter
from taucheck.model.structures import curve
from taucheck.model.tau import precompute, schemes

_CURVES = ("sect233k1", "sect163k1")


def _counted(coordinates: str, a: int) -> tuple[System, Counter]:
    counter = Counter()
    return System(coordinates, curve(_CURVES[a]), counter), counter


@cache
def point_operations(coordinates: str, a: int) -> dict[str, Cost]:
    S, counter = _counted(coordinates, a)
    P, Q = S.from_point(S.C.G), S.from_point(3 * S.C.G)
    U, V = S.double(P), S.double(Q)
    operations: dict[str, Callable[[], object]] = {
        "τ": lambda: S.frobenius(U),
        "affine τ": lambda: S.frobenius_affine(P),
        "negation": lambda: S.neg(U),
        "addition": lambda: S.add(U, V),
        "mixed addition": lambda: S.add_mixed(U, Q),
        "affine addition": lambda: S.add_affine(P, Q),
        "P ± Q": lambda: S.add_sub(P, V),
        "μτ̄": lambda: S.mu_tau_bar(U),
        "normalisation": lambda: S.normalise(U),
    }
    costs = {}
    for name, operation in operations.items():
        counter.take()
        operation()
        costs[name] = counter.take()
    return costs


@cache
def precomputation(
    coordinates: str, a: int, scheme: str, w: int, table: str = "projective", *, pm: bool = True
) -> Cost:
    """From an affine P in these coordinates."""
    S, counter = _counted(coordinates, a)
    P = S.from_point(S.C.G)
    counter.take()
    precompute.build(S, schemes.scheme(scheme, w), P, table, pm=pm)
    return counter.take()


def normalisation(coordinates: str, a: int, w: int) -> Cost:
    """Of a whole table, by Montgomery's trick."""
    return precomputation(coordinates, a, "hmv", w, "affine") - precomputation(coordinates, a, "hmv", w)


class Prices(NamedTuple):
    """An inversion and a squaring, in multiplications."""

    I: Fraction
    S: Fraction

    def of(self, cost: Cost) -> Fraction:
        return self.I * cost.I + cost.M + self.S * cost.S


class Method(NamedTuple):
    """A window τNAF multiplication, but for its precomputation."""

    coordinates: str
    w: int
    regular: bool
    affine: bool
    """Whether the table is normalised."""


def expected(m: int, a: int, method: Method, pre: Cost, prices: Prices) -> Fraction:
    """Yu and Xu's model (sections 5, B.3 and C.3), with counted costs of the point operations."""
    coordinates, w, regular, affine = method
    price = {name: prices.of(cost) for name, cost in point_operations(coordinates, a).items()}
    entries = 1 << (w - 2)
    additions = Fraction(m, w - 1 if regular else w + 1)
    if affine or entries == 1:
        mixed, rest = Fraction(1), prices.of(normalisation(coordinates, a, w))
    else:
        # P itself is affine, but a regular method cannot treat one entry differently.
        mixed, rest = Fraction(0 if regular else 1, entries), (entries - 1) * price["negation"]
    addition = mixed * price["mixed addition"] + (1 - mixed) * price["addition"]
    return m * price["τ"] + additions * addition + prices.of(pre) + rest
