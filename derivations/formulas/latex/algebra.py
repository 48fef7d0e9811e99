"""The notation of vectors and matrices: written-out ones, transposes, products and ∇."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import derivatives, names, notation, unknowns
from workings.derivations.formulas.latex.tree import (
    EULER,
    ONE,
    Node,
    function,
    mul,
    neg,
    power,
    symbol,
    unknown,
)

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

COORDINATES = symbol("the coordinates")  # of a ∇ with no subscript

_TRANSPOSES = ("@T", "\\top", "\\intercal")
_ADJOINTS = ("\\dagger", "@H")
_PRODUCTS = {"\\otimes": "kronecker", "\\odot": "hadamard"}
_VECTORS = frozenset({"matrix", "gradient", "curl", "cross"})


def _holds_matrix(parser: Parser, node: Node) -> bool:
    return not (parser.habits.matrices.isdisjoint(node.free) and node.kinds.isdisjoint(_VECTORS))


def products(parser: Parser) -> Node:
    """A term. ⊗ and ⊙ bind less tightly than factors side by side."""
    term = mul(*parser.factors())
    while sign := parser.peek():
        if sign in _PRODUCTS or (sign == "\\circ" and _holds_matrix(parser, term)):
            parser.at += 1
            term = function(_PRODUCTS.get(sign, "hadamard"), term, mul(*parser.factors()))
        elif parser.lenient and (sign in notation.INFIXES or parser.pieces[parser.at].crossed):
            term = unknowns.Spelling(parser).operand(term).word().scripts().rest_of_term().node()
        elif parser.lenient and unknowns.is_command(sign):  # it may join the two, or act on the second
            term = unknown("□□", term, mul(*parser.factors()))
        else:
            break
    return term


def joins_vectors(parser: Parser, factors: list[Node]) -> bool:
    """Whether the · or × that comes next may be a dot or a cross product."""
    return any(_holds_matrix(parser, factor) for factor in factors) and parser.peek(1) not in ("·", "…")


def vector_product(parser: Parser, left: Node) -> Node:
    """a·b or a×b. Where an operand turns out to be no vector, it is the plain product."""
    crossed = parser.pieces[parser.at].crossed
    parser.at += 1
    right = [parser.signed_factor()]
    while parser.plain_next() and not (parser.integrals and parser.peek() in ("d", "@d")):
        right.append(parser.factor())
    return function("cross" if crossed else "dot", left, mul(*right))


def marked(parser: Parser, base: Node, start: int, end: int) -> Node | None:
    """`base` with a superscript that is a transpose, an adjoint or a conjugate, or the inverse of one."""
    texts = parser.texts[start:end]
    inverted = len(texts) == 2 and texts[0] == "-"
    mark, known = texts[-1] if len(texts) == 1 + inverted else "", _holds_matrix(parser, base)
    if base.kind == "matrix" and base.text == "tuple" and mark in (*_TRANSPOSES, "T"):
        return base  # (a, b)ᵀ is the column that (a, b) already stands for
    if mark == "*" and parser.habits.complex and not inverted:
        return function("conjugate", base)
    if mark in _ADJOINTS or (mark == "H" and known):
        found = function("conjugate", function("transpose", base))
    elif mark in _TRANSPOSES or (mark == "T" and (known or _looks_transposed(parser, base, inverted))):
        found = function("transpose", base)
    else:
        return None
    return power(found, neg(ONE)) if inverted else found


def _looks_transposed(parser: Parser, base: Node, inverted: bool) -> bool:
    if base == EULER or base.kind == "num" or inverted or (base.free and base.free <= parser.habits.values):
        return False
    usual = parser.starts_factor() or any(name[0].isupper() or notation.BOLD in name for name in base.free)
    is_number = re.search(r"(?<!\^)(?<!\^\{)(?<!\^\{-)(?<![A-Za-z@])T(?![a-z_])", "".join(parser.texts))
    usual &= not is_number or any(notation.BOLD in name for name in base.free)  # γ^T beside a sum up to T
    return usual != parser.reading.takes(f"^T as a {'power' if usual else 'transpose'}")


def with_order(parser: Parser, node: Node) -> Node:
    """A norm, or a power of one, with the subscript that comes next."""
    start, end = parser.extent()
    order = parser.spelled(start, end)
    if order == "F" or (order == "2" and not parser.habits.special):
        return node
    norm = node.args[0] if node.kind == "pow" else node
    if order in ("1", "2", "∞", "p"):
        found = function("p-norm", *norm.args, parser.between(start, end))
    elif parser.habits.special:
        raise Unreadable("only the Frobenius norm and the p-norms of a vector are computed")
    else:
        found = Node("apply", (symbol(f"‖‖_{order}"), *norm.args))
    return power(found, node.args[1]) if node.kind == "pow" else found


def subscripted(parser: Parser, node: Node) -> Node:
    """(Av)_i, or [a]_×, after the underscore."""
    if "·" in (parser.peek(), parser.peek(1) * (parser.peek() == "{")):
        parser.extent()
        return parser.postfix(function("skew", node))
    return Node("element", (node, *names.subscripts_next(parser)))


def listed(parser: Parser, start: int, end: int) -> Node | None:
    """(a, b, c) as a column, and [a, b, c] as a row. A bracket with no commas is neither."""
    commas = [
        place
        for place in parser.find(start, end, (",",))
        if not (parser.texts[place - 1].isdigit() and "".join(parser.texts[place + 1 : place + 4]).isdigit())
        or place + 3 >= end
    ]
    if not commas:
        return None
    cells = [parser.between(a + 1, b) for a, b in pairwise([start - 1, *commas, end])]
    if any("dots" in cell.kinds for cell in cells):
        raise Unreadable("a list with dots is not read")
    return Node("matrix", cells, "tuple" if parser.texts[start - 1] == "(" else str(len(cells)))


def matrix(parser: Parser) -> Node:
    """The rows of a matrix environment. An empty cell is not guessed to be 0."""
    start, end = parser.extent()
    cuts = [start - 1, *parser.find(start, end, ("\\\\",)), end]
    rows = [
        [parser.between(a + 1, b) for a, b in pairwise([first, *parser.find(first + 1, last, ("&",)), last])]
        for first, last in pairwise(cuts)
        if last > first + 1
    ]
    if not rows or any(len(row) != len(rows[0]) for row in rows):
        raise Unreadable("the rows of a matrix differ in length")
    if any("dots" in cell.kinds for row in rows for cell in row):
        raise Unreadable("a matrix with dots is not read")
    if [len(row) for row in rows] == [1, 1] and parser.reading.takes(
        "a column as a binomial coefficient", False
    ):
        return function("binomial", rows[0][0], rows[1][0])
    return Node("matrix", [cell for row in rows for cell in row], str(len(rows[0])))


def nabla(parser: Parser) -> Node:
    """∇_x f, ∇_x² f, ∇·u, ∇×u, and ∇²f with no subscript, which is the Laplacian."""
    variable, twice = COORDINATES, False
    while parser.peek() in ("_", "^"):
        if parser.take() == "_":
            variable = parser.argument()
        elif not (twice := parser.spelled(*parser.extent()) == "2"):
            parser.stop("this power of ∇ is not computed")
    name = ("laplacian" if variable == COORDINATES else "hessian") if twice else "gradient"
    if parser.peek() == "·":
        name = "curl" if parser.pieces[parser.at].crossed else "divergence"
        parser.at += 1
    body = parser.factor() if variable == COORDINATES else derivatives.operand(parser)
    return function(name, body, variable)
