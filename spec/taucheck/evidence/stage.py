"""What a stage of the gate is given, and what it gives back.

A stage is a function `jobs(settings) -> list[Job]`. It builds what it needs and returns; the jobs then
run in worker processes, in any order, each on its process's main thread.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from taucheck.evidence.record import Evidence
from taucheck.spec.backends import BACKENDS, NATIVE_BACKENDS, backend_name
from taucheck.spec.parameters import Curve, Domain, Field
from taucheck.spec.registry import BUILT_IN, Registry


@dataclass(frozen=True)
class Selection:
    """The curves and fields that a command is about."""

    curves: tuple[Curve, ...] = BUILT_IN.curves()
    fields: tuple[Field, ...] = BUILT_IN.fields()
    registry: Registry = BUILT_IN
    """All that the command knows: where its names are looked up."""

    @classmethod
    def named(cls, names: Iterable[str], registry: Registry = BUILT_IN) -> "Selection":
        """No names at all select the default curves and fields."""
        everything = cls(registry.curves(), registry.fields(), registry)
        domains = list(map(registry.find, names))
        return everything.only(domains) if domains else everything

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (*self.fields, *self.curves)

    def within_libbec(self, backend: str = "portable") -> "Selection":
        """Without those that the backend cannot be built for."""

        def has(domain: Domain) -> bool:
            return not domain.beyond_libbec and (not domain.field.toy or backend_name(backend) == "portable")

        return self.only(filter(has, self.domains))

    def only(self, domains: Iterable[Domain]) -> "Selection":
        """These in place of the present ones. A curve brings its field along."""
        distinct = dict.fromkeys(domains)
        curves = tuple(domain for domain in distinct if isinstance(domain, Curve))
        return Selection(curves, tuple(dict.fromkeys(domain.field for domain in distinct)), self.registry)


@dataclass(frozen=True)
class Settings:
    selection: Selection = field(default_factory=Selection)
    targets: tuple[str, ...] = ("sage", *NATIVE_BACKENDS)
    """A stage checks those it knows about, and reports a backend that the CPU lacks as not run.
    An emulated target is here only if it was asked for, so a stage installs and builds what it needs."""
    seed: int = 0
    impl: Path | None = None
    """A copy of the C to check in place of the one that ships."""
    directory: Path = Path(".taucheck")
    """Where findings and corpora are kept."""
    cache: bool = True
    compiler: str | None = None
    """The compiler whose output is proved, `gcc` or `clang`; by default, that of the ordinary build."""
    smtlib: Path | None = None
    """Where to write each proof obligation as SMT-LIB."""
    solver_seconds: float = 120.0
    """How long the solver may take over one obligation."""
    require_all: bool = False
    """Run also what a stage would report as not run to save time."""

    @property
    def registry(self) -> Registry:
        return self.selection.registry

    @property
    def backends(self) -> tuple[str, ...]:
        return tuple(target for target in self.targets if target in BACKENDS)


@dataclass(frozen=True)
class Job:
    stage: str
    label: str
    run: Callable[[], Iterable[Evidence]]
    """Sent to a worker, so it must pickle: a `functools.partial` of a module's function, say."""
    cost: float = 1.0
    """Rough seconds. The dearest jobs start first."""
