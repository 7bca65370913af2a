"""The C's τ-adic variants against Sage on their rare cases, and the faults that those cases must expose."""

import subprocess

import pytest

from taucheck.impl.build import build
from taucheck.model import oracle
from taucheck.spec.catalogue import operations
from taucheck.spec.protocol import Reply, Request
from taucheck.spec.registry import BUILT_IN

VARIANTS = [v for op in operations().values() for v in op.variants.values() if v.sage.startswith("tau.")]


def requests(curve, name=None, *, every=False):
    for variant in VARIANTS:
        op = operations()[variant.op]
        if name not in (None, op.name):
            continue
        shared = list(oracle.rare_cases(op, curve)) if op.args else [()]
        for choice in (None, *(variant.product() if every else variant.pairwise())):
            own = oracle.rare_cases(op, curve, choice) if choice else ()
            yield from (Request(op, curve, args, choice) for args in (*shared, *own))


def faults(program, backend, asked):
    text = "".join(f"{request}\n" for request in asked)
    done = subprocess.run(
        [program, "--backend", backend], input=text, capture_output=True, text=True, check=True
    )
    cases = {}
    for request, line in zip(asked, done.stdout.splitlines(), strict=True):
        key = (request.op, request.domain, request.args)
        case = cases[key] = cases.get(key) or oracle.Case(*key)
        if fault := case.judge(Reply.parse(line, request.op), request.choice):
            yield f"{request.name}: {fault}"


@pytest.mark.parametrize("name", ["K-163", "K-283"])
def test_the_c_agrees_with_sage(name):
    curve = BUILT_IN.curve(name)
    built = build([curve.field])
    assert list(faults(built.eval, built.backends[-1], list(requests(curve)))) == []


@pytest.mark.slow
@pytest.mark.parametrize("curve", [c for c in BUILT_IN.curves(toy=True) if c.koblitz], ids=lambda c: c.name)
def test_every_combination_of_parameters_agrees_with_sage(curve):
    assert list(faults(build([curve.field]).eval, "portable", list(requests(curve, every=True)))) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "op", "expected"),
    [
        ("schemes.c", "BAR(47, 61)", "BAR(47, -61)", "tau.digits", "scheme:w=7,scheme=yu-xu: α_47"),
        ("step.h", "(bits) + 6", "(bits) - 6", "tau.recode", "wtnaf_branchfree"),
        ("ring.c", "one_over_tau < -one", "one_over_tau < 0", "tau.round", "nearer"),
    ],
)
def test_a_planted_fault_is_found(planted, file, old, new, op, expected):
    curve = BUILT_IN.curve("K-283")
    with planted(f"variants/tau/{file}", old, new) as impl:
        found = list(faults(build([curve.field], impl=impl).eval, "portable", list(requests(curve, op))))
    assert any(expected in fault for fault in found)
