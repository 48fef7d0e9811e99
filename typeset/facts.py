"""What is said about findings: the same in a terminal, in the errata and in the report."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sympy import Basic

from workings.derivations.printing.boxes import Box
from workings.derivations.printing.formulas import Style
from workings.typeset.statements import gathered
from workings.verify.verdict import Finding, Verdict

HOLDS = (Verdict.PROVED, Verdict.TESTED)
Fact = tuple[str, str | Box]  # a label, and text or a formula


def is_from_document(finding: Finding) -> bool:
    """Whether the finding is on a step of a document, of which there may be thousands."""
    return finding.name == f"{finding.file}:{finding.line}"


def is_source_fault(finding: Finding) -> bool:
    """Whether the finding reports a part of a document that could not be read at all."""
    return finding.method == "reading"


def needs_attention(finding: Finding) -> bool:
    """Whether the finding is shown in full."""
    return finding.verdict == Verdict.REFUTED or not finding.ok or is_source_fault(finding)


def standing(finding: Finding) -> str:
    """The verdict, and whether a refutation was expected."""
    is_known = finding.correction is not None and finding.ok
    return f"{finding.verdict}, a known erratum" if is_known else str(finding.verdict)


def facts(finding: Finding, *, flat: bool = False, decimal_comma: bool = False) -> Iterator[Fact]:
    """What was printed against what was derived, the witness, the cause and the correction."""

    def box(formula: Basic | Sequence[Basic], as_written: bool = True) -> Box:
        return Style(as_written, None, decimal_comma).box(formula, flat or isinstance(formula, tuple))

    is_compared = finding.printed is not None and finding.derived is not None
    if is_compared:
        yield "printed", box(finding.printed)
        yield "derived", box(finding.derived, as_written=False)
    elif finding.statement is not None:
        yield "claim", box(finding.statement)
    if finding.conditions:
        yield "for", box(gathered(finding.conditions))
    if finding.note:
        yield "note", finding.note
    yield "witness" if finding.witness else str(finding.verdict), finding.message
    if (cause := finding.cause) and cause.description not in finding.message:
        yield "cause", f"{cause.description} (then {cause.verdict})"
    if (fixed := finding.correction) is None:
        return
    formula = fixed.printed if is_compared and fixed.derived == finding.derived else fixed.statement
    said = [] if formula is None else [("corrected", box(formula))]
    words = [fixed.title] * (fixed.title not in ("", finding.title)) + [fixed.note] * bool(fixed.note)
    if added := tuple(c for c in fixed.conditions if c not in finding.conditions):
        said.append(("provided", box(gathered(added))))
    yield from said
    yield "" if said else "corrected", "; ".join([*words, f"{fixed.verdict}: {fixed.message}"])


def counted(number: int, noun: str) -> str:
    """A count with its noun, such as "3 claims"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(findings: Sequence[Finding]) -> dict[Verdict, int]:
    """How many findings have each verdict."""
    counts = Counter(finding.verdict for finding in findings)
    return {verdict: counts[verdict] for verdict in Verdict}


def summary(findings: Sequence[Finding]) -> str:
    """One sentence that counts each verdict, so that silence is never taken for approval."""
    steps = sum(map(is_from_document, findings))
    kinds = [counted(n, noun) for n, noun in ((len(findings) - steps, "claim"), (steps, "step")) if n]
    counts = {verdict: f"{number:,} {verdict}" for verdict, number in tally(findings).items()}
    if known := sum(f.verdict == Verdict.REFUTED and f.ok and f.correction is not None for f in findings):
        counts[Verdict.REFUTED] += f" ({known} known)"
    if not findings:
        return "Nothing was checked: no claim or displayed step was found."
    is_empty = not any(finding.verdict in (*HOLDS, Verdict.REFUTED) for finding in findings)
    return f"{' and '.join(kinds)}: {', '.join(counts.values())}." + " Nothing was checked." * is_empty
