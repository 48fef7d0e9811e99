"""What a statement with O, o, Θ, Ω or ∼ says of its remainder."""

from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.terms import Call, Link, Order, built, kinds, negated, over, plus, times

_TWO_SIDED = ("Θ", "Ω")


class Remainder(NamedTuple):
    """That `gap` is O, o, Θ or Ω of `size`."""

    gap: Expr
    kind: str
    size: Expr

    @property
    def ratio(self) -> Expr:
        """What must be bounded, or tend to 0."""
        return self.gap if self.size is S.One else over(self.gap, self.size)


def is_asymptotic(statement: Any, tends: bool) -> bool:
    """Whether a statement has a remainder. Θ and Ω are names like any other, unless something `tends`."""
    if isinstance(statement, Link):
        return statement.sign == "∼"
    return Order in kinds(statement) or bool(
        tends and statement.is_Equality and _is_two_sided(statement.args[1])
    )


def _is_two_sided(side: Basic) -> bool:
    return isinstance(side, Call) and side.head.name in _TWO_SIDED and len(side.arguments) == 1


def without_orders(statement: Any) -> Basic:
    """The equation between the sides, with each remainder left out."""
    sides = (side.arguments[0] if _is_two_sided(side) else side for side in statement.args[:2])
    return without_remainder(built(sympy.Eq, *sides))


def without_remainder(formula: Basic) -> Any:
    """The formula with 0 for each O and o."""
    return terms.mapped(formula, lambda part: S.Zero if isinstance(part, Order) else None)


def remainder_of(statement: Any) -> Remainder:
    """The statement solved for its remainder. Raises `Unreadable` if it cannot be."""
    left, right = statement.args[:2]
    if isinstance(statement, Link):
        return Remainder(plus(over(left, right), S.NegativeOne), "o", S.One)
    if not statement.is_Equality:
        raise Unreadable("O and o are decided only in an equation")
    if _is_two_sided(right):
        return Remainder(left, right.head.name, right.arguments[0])
    if Order in kinds(left) and Order in kinds(right):
        raise Unreadable("O and o are decided on one side of an equation only")
    return _solved(*((right, left) if Order in kinds(left) else (left, right)))


def _solved(value: Expr, node: Any) -> Remainder:
    """Undo, from the outside in, what stands around the remainder."""
    if isinstance(node, Order) and Order not in kinds(node.args[0]):
        return Remainder(value, "o" if node.args[1:] else "O", node.args[0])
    inner = [part for part in node.args if Order in kinds(part)]
    rest = [part for part in node.args if part not in inner]
    if node.is_Add:
        value = plus(value, negated(plus(*rest))) if rest else value
        if len(inner) > 1 and all(
            isinstance(part, Order) and part.args[1:] == inner[0].args[1:] for part in inner
        ):
            inner = [Order(plus(*(built(sympy.Abs, part.args[0]) for part in inner)), *inner[0].args[1:])]
    elif node.is_Mul:
        value = over(value, times(*rest))
    elif (undone := _undone(value, node)) is not None:
        value = undone
    else:
        inner = []
    if len(inner) != 1:
        raise Unreadable("it could not be solved for its remainder")
    return _solved(value, inner[0])


def _undone(value: Expr, node: Any) -> Expr | None:
    if isinstance(node, sympy.exp | sympy.log):
        return built(sympy.log if isinstance(node, sympy.exp) else sympy.exp, value)
    if not node.is_Pow:
        return None
    if Order in kinds(node.exp):
        return over(built(sympy.log, value), built(sympy.log, node.base))
    is_near_one = node.base.is_Add and len(node.base.args) == 2 and S.One in node.base.args
    if node.exp is S.NegativeOne:
        return terms.raised(value, -1)
    return terms.raised(value, terms.raised(node.exp, -1)) if is_near_one or node.exp is S.Half else None
