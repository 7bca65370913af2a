"""The steps of each scalar multiplication, and of the inversion modulo n.

The constant-time paths are libbec's own algorithms in Sage, observed as they run. A variant's digits come
from its Sage recoding, and its points from Sage's group law. Each function gives a `Checker` the steps in
order.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from taucheck.diff.steps.checker import Checker
from taucheck.model.definitions import protocols, scalar
from taucheck.model.definitions.point import frobenius
from taucheck.model.libbec import hooks
from taucheck.model.libbec import scalar as libbec_scalar
from taucheck.model.libbec.observation import observing
from taucheck.model.multiply import fixed_base, naf, variable_base
from taucheck.model.multiply.halving import halve
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve
from taucheck.model.tau import contracts, digits, recoding, ring
from taucheck.model.tau.multiply import FIXED_SCHEME
from taucheck.model.tau.ring import Pair

_ACCUMULATOR = "the accumulator"
_LADDER = (f"x of {_ACCUMULATOR}", f"x of {_ACCUMULATOR} plus P")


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


def _ladder(t: Checker, k: int, P: Point) -> Point:
    R, S = t.C.O, P
    for i in reversed(range(k.bit_length())):
        R, S = (R + S, S + S) if k >> i & 1 else (R + R, R + S)
        t.iteration(i, list(zip(_LADDER, (R, S), strict=True)))
    return R


# The constant-time paths


class _Observer:
    """Hands each value of libbec's algorithm in Sage to the checker, as it comes."""

    def __init__(self, t: Checker, terms: Sequence[str]) -> None:
        self._t, self._terms = t, iter(terms)
        self._k = 0
        self._digits: Sequence[int] = ()
        self._tables = count()

    def __call__(self, step: str, value: Any) -> Any:
        t = self._t
        match step:
            case "scalar":
                t.term, self._k, self._tables = next(self._terms, ""), value, count()
                t.scalar(value)
            case "residue":
                t.residue(value)
            case "remainder":
                return t.remainder(value, self._is_remainder)
            case "digits":
                self._digits = value
                t.digits(value)
            case "table":
                self._table(value)
            case "iteration":
                t.iteration(
                    value[0], *([(f"the accumulator of part {p}", R)] for p, R in enumerate(value[1]))
                )
            case "ladder":
                t.iteration(value[0], list(zip(_LADDER, value[1], strict=True)))
            case "conversion":
                t.conversion(*value)
        return None

    def _is_remainder(self, r0: int, r1: int) -> bool:
        C = self._t.C
        congruent = (r0 + r1 * C.mu * ring.eigenvalue(C) - self._k) % C.n == 0
        return r0 % 2 == 1 and congruent and 1000 * ring.norm(1, (r0, r1)) < 2005 * C.n

    def _table(self, tables: Sequence[Sequence[Any]]) -> None:
        """The τ-adic method has one for all its digits, and the fixed base one for each."""
        step, steps = next(self._tables), len(self._digits) // len(tables)
        places = [
            "" if tables[0] is tables[-1] else f" of digit {p * steps + step}" for p in range(len(tables))
        ]
        named = zip(tables, places, strict=True)
        self._t.table(*([(f"{2 * j + 1}{place}", Q) for j, Q in enumerate(table)] for table, place in named))


def _observed(algorithm: Callable[..., Point], *terms: str) -> Callable[..., bool]:
    def follow(t: Checker, *args: Any) -> bool:
        observer, started = _Observer(t, terms), False

        def from_the_scalar_on(step: str, value: Any) -> Any:
            nonlocal started
            started |= step == "scalar"
            return observer(step, value) if started else None

        with observing(from_the_scalar_on):
            algorithm(t.C, *args, t.parts)
        return True

    return follow


_multiply, _multiply_generator = _observed(hooks.mul), _observed(hooks.mulgen)
_multiply_both = _observed(hooks.mul2, "kG", "lQ")


def _verify(t: Checker, Q: Point, digest: bytes, r: int, s: int) -> bool:
    w, n = scalar.inv(t.C, s), t.C.n
    return _multiply_both(t, protocols.digest_value(t.C, digest) * w % n, r * w % n, Q)


def _invert(t: Checker, a: int) -> bool:
    batches = count()
    with observing(lambda _, state: t.batch(next(batches), state)):
        libbec_scalar.scalar_inv(t.C, a)
    return True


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
    t.table(
        [entry for j, lane in enumerate(lanes) for entry in lane.entries(f" under τ^{j * q}" if j else "")]
    )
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
    t.residue(residue := (k << d - 1 if halving else k) % C.n)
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


_VARIANTS: dict[str, Callable[..., Point]] = {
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
    "point.mul/ladder": lambda t, k, P, form: None if P.is_zero() else _ladder(t, k, P),
    "point.mulgen/comb": _comb,
    "point.mulgen/comb_halve": partial(_comb, halving=True),
    "point.mul2/interleave": _interleave,
    "point.mul2/interleave_halve": partial(_interleave, halving=True),
}
"""Each gives its product, or None if it has no steps."""


def _converted(variant: Callable[..., Point], t: Checker, *args: Any, **parameters: Any) -> bool:
    if (product := variant(t, *args, **parameters)) is not None:
        t.conversion(product, product)
    return product is not None


STEPS: dict[str, Callable[..., bool]] = {
    "point.mul": _multiply,
    "point.mulgen": _multiply_generator,
    "point.mul2": _multiply_both,
    "ecdh": _multiply,
    "ecdh.cofactor": lambda t, d, Q: _multiply(t, t.C.h * d % t.C.n, Q),
    "ecdsa.sign": lambda t, d, k, digest: _multiply_generator(t, k),
    "ecdsa.verify": _verify,
    "scalar.inv": _invert,
    **{name: partial(_converted, variant) for name, variant in _VARIANTS.items()},
}
"""By `OP` or `OP/VARIANT`. Each takes a `Checker`, the arguments, and the parameters as keywords."""
