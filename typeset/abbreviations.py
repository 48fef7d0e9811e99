"""Pulls named breakpoints and repeated parts out of formulas, into a "where" clause."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from sympy import (
    Basic,
    Expr,
    Piecewise,
    Symbol,
    preorder_traversal,
)

from workings.derivations.printing import text

Where = list[tuple[Symbol, Expr]]

# In characters of terminal text.
_LONG_FORMULA = 70
_LONG_PART = 16
_LONG_BREAKPOINT = 10
_LETTERS = "uwhgz"


def unused(names: Iterable[str], formulas: Iterable[Basic]) -> Iterator[Symbol]:
    """Symbols with those of the names that the formulas do not use."""
    taken = {symbol.name.replace("_", "") for formula in formulas for symbol in formula.atoms(Symbol)}
    return (Symbol(name) for name in names if name not in taken)


def replaced(formula: Basic, part: Expr, name: Symbol) -> Basic:
    """The formula with a name for one of its parts. Nothing else moves, so the author's order stays."""
    if formula == part:
        return name
    args = [replaced(arg, part, name) for arg in formula.args]
    if part.is_Mul and formula.is_Mul and set(part.args) < set(args):
        return formula.func(*(arg for arg in args if arg not in part.args), name)
    if args == list(formula.args):
        return formula
    if formula.is_Add or formula.is_Mul:
        is_evaluated = formula.func(*formula.args) == formula
        return formula.func(*args, evaluate=is_evaluated)
    if formula.is_Relational or isinstance(formula, Piecewise):
        return formula.func(*args, evaluate=False)
    return formula.func(*args)


def named_breakpoints(ends: Sequence[Expr], where: Where, formulas: Iterable[Basic]) -> Where:
    """Names for the ends of a law's pieces: the author's, or ℓ₁, ℓ₂, … if any end is long."""
    chosen = [(name, part) for name, part in where if part in ends]
    inner = [end for end in dict.fromkeys(ends) if not end.is_Atom]
    if chosen or all(len(text(end)) <= _LONG_BREAKPOINT for end in inner):
        return chosen
    return list(zip(unused((f"ell{i}" for i in count(1)), [*formulas, *ends]), inner, strict=False))


def _most_repeated(formulas: Sequence[Basic]) -> Expr | None:
    parts = [part for formula in formulas for part in preorder_traversal(formula) if part.args]
    bound = {symbol for part in parts for symbol in getattr(part, "bound_symbols", ())}
    bound |= {part.args[1] for part in parts if type(part).__name__ == "Limit"}
    if any(part.is_Derivative for part in parts):  # a name would hide what depends on the variable
        return None
    savings = {
        part: (times - 1) * length
        for part, times in Counter(parts).items()
        if times > 1 and isinstance(part, Expr) and not part.free_symbols & bound
        if (length := len(text(part))) >= _LONG_PART
    }
    return max(savings, key=savings.__getitem__, default=None)


def abbreviated(
    formulas: Sequence[Basic], where: Where, beside: Sequence[Basic]
) -> tuple[list[Basic], Where]:
    """The formulas with the author's names put in, or with ours if they are long and repeat themselves.

    `beside` is whatever else is shown with them, whose symbols are not free to be used as names.
    """
    short = list(formulas)
    used: Where = []
    for name, part in where:
        for earlier, meaning in used:
            part = replaced(part, meaning, earlier)
        shorter = [replaced(formula, part, name) for formula in short]
        if shorter != short or any(formula.has(name) for formula in short):
            short = shorter
            used.append((name, part))
    for name in () if where else unused(_LETTERS, [*short, *beside]):
        is_long = max((len(text(formula)) for formula in short), default=0) > _LONG_FORMULA
        if not is_long or (repeated := _most_repeated(short)) is None:
            break
        short = [replaced(formula, repeated, name) for formula in short]
        used.append((name, repeated))
    return short, used
