"""The specification is complete and current, and the links of every page lead somewhere."""

import re
import runpy
from itertools import pairwise
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from taucheck.model.coordinates.tables import TABLES
from taucheck.proofs.formulas.catalogue import CLAIMS
from taucheck.spec import resources
from taucheck.spec.catalogue import operations
from taucheck.spec.registry import BUILT_IN

ROOT = resources.path("")
MARKDOWN = MarkdownIt("commonmark").enable("table")
FOLDERS = ("spec", "sage", "impl", "proofs", "diff", "fuzz", "ci", "docs")
PAGES = sorted([*ROOT.glob("*.md"), *(page for name in FOLDERS for page in (ROOT / name).rglob("*.md"))])


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_generated_pages_are_current():
    pages = runpy.run_path(ROOT / "ci/spec_pages.py")["pages"]()
    stale = [path.name for path, text in pages if text != read(path)]
    assert not stale, "run .venv/bin/python ci/spec_pages.py"


def test_every_curve_operation_variant_and_formula_is_there():
    numbers = read("spec/parameters.md")
    for c in BUILT_IN.curves():
        assert all(f" = {value:x}\n" in numbers for value in (c.a, c.b, c.gx, c.gy, c.n)), c.name
    entries = dict(entry.split("\n", 1) for entry in read("spec/operations.md").split("\n### ")[1:])
    assert set(entries) == set(operations())
    for name, op in operations().items():
        expected = (op.summary, op.refuses, op.may_refuse, *(f"| `{variant}` |" for variant in op.variants))
        assert all(text in entries[name].replace("\\", "") for text in expected), name
    assert set(re.findall(r"^\| \[?`(\w+\.\w+)`", read("spec/formulas.md"), re.MULTILINE)) == set(CLAIMS)


def test_the_exceptions_beside_the_costs_are_the_proved_ones():
    sections = re.findall(r"^## .*\(`(\w+)`\)\n((?:(?!## ).*\n)*)", read("spec/coordinates.md"), re.MULTILINE)
    renamed = {
        "normalise": "scale",
        "from_point": "from_affine",
        "mu_tau_bar_twice": "mu_tau_bar_twice_affine",
    }
    assert len(sections) == 7
    for system, text in sections:
        for other, name, cell in re.findall(r"^\| `(?:(\w+): )?(\w+)` \|.*?\|(.*?)\|", text, re.MULTILINE):
            key = f"ladder.{name}"
            if system != "xz":
                function = getattr(TABLES[other or system], renamed.get(name, name))
                key = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
            assert cell.strip() == ", ".join(c.text for c in CLAIMS[key].exceptions), (system, name)


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens, found = MARKDOWN.parse(page.read_text(encoding="utf-8")), []
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children).lower()
            found.append(re.sub(r"[^-\w ]", "", text).replace(" ", "-"))
    return {f"{a}-{found[:i].count(a)}" if a in found[:i] else a for i, a in enumerate(found)}


def broken_links(page):
    blocks = MARKDOWN.parse(page.read_text(encoding="utf-8"))
    links = [t.attrs.get("href") or t.attrs.get("src") for block in blocks for t in block.children or ()]
    known = {}
    for link in (unquote(link) for link in links if link and not re.match(r"\w+:", link)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if anchor and target.suffix == ".md" and target.is_file() and target not in known:
            known[target] = anchors(target)
        if not target.exists() or (anchor and anchor not in known.get(target, {anchor})):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# `A.b` c\n[1](#ab-c) [2](a.md#ac) ![3](b.png) `[4](code)`\n\n| x |\n|---|\n| [5](c.md) |"
    )
    assert list(broken_links(page)) == ["a.md#ac", "b.png", "c.md"]


def test_the_reading_order_has_every_page():
    assert [p.name for p in (ROOT / "spec").glob("*.md") if f"({p.name})" not in read("spec/README.md")] == [
        "README.md"
    ]
