"""An adapter for `taucheck diff --target 'cmd:python3 diff/examples/adapter.py'`.

The first half stands in for your library: a little arithmetic on sect163k1. The second half is the adapter.
"""

import sys

M, F = 163, 1 << 163 | 0b11001001
A = B = 1
G = (0x2FE13C0537BBC11ACAA07D793DE4E6D5E5C94EEE8, 0x289070FB05D38FF58321F2E800536D538CCDAA3D9)
SIZE = 21


def element(a):
    if a >> M:
        raise ValueError("not an element")
    return a


def mul(a, b):
    c = 0
    for bit in f"{b:b}":
        c <<= 1
        c ^= (F if c >> M else 0) ^ (a if bit == "1" else 0)
    return c


def inv(a):
    if a == 0:
        raise ValueError("zero has no inverse")
    u, v, g, h = a, F, 1, 0
    while u != 1:
        if (shift := u.bit_length() - v.bit_length()) < 0:
            u, v, g, h, shift = v, u, h, g, -shift
        u, g = u ^ v << shift, g ^ h << shift
    return g


def add(P, Q):
    if P is None or Q is None:
        return P or Q
    (x1, y1), (x2, y2) = P, Q
    if x1 == x2 and y1 ^ y2 == x1:
        return None
    slope = x1 ^ mul(y1, inv(x1)) if P == Q else mul(y1 ^ y2, inv(x1 ^ x2))
    x3 = mul(slope, slope) ^ slope ^ x1 ^ x2 ^ A
    return x3, mul(slope, x1 ^ x3) ^ x3 ^ y1


def multiply(k, P):
    if k >> 8 * SIZE:
        raise ValueError("the scalar is too long")
    R = None
    for bit in f"{k:b}":
        R = add(R, R)
        R = add(R, P) if bit == "1" else R
    return R


def decode(octets):
    if octets == b"\x00":
        return None
    if octets[0] in (2, 3, 6, 7):
        raise NotImplementedError
    if octets[0] != 4 or len(octets) != 1 + 2 * SIZE:
        raise ValueError("bad encoding")
    x, y = (element(int.from_bytes(octets[i : i + SIZE], "big")) for i in (1, 1 + SIZE))
    if mul(y, y ^ x) != mul(mul(x, x), x ^ A) ^ B:
        raise ValueError("not on the curve")
    return x, y


def encode(P):
    return b"\x00" if P is None else b"\x04" + b"".join(c.to_bytes(SIZE, "big") for c in P)


# The adapter. It converts and calls; a check added here would hide the library's lack of it.


def read_element(text):
    return element(int(text, 16))


def read_point(text):
    return decode(bytes.fromhex(text))


OPERATIONS = {
    "field.mul": lambda a, b: f"{mul(read_element(a), read_element(b)):0{2 * SIZE}x}",
    "field.inv": lambda a: f"{inv(read_element(a)):0{2 * SIZE}x}",
    "point.add": lambda P, Q: encode(add(read_point(P), read_point(Q))).hex(),
    "point.mul": lambda k, P: encode(multiply(int(k, 16), read_point(P))).hex(),
    "point.mulgen": lambda k: encode(multiply(int(k, 16), G)).hex(),
}


def answer(op, curve, *args):
    if op not in OPERATIONS or curve not in ("sect163k1", "gf163"):
        return "unsupported"
    try:
        return f"ok {OPERATIONS[op](*args)}"
    except ValueError as refusal:
        return f"refused {refusal}"
    except NotImplementedError:
        return "unsupported"


for line in sys.stdin:
    print(answer(*line.split()), flush=True)  # taucheck waits for each reply
