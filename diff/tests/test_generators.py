import subprocess
import sys

import pytest

from taucheck.diff.budget import Portion, budget
from taucheck.diff.generators.boundary import Rank, boundary
from taucheck.diff.generators.families import Seeded
from taucheck.diff.generators.search import Search
from taucheck.diff.generators.space import Space, is_point, space
from taucheck.model import encoding, structures
from taucheck.model.coordinates.lift import project
from taucheck.model.structures import Refused
from taucheck.model.values import to_sage
from taucheck.spec.catalogue import find_operation, operations
from taucheck.spec.kinds import KINDS
from taucheck.spec.registry import BUILT_IN

K233 = BUILT_IN.curve("K-233")


def read(kind, C, value):
    converted = to_sage(kind, C, value)
    if kind.name == "lds":
        return [project("ld", C, converted[i : i + 3]) for i in range(0, len(converted), 3)]
    return project(kind.name, C, converted) if is_point(kind) and kind.name != "point" else converted


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_families_are_what_they_say(kind):
    """Every value can be sent, and is refused exactly if its family is called malformed."""
    inputs = space(K233, 0)
    families = inputs.boundary(kind)
    assert len({family.name for family in families}) == len(families)
    for family in families:
        for value in (*family.values, family.sample(Seeded(1))):
            assert kind.parse(kind.format(value, K233)) == value
            if not family.malformed:
                read(kind, inputs.C, value)
            elif (kind.name, family.name) != ("xz", "off the curve"):  # half of all abscissas are good
                with pytest.raises(Refused):
                    read(kind, inputs.C, value)


@pytest.mark.parametrize("name", ["K-163", "K-233", "sect193r1"])
def test_points_have_the_order_of_their_family(name):
    inputs = space(BUILT_IN.curve(name), 0)
    C = inputs.C
    orders = {"2": 2, "4": 4, "2n": 2 * C.n, "4n": 4 * C.n}
    seen = set()
    for family in inputs.group:
        if order := C.n if family.name == "random" else orders.get(family.name.partition("order ")[2]):
            seen.add(order)
            for P in family.members(Seeded(0)):
                assert order * P == C.O
                assert all(order // p * P != C.O for p in (2, C.n) if order % p == 0)
    assert max(seen) == C.h * C.n


@pytest.mark.parametrize("name", ["K-163", "K-233"])
def test_scalars_that_are_short_in_base_tau(name):
    inputs = space(BUILT_IN.curve(name), 0)
    G = inputs.C.G
    [family] = (f for f in inputs.families(KINDS["scalar"]) if f.name == "short in base τ")
    assert family.values[0] * G == inputs.C.point(G[0] ** 2, G[1] ** 2)


@pytest.mark.parametrize("op", operations().values(), ids=operations())
def test_the_first_boundary_cases_reach_every_class(op):
    curve = next(c for c in BUILT_IN.curves() if op.applies(c)) if op.on == "curve" else K233.field
    inputs = space(curve, 0)
    cases = budget(op, thorough=False).select(boundary(op, inputs))
    assert [case.rank for case in cases] == sorted(case.rank for case in cases)
    for i, slot in enumerate(op.args):
        sent = {case.args[i] for case in cases if case.rank <= Rank.CLASS}
        assert all(family.values[0] in sent for family in inputs.boundary(slot.kind))


@pytest.mark.parametrize("curve", [*BUILT_IN.curves(), *BUILT_IN.curves(toy=True)], ids=lambda c: c.name)
def test_every_form_of_a_multiplication_gets_the_essential_inputs(curve):
    op, C = find_operation("point.mul"), structures.curve(curve)
    counted = budget(op, thorough=False)
    cases = counted.select(boundary(op, space(curve, 0)))
    for hand in counted.code.deal(cases, 100, Seeded(0)):
        assert {0, 1, C.n - 1, C.n, C.n + 1} <= {cases[i].args[0] for i in hand}
        assert {encoding.encode(C, P) for P in (C.O, C.T, C.G + C.T)} <= {cases[i].args[1] for i in hand}


def test_dealing_loses_no_input():
    cases = boundary(find_operation("point.mul"), space(K233, 0))
    hands = Portion(None, Rank.CLASS, 0).deal(cases, 7, Seeded(0))
    assert set().union(*hands) == {i for i, case in enumerate(cases) if case.rank <= Rank.CLASS}


def test_inputs_depend_on_the_seed_and_on_nothing_else():
    source = (
        "from taucheck.diff.generators.boundary import boundary\n"
        "from taucheck.diff.generators.search import Search\n"
        "from taucheck.diff.generators.space import Space\n"
        "from taucheck.spec.catalogue import find_operation\n"
        "from taucheck.spec.registry import BUILT_IN\n"
        "op, inputs = find_operation('point.mul'), Space(BUILT_IN.curve('K-233'), 5)\n"
        "print([case.args for case in boundary(op, inputs) + Search(op, inputs, 80).inputs()])"
    )
    elsewhere = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=True)

    def here(seed):
        op, inputs = find_operation("point.mul"), Space(K233, seed)
        return str([case.args for case in boundary(op, inputs) + Search(op, inputs, 80).inputs()])

    assert here(5) == elsewhere.stdout.strip() != here(6)


def test_hypothesis_shrinks_within_a_relation():
    inputs = space(K233, 0)
    search = Search(find_operation("point.add"), inputs, 200)

    def fails(case):
        if case.malformed:
            return False
        P, Q = (encoding.decode(inputs.C, octets) for octets in case.args)
        return P != Q and P + Q in (inputs.C.O, inputs.C.T)

    first = next(case for case in search.inputs() if fails(case))
    shrunk = search.shrink(first, fails, attempts=300)
    assert fails(shrunk)
    assert shrunk.args != first.args
