"""libbec's dispatcher and the catalogue must list the same things, or some C would go untested."""

from collections.abc import Iterator

from taucheck.diff.scope import Scope
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Selection
from taucheck.impl.build import Build
from taucheck.spec.backends import backend_name

SHOWN_ROWS = 10


def compare_rows(library: Build, backend: str, selection: Selection) -> Iterator[Evidence]:
    domains = {field.name for field in selection.fields} | {curve.name for curve in selection.curves}
    rows = library.describe("--backend", backend_name(backend), "--list")
    built = {row for row in rows if row.split()[-1] in domains}
    listed = {
        f"{op.name}/{choice} {domain.name}" if choice else f"{op.name} {domain.name}"
        for op, domain in Scope().questions(selection, outside=False)
        for choice in (None, *op.choices(domain, backend, every=True))
    }
    complaints = [
        f"{where} lacks {len(rows)}: {'; '.join(sorted(rows)[:SHOWN_ROWS])}"
        for where, rows in (("the catalogue", built - listed), ("the dispatcher", listed - built))
        if rows
    ]
    yield Evidence(
        "diff",
        "dispatcher",
        "has exactly the catalogue's operations and variants",
        "comparison of the two lists",
        Outcome.FAILED if complaints else Outcome.PASSED,
        target=backend,
        count=len(built | listed),
        location="impl/dispatch/ops",
        detail="\n".join(complaints),
        about=About.BOOKKEEPING,
    )
