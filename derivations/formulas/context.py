"""What is known around a statement: the sort of each name, and facts with their origins."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sympy import Basic, Derivative, Integral, Limit

from workings.derivations.formulas.sorts import Sort
from workings.derivations.formulas.terms import At, Between, Call, Entry, bound_by, leaves, with_args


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


Fact = Condition | Definition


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
        definitions = (fact for fact in reversed(self.facts) if isinstance(fact, Definition))
        return _Expansion({fact.name: fact.value for fact in definitions})


class _Expansion:
    """A definition is put in as text is, so the i in its value is that of any sum around it."""

    def __init__(self, values: dict[Basic, Basic]) -> None:
        self.values = values
        self.names = frozenset().union(*map(leaves, values))
        self.done: dict[tuple[Basic, frozenset[Basic]], Basic] = {}

    def of(self, node: Basic, hidden: frozenset[Basic]) -> Any:
        """`hidden` are the names that are bound here, or whose own values this is a part of."""
        if self.names.isdisjoint(leaves(node)):
            return node
        if (found := self.done.get((node, hidden))) is None:
            found = self.done[node, hidden] = self._expanded(node, hidden)
        return found

    def _expanded(self, node: Any, hidden: frozenset[Basic]) -> Basic:
        if node in self.values and node not in hidden:
            return self.of(self.values[node], hidden | {node})
        if not node.args or isinstance(node, Entry):
            return node
        if isinstance(node, Call):
            return with_args(node, [*node.args[:2], *(self.of(part, hidden) for part in node.arguments)])
        variable = _variable_of(node)
        if variable in self.values and variable not in hidden:  # the slope comes first, and then the value
            return At.of(self.of(node, hidden | {variable}), {variable: self.of(variable, hidden)})
        inner = hidden.union(bound_by(node))
        return with_args(node, [self.of(node.args[0], inner), *self._rest(node, hidden)])

    def _rest(self, node: Any, hidden: frozenset[Basic]) -> list[Basic]:
        """The arguments after the first, in which the variables that the node binds are kept."""
        if not bound_by(node):
            return [self.of(part, hidden) for part in node.args[1:]]
        if isinstance(node, At | Between | Limit):
            return [node.args[1], *(self.of(part, hidden) for part in node.args[2:])]
        return [
            with_args(span, [span.args[0], *(self.of(end, hidden) for end in span.args[1:])])
            for span in node.args[1:]
        ]


def _variable_of(node: Any) -> Basic | None:
    """The variable of a derivative or of an indefinite integral, which is free and bound at once."""
    unbounded = isinstance(node, Derivative) or (isinstance(node, Integral) and len(node.args[1].args) == 1)
    return node.args[1].args[0] if unbounded else None
