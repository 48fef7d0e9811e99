"""The value of an expectation under stated laws, by routes that use no table of moments and no closed form.

A discrete variable is taken one value at a time. Then a polynomial has the moments of its variables, a
formula in one or two variables is integrated over their densities, and any other is sampled.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from flint import acb, arb, fmpq
from sympy import Basic, Expr, S, Symbol
from sympy.core.symbol import Str

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import balls, terms
from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, Value
from workings.derivations.formulas.terms import built, leaves, times
from workings.derivations.laws import textbook
from workings.derivations.laws.law import Distribution, Problem, RandomVariable
from workings.derivations.laws.textbook import GAUSSIAN, Stated
from workings.numeric.evaluation.balls.evaluator import Evaluator
from workings.numeric.evaluation.floats.formula import prepare
from workings.numeric.runs import generator
from workings.numeric.sampling.sampler import Sampler
from workings.verify.algebra.substitution import SYMPY_ERRORS
from workings.verify.sampling.confidence import RATE, proportion
from workings.verify.witness.bells import mean_of_bell
from workings.verify.witness.grounding import Grounding, NeedsValue, Variables
from workings.verify.witness.observations import Weighted, alternatives, weighted
from workings.verify.witness.polynomials import Polynomials, degree, line

_MOST_NESTED = 2
_MOST_VALUES = 3000  # of the discrete variables together
_MOST_INTEGRALS = 150
_HIGHEST_COUNT = 6
_DRAWS = 200_000
_DEVIATIONS = 7  # standard errors that a sample's mean is allowed
_MOST_MONOMIALS = 60_000
_CORNERS = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min, sympy.sign, sympy.floor, sympy.ceiling)
_ROUGH = 2e-5
_SLACK = 1e-11  # of the mean of |body|, beyond a quadrature's own estimate of its error


@dataclass
class Accuracy:
    """What the averages at one point rest on. `scale` is the largest mean of |body| that was not exact."""

    scale: float = 0.0
    sampled: bool = False
    rough: bool = False  # a double integral had corners, one of which its quadrature may have misplaced
    diverged: bool = False
    unbounded: bool = False  # a sample had no known range, so its margin is an estimate and refutes nothing


class Averaging(Evaluator):
    """Evaluates averages too, and keeps a record of how."""

    def __init__(self, point: Any, accuracy: Accuracy, seed: int = 0) -> None:
        super().__init__(point)
        self.accuracy, self.seed = accuracy, seed

    def average(self, node: Any) -> Value:
        """The mean of a body, given a condition."""
        try:
            top, bottom = _Mean(self.accuracy, self.seed).of(node, self, {}, 1.0)
        except _Diverges:
            self.accuracy.diverged = True
            raise
        except (InputError, Unsolved, *SYMPY_ERRORS):
            raise Unreachable from None
        return top if node.args[1] is S.true or isinstance(node.args[0], Str) else balls.divide(top, bottom)


Pair = tuple[Value, Value]  # E(weight · body) and E(weight)


class _Mean:
    """One average. A `chance` is that of the values which the discrete variables have been given."""

    def __init__(self, accuracy: Accuracy, seed: int) -> None:
        self.accuracy, self.seed = accuracy, seed
        self.values = self.integrals = self.monomials = 0

    def of(self, node: Any, walk: Evaluator, values: dict[Symbol, Expr], chance: float) -> Pair:
        grounding = Grounding(node, walk, values)
        try:
            body, given = map(grounding.of, node.args[:2])
        except NeedsValue as need:
            x = need.variable
            return self._summed(need.law, lambda k, p: self.of(node, walk, values | {x: k}, chance * p))
        for law in grounding.variables.values():
            _require_valid(law)
        if given is S.true and (event := _discrete_equation(body, grounding.variables)) is not None:
            return self._pair(weighted(S.One, event, grounding.variables, True), chance)[0], balls.ONE
        is_density = isinstance(body, Str)
        body, events = S.One if is_density else body, alternatives(given, grounding.variables)
        whole = is_density or bool(values) or len(events) > 1  # the weight's constant factor counts
        pairs = [self._pair(weighted(body, event, grounding.variables, whole), chance) for event in events]
        top, bottom = (balls.add(*parts) for parts in zip(*pairs, strict=True))
        if grounding.offsets:
            top = self._blurred(top, max(grounding.offsets) ** 2 * abs(complex(balls.ball(bottom))), 0)
        return self._blurred(top, 0, abs(complex(balls.ball(top))) + 1) if grounding.rounded else top, bottom

    def _pair(self, found: Weighted, chance: float) -> Pair:
        top = times(found.weight, found.body) if found.weight != 1 else found.body
        variables = _needed(found.variables, top)
        independent = all(map(_is_fixed, variables.values()))
        if (
            variables
            and independent
            and found.weight == 1
            and (mean := self._by_moments(top, variables)) is not None
        ):
            return mean, balls.ONE
        few = sum(map(_is_endless, variables.values())) <= _MOST_NESTED
        for x, law in variables.items():
            if few and law.discrete and _is_fixed(law):
                rest = found._replace(variables={y: other for y, other in variables.items() if y != x})
                return self._summed(law, lambda k, p: self._pair(rest.with_values({x: k}), chance * p))  # noqa: B023
        if (bottom := self._continuous(found.weight, variables, chance)) == 0:
            return balls.ZERO, balls.ZERO
        return self._continuous(top, variables, chance), bottom

    def _summed(self, law: Stated, term: Callable[[Expr, float], Pair]) -> Pair:
        """An endless sum stops where the masses and the terms have both died away."""
        if not (law.discrete and _is_fixed(law)):
            raise Unreachable
        _require_valid(law)
        totals, seen, x = [balls.ZERO, balls.ZERO], 0.0, terms.real("the value")
        sizes = np.zeros(2)
        for lower, upper, formula in textbook.pieces(law, x):
            k, last, small = _constant(lower), _constant(upper), 0
            while float(k) <= float(last) and small < 4:
                self.values += 1
                if self.values > _MOST_VALUES:
                    raise Unreachable
                if (mass := Evaluator({x: k}).value(formula)) != 0:
                    parts = [balls.multiply(mass, part) for part in term(balls.rational(k), float(mass))]
                    totals = list(map(balls.add, totals, parts))
                    step = np.array([abs(complex(balls.ball(part))) for part in parts])
                    sizes, seen = sizes + step, seen + float(mass)
                    faint = (step <= 1e-14 * sizes).all() and (sizes.all() or float(mass) < 1e-80)
                    small = small + 1 if isinstance(last, float) and seen > 1 - 1e-12 and faint else 0
                k += 1
            if small:
                totals = [
                    self._blurred(total, 1e-70, size) for total, size in zip(totals, sizes, strict=True)
                ]
        return totals[0], totals[1]

    def _blurred(self, value: Value, error: float, scale: float) -> Value:
        self.accuracy.scale = max(self.accuracy.scale, scale)
        return _widened(value, error + _SLACK * scale)

    def _by_moments(self, body: Expr, variables: Variables) -> Value | None:
        polynomials = Polynomials(list(variables))
        if (coefficients := polynomials.of(body)) is None:
            return None
        self.monomials += len(coefficients)
        if self.monomials > _MOST_MONOMIALS:
            raise Unreachable
        laws, parts = list(variables.values()), []
        kinds, alike = [laws.index(law) for law in laws], defaultdict[Any, Any](fmpq)
        for (*powers, imaginary), coefficient in coefficients.items():
            alike[imaginary, *sorted(pair for pair in zip(kinds, powers, strict=True) if pair[1])] += (
                coefficient
            )
        for (imaginary, *factors), coefficient in alike.items():
            moments = [self._moment(laws[kind], power) for kind, power in factors]
            parts.append(balls.multiply(coefficient, *moments, *[acb(0, 1)] * imaginary))
        mean = balls.add(*parts)
        if isinstance(mean, fmpq) and not polynomials.rounded:
            return mean
        scale = sum(abs(complex(balls.ball(part))) for part in parts)
        self.accuracy.scale = max(self.accuracy.scale, scale)
        return _widened(mean, 1e-28 * (scale + polynomials.rounded), any(key[-1] for key in coefficients))

    def _moment(self, law: Stated, power: int) -> Value:
        if law.family == GAUSSIAN:  # centred, so it counts the ways to pair the factors off
            pairings = fmpq(0 if power % 2 else math.prod(range(1, power, 2)))
            return balls.multiply(pairings, balls.power(_constant(law.parameters[1]), fmpq(power // 2)))
        return _moment(law, power)

    def _continuous(self, body: Expr, variables: Variables, chance: float) -> Value:
        body = _without_counts(body, _needed(variables, body))
        if not (variables := _needed(variables, body)):
            return _constant(body)
        if (
            all(map(_is_fixed, variables.values()))
            and (mean := self._by_moments(body, variables)) is not None
        ):
            return mean
        if len(variables) > 1 and (mean := mean_of_bell(body, variables)) is not None:
            return mean
        if len(variables) > 1 and (fewer := _without_a_normal(body, variables)) is not None:
            return self._continuous(fewer, variables, chance)
        if sympy.I in terms.parts_of(body):
            parts = [self._continuous(part, variables, chance) for part in _real_parts(body)]
            return balls.add(parts[0], balls.multiply(acb(0, 1), parts[1]))
        depth = len(variables) + (sympy.Integral in terms.kinds(body))
        depth += sum(map(_is_endless, variables.values()))
        self.integrals += 30 ** (depth - 1) if depth <= _MOST_NESTED else 1
        if self.integrals > _MOST_INTEGRALS:
            raise Unreachable
        if depth > _MOST_NESTED:
            return self._sampled(body, variables, chance)
        try:
            value, error, scale = _integrated(body, tuple(variables.items()))
        except _Unsettled:
            return self._sampled(body, variables, chance)
        if depth > 1 and not terms.kinds(body).isdisjoint(_CORNERS):
            self.accuracy.rough, error = True, error + _ROUGH * scale / 10
        found = self._blurred(arb(value), 10 * error, scale)
        if self.seed:  # a witness is being checked, and a quadrature can miss a peak
            self._require_sample_near(found, body, variables)
        return found

    def _require_sample_near(self, value: Value, body: Expr, variables: Variables) -> None:
        try:
            sample = _Mean(Accuracy(), self.seed)._sampled(body, variables, 1.0)
        except (Unknown, Unsolved):
            return
        if not balls.ball(sample).is_exact() and not balls.ball(sample).overlaps(balls.ball(value)):
            raise Unknown

    def _sampled(self, body: Expr, variables: Variables, chance: float) -> Value:
        drawn = tuple(RandomVariable(x, _distribution(law)) for x, law in variables.items())
        count = max(2000, int(_DRAWS * min(1, 4 * chance)))
        values, errors = Sampler(Problem(body, drawn)).draws(generator(self.seed + self.integrals), count)
        if not np.isfinite(values).all() or np.isinf(errors).any():
            raise Unreachable
        self.accuracy.sampled = True
        self.accuracy.scale = max(self.accuracy.scale, chance * float(np.abs(values).mean()))
        if body.is_Piecewise and all(pair.args[0] in (0, 1) for pair in body.args):
            low, high = map(float, proportion(values.sum(), count, RATE / 1000))
            return arb((low + high) / 2, (high - low) / 2)
        squares = (values - values.mean()) ** 2
        if chance > 1e-2 and not squares.max() <= 0.1 * squares.sum():  # the tail is too heavy to be seen
            raise Unknown
        self.accuracy.unbounded = True
        return arb(float(values.mean()), _DEVIATIONS * math.sqrt(squares.sum()) / count)


def _widened(value: Value, radius: float, is_complex: bool = False) -> Value:
    error = arb(0, radius)
    return balls.add(value, acb(error, error) if is_complex or isinstance(value, acb) else error)


def _constant(formula: Basic) -> Any:
    return Evaluator({}).value(formula)


def _is_fixed(law: Stated) -> bool:
    return not any(map(leaves, law.parameters))


def _is_endless(law: Stated) -> bool:
    """Such a sum inside an integral has its terms too far out at some nodes, so it is sampled."""
    return law.discrete and S.Infinity in textbook.pieces(law, S.One)[-1]


def _without_counts(body: Expr, variables: Variables) -> Expr:
    """A polynomial of degree d in a Poisson count has its exact mean if each mass is cut off after λ^d."""
    for x, law in reversed(variables.items()):
        parent = any(x in leaves(part) for other in variables.values() for part in other.parameters)
        if law.family == "Poisson" and not parent and (top := degree(body, x)) <= _HIGHEST_COUNT:
            powers = [
                terms.over(terms.raised(law.parameters[0], j), sympy.factorial(j))
                for j in range(int(top) + 1)
            ]
            body = terms.plus(
                *(
                    times(
                        S((-1) ** (j - k) * math.comb(j, k)),
                        power if j else S.One,
                        terms.substituted(body, {x: S(k)}),
                    )
                    for j, power in enumerate(powers)
                    for k in range(j + 1)
                )
            )
    return body


def _without_a_normal(body: Expr, variables: Variables) -> Expr | None:
    """Gauss's rule of two points is exact for a cubic in a normal variable."""
    for x, law in variables.items():
        parent = any(x in leaves(part) for other in variables.values() for part in other.parameters)
        if law.family == GAUSSIAN and not parent and degree(body, x) <= 3:
            node = sympy.sqrt(law.parameters[1])
            return times(S.Half, terms.plus(*(terms.substituted(body, {x: at}) for at in (node, -node))))
    return None


def _decided(node: Any) -> Basic | None:
    """SymPy fails on a comparison of two numbers that is left standing, and on 0·x."""
    if node.is_Mul and S.Zero in node.args and node.is_polynomial():
        return S.Zero
    if isinstance(node, Expr) and node.args and not leaves(node):
        return node.doit()
    if not node.is_Relational:
        return None
    if not leaves(node):
        return S(_constant(node))
    return _by_sides(node.func(*(side.doit() for side in node.args)))


def _by_sides(test: Any) -> Basic:
    """max(a, b) < c as a < c and b < c, so that the quadrature sees each edge of the region."""
    if not test.is_Relational or test.rel_op[0] not in "<>":
        return test
    gap, relation = test.gts - test.lts, sympy.Ge if "=" in test.rel_op else sympy.Gt
    for corner in sorted(gap.atoms(sympy.Abs, sympy.Max, sympy.Min), key=str):
        u = sympy.Dummy(real=True)
        choices = (corner.args[0], -corner.args[0]) if isinstance(corner, sympy.Abs) else corner.args
        if (pair := line(gap.xreplace({corner: u}), u)) and pair[1].is_number:
            join = sympy.And if isinstance(corner, sympy.Min) == bool(pair[1] > 0) else sympy.Or
            return join(*(_by_sides(relation(pair[0] + pair[1] * choice, 0)) for choice in choices))
        if len(choices) == 2:
            first, second = (_by_sides(relation(gap.xreplace({corner: choice}), 0)) for choice in choices)
            takes_first = sympy.Le(*choices) if isinstance(corner, sympy.Min) else sympy.Ge(*choices)
            return (takes_first & first) | (~takes_first & second)
    return test


def _discrete_equation(body: Any, variables: Variables) -> Basic | None:
    """The equation that a body is the indicator of, if it is in discrete variables alone."""
    if not _is_indicator(body):
        return None
    event = body.args[0].args[1]
    return event if event.is_Equality and all(variables[x].discrete for x in leaves(event)) else None


class _Unsettled(Unreachable):
    """A quadrature has not met its tolerance."""


class _Diverges(Unreachable):
    """A quadrature has found no finite value."""


def _needed(variables: Variables, formula: Basic) -> Variables:
    wanted = set(leaves(formula))
    for x, law in reversed(variables.items()):
        if x in wanted:
            wanted.update(*map(leaves, law.parameters))
    return {x: law for x, law in variables.items() if x in wanted}


def _require_valid(law: Stated) -> None:
    if not all(_constant(need) for need in textbook.needs(law) if not leaves(need)):
        raise Undefined
    if any(balls.whole(_constant(count)) is None for count in textbook.counts(law) if not leaves(count)):
        raise Undefined


def _real_parts(body: Expr) -> tuple[Expr, Expr]:
    """The quadrature is in real numbers."""
    parts = body.doit(deep=True, integrals=False).as_real_imag()
    if any(part.has(sympy.I, sympy.re, sympy.im) for part in parts):
        raise Unreachable
    return parts


def _distribution(law: Stated) -> Distribution:
    parameters = tuple(part.doit() for part in law.parameters)
    if law.family == GAUSSIAN:
        return Distribution("Normal", (parameters[0], sympy.sqrt(parameters[1])))
    return Distribution(law.family, parameters)


@lru_cache(maxsize=1024)
def _moment(law: Stated, power: int) -> Value:
    x, mean = terms.real("the value"), _Mean(Accuracy(), 0)
    if law.discrete:
        return mean._summed(law, lambda k, _: (fmpq(k.p, k.q) ** power, balls.ONE))[0]
    value, error, scale = _integrated(x**power, ((x, law),))
    return arb(value, 10 * error + 1e-13 * scale)


@lru_cache(maxsize=1024)
def _integrated(body: Expr, variables: tuple[tuple[Symbol, Stated], ...]) -> tuple[float, float, float]:
    """The integral over the densities, its error, and the integral of its size."""
    parts = [terms.mapped(body, _decided)]
    is_chance = all(part.is_Number or _is_indicator(part) for part in _factors(body))
    for x, law in reversed(variables):
        kind, inside = sympy.Sum if law.discrete else sympy.Integral, terms.plus(*parts)
        parts = [
            built(kind, times(inside, formula.doit()), built(sympy.Tuple, x, lower.doit(), upper.doit()))
            for lower, upper, formula in _ranges(law, x, is_chance and len(variables) > 1)
        ]
    value, error, scale = np.sum([prepare(part).operator(part)({}, 1) for part in parts], axis=0)[:, 0]
    if math.isinf(value):
        raise _Diverges
    if not (math.isfinite(value) and error <= 1e-7 * scale):
        raise _Unsettled
    return float(value), float(error) + 1e-30 * is_chance, float(scale)


def _ranges(law: Stated, x: Symbol, trimmed: bool) -> list[tuple[Expr, Expr, Expr]]:
    """A normal law has under 1e-30 of its mass beyond 12 deviations, where quadrature is slow."""
    pieces = textbook.pieces(law, x)
    if not (trimmed and law.family == GAUSSIAN):
        return pieces
    reach = 12 * sympy.sqrt(law.parameters[1])
    return [(-reach, reach, pieces[0][2])]


def _factors(body: Expr) -> list[Expr]:
    return [part for factor in body.args for part in _factors(factor)] if body.is_Mul else [body]


def _is_indicator(body: Any) -> bool:
    return bool(body.is_Piecewise and [pair.args[0] for pair in body.args] == [1, 0])
