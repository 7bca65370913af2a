"""The halving step: Fong et al. (2003), Algorithm 4.3.

Q = (u, v) is a double, and is given with v or with λ_Q = u + v/u. Its two halves differ by T, and their λ
are the two roots of λ² + λ = u + a. Each function returns one half as (x, λ_P): the one with Tr(x) = 1 if
Tr(a) = 1, and whichever has λ_P = H(u + a) + Tr(t) otherwise. The trace enters as a factor 0 or 1, so the
program is a straight line.
"""

from taucheck.model.multiply.linear import LinearMaps
from taucheck.model.runtime import Element


def _choose(F: LinearMaps, u: Element, lam: Element, t: Element) -> tuple[Element, Element]:
    c = F.trace(t)
    return F.sqrt(t + (1 - c) * u), lam + c


def from_affine(F: LinearMaps, a: Element, u: Element, v: Element) -> tuple[Element, Element]:
    lam = F.halftrace(u + a)
    t = v + u * lam
    return _choose(F, u, lam, t)


def from_lambda(F: LinearMaps, a: Element, u: Element, lam_Q: Element) -> tuple[Element, Element]:
    lam = F.halftrace(u + a)
    t = u * (u + lam_Q + lam)
    return _choose(F, u, lam, t)


def other_half(F: LinearMaps, u: Element, x: Element, lam_P: Element) -> tuple[Element, Element]:
    """P + T, where 2P has the abscissa u. The squares of the halves' abscissas are t and t + u."""
    return x + F.sqrt(u), lam_P + 1
