"""The mean of a formula in a few variables: by linearity and known moments, or else by integration."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, Piecewise, S, Symbol, erf, erfc, sqrt

from workings.derivations.answers.shaping import one_case
from workings.derivations.averages import known
from workings.derivations.averages.model import Model
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import is_finite, is_open, line, multiplied_out, size
from workings.derivations.calculus.parameter_cases import Sign
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.terms import Mean, Probability, built
from workings.derivations.laws.distributions import support
from workings.derivations.laws.engine import law_of
from workings.derivations.laws.expectations import MomentWorking, expectation
from workings.derivations.laws.law import Atom, Distribution, Problem, RandomVariable
from workings.derivations.laws.step_names import E
from workings.derivations.steps import Step

_MOST_TERMS = 3000
_FEW = 6  # values, up to which a discrete variable is taken one value at a time
_BOUNDED = (sympy.sin, sympy.cos, erf, erfc, sympy.tanh, sympy.sign, sympy.atan)


def indicator(event: Basic) -> Expr:
    """1 where an event happens, and 0 elsewhere."""
    return Piecewise((1, event), (0, True))


def event_of(formula: Expr) -> Basic | None:
    """The event that a formula is the indicator of."""
    is_indicator = formula.is_Piecewise and [pair.expr for pair in formula.args] == [1, 0]
    return formula.args[0].cond if is_indicator else None


def mean_of(formula: Expr) -> Expr:
    """How a step writes a mean."""
    return built(Mean, formula) if (event := event_of(formula)) is None else built(Probability, event)


@dataclass
class Means:
    """One calculation, with its steps and the conditions under which its means exist.

    It is `sure` while every exchange of two averages has been justified.
    """

    steps: list[Step] = field(default_factory=list)
    conditions: list[Basic] = field(default_factory=list)
    sure: bool = True
    integrates: bool = True
    _done: dict[Any, Expr] = field(default_factory=dict)

    def say(self, reason: str, left: Basic, right: Basic, relation: Any = "=") -> None:
        """Add a step, unless it says nothing new."""
        if left != right and all((step.lhs, step.rhs) != (left, right) for step in self.steps):
            self.steps.append(Step(reason, left, right, role="law", relation=relation))

    def require(self, gap: Expr, model: Model, relation: str = ">") -> bool:
        """Note that a formula must be positive. False if that cannot be asked of the parameters."""
        gap = sympy.re(gap) if gap.has(sympy.I) else gap
        if (model.is_positive if relation == ">" else model.is_nonnegative)(gap):
            return True
        if model.is_nonnegative(factored(gap - 1)):  # 1 plus a square, which was multiplied out
            return True
        if model.needed(gap) or not gap.free_symbols or model.is_positive(-gap):
            return False
        top, bottom = factored(gap).as_numer_denom()
        condition = Sign(multiplied_out(top) if model.is_positive(bottom) else gap, relation).condition
        self.conditions += [condition] * (condition not in self.conditions)
        return True

    def of(self, formula: Expr, model: Model) -> Expr:
        """The mean. Raises `Unsolved` where it has no closed form, or does not exist."""
        if not model.needed(formula):
            return formula
        if len(terms := Add.make_args(multiplied_out(model.settled(formula)))) > _MOST_TERMS:
            raise Unsolved("the expression has too many terms")
        problem, products = model.problem(formula), []
        for term in terms:
            groups = [Mul(*group) for group in problem.independent(_factors(term, model))]
            products.append((Mul(*(f for f in _factors(term, model) if not model.needed(f))), groups))
        if len(products) > 1 or len(products[0][1]) > 1:
            reason = "By linearity" + " and independence" * any(groups[1:] for _, groups in products)
            written = Add(*(Mul(fixed, *map(mean_of, groups)) for fixed, groups in products))
            if size(written) < 150:
                self.say(reason, mean_of(formula), written)
        return Add(*(Mul(fixed, *(self._product(g, model) for g in groups)) for fixed, groups in products))

    def _product(self, product: Expr, model: Model) -> Expr:
        """The mean of a product whose factors depend on each other."""
        variables = model.needed(product)
        key = product, tuple((x, model.laws[x]) for x in variables)
        if key not in self._done:
            self.sure &= len(variables) == 1 or _is_integrable(product, model)
            routes = (
                self._of_normal_form,
                self._by_last_variable,
                self._of_one_normal,
                self._as_mixture,
                self._by_integration,
            )
            self._done[key] = next(found for route in routes if (found := route(product, model)) is not None)
        return self._done[key]

    def _by_last_variable(self, product: Expr, model: Model) -> Expr | None:
        """The tower property, from a variable that no other is drawn from."""
        variables = model.needed(product)
        for x in reversed(variables):
            if any(x in model.laws[other].free_symbols for other in variables):
                continue
            if (inner := self._over(product, x, model)) is None:
                continue
            if len(variables) == 1:
                self.say(f"The law of {x} gives", mean_of(product), inner)
                return inner
            self.say(f"Averaging over {x} first gives", mean_of(product), mean_of(inner))
            return self.of(inner, model)
        return None

    def _over(self, product: Expr, x: Symbol, model: Model) -> Expr | None:
        """The mean over one variable, with the others held fixed, where a known result gives it."""
        law = model.laws[x]
        if (found := known.polynomial_mean(law, product, x)) is not None:
            return found
        if atoms := _few_atoms(law, x):
            return Add(*(product.subs(x, at) * mass for at, mass in atoms))
        if law.name in ("Normal", "Cauchy") and any(w.has(x) for w in product.atoms(sympy.sin, sympy.cos)):
            return self._of_waves(product, x, model)
        if law.name == "Cauchy":
            return known.cauchy_wave(law, known.kernel_of(product, x, model.is_positive), x)
        if not (pair := known.tilted(law, known.kernel_of(product, x, model.is_positive), x)):
            return None
        (mass, tilted, needs), rest = pair
        found = known.polynomial_mean(tilted, rest, x)
        found = known.logarithmic_mean(tilted, rest, x) if found is None else found
        if found is None or not all(self.require(need, model) for need in needs):
            return None
        return mass * found

    def _of_waves(self, product: Expr, x: Symbol, model: Model) -> Expr | None:
        """By the characteristic function."""
        terms = Add.make_args(sympy.expand(product.rewrite([sympy.sin, sympy.cos], sympy.exp)))
        parts = [self._over(term, x, model) if term.has(x) else term for term in terms]
        if None in parts:
            return None
        return (
            Add(*parts)
            if product.has(sympy.I)
            else Add(*(sympy.expand_complex(part).as_real_imag()[0] for part in parts))
        )

    def _of_normal_form(self, product: Any, model: Model) -> Expr | None:
        """What is known of a linear combination of normal variables: Φ of it, and the chance of its sign."""
        if isinstance(product, erf | erfc) and (form := normal_form(product.args[0], model)):
            found = product.func(form[0] / sqrt(1 + 2 * _inner(form[1], form[1])))
            self.say("Φ is the chance that a further normal variable lies below, so", mean_of(product), found)
            return found
        tests = [] if (event := event_of(product)) is None else sympy.And.make_args(event)
        if not tests or not all(test.is_Relational and test.rel_op[0] in "<>" for test in tests):
            return None
        forms = [form for test in tests if (form := normal_form(test.gts - test.lts, model))]
        spreads = [_inner(form[1], form[1]) for form in forms]
        if len(forms) < len(tests) or not all(self.require(spread, model) for spread in spreads):
            return None
        if len(forms) == 1:
            reason, found = (
                "A linear combination of normal variables is normal, so",
                erfc(-forms[0][0] / sqrt(2 * spreads[0])) / 2,
            )
        elif len(forms) <= 3 and all(form[0] == 0 for form in forms):
            pairs = [(i, j) for i in range(len(forms)) for j in range(i)]
            angles = (
                sympy.asin(_inner(forms[i][1], forms[j][1]) / sqrt(spreads[i] * spreads[j])) for i, j in pairs
            )
            reason, found = "Sheppard's formula gives", (1 + 2 * Add(*angles) / S.Pi) / 2 ** len(forms)
        else:
            return None
        self.say(reason, mean_of(product), found)
        return found

    def _of_one_normal(self, product: Expr, model: Model) -> Expr | None:
        """A formula in one linear combination of several normal variables."""
        if len(model.needed(product)) < 2:
            return None
        for part in sympy.preorder_traversal(product):
            if isinstance(part, Expr) and (form := normal_form(part, model)) and len(form[1]) > 1:
                law = Distribution("Normal", (form[0], sqrt(spread := _inner(form[1], form[1]))))
                wider, z = model.plus("ZVW", law)
                if wider.needed(reduced := product.xreplace({part: z})) == [z] and self.require(
                    spread, model
                ):
                    self.steps.append(Step("Write", z, part, role="definition"))
                    self.say("which is normal", z, law.expression, "~")
                    return self.of(reduced, wider)
        return None

    def _as_mixture(self, product: Expr, model: Model) -> Expr | None:
        """A non-central χ², like the square of a Rice variable, is a gamma variable with a Poisson shape."""
        x = model.needed(product)[-1]
        law = model.laws[x]
        if (
            law.name not in ("Rice", "NoncentralChiSquared")
            or not product.has(sympy.exp)
            or product.has(Piecewise)
        ):
            return None
        a, b = law.parameters
        freedom, shift = (S(2), (a / b) ** 2) if law.name == "Rice" else (a, b)
        wider, j = model.plus("JKM", Distribution("Poisson", (shift / 2,)))
        wider, g = wider.plus("GVW", Distribution("Gamma", (freedom / 2 + j, S(2))))
        value = b * sqrt(g) if law.name == "Rice" else g
        self.steps.append(Step("Write", x, value, role="definition"))
        for variable in (g, j):
            self.say("with", variable, wider.laws[variable].expression, "~")
        return self.of(product.xreplace({x: value}), wider)

    def _by_integration(self, product: Expr, model: Model) -> Expr:
        if not self.integrates:
            raise Unsolved(f"the mean of {product} is no known result")
        calculation = expectation(model.problem(product))
        if is_open(one_case(calculation.formula)[0]):
            calculation = _through_a_law(product, model) or calculation
        formula, conditions = one_case(calculation.formula.replace(E, lambda _: S.NaN))
        conditions = tuple(test for test in conditions if model.settled(test) is not S.true)
        if is_open(formula):
            raise Unsolved(f"no closed form was found for the mean of {product}")
        if formula.has(S.NaN, S.Infinity, S.NegativeInfinity) or not is_finite(formula):
            raise Unsolved(f"{product} has no finite mean")
        self.conditions += [condition for condition in conditions if condition not in self.conditions]
        self.steps += calculation.steps
        return formula


def _through_a_law(product: Expr, model: Model) -> MomentWorking | None:
    """The mean over the derived law of the smallest part that holds all that is random."""
    z = model.plus("ZVW", Distribution("Normal", (S.Zero, S.One)))[1]
    for part in sympy.postorder_traversal(product):
        if not isinstance(part, Expr) or part.is_Symbol or not model.needed(part):
            continue
        if not model.needed(reduced := product.xreplace({part: z})):
            with suppress(Unsolved, InputError):
                law = law_of(model.problem(part), name=z.name)
                found = expectation(Problem(reduced, (RandomVariable(z, law),), model.known))
                return found._replace(steps=(*law.steps, *found.steps))
            break
    return None


def _factors(term: Expr, model: Model) -> list[Expr]:
    """The factors, with the exponential of a sum as a product."""
    found = []
    for factor in Mul.make_args(term):
        base, power = factor.as_base_exp()
        splits = not model.needed(base) and model.needed(power) and model.is_positive(base)
        parts = Add.make_args(multiplied_out(power)) if splits and len(model.needed(power)) > 1 else [power]
        found += [base**part for part in parts] if parts[1:] else [factor]
    return found


def _few_atoms(law: Distribution, x: Symbol) -> list[tuple[Expr, Expr]]:
    found = []
    for part in support(law, x):
        if not isinstance(part, Atom):
            return []
        if part.index is None or part.lower is None or part.upper is None:
            found.append((part.at, part.mass))
        elif (count := part.upper - part.lower + 1).is_Integer and count <= _FEW:
            values = ({part.index: part.lower + i} for i in range(count))
            found += [(part.at.xreplace(k), part.mass.xreplace(k)) for k in values]
        else:
            return []
    return found


def _is_integrable(product: Expr, model: Model) -> bool:
    """Whether the averages may be taken in any order, by Tonelli's theorem or because all moments exist."""
    variables = model.needed(product)
    factors = [f for f in Mul.make_args(product) if not (isinstance(f, _BOUNDED) or event_of(f) is not None)]
    if not model.needed(*factors) or (len(factors) == len(Mul.make_args(product)) and product.is_nonnegative):
        return True
    laws = [known.general(model.laws[x]) for x in variables]
    random = [(law, part) for law in laws for part in law.parameters if part.has(*variables)]
    return (
        all(law.name in known.LIGHT for law in laws)
        and all(law.name in ("Normal", "Gamma", "Poisson", "Binomial", "Uniform") for law, _ in random)
        and all(part.is_polynomial(*variables) for part in (*factors, *(part for _, part in random)))
    )


def normal_form(formula: Expr, model: Model) -> tuple[Expr, dict[Symbol, Expr]] | None:
    """An affine function of normal variables: its mean, and the weight of each one's own standard noise."""
    variables, weights = model.needed(formula), {}
    for x in reversed(variables):
        if not formula.has(x):
            continue
        law, linear = model.laws[x], line(formula, x)
        if law.name != "Normal" or not linear or (linear[0] * law.parameters[1]).has(*variables, sympy.I):
            return None
        weights[x] = linear[0] * law.parameters[1]
        formula = linear[0] * law.parameters[0] + linear[1]
    return (multiplied_out(formula), weights) if weights else None


def _inner(first: dict[Symbol, Expr], second: dict[Symbol, Expr]) -> Expr:
    """The covariance of two normal forms."""
    total = Add(*(weight * second.get(x, S.Zero) for x, weight in first.items()))
    return min(total, factored(total), key=size)
