"""The recodings of impl/src/tau.c and impl/src/multiply.c."""

from fractions import Fraction
from typing import Any

from taucheck.proofs.machine.words import ONES, Value, ones
from taucheck.proofs.scalars.ring import ONE, SIGN_SHIFT, TAU, DigitSet, Element, S
from taucheck.proofs.scalars.steps import STEP_BITS
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.contracts.multiword import BY_SUBSTITUTION
from taucheck.proofs.whole.contracts.scalar import Signed
from taucheck.proofs.whole.digits import binary, multiplier
from taucheck.proofs.whole.integers import Integer, W, exactly
from taucheck.proofs.whole.kinds import Array, Narrow, Natural, Octets, Raw, structure
from taucheck.proofs.whole.paths import Words, need
from taucheck.proofs.whole.points import Multiplier
from taucheck.proofs.whole.run import Run

_PAIR = Array(Signed(Raw(), 0), 2)


def _read_step(run: Run, r: tuple[Integer, Integer]) -> Values:
    """r′ = (r − α)·(1 − s)⁴/16, as s(1 − s) = 2."""
    in_range = all(x.within(-(2**STEP_BITS), 2**STEP_BITS) for x in r)
    need(in_range and run.integers.is_odd(r[0]), "r may be even, or out of a step's range")
    digit = run.digits.fresh(TAU)
    rest = (Multiplier(*r) + Multiplier.of(-1) * run.digits.value(TAU, digit)) * multiplier((ONE - S) ** 4)
    return [(exactly((rest.x - 16) * Fraction(1, 32)) * 2 + 1, exactly(rest.y * Fraction(1, 16))), digit]


class _AnyDigit(Array):
    def any(self, run: Run) -> tuple[Integer, Integer]:
        alpha = [*TAU.codes.values()][run.bits.choose("the digit", len(TAU.codes))]
        return Integer.of(alpha.x), Integer.of(alpha.y)


def _is_its_code(run: Run, r: Any, code: Value) -> bool:
    return TAU.codes.get(run.bits.number(code)) == Element(r[0].constant, r[1].constant)


def _read_last(run: Run, r: tuple[Integer, Integer]) -> Values:
    x, y = map(run.digits.reach, r)
    small = x < 8 and y < 8 and run.integers.is_odd(r[0])
    box = (Element(i, j) for i in range(-x, x + 1) for j in range(-y, y + 1) if i % 2)
    need(small and {*box} <= {*TAU.codes.values()}, "what is left after the last step need not be a digit")
    return [run.digits.fresh(TAU, Multiplier.of(*r))]


def _excess(run: Run, of: DigitSet, digits: Words, k: Integer) -> Integer:
    return run.points.residue(run.digits.total(of, digits) + Multiplier.of(-k))


def _recoded(run: Run, of: DigitSet, count: int, k: Integer) -> Values:
    digits = [run.digits.fresh(of) for _ in range(count)]
    run.points.relations.append(_excess(run, of, digits, k))
    return [digits]


def _recodes_odd(run: Run, count: int, k: Words, digits: Words) -> bool:
    bits, g, width = run.bits, run.g, run.library.base_width
    for i, digit in enumerate(digits):
        v = g.or_(bits.field(k, width * i + 1, width), (i == count - 1) << (width - 1))
        size = g.xor(g.shift(g.and_(digit, ones(width - 1)), 1), 1)
        value = g.select(g.bit(digit, SIGN_SHIFT), g.sub(0, size), size)
        stray = g.and_(digit, ONES ^ (ones(width - 1) | 1 << SIGN_SHIFT))
        if not bits.certain(bits.equal([value, stray], [g.sub(g.shift(v, 1), ones(width)), 0])):
            return False
    return True


def _read_odd(run: Run, count: int, words: Words) -> Values:
    """An odd k < 2^t is Σ (2bᵢ − 1)·2^i over the t bits of k/2 with the top one set."""
    k, width = run.integers.natural(words), run.library.base_width
    need(run.integers.is_odd(k) and k.within(0, 1 << width * count), "k may be even, or the digits too few")
    return _recoded(run, binary(width), count, k)


CONTRACTS = {
    "bec_tau_step": Contract("", "ur", lambda _: [_PAIR, Narrow(8)], reading=_read_step),
    "last_digit": Contract(
        "if r is a digit, returns it",
        "ir",
        lambda _: [_AnyDigit(_PAIR.kind, 2), Narrow(8)],
        holds=_is_its_code,
        reading=_read_last,
        leaf=True,
    ),
    "bec_tau_recode": Contract(
        "Σ α(digits[i])·τ^(4i) ≡ k modulo δ, for every k; nothing overflows, and the digits suffice",
        "oPiPp",
        lambda run, count, *_: [Octets(count), Natural(Raw(run.N), W**run.N)],
        holds=lambda run, _n, k, _m, _c, digits: not _excess(run, TAU, digits, k).terms,
        reading=lambda run, count, k, *_: _recoded(run, TAU, count, k),
        method=f"{BY_SUBSTITUTION}, with intervals",
    ),
    "recode_odd": Contract(
        "digit i is 2v − (2^width − 1), for window i of k/2 with the top bit set",
        "FoPi",
        lambda run, count: [Octets(count), structure(run)],
        holds=_recodes_odd,
        reading=_read_odd,
        leaf=True,
        method="symbolic execution; Z3 on bit-vectors",
    ),
}
