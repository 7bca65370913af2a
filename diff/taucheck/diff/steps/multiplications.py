"""The steps of each scalar multiplication: digits by the Sage recodings, and points by Sage's group law.

Each function gives a `Checker` the steps in order, and returns the product; None if there are no steps.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from taucheck.diff.steps.checker import Checker
from taucheck.model.definitions import protocols, scalar
from taucheck.model.definitions.point import frobenius
from taucheck.model.multiply import fixed_base, naf, variable_base
from taucheck.model.multiply.halving import halve
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve
from taucheck.model.tau import contracts, digits, recoding, ring
from taucheck.model.tau.multiply import FIXED_SCHEME
from taucheck.model.tau.ring import Pair

_ACCUMULATOR = "the accumulator"
_HALVES = ("the low half's accumulator", "the high half's accumulator")
_SPLIT_MIN_DEGREE = 17
"""As in impl/src/backend.h."""


class Term(NamedTuple):
    """Digits, and the point that each positive one stands for."""

    digits: Sequence[int]
    table: dict[int, Point]

    def at(self, i: int) -> list[Point]:
        u = self.digits[i] if i < len(self.digits) else 0
        return [self.table[u] if u > 0 else -self.table[-u]] if u else []

    def entries(self, suffix: str = "") -> list[tuple[str, Point]]:
        return [(f"{u}{suffix}", P) for u, P in self.table.items()]


def _odd_multiples(P: Point, w: int) -> dict[int, Point]:
    table, twice = {1: P}, P + P
    for u in digits.odd(w)[1:]:
        table[u] = table[u - 2] + twice
    return table


def _tau_power(C: Curve, P: Point, e: int) -> Point:
    return P if P.is_zero() else C.point(P[0] ** 2**e, P[1] ** 2**e)


def _tau_multiples(C: Curve, P: Point, alpha: dict[int, Pair]) -> dict[int, Point]:
    return {u: C.multiply(g, P) + C.multiply(h, frobenius(C, P)) for u, (g, h) in alpha.items()}


def _loop(
    t: Checker, terms: Sequence[Term], step: Callable[[Point], Point], *, upward: bool = False
) -> Point:
    Q, places = t.C.O, range(max(len(term.digits) for term in terms))
    t.term = ""
    for i in places if upward else reversed(places):
        Q = sum((P for term in terms for P in term.at(i)), step(Q))
        t.iteration(i, [(_ACCUMULATOR, Q)])
    return Q


def _ladder(t: Checker, k: int, P: Point, bits: int) -> Point:
    R, S = t.C.O, P
    for i in reversed(range(bits)):
        R, S = (R + S, S + S) if k >> i & 1 else (R + R, R + S)
        t.iteration(i, [(f"x of {_ACCUMULATOR}", R), (f"x of {_ACCUMULATOR} plus P", S)])
    return R


# The constant-time paths


def _halves(t: Checker, us: Sequence[int], tables: Sequence[Sequence[dict[int, Point]]], spacing: int) -> Any:
    """Step i takes digit i of each half, and looks it up in that half's table of `tables[i]`."""
    steps, sums = len(tables), [t.C.O, t.C.O]
    for i in reversed(range(steps)):
        sums = [
            sum(Term(us, table).at(half * steps + i), _tau_power(t.C, sums[half], spacing))
            for half, table in enumerate(tables[i])
        ]
        t.iteration(i, *([named] for named in zip(_HALVES, sums, strict=True)))
    return sums


def _by_tau(t: Checker, k: int, P: Point) -> Point:
    C, s = t.C, t.C.mu * ring.eigenvalue(t.C)

    def right(r0: int, r1: int) -> bool:
        return r0 % 2 == 1 and (r0 + r1 * s - k) % C.n == 0 and 1000 * ring.norm(1, (r0, r1)) < 2005 * C.n

    t.digits(us := scalar.expand(C, *t.remainder(scalar.remainder(C, k), right)))
    alpha = {u: (a0, C.mu * a1) for u in scalar.ALPHA for a0, a1 in [scalar.alpha(u)]}
    term = Term(us, _tau_multiples(C, P, alpha))
    t.table(term.entries(), term.entries())
    low, high = _halves(t, us, [(term.table, term.table)] * (len(us) // 2), 4)
    return low + _tau_power(C, high, 2 * len(us))


def _by_ladder(t: Checker, k: int, P: Point) -> Point:
    t.residue(k % t.C.n)
    return _ladder(t, k % t.C.n, P, t.C.n.bit_length())


def _multiply(t: Checker, k: int, P: Point) -> Point:
    t.scalar(k)
    if P.is_zero():  # the loop runs on meaningless values, and its result is dropped
        return P
    return (_by_tau if t.C.params.koblitz and t.C.m >= _SPLIT_MIN_DEGREE else _by_ladder)(t, k, P)


def _multiply_generator(t: Checker, k: int) -> Point:
    C = t.C
    t.scalar(k)
    if C.m < _SPLIT_MIN_DEGREE:
        return _by_ladder(t, k, C.G)
    w, sign = 5 - C.m // 512, 1 if k % C.n % 2 else -1
    steps, odd = -(-C.m // (2 * w)), k % C.n if sign == 1 else C.n - k % C.n
    t.residue(odd)
    bits = (odd + 2 ** (2 * steps * w) - 1) // 2
    t.digits(us := [2 * (bits >> w * i & 2**w - 1) - (2**w - 1) for i in range(2 * steps)])
    rows = [Term(us, _odd_multiples(C.multiply(2 ** (w * i), C.G), w + 1)) for i in range(2 * steps)]
    for i in range(steps):
        t.table(*(rows[j].entries(f" of digit {j}") for j in (i, steps + i)))
    low, high = _halves(t, us, [(rows[i].table, rows[steps + i].table) for i in range(steps)], 0)
    return low + high if sign == 1 else -(low + high)


def _multiply_both(t: Checker, k: int, l: int, Q: Point) -> Point:
    t.term = "kG"
    kG = _multiply_generator(t, k)
    t.term = "lQ"
    return kG + _multiply(t, l, Q)


def _verify(t: Checker, Q: Point, digest: bytes, r: int, s: int) -> Point:
    w, n = scalar.inv(t.C, s), t.C.n
    return _multiply_both(t, protocols.digest_value(t.C, digest) * w % n, r * w % n, Q)


# The τ-adic variants


def _lanes(t: Checker, us: Sequence[int], P: Point, w: int, s: int, scheme: str) -> list[Term]:
    C, q = t.C, t.C.m // s
    t.digits(us)
    table = _tau_multiples(C, P, digits.of_scheme(C.mu, scheme, w))
    lanes = [
        Term(
            us[j * q : (j + 1) * q if j < s - 1 else None],
            {u: _tau_power(C, R, j * q) for u, R in table.items()},
        )
        for j in range(s)
    ]
    t.table([entry for j, lane in enumerate(lanes) for entry in lane.entries(f" under τ^{j * q}" * (j > 0))])
    return lanes


def _remainder(t: Checker, k: int) -> Pair:
    return t.remainder(ring.partial_reduce(t.C, k), lambda *r: not contracts.judge_reduce(t.C, (k,), r, None))


def _wtnaf_lanes(t: Checker, k: int, P: Point, w: int, s: int, scheme: str = FIXED_SCHEME) -> list[Term]:
    us = recoding.wtnaf(t.C.mu, _remainder(t, k), w, digits.of_scheme(t.C.mu, scheme, w))
    return _lanes(t, us, P, w, s, scheme)


def _horner(t: Checker, lanes: Sequence[Term]) -> Point:
    return _loop(t, lanes, partial(frobenius, t.C))


def _wtnaf(t: Checker, k: int, P: Point, w: int, s: int, scheme: str = FIXED_SCHEME, **_: Any) -> Point:
    return _horner(t, _wtnaf_lanes(t, k, P, w, s, scheme))


def _regular(t: Checker, k: int, P: Point, w: int, scheme: str, **_: Any) -> Point:
    us = recoding.regular(t.C.mu, _remainder(t, k), t.C.m, w, digits.of_scheme(t.C.mu, scheme, w))
    spread = [0] * ((w - 1) * (len(us) - 1) + 1)
    spread[:: w - 1] = us
    return _horner(t, _lanes(t, spread, P, w, 1, scheme))


def _wtnaf_both(t: Checker, k: int, l: int, Q: Point, wg: int, w: int, s: int) -> Point:
    t.term = "kG"
    fixed = _wtnaf_lanes(t, k, t.C.G, wg, s)
    t.term = "lQ"
    return _horner(t, fixed + _wtnaf_lanes(t, l, Q, w, s))


def _evaluate(t: Checker, us: Sequence[int], P: Point, s: int = 1, **_: Any) -> Point:
    return _horner(t, _lanes(t, us, P, contracts.EVALUATE_WIDTH, s, FIXED_SCHEME))


# Doubling and halving


def _checked(t: Checker, term: Term, first: int = 0) -> Term:
    t.digits(term.digits, first)
    t.table(term.entries())
    return term


def _doubling(t: Checker, *terms: Term) -> Point:
    return _loop(t, terms, lambda Q: Q + Q)


def _halving(t: Checker, *terms: Term) -> Point:
    return _loop(t, terms, partial(halve, t.C), upward=True)


def _halving_digits(t: Checker, k: int, w: int, shift: int) -> list[int]:
    t.residue((k << shift) % t.C.n)
    return naf.halving_digits(k, t.C.n, shift, w)


def _naf_term(t: Checker, k: int, P: Point, w: int, *, halving: bool = False) -> Term:
    us = _halving_digits(t, k, w, t.C.n.bit_length()) if halving else naf.wnaf(k, w)
    return _checked(t, Term(us, _odd_multiples(P, w)))


def _wnaf(t: Checker, k: int, P: Point, w: int, **_: Any) -> Point:
    return _doubling(t, _naf_term(t, k, P, w))


def _right_to_left(t: Checker, us: Sequence[int], P: Point, w: int) -> Point:
    t.digits(us)
    sums = dict.fromkeys(digits.odd(w), t.C.O)
    for i, u in reversed(list(enumerate(us))):
        if u:
            sums[abs(u)] += P if u > 0 else -P
        P = halve(t.C, P) if i else P
        t.iteration(i, [("the halved point", P), *((f"accumulator {u}", Q) for u, Q in sums.items())])
    return sum((t.C.multiply(u, Q) for u, Q in sums.items()), t.C.O)


def _halve_rtl(t: Checker, k: int, P: Point, w: int, **_: Any) -> Point:
    return _right_to_left(t, _halving_digits(t, k, w, t.C.n.bit_length()), P, w)


def _parallel(t: Checker, k: int, P: Point, w: int, split: int, **_: Any) -> Point:
    cut = variable_base.halved_positions(t.C, split)
    us = _halving_digits(t, k, w, cut)
    doubled = _doubling(t, _checked(t, Term(us[cut:], _odd_multiples(P, w)), cut))
    t.term = "the halving share"
    return doubled + _right_to_left(t, [*us[:cut], 0], P, w)


def _comb(t: Checker, k: int, w: int, *, halving: bool = False) -> Point:
    C, d = t.C, fixed_base.comb_width(t.C, w)
    t.residue(residue := (k << (d - 1) * halving) % C.n)
    points = [C.O]
    for j in range(w):
        points += [P + C.multiply(2 ** (j * d), C.G) for P in points]
    term = _checked(t, Term(fixed_base.comb_digits(residue, w, d), dict(enumerate(points))))
    return (_halving if halving else _doubling)(t, term)


def _interleave(t: Checker, k: int, l: int, Q: Point, w1: int, w2: int, *, halving: bool = False) -> Point:
    t.term = "kG"
    fixed = _naf_term(t, k, t.C.G, w1, halving=halving)
    t.term = "lQ"
    return (_halving if halving else _doubling)(t, fixed, _naf_term(t, l, Q, w2, halving=halving))


STEPS: dict[str, Callable[..., Point]] = {
    "point.mul": _multiply,
    "point.mulgen": _multiply_generator,
    "point.mul2": _multiply_both,
    "ecdh": _multiply,
    "ecdh.cofactor": lambda t, d, Q: _multiply(t, t.C.h * d % t.C.n, Q),
    "ecdsa.sign": lambda t, d, k, digest: _multiply_generator(t, k),
    "ecdsa.verify": _verify,
    "point.mul/wtnaf": _wtnaf,
    "point.mul/tau_regular": _regular,
    "point.mulgen/wtnaf": lambda t, k, w, s: _wtnaf(t, k, t.C.G, w, s),
    "point.mul2/wtnaf": _wtnaf_both,
    "tau.evaluate": _evaluate,
    "tau.evaluate/horner": _evaluate,
    "point.mul/wnaf": _wnaf,
    "point.mul/wnaf_kim_kim": _wnaf,
    "point.mul/halve_rtl": _halve_rtl,
    "point.mul/halve_ltr": lambda t, k, P, w: _halving(t, _naf_term(t, k, P, w, halving=True)),
    "point.mul/parallel": _parallel,
    "point.mul/ladder": lambda t, k, P, form: None if P.is_zero() else _ladder(t, k, P, k.bit_length()),
    "point.mulgen/comb": _comb,
    "point.mulgen/comb_halve": partial(_comb, halving=True),
    "point.mul2/interleave": _interleave,
    "point.mul2/interleave_halve": partial(_interleave, halving=True),
}
"""By `OP` or `OP/VARIANT`. Each takes a `Checker`, the arguments, and the parameters as keywords."""
