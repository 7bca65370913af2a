"""What `bench` reports and refuses. Nothing here depends on how fast anything is."""

import json
import random

import pytest

from taucheck.bench.ratios import Speedup
from taucheck.impl.source import source_directory


def test_rows_for_backends_and_peers_and_a_plot(taucheck, tmp_path):
    done = taucheck(
        "bench",
        "--target",
        "portable",
        "--target",
        "openssl",
        "--curve",
        "K-283",
        "--rounds",
        3,
        "--json",
        "times.json",
        "--plot",
        "times.svg",
    )
    if "headers are missing" in done.stderr:
        pytest.skip("OpenSSL's headers are not installed")
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "times.json").read_text())
    names = {(row["op"], row["curve"], row["target"]) for row in rows}
    operations = ("point.mul", "point.mulgen", "point.mul2", "ecdh", "ecdsa.sign", "ecdsa.verify")
    assert names >= {(op, "sect283k1", target) for op in operations for target in ("portable", "openssl")}
    assert names >= {("point.mul", "x25519", "openssl"), ("field.mul", "gf283", "portable")}
    assert all(row["ns"] > 0 for row in rows)
    ours = next(row for row in rows if (row["op"], row["target"]) == ("point.mul", "portable"))
    assert set(ours["over"]) == {"openssl", "openssl x25519", "openssl p256"}
    assert "speed-up of" in done.stdout
    assert "sect283k1" in (tmp_path / "times.svg").read_text()


def test_a_loss_of_two_percent_shows_on_a_machine_whose_speed_moves_by_a_third():
    rng = random.Random(0)
    machine = [rng.uniform(1, 1.33) for _ in range(105)]
    ours, same, theirs = ([cost * load * rng.gauss(1, 0.01) for load in machine] for cost in (1.02, 1.02, 1))
    assert 0.97 < Speedup.of(ours, theirs).low < Speedup.of(ours, theirs).high < 0.99
    assert Speedup.of(ours, same).low < 1 < Speedup.of(ours, same).high


def test_two_builds_are_compared_and_both_are_checked(taucheck, planted, tmp_path):
    options = ("--curve=K-283", "--target=portable", "--rounds=3")
    done = taucheck("bench", *options, "--against", source_directory(), "--json=t")
    assert "over the other build" in done.stdout, done.stderr
    rows = json.loads((tmp_path / "t").read_text())
    assert {(row["target"], *row["over"]) for row in rows} == {
        ("portable", "baseline"),
        ("portable baseline",),
    }
    with planted("src/multiply.c", "negate_if(F, R, even);", "negate_if(F, R, 0);") as impl:
        done = taucheck("bench", *options, "--against", impl)
    assert done.returncode == 1
    assert "portable baseline: wrong result" in done.stderr


def test_every_variant_can_be_timed(taucheck, tmp_path):
    done = taucheck(
        "bench", "--variants", "--target", "portable", "--curve", "K-163", "--rounds", 3, "--json", "t"
    )
    assert done.returncode == 0, done.stderr
    listed = taucheck("list", "variants", "--target", "portable", "--curve", "K-163").stdout.split()
    assert listed
    assert {row["op"] for row in json.loads((tmp_path / "t").read_text())} >= set(listed)


def test_a_wrong_result_is_a_finding_and_not_a_time(taucheck, planted):
    with planted("src/multiply.c", "negate_if(F, R, even);", "negate_if(F, R, 0);") as impl:
        done = taucheck("bench", "--impl", impl, "--curve", "K-283", "--target", "portable", "--rounds", 3)
    assert (done.returncode, done.stdout) == (1, "")
    assert "portable: wrong result: point.mulgen sect283k1" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "sage"], "cannot time 'sage'"),
        (["--op", "point.mul/nope"], "no variant 'nope'"),
        (["--plot", "times.doc"], "must end in"),
        (["--against", "nowhere", "--curve", "K-283"], "is not a folder"),
        (["--json", "."], "it is a folder"),
    ],
)
def test_bad_usage(taucheck, arguments, cause):
    done = taucheck("bench", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
