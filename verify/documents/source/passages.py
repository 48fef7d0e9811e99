"""A document as its passages of mathematics, in reading order. TeX is never run."""

import os
import re
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from pathlib import Path

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.tokens import (
    DISPLAYS,
    END_DIRECTIVE,
    PARAGRAPH,
    Problem,
    Source,
    Token,
    balanced,
    load,
    tokenise,
)
from workings.verify.documents.source.macros import Macro, Stream
from workings.verify.documents.source.markdown import markdown_tokens

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
LEAD_WORDS, TRAIL_WORDS = 30, 12

_DISPLAY = re.compile(rf"\\begin\{{({DISPLAYS})\*?\}}")
_TOPIC = re.compile(
    r"\\(part|chapter|(sub)*section)$|\\begin\{(eg|ex|example|exercise|problem|question"
    r"|theorem|thm|lemma|lem|proposition|prop|corollary|cor|definition|defn?|remark)\*?\}"
)
_PICTURES = ("\\begin{tikzpicture}", "\\begin{algorithmic}", "\\begin{picture}")
_INCLUDES = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport")
_STYLES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls"}
_END_OF_FILE = "%end of file"

# What common packages define, in terms that the grammar knows.
_PACKAGES = r"""
\newcommand\ensuremath[1]{#1} \def\xspace{} \def\nicefrac{\frac} \def\sfrac{\frac}
\DeclarePairedDelimiter\abs|| \DeclarePairedDelimiter\norm\|\|
\def\dd{\mathrm{d}} \def\dv{\leibniz{\mathrm{d}}} \def\odv{\dv} \def\pdv{\leibniz\partial}
\def\expval#1{\langle#1\rangle} \def\order#1{O(#1)}
\newcommand\ang[2][]{\numeral{#2}^\circ} \newcommand\num[2][]{\numeral{#2}}
\newcommand\si[2][]{\unitname{#2}} \let\unit\si
\newcommand\SI[3][]{\numeral{#2}\unitname{#3}}
"""


class Kind(Enum):
    """Where a passage stands."""

    DISPLAY = auto()
    INLINE = auto()
    DIRECTIVE = auto()


@dataclass
class Passage:
    """One stretch of mathematics."""

    kind: Kind
    opener: Token
    tokens: list[Token]
    lead: tuple[str, ...]  # the words of prose since the passage before, in lower case
    topic: int  # rises at each section, example or theorem
    trail: tuple[str, ...] = ()  # the rest of its sentence
    skipped: bool = False
    skipped_lines: list[int] = field(default_factory=list)


@cache
def _package_macros() -> dict[str, Macro]:
    stream = Stream([])
    stream.insert(tokenise(_PACKAGES, Source(Path(), "")))
    while stream.next():
        pass
    return stream.macros


class Reader:
    """Reads one document: a file, and all that it includes."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.problems: list[Problem] = []
        self.files: set[Path] = set()
        self._stream = Stream(self.problems)
        self._stream.macros.update(_package_macros())
        self._folder: Path | None = None  # of the main file, from which TeX looks for others
        self._open: list[Path] = []
        self._lead: deque[str] = deque(maxlen=LEAD_WORDS)
        self._topic = 0
        self._off = self._skip_next = False

    def read(self, path: Path) -> None:
        """Add the passages of a file."""
        self._folder = self._folder or path.parent
        self._load(path, Token("", 1, Source(path, "")))
        self._run()

    def read_macros(self, source: Source) -> None:
        """Take only the macros and directives of a preamble."""
        if source.path.suffix != ".toml":
            self._folder = source.path.parent
        self._stream.insert(balanced(tokenise(source.text, source), self.problems))
        self._run(preamble=True)
        self._stream.waiting.clear()
        self._open.clear()
        self.files.clear()
        self.passages = [passage for passage in self.passages if passage.kind is Kind.DIRECTIVE]

    def _enter(self, source: Source) -> None:
        self._open.append(source.path.resolve())
        self.files.add(self._open[-1])
        if source.path.suffix.lower() in MARKDOWN:
            tokens = markdown_tokens(source, self.problems)
        else:
            tokens = balanced(tokenise(source.text, source), self.problems)
        self._stream.insert([*tokens, Token(PARAGRAPH, 0, source), Token(_END_OF_FILE, 0, source)])

    def _run(self, preamble: bool = False) -> None:
        stream = self._stream
        while token := stream.next():
            text = token.text
            if text.isalpha() or text in ".:;":
                self._word(text)
            elif text == "$":
                double = bool(stream.waiting) and stream.waiting[-1].text == "$" and stream.accept("$")
                self._formula(token, Kind.DISPLAY if double else Kind.INLINE, "$")
            elif text == _END_OF_FILE:
                self._open.pop()
            elif text.startswith("%:"):
                self._directive(token, None)
            elif preamble and text == "\\begin{document}":
                return
            elif text[0] == "\\":
                self._command(token)

    def _word(self, word: str) -> None:
        lead = self._lead
        goes_on = len(lead) < TRAIL_WORDS and ("." not in lead if lead else not word.istitle())
        if goes_on and self.passages and len(self.passages[-1].trail) == len(lead):
            self.passages[-1].trail += (word.lower(),)
        lead.append(word.lower())

    def _command(self, token: Token) -> None:
        text = token.text
        if text in ("\\[", "\\("):
            self._formula(token, *((Kind.DISPLAY, "\\]") if text == "\\[" else (Kind.INLINE, "\\)")))
        elif _DISPLAY.match(text):
            self._formula(token, Kind.DISPLAY, text.replace("begin", "end", 1))
        elif _TOPIC.match(text):
            self._topic += 1
        elif text in _INCLUDES:
            self._include(token)
        elif text in _STYLES:
            self._stream.optional()
            for name in reversed(self._stream.word().split(",")):
                path = self._find(name.strip() + _STYLES[text], token)
                if path and path.resolve() not in self.files:
                    self._load(path, token)
        elif text in ("\\endinput", "\\end{document}"):
            self._discard(_END_OF_FILE)
        elif text in _PICTURES:
            closer = text.replace("begin", "end", 1)
            while (inner := self._stream.next()) and inner.text not in (closer, _END_OF_FILE):
                pass
            self._stream.waiting += [inner] if inner else []

    def _discard(self, closer: str) -> None:
        waiting = self._stream.waiting
        while waiting and waiting[-1].text != closer:
            waiting.pop()

    def _include(self, token: Token) -> None:
        stream = self._stream
        if stream.accept("{"):
            parts = stream.until("}") + (stream.argument() if "import" in token.text else [])
        else:
            parts = stream.until(" ")
        spelled = [part for use in parts for part in stream.macros.get(use.text, Macro([use])).body]
        name = "".join(part.text for part in spelled).strip(' "')
        path = self._find(f"{name}.tex", token) or self._find(name, token)
        if path is None:
            if token.source.path.suffix not in _STYLES.values():
                self.problems.append(Problem(f"{token.text} names a file that is missing: {name}", token))
        elif path.resolve() in self._open:
            self.problems.append(Problem(f"{token.text} loop: {name} is already being read", token))
        elif path.resolve() not in self.files:
            self._load(path, token)

    def _find(self, name: str, token: Token) -> Path | None:
        places = (folder / name for folder in (self._folder, token.source.path.parent) if folder)
        return next((path for path in places if os.path.isfile(path)), None)

    def _load(self, path: Path, token: Token) -> None:
        try:
            self._enter(load(path))
        except InputError as error:
            self.problems.append(Problem(str(error), token))

    def _formula(self, opener: Token, kind: Kind, closer: str) -> None:
        passage = Passage(kind, opener, [], tuple(self._lead), self._topic)
        self._lead.clear()
        depth = 0
        while token := self._stream.next():
            text = token.text
            if text == closer and (closer != "$" or depth <= 0):
                if closer == "$" and kind is Kind.DISPLAY:
                    self._stream.accept("$")
                break
            if self._interrupts(token, opener):
                self._stream.waiting.append(token)
                self._report(f"the formula that {opener.text} opens here is never closed", opener)
                return
            if text.startswith("%:"):
                self._directive(token, passage)
            else:
                depth += (text == "{") - (text == "}")
                passage.tokens.append(token)
        passage.tokens = balanced(passage.tokens, self.problems)
        if kind is Kind.DISPLAY:
            passage.skipped, self._skip_next = self._skip_next or self._off, False
        if opener.source.path.suffix not in _STYLES.values():
            self.passages.append(passage)

    def _report(self, message: str, token: Token) -> None:
        if token.source.path.suffix not in _STYLES.values():
            self.problems.append(Problem(message, token))

    @staticmethod
    def _interrupts(token: Token, opener: Token) -> bool:
        if token.text == PARAGRAPH:
            return not opener.text.startswith("\\begin")
        if token.text.startswith("\\begin{"):
            return opener.text.startswith("\\begin") and bool(_DISPLAY.match(token.text))
        return token.text in (_END_OF_FILE, "\\section", "\\chapter", "\\end{document}")

    def _directive(self, opener: Token, display: Passage | None) -> None:
        tokens = []
        while (token := self._stream.next()) and token.text != END_DIRECTIVE:
            if token.text == _END_OF_FILE:
                self._stream.waiting.append(token)
                break
            tokens.append(token)
        verb = opener.text.removeprefix("%:")
        if verb in ("assume", "define"):
            if any(token.text != " " for token in tokens):
                tokens = balanced(tokens, self.problems)
                self.passages.append(Passage(Kind.DIRECTIVE, opener, tokens, (), self._topic))
        elif verb == "skip" and display:
            trailing = any(token.line == opener.line and token.text != " " for token in display.tokens[-9:])
            display.skipped_lines.append(opener.line + (not trailing))
        elif verb == "skip":
            self._skip_next = True
        elif verb in ("off", "on"):
            self._off = verb == "off"
        else:
            message = f"unknown directive '{verb}': use assume, define, skip, off or on"
            self.problems.append(Problem(message, opener))
