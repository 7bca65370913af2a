"""Standard output and error that cannot end a run, so that its status is always its verdict."""

import io
import sys
from typing import TextIO


class _Lossy(io.FileIO):
    """What cannot be written is dropped, and the cause is kept."""

    failure: OSError | None = None

    def write(self, data: "bytes | memoryview") -> int:  # type: ignore[override]
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            return len(data)


def _guarded(stream: TextIO) -> TextIO:
    raw: io.FileIO = _Lossy(stream.fileno(), "w", closefd=False)
    buffer = io.BufferedWriter(raw)
    return io.TextIOWrapper(buffer, stream.encoding, errors="backslashreplace", line_buffering=True)


def guard() -> None:
    """A character that the terminal's encoding lacks is shown by its number."""
    if sys.stdout is sys.__stdout__ and sys.stdout:  # neither closed, nor replaced by a caller
        sys.stdout = _guarded(sys.stdout)
    if sys.stderr is sys.__stderr__ and sys.stderr:
        sys.stderr = _guarded(sys.stderr)


def output_failure() -> OSError | None:
    """Why some output was lost, if any was. A `BrokenPipeError` means that the reader has had enough."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return raw.failure if isinstance(raw, _Lossy) else None
