import hashlib
import re

import pytest

from taucheck.diff.launch import available
from taucheck.model import structures
from taucheck.spec.backends import NATIVE_BACKENDS

C = structures.curve("K-163")
D, K = 0xABC, 0x1234567


def xy(P, name="Q"):
    return f"{name}x = {C.field.integer(P[0]):x}\n{name}y = {C.field.integer(P[1]):x}\n"


def key_pair(d):
    return f"d = {d:x}\n{xy(d * C.G)}"


KEYS = f"""# CAVS
[P-192]
d = 1
Qx = 2
Qy = 3

[K-163]

[B.4.2 Key Pair Generation by Testing Candidates]
N = 2

{key_pair(D)}
{key_pair(K)}"""


@pytest.fixture
def run(cli, tmp_path):
    def with_text(text, *options):
        (tmp_path / "file.rsp").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("vectors", "run", "file.rsp", *(options or ("--target", "sage")))

    return with_text


FORMS = {
    "clean": KEYS,
    "CRLF": KEYS.replace("\n", "\r\n"),
    "doubled line ends": KEYS.replace("\n", "\r\r\n"),
    "no blank lines": re.sub(r"\n+", "\n", KEYS).rstrip(),
    "BOM": KEYS.encode("utf-8-sig"),
    "UTF-16": KEYS.encode("utf-16"),
    "upper case": KEYS.upper(),
    "0x and spaces": re.sub(r"(?m)^(d|Q.) = (.*)", r"\t\1=0x\2  ", KEYS),
    "SEC name": KEYS.replace("[K-163]", "[ sect163k1 ]"),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(run, form):
    result = run(FORMS[form])
    assert (result.status, result.out) == (
        0,
        "file.rsp on sage: 2 passed, 0 failed, 1 skipped (1 on other curves)\n",
    )


def test_a_wrong_case_is_named_by_file_and_line(run):
    result = run(KEYS.replace("d = abc", "d = abd"))
    assert result.status == 1
    assert "file.rsp:12: FAILED on sage\n  wrong result\n  request  point.mulgen sect163k1 abd" in result.out
    assert "1 passed, 1 failed" in result.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (KEYS.replace("d = abc", "d = xyz"), "file.rsp:12: 'xyz' is not hexadecimal"),
        (KEYS.replace("d = abc", "d ="), "file.rsp:12: the value is missing"),
        (KEYS.replace("d = abc", "d = " + "f" * 9999), "file.rsp:12: the number is longer"),
        (KEYS.replace("d = abc", "d abc"), "file.rsp:12: 'd abc' is neither"),
        (KEYS.replace("d = abc\n", ""), "file.rsp:12: 'qx qy d' is not a KeyPair"),
        (KEYS.replace("d = 1234567\n", ""), "file.rsp:16: the case has 'qx qy'"),
        (key_pair(D), "file.rsp:1: a case comes before any heading"),
        (f"[K-163]\n{xy(C.G)}Result = maybe", "file.rsp:4: the result is 'maybe'"),
        (f"[K-163,MD4]\nMsg = 00\n{xy(C.G)}R = 1\nS = 1", "file.rsp:1: unknown hash function 'MD4'"),
        (KEYS.replace("[K-163]", "[K-136]"), "file.rsp:7: unknown curve or field 'K-136'"),
        ("[K-163,SHA-1]\nMsg = 00\nMsg = 01", "file.rsp:2: the case has no answer"),
        ("", "file.rsp holds no test vectors"),
        (bytes(range(256)), "file.rsp:1:"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("file") else "",
)
def test_a_malformed_file_gets_one_line(run, text, cause):
    result = run(text)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert cause in result.err


def test_a_file_in_which_no_case_ran_is_not_a_pass(run, adder):
    for options in (["--target", "sage", "--curve", "B-233"], ["--target", adder()]):
        result = run(KEYS, *options)
        assert result.status == 3
        assert "0 passed, 0 failed, 3 skipped" in result.out


def test_a_key_that_is_out_of_range_is_sent_as_it_is(run):
    x, y, f = C.params.gx, C.params.gy, C.params.field.modulus
    cases = "".join(
        f"Qx = {wide:x}\nQy = {y:x}\nResult = F (1)\n" for wide in (x ^ f, x ^ f << 20, x | 1 << 168)
    )
    assert "4 passed, 0 failed" in run(f"[K-163]\n{cases}{xy(C.G)}Result = P (0 )").out
    assert run(f"[K-163]\n{xy(C.G)}Result = F").status == 1


def signed(digest):
    r = C.field.integer((K * C.G)[0]) % C.n
    e = int.from_bytes(digest) >> max(0, 8 * len(digest) - C.n.bit_length())
    return f"R = {r:x}\nS = {(e + D * r) * pow(K, -1, C.n) % C.n:x}\n"


@pytest.mark.parametrize(
    ("heading", "message", "hash_name"),
    [
        ("K-163", b"FIPS 186-2 names no hash", "sha1"),
        ("K-163,SHA-256", b"as long as a digest, but hashed.", "sha256"),
        ("K-163,SHA-256", b"a component test signs it as is.", None),
        ("K-163, SHA-512224", b"message", "sha512_224"),
        ("K-163,SHA3-384", b"", "sha3_384"),
    ],
)
def test_signature_layouts(run, heading, message, hash_name):
    signature = signed(hashlib.new(hash_name, message).digest() if hash_name else message)
    start = f"[{heading}]\nMsg = {message.hex()}\n"
    assert run(f"{start}{key_pair(D)}k = {K:x}\n{signature}").status == 0
    assert run(f"{start}{key_pair(D)}k = {K + 1:x}\n{signature}").status == 1
    assert run(f"{start}{xy(D * C.G)}{signature}").status == 0
    assert run(f"{start}{xy(K * C.G)}{signature}").status == 1
    assert run(f"{start}{xy(K * C.G)}{signature}Result = F (4 - Q changed)").status == 0


def tallies(result):
    return {
        m[1]: tuple(map(int, m.groups()[1:]))
        for m in re.finditer(r"on (\w+): (\d+) \w+, (\d+) \w+, (\d+)", result.out)
    }


@pytest.mark.parametrize(("name", "passed", "skipped"), [("KeyPair.rsp", 20, 130), ("PKV.rsp", 24, 156)])
def test_nist_keys_on_two_curves(cli, vectors, name, passed, skipped):
    result = cli("vectors", "run", vectors / name, "--curve", "K-283", "--curve", "B-233")
    assert result.status == 0
    assert {"sage", "portable"} <= set(tallies(result))
    assert set(tallies(result).values()) == {(passed, 0, skipped)}


@pytest.mark.parametrize("target", [*NATIVE_BACKENDS, pytest.param("sage", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("name", "passed", "skipped"),
    [
        ("KeyPair.rsp", 100, 50),
        ("PKV.rsp", 120, 60),
        ("SigGen.txt", 750, 375),
        ("SigVer.rsp", 750, 375),
        ("KAS_ECC_CDH_PrimitiveTest.txt", 250, 125),
    ],
)
def test_every_nist_file(cli, vectors, name, passed, skipped, target):
    if not available(target):
        pytest.skip(f"this CPU cannot run {target}")
    assert tallies(cli("vectors", "run", vectors / name, "--target", target)) == {
        target: (passed, 0, skipped)
    }
