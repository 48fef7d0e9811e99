"""A result at given values of its symbols."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Basic, Expr, Float, Integral, Product, S, Sum, Symbol

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.laws.law import Atom, Law, Piece
from workings.derivations.printing import significant, text
from workings.derivations.results import Result, Table
from workings.typeset.statements import conditions_of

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
    return Result(result.title, result.symbol, formula)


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
