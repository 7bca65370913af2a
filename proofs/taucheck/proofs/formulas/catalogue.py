"""The claim of every formula. Sage's `module.name` and the C's `bec_formula_module_name` share one."""

from dataclasses import replace

from taucheck.model.runtime import Element
from taucheck.proofs.formulas.claims import (
    ADD,
    ADD_MU_TAU,
    ADD_SUB,
    ADD_SUB_MU_TAU,
    DIFFERENCE_IS_T,
    DOUBLE,
    DOUBLE_IS_T,
    EQUAL,
    HALVE,
    IMAGE_IS_T,
    KOBLITZ_ADD,
    LADDER_ADD,
    LADDER_STEP,
    LADDER_SWAPPED,
    MU_TAU_BAR,
    MU_TAU_BAR_TWICE,
    NEG,
    NEG_MU_TAU_BAR,
    OPPOSITE,
    OTHER_HALF,
    P_IS_O,
    P_IS_T,
    Q_IS_O,
    RECOVER,
    SAME,
    SECOND_IMAGE_IS_T,
    SUM_IS_T,
    SUM_WITH_IMAGE_IS_T,
    TAU,
    Claim,
)
from taucheck.proofs.formulas.group import Group
from taucheck.proofs.formulas.representations import (
    AFFINE,
    CHAINED,
    FLAGGED,
    KIM_KIM,
    KIM_KIM_AFFINE,
    LAMBDA,
    LAMBDA_AFFINE,
    LD,
    MU4,
    MU4_AFFINE,
    X_LAMBDA,
    XS,
    XY,
    XZ,
    ZS,
    Representation,
    Values,
    X,
)

_SAME_X = (EQUAL, OPPOSITE)
_LAMBDA_ADD = (EQUAL, SUM_IS_T)
_LAMBDA_ADD_SUB = (*_SAME_X, SUM_IS_T, DIFFERENCE_IS_T)


def _inverse(g: Group, value: Element) -> Element | None:
    return None if g.field.is_zero(value) else g.field.inverse(value)


def _scale(projective: Representation, normalised: Representation) -> Claim:
    return Claim(
        SAME,
        (projective,),
        (normalised,),
        given=lambda g, inputs: _inverse(g, inputs[0][2]),
        given_text="1/Z",
    )


def _slope(g: Group, inputs: list[Values]) -> Element | None:
    (x1, y1), (x2, y2) = inputs
    return g.slope((x1, y1), (x2, y2))


_AFFINE = {
    "neg": Claim(NEG, (AFFINE,), (AFFINE,)),
    "frobenius": Claim(TAU, (AFFINE,), (AFFINE,)),
    "double": Claim(DOUBLE, (AFFINE,), (AFFINE,), (P_IS_T,)),
    "add": Claim(ADD, (AFFINE, AFFINE), (AFFINE,), _SAME_X),
    "add_inverted": Claim(
        ADD,
        (AFFINE, AFFINE),
        (AFFINE,),
        given=lambda g, inputs: _inverse(g, inputs[0][0] + inputs[1][0]),
        given_text="1/(x(P) + x(Q))",
    ),
}

_LOPEZ_DAHAB = {
    "scale": _scale(LD, AFFINE),
    "neg": Claim(NEG, (LD,), (LD,), finite=False),
    "frobenius": Claim(TAU, (LD,), (LD,), finite=False),
    "double": Claim(DOUBLE, (LD,), (LD,), finite=False),
    "add": Claim(ADD, (LD, LD), (LD,), (EQUAL,)),
    "add_mixed": Claim(ADD, (LD, AFFINE), (LD,), (EQUAL, P_IS_O), finite=False),
    "add_mixed_fong": Claim(ADD, (LD, AFFINE), (LD,), (EQUAL, P_IS_O), finite=False),
    "add_mixed_negre_robert": Claim(ADD, (LD, AFFINE), (LD,), (EQUAL, P_IS_O), finite=False),
    "add_affine": Claim(ADD, (AFFINE, AFFINE), (LD,), (EQUAL,)),
    "add_sub": Claim(ADD_SUB, (AFFINE, LD), (LD, LD), _SAME_X),
    "add_sub_affine": Claim(ADD_SUB, (AFFINE, AFFINE), (LD, LD), _SAME_X),
    "mu_tau_bar": Claim(MU_TAU_BAR, (LD,), (LD,), finite=False),
    "mu_tau_bar_affine": Claim(MU_TAU_BAR, (AFFINE,), (LD,)),
    "neg_mu_tau_bar": Claim(NEG_MU_TAU_BAR, (LD,), (LD,), finite=False),
    "neg_mu_tau_bar_affine": Claim(NEG_MU_TAU_BAR, (AFFINE,), (LD,)),
}

_KIM_KIM = {
    "from_affine": Claim(SAME, (AFFINE,), (KIM_KIM_AFFINE,)),
    "to_affine": Claim(SAME, (KIM_KIM_AFFINE,), (AFFINE,)),
    "scale": _scale(KIM_KIM, KIM_KIM_AFFINE),
    "neg": Claim(NEG, (KIM_KIM,), (KIM_KIM,), finite=False),
    "frobenius": Claim(TAU, (KIM_KIM,), (KIM_KIM,), finite=False),
    "double": Claim(DOUBLE, (KIM_KIM,), (KIM_KIM,), finite=False),
    "add": Claim(ADD, (KIM_KIM, KIM_KIM), (KIM_KIM,), (EQUAL,)),
    "add_mixed": Claim(ADD, (KIM_KIM, KIM_KIM_AFFINE), (KIM_KIM,), (EQUAL, P_IS_O), finite=False),
}

_LAMBDA_AFFINE = {
    "from_affine": Claim(SAME, (AFFINE,), (LAMBDA_AFFINE,), (P_IS_T,)),
    "to_affine": Claim(SAME, (LAMBDA_AFFINE,), (AFFINE,)),
    "neg": Claim(NEG, (LAMBDA_AFFINE,), (LAMBDA_AFFINE,)),
    "frobenius": Claim(TAU, (LAMBDA_AFFINE,), (LAMBDA_AFFINE,)),
    "double": Claim(DOUBLE, (LAMBDA_AFFINE,), (LAMBDA_AFFINE,), (DOUBLE_IS_T,)),
    "add": Claim(ADD, (LAMBDA_AFFINE, LAMBDA_AFFINE), (LAMBDA_AFFINE,), (*_SAME_X, SUM_IS_T)),
    "mu_tau_bar": Claim(MU_TAU_BAR, (LAMBDA_AFFINE,), (LAMBDA_AFFINE,), (IMAGE_IS_T,)),
}

_LAMBDA_PROJECTIVE = {
    "scale": _scale(LAMBDA, LAMBDA_AFFINE),
    "neg": Claim(NEG, (LAMBDA,), (LAMBDA,), finite=False),
    "frobenius": Claim(TAU, (LAMBDA,), (LAMBDA,), finite=False),
    "double": Claim(DOUBLE, (LAMBDA,), (LAMBDA,), (DOUBLE_IS_T,), finite=False),
    "add": Claim(ADD, (LAMBDA, LAMBDA), (LAMBDA,), _LAMBDA_ADD),
    "add_mixed": Claim(ADD, (LAMBDA, LAMBDA_AFFINE), (LAMBDA,), _LAMBDA_ADD),
    "add_affine": Claim(ADD, (LAMBDA_AFFINE, LAMBDA_AFFINE), (LAMBDA,), _LAMBDA_ADD),
    "add_sub": Claim(ADD_SUB, (LAMBDA_AFFINE, LAMBDA), (LAMBDA, LAMBDA), _LAMBDA_ADD_SUB),
    "add_sub_affine": Claim(ADD_SUB, (LAMBDA_AFFINE, LAMBDA_AFFINE), (LAMBDA, LAMBDA), _LAMBDA_ADD_SUB),
    "mu_tau_bar": Claim(MU_TAU_BAR, (LAMBDA,), (CHAINED,), (IMAGE_IS_T,)),
    "mu_tau_bar_chained": Claim(MU_TAU_BAR, (CHAINED,), (CHAINED,), (IMAGE_IS_T,)),
    "mu_tau_bar_affine": Claim(MU_TAU_BAR, (LAMBDA_AFFINE,), (CHAINED,), (IMAGE_IS_T,)),
    "add_mu_tau": Claim(ADD_MU_TAU, (LAMBDA,), (LAMBDA,), (SUM_WITH_IMAGE_IS_T,)),
    "add_sub_mu_tau_affine": Claim(
        ADD_SUB_MU_TAU, (LAMBDA_AFFINE,), (LAMBDA, LAMBDA), (IMAGE_IS_T, SUM_WITH_IMAGE_IS_T)
    ),
    "mu_tau_bar_twice_affine": Claim(
        MU_TAU_BAR_TWICE, (LAMBDA_AFFINE,), (CHAINED, CHAINED), (IMAGE_IS_T, SECOND_IMAGE_IS_T)
    ),
}

_MU4 = {
    "from_affine": Claim(SAME, (AFFINE,), (MU4_AFFINE,)),
    "to_affine": Claim(SAME, (MU4_AFFINE,), (AFFINE,)),
    "scale": _scale(MU4, MU4_AFFINE),
    "neg": Claim(NEG, (MU4,), (MU4,), finite=False),
    "frobenius": Claim(TAU, (MU4,), (MU4,), finite=False),
    "frobenius_affine": Claim(TAU, (MU4_AFFINE,), (MU4_AFFINE,)),
    "mu_tau_bar": Claim(MU_TAU_BAR, (MU4,), (MU4,), finite=False),
    "double": Claim(DOUBLE, (MU4,), (MU4,), finite=False),
    "add": Claim(ADD, (MU4, MU4), (MU4,), (DIFFERENCE_IS_T,), finite=False),
    "add_mixed": Claim(ADD, (MU4, MU4_AFFINE), (MU4,), (DIFFERENCE_IS_T,), finite=False),
    "add_affine": Claim(ADD, (MU4_AFFINE, MU4_AFFINE), (MU4,), (DIFFERENCE_IS_T,)),
    "add_first_law": Claim(ADD, (MU4, MU4), (MU4,), (EQUAL,), finite=False),
    "add_sub": Claim(ADD_SUB, (MU4_AFFINE, MU4), (MU4, MU4), (DIFFERENCE_IS_T, OPPOSITE), finite=False),
    "add_sub_affine": Claim(ADD_SUB, (MU4_AFFINE, MU4_AFFINE), (MU4, MU4), (DIFFERENCE_IS_T, OPPOSITE)),
}

_LADDER = {
    "double": Claim(DOUBLE, (XZ,), (XZ,), finite=False),
    "add": Claim(LADDER_ADD, (XZ, XZ, AFFINE), (XZ,), finite=False),
    "step": Claim(LADDER_STEP, (XZ, XZ, AFFINE), (XZ, XZ), finite=False),
    "step_negre_robert": Claim(LADDER_STEP, (XZ, XZ, AFFINE), (XZ, XZ), finite=False),
    "recover": Claim(RECOVER, (XZ, XZ, AFFINE), (AFFINE,), (P_IS_O, Q_IS_O, DIFFERENCE_IS_T), finite=False),
}

_HALVING_STEP = {
    "from_affine": Claim(HALVE, (XY,), (X_LAMBDA,)),
    "from_lambda": Claim(HALVE, (X_LAMBDA,), (X_LAMBDA,)),
    "other_half": Claim(OTHER_HALF, (X, X_LAMBDA), (X_LAMBDA,)),
}

# The constant-time library: impl/src/formulas.h, and the group law of impl/src/affine.c.
_PRODUCT = {
    "xs_add_mixed_a0": Claim(KOBLITZ_ADD, (XS, ZS), (XS,), (DIFFERENCE_IS_T,), finite=False, where="a=0"),
    "xs_add_mixed_a1": Claim(KOBLITZ_ADD, (XS, ZS), (XS,), (DIFFERENCE_IS_T,), finite=False, where="a=1"),
    "xs_to_lambda": Claim(SAME, (XS,), (LAMBDA,), (P_IS_T,), finite=False),
    "lambda_add_mixed": Claim(ADD, (LAMBDA, X_LAMBDA), (LAMBDA,), _LAMBDA_ADD),
    "lambda_add": Claim(ADD, (LAMBDA, LAMBDA), (LAMBDA,), _LAMBDA_ADD, all_zero=(EQUAL,)),
    "lambda_double": Claim(DOUBLE, (LAMBDA,), (LAMBDA,), (DOUBLE_IS_T,), finite=False),
    "lambda_from_affine": Claim(SAME, (XY,), (LAMBDA,), (P_IS_T,)),
    "lambda_to_affine": _scale(LAMBDA, XY),
    "ladder_step": Claim(LADDER_SWAPPED, (XZ, XZ, X), (XZ, XZ), finite=False),
    "ladder_recover": Claim(
        RECOVER, (XZ, XZ, XY), (LAMBDA,), (P_IS_O, Q_IS_O, P_IS_T, DIFFERENCE_IS_T), finite=False
    ),
    "affine_from_slope": Claim(
        ADD,
        (XY, XY),
        (XY,),
        given=_slope,
        given_text="the slope of the line through P and Q, which is not vertical",
    ),
    "affine_neg": Claim(NEG, (FLAGGED,), (FLAGGED,), finite=False),
    "affine_add": Claim(ADD, (FLAGGED, FLAGGED), (FLAGGED,), finite=False),
    "affine_double": Claim(DOUBLE, (FLAGGED,), (FLAGGED,), finite=False),
    "affine_frobenius": Claim(TAU, (FLAGGED,), (FLAGGED,), finite=False),
    "affine_halve": Claim(HALVE, (FLAGGED,), (FLAGGED,), finite=False),
}

CLAIMS = {
    f"{module}.{name}": replace(claim, where=where or claim.where)
    for module, where, claims in (
        ("affine", None, _AFFINE),
        ("lopez_dahab", None, _LOPEZ_DAHAB),
        ("kim_kim", "a=1", _KIM_KIM),
        ("lambda_affine", None, _LAMBDA_AFFINE),
        ("lambda_projective", None, _LAMBDA_PROJECTIVE),
        ("mu4", "koblitz", _MU4),
        ("ladder", None, _LADDER),
        ("halving_step", None, _HALVING_STEP),
        ("product", None, _PRODUCT),
    )
    for name, claim in claims.items()
}

SAGE_ONLY = {"ladder.add", "lambda_projective.add_mu_tau"}
"""In the C each is a part of another formula, and no function of its own."""
C_ONLY = {f"product.affine_{name}" for name in ("neg", "add", "double", "frobenius", "halve")}
"""These have cases, and are no bare formulas in Sage."""
