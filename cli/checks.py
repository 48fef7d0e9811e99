"""`workings check` and `workings prove`."""

from enum import StrEnum
from typing import Annotated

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
from workings.cli.output import counter, print_json, print_text
from workings.derivations.studies import STUDIES


class CheckFormat(StrEnum):
    """How `check` prints its findings."""

    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def check(
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TARGET]...", help="A study or claim, a .py, .tex or .md file, or a folder."),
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
    seed: SeedOption = 0,
    seconds: SecondsOption = SECONDS,
) -> None:
    """Check claims, or the equations of a document.

    With no target, it checks every study.
    """
    from workings.typeset import facts, verdicts
    from workings.verify import Finding, Verdict, check_targets

    def fails(finding: Finding) -> bool:
        return not finding.ok or (strict and finding.verdict == Verdict.REFUTED)

    findings = []
    with counter("checking") as tick:
        for finding in check_targets(targets or (), seed=seed, seconds=seconds, prove=try_proofs):
            findings.append(finding)
            tick()
    if format == CheckFormat.JSON:
        print_json(
            {"findings": list(map(verdicts.finding_reply, findings)), "summary": facts.tally(findings)}
        )
    elif format == CheckFormat.GITHUB:
        notes = [verdicts.annotation(f, fails(f)) for f in findings if facts.needs_attention(f)]
        print(*notes, facts.summary(findings), sep="\n")
    elif not everything and set(targets or ()) <= set(STUDIES):
        print_text(*verdicts.digest(findings))
    else:
        print_text(*verdicts.listing(findings, everything))
    raise typer.Exit(int(any(map(fails, findings))))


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
    if format == Format.JSON:
        print_json(verdicts.finding_reply(finding))
    else:
        print_text(*verdicts.proof(finding, steps))
    raise typer.Exit(int(not finding.ok))
