"""Check the documents at some paths."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from workings.derivations.errors import InputError
from workings.verify.documents.findings import finding_of, problem_finding
from workings.verify.documents.grammar.statements import statements_of
from workings.verify.documents.meaning.context import Context
from workings.verify.documents.meaning.judge import Judge, Outcome
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.settings import Settings, settings_for
from workings.verify.documents.source.passages import MARKDOWN, Reader
from workings.verify.documents.source.tokens import load
from workings.verify.verdict import Finding

SUFFIXES = (".tex", ".ltx", *MARKDOWN)
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "venv")


def check_documents(paths: Sequence[str | Path], *, seed: int = 0, prove: bool = False) -> list[Finding]:
    """A finding for each step of each displayed chain, and for each fault in the source.

    A path is a LaTeX or Markdown file, or a folder of them. A file that another includes is checked once,
    as part of that one. With `prove`, steps that pass the numeric test go on to the symbolic methods.
    """
    if seed < 0:
        raise InputError(f"the seed must not be negative, but it is {seed}")
    settings = cache(settings_for)
    files = [file for path in map(Path, paths) for file in _files(path)]
    files = [file for file in files if not settings(file.parent).excludes(file)]
    done: set[Path] = set()
    findings: list[Finding] = []
    held: dict[int, Trial] = {}
    for file in sorted(files, key=lambda file: not _is_main(file)):
        if file.resolve() in done:
            continue
        for finding, outcome in _check(file, settings(file.parent), seed, done):
            if prove and isinstance(outcome, Trial):
                held[len(findings)] = outcome
            findings.append(finding)
    if not held:
        return findings
    from workings.verify.documents.proofs import with_proofs  # loads the solvers

    return with_proofs(findings, held, seed)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"{path} is no LaTeX or Markdown file: its name must end in {', '.join(SUFFIXES)}"
            )
        return [path]
    found = []
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in _NOT_THE_AUTHORS)
        files = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        found += [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file()]
    if not found:
        raise InputError(f"{path} holds no LaTeX or Markdown file")
    return found


def _is_main(file: Path) -> bool:
    text = "" if file.suffix.lower() in MARKDOWN else load(file).text
    return "\\begin{document}" in text and "]{subfiles}" not in text


def _check(
    file: Path, settings: Settings, seed: int, done: set[Path]
) -> Iterator[tuple[Finding, Outcome | None]]:
    reader = Reader()
    for preamble in settings.preambles():
        reader.read_macros(preamble)
    reader.read(file)
    judge = Judge(Context(statements_of(reader.passages, reader.problems)), seed)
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
    done |= reader.files | {settings.path}
