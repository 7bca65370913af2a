"""The specification, the errata and the manual, as HTML whose links stay within the site."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from taucheck.spec import resources

ERRATA = "spec/errata"
TRUSTED_BASE = "docs/soundness.md"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


class Section(NamedTuple):
    file: str
    heading: str

    def __str__(self) -> str:
        return f"{self.file}#{_anchor(self.heading)}"


@cache
def _in(folder: str) -> list[str]:
    return [f"{folder}/{path.name}" for path in sorted(resources.path(folder).glob("[!.]*.md"))]


def errata() -> list[str]:
    return _in(ERRATA)


def pages() -> list[str]:
    return _in("spec") + _in("docs")


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def address(link: str) -> str:
    """Where a file of the project is in the site, or the empty string. The errata share a page."""
    file, mark, fragment = link.partition("#")
    if file == ERRATA or file in errata():
        return "errata.html" + f"#{posixpath.basename(file).removesuffix('.md')}" * (file != ERRATA)
    return f"{file.removesuffix('.md')}.html{mark}{fragment}" if file in pages() else ""


def _tokens(file: str) -> list[Token]:
    return _MARKDOWN.parse(resources.path(file).read_text(encoding="utf-8-sig"))


def title(file: str) -> str:
    return resources.path(file).read_text(encoding="utf-8-sig").partition("\n")[0].lstrip("# ")


def _rendered(file: str, tokens: Sequence[Token], root: str, *, depth: int = 0) -> Markup:
    for i, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + depth)}"
        if token.type == "heading_open" and not depth:
            token.attrSet("id", _anchor(tokens[i + 1].content))
        for link in (child for child in token.children or () if child.type == "link_open"):
            target = str(link.attrs.pop("href", ""))
            base = file if target.startswith("#") else posixpath.dirname(file) + "/"
            if found := address(posixpath.normpath(base + target)):
                link.attrSet("href", root + found)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Markup(
        html.replace("<table>", '<div class="scroll"><table>').replace("</table>", "</table></div>")
    )


def page(file: str, root: str, *, depth: int = 0) -> Markup:
    """`root` leads from the page to the top of the site, and `depth` lowers the headings."""
    return _rendered(file, _tokens(file), root, depth=depth)


@cache
def section(part: Section, root: str) -> Markup:
    """The text under a heading; empty if the file has no such heading."""
    tokens = _tokens(part.file)
    headings = [i for i, token in enumerate(tokens) if token.type == "heading_open"]
    for start in (i for i in headings if tokens[i + 1].content == part.heading):
        end = next((i for i in headings if i > start and tokens[i].tag <= tokens[start].tag), len(tokens))
        return _rendered(part.file, tokens[start + 3 : end], root, depth=1)
    return Markup()
