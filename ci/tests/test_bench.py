"""What `bench` reports and refuses. Nothing here depends on how fast anything is."""

import json

import pytest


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
    assert "speed-up of" in done.stdout
    assert "sect283k1" in (tmp_path / "times.svg").read_text()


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
        (["--json", "."], "it is a folder"),
    ],
)
def test_bad_usage(taucheck, arguments, cause):
    done = taucheck("bench", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
