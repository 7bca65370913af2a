"""The `params` stage: the catalogue's numbers are what they claim to be, and libbec has the same ones."""

from collections.abc import Iterator
from functools import partial

from taucheck.spec.evidence import Evidence, Outcome
from taucheck.spec.parameters import DATA, Curve, Domain
from taucheck.spec.stage import Job, Settings

STAGE = "params"


def _row(domain: Domain) -> str:
    """Where the catalogue defines it."""
    file = "curves.toml" if isinstance(domain, Curve) else "fields.toml"
    lines = (DATA / file).read_text(encoding="utf-8").splitlines()
    numbers = [i for i, line in enumerate(lines, 1) if line == f'name = "{domain.name}"']
    return f"spec/taucheck/spec/data/{file}" + "".join(f":{number}" for number in numbers)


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
                count=1,
                location=_row(domain),
                detail=fault or "",
                reproduce=f"taucheck gate --stage {STAGE} --curve {domain.name}" if fault else "",
            )


def jobs(settings: Settings) -> list[Job]:
    selection = settings.selection
    found = [Job(STAGE, "fields", partial(derive, *selection.fields), 0.1)]
    found += [Job(STAGE, c.name, partial(derive, c), (c.field.m / 571) ** 3) for c in selection.curves]
    return found
