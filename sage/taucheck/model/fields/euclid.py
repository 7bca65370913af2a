"""Inversion and division by Euclid's algorithm and its relatives (Fong et al. 2003, section 3).

Each takes the numerator b and the denominator a, as the paper does; inversion is b = 1. Polynomials are
integers here, so that u + z^j·v is `u ^ v << j`.
"""

from collections.abc import Callable, Iterator

from taucheck.model.fields.reduction import remainder
from taucheck.model.fields.words import W, clmul
from taucheck.model.runtime import Element
from taucheck.model.structures import Field


def eea(F: Field, b: Element, a: Element) -> Element:
    """Algorithm 3.1. Invariants: a·g1 ≡ b·u and a·g2 ≡ b·v. Only for b = 1 does g1 stay below degree m."""
    u, v, g1, g2 = F.integer(a), F.params.modulus, F.integer(b), 0
    while u != 1:
        j = u.bit_length() - v.bit_length()
        if j < 0:
            u, v, g1, g2, j = v, u, g2, g1, -j
        u, g1 = u ^ v << j, g1 ^ g2 << j
    return F.element(remainder(F, g1))


def bea(F: Field, b: Element, a: Element) -> Element:
    """Algorithm 3.2, with the same invariants."""
    f = F.params.modulus
    u, v, g1, g2 = F.integer(a), f, F.integer(b), 0
    while True:
        while u % 2 == 0:
            u >>= 1
            g1 = (g1 ^ f if g1 % 2 else g1) >> 1
        if u == 1:
            return F.element(g1)
        if u.bit_length() < v.bit_length():
            u, v, g1, g2 = v, u, g2, g1
        u, g1 = u ^ v, g1 ^ g2


def almost_inverse(F: Field, b: Element, a: Element) -> tuple[int, int]:
    """Algorithm 3.3 without its last step: g and k < 2m with a·g ≡ b·z^k."""
    u, v, g1, g2, k = F.integer(a), F.params.modulus, F.integer(b), 0, 0
    while True:
        while u % 2 == 0:
            u, g2, k = u >> 1, g2 << 1, k + 1
        if u == 1:
            return remainder(F, g1), k
        if u.bit_length() < v.bit_length():
            u, v, g1, g2 = v, u, g2, g1
        u, g1 = u ^ v, g1 ^ g2


def _divide_out(F: Field, g: int, k: int, l: int, Q: int) -> Element:
    """g/z^k, l bits at a time. If Q·f ≡ 1 mod z^l and S ≡ g·Q mod z^l, then z^l divides S·f + g."""
    while k:
        l = min(l, k)
        S = clmul(g % (1 << l), Q) % (1 << l)
        g, k = (clmul(S, F.params.modulus) ^ g) >> l, k - l
    return F.element(g)


def _low_terms(F: Field, b: Element, a: Element) -> Element:
    """f ≡ 1 mod z^l up to its lowest middle term, so Q = 1: quick for a "suitable" f, whose l is large."""
    return _divide_out(F, *almost_inverse(F, b, a), l=min(F.params.exponents[-2], W), Q=1)


def _whole_words(F: Field, b: Element, a: Element) -> Element:
    """A word at a time whatever f is, for one more product a step."""
    Q = 1
    for i in range(1, W):
        Q |= clmul(F.params.modulus, Q) & 1 << i
    return _divide_out(F, *almost_inverse(F, b, a), l=W, Q=Q)


def _multiplications(F: Field, b: Element, a: Element) -> Element:
    """The almost inverse of z^(2m)·a is z^(k−2m)/a, so that what remains is a positive power of z."""
    g, k = almost_inverse(F, b, F.z ** (2 * F.m) * a)
    return F.z ** (2 * F.m - k) * F.element(g)


_CORRECTIONS: dict[str, Callable[[Field, Element, Element], Element]] = {
    "terms": _low_terms,
    "words": _whole_words,
    "multiply": _multiplications,
}


def aia(F: Field, b: Element, a: Element, correction: str) -> Element:
    """Algorithm 3.3, with one of the ways that the paper gives to remove the factor z^k."""
    return _CORRECTIONS[correction](F, b, a)


def inv_eea(F: Field, a: Element) -> Element:
    return eea(F, F.one, a)


def inv_bea(F: Field, a: Element) -> Element:
    return bea(F, F.one, a)


def inv_aia(F: Field, a: Element, correction: str) -> Element:
    return aia(F, F.one, a, correction)


def long_shifts(F: Field, **_: str) -> Iterator[tuple[Element]]:
    """Denominators that make u fall by a word or more at once, from either end, or end the loop at once."""
    exponents = {e for e in (0, 1, 62, 63, 64, 65, 126, 127, 128, F.m - 1) if e < F.m}
    for e in sorted(exponents):
        yield (F.z**e,)
        if e:
            yield from ((F.z**e + 1,), (F.z**F.m + F.z**e or F.one,))
    yield from ((F.z**F.m,), (1 / F.z,), (F.z ** (-2 * F.m),))


def long_shifts_of_full_numerators(F: Field, **_: str) -> Iterator[tuple[Element, Element]]:
    return ((F.element(2**F.m - 1), a) for (a,) in long_shifts(F))
