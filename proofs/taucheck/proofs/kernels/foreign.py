"""Proves someone else's kernels: those of a contract file, or one that the options describe."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.proofs.cache import cached
from taucheck.proofs.kernels.claims import Claim
from taucheck.proofs.kernels.contract_file import ContractFile, Table, written
from taucheck.proofs.kernels.contracts import foreign_claim
from taucheck.proofs.kernels.conventions import TRIALS, Contract, Search
from taucheck.proofs.kernels.prover import EXECUTION, Prover, Verdict
from taucheck.proofs.kernels.stated import KERNEL_KEYS, Stated, globals_of, written_out
from taucheck.proofs.machine.elf import Files, Linker
from taucheck.proofs.machine.executor import Program
from taucheck.proofs.machine.lines import source_line
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.solver import Solver
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.polynomials import parse_field

KINDS = {"reduce": "out = a", "sqr": "out = a^2", "mul": "out = a*b"}
CONSTANT_TIME = "no branch or address depends on data"
SHOWN_LEAKS = 5
HINT_SECONDS = 30.0


@lru_cache(maxsize=2)
def _files(paths: tuple[Path, ...], _stamps: tuple[tuple[int, int], ...]) -> Files:
    return Files(paths)


def _read(paths: list[Path]) -> Files:
    return _files(tuple(paths), tuple((s.st_mtime_ns, s.st_size) for s in map(Path.stat, paths)))


@dataclass
class _Kernel:
    """A contract, and the code that it is about."""

    table: Table
    objects: list[str]
    """As the user wrote them."""
    linker: Linker
    name: str
    """Of its exported obligations."""

    @cached_property
    def program(self) -> Program:
        return program_of(self.linker.image)

    @cached_property
    def entry(self) -> int:
        return self._function(self.table)

    def _function(self, table: Table) -> int:
        with table.blaming("symbol"):
            return self.linker.function(table.get("symbol", str).strip()).address

    def state(self, contract: Contract) -> Stated:
        return Stated(Table(contract, self.table.key), self.linker.image.architecture, self._function)

    def _prove(self, claim: Claim, solver: Solver) -> Verdict:
        return Prover(self.program, self.entry, claim, solver, self.name, ours=False).prove()

    def evidence(self, settings: Settings, claim: Claim, domain: str, if_aliased: str) -> list[Evidence]:
        """The verdict on its values, and then any on its timing."""
        image, symbol = self.linker.image, self.table.get("symbol", str).strip()

        def prove() -> Iterator[Evidence]:
            verdict = self._prove(claim, Solver.of(settings))
            details = [verdict.detail]
            if verdict.aliased:
                details.append(f"It is right with separate buffers. {if_aliased}")
            elif verdict.outcome is not Outcome.PROVED:
                details += self._hint(Solver(min(settings.solver_seconds, HINT_SECONDS)))
            steady = verdict.outcome is Outcome.PROVED and not verdict.leaks
            record = Evidence(
                "prove",
                symbol,
                f"{claim.statement}; {CONSTANT_TIME}" if steady else claim.statement,
                verdict.method,
                verdict.outcome,
                domain=domain,
                count=verdict.count,
                location=source_line(image, verdict.place or self.entry),
                detail="\n".join(details),
                figures=verdict.figures,
                emulated=verdict.emulated,
            )
            yield record
            if verdict.leaks:
                yield self._timing(record, verdict)

        return cached(
            settings, [image.digest, *self.objects, repr(self.table.values), claim.statement], prove
        )

    def _timing(self, values: Evidence, verdict: Verdict) -> Evidence:
        """Unless the contract asks for constant time, that the code lacks it is a fact and no fault."""
        lines = [f"{self.program.quote(place)} {leak}" for place, leak in verdict.leaks.items()]
        more = [f"and {len(lines) - SHOWN_LEAKS} more"] if len(lines) > SHOWN_LEAKS else []
        record = replace(
            values,
            method=EXECUTION,
            count=0,
            location=source_line(self.linker.image, next(iter(verdict.leaks))),
            detail="\n".join(lines[:SHOWN_LEAKS] + more),
            figures={},
            emulated=False,
        )
        if self.table.get("constant_time", bool, False):
            outcome = Outcome.FAILED if verdict.leak_is_shown else Outcome.UNKNOWN
            return replace(
                record, claim=CONSTANT_TIME, outcome=outcome, detail=f"not constant time:\n{record.detail}"
            )
        claim = "not constant time" if verdict.leak_is_shown else "perhaps not constant time"
        return replace(record, claim=claim, outcome=Outcome.PASSED, about=About.BOOKKEEPING)

    def _hint(self, solver: Solver) -> list[str]:
        search = Search(self.program, self.entry, self.state, dict(self.table.values))
        if not search.nearly_always_fails():
            return []
        opening = (
            f"It fails on nearly every input ({TRIALS} of {TRIALS} at random), "
            "so a wrong contract is more likely than a bug."
        )
        if (contract := search.fitting()) is None:
            return [f"{opening} No common convention fits: check the arguments, the layout and f."]
        verdict = self._prove(self.state(contract).claim, solver)
        if verdict.aliased:
            keys = contract["arg"].items()
            contract |= {
                "arg": {name: {k: v for k, v in own.items() if k != "aliases"} for name, own in keys}
            }
            verdict = self._prove(self.state(contract).claim, solver)
        statuses = {Outcome.PROVED: "and is proved", Outcome.FAILED: "but fails on rare inputs"}
        status = statuses.get(verdict.outcome, "but could not be proved")
        fits = f"This contract fits, {status} (prove --contract):"
        return [opening, fits, *(f"  {line}" for line in written(self.objects, contract))]


def prove_object(
    settings: Settings, path: Path, symbol: str, kind: str, exponents: str, *, aliasing: bool = True
) -> list[Evidence]:
    field = parse_field(exponents)
    linker = Linker(Files([path]))
    linker.function(symbol)
    claim = foreign_claim(field, kind, aliasing=aliasing)
    out, *inputs = claim.buffers
    keys: Contract = {"out": {"aliases": list(out.aliases)}} if aliasing else {}
    if kind == "reduce":
        keys["a"] = {"bits": 2 * field.m - 1, "bytes": inputs[0].bytes}
    contract = {"symbol": symbol, "poly": list(field.exponents), "args": [b.name for b in claim.buffers]}
    kernel = _Kernel(Table(contract | {"claim": KINDS[kind], "arg": keys}), [str(path)], linker, symbol)
    sharing = "also where out is an input" if aliasing else "with separate buffers"
    claim = replace(claim, statement=f"{claim.statement}, {sharing}; f = {written_out(field)}")
    advice = "If its contract forbids sharing them, pass --no-alias."
    records = kernel.evidence(settings, claim, field.name, advice)
    return [replace(r, location=r.location or str(path), target=f"object:{path}") for r in records]


def _linked(file: ContractFile, root: Table, number: int) -> tuple[_Kernel, Stated]:
    table = root.tables("kernel")[number].allow(KERNEL_KEYS)
    owner = table if "object" in table.values else root
    if not (objects := owner.strings("object")):
        raise owner.bad("object", "names no file")
    with owner.blaming("object"):
        linker = Linker(_read([file.path.parent / name for name in objects]))
    for name, value in globals_of(table).items():
        with table.table("globals").blaming(name):
            linker.fix(name, value)
    table.get("constant_time", bool, False)
    kernel = _Kernel(table, objects, linker, f"{number + 1}.{table.get('symbol', str).strip()}")
    stated = kernel.state(dict(table.values))
    _ = kernel.entry
    return kernel, stated


def _evidence(settings: Settings, file: ContractFile, number: int) -> list[Evidence]:
    with file.placing():
        kernel, stated = _linked(file, file.root(), number)
    advice = "If they never coincide, take out `aliases`."
    records = kernel.evidence(settings, stated.claim, stated.field.name if stated.field else "", advice)
    place = f"{file.path}:{file.line(kernel.table.key)}"
    again = shlex.join(["taucheck", "prove", f"--contract={file.path}"])
    return [
        replace(
            r,
            target=f"contract:{file.path}",
            location=r.location or place,
            reproduce="" if r.outcome.held else again,
        )
        for r in records
    ]


def contract_jobs(settings: Settings, path: Path) -> list[Job]:
    """One job for each kernel of a contract file. Any fault in the file raises `BadInput` here."""
    file, jobs = ContractFile.read(path), []
    with file.placing():
        root = file.root()
        for number, table in enumerate(root.tables("kernel")):
            with suppress(CouldNotCheck):  # its job will say so
                _linked(file, root, number)
            jobs.append(Job("prove", table.get("symbol", str), partial(_evidence, settings, file, number)))
    return jobs


def summary(records: list[Evidence]) -> list[str]:
    """What was proved, and what is not constant time, which a table of counts does not show."""
    lines = []
    for record in records:
        if record.outcome is Outcome.PROVED:
            lines.append(f"proved {record.subject}: {record.claim}")
        elif record.about is About.BOOKKEEPING:
            lines += [
                f"{record.claim}: {record.subject}",
                *(f"  {line}" for line in record.detail.splitlines()),
            ]
    return lines
