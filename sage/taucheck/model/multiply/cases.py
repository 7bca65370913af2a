"""Arguments that steer each loop into its exceptional additions: P = Q, P = −Q, and infinity.

One idea serves them all. Cut the width-w NAF of n into a high part and a low part, so that high + low ≡ 0.
A loop that has summed one part and now adds the other meets opposite points, and with the digits of
high − low it meets equal ones. A loop that takes its scalar modulo n never sees the digits of n, and sees
those of high − low only if low is positive.

The most telling arguments come first, since a slow target may get only those.
"""

from collections.abc import Iterator
from functools import cache

from taucheck.model.multiply import naf
from taucheck.model.multiply.fixed_base import comb_width
from taucheck.model.multiply.variable_base import halved_positions
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve

Arguments = Iterator[tuple[int | Point, ...]]


def _edges(C: Curve) -> list[int]:
    return [0, 1, C.n - 1, C.n, C.n + 1]


def _longest(C: Curve) -> int:
    return (1 << 8 * C.field.params.bytes) - 1


def _flipped(C: Curve, w: int, cut: int) -> int:
    """high − low, where low is made of the digits of n below the position `cut`."""
    return C.n - 2 * sum(digit << i for i, digit in enumerate(naf.wnaf(C.n, w)[:cut]))


def _recoded_as(C: Curve, t: int, values: list[int]) -> list[int]:
    """The scalars k for which 2^t·k mod n takes these values."""
    return [value * pow(2, -t, C.n) % C.n for value in values]


@cache
def _outside(C: Curve) -> list[Point]:
    """T, a point of order 4 if there is one, and G moved by each."""
    torsion = [C.T] if C.field.trace(C.a) else [C.T, C.lift(C.b.sqrt().sqrt())]
    return torsion + [C.G + P for P in torsion]


def _on_generator(C: Curve, scalars: list[int]) -> Arguments:
    yield from ((k, C.G) for k in dict.fromkeys(scalars + _edges(C)))
    yield 3, C.O


def _off_the_subgroup(C: Curve) -> Arguments:
    yield from ((k, P) for P in _outside(C) for k in (2, 7))
    yield C.n, C.G + C.T


def _refused(C: Curve) -> Arguments:
    """A halving method may refuse these, but must not answer as if they were in the subgroup."""
    yield from ((C.n + 2, P) for P in _outside(C))


def digits(C: Curve, w: int = 2) -> Arguments:
    """A carry that runs the whole length, and digits of the largest size."""
    largest = (1 << (w - 1)) - 1
    runs = sum(largest << i for i in range(0, C.m - w, w))
    yield from ((k,) for k in (0, 1, largest, largest + 2, runs, _longest(C) - runs, _longest(C)))


def membership(C: Curve) -> Arguments:
    yield from ((P,) for P in (C.O, C.G, *_outside(C), C.G - _outside(C)[1]))


def wnaf(C: Curve, w: int, **_: object) -> Arguments:
    """2n passes through infinity and doubles it."""
    yield from _on_generator(C, [_flipped(C, w, 1), 2 * C.n, _longest(C)])
    yield from _off_the_subgroup(C)


def ladder(C: Curve, **_: object) -> Arguments:
    """From 2n − 2 to 2n + 1, one of the two points is at infinity before the last step."""
    yield from _on_generator(C, [2 * C.n - 1, 2 * C.n + 1, _longest(C)])
    yield from _off_the_subgroup(C)


def halve_rtl(C: Curve, w: int, **_: object) -> Arguments:
    """The last digit meets the others; and Knuth's sum meets equal points.

    Accumulator i holds the sum of ±2^j over the digits ±i, so a lone digit leaves all others at infinity and
    makes Knuth's sum add a point to itself.
    """
    lone = (1 << (w - 1)) - 1
    yield from _on_generator(C, _recoded_as(C, C.n.bit_length(), [_flipped(C, w, 1), lone]))
    yield from _refused(C)


def halve_ltr(C: Curve, w: int) -> Arguments:
    """The top digit comes last, and meets the sum of all the others."""
    top = len(naf.wnaf(C.n, w)) - 1
    yield from _on_generator(C, _recoded_as(C, C.n.bit_length(), [_flipped(C, w, top), 1]))
    yield from _refused(C)


def parallel(C: Curve, w: int, split: int, **_: object) -> Arguments:
    """The two shares are equal; or one of them is empty."""
    t = halved_positions(C, split)
    yield from _on_generator(C, _recoded_as(C, t, [_flipped(C, w, t), 1, 1 << t]))
    yield from _refused(C)


def comb(C: Curve, w: int) -> Arguments:
    """Empty and full columns, as they are and once the halving comb has scaled them.

    The accumulator and the table entry stand for disjoint bits of a number below n, so they are never equal
    or opposite.
    """
    d, t = comb_width(C, w), C.n.bit_length()
    patterns = [(1 << (t - 1)) - 1, 1 << (d - 1), 1]
    yield from ((k,) for k in dict.fromkeys([*patterns, *_recoded_as(C, d - 1, patterns), *_edges(C)]))


def interleave(C: Curve, **_: object) -> Arguments:
    """With Q = ±G and the same lone digit in both scalars, the first two points added are equal or opposite.

    Further digits then make the loop go on from there, upwards for halving and downwards for doubling.
    """
    t = C.n.bit_length()
    far = 1 << (t - 2)
    pairs = [tuple(_recoded_as(C, t, [far + 1, 1])), (far + 1, far), (1, 1)]
    yield from ((k, l, Q) for k, l in pairs for Q in (C.G, -C.G))
    yield from ((k, k, 2 * C.G) for k in _edges(C))
    yield from [(0, 5, C.G), (5, 0, C.G), (5, 3, C.O)]
    yield from ((1, C.n + 2, Q) for Q in _outside(C))
