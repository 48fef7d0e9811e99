"""What `derive` returns for an expression that is not random."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sympy import Basic, Eq

from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context
from workings.derivations.printing import latex, text
from workings.derivations.steps import Step
from workings.verify.answers.values import Setting
from workings.verify.verdict import Verdict


@dataclass(frozen=True, repr=False)
class ClosedForm:
    """`expression = formula`, checked. If the verdict is undecided, the formula is the expression itself.

    The formula stays symbolic. `value` is a float, a list or a list of rows, or None while any parameter is
    `missing` from `values`.
    """

    expression: Basic
    formula: Basic
    context: Context = field(compare=False)
    verdict: Verdict = Verdict.UNDECIDED
    message: str = ""
    steps: tuple[Step, ...] = ()
    name: Basic | None = None
    title: str = ""
    assume: tuple[Any, ...] = ()  # as the author gave it
    values: Mapping[str, Any] = field(default_factory=dict)
    value: Any = None
    missing: tuple[str, ...] = ()

    @property
    def is_closed(self) -> bool:
        """Whether a closed form was found."""
        return self.verdict != Verdict.UNDECIDED

    @property
    def conditions(self) -> tuple[Basic, ...]:
        """What it holds under, beside the sorts of its names."""
        return tuple(fact.statement for fact in self.context.conditions)

    @property
    def equation(self) -> Basic:
        """Its name, or else the expression, and the formula."""
        return terms.built(Eq, self.expression if self.name is None else self.name, self.formula)

    def at_values(self) -> "ClosedForm":
        """The result with its `value`, or with the names that are `missing` for that."""
        setting = Setting(self.context, self.values)
        setting.require_allowed([self.expression, self.formula])
        missing = setting.missing(self.formula)
        return replace(self, missing=missing, value=None if missing else setting.value(self.formula))

    def __repr__(self) -> str:
        return f"{text(self.equation)}\n{self.verdict}: {self.message}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex(self.equation)}$"
