"""The one walk over a formula's tree. A subclass supplies the arithmetic."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Self

from sympy import Basic, Expr, Float, Rational, S, Symbol, Tuple
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from workings.derivations.formulas.balls import Unreachable
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.functions.record import Form, Record
from workings.derivations.formulas.terms import built

Rule = Callable[[Any, Any], Any]

# The method that takes each of the nodes that are no plain functions. One that is missing gives no value.
_METHODS = {
    "Piecewise": "piecewise",
    "Sum": "series",
    "Product": "series",
    "Integral": "integral",
    "Limit": "limit",
    "Derivative": "derivative",
    "At": "substitution",
    "Subs": "substitution",
    "Between": "between",
    "Entry": "entry",
    "Average": "average",
}


class Walk:
    """The values of formulas at one point, each part computed once.

    A coordinate of the point is a value, or a formula in the others. That of an indexed family is a function.
    """

    _rules: ClassVar[dict[type, Rule]]

    def __init_subclass__(cls) -> None:
        cls._rules = {}

    def __init__(self, point: Mapping[Any, Any]) -> None:
        self.point = point
        self.bound: dict[Basic, Any] = {}
        self.known: dict[Basic, Any] = {}

    def value(self, node: Any) -> Any:
        """The value of a formula, or the truth of a condition."""
        found = self.known.get(node)
        if found is None:
            rule = self._rules.get(kind := type(node)) or self._rules.setdefault(kind, self.rule_for(kind))
            found = self.known[node] = rule(self, node)
        return found

    def inner(self, values: Mapping[Basic, Any]) -> Self:
        """The walk inside a sum or the like, which gives some symbols other values."""
        walk = object.__new__(type(self))
        walk.__dict__.update(self.__dict__)
        walk.bound = {**self.bound, **values}
        walk.known = dict(walk.bound)
        return walk

    def at(self, node: Basic, symbol: Basic, value: Any) -> Any:
        """The value with one more symbol set."""
        return self.inner({symbol: value}).value(node)

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        """How nodes of one class get their values."""
        if issubclass(kind, Symbol):
            return cls.symbol
        if issubclass(kind, Rational | Float | Decimal):
            return cls.number
        if function := record_of(kind):
            form = cls.form(function)
            return lambda walk, node: form(*map(walk.value, node.args))
        if issubclass(kind, Tuple):
            return lambda walk, node: tuple(map(walk.value, node.args))
        if issubclass(kind, Boolean):
            return cls.relation if issubclass(kind, Relational) else cls.connective
        return getattr(cls, _METHODS.get(kind.__name__, "unknown"), cls.unknown)

    @classmethod
    def form(cls, function: Record) -> Form:
        """The function in this arithmetic."""
        raise NotImplementedError

    def number(self, node: Any) -> Any:
        """A fraction or a decimal."""
        raise NotImplementedError

    def relation(self, node: Any) -> Any:
        """The truth of a comparison."""
        raise NotImplementedError

    def connective(self, node: Any) -> Any:
        """The truth of a logical combination, or of True or False."""
        raise NotImplementedError

    def unknown(self, node: Any) -> Any:
        """What this arithmetic has no rule for."""
        raise Unreachable

    def symbol(self, node: Symbol) -> Any:
        """A coordinate of the point."""
        try:
            found = self.point[node]
        except KeyError:
            return self.unknown(node)
        return self.value(found) if isinstance(found, Basic) else found

    def entry(self, node: Any) -> Any:
        """One term of an indexed family."""
        family, *indices = map(self.value, node.args)
        return family(*indices)

    def substitution(self, node: Any) -> Any:
        """A formula with its variables set."""
        body, variables, values = node.args
        return self.inner(dict(zip(variables.args, map(self.value, values.args), strict=True))).value(body)

    def piecewise(self, node: Any) -> Any:
        """The first branch whose condition holds, where the point is a single one."""
        for branch, condition in (pair.args for pair in node.args):
            if self.value(condition):
                return self.value(branch)
        return self.value(S.NaN)


@lru_cache(maxsize=4096)
def fraction(number: Basic) -> tuple[int, int]:
    """The numerator and the denominator of a fraction or a decimal."""
    value = exact(number)
    return value.p, value.q


@lru_cache(maxsize=1024)
def outermost(node: Any) -> tuple[Expr, Any]:
    """A repeated sum, product or integral as its outermost range and what stands inside that."""
    body, *inner, outer = node.args
    return (built(type(node), body, *inner) if inner else body), outer.args
