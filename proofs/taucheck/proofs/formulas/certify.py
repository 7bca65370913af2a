"""Reduces a claim about a program, in one case, to polynomial identities."""

import itertools
from collections.abc import Sequence

from taucheck.model.runtime import Element
from taucheck.proofs.formulas.algebra import Fraction, Polynomial, Unproved, times
from taucheck.proofs.formulas.claims import OTHER_HALF, Claim
from taucheck.proofs.formulas.group import SCALES, Case, Shape, one_koblitz_point, two_points
from taucheck.proofs.formulas.program import Program, flatten
from taucheck.proofs.formulas.representations import Representation, Values


def grouped(outputs: Sequence[Representation], values: Sequence[Element]) -> list[Values]:
    if len(values) != (size := sum(r.size for r in outputs)):
        raise Unproved(f"it has {len(values)} outputs, and its claim is about {size}")
    rest = iter(values)
    return [tuple(itertools.islice(rest, r.size)) for r in outputs]


def _may_run(program: Program, case: Case, inputs: list[Fraction]) -> bool:
    """False only if the case rules the program's path out. Otherwise nothing is assumed from its guards."""
    for guard, is_zero in program.guards:
        (value,) = guard.run(case.group.a, case.c, inputs)
        if case.algebra.zeros(value) == (1 if is_zero else 0):
            return False
    return True


def certify(claim: Claim, program: Program, case: Case) -> None:
    """Leaves in the case's algebra the identities that the claim follows from, or raises `Unproved`."""
    F, g = case.algebra, case.group
    if claim.law.halves:
        _certify_half(claim, program, case)
        return
    arguments = claim.arguments(g, tuple(map(Fraction.of, SCALES)))
    if arguments is None or not _may_run(program, case, flatten(arguments)):
        return
    divisors: list[Polynomial] = []

    def inverse(f: Fraction) -> Fraction:
        divisors.append(F.zeros(f))
        return F.inverse(f)

    values = program.run(g.a, case.c, flatten(arguments), inv=inverse)
    outputs = grouped(claim.outputs, values)
    exceptions = [F.zeros(condition.vanishing(g)) for condition in claim.exceptions]
    if 0 in exceptions:
        if 0 not in divisors and not any(
            F.vanishes(r.denominator(v).term) for r, v in zip(claim.outputs, outputs, strict=True)
        ):
            raise Unproved("an exceptional input does not give Z = 0")
        if any(not F.zeros(condition.vanishing(g)) for condition in claim.all_zero):
            for value in values:
                F.require(value.term, "an exceptional input does not give zeros")
        return
    if 0 in divisors:
        raise Unproved("it divides by zero")

    # The equations alone are satisfied by an output of zeros, so the scale must be shown not to be zero.
    scales = []
    for r, output, P in zip(claim.outputs, outputs, claim.law.results(g), strict=True):
        meaning = r.meaning(tuple(map(F.simplify, output)), P)
        if meaning is None:
            raise Unproved(f"{r.name} coordinates cannot hold the result")
        scale, equations = meaning
        for position, equation in enumerate(equations, 1):
            F.require(equation.term, f"coordinate {position} is not that of {claim.law.text}")
        scales.append(F.zeros(scale))
    if 0 in scales:
        raise Unproved("the output is zero, which is no point")
    if not F.same_zeros(divisors + scales, exceptions):
        found = " or ".join(f"{p} = 0" for p in dict.fromkeys(divisors + scales) if p != 1) or "nowhere"
        raise Unproved(f"the exceptional inputs are not those claimed: Z vanishes for {found}")


def _certify_half_of_infinity(claim: Claim, program: Program, case: Case) -> None:
    arguments = claim.arguments(case.group, (Fraction.of(SCALES[0]),))
    if arguments is not None and _may_run(program, case, inputs := flatten(arguments)):
        for output, expected in zip(program.run(case.group.a, case.c, inputs), inputs, strict=True):
            case.algebra.require((output + expected).term, "the half of infinity is not infinity")


def _certify_half(claim: Claim, program: Program, case: Case) -> None:
    """The half-trace of u + a is a new variable h with h² + h = u + a, and likewise for each square root.

    That equation holds because P = (u, v) is a double. Nothing is assumed about which root h is.
    """
    F, g, h = case.algebra, case.group, Fraction.of("h")
    if g.P is None:
        _certify_half_of_infinity(claim, program, case)
        return
    if F.is_zero(g.P[0]):
        return  # T is not in the subgroup of odd order
    u, v = g.P
    F.assume_zero(h * h + h + u + g.a, "h")
    roots = ["r3", "r2", "r1"]

    def halftrace(c: Fraction) -> Fraction:
        F.require((c + u + g.a).term, "it takes the half-trace of something other than u + a")
        return h

    def sqrt(c: Fraction) -> Fraction:
        if not roots:
            raise Unproved("it takes too many square roots")
        c, name = F.simplify(c), roots.pop()
        r, odd = Fraction.of(name), {p: k % 2 for p, k in c.powers.items()}
        F.assume_zero(r * r + Fraction(times(c.term, odd)), name)
        return Fraction(r.term, {p: k // 2 for p, k in c.powers.items()})

    if claim.law is OTHER_HALF:
        inputs = [u, sqrt(v + (h + 1) * u), h]  # by the doubling below, every half has this form
    else:
        inputs = flatten(claim.arguments(g, (Fraction.of(SCALES[0]),)))
    if not _may_run(program, case, inputs):
        return
    (r,), outputs = claim.outputs, program.run(g.a, case.c, inputs, halftrace=halftrace, sqrt=sqrt)
    x, second, *flags = outputs
    y = x * (x + second) if r.uses_lambda else second
    # The second equation shows x ≠ 0, and then 2R = (x² + b/x², x² + (λ + 1)u) with λ = x + y/x.
    F.require(g.equation(x, y).term, "the half is not on the curve")
    F.require((x * x * u + x * x * x * x + g.b).term, "twice the half has the wrong x")
    F.require((x * x * x + (x * x + y + x) * u + x * v).term, "twice the half has the wrong y")
    for flag in flags:
        F.require(flag.term, "the half is marked as infinity")
    if claim.law is OTHER_HALF:
        F.require((second + h + 1).term, "it is not the other half")


def lemmas(shape: Shape) -> list[Case]:
    """The law's own results are on the curve, and its closed form of μτ̄P is P − μτP."""
    cases = list(two_points(shape))
    results = [(case, case.group.add(case.group.P, case.group.Q)) for case in cases]
    results += [(case, case.group.neg(case.group.P)) for case in cases]
    for case in one_koblitz_point(shape) if "koblitz" in shape.traits else ():
        g = case.group
        closed, defined = g.mu_tau_bar(g.P), g.one_minus_mu_tau(g.P)
        if (closed is None) != (defined is None):
            raise Unproved("the closed form of μτ̄P is wrong at infinity")
        for u, v in zip(closed or (), defined or (), strict=True):
            case.algebra.require((u + v).term, "the closed form of μτ̄P is not P − μτP")
        cases.append(case)
        results += [(case, closed), (case, g.tau(g.P))]
    for case, R in results:
        if R:
            case.algebra.require(case.group.equation(*R).term, "the group law leaves the curve")
    return cases
