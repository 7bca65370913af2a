"""Where a reader puts what it needs later, so that memory stays flat."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any


class Shelf:
    """JSON values by key, in a temporary file. Use it with `contextlib.closing`."""

    def __init__(self) -> None:
        self._store = sqlite3.connect("")
        self._store.execute("create table shelf (key text primary key, value text)")

    def __setitem__(self, key: object, value: Any) -> None:
        self._store.execute("replace into shelf values (?, ?)", (ascii(key), json.dumps(value, default=str)))

    def get(self, key: object) -> Any:
        row = self._store.execute("select value from shelf where key = ?", (ascii(key),)).fetchone()
        return json.loads(row[0]) if row else None

    def __iter__(self) -> Iterator[Any]:
        """The values, in the order in which they were put."""
        return (json.loads(text) for (text,) in self._store.execute("select value from shelf order by rowid"))

    def close(self) -> None:
        self._store.close()
