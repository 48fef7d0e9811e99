"""The slower ways to a proof, in the order in which they are tried."""

from math import lcm
from typing import Any

import sympy
from sympy import Abs, Add, Dummy, Integral, Max, Min, Mul, S, Sum, log, sin

from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.relations import above, at_least, below
from workings.derivations.formulas.walk import outermost
from workings.verify.algebra.facts import SMALL_EFFORT, Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.proof.kernel.splitting import changed, sides, substituted
from workings.verify.proof.tactics import enclosures, induction, monotony, roundings
from workings.verify.proof.tactics.prover import Methods, Prover, Tactic


def by_richer_laws(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """z3 with more laws of the functions, over the reals and then as stated."""
    integers = statement.has(*roundings.ROUNDINGS) or any(
        symbol.is_integer for symbol in statement.free_symbols
    )
    found = prover.by_solver(statement, facts, 2 * SMALL_EFFORT, rich=True, relaxed=True)
    return found or (prover.by_solver(statement, facts, 2 * SMALL_EFFORT, rich=True) if integers else None)


def by_long_search(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """z3 with far more effort, for the whole claim only."""
    if depth < DEPTH - 1:
        return None
    found = prover.by_solver(statement, facts, 25 * SMALL_EFFORT)
    return found or prover.by_solver(statement, facts, 25 * SMALL_EFFORT, relaxed=True)


def by_factors(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """The difference of the sides in normal form, without the factors whose signs are known."""
    if not statement.is_Relational or (form := normal_form(statement.lhs - statement.rhs, facts)) is None:
        return None
    rest = S.One
    for polynomial in (form.top, form.bottom):
        content, factors = polynomial.factor()
        rest *= 0 if content == 0 else 1 if content > 0 else -1
        for part, count in factors:
            factor = form.field.formula(part)
            side = None if factor.has(S.ImaginaryUnit) else facts.sign(factor)
            if side is None and polynomial is form.bottom:
                return None
            rest *= (side or factor) ** count
    simpler = statement.func(rest, 0, evaluate=bool(rest.is_Rational))
    if rest.has(S.ImaginaryUnit) or rest in (statement.lhs - statement.rhs, statement.rhs - statement.lhs):
        return None
    found = prover.prove(simpler, facts, depth if sympy.count_ops(rest) < sympy.count_ops(statement) else 0)
    return found and ["algebra", *found]


def by_corners(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Cases by the sign of what stands in an absolute value, a minimum, a maximum or a branch."""
    parts = sorted(statement.atoms(Abs, Min, Max, sympy.sign, sympy.Heaviside, sympy.Piecewise), key=str)
    corners = (kink for part in parts for kink in kinks(part) if kink.free_symbols <= statement.free_symbols)
    if (gap := next((kink for kink in corners if not facts.sign(kink, strict=False)), None)) is None:
        return None
    goals = (
        (_plain(substituted(statement, change), within), within, depth + 1)
        for _, within, change in sides(gap, facts)
    )
    found = prover.all(goals)
    return found and ["cases", *found]


def _plain(statement: Any, facts: Facts) -> Any:
    """The statement without the corners that the facts settle."""
    change = {}
    for part in statement.atoms(Abs, Min, Max, sympy.sign):
        x, *others = part.args
        if len(others) < 2 and (side := facts.sign(x - Add(*others), strict=isinstance(part, sympy.sign))):
            larger = (x, *others)[::side]
            change[part] = {Abs: side * x, Max: larger[0], Min: larger[-1]}.get(part.func, S(side))
    sides_ = [side.xreplace(change) for side in statement.args] if statement.is_Relational else None
    return statement.func(*sides_, evaluate=False) if sides_ else statement


def by_squares(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Two sides that are nowhere negative compare as their squares do."""
    roots = [p for p in statement.atoms(sympy.Pow) if p.exp.is_Rational and p.exp.q == 2]
    if not (statement.is_Relational and (roots or statement.has(Abs))) or 0 in statement.args:
        return None
    if not all(facts.shows(at_least(side)) for side in statement.args):
        return None
    squares = statement.func(*(sympy.expand(side**2) for side in statement.args), evaluate=False)
    found = prover.prove(squares, facts, min(depth, 1))
    return found and ["squaring", *found]


def by_radicands(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """A symbol under a root as a power of a new one, which leaves a polynomial for z3."""
    degrees: dict[Any, int] = {}
    for root in (p for p in statement.atoms(sympy.Pow) if p.exp.is_Rational and 1 < p.exp.q <= 4):
        for base in (factor.as_base_exp()[0] for factor in Mul.make_args(root.base)):
            if base in statement.free_symbols and not base.is_Dummy and facts.shows(at_least(base)):
                degrees[base] = lcm(degrees.get(base, 1), root.exp.q)
    if not degrees:
        return None
    signs = {x: "positive" if facts.shows(above(x)) else "nonnegative" for x in degrees}
    change = {x: Dummy(x.name, **{signs[x]: True}) ** degree for x, degree in degrees.items()}
    found = prover.prove(substituted(statement, change), changed(facts, change), depth + 1)
    return found and ["a substitution", *found]


def by_scaling(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """A statement in two positive symbols that depends only on their quotient."""
    symbols = sorted(statement.free_symbols, key=str)
    if not statement.is_Relational or len(symbols) != 2 or any(s.is_Dummy or s.is_integer for s in symbols):
        return None
    if not all(facts.shows(above(symbol)) for symbol in symbols):
        return None
    quotient, unit = Dummy("u", positive=True), Dummy("b", positive=True)
    change = dict(zip(symbols, (quotient * unit, unit), strict=True))
    within = changed(facts, change)
    gap = substituted(statement.lhs - statement.rhs, change)
    plain = gap.xreplace({unit: S.One})
    if not any(vanishes(gap - unit**degree * plain, within) for degree in (0, 1, -1, 2)):
        return None
    # Only a condition that holds at every scale may be kept.
    kept = (c for c in changed(within, {unit: S.One}).conditions if within.shows(c))
    found = prover.prove(statement.func(plain, 0, evaluate=False), facts.only(*kept), depth + 1)
    return found and ["scaling", *found]


def by_logarithms(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Two positive products compare as their logarithms do."""
    if not statement.is_Relational or statement.is_Equality:
        return None
    powers = [part for side in statement.args for part in Mul.make_args(side)]
    if not any(p.as_base_exp()[1].free_symbols for p in powers):
        return None
    if not all(facts.shows(above(p.as_base_exp()[0])) for p in powers):
        return None
    logarithms = (
        Add(*(e * log(b) for b, e in (p.as_base_exp() for p in Mul.make_args(side))))
        for side in statement.args
    )
    found = prover.prove(statement.func(*logarithms, evaluate=False), facts, depth)
    return found and ["logarithms", *found]


def by_linearity(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Sums, or integrals, over one range compare as what stands inside them does."""
    if not statement.is_Relational or statement.rel_op not in ("==", "<=", ">="):
        return None
    terms = Add.make_args(sympy.expand_mul(statement.lhs - statement.rhs, deep=False))
    inside, ranges, x = S.Zero, set(), None
    for term in terms:
        factor, operator = term.as_independent(Sum, Integral, as_Add=False)
        if not isinstance(operator, Sum | Integral) or len((parts := outermost(operator))[1]) != 3:
            return None
        x = x or Dummy(integer=True) if isinstance(operator, Sum) else x or Dummy(real=True)
        ranges.add((operator.func, *parts[1][1:]))
        inside += factor * substituted(parts[0], {parts[1][0]: x})
    if len(ranges) > 1:
        return None
    ((kind, lower, upper),) = ranges
    if (upper - lower).is_finite and not facts.shows(at_least(upper - lower + int(kind is Sum))):
        return None
    if lower == S.Infinity or upper == -S.Infinity:
        return None
    bound = at_least if kind is Sum else above
    within = facts.also(*(bound(gap) for gap in (x - lower, upper - x) if not gap.is_infinite))
    found = prover.prove(statement.func(inside, 0, evaluate=False), within, depth)
    return found and ["linearity", *found]


def by_constants(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """A small angle whose sine is zero, or an algebraic number whose minimal polynomial is x."""
    if not statement.is_Equality or statement.free_symbols:
        return None
    gap = statement.lhs - statement.rhs
    if gap.has(sympy.atan, sympy.asin, sympy.acos):
        small = prover.prove(below(gap**2, 1), facts)
        return (
            ["algebra", *small] if small and vanishes(sin(sympy.expand(gap), evaluate=False), facts) else None
        )
    return ["a minimal polynomial"] if sympy.minimal_polynomial(gap).is_Symbol else None


DEPTH = 5
TACTICS: tuple[Tactic, ...] = (
    by_constants,
    by_linearity,
    induction.by_exhaustion,
    roundings.by_quotients,
    roundings.by_fractional_parts,
    roundings.by_residues,
    by_richer_laws,
    by_scaling,
    by_radicands,
    by_corners,
    induction.by_induction,
    by_factors,
    monotony.by_monotony,
    by_squares,
    by_logarithms,
    enclosures.by_enclosures,
    by_long_search,
)
