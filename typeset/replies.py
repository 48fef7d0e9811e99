"""Results, laws and steps for JSON, in which a formula is text that SymPy can read."""

from collections.abc import Sequence

from workings.derivations.laws.law import Law
from workings.derivations.printing import latex, source
from workings.derivations.results import Result, Table
from workings.derivations.steps import Step
from workings.typeset.statements import conditions_of, step_formula
from workings.typeset.tex import Page


def steps_reply(steps: Sequence[Step]) -> list[dict[str, object]]:
    """Steps, each with its reason and its side conditions."""
    return [
        {
            "reason": step.reason,
            "lhs": source(step.lhs),
            "relation": step.relation,
            "rhs": source(step.rhs),
            "conditions": [source(condition) for condition in step.conditions],
            "latex": latex(step_formula(step)),
        }
        for step in steps
    ]


def law_reply(law: Law) -> dict[str, object]:
    """The pieces of a law's density, and its point masses."""

    def written(part: object, *keys: str) -> dict[str, str]:
        return {key: source(value) for key in keys if (value := getattr(part, key)) is not None}

    return {
        "variable": source(law.variable),
        "density": [written(piece, "lower", "upper", "formula") for piece in law.pieces],
        "atoms": [written(atom, "at", "mass", "index", "lower", "upper") for atom in law.atoms],
    }


def result_reply(name: str, result: Result) -> dict[str, object]:
    """A result. The formula of a law is its density, and that of a table the list of its rows."""
    reply: dict[str, object] = {"name": name, "title": result.title}
    if isinstance(table := result.formula, Table):
        rows = [[repr(c) if isinstance(c, str) else source(c) for c in row] for row in table.rows]
        return reply | {
            "formula": "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]",
            "latex": Page().table(table),
        }
    formula = result.formula.density if isinstance(result.formula, Law) else result.formula
    conditions = conditions_of(result.assumptions, [formula])
    reply |= {
        "formula": source(formula),
        "latex": latex(formula),
        "conditions": list(map(source, conditions)),
    }
    return reply | (law_reply(result.formula) if isinstance(result.formula, Law) else {})
