"""The question whether a NumPy function computes a formula in vectors and matrices."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import sympy
from flint import ctx
from sympy import Basic, Expr, S

from workings.derivations.errors import InputError, Unreadable
from workings.derivations.formulas import balls, sorts, terms
from workings.derivations.formulas.balls import Undefined, Unknown
from workings.derivations.formulas.context import Definition
from workings.derivations.formulas.latex.notation import BOLD
from workings.derivations.formulas.plain import name_of
from workings.derivations.goals import Sources
from workings.derivations.matrices import grids
from workings.derivations.printing import text
from workings.numeric.evaluation.balls.evaluator import BITS
from workings.verify.calling import called, parameters_of
from workings.verify.claims import Question, Settings
from workings.verify.evidence import Counterexample, Evidence, Gap, Survey
from workings.verify.slips.sorted_causes import natural_edits
from workings.verify.sorted_claims import readings
from workings.verify.verdict import Cause, Verdict, Witness
from workings.verify.witness.showing import witness_of
from workings.verify.witness.trying import Example, Trying

_NUDGE = 1e-13


class _Run(NamedTuple):
    """What the function gave in a case, and how far rounding its arguments may have moved that."""

    case: Example
    result: Any
    noise: float


@dataclass
class ArrayAgreement(Question):
    """The function's parameters are named as the formula's names, with `sigma` for σ and `x` for a bold x."""

    formula: Any
    function: Callable[..., Any]
    assume: Any
    tolerance: float

    def __post_init__(self) -> None:
        sources = Sources(self.assume)
        typed = sources.typed(sources.links(self.formula))
        self.printed: Any = typed.formulas[0]
        self.context = typed.context
        if not isinstance(self.printed, Expr):
            raise InputError(f"{self.formula} is a condition, where a formula is needed")
        self.conditions = tuple(fact.statement for fact in self.context.conditions)
        self.read_as = tuple(readings(self.printed, self.context, typed.inferred))
        self._names = {word: self._name(word) for word in parameters_of(self.function, self._name)}
        self._runs: list[_Run] = []

    def _name(self, word: str) -> Any:
        """The name or the family that a parameter stands for, or None."""
        defined = (fact.name for fact in self.context.facts if isinstance(fact, Definition))
        used = terms.leaves(sympy.Tuple(self.printed, self.context.expanded(self.printed), *defined))
        spelled = name_of(word).name
        for name in (word, spelled, BOLD + spelled):
            if isinstance(self.context.sorts.get(f"{name}_"), sorts.Family):
                return terms.Entry(terms.real(name), S.One)
            if found := next((symbol for symbol in used if symbol.name == name), None):
                return found
            if name in self.context.sorts:
                return terms.real(name)
        return None

    def _argument(self, word: str, case: Example, sizes: list[Basic]) -> Any:
        if (name := self._names[word]) is None:
            raise InputError(f"the function has a parameter {word}, and the formula has no such name")
        if isinstance(name, terms.Entry):
            count = max((int(case.specimen.of(size)) for size in sizes), default=1)
            return np.array([_array(terms.Entry(name.args[0], k + 1), case) for k in range(count)])
        value, sort = _array(name, case), self.context.sorts.get(name.name)
        if isinstance(sort, sorts.Matrix):
            return value.ravel() if sort.columns == 1 else value.reshape(grids.shape(case.specimen.of(name)))
        return round(value.item()) if name in sizes or getattr(sort, "whole", False) else value.item()

    def _result(self, arguments: dict[str, Any]) -> Any:
        # A function may change the arrays that it is given.
        result = called(self.function, {w: np.copy(x) if np.ndim(x) else x for w, x in arguments.items()})
        try:
            return np.squeeze(np.asarray(result, dtype=complex))
        except (TypeError, ValueError):
            raise InputError(f"the function must return a number or an array, not {result!r}") from None

    def _run(self, case: Example, sizes: list[Basic]) -> _Run:
        _array(self.printed, case)  # the function is asked only where the formula has a value
        arguments = {word: self._argument(word, case, sizes) for word in self._names}
        random = np.random.default_rng(0)
        nudged = {
            word: x if isinstance(x, int) else x * (1 + _NUDGE * random.uniform(-1, 1, np.shape(x)))
            for word, x in arguments.items()
        }
        with np.errstate(all="ignore"):
            result = self._result(arguments)
            return _Run(case, result, float(np.nan_to_num(abs(result - self._result(nudged)).max())))

    def _matches(self, formula: Basic, run: _Run) -> bool:
        wanted = _array(formula, run.case)
        room = self.tolerance * (abs(wanted).max() or 1e-3) + run.noise
        return wanted.shape == run.result.shape and bool((abs(wanted - run.result) <= room).all())

    def examine(self, settings: Settings) -> Evidence:
        """Compare on the specimens of each size."""
        trying = Trying(terms.built(sympy.Eq, self.printed, self.printed), self.context, settings.seed)
        self._require_every_name(trying)
        for case in trying.cases():
            with suppress(Undefined, Unknown):
                self._runs.append(self._run(case, trying.sizes))
        if not self._runs:
            return Gap(trying.obstacle or "the formula has no value at the points tried")
        if not (failure := next((run for run in self._runs if not self._matches(self.printed, run)), None)):
            seen = f"a relative error of {self.tolerance:.0e}"
            return Survey(len(self._runs), seen, "specimens", "comparison with a function")
        witness = replace(witness_of(trying.statement, failure.case), right=_shown(failure.result))
        return Counterexample(
            witness, lambda: not self._matches(self.printed, self._run(failure.case, trying.sizes))
        )

    def _require_every_name(self, trying: Trying) -> None:
        formula = self.context.expanded(self.printed)
        passed = sympy.Tuple(*filter(None, self._names.values()))
        given = {symbol.name for symbol in terms.leaves(self.context.expanded(passed))}
        missing = {symbol.name for symbol in formula.free_symbols - set(trying.sizes)} - given
        if missing:
            name = text(terms.real(min(missing)))
            raise InputError(f"the function needs a parameter for each symbol, and has none named {name}")

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The smallest edit that makes the formula agree in all the cases."""
        for edit in natural_edits(self.printed, S.One, self.context, self.printed):
            with suppress(Undefined, Unknown, Unreadable, TypeError, ValueError):  # shapes may not fit
                if all(self._matches(edit.formula, run) for run in reversed(self._runs)):
                    return Cause(edit.description, edit.formula, Verdict.TESTED)
        return None

    def reprinted(self, printed: Any) -> Question:
        """The question about another formula."""
        return replace(self, formula=printed)


def _array(formula: Basic, case: Example) -> Any:
    written = case.specimen.of(formula)
    with ctx.workprec(BITS):
        values = [complex(balls.ball(case.point.value(entry))) for entry in grids.entries(written)]
    found = np.squeeze(np.reshape(values, grids.shape(written)))
    return found if found.imag.any() else found.real


def _shown(result: Any) -> str:
    numbers = result if result.imag.any() else result.real
    return " ".join(np.array2string(numbers, precision=7, separator=", ").split())
