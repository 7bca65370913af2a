"""Published examples of DSTU 4145 and RFC 6979, and faults that only a constructed near miss shows."""

import hashlib

import pytest

from taucheck.diff.launch import prepare
from taucheck.evidence.stage import Selection
from taucheck.model import structures
from taucheck.model.definitions import dstu
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import Request
from taucheck.spec.registry import BUILT_IN

ANNEX_B = Curve(
    "annex-b",
    BUILT_IN.find("gf163"),
    a=1,
    b=0x5FF6108462A2DC8210AB403925E638A19C1455D21,
    gx=0x72D867F93A93AC27DF9FF01AFFE74885C8C540420,
    gy=0x224A9C3947852B97C5599D5F4AB81122ADC3FD9B,
    n=0x400000000000000000002BEC12BE2262D39BCF14D,
    h=2,
)
D, E = 0x183F60FDF7951FF47D67193F8D073790C1C9B5A3E, 0x1025E40BD97DB012B7A1D79DE8E12932D247F61C6
DIGEST = bytes.fromhex("ff4722f5aeed76eb2e5373df6d1680715bb92e3a8886e4ae9a0c917742c4c909")
R, S = 0x274EA2C0CAA014A0D80A424F59ADE7A93068D08A7, 0x2100D86957331832B8E8C230F5BD6A332B3615ACA


def test_annex_b_of_dstu_4145():
    C = structures.curve(ANNEX_B)
    Q = -D * C.G
    assert dstu.sign(C, D, E, DIGEST) == (R, S)
    dstu.verify(C, dstu.decompress(C, dstu.compress(C, Q)), DIGEST, R, S)
    with pytest.raises(structures.Refused):
        dstu.verify(C, -Q, DIGEST, R, S)


@pytest.mark.parametrize("target", ["sage", "portable"])
def test_the_detailed_example_of_rfc_6979(target):
    """Appendix A.1, whose first two candidates are out of range."""
    digest = hashlib.sha256(b"sample").hexdigest()
    request = Request.parse(f"ecdsa.sign.rfc6979 K-163 09A4D6792295A7F730FC3F2B49CBC0F62E862272F {digest} -")
    with prepare(target, Selection.named(["K-163"])).open() as opened:
        (reply,) = opened.ask([request])
    assert reply.values == (
        0x113A63990598A3828C407C0F4D2438D990DF99A7F,
        0x1313A2E03F5412DDB296A22E2C455335545672D9F,
    )


@pytest.mark.parametrize(
    ("op", "file", "old", "new"),
    [
        (
            "ecdsa.verify",
            "src/api/ecdsa.c",
            "bec_mw_equal(s.w, r.w, C->field->words)",
            "bec_mw_equal(s.w, r.w, C->field->words - 1)",
        ),
        (
            "dstu.verify",
            "src/api/dstu.c",
            "bec_mw_equal(s.w, r.w, C->field->words)",
            "bec_mw_equal(s.w + 1, r.w + 1, C->field->words - 1)",
        ),
        ("point.decode", "src/encoding.c", "|| length != 1", "|| (uint8_t)length != 1"),
        (
            "point.decode",
            "src/affine.c",
            "bec_fe_equal(F, &t, &C->b)",
            "(t.w[2] = C->b.w[2], bec_fe_equal(F, &t, &C->b))",
        ),
    ],
)
def test_a_comparison_that_leaves_something_out_is_caught(cli, planted, op, file, old, new):
    with planted(file, old, new) as impl:
        result = cli("diff", "--curve", "K-283", "--target", "portable", "--op", op, "--impl", impl)
    assert result.status == 1
    assert "answered an input that must be refused" in result.out
