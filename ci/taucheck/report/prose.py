"""The specification, the errata and the manual, as HTML whose links stay within the site."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from taucheck.spec import resources

ERRATA = "spec/errata"
_SOURCES = (".py", ".c", ".h", ".toml", ".java", ".sh", ".yml", ".json", ".txt", ".cmake")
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
    return ["README.md", *_in("spec"), *_in("docs")]


def _target(file: str, link: Token) -> str:
    """As a path from the top of the project, unless it leads outside."""
    target = str(link.attrs.get("href", ""))
    if re.match(r"\w+:", target):
        return target
    return posixpath.normpath(
        file + target if target.startswith("#") else posixpath.join(posixpath.dirname(file), target)
    )


def _links(tokens: Sequence[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or () if child.type == "link_open")


@cache
def sources() -> dict[str, list[str]]:
    """The other files and folders that the pages link to, each with the files to show."""
    found = {}
    for file in (*pages(), *errata()):
        for name in (_target(file, link).partition("#")[0] for link in _links(_read(file))):
            path = resources.path(name)
            if name in (ERRATA, *pages(), *errata()) or name.startswith("..") or ":" in name:
                continue
            if path.is_dir():
                found[name] = [f"{name}/{p.name}" for p in sorted(path.iterdir()) if p.suffix in _SOURCES]
            elif path.is_file():
                found[name] = [name]
    return found


def headings(file: str) -> list[str]:
    return [text.content for mark, text in pairwise(_read(file)) if mark.type == "heading_open"]


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def address(link: str) -> str:
    """Where a file of the project is in the site, or the empty string. The errata share a page."""
    file, mark, fragment = link.partition("#")
    if file == ERRATA:
        return "errata.html"
    if file in errata():
        return f"errata.html#{posixpath.basename(file).removesuffix('.md')}"
    if file in sources():
        return f"source/{file.replace('/', '-')}.html"
    return f"{file.removesuffix('.md')}.html{mark}{fragment}" if file in pages() else ""


def _tokens(file: str) -> list[Token]:
    return _MARKDOWN.parse(resources.path(file).read_text(encoding="utf-8-sig"))


_read = cache(_tokens)
"""For those who only look: rendering changes the tokens."""


def title(file: str) -> str:
    return resources.path(file).read_text(encoding="utf-8-sig").partition("\n")[0].lstrip("# ")


def _rendered(file: str, tokens: Sequence[Token], root: str, *, depth: int = 0) -> Markup:
    for i, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + depth)}"
        if token.type == "heading_open" and not depth:
            token.attrSet("id", _anchor(tokens[i + 1].content))
    for link in _links(tokens):
        target = _target(file, link)
        if found := address(target):
            link.attrSet("href", root + found)
        elif not target.startswith("https://"):
            link.attrs = {"title": f"{target} is not in this install"}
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
