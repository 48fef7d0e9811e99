"""The table of reasons for an alarm, and for silence.

An equation to be solved, a definition and a substitution all fail as identities, so a failure alone is no
alarm. The rules are asked in order. An *inspection* finds a slip that shows without calculating. A *bar* says
that the step need not be an identity. A *charge* says what shows that it was meant to follow. An *excuse*
names something unwritten that would explain it all the same. A rule's docstring is its sentence, and its
example is its test.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from enum import Enum
from itertools import islice, pairwise
from typing import Any, NamedTuple
from unicodedata import combining

import numpy as np
from sympy import Piecewise, Symbol

from workings.derivations.formulas import terms
from workings.derivations.formulas.declarations import Declared
from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.chains import Junction
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.ellipses import TERMWISE
from workings.derivations.formulas.latex.notation import (
    ARROW,
    COVARIANCES,
    HAT,
    INEQUALITIES,
    ORDERS,
    TRIGONOMETRIC,
    VARIANCES,
)
from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import (
    EULER,
    INFINITY,
    ONE,
    ZERO,
    Node,
    base_of,
    has_unknown_notation,
    mul,
    neg,
    nodes_of,
    power,
    symbol,
)
from workings.derivations.formulas.latex.units import DECIBEL, UNITS
from workings.derivations.formulas.sorts import Random
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.comparison import NUMERIC, Status
from workings.verify.documents.meaning.congruence import LINEAR
from workings.verify.documents.meaning.consequences import MASS
from workings.verify.documents.meaning.exploration import Exploration
from workings.verify.documents.meaning.failures import COMPUTING, OTHER_CASE, Failure, Position
from workings.verify.documents.meaning.guessed_shapes import is_capital, is_marked
from workings.verify.documents.meaning.knowledge import Equation, Reach, is_name
from workings.verify.documents.meaning.mends import Mend, names_in
from workings.verify.documents.meaning.misprints import idle_index, is_balanced_as_typed, surplus, unpaired
from workings.verify.documents.meaning.printed_digits import decimals, is_numeral
from workings.verify.documents.meaning.sorted_attempts import SortedAttempt
from workings.verify.documents.meaning.usual_values import commutators
from workings.verify.slips.edits import Slip

# Sizes, in nodes of both sides, below which a near miss may be chance: x² = x is an equation, and no slip.
SMALLEST_LATER, SMALLEST_FIRST, SMALLEST_RESTATED = 6, 10, 16
MAX_FORMULAS = 5  # definitions, other than numbers, that an alarm may rest on
OTHER_READINGS, RIVALS = 3, 3  # readings, and ways to use the definitions, in which an edit is looked for
NEAR = 0.3  # a relative difference
_DROPPED = (Slip.EXTRA_TERM, Slip.EXTRA_FACTOR)
_ARITHMETICAL = (Slip.SIGN, Slip.NUMBER)
_ANALYTIC = frozenset({*TRIGONOMETRIC, "exp", "e", "sqrt", "int", "div"})  # beside which π is the number
_RECALLING = r"(recall\w*|repeat\w*|restate\w*|summar\w+|remember\w*)( \w+){0,12}( :)? \$"
_GREEK_INDICES = frozenset("αβγδκλμνρσ")
_LETTERS = (Symbol, terms.Entry)
Test = Callable[[Any], Mend | str | bool | None]


class Role(Enum):
    """What a rule does when it applies."""

    INSPECTION = "inspection"
    BAR = "bar"
    CHARGE = "charge"
    EXCUSE = "excuse"


class AlarmRule(NamedTuple):
    """One reason. An inspection answers with what it saw, and a charge may answer with an edit."""

    name: str
    role: Role
    sentence: str
    example: str
    applies: Test


class Ruling(NamedTuple):
    """The rule that decided a failure, and the edit that it found."""

    rule: AlarmRule
    attempt: Attempt
    mend: Mend | None

    @property
    def accuses_the_right(self) -> bool:
        """Whether it is an alarm whose slip may be on the right side, and so spoil later steps."""
        return self.rule.role is Role.CHARGE and bool(not self.mend or self.mend.side or self.attempt.tests)


class Misprint(NamedTuple):
    """What an inspection saw."""

    rule: AlarmRule
    what: str


RULES: list[AlarmRule] = []


def rule(role: Role, example: str) -> Callable[[Test], None]:
    """Enter a function in the table."""

    def enter(applies: Test) -> None:
        name, sentence = applies.__name__.replace("_", "-"), applies.__doc__ or ""
        RULES.append(AlarmRule(name, role, sentence, example, applies))

    return enter


def misprint(step: Exploration) -> Misprint | None:
    """What the first inspection that applies has seen."""
    seen = ((entry, entry.applies(step)) for entry in RULES if entry.role is Role.INSPECTION)
    return next((Misprint(entry, str(what)) for entry, what in seen if what), None)


def ruling(failure: Failure) -> Ruling | None:
    """What the table says of one failure. None if nothing shows that the step was meant to follow."""

    def first(role: Role) -> AlarmRule | None:
        for entry in RULES:
            if entry.role is role and (found := entry.applies(failure)):
                failure.mend = found if isinstance(found, Mend) else failure.mend
                return entry
        return None

    decisive = first(Role.BAR) or ((charge := first(Role.CHARGE)) and (first(Role.EXCUSE) or charge))
    return Ruling(decisive, failure.attempt, failure.mend) if decisive else None


def step_ruling(exploration: Exploration, position: Position) -> Ruling | None:
    """The ruling on a step's likeliest attempt, unless an edit shows that another was meant."""
    rulings = (ruling(Failure(attempt, exploration, position)) for attempt in _likeliest(exploration))
    found = next(rulings, None)
    if found and (found.mend or exploration.found):
        return found
    if found and found.attempt.all_declared:
        return found
    return next((other for other in rulings if other and other.mend), found)


def _likeliest(exploration: Exploration) -> Iterator[Attempt]:
    usual = [attempt for attempt in exploration.usual if not attempt.shared]
    if exploration.refutation and (exploration.refutation.all_declared or not exploration.refutation.odd):
        yield exploration.refutation
    yield from (it for it in exploration.failed if it.reading.taken & TERMWISE and not it.odd)
    yield from (it for it in [exploration.refutation] if it and it.tendency)
    if all(it.result.status is not Status.FAILS for it in usual):
        yield from [it for it in exploration.failed if it.around and not it.reading.taken][:1]
    if not usual:
        return
    alike = [it for it in exploration.usual if not it.odd and it.result.status is Status.FAILS]
    alike = [it for it in alike if it is not exploration.refutation]
    closest = min(usual, key=lambda attempt: len(attempt.odd))
    yield from dict.fromkeys([*alike[:RIVALS], *(it for it in (usual[0], closest) if it.odd or not alike)])
    # A reading that finds a constant or a special function, as i² = -1 does, leaves fewer unknowns.
    unknowns, kinds = set[str]().union(*closest.atoms), closest.meaning.kinds | {"pow", "mul"}
    others = [it for it in exploration.failed if it.reading.taken and not it.odd and not it.around]
    known = (it for it in others if it.meaning.swaps or it.meaning.identities or it.meaning.kinds - kinds)
    yield from islice((it for it in known if set() < it.atoms[0] < unknowns), OTHER_READINGS)


# Inspections


@rule(Role.INSPECTION, r"\[ y = \exp(-(x - m)^2 + 1 \]")
def lone_bracket(step: Exploration) -> str | None:
    """A round bracket has no partner."""
    statement = step.site.statement
    if not statement.checked or not any(unpaired(side.pieces) for side in step.sides if side.tree is None):
        return None
    if any(piece.text == "\\xymatrix" for piece in statement.formula):
        return None  # the brackets of a diagram steer its arrows
    if is_balanced_as_typed(statement.passage):
        return None  # the bracket is a macro's own affair
    if any(surplus(other.formula) for other in step.site.knowledge.next_to(statement)):
        return None  # one formula in two displays
    opened, closed = (sum(piece.text == sign for piece in statement.formula) for sign in "()")
    what = f"the display opens {opened} round brackets and closes {closed}"
    return what if unpaired(statement.formula) else None


@rule(Role.INSPECTION, r"\[ s = \sum_{j=1}^n a_j + \sum_{i=1}^n b_j \]")
def free_index(step: Exploration) -> str | None:
    """The terms of a sum lack its index, and have another that is free on that side only."""
    left, right = (side.tree for side in step.sides)
    found = idle_index(right, left) if left and right else None
    return found and "a sum runs over {}, but its terms have {}, which the other side lacks".format(*found)


@rule(Role.INSPECTION, r"Let $A \in \mathbb{R}^{m \times n}$, $x \in \mathbb{R}^m$. Then \[ y = A x + x . \]")
def shapes_do_not_fit(step: Exploration) -> str | None:
    """The shapes that its own sentence declares do not fit."""
    scope, trees = step.site.scope, [side.tree for side in step.sides if side.tree]
    if not scope.complete or not scope.habits.matrices or len(trees) < 2:
        return None
    vectors = {
        it.name.name
        for it in scope.declarations
        if isinstance(it, Declared) and getattr(it.sort, "columns", 0) == 1
    }
    pairs = (
        pair
        for tree in trees
        for node in nodes_of(tree)
        if node.kind == "mul"
        for pair in pairwise(node.args)
    )
    if any(a.text in vectors and b.text in scope.habits.matrices for a, b in pairs):
        return None  # some write vectors as rows
    if any(isinstance(getattr(it, "sort", None), Random) for it in scope.declarations):
        return None  # the misfit may be in how its law is read
    undeclared = trees[1].free - scope.habits.values
    return None if undeclared or step.as_declared() else step.misfit


# Bars


@rule(Role.BAR, r"\section{A} Let $t = 5$. \section{B} Let $t = 6$. \section{C} \[ y = 3t + 1 = 17 \]")
def distant_definition(f: Failure) -> bool:
    """It fails with definitions that are many, or may not be in force here."""
    if sum(bool(fact.value.free) for fact in f.uses.values() if not fact.is_standard) > MAX_FORMULAS:
        return True
    if not f.statement.checked and any(fact.value.free for fact in f.uses.values()):
        return True  # the prose around an inline formula often changes what its names mean
    return not all(_is_in_force(fact, f) for fact in f.uses.values() if not f.is_tied(fact))


def _is_in_force(fact: Equation, f: Failure) -> bool:
    name, reach = fact.name, f.reach(fact)
    if fact.partial and not f.meaning.kinds.isdisjoint(("int", "sum", "infinity")):
        # The formula of a density may not hold below 0.
        return fact.is_standard and not any(neg(INFINITY) in nodes_of(tree) for tree in f.attempt.trees)
    if name.kind == "sym" and name.text in f.meaning.variables:
        return False
    if fact.solved or not is_name(name):
        stated = fact.statement.checked or fact.is_standard  # in prose, it may be one case of several
        return stated and reach <= Reach.TOPIC and f.size >= SMALLEST_FIRST
    if not fact.value.free:
        same = fact.statement.passage.topic == f.statement.passage.topic
        return same or reach is Reach.CITED or f.knowledge.is_constant(name)
    # A long formula that one edit brings to agree with a definition was drawn from it.
    drawn = not f.numbers and f.size >= SMALLEST_FIRST
    return reach <= Reach.TOPIC or (reach is Reach.CHAPTER and drawn)


@rule(Role.BAR, r"Let $h = 2$. Halving it gives \[ h = 1 \]")
def new_definition(f: Failure) -> bool:
    """It gives a name a value, which need not be the one that it had."""
    if not f.like_sides or f.attempt.all_declared:
        return False
    if f.uses and (is_name(f.left) or is_name(f.right)):
        return not f.self_contained and (f.numbers or max(f.left.size, f.right.size) < SMALLEST_LATER)
    return f.first and is_name(f.left) and f.left.kind not in ("mean", "cov") and f.right.kind != "lim"


@rule(Role.BAR, r"\[ 2x^2 = x \cdot 3 \cdot x \]")
def short_equation(f: Failure) -> bool:
    """It is so short, or leans so on values, that it may be an equation for its unknown."""
    if not f.like_sides or f.attempt.all_declared or (f.uses and (is_name(f.left) or is_name(f.right))):
        return False
    if f.first and not f.computes:
        by_values = any(not fact.value.free for fact in f.borrowed)
        return f.size < SMALLEST_FIRST or (by_values and not f.follows)
    return bool(f.right.free) if f.numbers else f.size < SMALLEST_LATER and not f.computes


@rule(Role.BAR, r"The curves cross where \[ (x - 1)^2 = x^2 + 2x + 1 \]")
def equation_to_solve(f: Failure) -> bool:
    """The text announces it as an equation, or goes on to solve it."""
    if not f.like_sides or f.numbers or (f.computes and not _seeks_a_limit(f)):
        return False
    announced = len(f.statement.relations) <= 2 and f.statement.sides[-1].tree == f.right
    announced &= f.said(
        r"(where|when|whenever|if|iff|unless|until|which|makes|such that) \$"
        r"|(intersects?|intersection|meets?|equat(e|ing)|solv(e|es|ing)|roots?|satisf(y|ies|ying)"
        r"|requir(e|es|ing)|conditions?|constraints?)( \w+){0,11} \$"
    )
    # No long equation is by chance one slip away from an identity.
    announced = announced and (f.size < SMALLEST_RESTATED or not f.mender.first(_is_unaware))
    return (announced or f.position.solved()) and not f.sandwiched


def _is_unaware(mend: Mend) -> bool:
    return mend.is_of_the_pen and not mend.undoes_the_step


def _seeks_a_limit(f: Failure) -> bool:
    return f.first and any(end.free for node in f.meaning.of_kind("int") for end in node.args[2:])


# Charges


def _edit(f: Failure) -> Mend | None:
    """The edit that mends a step between like sides."""
    if f.borrowed and not (f.numbers or f.sandwiched):  # any other edit would be excused
        return f.mender.first(lambda mend: mend.is_of_the_pen and f.is_telling(mend), f.blamed)
    return f.mender.first(lambda mend: f.sandwiched or f.is_telling(mend), f.blamed)


@rule(Role.CHARGE, r"Let $A, B \in \mathbb{R}^{n \times n}$. Then \[ (AB)^{-1} = A^{-1} B^{-1} . \]")
def false_as_stated(f: Failure) -> Mend | bool | None:
    """Its sentence says "let …, then", declares every name, and assumes nothing in other words."""
    if not isinstance(f.attempt, SortedAttempt) or not f.attempt.all_declared:
        return None
    if f.attempt.works_something_out:
        introduced = f.right.free <= f.knowledge.glossary.letters(f.statement) | f.left.free
        return f.mender.first(bool) or (f.relation not in INEQUALITIES and (introduced or not f.odd))
    if is_name(f.left) or (f.odd and not _should_cancel(f, 0)):
        return None
    return f.mender.first(f.substitutes_nothing) or f.relation not in INEQUALITIES


@rule(Role.CHARGE, r"\[ \frac{1 - \cos t}{t} = \frac{t}{2} - \frac{t^3}{4} + \dots \]")
def wrong_order(f: Failure) -> Mend | bool | None:
    """What is left of a function of one letter is larger than its remainder allows, near 0 and far out."""
    if not f.attempt.tendency:
        return None
    both_ways = sum(isinstance(it, SortedAttempt) for it in f.exploration.failed) > 1
    explicit = len(f.left.free) == 1 and len(f.right.free) == 2 and "apply" not in f.left.kinds
    return (
        both_ways
        and explicit
        and (
            f.mender.first(
                lambda mend: (
                    mend.side == 1
                    and mend.edit.slip in _ARITHMETICAL
                    and terms.Order not in terms.kinds(mend.edit.old)
                )
            )
            or True
        )
    )


@rule(Role.CHARGE, r"The equation \[ y'' + 9y = 0 \] has the solution \[ y(t) = A \cos 9t + B \sin 9t . \]")
def is_no_solution(f: Failure) -> Mend | bool | None:
    """It is drawn from an earlier equation, and does not satisfy it."""
    source = f.attempt.tests
    if not isinstance(source, Assertion) or f.attempt.result.status is not Status.FAILS:
        return None
    adjacent = source is f.statement.previous
    if not f.follows and not (adjacent and f.statement.chain.link is Junction.IMPLIES):
        return None
    one_sentence = adjacent and not source.ends_sentence and f.said(r"(has|have) the( general)? solution \$")
    if isinstance(f.attempt, SortedAttempt):  # which has the result put in already
        return f.mender.first(lambda mend: mend.edit.slip is Slip.ORDER)
    return f.mender.in_a_definition() or (one_sentence and not f.open_ended)


@rule(Role.CHARGE, r"It has the probability density \[ f(x) = a^2 e^{-a x}, \quad x \ge 0 . \]")
def mass_is_not_one(f: Failure) -> Mend | None:
    """It is called a probability density, and has a total mass of 1 only after one small edit."""
    return f.mender.in_a_definition() if f.attempt.tests == MASS and not f.attempt.result.holds else None


@rule(Role.CHARGE, r"\[ 7x = 1 \implies x = -1/7 \]")
def row_does_not_follow(f: Failure) -> Mend | None:
    """It would follow from the row before after one small edit."""
    if not (given := f.attempt.premise) or f.attempt.result.status is not Status.FAILS:
        return None
    if given.sides[0] is f.left and is_name(f.left):  # a new value
        return None
    before = set[str]().union(*map(f.meaning.atoms, given.sides))
    same = set[str]().union(*f.attempt.atoms) - {PLUS_OR_MINUS.text} == before
    return f.mender.first(f.substitutes_nothing) if same else None


@rule(Role.CHARGE, r"\[ y = s(a + b) = a + sb = sa + sb \]")
def odd_one_out(f: Failure) -> Mend | bool | None:
    """The two neighbours of a side agree with each other."""
    if f.like_sides:
        return f.sandwiched and (_edit(f) or not (f.open_ended or "matrix" in f.meaning.kinds))
    if not f.unlike_sides or f.uses or is_name(f.right) or f.blamed is None:
        return None
    return f.mender.first(lambda mend: len({*map(names_in, mend.sides)}) == 1, f.blamed)


@rule(Role.CHARGE, r"\[ f(x) = (x+a)^2 - (x+a) \cdot b \] \[ y = f(2u) - a^2 = 4u^2 + 4ua + 2ub + ab \]")
def slip_in_a_definition(f: Failure) -> Mend | None:
    """One small edit of a definition that it uses would mend it."""
    if f.open_ended or any(fact.solved for fact in f.borrowed):  # an unknown function may obey a recurrence
        return None
    if not f.like_sides or f.self_contained or f.blamed is not None or (f.first and not _edit(f)):
        return None
    return f.mender.in_a_definition()


@rule(Role.CHARGE, r"\[ \frac23 \cdot 0.5 = 0.343 \]")
def false_arithmetic(f: Failure) -> Mend | bool | None:
    """It is false among plain numbers."""
    if not f.same_unknowns or not f.numbers:
        return None
    if f.relation == "=":
        return _edit(f) or (f.self_contained and not f.open_ended and not f.attempt.reading.taken)
    if f.open_ended or f.meaning.matrices or is_name(f.left) or f.right.free:
        return None
    if f.relation != "≈":
        return f.self_contained
    rounds = is_numeral(f.right) and f.meaning.kinds.isdisjoint(COMPUTING)  # and is no method's estimate
    return rounds and (f.mender.first(f.is_telling) or f.self_contained)


@rule(Role.CHARGE, r"\[ (a-b)^2 = a^2 + 2ab + b^2 \]")
def one_edit(f: Failure) -> Mend | None:
    """Both sides have the same unknowns, and one small edit makes an identity of it."""
    return _edit(f) if f.like_sides and not f.attempt.tendency else None


@rule(Role.CHARGE, r"For $l = 0.800$ and $g = 9.81$, \[ T = 2\pi \sqrt{l/g} = 1.97 \]")
def worked_example(f: Failure) -> bool:
    """The numbers given just before it miss its result, but too narrowly for other numbers to be meant."""
    if not f.like_sides or not f.numbers or f.first or f.open_ended:
        return False
    given = all(not e.value.free and f.knowledge.is_local(e.statement, f.statement) for e in f.uses.values())
    near = np.all(abs(f.attempt.result.left / f.attempt.result.right - 1) < NEAR)
    return given and is_numeral(f.right) and bool(decimals(f.right)) and bool(near)


@rule(Role.CHARGE, r"\[ \int_0^1 a x \, dx = e^a \]")
def plain_calculation(f: Failure) -> bool:
    """It evaluates something, or goes on with a chain, among the same plain symbols."""
    if not f.same_unknowns or f.numbers or f.open_ended or f.relation == "≈":
        return False
    if f.meaning.matrices or isinstance(f.attempt, SortedAttempt):
        inverted = f.left.kind == "pow" and f.left.args[0].kind == f.right.kind == "matrix"
        return inverted and not f.uses and not f.meaning.matrices
    if f.attempt.reading.taken & TERMWISE or not f.statement.checked:  # these need an edit to speak for them
        return False
    later = not f.first and f.size >= SMALLEST_FIRST
    if f.relation != "=":
        return later and not f.uses
    plain = f.self_contained and not f.meaning.guessed and not f.position.explained
    return plain and (later or (f.computes and not _seeks_a_limit(f)))


@rule(Role.CHARGE, r"\[ w = \lim_{a \to 0} \frac{a}{a + b} = 1 \]")
def wrong_value(f: Failure) -> bool:
    """What it works out is the same number whatever its letters are, and the other side is another."""
    if f.relation != "=" or f.uses or f.open_ended or f.right.free or not (f.odd and f.computes):
        return False
    result = f.attempt.result
    if isinstance(f.attempt, SortedAttempt) or f.attempt.reading.rivals:
        return False
    values = result.sides[0][result.draws.positive]
    return result.status is Status.FAILS and bool(np.allclose(values, values[0], NUMERIC, NUMERIC))


@rule(Role.CHARGE, r"\[ y = (a + b)^2 - 2ab + b^2 = a^2 \]")
def fails_to_cancel(f: Failure) -> Mend | None:
    """A letter that stands several times on one side, and not on the other, cancels after one small edit."""
    if not f.odd or f.uses or f.attempt.premise or f.relation != "=" or (f.first and not f.computes):
        return None
    if _should_cancel(f, 1):
        return f.mender.first(lambda mend: mend.is_of_the_pen and mend.side == 1, 1)
    return f.mender.first(f.substitutes_nothing, 0) if _should_cancel(f, 0) else None


def _should_cancel(f: Failure, side: int) -> bool:
    more, fewer = f.attempt.atoms[side], f.attempt.atoms[1 - side]
    letters = (node.text for node in f.attempt.written[side].walk() if node.kind == "sym")
    counts = Counter(letter.replace(terms.INVERSE, "") for letter in letters)
    return fewer <= more and all(counts[name] > 1 for name in more - fewer) and ZERO not in (f.left, f.right)


def _has_plain_odd_letters(f: Failure) -> bool:
    """A letter with an accent has a meaning of its own."""
    return f.unlike_sides and not f.uses and not is_name(f.right) and not any(map(combining, "".join(f.odd)))


@rule(Role.CHARGE, r"\[ y = (a + b)^2 - b^2 = a^2 + 2ab + b - q \]")
def stranger(f: Failure) -> Mend | None:
    """A letter that the document never introduces stands for a part of the other side."""
    if not _has_plain_odd_letters(f) or not f.odd <= f.attempt.atoms[1]:
        return None
    unknown = all(f.knowledge.is_stranger(name, f.statement) for name in f.odd)
    return f.mender.of_strangers(f.odd) if unknown else None


@rule(Role.CHARGE, r"\[ y = \tfrac12 c v^2 + g h = \tfrac12 (v^2 + 2 g h) \]")
def lost_factor(f: Failure) -> Mend | None:
    """A letter that is a factor on one side is missing on the other."""
    if not _has_plain_odd_letters(f) or len(f.odd) > 1 or f.position.explained or f.size < SMALLEST_FIRST:
        return None
    (name,) = f.odd
    if len(name.partition("_")[0]) > 1 or f.meaning.matrices:  # a word may be a unit
        return None
    side = int(name in f.attempt.atoms[1])
    return f.mender.first(lambda mend: mend.side == side and _drops_the_odd_factor(mend, f), side)


def _drops_the_odd_factor(mend: Mend, f: Failure) -> bool:
    return mend.edit.slip is Slip.EXTRA_FACTOR and bool(f.odd) and names_in(mend.edit.old) == f.odd


@rule(Role.CHARGE, r"Let $n$ be large. \[ y = \sum_{j=1}^m (a + b_j) = n a + \sum_{j=1}^m b_j \]")
def letter_astray(f: Failure) -> Mend | None:
    """A letter stands once for another that its side has elsewhere, so it is no substitution."""
    if not _has_plain_odd_letters(f) or len(f.odd) > 1 or f.size < SMALLEST_FIRST or f.position.explained:
        return None
    (name,) = f.odd
    side = int(name in f.attempt.atoms[1])
    letters = Counter(node.text for node in f.attempt.written[side].walk() if node.kind == "sym")
    if letters[name] != 1 or " " in name or f.knowledge.is_determined(name, f.meaning.free):
        return None

    def exchanges(mend: Mend) -> bool:
        old, new = (getattr(part, "name", "") for part in (mend.edit.old, mend.edit.new))
        wanted = mend.edit.slip is Slip.LETTER and old == name and new in letters
        return wanted and not mend.undoes_the_step and not f.knowledge.is_determined(new, f.meaning.free)

    return f.mender.first(exchanges, side)


@rule(Role.CHARGE, r"\[ y = \sum_{k=0}^n \binom nk p^k = (1 + p)^k \]")
def misplaced_variable(f: Failure) -> Mend | None:
    """A free letter stands for the variable of a sum or an integral, or the reverse."""
    bound = {converted(node.args[1]) for node in f.meaning.of_kind("sum", "prod", "int", "bracket")}

    def exchanges(mend: Mend) -> bool:
        old, new = mend.edit.old, mend.edit.new
        letters = mend.edit.slip is Slip.LETTER and getattr(old, "name", "") in f.odd and not new.is_number
        return letters and (old in bound or new in bound) and not mend.undoes_the_step

    return f.mender.first(exchanges) if bound and f.unlike_sides else None


@rule(Role.CHARGE, r"\[ y = \sqrt\pi = \int_{-\infty}^\infty e^{x^2} dx \]")
def divergent(f: Failure) -> Mend | None:
    """An integral diverges, and would equal the other side after one small edit."""
    if f.odd or f.uses or f.first or f.open_ended or f.relation != "=" or f.same_unknowns:
        return None
    side = f.attempt.divergent_side
    return None if side is None else f.mender.first(f.substitutes_nothing, side)


# Excuses


@rule(Role.EXCUSE, r"\[ y = s(a + b) = a + sb = sa + sb \]")
def same_slip(f: Failure) -> bool:
    """A slip that has been reported already explains it."""
    mend = f.mend
    wrong = mend.within.value if mend and mend.within else None if mend and mend.side else f.left
    if f.attempt.tests or wrong is None or wrong not in f.position.accused:
        return False
    f.mend = None  # so that it is listed as no near miss
    return True


@rule(Role.EXCUSE, r"\[ t = 3600 \cdot 5 = 5 \text{ hours} \]")
def unclear_extent(f: Failure) -> bool:
    """A side, or a value that it uses, may go on in words, in another row or in another pattern."""
    if {"dots", "prod"} <= f.meaning.kinds and not f.meaning.families:  # as n(n - 1)⋯ may rise or fall
        return True
    unit_follows = not f.statement.checked and not UNITS.keys().isdisjoint(f.statement.passage.after[:1])
    if unit_follows and f.mend and f.mend.edit.slip is Slip.POWER_OF_TEN:
        return True
    doubtful = f.position.doubtful or any(fact.statement.chain.doubtful for fact in f.uses.values())
    return doubtful and (f.numbers or not f.mend or f.mend.edit.slip not in (*_ARITHMETICAL, Slip.ORDER))


@rule(Role.EXCUSE, r"\[ c = a h^2 + b h + k \] The second scheme has \[ c = a h^2 + 2 b h + k \]")
def variant(f: Failure) -> bool:
    """It may be a variant of an earlier equation, or rest on more than that."""
    settled = f.numbers or f.sandwiched or f.attempt.tests or f.attempt.premise
    if settled or not f.borrowed:
        return False
    opens = f.first or is_name(f.left) or is_name(f.right)
    if f.mend and f.mend.within and not opens:
        return False
    if not f.mended_by(lambda mend: mend.is_of_the_pen and not mend.within) or f.mend is None:
        return True
    if not opens and all(is_name(it.name) and not it.solved for it in f.borrowed):
        return False
    if opens and f.repeats(f.mend):
        cites = any(f.reach(fact) is Reach.CITED for fact in f.borrowed) and not f.first
        return not (cites or f.said(_RECALLING))
    near = all(f.reach(fact) <= Reach.TOPIC for fact in f.borrowed)
    return f.said(OTHER_CASE) or not (near or f.follows or f.size >= SMALLEST_RESTATED)


@rule(Role.EXCUSE, r"\[ y = \sum_{k=0}^\infty (a_k + b_k)^2 = \sum_{k=0}^\infty (a_k^2 + b_k^2) \]")
def outside_the_terms(f: Failure) -> bool:
    """Only the terms were compared, and a sum or an integral may be the same for other terms."""
    if not f.attempt.around:
        return False
    linear = f.attempt.around <= LINEAR | {"mul", "add", "neg", "div"}
    return not (linear and f.mended_by(_is_unaware))


# Excuses: the step is not asserted of real numbers


@rule(Role.EXCUSE, r"Modulo two, \[ (a + b)^2 = a^2 + b^2 \]")
def other_arithmetic(f: Failure) -> bool:
    """The text speaks of another arithmetic than that of the reals."""
    if any(piece.text == "*" for piece in f.statement.own_pieces) and f.said_nearby(r"convol\w+"):
        return True
    return f.said(r"modulo|anticommut\w+|boolean (algebra|arithmetic|ring)|grassmann|floating point")


@rule(Role.EXCUSE, r"Then \[ 1 = 0, \] which is absurd.")
def disowned(f: Failure) -> bool:
    """The text says that it is false, or a convention."""
    return f.said(
        r"\$( which| this| that)?( is)?( an?| clearly)? "
        r"(absurd|wrong|false|incorrect|impossible|contradict\w+)"
        r"|((mistake|wrong|incorrect|fallacy)( is)? (to|that)|wrongly|incorrectly|erroneously|mistakenly"
        r"|the (contradiction|absurdity)|convention)( \w+){0,6} \$"
    )


@rule(Role.EXCUSE, r"\[ c = 2 O(n) + n - O(n) = n + 3 O(n) \]")
def order_symbol(f: Failure) -> bool:
    """It has an O-term, which stands for another function each time."""
    return not isinstance(f.attempt, SortedAttempt) and any(
        base_of(head) in ORDERS for head in f.meaning.heads
    )


@rule(
    Role.EXCUSE, r"\[ L = \vec r \times (\vec v + 2 \vec r) = \vec r \times \vec v + \vec r \times \vec r \]"
)
def product_of_vectors(f: Failure) -> bool:
    """It multiplies vectors, in a way that numbers do not show."""
    products = f.meaning.of_kind("mul") if "transpose" not in f.meaning.kinds else []
    vectors = {
        node for node in f.meaning.symbols if is_marked(node) and (not is_capital(node) or ARROW in node.text)
    }
    crossed = any(piece.crossed for piece in f.statement.own_pieces) and f.meaning.matrices
    vectors -= {node for node in vectors if len(node.args) > 2}  # an entry
    factors = ([part for part in node.args if "apply" not in part.kinds] for node in products)
    several = any(sum(not vectors.isdisjoint(nodes_of(part)) for part in parts) > 1 for parts in factors)
    return (crossed or several) and not isinstance(f.attempt, SortedAttempt)


@rule(Role.EXCUSE, r"\[ H = x^2 + p^2 - i(xp - px) = x^2 + p^2 + 1 \]")
def operators(f: Failure) -> bool:
    """Its letters may not commute: they are called operators, or it keeps AB and BA apart."""
    if commutators(f.attempt.written):
        return not f.attempt.all_declared
    if isinstance(f.attempt, SortedAttempt):
        return False
    hatted = [
        [node for node in nodes_of(side) if node.kind == "sym" and HAT in node.text]
        for side in (f.left, f.right)
    ]
    called = any("operator" in f.knowledge.glossary.qualities(name, f.statement) for name in f.meaning.free)
    if (
        called
        or (hatted[0] and "conjugate" in f.meaning.kinds)
        or f.said_nearby("grassmann|anti ?commut\\w+")
    ):
        return True
    if hatted[0] != hatted[1] and set(hatted[0]) == set(hatted[1]) and any(map(is_capital, hatted[0])):
        return not f.meaning.matrices
    if f.guesswork and f.meaning.symbols and all(map(is_capital, f.meaning.symbols)):
        return True
    if hatted[0] and f.said_nearby("operators?|commutators?"):
        return True
    return any(_keeps_order(side, f.meaning.matrices) for side in (f.left, f.right))


def _keeps_order(side: Node, matrices: bool) -> bool:
    """Whether a side has AB - BA, AB beside BA, or F⁻¹ k F, which nobody writes of numbers."""
    differences = (node.args for node in nodes_of(side) if node.kind == "add" and len(node.args) == 2)
    if any(a.kind == "mul" and b == neg(mul(*a.args[::-1])) != neg(a) for a, b in differences):
        return True
    products = [node.args for node in nodes_of(side) if node.kind == "mul"]
    if not matrices and any(power(a, neg(ONE)) in parts for parts in products for a in parts):
        return True
    orders: dict[frozenset[Node], set[tuple[Node, ...]]] = defaultdict(set)
    for parts in products:
        factors = tuple(part for part in parts if part.free)
        if all(part.kind == "sym" and (part.text.isupper() or len(part.text) > 1) for part in factors):
            orders[frozenset(factors)].add(factors)
    return "transpose" not in side.kinds and any(len(found) > 1 for found in orders.values())


@rule(Role.EXCUSE, r"\[ n = c h \] Its variance is \[ \delta^2 n + v = c^2 \delta^2 h + v \]")
def operator_as_a_letter(f: Failure) -> bool:
    """A d, a δ, a Δ or a Var that stands alone may act on what follows it."""
    pairs = (pair for node in f.meaning.of_kind("mul") for pair in pairwise(node.args))
    if any(is_mark(a) and b.kind in ("apply", "div") for a, b in pairs):
        return True
    products = (node.args[:-1] for tree in (f.left, f.right) for node in nodes_of(tree) if node.kind == "mul")
    ahead = {(part.args[0] if part.kind == "pow" else part).text for parts in products for part in parts}
    return not ahead.isdisjoint((*VARIANCES, *COVARIANCES, *"δΔ" * bool(f.borrowed)))


@rule(Role.EXCUSE, r"\[ y = 2 \sup_t (a + t) + b = b + \sup_t (t + a) + \sup_t (a - t) \]")
def unknown_notation(f: Failure) -> bool:
    """It has notation that was not understood, and that may obey laws of its own."""
    left, right = (set(filter(_is_unknown_notation, nodes_of(tree))) for tree in f.attempt.trees)
    if left != right or not left:
        return left != right
    return not f.mended_by(lambda mend: _is_unaware(mend) and not mend.restates(mend.sides[:1]))


def _is_unknown_notation(node: Node) -> bool:
    return node.kind in ("sym", "apply") and has_unknown_notation(node.args[0] if node.args else node)


@rule(Role.EXCUSE, r"\[ y = g(a_k) d_k s_k = g(a_{k+1}) d_k s_k = g(a_k) (d_k s_k) \]")
def composition(f: Failure) -> bool:
    """It has only products, so its letters may be maps or group elements, with relations of their own."""
    if "mul" not in f.meaning.kinds or f.meaning.matrices or f.attempt.all_declared:
        return False
    return _is_a_word(f.left) and _is_a_word(f.right) and not (f.mend and f.mend.is_of_the_pen)


def _is_a_word(node: Node) -> bool:
    parts = node.args[:1] if node.kind == "pow" else node.args
    return node.kind == "sym" or (node.kind in ("mul", "apply", "pow") and all(map(_is_a_word, parts)))


@rule(Role.EXCUSE, r"\[ W = a_\mu a^\mu + 2 b_\mu a^\mu + b_\mu b^\mu = (a_\mu + b_\mu)(a^\mu + b^\mu) \]")
def tensor_indices(f: Failure) -> bool:
    """Its superscripts look like a tensor's: μν, a 0, or an index that is now below and now above."""
    above = [node.args[1] for node in f.meaning.of_kind("pow") if node.args[0].kind == "sym"]
    greek = (it.kind == "mul" and {part.text for part in it.args} <= _GREEK_INDICES for it in above)
    if ZERO in above or any(greek):
        return not f.attempt.all_declared
    lowered = {(base_of(node), item) for node in f.meaning.of_kind("sym") for item in node.args[1:]}
    powers = (node.args for node in f.meaning.of_kind("pow") if node.args[0].kind == "sym")
    raised = ((base, item) for base, exponent in powers for item in exponent.walk() if item.kind == "sym")
    return any((base_of(base), item) in lowered and item not in base.args for base, item in raised)


@rule(Role.EXCUSE, r"\[ r = \frac{2}{0.002} = 30\,\mathrm{dB} \]")
def change_of_scale(f: Failure) -> bool:
    """It goes over to decibels, to degrees or to hertz, which is no plain change of unit."""
    left, right = ({node.text for node in nodes_of(s) if node.kind == "unit"} for s in (f.left, f.right))
    if DECIBEL in left ^ right and "ln" not in f.meaning.kinds:
        return True
    if "rad" in left ^ right and any(unit.endswith("Hz") for unit in left ^ right):
        return True
    return bool(left and right and "°" in left ^ right) or ("°" in right and len(right) > 1)


@rule(Role.EXCUSE, r"\[ \theta = \tan^{-1} \frac{-3}{-4} = 216.9^\circ \]")
def other_quadrant(f: Failure) -> bool:
    """An arctangent is off by half a turn."""
    result = f.attempt.result
    return "atan" in f.meaning.kinds and bool(np.all(abs(abs(result.left - result.right) / np.pi - 1) < 0.01))


@rule(Role.EXCUSE, r"\[ W = 5e = 8.0 \times 10^{-19} \]")
def constant_as_a_letter(f: Failure) -> bool:
    """Its e or π may be a letter like any other: a charge, a permutation or a policy."""
    if f.attempt.all_declared:
        return False
    powers = (node.args for node in f.meaning.of_kind("pow"))
    never_raised = "e" in f.meaning.kinds and all(a != EULER or b.text == "2" for a, b in powers)
    reused = "pi" in f.meaning.kinds and f.knowledge.reuses_pi and f.meaning.kinds.isdisjoint(_ANALYTIC)
    return reused or (never_raised and not f.mend)


# Excuses: something unwritten would do what the edit does


@rule(Role.EXCUSE, r"To first order, \[ r = a(1 + 2h)(1 + h) = a(1 + 3h) \]")
def approximation(f: Failure) -> bool:
    """Terms may have been neglected on purpose."""
    signs = {sign for other in (f.statement, *f.statement.conditions) for sign in other.relations}
    products = (pair for node in f.meaning.of_kind("mul") for pair in pairwise(node.args))
    announced = not signs.isdisjoint("≈≺→") or any(is_mark(a) and b.kind == "sym" for a, b in products)
    announced |= f.said(
        r"approximat\w+|neglect\w*|negligible|asymptotic\w*|lineari[sz]\w+|truncat\w+|(for|is|are|very) small"
        r"|(ignor|dropp?|omitt?|discard)(e|ed|ing)?( \w+){0,4} (terms?|factors?|constants?)"
        r"|(zeroth|first|second|third|lowest|leading|higher) order"
    )
    if not announced or not f.meaning.free or f.attempt.tendency:
        return False
    return f.guesswork or f.mended_by(lambda mend: mend.edit.slip in _DROPPED)


@rule(Role.EXCUSE, r"\[ y = x \cos x + \sin x = 2x - \frac23 x^3 + \frac{1}{20} x^5 \]")
def start_of_a_series(f: Failure) -> bool:
    """A polynomial may be the start of the series of the other side."""
    left, right = (
        not s.kinds.isdisjoint({*TRIGONOMETRIC, "exp", "e", "ln", "atan"}) for s in (f.left, f.right)
    )
    return (
        f.guesswork and left and not right and f.right.kind == "add" and f.meaning.kinds.isdisjoint(COMPUTING)
    )


@rule(Role.EXCUSE, r"\[ u = \frac{\partial}{\partial x} \frac{x}{r} + x = \frac1r - \frac{x^2}{r^3} + x \]")
def hidden_dependence(f: Failure) -> bool:
    """A letter under a derivative may depend on its variable."""
    others = any(node.args[0].free - node.args[1].free for node in f.meaning.of_kind("deriv"))
    return (
        others
        and not f.attempt.tests
        and (f.guesswork or f.mended_by(lambda mend: mend.edit.slip is Slip.EXTRA_TERM))
    )


@rule(Role.EXCUSE, r"\[ p(u) = \frac1Z e^{-(u^2 - 2um)} = \frac1Z e^{-(u - m)^2} \]")
def absorbing_constant(f: Failure) -> bool:
    """A letter that stands once on each side may be a constant that absorbs the difference."""
    head = f.statement.sides[0].tree
    counts = [Counter(node.text for node in side.walk() if node.kind == "sym") for side in (f.left, f.right)]
    once = {name for name in counts[0] if counts[0][name] == counts[1][name] == 1}
    if not f.guesswork or head is None or not once - head.free:
        return False
    return head.kind == "apply" or f.said_nearby("constants?|integrat(e|ing|ion)")


@rule(Role.EXCUSE, r"For a unit mass, \[ y = \tfrac12 m v^2 + g h = \tfrac12 v^2 + g h \]")
def may_be_one(f: Failure) -> bool:
    """The missing factor may have been set to 1."""
    if not f.mend or not _drops_the_odd_factor(f.mend, f):
        return False
    told = f.said(
        r"setting|we set|special case|assum\w+|generality|choos\w+|rescal\w+|absorb\w*|proportional"
    )
    told = told or f.said_nearby(r"units?|unity|standard(i[sz]ed| normal)|normali[sz]\w+")
    return told or any(map(f.knowledge.is_constrained, f.odd))


@rule(Role.EXCUSE, r"\[ V = E[X^2] + E[Y^2] + 2E[XY] = E[Y^2] + E[X^2] \]")
def may_vanish(f: Failure) -> bool:
    """The part that is dropped may be 0, or 1 if it is a factor, for a reason that is not in a formula."""
    unknown = {terms.Call, terms.Mean, terms.Variance, terms.Covariance, Piecewise}
    data = bool(f.meaning.families or f.meaning.random) and f.said_nearby(
        r"zero|vanish\w*|cent(re|ere)d|orthogonal\w*|residuals?|errors?|noise|uncorrelated|independen\w+"
    )

    def vanishes(mend: Mend) -> bool:
        slip = mend.edit.slip
        if slip in _DROPPED and not terms.kinds(mend.edit.old).isdisjoint(unknown):
            return True
        if slip is Slip.EXTRA_TERM and not mend.edit.old.is_number:
            return data or f.meaning.matrices or not f.self_contained
        return data and slip is Slip.TERMWISE

    return f.mended_by(vanishes) or (f.meaning.matrices and f.mended_by(f.mender.cancels))


@rule(Role.EXCUSE, r"\[ s = -\frac{b}{2} \pm \frac{d}{2} = -\frac12 (b \pm d) \]")
def either_sign(f: Failure) -> bool:
    """Each side may list the two values of ± in its own order."""
    sign = PLUS_OR_MINUS.text
    return sign in f.meaning.free and f.mended_by(
        lambda mend: mend.edit.slip is Slip.SIGN and sign in names_in(mend.edit.old)
    )


@rule(
    Role.EXCUSE,
    r"\[ m = E[X_1^2 + X_1 X_2] = E[X_1 X_2] + E[X_2^2] \]",
)
def same_law(f: Failure) -> bool:
    """Two letters may have one law, or one may be the mean of the other."""
    random, bars = f.meaning.random, {node.text for node in f.meaning.swaps if f.meaning.families}

    def akin(mend: Mend) -> bool:
        old, new, around = mend.edit.old, mend.edit.new, mend.edit.around
        if isinstance(around, terms.Entry) and around.name in random:
            return True
        if not (isinstance(old, _LETTERS) and isinstance(new, _LETTERS)):
            return False
        names = {old.name, new.name}
        kin = len({name.partition("_")[0] for name in names}) == 1 and names <= random
        return kin or len(names & random) == 1 or len(names & bars) == 1

    return bool(random or bars) and f.mended_by(akin)


@rule(Role.EXCUSE, r"For an indicator, \[ V = E[B^2] - E[B]^2 = E[B] \cdot (1 - E[B]) \]")
def idempotent(f: Failure) -> bool:
    """A letter may equal its own square, as an indicator or a projection does."""

    def lowers(mend: Mend) -> bool:
        edit = mend.edit
        powers = [part for part in (edit.old, edit.new, edit.around) if part is not None and part.is_Pow]
        letters = [it.base.name for it in powers if isinstance(it.base, _LETTERS) and it.exp == 2]
        squared = any(two_valued or is_capital(symbol(name.partition("_")[0])) for name in letters)
        return (
            squared
            and edit.slip not in (*_DROPPED, Slip.SIGN, Slip.LOST_FACTOR)
            and (edit.new == 1 or not edit.new.is_Number)
        )

    two_valued = f.said_nearby("bernoulli|projections?|indicators?|binary|rademacher")
    return (two_valued or f.meaning.matrices) and f.mended_by(lowers)


@rule(Role.EXCUSE, r"\[ q = (W a + b)^T (W a - b) = a^T W W a - b^T b + a^T W^T b - b^T W^T a \]")
def symmetric(f: Failure) -> bool:
    """It holds if its matrices are symmetric."""
    old, new = (f.mend.edit.old, f.mend.edit.new) if f.mend else (None, None)
    entries = isinstance(old, terms.Entry) and isinstance(new, terms.Entry)
    turned = old is not None and new is not None and entries and new.args == (old.args[0], *old.args[:0:-1])
    return not f.attempt.all_declared and (turned or f.attempt.holds_for_special_matrices())


@rule(Role.EXCUSE, r"\[ M = R^T \exp(A) \exp(B) R = R^T \exp(A) R R^T \exp(B) R \]")
def orthogonal(f: Failure) -> bool:
    """A matrix that it transposes may be orthogonal."""
    if not f.mend or f.mend.edit.slip not in (Slip.POWER, Slip.ORDER) or f.attempt.all_declared:
        return False
    parts = f.mend.edit.old, f.mend.edit.new
    inverts = any(isinstance(part, terms.Inverse) or (part.is_Pow and part.exp == -1) for part in parts)
    turned = [{node.args[0].text} for node in f.meaning.of_kind("transpose") if is_capital(node.args[0])]
    return inverts and terms.size(parts[0]) <= 3 and names_in(parts[0]) in turned


@rule(Role.EXCUSE, r"\[ m = E[(a + Z)^3] = E[(a - Z)^3] \]")
def deliberate_change(f: Failure) -> bool:
    """The edit would undo all that the step does, so the step applies a fact or states an equation."""
    plain = not f.open_ended and not f.meaning.guessed  # such symbols have no symmetry to use

    def is_slip(mend: Mend) -> bool:
        number = mend.edit.slip is Slip.NUMBER and not isinstance(mend.edit.around, terms.Entry)
        return not mend.undoes_the_step or (plain and (number or mend.edit.slip is Slip.SIGN))

    if not f.like_sides or f.numbers or f.sandwiched or not f.mend or f.attempt.all_declared:
        return False
    if f.first and f.mend.edit.slip is Slip.LETTER and f.mend.restates(f.mend.sides[:1]):
        return True
    if (
        (f.first or f.position.restated)
        and plain
        and f.mended_by(lambda mend: mend.undoes_the_step and is_slip(mend))
    ):
        return True
    return not is_slip(f.mend) and not f.mended_by(lambda mend: is_slip(mend) and f.is_telling(mend))


# Excuses that cost more attempts


@rule(Role.EXCUSE, r"\[ y = \log 100 + \sin 30 = 2 + \frac12 \]")
def other_reading(f: Failure) -> bool:
    """It may hold in another reading, or if its random variables are independent."""
    return f.is_about_its_sides and (not f.exploration.exhaust() or f.exploration.found is not None)


@rule(Role.EXCUSE, r"\[ y = 2 |t - 7| + t = 3t - 14 \]")
def nearly_holds(f: Failure) -> bool:
    """It holds on a part of its range, for scalars, or but for a last digit."""
    if f.mend and f.mend.edit.slip in (Slip.NUMBER, Slip.POWER) and _is_unaware(f.mend) and not f.numbers:
        return False  # a range explains a sign, and no more
    return f.is_about_its_sides and (f.exploration.nearly_holds() or f.attempt.holds_somewhere())


@rule(Role.EXCUSE, r"\[ x^2 + y^2 = -1 \] \[ z = (x + y)^2 - x y = x^2 + 3xy + y^2 \]")
def equation_nearby(f: Failure) -> bool:
    """It may rest on an equation nearby."""
    return f.is_about_its_sides and f.position.constrained(f.attempt)
