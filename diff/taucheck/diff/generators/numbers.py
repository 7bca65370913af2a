"""The families of elements, polynomials, scalars and digests. The first of each list is the typical one."""

from collections.abc import Iterable

from taucheck.diff.generators.families import Family, Source, drawn, listed
from taucheck.model import structures
from taucheck.spec import polynomials
from taucheck.spec.kinds import MAX_DIGITS
from taucheck.spec.parameters import Curve, Field

WORD = 64
_FULL = (1 << WORD) - 1
_WORDS = (0, _FULL, 1, 1 << 63, _FULL >> 1, _FULL - 1, _FULL >> 32, _FULL << 32 & _FULL, 7 << 61)
HUGE = 4096
"""Bits of the longest number sent. It is far past any buffer that is sized for a field."""


def ones(count: int) -> int:
    return (1 << count) - 1


def _stripes(period: int, width: int) -> int:
    return sum(1 << i for i in range(0, width, period))


def _scattered(source: Source, width: int) -> int:
    return sum({1 << source.below(width) for _ in range(2 + source.below(4))})


def _wordwise(source: Source, width: int) -> int:
    """Each word is empty, full, next to one of those, or random."""
    words = (source.pick(_WORDS) if source.below(4) < 3 else source.bits(WORD) for _ in range(0, width, WORD))
    return sum(word << WORD * i for i, word in enumerate(words)) & ones(width)


def _runs(source: Source, width: int) -> int:
    """Long runs of equal bits, along which carries travel."""
    value = 0
    for _ in range(2 + source.below(5)):
        value ^= ones(1 + source.below(width))
    return value


def _patterns(width: int) -> list[Family]:
    """What matters to code that holds `width` bits in words."""
    full, starts = ones(width), range(0, width, WORD)
    edges = [i for start in starts[1:] for i in (start, start - 1)]
    return [
        listed("top bit", [1 << width - 1, 1 << width - 1 | 1, full ^ full >> 3]),
        listed("all ones", [full, full - 1, full >> 1]),
        listed("bit at a word's edge", [1 << i for i in edges]),
        listed("full low words", [ones(start) for start in starts[1:]]),
        listed("one full word", [_FULL << start & full for start in starts]),
        listed("one empty word", [full & ~(_FULL << start) for start in starts]),
        listed("stripes", [_stripes(p, width) << shift & full for p in (2, 4, 3, 5, 8) for shift in (0, 1)]),
        drawn("sparse", lambda s: _scattered(s, width)),
        drawn("dense", lambda s: full ^ _scattered(s, width)),
        drawn("mixed words", lambda s: _wordwise(s, width)),
        drawn("long runs", lambda s: _runs(s, width)),
        drawn("short", lambda s: s.bits(1 + s.below(width))),
    ]


def _too_wide(width: int, more: Iterable[int] = ()) -> Family:
    """One bit too many; then what fills, and overflows, the last byte and the last word."""
    limits = (-(-width // unit) * unit for unit in (8, WORD, 2 * WORD))
    values = [1 << width, *more, *(v for top in limits for v in (ones(top), 1 << top | 1)), 1 << HUGE - 1 | 1]
    return listed("too wide", (value for value in values if value >> width), malformed=True)


def elements(field: Field) -> list[Family]:
    F, m, f = structures.field(field), field.m, field.modulus
    tail = f ^ 1 << m

    def of_trace(source: Source, trace: int) -> int:
        a = source.bits(m)
        return a if F.trace(F.element(a)) == trace else a ^ F.integer(F.trace_one)

    traced = [1 << i for i, trace in enumerate(polynomials.traces(f)) if trace and i]
    return [
        drawn("random", lambda s: s.bits(m)),
        listed("0", [0], essential=True),
        listed("1", [1], essential=True),
        listed("small", [a for a in (2, 3, 4, 7) if not a >> m]),
        *_patterns(m),
        listed("z^m, 1/z and √z", [tail, f >> 1, F.integer(F.z.sqrt())]),
        listed("square at the edge of reduction", [1 << (m + 1) // 2, 1 << m // 2, ones((m + 1) // 2)]),
        listed("a term of f, or a power of trace 1", [1 << e for e in field.exponents[1:]] + traced),
        drawn("trace 0", lambda s: of_trace(s, 0)),
        drawn("trace 1", lambda s: of_trace(s, 1)),
        listed("valid once reduced", [f ^ 2, f, f ^ 1, f ^ ones(m - 1)], malformed=True),
        _too_wide(m),
    ]


def wides(field: Field) -> list[Family]:
    m, f = field.m, field.modulus
    width = 2 * m - 1
    return [
        drawn("random", lambda s: s.bits(width)),
        listed("0", [0], essential=True),
        listed("next to z^m", [1 << m, ones(m), 1 << m - 1, 1 << m + 1, ones(width) ^ ones(m)]),
        listed("multiple of f", [f, f << m - 2, f ^ f << m - 2]),
        *_patterns(width),
        drawn("as many words as an element", lambda s: s.bits(min(WORD * field.words, width))),
        listed("folds twice", [1 << 2 * m - e + d for e in field.exponents[1:] if e > 1 for d in (0, -1)]),
        _too_wide(width, [f << m - 1]),
    ]


def counts(field: Field) -> list[Family]:
    m = field.m
    return [
        drawn("random", lambda s: s.below(m)),
        listed("0", [0], essential=True),
        listed("small", range(1, 9)),
        listed("next to m", [m, m - 1, m + 1, 2 * m, 2 * m - 1], essential=True),
        listed("step of an inversion chain", [m - 1 >> i for i in range(1, m.bit_length())]),
        listed("past a machine integer", [(1 << w) + d for w in (64, 32, 31, 63, 16, 8) for d in (1, 0, -1)]),
        listed("huge", [ones(HUGE), m << HUGE // 2]),
    ]


def _eigenvalue(curve: Curve) -> int | None:
    """The λ with τG = λG, from τ^m = r0 + r1·τ = 1. None for the rare n that this does not settle."""
    r0, r1 = 1, 0
    for _ in range(curve.field.m):
        r0, r1 = -2 * r1, r0 + curve.mu * r1
    return (1 - r0) * pow(r1, -1, curve.n) % curve.n if r1 % curve.n else None


def scalars(curve: Curve) -> list[Family]:
    n, h, t, m = curve.n, curve.h, curve.n.bit_length(), curve.field.m
    limit = 8 * curve.field.bytes
    families = [
        drawn("random", lambda s: 1 + s.bits(t + 8) % (n - 1)),
        *(
            listed(name, [value], essential=True)
            for name, value in {"0": 0, "1": 1, "n − 1": n - 1, "n": n, "n + 1": n + 1}.items()
        ),
        listed("2, 3 and 4", [2, 3, 4]),
        listed("edge of a window", [(1 << w) + d for w in range(3, 9) for d in (-1, 0, 1)]),
        # The last addition of a windowed method then meets an equal or an opposite point.
        listed(
            "near n",
            [n + sign * d for d in (2, 6, 14, 30, 3, 10, 18, 62) for sign in (-1, 1) if d <= n or sign > 0],
        ),
        listed("n/2", [(n + 1) // 2, (n - 1) // 2]),
        listed("multiple of n", [h * n, 2 * n, 2 * n + 1, 2 * n - 1, h * n - 1, h * n + 1, 3 * n]),
        listed("power of 2 near n", [1 << t - 1, 1 << t, ones(t - 1), ones(t), 1 << m, ones(m)]),
        listed(
            "short once halved", [pow((n + 1) // 2, e, n) * c % n for e in (t - 1, t, m) for c in (1, -1)]
        ),
        listed("longest that must be answered", [ones(limit), 1 << limit - 1, ones(limit) // n * n]),
        drawn("above n", lambda s: n + s.bits(limit) % max((1 << limit) - n, 1)),
        *(family for family in _patterns(t - 1) if family.name not in ("top bit", "all ones")),
        listed("too long", [1 << limit | 1, 1 << limit, 1 << WORD * curve.field.words | 1, n * n + 2]),
        listed("huge", [1 << HUGE - 1 | 1, ones(HUGE)]),
    ]
    if curve.koblitz and (l := _eigenvalue(curve)):
        short = [l, -l, l + 1, l - 1, l * l - 1, pow(l, m - 1, n), pow(l, m // 2, n) + 1]
        families.append(listed("short in base τ", [k % n for k in short]))
    return families


def integers(curve: Curve) -> list[Family]:
    """Signed numbers. The coordinates of a reduced element of Z[τ] have about m/2 bits."""
    m = curve.field.m
    half = m // 2

    def signed(value: int, source: Source) -> int:
        return -value if source.below(2) else value

    powers = (half, half + 1, half + 2, *range(WORD - 1, m, WORD), *range(WORD, m, WORD), m)
    return [
        drawn("random", lambda s: signed(s.bits(half), s)),
        listed("0", [0], essential=True),
        listed("±1", [-1, 1], essential=True),
        listed("small", [sign * k for k in (2, 3, 4, 5, 7, 8) for sign in (1, -1)]),
        listed("power of 2", [sign * (1 << e) + d for e in powers for sign, d in ((1, -1), (-1, 0), (1, 0))]),
        drawn("mixed words", lambda s: signed(_wordwise(s, half), s)),
        drawn("long runs", lambda s: signed(_runs(s, half), s)),
        drawn("as long as a scalar", lambda s: signed(s.bits(m - 1), s)),
        listed("huge", [1 << 2 * m, -(1 << HUGE - 1)]),
    ]


def digits(curve: Curve) -> list[Family]:
    m = curve.field.m

    def spaced(source: Source, w: int) -> tuple[int, ...]:
        """Odd digits below 2^(w−1), at least w places apart."""
        found: list[int] = []
        while len(found) < m:
            found += [0] * (w - 1 + source.below(3)) + [2 * source.below(1 << w - 1) + 1 - (1 << w - 1)]
        return tuple(found)

    return [
        drawn("non-adjacent", lambda s: spaced(s, 2)),
        listed("empty", [()], essential=True),
        listed("one digit", [(1,), (-1,), (0,), (3,)]),
        listed("zeros", [(0,) * m, (1, 0, 0), (0,) * m + (1,)]),
        listed("all equal", [(1,) * m, (-1,) * m, (1,) * MAX_DIGITS]),
        drawn("windowed", lambda s: spaced(s, 3 + s.below(4))),
    ]


def digests(curve: Curve) -> list[Family]:
    n, t, size = curve.n, curve.n.bit_length(), curve.order_bytes

    def sized(length: int) -> Family:
        return drawn(f"{length} bytes", lambda s: s.bits(8 * length).to_bytes(length))

    return [
        sized(32),
        listed("empty", [b""], essential=True),
        listed("zeros", [bytes(32), bytes(1), bytes(size + 1)]),
        listed("all ones", [b"\xff" * length for length in (size, size + 1, size - 1, 128)]),
        listed(
            "n once truncated", [leftmost(e, curve) for e in (n, n - 1, n + 1, 1, 1 << t - 1) if not e >> t]
        ),
        drawn("leading zeros", lambda s: bytes(2) + s.bits(8 * size).to_bytes(size)),
        drawn("as long as n", lambda s: s.bits(8 * size).to_bytes(size)),
        *map(sized, (20, 64, 1, 200)),
    ]


def leftmost(e: int, curve: Curve) -> bytes:
    """The digest that ECDSA truncates to e."""
    return (e << -curve.n.bit_length() % 8).to_bytes(curve.order_bytes)


def octets(field: Field) -> list[Family]:
    size = field.bytes
    return [
        drawn("random", lambda s: s.bits(8 * size).to_bytes(size)),
        listed("empty", [b""]),
        listed("constant", [fill * (size + d) for d in (0, 1, -1) for fill in (b"\x00", b"\xff")]),
    ]
