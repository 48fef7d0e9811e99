"""The value of a derivative, in any notation, where the document defines the function."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

from workings.derivations.formulas.latex.algebra import COORDINATES
from workings.derivations.formulas.latex.derivatives import MAX_ORDER
from workings.derivations.formulas.latex.notation import DOT
from workings.derivations.formulas.latex.tree import Node, base_of, function, nodes_of, swapped, symbol
from workings.derivations.formulas.terms import INVERSE
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.differentials import change_in, differential_of
from workings.verify.documents.meaning.equations import Equation

if TYPE_CHECKING:
    from workings.verify.documents.meaning.knowledge import Knowledge

CALLED = "with any arguments"


def slopes(node: Node, at: Assertion, knowledge: Knowledge) -> Iterator[Equation]:
    """Each value that a part has as a derivative."""
    for rule in _RULES.get(node.text if node.kind == "fn" else node.kind, ()):
        found = [fact._replace(name=node, value=value) for fact, value in rule(node, at, knowledge)]
        # A function that has been defined anew no longer has the slope of its old formula.
        stated = (
            [fact.statement for fact in found if not fact.solved][:1] + knowledge.cited(at) if found else []
        )
        yield from (fact for fact in found if fact.solved or fact.statement in stated)


def undotted(name: str) -> str:
    """A name without its dots and primes."""
    return name.replace(DOT, "").replace("'", "")


def differentiated(body: Node, variables: tuple[Node, ...]) -> Node:
    """The derivative by each variable in turn."""
    return reduce(lambda inner, variable: Node("deriv", (inner, variable)), variables, body)


Values = Iterator[tuple[Equation, Node]]


def _primed_call(node: Node, at: Assertion, knowledge: Knowledge) -> Values:
    """f′(u), where f(x) is defined."""
    head, variable = node.args[0], symbol("the argument")
    if len(node.args) == 2 and 0 < base_of(head).count("'") <= MAX_ORDER and INVERSE not in head.text:
        lower = symbol(base_of(head).replace("'", "", 1), head.args[1:])
        for fact in knowledge.definitions(Node("apply", (lower, variable)), at):
            yield fact, Node("at", (Node("deriv", (fact.value, variable)), variable, node.args[1]))


def _quotient(node: Node, at: Assertion, knowledge: Knowledge) -> Values:
    """∂f/∂x, where f(x) or f(x, y) is defined."""
    if node.args[0].kind == "sym":
        general = knowledge.definitions(Node("apply", node.args), at)
        for fact in general or knowledge.latest((node.args[0], CALLED), at):
            yield fact, node.with_args((fact.value, node.args[1]))


def _marked_letter(node: Node, at: Assertion, knowledge: Knowledge) -> Values:
    """ẋ or y′, where x(t) or y is defined. A letter that has a dot in the step changes in time too."""
    stem = undotted(base_of(node))
    letter, order = symbol(stem, node.args[1:]), len(base_of(node)) - len(stem)
    if not 0 < order <= MAX_ORDER:
        return
    in_time = DOT in node.text
    names = (name for side in at.sides if side.tree and in_time for name in side.tree.free)
    moving = {undotted(name) for name in names if DOT in name}
    for fact in (*knowledge.latest((letter, CALLED), at)[:1], *knowledge.definitions(letter, at)[:1]):
        usual = tuple(map(symbol, "t" if in_time else "xt"))
        candidates = fact.name.args[1:] if fact.name.kind == "apply" else usual
        variables = tuple(it for it in candidates if not fact.value.free.isdisjoint({it.text, *moving}))
        if len(variables) == 1 and (moving - {letter.text} or not fact.solved):
            yield fact, differentiated(fact.value, variables * order)


def _differential(node: Node, at: Assertion, knowledge: Knowledge) -> Values:
    """du, where u is defined by letters whose differentials the chain has too."""
    varied = at.varied
    for letter in (it for it in varied if change_in(it) == node):
        for fact in (*knowledge.definitions(letter, at), *knowledge.latest((letter, CALLED), at)[:1]):
            if value := differential_of(_in_varied_letters(fact.value, at, knowledge), varied):
                yield fact, value


def _in_varied_letters(value: Node, at: Assertion, knowledge: Knowledge) -> Node:
    """A letter that is defined by one that varies is no constant."""
    for letter in [node for node in nodes_of(value) if node.kind == "sym" and node not in at.varied]:
        for fact in knowledge.latest(letter, at)[:1]:
            near = fact.statement.passage.topic == at.passage.topic
            if near and any(x.text in fact.value.free for x in at.varied):
                value = swapped(value, letter, fact.value)
    return value


def _gradient(node: Node, at: Assertion, knowledge: Knowledge) -> Values:
    """∇f, ∇f(u) or ∇ₓf, where f(x) or f(x, y) is defined."""
    body, by = node.args
    head, point = (body.args[0], body.args[1:]) if body.kind == "apply" else (body, ())
    for fact in knowledge.latest((head, CALLED), at):
        own = fact.name.args[1:]
        if by == COORDINATES and len(own) > 1 and own[0].text in ("r", "ρ"):
            continue  # polar coordinates have another gradient
        coordinates = own[0] if len(own) == 1 else Node("matrix", own, "tuple")
        slope = function("gradient", fact.value, coordinates if by == COORDINATES else by)
        if point in ((), own):
            yield fact, slope
        elif len(point) == len(own) and by == COORDINATES:
            yield fact, Node("at", (slope, *(part for pair in zip(own, point, strict=True) for part in pair)))


_RULES = {
    "apply": [_primed_call],
    "deriv": [_quotient],
    "sym": [_marked_letter, _differential],
    "gradient": [_gradient],
}
