"""The laws of probability and information, as values for the calls in a step.

Every conditional becomes a quotient of marginals, and every information a sum of joint entropies. Those are
then unknown functions, so a step that holds for any such functions holds for any joint law.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.latex.notation import BOLD, MEANS, VARIANCES
from workings.derivations.formulas.latex.tree import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    add,
    base_of,
    div,
    factors_of,
    mul,
    neg,
    nodes_of,
    symbol,
)

_PLAIN_LAWS = frozenset({"p", "P", "Pr", "Prob", "double P"})
_PROBABILITIES = _PLAIN_LAWS | {"q"}
_ENTROPIES, _INFORMATIONS = ("H", "h", "double H", "script H"), ("I", "double I", "script I", "MI")
_OPPOSITES = {"≠": "=", ">": "≤", "≥": "<"}
_TOTALS = ("sum", "int", "antideriv")
_ENTROPY = symbol("H")


class Event(NamedTuple):
    """A variable, or some operands with the relations between them."""

    operands: tuple[Node, ...]
    signs: str


Events = frozenset[Event]
Marginals = Counter[tuple[Node, Events]]  # the power of each law's marginal in a product


def laws_in(trees: Iterable[Node]) -> dict[Node, Node]:
    """The value that the laws give each part that they apply to."""
    nodes = [node for tree in trees for node in nodes_of(tree) if "apply" in node.kinds]
    if not any(map(_shows_a_law, nodes)):
        return {}
    found = ((node, _value(node)) for node in nodes)
    return {node: value for node, value in found if value is not None and value != node}


def _shows_a_law(node: Node) -> bool:
    """Without a bar, an event or a marginal, P(a, b) may be a kernel and H(t) a Hamiltonian."""
    if node.kind == "apply" and not node.args[0].text[0].isalpha():  # a bra and a ket, or unknown notation
        return False
    if node.kind != "apply":
        value = _marginalised(node) if node.kind in _TOTALS else None
        return value is not None and "apply" in value.kinds
    return not set(node.text).isdisjoint("|≠>≥") or (node.args[0].text in _INFORMATIONS and ";" in node.text)


def _value(node: Node) -> Node | None:
    if node.kind in _TOTALS:
        return _marginalised(node)
    if node.kind != "apply":
        return None
    head, groups = node.args[0], _groups(node)
    given = groups.pop() if "|" in node.text else frozenset[Event]()
    if head.text in _ENTROPIES and len(groups) == 1:
        return add(_entropy(groups[0] | given), *[neg(_entropy(given))] * bool(given))
    if head.text in _INFORMATIONS and len(groups) == 2:
        a, b = (group | given for group in groups)
        return add(_entropy(a), _entropy(b), neg(_entropy(a | b)), *[neg(_entropy(given))] * bool(given))
    if not (marginals := _marginals(node)):
        return None
    (event, *others), *_ = groups
    if not others and event.signs in _OPPOSITES:
        opposite = given | {event._replace(signs=_OPPOSITES[event.signs])}
        return add(ONE, neg(_product(Counter({(head, opposite): 1, (head, given): -1}))))
    return _product(marginals)


def _groups(call: Node) -> list[Events]:
    """The events of a call, cut at each semicolon and at the bar. All that follows the bar is one group."""
    operands, (first, bar, rest) = iter(call.args[1:]), call.text.partition("|")
    parts = [*first.split(";"), *[rest.replace(";", ",")] * bool(bar)]
    return [frozenset(_events(part, operands)) for part in parts]


def _events(separators: str, operands: Iterator[Node]) -> Iterator[Event]:
    for signs in re.split("[,∩∧]", separators):
        yield Event(tuple(next(operands, ZERO) for _ in range(len(signs) + 1)), signs)


def _marginals(node: Node) -> Marginals:
    """A probability, which may be conditional. Nothing if the node is none."""
    if node.kind != "apply" or node.text.count("|") > 1 or len(node.args) != len(node.text) + 2:
        return Counter()
    letter = base_of(node.args[0])
    if letter in (*MEANS, *VARIANCES) or not (letter in _PROBABILITIES or "|" in node.text):
        return Counter()
    if _is_one_variable_twice(node):
        return Counter()
    asked, *given = _groups(node)
    known = frozenset[Event]().union(*given)
    return Counter({(node.args[0], asked | known): 1, (node.args[0], known): -1})


def _call(head: Node, events: Events) -> Node:
    ordered = sorted(events, key=repr)
    operands = (operand for event in ordered for operand in event.operands)
    return Node("apply", (head, *operands), ",".join(event.signs for event in ordered))


def _entropy(events: Events) -> Node:
    return _call(_ENTROPY, events)


def _product(marginals: Marginals, others: Iterable[Node] = ()) -> Node:
    above, below = (
        [_call(head, events) for head, events in powers.elements() if events]
        for powers in (+marginals, -marginals)
    )
    return div(mul(*others, *above), mul(*below)) if below else mul(*others, *above)


def _marginalised(total: Node) -> Node | None:
    """A sum or an integral over all values of a variable that only one marginal of a product has."""
    body, variable, *ends = total.args
    body = _marginalised(body) or body if body.kind in _TOTALS else body
    top, bottom = body.args if body.kind == "div" else (body, ONE)
    marginals, others = Marginals(), []
    for factors, sign in ((factors_of(top), 1), (factors_of(bottom), -1)):
        for factor in factors:
            found = _marginals(factor)
            marginals.update({key: sign * power for key, power in found.items()})
            others += [factor if sign > 0 else div(ONE, factor)] * (not found and factor != ONE)

    def varies(event: Event) -> bool:
        return any(operand.mentions(variable.text) for operand in event.operands)

    holding = [key for key, power in marginals.items() if power and any(map(varies, key[1]))]
    if len(holding) != 1 or marginals[holding[0]] != 1 or any(it.mentions(variable.text) for it in others):
        return None
    head, events = holding[0]
    summed = [event for event in events if varies(event)]
    if len(summed) > 1 or summed[0].operands[-1] != variable or summed[0].signs not in ("", "="):
        return None
    marginals.update({holding[0]: -1, (head, events - {summed[0]}): 1})
    # A range from 0 or 1 is taken for the whole one only where a marginal is left, and no mere 1.
    left = any(power and events for (_, events), power in marginals.items())
    from_start = len(ends) == 2 and ends[0] in (ZERO, ONE) and (ends[1] == INFINITY or len(ends[1].text) == 1)
    whole = _is_whole(variable, ends) or (left and from_start and ends[1].kind != "num")
    return _product(marginals, others) if whole else None


def lost_probability(left: Node, right: Node) -> bool:
    """Whether two products of probabilities of the same events differ even if those are independent.

    Any assumed independence is then met, and so explains nothing. That one event implies another may.
    """
    sides = [_of_product(side) for side in (left, right)]
    if sides[0] is None or sides[1] is None or sum(map(_count_of_calls, (left, right))) < 3:
        return False
    events = [frozenset[Event]().union(*(key[1] for key in side or ())) for side in sides]
    subjects = {event.operands[0] for event in events[0] if event.signs in ("", "=")}
    heads = {head for side in sides for head, _ in side or ()}
    if events[0] != events[1] or len(subjects) < len(events[0]) or {base_of(h) for h in heads} - _PLAIN_LAWS:
        return False
    if len(heads) > 1 or any(subject.kind != "sym" for subject in subjects):
        return False
    ratio = Counter({events: power for (_, events), power in sides[0].items()})
    ratio.subtract({events: power for (_, events), power in sides[1].items()})
    excess = [sum(power for among, power in ratio.items() if event in among) for event in events[0]]
    # A factor is often dropped on purpose, as a constant. Whoever keeps the evidence wants no such slack.
    unbalanced = max(excess) > 0 and (_count_of_calls(left) == 1 if min(excess) < 0 else right.kind == "div")
    return unbalanced and not any(_cancels_if(ratio, *pair) for pair in permutations(events[0], 2))


def _count_of_calls(side: Node) -> int:
    return sum(node.kind == "apply" for node in side.walk())


def _of_product(node: Node) -> Marginals | None:
    if node.kind not in ("mul", "div"):
        return _marginals(node) or None
    found = Marginals()
    for place, part in enumerate(map(_of_product, node.args)):
        if part is None:
            return None
        (found.subtract if node.kind == "div" and place else found.update)(part)
    return found


def _cancels_if(ratio: Counter[Events], event: Event, implied: Event) -> bool:
    merged = Counter[Events]()
    for among, power in ratio.items():
        merged[among | {implied} if event in among else among] += power
    return not any(power for among, power in merged.items() if among)


def _is_whole(variable: Node, ends: list[Node]) -> bool:
    """Whether a range is unstated, the whole line, or a set that is named as a variable's values are."""
    if not ends or ends in ([ONE, UNSTATED], [neg(INFINITY), INFINITY]):
        return True
    named = re.fullmatch("the (?:size|extent) of (.*)", ends[1].text)
    letter = base_of(variable).removeprefix(BOLD).rstrip("'").upper()
    return named is not None and named[1] in (letter, f"script {letter}", "Ω", "its domain")


def _is_one_variable_twice(call: Node) -> bool:
    """Whether p(x′|x) or p(0|1) is a kernel, whose arguments are values and name no variables."""
    names = [part.text.replace("'", "") for part in call.args[1:] if part.kind == "sym"]
    numbers = set(call.text) <= set(",|;") and any(part.kind == "num" for part in call.args[1:])
    return numbers or len(set(names)) < len(names)
