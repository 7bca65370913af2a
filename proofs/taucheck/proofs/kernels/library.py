"""The evidence for one field and one backend of a built libbec."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.impl.build import Build
from taucheck.impl.index import KERNEL, Index, index
from taucheck.proofs.cache import cached
from taucheck.proofs.kernels import inversion, tables
from taucheck.proofs.kernels.claims import Claim
from taucheck.proofs.kernels.contracts import library_claims, preconditions
from taucheck.proofs.kernels.prover import Prover
from taucheck.proofs.machine import elf
from taucheck.proofs.machine.executor import Program
from taucheck.proofs.machine.memory import Stop, Unsupported
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.solver import Solver
from taucheck.spec.backends import TABLE, backend_name, emulated
from taucheck.spec.errors import BadInput, CouldNotCheck
from taucheck.spec.parameters import Field

ALSO = "within its buffers, with no branch or address that depends on data"
SYMBOLS = "comparison of the symbols with the claims"
_ARITHMETIC = {"mul": "mul_wide", "sqr": "sqr_wide", "reduce_loose": "reduce"}
"""The backend's function that does a kernel's own work, where its name is not the kernel's."""


@lru_cache(maxsize=2)
def _image(path: Path, _stamp: int) -> elf.Image:
    return elf.load(path)


def loaded(path: Path) -> elf.Image:
    """A built file, read once for all the jobs that a worker does on it.

    Another command may link it anew at any time. So a proof asks once, and is cached by the image's digest.
    """
    try:
        return _image(path, path.stat().st_mtime_ns)
    except BadInput as error:
        raise CouldNotCheck(str(error)) from None


def source_place(code: Index, backend: str, kernel: str) -> str:
    """Where the backend's arithmetic for a kernel is written, or else the kernel itself."""
    folder = TABLE[backend].source.partition("/")[0]
    arithmetic = code.named(f"fe_{_ARITHMETIC.get(kernel, kernel)}")
    own = [item for item in arithmetic if item.file.name.startswith(f"{folder}/")]
    tables = (
        item for file in code.files.values() for item in file.declarations if item.name == KERNEL + kernel
    )
    return own[0].place if own else code.locate(kernel) or next((item.place for item in tables), "")


@dataclass(frozen=True)
class Instance:
    settings: Settings
    build: Build
    field: Field
    target: str
    reproduce: str

    @cached_property
    def code(self) -> Index:
        return index(self.build.source)

    @property
    def backend(self) -> str:
        return backend_name(self.target)

    @property
    def prefix(self) -> str:
        return f"bec_{self.field.identifier}_{self.backend}_"

    def evidence(self) -> list[Evidence]:
        image, records = loaded(self.build.library), self.of_the_code()
        if self.build.small:
            return list(map(self._placed, records))
        if self.backend in self.build.backends:
            key = ["tables", image.digest, repr(self.field), self.target]
            built = cached(self.settings, [*key, self.build.eval.read_bytes()], lambda: self._tables(image))
            records += (replace(record, emulated=emulated(self.target)) for record in built)
        else:
            reason = "this processor cannot run the backend, which builds its tables itself"
            records.append(
                self._record("matrices", "the tables are right", "every entry", Outcome.NOT_RUN, reason)
            )
        return [self._placed(record) for record in records]

    def of_the_code(self) -> list[Evidence]:
        """What is proved without running it."""
        image, members = loaded(self.build.library), [member.name for member in self.code.kernels]
        key = ["kernels", image.digest, repr(self.field), self.target, *members]
        return cached(self.settings, key, lambda: self._from_code(program_of(image), members))

    def _record(
        self, name: str, claim: str, method: str, outcome: Outcome, detail: str = "", count: int = 0
    ) -> Evidence:
        subject = name if name.startswith("bec_") else self.prefix + name
        return Evidence(
            "prove", subject, claim, method, outcome, self.field.name, self.target, count, detail=detail
        )

    def _unless(self, fault: str, name: str, claim: str, method: str, count: int) -> Evidence:
        return self._record(name, claim, method, Outcome.FAILED if fault else Outcome.PROVED, fault, count)

    def _placed(self, record: Evidence) -> Evidence:
        """Places are added after the cache, since a line can move while the code stays the same."""
        place = self.code.locate(record.subject) or source_place(
            self.code, self.backend, record.subject.removeprefix(self.prefix)
        )
        return replace(record, location=place, reproduce="" if record.outcome.held else self.reproduce)

    def _from_code(self, program: Program, members: list[str]) -> Iterator[Evidence]:
        claims = library_claims(self.field, self.backend)
        functions = {
            s.name.removeprefix(self.prefix): s.address
            for s in program.image.symbols
            if s.name.startswith(self.prefix) and s.kind == "STT_FUNC"
        }
        for name in sorted(functions.keys() - claims.keys()):
            yield self._unless("no claim is made about this kernel", name, "has a proof", SYMBOLS, 0)
        for name, claim in claims.items():
            if name in functions:
                yield self._kernel(program, name, functions[name], claim)
            else:
                yield self._unless("the library has no such function", name, claim.statement, SYMBOLS, 0)
        fault = self._wiring_fault(program.image, members, functions)
        yield self._unless(
            fault, "instance", "each entry of the kernel table is that kernel", SYMBOLS, len(members)
        )
        yield from (self._inversion(program, chain) for chain in inversion.CHAINS)

    def _kernel(self, program: Program, name: str, address: int, claim: Claim) -> Evidence:
        verdict = Prover(program, address, claim, Solver.of(self.settings), self.prefix + name).prove()
        statement = f"{claim.statement}, {preconditions(claim)}; {ALSO}"
        record = self._record(name, statement, verdict.method, verdict.outcome, verdict.detail, verdict.count)
        return replace(record, figures=verdict.figures, emulated=verdict.emulated)

    def _wiring_fault(self, image: elf.Image, members: list[str], functions: dict[str, int]) -> str:
        """The rest of the library reaches a kernel through this table, so nothing unproved may be in it."""
        try:
            table = image.read(image.symbol(self.prefix + "instance").address, 8 * len(members))
        except BadInput as error:
            return str(error)
        for member, (address,) in zip(members, struct.iter_unpack("<Q", table), strict=True):
            if address != functions.get(member, 0):
                return f"its entry {member} is {image.describe(address) if address else 'null'}"
        missing = sorted(functions.keys() - {*members})
        return f"it has no entry for {missing[0]}" if missing else ""

    def _inversion(self, program: Program, chain: str) -> Evidence:
        name = "bec_fe_inv" if chain == "tabled" else "bec_fe_inv_by_chain"
        claim = f"c = a^(2^m − 2) along the {chain} chain, given the kernels and the tables"
        method = "symbolic execution on exponents"
        try:
            return self._unless(
                inversion.fault(program, self.field, self.backend, chain), name, claim, method, 2
            )
        except Stop as stop:
            outcome = Outcome.UNKNOWN if isinstance(stop, Unsupported) else Outcome.FAILED
            cause = f"{program.quote(stop.place) if stop.place else name} {stop}"
            return self._record(name, claim, method, outcome, cause)
        except BadInput as error:
            return self._record(name, claim, method, Outcome.UNKNOWN, str(error))

    def _tables(self, image: elf.Image) -> Iterator[Evidence]:
        field, method = self.field, "every entry"
        try:
            powers = inversion.table_powers(image, field)
            lines = self.build.describe("--backend", self.backend, "--tables")
        except (BadInput, CouldNotCheck) as error:
            yield self._record("matrices", "the tables are right", method, Outcome.UNKNOWN, str(error))
            return

        def images(title: str) -> list[int]:
            start = f"{field.name} matrix {title} "
            return [
                int(n, 16) for line in lines if line.startswith(start) for n in line[len(start) :].split()
            ]

        for k in powers:
            fault = tables.power_fault(field, k, images(f"power {k}"))
            yield self._unless(fault, "bec_power_matrix", f"is the matrix of a ↦ a^(2^{k})", method, field.m)
        fault = tables.halftrace_fault(field, images("halftrace"))
        yield self._unless(fault, "bec_halftrace_matrix", "is the matrix of the half-trace", method, field.m)
