"""An equation between written-out matrices, as one equation for each entry."""

from workings.derivations.formulas.latex.tree import ONE, ZERO, Node, add, div, function, mul, neg, nodes_of
from workings.verify.documents.meaning.congruence import Pair
from workings.verify.documents.meaning.guessed_shapes import is_marked

Rows = list[list[Node]]
MOST_CELLS = 36


def equations_in(left: Node, right: Node) -> list[Pair]:
    """The equation of each entry. Any other equation is its own only one."""
    first, second = _rows(left), _rows(right)
    if first and right == ZERO:
        second = [[ZERO for _ in row] for row in first]
    if not first or not second or _shape(first) != _shape(second):
        return [(left, right)]
    return [pair for rows in zip(first, second, strict=True) for pair in zip(*rows, strict=True)]


def _shape(rows: Rows) -> tuple[int, int]:
    return len(rows), len(rows[0])


def _rows(node: Node) -> Rows | None:
    """The entries of a sum or a product of such matrices. None if it is anything else."""
    if "matrix" not in node.kinds or "dots" in node.kinds:
        return None
    if node.kind == "matrix":
        width = 1 if node.text == "tuple" else int(node.text)
        plain = len(node.args) <= MOST_CELLS and all("matrix" not in cell.kinds for cell in node.args)
        return [list(node.args[i : i + width]) for i in range(0, len(node.args), width)] if plain else None
    if node.kind == "mul":
        return _product(node.args)
    if node.kind == "add":
        return _sum([_rows(term) for term in node.args])
    if not (rows := _rows(node.args[0])):
        return None
    if node.kind == "neg":
        return [[cell if cell == ZERO else neg(cell) for cell in row] for row in rows]
    if node.kind == "div" and _is_a_number(node.args[1]):
        return [[div(cell, node.args[1]) for cell in row] for row in rows]
    if node.text != "transpose":
        return None
    return [list(map(_turned, column)) for column in zip(*rows, strict=True)]


def _turned(cell: Node) -> Node:
    return cell if _is_a_number(cell) else function("transpose", cell)


def _is_a_number(node: Node) -> bool:
    return "matrix" not in node.kinds and not any(map(is_marked, nodes_of(node)))


def _sum(terms: list[Rows | None]) -> Rows | None:
    known = [rows for rows in terms if rows]
    if len(known) < len(terms) or len(set(map(_shape, known))) > 1:
        return None
    return [[_total(list(cells)) for cells in zip(*rows, strict=True)] for rows in zip(*known, strict=True)]


def _product(factors: tuple[Node, ...]) -> Rows | None:
    numbers, found = [factor for factor in factors if _is_a_number(factor)], Rows()
    for factor in (factor for factor in factors if factor not in numbers):
        rows = _rows(factor)
        if not rows or (found and len(found[0]) != len(rows)):
            return None
        columns = list(zip(*rows, strict=True))
        found = [[_total(list(map(_times, row, column))) for column in columns] for row in found] or rows
    return [[_times(*numbers, cell) for cell in row] for row in found]


def _times(*factors: Node) -> Node:
    return ZERO if ZERO in factors else mul(*(factor for factor in factors if factor != ONE))


def _total(terms: list[Node]) -> Node:
    return add(*[term for term in terms if term != ZERO] or [ZERO])
