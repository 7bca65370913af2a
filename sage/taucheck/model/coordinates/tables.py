"""Which formulas make up each coordinate system."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from taucheck.model.coordinates.formulas import (
    Coordinates,
    Pair,
    affine,
    kim_kim,
    lambda_affine,
    lambda_projective,
    lopez_dahab,
    mu4,
)

Formula: TypeAlias = Callable[..., Coordinates]


@dataclass(frozen=True, kw_only=True)
class Table:
    """Where a system has no formula of its own, `System` composes one from the others."""

    kind: str
    """The representation. In each, the coordinate at index 2 is the denominator."""
    where: str | None = None
    """The trait that a curve must have."""
    infinity: tuple[int, ...]
    order_two: tuple[int, ...] | None = None
    """What stands for T = (0, √b), if it has no finite coordinates."""
    from_affine: Formula | None = None
    to_affine: Formula | None = None
    scale: Formula | None = None
    """None if every point is kept normalised."""
    neg: Formula
    neg_affine: Formula | None = None
    double: Formula
    add: Formula
    add_mixed: Formula | None = None
    add_affine: Formula | None = None
    add_sub: Callable[..., Pair] | None = None
    add_sub_affine: Callable[..., Pair] | None = None
    frobenius: Formula
    frobenius_affine: Formula | None = None
    mu_tau_bar: Formula | None = None
    mu_tau_bar_affine: Formula | None = None
    neg_mu_tau_bar: Formula | None = None
    neg_mu_tau_bar_affine: Formula | None = None
    mu_tau_bar_chained: Formula | None = None
    mu_tau_bar_twice_affine: Callable[..., Pair] | None = None
    add_sub_mu_tau_affine: Callable[..., Pair] | None = None


AFFINE = Table(
    kind="affine",
    infinity=(1, 0, 0),
    neg=affine.neg,
    double=affine.double,
    add=affine.add,
    frobenius=affine.frobenius,
)

LD = Table(
    kind="ld",
    infinity=(1, 0, 0),
    scale=lopez_dahab.scale,
    neg=lopez_dahab.neg,
    neg_affine=affine.neg,
    double=lopez_dahab.double,
    add=lopez_dahab.add,
    add_mixed=lopez_dahab.add_mixed,
    add_affine=lopez_dahab.add_affine,
    add_sub=lopez_dahab.add_sub,
    add_sub_affine=lopez_dahab.add_sub_affine,
    frobenius=lopez_dahab.frobenius,
    frobenius_affine=affine.frobenius,
    mu_tau_bar=lopez_dahab.mu_tau_bar,
    mu_tau_bar_affine=lopez_dahab.mu_tau_bar_affine,
    neg_mu_tau_bar=lopez_dahab.neg_mu_tau_bar,
    neg_mu_tau_bar_affine=lopez_dahab.neg_mu_tau_bar_affine,
)

KIM_KIM = Table(
    kind="kim_kim",
    where="a=1",
    infinity=(1, 0, 0, 0),
    from_affine=kim_kim.from_affine,
    to_affine=kim_kim.to_affine,
    scale=kim_kim.scale,
    neg=kim_kim.neg,
    frobenius=kim_kim.frobenius,
    double=kim_kim.double,
    add=kim_kim.add,
    add_mixed=kim_kim.add_mixed,
)

# The projective curve (L² + LZ + aZ²)X² = X⁴ + bZ⁴ has two points with Z = 0, which stand for O and T.
LAMBDA_AFFINE = Table(
    kind="lambda_affine",
    infinity=(1, 1, 0),
    order_two=(0, 1, 0),
    from_affine=lambda_affine.from_affine,
    to_affine=lambda_affine.to_affine,
    neg=lambda_affine.neg,
    double=lambda_affine.double,
    add=lambda_affine.add,
    frobenius=lambda_affine.frobenius,
    mu_tau_bar=lambda_affine.mu_tau_bar,
)

LAMBDA = replace(
    LAMBDA_AFFINE,
    kind="lambda",
    scale=lambda_projective.scale,
    neg=lambda_projective.neg,
    double=lambda_projective.double,
    add=lambda_projective.add,
    add_mixed=lambda_projective.add_mixed,
    add_affine=lambda_projective.add_affine,
    add_sub=lambda_projective.add_sub,
    add_sub_affine=lambda_projective.add_sub_affine,
    frobenius=lambda_projective.frobenius,
    frobenius_affine=lambda_affine.frobenius,
    mu_tau_bar=lambda_projective.mu_tau_bar,
    mu_tau_bar_affine=lambda_projective.mu_tau_bar_affine,
    mu_tau_bar_chained=lambda_projective.mu_tau_bar_chained,
    mu_tau_bar_twice_affine=lambda_projective.mu_tau_bar_twice_affine,
    add_sub_mu_tau_affine=lambda_projective.add_sub_mu_tau_affine,
)

MU4 = Table(
    kind="mu4",
    where="koblitz",
    infinity=(1, 1, 0, 1),
    from_affine=mu4.from_affine,
    to_affine=mu4.to_affine,
    scale=mu4.scale,
    neg=mu4.neg,
    double=mu4.double,
    add=mu4.add,
    add_mixed=mu4.add_mixed,
    add_affine=mu4.add_affine,
    add_sub=mu4.add_sub,
    add_sub_affine=mu4.add_sub_affine,
    frobenius=mu4.frobenius,
    frobenius_affine=mu4.frobenius_affine,
    mu_tau_bar=mu4.mu_tau_bar,
)

_NEGRE_ROBERT = replace(LD, add_mixed=lopez_dahab.add_mixed_negre_robert)

# The lazy, AB,AC and AB+CD forms differ in how the C groups products and reductions, not in their algebra.
TABLES = {
    "affine": AFFINE,
    "ld": LD,
    "ld_lazy": LD,
    "ld_fong": replace(LD, add_mixed=lopez_dahab.add_mixed_fong),
    "ld_ab_ac": _NEGRE_ROBERT,
    "ld_ab_cd": _NEGRE_ROBERT,
    "kim_kim": KIM_KIM,
    "kim_kim_lazy": KIM_KIM,
    "kim_kim_ab_ac": KIM_KIM,
    "kim_kim_ab_cd": KIM_KIM,
    "lambda": LAMBDA,
    "lambda_affine": LAMBDA_AFFINE,
    "mu4": MU4,
    "mu4_first_law": replace(MU4, add=mu4.add_first_law, add_mixed=None, add_affine=None),
}
