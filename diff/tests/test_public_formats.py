"""ACVP JSON, OpenSSL's stanzas and KAS validity files. The cases are made here, by Sage and by `openssl`."""

import base64
import hashlib
import json
import re
import shutil
import subprocess
import tracemalloc
from contextlib import ExitStack
from pathlib import Path

import pytest

from taucheck.diff.vectors import files
from taucheck.diff.vectors.cases import Interest
from taucheck.model import encoding, structures
from taucheck.model.definitions import keys, protocols

C = structures.curve("K-163")
D, E, K, MESSAGE = 0xABC, 0xDEF, 0x1234567, b"sample".ljust(32)


def xy(P, name="q", x="x", y="y"):
    return {name + axis: f"{C.field.integer(value):042X}" for axis, value in zip((x, y), P.xy(), strict=True)}


def signed(digest):
    return {name: f"{value:042X}" for name, value in zip("rs", protocols.sign(C, D, K, digest), strict=True)}


def shared(a, b):
    return f"{C.field.integer((C.h * a * b * C.G)[0]):042X}"


@pytest.fixture
def run(cli, tmp_path):
    def with_files(*texts, options=("--target", "sage")):
        for index, text in enumerate(texts):
            text = text if isinstance(text, str | bytes) else json.dumps(text, indent=1)
            (tmp_path / f"f{index}").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("vectors", "run", *(f"f{index}" for index in range(len(texts))), *options)

    return with_files


def summary(result):
    return result.status, re.search(r"^f\d on \w+: (.*)", result.out, re.MULTILINE)[1]


SAVED = {
    "as it is": lambda text: text,
    "CRLF and BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "doubled line ends": lambda text: text.replace("\n", "\r\r\n"),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text),
    "UTF-16": lambda text: text.encode("utf-16"),
}

# For each mode: the question and the answer of the group and of each case, and what only a projection has.
SIGNATURE, QUESTION = signed(hashlib.sha256(MESSAGE).digest()), {"message": MESSAGE.hex()}
MODES = {
    "keyGen": ({}, {}, [({}, {"d": f"{D:X}"} | xy(D * C.G))], {}),
    "keyVer": ({}, {}, [(xy(C.G), {"testPassed": True}), (xy(C.G + C.T), {"testPassed": False})], {}),
    "sigGen": ({"hashAlg": "SHA2-256"}, xy(D * C.G), [(QUESTION, SIGNATURE)] * 2, {"d": f"{D:X}", "k": ""}),
    "sigVer": (
        {"hashAlg": "SHA2-256", "componentTest": True},
        {},
        [
            (QUESTION | xy(D * C.G) | rs, {"testPassed": rs != SIGNATURE})
            for rs in (signed(MESSAGE), SIGNATURE)
        ],
        {},
    ),
    "CDH-Component": (
        {},
        {},
        [(xy(E * C.G, "publicServer", "X", "Y"), xy(D * C.G, "publicIut", "X", "Y") | {"z": shared(D, E)})],
        {"privateIut": f"{D:X}"},
    ),
}


def vector_set(mode, *, questions=True, answers=True):
    asked, answered, cases, secrets = MODES[mode]
    groups = []
    for number, curve in enumerate(("K-163", "P-256")):
        parts = [((asked | {"curve": curve}, answered), {"tgId": number})]
        parts += [(case, {"tcId": 10 * number + index}) for index, case in enumerate(cases)]
        group, *tests = (own | (q if questions else {}) | (a if answers else {}) for (q, a), own in parts)
        groups.append(
            {"tests": [test | secrets if questions and answers else test for test in tests]} | group
        )
    return {
        "testGroups": groups,
        "algorithm": "KAS-ECC" if "CDH" in mode else "ECDSA",
        "mode": mode,
        "vsId": 7,
    }


def all_pass(mode):
    count = len(MODES[mode][2])
    return 0, f"{count} passed, 0 failed, {count} skipped ({count} on other curves)"


@pytest.mark.parametrize("mode", MODES)
def test_acvp_projections(run, mode):
    document = vector_set(mode)
    assert summary(run(document)) == summary(run([{"acvVersion": "1.0"}, document])) == all_pass(mode)
    case = document["testGroups"][0]["tests"][0]
    case |= {"testPassed": False, "d": "5", "z": "5"}
    assert run(document).status == 1


@pytest.mark.parametrize("mode", ["keyGen", "keyVer", "sigGen", "sigVer"])
def test_acvp_prompts_with_their_results(run, mode):
    prompt, results = vector_set(mode, answers=False), vector_set(mode, questions=False)
    results["testGroups"].reverse()
    assert (
        summary(run(prompt, [{"acvVersion": "1.0"}, results]))
        == summary(run(results, prompt))
        == all_pass(mode)
    )
    assert "need their prompt" in run(results).err
    del results["testGroups"][1]["tests"][0]
    assert "f1 has no result for this case" in run(prompt, results).err


@pytest.mark.parametrize("mode", MODES)
def test_a_prompt_alone_gets_a_response(run, mode):
    prompt = [{"acvVersion": "1.0"}, vector_set(mode, answers=False)]
    assert summary(run(prompt, options=("--target", "portable", "--out", "out.json"))) == all_pass(mode)
    version, response = json.loads(Path("out.json").read_text())
    (group,) = response["testGroups"]
    expected = vector_set(mode, questions=False)["testGroups"][0]
    assert (version, response["vsId"], group.keys()) == (prompt[0], 7, expected.keys())
    assert [test.keys() for test in group["tests"]] == [test.keys() for test in expected["tests"]]
    if "CDH" in mode:  # as the server would check it
        prompt[1]["testGroups"][0]["tests"][0]["privateServer"] = f"{E:X}"
    assert summary(run(prompt, response)) == all_pass(mode)


def test_acvp_cases_that_cannot_run_are_counted_with_the_reason(run):
    randomized = vector_set("sigVer")
    randomized["testGroups"][0]["conformance"] = "SP800-106"
    assert "2 with the randomized hashing of SP 800-106" in run(randomized).out
    assert summary(run(vector_set("sigVer") | {"algorithm": "RSA"})) == (
        3,
        "0 passed, 0 failed, 4 skipped (4 of other schemes); no case ran",
    )
    result = run(vector_set("CDH-Component", answers=False), vector_set("CDH-Component", questions=False))
    assert (result.status, "1 that give no private key" in result.out) == (3, True)


def test_a_refusal_names_the_argument_and_the_condition(run):
    document = vector_set("keyVer")
    document["testGroups"][0]["tests"][1]["testPassed"] = True
    assert "because  Q: the point is outside the prime-order subgroup" in run(document).out
    document["testGroups"][0]["tests"][1]["qy"] = "xyz"
    assert "'xyz' is not hexadecimal (`qy`)" in run(document).err


@pytest.mark.parametrize(
    "text", ['{"algorithm": "ECDH", "testGroups": [{"tests": [{}]}]}', "[1]", "Dear reader", "a,b\n1,2"]
)
def test_an_unknown_format_is_told_the_known_ones(run, text):
    result = run(text)
    assert result.status == 2
    assert all(name in result.err for name in ("vectors export", "ACVP", "CAVP", "OpenSSL"))


def test_memory_does_not_grow_with_an_acvp_file(tmp_path):
    (small := tmp_path / "small").write_text(json.dumps(vector_set("keyVer")))
    assert list(files.find([small], ExitStack())[0].vectors(Interest()))  # loads what is kept from then on
    for name, part in (("prompt", {"answers": False}), ("results", {"questions": False})):
        document = vector_set("keyVer", **part)
        group = document["testGroups"][0]
        padded = group["tests"][0] | {"reason": "x" * 4000}
        document["testGroups"] = [group | {"tests": [padded | {"tcId": i}]} for i in range(1000)]
        (tmp_path / f"{name}.json").write_text(json.dumps(document))
    tracemalloc.start()
    try:
        (source,) = files.find([tmp_path], ExitStack())
        assert sum(len(vector.checks) for vector in source.vectors(Interest())) == 1000
        assert tracemalloc.get_traced_memory()[1] < source.path.stat().st_size / 8
    finally:
        tracemalloc.stop()


def kas(ours, theirs, secret, result="P (0 - Correct)", **changes):
    values = {}
    for party, own in (("CAVS", theirs), ("IUT", ours)):
        for kind, d in own.items():
            values |= {f"d{kind}{party}": f"{d:X}"} | xy(d * C.G, f"Q{kind}{party}")
    values |= {"Z": secret, "Result": result} | changes
    return "\nCOUNT = 0\n" + "".join(f"{name} = {value}\n" for name, value in values.items())


KAS_HEADINGS = (
    "[EA]\n[Curve selected:  K-163]\n[SHA(s) supported: SHA1\n[EC]\n[Curve selected:  P-256]\n\n[EA - SHA1]\n"
)
STATIC = {"s": D}, {"s": E}, shared(D, E)


@pytest.mark.parametrize("saved", SAVED)
def test_kas_schemes_and_failures(run, saved):
    cases = [
        kas(*STATIC),
        kas({"e": D}, {"e": E}, shared(D, E)),
        kas({"e": D}, {"s": E}, shared(D, E)),
        kas({"s": D, "e": 3}, {"s": E, "e": 5}, shared(3, 5) + shared(D, E)),
        kas({"s": D, "e": 3}, {"s": E}, shared(3, E) + shared(D, E)),
        kas({"s": D}, {"s": E, "e": 5}, shared(D, 5) + shared(D, E)),
        kas(*STATIC, "F (2 - CAVS's Static public key Y fails PKV 5.6.2.5)", QsCAVSy="01"),
        kas(*STATIC, "F (5 - IUT's Static public key X fails PKV 5.6.2.5)", QsIUTx="01"),
        kas(*STATIC, "F (8 - Z changed )", Z="01"),
        kas(*STATIC, "F (12 - Tag changed )"),
        kas({"s": D, "e": 3}, {"s": E, "e": 5}, shared(3, 5)),  # the length of MQV's
    ]
    result = run(SAVED[saved](KAS_HEADINGS + "".join(cases) + "[EC - SHA256]\n" + kas(*STATIC)))
    assert summary(result) == (0, "10 passed, 0 failed, 2 skipped (1 of other schemes, 1 on other curves)")


@pytest.mark.parametrize(
    "wrong",
    [
        {"Z": "01"},
        {"QsIUTx": "01"},
        {"Result": "F (8 - Z changed )"},
        {"Z": "01", "Result": "F (9 - DKM changed )"},
    ],
)
def test_a_wrong_kas_case_fails(run, wrong):
    assert run(KAS_HEADINGS + kas(*STATIC, **wrong)).status == 1


def pem(kind, name, der):
    label = {"PrivateKey": "PRIVATE KEY", "PublicKey": "PUBLIC KEY"}[kind]
    return (
        f"{kind}={name}\n-----BEGIN {label}-----\n{base64.encodebytes(der).decode()}-----END {label}-----\n\n"
    )


RFC_KEY = 0x09A4D6792295A7F730FC3F2B49CBC0F62E862272F
RFC_SIGNATURE = protocols.der_encode(
    C, 0x113A63990598A3828C407C0F4D2438D990DF99A7F, 0x1313A2E03F5412DDB296A22E2C455335545672D9F
).hex()
STANZAS = f"""# A comment
Title = Made here

{pem("PrivateKey", "A", keys.encode_private(C, RFC_KEY)[1])}
{pem("PublicKey", "A_PUB", keys.encode_public(C, RFC_KEY * C.G)[0])}
{pem("PublicKey", "B_PUB", keys.encode_public(C, E * C.G)[1])}
{pem("PublicKey", "MALICE", keys.public_key_info(keys.named(C), encoding.encode(C, C.T)))}
{pem("PublicKey", "PRIME", keys.public_key_info(bytes.fromhex("06082a8648ce3d030107"), bytes(33)))}
PrivPubKeyPair = A:A_PUB

PrivPubKeyPair = A:B_PUB
Result = KEYPAIR_MISMATCH

Derive=A
PeerKey=B_PUB
SharedSecret={C.field.integer((RFC_KEY * E * C.G)[0]):042x}

Availablein = default
Derive=A
PeerKey=B_PUB
Ctrl=ecdh_cofactor_mode:1
SharedSecret={shared(RFC_KEY, E)}

Derive=A
PeerKey=MALICE
Result=DERIVE_ERROR

DigestSign = SHA256
Key = A
NonceType = deterministic
Input = "sample"
Output = {RFC_SIGNATURE}

Verify = A_PUB
Ctrl = digest:SHA256
Input = {hashlib.sha256(b"sample").hexdigest()}
Output = {RFC_SIGNATURE}

DigestVerify = SHA256
Key = A
Input = "sample"
Output = {RFC_SIGNATURE}00
Result = VERIFY_ERROR

DigestVerify = SHA256
Key = PRIME

Availablein = fips
DigestSign = SHA1
Key = A
Result = DIGESTSIGNINIT_ERROR
"""


@pytest.mark.parametrize("saved", SAVED)
def test_stanzas(run, saved):
    result = run(SAVED[saved](STANZAS), options=("--target", "portable"))
    assert summary(result) == (
        0,
        "8 passed, 0 failed, 2 skipped (1 on other curves, 1 about OpenSSL's own settings)",
    )


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("A:A_PUB", "A:B_PUB", 1),
        ("A:B_PUB", "A:A_PUB", 1),
        ("mode:1", "mode:0", 1),
        ("=MALICE\nResult", "=B_PUB\nResult", 1),
        ('"sample"', '"test"', 1),
        ("00\nResult", "\nResult", 1),
        ("A:A_PUB", "A:NOBODY", 2),
        ("-----\nM", "-----\nAAAAM", 2),
    ],
)
def test_a_wrong_stanza(run, old, new, status):
    assert run(STANZAS.replace(old, new, 1)).status == status


def test_stanzas_of_the_keys_that_openssl_writes(run, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("the openssl command is not installed")

    def openssl(command):
        return subprocess.run(
            ["openssl", *command.split()], cwd=tmp_path, capture_output=True, check=True
        ).stdout

    (tmp_path / "key").write_bytes(sec1 := openssl("ecparam -name c2pnb176v1 -genkey -noout"))
    public = openssl("pkey -in key -pubout")
    text = f"PrivateKey=A\n{sec1.decode()}\nPublicKey=B\n{public.decode()}\nPrivPubKeyPair=A:B\n"
    assert summary(run(text)) == (0, "1 passed, 0 failed, 0 skipped")
    assert summary(run(text, options=("--target", "portable"))) == (
        3,
        "0 passed, 0 failed, 1 skipped (1 unsupported); no case ran",
    )
