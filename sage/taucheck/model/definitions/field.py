"""The core field operations."""

from taucheck.model.runtime import Element
from taucheck.model.structures import Field, Refused


def add(F: Field, a: Element, b: Element) -> Element:
    return a + b


def mul(F: Field, a: Element, b: Element) -> Element:
    return a * b


def div(F: Field, a: Element, b: Element) -> Element:
    return a / b


def sqr(F: Field, a: Element) -> Element:
    return a * a


def sqrt(F: Field, a: Element) -> Element:
    return a ** (2 ** (F.m - 1))


def inv(F: Field, a: Element) -> Element:
    return 1 / a


def trace(F: Field, a: Element) -> Element:
    return F.element(F.trace(a))


def halftrace(F: Field, a: Element) -> Element:
    return F.halftrace(a)


def multisqr(F: Field, a: Element, k: int) -> Element:
    return a ** (2 ** (k % F.m))


def solve(F: Field, c: Element) -> Element:
    """Of the two roots x and x + 1, that with bit 0 clear."""
    x = F.solve(c)
    return x + F.integer(x) % 2


def reduce(F: Field, c: int) -> Element:
    """The polynomial c evaluated at z, m coefficients at a time."""
    high, low = divmod(c, 2**F.m)
    return F.element(low) + (reduce(F, high) * F.z**F.m if high else F.zero)


def admit_inv(F: Field, a: Element) -> None:
    if a == 0:
        raise Refused("zero has no inverse")


def admit_div(F: Field, a: Element, b: Element) -> None:
    admit_inv(F, b)


def admit_solve(F: Field, c: Element) -> None:
    if F.trace(c):
        raise Refused("the trace is 1, so there is no root")
