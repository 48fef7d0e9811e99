"""Names that a reader would take for something else than the checker does."""

from sympy import Basic, Product, Sum, Symbol

from workings.derivations.errors import InputError
from workings.derivations.printing.formulas import text


def require_clear_names(*formulas: Basic) -> None:
    """Refuse two symbols that are set alike, and a constant that is set as a term of a sequence."""
    seen: dict[str, str] = {}
    for name in sorted({s.name for formula in formulas for s in formula.atoms(Symbol) if not s.is_Dummy}):
        if (other := seen.setdefault(shown := text(Symbol(name)), name)) != name:
            raise InputError(f"{other} and {name} are both written {shown}: use one of them, or rename one")
    for series in (series for formula in formulas for series in formula.atoms(Sum, Product)):
        indices = {index.name for index in series.variables if not index.is_Dummy}
        for name in sorted(symbol.name for symbol in series.function.free_symbols):
            if index := min(indices & _subscripts(name), default=None):
                raise InputError(
                    f"{name} would be one constant for all {index}: give its formula, or rename it"
                )


def _subscripts(name: str) -> set[str]:
    """The subscripts of a name. Those of w_ij may be one word, or two letters."""
    parts = name.split("_")[1:]
    return {*parts, *(letter for part in parts if set(part) <= set("ijklmnt") for letter in part)}
