"""Reads a file of contracts about other people's kernels. docs/contracts.md describes it."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from taucheck.spec.errors import BadInput, quoted

VERSION = 1
LARGEST_FILE = 1 << 20
T = TypeVar("T")
Key: TypeAlias = tuple[str | int, ...]
_KINDS = {int: "an integer", str: "a string", bool: "true or false", list: "a list", dict: "a table"}


class BadKey(BadInput):
    def __init__(self, key: Key, reason: str):
        super().__init__(reason)
        self.key = key


@dataclass(frozen=True)
class Table:
    """A table of the file, which knows its own key."""

    values: Mapping[str, Any]
    key: Key = ()

    def bad(self, name: str, reason: str) -> BadKey:
        return BadKey((*self.key, name), reason)

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except BadKey:
            raise
        except BadInput as error:
            raise self.bad(name, str(error)) from None
        except OSError as error:
            raise self.bad(name, f"{error.filename}: {error.strerror}") from None

    def allow(self, names: Collection[str], what: str = "a key here") -> "Table":
        for name in self.values:
            if name not in names:
                near = get_close_matches(name, names, 1)
                hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(names)}"
                raise self.bad(name, f"is not {what}; {hint}")
        return self

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        """Without a default, the key is required."""
        value = self.values.get(name, default)
        if value is None:
            raise self.bad(name, "is missing")
        if type(value) is not kind:
            raise self.bad(name, f"must be {_KINDS[kind]}")
        return value

    def number(self, name: str, default: int | None, allowed: range | tuple[int, ...]) -> int:
        if (value := self.get(name, int, default)) not in allowed:
            span = (
                f"from {allowed[0]} to {allowed[-1]}" if isinstance(allowed, range) else f"one of {allowed}"
            )
            raise self.bad(name, f"must be {span}")
        return value

    def word(self, name: str, allowed: tuple[str, ...]) -> str:
        """The first is the default."""
        if (value := self.get(name, str, allowed[0]).strip().lower()) not in allowed:
            raise self.bad(name, f"must be one of {', '.join(allowed)}, not {quoted(value)}")
        return value

    def strings(self, name: str, default: list[str] | None = None) -> list[str]:
        """One, or a list."""
        value = self.values.get(name)
        found = [value] if isinstance(value, str) else self.get(name, list, default)
        if not all(isinstance(each, str) and "\0" not in each for each in found):
            raise self.bad(name, "must be a string or a list of strings")
        return [each.strip() for each in found]

    def table(self, name: str) -> "Table":
        return Table(self.get(name, dict, {}), (*self.key, name))

    def tables(self, name: str) -> list["Table"]:
        value = self.values.get(name, [])
        found = [value] if isinstance(value, dict) else value
        if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
            raise self.bad(name, "must be a list of tables")
        return [Table(each, (*self.key, name, i)) for i, each in enumerate(found)]


@dataclass(frozen=True)
class ContractFile:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "ContractFile":
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a regular file")
        if path.stat().st_size > LARGEST_FILE:
            raise BadInput(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB")
        try:
            return cls(path, path.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise BadInput(f"{path} is not a contract: it is not text in UTF-8") from None

    def root(self) -> Table:
        try:
            root = Table(tomllib.loads(self.text))
        except (ValueError, RecursionError) as error:
            line = re.search(r"at line (\d+)", str(error))
            raise BadInput(
                f"{self.path}:{line[1] if line else self.text.count(chr(10)) + 1}: not TOML: {error}"
            ) from None
        if root.get("version", int) != VERSION:
            raise root.bad("version", f"must be {VERSION}; a later version needs a later taucheck")
        root.allow(("version", "object", "kernel"))
        if not root.tables("kernel"):
            raise root.bad("kernel", "is missing: a contract needs at least one [[kernel]]")
        return root

    def line(self, key: Key) -> int:
        """Where the key is, or else the nearest table that holds it. TOML's parser keeps no positions."""
        best, length, number = 1, 0, -1
        table: Key = ()
        for n, line in enumerate(self.text.split("\n"), 1):
            match = re.match(r"""\s*(\[*)\s*([\w."' -]+?)\s*(\]|=)""", line)
            if not match or bool(match[1]) != (match[3] == "]"):
                continue
            parts: Key = tuple(part.strip(" \"'") for part in match[2].split("."))
            if match[1]:
                if parts == ("kernel",):
                    number += 1
                table = ("kernel", number, *parts[1:]) if parts[0] == "kernel" else parts
            here = table if match[1] else table + parts
            named = [part for i, part in enumerate(key) if i < 2 or isinstance(part, str)]
            shared = [*(a == b for a, b in zip(here, named, strict=False)), False].index(False)
            if shared > length and shared in (len(here), len(named)):
                best, length = n, shared
        return best

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Give a `BadKey` its file, line and key."""
        try:
            yield
        except BadKey as error:
            key = ".".join(part for part in error.key if isinstance(part, str))
            raise BadInput(f"{self.path}:{self.line(error.key)}: {key[:120]}: {error}") from None


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (
            f"{k if re.fullmatch('[A-Za-z0-9_]+', k) else json.dumps(k)} = {_inline(v)}"
            for k, v in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    return (
        f"[{', '.join(map(_inline, value))}]"
        if isinstance(value, list)
        else json.dumps(value, ensure_ascii=False)
    )


def written(objects: list[str], kernel: Mapping[str, Any]) -> list[str]:
    """The lines of a file with this one contract."""
    lines = [f"version = {VERSION}", f"object = {_inline(objects)}", "[[kernel]]"]
    lines += (f"{k} = {_inline(v)}" for k, v in kernel.items() if k not in ("arg", "object") and v != {})
    return lines + [f"arg.{name} = {_inline(keys)}" for name, keys in kernel.get("arg", {}).items() if keys]
