import subprocess
import sys

import pytest

from taucheck.impl.build import build
from taucheck.spec.backends import NATIVE_BACKENDS
from taucheck.spec.catalogue import operations
from taucheck.spec.protocol import MAX_LINE
from taucheck.spec.registry import BUILT_IN

SIX = "ok " + "6".rjust(42, "0")


@pytest.mark.parametrize("words", [["field.mul sect163k1 2 3"], ["FIELD.MUL", "k-163", "0x02", "3"]])
def test_one_request(cli, words):
    result = cli("eval", "--target", "sage", *words)
    assert (result.status, result.out, result.err) == (0, SIX + "\n", "")


def test_sage_does_not_answer_for_a_copy_of_the_c(cli):
    result = cli("eval", "--impl", ".", "field.mul K-163 2 3")
    assert (result.status, result.out) == (2, "")
    assert "--target must be one of portable" in result.err


def test_eval_names_the_cause_and_goes_on(cli):
    causes = {
        "field.mul sect164k1 2 3": "error unknown curve or field 'sect164k1'",
        "field.cube K-163 2": "error unknown operation 'field.cube'",
        "field.mul K-163 2": "error arguments of field.mul: expected 2",
        "field.mul K-163 2 \x1b[2J": "error arguments of field.mul: b: '\\x1b[2J' is not",
        "field.mul/none K-163 2 3": "error field.mul has no variant 'none'",
        "field.sqr K-163 " + "0" * 3 * MAX_LINE: "error the line is longer than",
        "field.inv K-163 0": "refused zero has no inverse",
        "point.frobenius B-163 00": "unsupported",
        "field.mul K-163 2 3": SIX,
    }
    result = cli("eval", stdin="\n".join(causes).encode())
    assert result.status == 2
    for line, cause in zip(result.out.splitlines(), causes.values(), strict=True):
        assert line.startswith(cause)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_input_as_editors_save_it(cli, encoding, newline):
    text = newline.join(["# products", "field.mul K-163 2 3", " ", "\tfield.mul  k163 3 2 "])
    result = cli("eval", stdin=text.encode(encoding))
    assert (result.status, result.out.splitlines()) == (0, [SIX, SIX])


def test_eval_restarts_a_target_that_crashed(cli, adder):
    result = cli("eval", "--target", adder("assert a"), stdin=b"field.add K-163 0 1\nfield.add K-163 2 4\n")
    assert result.status == 1
    assert result.out.splitlines() == ["error the target crashed: exit status 1", SIX]
    assert "AssertionError" in result.err


def test_eval_answers_each_line_before_the_next_arrives(adder):
    command = [
        sys.executable,
        "-c",
        "from taucheck.cli.main import main; main()",
        "eval",
        "--target",
        adder(),
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        print("field.add K-163 2 4", file=child.stdin, flush=True)
        assert child.stdout.readline() == SIX + "\n"


def test_lists(cli):
    listed, default = cli("list", "curves").out.split(), [curve.name for curve in BUILT_IN.curves()]
    assert (listed[: len(default)], len(listed)) == (default, 50)
    built = set(cli("list", "curves", "--target", "portable").out.split())
    assert set(listed) - built == {name for name in listed if BUILT_IN.curve(name).beyond_libbec}
    assert set(cli("list", "operations").out.split()) == set(operations())
    assert cli("list", "fields", "--curve", "b233").out == "gf233\n"
    assert "point.frobenius" not in cli("list", "operations", "--curve", "B-233").out.split()
    assert {"sage", "portable"} <= set(cli("list", "targets").out.split())


def test_listed_variants_are_names_that_requests_take(cli):
    curve = BUILT_IN.curve("K-283")
    names = cli("list", "variants", "--curve", "K-283").out.split()
    assert set(names) == {
        f"{op.name}/{choice}" for op in operations().values() for choice in op.choices(curve)
    }
    for name in names:
        op = operations()[name.partition("/")[0]]
        assert f"{op.name}/{op.choose(name.partition('/')[2])}" == name


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["list", "curves", "--curve", "K-164"], "unknown curve or field 'K-164'"),
        (["list", "variants", "--target", "fast"], "unknown target 'fast'"),
        (["eval", "--target", "cmd:", "field.sqr gf163 1"], "needs a command"),
        (["diff", "--op", "field.cube"], "unknown operation 'field.cube'"),
        (["diff", "--op", "field.add/none"], "no variant 'none'"),
        (["vectors", "run", "absent.rsp"], "absent.rsp: No such file"),
    ],
)
def test_a_bad_name_gets_one_line(cli, args, cause):
    result = cli(*args)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_a_mistyped_option_is_not_taken_for_a_request(cli):
    done = cli("eval", "--tagret", "sage", "field.sqr", "K-283", "1")
    assert (done.status, done.out) == (2, "")
    assert "no such option: '--tagret'" in done.err


def test_targets_are_listed_without_a_build(taucheck, tmp_path):
    listed = taucheck("list", "targets", env={"TAUCHECK_CACHE": str(tmp_path / "cache")}).stdout.split()
    assert not list(tmp_path.glob("cache/*"))
    native = [name for name in listed if name in NATIVE_BACKENDS]
    assert tuple(native) == build([BUILT_IN.find("gf283")]).backends


def test_diff_refuses_a_built_in_toy_curve(cli):
    result = cli("diff", "--curve", "toy5k1")
    assert result.status == 2
    assert "toy5k1 is a toy" in result.err
