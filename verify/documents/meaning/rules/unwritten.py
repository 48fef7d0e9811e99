"""Excuses: something unwritten would do what the edit does. The last ones cost more attempts."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
from sympy import Piecewise, Symbol, pi

from workings.derivations.formulas import terms
from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.notation import (
    TRIGONOMETRIC,
)
from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import (
    Node,
    add,
    nodes_of,
    symbol,
)
from workings.verify.documents.meaning.failures import COMPUTING, Failure
from workings.verify.documents.meaning.guessed_shapes import is_capital, needs_oblongs, transposed_in
from workings.verify.documents.meaning.mends import Mend, names_in
from workings.verify.documents.meaning.rules.table import (
    Role,
    drops_the_odd_factor,
    is_unaware,
    rule,
)
from workings.verify.slips.edits import Slip

OFTEN_TRANSPOSED = 4  # statements
_LINEAR = r"(bi|multi|sesqui)?linear\w*|additiv\w+|homomorphisms?"
_DROPPED = (Slip.EXTRA_TERM, Slip.EXTRA_FACTOR)
_LETTERS = (Symbol, terms.Entry)


@rule(Role.EXCUSE, r"To first order, \[ r = a(1 + 2h)(1 + h) = a(1 + 3h) \]")
def approximation(f: Failure) -> bool:
    """Terms may have been neglected on purpose."""
    signs = {sign for other in (f.statement, *f.statement.conditions) for sign in other.relations}
    local = (it for it in f.knowledge.around(f.statement) if f.knowledge.is_local(it, f.statement))
    signs |= {"≺" for other in local if "≺" in other.relations}
    products = (pair for node in f.meaning.of_kind("mul") for pair in pairwise(node.args))
    announced = not signs.isdisjoint("≈≺→") or any(is_mark(a) and b.kind == "sym" for a, b in products)
    announced |= bool(f.statement.varied)
    announced |= f.said(
        r"approximat\w+|neglect\w*|negligible|asymptotic\w*|lineari[sz]\w+|truncat\w+|(for|is|are|very) small"
        r"|(ignor|dropp?|omitt?|discard)(e|ed|ing)?( \w+){0,4} (terms?|factors?|constants?)"
        r"|(zeroth|first|second|third|lowest|leading|higher) order"
    )
    if not announced or not f.meaning.free or f.attempt.tendency:
        return False
    if f.statement.varied and not f.mend:  # products of differentials
        return True
    return f.guesswork or f.mended_by(lambda mend: mend.edit.slip in _DROPPED)


@rule(Role.EXCUSE, r"\[ y = x \cos x + \sin x = 2x - \frac23 x^3 + \frac{1}{20} x^5 \]")
def start_of_a_series(f: Failure) -> bool:
    """A polynomial may be the start of the series of the other side."""
    if f.attempt.tendency:
        return False
    left, right = (
        not s.kinds.isdisjoint({*TRIGONOMETRIC, "exp", "e", "ln", "atan"}) for s in (f.left, f.right)
    )
    return (
        f.guesswork and left and not right and f.right.kind == "add" and f.meaning.kinds.isdisjoint(COMPUTING)
    )


@rule(Role.EXCUSE, r"\[ u = \frac{\partial}{\partial x} \frac{x}{r} + x = \frac1r - \frac{x^2}{r^3} + x \]")
def hidden_dependence(f: Failure) -> bool:
    """A letter under a derivative may depend on its variable."""
    bodies = [node.args[0] for node in f.meaning.of_kind("deriv", "int")]
    if any(head in _plain_letters(body) for body in bodies for head in f.meaning.heads):
        return not f.attempt.all_declared  # E beside E(x, t)
    others = any(node.args[0].free - node.args[1].free for node in f.meaning.of_kind("deriv"))
    return (
        others
        and not f.attempt.tests
        and (f.guesswork or f.mended_by(lambda mend: mend.edit.slip is Slip.EXTRA_TERM))
    )


def _plain_letters(node: Node) -> set[Node]:
    """The letters that stand with no arguments."""
    if node.kind == "sym":
        return {node}
    return set[Node]().union(*map(_plain_letters, node.args[node.kind == "apply" :]))


@rule(Role.EXCUSE, r"\[ p(u) = \frac1Z e^{-(u^2 - 2um)} = \frac1Z e^{-(u - m)^2} \]")
def absorbing_constant(f: Failure) -> bool:
    """A letter that stands once on each side may be a constant that absorbs the difference."""
    if f.attempt.site.has_a_constant:
        kinds = () if f.attempt.site.proportional else (Slip.LOST_FACTOR, Slip.POWER)
        telling = f.mended_by(lambda mend: is_unaware(mend) or mend.edit.slip in kinds)
        return f.guesswork or not (f.attempt.up_to and telling)
    head = f.statement.sides[0].tree
    counts = [Counter(node.text for node in side.walk() if node.kind == "sym") for side in (f.left, f.right)]
    once = {name for name in counts[0] if counts[0][name] == counts[1][name] == 1}
    if not f.guesswork or head is None or not once - head.free:
        return False
    return head.kind == "apply" or f.said_nearby("constants?|integrat(e|ing|ion)")


@rule(Role.EXCUSE, r"For a unit mass, \[ y = \tfrac12 m v^2 + g h = \tfrac12 v^2 + g h \]")
def may_be_one(f: Failure) -> bool:
    """The missing factor may have been set to 1."""
    if not f.mend or not drops_the_odd_factor(f.mend, f):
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
        return slip is Slip.TERMWISE and (data or (mend.edit.old.is_Function and f.said_nearby(_LINEAR)))

    struck = any("cancel" in token.text for token in f.statement.passage.tokens if token.text[0] == "\\")
    if struck and f.odd:
        return True
    if f.meaning.matrices and not f.mend and f.left.kind == "add" and f.right in f.left.args:
        return not f.attempt.all_declared
    if f.unlike_sides and f.mender.first(lambda mend: mend.edit.slip is Slip.EXTRA_TERM and vanishes(mend)):
        return True
    return f.mended_by(vanishes) or (f.meaning.matrices and f.mended_by(f.mender.cancels))


@rule(
    Role.EXCUSE,
    r"\[ p(r) = a e^{-r/h} \] The magnitude of the slope is \[ \frac{dp}{dr} = \frac{a}{h} e^{-r/h} \]",
)
def size_only(f: Failure) -> bool:
    """A magnitude may be meant, or a differential as a measure, which would explain the sign."""
    if not np.allclose(f.attempt.result.left, -f.attempt.result.right, equal_nan=True):
        return False
    if f.statement.varied and "deriv" in f.meaning.kinds:
        return True
    words = " ".join((*f.statement.passage.before[-20:], *f.statement.passage.sentence))
    return f.first and bool(
        f.uses and re.search(r"magnitude|absolute value|modulus|(its|the) negative", words)
    )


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
        kin = len({name.partition("_")[0] for name in names}) == 1 and (events or names <= random)
        return kin or len(names & random) == 1 or len(names & bars) == 1

    events = bool(f.meaning.families) and "apply" in f.meaning.kinds  # P(A₁) + … + P(Aₙ) = n P(A₁)
    return bool(random or bars or events) and f.mended_by(akin)


@rule(Role.EXCUSE, r"\[ y = \cos(2 \pi t - k t) = \cos(k t) \]")
def whole_turns(f: Failure) -> bool:
    """A letter beside π in a wave may be a whole number, or an even one."""
    waves = f.meaning.of_kind(*TRIGONOMETRIC)
    turns = (node for wave in waves for node in nodes_of(wave) if node.kind == "mul" and "pi" in node.kinds)
    if not any(node.free for node in turns):
        return False
    if not f.mend or f.mend.edit.slip not in _DROPPED:
        return False
    return any(part is not None and part.has(pi) for part in (f.mend.edit.old, f.mend.edit.around))


@rule(Role.EXCUSE, r"\[ y = \lambda P^{k-2} (P \vec q) = \lambda^2 P^{k-2} \vec q \]")
def eigenvalue(f: Failure) -> bool:
    """A λ may be an eigenvalue of the capital that it stands for."""
    if not f.mend or f.mend.edit.slip is not Slip.LETTER:
        return False
    letters = sorted(
        getattr(part, "name", "").partition("_")[0] for part in (f.mend.edit.old, f.mend.edit.new)
    )
    return letters[1] == "λ" and is_capital(symbol(letters[0]))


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
    return (two_valued or (f.meaning.matrices and not f.uses_matrices)) and f.mended_by(lowers)


@rule(Role.EXCUSE, r"\[ q = (W a + b)^T (W a - b) = a^T W W a - b^T b + a^T W^T b - b^T W^T a \]")
def symmetric(f: Failure) -> bool:
    """It holds if its matrices are symmetric."""
    old, new = (f.mend.edit.old, f.mend.edit.new) if f.mend else (None, None)
    entries = isinstance(old, terms.Entry) and isinstance(new, terms.Entry)
    turned = old is not None and new is not None and entries and new.args == (old.args[0], *old.args[:0:-1])
    if f.attempt.all_declared or (old is not None and _is_kept_from_its_transpose(names_in(old), f)):
        return False
    return turned or f.attempt.holds_for_special_matrices()


def _is_kept_from_its_transpose(names: frozenset[str], f: Failure) -> bool:
    """Nobody inverts XᵀX, or writes Aᵀ throughout a chapter, for a symmetric matrix."""
    if len(names) != 1 or not f.mend or f.mend.edit.slip is not Slip.ORDER:
        return False
    (name,) = names
    often = f.knowledge.transposed[f.statement.passage.chapter, name] >= OFTEN_TRANSPOSED
    return often or (needs_oblongs(f.attempt.trees) and name in transposed_in(add(*f.attempt.trees)))


@rule(Role.EXCUSE, r"\[ M = R^T \exp(A) \exp(B) R = R^T \exp(A) R R^T \exp(B) R \]")
def orthogonal(f: Failure) -> bool:
    """A matrix that it transposes may be orthogonal."""
    if not f.mend or f.mend.edit.slip not in (Slip.POWER, Slip.ORDER) or f.attempt.all_declared:
        return False
    parts = f.mend.edit.old, f.mend.edit.new
    inverts = any(isinstance(part, terms.Inverse) or (part.is_Pow and part.exp == -1) for part in parts)
    given = f.attempt.premise.sides if f.attempt.premise else ()
    names = transposed_in(add(*f.attempt.written, *f.attempt.trees, *given))
    turned = [{name} for name in names if is_capital(symbol(name.partition("_")[0]))]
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
    if f.open_ended and f.mended_by(lambda mend: mend.undoes_the_step and mend.edit.slip is Slip.SIGN):
        return True
    if f.first and f.mend.edit.slip is Slip.LETTER and f.mend.only_reorders:
        return True
    if (
        (f.first or f.position.restated)
        and plain
        and f.mended_by(lambda mend: mend.undoes_the_step and is_slip(mend))
    ):
        return True
    return not is_slip(f.mend) and not f.mended_by(lambda mend: is_slip(mend) and f.is_telling(mend))


@rule(Role.EXCUSE, r"\[ y = \log 100 + \sin 30 = 2 + \frac12 \]")
def other_reading(f: Failure) -> bool:
    """It may hold in another reading, or if its random variables are independent."""
    return f.is_about_its_sides and (not f.exploration.exhaust() or f.exploration.found is not None)


@rule(Role.EXCUSE, r"\[ y = 2 |t - 7| + t = 3t - 14 \]")
def nearly_holds(f: Failure) -> bool:
    """It holds on a part of its range, for scalars, or but for a last digit."""
    if f.mend and f.mend.edit.slip in (Slip.NUMBER, Slip.POWER) and is_unaware(f.mend) and not f.numbers:
        return False  # a range explains a sign, and no more
    return f.is_about_its_sides and (f.exploration.nearly_holds() or f.attempt.holds_somewhere())


@rule(Role.EXCUSE, r"\[ x^2 + y^2 = -1 \] \[ z = (x + y)^2 - x y = x^2 + 3xy + y^2 \]")
def equation_nearby(f: Failure) -> bool:
    """It may rest on an equation nearby."""
    return f.is_about_its_sides and f.position.constrained(f.attempt)
