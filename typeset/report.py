"""The audit as one HTML file that needs nothing else."""

import base64
from collections.abc import Sequence
from functools import partial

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


def _derivation(name: str, entry: Entry, shown: dict[str, Sequence[Step]]) -> dict[str, object]:
    """What the page says about one result."""
    result = entry.result
    statement, point = statements.statement_of(result), point_of(result, {})
    steps, earlier = statements.new_steps(statements.steps_of(result), shown)
    shown[name] = statements.steps_of(result)
    value = constant(result.formula, point)
    table = result.formula if isinstance(result.formula, Table) else None
    columns = zip(*table.rows, strict=True) if table else ()
    return {
        "name": name,
        "title": result.title,
        "finding": entry.finding,
        "statement": statement,
        "table": table,
        "numeric": [is_numeric(c if isinstance(c, str) else text(c) for c in column) for column in columns],
        "value": None if value is None else numeral_text(significant(value)),
        "point": described(point),
        "earlier": earlier,
        "steps": statements.step_lines(steps, statement),
    }


def report_page(targets: Sequence[Contents]) -> bytes:
    """The page: the discrepancies, then the derivations, the figures and every other finding."""
    findings = [finding for contents in targets for finding in contents.findings]
    failed = [finding for contents in targets for finding in contents.checks if not finding.ok]
    entries = {n: e for contents in targets for n, e in contents.entries.items() if not e.is_claim}
    figures = {name: figure for contents in targets for name, figure in contents.figures.items()}
    discrepancies = [finding for finding in (*failed, *findings) if facts.needs_attention(finding)]
    shown: dict[str, Sequence[Step]] = {}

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
        tally=facts.tally([*findings, *failed, *(entry.finding for entry in entries.values())]),
        discrepancies=sorted(discrepancies, key=lambda finding: finding.ok),
        derivations=[_derivation(name, entry, shown) for name, entry in entries.items()],
        others=[finding for finding in findings if not facts.needs_attention(finding)],
        figures=figures,
        images={name: base64.b64encode(svg).decode() for name, svg in rendered(figures, "svg").items()},
        derived=entries,
        mathml=mathml,
        style=Style(),
        as_written=Style(as_written=True),
        in_a_row=partial(statements.in_a_row, style=Style()),
        gathered=statements.gathered,
        proof_of=lambda f: statements.step_lines(f.steps, statements.Statement(conditions=f.conditions)),
        facts=facts,
        excerpt=verdicts.excerpt,
        place_of=verdicts.place_of,
    )
    return stamped(page, "<!-- {} -->")
