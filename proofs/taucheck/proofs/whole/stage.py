"""The whole-function prover's jobs: one for each curve and build."""

import shlex
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from taucheck.evidence.record import TESTED_ONLY, About, Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.impl.build import Build, Flavour, build
from taucheck.impl.index import index
from taucheck.proofs.cache import cached
from taucheck.proofs.kernels.library import Instance, loaded
from taucheck.proofs.kernels.stage import exporting_apart, flavour_of
from taucheck.proofs.machine.elf import Image
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.scalars import sizes
from taucheck.proofs.scalars.sizes import Sizes
from taucheck.proofs.scalars.stage import Scalars
from taucheck.proofs.solver import Solver
from taucheck.proofs.whole.contracts import CONTRACTS
from taucheck.proofs.whole.prover import Prover, Verdict
from taucheck.proofs.whole.public import FUNCTIONS, GETTERS
from taucheck.proofs.whole.run import Library
from taucheck.proofs.whole.sharing import Shared, Sharing
from taucheck.spec.backends import TABLE, backend_name
from taucheck.spec.errors import BadInput
from taucheck.spec.parameters import Curve

METHOD = "whole function"
CLAIMS = {name: function.claim for name, function in FUNCTIONS.items()} | {
    name: claim for name, (claim, _) in GETTERS.items()
}
ALSO = "for every argument, null and length, with each refusal's status and zeroed outputs"
CONSTANT_TIME = "no branch or address depends on a secret beyond what is declassified"


@dataclass(frozen=True)
class Whole:
    """One curve, on some backends of one build."""

    settings: Settings
    build: Build
    sizes: Sizes
    curve: Curve
    targets: tuple[str, ...]

    def evidence(self) -> Iterator[Evidence]:
        code, shared, tags = index(self.build.source), dict[Hashable, list[Shared]](), dict[str, int]()
        image = loaded(self.build.library)
        inputs = "whole", repr(self.curve), repr(self.sizes), image.digest
        for target in self.targets:
            for record in cached(
                self.settings, [*inputs, target], partial(self._prove, image, target, shared, tags)
            ):
                reproduce = "" if record.outcome.held else self._command(target)
                yield replace(record, location=code.locate(record.subject), reproduce=reproduce)
        for item in code.public:
            if item.name not in CLAIMS:
                record = Evidence("prove", item.name, "has no whole proof", TESTED_ONLY, Outcome.PASSED)
                yield replace(record, domain=self.curve.name, location=item.place, about=About.BOOKKEEPING)

    def _command(self, target: str) -> str:
        options = {"curve": self.curve.name, "target": target}
        options |= {"impl": str(self.settings.impl or ""), "compiler": self.settings.compiler or ""}
        return shlex.join(
            ["taucheck", "prove", "--only=whole", *(f"--{k}={v}" for k, v in options.items() if v)]
        )

    def _prove(
        self, image: Image, target: str, shared: dict[Hashable, list[Shared]], tags: dict[str, int]
    ) -> Iterator[Evidence]:
        def record(name: str, claim: str, method: str, verdict: Verdict) -> Evidence:
            found = Evidence("prove", name, claim, method, verdict.outcome, self.curve.name, target)
            return replace(found, count=verdict.paths, detail=verdict.detail, uses=list(verdict.uses))

        settings = exporting_apart(self.settings, target)
        try:
            library = Library(program_of(image), self.curve, TABLE[backend_name(target)], self.sizes, tags)
        except BadInput as error:
            unknown = Verdict(Outcome.UNKNOWN, str(error))
            yield from (record(name, claim, METHOD, unknown) for name, claim in CLAIMS.items())
            return
        kernels = Instance(settings, self.build, self.curve.field, target, "")
        elsewhere = partial(self._elsewhere, settings, kernels.prefix, cache(kernels.of_the_code))
        prover = Prover(library, Solver.of(settings), Sharing(library, shared), elsewhere)
        for name, claim in CLAIMS.items():
            if name in FUNCTIONS:
                claim += f"; {ALSO}" if name.endswith("_vartime") else f"; {ALSO}; {CONSTANT_TIME}"
            yield record(name, claim, METHOD, prover.public(name))
        for name, verdict in prover.verdicts.items():
            if (contract := CONTRACTS.get(name)) and contract.claim:
                yield record(name, contract.claim, f"{METHOD}'s step: {contract.method}", verdict)

    def _elsewhere(
        self, settings: Settings, prefix: str, kernels: Callable[[], list[Evidence]], name: str
    ) -> Verdict:
        """The kernels' prover and the scalars' report these themselves."""
        if name.startswith("kernel/"):
            (record,) = (r for r in kernels() if r.subject == name.replace("kernel/", prefix))
        else:
            (record,) = Scalars(settings, self.build, self.sizes).function(self.build.library, name)
        return Verdict(record.outcome, record.detail)


def jobs(settings: Settings, flavour: Flavour | None = None) -> list[Job]:
    by_flavour: dict[Flavour, list[str]] = {}
    for target in settings.backends if settings.selection.curves else ():
        by_flavour.setdefault(flavour or flavour_of(settings.compiler, target), []).append(target)
    found = []
    for each, targets in by_flavour.items():
        built = build(settings.selection.domains, ("bec_shared",), flavour=each, impl=settings.impl)
        of = sizes.read(built)
        for curve in settings.selection.curves:
            whole, seconds = (
                Whole(settings, built, of, curve, tuple(targets)),
                20 + 2 * len(targets) * curve.field.words,
            )
            found.append(Job("prove", f"whole {curve.name} {' '.join(targets)}", whole.evidence, seconds))
    return found
