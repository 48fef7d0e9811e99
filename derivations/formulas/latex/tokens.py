"""TeX's tokens, each with the file and line it came from."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workings.derivations.errors import InputError

MAX_BYTES = 10_000_000
MAX_UNBALANCED = 100  # braces that are reported in one file
PARAGRAPH = "\\par"
BROKEN = "\\<broken>"  # stands where something could not be read, so that no formula closes over the hole
END_DIRECTIVE = "%"
DISPLAYS = "equation|x?align(?:at)?|flalign|gather|multline|(?:IEEE)?eqnarray|displaymath|dmath|empheq"
DIRECTIVE = r"\s*(?i:workings)\s*:\s*"

_TOKEN = re.compile(
    r"""(?P<plain>[a-zA-Z]+|\#\d)
    |(?P<space>\s+)
    |(?P<verbatim>\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|Sinput|Soutput)\}(?s:.*?)(?:\\end\{(?P=name)\}|\Z)
        |\\(?:verb\*?|lstinline)(?P<fence>[^a-zA-Z\s{\[]).{0,500}?(?P=fence)|\\(?:url|href)\{[^{}\n]*\})
    |(?P<comment>%.*(?:\n[ \t]*(?=\S))?)
    |\\[a-zA-Z@]+|\\.|.""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(rf"%+{DIRECTIVE}(.*)")


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one file."""

    path: Path
    text: str


class Token(NamedTuple):
    """A control sequence, a run of letters, a space, or any other single character."""

    text: str
    line: int
    source: Source


class Problem(NamedTuple):
    """A fault in the source, past which reading went on."""

    message: str
    at: Token


def load(path: Path) -> Source:
    """Read a file."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if "\0" in text:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8")
    return Source(path, text)


def tokenise(text: str, source: Source, line: int = 1) -> list[Token]:
    """The tokens of `text`, which starts at `line`. Comments are dropped, but for directives."""
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, word = match.lastgroup, match[0]
        if kind is None or kind == "plain":
            tokens.append(Token(word, line, source))
            continue
        breaks = word.count("\n")
        if kind == "space":
            tokens.append(Token(PARAGRAPH if breaks > 1 else " ", line, source))
        elif kind == "comment" and (found := _DIRECTIVE.match(word)):
            tokens += directive(found[1], source, line)
        line += breaks
    return tokens


def directive(text: str, source: Source, line: int) -> list[Token]:
    """The tokens of a comment addressed to the checker: its verb, its formula, and an end mark."""
    verb, rest = [*text.split(maxsplit=1), "", ""][:2]
    formula = tokenise(re.split(r"(?<!\\)%", rest)[0].replace("$", ""), source, line)
    return [Token(f"%:{verb.lower()}", line, source), *formula, Token(END_DIRECTIVE, line, source)]


def balanced(tokens: list[Token], problems: list[Problem]) -> list[Token]:
    """The same tokens, with each brace that has no partner reported and marked as broken."""
    opened, stray = [], []
    for index, token in enumerate(tokens):
        if token.text == "{":
            opened.append(index)
        elif token.text == "}":
            if opened:
                opened.pop()
            else:
                stray.append(index)
    for count, index in enumerate(stray + opened):
        token = tokens[index]
        fault = "is never closed" if token.text == "{" else "closes nothing"
        if count < MAX_UNBALANCED:
            problems.append(Problem(f"unbalanced braces: a {token.text} on this line {fault}", token))
        tokens[index] = token._replace(text=BROKEN)
    return tokens
