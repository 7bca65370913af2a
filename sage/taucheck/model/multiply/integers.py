"""Integer multiplication with 32 × 32-bit products and 64-bit sums: Fong et al. (2003), section 2.2.

`steps` counts what their Example 2.2 does.
"""

from collections import Counter
from collections.abc import Callable

from taucheck.model.fields.words import Words, join, split
from taucheck.model.structures import Curve


def _sum(steps: Counter[str], *terms: int | None) -> int:
    """In one 64-bit register. A term that is None is known to be zero, and is not added."""
    present = [term for term in terms if term is not None]
    steps["additions"] += len(present) - 1
    assert sum(present) < 2**64
    return sum(present)


def operand_scanning(x: Words, y: Words, steps: Counter[str]) -> Words:
    """On 32-bit digits: Algorithm 14.12 of Menezes et al. (1996)."""
    t = len(x)
    w = [0] * (2 * t)
    for i in range(t):
        carry = None
        for j in range(t):
            carry, w[i + j] = divmod(_sum(steps, x[j] * y[i], carry, w[i + j] if i else None), 2**32)
            steps.update(("multiplications", "shifts"))
        w[i + t] = carry or 0
    return w


def _column(x: Words, y: Words, k: int) -> list[int]:
    return [x[i] * y[k - i] for i in range(len(x)) if 0 <= k - i < len(y)]


def product_scanning(x: Words, y: Words, steps: Counter[str]) -> Words:
    """On 28-bit fragments, so that a whole column is summed without a carry."""
    w, carry = [], None
    for k in range(2 * len(x) - 1):
        products = _column(x, y, k)
        carry, fragment = divmod(_sum(steps, carry, *products), 2**28)
        steps.update(multiplications=len(products), shifts=1)
        w.append(fragment)
    return [*w, carry or 0]


def classical(x: Words, y: Words, steps: Counter[str]) -> Words:
    """Product scanning on 32-bit digits. A column's low and high halves are summed apart."""
    w, low = [], 0
    for k in range(2 * len(x)):
        products = _column(x, y, k)
        steps["multiplications"] += len(products)
        carry, digit = divmod(_sum(steps, low, *(p % 2**32 for p in products)), 2**32)
        low = _sum(steps, carry, *(p >> 32 for p in products))
        w.append(digit)
    return w


def _multiply(
    method: Callable[[Words, Words, Counter[str]], Words], bits: int, C: Curve, a: int, b: int
) -> int:
    t = -(-64 * C.field.params.words // bits)
    return join(method(split(a, t, bits), split(b, t, bits), Counter()), bits)


def mul_sse2_operands(C: Curve, a: int, b: int) -> int:
    return _multiply(operand_scanning, 32, C, a, b)


def mul_sse2_products(C: Curve, a: int, b: int) -> int:
    return _multiply(product_scanning, 28, C, a, b)


def mul_classical(C: Curve, a: int, b: int) -> int:
    return _multiply(classical, 32, C, a, b)
