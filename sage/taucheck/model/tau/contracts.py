"""What the operations on Z[τ] mean, in terms of Sage's own number fields, and the judges of their results.

Nothing here uses the arithmetic of `ring`, which it is there to check.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Any

from taucheck.model.definitions.point import admit_subgroup, frobenius
from taucheck.model.runtime import QQ, Element, NumberField, Point, PolynomialRing
from taucheck.model.structures import Curve, Refused
from taucheck.model.tau import digits
from taucheck.model.tau.ring import FRACTION_BITS, Pair
from taucheck.spec.catalogue import Choice

MAX_S_WIDTH = 63
MAX_SEARCH_WIDTH = 10
EVALUATE_WIDTH = 5
"""`tau.evaluate` reads its digits as the α_u of least norm for this width."""


@cache
def tau(mu: int) -> Element:
    x = PolynomialRing(QQ, "x").gen()
    return NumberField(x**2 - mu * x + 2, "tau").gen()


def _element(C: Curve, r: Sequence[int]) -> Element:
    return r[0] + r[1] * tau(C.mu)


def _pair(x: Element) -> Pair:
    r0, r1 = x.list()
    return int(r0), int(r1)


def _integral(x: Element) -> bool:
    """Z[τ] is the whole ring of integers of Q(√−7)."""
    return bool(x.is_integral())


@cache
def _power(mu: int, i: int) -> Element:
    return tau(mu) ** i


@cache
def _delta(C: Curve) -> Element:
    return (tau(C.mu) ** C.m - 1) / (tau(C.mu) - 1)


def _nearest(x: Element) -> Element:
    """Some element of Z[τ] nearest to x. Each coordinate of it is less than 1 from that of x."""
    t = x.parent().gen()
    x0, x1 = (c.floor() for c in x.list())
    return min((x0 + i + (x1 + j) * t for i, j in product((0, 1), repeat=2)), key=lambda q: (x - q).norm())


def _remainder(x: Element, modulus: Element) -> Element:
    return x - _nearest(x / modulus) * modulus


def _settings(choice: Choice | None, **defaults: Any) -> dict[str, Any]:
    return defaults | dict(choice.parameters if choice else ())


def _columns(pairs: Iterable[Pair]) -> tuple[list[int], list[int]]:
    g, h = zip(*pairs, strict=True)
    return list(g), list(h)


# Norm and rounding


def long_coordinates(C: Curve, r0: int, r1: int) -> bool:
    return max(abs(r0), abs(r1)).bit_length() > C.m // 2 + 32


def norm(C: Curve, r0: int, r1: int) -> int:
    return int(_element(C, (r0, r1)).norm())


def round_off(C: Curve, l0: int, l1: int) -> Pair:
    return _pair(_nearest(_element(C, (l0, l1)) / 2**FRACTION_BITS))


def judge_round(C: Curve, l: Pair, q: Pair, choice: Choice | None) -> str | None:
    x = _element(C, l) / 2**FRACTION_BITS
    return None if (x - _element(C, q)).norm() == (x - _nearest(x)).norm() else "another element is nearer"


# Residues modulo τ^w


def admit_s(C: Curve, w: int) -> None:
    if not 1 <= w <= MAX_S_WIDTH:
        raise Refused(f"w is outside 1..{MAX_S_WIDTH}")


def s(C: Curve, w: int) -> int:
    """τ^w = a + bτ with b odd, and bτ ≡ −a."""
    a, b = _pair(tau(C.mu) ** w)
    return int(QQ((-a, b)) % 2**w)


def admit_search(C: Curve, w: int) -> None:
    if not 2 <= w <= MAX_SEARCH_WIDTH:
        raise Refused(f"w is outside 2..{MAX_SEARCH_WIDTH}")


def search(C: Curve, w: int) -> tuple[list[int], list[int], list[int]]:
    """An element of the class i with norm below N(τ^w) is i − qτ^w for a q less than 1 from i/τ^w."""
    t, found = tau(C.mu), []
    for i in digits.odd(w):
        least = _remainder(t.parent()(i), t**w)
        near = (least + (a + b * t) * t**w for a, b in product((-1, 0, 1), repeat=2))
        found += sorted((i, g, C.mu * h) for g, h in (_pair(c) for c in near if c.norm() < 2**w))
    return [i for i, _, _ in found], [g for _, g, _ in found], [C.mu * h for _, _, h in found]


@cache
def _least_digits(mu: int, w: int) -> list[Element]:
    t = tau(mu)
    return [_remainder(t.parent()(u), t**w) for u in digits.odd(w)]


def least_digits(C: Curve) -> tuple[list[int], list[int]]:
    return _columns(map(_pair, _least_digits(C.mu, EVALUATE_WIDTH)))


def judge_digits(
    C: Curve, args: tuple[()], results: tuple[Sequence[int], Sequence[int]], choice: Choice | None
) -> str | None:
    settings = _settings(choice, w=EVALUATE_WIDTH, scheme="hmv")
    w, (g, h) = settings["w"], results
    if not len(g) == len(h) == 1 << (w - 2):
        return f"there must be {1 << (w - 2)} digits"
    for u, r, least in zip(digits.odd(w), zip(g, h, strict=True), _least_digits(C.mu, w), strict=True):
        alpha = _element(C, r)
        if not _integral((alpha - u) / tau(C.mu) ** w):
            return f"α_{u} is not in the class of {u}"
        if alpha.norm() >= 2**w:
            return f"the norm of α_{u} is not below 2^w"
        if (u == 1 or not settings["scheme"].startswith("yu-xu")) and alpha.norm() != least.norm():
            return f"α_{u} does not have the least norm"
    return None


# Reduction and recodings


def reduce(C: Curve, k: int) -> Pair:
    return _pair(_remainder(_element(C, (k, 0)), _delta(C)))


def judge_reduce(C: Curve, args: tuple[int], r: Pair, choice: Choice | None) -> str | None:
    rho = _element(C, r)
    if not _integral((rho - args[0]) / _delta(C)):
        return "ρ is not congruent to k modulo δ"
    return None if 5 * rho.norm() < 3 * C.n else "the norm of ρ is not below 3n/5"


@cache
def _signed_digits(mu: int, scheme: str, w: int) -> dict[int, Element]:
    """A scheme's digits, which `tau.digits` judges, with their negatives and zero."""
    alpha = {u: g + h * tau(mu) for u, (g, h) in digits.of_scheme(mu, scheme, w).items()}
    return alpha | {-u: -value for u, value in alpha.items()} | {0: 0 * tau(mu)}


def _wrong_value(C: Curve, k: int, us: Sequence[int], scheme: str, w: int, spacing: int) -> str | None:
    alpha = _signed_digits(C.mu, scheme, w)
    if not alpha.keys() >= set(us):
        return "a digit is outside the digit set"
    value = sum(alpha[u] * _power(C.mu, spacing * i) for i, u in enumerate(us) if u)
    return None if _integral((value - k) / _delta(C)) else "the value is not congruent to k modulo δ"


def recode(C: Curve, k: int) -> list[int]:
    """The τNAF: each digit is 0 if it can be, and else whichever of ±1 lets the next be 0."""
    rho, inverse, found = _element(C, reduce(C, k)), 1 / tau(C.mu), []
    while rho:
        u = 0 if _integral(rho * inverse) else 1 if _integral((rho - 1) * inverse * inverse) else -1
        found.append(u)
        rho = (rho - u) * inverse
    return found


def judge_recode(
    C: Curve, args: tuple[int], results: tuple[Sequence[int]], choice: Choice | None
) -> str | None:
    settings, (us,) = _settings(choice, w=2, scheme="hmv"), results
    w = settings["w"]
    if len(us) > C.m + w:
        return "there are more than m + w digits"
    if us and not us[-1]:
        return "the leading digit is zero"
    if any(j - i < w for i, j in pairwise(i for i, u in enumerate(us) if u)):
        return f"two nonzero digits are less than {w} apart"
    return _wrong_value(C, args[0], us, settings["scheme"], w, 1)


def recode_regular(C: Curve, k: int) -> list[int]:
    """Of the two digits that leave a multiple of τ^(w−1), the one that leaves an odd quotient."""
    w, t, found = EVALUATE_WIDTH, tau(C.mu), []
    alpha, rho = _signed_digits(C.mu, "hmv", w), _element(C, reduce(C, k))
    if _integral(rho / t):
        rho += _delta(C)
    s_w = s(C, w)
    for _ in range(-(-(C.m + 3) // (w - 1))):
        r0, r1 = _pair(rho)
        u = (r0 + r1 * s_w) % 2**w - 2 ** (w - 1)
        found.append(u)
        rho = (rho - alpha[u]) / _power(C.mu, w - 1)
    return [*found, next(u for u in alpha if alpha[u] == rho)]


def judge_recode_regular(
    C: Curve, args: tuple[int], results: tuple[Sequence[int]], choice: Choice | None
) -> str | None:
    settings, (us,) = _settings(choice, w=EVALUATE_WIDTH, scheme="hmv"), results
    w = settings["w"]
    if len(us) != -(-(C.m + 3) // (w - 1)) + 1:
        return "the number of digits is not ⌈(m + 3)/(w − 1)⌉ + 1"
    if 0 in us:
        return "a digit is zero"
    return _wrong_value(C, args[0], us, settings["scheme"], w, w - 1)


# Z[τ] acting on points


@lru_cache(maxsize=64)
def _action(C: Curve, P: Point) -> Callable[[int, int], Point]:
    """(g, h) ↦ gP + h·τP, for small g and h. The entries of all tables share their additions."""
    tau_P = frobenius(C, P)

    @cache
    def multiple(g: int, h: int) -> Point:
        if (h, g) < (0, 0):
            return -multiple(-g, -h)
        if h:
            return multiple(g, h - 1) + tau_P
        return multiple(g - 1, 0) + P if g else C.O

    return multiple


def _multiples(C: Curve, alphas: Iterable[Element], P: Point) -> list[Point]:
    multiple = _action(C, P)
    return [multiple(*_pair(alpha)) for alpha in alphas]


def table(C: Curve, P: Point) -> list[Point]:
    return _multiples(C, _least_digits(C.mu, EVALUATE_WIDTH), P)


def judge_table(
    C: Curve, args: tuple[Point], results: tuple[Sequence[Point]], choice: Choice | None
) -> str | None:
    settings = _settings(choice, w=EVALUATE_WIDTH, scheme="hmv")
    w = settings["w"]
    alpha = _signed_digits(C.mu, settings["scheme"], w)
    expected = _multiples(C, (alpha[u] for u in digits.odd(w)), args[0])
    if len(results[0]) != len(expected):
        return f"there must be {len(expected)} points"
    wrong = (u for u, Q, R in zip(digits.odd(w), results[0], expected, strict=True) if Q != R)
    return next((f"entry {u} is not α_{u}·P" for u in wrong), None)


def admit_evaluate(C: Curve, us: Sequence[int], P: Point) -> None:
    if len(us) > C.m + EVALUATE_WIDTH:
        raise Refused(f"there are more than m + {EVALUATE_WIDTH} digits")
    if not _signed_digits(C.mu, "hmv", EVALUATE_WIDTH).keys() >= set(us):
        raise Refused("a digit is neither zero nor odd and below 16 in magnitude")
    admit_subgroup(C, P)


def evaluate(C: Curve, us: Sequence[int], P: Point) -> Point:
    Q = dict(zip(digits.odd(EVALUATE_WIDTH), table(C, P), strict=True))
    R = C.O
    for u in reversed(us):
        R = frobenius(C, R)
        if u:
            R += Q[u] if u > 0 else -Q[-u]
    return R
