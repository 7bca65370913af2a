"""The `params` stage: the catalogue's numbers are what they claim to be, and libbec has the same ones."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.impl import parameters
from taucheck.impl.build import Build, build, flavour_for
from taucheck.spec.backends import backend_name, emulated
from taucheck.spec.errors import printable
from taucheck.spec.parameters import DATA, Curve, Domain

STAGE = "params"
COMPILED = "libbec holds the catalogue's parameters, and the constants that follow from them"


def _line_of(mark: str, path: Path) -> str:
    """`:N` for the first line that holds the mark, if any does."""
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []
    return next((f":{number}" for number, line in enumerate(lines, 1) if mark in line), "")


def _row(domain: Domain) -> str:
    """Where the catalogue defines it."""
    mark = f'name = "{domain.name}"' if isinstance(domain, Curve) else f"exponents = {list(domain.exponents)}"
    for file in ("fields.toml", "curves.toml"):
        if line := _line_of(mark, DATA / file):
            return f"spec/taucheck/spec/data/{file}{line}"
    return ""


def _command(domain: Domain) -> str:
    return f"taucheck gate --stage {STAGE} --curve {domain.name}"


def derive(*domains: Domain) -> Iterator[Evidence]:
    """Each claim is about one set of numbers, and the method decides it: so what holds is proved."""
    from taucheck.model import derivations  # Sage is loaded in the worker alone

    for domain in domains:
        for claim, fault in derivations.derive(domain):
            yield Evidence(
                STAGE,
                claim.name,
                claim.statement,
                claim.method,
                Outcome.FAILED if fault else Outcome.PROVED,
                domain=domain.name,
                target="sage",
                about=About.MODEL,
                count=1,
                location=_row(domain),
                detail=fault or "",
                reproduce=_command(domain) if fault else "",
            )


def _differences(held: dict[str, str], derived: dict[str, int]) -> Iterator[str]:
    for name in derived | held:
        if name not in derived:
            yield f"libbec has {name}, which nothing derives"
        elif name not in held:
            yield f"libbec lacks {name}"
        elif held[name].lstrip("0") != f"{derived[name]:x}".lstrip("0"):
            yield f"{name} is {held[name]} in libbec, and should be {derived[name]:x}"


def _definition(domain: Domain, source: Path) -> str:
    """Where the C defines it."""
    return f"impl/{parameters.FILE}" + _line_of(f"BEC_{domain.identifier}_NAME ", source / parameters.FILE)


def compare(library: Build, backend: str, *domains: Domain) -> Iterator[Evidence]:
    """Each backend is asked, since each has handles of its own."""
    from taucheck.model.constants import constants
    from taucheck.model.structures import Refused

    record = partial(
        Evidence,
        STAGE,
        "constants",
        COMPILED,
        "`bec-eval --constants` against Sage",
        target=backend,
        emulated=emulated(backend),
    )
    if backend_name(backend) not in library.backends:
        yield record(Outcome.NOT_RUN, emulated=False, detail=f"this machine cannot run {backend}")
        return
    held: dict[str, dict[str, str]] = defaultdict(dict)
    for line in library.describe("--backend", backend_name(backend), "--constants"):
        owner, _, constant = printable(line).partition(" ")
        name, _, value = constant.partition(" ")
        held[owner][name] = value
    for domain in domains:
        try:
            derived = constants(domain)
        except (Refused, ValueError):  # `derive` reports what is wrong with the row
            yield record(Outcome.UNKNOWN, domain=domain.name, detail="the catalogue's row is unsound")
            continue
        faults = "; ".join(_differences(held[domain.name], derived))
        yield record(
            Outcome.FAILED if faults else Outcome.PASSED,
            domain=domain.name,
            count=len(derived),
            location=_definition(domain, library.source),
            detail=faults,
            reproduce=_command(domain) if faults else "",
        )


def jobs(settings: Settings) -> list[Job]:
    fields, curves = settings.selection.fields, settings.selection.curves
    found = [Job(STAGE, "fields", partial(derive, *fields), 0.1)]
    found += [Job(STAGE, c.name, partial(derive, c), (c.field.m / 571) ** 3) for c in curves]
    for backend in settings.backends:
        if domains := settings.selection.within_libbec().domains:
            library = build(domains, flavour=flavour_for(backend), impl=settings.impl)
            found.append(Job(STAGE, backend, partial(compare, library, backend, *domains), 0.1))
    return found
