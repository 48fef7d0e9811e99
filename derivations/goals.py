"""Formulas and assumptions in any syntax, read into one context of sorts and facts."""

from collections.abc import Iterator, Sequence
from typing import Any

from sympy import Basic, Contains

from workings.derivations.errors import InputError, Unreadable
from workings.derivations.formulas import objects, plain
from workings.derivations.formulas.assumptions import Assumptions, conjuncts
from workings.derivations.formulas.context import Condition
from workings.derivations.formulas.conventions import with_whole_ranges
from workings.derivations.formulas.declarations import Declaration, Declared, context_of
from workings.derivations.formulas.latex.cursor import Habits, Reading
from workings.derivations.formulas.latex.sentences import Sentence, habits_of, is_latex, pieces_of
from workings.derivations.formulas.reading import MAX_LENGTH
from workings.derivations.formulas.sorts import Function, Matrix, Random
from workings.derivations.formulas.terms import Call, parts_of
from workings.derivations.matrices.inference import Typed, typed


def listed(assume: Any) -> list[Any]:
    """The assumptions, one by one."""
    if isinstance(assume, list | tuple):
        return [part for item in assume for part in listed(item)]
    if isinstance(assume, Assumptions):
        return [*assume.symbols.values(), *assume.conditions]
    return [f"{assume.args[0]} in {assume.args[1]}" if isinstance(assume, Contains) else assume]


def needs_sorts(sources: Sequence[Any], assume: Any) -> bool:
    """Whether these go beyond plain text and SymPy objects in real numbers."""
    assumed = listed(assume)
    said = "; ".join(item for item in assumed if isinstance(item, str))
    return any(
        (is_latex(item) or plain.needs_sorts(item, said)) if isinstance(item, str) else objects.is_typed(item)
        for item in (*sources, *assumed)
    )


class Sources:
    """Reads formulas under some assumptions. `reading` records the notation that could be read two ways."""

    def __init__(self, assume: Any, reading: Reading | None = None) -> None:
        self.reading = reading or Reading()
        self.declarations: list[Declaration] = []
        assumed = listed(assume)
        texts = [item for item in assumed if isinstance(item, str) and not is_latex(item)]
        found = [plain.declared_names(text) for text in texts]
        self.matrices = any(matrix for _, matrix in found)
        self.habits = Habits(frozenset[str]().union(*(names for names, _ in found)), special=True)
        latex = [item for item in assumed if isinstance(item, str) and is_latex(item)]
        for text in latex:
            self.habits = self._guarded(text, lambda text: habits_of([pieces_of(text)], self.habits))
        self.matrices |= bool(self.habits.matrices)
        for item in (item for item in assumed if item not in latex):
            self.declarations += list(self._declared(item))
        self._learn_habits()
        for text in latex:
            self.declarations += self._guarded(
                text, lambda text: list(self._sentence(text).declarations(text))
            )

    def _learn_habits(self) -> None:
        """LaTeX is read in the light of what was declared in other syntaxes."""
        habits = self.habits
        for found in (found for found in self.declarations if isinstance(found, Declared)):
            if isinstance(found.sort, Function) or isinstance(found.name, Call):
                continue
            names = {found.name.name}
            habits = habits._replace(
                values=habits.values | names,
                matrices=habits.matrices | names if isinstance(found.sort, Matrix) else habits.matrices,
                complex=habits.complex or getattr(found.sort, "complex", False),
            )
        self.habits = habits

    def _declared(self, item: Any) -> Iterator[Declaration]:
        if isinstance(item, str):
            yield from plain.declarations_in(item, self._reader)
        elif not (condition := objects.adopted(item, self.declarations)).is_Symbol:
            yield from map(Condition, conjuncts(condition))

    def _reader(self, text: str) -> plain.PlainReader:
        return plain.PlainReader(text, self.habits.functions, self.matrices)

    def _sentence(self, text: str) -> Sentence:
        return Sentence(pieces_of(text), self.habits, self.reading)

    def _guarded(self, text: str, read: Any) -> Any:
        if len(text) > MAX_LENGTH:
            raise InputError(f"a formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
        try:
            return read(text)
        except Unreadable as error:
            shown = " ".join(text.split())
            cause = str(error).replace("on line 1, ", "")
            raise InputError(
                f"cannot read '{shown if len(shown) <= 80 else shown[:77] + '...'}': {cause}"
            ) from None

    def links(self, source: Any) -> list[Basic]:
        """The relations of a chain, or the one formula, as written."""
        if not isinstance(source, str):
            return [objects.adopted(source, self.declarations)]
        if is_latex(source):
            return self._guarded(source, self._latex_links)
        return self._reader(source).formulas()

    def _latex_links(self, text: str) -> list[Basic]:
        """A letter that is a function in one place is so in all, as g is in g(t) and g(t - s)."""
        links = Sentence(pieces_of(text), self.habits).links()
        calls = (part for link in links for part in parts_of(link) if isinstance(part, Call))
        applied = {call.head.name for call in calls if call.head.is_Symbol}
        habits = self.habits._replace(functions=self.habits.functions | applied)
        sentence = Sentence(pieces_of(text), habits, self.reading)
        links = sentence.links()
        for law in sentence.laws_below():
            self._add_law(law)
        return links

    def _add_law(self, law: Any) -> None:
        known = (
            found for found in self.declarations if isinstance(found, Declared) and found.name == law.name
        )
        if any(isinstance(found.sort, Random) and found.sort != law.sort for found in known):
            raise Unreadable(f"{law.name} has two laws: give each variable a letter of its own")
        self.declarations.append(law)

    def typed(self, formulas: Sequence[Basic]) -> Typed:
        """The formulas with a sort for every name, and their shapes checked."""
        context = context_of(self.declarations, formulas)
        return typed([with_whole_ranges(formula, context) for formula in formulas], context)
