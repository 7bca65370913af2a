"""Findings by cause, classes of input in known differences, and the draft of those."""

from pathlib import Path

import pytest

from taucheck.diff import inputs, known
from taucheck.diff.findings import ACCEPTED, REJECTED, InputClass
from taucheck.model import encoding, structures
from taucheck.spec.protocol import Request

LAX = """
    import sys
    for line in sys.stdin:
        op, _, *args = line.split()
        if op not in ("field.add", "field.trace"):
            print("unsupported", flush=True)
            continue
        a, b = int(args[0], 16), int(args[-1], 16)
        print(f"ok {a ^ b ^ FAULT if op == 'field.add' else (a ^ a >> 157) & 1:x}", flush=True)
    """
BOTH = ("--curve", "K-163", "--curve", "B-163", "--op", "field.add", "--op", "field.trace")


def test_one_missing_check_is_one_entry_and_the_draft_excuses_it(cli, script):
    target = script(LAX.replace("FAULT", "0"))
    result = cli("diff", "--target", target, *BOTH)
    assert (result.status, result.out.count("\nFAILED diff")) == (1, 1)
    assert "a difference of contract in field.add, field.trace" in result.out
    assert "4 finding(s): 0 fault(s), 1 difference(s)" in cli("triage", "--draft", "known.toml").out
    [entry] = known.load(Path("known.toml"))
    assert (entry.input, entry.operations) == ("too wide", ("field.add", "field.trace"))
    assert cli("diff", "--target", target, *BOTH, "--known", "known.toml").status == 0
    assert cli("triage", "--draft", "known.toml").status == 2


def test_wrong_values_come_first_and_are_never_excused(cli, script):
    target = script(LAX.replace("FAULT", "(a == 0)"))
    for out in (cli("diff", "--target", target, *BOTH).out, cli("triage", "--draft", "known.toml").out):
        assert out.index("wrong result") < out.index("too wide")
    with Path("known.toml").open("a") as file:
        file.write('[[difference]]\nreason = "x"\ninput = " Zero"\n')
    result = cli("diff", "--target", target, *BOTH, "--known", "known.toml")
    assert (result.status, "wrong result" in result.out, "of contract" in result.out) == (1, True, False)


def test_refusing_ordinary_input_is_no_difference_of_contract(cli, adder):
    assert (
        cli("diff", "--target", adder("print('refused', flush=True); continue"), *BOTH[:2], *BOTH[4:6]).status
        == 1
    )
    assert "1 fault(s), 0 difference(s)" in cli("triage", "--draft", "known.toml").out
    assert known.load(Path("known.toml")) == ()


def cases():
    C = structures.curve("K-163")
    G, T = (encoding.encode(C, P).hex() for P in (C.G, C.T))
    hybrid = encoding.encode(C, C.G, encoding.HYBRID)
    yield f"field.sqr K-163 {1 << 163:x}", ACCEPTED, "too wide"
    yield f"field.reduce K-163 {1 << 400:x}", ACCEPTED, "too wide"
    yield "field.inv K-163 0", ACCEPTED, "zero"
    yield "field.solve K-163 1", ACCEPTED, "no root"
    yield "point.neg K-163 05", ACCEPTED, "bad encoding"
    yield f"point.neg K-163 {G[:-2]}00", ACCEPTED, "off the curve"
    yield f"point.neg K-163 {hybrid[0] ^ 1:02x}{G[2:]}", ACCEPTED, "hybrid"
    yield f"point.neg K-163 {encoding.encode(C, C.G, encoding.COMPRESSED).hex()}", REJECTED, "compressed"
    yield f"point.neg K-163 {T}", REJECTED, "outside the subgroup"
    yield "point.neg K-163 00", REJECTED, "infinity"
    yield f"point.mulgen K-163 {C.n:x}", REJECTED, "out of range"
    yield f"ecdh K-163 0 {G}", ACCEPTED, "out of range"
    yield f"ecdh K-163 1 {T}", ACCEPTED, "outside the subgroup"
    yield "ecdsa.verify K-163 00 ab 1 1", ACCEPTED, "infinity"
    # These are wrong verdicts or values.
    yield f"ecdsa.verify K-163 {G} ab 1 1", ACCEPTED, ""
    yield f"ecdsa.verify K-163 {G} ab 0 1", ACCEPTED, ""
    yield f"point.validate K-163 {T}", ACCEPTED, ""
    yield "point.neg K-163 00", "wrong result", ""


def test_each_class_is_recognised():
    for line, fault, wanted in cases():
        request = Request.parse(line)
        assert inputs.contract_class(request, fault, inputs.classes(request, fault)) == wanted, line
    assert {wanted for *_, wanted in cases()} == {*InputClass, ""}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("input = 'big'", "the classes are too wide"),
        ("input = 'zero'\noperations = ['field.ad']", "field.ad"),
    ],
)
def test_a_bad_class_or_operation(cli, adder, row, cause):
    Path("known.toml").write_text(f"version = 1\n[[difference]]\nreason = 'x'\n{row}")
    result = cli("diff", "--target", adder(), *BOTH, "--known", "known.toml")
    assert (result.status, cause in result.err) == (2, True)
