"""Integrals and sums replaced by closed forms that are checked, where a method cannot evaluate them."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Basic

from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.walk import outermost
from workings.derivations.printing import text
from workings.verify.claims import Question, Settings
from workings.verify.evidence import Evidence, Proof, Survey


class Closing:
    """`grounds` gains the evidence for each closed form, on which a verdict then rests too."""

    def __init__(self, context: Context, ask: Callable[..., Question], settings: Settings) -> None:
        self.context, self.ask, self.settings = context, ask, settings
        self.grounds: list[tuple[str, Evidence]] = []
        self._done: dict[Basic, Basic] = {}

    def __call__(self, formula: Basic) -> Any:
        """The formula with a closed form for each integral or sum that has one throughout the context."""
        return terms.mapped(formula, self._closed, self._done)

    def inside(self, formula: Basic) -> Any:
        """The formula with only the inner ones of its iterated integrals replaced."""

        def change(node: Any) -> Basic | None:
            if not isinstance(node, sympy.Integral):
                return node if terms.bound_by(node) else None
            body, span = outermost(node)
            if len(span) != 3 or sympy.Integral not in terms.kinds(body):
                return node
            x, lower, upper = span
            ends = ((sympy.Gt, lower), (sympy.Lt, upper))
            tests = (Condition(terms.built(kind, x, end)) for kind, end in ends if not end.doit().is_infinite)
            within = Closing(
                Context(self.context.sorts, (*self.context.facts, *tests)), self.ask, self.settings
            )
            within.grounds = self.grounds
            return terms.built(sympy.Integral, within(body), terms.built(sympy.Tuple, *span))

        return terms.mapped(formula, change)

    def _closed(self, node: Basic) -> Basic | None:
        if not isinstance(node, sympy.Integral | sympy.Sum | sympy.Product):
            return node if terms.bound_by(node) else None
        from workings.derivations.answers.worked_out import proposals  # most claims never load the solvers

        plain = in_numbers(node, self.context)
        for candidate in proposals(*plain, patient=False) if plain else ():
            value = terms.as_typed(candidate.formula)
            question = self.ask(terms.built(sympy.Eq, self.inside(node), value), self.context)
            if not candidate.conditions and isinstance(
                found := question.examine(self.settings), Proof | Survey
            ):
                self.grounds.append((text(node), found))
                return value
        return node
