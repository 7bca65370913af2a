"""The bare formulas. Every public function of these modules is one, and must have a proof.

A formula is straight-line code over any ring of characteristic 2, so that one text runs on field elements,
on the counting ring and on the prover's variables. It takes the curve's coefficients and then its points. A
point that it calls affine is normalised: the coordinate Z is there, and is 1. It handles no exceptional
input: on finite points, either its result is right, or it has Z = 0, or it divides by zero.
"""

from typing import Protocol, TypeAlias

from taucheck.model.runtime import Element

Coordinates: TypeAlias = tuple[Element, ...]
Pair: TypeAlias = tuple[Coordinates, Coordinates]


class Coefficients(Protocol):
    """The curve y² + xy = x³ + ax² + b."""

    a: Element
    b: Element


def one(x: Element) -> Element:
    """The 1 of the ring that x is in."""
    return x**0
