"""What each relocation of an object writes, as the two processors' ELF supplements define it."""

from elftools.elf.enums import ENUM_RELOC_TYPE_AARCH64, ENUM_RELOC_TYPE_x64

X86_64, AARCH64 = "x86-64", "AArch64"
PAGE = 4096
GOT = "_GLOBAL_OFFSET_TABLE_"

_NAMES = {
    X86_64: {number: name for name, number in ENUM_RELOC_TYPE_x64.items()}
    | {41: "R_X86_64_GOTPCRELX", 42: "R_X86_64_REX_GOTPCRELX"},
    AARCH64: {number: name for name, number in ENUM_RELOC_TYPE_AARCH64.items()}
    | {
        0: "R_AARCH64_NONE",
        309: "R_AARCH64_GOT_LD_PREL19",
        299: "R_AARCH64_LDST128_ABS_LO12_NC",
        313: "R_AARCH64_LD64_GOTPAGE_LO15",
    },
}
POINTERS = ("R_X86_64_64", "R_AARCH64_ABS64")
_X86_GOT = ("R_X86_64_GOTPCREL", "R_X86_64_GOTPCRELX", "R_X86_64_REX_GOTPCRELX")
_AARCH64_GOT = tuple(
    f"R_AARCH64_{kind}" for kind in ("ADR_GOT_PAGE", "LD64_GOT_LO12_NC", "LD64_GOTPAGE_LO15", "GOT_LD_PREL19")
)
THROUGH_GOT = _X86_GOT + _AARCH64_GOT
"""Their target is the symbol's slot in the global offset table."""

_DATA = {
    **dict.fromkeys(POINTERS, (8, False)),
    **dict.fromkeys(("R_X86_64_32", "R_X86_64_32S", "R_AARCH64_ABS32"), (4, False)),
    **dict.fromkeys(("R_X86_64_PC64", "R_AARCH64_PREL64"), (8, True)),
    **dict.fromkeys(("R_X86_64_PC32", "R_X86_64_PLT32", "R_AARCH64_PREL32", *_X86_GOT), (4, True)),
}
"""The size, and whether the value counts from its own place."""
_BRANCHES = {
    **dict.fromkeys(("CALL26", "JUMP26"), (0, 26)),
    **dict.fromkeys(("CONDBR19", "LD_PREL_LO19", "GOT_LD_PREL19"), (5, 19)),
    "TSTBR14": (5, 14),
}
"""The lowest bit and the width of a distance in instructions."""
_IN_PAGE = {f"LDST{8 * size}_ABS_LO12_NC": size for size in (1, 2, 4, 8, 16)}
_IN_PAGE |= {"ADD_ABS_LO12_NC": 1, "LD64_GOT_LO12_NC": 8}
"""The unit of an offset within a page."""
_QUARTERS = {f"MOVW_UABS_G{i}{'_NC' if i < 3 else ''}": 16 * i for i in range(4)}


def name(architecture: str, number: int) -> str:
    return _NAMES[architecture].get(number) or f"unknown (type {number})"


def apply(kind: str, before: bytes, place: int, target: int, addend: int, got: int) -> bytes | None:
    """The bytes to write at `place`, which begins with `before`. None if that is not modelled."""
    if kind.endswith("_NONE"):
        return b""
    if kind in _DATA:
        size, relative = _DATA[kind]
        value = target + addend - (place if relative else 0)
        if size == 4 and value >> 31 not in (0, -1):
            return None
        return value.to_bytes(size, "little", signed=size == 4 or value < 0)
    if kind in _AARCH64_GOT and addend:
        return None
    fields = _fields(kind.removeprefix("R_AARCH64_"), place, target + addend, got)
    word = int.from_bytes(before, "little")
    for low, bits, value in fields:
        mask = ((1 << bits) - 1) << low
        word = word & ~mask | value << low & mask
    return word.to_bytes(4, "little") if fields else None


def _fields(kind: str, place: int, target: int, got: int) -> list[tuple[int, int, int]]:
    """The lowest bit, width and value of each field of an instruction; none if the target cannot fit."""
    if kind in _BRANCHES:
        low, bits = _BRANCHES[kind]
        distance, rest = divmod(target - place, 4)
        return [(low, bits, distance)] if not rest and distance >> bits - 1 in (0, -1) else []
    if kind in ("ADR_PREL_LO21", "ADR_PREL_PG_HI21", "ADR_GOT_PAGE"):
        distance = target - place if kind == "ADR_PREL_LO21" else target // PAGE - place // PAGE
        return [(29, 2, distance), (5, 19, distance >> 2)] if distance >> 20 in (0, -1) else []
    if kind in _IN_PAGE and target % _IN_PAGE[kind] == 0:
        return [(10, 12, target % PAGE // _IN_PAGE[kind])]
    if kind == "LD64_GOTPAGE_LO15" and target - got < 8 << 12:
        return [(10, 12, (target - got) // 8)]
    return [(5, 16, target >> _QUARTERS[kind])] if kind in _QUARTERS else []
