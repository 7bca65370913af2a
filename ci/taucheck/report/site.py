"""The pages of the report."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.token import Token

from taucheck.bench import measurements
from taucheck.evidence.provenance import PARTS
from taucheck.gate import provenance
from taucheck.report import marks, matrix, paths, plots, prose, search
from taucheck.report.c_source import Excerpt
from taucheck.report.changes import Changes
from taucheck.report.description import Description
from taucheck.report.entries import Entries, Entry, Kind
from taucheck.report.marks import Mark, State
from taucheck.report.overview import STAGES, Overview
from taucheck.report.rows import rows
from taucheck.spec import resources
from taucheck.spec.errors import printable

MAX_ROWS = 1000
"""Of records on one page. Problems come first."""
_TEMPLATES = Path(__file__).parent / "templates"
_LEXERS = {"c": "c", "h": "c", "py": "python", "toml": "toml"}
_FORMATTER, _lexer = HtmlFormatter(nowrap=True), cache(get_lexer_by_name)
_STYLED = ("Keyword", "Literal", "Comment")
_TABLES = {
    "Operations and variants": (Kind.OPERATION, Kind.VARIANT),
    "Public functions": (Kind.PUBLIC,),
    "Field kernels": (Kind.KERNEL,),
    "Point formulas": (Kind.FORMULA,),
    "Other C functions": (Kind.FUNCTION,),
}


def _addresses(entries: Entries) -> dict[Entry, str]:
    """Safe in a URL and on any file system, whatever a record calls its stage."""
    found: dict[str, Entry] = {}
    for entry in entries:
        folder = "op" if entry.op else "c" if entry.function else "stage"
        stem = re.sub(r"[^a-z0-9_.]", "-", entry.name.lower())[:80]
        while f"{folder}/{stem}.html" in found:
            stem += "-"
        found[f"{folder}/{stem}.html"] = entry
    return {entry: address for address, entry in found.items()}


@cache
def _highlighted(excerpt: Excerpt) -> Markup:
    lexer: Any = _lexer(language := _LEXERS.get(excerpt.file.rpartition(".")[2], "text"))
    # Begun inside a function, the C lexer is spared its slow search for one.
    state = [["root", "function"]] if language == "c" else []
    tokens = lexer.get_tokens_unprocessed(printable(excerpt.text.expandtabs(4)) + "\n", *state)
    styled = ((kind if kind and kind[0] in _STYLED else Token, text) for _, kind, text in tokens)
    lines = enumerate(pygments.format(styled, _FORMATTER).rstrip("\n").split("\n"), excerpt.line)
    return Markup("".join(f'<span data-n="{number}">{line}\n</span>' for number, line in lines))


@cache
def _cell(states: tuple[tuple[Mark, State | None], ...], titled: bool) -> str:
    badges = ""
    for mark, state in states:
        name = "model" if (mark, state) == (Mark.M, State.HELD) else state and state.name.lower()
        style = f' class="{name}"' if state and state is not State.NOT_RUN else ""
        title = f' title="{marks.words(mark, state)}"' if state and titled else ""
        badges += f"<b{style}{title}>{marks.symbol(mark, state) if state else ''}</b>"
    return f'<td class="n{len(states)}">{badges}</td>'


def _cells(line: matrix.Line, columns: Mapping[str, Sequence[Mark]], titled: bool = False) -> Markup:
    """Titles treble the size of a page, so only the first one has them."""
    cells = ((line.get(target, {}), own) for target, own in columns.items())
    return Markup("".join(_cell(tuple((m, states.get(m)) for m in own), titled) for states, own in cells))


def _shown(value: object) -> object:
    """Escaping leaves control characters, and those that turn the text around."""
    if isinstance(value, Markup) or not isinstance(value, str | Path):
        return value
    text = paths.portable(str(value))
    return text if text.isprintable() else printable(text)


def _whole(file: str) -> Excerpt:
    return Excerpt(file, 1, resources.path(file).read_text(encoding="utf-8", errors="replace").rstrip())


def pages(overview: Overview, changes: Changes | None = None) -> Iterator[tuple[str, str]]:
    """Each file's name and text, `index.html` first."""
    entries, address = overview.entries, _addresses(overview.entries)
    about = {entry: Description(entry, entries) for entry in entries}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["number"] = "{:,}".format
    environment.globals |= {
        "overview": overview,
        "address": address,
        "described": about,
        "changes": changes,
        "summary": {entry: own.summary for entry, own in about.items()},
        "run_number": {origin: i for i, origin in enumerate(overview.origins, 1)},
        "commit": provenance.commit(overview.impl),
        "written": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "highlighted": _highlighted,
        "cells": _cells,
        "marks": marks,
        "matrix": matrix,
        "measurements": measurements,
        "plots": plots,
        "prose": prose,
        "rows": rows,
        "PARTS": PARTS,
        "STAGES": STAGES,
        "MAX_ROWS": MAX_ROWS,
    }

    parts: Any = environment.get_template("parts.html").module
    environment.globals["step_body"] = cache(lambda entry: parts.step(about[entry], "../"))

    def page(name: str, template: str, **values: Any) -> tuple[str, str]:
        root = "../" * name.count("/")
        return name, environment.get_template(f"{template}.html").render(root=root, **values)

    groups = {title: [entry for entry in entries if entry.kind in kinds] for title, kinds in _TABLES.items()}
    bare = sorted((entry for entry in entries.functions.values() if not entry.cells), key=lambda e: e.name)
    yield page("index.html", "index", public=groups["Public functions"])
    for domain in (None, *overview.domains):
        tables = {title: matrix.of_entries(group, domain) for title, group in groups.items()}
        yield page(
            matrix.address(domain) if domain else "matrix.html",
            "matrix",
            domain=domain,
            tables=tables,
            bare=bare,
        )
    for name in ("findings", "measurements", "runs", "errata", *(["changes"] if changes else [])):
        yield page(f"{name}.html", name)
    for entry in entries:
        yield page(address[entry], "entry", entry=entry, about=about[entry])
    for file in prose.pages():
        yield page(prose.address(file), "prose", file=file)
    for name, files in prose.sources().items():
        yield page(prose.address(name), "source", file=name, excerpts=list(map(_whole, files)))
    for name in ("style.css", "search.js"):
        yield name, (_TEMPLATES / name).read_text(encoding="utf-8")
    yield "search-index.js", paths.portable(search.documents(overview, about, address))
    yield "lunr.js", search.library()
