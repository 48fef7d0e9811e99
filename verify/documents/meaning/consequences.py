"""What a result `name = formula` must satisfy: the equation that it solves, or a total mass of 1."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workings.derivations.formulas.latex.notation import DOT, HAT
from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    add,
    base_of,
    neg,
    nodes_of,
    number,
    symbol,
)
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.congruence import Pair
from workings.verify.documents.meaning.equations import (
    Equation,
    equations_of,
    instance,
    is_instance,
    pattern_of,
)
from workings.verify.documents.meaning.expansions import Expansion, Uses, substituted
from workings.verify.documents.meaning.guessed_shapes import is_marked, letter_of
from workings.verify.documents.meaning.knowledge import Knowledge
from workings.verify.documents.meaning.slopes import differentiated, undotted

EARLIER = 3  # displayed equations that a result may solve, besides those that it cites
LEADING = 2  # formulas before an equation that may give its initial values
MASS = "a total mass of 1"
_DENSITY = re.compile(
    r"\b(probability (density|mass|distribution)|(density|mass) function|p[dm]f)\b[^.]*( \.)?$"
)
_MARKS = re.compile(rf"{HAT}|\^.*")  # the marks of x̂ and x*
_OPTIMISING = re.compile(r"\b(maximi[sz]|minimi[sz]|maximum|minimum|optim|derivative|differentiat|gradient)")
_RESTING = r"(equilibri\w+|steady|stationary|fixed point\w*)( \S+){0,5} \$"
_EXPLICIT = frozenset("sym subscript num add neg mul div pow exp e pi sqrt abs ln factorial gamma".split())


class Consequence(NamedTuple):
    """An equation that must become an identity once the result is put in."""

    written: Pair
    way: Expansion
    source: Assertion | None  # None for the mass of a density
    provisos: tuple[Node, ...] = ()  # relations that the result must meet as well


def solved_equations(name: Node, value: Node, at: Assertion, knowledge: Knowledge) -> Iterator[Consequence]:
    """The earlier equations that hold the name, and no other letter that the result lacks."""
    letter = letter_of(name)
    if letter.kind != "sym" or value == ZERO or value.mentions(letter.text):
        return
    result = Equation(name, value, at)
    for other in knowledge.sources(at)[: EARLIER + len(knowledge.cited(at))]:
        left, right = other.sides[-2].tree, other.sides[-1].tree
        if set(other.relations) == {"="} and left and right:
            named = _as_named(result, (left, right))
            for found in _put_into(named, (left, right), other):
                yield found._replace(provisos=tuple(_starts(named, found, knowledge)))
            yield from _stationary(result, other)
            yield from _at_rest(result, other)


def _starts(result: Equation, solved: Consequence, knowledge: Knowledge) -> Iterator[Node]:
    """The initial values that are stated with the equation, for a result with no constants of its own."""
    letters = solved.written[0].free.union(solved.written[1].free, *(it.free for it in result.name.args[1:]))
    since = solved.source.place - LEADING if solved.source else 0
    stated = (it for it in knowledge.around(result.statement) if it.place >= since)
    for fact in (fact for other in stated for fact in equations_of(other)):
        at_a_number = fact.name.args[1:] and not any(it.free for it in fact.name.args[1:])
        if not at_a_number or not result.value.free <= letters | fact.value.free:
            continue
        by = _differentiated_by(letter_of(fact.name), result.name) if fact.name.kind == "apply" else None
        if is_instance(fact.name, result):
            yield Node("rel", (instance(result, fact.name).value, fact.value), "=")
        elif by and len(fact.name.args) == 2:
            slope = Node("at", (differentiated(result.value, by), by[0], fact.name.args[1]))
            yield Node("rel", (slope, fact.value), "=")


def is_renamed(name: Node, equation: Assertion) -> bool:
    """Whether a result has a mark that its equation lacks, and that may make it another quantity."""
    letter = letter_of(name)
    if any(side.tree and letter.text in side.tree.free for side in equation.sides):
        return False
    terms = (node for side in equation.sides if side.tree for node in nodes_of(side.tree))
    if any(pattern_of(node) == pattern_of(letter) for node in terms if letter.args):
        return False
    return len(letter.args) == 2 or (name.kind == "apply" and "^" in letter.text)


def _arguments_of(name: Node) -> tuple[Node, ...]:
    return name.args[1:] if name.kind == "apply" else ()


def _as_named(result: Equation, equation: Pair) -> Equation:
    """The result under the name that the equation has for it: x(t) for x_p(t), λ for λ₁, y(x) for y."""
    name, names = result.name, equation[0].free | equation[1].free
    letter, arguments = letter_of(name), _arguments_of(name)
    plain = _MARKS.sub("", base_of(letter))
    term = not arguments and is_instance(name, result)  # of a sequence
    if letter.text not in names and plain in names - result.value.free and not term:
        letter = symbol(plain)
    marked = sorted(it for it in names if it != letter.text == undotted(it))
    if marked and not arguments:
        usual = "t" if DOT in marked[0] else "xt"
        arguments = tuple(symbol(it) for it in usual if it in result.value.free)[:1]
    separators = name.text if name.kind == "apply" else ""
    return result._replace(name=Node("apply", (letter, *arguments), separators) if arguments else letter)


def _put_into(result: Equation, equation: Pair, source: Assertion) -> Iterator[Consequence]:
    (name, value, *_), (left, right) = result, equation
    uses = _uses(result, equation)
    alone = {name, letter_of(name)} & {left, right}
    if not uses or (alone and len(uses) == 1):  # an earlier value, and no equation for it
        return
    vanishes = right == ZERO
    if vanishes and left.kind == "add":  # beside a 0, the noise of a numerical slope would be a failure
        left, right = add(*left.args[:-1]), neg(left.args[-1])
    trees, uses = substituted((left, right), uses)
    before = (left.free | right.free) - {part.text for node in uses for part in node.walk()}
    # The solution of a differential equation or a recurrence has constants of its own.
    general = any("deriv" in tree.kinds for tree in trees) or len(uses) > 1
    spare = len(before - value.free - name.free)  # a factor drops out of an equation with 0
    own = name.free.union(*(index.free for index in name.args[1:]), PLUS_OR_MINUS.free)
    if uses and spare <= vanishes and (general or value.free <= before | own):
        yield Consequence((left, right), Expansion(trees, uses), source)


def _uses(result: Equation, equation: Pair) -> Uses:
    """The result as a definition of each way in which an equation writes it: y, y(t), y″, y_t or y(t - 1)."""
    name = result.name
    nodes = [node for tree in equation for node in nodes_of(tree)]
    heads = {node.args[0] for node in nodes if node.kind == "apply"}
    uses, variables = {name: result}, {index.text for index in name.args[1:]}
    for node in (node for node in nodes if node != name and node not in heads):
        if is_instance(node, result) and any(index.free & variables for index in node.args[1:]):
            uses[node] = instance(result._replace(value=name), node)
        elif (by := _differentiated_by(node, name)) is not None:
            slope = differentiated(name, by)
            uses[node] = Equation(node, slope, result.statement)
    return uses if len(uses) > 1 or name in nodes else {}


def _differentiated_by(node: Node, name: Node) -> tuple[Node, ...] | None:
    """The variables that make a symbol or a call a derivative of a function. None if it is none."""
    letter, arguments = letter_of(name), _arguments_of(name)
    head = letter_of(node)
    if head.kind != "sym" or (node.kind == "apply" and node.args[1:] != arguments):
        return None
    if head.args and head.args[0] == letter and set(head.args[1:]) <= set(arguments):
        return head.args[1:]
    stem = undotted(head.text)
    order = len(head.text) - len(stem)
    return arguments * order if stem == letter.text and (len(arguments) == 1 or not order) else None


def _stationary(result: Equation, source: Assertion) -> Iterator[Consequence]:
    """An estimate or an optimum of x leaves an earlier f(x) with no slope."""
    (name, value, at, *_), function, body = result, source.sides[0].tree, source.sides[-1].tree
    if function is None or body is None or function.kind != "apply" or name.kind != "sym":
        return
    stem = _MARKS.sub("", base_of(name))
    x = next((it for it in function.args[1:] if it.kind == "sym" and it.text == stem), None)
    if x is None or not _OPTIMISING.search(" ".join(at.passage.sentence)) or x.text in value.free:
        return
    terms = [term for term in (body.args if body.kind == "add" else [body]) if x.text in term.free]
    if not terms or not value.free <= body.free | PLUS_OR_MINUS.free:
        return
    if len(terms) > 1:
        left, right = Node("deriv", (add(*terms[:-1]), x)), Node("deriv", (neg(terms[-1]), x))
    else:  # beside a 0, the noise of a numerical slope would be a failure
        left, right = add(Node("deriv", (terms[0], x)), terms[0]), terms[0]
    written = Node("at", (left, x, name)), Node("at", (right, x, name))
    highest, lowest = (at.says(rf"{end}i(mum|mi[sz]\w+)") for end in ("max", "min"))
    bend = Node("at", (differentiated(add(*terms), (x, x)), x, value))
    provisos = () if highest == lowest else (Node("rel", (bend, ZERO), "≤" if highest else "≥"),)
    yield Consequence(written, Expansion(*substituted(written, {name: result})), source, provisos)


def _at_rest(result: Equation, source: Assertion) -> Iterator[Consequence]:
    """At an equilibrium, the terms of an earlier rate ẋ = … cancel."""
    rate, body = source.sides[0].tree, source.sides[-1].tree
    if rate is None or body is None or not (rate.kind == "deriv" or DOT in rate.text):
        return
    if result.statement.says(_RESTING) and body.kind == "add":
        yield from _put_into(_as_named(result, (body, ZERO)), (body, ZERO), source)


def masses(name: Node, value: Node, at: Assertion, knowledge: Knowledge) -> Iterator[Consequence]:
    """The total of what the words call a probability density, over each range that it may have."""
    explicit = value.kinds <= _EXPLICIT and not value.kinds.isdisjoint(("exp", "e", "div"))
    if name.kind != "apply" or not explicit or not _DENSITY.search(" ".join(at.passage.sentence)):
        return
    x = name.args[1]
    if is_marked(x):  # a vector
        return
    if x.kind != "sym" or x.text not in value.free or name.text[:1] == "," or base_of(name.args[0]) == "F":
        return
    bounds = [bound.allowed for bound in knowledge.bounds(x.text, at, prose=False)]
    if len(bounds) < sum(len(other.relations) for other in at.conditions if _mentions(other, x)):
        return  # its range ends at a letter
    spans = [("int", neg(INFINITY), INFINITY), ("int", ZERO, INFINITY), ("int", ZERO, ONE)]
    if bounds:
        low, high = max(bound.low for bound in bounds), min(bound.high for bound in bounds)
        spans = [("int", _end(low), _end(high))]
    for kind, *ends in [*spans, ("sum", ZERO, INFINITY), ("sum", ONE, INFINITY)][
        :: -1 if "factorial" in value.kinds else 1
    ]:
        written = Node(kind, (name, x, *ends)), ONE
        yield Consequence(written, Expansion(*substituted(written, {name: Equation(name, value, at)})), None)


def _mentions(statement: Assertion, x: Node) -> bool:
    return any(side.tree == x for side in statement.sides)


def _end(value: float) -> Node:
    size = INFINITY if abs(value) == float("inf") else number(f"{round(abs(value), 6):g}")
    return neg(size) if value < -1e-6 else size
