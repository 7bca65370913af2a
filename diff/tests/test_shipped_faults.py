"""Kinds of fault that other libraries have shipped. Each is planted in a target, and the gate's inputs must
expose it. None of them shows on a random point of the prime-order subgroup."""

from dataclasses import dataclass
from typing import Any

import pytest

from taucheck.diff import stage
from taucheck.diff.campaign import compare
from taucheck.diff.comparison import Options
from taucheck.diff.scope import Scope
from taucheck.diff.targets import Target
from taucheck.model import encoding, oracle, structures
from taucheck.model.structures import Refused
from taucheck.spec.catalogue import operations
from taucheck.spec.evidence import Outcome
from taucheck.spec.protocol import Reply, Request, Status
from taucheck.spec.stage import Selection, Settings

C = structures.curve("K-233")
F, SIZE = C.field, C.params.field.bytes
G, T, O = C.G, C.T, C.O
REFUSED = Reply(Status.REFUSED)


@dataclass(frozen=True)
class Planted(Target):
    """The model, but for the requests that `fault` answers. It is its own launcher."""

    fault: Any
    name = "cmd:planted"
    outside = True

    def open(self):
        return self

    def ask(self, requests):
        try:
            return [self.fault(*requests[0].args) or oracle.answer(requests[0])]
        except Refused:
            return [REFUSED]


def ok(*values):
    return Reply(Status.OK, tuple(v if isinstance(v, int | bytes | tuple) else octets(v) for v in values))


def octets(P):
    return encoding.encode(C, P)


def point(data):
    return encoding.decode(C, data)


def pack(x, y):
    return b"\x04" + x.to_bytes(SIZE) + y.to_bytes(SIZE)


def unpack(data):
    whole = len(data) == 1 + 2 * SIZE and data[0] == 4
    return (int.from_bytes(data[1 : 1 + SIZE]), int.from_bytes(data[1 + SIZE :])) if whole else None


def no_subgroup_check(Q):
    return point(Q) != O and ok()


def only_small_orders_checked(Q):
    return 4 * point(Q) != O and ok()


def only_the_trace_checked(Q):
    """Tr(x) = Tr(a) says that Q is a double, which is not enough for cofactor 4."""
    return point(Q) not in (O, T) and F.trace(point(Q)[0]) == 0 and ok()


def ecdh_without_subgroup_check(d, Q):
    R = C.multiply(d, point(Q)) if 0 < d < C.n else O
    return R != O and ok(F.integer(R[0]))


def verification_without_subgroup_check(Q, digest, r, s):
    if point(Q) == O or not (0 < r < C.n and 0 < s < C.n):
        return None
    e, w = int.from_bytes(digest) >> max(0, 8 * len(digest) - C.n.bit_length()), pow(s, -1, C.n)
    R = C.multiply(e * w % C.n, G) + C.multiply(r * w % C.n, point(Q))
    return R != O and F.integer(R[0]) % C.n == r and ok()


def wide_coordinate_reduced(P):
    xy = unpack(P)
    return xy and ok(C.point(*(F.K(F.polynomial(c) % F.f) for c in xy)))


def wide_element_reduced(a):
    return ok(F.integer(F.K(F.polynomial(a) % F.f) ** 2))


def no_curve_check(P):
    return unpack(P) and max(unpack(P)) >> C.m == 0 and ok(P)


def full_width_refused(a):
    return a >> C.m - 1 and REFUSED


def wrong_branch_for_order_two(P, Q):
    P, Q = point(P), point(Q)
    return Q == T and P not in (O, T) and ok(-(P + Q))


def wrong_branch_for_order_two_first(P, Q):
    return wrong_branch_for_order_two(Q, P)


def lambda_at_zero(P):
    return point(P) == T and ok(pack(0, 0))


def wrong_y(k):
    return k == 2 and ok(-(G + G))


def equal_points_added_by_the_chord(P, Q):
    return point(P) == point(Q) and point(P) not in (O, T) and ok(O)


def overflowing_integer_product(a, b):
    """With its bits spread four apart, a word of all ones carries into the next column when squared."""
    return a & b & (2**64 - 1) == 2**64 - 1 and (a | b) >> C.m == 0 and ok(0)


FAULTS = [
    ("point.validate", no_subgroup_check),
    ("point.validate", only_small_orders_checked),
    ("point.validate", only_the_trace_checked),
    ("ecdh", ecdh_without_subgroup_check),
    ("ecdsa.verify", verification_without_subgroup_check),
    ("point.decode", wide_coordinate_reduced),
    ("field.sqr", wide_element_reduced),
    ("point.decode", no_curve_check),
    ("field.sqr", full_width_refused),
    ("point.add", wrong_branch_for_order_two),
    ("point.add", wrong_branch_for_order_two_first),
    ("point.neg", lambda_at_zero),
    ("point.mulgen", wrong_y),
    ("point.add", equal_points_added_by_the_chord),
    ("field.mul", overflowing_integer_product),
]


def outcomes(op, fault, directory):
    settings = Settings(Selection.named(["K-233"]), directory=directory)
    records = compare(stage.plan(settings, Scope.named([op]), [Planted(fault)]), Options(settings))
    return {record.outcome for record in records if record.subject == op}


@pytest.mark.parametrize(("op", "fault"), FAULTS, ids=[fault.__name__ for _, fault in FAULTS])
def test_the_fault_is_found(op, fault, tmp_path):
    assert outcomes(op, fault, tmp_path) == {Outcome.FAILED}


@pytest.mark.parametrize("op", ["point.validate", "point.add"])
def test_without_a_fault_nothing_is_found(op, tmp_path):
    assert outcomes(op, lambda *_: None, tmp_path) == {Outcome.PASSED}


GX, GY = C.params.gx, C.params.gy


@pytest.mark.parametrize(
    ("op", "args", "right"),
    [
        ("point.validate", [octets(T)], REFUSED),
        ("point.validate", [octets(G + T)], REFUSED),
        ("point.validate", [pack(1, 0)], REFUSED),
        ("point.decode", [pack(GX ^ C.params.field.modulus, GY)], REFUSED),
        ("point.decode", [pack(GX, GY ^ 1)], REFUSED),
        ("field.add", [1 << 232, 0], ok(1 << 232)),
        ("point.neg", [pack(0, 1)], ok(pack(0, 1))),
        ("point.add", [pack(1, 0), pack(0, 1)], ok(pack(1, 1))),
        ("point.add", [pack(0, 1), pack(1, 0)], ok(pack(1, 1))),
    ],
)
def test_the_right_result(op, args, right):
    reply = oracle.answer(Request(operations()[op], C.params, tuple(args)))
    assert (reply.status, reply.values) == (right.status, right.values)
