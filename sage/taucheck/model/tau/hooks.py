"""The algorithms on Z[τ] in the form that the catalogue calls: the curve, the arguments, the parameters."""

from taucheck.model.structures import Curve
from taucheck.model.tau import digits, recoding, ring
from taucheck.model.tau.digits import DigitSet
from taucheck.model.tau.ring import Pair


def _columns(alpha: DigitSet) -> tuple[list[int], list[int]]:
    return [g for g, _ in alpha.values()], [h for _, h in alpha.values()]


def norm(C: Curve, r0: int, r1: int) -> int:
    return ring.norm(C.mu, (r0, r1))


def round_off(C: Curve, l0: int, l1: int) -> Pair:
    return ring.round_off(C.mu, (l0, l1))


def s_lucas(C: Curve, w: int) -> int:
    return ring.s_lucas(C.mu, w)


def s_hensel(C: Curve, w: int) -> int:
    return ring.s_hensel(C.mu, w)


def plane_search(C: Curve, w: int) -> tuple[list[int], list[int], list[int]]:
    found = [(i, g, h) for i, R_i in digits.plane_search(C.mu, w).items() for g, h in R_i]
    return [i for i, _, _ in found], [g for _, g, _ in found], [h for _, _, h in found]


def digits_by_rounding(C: Curve, w: int) -> tuple[list[int], list[int]]:
    return _columns(digits.by_rounding(C.mu, w))


def digits_of_scheme(C: Curve, w: int, scheme: str) -> tuple[list[int], list[int]]:
    return _columns(digits.of_scheme(C.mu, scheme, w))


def tnaf(C: Curve, k: int) -> list[int]:
    return recoding.tnaf(C.mu, ring.partial_reduce(C, k))


def wtnaf(C: Curve, k: int, w: int, scheme: str) -> list[int]:
    return recoding.wtnaf(C.mu, ring.partial_reduce(C, k), w, digits.of_scheme(C.mu, scheme, w))


def wtnaf_branchfree(C: Curve, k: int, w: int, scheme: str) -> list[int]:
    alpha = digits.of_scheme(C.mu, scheme, w)
    return recoding.wtnaf_branchfree(C.mu, ring.partial_reduce(C, k), C.m, w, alpha)


def regular(C: Curve, k: int, w: int, scheme: str) -> list[int]:
    return recoding.regular(C.mu, ring.partial_reduce(C, k), C.m, w, digits.of_scheme(C.mu, scheme, w))
