"""The sorts that a document gives its names, in formulas and in words, and how far each reaches."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sympy import Basic, S
from sympy.core.symbol import Str

from workings.derivations.errors import InputError, Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Condition, Tendency
from workings.derivations.formulas.declarations import Declaration, Declared, unstated_size
from workings.derivations.formulas.latex.chains import Junction
from workings.derivations.formulas.latex.cleaning import Glyph
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.cursor import Habits
from workings.derivations.formulas.latex.sentences import Sentence, habits_of
from workings.derivations.formulas.latex.tree import Node, base_of, nodes_of
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.guessed_shapes import is_capital, is_marked
from workings.verify.documents.meaning.phrases import PROPERTIES, Description, descriptions
from workings.verify.documents.source.passages import BREAK, Placement

LARGEST_SIZE = 4  # that is written out as it stands; a larger one is taken for a letter
MOST_ASSUMED = 10  # formulas before a display
_SETS = re.compile(r"∈(@double [RCS]\^|@double C|@?S?@?O\()|[≻⪰]|∼@?(script )?[^\W\d]|^\w\^\{?2\}?=-1$")
_GLUE = r"(#|,|and|be|are|is|that|where|with|let|an?|the|\b({})\b)".format(
    "|".join(
        [
            *PROPERTIES,
            "invertible|square|matrix|matrices|vectors?|complex|real|numbers?|any|all",
            "uniform on|standard normal",
        ]
    )
)
_ALL_SAID = re.compile(
    rf"(^|[.{BREAK}] )(let|suppose|assume|if|for)( {_GLUE})+( \. then| ,| then)( we have)?( [,:])?$"
)


@dataclass
class Scope:
    """What is declared and assumed of the names in one step."""

    formulas: list[list[Glyph]]
    described: list[Description]
    complete: bool  # its sentence says "let …, then", and has no words that were not understood

    @cached_property
    def habits(self) -> Habits:
        """How the declarations make the step read."""
        matrices = {name.text for it in self.described for name in it.names if _matrix(it, name)}
        is_complex = any(it.qualities & {"complex", "hermitian", "unitary"} for it in self.described)
        values = frozenset(name.text for it in self.described for name in it.names)
        habits = Habits(
            values=values, matrices=frozenset(matrices), complex=is_complex, special=self.complete
        )
        for pieces in self.formulas:
            with suppress(Unreadable, IndexError):
                habits = habits_of([pieces], habits)
        return habits

    @cached_property
    def declarations(self) -> list[Declaration]:
        """Those in words first, so that a formula's sizes replace theirs."""
        found: list[Declaration] = [one for it in self.described for one in _in_words(it)]
        for pieces in self.formulas:
            try:
                stated = list(Sentence(pieces, self.habits).declarations(f"line {pieces[0].line}"))
            except (Unreadable, InputError, IndexError):
                self.complete = False
            else:
                found += map(_with_small_sizes, stated)
        return found

    @cached_property
    def beyond_reals(self) -> bool:
        """Whether something is declared that real numbers and sample functions do not stand for."""
        said = (it.sort for it in self.declarations if isinstance(it, Declared))
        others = any(isinstance(sort, sorts.Matrix | sorts.Random) for sort in said)
        tends = any(isinstance(it, Tendency) for it in self.declarations)
        return others or self.habits.complex or bool(self.habits.matrices) or (tends and self.complete)


class Glossary:
    """The declarations of one document, by the names that they are about."""

    def __init__(self, statements: Iterable[Assertion]) -> None:
        self._by_place: list[list[Assertion]] = []
        self._declared: dict[str, list[Assertion]] = defaultdict(list)
        self._described: dict[str, list[Description]] = defaultdict(list)
        for statement in statements:
            self._by_place += [[] for _ in range(statement.place + 1 - len(self._by_place))]
            self._by_place[-1].append(statement)
            if statement.relations and _SETS.search("".join(piece.text for piece in statement.own_pieces)):
                name = next(iter(statement.sides[0].tree.walk()), None) if statement.sides[0].tree else None
                name = name.args[0] if name and name.kind == "pow" else name
                if name and name.kind == "sym" and len(statement.relations) == 1:
                    self._declared[name.text].append(statement)
        for description in descriptions(self._by_place):
            for name in description.names:
                self._described[name.text].append(description)

    def described(self, name: str, at: Assertion) -> list[Description]:
        """What the words say of a name in a step's section, the latest first, or else a table of notation."""
        found = self._described.get(name, [])
        end = bisect_right(found, at.place + 4 * (not at.ends_sentence), key=lambda it: it.at.place)
        near = [it for it in found[max(0, end - 3) : end][::-1] if _reaches(it.at, at)]
        return near or [it for it in found if it.everywhere][:1]

    def qualities(self, name: str, at: Assertion) -> frozenset[str]:
        """The words of the latest description of a name."""
        return next((it.qualities for it in self.described(name, at)), frozenset())

    def letters(self, at: Assertion) -> frozenset[str]:
        """The names in the assumptions of a display's sentence."""
        return _letters(side.tree for it in self._assumed(at)[0] for side in it.sides if side.tree)

    def scope(self, at: Assertion, trees: Iterable[Node]) -> Scope:
        """The declarations that bear on some trees of a statement."""
        names = _letters(trees)
        assumed, complete = self._assumed(at)
        bearing = assumed if complete else []
        names = names.union(*(_letters(side.tree for side in it.sides if side.tree) for it in bearing))
        declared = [it for name in sorted(names) for it in self._latest(name, at)]
        chosen = sorted(
            {*declared, *bearing, *at.conditions} if declared or bearing else (), key=lambda it: it.place
        )
        formulas = {id(it.pieces): it.pieces for it in chosen if it.relations}
        described = [
            it._replace(names=[node for node in it.names if node.text == name])
            for name in sorted(names)
            for it in self.described(name, at)
        ]
        return Scope(list(formulas.values()), described, complete)

    def _latest(self, name: str, at: Assertion) -> list[Assertion]:
        """The last declaration of a name by each sign: P ∈ ℝⁿˣⁿ and P ≻ 0 both hold."""
        found = self._declared.get(name, [])
        end = bisect_right(found, at.place + 6 * (not at.ends_sentence), key=lambda it: it.place)
        near = (it for it in found[max(0, end - 4) : end] if it is not at and _reaches(it, at))
        return list({it.relations[0]: it for it in near}.values())

    def _assumed(self, at: Assertion) -> tuple[list[Assertion], bool]:
        """The formulas of a "let …, then" that leads to a display, if its words add nothing to them."""
        words, found = list(at.passage.before[-12:]), list[Assertion]()
        if not {"then", "Then", ","} & set(words[-4:]) or at.passage.kind is not Placement.DISPLAY:
            return [], False
        for chains in self._by_place[max(0, at.place - MOST_ASSUMED) : at.place][::-1]:
            if not chains or chains[0].passage.kind is not Placement.INLINE:
                break
            words, found = [*chains[0].passage.before[-12:], "#", *words], [*chains, *found]
            if _ALL_SAID.search(" ".join(words).lower().replace(" - ", " ")):
                return found, at.ends_sentence and at.chain.link is not Junction.CONDITION
            if {".", BREAK} & set(chains[0].passage.before):
                break
        return [], False


def _reaches(declaration: Assertion, at: Assertion) -> bool:
    """A declaration holds in its own example or theorem, and in the proof or section that comes next."""
    said, here = declaration.passage, at.passage
    if declaration.place > at.place:
        return declaration.display == at.display and said.topic == here.topic
    near = here.topic - said.topic <= 1 and (said.chapter, said.section) == (here.chapter, here.section)
    return near or said.kind is Placement.DIRECTIVE


def _letters(trees: Iterable[Node]) -> frozenset[str]:
    symbols = [node for tree in trees for node in nodes_of(tree) if node.kind == "sym"]
    return frozenset(
        name for node in symbols for name in (node.text, base_of(node).removesuffix("^*").rstrip("\u0304"))
    )


def _matrix(description: Description, name: Node) -> sorts.Matrix | None:
    """The sort of a name that is called a matrix or a vector, or that has the look and qualities of one."""
    qualities, rows = description.qualities, unstated_size(name.text, "rows")
    is_complex = not qualities.isdisjoint(("complex", "hermitian", "unitary"))
    if "vector" in qualities:
        return sorts.Matrix(rows, complex=is_complex)
    properties = frozenset(PROPERTIES[word] for word in qualities if word in PROPERTIES)
    square = bool(properties) or not qualities.isdisjoint(("square", "invertible"))
    looks_so = (is_capital(name) or is_marked(name)) and qualities.isdisjoint(
        ("operator", "variable", "number")
    )
    if "matrix" not in qualities and not (square and looks_so):
        return None
    size = description.formula.sides[0].tree if description.formula else None
    if size and size.kind == "mul" and len(size.args) == 2 and all(part.size == 1 for part in size.args):
        rows, columns = map(converted, size.args)
    else:
        columns = rows if square else unstated_size(name.text, "columns")
    return sorts.Matrix(rows, columns, properties, is_complex)


def _in_words(description: Description) -> Iterator[Declaration]:
    qualities = description.qualities
    for node in description.names:
        name = converted(node)
        if matrix := _matrix(description, node):
            yield _with_small_sizes(Declared(name, matrix))
        elif "complex" in qualities:
            yield Declared(name, sorts.Scalar(complex=True))
        elif law := _law(description):
            yield Declared(name, sorts.Random(law=law, independent=True))


def _law(description: Description) -> Basic | None:
    if "standard normal" in description.qualities:
        return terms.NamedLaw(Str("Normal"), S.Zero, S.One)
    ends = description.formula.sides[0].tree if description.formula else None
    if "uniform" in description.qualities and ends and ends.kind == "matrix" and len(ends.args) == 2:
        return terms.NamedLaw(Str("Uniform"), *map(converted, ends.args))
    return None


def _with_small_sizes(declaration: Any) -> Declaration:
    if isinstance(declaration, Condition | Tendency) or not isinstance(
        sort := declaration.sort, sorts.Matrix
    ):
        return declaration
    rows, columns = (
        terms.real(str(size))
        if size.is_Mul or size.is_Pow or (size.is_Integer and size > LARGEST_SIZE)
        else size
        for size in (sort.rows, sort.columns)
    )
    return replace(declaration, sort=replace(sort, rows=rows, columns=columns))
