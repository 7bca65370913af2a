"""The target `openssl`. It runs as a child process, so that a crash in the library is a finding."""

import ctypes
import sys
from contextlib import suppress
from ctypes import c_size_t, c_void_p
from typing import Any

from taucheck.diff.adapters import rows
from taucheck.diff.adapters.libcrypto import Calls, Refusal, load
from taucheck.spec.errors import BadInput
from taucheck.spec.kinds import Value
from taucheck.spec.parameters import Curve, Field
from taucheck.spec.protocol import Reply, Request, Status
from taucheck.spec.registry import BUILT_IN

_COMPRESSED, _UNCOMPRESSED = 2, 4
_EC_FLAG_COFACTOR_ECDH = 0x1000
_BUFFER = 1024
_FIELD_FUNCTIONS = {
    "field.mul": "BN_GF2m_mod_mul",
    "field.div": "BN_GF2m_mod_div",
    "field.sqr": "BN_GF2m_mod_sqr",
    "field.sqrt": "BN_GF2m_mod_sqrt",
    "field.inv": "BN_GF2m_mod_inv",
    "field.solve": "BN_GF2m_mod_solve_quad",
}


def _on_field(call: Calls, field: Field, name: str, args: Any) -> tuple[Value, ...] | None:
    c, f, context = call.number(), call.number(field.modulus), call.new("BN_CTX_new", free="BN_CTX_free")
    try:
        call("BN_GF2m_mod", c, call.number(1), f)
    except Refusal:  # releases since late 2024 take no polynomial of degree above 661
        return None
    if name in _FIELD_FUNCTIONS:
        call(_FIELD_FUNCTIONS[name], c, *map(call.number, args), f, context)
    elif name == "field.add":
        call("BN_GF2m_add", c, *map(call.number, args))
    elif name == "field.reduce":
        call("BN_GF2m_mod", c, call.number(args[0]), f)
    elif name == "field.multisqr":
        call("BN_GF2m_mod_exp", c, call.number(args[0]), call.number(1 << args[1] % field.m), f, context)
    else:
        return None
    result = call.integer(c)
    return (result & ~1 if name == "field.solve" else result,)  # the protocol names one of the roots x, x + 1


class _Group:
    def __init__(self, call: Calls, curve: Curve) -> None:
        """By name if the library has the curve, as applications do; otherwise by its parameters."""
        self.call, self.curve = call, curve
        with suppress(Refusal):
            identifier = call("OBJ_sn2nid", rows.standard_name(curve).encode())
            self.group = call.new("EC_GROUP_new_by_curve_name", identifier, free="EC_GROUP_free")
            return
        f, a, b, x, y, n, h = map(call.number, curve.numbers)
        self.group = call.new("EC_GROUP_new_curve_GF2m", f, a, b, None, free="EC_GROUP_free")
        G = self.point()
        call("EC_POINT_set_affine_coordinates", self.group, G, x, y, None)
        call("EC_GROUP_set_generator", self.group, G, n, h)

    def point(self, octets: bytes = b"\x00") -> c_void_p:
        P = self.call.new("EC_POINT_new", self.group, free="EC_POINT_free")
        self.call("EC_POINT_oct2point", self.group, P, octets, c_size_t(len(octets)), None)
        return P

    def octets(self, P: c_void_p, form: int = _UNCOMPRESSED) -> bytes:
        buffer = ctypes.create_string_buffer(_BUFFER)
        length = self.call("EC_POINT_point2oct", self.group, P, form, buffer, c_size_t(_BUFFER), None)
        return buffer.raw[:length]

    def result(self, function: str, *args: c_void_p | None) -> bytes:
        R = self.point()
        self.call(function, self.group, R, *args, None)
        return self.octets(R)

    def key(self, *, public: bytes | None = None, private: int | None = None) -> c_void_p:
        key = self.call.new("EC_KEY_new", free="EC_KEY_free")
        self.call("EC_KEY_set_group", key, self.group)
        if public is not None:
            self.call("EC_KEY_set_public_key", key, self.point(public))
        if private is not None:
            self.call("EC_KEY_set_private_key", key, self.call.number(private))
        return key

    def ecdh(self, d: int, Q: bytes, flags: int) -> int:
        """Through EVP_PKEY_derive, as applications do."""
        call, keys = self.call, [self.key(private=d), self.key(public=Q)]
        call.raw("EC_KEY_set_flags", keys[0], flags, returns=None)
        ours, theirs = (call.new("EVP_PKEY_new", free="EVP_PKEY_free") for _ in keys)
        call("EVP_PKEY_set1_EC_KEY", ours, keys[0])
        call("EVP_PKEY_set1_EC_KEY", theirs, keys[1])
        context = call.new("EVP_PKEY_CTX_new", ours, None, free="EVP_PKEY_CTX_free")
        call("EVP_PKEY_derive_init", context)
        call("EVP_PKEY_derive_set_peer", context, theirs)
        buffer, length = ctypes.create_string_buffer(_BUFFER), c_size_t(_BUFFER)
        call("EVP_PKEY_derive", context, buffer, ctypes.byref(length))
        return int.from_bytes(buffer.raw[: length.value])

    def sign(self, d: int, k: int, digest: bytes) -> tuple[int, ...]:
        """The library takes a nonce only as 1/k and r."""
        call, n = self.call, self.curve.n
        R = self.result("EC_POINT_mul", call.number(k), None, None)
        nonce = call.number(pow(k, -1, n)), call.number(int.from_bytes(R[1 : 1 + self.curve.field.bytes]) % n)
        key = self.key(private=d)
        signature = call.new("ECDSA_do_sign_ex", digest, len(digest), *nonce, key, free="ECDSA_SIG_free")
        return tuple(call.integer(call.new(f"ECDSA_SIG_get0_{part}", signature, free=None)) for part in "rs")

    def verify(self, Q: bytes, digest: bytes, r: int, s: int) -> None:
        call, key = self.call, self.key(public=Q)
        signature = call.new("ECDSA_SIG_new", free="ECDSA_SIG_free")
        call("ECDSA_SIG_set0", signature, call.number(r, free=None), call.number(s, free=None))
        call("ECDSA_do_verify", digest, len(digest), signature, key)


def _on_curve(call: Calls, curve: Curve, name: str, args: Any) -> tuple[Value, ...] | None:
    try:
        E, number = _Group(call, curve), call.number
    except Refusal:  # its polynomial is too long, or has too many terms
        return None
    words: Any = (name, *args)
    match words:
        case "point.decode", P:
            return (E.octets(E.point(P)),)
        case "point.compress", P:
            return (E.octets(E.point(P), _COMPRESSED),)
        case "point.validate", Q:
            call("EC_KEY_check_key", E.key(public=Q))
            return ()
        case "point.neg", P:
            call("EC_POINT_invert", E.group, R := E.point(P), None)
            return (E.octets(R),)
        case "point.double", P:
            return (E.result("EC_POINT_dbl", E.point(P)),)
        case "point.add", P, Q:
            return (E.result("EC_POINT_add", E.point(P), E.point(Q)),)
        case "point.mul", k, P:
            return (E.result("EC_POINT_mul", None, E.point(P), number(k)),)
        case "point.mulgen", k:
            return (E.result("EC_POINT_mul", number(k), None, None),)
        case "point.mul2", k, l, Q:
            return (E.result("EC_POINT_mul", number(k), E.point(Q), number(l)),)
        case "ecdh" | "ecdh.cofactor", d, Q:
            return (E.ecdh(d, Q, 0 if name == "ecdh" else _EC_FLAG_COFACTOR_ECDH),)
        case "ecdsa.sign", d, k, digest if 0 < k < curve.n:
            return E.sign(d, k, digest)
        case "ecdsa.verify", Q, digest, r, s:
            E.verify(Q, digest, r, s)
            return ()
    return None


def answer(library: ctypes.CDLL, request: Request) -> Reply:
    name, domain = request.op.name, request.domain
    try:
        with Calls(library) as call:
            if request.op.on == "curve" and isinstance(domain, Curve):
                values = _on_curve(call, domain, name, request.args)
            else:
                values = _on_field(call, domain.field, name, request.args)
    except Refusal as refusal:
        return Reply(Status.REFUSED, message=str(refusal))
    return Reply(Status.UNSUPPORTED) if values is None else Reply(Status.OK, values)


def main() -> None:
    library, registry = load(), BUILT_IN.including(*map(rows.parse, sys.argv[1:]))
    for line in sys.stdin:
        try:
            request = Request.parse(line, registry)
        except BadInput as error:
            print(Status.ERROR, error, flush=True)
        else:
            print(answer(library, request).format(request), flush=True)


if __name__ == "__main__":
    main()
