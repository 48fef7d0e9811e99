"""One formula as LaTeX, or as text for a terminal: whole, or broken into lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from sympy import Basic, Symbol, sympify

from workings.derivations.formulas.terms import is_typed
from workings.derivations.printing.boxes import Binding, Box, Row, Word, binding_of, has_cases, row
from workings.derivations.printing.breaking import INDENT, is_kind, lines
from workings.derivations.printing.layout import Layout
from workings.derivations.printing.lettering import name_box
from workings.derivations.printing.one_line import plain
from workings.derivations.printing.stacked import TextBlock, stacked
from workings.derivations.printing.tex import tex, width

Formula: TypeAlias = Basic | float | Sequence[Basic]
_LONGEST_LEFT_SIDE = 0.3  # of the line; a longer one gets a line to itself


@dataclass(frozen=True)
class Style:
    """`as_written` keeps the order of a formula that was read without evaluation.

    `digits` is the most significant digits that a float is given. `names` renames symbols.
    """

    as_written: bool = False
    digits: int | None = None
    decimal_comma: bool = False
    names: Mapping[str, str] = field(default_factory=dict)

    def box(self, formula: Formula, flat: bool = False) -> Box:
        """The layout of one expression, or of a sequence of conditions that all hold."""
        given = formula if isinstance(formula, list | tuple) else [formula]
        parts = [sympify(part, strict=True) for part in given]
        e_is_taken = any(symbol.name == "e" for part in parts for symbol in part.atoms(Symbol))
        as_written = self.as_written or any(map(is_typed, parts))
        layout = Layout(flat, as_written, self.digits, self.decimal_comma, e_is_taken, self.names)
        return layout.all_of(parts) if given is formula else layout(parts[0])


def latex(
    formula: Formula, *, as_written: bool = False, digits: int | None = None, decimal_comma: bool = False
) -> str:
    """LaTeX for math mode, in the order and the notation that an author would use.

    A sequence is a list of conditions. The options are those of `Style`.
    """
    return tex(Style(as_written, digits, decimal_comma).box(formula))


def text(formula: Formula, *, as_written: bool = False, digits: int | None = None) -> str:
    """The formula as one line of Unicode text, such as `(1 − c) s₁²/(2π)`."""
    return plain(Style(as_written, digits).box(formula, flat=True))


def name_text(name: str) -> str:
    """A name from either reader as its author wrote it: 𝐱̂ for `bold x̂`, and y₁^(i) for `y^()_{1,i}`."""
    return plain(name_box(name))


def sides(box: Box) -> tuple[Row, Row]:
    """What stands before the first relation sign of a formula, and the rest."""
    items = box.items if isinstance(box, Row) else ()
    for place, item in enumerate(items):
        if is_kind(item, "relation"):
            return row(*items[:place]), row(*items[place:])
    return row(), row(box)


def _indent(box: Box, left: Row, line: Box) -> Word:
    """The items of a list line up, as do the signs of a chain, whereas the rest of a formula is indented."""
    is_level = bool(left.items) and isinstance(line, Row) and is_kind(line.items[1], "relation")
    return Word("", "") if is_level or binding_of(box) == Binding.LIST else INDENT


def latex_rows(box: Box, ems: float) -> list[str]:
    """Rows for `split` or `aligned`, each with one `&`, that fit a line of `ems` ems."""
    left, right = sides(box)
    if width(box) > ems and width(left) > _LONGEST_LEFT_SIDE * ems:
        left, right = row(), row(*left.items, *right.items)
    first, *rest = lines(right, ems - width(left), width)
    return [
        f"{tex(left)} &{tex(first)}".strip(),
        *(f"&{tex(row(_indent(box, left, line), line))}" for line in rest),
    ]


def text_lines(box: Box, columns: int, flat: bool = False) -> list[str]:
    """The box as lines of text of at most `columns` characters, where it can be broken."""

    def block(part: Box) -> TextBlock:
        return TextBlock((plain(part),)) if flat and not has_cases(part) else stacked(part)

    def measure(part: Box) -> float:
        return block(part).width

    left, right = sides(box)
    if measure(left) > _LONGEST_LEFT_SIDE * columns:
        left, right = row(), row(*left.items, *right.items)
    first, *rest = lines(right, columns - measure(left), measure)
    margin = Word("", " " * block(left).width)
    blocks = [block(row(left, first)), *(block(row(margin, _indent(box, left, line), line)) for line in rest)]
    gap = [""] * any(len(part.lines) > 1 for part in blocks)
    return [line.rstrip() for part in blocks for line in (*gap, *part.lines)][len(gap) :]
