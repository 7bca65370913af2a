"""How an adapter is told a field or a curve: `NAME KNOWN_AS EXPONENTS [A B GX GY N H]`, in hexadecimal.

KNOWN_AS is a name under which the library may have code of its own, or `-`.
"""

from taucheck.spec.parameters import Curve, Domain, Field
from taucheck.spec.registry import BUILT_IN


def standard_name(domain: Domain) -> str:
    """A field is reached through one of its curves. What a user calls a curve means nothing to a library."""
    standard = (d for d in BUILT_IN.domains if isinstance(d, Curve) and domain in (d, d.field))
    return next((curve.name for curve in standard), "-")


def row(domain: Domain) -> str:
    words = [domain.name, standard_name(domain), ",".join(f"{e:x}" for e in domain.field.exponents)]
    if isinstance(domain, Curve):
        words += [f"{number:x}" for number in domain.numbers[1:]]
    return " ".join(words)


def parse(text: str) -> Domain:
    name, _, exponents, *numbers = text.split()
    field: Field = BUILT_IN.field_of(tuple(int(e, 16) for e in exponents.split(",")))
    if not numbers:
        return field
    a, b, gx, gy, n, h = (int(number, 16) for number in numbers)
    return BUILT_IN.get(name) or Curve(name, field, a, b, gx, gy, n, h)
