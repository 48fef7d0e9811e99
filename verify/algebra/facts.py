"""What follows from some conditions: first by the rules of signs, and then by z3."""

from functools import cache, reduce
from typing import TYPE_CHECKING, Any

from sympy import And, Basic, Expr, Not, Or, S

from workings.derivations.formulas.assumptions import conjuncts
from workings.derivations.formulas.balls import Unknown, sign
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.relations import SIGNS, above, at_least, at_most, below
from workings.derivations.formulas.work import spend
from workings.numeric.evaluation.balls.evaluator import enclosure

if TYPE_CHECKING:
    from workings.verify.algebra.smt import Answer, Z3Solver

Signs = frozenset[int]

SMALL_EFFORT = 60_000
_ANY: Signs = frozenset((-1, 0, 1))


def _new_solver() -> "Z3Solver":
    from workings.verify.algebra.smt import Z3Solver  # most claims never need z3

    return Z3Solver()


class Facts:
    """Conditions that hold. What they show about a formula, they show wherever that is defined."""

    def __init__(self, conditions: tuple[Basic, ...] = (), parent: "Facts | None" = None) -> None:
        spend(100 * len(conditions))
        parts = (part for condition in conditions for part in conjuncts(condition))
        self.conditions = tuple(dict.fromkeys(part for part in parts if part is not S.true))
        self._solver: Any = parent._solver if parent else cache(_new_solver)
        self._shown: dict[Basic, bool] = dict.fromkeys(self.conditions, True)
        self._stated: dict[Expr, Signs] = {}
        for relation in (c for c in self.conditions if c.is_Relational):
            gap, signs = relation.lhs - relation.rhs, frozenset(SIGNS[relation.rel_op])
            self._stated[gap] = self._stated.get(gap, _ANY) & signs
            self._stated[-gap] = frozenset(-s for s in self._stated[gap])
        self._signs: dict[Expr, Signs] = {}

    def also(self, *conditions: Basic) -> "Facts":
        """These facts and some more."""
        return Facts((*self.conditions, *conditions), self) if conditions else self

    def only(self, *conditions: Basic) -> "Facts":
        """Other facts, for the same claim."""
        return Facts(conditions, self)

    def shows(self, condition: Basic) -> bool:
        """Whether the condition was shown to follow, with little effort."""
        if condition not in self._shown:
            self._shown[condition] = self.evident(condition) or self._solves(condition)
        return self._shown[condition]

    def _solves(self, condition: Basic) -> bool:
        if condition is S.false:
            return False
        answer = self.against(condition, SMALL_EFFORT)
        if answer.point is None and not answer.impossible:
            answer = self.against(condition, SMALL_EFFORT, relaxed=True)
        return answer.impossible

    def against(
        self, condition: Basic, effort: int, *, rich: bool = False, relaxed: bool = False
    ) -> "Answer":
        """z3's answer to whether the condition can fail."""
        denial = condition.negated if condition.is_Relational else Not(condition, evaluate=False)
        return self._solver().solve((*self.conditions, denial), effort, rich=rich, relaxed=relaxed)

    def evident(self, condition: Any) -> bool:
        """Whether the condition follows by the rules of signs alone."""
        if condition is S.true or self._shown.get(condition):
            return True
        if isinstance(condition, And | Or):
            return (all if isinstance(condition, And) else any)(map(self.evident, condition.args))
        return (
            bool(condition.is_Relational)
            and self.signs(condition.lhs - condition.rhs) <= SIGNS[condition.rel_op]
        )

    def sign(self, expression: Expr, *, strict: bool = True) -> int | None:
        """1 or -1 if the expression keeps that sign. Unless `strict`, it may also be zero."""
        tests = ((1, above), (-1, below)) if strict else ((1, at_least), (-1, at_most))
        for shows in (self.evident, self.shows):
            for side, relation in tests:
                if side in self.signs(expression) | {0 if strict else 1} and shows(relation(expression)):
                    return side
        return None

    def signs(self, expression: Expr) -> Signs:
        """The signs that the rules of signs leave possible."""
        if expression not in self._signs:
            spend(100)
            self._signs[expression] = self._by_rule(expression) & self._stated.get(expression, _ANY)
        return self._signs[expression]

    def _by_rule(self, node: Any) -> Signs:
        if node.is_Symbol or node.is_Number:
            flags = node.is_extended_negative, node.is_zero, node.is_extended_positive
            return (
                frozenset(s for s, flag in zip((-1, 0, 1), flags, strict=True) if flag is not False) or _ANY
            )
        if node.has(S.ImaginaryUnit):
            return _ANY
        if node.is_number and (value := enclosure(node)) is not None:
            try:
                return frozenset((sign(value),))
            except Unknown:
                return _ANY
        if node.is_Mul:
            return reduce(lambda a, b: frozenset(x * y for x in a for y in b), map(self.signs, node.args))
        if node.is_Add:
            parts = [self.signs(part) for part in node.args]
            sides = frozenset().union(*parts) - {0}
            return _ANY if len(sides) > 1 else sides | ({0} if all(0 in part for part in parts) else set())
        if node.is_Pow:
            base = self.signs(node.base)
            if node.exp.is_Rational:
                keeps = node.exp.is_odd
                return frozenset(s if keeps else abs(s) for s in base if s or node.exp > 0) or _ANY
            return _ANY if -1 in base else base | {1}
        return self._of_function(node)

    def _of_function(self, node: Any) -> Signs:
        kind, record = type(node).__name__, record_of(type(node))
        if kind == "Abs":
            return frozenset(map(abs, self.signs(node.args[0])))
        if kind in ("gamma", "factorial"):
            return frozenset((1,)) if self.signs(node.args[0]) <= {1, int(kind == "gamma")} else _ANY
        return self.signs(record.sign(*node.args)) if record and record.sign else _ANY
