"""What the further field operations mean, in Sage's own arithmetic."""

from collections.abc import Iterator, Sequence

from taucheck.model.definitions.field import admit_inv, reduce
from taucheck.model.fields.words import W, join
from taucheck.model.runtime import Element
from taucheck.model.structures import Field, Refused
from taucheck.spec.catalogue import Choice
from taucheck.spec.kinds import MAX_BATCH


def mul_ab_ac(F: Field, a: Element, b: Element, c: Element) -> tuple[Element, Element]:
    return a * b, a * c


def mul_ab_cd(F: Field, a: Element, b: Element, c: Element, d: Element) -> Element:
    return a * b + c * d


def sqr_add_mul(F: Field, a: Element, c: Element, d: Element) -> Element:
    return a * a + c * d


def mul_pair(F: Field, a0: Element, b0: Element, a1: Element, b1: Element) -> tuple[Element, Element]:
    return a0 * b0, a1 * b1


def sqr_pair(F: Field, a0: Element, a1: Element) -> tuple[Element, Element]:
    return a0 * a0, a1 * a1


def mul_ab_cd_pair(F: Field, *operands: Element) -> tuple[Element, Element]:
    return mul_ab_cd(F, *operands[:4]), mul_ab_cd(F, *operands[4:])


def mul_wide(F: Field, a: Element, b: Element) -> int:
    return join((F.polynomial(F.integer(a)) * F.polynomial(F.integer(b))).list(), 1)


def sqr_wide(F: Field, a: Element) -> int:
    return mul_wide(F, a, a)


def reduce_loose(F: Field, c: int) -> int:
    """The remainder is one of the right answers."""
    return F.integer(reduce(F, c))


def judge_loose(F: Field, args: tuple[int], results: tuple[int], choice: Choice | None) -> str | None:
    if results[0] >> (W * F.params.words):
        return f"the result does not fit {F.params.words} words"
    return None if reduce(F, results[0]) == reduce(F, args[0]) else "the result is not congruent to c"


def mul_loose(F: Field, a: int, b: int) -> Element:
    return reduce(F, a) * reduce(F, b)


def loose_factors(F: Field) -> Iterator[tuple[int, int]]:
    """Factors that LR2 leaves alone, with the bits from m up set."""
    bits = min(W * F.params.words, 2 * F.m - 1)
    full, top = (1 << bits) - 1, 1 << (bits - 1)
    yield from ((full, full), (top, top), (full, 1), (F.params.modulus, full))


def inv_blinded(F: Field, a: Element, r: Element) -> Element:
    return 1 / a


def admit_blinded(F: Field, a: Element, r: Element) -> None:
    admit_inv(F, a)
    if r == 0:
        raise Refused("the blinding factor is zero")


def inv_batch(F: Field, a: Sequence[Element]) -> list[Element]:
    return [1 / x if x else x for x in a]


def batches_with_zeros(F: Field) -> Iterator[tuple[list[Element]]]:
    o, x, y = F.zero, F.z, F.z + 1
    longest = [x**i if i % 7 else o for i in range(MAX_BATCH)]
    for batch in ([], [o], [x], [o, o], [o, x, y], [x, o, y], [x, y, o], [x, 1 / x], longest):
        yield (batch,)
