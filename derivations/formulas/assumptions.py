"""What is known about the symbols of a problem."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sympy import And, Basic, Contains, Expr, Mul, Ne, S, StrictGreaterThan, Symbol
from sympy.logic.boolalg import Boolean

from workings.derivations.errors import InputError
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.reading import as_expression, read
from workings.derivations.formulas.regions import Region
from workings.derivations.formulas.vocabulary import CONSTANTS, symbol_name

_NAME = r"[^\W\d]\w*"
_SETS = {
    **dict.fromkeys(("integers", "integer", "z", "ℤ"), ("integer",)),
    **dict.fromkeys(("reals", "real", "r", "ℝ"), ("real",)),
    "naturals": ("integer", "positive"),
    "naturals0": ("integer", "nonnegative"),
}
_FLAGS = ("integer", "positive", "negative", "nonnegative", "nonpositive", "nonzero", "even", "odd")


@dataclass(frozen=True)
class Assumptions:
    """Symbols by name, and conditions on them that all hold.

    A symbol carries SymPy's own flags, such as `integer` and `positive`, where the conditions give them.
    """

    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    conditions: tuple[Basic, ...] = ()
    # A point that meets the conditions, for a region too narrow to be hit by chance.
    example: Mapping[Symbol, Expr] = field(default_factory=dict, compare=False, repr=False)

    def read(self, source: Any, *, evaluate: bool = True) -> Basic:
        """Text, a number or a SymPy object as a formula in these symbols."""
        return as_expression(source, self.symbols, evaluate=evaluate)

    def also(self, *conditions: Basic) -> "Assumptions":
        """The same symbols under further conditions."""
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def subs(self, values: Mapping[Symbol, Expr]) -> "Assumptions":
        """What is left to assume once symbols are replaced. A condition that they break is an error."""
        left = []
        for condition in self.conditions:
            if (changed := condition.xreplace(values)) is S.false:
                given = ", ".join(f"{s} = {v}" for s, v in values.items() if condition.has(s))
                raise InputError(f"{given} breaks the assumption {condition}")
            left += [] if changed is S.true else [changed]
        symbols = {name: symbol for name, symbol in self.symbols.items() if symbol not in values}
        symbols |= {s.name: s for new in values.values() for s in new.free_symbols}
        return Assumptions(symbols, tuple(left))

    def sign(self, expression: Expr) -> int | None:
        """1, -1 or 0 if the expression provably has that sign wherever the conditions hold."""
        return self._region.sign(expression)

    def is_nonnegative(self, expression: Expr) -> bool:
        """Whether the expression is provably at least 0 wherever the conditions hold."""
        return self._region.is_nonnegative(expression)

    def reduced(self, expression: Expr) -> Expr:
        """An expression that has the same sign wherever the conditions hold, and may be simpler."""
        return self._region.reduced(expression)

    def points(self, symbols: Iterable[Symbol], count: int) -> list[dict[Symbol, Expr]]:
        """Up to `count` unremarkable exact points that meet the conditions, the same on every call."""
        symbols = tuple(symbols)
        found = self._region.points(symbols, count)
        return found or ([dict(self.example)] if self.example and set(symbols) <= set(self.example) else [])

    @cached_property
    def _region(self) -> Region:
        return Region(self.conditions)


def assume(*conditions: Any) -> Assumptions:
    """Assumptions from text such as "0 < p < 1" and "m, n in Integers", from SymPy conditions, or from both.

    `e`, `E` and `I` are constants unless a condition such as "e > 0" or "e in Reals" is about them.
    """
    flags: dict[str, set[str]] = {}
    stated = [part for condition in conditions for part in _stated(condition, flags)]
    plain = {name: Symbol(name, real=True) for name in flags}
    parts = [part for source in stated for part in conjuncts(_condition(source, plain)) if part is not S.true]
    for part in parts:
        for symbol in sorted(part.free_symbols, key=str):
            flags.setdefault(symbol.name, set())
    symbols = _symbols(flags)
    while True:  # b > a makes b positive once a is
        parts = [plainer for part in parts for plainer in _plainer(as_expression(part, symbols))]
        for part in parts:
            for name, flag in _signs(part):
                flags[name].add(flag)
        if symbols == (symbols := _symbols(flags)):
            break
    for part in parts:
        if not part.free_symbols and part.simplify() is S.false:
            raise InputError(f"the assumptions contradict each other: {part} is false")
    return Assumptions(symbols, tuple(dict.fromkeys(parts)))


def _stated(condition: Any, flags: dict[str, set[str]]) -> list[Any]:
    """The conditions in one assumption. `flags` gains what it says of its symbols."""
    if isinstance(condition, list | tuple):
        return [part for item in condition for part in _stated(item, flags)]
    if isinstance(condition, Contains):
        condition = f"{condition.args[0]} in {condition.args[1]}"
    if isinstance(condition, str):
        return list(conditions_in(condition, flags))
    several = isinstance(condition, Assumptions)
    for symbol in condition.symbols.values() if several else getattr(condition, "free_symbols", ()):
        flags.setdefault(symbol.name, set()).update(_flags_of(symbol))
    return list(condition.conditions) if several else [condition]


def conjuncts(condition: Basic) -> tuple[Basic, ...]:
    """The parts of a conjunction. `And.make_args` gives a set, whose order changes from run to run."""
    return condition.args if isinstance(condition, And) else (condition,)


def read_values(settings: Iterable[str] | Mapping[Any, Any]) -> dict[str, Expr]:
    """Exact numbers by name, from texts such as "s=2.5" or from a mapping."""
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(settings, Mapping):
        pairs = settings.items()
    else:
        items = [item for text in settings for item in re.split(rf"[,;]\s*(?={_NAME}\s*=)", text)]
        pairs = (item.partition("=")[::2] for item in items)
    values: dict[str, Expr] = {}
    for key, source in pairs:
        name = symbol_name(str(key).strip())
        if not name.isidentifier() or (isinstance(source, str) and not source.strip()):
            raise InputError(f"a value is set as NAME=NUMBER, such as s=2.5, not as {str(key)!r}")
        value = as_expression(source)
        if not (isinstance(value, Expr) and value.is_number and value.is_real):
            raise InputError(f"{name} must be set to a real number, not to {source}")
        if values.setdefault(name, value) != value:
            raise InputError(f"{name} is set twice, to {values[name]} and to {value}")
    return values


def conditions_in(text: str, flags: dict[str, set[str]]) -> list[str]:
    """The conditions in one text. Membership of a set of numbers goes into `flags`."""
    text = text.replace("∈", " in ").strip()
    names = rf"{_NAME}(?:\s*,\s*{_NAME})*"
    if shared := re.fullmatch(rf"({names})(\s+in\s+[^,]+|\s+in\s*[(\[][^,]+,[^,]+|\s*[<>!]=?[^,]+)", text):
        subjects = re.split(r"\s*,\s*", shared[1])
        if len(subjects) > 1:
            return [part for name in subjects for part in conditions_in(name + shared[2], flags)]
    depth = 0
    for mark in re.finditer(r"[()\[\],;]|\band\b", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        left, right = text[: mark.start()], text[mark.end() :]
        divides = mark[0] in ",;" or (mark[0] == "and" and not re.search(r"\bor\b", text))
        if not depth and divides and not re.fullmatch(names, left.strip()):
            return conditions_in(left, flags) + conditions_in(right, flags)
    if interval := re.fullmatch(rf"({_NAME})\s+in\s*([(\[])(.+),(.+)([)\]])", text):
        name, opening, lower, upper, closing = interval.groups()
        flags.setdefault(symbol_name(name), set())
        return [
            f"{name} {'>' if opening == '(' else '>='} {lower}",
            f"{name} {'<' if closing == ')' else '<='} {upper}",
        ]
    if member := re.fullmatch(rf"({_NAME})\s+in\s+(.+)", text):
        if member[2].lower() not in _SETS:
            raise InputError(f"in {text!r}: the sets are Integers, Reals, Naturals (from 1) and Naturals0")
        flags.setdefault(symbol_name(member[1]), set()).update(kinds := _SETS[member[2].lower()])
        return [f"{member[1]} >= {int('positive' in kinds)}"] if len(kinds) > 1 else []
    about = re.fullmatch(rf"(?:[-\d./ ]+[<>]=?\s*)?({_NAME})(?:\s*[<>!]=?[-\d./ ]+)?", text)
    if about and about[1] in CONSTANTS:
        flags.setdefault(about[1], set())
    return [text]


def _condition(source: Any, symbols: Mapping[str, Symbol]) -> Basic:
    condition = read(source, symbols) if isinstance(source, str) else exact(as_expression(source, symbols))
    if not isinstance(condition, Boolean) or isinstance(condition, Expr):
        raise InputError(f"the assumption {source} is not a condition such as s > 0 or n in Integers")
    if condition is S.false:
        raise InputError(f"the assumptions contradict each other: {source} is never true")
    endless = [p for p in conjuncts(condition) if p.is_Relational and p.has(S.Infinity, S.NegativeInfinity)]
    return condition.xreplace({part: part.func(*part.args) for part in endless})


def _plainer(condition: Any) -> list[Basic]:
    """A condition such as 1/g > 0 or s/sqrt(n) > 0 as conditions on its symbols."""
    if not isinstance(condition, StrictGreaterThan) or condition.rhs != 0:
        return [condition]
    powers = [factor.as_base_exp() for factor in Mul.make_args(condition.lhs) if not factor.is_positive]
    is_monomial = all(base.is_Symbol and power.is_Rational for base, power in powers)
    if not (powers and is_monomial) or sum(bool(power.is_odd) for _, power in powers) > 1:
        return [condition]
    return [(Ne if power.is_even else StrictGreaterThan)(base, 0, evaluate=False) for base, power in powers]


def _flags_of(symbol: Symbol) -> set[str]:
    return {flag for flag in _FLAGS if getattr(symbol, f"is_{flag}")}


def _symbols(flags: Mapping[str, set[str]]) -> dict[str, Symbol]:
    symbols = {}
    for name, known in flags.items():
        try:
            full = Symbol(name, **dict.fromkeys({"real", *known}, True))
        except ValueError:
            kinds = " and ".join(sorted(known - {"real", "integer"}))
            raise InputError(f"the assumptions contradict each other: they make {name} {kinds}") from None
        # SymPy would turn an expression in a symbol that is known to be zero into nonsense.
        symbols[name] = (
            Symbol(name, **dict.fromkeys({"real", *known} & {"real", "integer"}, True))
            if full.is_zero
            else full
        )
    return symbols


def _signs(condition: Basic) -> Iterable[tuple[str, str]]:
    """The flags that one condition gives to a symbol that stands alone on one side of it."""
    if not condition.is_Relational or condition.rel_op == "==":
        return
    if condition.rel_op == "!=":
        if condition.lhs.is_Symbol and condition.rhs == 0:
            yield condition.lhs.name, "nonzero"
        return
    strict, small, large = "=" not in condition.rel_op, condition.lts, condition.gts
    if large.is_Symbol and small.is_nonnegative:
        yield large.name, "positive" if strict or small.is_positive else "nonnegative"
    if small.is_Symbol and large.is_nonpositive:
        yield small.name, "negative" if strict or large.is_negative else "nonpositive"
