"""What is claimed of a formula: its law, its coordinates, and exactly which inputs are exceptional."""

from collections.abc import Callable
from dataclasses import dataclass

from taucheck.model.runtime import Element
from taucheck.proofs.formulas.group import (
    SHAPES,
    Affine,
    Cases,
    Group,
    Shape,
    one_koblitz_point,
    one_point,
    two_points,
)
from taucheck.proofs.formulas.program import Sizes
from taucheck.proofs.formulas.representations import Representation, Values
from taucheck.spec.parameters import Curve

OPERANDS = ("P", "Q", "Q − P")
"""What a law's operands are called."""


@dataclass(frozen=True)
class Law:
    text: str
    cases: Cases
    results: Callable[[Group], tuple[Affine, ...]]
    operands: Callable[[Group], tuple[Affine, ...]] = lambda g: (g.P, g.Q)
    """A formula takes as many of these as it has inputs."""
    where: str | None = None
    halves: bool = False
    """The formula's output is not the result itself, but either point whose double that is."""


def _ladder(g: Group) -> tuple[Affine, ...]:
    return g.P, g.Q, g.sub(g.Q, g.P)


SAME = Law("P", one_point, lambda g: (g.P,))
NEG = Law("−P", one_point, lambda g: (g.neg(g.P),))
DOUBLE = Law("2P", one_point, lambda g: (g.double(g.P),))
ADD = Law("P + Q", two_points, lambda g: (g.add(g.P, g.Q),))
KOBLITZ_ADD = Law(ADD.text, two_points, ADD.results, where="koblitz")
ADD_SUB = Law("P + Q and P − Q", two_points, lambda g: (g.add(g.P, g.Q), g.sub(g.P, g.Q)))
TAU = Law("τP", one_point, lambda g: (g.tau(g.P),), where="koblitz")
MU_TAU_BAR = Law("μτ̄P", one_koblitz_point, lambda g: (g.mu_tau_bar(g.P),), where="koblitz")
NEG_MU_TAU_BAR = Law("−μτ̄P", one_koblitz_point, lambda g: (g.neg(g.mu_tau_bar(g.P)),), where="koblitz")
MU_TAU_BAR_TWICE = Law(
    "μτ̄P and (μτ̄)²P",
    one_koblitz_point,
    lambda g: (g.mu_tau_bar(g.P), g.mu_tau_bar(g.mu_tau_bar(g.P))),
    where="koblitz",
)
ADD_MU_TAU = Law("P + μτP", one_koblitz_point, lambda g: (g.one_plus_mu_tau(g.P),), where="koblitz")
ADD_SUB_MU_TAU = Law(
    "P + μτP and P − μτP",
    one_koblitz_point,
    lambda g: (g.one_plus_mu_tau(g.P), g.mu_tau_bar(g.P)),
    where="koblitz",
)
HALVE = Law("P/2", one_point, SAME.results, halves=True)
OTHER_HALF = Law("the other half", one_point, SAME.results, lambda g: (g.P, g.Q), halves=True)
"""From the abscissa of P and one half Q."""
LADDER_ADD = Law("P + Q from P, Q, Q − P", two_points, ADD.results, _ladder)
LADDER_STEP = Law(
    "P + Q and 2Q from P, Q, Q − P", two_points, lambda g: (g.add(g.P, g.Q), g.double(g.Q)), _ladder
)
LADDER_SWAPPED = Law(
    "2P and P + Q from P, Q, Q − P", two_points, lambda g: (g.double(g.P), g.add(g.P, g.Q)), _ladder
)
RECOVER = Law("P from P, Q, Q − P", two_points, SAME.results, _ladder)


@dataclass(frozen=True)
class Condition:
    """That a point is T = (0, √b), or else that it is infinity."""

    text: str
    point: Callable[[Group], Affine]
    order_two: bool = False

    def vanishing(self, g: Group) -> Element:
        """What is zero exactly if the condition holds."""
        P, zero = self.point(g), g.a * 0
        if self.order_two:
            return zero + 1 if P is None else P[0]
        return zero if P is None else zero + 1


P_IS_O = Condition("P = O", lambda g: g.P)
Q_IS_O = Condition("Q = O", lambda g: g.Q)
EQUAL = Condition("P = Q", lambda g: g.sub(g.P, g.Q))
OPPOSITE = Condition("P = −Q", lambda g: g.add(g.P, g.Q))
P_IS_T = Condition("P = T", lambda g: g.P, order_two=True)
DOUBLE_IS_T = Condition("2P = T", lambda g: g.double(g.P), order_two=True)
SUM_IS_T = Condition("P + Q = T", lambda g: g.add(g.P, g.Q), order_two=True)
DIFFERENCE_IS_T = Condition("P − Q = T", lambda g: g.sub(g.P, g.Q), order_two=True)
IMAGE_IS_T = Condition("μτ̄P = T", lambda g: g.mu_tau_bar(g.P), order_two=True)
SUM_WITH_IMAGE_IS_T = Condition("P + μτP = T", lambda g: g.one_plus_mu_tau(g.P), order_two=True)
SECOND_IMAGE_IS_T = Condition("(μτ̄)²P = T", lambda g: g.mu_tau_bar(g.mu_tau_bar(g.P)), order_two=True)


@dataclass(frozen=True)
class Claim:
    """Where no exception holds, the outputs stand for the law's results. Where one does, the formula divides
    by zero or an output has the denominator 0."""

    law: Law
    inputs: tuple[Representation, ...]
    outputs: tuple[Representation, ...]
    exceptions: tuple[Condition, ...] = ()
    finite: bool = True
    """The claim is about finite inputs only. If not, it is also about infinity."""
    where: str | None = None
    """The trait that the curve must have."""
    given: Callable[[Group, list[Values]], Element | None] | None = None
    """A last input is this function of the others. The claim is not about inputs for which it is None."""
    all_zero: tuple[Condition, ...] = ()
    """Exceptions that are also claimed to make every output zero."""
    given_text: str = ""
    """What `given` is, in words."""

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape in SHAPES if {self.where, self.law.where} - {None} <= shape.traits]

    def is_about(self, curve: Curve) -> bool:
        """A halving needs a half-trace, and that traces alone choose the half."""
        return Shape.of(curve) in self.shapes and (
            not self.law.halves or (curve.field.m % 2 == 1 and curve.h in (2, 4))
        )

    @property
    def sizes(self) -> Sizes:
        inputs, outputs = (tuple(r.size for r in side) for side in (self.inputs, self.outputs))
        return Sizes((*inputs, 1) if self.given else inputs, outputs)

    def arguments(self, g: Group, scales: Values) -> list[Values] | None:
        """The formula's inputs for the group's points, or None if the claim is not about them."""
        found = []
        for r, P, z in zip(self.inputs, self.law.operands(g), scales, strict=False):
            values = r.embed(g.field, P, z) if P or not self.finite else None
            if values is None:
                return None
            found.append(values)
        if self.given:
            if (value := self.given(g, found)) is None:
                return None
            found.append((value,))
        return found

    @property
    def preconditions(self) -> list[str]:
        """In words, which inputs `arguments` gives. The claim is about no others."""
        found = []
        for r, name in zip(self.inputs, OPERANDS, strict=False):
            excluded = ["O"] if self.finite or r.infinity is None else []
            if r.uses_lambda or self.law.halves:
                excluded.append("T")
            if excluded:
                found.append(f"{name} ≠ {', '.join(excluded)}")
        if self.law.halves:
            found.append("2Q = P" if self.law is OTHER_HALF else "P is twice a point")
            found.append("m is odd and h is 2 or 4")
        return [*found, f"the last argument is {self.given_text}"] if self.given else found

    def __str__(self) -> str:
        inputs, outputs = (
            " and ".join(dict.fromkeys(r.name for r in side)) for side in (self.inputs, self.outputs)
        )
        if self.law is OTHER_HALF:
            text = "gives the other half of P, Q + T"
        elif self.law.halves:
            text = "gives a point R of the curve with 2R = P, whichever value each trace has"
            text += "" if self.finite else ", and O for O"
        else:
            exceptions = " or ".join(condition.text for condition in self.exceptions)
            text = f"gives {self.law.text}, on the curve, in {outputs} coordinates from {inputs} inputs; "
            text += f"fails, with Z = 0, exactly if {exceptions}" if exceptions else "no input is exceptional"
        return f"if {' and '.join(self.preconditions)}: {text}" if self.preconditions else text
