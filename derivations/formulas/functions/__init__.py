"""One record for each function: its names, domain, kinks and sign, and its form in each arithmetic."""

from sympy.core.function import UndefinedFunction

from workings.derivations.formulas.functions import arithmetic, counting, special, stepped, transcendental
from workings.derivations.formulas.functions.record import Record

FUNCTIONS = {
    function.name: function
    for group in (arithmetic, transcendental, stepped, counting, special)
    for function in group.RECORDS
}
CONSTANTS = {constant.name: constant for constant in arithmetic.CONSTANTS}


def record_of(kind: type) -> Record | None:
    """The record of one of SymPy's classes. A user's own function has none, whatever it is called."""
    if isinstance(kind, UndefinedFunction):
        return None
    return FUNCTIONS.get(kind.__name__) or CONSTANTS.get(kind.__name__)
