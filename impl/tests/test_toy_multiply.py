"""Runs toy_multiply.c, which CTest skips in a build without the toy fields."""

import subprocess

from taucheck.impl.build import build
from taucheck.spec import parameters

PROGRAM = "test-toy_multiply"


def run(fields, impl=None):
    program = build(fields, [PROGRAM], impl=impl).program(PROGRAM)
    return subprocess.run([program], capture_output=True, text=True)


def test_the_default_multiplications_are_right_for_every_scalar():
    done = run(parameters.fields(toy=True))
    assert done.returncode == 0, done.stdout
    expected = [f"{curve.name}: {curve.n} scalars" for curve in parameters.curves(toy=True)]
    assert sorted(done.stdout.splitlines()) == sorted(expected)


def test_a_final_addition_that_forgets_equal_points_is_caught(planted):
    with planted("src/multiply.c", "bec_fe_is_zero(F, &sum.c[0]), &twice", "0, &twice") as impl:
        done = run([parameters.find_domain("gf17")], impl)
    assert done.returncode == 1
    assert "toy17k1: bec_affine_mul2 is wrong for k = 1 " in done.stdout
