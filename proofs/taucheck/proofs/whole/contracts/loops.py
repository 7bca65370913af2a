"""impl/src/template/loops.h."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from taucheck.model.libbec import formulas
from taucheck.proofs.machine.words import Value, ones
from taucheck.proofs.scalars.ring import SIGN_SHIFT, TAU, DigitSet
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.coordinates import (
    Constant,
    Coordinates,
    anything,
    finite,
    finite_point,
    lambda_point,
    lanes,
    total,
    twice,
)
from taucheck.proofs.whole.cuts import Step, Steps
from taucheck.proofs.whole.digits import binary, multiplier
from taucheck.proofs.whole.integers import Integer
from taucheck.proofs.whole.kinds import Array, Kind, Natural, Octets, Raw, Table, element
from taucheck.proofs.whole.paths import Rewriter, Words, constant, need
from taucheck.proofs.whole.points import Point, base_point
from taucheck.proofs.whole.run import Run

BY_CUTS = "symbolic execution, cut at each operand; algebraic normal form"
ON_MULTIPLES = "symbolic execution on multiples of a point"


def _each_lane(formula: Callable[..., Any]) -> Callable[..., Values]:
    return lambda run, *arguments: [[formula(run, *lane) for lane in zip(*arguments, strict=True)]]


def _inlined(
    claim: str, roles: str, counts: Sequence[int], formula: Callable[..., Any], **more: Any
) -> Contract:
    def kinds(run: Run) -> list[Kind]:
        return [lanes(run, count) for count in counts]

    effect = _each_lane(formula)
    return Contract(
        f"in each lane, {claim}", roles, kinds, effect, elements=Steps, leaf=True, method=BY_CUTS, **more
    )


def _add_mixed(run: Run, R: Coordinates, Q: Coordinates) -> Coordinates:
    """The claim of `lambda_add_mixed`."""
    points = run.points
    first, second = finite(points.of_projective(*R)), finite(points.of_x_lambda(*Q))
    need(not points.is_infinite(first - second), "it may add a point to itself")
    return points.projective(first + second)


def _xs_step(a: int, formula: Callable[..., Any]) -> Contract:
    def reading(run: Run, R: Coordinates, Q: Coordinates) -> Coordinates:
        """The formula's claim. Its one exception is a difference that is not in the subgroup."""
        points = run.points
        need(run.curve.koblitz and run.curve.a == a, f"the curve is not a Koblitz curve with a = {a}")
        result = finite(points.of_xs(*R)) + finite(points.of_entry(*Q))
        need(not points.is_infinite(result), "a sum may be infinity")
        return points.xs(result)

    claim = f"R ≡ {formula.__name__}(R, Q)"
    return _inlined(claim, "ui", (3, 2), lambda _, R, Q: formula(R, Q), reading=_each_lane(reading))


def _add(run: Run, P: Coordinates, Q: Coordinates) -> Coordinates:
    return total(run, run.points.of_projective(*P), run.points.of_projective(*Q))


# The table methods.


@dataclass(frozen=True)
class _Digits(Octets):
    """Every byte whose index is a multiple of the stride is a digit."""

    of: DigitSet = TAU
    stride: int = 1

    def any(self, run: Run) -> list[Value]:
        octets = super().any(run)
        octets[:: self.stride] = [run.digits.fresh(self.of) for _ in octets[:: self.stride]]
        return octets[:]

    def load(self, run: Run, pointer: Value) -> list[Value]:
        run.memory.load(pointer, self.count)
        places = (run.g.add(pointer, i) for i in range(0, self.count, self.stride))
        octets: list[Value] = [0] * self.count
        octets[:: self.stride] = [run.memory.load(place, 1)[0] for place in places]
        return octets


def _check_mu(run: Run, mu: int) -> None:
    need(mu == (run.curve.mu % 2**32 if run.curve.koblitz else 0), "μ is not the curve's")


def _look_up(method: Callable[[Run], tuple[DigitSet, int]], roles: str) -> Contract:
    def kinds(run: Run, *_: int) -> list[Kind]:
        (of, steps), entry = method(run), lanes(run, 2)
        return [
            entry,
            Array(entry, len(of.entries)),
            _Digits((entry.lanes - 1) * steps + 1, of=of, stride=steps),
        ]

    def holds(run: Run, table: Any, digits: Words, *rest: Any) -> bool:
        (of, steps), bits, found = method(run), run.bits, rest[-1]
        for lane, digit in enumerate(digits[::steps]):
            for code in of.codes:
                given = Rewriter(run.g, {digit: code}.get)
                first, second = (list(each.words) for each in table[code & ones(SIGN_SHIFT)][lane])
                if code >> SIGN_SHIFT:
                    Z = first if run.curve.koblitz else constant(1, len(first))
                    second = [run.g.xor(*pair) for pair in zip(second, Z, strict=True)]
                got = [given(word) for each in found[lane] for word in each.words]
                if not bits.certain(bits.equal(got, first + second)):
                    return False
        return True

    def multiples(run: Run, of: DigitSet, column: Sequence[Coordinates]) -> Point:
        P, *_ = points = [finite(run.points.of_entry(*entry)) for entry in column]
        for alpha, point in zip(of.entries, points, strict=True):
            need(
                run.points.same(point, multiplier(alpha) * P),
                f"the table's entry for the digit {alpha} is wrong",
            )
        return P

    def reading(run: Run, table: Any, digits: Words, *_: int) -> Values:
        """If each entry is its digit's multiple of the first, so is the one found; and adding Z negates."""
        (of, steps), found = method(run), []
        for digit, column in zip(digits[::steps], zip(*table, strict=True), strict=True):
            P = run.once((of, *map(tuple, column)), lambda column=column: multiples(run, of, column))  # type: ignore[misc]
            found.append(run.points.entry(run.digits.value(of, digit) * P))
        return [found]

    claim = "in each lane, Q is the entry that the digit names, with S + Z or λ + 1 if that is negative"
    method_name = "symbolic execution, for each value of each digit"
    return Contract(
        claim, roles, kinds, holds=holds, reading=reading, elements=Steps, leaf=True, method=method_name
    )


def _tau(run: Run) -> tuple[DigitSet, int]:
    return TAU, run.library.tau_steps


def _base(run: Run) -> tuple[DigitSet, int]:
    return binary(run.library.base_width), run.library.base_steps


def _sums(run: Run) -> Kind:
    return Array(lambda_point(run), run.library.parts)


def _all_digits(run: Run, of: DigitSet, steps: int) -> Kind:
    return _Digits(run.library.parts * steps, of=of)


def _tau_loop(run: Run, digits: Words, P: Point, mu: int) -> Values:
    need(run.curve.koblitz, "the curve is not a Koblitz curve")
    _check_mu(run, mu)
    steps = run.library.tau_steps
    return [[run.digits.total(TAU, digits[i : i + steps]) * P for i in range(0, len(digits), steps)]]


def _build_base(run: Run, G: Point, _a: Any, mu: int) -> Values:
    _check_mu(run, mu)
    return [G]


def _base_loop(run: Run, digits: Words, G: Point, mu: int) -> Values:
    _check_mu(run, mu)
    of, steps = _base(run)
    return [[run.digits.total(of, digits[i : i + steps], i) * G for i in range(0, len(digits), steps)]]


@dataclass(frozen=True)
class BaseTable(Table):
    """The fixed-base table of a point."""

    entries: Array
    multipliers: tuple[tuple[int, ...], ...]
    """By entry and lane."""

    @staticmethod
    def of(run: Run) -> "BaseTable":
        (of, steps), entry = _base(run), lanes(run, 2)
        multipliers = tuple(
            tuple(alpha.x * of.radix.x ** ((first + lane) * steps + i) for lane in range(entry.lanes))
            for i in range(steps)
            for first in range(0, run.library.parts, entry.lanes)
            for alpha in of.entries
        )
        return BaseTable(Array(entry, len(multipliers)), multipliers)

    @property
    def size(self) -> int:
        return self.entries.size

    @property
    def alignment(self) -> int:
        return self.entries.alignment

    def any(self, run: Run) -> Point:
        return base_point(run.bits.fresh("a point"))

    def words(self, run: Run, value: Point) -> list[Value]:
        return self.entries.words(run, [[run.points.entry(k * value) for k in ks] for ks in self.multipliers])

    def value(self, run: Run, words: Words) -> Point:
        rows = [
            [finite(run.points.of_entry(*lane)) for lane in row] for row in self.entries.value(run, words)
        ]
        for ks, row in zip(self.multipliers, rows, strict=True):
            for k, point in zip(ks, row, strict=True):
                need(run.points.same(point, k * rows[0][0]), f"the table's entry for {k:#x}·G is wrong")
        return rows[0][0]


# The ladder.


def _swapped_steps(
    state: Any, changes: Sequence[Any], swap: Callable[..., Any], step: Callable[..., Any]
) -> Any:
    for change in changes[:-1]:
        state = step(*swap(*state, change))
    return swap(*state, changes[-1])


def _changes(run: Run, bits: Value, count: int) -> list[Value]:
    g = run.g
    return [*(g.bit(g.xor(bits, g.shift(bits, -1)), i) for i in reversed(range(count))), g.bit(bits, 0)]


def _ladder_steps(run: Run, state: Any, x: Any, c: Any, bits: Words, count: int) -> Values:
    def swap(P: Any, Q: Any, bit: Value) -> Any:
        moves = [Step("bit", words=[bit]) * (p + q) for p, q in zip(P, Q, strict=True)]
        return [[own + move for own, move in zip(point, moves, strict=True)] for point in (P, Q)]

    def step(P: Any, Q: Any) -> Any:
        return formulas.ladder_step(P, Q, x[0][0], c[0][0])

    P, Q = _swapped_steps((state[0][:2], state[0][2:]), _changes(run, bits[0], count), swap, step)
    return [[[*P, *Q]]]


def _appends_the_bits(run: Run, count: int) -> bool:
    """The multipliers of the results are affine in j, so two values of j show it for all."""
    return all(
        _swapped_steps(
            (j, j + 1),
            _changes(run, bits, count),
            lambda P, Q, b: (Q, P) if b else (P, Q),
            lambda P, Q: (2 * P, P + Q),
        )
        == ((j << count) + bits, (j << count) + bits + 1)
        for bits in range(1 << count)
        for j in (0, 1)
    )


def _read_ladder_steps(run: Run, state: Any, x: Any, c: Any, bits: Words, count: int) -> Values:
    """The claim of `ladder_step`, if x ≠ 0. The two points differ by ±D throughout."""
    points, value, D = run.points, run.integers.of(bits[0]), run.points.of_x(x[0][0])
    P, Q = points.of_abscissas((state[0][:2], state[0][2:]), x[0][0])
    need(P is not None and Q == P + D and c[0][0] == points.c, "the ladder's state is not jD and (j + 1)D")
    need(run.once(("ladder", count), lambda: _appends_the_bits(run, count)), "the swaps are wrong")
    R = (1 << count) * finite(P) + value * D
    return [[[*points.abscissa(R), *points.abscissa(R + D)]]]


@dataclass(frozen=True)
class _Bits(Raw):
    bits: int = 64

    def any(self, run: Run) -> list[Value]:
        return [run.bits.fresh("some bits", ones(self.bits))]

    def value(self, run: Run, words: Words) -> list[Value]:
        need(run.integers.of(words[0]).within(0, 1 << self.bits), "a word may have too many bits")
        return list(words)


def _ladder_holds(
    run: Run, k: Integer, _: int, x: Any, _c: Any, kP: Coordinates, following: Coordinates
) -> bool:
    D = run.points.of_x(x)
    return run.points.of_abscissas((kP, following), x) == [k * D, k * D + D]


def _read_ladder(run: Run, k: Integer, _: int, x: Any, _c: Any) -> Values:
    if run.elements.is_zero(x):
        return [anything(run, 2), anything(run, 2)]
    D = run.points.of_x(x)
    return [run.points.abscissa(k * D), run.points.abscissa(k * D + D)]


def _ladder_kinds(run: Run, bits: int) -> list[Kind]:
    pair = Array(element(run), 2)
    return [pair, pair, Natural(Raw(-(-bits // 64)), 1 << bits), element(run), Constant(element(run), "c")]


CONTRACTS = {
    "called_mul": _inlined("c ≡ a·b", "oii", (1, 1, 1), lambda _, a, b: [a[0] * b[0]]),
    "called_sqr": _inlined("c ≡ a²", "oi", (1, 1), lambda _, a: [a[0] ** 2]),
    "tau4_step": _inlined(
        "each coordinate is squared four times", "u", (3,), lambda _, R: [c**16 for c in R]
    ),
    "add_step_a0": _xs_step(0, formulas.xs_add_mixed_a0),
    "add_step_a1": _xs_step(1, formulas.xs_add_mixed_a1),
    "add_step_lambda": _inlined(
        "R ≡ lambda_add_mixed(R, Q)",
        "ui",
        (3, 2),
        lambda _, R, Q: formulas.lambda_add_mixed(R, Q),
        reading=_each_lane(_add_mixed),
    ),
    "add_points": Contract(
        "in each lane, R ≡ lambda_add(P, Q)",
        "oii",
        lambda run: [lanes(run, 3)] * 3,
        _each_lane(lambda _, P, Q: formulas.lambda_add(P, Q)),
        reading=_each_lane(_add),
    ),
    "double_points": Contract(
        "in each lane, R ≡ lambda_double(P, a)",
        "oii",
        lambda run: [lanes(run, 3), lanes(run, 3), lanes(run, 1)],
        _each_lane(lambda _, P, a: formulas.lambda_double(P, a[0])),
        reading=_each_lane(lambda run, P, a: twice(run, P, a[0])),
    ),
    "store_sums": Contract(
        "sums[lane] is that lane of R, reduced",
        "oi",
        lambda run: [Array(Array(element(run), 3), run.library.backend.lanes), lanes(run, 3)],
        lambda _, R: [R],
        elements=Steps,
        leaf=True,
        method=BY_CUTS,
    ),
    "look_up_tau": _look_up(_tau, "oii"),
    "look_up_base": _look_up(_base, "oiiP"),
    "tau_loop": Contract(
        "for P ≠ O in the subgroup, sums[j] = Σ α(digit i of part j)·τ^(4i)·P; no addition is exceptional",
        "FoiiP",
        lambda run, _: [_sums(run), _all_digits(run, *_tau(run)), finite_point(run)],
        _tau_loop,
        method=ON_MULTIPLES,
    ),
    "build_base": Contract(
        "for a finite G of the subgroup, each entry is its odd multiple of G at its digit's place",
        "FoiiP",
        lambda run, _: [BaseTable.of(run), finite_point(run), Constant(element(run), "a")],
        _build_base,
        method=ON_MULTIPLES,
    ),
    "base_loop": Contract(
        "given G's table, sums[j] = Σ dᵢ·2^(width·i)·G over part j; no addition is exceptional",
        "oiiP",
        lambda run, _: [
            _sums(run),
            _all_digits(run, *_base(run)),
            run.once("base table", lambda: BaseTable.of(run)),
        ],
        _base_loop,
        method=ON_MULTIPLES,
    ),
    "ladder_steps": Contract(
        "the state ≡ that after a swap and a ladder_step for each bit, and a last swap",
        "uiivP",
        lambda run, count: [*(lanes(run, n, one=True) for n in (4, 1, 1)), _Bits(bits=count)],
        _ladder_steps,
        reading=_read_ladder_steps,
        elements=Steps,
        leaf=True,
        method=BY_CUTS,
    ),
    "ladder_loop": Contract(
        "if x ≠ 0 is the abscissa of P, and k < 2^bits, gives the abscissas of kP and (k + 1)P",
        "ooiPii",
        _ladder_kinds,
        holds=_ladder_holds,
        reading=_read_ladder,
        method=ON_MULTIPLES,
    ),
}
