"""JSON read a piece at a time, with the line that each piece is on."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import ijson

from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.protocol import MAX_LINE

MAX_DEPTH = 16
MAX_ITEMS = 10_000
"""In one value that is kept, such as a case."""
_CHUNK = 1 << 14
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class WrongShape(BadInput):
    """The text is JSON, but not what was expected."""


def integer(value: Any) -> int | None:
    """Some tools rewrite 1 as 1.0 or "1"."""
    found = re.fullmatch(r"\s*(-?\d{1,18})(\.0*)?\s*", str(value))
    return int(found[1]) if found else None


class Reader:
    """Stands on one value. Exactly one of `keys`, `items`, `value` and `skip` must consume it."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self.path, self.line = path, 1
        self._event = ""
        self._value: Any = None
        self._events = self._parse(file)
        self._advance()

    def error(self, message: str, line: int | None = None) -> BadInput:
        return BadInput(f"{self.path}:{line or self.line}: {message}")

    def _parse(self, file: TextIO) -> Iterator[tuple[str, Any]]:
        events = ijson.sendable_list()
        parser, pending, ended = ijson.basic_parse_coro(events), 0, False
        try:
            while text := file.readline(_CHUNK):
                self.line, ended = self.line + ended, text.endswith("\n")
                parser.send(text.encode())
                if (pending := 0 if events else pending + len(text)) > MAX_LINE:
                    raise self.error(f"a value is longer than {MAX_LINE} characters")
                yield from events
                events.clear()
            parser.close()
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            raise self.error(f"this is not JSON: {cause.splitlines()[0]}") from None
        yield from events

    def _advance(self) -> None:
        self._event, self._value = next(self._events, ("end", None))

    @property
    def is_list(self) -> bool:
        return self._event == "start_array"

    def finish(self) -> None:
        """Reads to the end, where there must be nothing more."""
        self._advance()

    def keys(self, what: str) -> Iterator[str]:
        """Stands on the value of each key in turn."""
        if self._event != "start_map":
            raise WrongShape(self.error(f"{what} must be an object"))
        seen = set()
        self._advance()
        while self._event == "map_key":
            if (key := self._value) in seen:
                raise self.error(f"{what} has the key {quoted(key)} twice")
            seen.add(key)
            if len(seen) > MAX_ITEMS:
                raise self.error(f"{what} has more than {MAX_ITEMS} keys")
            self._advance()
            yield key
            self._advance()

    def items(self, what: str) -> Iterator[None]:
        """Stands on each item in turn."""
        if self._event != "start_array":
            raise WrongShape(self.error(f"{what} must be a list"))
        self._advance()
        while self._event != "end_array":
            yield None
            self._advance()

    def value(self) -> Any:
        count = size = 0

        def build(depth: int) -> Any:
            nonlocal count, size
            count, size = count + 1, size + (len(self._value) if self._event == "string" else 0)
            if count > MAX_ITEMS or size > MAX_LINE or depth > MAX_DEPTH:
                raise self.error("a value is too large or too deeply nested")
            if self._event == "start_map":
                return {key: build(depth + 1) for key in self.keys("an object")}
            if self._event == "start_array":
                return [build(depth + 1) for _ in self.items("a list")]
            return self._value

        return build(0)

    def skip(self) -> None:
        depth = _NESTING.get(self._event, 0)
        while depth:
            if depth > MAX_DEPTH:
                raise self.error("a value is too deeply nested")
            self._event, self._value = next(self._events)
            depth += _NESTING.get(self._event, 0)
