"""Runs a function's machine code on each case of its contract, proves the claims, and replays what fails."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from taucheck.evidence.record import Outcome
from taucheck.proofs.machine import native
from taucheck.proofs.machine.calls import Block, Call
from taucheck.proofs.machine.executor import Machine, Program
from taucheck.proofs.machine.memory import Dependence, Region, Stop, Violation
from taucheck.proofs.machine.words import DATA, ONES, Graph, Op, Value, Word, cone, evaluate, signed
from taucheck.proofs.scalars.claims import Claim, Session, Unproved
from taucheck.proofs.solver import Solver
from taucheck.spec.errors import CouldNotCheck

TRIALS = 300
EDGES = (0, 1, ONES, ONES - 1, 1 << 63, ONES >> 1)


@dataclass(frozen=True, eq=False)
class Buffer:
    name: str
    words: list[Value]
    """On entry."""
    writable: bool = False


@dataclass(frozen=True)
class Case:
    """One length and one way to share buffers, for all their contents."""

    label: str
    arguments: dict[str, Buffer | Value]
    """The first is the output, or the first two are."""
    claims: Callable[..., Iterable[Claim]]
    """Takes the returned word, and the words that each writable buffer is left with."""
    is_right: Callable[..., bool]
    """The contract again, on plain numbers, for replays. Takes the arguments, and then as `claims` does."""

    @property
    def buffers(self) -> list[Buffer]:
        return list(dict.fromkeys(a for a in self.arguments.values() if isinstance(a, Buffer)))


@dataclass(frozen=True)
class Contract:
    symbol: str
    statement: str
    method: str
    cases: Callable[[Graph], Iterable[Case]]
    secret: bool = True
    """Whether no branch may depend on data."""


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    count: int = 0
    detail: str = ""


def number(words: Sequence[int]) -> int:
    return sum(word << 64 * i for i, word in enumerate(words))


def integer(words: Sequence[int]) -> int:
    """In two's complement."""
    return signed(number(words), 64 * len(words))


def _run(entry: int, case: Case, machine: Machine) -> tuple[Value, list[list[Value]]]:
    regions = {
        b: Region(b.name, range(8 * len(b.words)), b.writable, words=dict(enumerate(b.words)))
        for b in case.buffers
    }
    addresses = {b: machine.memory.add(region) for b, region in regions.items()}
    arguments = [addresses[a] if isinstance(a, Buffer) else a for a in case.arguments.values()]
    returned = machine.call(entry, arguments)
    return returned, [[r.words[i] for i in range(len(b.words))] for b, r in regions.items() if b.writable]


def prove(program: Program, contract: Contract, solver: Solver) -> Verdict:
    entry = program.image.function(contract.symbol).address
    graph, session = Graph(), Session(solver, contract.symbol)
    for case in contract.cases(graph):
        try:
            for returned, outputs in program.explore(graph, partial(_run, entry, case)):
                for claim in case.claims(returned, *outputs):
                    claim.prove(session)
        except Unproved as failure:
            return _judge(program, entry, case, str(failure), failure.suspect, Outcome.UNKNOWN)
        except Stop as stop:
            leaks = contract.secret and isinstance(stop, Dependence) and stop.word.taint & DATA
            at_fault = stop.certain and (leaks or isinstance(stop, Violation))
            cause = f"{program.quote(stop.place)} {stop}"
            return _judge(program, entry, case, cause, {}, Outcome.FAILED if at_fault else Outcome.UNKNOWN)
    return Verdict(Outcome.PROVED, session.count)


def _judge(
    program: Program, entry: int, case: Case, cause: str, suspect: dict[Word, int], otherwise: Outcome
) -> Verdict:
    """Look for an input on which the compiled code is wrong: the solver's, then others around it."""
    given = [w for a in case.arguments.values() for w in (a.words if isinstance(a, Buffer) else [a])]
    inputs = [word for word in cone(given) if word.op is Op.INPUT]
    rng = random.Random(0)
    trials = [suspect]
    for i in range(TRIALS):
        kept = {word: value for word, value in suspect.items() if i % 2 and rng.random() < 0.7}
        trials.append({word: rng.choice((*EDGES, rng.getrandbits(64))) for word in inputs} | kept)
    heading = f"for {case.label}: {cause}"
    try:
        shown = _replay(program, entry, case, trials)
    except native.Crash as crash:
        shown = [f"the compiled code crashes ({crash}) with guard pages around its buffers"]
    except CouldNotCheck as reason:
        return Verdict(otherwise, 0, f"{heading}; it could not be replayed: {reason}")
    if shown:
        return Verdict(Outcome.FAILED, 0, "\n".join([heading, *shown]))
    return Verdict(otherwise, 0, f"{heading}; no input was found that gives a wrong result")


def _replay(program: Program, entry: int, case: Case, trials: list[dict[Word, int]]) -> list[str]:
    buffers = case.buffers
    calls = [
        Call(
            entry,
            [Block(evaluate(b.words, trial), b.writable) for b in buffers],
            [
                f"@{buffers.index(a)}" if isinstance(a, Buffer) else evaluate([a], trial)[0]
                for a in case.arguments.values()
            ],
        )
        for trial in trials
    ]
    for call, back in zip(calls, native.run(program.image, calls), strict=True):
        before = [call.blocks[int(a[1:])].words if isinstance(a, str) else a for a in call.arguments]
        after = {b.name: words for b, words in zip(buffers, back.blocks, strict=True) if b.writable}
        if not case.is_right(*before, back.result, *after.values()):
            rows = [*zip(case.arguments, before, strict=True), ("the result", back.result)]
            rows += [(f"{name} on return", words) for name, words in after.items()]
            lines = (f"  {name} = {v if isinstance(v, int) else number(v):#x}" for name, v in rows)
            return ["counterexample, replayed on the compiled code:", *lines]
    return []
