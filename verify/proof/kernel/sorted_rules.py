"""The rules that take a claim whose names have sorts to claims about real numbers."""

from typing import Any

import sympy

from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.shorthands import longhand
from workings.verify.goal import Goal
from workings.verify.proof.kernel import entries, matrices
from workings.verify.proof.kernel.theorems import Inference, Refused, require
from workings.verify.witness.fields import OPERATORS

DERIVATIVES = (sympy.Derivative, *OPERATORS)
_JUMPS = (
    sympy.Piecewise,
    sympy.sign,
    sympy.floor,
    sympy.ceiling,
    sympy.Heaviside,
    sympy.Mod,
    terms.Indicator,
)


class SortedRule(Inference):
    """The claim holds wherever it is defined, if each of the goals does."""

    def goals(self, statement: Any, context: Context) -> tuple[str, list[Goal]]:
        """The name of the method, and the goals. Raises `Refused` or `Unreadable`."""
        raise Refused


class MatrixForm(SortedRule):
    """Both sides in the normal form of matrices of any size."""

    effort: int

    def goals(self, statement: Any, context: Context) -> tuple[str, list[Goal]]:
        """The coefficients of the difference vanish."""
        found = matrices.goals(_expanded(statement, context), context, self.effort, {})
        return "the algebra of matrices", found


class EntryByEntry(SortedRule):
    """Each entry, with unknown terms, sums and partial derivatives as indeterminates."""

    split: bool

    def goals(self, statement: Any, context: Context) -> tuple[str, list[Goal]]:
        """One goal for each entry, or one for each of its real and imaginary parts."""
        return entries.goals(_expanded(statement, context), context, self.split)


def _expanded(statement: Any, context: Context) -> Any:
    """The rules of derivatives pass over kinks, such as that of ‖x‖ at 0, where a jump could hide a fault."""
    expanded = context.expanded(statement)
    kinds = terms.kinds(longhand(expanded))
    require(kinds.isdisjoint(DERIVATIVES) or kinds.isdisjoint(_JUMPS))
    require(expanded.is_Relational or isinstance(expanded, terms.Link))
    return expanded
