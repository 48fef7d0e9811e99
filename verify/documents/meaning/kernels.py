"""A step that holds up to a constant: one with ∝, or with a term that is written "const"."""

import re
from typing import NamedTuple

from sympy import Expr, S

from workings.derivations.formulas import terms
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.cursor import Reading
from workings.derivations.formulas.latex.tree import ONE, ZERO, Node, add, base_of, div, mul, nodes_of
from workings.verify.documents.assertions import Assertion

AFTER_THE_BAR = "the variables as those after the bar"
_GREEK = re.compile("[α-ωΑ-Ωϑϕϵ]")
_WORDS = frozenset({"const", "constant", "constants", "cst", "cte"})


class UpTo(NamedTuple):
    """What is constant is a factor, or else a term, and it is so in these variables."""

    factor: bool
    variables: tuple[Node, ...]

    def kernel(self, side: Node) -> Node:
        """A side without the factors or terms that lack the variables."""
        if not any(side.mentions(variable.text) for variable in self.variables):
            return ONE if self.factor else ZERO
        if self.factor and side.kind == "div":
            top, bottom = map(self.kernel, side.args)
            return top if bottom == ONE else div(top, bottom)
        if side.kind != ("mul" if self.factor else "add"):
            return side
        parts = [part for part in map(self.kernel, side.args) if part not in (ZERO, ONE)]
        return mul(*parts) if self.factor else add(*parts)

    def without_constant(self, side: Expr) -> Expr:
        """A side against itself at smaller values, which removes the constants that are left."""
        shrunk = {converted(x): terms.over(converted(x), S(2 + i)) for i, x in enumerate(self.variables)}
        there = terms.At.of(side, shrunk)
        return terms.over(side, there) if self.factor else terms.plus(side, terms.negated(there))


def has_a_constant(statement: Assertion) -> bool:
    """Whether a side has a term "const", and no integral sign explains it."""
    trees = [side.tree for side in statement.sides if side.tree]
    parts = (term for tree in trees if tree.kind == "add" for term in tree.args)
    worded = any(term.kind == "sym" and base_of(term).rstrip(".'").lower() in _WORDS for term in parts)
    return worded and all("antideriv" not in tree.kinds for tree in trees)


def up_to(statement: Assertion, factor: bool, reading: Reading) -> UpTo | None:
    """The variables are those of the function that opens the chain. A likelihood has them after its bar."""
    while statement.continued and statement.previous:
        statement = statement.previous
    head = statement.sides[0].tree
    call = next((node for node in nodes_of(head) if node.kind == "apply"), None) if head else None
    if call is None:
        return None
    count = len(call.text.replace(";", "|").partition("|")[0]) + 1
    asked, given = call.args[1 : 1 + count], call.args[1 + count :]
    if given and _may_be_a_likelihood(asked, given, statement) and reading.takes(AFTER_THE_BAR):
        asked = given
    squared = (part.args[0] if part.kind == "pow" else part for part in asked)
    variables = tuple(part for part in squared if part.kind == "sym")
    return UpTo(factor, variables) if variables else None


def _may_be_a_likelihood(asked: tuple[Node, ...], given: tuple[Node, ...], statement: Assertion) -> bool:
    """Data have Latin letters, and parameters Greek ones."""
    before, after = (any(_GREEK.search(name) for it in part for name in it.free) for part in (asked, given))
    return not before and (after or statement.says("likelihood")) and not statement.says("posterior")
