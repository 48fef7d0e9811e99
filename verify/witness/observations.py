"""Conditioning on an equation, such as Y = y, by solving it for one of the variables."""

from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.functions.elementary.piecewise import ExprCondPair

from workings.derivations.formulas import terms
from workings.derivations.formulas.balls import Undefined, Unreachable
from workings.derivations.formulas.terms import built, leaves, plus, times
from workings.derivations.laws.textbook import GAUSSIAN, Stated, density
from workings.verify.witness.grounding import Variables
from workings.verify.witness.polynomials import line


class Weighted(NamedTuple):
    """The conditional mean is E(weight · body) / E(weight). `tests` are conditions that are not yet in it."""

    body: Expr
    weight: Expr
    variables: Variables
    tests: tuple[Basic, ...]

    def with_values(self, values: dict[Any, Expr]) -> "Weighted":
        """The same with formulas in place of some variables."""

        def put(formula: Basic) -> Any:
            return terms.mapped(formula, values.get)

        laws = {
            x: law._replace(parameters=tuple(map(put, law.parameters))) for x, law in self.variables.items()
        }
        return Weighted(put(self.body), put(self.weight), laws, tuple(map(put, self.tests)))


def indicator(condition: Basic) -> Expr:
    """1 where a condition holds, and 0 elsewhere."""
    return built(sympy.Piecewise, built(ExprCondPair, S.One, condition), built(ExprCondPair, S.Zero, S.true))


def weighted(body: Expr, given: Basic, variables: Variables, whole: bool) -> Weighted:
    """Each equation removes a variable where it can, and any other condition becomes an indicator.

    Unless `whole`, a constant factor may be left out of the weight.
    """
    tests = sorted(sympy.And.make_args(given) if given is not S.true else (), key=lambda t: not t.is_Equality)
    found = Weighted(body, S.One, variables, tuple(tests))
    while found.tests:
        test, found = found.tests[0], found._replace(tests=found.tests[1:])
        gap = plus(test.args[0], terms.negated(test.args[1])) if test.is_Equality else None
        solved = None if gap is None else _projected(found, gap, whole) or _solved(found, gap)
        found = solved or found._replace(weight=times(found.weight, indicator(test)))
    return found


def alternatives(given: Basic, variables: Variables) -> list[Basic]:
    """max(X, Y) = y as X = y ≥ Y or Y = y ≥ X. Different continuous variables tie with a chance of 0."""
    tests = list(sympy.And.make_args(given))
    for test in (test for test in tests if test.is_Equality):
        for extreme in test.atoms(sympy.Max, sympy.Min):
            owners = [leaves(part) for part in extreme.args]
            own = [set(a) - set().union(*owners[:i], *owners[i + 1 :]) for i, a in enumerate(owners)]
            if all(
                any(not variables[x].discrete and line(part, x) for x in xs)
                for part, xs in zip(extreme.args, own, strict=True)
            ):
                beats, others = (
                    sympy.Ge if isinstance(extreme, sympy.Max) else sympy.Le,
                    [t for t in tests if t != test],
                )
                return [
                    built(
                        sympy.And,
                        terms.mapped(test, {extreme: part}.get),
                        *others,
                        *(built(beats, part, rival) for rival in extreme.args if rival != part),
                    )
                    for part in extreme.args
                ]
    return [given]


def _projected(found: Weighted, gap: Expr, whole: bool) -> Weighted | None:
    """Independent normal variables that are held to a plane are their own projection onto it."""
    laws = {x: law for x, law in found.variables.items() if x in leaves(gap)}
    if not laws or not all(law.family == GAUSSIAN and law.parameters[1].is_number for law in laws.values()):
        return None
    lines = {x: line(gap, x) for x in laws}
    if not all(pair and pair[1].is_real and pair[1].is_number for pair in lines.values()):
        return None
    slopes = {x: pair[1] for x, pair in lines.items() if pair}
    if (spread := sum(slope**2 * laws[x].parameters[1] for x, slope in slopes.items())) == 0:
        raise Undefined
    flat = sympy.expand(gap.doit())
    if whole:
        height = density(Stated(GAUSSIAN, (S.Zero, spread)), flat.xreplace(dict.fromkeys(laws, S.Zero)))
        found = found._replace(weight=times(found.weight, height))
    return found.with_values({x: x - flat * a * laws[x].parameters[1] / spread for x, a in slopes.items()})


def _solved(found: Weighted, gap: Expr) -> Weighted | None:
    """The variable takes the value that the equation gives it, and its density there is a weight."""
    present = [x for x in reversed(found.variables) if x in leaves(gap)]
    continuous = [x for x in present if not found.variables[x].discrete]
    for x in continuous or present:
        if not (pair := line(gap, x)) or not _serves(*pair, x, found.variables):
            continue
        root = sympy.expand_mul(-pair[0] / pair[1])
        weight = times(found.weight, density(found.variables[x], root), 1 / abs(pair[1]))
        rest = found._replace(weight=weight).with_values({x: root})
        try:
            return rest._replace(variables=_in_order({y: law for y, law in rest.variables.items() if y != x}))
        except CycleError:
            continue
    if continuous:
        raise Unreachable
    return None


def _serves(start: Expr, slope: Expr, x: Symbol, variables: Variables) -> bool:
    """A slope must not be 0 with a positive chance, and a whole number must get a whole value."""
    whole = {y: sympy.Dummy(integer=True) for y, law in variables.items() if law.discrete}
    if x in whole:
        return bool(slope.is_number and slope != 0 and sympy.expand(start / slope).xreplace(whole).is_integer)
    return (
        slope != 0
        and slope.free_symbols.isdisjoint(whole)
        and not slope.has(sympy.I, sympy.Max, sympy.Min, sympy.Piecewise)
    )


def _in_order(variables: Variables) -> Variables:
    parents = {
        x: [y for y in variables if any(y in leaves(part) for part in law.parameters)]
        for x, law in variables.items()
    }
    return {x: variables[x] for x in TopologicalSorter(parents).static_order()}
