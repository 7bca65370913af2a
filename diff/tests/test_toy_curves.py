"""Every operation and variant of the catalogue, in Sage and in C, on every point, pair of points and scalar.

docs/toy-curves.md says what is run on which curve.
"""

import itertools
import random
from functools import cache

import pytest

from taucheck.diff.comparison import fault
from taucheck.diff.generators.space import is_point, space
from taucheck.diff.launch import prepare
from taucheck.diff.targets import show
from taucheck.evidence.stage import Selection
from taucheck.model import structures
from taucheck.model.oracle import Case
from taucheck.spec.catalogue import find_operation, operations
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import Request
from taucheck.spec.registry import BUILT_IN

TOY = Selection(BUILT_IN.curves(toy=True), BUILT_IN.fields(toy=True))


@cache
def points(curve):
    C = structures.curve(curve)
    elements = [C.field.element(bits) for bits in range(2**C.m)]
    found = [C.O] + [C.point(x, y) for x in elements for y in elements if C.E.is_on_curve(x, y)]
    assert len(found) == C.h * C.n
    return found


def values(slot, domain):
    """Every value of the kind. Of lists, strings and unreduced polynomials, only the boundary values."""
    kind, m, generators = slot.kind, domain.field.m, space(domain, 0)
    if is_point(kind):  # raw coordinates get a random denominator
        source = generators.source(slot.name)
        return [value for P in points(domain) if (value := generators.write(kind, P, source))]
    match kind.name:
        case "element":
            return range(2**m + 1)
        case "count":
            return range(2 * m + 1)
        case "scalar" | "residue":
            return range(domain.h * domain.n + 2)
        case "integer":
            return range(-domain.n, domain.n + 1)
    return [value for family in generators.boundary(kind) for value in family.values]


def inputs(op, domain):
    """Every combination of values for one or two arguments. For more, every combination for each two."""
    match [slot.kind.name for slot in op.args]:
        case ["scalar"]:
            return [(k,) for k in range(256**domain.field.bytes + 1)]
        case ["wide"]:
            return [(c,) for c in range(2 ** (2 * domain.field.m - 1) + 1)]
    ranges, rng = [values(slot, domain) for slot in op.args], random.Random(0)
    if len(ranges) <= 2:
        return list(itertools.product(*ranges))
    found = {}
    for i, j in itertools.combinations(range(len(ranges)), 2):
        for first, second in itertools.product(ranges[i], ranges[j]):
            args = [rng.choice(others) for others in ranges]
            args[i], args[j] = first, second
            found[tuple(args)] = None
    return list(found)


def faults(op, domain, *, model=False, library=None):
    """The first wrong answer of each variant in each target."""
    cases = {args: Case(op, domain, args) for args in inputs(op, domain)}
    assert cases
    for choice in [None, *op.choices(domain)]:
        requests = [Request(op, domain, args, choice) for args in cases]
        answers = {}
        if model:
            answers["sage"] = [case.answer(choice) for case in cases.values()]
        if library and (not choice or library.name in choice.variant.backends):
            answers[library.name] = library.ask(requests)  # they end early only with a failure
        for target, replies in answers.items():
            for request, case, reply in zip(requests, cases.values(), replies, strict=True):
                if what := fault(case, reply, choice):
                    expected = show(case.answer(), request)
                    yield f"{target}: {request}: {what}: {show(reply, request)}, not {expected}"
                    break


@pytest.fixture(scope="module")
def library():
    with prepare("portable", TOY).open() as target:
        yield target


def each_operation(*names, quick):
    """Those for which `quick` is false are slow tests."""
    return [
        pytest.param(op, domain, id=f"{domain.name}-{op.name}", marks=() if quick(op) else pytest.mark.slow)
        for domain in map(BUILT_IN.find, names)
        for op in operations().values()
        if op.applies(domain) and (op.on == "curve") == isinstance(domain, Curve)
    ]


@pytest.mark.parametrize(
    ("op", "domain"),
    each_operation("gf5", "toy5k1", quick=lambda op: len(op.args) <= 2 and (op.core or op.on == "curve"))
    + each_operation("toy5k0", "toy5r2", quick=lambda op: op.name in ("point.halve", "point.member")),
)
def test_sage_and_c_answer_every_input(op, domain, library):
    assert not "\n".join(faults(op, domain, model=True, library=library))


def is_cheap(op):
    return len(op.args) == 1 or op.name == "point.add"


@pytest.mark.slow
@pytest.mark.parametrize("curve", [c for c in TOY.curves if c.field.m == 7], ids=lambda curve: curve.name)
def test_the_group_law_and_the_operations_of_one_argument_on_the_larger_curves(curve, library):
    ops = [op for op in operations().values() if op.on == "curve" and op.applies(curve) and is_cheap(op)]
    assert not "\n".join(found for op in ops for found in faults(op, curve, model=True, library=library))


def test_a_fault_that_needs_one_pair_of_points_is_caught(planted):
    """Doubling T is then the only case that goes wrong."""
    right = "bec_fe_is_zero(F, &run), &bec_affine_infinity"
    with (
        planted("src/affine.c", right, right.replace("&run)", "&run) & ~equal")) as impl,
        prepare("portable", Selection.named(["toy5k1"]), impl).open() as target,
    ):
        (found,) = faults(find_operation("point.add"), BUILT_IN.curve("toy5k1"), library=target)
    assert found.startswith("portable: point.add toy5k1 040001 040001: ")
