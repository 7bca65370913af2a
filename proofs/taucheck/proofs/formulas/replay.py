"""Looks for an input on which the formula itself contradicts Sage's group law."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from taucheck.model import structures
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve
from taucheck.proofs.formulas.certify import grouped
from taucheck.proofs.formulas.claims import OTHER_HALF, Claim
from taucheck.proofs.formulas.group import SCALES, Affine, Group, Shape, two_points
from taucheck.proofs.formulas.program import Formula
from taucheck.proofs.formulas.representations import Values
from taucheck.spec import parameters
from taucheck.spec.registry import BUILT_IN


class _FieldArithmetic:
    def is_zero(self, f: Element) -> bool:
        return not f

    def inverse(self, f: Element) -> Element:
        return 1 / f

    def simplify(self, f: Element) -> Element:
        return f


def _affine(P: Point) -> Affine:
    return None if P.is_zero() else (P[0], P[1])


class SageGroup(Group):
    """The same questions, answered by Sage's own elliptic curve."""

    def __init__(self, C: Curve, P: Point, Q: Point) -> None:
        super().__init__(_FieldArithmetic(), C.a, C.b, _affine(P), _affine(Q))
        self.C = C

    def point(self, P: Affine) -> Point:
        return self.C.point(*P) if P else self.C.O

    def neg(self, P: Affine) -> Affine:
        return _affine(-self.point(P))

    def add(self, P: Affine, Q: Affine) -> Affine:
        return _affine(self.point(P) + self.point(Q))

    def mu_tau_bar(self, P: Affine) -> Affine:
        return self.one_minus_mu_tau(P)


def _groups(claim: Claim, C: Curve) -> Iterator[SageGroup]:
    """Ordinary points first; then those with each relation that a formula may stumble on."""
    G, T = C.G, C.T
    if claim.law.halves:
        return (SageGroup(C, 2 * k * G, k * G) for k in range(17))
    points = [
        G,
        2 * G,
        5 * G,
        -G,
        G + T,
        T - G,
        T,
        C.O,
        *([] if C.h % 4 else [C.lift(C.b.sqrt().sqrt())]),
    ]
    others = points[1:] + points[:1] if claim.law.cases is two_points else [C.O]
    return (SageGroup(C, P, Q) for P, Q in itertools.product(points, others))


def violation(claim: Claim, g: SageGroup, values: list[Element] | None) -> str | None:
    """What is wrong with these outputs, which are None after a division by zero."""
    outputs = [] if values is None else list(zip(claim.outputs, grouped(claim.outputs, values), strict=True))
    if held := [condition.text for condition in claim.exceptions if not condition.vanishing(g)]:
        fails = values is None or not all(r.denominator(output) for r, output in outputs)
        if any(not condition.vanishing(g) for condition in claim.all_zero) and any(values or ()):
            return f"the output is not zero though {held[0]}"
        return None if fails else f"Z is not 0 though {held[0]}"
    if values is None:
        return "it divides by zero"
    if claim.law.halves and g.P:
        x, second = values[:2]
        R = x, x * (x + second) if claim.outputs[0].uses_lambda else second
        is_half = not g.equation(*R) and g.double(R) == g.P
        return (
            None if is_half and not (claim.law is OTHER_HALF and g.Q == R) else "the output is not the half"
        )
    for (r, output), P in zip(outputs, claim.law.results(g), strict=True):
        meaning = r.meaning(output, P)
        if meaning is None or not meaning[0] or any(meaning[1]):
            return f"the output does not stand for {_shown(g.C, P) if P else 'O'}, which is what Sage gives"
    return None


def _shown(C: Curve, values: Values) -> str:
    return ",".join(f"{C.field.integer(v):x}" for v in values)


@dataclass
class Search:
    """Tries a formula on a curve of each shape."""

    formula: Formula
    claim: Claim
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def on(self, C: Curve, groups: Iterator[SageGroup] | None = None) -> str | None:
        for g in groups or _groups(self.claim, C):
            scales = tuple(C.field.element(self.rng.randrange(1, 2**C.m)) for _ in SCALES)
            if (arguments := self.claim.arguments(g, scales)) is None:
                continue
            for how, values in self.formula.runs(C, arguments, self.claim.sizes):
                if wrong := violation(self.claim, g, values):
                    inputs = " ".join(_shown(C, argument) for argument in arguments)
                    place = C.params.name + (f", with {how}" if how else "")
                    outputs = _shown(C, tuple(values or ()))
                    return f"replayed on {place}: {wrong}\ninputs  {inputs}\noutputs {outputs}"
        return None

    def counterexample(self, shape: Shape, preferred: Sequence[parameters.Curve]) -> str | None:
        every = self.formula.curves or (*preferred, *BUILT_IN.curves(), *BUILT_IN.curves(toy=True))
        curves = [curve for curve in every if Shape.of(curve) == shape]
        return self.on(structures.curve(curves[0])) if curves else None
