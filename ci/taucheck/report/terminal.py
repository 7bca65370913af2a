"""An entry, and the verdict, in the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from taucheck.bench.measurements import PICOSECONDS
from taucheck.report import marks, matrix, plots
from taucheck.report.c_source import Excerpt
from taucheck.report.changes import Changes
from taucheck.report.description import Description
from taucheck.report.entries import Kind
from taucheck.report.marks import Mark, State
from taucheck.report.overview import Overview
from taucheck.report.rows import Row
from taucheck.spec.errors import printable

SIDE_BY_SIDE = 160
"""The least width at which the Sage stands beside the C."""
MAX_ROWS = 30
_STYLES = {
    State.HELD: "green",
    State.THIN: "cyan",
    State.EMULATED: "magenta",
    State.PARTLY: "cyan",
    State.FAILED: "bold red",
    State.FAILED_STALE: "red",
    State.UNKNOWN: "bold yellow",
    State.STALE: "yellow",
    State.NOT_RUN: "dim",
}


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _console() -> Console:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


def _table(headings: Sequence[str], lines: Iterable[Sequence[str | Text]]) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD if any(headings) else None,
        pad_edge=False,
        show_edge=False,
        show_header=any(headings),
    )
    for heading in headings:
        table.add_column(_text(heading), overflow="fold")
    for line in lines:
        table.add_row(*(cell if isinstance(cell, Text) else _text(cell) for cell in line))
    return table


def _filled(headings: Sequence[str], lines: Sequence[Sequence[str]]) -> list[Table]:
    return [_table(headings, lines)] if lines else []


def _matrix(grid: matrix.Matrix[str]) -> Table:
    def cell(line: matrix.Line, target: str) -> Text:
        states = ((mark, line.get(target, {}).get(mark)) for mark in grid.columns[target])
        return Text(" ").join(Text(marks.symbol(m, s), _STYLES[s]) if s else Text(" ") for m, s in states)

    headings = [f"{target}\n{' '.join(mark.name for mark in own)}" for target, own in grid.columns.items()]
    return _table(
        ["", *headings], ([name, *(cell(line, t) for t in grid.columns)] for name, line in grid.lines)
    )


def _folded(grid: matrix.Matrix[str]) -> matrix.Matrix[str]:
    """Curves with the same evidence share a line."""
    alike: dict[str, tuple[list[str], matrix.Line]] = {}
    for name, line in grid.lines:
        alike.setdefault(repr(sorted((t, sorted(own.items())) for t, own in line.items())), ([], line))[
            0
        ].append(name)
    lines = [
        ("\n".join(" ".join(names[i : i + 4]) for i in range(0, len(names), 4)), line)
        for names, line in alike.values()
    ]
    return matrix.Matrix(lines)


def _source(excerpts: Sequence[Excerpt]) -> Group:
    parts: list[RenderableType] = []
    for own in excerpts:
        text = printable(own.text.expandtabs(4))
        language = "python" if own.file.endswith(".py") else "c"
        code = Syntax(
            text, language, theme="ansi_dark", line_numbers=True, start_line=own.line, word_wrap=True
        )
        parts += [_text(own.place, "dim"), code]
    return Group(*parts)


def _record(row: Row, named: bool) -> Iterator[Text]:
    record = row.record
    subject = f"{record.subject}: " if named else ""
    yield Text.assemble((row.outcome, _STYLES[row.state]), _text(f" {record.stage}: {subject}{record.claim}"))
    cases = f"{row.count:,} {row.unit}" if row.count else ""
    yield _text("  " + "; ".join(filter(None, (record.method, row.where, cases))), "dim")
    for line in (*row.figures, *row.detail.splitlines()):
        yield _text(f"  {line}")
    yield _text(f"  $ {row.command}")


def _records(rows: Sequence[Row], otherwise: str, *, named: bool = False) -> list[RenderableType]:
    found: list[RenderableType] = [text for row in rows[:MAX_ROWS] for text in _record(row, named)]
    if len(rows) > MAX_ROWS:
        found.append(Text(f"... and {len(rows) - MAX_ROWS} more, which `taucheck report` shows"))
    return found or [Text(otherwise)]


def _sections(about: Description, width: int) -> Iterator[tuple[str, Sequence[RenderableType]]]:
    entry = about.entry
    if entry.kind is Kind.STAGE:
        yield "Evidence", _records(about.evidence, "not run", named=True)
        return
    contract = [*about.contract, ("Errata", "\n".join(about.errata))]
    declaration = [about.declaration] if about.declaration else []
    yield "Contract", [*_filled(["", ""], [line for line in contract if line[1]]), _source(declaration)]
    yield (
        "Exceptional inputs",
        [*map(_text, about.exceptional), *(_text(f"See {s}") for s in about.on_exceptions)],
    )
    counts = [
        (c.curves, c.counted, c.printed if c.agrees else f"{c.printed} (differs)", c.reference)
        for c in about.counts
    ]
    table = _filled(["curves", "counted", "printed", "in"], counts)
    yield "Operation counts", [*table, *(_text(f"See {section}") for section in about.on_counts)]

    symbols = [f"{mark.name} {mark}" for mark in Mark] + ["lower case: in part"]
    symbols += [f"{marks.symbol(Mark.T, s)} {s}" for s in State if s not in (State.HELD, State.PARTLY)]
    legend = Text("; ".join(symbols), "dim")
    yield "Status", [_matrix(_folded(matrix.of_domains(entry))), legend] if entry.cells else []
    yield "Evidence", _records(about.evidence, about.without_evidence)
    kin = [(other.name, line) for other, line in matrix.of_entries(about.kin).lines]
    neighbours = [(label, ", ".join(e.name for e in own)) for label, own in about.neighbours.items()]
    yield (
        "Related",
        [*([_matrix(matrix.Matrix(kin))] if kin else []), *_filled(["", ""], neighbours)],
    )
    yield "Coverage", _records(about.coverage, "not run; `taucheck coverage` measures it")
    times = [
        (
            f.record.subject,
            f.record.domain,
            f.record.target,
            plots.duration(f.record.figures[PICOSECONDS]),
            "stale" if f.stale else "",
        )
        for f in about.timings
    ]
    yield "Time of one call", _filled([""] * 5, times)
    if width >= SIDE_BY_SIDE and about.sage and about.c:
        both = Table.grid(padding=(0, 2))
        both.add_row(_source(about.sage), _source(about.c))
        yield "Sage and C", [both]
    else:
        yield "Sage", [_source(about.sage)] if about.sage else []
        yield "C", [_source(about.c)] if about.c else []
    for folder, excerpts in about.arithmetic.items():
        yield f"Its arithmetic, in {folder}", [_source(excerpts)]


def explain(about: Description, overview: Overview) -> None:
    console = _console()
    with console.capture() as shown:
        console.print(Text.assemble(_text(about.entry.name, "bold"), f" ({about.entry.kind})"))
        if about.entry.kind is Kind.PUBLIC:
            assurance = overview.proofs.of(about.entry)
            console.print(_text("; ".join([assurance.level, *assurance.notes])))
        for heading, parts in _sections(about, console.width):
            if parts:
                console.print(Text(f"\n{heading}", "bold"))
            for part in parts:
                if isinstance(part, Text):  # a command must stay on one line, to be copied
                    console.print(Text("  ") + part, soft_wrap=True)
                else:
                    console.print(Padding(part, (0, 0, 0, 2), expand=False))
    print(*map(str.rstrip, shown.get().splitlines()), sep="\n")


def verdict(overview: Overview) -> None:
    state, headline, notes = overview.verdict
    style = "yellow" if state is State.NOT_RUN else _STYLES[state]
    _console().print(_text(headline, style), *map(_text, notes), sep="\n", soft_wrap=True)


def changes(found: Changes) -> None:
    lines = [f"{c.how}: impl/{c.file}: {c.name or 'outside its functions'}" for c in found.code or ()]
    if found.code is None:
        lines = ["The C differs, and a run does not record its functions."]
    lines += [
        f"lost: {c.record.stage} {c.record.subject} ({c.where}): {c.record.claim}"
        for c in found.lost[:MAX_ROWS]
    ]
    lines.append(
        f"Claims: {len(found.lost):,} lost, {len(found.gained):,} gained. changes.html lists them all."
    )
    _console().print(*map(_text, lines), sep="\n", soft_wrap=True)
