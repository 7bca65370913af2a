"""What each function of `bec.h` must do. A definition takes its inputs, and gives its outputs or refuses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from taucheck.proofs.machine.words import PUBLIC, Value
from taucheck.proofs.whole.contract import Values
from taucheck.proofs.whole.contracts import der, keys
from taucheck.proofs.whole.contracts.curve import chord_and_tangent
from taucheck.proofs.whole.contracts.field import HALFTRACE
from taucheck.proofs.whole.contracts.keys import Status
from taucheck.proofs.whole.contracts.multiword import decoded, encoded, spelled
from taucheck.proofs.whole.coordinates import Affine, affine, finite, is_member
from taucheck.proofs.whole.elements import ONE, Polynomial
from taucheck.proofs.whole.integers import Integer
from taucheck.proofs.whole.kinds import Span
from taucheck.proofs.whole.parameters import (
    BytesIn,
    BytesOut,
    DerInteger,
    ElementIn,
    ElementOut,
    Form,
    Parameter,
    PointIn,
    PointOut,
    Random,
    Refused,
    SizedOut,
    unless,
)
from taucheck.proofs.whole.paths import need
from taucheck.proofs.whole.points import GENERATOR, Point
from taucheck.proofs.whole.run import Run

SEQUENCE, LONG_FORM = 0x30, 0x80


@dataclass(frozen=True)
class Function:
    """Its first parameter is the curve, and its result is a status."""

    claim: str
    parameters: Sequence[Callable[[Run, str], Parameter]]
    definition: Callable[..., Values]


def _field_size(run: Run) -> int:
    return run.field.bytes


def _scalar_size(run: Run) -> int:
    return run.curve.order_bytes


def _signature_size(run: Run) -> int:
    return 2 * run.curve.order_bytes


# Elements.


def _element(run: Run, span: Span, skip: int = 0) -> Polynomial:
    words = decoded(run, Span(span.region, skip, run.field.bytes), run.N)
    unless(run.elements.is_reduced(words), Status.RANGE)
    found: Polynomial = run.elements.read(words)
    return found


def _quotient(run: Run, a: Polynomial, b: Polynomial) -> Values:
    unless(not run.elements.is_zero(b), Status.DIVISION_BY_ZERO)
    return [a * run.elements.inverse(b)]


def _root(run: Run, c: Polynomial, low_bit: int) -> Polynomial:
    """Of t² + t = c, if it has one."""
    either = run.elements.apply(HALFTRACE, c)
    root: Polynomial = either + (run.elements.low_bit(either) ^ low_bit)
    return root


def _solve(run: Run, c: Polynomial) -> Values:
    unless(not run.elements.trace(c), Status.NO_ROOT)
    return [_root(run, c, 0)]


def _operation(claim: str, count: int, definition: Callable[..., Values]) -> Function:
    return Function(claim, [ElementOut, *[ElementIn] * count], definition)


# Points.


def _ratio(run: Run, P: tuple[Polynomial, Polynomial]) -> Polynomial:
    """y/x, or 0 for x = 0."""
    inverse: Polynomial = run.elements.inverse(P[0])
    return P[1] * inverse


def _beta(run: Run, x: Polynomial) -> Polynomial:
    """The point is on the curve if (y/x)² + y/x is this."""
    inverse: Polynomial = run.elements.inverse(x)
    beta: Polynomial = x + run.points.a + run.points.b * inverse * inverse
    return beta


def _decode(run: Run, span: Span) -> Values:
    """SEC 1, section 2.3.4, and the hybrid form of X9.62."""
    bits, size = run.bits, run.field.bytes
    unless(not bits.holds(run.g.is_zero(span.length)), Status.ENCODING)
    given, lengths = [*span.octets(run, 1), span.length], {0: 1, 2: 1 + size, 3: 1 + size}
    lengths |= dict.fromkeys((4, 6, 7), 1 + 2 * size)
    first = next((row[0] for row in lengths.items() if bits.holds(bits.equal(given, row))), None)
    if first is None:
        raise Refused(Status.ENCODING)
    if first == 0:
        return [None]
    x = _element(run, span, 1)
    if first >= 4:
        y = _element(run, span, 1 + size)
    else:
        y = run.points.c**2 if run.elements.is_zero(x) else x * _root(run, _beta(run, x), first % 2)
    unless(run.points.is_on_curve(x, y), Status.NOT_ON_CURVE)
    unless(first < 6 or run.elements.low_bit(_ratio(run, (x, y))) == first % 2, Status.ENCODING)
    return [(x, y)]


def _encode(run: Run, P: Affine, form: int) -> Values:
    """SEC 1, section 2.3.3."""
    if P is None:
        return [[[0]]]
    first = form if form == 4 else form + run.elements.low_bit(_ratio(run, P))
    return [[[first], P[0]] if form == 2 else [[first], *P]]


def _member(run: Run, P: Affine) -> Point:
    unless(is_member(run, P), Status.NOT_IN_SUBGROUP)
    return Point() if P is None else finite(run.points.of_xy(*P))


def _key(run: Run, P: Affine) -> Point:
    unless(P is not None, Status.INFINITY)
    return _member(run, P)


class MemberIn(PointIn):
    def read(self) -> Any:
        return _member(self.run, super().read())


class KeyIn(PointIn):
    def read(self) -> Any:
        return _key(self.run, super().read())


def _number(run: Run, span: Span) -> Integer:
    return run.integers.natural(decoded(run, span, run.N))


def _scalar(run: Run, span: Span) -> Integer:
    unless(run.bits.holds(run.g.less(span.length, run.field.bytes + 1)), Status.LENGTH)
    return _number(run, span)


# Keys and signatures.


def _private(run: Run, span: Span) -> Integer:
    unless(run.residues.is_key(d := _number(run, span)), Status.RANGE)
    return d.modulo(run.curve.n)  # as a step reads it, where the top word's weight is above n


def _leftmost_bits(run: Run, span: Span) -> Integer:
    size = run.curve.order_bytes
    if run.bits.holds(run.g.less(span.length, size)):
        return _number(run, span).modulo(run.curve.n)
    whole = _number(run, Span(span.region, 0, size))
    return run.integers.floor(whole, 1 << 8 * size - run.curve.n.bit_length()).modulo(run.curve.n)


def _dstu_message(run: Run, span: Span) -> Any:
    h = run.elements.read(keys.dstu_digest(run, span))
    return ONE if run.elements.is_zero(h) else h


def _generate(run: Run, _: Value) -> Values:
    need(len(draws := run.logged("draws")) == 1, "it does not draw one key")
    ((status, d),) = draws
    unless(not status, status)
    return [[encoded(run, run.residues.words(d), run.curve.order_bytes)], affine(run, d * GENERATOR)]


def _sign(scheme: keys.Scheme, run: Run, *arguments: Any) -> Values:
    signings = run.logged("signings")
    need(
        [given for given, _, _ in signings] == [(scheme, *arguments)],
        "it does not sign that digest with that key",
    )
    ((_, status, octets),) = signings
    unless(not status, status)
    return [[octets]]


def _halves(run: Run, span: Span, status: Status) -> list[list[Value]]:
    size = run.curve.order_bytes
    halves = [decoded(run, Span(span.region, skip, size), run.N) for skip in (0, size)]
    unless(all(run.residues.is_key(run.integers.natural(half)) for half in halves), status)
    return halves


def _verify_ecdsa(run: Run, Q: Point, e: Integer, signature: Span) -> Values:
    """SEC 1, section 4.1.4. Infinity gives 0, which r is not."""
    Z, halves = run.residues, _halves(run, signature, Status.SIGNATURE)
    r, s = map(run.integers.natural, halves)
    R = Z.product(e, Z.inverse(s)) * GENERATOR + Z.product(r, Z.inverse(s)) * Q
    unless(run.bits.holds(run.bits.equal(Z.words(keys.ecdsa_r(run, R)), halves[0])), Status.SIGNATURE)
    return []


def _verify_dstu(run: Run, Q: Point, h: Polynomial, signature: Span) -> Values:
    halves = _halves(run, signature, Status.SIGNATURE)
    r, s = map(run.integers.natural, halves)
    unless(
        run.bits.holds(run.bits.equal(keys.dstu_r(run, h, s * GENERATOR + r * Q), halves[0])),
        Status.SIGNATURE,
    )
    return []


def _dstu_compress(run: Run, P: Affine) -> Values:
    _key(run, P)
    assert P
    return [[P[0] + (run.elements.low_bit(P[0]) ^ run.elements.trace(_ratio(run, P)))]]


def _dstu_decompress(run: Run, c: Polynomial) -> Values:
    F = run.elements
    x = c + (F.trace(c) ^ F.trace(run.points.a))
    root = F.apply(HALFTRACE, _beta(run, x))
    P = x, x * (root + (F.trace(root) ^ F.low_bit(c)))
    unless(run.points.is_on_curve(*P), Status.NOT_ON_CURVE)
    _key(run, P)
    return [P]


def _to_der(run: Run, signature: Span) -> Values:
    size = run.curve.order_bytes
    _halves(run, signature, Status.RANGE)
    halves = (signature.octets(run, size, skip) for skip in (0, size))
    r, s = (DerInteger(digits, der.encoded_length(run, digits)) for digits in halves)
    body = run.g.add(r.length, s.length)
    short = run.bits.holds(run.g.less(body, LONG_FORM))
    return [[[SEQUENCE, body] if short else [SEQUENCE, LONG_FORM | 1, body], r, s]]


def _from_der(run: Run, span: Span) -> Values:
    """No signature has so long a body that its length would take more than one byte."""
    bits, g, halves = run.bits, run.g, list[list[Value]]()
    unless(not bits.holds(g.less(span.length, 3)), Status.ENCODING)
    tag, first, second = span.octets(run, 3)
    short = bits.holds(g.less(first, LONG_FORM))
    unless(
        short or bits.holds(bits.equal([first, g.less(second, LONG_FORM)], [LONG_FORM | 1, 0])),
        Status.ENCODING,
    )
    offset, left = (2, first) if short else (3, second)
    unless(bits.holds(bits.equal([tag, span.length], [SEQUENCE, g.add(offset, left)])), Status.ENCODING)
    at: Value = offset
    for _ in range(2):
        digits, length = der.taken(run, Span(span.region, at, left), run.curve.order_bytes)
        unless(not bits.holds(g.is_zero(length)), Status.ENCODING)
        halves.append(digits)
        at, left = g.add(at, length), g.sub(left, length)
    unless(bits.holds(g.is_zero(left)), Status.ENCODING)
    for digits in halves:
        unless(run.residues.is_key(run.integers.natural(spelled(run, digits, run.N))), Status.RANGE)
    return [halves]


_SCALAR = partial(BytesIn, parse=_scalar)
_PRIVATE = partial(BytesIn, exactly=_scalar_size, parse=_private)
_SIGNATURE = partial(BytesIn, exactly=_signature_size)
_ELEMENT = partial(BytesIn, exactly=_field_size, parse=_element)
_DIGEST, _DSTU_DIGEST = partial(BytesIn, parse=_leftmost_bits), partial(BytesIn, parse=_dstu_message)
_ELEMENT_OUT, _SIGNATURE_OUT = (
    partial(BytesOut, exactly=_field_size),
    partial(BytesOut, exactly=_signature_size),
)
_NONCE = "with the first nonce from the generator that gives r, s ≠ 0"

FUNCTIONS = {
    # These two come first, since the others take the tags of their types from them.
    "bec_element_decode": Function(
        "c is the element that the bytes spell", [ElementOut, _ELEMENT], lambda _, c: [c]
    ),
    "bec_point_decode": Function(
        "P is the point that the bytes encode by SEC 1 or X9.62, and any other bytes are refused",
        [PointOut, partial(BytesIn, first_is_public=True)],
        _decode,
    ),
    "bec_element_encode": Function("the bytes spell a", [_ELEMENT_OUT, ElementIn], lambda _, a: [[a]]),
    "bec_element_add": _operation("c = a + b", 2, lambda _, a, b: [a + b]),
    "bec_element_mul": _operation("c = a·b", 2, lambda _, a, b: [a * b]),
    "bec_element_sqr": _operation("c = a²", 1, lambda _, a: [a * a]),
    "bec_element_sqrt": _operation("c² = a", 1, lambda run, a: [run.elements.root(a)]),
    "bec_element_div": _operation("c = a/b", 2, _quotient),
    "bec_element_inv": _operation("c = 1/a", 1, lambda run, a: _quotient(run, ONE, a)),
    "bec_element_trace": _operation("c = Tr(a)", 1, lambda run, a: [Polynomial.of(run.elements.trace(a))]),
    "bec_element_halftrace": _operation("c = H(a)", 1, lambda run, a: [run.elements.apply(HALFTRACE, a)]),
    "bec_element_solve": _operation("c² + c = a, with bit 0 clear", 1, _solve),
    "bec_point_encode": Function(
        "the bytes encode P in the form asked for", [SizedOut, PointIn, Form], _encode
    ),
    "bec_point_validate": Function("accepts just the finite points of the subgroup", [KeyIn], lambda *_: []),
    "bec_point_negate": Function("R = −P", [PointOut, PointIn], lambda _, P: [P and (P[0], P[0] + P[1])]),
    "bec_point_add": Function(
        "R = P + Q", [PointOut, PointIn, PointIn], lambda run, P, Q: [chord_and_tangent(run, P, Q)]
    ),
    "bec_point_mul": Function(
        "R = kP", [PointOut, _SCALAR, MemberIn], lambda run, k, P: [affine(run, k * P)]
    ),
    "bec_point_mulgen": Function("R = kG", [PointOut, _SCALAR], lambda run, k: [affine(run, k * GENERATOR)]),
    "bec_point_mul2": Function(
        "R = kG + lQ",
        [PointOut, _SCALAR, _SCALAR, MemberIn],
        lambda run, k, j, Q: [affine(run, k * GENERATOR + j * Q)],
    ),
    "bec_generate_key": Function(
        "d is the generator's first number from 1 to n − 1, and the public key is dG",
        [partial(BytesOut, exactly=_scalar_size), PointOut, Random],
        _generate,
    ),
    "bec_public_key": Function(
        "the public key is dG", [PointOut, _PRIVATE], lambda run, d: [affine(run, d * GENERATOR)]
    ),
    "bec_curve_generator": Function("gives G", [PointOut], lambda run: [run.points.generator]),
    "bec_curve_order": Function(
        "the bytes spell n",
        [partial(BytesOut, exactly=_scalar_size)],
        lambda run: [[run.curve.n.to_bytes(run.curve.order_bytes)]],
    ),
    "bec_curve_cofactor": Function(
        "the bytes spell h", [_ELEMENT_OUT], lambda run: [[run.curve.h.to_bytes(run.field.bytes)]]
    ),
    "bec_ecdh": Function(
        "the secret is x(dQ)",
        [_ELEMENT_OUT, _PRIVATE, KeyIn],
        lambda run, d, Q: [[keys.abscissa(run, d * Q)]],
    ),
    "bec_ecdh_cofactor": Function(
        "the secret is x(hdQ)",
        [_ELEMENT_OUT, _PRIVATE, KeyIn],
        lambda run, d, Q: [[keys.abscissa(run, d * run.curve.h * Q)]],
    ),
    "bec_ecdsa_sign": Function(
        f"signs by ECDSA, {_NONCE}", [_SIGNATURE_OUT, _PRIVATE, _DIGEST, Random], partial(_sign, keys.ECDSA)
    ),
    "bec_ecdsa_verify": Function(
        "accepts just the valid ECDSA signatures", [KeyIn, _DIGEST, _SIGNATURE], _verify_ecdsa
    ),
    "bec_dstu_sign": Function(
        f"signs by DSTU 4145, {_NONCE}",
        [_SIGNATURE_OUT, _PRIVATE, _DSTU_DIGEST, Random],
        partial(_sign, keys.DSTU),
    ),
    "bec_dstu_verify": Function(
        "accepts just the valid DSTU 4145 signatures", [KeyIn, _DSTU_DIGEST, _SIGNATURE], _verify_dstu
    ),
    "bec_dstu_compress": Function(
        "the bytes spell x with bit 0 replaced by Tr(y/x)", [_ELEMENT_OUT, PointIn], _dstu_compress
    ),
    "bec_dstu_decompress": Function(
        "gives the valid key with Tr(x) = Tr(a) whose compressed form the bytes are",
        [PointOut, _ELEMENT],
        _dstu_decompress,
    ),
    "bec_signature_to_der_vartime": Function(
        "writes the signature in DER", [SizedOut, partial(_SIGNATURE, taint=PUBLIC)], _to_der
    ),
    "bec_signature_from_der_vartime": Function(
        "reads a signature in DER, and refuses any other bytes",
        [_SIGNATURE_OUT, partial(BytesIn, taint=PUBLIC)],
        _from_der,
    ),
}

GETTERS: dict[str, tuple[str, Callable[[Run], int | str]]] = {
    "bec_field_size": ("returns the bytes of an element", _field_size),
    "bec_scalar_size": ("returns the bytes of n", _scalar_size),
    "bec_curve_name": ("returns the curve's name", lambda run: run.curve.name),
    "bec_curve_oid": ("returns the curve's OID", lambda run: run.curve.oid or ""),
    "bec_curve_backend_name": ("returns the backend's name", lambda run: run.library.backend.name),
}
"""For a null curve they give 0 or the empty string."""
