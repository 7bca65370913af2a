"""Drawing secrets, and signing with them: the steps in impl/src/api."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from taucheck.proofs.machine.memory import Region
from taucheck.proofs.machine.words import ONES, PUBLIC, Value, Word, ones
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.contracts.multiword import encoded, spelled
from taucheck.proofs.whole.coordinates import affine
from taucheck.proofs.whole.elements import ZERO, Polynomial
from taucheck.proofs.whole.integers import Integer, unknown
from taucheck.proofs.whole.kinds import (
    Block,
    Bytes,
    Kind,
    Narrow,
    Octets,
    Raw,
    Span,
    element,
    residue,
    structure,
    summed_up,
)
from taucheck.proofs.whole.paths import Words, need
from taucheck.proofs.whole.points import GENERATOR, Point
from taucheck.proofs.whole.run import Run


class Status(IntEnum):
    """`bec_status`"""

    OK = 0
    RANGE = 2
    ENCODING = 3
    NOT_ON_CURVE = 4
    NOT_IN_SUBGROUP = 5
    INFINITY = 6
    DIVISION_BY_ZERO = 7
    NO_ROOT = 8
    ARGUMENT = 9
    LENGTH = 10
    RANDOM = 11
    SIGNATURE = 12


STATUS = Narrow(32, public=True)
_OUTCOMES = Status.OK, Status.RANDOM, Status.ARGUMENT
LEAST_TRIES = 128
FILL = 1 << 40
"""Stands for the address of a caller's generator."""


def generate(run: Run, source: object, out: Value, length: Value) -> None:
    """A call of a generator, which fails or writes any bytes."""
    count, calls = run.machine.known(length, "asks for a count of bytes that"), run.logged("generator")
    need(
        count == run.curve.order_bytes,
        f"it asks the generator for {count} bytes, and n has {run.curve.order_bytes}",
    )
    failed, kind = run.bits.choose(("the generator fails", len(calls))), Octets(count)
    error = run.g.input("the generator's error", ones(32), PUBLIC)
    run.bits.assume(run.g.is_zero(error), 0)
    octets = kind.any(run)
    kind.store(run, out, kind.words(run, octets))
    octets[0] = run.g.and_(octets[0], ones((run.curve.n.bit_length() - 1) % 8 + 1))
    run.log("generator", (source, None if failed else run.integers.natural(spelled(run, octets, run.N))))
    run.machine.return_(STATUS.words(run, error if failed else 0)[0])


class Generator(Kind):
    """A `bec_random *`. To a caller that only hands it on, it is a public word."""

    def any(self, run: Run) -> Value:
        if not (case := run.bits.choose("the generator", 3)):
            return 0
        words = [FILL if case == 1 else 0, run.bits.fresh("the context", taint=PUBLIC)]
        return run.memory.add(Region("random", range(16), writable=False, words=dict(enumerate(words))))

    def words(self, run: Run, value: Value) -> list[Value]:
        return [value]

    def value(self, run: Run, words: Words) -> Value:
        need(words[0] is callers_generator(run), "the generator is not the caller's")
        return words[0]


def callers_generator(run: Run) -> Value:
    return run.g.input("random", taint=PUBLIC)


def _draws(run: Run, status: int, _: int, random: Value, k: Words, result: int) -> bool:
    calls = run.logged("generator")
    fill, context = run.memory.load(random, 16) if isinstance(random, Word) else (FILL, "the system")
    if status or not fill:
        return not calls and result == (status or Status.ARGUMENT)
    need(
        calls and all(source == context for source, _ in calls), "it does not ask the generator it was given"
    )
    *refused, last = (candidate for _, candidate in calls)
    need(all(each and not run.residues.is_key(each) for each in refused), "it passes over a good candidate")
    if last and run.residues.is_key(last):
        return result == Status.OK and run.integers.natural(k) == last
    return result == Status.RANDOM and (last is None or len(calls) >= LEAST_TRIES)


def _read_draw(run: Run, status: int, *_: Value) -> Values:
    k = unknown(1, run.curve.n - 1)
    if not status:
        status = _OUTCOMES[run.bits.choose(("the draw", len(run.logged("draws"))), len(_OUTCOMES))]
        run.log("draws", (status, k))
    return [[] if status else run.integers.words(k, run.N), int(status)]


def abscissa(run: Run, R: Point) -> Polynomial:
    """0 for infinity."""
    return (affine(run, R) or [ZERO])[0]


def ecdsa_r(run: Run, R: Point) -> Integer:
    return run.residues.least(run.integers.natural(run.elements.words(abscissa(run, R))))


def dstu_r(run: Run, h: Polynomial, R: Point) -> list[Value]:
    kept = ones(run.curve.n.bit_length() - 1)
    return [
        run.g.and_(word, kept >> 64 * i & ONES)
        for i, word in enumerate(run.elements.words(h * abscissa(run, R)))
    ]


def _ecdsa(run: Run, d: Integer, e: Integer, k: Integer) -> tuple[Words, Integer]:
    Z, r = run.residues, ecdsa_r(run, k * GENERATOR)
    return Z.words(r), Z.product(e + Z.product(r, d), Z.inverse(k))


def _dstu(run: Run, d: Integer, h: Polynomial, e: Integer) -> tuple[Words, Integer]:
    r = dstu_r(run, h, e * GENERATOR)
    return r, e + run.residues.product(d, run.integers.natural(r))


def _signature(run: Run) -> Block:
    return Block(2 * run.curve.order_bytes)


@dataclass(frozen=True)
class Scheme:
    claim: str
    message: Callable[[Run], Kind]
    halves: Callable[..., tuple[Words, Integer]]

    def signature(self, run: Run, *arguments: Hashable) -> list[Value] | None:
        """To a caller it is just a function of the key, the message and the nonce. None if r or s is 0."""
        if run.bits.choose((self.claim, *arguments)):
            return None
        return run.once((self.claim, *arguments), lambda: _signature(run).any(run))

    @property
    def contract(self) -> Contract:
        def effect(run: Run, *arguments: Any) -> Values:
            r, s = self.halves(run, *arguments)
            halves = r, run.residues.words(s)
            usable = all(run.residues.is_key(run.integers.natural(half)) for half in halves)
            octets = [octet for half in halves for octet in encoded(run, half, run.curve.order_bytes)]
            return [Octets(len(octets)).words(run, octets), Status.OK if usable else Status.RANDOM]

        def reading(run: Run, *arguments: Any) -> Values:
            found = self.signature(run, *arguments)
            return [found, 0] if found else [_signature(run).any(run), int(Status.RANDOM)]

        def kinds(run: Run) -> list[Kind]:
            return [_signature(run), residue(run), self.message(run), residue(run), STATUS]

        return Contract(f"{self.claim}; fails exactly if one is 0", "Coiiir", kinds, effect, reading=reading)


ECDSA = Scheme("r = x(kG) mod n and s = (e + r·d)/k mod n", residue, _ecdsa)
DSTU = Scheme("r = h·x(eG) cut to one bit fewer than n has, and s = e + d·r mod n", element, _dstu)


SIGNERS = {"ecdsa_sign_with": ECDSA, "dstu_sign_with": DSTU}


def _scheme(run: Run, signer: int) -> Scheme:
    need((name := run.library.names.get(signer)) in SIGNERS, "its signer has no contract")
    return SIGNERS[str(name)]


def _signs(run: Run, signer: int, d: Integer, message: Any, _: Value, words: Words, result: int) -> bool:
    draws, scheme = run.logged("draws"), _scheme(run, signer)
    need(draws, "it draws no nonce")
    *refused, (status, k) = draws
    need(
        not any(s or scheme.signature(run, d, message, j) for s, j in refused), "it passes over a good nonce"
    )
    if status:
        return bool(result == status)
    if signature := scheme.signature(run, d, message, k):
        return result == Status.OK and Raw().same(run, words, signature)
    return result == Status.RANDOM and len(draws) >= LEAST_TRIES


def _read_signing(run: Run, signer: int, *arguments: Any) -> Values:
    status = _OUTCOMES[run.bits.choose(("the signing", len(run.logged("signings"))), len(_OUTCOMES))]
    words = _signature(run).any(run)
    run.log(
        "signings", ((_scheme(run, signer), *arguments), status, run.bits.octets(words, _signature(run).size))
    )
    return [words, int(status)]


class _HandedOn(Generator):
    def any(self, run: Run) -> Value:
        return callers_generator(run)


def _signing_kinds(run: Run, signer: int) -> list[Kind]:
    return [_signature(run), residue(run), _scheme(run, signer).message(run), _HandedOn(), STATUS]


def _little_endian(run: Run, span: Span) -> list[Value]:
    words = run.bits.big_endian(span.octets(run, run.bits.count(span.length, run.field.bytes))[::-1], run.N)
    return list(map(run.g.and_, words, run.elements.masks))


def dstu_digest(run: Run, span: Span) -> list[Value]:
    def token(name: str) -> list[Value]:
        return [run.g.input(f"{name}[{i}]", mask) for i, mask in enumerate(run.elements.masks)]

    found: list[Value] = summed_up(run, "the digest", span, lambda: _little_endian(run, span), token)
    return found


CONTRACTS = {
    "bec_scalar_draw": Contract(
        "k is the first of the generator's numbers, each with as many bits as n, that is from 1 to n − 1;"
        f" fails only if the generator does, or after {LEAST_TRIES} of them",
        "Ppovr",
        lambda run, *_: [structure(run), Generator(), STATUS],
        requires=lambda run, status, curve, _: status or curve == run.library.handles["C"],
        holds=_draws,
        reading=_read_draw,
    ),
    **{name: scheme.contract for name, scheme in SIGNERS.items()},
    "bec_sign_with_nonce": Contract(
        f"signs with the first nonce that gives r, s ≠ 0; fails only if a draw does, or after {LEAST_TRIES}",
        "Cpoiivr",
        _signing_kinds,
        holds=_signs,
        reading=_read_signing,
    ),
    "dstu_digest": Contract(
        "h is the low m bits of the digest, read little-endian, for every length",
        "Fov",
        lambda run: [structure(run), Bytes(spelled_out=run.field.bytes + 1)],
        lambda run, span: [_little_endian(run, span)],
        reading=lambda run, span: [dstu_digest(run, span)],
    ),
    "bec_wipe_stack": Contract("changes nothing that its caller can see", "p", lambda *_: [], lambda *_: []),
}
