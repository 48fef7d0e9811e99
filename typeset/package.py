"""The files of `workings latex`: one package that gives everything by name, figures, and appendices."""

import decimal
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import chain, count
from pathlib import Path

from sympy import Float, Symbol

from workings.derivations.errors import InputError
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.laws.law import Law
from workings.derivations.printing import escape, significant
from workings.derivations.printing.formulas import Style
from workings.derivations.printing.names import to_ascii
from workings.derivations.printing.tex import tex
from workings.derivations.results import Table
from workings.typeset.appendix import appendix, errata, key_of, label_of
from workings.typeset.contents import Contents, Entry
from workings.typeset.facts import as_in_print
from workings.typeset.figures import rendered
from workings.typeset.files import is_current, require_ours, stamped, write
from workings.typeset.prose import prose, symbols_of
from workings.typeset.statements import statement_of, step_lines, steps_of, whole_line
from workings.typeset.tex import Page
from workings.typeset.values import constant, point_of

MOST_DIGITS = 15


def _number(page: Page, entry: Entry) -> str | None:
    """The value by default, and then at each count of digits, for TeX to choose from."""
    result = entry.result
    value = constant(result.formula, point_of(result, {}))
    default = None if value is None else significant(value, page.style.digits or 4)
    if isinstance(printed := result.formula, Decimal):
        # Only the quantity that was rounded can give more digits than were printed.
        default, places = printed.digits, len(decimal.Decimal(printed.digits).as_tuple().digits)
        value = constant(result.symbol, {}) or Float(printed.digits, places)
    if value is None or default is None:
        return None
    if value.is_Integer:  # which is whole by default, and is rounded only on request
        value = Float(value, len(str(abs(value))))
    *numerals, last = map(
        page.numeral, (default, *(significant(value, n) for n in range(1, MOST_DIGITS + 1)))
    )
    while len(numerals) > 1 and numerals[-1] == last:
        numerals.pop()
    return "\\ifcase\\wkdigits\\relax " + "\\or ".join(numerals) + f"\\else {last}\\fi"


def _parts(page: Page, name: str, entry: Entry, symbols: set[Symbol]) -> Iterator[tuple[str, str | None]]:
    """Each thing that can be asked for under one name."""
    result, statement = entry.result, statement_of(entry.result, entry.provisos)
    own = replace(page, style=replace(page.style, as_written=entry.is_claim))
    yield "title", prose(result.title, symbols_of(result) if entry.is_claim else symbols) or escape(name)
    yield "conditions", own.listed(statement.conditions)
    if steps := steps_of(result):
        yield "derivation", own.derivation(step_lines(steps, statement), symbols_of(result))
    if isinstance(result.formula, Table):
        yield "table", page.table(result.formula)
        return
    whole = replace(whole_line(result), conditions=entry.provisos or whole_line(result).conditions)
    yield "inline", tex(whole.box(own.style, flat=True))
    side = whole.formula.rhs if isinstance(result.formula, Law) else result.formula
    yield "formula", own.math(side)
    yield "slashed", tex(own.style.box(side, flat=True))
    yield "label", f"\\label{{eq:{label_of(name)}}}"
    yield own.display(statement.lines, "," if statement.where else r"\wkstop")
    yield "where", own.where(statement.where) if statement.where else None
    yield "number", _number(page, entry)


def _definitions(
    page: Page, contents: Contents, paths: Mapping[str, str]
) -> Iterator[tuple[str, str, str | None]]:
    for name, entry in contents.entries.items():
        yield from ((kind, name, body) for kind, body in _parts(page, name, entry, contents.symbols))
    for finding in contents.failures:
        if finding.name not in contents.entries:
            yield "withheld", finding.name, str(finding.verdict)
    for name, figure in contents.figures.items():
        yield "figure", name, f"\\wkgraphic{{\\wkfolder {paths[name]}}}"
        caption = as_in_print(f"{figure.title.rstrip('.')}. {figure.caption}")
        yield "caption", name, prose(caption, contents.symbols)
    yield "errata", contents.name, errata(page, contents)


def _file_names(pattern: str, names: Iterable[str]) -> dict[str, str]:
    """A plain file name for each name. They differ even where the file system ignores case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", to_ascii(name)).strip("-")
        choices = chain([stem] * bool(stem), (f"{stem}{number}" for number in count(2)))
        stems[name] = next(c for c in choices if c.lower() not in map(str.lower, stems.values()))
    return {name: pattern.format(stem) for name, stem in stems.items()}


def latex_files(
    targets: Sequence[Contents],
    *,
    standalone: bool = False,
    ems: float = 32,
    digits: int = 4,
    decimal_comma: bool = False,
) -> dict[str, bytes]:
    """The content of each file, by its name. Lines are broken to a text width of `ems` ems."""
    if twice := [name for name, times in Counter(c.name for c in targets).items() if times > 1]:
        raise InputError(f"two targets are named {twice[0]}: rename one, or give each a folder of its own")
    page = Page(ems, Style(digits=digits, decimal_comma=decimal_comma))
    figures = {name: figure for contents in targets for name, figure in contents.figures.items()}
    paths = _file_names("figure-{}.pdf", figures)
    defined: dict[tuple[str, str], str] = {}
    owners: dict[str, Contents] = {}
    for contents in targets:
        for kind, name, body in _definitions(page, contents, paths):
            other = owners.setdefault(name, contents)
            if defined.get((kind, name), body) != body:
                raise InputError(f"{other.name} and {contents.name} both define {name}: rename one of them")
            if body is not None:
                defined[kind, name] = body
    defined["errata", "all"] = "".join(f"\\wkerrata[{{{key_of(contents.name)}}}]" for contents in targets)
    macros = files("workings.typeset").joinpath("templates/macros.sty").read_text(encoding="utf-8")
    lines = [f"\\wkdefine{{{kind}}}{{{key_of(name)}}}{{{body}}}" for (kind, name), body in defined.items()]
    texts = {"workings.sty": "\n".join([macros, *lines, ""])}
    if standalone:
        documents = _file_names("{}-appendix.tex", (contents.name for contents in targets))
        texts |= {documents[c.name]: appendix(page, c, "".join(defined.values())) for c in targets}
    drawn = rendered({paths[name]: figure for name, figure in figures.items()}, "pdf")
    return {name: stamped(text, "% {}") for name, text in texts.items()} | drawn


def stale(folder: Path, content: dict[str, bytes]) -> list[Path]:
    """The files that are missing from the folder, or differ from what would be written."""
    return [folder / name for name in content if not is_current(folder / name, content[name])]


def write_all(folder: Path, content: dict[str, bytes]) -> list[Path]:
    """Bring the folder up to date, unless a file in the way is the user's. Gives the files that changed."""
    changed = stale(folder, content)
    for path in changed:
        require_ours(path)
    for path in changed:
        write(path, content[path.name])
    return changed
