"""Relations as an author writes them: an interval is one chain, not a conjunction."""

from collections.abc import Sequence
from itertools import permutations

from sympy import Basic, Rel

from workings.derivations.printing.boxes import Word

Chain = list[Basic]
RELATIONS = {
    sign: Word(f" {tex} ", f" {text} ", "relation")
    for sign, tex, text in [
        ("==", "=", "="),
        ("!=", r"\ne", "≠"),
        ("<", "<", "<"),
        ("<=", r"\le", "≤"),
        (">", ">", ">"),
        (">=", r"\ge", "≥"),
        ("distributed", r"\sim", "~"),
        ("approximately", r"\approx", "≈"),
        ("in", r"\in", "∈"),
        ("given", r"\mid", "|"),
        ("implies", r"\Rightarrow", "⇒"),
        ("iff", r"\Leftrightarrow", "⇔"),
    ]
}


def _rising(relation: Basic) -> Basic:
    return relation.reversed if relation.rel_op in (">", ">=") else relation


def chains(conditions: Sequence[Basic]) -> list[list[Basic]]:
    """Conditions that all hold, in groups: relations that share a side are linked end to end."""
    groups: list[list[Basic]] = []
    for condition in conditions:
        groups.append([condition])
        while link := next((found for a, b in permutations(groups, 2) if (found := _linked(a, b))), None):
            first, second, both = link
            groups = [both if group is first else group for group in groups if group is not second]
    return groups


def has_lists(conditions: Sequence[Basic]) -> bool:
    """Whether a condition has commas of its own, as "a, b > 0" does, so that commas cannot part them."""
    return any(condition.args and type(condition.args[0]).__name__ == "each" for condition in conditions)


def _linked(first: Chain, second: Chain) -> tuple[Chain, Chain, Chain] | None:
    """The two chains, and the one that they make end to end: as they stand, or else both rising."""
    if not all(link.is_Relational and link.rel_op != "!=" for link in first + second):
        return None
    turned = [
        [link.reversed for link in chain[::-1]] if _falls(chain) else chain for chain in (first, second)
    ]
    for a, b in ((first, second), turned):
        is_one_way = not (_falls(a + b) and any("<" in link.rel_op for link in a + b))
        are_bounds = b[0].lhs.is_Number and a[-1].lhs.is_Symbol  # "p < 1, 1 < n" are not one chain
        are_bounds |= (
            b[0].lhs.is_Number and a[-1].is_Equality and not b[0].rhs.is_number
        )  # nor are "v(0) = 0, 0 < a"
        if is_one_way and a[-1].rhs == b[0].lhs and not are_bounds:
            return first, second, a + b
    return None


def _falls(chain: Chain) -> bool:
    return any(">" in link.rel_op for link in chain)


def as_intervals(conditions: Sequence[Basic]) -> list[list[Basic]]:
    """The conditions of successive cases, with "x ≤ a", "x ≤ b" spelled out as "x ≤ a", "a < x ≤ b"."""
    spelled = [[condition] for condition in conditions]
    for place in range(1, len(conditions)):
        before, here = conditions[place - 1], conditions[place]
        if all(c.is_Relational and c.rel_op not in ("==", "!=") for c in (before, here)):
            before, here = _rising(before), _rising(here)
            beyond = Rel(before.rhs, before.lhs, "<=" if before.rel_op == "<" else "<", evaluate=False)
            shared = [a for a, b in zip(before.args, here.args, strict=True) if a == b and a.is_Symbol]
            if shared:
                spelled[place] = [beyond, here]
                if len(spelled[place - 1]) == 1:
                    spelled[place - 1] = [before if before.lhs in shared else before.reversed]
    return spelled
