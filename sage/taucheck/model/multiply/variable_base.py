"""kP, for a point that is not known in advance."""

from taucheck.model.coordinates.formulas import Coordinates
from taucheck.model.coordinates.systems import LADDER_STEPS, System, ladder_recover
from taucheck.model.multiply import loops, naf
from taucheck.model.multiply.halving import require_member
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve


def bounded(C: Curve, k: int) -> int:
    """k itself, unless it is longer than any that has to be answered: then its residue modulo #E."""
    return k if k.bit_length() <= 8 * C.field.params.bytes else k % (C.h * C.n)


def wnaf(C: Curve, k: int, P: Point, w: int, system: str) -> Point:
    """Double-and-add. It does not reduce k modulo n, so it is right on the whole curve."""
    S = System(system, C)
    table = loops.odd_multiples(S, S.from_point(P), w)
    return S.to_point(loops.double_and_add(S, (naf.wnaf(bounded(C, k), w), table)))


def halve_rtl(C: Curve, k: int, P: Point, w: int, system: str) -> Point:
    require_member(C, P)
    S = System(system, C)
    digits = naf.halving_digits(k, C.n, C.n.bit_length(), w)
    return S.to_point(loops.halve_and_add_rtl(S, digits, S.from_point(P), w))


def halve_ltr(C: Curve, k: int, P: Point, w: int) -> Point:
    require_member(C, P)
    S = System("affine", C)
    digits = naf.halving_digits(k, C.n, C.n.bit_length(), w)
    return S.to_point(loops.halve_and_add_ltr(S, (digits, loops.odd_multiples(S, S.from_point(P), w))))


def halved_positions(C: Curve, split: int) -> int:
    return C.n.bit_length() * split // 100


def parallel(C: Curve, k: int, P: Point, w: int, system: str, split: int) -> Point:
    """Negre and Robert (2013), Algorithm 9, with `split` percent of the digits given to halving.

    The two shares are independent: the C computes them on two threads.
    """
    require_member(C, P)
    S, t = System(system, C), halved_positions(C, split)
    digits, base = naf.halving_digits(k, C.n, t, w), S.from_point(P)
    doubled = loops.double_and_add(S, (digits[t:], loops.odd_multiples(S, base, w)))
    halved = loops.halve_and_add_rtl(S, [*digits[:t], 0], base, w)  # the digit of weight 1 is the other's
    return S.to_point(S.add(doubled, halved))


def ladder(C: Curve, k: int, P: Point, form: str) -> Point:
    """Montgomery's ladder, with P2 − P1 = P throughout. It is right on the whole curve."""
    if P.is_zero():
        return P
    step, k = LADDER_STEPS[form], bounded(C, k)
    zero, one = C.field.zero, C.field.one
    base = (P[0], P[1], one)
    P1: Coordinates = (one, zero)
    P2: Coordinates = (P[0], one)
    for i in reversed(range(k.bit_length())):
        if k >> i & 1:
            P1, P2 = step(C, P1, P2, base)
        else:
            P2, P1 = step(C, P2, P1, base)
    return ladder_recover(C, P1, P2, base)
