"""One formula as LaTeX, or as text for a terminal."""

from sympy import Basic, Symbol, sympify

from workings.derivations.printing.boxes import Box
from workings.derivations.printing.layout import Layout
from workings.derivations.printing.plain import plain
from workings.derivations.printing.tex import tex


def _box(expr: Basic | float, **style: bool | int | None) -> Box:
    expr = sympify(expr, strict=True)
    e_is_taken = any(symbol.name == "e" for symbol in expr.atoms(Symbol))
    return Layout(e_is_taken=e_is_taken, **style)(expr)  # type: ignore[arg-type]


def latex(
    expr: Basic | float, *, as_written: bool = False, digits: int | None = None, decimal_comma: bool = False
) -> str:
    """LaTeX for math mode, in the order and the notation that an author would use.

    `as_written` keeps the order of an expression that was read without evaluation.
    `digits` is the most significant digits that a float is given.
    """
    return tex(_box(expr, as_written=as_written, digits=digits, decimal_comma=decimal_comma))


def text(expr: Basic | float, *, as_written: bool = False, digits: int | None = None) -> str:
    """The formula as one line of Unicode text, such as `(1 − c) s₁²/(2π)`."""
    return plain(_box(expr, flat=True, as_written=as_written, digits=digits))
