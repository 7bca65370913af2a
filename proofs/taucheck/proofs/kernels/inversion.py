"""Runs the compiled inversion on exponents: elements are powers of the input; kernels act by contract."""

import struct
from collections.abc import Callable

from taucheck.impl.parameters import handle_symbol
from taucheck.proofs.machine.elf import Image
from taucheck.proofs.machine.executor import Machine, Path, Program, Summary
from taucheck.proofs.machine.memory import Region, Unsupported, Violation
from taucheck.proofs.machine.words import Graph, Value
from taucheck.spec.parameters import Field
from taucheck.spec.registry import BUILT_IN

CHAINS = ("tabled", "plain")
FIELD_STRUCT_BYTES = 128
"""How far into a `bec_field` to look for its plain chain."""


def table_powers(image: Image, field: Field) -> tuple[int, ...]:
    """The k of each table for a ↦ a^(2^k)."""
    symbol = image.symbol(f"powers_{field.identifier}")
    return struct.unpack(f"<{symbol.size // 2}H", image.read(symbol.address, symbol.size))


class _Run:
    def __init__(self, program: Program, field: Field, backend: str):
        self.program, self.field, self.backend, self.g = program, field, backend, Graph()
        self.exponents: dict[tuple[Value, ...], int] = {}
        self.tables: dict[Value, int] = {}

    def power(self, exponent: int) -> list[Value]:
        words = [self.g.input(f"a^{exponent:x}[{i}]") for i in range(self.field.words)]
        self.exponents[tuple(words)] = exponent
        return words

    def exponent_at(self, m: Machine, pointer: Value) -> int:
        found = self.exponents.get(tuple(m.memory.load(pointer, 8 * self.field.words)))
        if found is None:
            raise Violation("uses something that is not a power of its input")
        return found

    def kernel(self, exponent: Callable[[Machine], int]) -> Summary:
        return lambda m: m.memory.store(m.argument(0), 8 * self.field.words, self.power(exponent(m)))

    def squarings(self, m: Machine) -> int:
        if m.argument(1) not in self.tables:
            raise Violation("applies a matrix that is no table of squarings")
        return self.tables[m.argument(1)]

    def call(self, name: str, m: Machine, arguments: list[Value], summaries: dict[str, Summary]) -> Value:
        image = self.program.image
        at = {image.function(symbol).address: summary for symbol, summary in summaries.items()}
        result = m.call(image.function(name).address, arguments, at)
        if m.path.others:
            raise Unsupported("takes a path that depends on where its buffers lie")
        return result

    def handle(self) -> int:
        """The address of the `bec_field`."""
        return self.program.image.symbol(handle_symbol(self.field, self.backend)).address

    def invert(self, chain: str, in_place: bool) -> int:
        image, handle, powers = (
            self.program.image,
            self.handle(),
            table_powers(self.program.image, self.field),
        )

        def table(m: Machine) -> Value:
            index = m.known(self.g.field(m.argument(1), 0, 32), "asks for a table that")
            if m.argument(0) != handle or index >= len(powers):
                raise Violation("asks for a table that its field does not have")
            token = self.g.input(f"table {index}")
            self.tables[token] = powers[index]
            return token

        def operand(m: Machine, number: int) -> int:
            return self.exponent_at(m, m.argument(number))

        prefix = f"bec_{self.field.identifier}_{self.backend}_"
        summaries = {
            prefix + "mul": self.kernel(lambda m: operand(m, 1) + operand(m, 2)),
            prefix + "sqr": self.kernel(lambda m: operand(m, 1) << 1),
            prefix + "sqr4": self.kernel(lambda m: operand(m, 1) << 4),
            prefix + "linear": self.kernel(lambda m: operand(m, 2) << self.squarings(m)),
        }
        if any(symbol.name == "bec_power_matrix" for symbol in image.symbols):  # a small build has none
            summaries["bec_power_matrix"] = table
        m, span = self.program.machine(self.g, Path([])), range(8 * max(f.words for f in BUILT_IN.fields()))
        a = m.memory.add(Region("a", span, in_place, words=dict(enumerate(self.power(1)))))
        c = a if in_place else m.memory.add(Region("c", span, writable=True))
        if chain == "tabled":
            self.call("bec_fe_inv", m, [handle, c, a], summaries)
        else:
            steps = struct.pack("<Q", image.symbol(f"{chain}_{self.field.identifier}").address)
            offset = image.read(handle, FIELD_STRUCT_BYTES).find(steps)
            if offset < 0:
                raise Violation(f"has no {chain} chain in its field")
            self.call("bec_fe_inv_by_chain", m, [handle, c, a, handle + offset], summaries)
        return self.exponent_at(m, c)


def fault(program: Program, field: Field, backend: str, chain: str) -> str:
    """Why the inversion is wrong, or the empty string.

    The exponent is positive, so 0 goes to 0. Any other element is inverted if it is −1 modulo 2^m − 1.
    """
    for in_place in (False, True):
        exponent = _Run(program, field, backend).invert(chain, in_place)
        if (exponent + 1) % (2**field.m - 1):
            return f"{'in place, ' * in_place}it computes a^{exponent:#x}, which is not a^(2^{field.m} − 2)"
    return ""
