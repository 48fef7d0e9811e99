"""How far apart two sides may be, given the digits that their numbers are printed to."""

import numpy as np
from sympy import Expr

from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.latex.tree import Node, nodes_of
from workings.numeric.evaluation.floats.rules import Array
from workings.numeric.evaluation.floats.screen import Screen

MAX_DECIMALS = 8
CARRIED = 20  # half units of a result's last digit, up to which the rounding of its inputs confirms it
ROUGHLY = 0.1  # how far ≈ may stretch


def decimals(tree: Node) -> set[str]:
    """The numbers in a tree that have a decimal point."""
    return {node.text for node in nodes_of(tree) if node.kind == "num" and "." in node.text}


def _digits(tree: Node) -> str | None:
    """The digits of a side that is one number, times perhaps a power of ten or a unit."""
    while tree.kind in ("neg", "mul", "div") and not tree.free:
        if not all(
            "unit" in arg.kinds or (arg.kind == "pow" and arg.args[0].text == "10") for arg in tree.args[1:]
        ):
            return None
        tree = tree.args[0]
    return tree.text if tree.kind == "num" else None


def is_numeral(tree: Node) -> bool:
    """Whether a side is one printed number."""
    return _digits(tree) is not None


def _transposed(text: str, ratio: Array) -> bool:
    """Whether a printed decimal, times `ratio`, has the same digits but for two neighbours exchanged."""
    true = f"{float(text) * np.real(np.ravel(ratio)[0]):.{len(text.partition('.')[2])}f}"
    pairs = (place for place in range(len(text) - 1) if text[place : place + 2].isdecimal())
    return true != text and any(true == text[:i] + text[i + 1] + text[i] + text[i + 2 :] for i in pairs)


def slack(
    trees: tuple[Node, Node], cores: tuple[Expr, Expr], scope: Screen, relation: str, solved: bool
) -> tuple[Array, Array] | None:
    """The gap that rounding explains, and the gap beyond which no slip of a last digit could.

    A decimal on the right is a rounded result. One on the left is exact, unless it is long enough to
    have been rounded in an earlier step. None if nothing is rounded.
    """
    left, right = map(decimals, trees)
    whole = _digits(trees[1]) if not right and (not trees[0].free or solved) else None
    if not left and not right and not whole and relation != "≈":
        return None
    values = scope.value(cores[0]), scope.value(cores[1])
    explained = inherited = doubtful = np.zeros(1)
    zeros = 1.0
    for text in sorted(left | right)[:MAX_DECIMALS]:
        unit, digits = float(Decimal(text).unit), len(text.replace(".", "").lstrip("0"))
        moved = scope.moved({Decimal(text): float(text) + unit / 2})
        shift = abs(moved.value(cores[0]) - moved.value(cores[1]) - (values[0] - values[1])) * 1.000001
        result = text not in left and (digits > 1 or trees[1].size <= 6)
        if text in left and text == _digits(trees[1]):  # 1.30 - 0.001 = 1.30, where the shifts would cancel
            shift, result = abs(moved.value(cores[1]) - values[1]) * 1.000001, True
        if text == _digits(trees[1]) and not trees[0].free and _transposed(text, values[0] / values[1]):
            return shift, 2 * shift  # rounded inputs would hardly do just that
        explained, inherited = explained + shift * result, inherited + shift * (not result and digits > 2)
        doubtful = doubtful + shift * (1.999 if result else 2 if digits > 2 else digits > 1)
    measured = "unit" in trees[1].kinds and "div" in trees[0].kinds  # 1/3 = 33%
    inexact = left or relation == "≈" or solved or measured or not trees[0].kinds <= _EXACT
    if whole and float(whole) > 0 and inexact and (len(whole) > 1 or relation == "≈" or trees[1].size > 1):
        fractional = (values[0] != np.round(values[0])) | (trees[1].size > 1)
        unit = abs(values[1]) / float(whole) * fractional
        zeros = 10.0 ** (len(whole) - len(whole.rstrip("0")))
        explained, doubtful = (
            explained + unit / 2 * (zeros if relation == "≈" else 1),
            doubtful + unit * zeros,
        )
    if relation == "≈":
        doubtful = doubtful + ROUGHLY * np.maximum(abs(values[0]), abs(values[1]))
    return explained + np.where(
        explained > 0, np.minimum(inherited, CARRIED * zeros * explained), inherited
    ), doubtful


_EXACT = frozenset({"num", "add", "neg", "mul", "div", "pow", "factorial", "binomial"})
