"""`workings check` and `workings prove`."""

import os
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from workings.cli.options import (
    SECONDS,
    AssumeOption,
    Format,
    FormatOption,
    SecondsOption,
    SeedOption,
    StepsOption,
)
from workings.cli.output import counter, note, print_json, print_text
from workings.derivations.errors import InputError
from workings.derivations.studies import STUDIES

if TYPE_CHECKING:
    from workings.verify import Finding
    from workings.verify.documents.review import Review


class CheckFormat(StrEnum):
    """How `check` prints its findings."""

    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def check(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...", help="A study or claim, a .py file, a document, an archive or a folder."
        ),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a known erratum too.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="List every claim of a study, and every step of a document.")
    ] = False,
    try_proofs: Annotated[
        bool, typer.Option("--prove", help="Try to prove a document's steps, and not only to test them.")
    ] = False,
    format: Annotated[
        CheckFormat, typer.Option("--format", case_sensitive=False, help="How to print the findings.")
    ] = CheckFormat.TEXT,
    watch: Annotated[
        bool, typer.Option("--watch", help="Check documents again whenever one is saved.")
    ] = False,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Do not fail on documents that hold no mathematics.")
    ] = False,
    seed: SeedOption = 0,
    seconds: SecondsOption = SECONDS,
) -> None:
    """Check claims, or the equations of a document.

    With no target, it checks every study.
    """
    from workings.typeset import verdicts
    from workings.verify import Verdict
    from workings.verify.checking import check_all
    from workings.verify.targets import sort_targets

    def fails(finding: "Finding") -> bool:
        return not finding.ok or (strict and finding.verdict == Verdict.REFUTED)

    claims, documents = sort_targets(targets or ())
    if watch:
        from workings.cli.watching import watch_documents

        if next(claims, None) or format != CheckFormat.TEXT:
            raise InputError("--watch takes only documents, and prints only text")
        watch_documents(documents, everything=everything, seed=seed, prove=try_proofs)
        return
    findings, review = [], None
    with counter("checking") as tick:
        for finding in check_all(claims, seed=seed, seconds=seconds):
            findings.append(finding)
            tick()
        if documents:
            from workings.verify.documents.check import review_documents

            review = review_documents(documents, seed=seed, prove=try_proofs, tick=tick)
            findings += review.findings
    if format == CheckFormat.JSON:
        _print_reply(findings, review)
    elif format == CheckFormat.GITHUB:
        _annotate(findings, review, fails)
    elif not everything and set(targets or ()) <= set(STUDIES):
        print_text(*verdicts.digest(findings))
    else:
        print_text(*verdicts.listing(findings, everything, review))
    is_empty = review is not None and review.is_empty and not allow_empty
    if is_empty:
        note("error: no mathematics was read; if that is as it should be, add --allow-empty")
    raise typer.Exit(int(is_empty or any(map(fails, findings))))


def _print_reply(findings: "list[Finding]", review: "Review | None") -> None:
    from workings.typeset import facts, verdicts

    steps = [finding for finding in findings if not facts.is_source_fault(finding)]
    reply: dict[str, object] = {"findings": list(map(verdicts.finding_reply, steps))}
    if review:
        keys = ("message", "file", "line", "ok")
        reply["faults"] = [{key: getattr(fault, key) for key in keys} for fault in review.faults]
        reply["displays"] = review.coverage()._asdict()
    print_json(reply | {"summary": facts.tally(steps)})


def _annotate(findings: "list[Finding]", review: "Review | None", fails: "Callable[[Finding], bool]") -> None:
    from workings.typeset import facts, verdicts

    annotations, rest = verdicts.for_github(findings, fails)
    closing = [*([verdicts.coverage(review)] if review else []), facts.summary(findings)]
    print(*annotations, *rest, *closing, sep="\n")
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8") as file:
                file.write(verdicts.job_summary(closing, rest))
        except OSError as error:
            note(f"the job's summary was not written: {path}: {error.strerror}")


def prove(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help='Such as "Sum(k, (k, 1, n)) = n*(n+1)/2".')],
    assume: AssumeOption = None,
    steps: StepsOption = False,
    format: FormatOption = Format.TEXT,
    seed: SeedOption = 0,
    seconds: SecondsOption = SECONDS,
) -> None:
    """Prove or refute one identity or inequality."""
    from workings import verify
    from workings.typeset import verdicts

    finding = verify.prove(claim, assume or (), seed=seed, seconds=seconds)
    if steps:
        finding = verify.explained(finding, seed=seed, seconds=seconds)
    if format == Format.JSON:
        print_json(verdicts.finding_reply(finding))
    else:
        print_text(*verdicts.proof(finding, steps))
    raise typer.Exit(int(not finding.ok))
