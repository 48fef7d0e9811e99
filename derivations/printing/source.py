"""Formulas as text that SymPy can read, for JSON."""

import keyword
from typing import Any

from sympy import Basic
from sympy.printing.str import StrPrinter

from workings.derivations.formulas import terms

# SymPy's names where it has any, and else those of our plain text.
_NAMES = {
    terms.Transpose: "transpose",
    terms.Adjoint: "adjoint",
    terms.Trace: "trace",
    terms.Determinant: "det",
    terms.Zeros: "ZeroMatrix",
    terms.Kronecker: "KroneckerProduct",
    terms.Hadamard: "HadamardProduct",
    terms.MatrixExponential: "expm",
    terms.Pseudoinverse: "pinv",
    terms.Mean: "Expectation",
    terms.Divergence: "div",
    terms.At: "Subs",
}
_CAPITALISED = (
    terms.Identity,
    terms.Variance,
    terms.Covariance,
    terms.Probability,
    terms.NamedLaw,
    terms.Density,
)


class _SourcePrinter(StrPrinter):
    def _print(self, expr: Any, **settings: Any) -> str:
        """Some terms bear the names of SymPy's classes, whose printers do not fit them."""
        return self._term(expr) if isinstance(expr, terms.Term) else super()._print(expr, **settings)

    def _term(self, term: Any) -> str:
        first, *rest = map(self._print, term.args)
        match term:
            case terms.Inverse():
                return f"{first if term.args[0].is_Symbol else f'({first})'}**(-1)"
            case terms.Block():
                return f"Matrix([{', '.join(self._print(list(row)) for row in term.args)}])"
            case terms.Entry() | terms.Element():
                return f"{first if term.args[0].is_Symbol else f'({first})'}[{', '.join(rest)}]"
            case terms.Order():
                return f"{'o' if rest else 'O'}({first})"
            case terms.Call():
                return f"{first}({', '.join(rest[1:])})"
        name = type(term).__name__
        name = _NAMES.get(type(term), name if isinstance(term, _CAPITALISED) else name.lower())
        return f"{name}({', '.join([first, *rest])})"

    def _print_Symbol(self, symbol: Basic) -> str:
        name = str(symbol.name)
        return name if name.isidentifier() and not keyword.iskeyword(name) else f"Symbol({name!r})"

    def _print_Str(self, word: Basic) -> str:
        return repr(word.name)

    def _print_Decimal(self, number: Basic) -> str:
        return str(number)


def source(expr: Basic) -> str:
    """The expression as text that `sympy.sympify` reads back, once it is told which names are matrices."""
    return str(_SourcePrinter({"order": "none"} if terms.is_typed(expr) else {}).doprint(expr))
