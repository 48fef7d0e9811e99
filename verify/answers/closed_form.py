"""What `derive` returns for an expression that is not random."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sympy import Basic, Eq, I

from workings.derivations.errors import InputError
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context, Definition
from workings.derivations.formulas.orders import without_remainder
from workings.derivations.formulas.shorthands import longhand
from workings.derivations.printing import latex, text
from workings.derivations.printing.spelling import in_letters
from workings.derivations.steps import Step
from workings.numeric.compiled import Values, compile_formula
from workings.verify.answers.values import Setting, read_settings
from workings.verify.evidence import Evidence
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
    evidence: Evidence | None = field(default=None, compare=False)

    @property
    def is_closed(self) -> bool:
        """Whether a closed form was found."""
        return self.verdict != Verdict.UNDECIDED

    @property
    def conditions(self) -> tuple[Basic, ...]:
        """What it holds under, beside the sorts of its names."""
        return tuple(self.shown(fact.statement) for fact in self.context.conditions)

    @property
    def equation(self) -> Basic:
        """Its name, or else the expression, and the formula."""
        return terms.built(Eq, self.expression if self.name is None else self.name, self.shown(self.formula))

    def shown(self, formula: Basic) -> Any:
        """A formula with the author's letter for the imaginary unit, and a sequence with its subscripts."""
        units = {f.value: f.name for f in self.context.facts if isinstance(f, Definition) and f.value is I}
        letter = self.name.args[0] if isinstance(self.name, terms.Entry) else None

        def change(part: Any) -> Basic | None:
            if isinstance(part, terms.Call) and part.head == letter:
                return terms.built(terms.Entry, letter, *part.arguments)
            return units.get(part)

        return terms.mapped(formula, change)

    def at_values(self) -> "ClosedForm":
        """The result with its `value`, or with the names that are `missing` for that."""
        setting = Setting(self.context, self.values)
        setting.require_allowed([self.expression, self.formula])
        missing = setting.missing(formula := without_remainder(self.formula))
        return replace(self, missing=missing, value=None if missing else setting.value(formula))

    def numeric(self, *names: str, values: Values = None) -> Callable[..., Any]:
        """The formula as a NumPy function of these names. `values` add to those already set.

        Arrays broadcast in a formula of numbers. A formula of matrices takes one value of each at a time.
        """
        arguments = list(read_settings(dict.fromkeys(names, 0)))
        fixed = {
            n: x for n, x in ({**self.values} | read_settings(values or ())).items() if n not in arguments
        }
        setting = Setting(self.context, fixed)
        setting.require_allowed([self.expression, self.formula])
        if (
            strangers := set(arguments)
            - setting.names(self.expression).keys()
            - setting.names(self.formula).keys()
        ):
            raise InputError(f"the formula has no {min(strangers)}")
        if missing := sorted(set(setting.missing(self.formula)) - set(arguments)):
            raise InputError(f"a number is needed for {', '.join(missing)}: name it, or give it in `values`")
        formula = longhand(without_remainder(self.context.expanded(self.formula)))
        if not terms.is_typed(formula):
            numbers = {name: value for name, value in fixed.items() if not value.is_Matrix}
            return compile_formula(in_letters(formula), *arguments, values=numbers)

        def function(*arrays: Any) -> Any:
            given = read_settings(dict(zip(arguments, arrays, strict=True)))
            return np.array(replace(self, values=fixed | given).at_values().value, dtype=float)[()]

        return function

    def _sympy_(self) -> Basic:
        """In a claim or another derivation it stands for its formula."""
        return self.formula

    def __repr__(self) -> str:
        return f"{text(self.equation)}\n{self.verdict}: {self.message}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex(self.equation)}$"
