"""The Sage field algorithms against the definitions, and the facts that `spec/field-algorithms.md` states."""

import random

import pytest

from taucheck.model import oracle, structures
from taucheck.model.fields import definitions, karatsuba, quadratic, reduction, roots
from taucheck.model.fields.words import WORD, mult64
from taucheck.spec.catalogue import operations
from taucheck.spec.protocol import Status
from taucheck.spec.registry import BUILT_IN

OPERATIONS = [op for op in operations().values() if op.name.startswith("field.") and op.variants]


def arguments(op, field, rng):
    """All ones, then random values."""
    sizes = {"element": field.m, "elements": field.m, "wide": 2 * field.m - 1, "count": 12}
    for draw in [lambda bits: 2**bits - 1] + [rng.getrandbits] * (12 if op.name == "field.solve" else 3):
        yield tuple(
            tuple(draw(field.m) for _ in range(5)) if kind == "elements" else draw(sizes[kind])
            for kind in (slot.kind.name for slot in op.args)
        )


@pytest.mark.parametrize("field", BUILT_IN.fields() + BUILT_IN.fields(toy=True), ids=lambda f: f.name)
def test_every_variant_agrees_with_the_definition(field):
    rng = random.Random(field.m)
    for op in OPERATIONS:
        common = [
            oracle.Case(op, field, a) for a in (*arguments(op, field, rng), *oracle.rare_cases(op, field))
        ]
        assert any(case.answer().status is Status.OK for case in common)
        for choice in op.choices(field, every=True):
            for case in common + [oracle.Case(op, field, a) for a in oracle.rare_cases(op, field, choice)]:
                assert case.judge(case.answer(choice), choice) is None, f"{op.name}/{choice}"


@pytest.mark.parametrize(("m", "entries"), quadratic.SMALL_TABLES)
def test_the_small_half_trace_tables_suffice(m, entries):
    """The solver is linear, so a basis of the elements of trace 0 decides."""
    F = structures.field(f"gf{m}")
    assert len(quadratic.SMALL_TABLES[m, entries]) == entries
    for i in range(1, m):
        c = F.z**i + F.trace(F.z**i)
        x = quadratic.solve_small(F, c, entries)
        assert x * x + x == c


def test_a_table_that_is_too_small_has_no_schedule():
    with pytest.raises(ValueError, match="no identity"):
        quadratic.schedule(structures.field("gf163"), frozenset({1, 3, 157}))


@pytest.mark.parametrize(("name", "entries"), [("gf163", 44), ("gf233", 95), ("gf239", 119)])
def test_storage_of_algorithm_4_7(name, entries):
    assert len(quadratic.reduced_table(structures.field(name))) == entries


def test_examples_4_4_4_10_and_4_11():
    F163, F233, F409 = (structures.field(f"gf{m}") for m in (163, 233, 409))
    assert (quadratic.trace_mask(F163), quadratic.trace_mask(F233)) == (1 + 2**157, 1 + 2**159)
    assert roots.sparse_root_of_z(F409) == 2**205 + 2**44
    assert roots.sparse_root_of_z(F233) == (2**32 + 2**117 + 2**191) * (2**37 + 1)


def test_integer_products_need_a_spacing_of_five():
    ones = WORD - 1
    assert (
        karatsuba.mult64_integer(ones, ones) == mult64(ones, ones) != karatsuba.mult64_integer(ones, ones, 4)
    )


def test_the_judge_of_loose_reductions():
    F, c = structures.field("gf233"), 2**464 + 2**255
    loose = reduction.reduce_loose(F, c)
    assert loose >> F.m
    assert definitions.judge_loose(F, (c,), (loose,), None) is None
    assert "congruent" in definitions.judge_loose(F, (c,), (loose ^ 1,), None)
    assert "fit" in definitions.judge_loose(F, (c,), (loose ^ F.params.modulus << 23,), None)
