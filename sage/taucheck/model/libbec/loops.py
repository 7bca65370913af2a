"""impl/src/template/loops.h: the inner loops of the constant-time multiplications.

Both table methods cut their digits into parts of equal length, the lowest first, and sum each part by itself.
The C has a part in each lane. Tables are computed in λ-coordinates. On a Koblitz curve, which has μ ≠ 0, the
entries are then (Z, S) and the sums (X, S, Z). On another they are (x, λ) and (X, L, Z).
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from operator import mul
from typing import TypeAlias

from taucheck.model.libbec import tau
from taucheck.model.libbec.formulas import (
    Coordinates,
    Element,
    ladder_step,
    lambda_add,
    lambda_add_mixed,
    lambda_double,
    lambda_from_affine,
    xs_add_mixed_a0,
    xs_add_mixed_a1,
    xs_to_lambda,
)
from taucheck.model.libbec.observation import observe

Table: TypeAlias = Sequence[Coordinates]
"""Entry j is the point of the digit 2j + 1."""

LADDER_BLOCK = 8


def fe_inv(a: Element) -> Element:
    """As in libbec, 0 gives 0."""
    return 1 / a if a else a


def base_width(m: int) -> int:
    return 5 - m // 512


def base_steps(m: int, parts: int) -> int:
    return -(-m // (base_width(m) * parts))


def negated(P: Coordinates) -> Coordinates:
    return P[0], P[1] + P[2], P[2]


def frobenius(P: Coordinates) -> Coordinates:
    return tuple(c**2 for c in P)


def normalize_points(P: Sequence[Coordinates], mu: int) -> list[Coordinates]:
    """Makes entries of finite points, with one inversion (Montgomery 1987).

    Where X = 1, S is L. So (X, L, Z) is divided by its X on a Koblitz curve, and else by its Z.
    """
    divisor, other = (0, 2) if mu else (2, 0)
    products = list(accumulate((point[divisor] for point in P), mul))
    inverse, R = fe_inv(products[-1]), []
    for i in reversed(range(len(P))):
        own = inverse
        if i > 0:
            own, inverse = inverse * products[i - 1], inverse * P[i][divisor]
        R.append((P[i][other] * own, P[i][1] * own))
    return R[::-1]


def look_up(table: Table, digit: int, mu: int) -> Coordinates:
    Q = table[abs(digit) // 2]
    Z = Q[0] if mu else 1
    return Q[0], Q[1] + Z if digit < 0 else Q[1]


def tau4_step(R: Coordinates) -> Coordinates:
    for _ in range(tau.SPACING):
        R = frobenius(R)
    return R


def add_step(R: Coordinates, Q: Coordinates, mu: int) -> Coordinates:
    if mu == 0:
        return lambda_add_mixed(R, Q)
    return xs_add_mixed_a0(R, Q) if mu < 0 else xs_add_mixed_a1(R, Q)


def from_entry(Q: Coordinates, mu: int) -> Coordinates:
    one = Q[0] ** 0
    return (one, Q[1], Q[0]) if mu else (Q[0], Q[1], one)


def sum_parts(
    digits: Sequence[int], tables: Sequence[Sequence[Table]], mu: int, *, with_tau: bool
) -> list[Coordinates]:
    """The one loop of both table methods, from the top digit of each part down.

    At step i, part p looks in `tables[i][p]`.
    """
    steps, R = len(tables), list[Coordinates]()
    for i in reversed(range(steps)):
        for p, table in enumerate(tables[i]):
            Q = look_up(table, digits[p * steps + i], mu)
            if i == steps - 1:
                R.append(from_entry(Q, mu))
                continue
            if with_tau:
                R[p] = tau4_step(R[p])
            R[p] = add_step(R[p], Q, mu)
        observe("iteration", (i, tuple(R)))
    return [xs_to_lambda(total) for total in R] if mu else R


def tau_table(affine: Coordinates, mu: int) -> Table:
    """α(u)·P for u = 1, 3, …, 15."""
    P = lambda_from_affine(affine)
    minus_P, tau_P = negated(P), frobenius(P)
    sP, ssP = tau_P if mu == 1 else negated(tau_P), frobenius(tau_P)
    alpha = [P] * 8
    alpha[3] = lambda_add(sP, P)  # s + 1
    alpha[2] = lambda_add(sP, minus_P)  # s − 1
    alpha[6] = lambda_add(sP, alpha[3])  # 2s + 1
    alpha[5] = lambda_add(sP, alpha[2])  # 2s − 1
    alpha[1] = lambda_add(ssP, minus_P)  # s − 3
    alpha[4] = lambda_add(ssP, alpha[2])  # 2s − 3
    alpha[7] = negated(lambda_add(sP, alpha[5]))  # 1 − 3s
    return normalize_points(alpha, mu)


def tau_loop(digits: Sequence[int], P: Coordinates, mu: int, parts: int) -> list[Coordinates]:
    """For each part, the sum of α(u_i)·τ^(4i)·P over its digits.

    A part adds αP to τ⁴rP, where r is a sum of fewer than `steps` digits. The elements r and τ⁴r ± α are odd,
    so not zero, and their norms are below (16/9)·16^steps < n, so they are not multiples of δ either: no
    point is infinity, and no two are equal or opposite. The same holds in `tau_table`.
    """
    tables = observe("table", [tau_table(P, mu)] * parts)
    return sum_parts(digits, [tables] * (len(digits) // parts), mu, with_tau=True)


@cache
def build_base(m: int, G: Coordinates, a: Element, mu: int, parts: int) -> list[list[Table]]:
    """Entry j of step i and part p is (2j + 1)·2^(width·(p·steps + i))·G."""
    width, steps = base_width(m), base_steps(m, parts)
    place = [twice := lambda_from_affine(G)]
    for _ in range(1, parts):
        for _ in range(width * steps):
            twice = lambda_double(twice, a)
        place.append(twice)
    tables, entries = list[list[Table]](), 2 ** (width - 1)
    for _ in range(steps):
        row = []
        for p in range(parts):
            odd, twice = [place[p]], lambda_double(place[p], a)
            for _ in range(1, entries):
                odd.append(lambda_add(odd[-1], twice))
            place[p] = lambda_add(odd[-1], odd[0])
            row += odd
        row = normalize_points(row, mu)
        tables.append([row[p * entries : (p + 1) * entries] for p in range(parts)])
    return tables


def base_loop(digits: Sequence[int], tables: Sequence[Sequence[Table]], mu: int) -> list[Coordinates]:
    """For each part, the sum of d_i·2^(width·i)·G over its digits.

    Up to a power of 2, a part adds dG to 2^width·rG, where the digit d is odd and r is odd. Then r and
    2^width·r ± d are odd and below 2^(width·steps) < n in magnitude: again no exceptional input.
    """
    return sum_parts(digits, [observe("table", of_step) for of_step in tables], mu, with_tau=False)


def swap_if(P: Coordinates, Q: Coordinates, bit: int) -> tuple[Coordinates, Coordinates]:
    return (Q, P) if bit else (P, Q)


def ladder_steps(
    P: Coordinates, Q: Coordinates, x: Element, c: Element, bits: int, count: int
) -> tuple[Coordinates, Coordinates]:
    """From the abscissas (X, Z) of jD and (j + 1)D to those for j·2^count + bits.

    x is the abscissa of D, c⁴ = b and bits < 2^count.
    """
    changes = bits ^ bits >> 1
    for i in reversed(range(count)):
        P, Q = swap_if(P, Q, changes >> i & 1)
        P, Q = ladder_step(P, Q, x, c)
    return swap_if(P, Q, bits & 1)


def ladder_loop(k: int, bits: int, x: Element, c: Element) -> tuple[Coordinates, Coordinates]:
    """The abscissas of kP and (k + 1)P. It starts from (infinity, P), so leading zeros are steps too."""
    observe("residue", k)
    one = x**0
    state: tuple[Coordinates, Coordinates] = (one, one + one), (x, one)
    while bits > 0:
        count = (bits - 1) % LADDER_BLOCK + 1
        bits -= count
        state = ladder_steps(*state, x, c, (k >> bits) % 2**count, count)
        observe("ladder", (bits, state))
    return state
