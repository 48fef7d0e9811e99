"""The law of a map that has no closed inverse, as the integral that defines its distribution function."""

from sympy import Add, And, Basic, Expr, Integral, Le, Piecewise, Sum, Symbol, true

from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.terms import Probability, as_typed, built
from workings.derivations.laws.distributions import support
from workings.derivations.laws.law import Law, Piece, Problem
from workings.derivations.laws.step_names import Names
from workings.derivations.steps import Step
from workings.numeric.compiled import Values
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.answers.values import read_settings


def distribution_function(problem: Problem, values: Values, title: str) -> ClosedForm:
    """Pr(expression ≤ y), left open. It has a number once y and the parameters are set."""
    names = Names(problem.names)
    own = {
        variable.symbol: Symbol(names.value_of(variable.symbol), real=True) for variable in problem.variables
    }
    y = Symbol(names.fresh("y", "z", "t"), real=True)
    below = Le(problem.expression, y, evaluate=False)
    formula = _chance(And(below, problem.event), problem, own)
    if problem.event is not true:
        formula /= _chance(problem.event, problem, own)
    asked = built(Probability, below, *[problem.event] * (problem.event is not true))
    context = Context({}, tuple(Condition(as_typed(test)) for test in problem.assumptions.conditions))
    return ClosedForm(
        as_typed(asked),
        as_typed(formula),
        context,
        message=f"the map has no closed inverse, so its law is left as an integral, a function of {y}",
        steps=(Step("By definition", asked, formula, role="definition"),),
        title=title,
        values=read_settings(values or ()),
    ).at_values()


def _chance(event: Basic, problem: Problem, own: dict[Symbol, Symbol]) -> Expr:
    """The indicator of an event, averaged over each variable from the last to the first."""
    body = Piecewise((1, event.xreplace(own)), (0, True))
    for variable in reversed(problem.variables):
        law, x, parts = variable.distribution, own[variable.symbol], []
        change = {**own, law.variable: x} if isinstance(law, Law) else own
        for part in law.parts if isinstance(law, Law) else support(law, variable.symbol):
            if isinstance(part, Piece):
                part = part.subs(change)
                parts.append(Integral(body * part.formula, (x, part.lower, part.upper)))
            elif part.index is None:
                parts.append(body.xreplace({x: part.at.xreplace(own)}) * part.mass.xreplace(own))
            else:
                term = body.xreplace({x: part.at}) * part.mass
                parts.append(Sum(term, (part.index, part.lower, part.upper)).xreplace(own))
        body = Add(*parts)
    return body
