"""Relations as an author writes them: an interval is one chain, not a conjunction."""

from collections.abc import Sequence

from sympy import Basic, Rel

from workings.derivations.printing.boxes import Word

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
        while pair := next(
            ((a, b) for a in groups for b in groups if a is not b and _links(a[-1], b[0])), None
        ):
            first, second = pair
            first[:] = map(_rising, first + second)
            groups = [group for group in groups if group is not second]
    return groups


def _links(first: Basic, second: Basic) -> bool:
    if not (first.is_Relational and second.is_Relational) or "!=" in (first.rel_op, second.rel_op):
        return False
    shared = _rising(first).rhs
    alike = (first.rel_op == "==") == (second.rel_op == "==")
    return alike and shared == _rising(second).lhs and not shared.is_number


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
