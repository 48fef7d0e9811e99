"""The numbers of a typed formula as SymPy's, in real symbols alone: a complex z is Re z + i Im z."""

import math
from collections.abc import Iterator
from functools import reduce
from typing import Any

import sympy
from sympy import Basic, Expr, I, S, Symbol

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.declarations import is_unstated
from workings.derivations.formulas.shorthands import Shorthand, longhand

Parts = tuple[Expr, Expr]

_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh)
_REAL_ON_REALS = (*_ENTIRE, sympy.tan, sympy.tanh, sympy.atan)


class Numbers:
    """Gives each name a symbol that carries what the context says of its sign."""

    def __init__(self, context: Context) -> None:
        self.context = context
        values = list(map(sorts.value_sort, context.sorts.values()))
        self.sizes = {s for v in values if isinstance(v, sorts.Matrix) for s in (v.rows, v.columns)}
        orders = (fact.statement for fact in context.conditions)
        self._positive = {
            order.gts
            for order in orders
            if isinstance(order, sympy.StrictGreaterThan | sympy.StrictLessThan)
            and order.lts.is_Rational
            and order.lts >= 0
        }
        self.symbols: dict[Symbol, sorts.Scalar] = {}
        self.meanings: dict[Basic, Basic] = {}
        self.values: dict[Symbol, Expr] = {}  # in the case that is being looked at

    def named(self, node: Any, sort: Any) -> Expr:
        """The value of a name of that sort."""
        if sort.complex:
            names = (terms.real(f"{part} {node.name}") for part in ("Re", "Im"))
            x, y = (self.named(name, sorts.REAL) for name in names)
            self.meanings |= {x: terms.built(sympy.re, node), y: terms.built(sympy.im, node)}
            return x + I * y
        sort = sort if isinstance(sort, sorts.Scalar) else sorts.REAL
        counts = node in self.sizes or (node.is_Symbol and is_unstated(node))
        flags = {"integer" if sort.whole or counts else "real": True}
        if sort.low > 0 or node in self._positive or counts:
            flags["positive"] = True
        elif sort.low == 0:
            flags["nonnegative"] = True
        symbol = Symbol(node.name, **flags)
        self.symbols[symbol], self.meanings[symbol] = sort, node
        return self.values.get(symbol, symbol)

    def bounds(self) -> Iterator[Basic]:
        """The whole ends of the ranges of the symbols. Other ends were rounded to floats."""
        for symbol, sort in self.symbols.items():
            for end, relation in ((sort.low, sympy.Ge), (sort.high, sympy.Le)):
                if math.isfinite(end) and end == int(end) and abs(end) < 2**50:
                    yield relation(symbol, int(end))


def applied(node: Any, arguments: list[Expr]) -> Any:
    """The node's function or relation, on other arguments."""
    if isinstance(node, Shorthand):
        return exact(longhand(terms.with_args(node, arguments)))
    if isinstance(node, sympy.re | sympy.im):
        return parts(arguments[0])[isinstance(node, sympy.im)]
    if isinstance(node, sympy.conjugate):
        return conjugate(arguments[0])
    if isinstance(node, sympy.Abs) and arguments[0].has(I):
        return modulus(arguments[0])
    if terms.is_typed(built := terms.with_args(node, arguments)):
        raise Unreadable(f"{type(node).__name__} is no function of numbers")
    if node.is_Relational:
        return built
    if any(part.has(I) for part in arguments) and not _is_single_valued(built):
        raise Unreadable(f"{type(node).__name__} of a complex number rests on a branch cut")
    if (value := exact(built)).has(S.NaN, S.ComplexInfinity):
        raise Unreadable("a part of it has no value")
    return value


def _is_single_valued(node: Any) -> bool:
    if node.is_Pow:
        return bool(node.exp.is_integer or node.base.is_positive)
    return isinstance(node, (sympy.Add, sympy.Mul, *_ENTIRE, sympy.tan, sympy.tanh))


def conjugate(z: Expr) -> Expr:
    """The complex conjugate."""
    x, y = parts(z)
    return x - I * y


def modulus(z: Any) -> Expr:
    """The modulus."""
    if z.is_Mul:
        return sympy.Mul(*map(modulus, z.args))
    if z.is_Pow and z.exp.is_Integer:
        return modulus(z.base) ** z.exp
    if isinstance(z, sympy.exp):
        return sympy.exp(parts(z.args[0])[0])
    x, y = parts(z)
    return sympy.sqrt(x**2 + y**2)


def parts(z: Any) -> Parts:
    """The real and the imaginary part. Raises `Unreadable` where they would rest on a branch cut."""
    if z is I:
        return S.Zero, S.One
    if not z.has(I) and z.is_extended_real:
        return z, S.Zero
    if z.is_Add:
        xs, ys = zip(*map(parts, z.args), strict=True)
        return sympy.Add(*xs), sympy.Add(*ys)
    if z.is_Mul:
        return reduce(_product, map(parts, z.args))
    if z.is_Pow:
        return _power(z)
    if isinstance(z, sympy.Sum | sympy.Integral) and not any(span.has(I) for span in z.limits):
        x, y = (z.func(part, *z.limits) if part != 0 else S.Zero for part in parts(z.function))
        return x, y
    return _function(z)


def _product(first: Parts, second: Parts) -> Parts:
    (a, b), (c, d) = first, second
    return a * c - b * d, a * d + b * c


def _power(z: Any) -> Parts:
    if z.base.is_positive and z.exp.has(I):
        return _function(sympy.exp(z.exp * sympy.log(z.base), evaluate=False))
    x, y = parts(z.base)
    if y == 0 and not z.exp.has(I) and (z.exp.is_integer or x.is_nonnegative):
        return x**z.exp, S.Zero
    if not z.exp.is_Integer or abs(z.exp) > 20:
        raise Unreadable("a root of a complex number has no one value")
    base = (x, y) if z.exp > 0 else (x / (x**2 + y**2), -y / (x**2 + y**2))
    return reduce(_product, [base] * abs(z.exp))


def _function(z: Any) -> Parts:
    if not isinstance(z, _REAL_ON_REALS):
        raise Unreadable(f"the real part of {type(z).__name__} is not worked out")
    x, y = parts(z.args[0])
    if y == 0:
        return z.func(x), S.Zero
    if isinstance(z, sympy.exp):
        return sympy.exp(x) * sympy.cos(y), sympy.exp(x) * sympy.sin(y)
    if isinstance(z, sympy.sin):
        return sympy.sin(x) * sympy.cosh(y), sympy.cos(x) * sympy.sinh(y)
    if isinstance(z, sympy.cos):
        return sympy.cos(x) * sympy.cosh(y), -sympy.sin(x) * sympy.sinh(y)
    raise Unreadable(f"the real part of {type(z).__name__} is not worked out")
