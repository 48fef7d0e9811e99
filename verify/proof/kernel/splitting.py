"""Steps that split the domain, or give a symbol another form that takes all of its values."""

from itertools import product
from typing import Any

import sympy
from sympy import Abs, Add, And, Basic, Dummy, Expr, Max, Min, Mod, S, Symbol, ceiling, floor, frac

from workings.derivations.calculus.manipulations import line
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.relations import above, at_least, below
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.substitution import Replacement, changed, decided, sides, solved, substituted
from workings.verify.proof.kernel.calculation import Calculation
from workings.verify.proof.kernel.decisions import values_of
from workings.verify.proof.kernel.proposals import Guide
from workings.verify.proof.kernel.theorems import Grounds, Inference, Obligation, Refused, require

ROUNDINGS = (floor, ceiling, Mod, frac)


class Conjunction(Inference):
    """Each part holds."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(isinstance(statement, And))
        yield from (Obligation(part, facts) for part in statement.args)


class Branches(Inference):
    """The branches that the facts rule out are dropped."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        yield Obligation(decided(statement, facts), facts)


class Elimination(Inference):
    """An equation among the facts gives one symbol in terms of the others."""

    equation: Any

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(self.equation in facts.conditions and self.equation.is_Equality)
        require(change := solved(self.equation.lhs - self.equation.rhs, facts))
        yield _changed(statement, _without(facts, self.equation), change)


class SignCases(Inference):
    """An expression is above, below or at zero. With `unfolds`, the corners that this settles go."""

    gap: Expr
    unfolds: bool = False

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        # Where the statement is defined its corners are real, and so is any polynomial.
        require(self.gap.is_polynomial() or self.gap in kinks(statement))
        require(not self.gap.has(S.ImaginaryUnit))
        yield "cases"
        for _, within, change in sides(self.gap, facts):
            case = substituted(statement, change)
            yield Obligation(_plain(case, within) if self.unfolds else case, within)


class Values(Inference):
    """An integer with a finite range takes each of its values."""

    symbol: Symbol
    guide: Guide

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        yield "exhaustion"
        for value in values_of(self.symbol, facts):
            yield from instance(statement, {self.symbol: S(value)}, facts, self.guide)


class Division(Inference):
    """The fact that n leaves the remainder s on division by r gives n = r·q + s."""

    equation: Any
    symbol: Symbol

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        equation, n = self.equation, self.symbol
        require(equation in facts.conditions and equation.is_Equality and isinstance(equation.lhs, Mod))
        top, period = equation.lhs.args
        linear = line(top - equation.rhs - period * Dummy("q", integer=True), n)
        if not linear or linear[0] not in (1, -1):
            raise Refused
        yield "division with remainder"
        yield _changed(statement, _without(facts, equation), {n: -linear[1] / linear[0]}, rounds=True)


class FractionalParts(Inference):
    """Each of these reals is an integer plus a fraction."""

    symbols: tuple[Symbol, ...]

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        fractions = {x: Dummy(x.name, real=True) for x in self.symbols}
        change = {x: Dummy(x.name, integer=True) + fraction for x, fraction in fractions.items()}
        bounds = (bound for f in fractions.values() for bound in (at_least(f), below(f, 1)))
        yield "whole and fractional parts"
        yield _changed(statement, facts.also(*bounds), change, rounds=True)


class Residues(Inference):
    """Each of these integers is m·q + s for one of the remainders s."""

    moduli: tuple[tuple[Symbol, int], ...]

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(all(n.is_integer and m > 0 for n, m in self.moduli))
        multiples = {n: m * Dummy(n.name, integer=True) for n, m in dict(self.moduli).items()}
        yield "cases by remainder"
        for remainders in product(*map(range, dict(self.moduli).values())):
            change = {n: multiples[n] + s for n, s in zip(multiples, remainders, strict=True)}
            yield _changed(statement, facts, change, rounds=True)


class Radicands(Inference):
    """Each of these symbols is nowhere negative, and so a power of a new one."""

    degrees: tuple[tuple[Symbol, int], ...]

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(all(degree > 0 and facts.shows(at_least(x)) for x, degree in self.degrees))
        signs = {x: "positive" if facts.shows(above(x)) else "nonnegative" for x, _ in self.degrees}
        yield "a substitution"
        yield _changed(statement, facts, {x: Dummy(x.name, **{signs[x]: True}) ** n for x, n in self.degrees})


def instance(statement: Any, change: Replacement, facts: Facts, guide: Guide) -> Grounds:
    """The statement at a value, with the sums that this makes short written out."""
    case, within = _changed(statement, facts, change)
    work = Calculation(guide, lenient=True)
    yield Obligation(work.of(case, within), within)
    yield from work.methods


def _changed(statement: Any, facts: Facts, change: Replacement, *, rounds: bool = False) -> Obligation:
    case = substituted(statement, change)
    return Obligation(_expanded(case) if rounds else case, changed(facts, change))


def _without(facts: Facts, condition: Basic) -> Facts:
    return facts.only(*(c for c in facts.conditions if c != condition))


def _plain(statement: Any, facts: Facts) -> Any:
    """The statement without the corners that the facts settle."""
    change = {}
    for part in statement.atoms(Abs, Min, Max, sympy.sign):
        x, *others = part.args
        if len(others) < 2 and (side := facts.sign(x - Add(*others), strict=isinstance(part, sympy.sign))):
            larger = (x, *others)[::side]
            change[part] = {Abs: side * x, Max: larger[0], Min: larger[-1]}.get(part.func, S(side))
    parts = [side.xreplace(change) for side in statement.args] if statement.is_Relational else None
    return statement.func(*parts, evaluate=False) if parts else statement


def _expanded(node: Any) -> Any:
    """With the arguments of floors multiplied out, SymPy takes their whole parts outside."""
    if not node.has(*ROUNDINGS) or hasattr(node, "bound_symbols"):
        return node
    parts = [_expanded(part) for part in node.args]
    if isinstance(node, Mod):
        return parts[0] - parts[1] * floor(sympy.expand(parts[0] / parts[1]))
    if node.is_Relational:
        return node.func(*parts, evaluate=False)
    return node.func(sympy.expand(parts[0])) if isinstance(node, ROUNDINGS) else node.func(*parts)
