"""Claims that are formulas: identities, inequalities, chains of them, and the steps of a result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, Unpack

from sympy import Basic, Eq

from workings.derivations.errors import InputError
from workings.derivations.formulas import assumptions
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.reading import read_chain
from workings.derivations.goals import needs_sorts
from workings.derivations.results import Result
from workings.derivations.steps import Step
from workings.verify.adoption import known_of
from workings.verify.checking import check
from workings.verify.claims import SECONDS, About, Claim, Question, Together, claim_of
from workings.verify.real_claims import Statement, links_of, question_about, relation, side_of
from workings.verify.slips.numerals import is_numeral, number_question
from workings.verify.verdict import Finding

_RELATIONS = ("=", "==", "<", "<=", ">", ">=", "!=")


def claim(statement: Any, assume: Any = (), *, where_defined: bool = False, **about: Unpack[About]) -> Claim:
    """An identity, an inequality or a chain of them, as text or as a SymPy relation.

    `=` is exact, and `≈` compares a printed number to its digits. Symbols are real unless `assume` says
    more. Each side must be defined wherever the other is, unless the claim is only made `where_defined`.
    """
    if needs_sorts([statement], assume):
        return claim_of(_sorted([statement], (), assume, where_defined), **about)
    known = known_of(assume, statement)
    if isinstance(statement, str) and len(sides := statement.replace("~=", "≈").split("≈")) > 1:
        return claim_of(_rounded(sides, known, where_defined), **about)
    return claim_of(question_about(links_of(statement, known), known, where_defined), **about)


def _sorted(*arguments: Any, printed: bool = False) -> Question:
    from workings.verify.sorted_claims import question_of  # it loads NumPy, which most claims never need

    sources, signs, assume, where_defined = arguments
    return question_of(sources, signs, assume, where_defined, printed)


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
    steps = question_about(list(links), known, where_defined)
    if isinstance(steps, Statement):
        steps.alone = False
    return Together((("the calculation", steps), ("the number", number_question(printed, nearest, values))))


def equal(
    printed: Any, derived: Any, assume: Any = (), *, where_defined: bool = False, **about: Unpack[About]
) -> Claim:
    """That a printed formula is the derived one. If it is not, the cause is sought in the printed one."""
    if needs_sorts([printed, derived], assume):
        return claim_of(_sorted([printed, derived], ["="], assume, where_defined, printed=True), **about)
    known = known_of(assume, printed, derived)
    left, right = side_of(printed, known), side_of(derived, known)
    question = Statement(Eq(left, right, evaluate=False), known.conditions, known, where_defined, left, right)
    return claim_of(question, **about)


def chain(*parts: Any, assume: Any = (), where_defined: bool = False, **about: Unpack[About]) -> Claim:
    """A calculation: each formula equals the next, unless a sign such as "<=" stands between them."""
    sides, signs = list[Any](), list[str]()
    for part in parts:
        if isinstance(part, str) and part.strip() in _RELATIONS:
            if len(signs) != len(sides) - 1:
                raise InputError(f"the sign {part!r} in a chain must stand between two formulas")
            signs.append(part.strip())
        else:
            signs += ["="] * (len(sides) - len(signs))
            sides.append(part)
    if len(sides) < 2 or len(signs) == len(sides):
        raise InputError("a chain needs at least two formulas, and must end with one")
    if needs_sorts(sides, assume):
        return claim_of(_sorted(sides, signs, assume, where_defined), **about)
    known = known_of(assume, *sides)
    pairs = pairwise(side_of(side, known) for side in sides)
    links = [relation(a, sign, b) for (a, b), sign in zip(pairs, signs, strict=True)]
    return claim_of(question_about(links, known, where_defined), **about)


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
            link = relation(step.lhs, step.relation, step.rhs)
            used = {name: value for name, value in meanings.items() if link.has(name)}
            conditions = [condition.xreplace(meanings) for condition in step.conditions]
            under = assumptions.assume(known, conditions) if conditions else known
            sides = [under.read(side.subs(used) if used else side, evaluate=False) for side in link.args]
            question = Statement(
                link.func(*sides, evaluate=False), under.conditions, under, True, alone=False
            )
            yield f"step {number}" + f" ({step.reason})" * bool(step.reason), question


def prove(statement: Any, assume: Any = (), *, seed: int = 0, seconds: float = SECONDS) -> Finding:
    """The verdict on a statement, as `claim` reads it."""
    return replace(
        check(claim(statement, assume), seed=seed, seconds=seconds), file=None, line=None, end_line=None
    )
