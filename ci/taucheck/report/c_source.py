"""The functions of libbec as text: each one's definitions, its declaration, and the functions it names."""

from dataclasses import dataclass, field

from taucheck.impl.index import KERNEL, KERNEL_HEADER, PUBLIC_HEADER, File, Index, Item

_FOLDERS = ("include/", "src/", "portable/", "simd/", "variants/")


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


def _excerpt(file: File, start: int, end: int) -> Excerpt:
    start = file.content.rfind(b"\n", 0, start) + 1
    text = file.content[start:end].decode(errors="replace").replace("\r\n", "\n")
    return Excerpt(f"impl/{file.name}", file.line(start), text)


def excerpt(item: Item) -> Excerpt:
    return _excerpt(item.file, *item.commented)


def preamble(header: File) -> Excerpt | None:
    """The comment that opens a header, which says what holds for all that it declares."""
    return next((_excerpt(header, *span) for span in header.layers.comments[:1] if span[0] == 0), None)


@dataclass
class Function:
    """All that have this name: a backend, or a file with a static function, has one of its own."""

    definitions: list[Item] = field(default_factory=list)
    declaration: Item | None = None
    calls: list[str] = field(default_factory=list)

    @property
    def comment(self) -> str:
        """The one that is about this function alone, on one line."""
        if (declared := self.declaration) and declared.comment:
            beside = declared.commented[0] == declared.start
            return declared.comment if beside or len(declared.file.paragraph(declared)) == 1 else ""
        return self.definitions[0].comment if self.definitions else ""


def functions(code: Index) -> dict[str, Function]:
    files = [file for folder in _FOLDERS for name, file in code.files.items() if name.startswith(folder)]
    found: dict[str, Function] = {}
    for item in (item for file in files for item in file.functions):
        found.setdefault(item.name, Function()).definitions.append(item)
    declared = {item.name: item for f in reversed(files) if f.name.endswith(".h") for item in f.prototypes}
    declared |= {KERNEL + member.name: member for member in code.kernels}
    for name, item in declared.items():
        if name in found or item.file.name in (PUBLIC_HEADER, KERNEL_HEADER):
            found.setdefault(name, Function()).declaration = item
    for name, function in found.items():
        named = (word for own in function.definitions for word in own.mentions if _is_call(code, own, word))
        function.calls = [word for word in dict.fromkeys(named) if word in found and word != name]
    return found


def _is_call(code: Index, caller: Item, name: str) -> bool:
    """A bare name that is not called may be a variable's."""
    used = name in caller.calls or name.startswith(("bec_", KERNEL))
    return used and bool(code.resolve(name, caller.file))
