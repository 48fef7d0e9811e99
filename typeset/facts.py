"""What is said about findings: the same in a terminal, in the errata and in the report."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from sympy import Basic, Eq, Symbol, srepr
from sympy.core.function import AppliedUndef

from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.printing import text
from workings.derivations.printing.boxes import Box
from workings.derivations.printing.digits import numeral_text
from workings.derivations.printing.formulas import Style
from workings.typeset.statements import conditions_of, equation, gathered
from workings.verify.verdict import Finding, Verdict, Weight

HOLDS = (Verdict.PROVED, Verdict.TESTED)
HEADINGS = {
    None: "Errata",
    Weight.CONCLUSION: "Errata that change a conclusion",
    Weight.FORMULA: "Slips in a formula",
    Weight.SMALL: "Small errata",
}
_IN_PRINT = {
    Verdict.PROVED: "This is proved.",
    Verdict.TESTED: "This is confirmed numerically.",
    Verdict.ASSUMED: "This is taken as given.",
    Verdict.REFUTED: "This is refuted in its turn.",
    Verdict.UNDECIDED: "This cannot be checked.",
}
_LONG_CONSTANT, _LONG_CAUSE = 24, 110  # characters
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


def heaviest_first(findings: Iterable[Finding]) -> list[Finding]:
    """Whatever fails a run, then the errata by weight. One that was not weighed may matter most."""
    return sorted(findings, key=lambda finding: (finding.ok, [None, *Weight].index(finding.weight)))


def symbols_in(finding: Finding) -> list[Symbol]:
    """The symbols of a finding's formulas and conditions. Of two with one name, the claim's own counts."""
    formulas = [finding.derived, *finding.conditions, finding.printed, finding.statement]
    found = (
        s for formula in formulas if formula is not None for s in sorted(formula.free_symbols, key=srepr)
    )
    return sorted({symbol.name: symbol for symbol in found}.values(), key=str)


def sides_of(finding: Finding) -> tuple[Basic | None, Basic | None]:
    """What a claim is about, and what it says of that. Any but an equation is all on the right."""
    formula = finding.printed if finding.statement is None else finding.statement
    if isinstance(formula, Eq):  # a claim about a mean has the printed form first
        is_reversed = finding.printed is not None and isinstance(formula.rhs, AppliedUndef)
        return (formula.rhs, formula.lhs) if is_reversed else (formula.lhs, formula.rhs)
    return finding.derived if isinstance(
        formula, Decimal
    ) and finding.verdict == Verdict.PROVED else None, formula


def stated(finding: Finding) -> Basic | None:
    """A claim as one formula, if it has one."""
    left, right = sides_of(finding)
    return None if right is None else equation(left, right)


def is_long_constant(formula: Basic) -> bool:
    """Whether the formula is a number whose exact form would tell a reader less than its digits do."""
    return not formula.free_symbols and len(text(formula)) > _LONG_CONSTANT


def mentioned(finding: Finding) -> list[Symbol]:
    """The symbols that a finding's text may mention."""
    named = [Symbol(name) for name in (finding.witness.point if finding.witness else ())]
    return (
        named + symbols_in(finding) + ([] if finding.correction is None else symbols_in(finding.correction))
    )


def all_conditions(finding: Finding) -> tuple[Basic, ...]:
    """A finding's conditions, with those that its symbols carry, such as being an integer."""
    symbols = symbols_in(finding)
    return conditions_of(Assumptions({s.name: s for s in symbols}, finding.conditions), symbols)


def as_in_print(message: str) -> str:
    """The message with numerals such as -3.2e-4, and signs such as <=, written as in print."""

    def typeset(found: re.Match[str]) -> str:
        return numeral_text(found[0].replace("10^", "1e")).removeprefix("1×" * found[0].startswith("10^"))

    message = message.replace(" >=", " ≥").replace(" <=", " ≤")
    return re.sub(r"(?<![\w.)/^-])(10\^-?\d+|-?\d+(\.\d+)?e[-+]?\d+|-\d+(\.\d+)?)(?!\w)", typeset, message)


def facts(finding: Finding, *, flat: bool = False, style: Style | None = None) -> Iterator[Fact]:
    """What was printed against what was derived, the witness, the cause and the correction.

    A `flat` account is for a terminal, where numbers stay as they are typed, ready to paste.
    """
    for label, content in _facts(finding, flat, style or Style()):
        yield label, as_in_print(content) if isinstance(content, str) and not flat else content


def _closed(sentence: str) -> str:
    return sentence if sentence.endswith((".", "?", "!")) else f"{sentence}."


def _facts(finding: Finding, flat: bool, style: Style) -> Iterator[Fact]:
    def box(formula: Basic | Sequence[Basic], as_written: bool = True) -> Box:
        return replace(style, as_written=as_written, digits=None).box(
            formula, flat or isinstance(formula, tuple)
        )

    yield from _claimed(finding, box)
    if conditions := all_conditions(finding):
        yield "for", box(gathered(conditions))
    yield from (("" if place else "read as", line) for place, line in enumerate(finding.read_as))
    if finding.note:
        yield "note", _closed(finding.note)
    yield "witness" if finding.witness else str(finding.verdict), _message(finding)
    yield from _cause(finding, box)
    if (fixed := finding.correction) is not None:
        # A reader of a page needs the verdict, and not the machinery behind it.
        verdict = verdict_in_words(fixed) if flat or not fixed.ok else _IN_PRINT[fixed.verdict]
        yield from _corrected(finding, fixed, box, verdict)
    for place, other in enumerate(finding.recurrences):
        where = ": ".join(filter(None, (other.source, other.title)))
        yield "" if place else "recurs in", where or other.message


def _is_compared(finding: Finding) -> bool:
    return finding.printed is not None and finding.derived is not None


def _claimed(finding: Finding, box: Callable[..., Box]) -> Iterator[Fact]:
    if _is_compared(finding):
        yield "printed" if finding.quoted else "implied", box(finding.printed)
        if finding.witness and is_long_constant(finding.derived):
            yield "derived", finding.witness.right
        else:
            yield "derived", box(finding.derived, as_written=False)
    elif finding.statement is not None:
        yield "claim", box(finding.statement)


def _message(finding: Finding) -> str:
    if not _is_compared(finding):
        return finding.message
    left = f"the {'printed' if finding.quoted else 'implied'} form is"
    message = finding.message.replace("the left side is", left, 1)
    return message.replace("the right side is", "the derived one is", 1)


def _cause(finding: Finding, box: Callable[..., Box]) -> Iterator[Fact]:
    if (cause := finding.cause) and cause.description not in finding.message:
        # A long edit reads better as a formula, which a correction gives anyway.
        is_long = len(cause.description) > _LONG_CAUSE and cause.statement is not None
        edit = cause.description.partition(": ")[0] if is_long else cause.description
        yield "cause", f"{edit} (then {cause.verdict})"
        if is_long and finding.correction is None:
            yield "", box(cause.statement)


def _corrected(finding: Finding, fixed: Finding, box: Callable[..., Box], verdict: str) -> Iterator[Fact]:
    formula = fixed.printed if _is_compared(finding) and fixed.derived == finding.derived else fixed.statement
    remarks = [fixed.title] * (fixed.title not in ("", finding.title)) + [fixed.note] * bool(fixed.note)
    said: list[str | Box] = [" ".join(map(_closed, remarks))] * bool(remarks)
    said += [] if formula is None else [box(formula)]
    label = "proposed" if fixed.verdict in (Verdict.REFUTED, Verdict.UNDECIDED) else "corrected"
    yield from zip((label, ""), said, strict=False)
    if added := tuple(c for c in all_conditions(fixed) if c not in all_conditions(finding)):
        yield "provided", box(gathered(added))
    yield "" if said else label, verdict


def verdict_in_words(finding: Finding) -> str:
    """Such as "proved by algebra"."""
    return f"{finding.verdict}{'' if finding.message.startswith('by ') else ':'} {finding.message}"


def counted(number: int, noun: str) -> str:
    """A count with its noun, such as "3 claims"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(findings: Sequence[Finding]) -> dict[Verdict, int]:
    """How many findings have each verdict."""
    counts = Counter(finding.verdict for finding in findings)
    return {verdict: counts[verdict] for verdict in Verdict}


def summary(findings: Sequence[Finding]) -> str:
    """One sentence that counts each verdict, so that silence is never taken for approval."""
    findings = [finding for finding in findings if not is_source_fault(finding)]
    steps = sum(map(is_from_document, findings))
    kinds = [counted(n, noun) for n, noun in ((len(findings) - steps, "claim"), (steps, "step")) if n]
    counts = {verdict: f"{number:,} {verdict}" for verdict, number in tally(findings).items()}
    if known := sum(f.verdict == Verdict.REFUTED and f.ok and f.correction is not None for f in findings):
        counts[Verdict.REFUTED] += f" ({known} known)"
    if not findings:
        return "Nothing was checked: no claim or displayed step was found."
    is_empty = not any(finding.verdict in (*HOLDS, Verdict.REFUTED) for finding in findings)
    return f"{' and '.join(kinds)}: {', '.join(counts.values())}." + " Nothing was checked." * is_empty
