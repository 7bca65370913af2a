"""The right results on the inputs that expose faults which other libraries have shipped. `taucheck mutate`
plants those faults in libbec."""

import pytest

from taucheck.model import encoding, oracle, structures
from taucheck.spec.catalogue import operations
from taucheck.spec.protocol import Reply, Request, Status

C = structures.curve("K-233")
G, T, SIZE = C.G, C.T, C.params.field.bytes
GX, GY = C.params.gx, C.params.gy
REFUSED = Reply(Status.REFUSED)


def ok(value):
    return Reply(Status.OK, (value,))


def octets(P):
    return encoding.encode(C, P)


def pack(x, y):
    return b"\x04" + x.to_bytes(SIZE) + y.to_bytes(SIZE)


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
