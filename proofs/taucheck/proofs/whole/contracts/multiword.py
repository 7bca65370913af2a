"""impl/src/multiword.h, for just the lengths that the library uses. B is 2^(64n)."""

from collections.abc import Callable
from typing import Any

from taucheck.proofs.machine.words import ONES, Value, ones
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.integers import Integer, W
from taucheck.proofs.whole.kinds import Bit, Bytes, Octets, Raw, Span, summed_up
from taucheck.proofs.whole.paths import Words, need
from taucheck.proofs.whole.run import Run

BY_SUBSTITUTION = "symbolic execution on exact integer polynomials"


def _sum(way: int, claim: str) -> Contract:
    def exact(run: Run, a: Words, b: Words) -> Integer:
        return run.integers.natural(a) + run.integers.natural(b) * way

    def holds(run: Run, a: Words, b: Words, n: int, c: Words, carry: Words) -> bool:
        return not (
            run.integers.natural(c) + run.integers.of(carry[0]) * (way * W**n) - exact(run, a, b)
        ).terms

    def reading(run: Run, a: Words, b: Words, n: int) -> Values:
        integers, value = run.integers, exact(run, a, b)
        return [integers.words(value, n), [integers.word(integers.floor(value, W**n) * way, 1)]]

    return Contract(
        claim,
        "oiipr",
        lambda _, n: [*[Raw(n)] * 3, Raw()],
        holds=holds,
        reading=reading,
        method=BY_SUBSTITUTION,
    )


def _modular(claim: str, roles: str, kinds: Callable[..., Any], value: Callable[..., Integer]) -> Contract:
    """The first argument is the output, which has the value modulo its size."""

    def holds(run: Run, *arguments: Any) -> bool:
        *given, c = arguments
        return (run.integers.natural(c) - value(run.integers, *given)).divisible(W ** len(c))

    def reading(run: Run, *given: Any) -> Values:
        publics = [each for each in given if isinstance(each, int)]
        return [run.integers.words(value(run.integers, *given), kinds(run, *publics)[0].count)]

    return Contract(claim, roles, kinds, holds=holds, reading=reading, method=BY_SUBSTITUTION)


class _Factor(Raw):
    """For k < 0 the code complements a and k, so then both are taken as complements of free words."""

    def any(self, run: Run) -> list[Value]:
        return [run.g.xor(word, ONES * run.bits.choose("k is negative")) for word in super().any(run)]


class _SignedWord(Raw):
    def any(self, run: Run) -> list[Value]:
        (negative,) = Bit().words(run, run.bits.choose("k is negative"))
        return [run.g.xor(run.bits.fresh("a factor", ones(63)), run.g.spread(negative))]


def _shifted(run: Run, a: Words, shift: int, n: int) -> Values:
    need(0 < shift < 64, "a shift is not from 1 to 63")
    below = [run.bits.field(a, 64 * i + shift, 64) for i in range(n - 1)]
    return [[*below, run.g.shift_signed(a[-1], shift)]]


def _read_shifted(run: Run, a: Words, shift: int, n: int) -> Values:
    return [run.integers.words(run.integers.floor(run.integers.signed(a), 1 << shift), n)]


def _big_endian(run: Run, span: Span, n: int) -> list[Value]:
    return run.bits.big_endian(span.octets(run, run.bits.number(span.length)), n)


def spelled(run: Run, octets: Words, n: int) -> list[Value]:
    """A caller needs to know of each word only that the same bytes give it again."""

    def named(word: Value) -> Value:
        if isinstance(word, int):
            return run.bits.hidden(word)
        return run.once(("spelled", word), lambda: run.bits.fresh("a decoded word", word.may))

    return list(map(named, run.bits.big_endian(octets, n)))


def decoded(run: Run, span: Span, n: int) -> list[Value]:
    """The words of the number that the bytes spell."""
    found: list[Value] = summed_up(
        run,
        f"{n} words",
        span,
        lambda: spelled(run, span.octets(run, run.bits.number(span.length)), n),
        lambda name: [run.g.input(f"{name}[{i}]") for i in range(n)],
    )
    return found


def encoded(run: Run, words: Words, length: int) -> list[Value]:
    return run.bits.octets(words, length)[::-1]


CONTRACTS = {
    "bec_mw_add": _sum(1, "c + B·carry = a + b"),
    "bec_mw_sub": _sum(-1, "c − B·borrow = a − b"),
    "bec_mw_mul": _modular(
        "c = a·b",
        "oiip",
        lambda _, n: [Raw(2 * n), Raw(n), Raw(n)],
        lambda z, a, b, _: z.natural(a) * z.natural(b),
    ),
    "bec_mw_addmul_low": _modular(
        "c becomes c + a·b modulo B",
        "uiipp",
        lambda _, count, n: [Raw(n), Raw(n), Raw(count)],
        lambda z, c, a, b, count, n: (
            z.residue(c) + z.residue(a) * (z.residue(b) if count == n else z.natural(b))
        ),
    ),
    "bec_mw_addmul_signed": _modular(
        "c becomes c + a·k modulo B, for a signed k",
        "uivp",
        lambda _, n: [Raw(n), _Factor(n), _SignedWord()],
        lambda z, c, a, k, _: z.residue(c) + z.residue(a) * z.signed(k),
    ),
    "bec_mw_shift_right": Contract(
        "c = ⌊a/2^shift⌋ for a signed a",
        "oiPp",
        lambda _, _s, n: [Raw(n)] * 2,
        _shifted,
        reading=_read_shifted,
    ),
    "bec_mw_select": Contract(
        "c = a if the bit is set, else b",
        "oviip",
        lambda _, n: [Raw(n), Bit(), Raw(n), Raw(n)],
        lambda _, bit, a, b, _n: [a if bit else b],
    ),
    "bec_mw_decode": Contract(
        "c is the number that at most 8n big-endian bytes spell",
        "opv",
        lambda _, n: [Raw(n), Bytes(spelled_out=8 * n + 1)],
        lambda run, n, span: [_big_endian(run, span, n)],
        reading=lambda run, n, span: [decoded(run, span, n)],
        requires=lambda run, n, span: run.bits.holds(run.g.less(span.length, 8 * n + 1)),
    ),
    "bec_mw_encode": Contract(
        "the bytes are the low ones of a, big-endian",
        "opi",
        lambda _, length: [Octets(length), Raw(-(-length // 8))],
        lambda run, length, a: [encoded(run, a, length)],
    ),
}
