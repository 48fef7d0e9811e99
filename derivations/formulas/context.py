"""What is known around a statement: the sort of each name, and facts with their origins."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from sympy import Basic

from workings.derivations.formulas.sorts import Sort
from workings.derivations.formulas.terms import (
    At,
    Call,
    Entry,
    bound_by,
    leaves,
    rebound,
    slope,
    substituted,
    variable_of,
    with_args,
)


@dataclass(frozen=True)
class Condition:
    """A relation that every point meets. An equation may name the `unknown` that it is solved for."""

    statement: Basic
    origin: str = ""
    unknown: Basic | None = None


@dataclass(frozen=True)
class Definition:
    """A name, or any other part of a formula, and what it stands for."""

    name: Basic
    value: Basic
    origin: str = ""
    general: bool = False  # the name is f(x) or a_k, and stands for every x or k


@dataclass(frozen=True)
class Tendency:
    """Where a variable tends, in a statement with O, o or ∼."""

    variable: Basic
    target: Basic
    side: str = "+-"
    origin: str = ""


Fact = Condition | Definition | Tendency


@dataclass(frozen=True, eq=False)
class Context:
    """Sorts go by name, and that of a family by its letter and an underscore."""

    sorts: Mapping[str, Sort] = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """The facts that constrain the points."""
        return tuple(fact for fact in self.facts if isinstance(fact, Condition))

    def expanded(self, formula: Basic) -> Any:
        """The formula with the definitions put in, and so on in their values."""
        return self._expansion.of(formula, frozenset())

    @cached_property
    def _expansion(self) -> "_Expansion":
        return _Expansion([fact for fact in reversed(self.facts) if isinstance(fact, Definition)])


def _pattern(name: Any) -> tuple[Basic, type, int] | None:
    """What f(x) and f′(2a), or x_i and x_j, have in common."""
    if isinstance(name, Call):
        return name.stem, Call, len(name.args)
    return (name.args[0], Entry, len(name.args)) if isinstance(name, Entry) else None


class _Expansion:
    """A definition is put in as text is, so the i in its value is that of any sum around it."""

    def __init__(self, definitions: list[Definition]) -> None:
        self.values = {fact.name: fact.value for fact in definitions if not fact.general}
        self.general = {_pattern(fact.name): fact for fact in definitions if fact.general}
        self.names = frozenset().union(*map(leaves, self.values))
        self.done: dict[tuple[Basic, frozenset[Basic]], Basic] = {}

    def of(self, node: Basic, hidden: frozenset[Basic]) -> Any:
        """`hidden` are the names that are bound here, or whose own values this is a part of."""
        if not self.general and self.names.isdisjoint(leaves(node)):
            return node
        if (found := self.done.get((node, hidden))) is None:
            found = self.done[node, hidden] = self._expanded(node, hidden)
        return found

    def _expanded(self, node: Any, hidden: frozenset[Basic]) -> Basic:
        if node in self.values and node not in hidden:
            return self.of(self.values[node], hidden | {node})
        if (fact := self.general.get(_pattern(node))) and fact.name not in hidden:
            return self._instance(fact, node, hidden)
        if isinstance(node, Call | Entry):
            fixed = 2 if isinstance(node, Call) else 1
            return with_args(
                node, [*node.args[:fixed], *(self.of(part, hidden) for part in node.args[fixed:])]
            )
        variable = variable_of(node)
        if variable in self.values and variable not in hidden:  # the slope comes first, and then the value
            return At.of(self.of(node, hidden | {variable}), {variable: self.of(variable, hidden)})
        if bound := bound_by(node):
            return rebound(
                node, partial(self.of, hidden=hidden.union(bound)), partial(self.of, hidden=hidden)
            )
        return with_args(node, [self.of(part, hidden) for part in node.args])

    def _instance(self, fact: Definition, node: Any, hidden: frozenset[Basic]) -> Basic:
        fixed = 2 if isinstance(node, Call) else 1
        parameters = fact.name.args[fixed:]
        value = self.of(fact.value, hidden.union(parameters, [fact.name]))
        for _ in range(node.order if isinstance(node, Call) else 0):
            value = slope(value, next((x for x in parameters if x.name == "t"), parameters[0]))
        pairs = zip(parameters, (self.of(part, hidden) for part in node.args[fixed:]), strict=True)
        return substituted(value, {old: new for old, new in pairs if old != new})
