"""How a polynomial is stored."""

from dataclasses import dataclass

from taucheck.proofs.kernels.claims import Words
from taucheck.proofs.machine.lanes import reverse
from taucheck.proofs.machine.words import Graph, ones

ORDERS = ("little", "big", "gcm", "reflected")


@dataclass(frozen=True)
class Layout:
    """Limbs are little-endian integers. Limb i, counted from the least, has the weight z^(i·radix)."""

    bits: int
    """The polynomial's degree is below this."""
    order: str
    limb: int
    """The bits that a limb takes up."""
    radix: int
    limb_bits: int
    """How many of them may be set."""
    limbs: int
    offset: int = 0
    """In bytes, within its buffer."""

    @property
    def reflected(self) -> bool:
        """Whether the top bit of the top limb is the coefficient of z⁰."""
        return self.order in ("gcm", "reflected")

    @property
    def width(self) -> int:
        return self.radix * (self.limbs - 1) + self.limb

    @property
    def bytes(self) -> int:
        return self.limbs * self.limb // 8

    @property
    def extent(self) -> int:
        """The mask of its bytes in the buffer."""
        return ones(8 * self.bytes) << 8 * self.offset

    def _limbs(self) -> list[tuple[int, int]]:
        """From the least limb up: its first bit in the buffer, and the bits that it may set."""
        allowed = ones(self.bits) << (self.width - self.bits if self.reflected else 0)
        slots = range(self.limbs)[:: -1 if self.order in ("big", "gcm") else 1]
        return [
            (8 * self.offset + self.limb * slot, allowed >> self.radix * i & ones(self.limb_bits))
            for i, slot in enumerate(slots)
        ]

    @property
    def mask(self) -> int:
        """The bits of the buffer that it may set."""
        return sum(mask << start for start, mask in self._limbs())

    def read(self, g: Graph, buffer: Words, *, mirrored: bool = False) -> Words:
        """The polynomial's words; or if `mirrored`, those of the integer that a reflected layout stores."""
        words: Words = [0] * (self.width // 64 + 2)
        for i, (start, _) in enumerate(self._limbs()):
            limb, position = g.field(buffer[start // 64], start % 64, self.limb), self.radix * i
            if self.reflected and not mirrored:
                limb, position = reverse(g, limb, 1, self.limb), self.width - self.limb - position
            index, low = divmod(position, 64)
            words[index] = g.xor(words[index], g.shift(limb, low))
            words[index + 1] = g.xor(words[index + 1], g.shift(limb, low - 64))
        return words[: -(-self.width // 64)]

    def strays(self, g: Graph, buffer: Words) -> Words:
        """Words that are all 0 if the buffer sets no bit of this layout that it may not."""
        forbidden = self.extent ^ self.mask
        return [
            g.and_(word, mask) for i, word in enumerate(buffer) if (mask := forbidden >> 64 * i & ones(64))
        ]

    def __str__(self) -> str:
        parts = [f"of degree below {self.bits}"]
        if self.radix != self.limb:
            parts.append(
                f"in {self.limbs} limbs of radix {self.radix} that set at most {self.limb_bits} bits"
            )
        if self.order != "little":
            parts.append(f"in {self.order} order")
        return " ".join(parts)
