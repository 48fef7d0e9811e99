"""The audit as one HTML file that needs nothing else."""

import base64
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from jinja2 import Environment, PackageLoader, StrictUndefined

from workings.derivations.printing import significant, text
from workings.derivations.printing.digits import numeral_text
from workings.derivations.printing.formulas import Style
from workings.derivations.results import Table
from workings.derivations.steps import Step
from workings.typeset import facts, statements, verdicts
from workings.typeset.columns import is_numeric
from workings.typeset.contents import Contents, Entry
from workings.typeset.figures import rendered
from workings.typeset.files import stamped
from workings.typeset.mathml import mathml
from workings.typeset.values import constant, described, point_of
from workings.verify.verdict import Verdict


def _value(entry: Entry) -> str:
    """A sentence on a result's value at the author's values, if that says more than its formula."""
    point = point_of(entry.result, {})
    if (value := constant(entry.result.formula, point)) is None:
        return ""
    numeral = numeral_text(significant(value))
    opening = f"At {described(point)}, this" if point else "This"
    return "" if numeral == text(entry.result.formula) else f"{opening} is {numeral}."


def _numeric_columns(table: Table) -> list[bool]:
    columns = zip(table.header, *table.rows, strict=True)
    return [is_numeric(c if isinstance(c, str) else text(c) for c in column[1:]) for column in columns]


def _derivation(contents: Contents, name: str, shown: dict[str, Sequence[Step]]) -> dict[str, object]:
    """What the page says about one result."""
    entry = contents.entries[name]
    result, statement = entry.result, statements.statement_of(entry.result)
    steps, earlier = statements.new_steps(statements.steps_of(result), shown)
    shown[name] = statements.steps_of(result)
    return {
        "name": name,
        "title": result.title,
        "finding": entry.finding,
        "statement": statement,
        "table": result.formula if isinstance(result.formula, Table) else None,
        "value": _value(entry),
        "moments": [(statements.statement_of(m.result), _value(m)) for m in contents.moments(name).values()],
        "earlier": earlier,
        "steps": statements.step_lines(steps, statement),
    }


def report_page(targets: Sequence[Contents]) -> bytes:
    """The discrepancies, then each document's reading view, the derivations, the figures and the rest."""
    findings = [finding for contents in targets for finding in contents.findings]
    failed = [finding for contents in targets for finding in contents.checks if not finding.ok]
    entries = {name: c for c in targets for name, entry in c.sections.items() if not entry.is_claim}
    figures = {name: figure for contents in targets for name, figure in contents.figures.items()}
    discrepancies = [finding for finding in (*failed, *findings) if facts.needs_attention(finding)]
    reviews = [contents.review for contents in targets if contents.review]
    steps = [finding for review in reviews for formula in review.formulas for _, finding in formula.steps]
    anchors = {id(finding): number for number, finding in enumerate(steps, 1)}
    shown: dict[str, Sequence[Step]] = {}
    derivations, drawn = rendered(
        figures, "svg", lambda: [_derivation(contents, name, shown) for name, contents in entries.items()]
    )

    pages = Environment(
        loader=PackageLoader("workings.typeset"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    page = pages.get_template("report.html").render(
        title=", ".join(contents.name for contents in targets),
        summary=facts.summary(findings) if findings or not entries else "",
        verdicts=list(Verdict),
        tally=facts.tally([*findings, *failed, *(c.entries[name].finding for name, c in entries.items())]),
        discrepancies=facts.heaviest_first(f for f in discrepancies if not facts.is_source_fault(f)),
        derivations=derivations,
        others=[
            finding
            for finding in findings
            if not facts.needs_attention(finding) and id(finding) not in anchors
        ],
        reviews=reviews,
        reading=import_module("workings.typeset.reading") if reviews else None,  # loads the document checker
        anchors=anchors,
        id=id,
        coverage=verdicts.coverage,
        nearby=verdicts.nearby,
        figures=figures,
        images={name: base64.b64encode(svg).decode() for name, svg in drawn.items()},
        derived=entries,
        mathml=mathml,
        style=Style(),
        as_written=Style(as_written=True),
        in_a_row=partial(statements.in_a_row, style=Style()),
        gathered=statements.gathered,
        proof_of=lambda f: statements.step_lines(f.steps, statements.Statement(conditions=f.conditions)),
        facts=facts,
        described=described,
        numeric_columns=_numeric_columns,
        excerpt=verdicts.excerpt,
        place_of=verdicts.place_of,
    )
    return stamped(page, "<!-- {} -->")
