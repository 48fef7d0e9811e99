"""Formulas and conditions on arrays, in plain float64."""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sympy import Basic, Dummy, S, Symbol, lambdify

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.precise import RELATIONS

Array: TypeAlias = NDArray[np.float64]
Index: TypeAlias = NDArray[np.intp]
Columns: TypeAlias = Mapping[Symbol, Array]  # one array for each symbol, all of one length


def _folded(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *operands: functools.reduce(function, operands)


def special(name: str) -> Callable[..., Any]:
    """A function of `scipy.special`, which is imported only when one is called."""
    return lambda *args: getattr(import_module("scipy.special"), name)(*args)


def power(base: Any, exponent: Any) -> Any:
    """base ** exponent, by a much faster route for the commonest exponents."""
    if np.ndim(exponent) or abs(exponent) not in (0.5, 1, 2, 3, 4):
        return base**exponent
    if exponent < 0:
        return 1 / power(base, -exponent)
    if exponent <= 1:
        return base if exponent == 1 else np.sqrt(base)
    square = base * base
    return square if exponent == 2 else square * (base if exponent == 3 else square)


def _expint(order: Any, x: Any) -> Any:
    if np.all(order == np.round(order)):
        return special("expn")(np.asarray(order, dtype=int), x)
    return x ** (order - 1) * FUNCTIONS["uppergamma"](1 - order, x)


def _lambert(x: Any, branch: float = 0) -> Any:
    value = special("lambertw")(x, int(branch), 1e-15)
    return np.where(value.imag == 0, value.real, np.nan)


def _order_statistic(rank: float, *values: Any) -> Any:
    return np.sort(np.broadcast_arrays(*values), axis=0)[int(rank) - 1]


CONNECTIVES: dict[str, Callable[..., Any]] = {
    "And": _folded(np.logical_and),
    "Or": _folded(np.logical_or),
    "Xor": _folded(np.logical_xor),
    "Not": np.logical_not,
    "ITE": np.where,
}
ELEMENTARY: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(np, name)
        for name in "exp log sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh".split()
    },
    "Add": _folded(operator.add),
    "Mul": _folded(operator.mul),
    "Pow": power,
    "Abs": np.abs,
    "Min": _folded(np.minimum),
    "Max": _folded(np.maximum),
    "Mod": np.mod,
    "sign": np.sign,
    "floor": np.floor,
    "ceiling": np.ceil,
    "frac": lambda x: x - np.floor(x),
    "Heaviside": lambda x, middle=0.5: np.heaviside(x, middle),
    "KroneckerDelta": lambda i, j: np.equal(i, j).astype(float),
    "OrderStatistic": _order_statistic,
    "cot": lambda x: 1 / np.tan(x),
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "coth": lambda x: 1 / np.tanh(x),
    "sech": lambda x: 1 / np.cosh(x),
    "csch": lambda x: 1 / np.sinh(x),
    "acot": lambda x: np.atan(1 / x),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **ELEMENTARY,
    **{name: special(name) for name in "erf erfc erfi erfinv erfcinv gamma beta".split()},
    **{f"bessel{kind}": special(f"{kind}v") for kind in "ijky"},
    "factorial": lambda n: special("gamma")(n + 1),
    "binomial": special("binom"),
    "loggamma": special("gammaln"),
    "uppergamma": lambda a, x: special("gammaincc")(a, x) * special("gamma")(a),
    "lowergamma": lambda a, x: special("gammainc")(a, x) * special("gamma")(a),
    "Ei": special("expi"),
    "expint": _expint,
    "LambertW": _lambert,
    "elliptic_k": special("ellipk"),
}


def take(columns: Columns, index: Any) -> dict[Symbol, Array]:
    """Some rows of the columns."""
    return {symbol: column[index] for symbol, column in columns.items()}


def evaluate(expression: Basic, columns: Columns, size: int, known: dict[Basic, Any] | None = None) -> Any:
    """The `size` values of a formula or condition, nan where it is not real, with no care for rounding.

    `known` holds the values of parts, and gains those that are computed.
    """
    with np.errstate(all="ignore"):
        value = _evaluate(expression, columns, size, {} if known is None else known)
    return value if np.ndim(value) else np.full(size, value)


def branches(piecewise: Basic, columns: Columns, size: int) -> Iterator[tuple[Basic, Index | slice, int]]:
    """Each branch of a Piecewise that some row takes, those rows, and their number."""
    taken, left = None, size
    known: dict[Basic, Any] = {}
    for branch, condition in piecewise.args:
        holds = _evaluate(condition, columns, size, known)
        if not np.ndim(holds):
            holds = np.full(size, holds)
        mine = holds if taken is None else holds > taken
        if count := int(np.count_nonzero(mine)):
            yield branch, slice(None) if count == size else np.flatnonzero(mine), count
            if not (left := left - count):
                return
            taken = holds if taken is None else taken | holds


def _evaluate(node: Any, columns: Columns, size: int, known: dict[Basic, Any]) -> Any:
    if node.is_Symbol:
        return columns[node]
    if not node.args:
        return np.bool_(bool(node)) if node.is_Boolean else np.float64(_constant(node))
    if node in known:
        return known[node]
    name = type(node).__name__
    if node.is_Piecewise:
        value = np.full(size, np.nan)
        for branch, rows, count in branches(node, columns, size):
            value[rows] = _evaluate(branch, take(columns, rows), count, {})
    else:
        function: Any = (
            RELATIONS[node.rel_op] if node.is_Relational else CONNECTIVES.get(name, FUNCTIONS.get(name))
        )
        if node.is_Add and (negated := [t.args[1] for t in node.args[1:] if _is_negation(t)]):
            terms = (node.args[0], *(t for t in node.args[1:] if not _is_negation(t)))
            total = function(*(_evaluate(term, columns, size, known) for term in terms))
            value = functools.reduce(
                operator.sub, (_evaluate(t, columns, size, known) for t in negated), total
            )
        elif function:
            value = function(*(_evaluate(argument, columns, size, known) for argument in node.args))
        else:
            symbols, by_mpmath = _by_mpmath(node)
            value = by_mpmath(*(columns[symbol] for symbol in symbols))
    known[node] = value
    return value


def _is_negation(term: Any) -> bool:
    """Whether a term is -a, which is subtracted to save a pass over the array."""
    return bool(term.is_Mul and len(term.args) == 2 and term.args[0] is S.NegativeOne)


@functools.lru_cache(4096)
def _constant(number: Any) -> float:
    return float(number) if number.is_extended_real else math.nan


@functools.lru_cache(256)
def _by_mpmath(node: Any) -> tuple[list[Symbol], Callable[..., Any]]:
    symbols = sorted(node.free_symbols, key=str)
    dummies = [Dummy() for _ in symbols]
    function = lambdify(dummies, node.xreplace(dict(zip(symbols, dummies, strict=True))), "mpmath")

    def real(*point: float) -> float:
        try:
            value = complex(function(*map(float, point)))
        except (ArithmeticError, ValueError):
            return math.nan
        except NameError:
            raise Unsolved(f"{node.func} has no numeric value") from None
        return math.nan if value.imag else value.real

    return symbols, np.vectorize(real, otypes=[float]) if symbols else lambda: np.float64(real())
