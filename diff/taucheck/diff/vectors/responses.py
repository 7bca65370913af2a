"""Writes an ACVP response, a case at a time."""

import json
import os
from pathlib import Path
from typing import Any, TextIO

from taucheck.diff.vectors.acvp import VERSION
from taucheck.diff.vectors.cases import Response


def _opening(members: dict[str, Any], key: str) -> str:
    """Of an object whose last member is a list."""
    return json.dumps(members | {key: []})[: -len("]}")]


class Writer:
    """The file appears when it is finished, and only if it has a case."""

    def __init__(self, path: Path) -> None:
        self.path, self.count = path, 0
        self._draft = path.with_name(f".{path.name}.{os.getpid()}")
        self._open: tuple[TextIO, Response] | None = None
        self._closing = ""

    def add(self, response: Response) -> None:
        members = dict(response.vector_set)
        version = members.pop(VERSION, None)
        group = _opening(response.group, "tests")
        vector_set = f"{_opening(members, 'testGroups')}\n {group}"
        file: TextIO
        if not self._open:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            file, before = self._draft.open("w", encoding="utf-8"), vector_set
            if version is not None:
                before, self._closing = f"[{json.dumps({VERSION: version})},\n{vector_set}", "]"
        else:
            file, last = self._open
            if last.vector_set != response.vector_set:
                before = f"]}}]}},\n{vector_set}"
            else:
                before = "," if last.group == response.group else f"]}},\n {group}"
        file.write(f"{before}\n  {json.dumps(response.test)}")
        self._open, self.count = (file, response), self.count + 1

    def finish(self) -> None:
        if self._open:
            with self._open[0] as file:
                file.write(f"]}}]}}{self._closing}\n")
            self._draft.replace(self.path)

    def close(self) -> None:
        if self._open:
            self._open[0].close()
            self._draft.unlink(missing_ok=True)
