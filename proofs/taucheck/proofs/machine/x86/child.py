"""The child process of `native.run` for x86-64 code. It imports nothing of taucheck, so it starts at once."""

import ctypes
import json
import mmap
import resource
import struct
import sys
from contextlib import ExitStack
from typing import Any

READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
JUMP = bytes.fromhex("ff2500000000")
"""jmp [rip], to the address that follows."""

libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_size_t
libc.mmap.argtypes = [ctypes.c_size_t, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
libc.munmap.argtypes = [ctypes.c_size_t, ctypes.c_size_t]
libc.mprotect.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]


def pages(size: int, protection: int, near: int = 0) -> int:
    address: int = libc.mmap(near, size, protection, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
    return address


def place(block: dict[str, Any], cleanup: ExitStack) -> int:
    data = struct.pack(f"<{len(block['words'])}Q", *block["words"])
    room = -(-(len(data) + (block["offset"] or 0)) // mmap.PAGESIZE) * mmap.PAGESIZE
    start = pages(room + 2 * mmap.PAGESIZE, 0) + mmap.PAGESIZE
    cleanup.callback(libc.munmap, start - mmap.PAGESIZE, room + 2 * mmap.PAGESIZE)
    address: int = start + (room - len(data) if block["offset"] is None else block["offset"])
    libc.mprotect(start, room, READ_WRITE)
    ctypes.memmove(address, data, len(data))
    libc.mprotect(start, room, READ_WRITE if block["writable"] else mmap.PROT_READ)
    return address


def call(request: dict[str, Any], cleanup: ExitStack) -> tuple[int, list[list[int]]]:
    addresses = [place(block, cleanup) for block in request["blocks"]]
    arguments = [addresses[int(a[1:])] if isinstance(a, str) else a for a in request["arguments"]]
    function = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_uint64] * len(arguments))(request["entry"])
    result = function(*arguments)
    sizes = (len(block["words"]) for block in request["blocks"])
    return result, [
        list((ctypes.c_uint64 * n).from_address(a)) for a, n in zip(addresses, sizes, strict=True)
    ]


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    header = json.loads(sys.stdin.buffer.readline())
    image, base = sys.stdin.buffer.read(), header["base"]
    if pages(len(image), READ_WRITE | mmap.PROT_EXEC, base) != base:
        sys.exit(header["occupied"])
    ctypes.memmove(base, image, len(image))
    for address, name in header["imports"]:
        if hasattr(libc, name):
            stub = JUMP + struct.pack("<Q", ctypes.cast(getattr(libc, name), ctypes.c_void_p).value)
            ctypes.memmove(address, stub, len(stub))
    returns = []
    for request in header["calls"]:
        with ExitStack() as cleanup:
            returns.append(call(request, cleanup))
    sys.stdout.write(json.dumps(returns))


if __name__ == "__main__":
    main()
