"""The files of `workings latex`: one package that gives everything by name, figures, and appendices."""

import decimal
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files
from itertools import chain, count
from pathlib import Path

from sympy import Float, Symbol

from workings.derivations.errors import InputError
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.laws.law import Law
from workings.derivations.printing import escape, significant, text
from workings.derivations.printing.formulas import Style
from workings.derivations.printing.lettering import to_ascii
from workings.derivations.printing.one_line import plain
from workings.derivations.printing.tex import tex
from workings.derivations.results import Table
from workings.typeset.appendix import appendix, caption, key_of, label_of
from workings.typeset.contents import Contents, Entry
from workings.typeset.errata import errata
from workings.typeset.figures import rendered
from workings.typeset.files import is_current, require_ours, stamped, write
from workings.typeset.narrative import Narrator
from workings.typeset.prose import symbols_of
from workings.typeset.statements import (
    Line,
    Statement,
    gathered,
    statement_of,
    step_lines,
    steps_of,
    whole_line,
)
from workings.typeset.tex import Page
from workings.typeset.values import constant, point_of

MOST_DIGITS = 15


def _numerals(page: Page, entry: Entry) -> list[str]:
    """The value by default, and then at each count of digits, for TeX to choose from."""
    result = entry.result
    value = constant(result.formula, point_of(result, {}))
    default = None if value is None else significant(value, page.style.digits or 4)
    if isinstance(printed := result.formula, Decimal):
        # Only the quantity that was rounded can give more digits than were printed.
        default, places = printed.digits, len(decimal.Decimal(printed.digits).as_tuple().digits)
        value = constant(result.symbol, {}) or Float(printed.digits, places)
    if value is None or default is None:
        return []
    if value.is_Integer:  # which is whole by default, and is rounded only on request
        value = Float(value, len(str(abs(value))))
    numerals = [default, *(significant(value, n) for n in range(1, MOST_DIGITS + 1))]
    while len(numerals) > 2 and numerals[-2] == numerals[-1]:
        numerals.pop()
    return numerals


def _choice(numerals: Sequence[str]) -> str:
    """A macro's body that picks a numeral by its argument."""
    return "\\ifcase#1 " + "\\or ".join(numerals[:-1]) + f"\\else {numerals[-1]}\\fi"


def _bookmark(words: str) -> str:
    """Text for a PDF's outline, which can hold no mathematics."""
    spelled = re.sub(r"[%_&#${}]", r"\\\g<0>", to_ascii(words).replace("\\", "/"))
    return spelled.replace("^", r"\textasciicircum ").replace("~", r"\textasciitilde ")


def _derivation(page: Page, entry: Entry, statement: Statement) -> str | None:
    """The steps, after the conditions and the names that they need from the statement."""
    if not (lines := step_lines(steps_of(entry.result), statement)):
        return None
    used = {symbol for line in lines for condition in line.conditions for symbol in condition.free_symbols}
    names = [Line(name, reason="Write", is_given=True) for name in statement.where if name.lhs in used]
    names[1:] = [replace(line, reason="") for line in names[1:]]
    return Narrator(page, symbols_of(entry.result)).text([*names, *lines], statement.conditions)


def _parts(page: Page, name: str, entry: Entry, symbols: set[Symbol]) -> Iterator[tuple[str, str | None]]:
    """Each thing that can be asked for under one name."""
    result, statement = entry.result, statement_of(entry.result, entry.provisos)
    own = replace(page, style=replace(page.style, as_written=entry.as_written))
    yield "title", page.prose(result.title, symbols_of(result) if entry.is_claim else symbols) or escape(name)
    yield "plain title", _bookmark(result.title or name)
    yield "conditions", own.listed(statement.conditions)
    yield "plain conditions", _bookmark(text(gathered(statement.conditions)))
    yield "derivation", _derivation(own, entry, statement)
    if isinstance(result.formula, Table):
        yield "table", page.table(result.formula)
        return
    whole = whole_line(result)
    whole = replace(whole, conditions=entry.provisos or whole.conditions)
    side = whole.formula.rhs if isinstance(result.formula, Law) else result.formula
    inline, slashed = whole.box(own.style, flat=True), own.style.box(side, flat=True)
    yield "inline", tex(inline)
    yield "plain inline", _bookmark(plain(inline))
    yield "formula", own.math(side)
    yield "slashed", tex(slashed)
    yield "plain formula", _bookmark(plain(slashed))
    yield "label", f"\\label{{eq:{label_of(name)}}}"
    yield own.display(statement.lines, "," if statement.where else r"\wkstop")
    yield "where", own.where(statement.where) if statement.where else None
    if numerals := _numerals(page, entry):
        yield "number", _choice(list(map(page.numeral, numerals)))
        yield (
            "plain number",
            _choice([n.replace(".", ",") if page.style.decimal_comma else n for n in numerals]),
        )


def _definitions(
    page: Page, contents: Contents, paths: Mapping[str, str]
) -> Iterator[tuple[str, str, str | None]]:
    for name, entry in (contents.entries | contents.former).items():
        yield from ((kind, name, body) for kind, body in _parts(page, name, entry, contents.symbols))
    for finding in contents.failures:
        if finding.name not in contents.entries:
            yield "withheld", finding.name, str(finding.verdict)
    for name, _figure in contents.figures.items():
        yield "figure", name, f"\\wkgraphic{{\\wkfolder {paths[name]}}}"
        yield "caption", name, caption(page, contents, name)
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
    compose = partial(_texts, page, targets, paths, standalone)
    texts, drawn = rendered({paths[name]: figure for name, figure in figures.items()}, "pdf", compose)
    return {name: stamped(content, "% {}") for name, content in texts.items()} | drawn


def _texts(
    page: Page, targets: Sequence[Contents], paths: Mapping[str, str], standalone: bool
) -> dict[str, str]:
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
    lines = [
        f"\\wkdefine{'with' * kind.endswith('number')}{{{kind}}}{{{key_of(name)}}}{{{body}}}"
        for (kind, name), body in defined.items()
    ]
    texts = {"workings.sty": "\n".join([macros, *lines, ""])}
    if standalone:
        documents = _file_names("{}-appendix.tex", (contents.name for contents in targets))
        texts |= {documents[c.name]: appendix(page, c, "".join(defined.values())) for c in targets}
    return texts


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
