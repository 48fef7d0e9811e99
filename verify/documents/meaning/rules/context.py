"""Excuses: the step may stand apart from what it was compared with."""

import numpy as np

from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.latex.tree import Node, base_of, nodes_of
from workings.derivations.formulas.latex.units import UNITS
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.congruence import LINEAR
from workings.verify.documents.meaning.equations import is_name
from workings.verify.documents.meaning.failures import OTHER_CASE, SMALLEST_RESTATED, Failure
from workings.verify.documents.meaning.knowledge import Reach
from workings.verify.documents.meaning.mends import names_in
from workings.verify.documents.meaning.rules.table import (
    ARITHMETICAL,
    Role,
    is_unaware,
    rule,
)
from workings.verify.slips.edits import Slip

_RECALLING = r"(recall\w*|repeat\w*|restate\w*|summar\w+|remember\w*)( \w+){0,12}( :)? \$"


@rule(Role.EXCUSE, r"\[ y = s(a + b) = a + sb = sa + sb \]")
def same_slip(f: Failure) -> bool:
    """A slip that has been reported already explains it."""
    source = f.attempt.tests
    if isinstance(source, Assertion):
        suspects = [source.sides[-1].tree]
    elif source:  # a total mass
        return False
    else:
        suspects = [f.exploration.sides[0].tree, f.mend.within.value if f.mend and f.mend.within else None]
    if f.position.accused.isdisjoint(filter(None, suspects)):
        return False
    f.mend = None  # so that it is listed as no near miss
    return True


@rule(Role.EXCUSE, r"\[ t = 3600 \cdot 5 = 5 \text{ hours} \]")
def unclear_extent(f: Failure) -> bool:
    """A side, a sum or a value that it uses may go on in words, in another row or in another pattern."""
    if {"dots", "prod"} <= f.meaning.kinds and not f.meaning.families:  # as n(n - 1)⋯ may rise or fall
        return True
    edited = (f.mend.edit.old, f.mend.edit.new) if f.mend else ()
    if any(part is not None and UNSTATED.text in names_in(part) for part in edited):
        return True
    doubtful = f.position.doubtful or any(fact.statement.chain.doubtful for fact in f.uses.values())
    return doubtful and (f.numbers or not f.mend or f.mend.edit.slip not in (*ARITHMETICAL, Slip.ORDER))


@rule(Role.EXCUSE, r"\[ L = \frac{3}{20} = 15 cm \] \[ d = \frac{L}{2} = \frac{15}{2} \]")
def unread_unit(f: Failure) -> bool:
    """It may have a unit that was not read, or borrow a value in another unit."""
    if f.odd and all(name.isalpha() and len(name) > 1 for name in f.meaning.free):
        return True
    in_words = not f.statement.checked and not UNITS.keys().isdisjoint(f.statement.passage.after[:1])
    borrowed = any(_has_a_unit(it.statement.sides[-1].tree) for it in f.borrowed if not it.value.free)
    if not (in_words or borrowed):
        return False
    decades = np.log10(abs(f.attempt.result.left / f.attempt.result.right))
    return bool(np.all((abs(decades) > 0.5) & (abs(decades - np.round(decades)) < 0.02)))


def _has_a_unit(result: Node | None) -> bool:
    """Whether a number is followed by a unit, or by letters that may be one."""
    if result is None or result.kind != "mul":
        return False
    return result.args[0].kind == "num" and (bool(result.free) or "unit" in result.kinds)


@rule(Role.EXCUSE, r"\[ c = a h^2 + b h + k \] The second scheme has \[ c = a h^2 + 2 b h + k \]")
def variant(f: Failure) -> bool:
    """It may be a variant of an earlier equation, or rest on more than that."""
    settled = f.numbers or f.sandwiched or f.attempt.tests or f.attempt.premise
    if settled or not f.borrowed:
        return False
    opens = f.first or is_name(f.left) or is_name(f.right)
    if f.mend and f.mend.within and not opens:
        return False
    if not f.mended_by(lambda mend: f.is_a_misprint(mend) and not mend.within) or f.mend is None:
        return True
    if not opens and all(is_name(it.name) and not it.solved for it in f.borrowed):
        return False
    if opens and f.repeats(f.mend):
        cites = any(f.reach(fact) is Reach.CITED for fact in f.borrowed) and not f.first
        return not (cites or f.said(_RECALLING))
    near = all(f.reach(fact) <= Reach.TOPIC for fact in f.borrowed)
    return f.said(OTHER_CASE) or not (near or f.follows or f.size >= SMALLEST_RESTATED)


@rule(
    Role.EXCUSE,
    r"\[ B = \frac{2 b}{s^2} + c \] Put $b = 2a$ and \[ s^2 \to 4 s^2 \] Hence \[ B = \frac{a}{s^2} + c \]",
)
def replaced_since(f: Failure) -> bool:
    """An arrow has replaced a letter, or taken its limit, since an equation that it uses."""
    arrows = (it for it in f.knowledge.around(f.statement) if it.relations == ["→"])
    return any(
        it.place > fact.statement.place and _stems(it.sides[0].tree) & _stems(fact.value)
        for it in arrows
        for fact in f.borrowed
    )


def _stems(tree: Node | None) -> set[str]:
    return {base_of(node) for node in nodes_of(tree) if node.kind == "sym"} if tree else set()


@rule(Role.EXCUSE, r"\[ y = \sum_{k=0}^\infty (a_k + b_k)^2 = \sum_{k=0}^\infty (a_k^2 + b_k^2) \]")
def outside_the_terms(f: Failure) -> bool:
    """Only the terms were compared, and a sum or an integral may be the same for other terms."""
    if not f.attempt.around:
        return False
    linear = f.attempt.around <= LINEAR | {"mul", "add", "neg", "div"}
    return not (linear and f.mended_by(is_unaware))
