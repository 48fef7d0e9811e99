"""Steps as a textbook gives them: sentences, aligned chains and labelled cases."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from sympy import Basic, Symbol

from workings.derivations.printing.boxes import Box, is_tall, row
from workings.derivations.printing.breaking import INDENT
from workings.derivations.printing.formulas import latex_rows, sides
from workings.derivations.printing.tex import tex, width
from workings.typeset.statements import Line, runs_on
from workings.typeset.tex import Page

T = TypeVar("T")
Chain = list[Line]  # a relation, and the lines that continue it

# A formula can follow these words with no colon, as in "its density is".
_LEADS_IN = re.compile(
    r"\b(let|write|is|are|be|gives?|leaves|has|have|then|so|hence|that|and|with|where|when|there|as|to|of|at|by"
    r"|for|between|below|most|density|densities|factor|law|probability|take|Jacobian)$",
    re.IGNORECASE,
)
# As shares of the line.
_LONGEST_IN_TEXT = 0.45
_LONGEST_LEFT_SIDE = 0.3
_SMALL_LETTER = 0.47  # ems


def _split(items: Sequence[T], starts: Sequence[bool]) -> list[list[T]]:
    groups: list[list[T]] = []
    for item, is_first in zip(items, starts, strict=True):
        if is_first or not groups:
            groups.append([])
        groups[-1].append(item)
    return groups


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def _lead(words: str) -> str:
    return words if not words or _LEADS_IN.search(words) else f"{words}:"


@dataclass(frozen=True)
class Narrator:
    """Sets steps on a page. The reasons may mention the `symbols`."""

    page: Page
    symbols: Collection[Symbol]

    def text(self, lines: Sequence[Line], given: Sequence[Basic] = ()) -> str:
        """A sentence for each reason, after one that states what is `given`."""
        chains = _split(lines, [not line.continues for line in lines])
        passages = _split(chains, [bool(chain[0].reason) for chain in chains])
        stops = ["," if runs_on(passage[0][0].reason) else "." for passage in passages[1:]]
        opening = [f"Let {self._conditions(given)}."] if given else []
        return "\n".join([*opening, *map(self._passage, passages, [*stops, "."])])

    def _words(self, line: Line) -> str:
        return self.page.prose(line.reason.rstrip(".:"), self.symbols)

    def _conditions(self, conditions: Sequence[Basic]) -> str:
        return self.page.listed(conditions, "${}$")

    def _passage(self, chains: list[Chain], stop: str) -> str:
        """The chains that share a reason."""
        words, heads = self._words(chains[0][0]), [chain[0] for chain in chains]
        if all(map(self._fits_in_text, chains)):
            return f"{_lead(words)} {_listed(list(map(self._in_text, heads)))}{stop}".lstrip()
        is_worked = any(len(chain) > 1 for chain in chains)
        if is_worked and len({head.conditions for head in heads}) > 1:
            return "\n".join(self._cases(words, chains, stop))
        if is_worked and heads[0].conditions:
            label = self._conditions(heads[0].conditions)
            words = (
                f"{words}, for {label}," if _LEADS_IN.search(words) else f"{words}. For {label},".lstrip(". ")
            )
            return f"{words}\n{self._display([_bare(chain) for chain in chains], stop)}"
        return f"{_lead(words or 'We have')}\n{self._display(chains, stop)}"

    def _cases(self, words: str, chains: list[Chain], stop: str) -> Iterator[str]:
        yield f"{_lead(words).removesuffix(':')}{' as follows' * bool(_LEADS_IN.search(words))}.".lstrip(".")
        for number, chain in enumerate(chains, 1):
            label = f": for {self._conditions(chain[0].conditions)}," if chain[0].conditions else "."
            yield f"\\par\\noindent\\emph{{Case {number}}}{label}"
            yield self._display([_bare(chain)], stop if number == len(chains) else ".")

    def _fits_in_text(self, chain: Chain) -> bool:
        box = self.page.style.box(chain[0].formula, flat=True)
        is_short = width(box) < _LONGEST_IN_TEXT * self.page.ems and not is_tall(box)
        return len(chain) == 1 and chain[0].is_given and is_short

    def _in_text(self, line: Line) -> str:
        proviso = f" for {self._conditions(line.conditions)}" if line.conditions else ""
        return f"${tex(self.page.style.box(line.formula, flat=True))}${proviso}"

    def _rows(self, chain: Chain) -> list[tuple[Line, Box]]:
        """Each line with its layout. A short chain that needs no words stays on one."""
        boxes = [replace(line, is_step=not _is_a_range(line)).box(self.page.style) for line in chain]
        whole = row(*(item for box in boxes for half in sides(box) for item in half.items))
        needs_words = chain[0].conditions or any(line.reason or line.conditions for line in chain[1:])
        if needs_words or width(whole) > self.page.ems - 2:
            return list(zip(chain, boxes, strict=True))
        return [(chain[0], whole)]

    def _display(self, chains: list[Chain], stop: str) -> str:
        """Chains with their signs in one column. A later reason stands beside its line, or else above it."""
        rows = [pair for chain in chains for pair in self._rows(chain)]
        lines, boxes = [line for line, _ in rows], [box for _, box in rows]
        blocks, used = self._blocks(lines, boxes)
        body = ""
        for place, (line, block) in enumerate(zip(lines, blocks, strict=True)):
            is_last = place + 1 == len(lines)
            block[-1] = _stopped(block[-1], stop if is_last else "," * (not lines[place + 1].continues))
            if line.continues and line.reason:
                if used + 2 + _SMALL_LETTER * len(line.reason) < self.page.ems:
                    block[-1] += f" &&\\text{{\\small({_lowered(self._words(line), line)})}}"
                else:
                    body += f"\\intertext{{{_lead(self._words(line))}}}\n  "
            body += " \\\\\n  ".join(block) + ("" if is_last else " \\\\\n  ")
        return f"\\begin{{align*}}\n  {body}\n\\end{{align*}}"

    def _blocks(self, lines: Sequence[Line], boxes: Sequence[Box]) -> tuple[list[list[str]], float]:
        """The rows of each line, and the width that they take together."""
        room = self.page.ems - 1
        left, right = (max(width(sides(box)[side]) for box in boxes) for side in (0, 1))
        if left + right <= room:
            return [latex_rows(box, room) for box in boxes], left + right
        if left <= _LONGEST_LEFT_SIDE * room:
            return [latex_rows(box, room - left + width(sides(box)[0])) for box in boxes], room
        # The left side gets a row to itself, and the rest is indented under it.
        blocks = []
        for line, box in zip(lines, boxes, strict=True):
            halves = [sides(box)[1]] if line.continues else list(sides(box))
            rows = [latex_rows(row(half), room - 2 * width(INDENT)) for half in halves]
            flush = [["&" + text.replace("&", "", 1) for text in part] for part in rows]
            flush[-1] = [text.replace("&", "&\\quad ", 1) for text in flush[-1]]
            blocks.append([text for part in flush for text in part])
        return blocks, room


def _is_a_range(line: Line) -> bool:
    """Whether the conditions only say where a function has this form, and so need no "if"."""
    return line.formula.is_Equality and line.formula.lhs.is_Function and not line.continues


def _bare(chain: Chain) -> Chain:
    return [replace(chain[0], conditions=()), *chain[1:]]


def _stopped(text: str, stop: str) -> str:
    ending = r" \end{cases}"
    return text.removesuffix(ending) + stop + ending * text.endswith(ending)


def _lowered(words: str, line: Line) -> str:
    """A reason as a side remark, which keeps its capital only if that belongs to a name."""
    first = line.reason.partition(" ")[0]
    return words if "'" in first or not first[1:].islower() else words[0].lower() + words[1:]
