"""One formula of LaTeX as a statement, or as the declarations that it makes."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from sympy import Basic, Expr, S, Tuple
from sympy.core.symbol import Str

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Condition, Tendency
from workings.derivations.formulas.declarations import Declaration, Declared
from workings.derivations.formulas.latex.cleaning import CITED, NOTE, Glyph, clean
from workings.derivations.formulas.latex.conversion import converted, relation_of
from workings.derivations.formulas.latex.cursor import Habits, Reading
from workings.derivations.formulas.latex.ellipses import without_dots
from workings.derivations.formulas.latex.notation import BOLD, COVARIANCES, MEANS, RELATIONS, VARIANCES
from workings.derivations.formulas.latex.parser import Parser
from workings.derivations.formulas.latex.tokens import Source, SourceFault, Token, balanced, tokenise
from workings.derivations.formulas.latex.tree import DOTS, Node, base_of
from workings.derivations.formulas.relations import above, at_least, at_most, below
from workings.derivations.formulas.sorts import Matrix, Property, Scalar

Span = tuple[int, int]

_LAYOUT = ("&", "\\quad", CITED)
_GROUPS = {
    "SO": Property.ROTATION,
    "O": Property.ORTHOGONAL,
    "U": Property.ORTHOGONAL,
    "SU": Property.ORTHOGONAL,
}
_CONES = {"": Property.SYMMETRIC, "+": Property.SEMIDEFINITE, "++": Property.DEFINITE}


def is_latex(text: str) -> bool:
    """Text between dollar signs is LaTeX, and so is text with a backslash."""
    return "\\" in text or text.count("$") > 1


def pieces_of(text: str) -> list[Glyph]:
    """The cleaned pieces of a formula that was pasted, with or without what made it a display."""
    text = re.sub(r"^\s*(\\\[|\\\()|(\\\]|\\\))\s*$", "", text.replace("$", " "))
    problems: list[SourceFault] = []
    text = re.sub(r"\\(begin|end)\s*\{([\w*]+)\}", lambda found: f"\0{found[1]}{{{found[2]}}}\0", text)
    source, tokens = Source(Path(), text), []
    for place, part in enumerate(text.split("\0")):  # an environment's name is one token with its command
        tokens += [Token(f"\\{part}", 1, source)] if place % 2 else tokenise(part, source)
    tokens = balanced(tokens, problems)
    if problems:
        raise Unreadable(problems[0].message.replace(" on this line", ""))
    pieces = clean(tokens)
    return pieces[:-1] if pieces and pieces[-1].text in ".,;" else pieces


class Sentence:
    """The pieces of one formula, read under some habits."""

    def __init__(self, pieces: list[Glyph], habits: Habits, reading: Reading | None = None) -> None:
        self.reading = reading or Reading()
        outer = set(Parser(pieces, habits, self.reading).level(0, len(pieces)))
        kept = [
            piece for i, piece in enumerate(pieces) if i not in outer or piece.text not in (*_LAYOUT, "\\\\")
        ]
        self.parser = Parser([piece for piece in kept if piece.text != CITED], habits, self.reading)
        self.texts = self.parser.texts

    def _cut(self, span: Span, marks: Any) -> tuple[list[Span], list[str]]:
        found = self.parser.find(*span, marks)
        return [(a + 1, b) for a, b in pairwise([span[0] - 1, *found, span[1]])], [
            self.texts[i] for i in found
        ]

    def _tree(self, span: Span) -> Node:
        return self.parser.between(*span)

    def _formula(self, span: Span) -> Expr:
        return converted(without_dots(self._tree(span)))

    def links(self) -> list[Basic]:
        """The relations of a chain, or the one formula if there is no relation."""
        sides, signs = self._cut((0, len(self.texts)), RELATIONS)
        if unknown := set(signs) & set("∈→≺"):
            raise Unreadable(f"a claim cannot have the sign {min(unknown)}")
        formulas = list(map(self._formula, sides))
        pairs = zip(pairwise(formulas), signs, strict=True)
        return [
            (terms.Link.of if sign == "≈" else relation_of)(a, sign, b) for (a, b), sign in pairs
        ] or formulas

    def laws_below(self) -> Iterator[Declaration]:
        """What the subscripts of expectations declare, as in E_{x ∼ 𝒩(0, 1)}."""
        names, others = (*MEANS, *VARIANCES, *COVARIANCES, "Pr", "double P"), set()
        for place, (name, mark) in enumerate(pairwise(self.texts)):
            if name.lstrip("@") not in names or mark != "_" or name == "E":
                continue
            self.parser.at = place + 2
            start, end = self.parser.extent()
            if self.parser.find(start, end, ("∼",)):
                yield from Sentence(self.parser.pieces[start:end], self.parser.habits).declarations()
            else:
                others.add(self.parser.spelled(start, end))
        if len(others) > 1:
            raise Unreadable(f"expectations under {' and '.join(sorted(others))} are not told apart")

    def clauses(self) -> Iterator[tuple[list[Span], list[Span], list[str]]]:
        """For each declaration: its subjects, its further sides, and the signs before those."""
        words = frozenset(text for text in self.texts if text[0] == NOTE)
        subjects: list[Span] = []
        for part in self._cut((0, len(self.texts)), words | {",", ";"})[0]:
            (first, *rest), signs = self._cut(part, RELATIONS | {":"})
            subjects += [first] * (first[0] < first[1])
            if signs:
                yield subjects, rest, signs
                subjects = []
        if subjects:
            raise Unreadable(f"'{self.parser.spelled(*subjects[-1])}' states nothing")

    def declarations(self, origin: str = "") -> Iterator[Declaration]:
        """The sorts, relations and tendencies that it states."""
        for subjects, sides, signs in self.clauses():
            if signs[0] == "∼":  # K | Θ ∼ …, whose law names what is given
                subjects = [
                    self._cut(subject, ("|",))[0][0]
                    for subject in subjects[
                        : 1 if len(subjects) < 3 and self.parser.find(*subjects[0], ("|",)) else None
                    ]
                ]
            trees = list(map(self._tree, subjects))
            for found in self._declared(trees, sides, signs):
                yield replace(found, origin=origin)

    def _declared(self, trees: list[Node], sides: list[Span], signs: list[str]) -> Iterator[Declaration]:
        names = [converted(tree) for tree in trees if tree != DOTS]
        if DOTS in trees:  # x_1, …, x_n
            if not (isinstance(names[-1], terms.Entry) and names[-1].indices):
                raise Unreadable("the pattern of its ellipsis is not clear")
            yield Declared(
                names[-1], sorts.Family(count=None if trees[-1] == DOTS else names[-1].indices[-1])
            )
            names = names[-1:]
        for name in names:
            if signs == ["∈"]:
                yield from self._membership(name, sides[0])
            elif signs == ["∼"]:
                yield Declared(name, sorts.Random(law=self._law(sides[0]), independent=True))
            elif signs == [":", "→"]:
                yield Declared(name, sorts.Function(self._numbers(sides[1]), self._coordinates(sides[0])))
            elif signs == ["→"]:
                yield self._tendency(name, sides[0])
            elif not set(signs).isdisjoint("∈→≺:"):
                raise Unreadable("a chain of conditions may have only signs such as =, ≠, < and ≤")
            else:
                chain = pairwise([name, *map(self._formula, sides)])
                yield from (
                    Condition(relation_of(a, sign, b)) for (a, b), sign in zip(chain, signs, strict=True)
                )

    def _coordinates(self, domain: Span) -> tuple[Expr, ...]:
        """A function of the plane or of space, where its name stands alone, is one of x, y and z."""
        found = re.fullmatch(r"double R\^\{?([23])\}?", self.parser.spelled(*domain))
        return tuple(map(terms.real, "xyz"[: int(found[1])])) if found else ()

    def _tendency(self, name: Expr, span: Span) -> Tendency:
        start, end = span
        spelled = self.parser.spelled(start, end)
        if found := re.search(r"\^(\{[+-]\}|[+-])$", spelled):
            return Tendency(name, self._formula((start, end - len(found[0]))), found[1].strip("{}"))
        return Tendency(name, self._formula(span))

    def _law(self, span: Span) -> Expr:
        start, end = span
        opener = next((i for i in range(start, end) if self.texts[i] in ("(", "[")), end)
        name = self.parser.spelled(start, opener)
        if degrees := re.fullmatch(r"(χ\^2|χ\^\{2\}|t)_.+", name):  # χ²_k and t_ν
            parts = [(self.texts.index("_", start) + 1, opener), *[(opener + 1, end - 1)] * (opener < end)]
            return terms.NamedLaw(Str(degrees[1].replace("{2}", "2")), *map(self._formula, parts))
        parts = self._cut((opener + 1, end - 1), (",", ";"))[0] if opener < end else []
        parameters, fixed = list(map(self._formula, parts)), int(name.startswith("Mult"))
        if name.startswith(("Dir", "Multinomial")) and parameters[fixed + 1 :]:  # a vector, entry by entry
            parameters[fixed:] = [terms.Block(*(Tuple(entry) for entry in parameters[fixed:]))]
        return terms.NamedLaw(Str(name), *parameters)

    def _scripts(self, start: int, end: int) -> dict[str, Span]:
        found, parser = {}, self.parser
        with parser.inside(start, end):
            while parser.peek() in ("_", "^"):
                mark = parser.take()
                found[mark] = parser.extent()
            parser.at = end
        return found

    def _numbers(self, span: Span) -> Scalar | Matrix:
        """ℝ, ℂ, ℤ or ℕ, or the vectors or matrices of such numbers."""
        field, scripts = (
            self.texts[span[0]].removeprefix("@").split()[-1],
            self._scripts(span[0] + 1, span[1]),
        )
        marks = "".join(self.parser.spelled(*part) for part in scripts.values())
        if field not in "RCZN" or self.texts[span[0]][0] != "@":
            raise Unreadable(f"the set {self.parser.spelled(*span)} is not known here")
        if "^" in scripts and self.parser.spelled(*scripts["^"]) not in ("+", "*"):
            sizes = [self._formula(part) for part in self._cut(scripts["^"], ("·",))[0]]
            if len(sizes) > 2:
                raise Unreadable("an array of more than two dimensions is not read")
            return Matrix(sizes[0], sizes[1] if sizes[1:] else S.One, complex=field == "C")
        if field == "N":
            return Scalar(low=int(marks not in ("0", "≥0")), whole=True)
        low = -math.inf if not marks else int(field == "Z" and marks in ("+", ">0"))
        return Scalar(low, whole=field == "Z", complex=field == "C")

    def _membership(self, name: Expr, span: Span) -> Iterator[Declaration]:
        start, end = span
        spelled = self.parser.spelled(start, end)
        if self.texts[start] == "\\{":
            yield from self._listed(name, self._cut((start + 1, end - 1), (",",))[0])
        elif self.texts[start] in "([" and len(ends := self._cut((start + 1, end - 1), (",",))[0]) == 2:
            low, high = map(self._formula, ends)
            yield Condition((at_least if self.texts[start] == "[" else above)(name, low))
            yield Condition((at_most if self.texts[end - 1] == "]" else below)(name, high))
        elif re.match(r"(script )?C\^", spelled):  # C²(ℝ), or C¹(ℝ, ℝⁿ)
            opener = self.parser.find(start, end, ("(",))
            parts = self._cut((opener[0] + 1, end - 1), (",", ";"))[0] if opener else []
            yield Declared(name, sorts.Function(self._numbers(parts[1]) if parts[1:] else sorts.REAL))
        elif (group := re.match(r"(SO|O|SU|U)\(", spelled)) and group[1] != "SU":
            size = self._formula((self.texts.index("(", start) + 1, end - 1))
            yield Declared(name, Matrix(size, size, frozenset({_GROUPS[group[1]]}), complex=group[1] == "U"))
        elif self.texts[start] == "@double S" and "^" in (scripts := self._scripts(start + 1, end)):
            size, cone = self._formula(scripts["^"]), self.parser.spelled(*scripts.get("_", (0, 0)))
            yield Declared(name, Matrix(size, size, frozenset({_CONES.get(cone, Property.SYMMETRIC)})))
        else:
            yield Declared(name, sort := self._numbers(span))
            if isinstance(sort, Scalar) and sort.low > -math.inf:
                strict = not sort.whole and ("≥" not in spelled)
                yield Condition((above if strict else at_least)(name, S(int(sort.low))))

    def _listed(self, name: Expr, members: list[Span]) -> Iterator[Declaration]:
        """{1, …, n}, {0, 1, 2, …} or {0, 1}: whole numbers in a row."""
        trees = list(map(self._tree, members))
        values = [converted(tree) for tree in trees if tree != DOTS]
        numbers = [value for value in values if value.is_Integer]
        steps = {b - a for a, b in pairwise(numbers[: trees.index(DOTS)] if DOTS in trees else values)}
        if not values or steps - {1}:
            raise Unreadable("only a set of whole numbers in a row is read")
        yield Declared(name, Scalar(whole=True))
        yield Condition(at_least(name, values[0]))
        if trees[-1] != DOTS:
            yield Condition(at_most(name, values[-1]))


def habits_of(formulas: Iterable[list[Glyph]], known: Habits = Habits(special=True)) -> Habits:  # noqa: B008
    """What some declarations show of the notation, which is needed before they can be read in full."""
    functions, values, matrices, is_complex = (
        set(known.functions),
        set(known.values),
        set(known.matrices),
        known.complex,
    )
    for pieces in formulas:
        sentence = Sentence(pieces, known)
        for subjects, sides, signs in sentence.clauses():
            right = sentence.texts[sides[0][0] : sides[-1][1]]
            is_complex |= (
                "@double C" in right
                or (signs == ["∼"] and "CN" in re.sub(r"@|script | ", "", "".join(right[:4])))
                or "".join(sentence.texts[subjects[0][0] + 1 : sides[0][1]]).replace("{", "").replace("}", "")
                == "^2=-1"
            )
            for start, end in subjects:
                name, called = _subject(sentence, start, end)
                if name is None:
                    continue
                if signs[0] == ":" and _is_matrix(["∈"], sentence.texts[slice(*sides[-1])]):
                    matrices.add(name.text)
                if called or signs[0] == ":" or right[:2] == ["C", "^"]:
                    functions.add(name.text)
                else:
                    values |= (
                        {name.text, base_of(name)}
                        if base_of(name) != name.text and signs == ["∼"]
                        else {name.text}
                    )
                if _is_matrix(signs, right) or (
                    signs in (["="], ["∼"]) and not matrices.isdisjoint(text.lstrip("@") for text in right)
                ):
                    matrices.add(name.text)
    matrices |= {name for name in values if BOLD in name}
    return known._replace(
        functions=frozenset(functions),
        values=frozenset(values - functions),
        matrices=frozenset(matrices),
        complex=is_complex,
    )


def _subject(sentence: Sentence, start: int, end: int) -> tuple[Node | None, bool]:
    """The name that a declaration is about, if it is about one, and whether it is applied to something."""
    opener = next((i for i in sentence.parser.level(start, end) if sentence.texts[i] in ("(", "[")), end)
    if opener < end and sentence.parser.partner.get(opener) != end - 1:
        return None, False
    try:
        name = sentence.parser.between(start, opener)
    except Unreadable:
        return None, False
    return (name, opener < end) if name.kind == "sym" else (None, False)


def _is_matrix(signs: list[str], right: list[str]) -> bool:
    powered = signs[0] == "∈" and "^" in right and right[-1] != "+" and right[:1] != ["C"]
    group = signs[0] == "∈" and right[0].lstrip("@") in ("S", "SO", "O", "U")
    return powered or group or signs[0] in "≻⪰" or "\\matrix" in right
