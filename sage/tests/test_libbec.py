"""libbec's own algorithms lie beside the C, and are right where everything can be tried."""

import importlib
import inspect

import pytest

from taucheck.impl.index import index
from taucheck.model import libbec, structures
from taucheck.model.libbec import hooks, scalar, tau
from taucheck.model.tau import ring

NOT_FUNCTIONS_OF_THE_FILE = {
    "steps",
    "delta",
    "norm_of_delta",
    "fe_inv",
    "base_width",
    "base_steps",
    "fourth_root_b",
}
"""Macros, constants, and a function of the field."""


@pytest.mark.parametrize("file", libbec.MODULES)
def test_the_sage_has_the_names_of_the_c_in_their_order(file):
    module = importlib.import_module(f"{libbec.__name__}.{libbec.MODULES[file]}")
    own = [
        name
        for name, value in vars(module).items()
        if inspect.isfunction(inspect.unwrap(value)) and value.__module__ == module.__name__
    ]
    named = [name for name in own if not name.startswith("_") and name not in NOT_FUNCTIONS_OF_THE_FILE]
    in_c = dict.fromkeys(item.name.removeprefix("bec_") for item in index().files[file].functions)
    assert named == [name for name in in_c if name in named]


def test_each_digit_stands_for_the_least_element_of_its_class():
    near = [(r0, r1) for r0 in range(-7, 8, 2) for r1 in range(-5, 6)]
    for u, alpha in tau.ALPHA.items():
        least = min(ring.norm(1, r) for r in near if (tau.class_of(r) - u) % 32 == 0)
        assert (tau.last_digit(alpha), ring.norm(1, alpha)) == (u, least)


@pytest.mark.parametrize("name", ["toy5k0", "toy5k1", "toy7k0"])
def test_every_scalar_on_a_toy_curve(name):
    C = structures.curve(name)
    for k in range(256):
        assert (
            hooks.mul(C, k, C.G) == hooks.mulgen(C, k) == hooks.mul2(C, 2 * k % C.n, -k % C.n, C.G) == k * C.G
        )
    assert all(a * scalar.scalar_inv(C, a) % C.n == 1 for a in range(1, C.n))
