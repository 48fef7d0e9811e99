"""Formulas as text that SymPy can read, for JSON."""

import keyword

from sympy import Basic
from sympy.printing.str import StrPrinter

from workings.derivations.formulas.terms import is_typed


class _SourcePrinter(StrPrinter):
    def _print_Symbol(self, symbol: Basic) -> str:
        name = str(symbol.name)
        return name if name.isidentifier() and not keyword.iskeyword(name) else f"Symbol({name!r})"

    def _print_Decimal(self, number: Basic) -> str:
        return str(number)


def source(expr: Basic) -> str:
    """The expression as text that `sympy.sympify` reads back."""
    return str(_SourcePrinter({"order": "none"} if is_typed(expr) else {}).doprint(expr))
