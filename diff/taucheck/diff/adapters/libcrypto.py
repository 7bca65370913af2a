"""OpenSSL's libcrypto through ctypes, so that no headers are needed."""

import ctypes
import ctypes.util
import os
from contextlib import ExitStack, suppress
from typing import Any

from taucheck.spec.errors import CouldNotCheck

VARIABLE = "TAUCHECK_LIBCRYPTO"


class Refusal(Exception):
    """The library returned an error."""


def load() -> ctypes.CDLL:
    """The library that `$TAUCHECK_LIBCRYPTO` names, or else the system's."""
    if not (name := os.environ.get(VARIABLE) or ctypes.util.find_library("crypto")):
        raise CouldNotCheck(f"OpenSSL's libcrypto is not installed; set {VARIABLE} to its path")
    try:
        library = ctypes.CDLL(name)
    except OSError as error:
        raise CouldNotCheck(f"cannot load libcrypto: {error}") from None
    # Some builds, Fedora's among them, keep the functions and drop the curves.
    if not hasattr(library, "BN_GF2m_mod_mul") or not _has_a_binary_curve(library):
        raise CouldNotCheck(
            f"{name} was built without binary curves; set {VARIABLE} to the path of one that has them"
        )
    return library


def _has_a_binary_curve(library: ctypes.CDLL) -> bool:
    with Calls(library) as call, suppress(Refusal):
        call.new("EC_GROUP_new_by_curve_name", call("OBJ_sn2nid", b"sect283k1"), free="EC_GROUP_free")
        return True
    return False


def before_release_3() -> bool:
    return not hasattr(load(), "OPENSSL_version_major")


class Calls(ExitStack):
    """The calls of one request. What they allocate is freed when it ends."""

    def __init__(self, library: ctypes.CDLL) -> None:
        super().__init__()
        self._library = library
        self.raw("ERR_clear_error")

    def raw(self, name: str, *args: Any, returns: Any = ctypes.c_int) -> Any:
        function = getattr(self._library, name)
        function.restype = returns
        return function(*args)

    def _refusal(self, name: str) -> Refusal:
        code = ctypes.c_ulong(self.raw("ERR_peek_last_error", returns=ctypes.c_ulong))
        reason = self.raw("ERR_reason_error_string", code, returns=ctypes.c_char_p)
        return Refusal(f"{name}: {reason.decode()}" if reason else name)

    def __call__(self, name: str, *args: Any) -> int:
        """A function whose result is positive on success."""
        if (result := int(self.raw(name, *args))) <= 0:
            raise self._refusal(name)
        return result

    def new(self, name: str, *args: Any, free: str | None) -> ctypes.c_void_p:
        """A function that returns an object."""
        if not (pointer := ctypes.c_void_p(self.raw(name, *args, returns=ctypes.c_void_p))):
            raise self._refusal(name)
        if free:
            self.callback(self.raw, free, pointer, returns=None)
        return pointer

    def number(self, value: int = 0, *, free: str | None = "BN_free") -> ctypes.c_void_p:
        octets = value.to_bytes((value.bit_length() + 7) // 8)
        return self.new("BN_bin2bn", octets, len(octets), None, free=free)

    def integer(self, number: ctypes.c_void_p) -> int:
        buffer = ctypes.create_string_buffer((self.raw("BN_num_bits", number) + 7) // 8)
        self.raw("BN_bn2bin", number, buffer)
        return int.from_bytes(buffer.raw)
