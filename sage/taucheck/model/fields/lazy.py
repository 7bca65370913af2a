"""The lazy reductions of Negre and Robert (2013, section 4.2)."""

from taucheck.model.fields import karatsuba
from taucheck.model.fields.reduction import reduce_loose, reduce_shift
from taucheck.model.fields.squaring import sqr_wide
from taucheck.model.fields.words import join, split
from taucheck.model.runtime import Element
from taucheck.model.structures import Field


def sqr_add_mul_eager(F: Field, a: Element, c: Element, d: Element) -> Element:
    return reduce_shift(F, sqr_wide(F, a)) + reduce_shift(F, karatsuba.mul_wide(F, c, d))


def sqr_add_mul(F: Field, a: Element, c: Element, d: Element) -> Element:
    """LR1: reduction is linear, so one serves a whole sum."""
    return reduce_shift(F, sqr_wide(F, a) ^ karatsuba.mul_wide(F, c, d))


def mul_loose(F: Field, a: int, b: int) -> Element:
    """LR2: the multiplication takes whole words, so its operands need only fit them."""
    A, B = (split(reduce_loose(F, x), F.params.words) for x in (a, b))
    return reduce_shift(F, join(karatsuba.karat_rec(A, B)))
