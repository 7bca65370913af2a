"""Runs toy_multiply.c and toy_variants.c, which CTest skips in a build without the toy fields."""

import subprocess

import pytest

from taucheck.impl.build import build
from taucheck.spec.catalogue import find_operation
from taucheck.spec.registry import BUILT_IN


def run(name, fields, *arguments, impl=None):
    program = build(fields, [name], impl=impl).program(name)
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)


def test_the_default_multiplications_are_right_for_every_scalar():
    done = run("test-toy_multiply", BUILT_IN.fields(toy=True))
    assert done.returncode == 0, done.stdout
    expected = [f"{curve.name}: {curve.n} scalars" for curve in BUILT_IN.curves(toy=True)]
    assert sorted(done.stdout.splitlines()) == sorted(expected)


def test_a_final_addition_that_forgets_equal_points_is_caught(planted):
    with planted("src/multiply.c", "bec_fe_is_zero(F, &sum.c[0]), &twice", "0, &twice") as impl:
        done = run("test-toy_multiply", [BUILT_IN.find("gf17")], impl=impl)
    assert done.returncode == 1
    assert "toy17k1: bec_affine_mul2 is wrong for k = 1 " in done.stdout


def forms(curve):
    """The defaults of the three multiplications, and their variants in every combination of parameters."""
    ops = map(find_operation, ("point.mul", "point.mulgen", "point.mul2"))
    return sum(len([None, *op.choices(curve, "portable", every=True)]) for op in ops)


@pytest.mark.parametrize("m", [5, pytest.param(7, marks=pytest.mark.slow)])
def test_every_form_of_multiplication_is_right_for_every_scalar_and_point(m):
    done = run("test-toy_variants", BUILT_IN.fields(toy=True), m)
    assert done.returncode == 0, done.stdout
    expected = [f"{c.name}: {forms(c)} forms" for c in BUILT_IN.curves(toy=True) if c.field.m == m]
    assert sorted(done.stdout.splitlines()) == sorted(expected)


def test_halving_without_the_second_test_is_caught_on_cofactor_4_alone(planted):
    with planted("variants/multiply/halving.c", "C->cofactor == 4 &&", "C->cofactor == 8 &&") as impl:
        done = run("test-toy_variants", [BUILT_IN.find("gf5")], impl=impl)
    assert done.returncode == 1
    assert "toy5k0: point.mul/halve_ltr:w=5 is wrong" in done.stdout
    assert {line.split(":")[0] for line in done.stdout.splitlines() if "is wrong" in line} == {"toy5k0"}
