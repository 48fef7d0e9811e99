"""The question whether a relation among real numbers holds."""

from dataclasses import dataclass, field, replace
from typing import Any

from sympy import And, Basic, Eq, Expr, I, Implies, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import Assumptions, conjuncts
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.reading import read_chain
from workings.derivations.printing.likeness import require_clear_names
from workings.verify.adoption import formula_of
from workings.verify.claims import Question, Settings, Together
from workings.verify.deciding import Decision
from workings.verify.evidence import Counterexample, Evidence
from workings.verify.goal import Goal
from workings.verify.indefinite import differentiated
from workings.verify.verdict import Cause, Witness


@dataclass
class Statement(Question):
    """One relation, or a logical combination of relations. `printed`, if set, is its left side."""

    statement: Basic = field()
    conditions: tuple[Basic, ...] = field()
    known: Assumptions
    where_defined: bool = False
    printed: Basic | None = None
    derived: Basic | None = None
    alone: bool = True  # what it has found so far may stand for the whole claim, if time runs out

    def __post_init__(self) -> None:
        require_clear_names(self.statement, *self.conditions)
        self._decision: Decision | None = None

    @property
    def goal(self) -> Goal:
        """What the methods work on. The real domain means nothing to a complex formula."""
        statement, conditions = self.statement, self.conditions
        while isinstance(statement, Implies):
            statement, conditions = statement.args[1], (*conditions, *conjuncts(exact(statement.args[0])))
        if (slopes := differentiated(statement)) is not None:
            return Goal(slopes, conditions, True)
        return Goal(statement, conditions, self.where_defined or bool(statement.has(I)))

    def examine(self, settings: Settings) -> Evidence:
        """Try the methods, the cheapest first."""
        self._decision = Decision(
            self.goal, settings.seed, settings.seconds, salvage=self.alone, thorough=settings.thorough
        )
        evidence = self._decision.evidence()
        if isinstance(evidence, Counterexample) and differentiated(self.statement) is not None:
            return replace(evidence, remark="these are the derivatives of the sides")
        return evidence

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The smallest edit, or the simplest further assumption, that makes it hold."""
        from workings.verify.slips.causes import cause_of

        assert self._decision is not None
        return cause_of(self._decision, witness, left_only=self.printed is not None)

    def reprinted(self, printed: Any) -> Question:
        """The question about a corrected statement, or about a corrected printed side."""
        if self.printed is None or (not isinstance(printed, str) and isinstance(printed, Relational)):
            return question_about(links_of(printed, self.known), self.known, self.where_defined)
        side = side_of(printed, self.known)
        return replace(self, statement=Eq(side, self.derived, evaluate=False), printed=side)


def relation(left: Basic, sign: str, right: Basic) -> Basic:
    """Two formulas and the sign between them, as written."""
    return Relational(left, right, "==" if sign == "=" else sign, evaluate=False)


def side_of(source: Any, known: Assumptions) -> Expr:
    """One side of a relation, as written."""
    side = formula_of(source, known)
    if not isinstance(side, Expr):
        raise InputError(f"{source} is a condition, where a formula is needed")
    return side


def links_of(statement: Any, known: Assumptions) -> list[Basic]:
    """The relations that a statement is made of."""
    if isinstance(statement, bool) or statement is S.true or statement is S.false:
        raise InputError(
            f"the statement was decided as {statement} before it could be checked; "
            "give it as text, or as Eq(a, b, evaluate=False)"
        )
    if isinstance(statement, str):
        links = read_chain(statement, known.symbols, evaluate=False)
    else:
        links = (formula_of(statement, known),)
    if not isinstance(links[0], Boolean) or isinstance(links[0], Expr):
        raise InputError(f"{statement} states nothing: a claim needs =, <, <=, >, >= or !=")
    return [part for link in links for part in (link.args if isinstance(link, And) else (link,))]


def question_about(links: list[Basic], known: Assumptions, where_defined: bool) -> Question:
    """The question whether all the links hold."""
    parts = [Statement(link, known.conditions, known, where_defined, alone=len(links) == 1) for link in links]
    if len(parts) == 1:
        return parts[0]
    whole = _Chain(tuple((f"step {i}", part) for i, part in enumerate(parts, 1)))
    whole.statement = And(*links)
    return whole


class _Chain(Together):
    def reprinted(self, printed: Any) -> Question:
        first = self.parts[0][1]
        assert isinstance(first, Statement)
        return first.reprinted(printed)
