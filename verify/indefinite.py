"""An equation with indefinite integrals holds up to a constant, so it is one between derivatives."""

from typing import Any

from sympy import Add, Basic, Derivative, Eq, Expr, Integral, Mul, Symbol

from workings.derivations.errors import InputError


def differentiated(statement: Any) -> Basic | None:
    """The equation between the sides' derivatives, or None if it holds no indefinite integral."""
    variables = {
        limits[0] for part in statement.atoms(Integral) for limits in part.limits if len(limits) == 1
    }
    if not variables:
        return None
    if len(variables) > 1 or not statement.is_Equality:
        raise InputError(
            "an indefinite integral can stand only in an equation in one variable: give it limits"
        )
    (x,) = variables
    return Eq(*(_slope(side, x) for side in statement.args), evaluate=False)


def _slope(node: Any, x: Symbol) -> Expr:
    if not any(len(limits) == 1 for part in node.atoms(Integral) for limits in part.limits):
        return Derivative(node, x)
    if isinstance(node, Integral) and node.limits == ((x,),):
        return node.function
    if node.is_Add:
        return Add(*(_slope(term, x) for term in node.args), evaluate=False)
    if node.is_Mul and sum(factor.has(x) for factor in node.args) == 1:
        return Mul(*(_slope(f, x) if f.has(x) else f for f in node.args), evaluate=False)
    raise InputError("an indefinite integral can only be added, or multiplied by a constant: give it limits")
