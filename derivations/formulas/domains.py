"""Where a formula is real and finite, and where it may stop being smooth."""

from functools import lru_cache
from typing import Any

from sympy import Basic, Expr, Integral, S, preorder_traversal

from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.functions.record import Regularity


def domain_of(function: type, arguments: list[Any]) -> tuple[Basic, bool]:
    """A condition under which the function is defined at these arguments, and whether it is also needed."""
    if (record := record_of(function)) is None:
        cases = function.__name__ == "Piecewise"
        return S(cases), cases
    return record.domain(*arguments), record.whole_domain


def _regularities(expression: Basic) -> set[Regularity]:
    kinds = {type(node) for node in preorder_traversal(expression)}
    found = {record.regularity for kind in kinds if (record := record_of(kind))}
    return found | {Regularity.JUMPING for kind in kinds if kind.__name__ == "Piecewise"}


def is_continuous(expression: Basic) -> bool:
    """Whether it holds no function that jumps."""
    return Regularity.JUMPING not in _regularities(expression)


def is_smooth(expression: Basic) -> bool:
    """Whether it holds no function that jumps or has a corner."""
    return _regularities(expression) <= {Regularity.SMOOTH}


@lru_cache(maxsize=4096)
def kinks(node: Any) -> tuple[Expr, ...]:
    """Expressions away from whose zeros the formula is smooth, if it is defined. Inner ones come first."""
    found = [kink for part in node.args for kink in kinks(part)]
    if node.is_Relational:
        found.append(node.lhs - node.rhs)
    elif isinstance(node, Integral) and not is_continuous(node.function):  # where an end passes a jump
        ends = [(x, end) for x, *bounds in node.limits for end in bounds if end.free_symbols]
        found += [kink.xreplace({x: end}) for kink in kinks(node.function) for x, end in ends]
    elif record := record_of(type(node)):
        found += record.kinks(*node.args)
    elif node.is_Function and isinstance(node, Expr) and not node.is_Piecewise:
        found += node.args[-1:]
    return tuple(dict.fromkeys(kink for kink in found if kink.free_symbols))
