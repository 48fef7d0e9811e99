"""What shows that a failing step was meant to follow."""

from collections import Counter
from unicodedata import combining

import numpy as np

from workings.derivations.formulas import terms
from workings.derivations.formulas.latex.chains import Junction
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.ellipses import TERMWISE
from workings.derivations.formulas.latex.notation import (
    INEQUALITIES,
)
from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import (
    ZERO,
)
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.comparison import NUMERIC, Status
from workings.verify.documents.meaning.consequences import MASS, is_renamed
from workings.verify.documents.meaning.equations import is_name
from workings.verify.documents.meaning.expansions import may_cancel
from workings.verify.documents.meaning.failures import COMPUTING, SMALLEST_FIRST, Failure
from workings.verify.documents.meaning.mends import Mend, names_in
from workings.verify.documents.meaning.printed_digits import decimals, is_numeral
from workings.verify.documents.meaning.rules.table import (
    ARITHMETICAL,
    Role,
    drops_the_odd_factor,
    is_unaware,
    rule,
    seeks_a_limit,
)
from workings.verify.documents.meaning.sorted_attempts import GROWING, SortedAttempt
from workings.verify.slips.edits import Slip

_SERIES = r"taylor|maclaurin|series|expan\w+|order|small|binomial"
NEAR = 0.3  # a relative difference


def _edit(f: Failure) -> Mend | None:
    """The edit that mends a step between like sides."""
    if f.borrowed and not (f.numbers or f.sandwiched):  # any other edit would be excused
        return f.mender.first(lambda mend: f.is_a_misprint(mend) and f.is_telling(mend), f.blamed)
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

    def mends_a_term(mend: Mend) -> bool:
        same_remainder = mend.edit.formula.atoms(terms.Order) <= f.attempt.goal.statement.atoms(terms.Order)
        return mend.edit.slip in ARITHMETICAL and same_remainder

    if not both_ways and "apply" not in f.left.kinds:
        return None
    if f.relation == "≈" and (GROWING in f.attempt.reading.taken or decimals(f.right) or not f.said(_SERIES)):
        return None  # it may be a fit
    found = f.mender.first(lambda mend: (mend.side == 1 or not explicit) and mends_a_term(mend))
    return found or (explicit and f.relation == "=")


@rule(Role.CHARGE, r"The equation \[ y'' + 9y = 0 \] has the solution \[ y(t) = A \cos 9t + B \sin 9t . \]")
def is_no_solution(f: Failure) -> Mend | bool | None:
    """It is drawn from an earlier equation, and does not satisfy it."""
    source = f.attempt.tests
    if not isinstance(source, Assertion) or f.attempt.result.status is not Status.FAILS:
        return None
    name = f.exploration.sides[0].tree
    if name and f.uses and is_renamed(name, source) and not f.said("particular solution"):
        return None
    if any(piece.text == "@log" for piece in f.statement.own_pieces):
        return None  # it may have another base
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
    if f.attempt.tests != MASS or f.attempt.result.holds:
        return None
    result = f.attempt.result
    return None if np.any(result.agree & result.draws.positive) else f.mender.in_a_definition()


@rule(Role.CHARGE, r"\[ 7x = 1 \implies x = -1/7 \]")
def row_does_not_follow(f: Failure) -> Mend | None:
    """It would follow from the row before after one small edit."""
    if not (given := f.attempt.premise) or f.attempt.result.status is not Status.FAILS:
        return None
    if given.sides[0] is f.left and is_name(f.left):  # a new value
        return None
    if any(other.relations == ["="] for other in given.statement.conditions):
        return None  # it may follow from both equations of that row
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
    mend = _edit(f) if f.like_sides and not f.attempt.tendency else None
    guessed_twice = mend and mend.edit.slip is Slip.LETTER and f.attempt.reading.taken - TERMWISE
    return None if guessed_twice else mend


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
    return plain and (later or (f.computes and not seeks_a_limit(f)))


@rule(Role.CHARGE, r"\[ w = \lim_{a \to 0} \frac{a}{a + b} = 1 \]")
def wrong_value(f: Failure) -> bool:
    """What it works out is the same number whatever its letters are, and the other side is another."""
    if f.relation != "=" or f.uses or f.open_ended or f.right.free or not (f.odd and f.computes):
        return False
    result = f.attempt.result
    if isinstance(f.attempt, SortedAttempt) or f.attempt.reading.rivals or result.status is not Status.FAILS:
        return False
    values = result.sides[0][result.draws.positive]
    return bool(np.allclose(values, values[0], NUMERIC, NUMERIC))


@rule(Role.CHARGE, r"\[ y = (a + b)^2 - 2ab + b^2 = a^2 \]")
def fails_to_cancel(f: Failure) -> Mend | None:
    """A letter that stands several times on one side, and not on the other, cancels after one small edit."""
    if not f.odd or f.attempt.premise or f.attempt.tests or f.relation != "=":
        return None
    if f.uses:
        if not f.right.free and any(not fact.value.free for fact in f.borrowed):
            return None  # it may be an equation for the names that had those values
        drawn = f.is_long and (f.follows or not f.first or f.differentiates)
        if not drawn or not may_cancel(f.attempt.trees) or f.attempt.result.status is not Status.FAILS:
            return None
        return f.mender.first(lambda mend: is_unaware(mend) and f.is_telling(mend))
    if f.first and not f.computes:
        return None
    if _should_cancel(f, 1):
        return f.mender.first(lambda mend: mend.is_of_the_pen and mend.side == 1, 1)

    def cancels(mend: Mend) -> bool:  # an unknown function may leave by a property of its own
        return f.substitutes_nothing(mend) and not (f.open_ended and mend.edit.slip is Slip.LETTER)

    return f.mender.first(cancels, 0) if _should_cancel(f, 0) else None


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
    return f.mender.first(lambda mend: mend.side == side and drops_the_odd_factor(mend, f), side)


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
        accented = any(map(combining, getattr(old, "name", "")))  # as a conjugate is
        return letters and (old in bound or new in bound) and not (mend.undoes_the_step or accented)

    return f.mender.first(exchanges) if bound and f.unlike_sides else None


@rule(Role.CHARGE, r"\[ y = \sqrt\pi = \int_{-\infty}^\infty e^{x^2} dx \]")
def divergent(f: Failure) -> Mend | None:
    """An integral diverges, and would equal the other side after one small edit."""
    if f.odd or f.uses or f.first or f.open_ended or f.relation != "=" or f.same_unknowns:
        return None
    side = f.attempt.divergent_side
    return None if side is None else f.mender.first(f.substitutes_nothing, side)
