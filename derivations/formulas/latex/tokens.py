"""TeX's tokens, each with the file and line it came from."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from workings.derivations.errors import InputError

MAX_BYTES = 10_000_000
MAX_UNBALANCED = 100  # braces that are reported in one file
PARAGRAPH = "\\par"
BROKEN = "\\<broken>"  # stands where something could not be read, so that no formula closes over the hole
END_DIRECTIVE = "%"
DISPLAYS = (
    "equation|x{0,2}align(?:at)?|flalign|gather|multline|(?:IEEE|sub)?eqnarray|displaymath|dmath|empheq"
)
DIRECTIVE = r"\s*(?i:workings)\s*:\s*"

VERBATIM = frozenset(
    "verbatim Verbatim BVerbatim LVerbatim spverbatim semiverbatim alltt lstlisting minted comment"
    " filecontents Sinput Soutput pycode luacode sageblock sagesilent asy CCSXML".split()
)
UNCLOSED = "%unclosed"  # stands for a verbatim environment that swallows the rest of its file

_TOKEN = r"""(?P<plain>[a-zA-Z]+|\#+\d)
    |(?P<space>\s+)
    |(?P<verbatim>\\begin[ ]*\{(?P<name>(?:NAMES)\*?)\}(?s:.*?)(?:\\end[ ]*\{(?P=name)\}|(?P<unclosed>\Z))
        |\\(?:verb\*?|(?:Verb|lstinline|mintinline|mint|path|url|nolinkurl|href)(?![a-zA-Z])
            (?:\[[^\]\n]{0,200}\](?=[{|!]))?(?:(?<=mintinline)\{\w+\}|(?<=\])\{\w+\}(?=[{|]))?
            (?=[{|!+"$/]))
            (?:\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,500}\}|(?P<fence>[^a-zA-Z\s{]).{0,500}?(?P=fence))
        |^<<.{0,200}>>=(?s:.*?)(?:^@|\Z))
    |(?P<comment>%.*(?:\n[ \t]*(?=\S))?)
    |(?P<command>\\[a-zA-Z@]++)[ \t]*+(?!\n)|\\[a-zA-Z@]+|\\.|."""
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


class SourceFault(NamedTuple):
    """A fault in the source, past which reading went on."""

    message: str
    at: Token
    lost: bool = False  # it cost the rest of a file, so the run must not pass


def load(path: Path, limit: int | None = None) -> Source:
    """Read a file of at most `limit` bytes."""
    limit = limit or MAX_BYTES
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file")
        if path.stat().st_size > limit:
            raise InputError(f"{path}: the file is larger than the limit of {limit // 10**6} MB")
        return decoded(path, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def decoded(path: Path, content: bytes) -> Source:
    """A file's bytes as text, with its lines ended one way."""
    if b"\0" in content:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8")
    return Source(path, content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n"))


@lru_cache(maxsize=16)
def _pattern(verbatim: frozenset[str]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(verbatim)))
    return re.compile(_TOKEN.replace("NAMES", names), re.VERBOSE | re.MULTILINE)


def tokenise(text: str, source: Source, line: int = 1, verbatim: frozenset[str] = VERBATIM) -> list[Token]:
    """The tokens of `text`, which starts at `line`. Code and comments are dropped, but for directives."""
    tokens = []
    for match in _pattern(verbatim).finditer(text):
        kind, word = match.lastgroup, match[0]
        if kind is None or kind in ("plain", "command"):
            tokens.append(Token(match[kind or 0], line, source))
            continue
        breaks = word.count("\n")
        if kind == "space":
            tokens.append(Token(PARAGRAPH if breaks > 1 else " ", line, source))
        elif kind == "comment" and (found := _DIRECTIVE.match(word)):
            tokens += directive(found[1], source, line)
        elif match["unclosed"] is not None:
            tokens.append(Token(UNCLOSED, line, source))
        line += breaks
    return tokens


def has_more_tokens(text: str, limit: int) -> bool:
    """Whether `text` has more tokens and comments than `limit`. Counting is far quicker than `tokenise`."""
    return len(text) > limit and _pattern(VERBATIM).subn("", text, max(limit, 0) + 1)[1] > limit


def spelled(tokens: list[Token]) -> str:
    """Tokens as LaTeX again."""
    return "".join(f"{text} " if text[0] == "\\" and text[-1].isalpha() else text for text, _, _ in tokens)


def directive(text: str, source: Source, line: int) -> list[Token]:
    """The tokens of a comment addressed to the checker: its verb, its formula, and an end mark."""
    verb, rest = [*text.split(maxsplit=1), "", ""][:2]
    formula = tokenise(re.split(r"(?<!\\)%", rest)[0].replace("$", ""), source, line)
    return [Token(f"%:{verb.lower()}", line, source), *formula, Token(END_DIRECTIVE, line, source)]


def balanced(tokens: list[Token], problems: list[SourceFault]) -> list[Token]:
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
            problems.append(SourceFault(f"unbalanced braces: a {token.text} on this line {fault}", token))
        tokens[index] = token._replace(text=BROKEN)
    return tokens
