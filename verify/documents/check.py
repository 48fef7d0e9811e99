"""Check the documents at some paths, on all cores."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import chain, islice, tee
from pathlib import Path

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.tokens import SourceFault
from workings.numeric.processes import can_fork
from workings.numeric.worker import Stopped, cores, each
from workings.verify.documents.findings import problem_finding
from workings.verify.documents.portions import Document, Judged, Portion, judged, portions_of, prepared
from workings.verify.documents.review import Review, ShownFormula
from workings.verify.documents.settings import settings_for
from workings.verify.documents.source.archives import ARCHIVES, open_archive
from workings.verify.documents.source.files import MARKDOWN, Files, files_under, is_main, main_of, mains_near
from workings.verify.documents.source.passages import Placement
from workings.verify.verdict import Finding

SECONDS = 600  # for one portion. Work is counted, so this is only the last guard


def check_documents(paths: Sequence[str | Path], *, seed: int = 0, prove: bool = False) -> list[Finding]:
    """A finding for each step of each displayed chain, and for each fault in the source.

    A path is a LaTeX or Markdown file, a notebook, an archive, or a folder. A file that another includes is
    checked once, as part of that one. With `prove`, steps that pass the numeric test go on to the symbolic
    methods.
    """
    return review_documents(paths, seed=seed, prove=prove).findings


def review_documents(
    paths: Sequence[str | Path],
    *,
    seed: int = 0,
    prove: bool = False,
    tick: Callable[[], None] = lambda: None,
) -> Review:
    """The same findings, with the displays that they belong to. `tick` is called as the work goes on."""
    if seed < 0:
        raise InputError(f"the seed must not be negative, but it is {seed}")
    review = Review()
    portions = (
        part for document in documents_at(paths, review.files) for part in portions_of(document, seed)
    )
    with closing(_judged(portions, prove)) as results:
        for portion, result in results:
            _add(review, portion, result)
            for _ in range(len(result.steps) or 1):
                tick()
    return review


def review_edit(file: Path, main: Path, lines: Collection[int], *, seed: int = 0) -> Review:
    """A quick look at some lines of one file, which sees only the preamble and the formulas near them."""
    files, review = Files(), Review()
    is_chapter = file != main.resolve() and main.suffix.lower() not in MARKDOWN
    preambles = [files.load(main)] * is_chapter + settings_for(main.parent).preambles()
    for portion in portions_of(Document(file, files, preambles, edited=frozenset(lines)), seed):
        _add(review, portion, judged(portion))
    return review


def documents_at(paths: Sequence[str | Path], done: dict[Path, Path]) -> Iterator[Document]:
    """Whole documents first, and then the files that none of them includes. Each adds its files to `done`."""
    settings, mains = cache(settings_for), cache(mains_near)
    found: dict[Path, tuple[Files, Path]] = {}  # each file, with where it is read from and its folder on disk
    for path in map(Path, paths):
        if path.suffix.lower() in ARCHIVES and not path.is_dir():
            files, inside = open_archive(path)
            found |= dict.fromkeys(inside, (files, path.parent))
        else:
            found |= {file: (Files(), file.parent) for file in files_under(path)}
    whole = {
        file: is_main(file, files) for file, (files, at) in found.items() if not settings(at).excludes(file)
    }
    for file in sorted(whole, key=lambda file: not whole[file]):
        files, folder = found.pop(file)
        if file.resolve() in done:
            continue
        is_chapter = not whole[file] and file.suffix.lower() not in MARKDOWN and files.on_disk
        main = main_of(file, mains(folder), files) if is_chapter else None
        document = Document(file, files, [*filter(None, [main]), *settings(folder).preambles()])
        reader = document.read()
        seen = reader.files | {problem.at.source.path.resolve() for problem in reader.problems}
        yield replace(
            document, ignored=frozenset(p for p in seen if p in done or settings(folder).excludes(p))
        )
        done |= dict.fromkeys(seen - done.keys(), main.path if main else file)


def _judged(portions: Iterator[Portion], prove: bool) -> Generator[tuple[Portion, Judged], None, None]:
    first = list(islice(portions, 2))
    portions = chain(first, portions)
    if len(first) < 2 or cores() == 1 or prove:  # proofs have workers of their own
        yield from ((portion, judged(portion, prove)) for portion in portions)
        return
    if can_fork() and first[0].document is first[1].document:
        prepared(first[0].document)  # once, for all the workers to inherit
    portions, sent = tee(portions)
    with closing(each(judged, sent, seconds=SECONDS)) as results:
        for result, portion in zip(results, portions, strict=False):
            if isinstance(result, Stopped):
                openers = [passage.opener for passage in portion.passages[:1]]
                message = f"{len(portion.places)} formulas from here on were not checked: {result}"
                yield (
                    portion,
                    Judged([SourceFault(message, opener, lost=True) for opener in openers], set(), []),
                )
            else:
                yield portion, result


def _add(review: Review, portion: Portion, result: Judged) -> None:
    for problem in dict.fromkeys([*portion.problems, *result.problems]):
        review.findings.append(replace(problem_finding(problem), ok=not problem.lost))
    review.findings += [finding for _, _, finding in result.steps]
    formulas = {
        place: ShownFormula(passage, place in result.read, [])
        for place, passage in zip(portion.places, portion.passages, strict=True)
    }
    for place, line, finding in result.steps:
        formulas[place].steps.append((line, finding))
    review.formulas += [ShownFormula(passage, False, []) for passage in portion.unclosed]
    review.formulas += [it for it in formulas.values() if it.steps or it.passage.kind is Placement.DISPLAY]
