"""What a tuple of coordinates means: as an input, by listing all that stand for a point; as an output, by
equations that hold only if it does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from taucheck.model.runtime import Element
from taucheck.proofs.formulas.group import Affine, Arithmetic

Values: TypeAlias = tuple[Element, ...]


@dataclass(frozen=True)
class Representation:
    name: str
    size: int
    finite: Callable[[Element, Element, Element], Values]
    """The coordinates of (x, v) with the scale z, where v is y, or λ if `uses_lambda`."""
    scale: int | None
    """Which coordinate is z. None if z is always 1."""
    infinity: Callable[[Element], Values] | None = None
    """The coordinates of infinity whose first is z."""
    uses_lambda: bool = False
    """Then T has no finite coordinates."""

    def embed(self, F: Arithmetic, P: Affine, z: Element) -> Values | None:
        """As z runs over the non-zero elements, this gives all that stands for P. None if nothing does."""
        if P is None:
            return self.infinity(z) if self.infinity else None
        x, v = P
        if self.uses_lambda:
            if F.is_zero(x):
                return None
            v = x + v * F.inverse(x)
        return self.finite(x, v, z * F.inverse(z) if self.scale is None else z)

    def denominator(self, values: Values) -> Element:
        return values[0] * 0 + 1 if self.scale is None else values[self.scale]

    def meaning(self, values: Values, P: Affine) -> tuple[Element, list[Element]] | None:
        """The values stand for P if the first of these is not zero and the rest are. None if they cannot."""
        if P is None:
            if self.infinity is None:
                return None
            return values[0], [v + w for v, w in zip(values, self.infinity(values[0]), strict=True)]
        (x, y), z = P, self.denominator(values)
        if not self.uses_lambda:
            return z, [v + w for v, w in zip(values, self.finite(x, y, z), strict=True)]
        # The second coordinate is linear in λ = (x² + y)/x. Its equation fails for x = 0, as y = √b ≠ 0.
        differences = [v + w for v, w in zip(values, self.finite(x, x * 0, z), strict=True)]
        differences[1] = values[1] * x + self.finite(x, x * x + y, z)[1]
        return z, differences

    def normalised(self, name: str) -> "Representation":
        return Representation(name, self.size, self.finite, None, None, self.uses_lambda)

    def pair(self, name: str) -> "Representation":
        """Normalised, and without the coordinate that is 1."""
        return Representation(name, 2, lambda x, v, z: self.finite(x, v, z)[:2], None, None, self.uses_lambda)


class _Chained(Representation):
    """λ-projective (X, L, Z, W) with X·W² = Z², so that Z = x·W²; the scale is W."""

    def meaning(self, values: Values, P: Affine) -> tuple[Element, list[Element]] | None:
        X, _, Z, W = values
        found = LAMBDA.meaning(values[:3], P)
        return found and (found[0], [*found[1], X * W * W + Z * Z])


class _UnitAbscissa(Representation):
    """An input only: the (Z, S) of (X, S, Z) with X = 1."""

    def embed(self, F: Arithmetic, P: Affine, z: Element) -> Values | None:
        if P is None or F.is_zero(P[0]):
            return None
        _, S, Z = self.finite(*P, F.inverse(P[0]))
        return Z, S


class _Flagged(Representation):
    """(x, y, 0), or (0, 0, 1) for infinity."""

    def meaning(self, values: Values, P: Affine) -> tuple[Element, list[Element]] | None:
        x, y, flag = values
        return super().meaning(values, P) if P else (flag, [x, y, flag + 1])


FLAGGED = _Flagged("affine", 3, lambda x, y, z: (x, y, z * 0), None, lambda z: (z * 0, z * 0, z * 0 + 1))
LD = Representation("López–Dahab", 3, lambda x, y, z: (x * z, y * z * z, z), 2, lambda z: (z, z * 0, z * 0))
AFFINE = LD.normalised("affine")
XY = LD.pair("affine")
KIM_KIM = Representation(
    "Kim–Kim", 4, lambda x, y, z: (x * z, y * z * z, z, z * z), 2, lambda z: (z, z * 0, z * 0, z * 0)
)
KIM_KIM_AFFINE = KIM_KIM.normalised("affine")
LAMBDA = Representation(
    "λ-projective", 3, lambda x, lam, z: (x * z, lam * z, z), 2, lambda z: (z, z, z * 0), uses_lambda=True
)
LAMBDA_AFFINE = LAMBDA.normalised("λ-affine")
X_LAMBDA = LAMBDA.pair("λ-affine")
CHAINED = _Chained(
    "chained λ", 4, lambda x, lam, w: (x * x * w * w, lam * x * w * w, x * w * w, w), 2, uses_lambda=True
)
MU4 = Representation(
    "μ₄",
    4,
    lambda x, y, z: (x * x * z, (x * x + y) * z, z, (x * x + y + x) * z),
    2,
    lambda z: (z, z, z * 0, z),
)
MU4_AFFINE = MU4.normalised("affine μ₄")
XS = Representation(
    "(x, s)", 3, lambda x, y, z: (x * z, (x * x + y) * z * z, z), 2, lambda z: (z, z * z, z * 0)
)
ZS = _UnitAbscissa("(x, s) with X = 1", 2, XS.finite, None, uses_lambda=True)
XZ = Representation("(X : Z)", 2, lambda x, _, z: (x * z, z), 1, lambda z: (z, z * 0))
X = Representation("x", 1, lambda x, _, __: (x,), None)
