"""Text files and standard input as people save them, read a piece at a time."""

import codecs
import io
from collections.abc import Iterator

from taucheck.spec.protocol import MAX_LINE

_CHUNK = 1 << 16


def batches(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """The lines that have arrived, as soon as they have.

    The text is UTF-8, or UTF-16 with a byte order mark, with any kind of line end. A line longer than
    `MAX_LINE` is cut to one character more than that, so that memory stays bounded.
    """
    chunk = stream.read1(_CHUNK)
    encoding = "utf-16" if chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    partial = ""
    while chunk:
        *complete, partial = (line[: MAX_LINE + 1] for line in (partial + decoder.decode(chunk)).split("\n"))
        if complete:
            yield complete
        chunk = stream.read1(_CHUNK)
    if partial := (partial + decoder.decode(b"", final=True)).removesuffix("\n"):
        yield [partial]
