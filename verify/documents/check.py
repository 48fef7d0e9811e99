"""Check the documents at some paths."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.tokens import Source
from workings.verify.documents.findings import finding_of, problem_finding
from workings.verify.documents.meaning.judge import Judge, Outcome
from workings.verify.documents.meaning.knowledge import Knowledge
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.settings import Settings, settings_for
from workings.verify.documents.source.files import files_under, is_main, main_of, mains_near
from workings.verify.documents.source.passages import MARKDOWN, Reader
from workings.verify.documents.statements import statements_of
from workings.verify.verdict import Finding


def check_documents(paths: Sequence[str | Path], *, seed: int = 0, prove: bool = False) -> list[Finding]:
    """A finding for each step of each displayed chain, and for each fault in the source.

    A path is a LaTeX or Markdown file, or a folder of them. A file that another includes is checked once,
    as part of that one. With `prove`, steps that pass the numeric test go on to the symbolic methods.
    """
    if seed < 0:
        raise InputError(f"the seed must not be negative, but it is {seed}")
    settings, mains = cache(settings_for), cache(mains_near)
    files = (file for path in paths for file in files_under(Path(path)))
    whole = {file: is_main(file) for file in files if not settings(file.parent).excludes(file)}
    done: set[Path] = set()
    findings: list[Finding] = []
    held: dict[int, Trial] = {}
    for file in sorted(whole, key=lambda file: not whole[file]):
        if file.resolve() in done:
            continue
        chapter = not whole[file] and file.suffix.lower() not in MARKDOWN
        main = main_of(file, mains(file.parent)) if chapter else None
        for finding, outcome in _check(file, main, settings(file.parent), seed, done):
            if prove and isinstance(outcome, Trial):
                held[len(findings)] = outcome
            findings.append(finding)
    if not held:
        return findings
    from workings.verify.documents.proofs import with_proofs  # loads the solvers

    return with_proofs(findings, held, seed)


def _check(
    file: Path, main: Source | None, settings: Settings, seed: int, done: set[Path]
) -> Iterator[tuple[Finding, Outcome | None]]:
    """The findings on one document, but for the files in `done`, to which its own are added."""
    reader = Reader()
    for preamble in [*filter(None, [main]), *settings.preambles()]:
        reader.read_macros(preamble)
    reader.read(file)
    judge = Judge(Knowledge(statements_of(reader.passages, reader.problems)), seed)
    wanted = cache(lambda path: path.resolve() not in done and not settings.excludes(path))
    for problem in dict.fromkeys(reader.problems):
        if wanted(problem.at.source.path):
            yield problem_finding(problem), None
    for step in judge.steps():
        if wanted(step.statement.passage.opener.source.path):
            with np.errstate(all="ignore"):
                outcome = judge.outcome(step)
                finding = finding_of(step, outcome)
            yield finding, outcome
    done |= reader.files | {problem.at.source.path.resolve() for problem in reader.problems}
