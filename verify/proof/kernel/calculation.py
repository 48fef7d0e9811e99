"""A goal's statement with its operators worked out, and the facts under which it is defined."""

from contextlib import suppress
from typing import Any

from sympy import Derivative, Expr, Integral, Limit, Piecewise, Product, Sum

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.relations import at_least
from workings.derivations.printing import text
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.substitution import SYMPY_ERRORS, sides, substituted
from workings.verify.goal import Goal
from workings.verify.proof.kernel.integration import integral_of, is_proper
from workings.verify.proof.kernel.limit_rules import limit_of
from workings.verify.proof.kernel.proposals import Depends, Guide
from workings.verify.proof.kernel.reduction import Reduction
from workings.verify.proof.kernel.summation import sum_of

OPERATORS = (Integral, Sum, Product, Limit, Derivative)
_MOST_SPLITS = 3


class Calculation(Reduction):
    """Also works out the integrals, sums, products and limits for which its guide has a right proposal."""

    def operator(self, node: Any, facts: Facts) -> Expr:
        """The value, or else the operator itself."""
        facts = facts.also(*self.needs) if self.lenient else facts
        inner = self.inner(lenient=self.lenient)
        with suppress(Unsolved, *SYMPY_ERRORS):
            if (value := inner._by_cases(node, facts, _MOST_SPLITS)) is not None:
                self.absorb(inner)
                return value
        if not (self.lenient or (isinstance(node, Integral) and is_proper(node, facts, self))):
            self.doubts.append(_doubt(node, facts))
        return exact(node)

    def _by_cases(self, node: Any, facts: Facts, splits: int) -> Expr | None:
        try:
            return {Integral: integral_of, Limit: limit_of}.get(type(node), sum_of)(node, facts, self)
        except Depends as depends:
            gap = depends.gap
        if not splits or not gap.free_symbols or not gap.free_symbols <= node.free_symbols:
            return None
        branches = []
        for case, within, change in sides(gap, facts):
            if case.is_Equality and not change:
                return None
            if (value := self._by_cases(substituted(node, change), within, splits - 1)) is None:
                return None
            branches.append((value, case))
        if len({value for value, _ in branches}) < 2:
            return branches[0][0] if branches else None
        return Piecewise(*branches[:-1], (branches[-1][0], True), evaluate=False)


def _doubt(node: Any, facts: Facts) -> str:
    """Why an operator was not worked out, with the assumption that would help if there is a plain one."""
    if isinstance(node, Sum | Product):
        lower, upper = map(exact, node.limits[-1][1:])
        if loose := [end for end in (upper, lower) if not (end.is_integer or end.is_infinite)]:
            return f"{text(loose[0])} is not assumed to be an integer"
        if (upper - lower).is_finite and not facts.shows(at_least(upper, lower - 1)):
            return f"it needs {text(at_least(upper, lower - 1))}"
    return f"{text(node)} was not shown to exist"


class Reduced:
    """Proving `statement` under `facts` proves the goal, unless `doubt` says why not."""

    def __init__(self, goal: Goal, guide: Guide) -> None:
        """Work out the operators, and make sure that both sides are defined at the same points."""
        statement, lenient, facts = goal.statement, goal.where_defined, Facts(goal.conditions)
        parts = list(statement.args) if statement.is_Relational else [statement]
        whole, needs = Calculation(guide), {}
        # What the plain side needs may be used in working out the other.
        for i in sorted(range(len(parts)), key=lambda i: parts[i].has(*OPERATORS)):
            side = whole.inner(lenient=lenient)
            parts[i] = side.of(parts[i], facts.also(*whole.needs) if lenient else facts)
            needs[i] = side.needs
            whole.absorb(side)
            whole.needs += side.needs
            whole.doubts += side.doubts
        doubts = [] if lenient else whole.doubts
        for i in () if lenient else needs:
            other = facts.also(*needs[1 - i]) if len(parts) == 2 else facts
            doubts += [f"it needs {text(need)}" for need in needs[i] if not other.shows(need)]
        self.statement = statement.func(*parts, evaluate=False) if statement.is_Relational else parts[0]
        self.facts, self.work = facts.also(*whole.needs), whole
        self.doubt = f"no proof was tried, as {doubts[0]}" if doubts else ""
