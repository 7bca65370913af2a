"""The catalogue, the line protocol's forms, and the verdict."""

import itertools
import pickle

import pytest

from taucheck.evidence.record import Evidence, Outcome, verdict
from taucheck.spec.catalogue import find_operation, operations
from taucheck.spec.errors import BadInput, Exit, printable
from taucheck.spec.protocol import MAX_LINE, Reply, Request
from taucheck.spec.registry import BUILT_IN

VARIANTS = [variant for op in operations().values() for variant in op.variants.values()]


def test_the_default_fields_and_curves():
    degrees = [127, 163, 193, 233, 239, 257, 283, 359, 409, 431, 571, 701]
    assert [field.m for field in BUILT_IN.fields()] == degrees
    assert len(BUILT_IN.curves()) == 19
    assert sum(bool(curve.nist) for curve in BUILT_IN.curves()) == 10


@pytest.mark.parametrize(
    ("typed", "name"),
    [("K-283", "sect283k1"), (" b163\r", "sect163r2"), ("NIST B-233", "sect233r1"), ("K1_283", "k1-283")],
)
def test_names_as_people_type_them(typed, name):
    assert BUILT_IN.curve(typed).name == name


def test_every_row_applies_somewhere():
    domains = (*BUILT_IN.fields(), *BUILT_IN.curves())
    for op in operations().values():
        assert any(map(op.applies, domains)), op.name
        for variant in op.variants.values():
            assert any(op.applies(d) and variant.applies(d) for d in domains), variant


def test_pairwise_covers_every_pair_that_exists():
    def pairs(choices):
        return {pair for c in choices for k in (1, 2) for pair in itertools.combinations(c.parameters, k)}

    for variant in VARIANTS:
        assert pairs(variant.pairwise()) == pairs(variant.product())
        assert variant.pairwise()[0] == variant.product()[0]


def test_every_choice_is_found_by_its_name_and_survives_pickling():
    for variant in VARIANTS:
        for choice in variant.pairwise():
            assert (
                find_operation(variant.op).choose(str(choice)) == choice == pickle.loads(pickle.dumps(choice))
            )


def test_a_request_has_one_canonical_form():
    typed = Request.parse("\ufeff  FIELD.Mul\tK-163 0X0A 0x000b\r\n")
    assert str(typed) == f"field.mul sect163k1 {10:042x} {11:042x}"
    assert Request.parse(str(typed)) == typed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "empty request"),
        ("field.nope K-283 1", "unknown operation"),
        ("field.sqr", "needs a curve"),
        ("field.sqr P-256 1", "unknown curve"),
        ("point.neg gf283 00", "is a field"),
        ("field.sqr K-283", "expected 1"),
        ("field.sqr K-283 -1", "not a hexadecimal number"),
        ("field.sqr K-283 1_0", "not a hexadecimal number"),
        ("point.neg K-283 000", "odd number"),
        ("point.mul/nope K-283 1 00", "no variant"),
        ("point.mul/wtnaf:w=99 K-283 1 00", "must be one of"),
        ("point.mul/wtnaf:w=5,w=5 K-283 1 00", "given twice"),
        pytest.param("field.sqr K-283 " + "1" * MAX_LINE, "longer than", id="long"),
    ],
)
def test_a_malformed_request_names_its_cause(line, cause):
    with pytest.raises(BadInput, match=cause):
        Request.parse(line)


def test_text_from_outside_stays_text():
    assert Reply.parse("refused \x1b[2J", find_operation("field.sqr")).message == "\\x1b[2J"
    assert printable("a\tb\nτ") == "a\\tb\nτ"


@pytest.mark.parametrize(
    ("outcomes", "lenient", "strict"),
    [
        ([], Exit.COULD_NOT_CHECK, Exit.COULD_NOT_CHECK),
        ([Outcome.NOT_RUN], Exit.COULD_NOT_CHECK, Exit.COULD_NOT_CHECK),
        ([Outcome.PROVED, Outcome.PASSED], Exit.HELD, Exit.HELD),
        ([Outcome.PASSED, Outcome.NOT_RUN], Exit.HELD, Exit.COULD_NOT_CHECK),
        ([Outcome.PASSED, Outcome.UNKNOWN], Exit.COULD_NOT_CHECK, Exit.COULD_NOT_CHECK),
        ([Outcome.FAILED, Outcome.UNKNOWN], Exit.FINDING, Exit.FINDING),
    ],
)
def test_the_verdict(outcomes, lenient, strict):
    records = [Evidence("stage", "subject", "claim", "method", outcome) for outcome in outcomes]
    assert (verdict(records), verdict(records, require_all=True)) == (lenient, strict)
