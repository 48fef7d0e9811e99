"""What a referee sees without calculating."""

import re
from itertools import pairwise

from workings.derivations.formulas.declarations import Declared
from workings.derivations.formulas.latex.tree import (
    nodes_of,
)
from workings.derivations.formulas.sorts import Random
from workings.verify.documents.meaning.exploration import Exploration
from workings.verify.documents.meaning.misprints import (
    idle_index,
    is_balanced_as_typed,
    surplus,
    symmetrises,
    unpaired,
)
from workings.verify.documents.meaning.probability import lost_probability
from workings.verify.documents.meaning.rules.table import (
    Role,
    rule,
)

_SPECIAL_LAWS = (
    r"\b(uniform|flat|\w*informative|improper|constant|equal(ly| prior)|equi|certain|determinis"
    r"|fallac|mistak|wrong|approximat)"
)


@rule(Role.INSPECTION, r"\[ y = \exp(-(x - m)^2 + 1 \]")
def lone_bracket(step: Exploration) -> str | None:
    """A round bracket has no partner."""
    statement = step.site.statement
    if not statement.checked or not any(unpaired(side.pieces) for side in step.sides if side.tree is None):
        return None
    if any(piece.text == "\\xymatrix" for piece in statement.formula):
        return None  # the brackets of a diagram steer its arrows
    if symmetrises(statement.formula):
        return None  # one opening bracket may serve several terms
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


@rule(Role.INSPECTION, r"\[ p(a|b) = \frac{p(b|a) p(b)}{p(a)} \]")
def unbalanced_probabilities(step: Exploration) -> str | None:
    """A product of probabilities has one event for another, or Bayes' rule lacks its prior."""
    (left, right), site = (side.tree for side in step.sides), step.site
    if not (left and right and site.relation == "=" and site.statement.checked):
        return None
    if not any(piece.text == "|" for piece in site.statement.own_pieces) or not lost_probability(left, right):
        return None
    prose = " ".join((site.knowledge.prose_near(site.statement), *site.statement.passage.after[:40]))
    if re.search(_SPECIAL_LAWS, prose.lower()):
        return None
    return "its probabilities do not balance: it fails even if all its events are independent"
