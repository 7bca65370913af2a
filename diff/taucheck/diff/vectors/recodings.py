"""What makes a recoding right, where more than one is, in terms that need only integer arithmetic.

These restate the catalogue's judges for readers of the exported files.
"""

from typing import Any

from taucheck.model.definitions import scalar
from taucheck.model.libbec.tau import ALPHA
from taucheck.model.tau import digits
from taucheck.spec.catalogue import Operation
from taucheck.spec.parameters import Curve

_WIDTH = 5


def conditions(op: Operation, curve: Curve) -> dict[str, Any]:
    """The keys that the operation's group gains."""
    m = curve.field.m
    match op.name:
        case "tau.reduce":
            return {"conditions": ["r0 + r1·λ ≡ k (mod n)", "5·(r0² + μ·r0·r1 + 2·r1²) < 3n"]}
        case "tau.recode":
            return {
                "conditions": [
                    "each digit is 0, 1 or −1, and the last is not 0",
                    "of two neighbouring digits, at least one is 0",
                    f"there are at most {m + 2} digits",
                    "Σ u[i]·λ^i ≡ k (mod n)",
                ]
            }
        case "tau.recode.regular":
            return _regular(-(-(m + 3) // (_WIDTH - 1)) + 1, digits.by_rounding(curve.mu, _WIDTH))
        case "scalar.recode":
            alpha = {u: pair for u, pair in ALPHA.items() if u > 0}
            return _regular(scalar.length(m), {u: (g, curve.mu * h) for u, (g, h) in alpha.items()})
    return {}


def _regular(length: int, alpha: dict[int, tuple[int, int]]) -> dict[str, Any]:
    return {
        "conditions": [
            f"there are {length} digits, each odd and between −15 and 15",
            "Σ α(u[i])·λ^(4i) ≡ k (mod n), where α(u) = g + h·λ for the [g, h] of digitSet; α(−u) = −α(u)",
        ],
        "digitSet": {str(u): list(pair) for u, pair in alpha.items()},
    }
