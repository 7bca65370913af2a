"""Keys, signatures and shared secrets pass between libbec.so and the `openssl` command, both ways."""

import ctypes
import hashlib
import shutil
import subprocess

import pytest

from taucheck.impl.build import build
from taucheck.spec.registry import BUILT_IN

STANDARD = [curve for curve in BUILT_IN.curves() if curve.name.startswith("sect")]
DIGEST = hashlib.sha512(b"libbec").digest()
COMPRESSED, UNCOMPRESSED, SEC1, PKCS8 = 2, 4, 1, 8
UNSUPPORTED, ENCODING, BAD_SIGNATURE = 1, 3, 12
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
        out, length = buffer(400), size_t(400)
        self.call(function, ctypes.byref(out), ctypes.byref(length), *arguments)
        return out.raw[: length.value]


def new_point():
    return ctypes.byref((ctypes.c_uint64 * 24)())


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


@pytest.mark.parametrize("curve", STANDARD, ids=lambda curve: curve.name)
def test_both_ways(library, openssl, curve):
    bec = Bec(library, curve.name)
    size = bec.scalar_size

    # Their key is read in each format, and written back to the byte.
    theirs = openssl(f"ecparam -name {curve.name} -genkey -noout")
    formats = {SEC1: "ec -in key -outform DER", PKCS8: "pkcs8 -topk8 -nocrypt -in key -outform DER"}
    for key_format, command in formats.items():
        their_private = bec.fixed("private_key_from_der", size, der := openssl(command, key=theirs))
        assert bec.sized("private_key_to_der", their_private, key_format) == der
        assert (
            library.bec_curve_of_key(ctypes.byref(named := ctypes.c_void_p()), der, size_t(len(der)), 0) == 0
        )
        assert named.value == bec.curve.value
    assert bec.fixed("private_key_from_der", size, openssl(f"{formats[SEC1]} -no_public")) == their_private
    bec.call("public_key", derived := new_point(), their_private)
    for form, word in ((COMPRESSED, "compressed"), (UNCOMPRESSED, "uncompressed")):
        der = openssl(f"ec -in key -pubout -conv_form {word} -outform DER")
        bec.call("public_key_from_der", peer := new_point(), der)
        assert (
            bec.sized("public_key_to_der", peer, form) == bec.sized("public_key_to_der", derived, form) == der
        )
    refused = {"-param_enc explicit": UNSUPPORTED, "-pubout": ENCODING}
    for option, status in refused.items():
        out = buffer(b"\xa5" * size, size)
        assert bec.status("private_key_from_der", out, openssl(f"{formats[SEC1]} {option}")) == status
        assert out.raw == bytes(size)

    our_private = bec.fixed("generate_key", size, ours := new_point(), None)
    for key_format in formats:
        der = bec.sized("private_key_to_der", our_private, key_format)
        public = openssl("pkey -inform DER -in key -pubout -outform DER", key=der)
        assert public == bec.sized("public_key_to_der", ours, UNCOMPRESSED)

    spki = bec.sized("public_key_to_der", ours, COMPRESSED)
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
