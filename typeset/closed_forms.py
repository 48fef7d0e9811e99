"""What `workings derive` prints for a closed form."""

from collections.abc import Iterator

import numpy as np
from rich.text import Text
from sympy import Tuple, sympify

from workings.derivations.formulas.shorthands import longhand
from workings.derivations.formulas.terms import Block, built
from workings.derivations.printing import latex, source, text
from workings.derivations.printing.formulas import Style
from workings.derivations.printing.spelling import in_letters
from workings.typeset.replies import steps_reply
from workings.typeset.statements import Line, Statement, gathered
from workings.typeset.terminal import Terminal
from workings.typeset.verdicts import verdict_line
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.answers.propagation import DRAWS, Propagation

_EARNED_DIGITS = 10


def closed_form_lines(found: ClosedForm, steps: bool, digits: int) -> Iterator[Text]:
    """For a terminal."""
    terminal = Terminal()
    line = Line(found.expression if found.formula == found.expression else found.equation)
    yield from list(terminal.lines([line]))[1:]
    if found.conditions or found.value is not None:
        yield Text()
    if found.conditions:
        yield from terminal.fact("for", Style().box(gathered(found.conditions), flat=True))
    if found.value is not None:
        rows = np.array(found.value, ndmin=1).reshape(len(np.atleast_1d(found.value)), -1)
        number = (
            Block(*(Tuple(*map(sympify, row)) for row in rows)) if rows.size > 1 else sympify(found.value)
        )
        yield from terminal.fact("value", text(number, digits=min(digits, _EARNED_DIGITS)))
    if steps:
        yield from terminal.steps(found.steps, Statement((line,), (), found.conditions))
    yield Text()
    yield from verdict_line(terminal, found.verdict, found.message)


def closed_form_reply(found: ClosedForm, steps: bool) -> dict[str, object]:
    """For JSON. Names are spelled as `--set` takes them."""
    formula, *conditions = map(source, in_letters(built(Tuple, longhand(found.formula), *found.conditions)))
    reply: dict[str, object] = {
        "verdict": found.verdict,
        "message": found.message,
        "formula": formula,
        "latex": latex(found.equation.args[1]),
        "conditions": conditions,
    }
    if not found.missing:
        value = np.array(found.value)
        reply["value"] = {"re": value.real, "im": value.imag} if np.iscomplexobj(value) else found.value
    return reply | ({"steps": steps_reply(found.steps)} if steps else {})


def propagation_lines(found: Propagation, steps: bool, digits: int) -> Iterator[Text]:
    """The first-order mean and covariance, and then the sample."""
    yield Text("To first order in the errors of the inputs:")
    for part in (found.mean, found.covariance):
        yield Text()
        yield from closed_form_lines(part, steps, digits)
    yield Text()
    yield Text(f"In {DRAWS:,} draws:" if found.sampled else "Set every parameter to compare with a sample.")
    yield from (Text(f"  {remark}") for remark in found.remarks)


def propagation_reply(found: Propagation, steps: bool) -> dict[str, object]:
    """For JSON."""
    sampled = found.sampled and {key: np.asarray(x).tolist() for key, x in found.sampled._asdict().items()}
    parts = {"mean": found.mean, "covariance": found.covariance}
    return {**{key: closed_form_reply(part, steps) for key, part in parts.items()}, "sampled": sampled}
