"""The meaning of the loads and stores, of either kind of register."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from taucheck.proofs.machine.aarch64.cpu import Cpu
from taucheck.proofs.machine.aarch64.operands import SP, Mem, Reg, Vec
from taucheck.proofs.machine.lanes import Words, join, split
from taucheck.proofs.machine.memory import Unsupported, Violation
from taucheck.proofs.machine.words import Value

CANARY = "__stack_chk_guard"


@contextmanager
def _address(
    cpu: Cpu, registers: Sequence[Reg | Vec], at: Mem | int, step: Reg | int | None
) -> Iterator[Value]:
    """The address. Its base register may be updated before the access (`[x0, #8]!`) or after (`[x0], #8`)."""
    if isinstance(at, int):
        yield at
        return
    g, base = cpu.g, cpu.read(at.base)
    if (at.write_back or step is not None) and any(
        isinstance(r, Reg) and r.number == at.base.number for r in registers
    ):
        raise Unsupported("transfers the register that it updates, which is unpredictable")
    if at.base.number == SP and cpu.mask(base, 15) != 0:
        raise Violation("uses a stack pointer that is not a multiple of 16")
    address = g.add(base, cpu.read(at.offset))
    if at.write_back:
        cpu.write(at.base, address)
    yield address
    if step is not None:
        cpu.write(at.base, g.add(base, cpu.read(step)))


def _size(register: Reg | Vec) -> int:
    return register.bits // 8 if isinstance(register, Reg) else register.size


def _load(cpu: Cpu, address: Value, size: int) -> Words:
    if size == 8 and isinstance(address, int) and cpu.program.image.imports.get(address) == CANARY:
        return [cpu.junk("the stack protector's canary")]
    return cpu.memory.load(address, size)


def load(
    size: int,
    is_signed: bool,
    cpu: Cpu,
    registers: Sequence[Reg | Vec],
    at: Mem | int,
    step: Reg | int | None = None,
) -> None:
    """Consecutive registers, each from `size` bytes or else from as many as it has."""
    if len(set(registers)) < len(registers):
        raise Unsupported("loads one register twice, which is unpredictable")
    size = size or _size(registers[0])
    with _address(cpu, registers, at, step) as address:
        for i, register in enumerate(registers):
            words = _load(cpu, cpu.g.add(address, i * size), size)
            cpu.put(register, [cpu.g.sign_extend(words[0], 8 * size)] if is_signed else words)


def store(
    size: int, cpu: Cpu, registers: Sequence[Reg | Vec], at: Mem, step: Reg | int | None = None
) -> None:
    size = size or _size(registers[0])
    with _address(cpu, registers, at, step) as address:
        for i, register in enumerate(registers):
            cpu.memory.store(cpu.g.add(address, i * size), size, cpu.words(register))


def load_interleaved(
    repeat: bool, cpu: Cpu, vectors: tuple[Vec, ...], at: Mem, step: Reg | int | None = None
) -> None:
    """Deal the elements out in turn. With `repeat`, each register takes one, into all of its lanes."""
    bits, count, n = vectors[0].bits, vectors[0].count, len(vectors)
    with _address(cpu, (), at, step) as address:
        total = n if repeat else n * count
        elements = split(cpu.g, cpu.memory.load(address, total * bits // 8), bits)[:total]
        for i, vector in enumerate(vectors):
            cpu.put_elements(vector, elements[i::n] * (count if repeat else 1))


def store_interleaved(cpu: Cpu, vectors: tuple[Vec, ...], at: Mem, step: Reg | int | None = None) -> None:
    elements = (element for row in zip(*map(cpu.elements, vectors), strict=True) for element in row)
    with _address(cpu, (), at, step) as address:
        cpu.memory.store(address, len(vectors) * vectors[0].size, join(cpu.g, elements, vectors[0].bits))


def _of(count: int, entry: Callable[..., None]) -> Callable[..., None]:
    """The entry for an instruction whose first `count` operands are its registers."""
    return lambda cpu, *operands: entry(cpu, operands[:count], *operands[count:])


_SIZES = {"": 0, "b": 1, "h": 2}
_SIGNED = {"sb": 1, "sh": 2, "sw": 4}

TABLE: dict[str, Callable[..., None]] = {
    **{
        f"ld{r}{suffix}": _of(1, partial(load, size, suffix in _SIGNED))
        for r in ("r", "ur")
        for suffix, size in (_SIZES | _SIGNED).items()
    },
    **{
        f"st{r}{suffix}": _of(1, partial(store, size)) for r in ("r", "ur") for suffix, size in _SIZES.items()
    },
    **dict.fromkeys(("ldp", "ldnp"), _of(2, partial(load, 0, False))),
    **dict.fromkeys(("stp", "stnp"), _of(2, partial(store, 0))),
    "ldpsw": _of(2, partial(load, 4, True)),
    "ld1": partial(load, 0, False),
    "st1": partial(store, 0),
    **{f"ld{n}": partial(load_interleaved, False) for n in "234"},
    **{f"ld{n}r": partial(load_interleaved, True) for n in "1234"},
    **{f"st{n}": store_interleaved for n in "234"},
}
