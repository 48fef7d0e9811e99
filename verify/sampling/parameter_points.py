"""The values of the parameters at which a law or a claim is sampled."""

from collections.abc import Iterable, Mapping

from sympy import Expr, Symbol

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.printing import significant

Parameters = dict[str, Expr]


def require_allowed(values: Mapping[str, Expr], symbols: Iterable[Symbol], assumptions: Assumptions) -> None:
    """Refuse a value that belongs to no parameter, or that breaks an assumption."""
    known = {s.name: s for s in (*symbols, *assumptions.symbols.values())}
    if unknown := sorted(values.keys() - known.keys()):
        names = f"the parameters are {', '.join(sorted(known))}" if known else "there are no parameters"
        raise InputError(f"a value is set for {unknown[0]}, but {names}")
    for name, value in values.items():
        for flag in ("integer", "positive", "nonnegative", "negative", "nonpositive"):
            if getattr(known[name], f"is_{flag}") and not getattr(value, f"is_{flag}"):
                raise InputError(f"{name} is set to {value}, but must be {'an ' * (flag == 'integer')}{flag}")
    assumptions.subs({known[name]: value for name, value in values.items()})


def points(
    symbols: Iterable[Symbol], assumptions: Assumptions, count: int, fixed: Mapping[str, Expr]
) -> list[Parameters]:
    """Up to `count` points that keep the `fixed` values and meet the assumptions."""
    free = sorted((symbol for symbol in symbols if symbol.name not in fixed), key=str)
    if not free:
        return [dict(fixed)]
    if not (found := narrowed(assumptions, fixed).points(free, count)):
        raise Unsolved("no values were found that meet the assumptions: set some that do")
    return [{**fixed, **{symbol.name: value for symbol, value in point.items()}} for point in found]


def narrowed(assumptions: Assumptions, values: Mapping[str, Expr]) -> Assumptions:
    """What is left to assume once some parameters have values."""
    changes = {symbol: values[name] for name, symbol in assumptions.symbols.items() if name in values}
    return assumptions.subs(changes) if changes else assumptions


def spelt(point: Mapping[str, Expr]) -> str:
    """The point as `a = 2, b = 0.731`."""
    shown = (str(v) if len(str(v)) < 6 else significant(v, 4) for _, v in sorted(point.items()))
    return ", ".join(f"{name} = {value}" for name, value in zip(sorted(point), shown, strict=True))
