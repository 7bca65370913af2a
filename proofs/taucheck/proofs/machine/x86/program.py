"""Decodes x86-64 with iced, and looks each instruction up in the tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import iced_x86 as iced

from taucheck.proofs.machine.executor import Meaning, Path, Program
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import Graph
from taucheck.proofs.machine.x86 import avx512, gfni, scalar, vector
from taucheck.proofs.machine.x86.cpu import Cpu
from taucheck.proofs.machine.x86.operands import K0, REGISTERS, Mem, Operand, Reg, Vec, operand

VECTOR_TABLE = vector.TABLE | avx512.TABLE | gfni.TABLE

_MNEMONICS = {value: name.lower() for name, value in vars(iced.Mnemonic).items() if name.isupper()}
_MNEMONICS |= {iced.Mnemonic.SAL: "shl"}
_FLAGS = {
    getattr(iced.CpuidFeature, feature.upper()): flag
    for feature, flag in {
        **{name: name for name in ("ssse3", "sse4_1", "sse4_2", "avx", "avx2", "pclmulqdq", "vpclmulqdq")},
        **{name: name for name in ("bmi1", "bmi2", "adx", "movbe", "popcnt", "gfni", "avx512_vbmi2")},
        **{name: name for name in ("avx512f", "avx512vl", "avx512bw", "avx512dq")},
        "sse3": "pni",
        "lzcnt": "abm",
        "avx512_vbmi": "avx512vbmi",
    }.items()
}
"""The extensions of the modelled instructions, in the words of `/proc/cpuinfo`."""
_PREFIXES = bytes.fromhex("262e363e64656667f0f2f3")
_WITH_XMM0 = ("pblendvb", "blendvps", "blendvpd")

_formatter = iced.Formatter(iced.FormatterSyntax.INTEL)
_formatter.hex_prefix, _formatter.hex_suffix, _formatter.uppercase_hex = "0x", "", False
_formatter.show_branch_size = _formatter.branch_leading_zeros = _formatter.use_pseudo_ops = False
_formatter.space_after_operand_separator = True


class X86(Program):
    longest = 15

    def machine(self, graph: Graph, path: Path) -> Cpu:
        return Cpu(self, graph, path)

    def disassemble(self, code: bytes, address: int) -> tuple[int, str, Callable[[], Meaning]] | None:
        decoded = iced.Decoder(64, code, ip=address).decode()
        if decoded.is_invalid:
            return None
        self.extensions.update(_FLAGS[f] for f in decoded.cpuid_features() if f in _FLAGS)
        return decoded.len, _formatter.format(decoded), partial(_look_up, decoded, code)


def _look_up(decoded: Any, code: bytes) -> Meaning:
    name = _MNEMONICS[decoded.mnemonic]
    if name not in scalar.TABLE and name not in VECTOR_TABLE:
        raise Unsupported("is an instruction that is not modelled")
    if name == "nop":
        return scalar.nothing, ()
    operands = [operand(decoded, i) for i in range(decoded.op_count)]
    if decoded.is_string_instruction and decoded.has_rep_prefix:
        name = f"rep {name}"
    if _is_undefined(name, decoded, operands, code):
        raise Unsupported("is a form that is undefined, differs between makers, or is not modelled")
    if name in scalar.TABLE and not any(isinstance(o, Vec) for o in operands):
        return scalar.TABLE[name], tuple(operands)
    operands = [
        replace(o, alignment=vector.alignment(name, o)) if isinstance(o, Mem) else o for o in operands
    ]
    if name in _WITH_XMM0:
        operands.append(Vec(0, 128))
    into_mask = bool(operands) and isinstance(operands[0], Vec) and operands[0].number >= K0
    if into_mask or decoded.op_mask or name in avx512.SELECTING:
        mask = REGISTERS.get(decoded.op_mask)
        return avx512.with_mask(name, VECTOR_TABLE[name], mask, decoded.zeroing_masking), tuple(operands)
    return VECTOR_TABLE[name], tuple(operands)


def _is_undefined(name: str, decoded: Any, operands: list[Operand], code: bytes) -> bool:
    """Whether the manuals give this form no meaning, or not one and the same."""
    jumps = name[0] == "j" or name in ("call", "ret")
    if decoded.has_lock_prefix or (name == "ret" and operands):
        return True
    if decoded.has_repne_prefix and not jumps:  # on a jump it is bnd, which does nothing
        return True
    if decoded.has_rep_prefix and name != "ret" and not name.startswith("rep "):
        return True
    if jumps or name in ("push", "pop", "leave"):
        far = decoded.is_jmp_far_indirect or decoded.is_call_far_indirect
        return bool(far or 0x66 in code[: len(code) - len(code.lstrip(_PREFIXES))])
    return name in ("bswap", "movsxd") and isinstance(operands[0], Reg) and operands[0].bits == 16
