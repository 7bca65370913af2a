"""impl/src/affine.c and impl/src/multiply.c."""

from collections.abc import Callable

from taucheck.model.libbec import formulas
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.contracts.field import HALFTRACE
from taucheck.proofs.whole.contracts.loops import ON_MULTIPLES, BaseTable
from taucheck.proofs.whole.coordinates import (
    Affine,
    Coordinates,
    affine_point,
    anything,
    finite,
    flagged,
    is_member,
    lambda_point,
    total,
    twice,
)
from taucheck.proofs.whole.elements import ZERO
from taucheck.proofs.whole.kinds import Array, Bit, Kind, Pointer, element, scalar
from taucheck.proofs.whole.paths import need
from taucheck.proofs.whole.points import GENERATOR
from taucheck.proofs.whole.run import Run


def _formula(name: str, counts: tuple[int, ...], reading: Callable[..., Coordinates]) -> Contract:
    return Contract(
        f"computes {name} as its Sage text does",
        "Fo" + "i" * (len(counts) - 1),
        lambda run: [Array(element(run), count) if count > 1 else element(run) for count in counts],
        lambda _, *arguments: [getattr(formulas, name)(*arguments)],
        reading=lambda *arguments: [reading(*arguments)],
    )


def _recover(run: Run, first: Coordinates, second: Coordinates, xy: Coordinates) -> Coordinates:
    points, D = run.points, finite(run.points.of_xy(*xy))
    P, Q = map(finite, points.of_abscissas((first, second), xy[0]))
    need(points.same(Q, P + D), "the two abscissas are not of points that differ by the third")
    return (
        (*anything(run, 2), ZERO) if points.is_infinite(P) or points.is_infinite(Q) else points.projective(P)
    )


def chord_and_tangent(run: Run, P: Affine, Q: Affine) -> Affine:
    """SEC 1, section 2.2.2."""
    if P is None or Q is None:
        return P or Q
    F, (x1, y1), (x2, y2) = run.elements, P, Q
    if not F.is_zero(x1 + x2):
        slope = (y1 + y2) * F.inverse(x1 + x2)
    elif F.is_zero(y1 + y2) and not F.is_zero(x1):
        slope = x1 + y1 * F.inverse(x1)
    else:
        return None
    x3 = slope * slope + slope + x1 + x2 + run.points.a
    return x3, slope * (x1 + x3) + x3 + y1


def _passes_the_test(run: Run, P: Affine) -> bool:
    if P is None:
        return True
    F, (x, y), a = run.elements, P, run.points.a
    if run.curve.h not in (2, 4):
        return not F.is_zero(x) and run.points.is_infinite(run.curve.n * run.points.of_x(x))
    if F.trace(x) != F.trace(a):
        return False
    return run.curve.h == 2 or F.trace(y + x * (F.apply(HALFTRACE, x + a) + 1)) == F.trace(a)


def _read_test(run: Run, P: Affine) -> Values:
    """A point of the curve is twice another exactly if Tr(x) = Tr(a), and the half has x² = y + x(λ + 1) for
    λ² + λ = x + a (Fong et al. 2003). The subgroup is 2E for cofactor 2, and 4E for cofactor 4.

    For any other cofactor, n does not divide it, so the subgroup is all the points with nP = O.
    """
    need(run.curve.h % run.curve.n, "n divides the cofactor")
    need(P is None or run.points.is_on_curve(*P), "the point need not be on the curve")
    return [int(is_member(run, P))]


def _product(
    claim: str, result: Callable[[Run], Kind], inputs: str, effect: Callable[..., Values]
) -> Contract:
    def kinds(run: Run) -> list[Kind]:
        return [result(run), *(scalar(run) if letter == "k" else affine_point(run) for letter in inputs)]

    claim += ", for every scalar" + (" and every point of the subgroup" if "P" in inputs else "")
    return Contract(claim, "Co" + "i" * len(inputs), kinds, effect, method=ON_MULTIPLES)


CONTRACTS = {
    "lambda_add": _formula(
        "lambda_add",
        (3, 3, 3),
        lambda run, P, Q: total(run, run.points.of_projective(*P), run.points.of_projective(*Q)),
    ),
    "lambda_double": _formula("lambda_double", (3, 3, 1), twice),
    "ladder_recover": _formula("ladder_recover", (3, 2, 2, 2), _recover),
    "bec_affine_add": Contract(
        "R = P + Q by the chord and tangent law, in every case",
        "Coii",
        lambda run: [flagged(run)] * 3,
        lambda run, P, Q: [chord_and_tangent(run, P, Q)],
    ),
    "bec_affine_in_subgroup": Contract(
        "returns the bit that P is infinity, or passes the test by traces (cofactor 2 or 4) or has nP = O",
        "Cir",
        lambda run: [flagged(run), Bit()],
        lambda run, P: [int(_passes_the_test(run, P))],
        reading=_read_test,
    ),
    "base_table": Contract(
        "returns the fixed-base table of the curve's generator",
        "Cr",
        lambda run: [Pointer(run.once("base table", lambda: BaseTable.of(run)))],
        lambda _: [GENERATOR],
        builds_table=True,
        method=ON_MULTIPLES,
    ),
    "multiply": _product("R = kP", lambda_point, "kP", lambda _, k, P: [k * P]),
    "multiply_generator": _product("R = kG", lambda_point, "k", lambda _, k: [k * GENERATOR]),
    "bec_affine_mul": _product("R = kP", affine_point, "kP", lambda _, k, P: [k * P]),
    "bec_affine_mulgen": _product("R = kG", affine_point, "k", lambda _, k: [k * GENERATOR]),
    "bec_affine_mul2": _product(
        "R = kG + lQ", affine_point, "kkP", lambda _, k, j, Q: [k * GENERATOR + j * Q]
    ),
}
