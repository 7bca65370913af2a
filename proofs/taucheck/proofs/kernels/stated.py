"""Turns one `[[kernel]]` of a contract file into a claim."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import combinations
from operator import or_

from taucheck.proofs.kernels import equations
from taucheck.proofs.kernels.claims import Argument, Buffer, Claim, Piece, Step
from taucheck.proofs.kernels.contract_file import Table
from taucheck.proofs.kernels.equations import LARGEST_EXACT_DEGREE
from taucheck.proofs.kernels.layouts import ORDERS, Layout
from taucheck.proofs.kernels.meanings import Element, Meaning, exact_bits
from taucheck.proofs.machine.calls import RETURNED_WORDS, VECTOR_REGISTERS, Passing
from taucheck.proofs.machine.relocations import AARCH64
from taucheck.proofs.machine.words import ONES, ones
from taucheck.spec.errors import quoted
from taucheck.spec.parameters import Field
from taucheck.spec.polynomials import parse_field

KERNEL_KEYS = (
    *("symbol", "poly", "args", "claim", "layout", "arg", "exact"),
    *("setup", "globals", "constant_time", "object"),
)
LAYOUT_KEYS = ("bits", "order", "align", "limb", "radix", "limb_bits", "bytes", "pass")
ARG_KEYS = (*LAYOUT_KEYS, "in", "offset", "aliases", "clobbered", "words")
MOST_ARGUMENTS = 16
LARGEST_BUFFER = 1 << 17
_ARGUMENT = re.compile(r"\s*([A-Za-z_]\w{0,63})\s*(?:\[\s*(\d{1,4})\s*\])?\s*", re.ASCII)


_field_of = lru_cache(parse_field)


def written_out(field: Field) -> str:
    return " + ".join({0: "1", 1: "z"}.get(e, f"z^{e}") for e in field.exponents)


def globals_of(kernel: Table) -> dict[str, int]:
    table, found = kernel.table("globals"), {}
    for name, value in table.values.items():
        if isinstance(value, str) and re.fullmatch(r"\s*0[xX][0-9a-fA-F_]{1,2000}\s*", value):
            value = int(value.strip()[2:].replace("_", "") or "0", 16)
        if not isinstance(value, int) or value < 0:
            raise table.bad(name, 'must be a number that is not negative, as in 2 or "0x200000000"')
        found[name] = int(value)
    return found


class Stated:
    """`function` gives the address of the symbol of a table."""

    def __init__(self, kernel: Table, architecture: str, function: Callable[[Table], int]):
        self.kernel, self.architecture = kernel.allow(KERNEL_KEYS), architecture
        self.layout, self.overrides = kernel.table("layout").allow(LAYOUT_KEYS), kernel.table("arg")
        self.field = self._field()
        self.exact = kernel.get("exact", bool, False)
        modulus = None if self.exact or not self.field else self.field.modulus
        with kernel.blaming("claim"):
            self.texts = [t.strip() for text in kernel.strings("claim") for t in text.split(";") if t.strip()]
            parsed = tuple(equations.parse(text, modulus) for text in self.texts)
        self.outputs = [equation.output for equation in parsed]
        self.inputs = list(dict.fromkeys(name for equation in parsed for name in equation.inputs))
        if not self.outputs or len(set(self.outputs)) < len(self.outputs):
            raise kernel.bad("claim", "must have one equation for each output")

        setup = [table.allow(("symbol", "args")) for table in kernel.tables("setup")]
        self.passed = {a[0] for table in (*setup, kernel) for a in self._args(table) if isinstance(a, tuple)}
        names = self._names()
        self.overrides.allow(names, "a name of args or of the claim")
        self.elements = {name: self._element(name, None) for name in self.inputs}
        for equation in parsed:
            bits = exact_bits(equation.terms, self.elements) if self.exact else None
            if bits and bits > LARGEST_EXACT_DEGREE:
                raise kernel.bad("claim", f"has a degree above the limit of {LARGEST_EXACT_DEGREE}")
            self.elements.setdefault(equation.output, self._element(equation.output, bits))
        self.buffers = {name: self._buffer(name) for name in names if "in" not in self._own(name).values}
        returned = self._returned()
        self._check_aliases()
        self.meaning = Meaning(parsed, self.elements, modulus)
        self.claim = Claim(
            self._statement(setup),
            self._arguments(kernel),
            self.meaning.results,
            others=tuple(self.buffers.values()),
            returned=returned,
            setup=tuple(Step(function(table), self._arguments(table)) for table in setup),
            inputs=self.meaning.inputs,
        )

    def _field(self) -> Field | None:
        kernel = self.kernel
        if "poly" not in kernel.values and kernel.get("exact", bool, False):
            return None
        poly = kernel.values.get("poly")
        exponents = [poly] if isinstance(poly, str) else kernel.get("poly", list)
        with kernel.blaming("poly"):
            return _field_of(",".join(map(str, exponents)))

    def _args(self, table: Table) -> list[int | tuple[str, int | None]]:
        found: list[int | tuple[str, int | None]] = []
        for entry in table.get("args", list):
            if type(entry) is int and -(1 << 63) <= entry <= ONES:
                found.append(entry)
            elif isinstance(entry, str) and (match := _ARGUMENT.fullmatch(entry)) and match[1] != "z":
                found.append((match[1], int(match[2]) if match[2] else None))
            else:
                wanted = "a name other than z, a word of one such as a[1], or a 64-bit integer"
                raise table.bad("args", f"has {quoted(str(entry))}, which is not {wanted}")
        if len(found) > MOST_ARGUMENTS:
            raise table.bad("args", f"has more than the limit of {MOST_ARGUMENTS}")
        return found

    def _own(self, name: str) -> Table:
        return self.overrides.table(name).allow(ARG_KEYS)

    def _keys(self, name: str, key: str) -> Table:
        """The table that gives a name this key. Of `layout`, a context takes only the alignment."""
        own, is_element = self._own(name), name in self.inputs or name in self.outputs
        return (
            self.layout
            if key not in own.values and key in self.layout.values and (is_element or key == "align")
            else own
        )

    def _words(self, name: str) -> list[int | str]:
        own = self._own(name)
        words = own.get("words", list, [])
        if not all(isinstance(w, str) or (type(w) is int and -(1 << 63) <= w <= ONES) for w in words):
            raise own.bad("words", "must list 64-bit integers, and names for their addresses")
        return words

    def _names(self) -> list[str]:
        """Those that are passed or pointed to, and those of the claim."""
        pending = sorted(self.passed)
        while pending:
            targets = {word for word in self._words(pending.pop()) if isinstance(word, str)}
            pending += targets - self.passed
            self.passed |= targets
        return list(dict.fromkeys([*self.outputs, *self.inputs, *sorted(self.passed)]))

    def _number(self, name: str, key: str, default: int | None, allowed: range | tuple[int, ...]) -> int:
        return self._keys(name, key).number(key, default, allowed)

    def _element(self, name: str, exact: int | None) -> Element:
        """`exact` is the length of an exact result, which only the name's own `bits` can change."""
        own, sizes = self._own(name), range(1, LARGEST_EXACT_DEGREE + 1)
        degree = self.field.m if self.field else None
        bits = own.number("bits", exact, sizes) if exact else self._number(name, "bits", degree, sizes)
        order = self._keys(name, "order").word("order", ORDERS)
        limb = self._number(name, "limb", 8 if order in ("big", "gcm") else 64, (8, 16, 32, 64))
        radix = self._number(name, "radix", limb, range(1, limb + 1))
        limb_bits = self._number(name, "limb_bits", radix, range(radix, limb + 1))
        least = max(1, -(-(bits - limb_bits) // radix) + 1) * limb // 8
        size = self._number(name, "bytes", least, range(least, LARGEST_EXACT_DEGREE + 1))
        offset = own.number("offset", 0, range(LARGEST_BUFFER))
        for key, value in (("bytes", size), ("offset", offset)):
            if 8 * value % limb:
                raise self._keys(name, key).bad(key, f"must be a multiple of the limb's {limb // 8} bytes")
        layout = Layout(bits, order, limb, radix, limb_bits, 8 * size // limb, offset)
        if layout.reflected and radix != limb:
            raise self._keys(name, "radix").bad("radix", f"does not go with the order {order}")
        home = own.get("in", str, name).strip()
        if "in" in own.values and (
            home not in self.passed or name in self.passed or "in" in self._own(home).values
        ):
            raise own.bad("in", f"must name a buffer that is passed, and {name} must not be passed itself")
        return Element(home, layout)

    def _passing(self, name: str) -> Passing:
        keys = self._keys(name, "pass")
        pieces = [
            a
            for t in (self.kernel, *self.kernel.tables("setup"))
            for a in self._args(t)
            if isinstance(a, tuple) and a[0] == name and a[1] is not None
        ]
        if "pass" not in keys.values and (pieces or name not in self.passed):
            return Passing.VALUE
        passing = Passing(keys.word("pass", tuple(map(str, Passing))))
        if pieces and passing is not Passing.VALUE:
            raise keys.bad("pass", f"must be value, since args has a word of {name}")
        return passing

    def _buffer(self, name: str) -> Buffer:
        own, words, passing = self._own(name), self._words(name), self._passing(name)
        held = {n: e.layout for n, e in self.elements.items() if e.buffer == name}
        inputs, outputs = ([held[n] for n in held if n in side] for side in (self.inputs, self.outputs))
        size = max(8 * len(words), 0, *(layout.offset + layout.bytes for layout in held.values()))
        if name not in self.elements:
            if not size and "bytes" not in own.values:
                raise self.kernel.bad(
                    "args",
                    f"has {quoted(name)}, which the claim does not use; a context needs arg.{name}.bytes",
                )
            own.allow(("bytes", "align", "words", "pass"), "a key of a context")
            size = own.number("bytes", size, range(max(size, 1), LARGEST_BUFFER + 1))
        if name not in self.passed and inputs:
            raise self.kernel.bad("claim", f"uses {quoted(name)}, which is not among args")
        for side in (
            [layout.extent for layout in inputs] + [ones(64 * len(words))],
            [o.extent for o in outputs],
        ):
            if any(x & y for x, y in combinations(side, 2)):
                raise self.overrides.bad(name, "holds inputs, or outputs, that overlap")

        # What the contract does not describe may be anything. A narrow integer is extended to 32 bits.
        described = reduce(or_, (layout.extent for layout in inputs), ones(64 * len(words)))
        described |= ones(32) ^ ones(8 * size) if passing is Passing.VALUE and size < 4 else 0
        mask = reduce(or_, (layout.mask for layout in inputs), ~described)
        count, is_context = -(-size // 8), name not in self.elements
        writable = (
            bool(outputs) or own.get("clobbered", bool, False) or (is_context and passing is Passing.POINTER)
        )
        if passing is not Passing.POINTER:
            self._check_registers(name, passing, count, writable)
        return Buffer(
            name,
            tuple(mask >> 64 * i & ONES for i in range(count)),
            output=writable,
            aliases=tuple(own.strings("aliases", [])),
            alignment=self._number(name, "align", 8, (1, 2, 4, 8, 16, 32, 64)),
            updated=writable and (bool(inputs) or is_context),
            size=size,
            passing=passing,
            constants={i: word & ONES for i, word in enumerate(words) if isinstance(word, int)},
            pointers={i: word for i, word in enumerate(words) if isinstance(word, str)},
        )

    def _check_registers(self, name: str, passing: Passing, count: int, writable: bool) -> None:
        keys, arm = self._keys(name, "pass"), self.architecture == AARCH64
        if writable and name in self.passed:
            raise keys.bad(
                "pass", f"makes {name} a copy, which cannot be an output; leave a result out of args"
            )
        if passing is Passing.VECTOR and count > (2 if arm else 8):
            raise keys.bad("pass", f"puts {name} in a vector register, which is too small")
        if any(isinstance(word, str) for word in self._words(name)):
            raise keys.bad("pass", "does not go with addresses in words; list them in args")

    def _returned(self) -> Buffer | None:
        """The output that is not passed."""
        names = [name for name in self.buffers if name not in self.passed]
        if len(names) > 1:
            raise self.kernel.bad("args", f"lacks {' and '.join(names)}, and only one output can be returned")
        for name in names:
            buffer = self.buffers[name]
            if buffer.passing is not Passing.VECTOR:
                passing = Passing.POINTER if buffer.words > RETURNED_WORDS else Passing.VALUE
                self.buffers[name] = replace(buffer, passing=passing)
            return self.buffers[name]
        return None

    def _check_aliases(self) -> None:
        pointed = [b for b in self.buffers.values() if b.passing is Passing.POINTER and b.name in self.passed]
        plain = [b.name for b in pointed if not b.output]
        for b in self.buffers.values():
            for target in b.pointers.values():
                if target not in (each.name for each in pointed):
                    raise self._own(b.name).bad("words", f"has {quoted(target)}, which is not a buffer")
            if b.aliases and not (b in pointed and b.name in self.outputs and set(b.aliases) <= set(plain)):
                reason = "belongs to an output, and lists inputs that are only read; all must be pointers"
                raise self._own(b.name).bad("aliases", reason)

    def _arguments(self, table: Table) -> tuple[Argument, ...]:
        found: list[Argument] = []
        for entry in self._args(table):
            if isinstance(entry, int):
                found.append(entry)
                continue
            buffer, index = self.buffers[entry[0]], entry[1]
            if index is not None and index >= buffer.words:
                raise table.bad("args", f"has {buffer.name}[{index}], but that has {buffer.words} words")
            large = index is None and buffer.passing is Passing.VALUE and buffer.words > RETURNED_WORDS
            if large and self.architecture == AARCH64:
                raise table.bad(
                    "args", f"has {buffer.name} by value; AArch64 passes a pointer to a clobbered copy"
                )
            found.append(buffer if index is None else Piece(buffer, index))
        if sum(isinstance(a, Buffer) and a.passing is Passing.VECTOR for a in found) > VECTOR_REGISTERS:
            raise table.bad("args", f"has more than {VECTOR_REGISTERS} vectors")
        return tuple(found)

    def _statement(self, setup: list[Table]) -> str:
        def call(table: Table) -> str:
            return f"{table.get('symbol', str).strip()}({', '.join(map(str, table.get('args', list)))})"

        alike: dict[str, list[str]] = {}
        for name, element in self.elements.items():
            alike.setdefault(str(element.layout), []).append(name)
        ring = f"modulo {written_out(self.field)}" if self.field and not self.exact else "in GF(2)[z]"
        buffers = self.buffers.values()
        parts = [
            f"{' and '.join(self.texts)} {ring}",
            *(f"{', '.join(names)} {layout}" for layout, names in alike.items()),
            f"called as {', then '.join(map(call, [*setup, self.kernel]))}",
            *(f"{b.name} begins {self._words(b.name)}" for b in buffers if self._words(b.name)),
            *(f"{b.name} aligned to {b.alignment}" for b in buffers if b.alignment > 8),
            *(f"{name} = {value:#x}" for name, value in globals_of(self.kernel).items()),
        ]
        shared = [f"{b.name} may be {' or '.join(b.aliases)}" for b in buffers if b.aliases]
        return "; ".join([*parts, *(shared or ["with separate buffers"])])
