"""Substitution and differentiation by name. To SymPy, a symbol with other flags is another symbol."""

from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Symbol

from workings.derivations.errors import InputError
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.reading import as_expression
from workings.derivations.formulas.vocabulary import symbol_name
from workings.derivations.goals import Sources
from workings.derivations.printing.spelling import spelled
from workings.derivations.results import Result
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.answers.solving import answered
from workings.verify.answers.values import Setting


def diff(result: Any, name: str | Symbol, order: int = 1) -> Any:
    """The derivative of a formula or a `Result`. That of a `ClosedForm` is another, and is checked."""
    if not (isinstance(order, int) and order > 0):
        raise InputError(f"the order of a derivative is a whole number from 1, not {order!r}")
    formula = _formula(result)
    x = _named(formula, name)
    if not isinstance(result, ClosedForm):
        return formula.diff(x, order)
    x, formula = terms.as_typed(x), terms.as_typed(formula)
    for _ in range(order):
        formula = (terms.Gradient if isinstance(x, terms.MatrixName) else terms.slope)(formula, x)
    return _anew(result, formula, result.context)


def subs(result: Any, values: Any = (), /, **more: Any) -> Any:
    """A formula, a `Result` or a `ClosedForm` with numbers or formulas in place of some of its names."""
    formula = _formula(result)
    changes = {_named(formula, name): value for name, value in (dict(values) | more).items()}
    if isinstance(result, ClosedForm):
        return _substituted(result, changes)
    symbols = {symbol.name: symbol for symbol in formula.free_symbols}
    changes = {x: as_expression(value, symbols) for x, value in changes.items()}
    for x, value in changes.items():
        if broken := [
            f
            for f in ("integer", "positive", "nonnegative")
            if x.assumptions0.get(f) and getattr(value, f"is_{f}") is False
        ]:
            raise InputError(f"{x} is assumed to be {broken[0]}, so it cannot be {value}")
    if isinstance(result, Result):
        result.assumptions.subs(changes)
    return formula.subs(changes, simultaneous=True)


def _formula(result: Any) -> Any:
    formula = result.formula if isinstance(result, ClosedForm | Result) else result
    if not isinstance(formula, sympy.Expr):
        raise InputError("a formula is needed, such as a closed form, or the .mean or .density of a law")
    return formula


def _named(formula: Basic, name: Any) -> Any:
    wanted = symbol_name(spelled(str(name).removeprefix("\\")))
    symbols = {spelled(symbol.name): symbol for symbol in formula.free_symbols}
    if wanted not in symbols:
        raise InputError(f"the formula has no {name}; its names are: {', '.join(sorted(symbols)) or 'none'}")
    return symbols[wanted]


def _substituted(result: ClosedForm, changes: dict[Any, Any]) -> ClosedForm:
    reader = Sources(list(result.assume))
    values, _, _ = reader.typed([reader.links(value)[0] for value in changes.values()])
    change = dict(zip(map(terms.as_typed, changes), values, strict=True))
    numbers = {spelled(x.name): value.doit() for x, value in change.items() if not terms.leaves(value)}
    Setting(result.context, {n: sympy.nsimplify(v) for n, v in numbers.items()}).require_allowed(
        [result.formula]
    )
    facts = [
        Condition(terms.substituted(fact.statement, change)) if isinstance(fact, Condition) else fact
        for fact in result.context.facts
    ]
    kept = (fact for fact in facts if not isinstance(fact, Condition) or terms.leaves(fact.statement))
    formula = terms.substituted(terms.as_typed(result.formula), change)
    formula = formula if terms.is_typed(formula) else exact(formula)
    left = {
        name: value for name, value in result.values.items() if name not in map(spelled, map(str, change))
    }
    return _anew(replace(result, values=left), formula, Context(result.context.sorts, tuple(kept)))


def _anew(result: ClosedForm, formula: Basic, context: Context) -> ClosedForm:
    """The equations of an unknown function have done their work once it is known."""
    facts = (
        f for f in context.facts if not isinstance(f, Condition) or terms.Call not in terms.kinds(f.statement)
    )
    asked = ClosedForm(formula, formula, Context(context.sorts, tuple(facts)), assume=result.assume)
    names = Setting(asked.context, {}).names(formula)
    return answered(replace(asked, values={name: x for name, x in result.values.items() if name in names}))
