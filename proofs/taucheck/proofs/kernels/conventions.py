"""Looks for the contract that a kernel does meet, when the one given fails on nearly every input.

Candidates are run on the model with random numbers. What this finds is only a guess until it is proved.
"""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, permutations
from math import inf
from typing import Any, TypeAlias

from taucheck.proofs.kernels import calling
from taucheck.proofs.kernels.claims import Result, Words
from taucheck.proofs.kernels.obligations import is_met
from taucheck.proofs.kernels.replay import number
from taucheck.proofs.kernels.stated import Stated
from taucheck.proofs.machine.executor import Path, Program
from taucheck.proofs.machine.memory import Stop, Violation
from taucheck.proofs.machine.words import Graph, evaluate, positions
from taucheck.spec import polynomials
from taucheck.spec.errors import BadInput

TRIALS = 8
MOST_STEPS = 1_000_000
"""For the whole search."""
MOST_ORDERS = 24

Contract: TypeAlias = dict[str, Any]
_FORMAT = ("order", "limb", "radix", "limb_bits", "bytes")
_ORDERS: tuple[Contract, ...] = (
    *({"order": order} for order in ("little", "big", "gcm", "reflected")),
    *({"order": order, "limb": 64} for order in ("big", "gcm")),
    {"limb": 32},
)
_RADICES = (
    *({"radix": r} for r in range(63, 50, -1)),
    *({"limb": 32, "radix": r} for r in range(31, 25, -1)),
)


@dataclass(frozen=True)
class _Trial:
    output: list[int]
    result: Result
    before: int
    """What the output held on entry."""


def _with(contract: Contract, table: str, **keys: Any) -> Contract:
    return contract | {table: contract.get(table, {}) | keys}


def _with_arg(contract: Contract, name: str, **keys: Any) -> Contract:
    return contract | {"arg": _with(contract.get("arg", {}), name, **keys)}


def _reordered(contract: Contract) -> Iterator[Contract]:
    """The names in each order. The constants keep their places."""
    args = contract["args"]
    for order in map(iter, islice(permutations(a for a in args if isinstance(a, str)), MOST_ORDERS)):
        yield contract | {"args": [next(order) if isinstance(a, str) else a for a in args]}


def _relaid(contract: Contract, keys: Mapping[str, Any] | None) -> Contract:
    if keys is None:
        return contract
    kept = {key: value for key, value in contract.get("layout", {}).items() if key not in _FORMAT}
    return contract | {"layout": kept | dict(keys)}


def _gcd(a: int, b: int) -> int:
    while b:
        a, b = b, polynomials.remainder(a, b)
    return a


class Search:
    def __init__(self, program: Program, entry: int, state: Callable[[Contract], Stated], given: Contract):
        self.program, self.entry, self.state, self.given = program, entry, state, given
        self.stated, self.steps = state(given), 0

    def _trials(self, contract: Contract, seed: int) -> list[_Trial]:
        """One for each output. Raises `Stop` or `BadInput` if the contract cannot even be run."""
        claim, g, rng = self.state(contract).claim, Graph(), random.Random(seed)
        symbolic = calling.contents_of(g, claim, {})
        values = {word: rng.getrandbits(64) for word in g.inputs()}
        contents: dict[str, Words] = {name: [*evaluate(words, values)] for name, words in symbolic.items()}
        machine = self.program.machine(g, Path([]))
        machine.apart = calling.apart(g, claim, {})
        try:
            outputs = calling.execute(machine, self.entry, claim, contents, {})
        finally:
            self.steps += machine.steps + 500  # stating a contract takes time too
        return [
            _Trial(
                evaluate(r.output(g, name, outputs), {}), r, number(evaluate(r.output(g, name, contents), {}))
            )
            for name, r in claim.results(g, contents).items()
        ]

    def _holds(self, contract: Contract, seeds: range = range(1, 4)) -> bool:
        try:
            return all(is_met(t.output, t.result) for seed in seeds for t in self._trials(contract, seed))
        except (Stop, BadInput):
            return False

    def nearly_always_fails(self) -> bool:
        try:
            self._trials(self.given, 0)
        except Stop as stop:
            if not isinstance(stop, Violation):
                return False
        return not any(self._holds(self.given, range(seed, seed + 1)) for seed in range(TRIALS))

    def fitting(self) -> Contract | None:
        """The first candidate that holds in a few trials. Those that differ least come first."""
        for contract in self._candidates():
            if self.steps > MOST_STEPS:
                break
            if found := next(filter(self._holds, self._repairs(contract)), None):
                return found
        return None

    def _candidates(self) -> Iterator[Contract]:
        whole_words = -(-max(e.layout.bits for e in self.stated.elements.values()) // 64) * 8
        layouts = [None, *_ORDERS, {"order": "big", "bytes": whole_words}]
        ranked: list[tuple[float, Contract]] = [
            (sum(map(bool, (i, j, k))), _relaid(contract, layout))
            for i, shape in enumerate(self._shapes())
            for j, contract in enumerate(_reordered(shape))
            for k, layout in enumerate(layouts)
        ]
        ranked += (
            (2.5 + j, _relaid(c, radix)) for j, c in enumerate(_reordered(self.given)) for radix in _RADICES
        )
        return (contract for _, contract in sorted(ranked, key=lambda pair: pair[0]))

    def _shapes(self) -> Iterator[Contract]:
        """As it is; unreduced; on reduced inputs; in place; and with the result returned."""
        given, c, texts = self.given, self.stated.outputs[0], self.stated.texts
        yield given
        yield given | {"exact": not self.stated.exact}
        if self.stated.field and "bits" in given.get("layout", {}):
            yield _with(given, "layout", bits=self.stated.field.m)
        if len(texts) > 1 or c in self.stated.inputs:
            return
        keys = {name: own for name, own in given.get("arg", {}).items() if name != c}
        shorter = given | {"args": [a for a in given["args"] if a != c], "arg": keys}
        yield from (shorter | {"claim": f"{a} ={texts[0].partition('=')[2]}"} for a in self.stated.inputs)
        yield shorter
        yield from (_with(shorter, "layout", **{"pass": how}) for how in ("value", "vector"))

    def _repairs(self, contract: Contract) -> Iterator[Contract]:
        """What one run of a candidate suggests: a factor, a sum, another f, a lazy output, an alignment."""
        try:
            aligned = _with(contract, "layout", align=64)
            stated, trial = self.state(aligned), self._trials(aligned, 0)[0]
        except (Stop, BadInput):
            return
        c = stated.outputs[0]
        layout = stated.elements[c].layout
        for changes in self._claims(aligned, stated, trial):
            tight = contract | changes
            lazy = _with_arg(tight, c, bits=layout.radix * layout.limbs)
            for candidate in (tight, lazy):
                yield candidate
                yield from (_with(candidate, "layout", align=alignment) for alignment in (16, 32, 64))

    def _claims(self, contract: Contract, stated: Stated, trial: _Trial) -> Iterator[Contract]:
        f, expected = trial.result.modulus, trial.result.concrete()
        got = polynomials.remainder(number(trial.output), f)
        if got == expected:
            yield {}
        if got == expected or len(stated.texts) > 1 or not stated.field or stated.exact:
            return
        left, _, right = (side.strip() for side in stated.texts[0].partition("="))
        if got == expected ^ polynomials.remainder(trial.before, f):
            yield {"claim": f"{left} = {left} + {right}"}
        right = f"({right})" if "+" in right else right
        up = down = expected
        for k in range(1, 2 * stated.field.m + 129):
            up, down = polynomials.times_power(up, 1, f), polynomials.times_power(down, -1, f)
            if got in (up, down):
                yield {"claim": f"{left} = {right}{'*' if got == up else '/'}z^{k}"}
                return
        if stated.texts == self.stated.texts and stated.elements == self.stated.elements:
            with suppress(Stop, BadInput):
                yield from self._polynomials(contract, stated)

    def _polynomials(self, contract: Contract, stated: Stated) -> Iterator[Contract]:
        """The true f divides the difference between every output and the unreduced value."""
        c, f, m = stated.outputs[0], 0, stated.field.m if stated.field else inf
        unreduced = _with_arg(contract | {"exact": True}, c, bits=stated.elements[c].layout.bits)
        for seed in range(TRIALS):
            trial = self._trials(unreduced, seed)[0]
            f = _gcd(f, number(trial.output) ^ trial.result.concrete())
            if f.bit_length() <= m:
                return
        yield {"poly": positions(f)[::-1]}
