"""Claims that are formulas: identities, inequalities, chains of them, and the steps of a result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Unpack

from sympy import And, Basic, Eq, Expr, I, Implies, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from workings.derivations.errors import InputError
from workings.derivations.formulas import assumptions
from workings.derivations.formulas.assumptions import Assumptions, conjuncts
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.reading import read_chain
from workings.derivations.printing.likeness import require_clear_names
from workings.derivations.results import Result
from workings.derivations.steps import Step
from workings.verify.adoption import formula_of, known_of
from workings.verify.checking import check
from workings.verify.claims import SECONDS, About, Claim, Question, Settings, Together, claim_of
from workings.verify.deciding import Decision
from workings.verify.evidence import Counterexample, Evidence
from workings.verify.goal import Goal
from workings.verify.indefinite import differentiated
from workings.verify.slips.numerals import is_numeral, number_question
from workings.verify.verdict import Cause, Finding, Witness

_RELATIONS = ("=", "==", "<", "<=", ">", ">=", "!=")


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
        self._decision = Decision(self.goal, settings.seed, settings.seconds, salvage=self.alone)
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
            return _question(_links(printed, self.known), self.known, self.where_defined)
        side = _side(printed, self.known)
        return replace(self, statement=Eq(side, self.derived, evaluate=False), printed=side)


def claim(statement: Any, assume: Any = (), *, where_defined: bool = False, **about: Unpack[About]) -> Claim:
    """An identity, an inequality or a chain of them, as text or as a SymPy relation.

    `=` is exact, and `≈` compares a printed number to its digits. Symbols are real unless `assume` says
    more. Each side must be defined wherever the other is, unless the claim is only made `where_defined`.
    """
    known = known_of(assume, statement)
    if isinstance(statement, str) and len(sides := statement.replace("~=", "≈").split("≈")) > 1:
        return claim_of(_rounded(sides, known, where_defined), **about)
    return claim_of(_question(_links(statement, known), known, where_defined), **about)


def _rounded(sides: list[str], known: Assumptions, where_defined: bool) -> Question:
    """A formula, or a chain that ends in one, beside a numeral. Assumed equations set symbols."""
    if len(sides) != 2 or not any(map(is_numeral, sides)):
        raise InputError("≈ must stand once, beside a printed number such as 3.26e-4 or 13.5%")
    written, printed = sides if is_numeral(sides[1]) else sides[::-1]
    values = {
        c.lhs.name: c.rhs for c in known.conditions if c.is_Equality and c.lhs.is_Symbol and c.rhs.is_number
    }
    links = read_chain(written, known.symbols, evaluate=False)
    if not links[-1].is_Relational:
        return number_question(printed, links[-1], values)
    nearest = links[-1].rhs if printed is sides[1] else links[0].lhs
    steps = _question(list(links), known, where_defined)
    if isinstance(steps, Statement):
        steps.alone = False
    return Together((("the calculation", steps), ("the number", number_question(printed, nearest, values))))


def equal(
    printed: Any, derived: Any, assume: Any = (), *, where_defined: bool = False, **about: Unpack[About]
) -> Claim:
    """That a printed formula is the derived one. If it is not, the cause is sought in the printed one."""
    known = known_of(assume, printed, derived)
    left, right = _side(printed, known), _side(derived, known)
    question = Statement(Eq(left, right, evaluate=False), known.conditions, known, where_defined, left, right)
    return claim_of(question, **about)


def chain(*parts: Any, assume: Any = (), where_defined: bool = False, **about: Unpack[About]) -> Claim:
    """A calculation: each formula equals the next, unless a sign such as "<=" stands between them."""
    known = known_of(assume, *parts)
    sides, signs = list[Expr](), list[str]()
    for part in parts:
        if isinstance(part, str) and part.strip() in _RELATIONS:
            if len(signs) != len(sides) - 1:
                raise InputError(f"the sign {part!r} in a chain must stand between two formulas")
            signs.append(part.strip())
        else:
            signs += ["="] * (len(sides) - len(signs))
            sides.append(_side(part, known))
    if len(sides) < 2 or len(signs) == len(sides):
        raise InputError("a chain needs at least two formulas, and must end with one")
    links = [_relation(a, sign, b) for (a, b), sign in zip(pairwise(sides), signs, strict=True)]
    return claim_of(_question(links, known, where_defined), **about)


def steps_of(result: Result | Iterable[Step], assume: Any = (), **about: Unpack[About]) -> Claim:
    """That every identity among the steps holds, under its side conditions and wherever it is defined."""
    steps = result.steps if isinstance(result, Result) else tuple(result)
    known = assumptions.assume(assume, *([result.assumptions] if isinstance(result, Result) else []))
    parts = tuple(_identities(steps, known))
    if not parts:
        raise InputError("there is no identity among the steps")
    return claim_of(Together(parts), **about)


def _identities(steps: tuple[Step, ...], known: Assumptions) -> Iterator[tuple[str, Question]]:
    meanings: dict[Basic, Basic] = {}
    for number, step in enumerate(steps, 1):
        if step.role == "definition" and step.lhs.is_Symbol and not step.rhs.has(step.lhs):
            meanings[step.lhs] = step.rhs.xreplace(meanings)
        if step.role == "identity" and step.relation != "~":
            relation = _relation(step.lhs, step.relation, step.rhs)
            used = {name: value for name, value in meanings.items() if relation.has(name)}
            conditions = [condition.xreplace(meanings) for condition in step.conditions]
            under = assumptions.assume(known, conditions) if conditions else known
            sides = [under.read(side.subs(used) if used else side, evaluate=False) for side in relation.args]
            question = Statement(
                relation.func(*sides, evaluate=False), under.conditions, under, True, alone=False
            )
            yield f"step {number} ({step.reason})", question


def prove(statement: Any, assume: Any = (), *, seed: int = 0, seconds: float = SECONDS) -> Finding:
    """The verdict on a statement, as `claim` reads it."""
    return replace(
        check(claim(statement, assume), seed=seed, seconds=seconds), file=None, line=None, end_line=None
    )


def _relation(left: Basic, sign: str, right: Basic) -> Basic:
    return Relational(left, right, "==" if sign == "=" else sign, evaluate=False)


def _side(source: Any, known: Assumptions) -> Expr:
    side = formula_of(source, known)
    if not isinstance(side, Expr):
        raise InputError(f"{source} is a condition, where a formula is needed")
    return side


def _links(statement: Any, known: Assumptions) -> list[Basic]:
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


def _question(links: list[Basic], known: Assumptions, where_defined: bool) -> Question:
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
