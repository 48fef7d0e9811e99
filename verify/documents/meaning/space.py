"""A step of vector algebra or calculus, whose bold letters are vectors of three entries."""

from itertools import pairwise

from sympy import S

from workings.derivations.formulas import sorts
from workings.derivations.formulas.declarations import Declaration, Declared
from workings.derivations.formulas.latex.algebra import COORDINATES
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.notation import BOLD
from workings.derivations.formulas.latex.tree import Node, nodes_of
from workings.derivations.formulas.terms import real
from workings.verify.documents.assertions import ChainSide
from workings.verify.documents.meaning.attempts import Site
from workings.verify.documents.meaning.congruence import Pair
from workings.verify.documents.meaning.guessed_shapes import is_capital, is_marked

_VECTOR = sorts.Matrix(S(3))
_AXES = tuple(map(real, "xyz"))


def crosses_vectors(sides: tuple[ChainSide, ChainSide]) -> bool:
    """Whether a × stands in a step that has several vectors, so that the order of its factors matters."""
    crossed = any(piece.crossed and piece.text == "·" for side in sides for piece in side.pieces)
    return crossed and len(_marked([side.tree for side in sides if side.tree])) > 1


def in_space(sides: tuple[ChainSide, ChainSide]) -> Pair | None:
    """The sides with · and × as the products of vectors. None if the step has no such notation."""
    trees = [side.tree for side in sides if side.tree]
    if len(trees) < 2 or trees[0].free != trees[1].free or any("transpose" in it.kinds for it in trees):
        return None
    pairs = (pair for side in sides for pair in pairwise(side.pieces))
    dotted = any(a.text == "·" and (BOLD in b.text or b.text == "\\vec") for a, b in pairs)
    if not (dotted or crosses_vectors(sides) or COORDINATES.text in trees[0].free):
        return None
    vectors = frozenset(node.text for node in _marked(trees))
    habits = sides[0].habits._replace(values=vectors, matrices=vectors)
    left, right = (ChainSide(side.pieces, habits).tree for side in sides)
    return (left, right) if left and right else None


def has_no_plain_vectors(trees: Pair, site: Site) -> bool:
    """Whether the text makes matrices of its bold letters, or multiplies them entry by entry."""
    names = set(map(converted, _marked(list(trees))))
    declared = (it.sort for it in site.scope.declarations if isinstance(it, Declared) and it.name in names)
    oblong = any(isinstance(sort, sorts.Matrix) and sort.columns != 1 for sort in declared)
    return oblong or site.statement.says(r"matri\w+|tensors?|(element|entry|component) ?wise|hadamard")


def surely_multiplies_vectors(sides: tuple[ChainSide, ChainSide]) -> bool:
    """Whether it has a cross, or has no capitals, which a dot may join as matrices."""
    vectors = _marked([side.tree for side in sides if side.tree])
    return crosses_vectors(sides) or not any(map(is_capital, vectors))


def keeps_the_order(trees: Pair) -> bool:
    """Whether the vectors come in the same order on both sides, as they must where a × is read as numbers."""
    return _marked([trees[0]]) == _marked([trees[1]])


def declarations(trees: Pair) -> list[Declaration]:
    """Under a ∇, the vectors are fields, and so is each letter that a ∇ has to itself."""
    vectors = _marked(list(trees))
    if COORDINATES.text not in trees[0].free:
        return [Declared(converted(node), _VECTOR) for node in vectors]
    operands = (node.args[0] for tree in trees for node in nodes_of(tree) if COORDINATES in node.args[1:])
    fields = dict.fromkeys([*vectors, *(node for node in operands if node.kind == "sym")])
    return [
        Declared(converted(node), sorts.Function(_VECTOR if node in vectors else sorts.REAL, _AXES))
        for node in fields
    ]


def _marked(trees: list[Node]) -> list[Node]:
    return list(dict.fromkeys(node for tree in trees for node in nodes_of(tree) if is_marked(node)))
