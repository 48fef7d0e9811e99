"""A large shape is derived as a name and put in afterwards, since x^80 or Γ(80) would be multiplied out."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from sympy import Basic, Expr, Mul, Rational, Symbol, factorial, gamma, lowergamma, uppergamma

from workings.derivations.calculus.place import Place
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.laws.law import Distribution, Problem
from workings.derivations.laws.step_names import Names
from workings.derivations.steps import Step

T = TypeVar("T")
Numbers = Mapping[Symbol, Expr]  # the number that each letter stands for

_LARGE = 30
_SHORT = 10**15  # a number up to this is easier to read than the powers and gamma functions that give it
_WORKED_OUT = 2000  # beyond this, they are not even tried

# The parameters that stand in an exponent of the density.
_SHAPES = {
    **dict.fromkeys(("Gamma", "Erlang", "GammaInverse", "Chi", "ChiSquared", "Nakagami"), (0,)),
    **dict.fromkeys(("StudentT", "NoncentralChiSquared", "NegativeBinomial", "Frechet"), (0,)),
    **dict.fromkeys(("Lomax", "PowerFunction"), (0,)),
    **dict.fromkeys(("Weibull", "LogLogistic", "Pareto"), (1,)),
    **dict.fromkeys(("Beta", "BetaPrime", "FDistribution", "Kumaraswamy"), (0, 1)),
}


class Held(Decimal):
    """A positive number that SymPy does not calculate with, so that Γ(500) and 2^500 stay as they are."""

    __slots__ = ()
    is_positive = True

    def doit(self, **hints: Any) -> Expr:
        """The plain number."""
        return self.value

    def _pythoncode(self, printer: Any) -> str:
        return str(self.digits)

    _numpycode = _mpmathcode = _pythoncode


def lettered(law: Distribution, letters: dict[Expr, Symbol], names: Names) -> Distribution:
    """The distribution with a letter for each large shape. `letters` gains those that are new."""
    parameters = list(law.parameters)
    for i in _SHAPES.get(law.name, ()):
        if parameters[i].is_Rational and parameters[i] >= _LARGE:
            if parameters[i] not in letters:
                letters[parameters[i]] = Symbol(names.fresh("shape"), positive=True)
            parameters[i] = letters[parameters[i]]
    return Distribution(law.name, tuple(parameters))


def with_letters(problem: Problem, names: Names) -> tuple[Problem, Numbers]:
    """The problem with a letter for each large shape."""
    letters: dict[Expr, Symbol] = {}
    variables = tuple(
        replace(v, distribution=lettered(v.distribution, letters, names))
        if isinstance(v.distribution, Distribution)
        else v
        for v in problem.variables
    )
    return replace(problem, variables=variables), {letter: number for number, letter in letters.items()}


def at_numbers(compute: Callable[[Place], T], place: Place, numbers: Numbers) -> T:
    """`compute` where the letters have their numbers. The place watches the signs that it asks for."""
    point = place.point | {letter: place.value(number) for letter, number in numbers.items()}
    result = compute(here := replace(place, point=point, watched={}))
    for guard in here.watched:
        if not guard.free_symbols <= numbers.keys():
            place.watch(put_in(guard, numbers))
    return result


def put_in(formula: Any, numbers: Numbers) -> Any:
    """The formula with the numbers for their letters. It is worked out only where that leaves it short."""
    if not (numbers and formula.has(*numbers)):
        return formula
    if formula.is_Symbol:
        return numbers[formula]
    parts = [put_in(part, numbers) for part in formula.args]
    if isinstance(formula, gamma | factorial | lowergamma | uppergamma):
        parts[0] = _held(parts[0]) if parts[0].is_Rational and parts[0] >= _LARGE / 2 else parts[0]
    elif formula.is_Pow and parts[1].is_Rational and abs(parts[1]) >= _LARGE / 2:
        return _power(*parts)
    elif formula.is_Mul:
        return _shortest(Mul(*parts))
    return formula.func(*parts)


def told(step: Step, numbers: Numbers) -> Step:
    """The step with the numbers for their letters."""
    lhs, rhs, *conditions = (put_in(part, numbers) for part in (step.lhs, step.rhs, *step.conditions))
    return replace(step, lhs=lhs, rhs=rhs, conditions=tuple(conditions))


def _held(number: Any) -> Expr:
    """SymPy works out the gamma functions of whole numbers and halves only."""
    return number if number.q > 2 else Held(f"{number.p // number.q}{'.5' * (number.q == 2)}")


def _power(base: Expr, exponent: Expr) -> Expr:
    constant, rest = base.as_coeff_Mul(rational=True)
    if not constant or abs(exponent) * math.log(max(abs(constant.p), constant.q)) < math.log(_SHORT):
        return base**exponent
    ends = ((abs(constant.p), exponent), (constant.q, -exponent))
    powers = (Held(str(number)) ** power for number, power in ends if number != 1)
    return Mul(*powers, (rest if constant > 0 else -rest) ** exponent)


def _shortest(product: Expr) -> Expr:
    """The product with its held factors worked out, if they cancel to a short number."""
    held = [part for part in Mul.make_args(product) if _can_be_worked_out(part)]
    if len(held) < 2:
        return product
    plain = Mul(*(part.xreplace({number: number.value for number in part.atoms(Held)}) for part in held))
    if any(max(abs(number.p), number.q) > _SHORT for number in plain.atoms(Rational)):
        return product
    return Mul(plain, *(part for part in Mul.make_args(product) if part not in held))


def _can_be_worked_out(factor: Any) -> bool:
    base: Basic = factor.base if factor.is_Pow else factor
    if not (factor.is_number and isinstance(base, Held | gamma | factorial) and factor.has(Held)):
        return False
    sizes = [*factor.atoms(Rational), *(number.value for number in factor.atoms(Held))]
    return all(abs(size) <= _WORKED_OUT for size in sizes)
