"""A result at given values of its symbols."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sympy import And, Basic, Expr, Float, Integral, Product, S, Sum, Symbol
from sympy.core.function import AppliedUndef

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.laws.law import Atom, Law, Piece
from workings.derivations.printing import significant, text
from workings.derivations.results import Result, Table
from workings.derivations.steps import Step
from workings.typeset.statements import conditions_of, steps_of

_QUADRATURE_DIGITS = 9


def parameters(result: Result) -> list[Symbol]:
    """The symbols of a result that can be given values."""
    if isinstance(result.formula, Table):
        cells = [cell for row in result.formula.rows for cell in row if isinstance(cell, Basic)]
        return sorted({symbol for cell in cells for symbol in cell.free_symbols}, key=str)
    return sorted(result.formula.free_symbols, key=str)


def point_of(result: Result, settings: Mapping[str, Expr]) -> dict[Symbol, Expr]:
    """The author's values for a result's symbols, with `settings` over them, if they meet its conditions."""
    values = {str(symbol): exact(S(value)) for symbol, value in result.values.items()} | dict(settings)
    point = {symbol: values[symbol.name] for symbol in parameters(result) if symbol.name in values}
    declared = {symbol.name: symbol for symbol in parameters(result)} | dict(result.assumptions.symbols)
    for condition in conditions_of(Assumptions(declared, result.assumptions.conditions), point):
        there = {s: values[s.name] for s in condition.free_symbols if s.name in values}
        if condition.xreplace(there) is S.false:
            raise InputError(f"the formula needs {text(condition)}, which fails at {described(there)}")
    return point


def require_known(names: Iterable[str], results: Iterable[Result]) -> None:
    """Refuse a name that is no symbol of any of the results."""
    results = list(results)
    known = {symbol.name for result in results for symbol in parameters(result)}
    if unknown := set(names) - known - {name for result in results for name in result.assumptions.symbols}:
        listed = f"the symbols are {', '.join(sorted(known))}" if known else "there is none to set"
        raise InputError(f"there is no symbol {min(unknown)} in what is shown: {listed}")


def described(point: Mapping[Symbol, Expr]) -> str:
    """Values in words, such as `b = 0.58, k = 2`."""
    return ", ".join(f"{text(symbol)} = {text(short(point[symbol]))}" for symbol in sorted(point, key=str))


def short(value: Expr) -> Expr:
    """A value as its author typed it: 2.875 for 23/8."""
    is_decimal = value.is_Rational and not value.is_Integer and (value * 10**12).is_Integer
    return Float(value, 15) if is_decimal else value


def constant(formula: object, point: Mapping[Symbol, Expr]) -> Expr | None:
    """The value of a formula at a point, exact or to a known precision; None if it has no finite one."""
    if not isinstance(formula, Expr) or formula.free_symbols - point.keys():
        return None
    if formula.has(Integral, Sum, Product):
        from workings.numeric.compiled import number

        value = Float(number(formula, point), _QUADRATURE_DIGITS)
    else:
        value = (exact(formula) if formula.has(Decimal) else formula).xreplace(point)
    try:
        significant(value)
    except Unsolved:
        return None
    return value


def at_point(result: Result, point: Mapping[Symbol, Expr], digits: int) -> Result:
    """The result with values put in, and its constant parts rounded."""

    def there(formula: Basic | str | None) -> Basic:
        if not isinstance(formula, Basic):
            return formula
        value = formula.subs(point)
        if value.is_Rational and value.q < 1000:
            return value
        return value if value.has(Integral, Sum, Product) else _rounded(value, digits)

    formula = result.formula
    if isinstance(formula, Table):
        formula = replace(formula, rows=tuple(tuple(map(there, row)) for row in formula.rows))
    elif isinstance(formula, Law):
        pieces = tuple(Piece(*map(there, vars(piece).values())) for piece in formula.pieces)
        atoms = tuple(Atom(*map(there, vars(atom).values())) for atom in formula.atoms)
        formula = Law(formula.variable, pieces, atoms, name=formula.name)
    else:
        formula = there(formula)
    beside = tuple((left, there(right)) for left, right in result.beside)
    return Result(result.title, result.symbol, formula, beside=beside)


def with_fixed(result: Result, fixed: Mapping[str, Expr]) -> Result:
    """The result and its steps with some symbols put in exactly, and the rest kept."""
    point_of(replace(result, values={}), fixed)  # refuses a value that breaks a condition
    law = result.formula if isinstance(result.formula, Law) else None
    own = {*parameters(result), *(law.assumptions if law else result.assumptions).symbols.values()}
    fixed = {symbol.name: fixed[symbol.name] for symbol in own if symbol.name in fixed}
    if not fixed:
        return result

    def there(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(there, part))
        return _put_in(part, fixed) if isinstance(part, Basic) else part

    def known(assumptions: Assumptions) -> Assumptions:
        symbols = {name: symbol for name, symbol in assumptions.symbols.items() if name not in fixed}
        return Assumptions(symbols, conditions_at(assumptions.conditions, fixed))

    formula = result.formula
    if isinstance(formula, Table):
        formula = Table(formula.header, there(formula.rows), (*formula.at, *_named(own, fixed)))
    elif law is not None:
        pieces = tuple(Piece(*there(tuple(vars(piece).values()))) for piece in law.pieces)
        atoms = tuple(Atom(*there(tuple(vars(atom).values()))) for atom in law.atoms)
        formula = Law(law.variable, pieces, atoms, known(law.assumptions), name=law.name)
    else:
        formula = there(formula)
    steps = (
        replace(step, lhs=there(step.lhs), rhs=there(step.rhs), conditions=there(step.conditions))
        for step in steps_of(result)
    )
    return Result(
        result.title,
        there(result.symbol),
        formula,
        tuple(replace(step, conditions=_open(step.conditions)) for step in steps if _applies(step)),
        known(result.assumptions),
        there(result.where),
        {symbol: value for symbol, value in result.values.items() if str(symbol) not in fixed},
        there(result.beside),
        result.mentions,
        conditions_at(result.provided, fixed),
    )


def _named(symbols: Iterable[Symbol], fixed: Mapping[str, Expr]) -> list[tuple[Symbol, Expr]]:
    return [(symbol, fixed[symbol.name]) for symbol in sorted(symbols, key=str) if symbol.name in fixed]


def _put_in(formula: Basic, fixed: Mapping[str, Expr]) -> Basic:
    """A formula with values for its free symbols. A relation stays one, even between numbers."""
    point = dict(_named(formula.free_symbols, fixed))
    if not point:
        return formula
    if formula.is_Relational:
        return formula.func(*(_put_in(side, fixed) for side in formula.args), evaluate=False)
    if isinstance(formula, And):
        return And(*(_put_in(link, fixed) for link in formula.args), evaluate=False)
    if isinstance(formula, AppliedUndef):
        return formula.func(*(_put_in(argument, fixed) for argument in formula.args))
    return formula.subs(point)


def conditions_at(conditions: Iterable[Basic], fixed: Mapping[str, Expr]) -> tuple[Basic, ...]:
    """The conditions that are still open once some symbols are put in."""
    return _open(_put_in(condition, fixed) for condition in conditions)


def _open(conditions: Iterable[Basic]) -> tuple[Basic, ...]:
    return tuple(condition for condition in conditions if condition.free_symbols)


def _applies(step: Step) -> bool:
    """Whether a step still says something, and is not of a case that the values rule out."""
    closed = (condition for condition in step.conditions if not condition.free_symbols)
    return step.lhs != step.rhs and all(condition.doit() is not S.false for condition in closed)


def _rounded(formula: Basic, digits: int) -> Basic:
    if formula.is_Atom and (
        not formula.is_Rational or max(abs(formula.p), formula.q) < 1000 or formula.q == 1
    ):
        return formula
    if (value := constant(formula, {})) is not None:
        return Float(significant(value, digits), digits)
    if formula.is_Add or formula.is_Mul:
        fixed, varying = formula.as_independent(*formula.free_symbols, as_Add=formula.is_Add)
        if fixed != formula.identity and varying != formula.identity:
            return formula.func(_rounded(fixed, digits), _rounded(varying, digits))
    return formula.func(*(_rounded(arg, digits) for arg in formula.args)) if formula.args else formula
