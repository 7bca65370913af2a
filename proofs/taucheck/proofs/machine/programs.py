"""Picks the instruction set for an image."""

from taucheck.proofs.machine.aarch64.program import AArch64
from taucheck.proofs.machine.elf import Image
from taucheck.proofs.machine.executor import Program
from taucheck.proofs.machine.relocations import AARCH64
from taucheck.proofs.machine.x86.program import X86


def program_of(image: Image) -> Program:
    return AArch64(image) if image.architecture == AARCH64 else X86(image)
