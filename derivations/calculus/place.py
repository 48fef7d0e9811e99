"""A sample point that answers questions about signs, and remembers what it was asked."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any, TypeVar, cast

from sympy import Basic, Dummy, E, Expr, Integral, Sum, Symbol, cos

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import multiplied_out
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.multiprecision import Real, mp
from workings.derivations.formulas.precise import value

T = TypeVar("T")

# An infinitesimal. It turns k >= 0 into k + EPSILON > 0, so that whole numbers need no closed bounds.
EPSILON = Dummy("epsilon", positive=True)
_TINY = mp.mpf(10) ** -10

# These are constant on a stretch, or so near a limit, that a difference can look like zero and not be.
_FLAT = frozenset(
    "exp erf erfc tanh lowergamma uppergamma betainc Ei expint besselk sinh cosh "
    "floor ceiling frac Mod sign Abs Min Max Piecewise".split()
)


@dataclass(frozen=True)
class Place:
    """A point in general position. It stands for all at which the `watched` expressions keep their signs.

    Whatever is worked out with its help holds on that whole set. Its maker finds where the set ends.
    """

    point: dict[Symbol, Real]
    parameters: frozenset[Symbol] = frozenset()
    watched: dict[Expr, None] = field(default_factory=dict)
    meanings: dict[Symbol, Expr] = field(default_factory=dict)
    memory: dict[Hashable, list[tuple[dict[Expr, int | None], Any]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.point.setdefault(EPSILON, _TINY)

    def value(self, expression: Basic) -> Real:
        """The value here, or None if it is undefined or not real."""
        if expression not in self._values:
            self._values[expression] = value(expression, self.point)
        return self._values[expression]

    @cached_property
    def _values(self) -> dict[Basic, Real]:
        return {}

    def watch(self, expression: Expr) -> None:
        """Note that the result depends on this expression's sign, and on its being defined."""
        if self.meanings:
            expression = expression.xreplace(self.meanings)
        self.watched.update(dict.fromkeys(_signs_needed(expression)))

    def watch_singular(self, expression: Expr) -> None:
        """Note that the result depends on the expression's being smooth in the variables."""
        for part in singular(expression):
            if not part.free_symbols <= self.parameters:
                self.watch(part)

    def peek(self, expression: Expr) -> int | None:
        """The sign here, or None if it is undefined, without making the result depend on it."""
        number = self.value(expression)
        return None if number is None else int(mp.sign(number))

    def sign(self, expression: Expr) -> int:
        """1, -1, or 0 for an expression that is zero throughout."""
        sign = self.peek(expression)
        if sign is None:
            raise Unsolved(f"{expression} is not a real number")
        if sign:
            self.watch(expression)
        return sign

    def is_positive(self, expression: Expr) -> bool:
        """Whether the expression is defined and above zero."""
        sign = self.peek(expression)
        if sign != 0:
            self.watch(expression)
        return sign == 1

    def vanishes(self, expression: Expr) -> bool:
        """Whether the expression is zero throughout, as one that is zero in general position is."""
        if expression.is_Number or expression.has(Integral, Sum):
            return bool(expression == 0)
        if self.peek(expression) != 0:
            return False
        return not _is_flat(expression) or factored(multiplied_out(expression)) == 0

    def between(self, x: Symbol, lower: Expr, upper: Expr, share: Real | None = None) -> "Place":
        """A new place, with nothing watched yet, at which x lies between the two bounds."""
        low, high = self.value(lower), self.value(upper)
        if low is None or high is None:
            raise Unsolved(f"the range from {lower} to {upper} is not real")
        # Another irrational share for each variable, so that no two coincide.
        share = share or _share(len(self.point))
        if mp.isinf(low) and mp.isinf(high):
            number = (share - mp.sqrt(2) / 6) / (share * (1 - share))
        elif mp.isinf(high):
            number = low + (1 + abs(low) / 8) * share / (1 - share)
        elif mp.isinf(low):
            number = high - (1 + abs(high) / 8) * (1 - share) / share
        else:
            number = low + (high - low) * share
        return replace(self, point={**self.point, x: number}, watched={}, meanings={})

    def naming(self, u: Symbol, meaning: Expr) -> "Place":
        """The same place, where u stands for `meaning`."""
        number = self.value(meaning)
        if number is None:
            raise Unsolved(f"{meaning} is not a real number")
        meanings = {**self.meanings, u: meaning.xreplace(self.meanings)}
        return replace(self, point={**self.point, u: number}, meanings=meanings)

    def attempt(self, compute: Callable[["Place"], T | None]) -> T | None:
        """`compute` here. If it finds nothing, then nothing depends on what it asked."""
        trial = replace(self, watched={})
        try:
            result = compute(trial)
        except Unsolved:
            return None
        if result is not None:
            self.watched.update(trial.watched)
        return result

    def remembered(self, key: Hashable, compute: Callable[["Place"], T]) -> T:
        """`compute` here, or its result from a place at which all that it watched had the same signs."""
        known = self.memory.setdefault(key, [])
        entry = next((e for e in known if all(self.peek(g) == sign for g, sign in e[0].items())), None)
        if entry is None:
            fresh = replace(self, watched={}, meanings={})
            result = compute(fresh)
            known.append(entry := ({guard: self.peek(guard) for guard in fresh.watched}, result))
        for guard in entry[0]:
            self.watch(guard)
        return cast("T", entry[1])


@cache
def _share(depth: int) -> Real:
    return 0.3 + 0.4 * mp.frac(mp.cbrt(depth + mp.pi))


def _is_flat(expression: Basic) -> bool:
    return type(expression).__name__ in _FLAT or any(map(_is_flat, expression.args))


@lru_cache(maxsize=8192)
def _signs_needed(expression: Expr) -> tuple[Expr, ...]:
    parts = (expression, *singular(expression))
    return tuple(part for part in parts if part.free_symbols - {EPSILON} and not _is_plain(part))


def _is_plain(expression: Expr) -> bool:
    """Whether the sign is evident from the symbols' flags. Asking SymPy about a sum is slow."""
    if expression.is_Mul:
        return all(map(_is_plain, expression.args))
    if expression.is_Pow:
        return _is_plain(expression.base)
    if expression.is_Add:
        return all(_is_plain(term) and term.is_positive for term in expression.args)
    always = type(expression).__name__ in ("exp", "erfc", "cosh")
    signed = expression.is_Symbol and (expression.is_positive or expression.is_negative)
    return always or not expression.free_symbols or bool(signed)


@lru_cache(maxsize=8192)
def singular(expression: Basic) -> tuple[Expr, ...]:
    """Expressions at whose zeros this one may stop being real, finite or smooth. Inner ones come first."""
    if isinstance(expression, Integral | Sum):
        return ()
    found = [part for argument in expression.args for part in singular(argument)]
    kind = type(expression).__name__
    if expression.is_Pow and not (expression.exp.is_Integer and expression.exp > 0):
        found.append(expression.base)
    elif kind in ("log", "Abs", "sign", "Ei", "expint", "besselk", "uppergamma", "lowergamma"):
        found.append(expression.args[-1])
    elif kind in ("asin", "acos", "atanh", "acosh", "erfinv"):
        found += [1 - expression.args[0], 1 + expression.args[0]]
    elif kind == "tan":
        found.append(cos(expression.args[0]))
    elif kind == "LambertW":
        found.append(expression.args[0] + 1 / E)
    return tuple(dict.fromkeys(part for part in found if part.free_symbols))
