"""impl/src/multiply.c: constant-time scalar multiplication, around the loops of `loops`.

The loops never meet an exceptional input of their formulas. What can be exceptional is adding their results
together, and that addition is made complete. A scalar is no longer than the field's bytes, a point is in the
subgroup, and `parts` is 2, or a backend's lanes if it has more.
"""

from taucheck.model.libbec import loops, tau
from taucheck.model.libbec.affine import fourth_root_b
from taucheck.model.libbec.formulas import (
    Coordinates,
    ladder_recover,
    lambda_add,
    lambda_double,
    lambda_from_affine,
    lambda_to_affine,
)
from taucheck.model.libbec.observation import observe
from taucheck.model.libbec.scalar import scalar_reduce
from taucheck.model.structures import Curve

SPLIT_MIN_DEGREE = 17


def add_finite(C: Curve, P: Coordinates, Q: Coordinates) -> Coordinates:
    """The sum's x is not 0, so its X is 0 only for P = Q. For P = −Q the formula itself gives Z = 0."""
    total, twice = lambda_add(P, Q), lambda_double(P, C.a)
    return total if total[0] else twice


def add_complete(C: Curve, P: Coordinates, Q: Coordinates) -> Coordinates:
    total = add_finite(C, P, Q)
    if not P[2]:
        total = Q
    return total if Q[2] else P


def negate_if(P: Coordinates, bit: int) -> Coordinates:
    return (P[0], P[1] + P[2], P[2]) if bit else P


def to_affine(P: Coordinates) -> Coordinates:
    inverse = loops.fe_inv(P[2])  # 0 for infinity, which gives x = y = 0
    R = *lambda_to_affine(P, inverse), 0 if inverse else 1
    observe("conversion", (P, R))
    return R


def multiply_by_ladder(C: Curve, k: int, P: Coordinates) -> Coordinates:
    r = scalar_reduce(C, k)
    kP, following = loops.ladder_loop(r, C.n.bit_length(), P[0], fourth_root_b(C))
    R = ladder_recover(kP, following, P[:2])
    minus_P = negate_if(lambda_from_affine(P[:2]), 1)
    return R if following[1] else minus_P  # (k + 1)P may be infinity


def multiply_by_tau(C: Curve, k: int, P: Coordinates, parts: int) -> Coordinates:
    """The parts are joined from the top down.

    Each sum on the way is rP for what the recoding had left of k at that digit, which is odd and has a norm
    below n, so it is finite.
    """
    steps = tau.steps(C.m, parts)
    digits = observe("digits", tau.tau_recode(C, parts * steps, k))
    sums = loops.tau_loop(digits, P[:2], C.mu, parts)
    R = sums[parts - 1]
    for j in reversed(range(parts - 1)):
        R = tuple(c ** (2 ** (tau.SPACING * steps)) for c in R)
        R = add_finite(C, sums[j], R)
    return R


def splits(C: Curve, bits: int, parts: int) -> bool:
    """Whether all parts but one, of `bits` each, are together too short to wrap around the group."""
    return C.m >= SPLIT_MIN_DEGREE and (parts - 1) * bits + 3 < C.n.bit_length()


def recode_odd(C: Curve, count: int, k: int) -> list[int]:
    """An odd k < 2^t is the sum of (2b_i − 1)·2^i over the t bits b_i of (k + 2^t − 1)/2.

    Those are the bits of k/2 with the top one set. So `width` of them, of value v, make the odd digit
    2v − (2^width − 1).
    """
    observe("residue", k)
    width, digits = loops.base_width(C.m), []
    for i in range(count):
        v = (k >> (width * i + 1)) % 2**width
        if i == count - 1:
            v |= 2 ** (width - 1)
        digits.append(2 * v - (2**width - 1))
    return digits


def multiply_generator(C: Curve, k: int, parts: int) -> Coordinates:
    observe("scalar", k)
    steps, G = loops.base_steps(C.m, parts), (C.G[0], C.G[1])
    if not splits(C, loops.base_width(C.m) * steps, parts):
        return multiply_by_ladder(C, k, G)
    r = scalar_reduce(C, k)
    even = 1 - r % 2
    if even:  # then n − r is odd
        r = C.n - r

    digits = observe("digits", recode_odd(C, parts * steps, r))
    mu = C.mu if C.params.koblitz else 0
    sums = loops.base_loop(digits, loops.build_base(C.m, G, C.a, mu, parts), mu)
    R = sums[parts - 1]
    for j in reversed(range(parts - 1)):  # above part 0, R is a power of 2 times an odd number below n
        R = add_finite(C, R, sums[j])
    return negate_if(R, even)


def multiply(C: Curve, k: int, P: Coordinates, parts: int) -> Coordinates:
    observe("scalar", k)
    finite = (C.field.element(C.params.gx), C.field.element(C.params.gy)) if P[2] else P
    if C.params.koblitz and splits(C, tau.SPACING * tau.steps(C.m, parts), parts):
        R = multiply_by_tau(C, k, finite, parts)
    else:
        R = multiply_by_ladder(C, k, finite)
    return R[0], R[1], C.field.zero if P[2] else R[2]


def affine_mul(C: Curve, k: int, P: Coordinates, parts: int = 2) -> Coordinates:
    return to_affine(multiply(C, k, P, parts))


def affine_mulgen(C: Curve, k: int, parts: int = 2) -> Coordinates:
    return to_affine(multiply_generator(C, k, parts))


def affine_mul2(C: Curve, k: int, l: int, Q: Coordinates, parts: int = 2) -> Coordinates:
    kG = multiply_generator(C, k, parts)
    lQ = multiply(C, l, Q, parts)
    return to_affine(add_complete(C, kG, lQ))
