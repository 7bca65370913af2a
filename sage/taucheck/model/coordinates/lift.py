"""Between points and the raw coordinates of the line protocol, by the definition of each kind."""

from functools import lru_cache

from taucheck.model.coordinates.formulas import Coordinates
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve, Refused


def lift(kind_name: str, C: Curve, P: Point, z: Element) -> Coordinates | None:
    """P with the denominator z, or None if z is 0, or the kind cannot hold P or does not apply to C.

    Where the denominator has to be 0, z scales the other coordinates. `lds` gives a list of one point.
    """
    zero, finite, (x, y, _) = C.field.zero, not P.is_zero(), P
    if not z:
        return None
    match kind_name:
        case "ld" | "lds":
            return (x * z, y * z * z, z) if finite else (z, zero, zero)
        case "lambda" if finite:
            return (x * z, (x + y / x) * z, z) if x else (zero, z, zero)
        case "lambda":
            return z, z, zero
        case "lambda_affine":
            return (x, x + y / x) if finite and x else None
        case "mu4" if C.params.koblitz:
            return (x * x * z, (x * x + y) * z, z, (x * x + y + x) * z) if finite else (z, z, zero, z)
        case "xz":
            return (x * z, z) if finite else (z, zero)
    return None


@lru_cache(maxsize=1024)  # each argument is read once for every variant and target
def project(kind_name: str, C: Curve, raw: Coordinates) -> Point:
    """The point that `raw` stands for (for `xz`, one of the two). Raises `Refused` if there is none."""
    if kind_name == "lambda_affine":
        kind_name, raw = "lambda", (*raw, C.field.one)
    Z = raw[1] if kind_name == "xz" else raw[2]
    if not Z:
        P, Z = (C.T, raw[1]) if kind_name == "lambda" and not raw[0] else (C.O, raw[0])
    elif kind_name == "ld":
        P = C.point(raw[0] / Z, raw[1] / (Z * Z))
    elif kind_name == "lambda":
        P = C.point(raw[0] / Z, raw[0] * (raw[0] + raw[1]) / (Z * Z))
    elif kind_name == "mu4":
        P = C.point((raw[1] + raw[3]) / Z, (raw[0] + raw[1]) / Z)
    else:
        P = C.lift(raw[0] / Z)
    if lift(kind_name, C, P, Z) != tuple(raw):
        raise Refused("the coordinates are not those of a point of the curve")
    return P
