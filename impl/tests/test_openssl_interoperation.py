"""Keys, signatures and shared secrets pass between libbec.so and the `openssl` command, both ways."""

import base64
import ctypes
import hashlib
import re
import shutil
import subprocess

import pytest

from taucheck.impl.build import build
from taucheck.spec.registry import BUILT_IN

STANDARD = [curve for curve in BUILT_IN.curves() if curve.name.startswith("sect")]
DIGEST = hashlib.sha512(b"libbec").digest()
COMPRESSED, UNCOMPRESSED, BAD_SIGNATURE = 2, 4, 12
size_t, buffer = ctypes.c_size_t, ctypes.create_string_buffer


class Bec:
    def __init__(self, library, name):
        self.library, self.curve = library, ctypes.c_void_p()
        assert library.bec_curve_by_name(ctypes.byref(self.curve), name.encode(), 0) == 0
        self.scalar_size = library.bec_scalar_size(self.curve)
        self.field_size = library.bec_field_size(self.curve)

    def status(self, function, *arguments):
        """Bytes and buffers are followed by their length."""
        sized = ((a, size_t(len(a))) if isinstance(a, bytes | ctypes.Array) else (a,) for a in arguments)
        return getattr(self.library, f"bec_{function}")(self.curve, *(a for pair in sized for a in pair))

    def call(self, function, *arguments):
        assert self.status(function, *arguments) == 0, function

    def fixed(self, function, size, *arguments):
        self.call(function, out := buffer(size), *arguments)
        return out.raw

    def sized(self, function, *arguments):
        out, length = buffer(200), size_t(200)
        self.call(function, ctypes.byref(out), ctypes.byref(length), *arguments)
        return out.raw[: length.value]

    def decode(self, octets):
        self.call("point_decode", point := new_point(), octets)
        return point


def new_point():
    return ctypes.byref((ctypes.c_uint64 * 24)())


def item(tag, content):
    return bytes([tag, *([0x81] if len(content) > 127 else []), len(content)]) + content


@pytest.fixture(scope="module")
def library():
    return ctypes.CDLL(build(BUILT_IN.fields(), ["bec_shared"]).library)


@pytest.fixture
def openssl(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("the openssl command is not installed")

    def run(command, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return subprocess.run(
            ["openssl", *command.split()], cwd=tmp_path, capture_output=True, check=True
        ).stdout

    return run


def key_parts(openssl, key):
    text = openssl("pkey -in key -text -noout", key=key).decode()
    parts = (re.search(rf"^{part}:\n((?: .*\n)+)", text, re.MULTILINE)[1] for part in ("priv", "pub"))
    return [bytes.fromhex(part.replace(":", " ")) for part in parts]


@pytest.mark.parametrize("curve", STANDARD, ids=lambda curve: curve.name)
def test_both_ways(library, openssl, curve):
    bec = Bec(library, curve.name)
    size, oid = bec.scalar_size, openssl(f"ecparam -name {curve.name} -outform DER")

    # Each side derives the other's public key from its private key.
    theirs = openssl(f"ecparam -name {curve.name} -genkey -noout")
    their_private, their_public = key_parts(openssl, theirs)
    bec.call("point_mulgen", derived := new_point(), their_private)
    assert bec.sized("point_encode", derived, UNCOMPRESSED) == their_public
    our_private = bec.fixed("generate_key", size, ours := new_point(), None)
    sec1 = item(0x30, item(2, b"\x01") + item(4, our_private) + item(0xA0, oid))
    pem = b"-----BEGIN EC PRIVATE KEY-----\n%s-----END EC PRIVATE KEY-----\n" % base64.encodebytes(sec1)
    assert openssl("pkey -in key -pubout -outform DER", key=pem).endswith(
        bec.sized("point_encode", ours, UNCOMPRESSED)
    )

    algorithm = item(0x30, item(6, bytes.fromhex("2a8648ce3d0201")) + oid)
    spki = item(0x30, algorithm + item(3, b"\0" + bec.sized("point_encode", ours, COMPRESSED)))
    peer = bec.decode(their_public)
    for mode, function in enumerate(("ecdh", "ecdh_cofactor")):
        command = f"pkeyutl -derive -inkey key -peerform DER -peerkey peer -pkeyopt ecdh_cofactor_mode:{mode}"
        assert openssl(command, key=theirs, peer=spki) == bec.fixed(
            function, bec.field_size, our_private, peer
        )

    der = bec.sized("signature_to_der_vartime", bec.fixed("ecdsa_sign", 2 * size, our_private, DIGEST, None))
    verify = "pkeyutl -verify -pubin -keyform DER -inkey peer -in digest -sigfile signature"
    assert b"Verified Successfully" in openssl(verify, digest=DIGEST, signature=der)
    with pytest.raises(subprocess.CalledProcessError):
        openssl(verify, digest=DIGEST[::-1])

    der = openssl("pkeyutl -sign -inkey key -in digest", digest=DIGEST)
    signature = bec.fixed("signature_from_der_vartime", 2 * size, der)
    assert bec.status("ecdsa_verify", peer, DIGEST, signature) == 0
    assert bec.status("ecdsa_verify", peer, DIGEST[::-1], signature) == BAD_SIGNATURE
