"""The constants and functions that a formula may name."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, Function, Max, Min, Rational

from workings.derivations.formulas.functions import FUNCTIONS as RECORDS
from workings.derivations.formulas.rebuilding import MENDED


class OrderStatistic(Function):
    """`OrderStatistic(k, X, Y, ...)` is the k-th smallest of the values that follow k."""

    @classmethod
    def eval(cls, rank: Expr, *values: Expr) -> Expr | None:
        """Name the two ends as Min and Max, and pick among plain numbers."""
        if not (rank.is_Integer and 1 <= rank <= len(values)):
            raise ValueError(f"the rank must be a whole number from 1 to {len(values)}")
        if rank in (1, len(values)):
            return Min(*values) if rank == 1 else Max(*values)
        return sorted(values)[rank - 1] if all(value.is_comparable for value in values) else None


def median(*values: Expr, evaluate: bool = True) -> Expr:
    """The middle value, or the mean of the middle two."""
    count = len(values)
    return (OrderStatistic((count + 1) // 2, *values) + OrderStatistic(count // 2 + 1, *values)) / 2


def _logarithm(base: int) -> Callable[..., Expr]:
    return lambda x, evaluate=True: sympy.log(x, evaluate=evaluate) / sympy.log(base)


def _real_root(x: Expr, n: Expr | int, evaluate: bool) -> Expr:
    """An odd root of a negative number is the real one, as authors mean it, where SymPy's is complex."""
    if sympy.S(n).is_odd and not x.is_nonnegative:
        return sympy.sign(x) * sympy.root(abs(x), n)
    return sympy.root(x, n, evaluate=evaluate)


def _normal_cdf(x: Expr, evaluate: bool = True) -> Expr:
    return Rational(1, 2) + sympy.erf(x / sympy.sqrt(2)) / 2


CONSTANTS: dict[str, Expr] = {
    **{name: getattr(sympy, name) for name in "pi E I oo EulerGamma Catalan GoldenRatio".split()},
    "e": sympy.E,
    "π": sympy.pi,
    "inf": sympy.oo,
}

_SPELLINGS = {spelling: name for name, record in RECORDS.items() for spelling in record.spellings}
COUNTING = frozenset(name for name, record in RECORDS.items() if record.counts)
_UNWRITTEN = (
    "ExponentialEntry",
    "Add",
    "Mul",
    "Pow",
    "hyper",
    "betainc",
    "betainc_regularized",
    "OrderStatistic",
)

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in RECORDS if name not in _UNWRITTEN},
    "sqrt": sympy.sqrt,
    **{mended.__name__: mended for mended in MENDED.values()},
    "Rational": lambda p, q=1, evaluate=True: p / q,
    "root": lambda x, n, evaluate=True: _real_root(x, n, evaluate),
    "cbrt": lambda x, evaluate=True: _real_root(x, 3, evaluate),
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    "Phi": _normal_cdf,
    "OrderStatistic": OrderStatistic,
    "Median": median,
}


def function_name(name: str) -> str:
    """SymPy's name for a function that is also spelt another way, as `ln` is."""
    return _SPELLINGS.get(name, name)


def symbol_name(name: str) -> str:
    """Python keeps `lambda` for itself, so that symbol takes SymPy's spelling."""
    return "lamda" if name == "lambda" else name
