"""The one place that imports SageMath, whether it is the upstream distribution or passagemath."""

import signal
import sys
from typing import Any, TypeAlias

# Sage's signal handlers turn Ctrl-C and alarms into its own exceptions; the harness keeps Python's.
# A session that loaded Sage before this module keeps Sage's.
_signals = () if "cysignals" in sys.modules else (signal.SIGINT, signal.SIGHUP, signal.SIGALRM)
_handlers = {number: signal.getsignal(number) for number in _signals}

try:
    import sage.all
except ImportError:
    import sage.all__sagemath_schemes  # noqa: F401

from sage.matrix.constructor import matrix  # noqa: E402
from sage.rings.finite_rings.finite_field_constructor import GF  # noqa: E402
from sage.rings.integer_ring import ZZ  # noqa: E402
from sage.rings.number_field.number_field import NumberField  # noqa: E402
from sage.rings.polynomial.polynomial_ring_constructor import PolynomialRing  # noqa: E402
from sage.rings.rational_field import QQ  # noqa: E402
from sage.schemes.elliptic_curves.constructor import EllipticCurve  # noqa: E402

for _number, _handler in _handlers.items():
    signal.signal(_number, _handler)

# Sage has no type annotations; these names say what an `Any` stands for.
Element: TypeAlias = Any
"""An element of a field, or of any ring of characteristic 2."""
Point: TypeAlias = Any
"""A point of a Sage elliptic curve."""

__all__ = ["GF", "QQ", "ZZ", "Element", "EllipticCurve", "NumberField", "Point", "PolynomialRing", "matrix"]
