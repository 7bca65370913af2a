"""The functions of libbec as text: each one's definitions, its declaration, and the functions it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from taucheck.impl.source import definitions

KERNEL = "kernel/"
PUBLIC_HEADER = "impl/include/bec.h"
KERNEL_HEADER = "impl/src/kernels.h"

_FOLDERS = ("include", "src", "portable", "simd", "variants")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_COMMENT_LINE = re.compile(r"^ */\*", re.MULTILINE)
_PLAIN_LINES = re.compile(r"(?:\n(?!.*(?:/\*|[{}#])).+)*")
_DECLARATION = re.compile(r"^\w[^;=(){}\n]*?\b(\w+)\([^;{}]*\);.*", re.MULTILINE)
_MEMBER = re.compile(r"^    \w+ \(?\*(\w+)[;)].*", re.MULTILINE)


@dataclass(frozen=True)
class Excerpt:
    file: str
    line: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def language(self) -> str:
        return "python" if self.file.endswith(".py") else "c"


@dataclass
class Function:
    """All that have this name: a backend, or a file with a static function, has one of its own."""

    definitions: list[Excerpt] = field(default_factory=list)
    declaration: Excerpt | None = None
    """From the comment above it in its header."""
    calls: list[str] = field(default_factory=list)

    @property
    def comment(self) -> str:
        """The one that is about this function alone, on one line."""
        if self.declaration and (match := _COMMENT.search(self.declaration.text)):
            if _COMMENT.sub("", self.declaration.text).count(";") > 1:
                return ""
        else:
            match = _COMMENT.match(self.definitions[0].text) if self.definitions else None
        return " ".join(re.sub(r"\n\s*\*", " ", match[0][2:-2]).split()) if match else ""


def _definitions(path: Path, file: str, text: str) -> Iterator[tuple[str, Excerpt]]:
    lines = text.split("\n")
    for name, first, _ in definitions(path):
        start = end = first - 1
        if f"KERNEL({name})" in lines[start]:
            name = KERNEL + name
        elif lanes := re.search(r"\bFE\((_\w+)\)\(", lines[start]):
            name = "fe" + lanes[1]
        while end + 1 < len(lines) and not re.match(r"\}|\S.*\}\s*$", lines[end]):
            end += 1
        if lines[start - 1].endswith("*/") and lines[start - 1].startswith(("/*", " *")):
            start = max((i for i in range(start) if lines[i].startswith("/*")), default=start)
        yield name, Excerpt(file, start + 1, "\n".join(lines[start : end + 1]))


def _declarations(file: str, text: str) -> Iterator[tuple[str, Excerpt]]:
    """A comment may be about several declarations, so the excerpt has all that stand under it."""
    kernels = file == KERNEL_HEADER
    for match in (_MEMBER if kernels else _DECLARATION).finditer(text):
        start, end = match.span()
        above = list(_COMMENT_LINE.finditer(text, text.rfind("\n\n", 0, start) + 1, start))
        if above and "/*" not in match[0] and (following := _PLAIN_LINES.match(text, end)):
            start, end = above[-1].start(), following.end()
        yield KERNEL * kernels + match[1], Excerpt(file, text.count("\n", 0, start) + 1, text[start:end])


def _reaches(caller: Excerpt, callee: Function) -> bool:
    return bool(callee.declaration) or any(
        own.file == caller.file or own.file.endswith(".h") or caller.file.endswith(".h")
        for own in callee.definitions
    )


def functions(source: Path) -> dict[str, Function]:
    found: dict[str, Function] = {}
    declared: dict[str, Excerpt] = {}
    for path in (path for folder in _FOLDERS for path in sorted(source.glob(f"{folder}/**/[!.]*.[ch]"))):
        file, text = f"impl/{path.relative_to(source)}", path.read_text(encoding="utf-8", errors="replace")
        for name, excerpt in _definitions(path, file, text):
            found.setdefault(name, Function()).definitions.append(excerpt)
        if path.suffix == ".h":
            declared = dict(_declarations(file, text)) | declared
    for name, excerpt in declared.items():
        if name in found or excerpt.file in (PUBLIC_HEADER, KERNEL_HEADER):
            found.setdefault(name, Function()).declaration = excerpt
    for name, function in found.items():
        for excerpt in function.definitions:
            code = re.sub(r"kernels->|KERNEL\(", KERNEL, _COMMENT.sub("", excerpt.text))
            code = re.sub(r"\bFE\((_\w+)\)", r"fe\1", code)
            for word in re.findall(rf"{KERNEL}\w+|\bbec_\w+|(?<![>.])\b\w+(?=\()", code):
                if word in found and word not in (name, *function.calls) and _reaches(excerpt, found[word]):
                    function.calls.append(word)
    return found


def preamble(source: Path, header: str) -> Excerpt | None:
    """The comment that opens a header, which says what holds for all that it declares."""
    match = _COMMENT.match(
        (source / header.removeprefix("impl/")).read_text(encoding="utf-8", errors="replace")
    )
    return Excerpt(header, 1, match[0]) if match else None
