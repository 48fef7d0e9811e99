"""A document as its passages of mathematics, in reading order. TeX is never run."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.tokens import (
    DISPLAYS,
    END_DIRECTIVE,
    PARAGRAPH,
    UNCLOSED,
    VERBATIM,
    Source,
    SourceFault,
    Token,
    balanced,
    has_more_tokens,
    tokenise,
)
from workings.verify.documents.source.conditionals import EXPANDERS, is_conditional
from workings.verify.documents.source.deferred import Deferred
from workings.verify.documents.source.definitions import DEFINERS
from workings.verify.documents.source.files import MARKDOWN, Files
from workings.verify.documents.source.macros import END_OF_FILE, STYLES, Macro, Stream, text_of
from workings.verify.documents.source.packages import macros_of
from workings.verify.documents.source.passages import BREAK, DisplayRow, Passage, Placement
from workings.verify.documents.source.prose import Prose

MAX_TOKENS = 5_000_000  # in all the files of a document; a long thesis has a tenth of it
MAX_REREAD = 2_000_000  # characters in files that are included more than once

_DISPLAY = re.compile(rf"\\begin\{{({DISPLAYS})\*?\}}")
_TOPIC = re.compile(
    r"\\begin\{(eg|ex|example|exercise|problem|question|frame"
    r"|theorem|thm|lemma|lem|proposition|prop|corollary|cor|definition|defn?|remark)\*?\}"
)
_CODE = re.compile(
    r"\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting|excludecomment)\s*\{(\w+)\}"
    r"|\\newminted\s*(?:\[(\w+)\]|\{(\w+)\})"
)
_PICTURES = ("tikzpicture", "algorithmic", "picture", "pspicture", "circuitikz", "pgfpicture")
_DRAWINGS = (".pdf_tex", ".eps_tex", ".pdf_t", ".pstex_t", ".pgf", ".tikz", ".bbl")
_INSTALLED = frozenset("glyphtounicode xy xypic epsf amssym amssym.def pdfcolor insbox ulem.sty".split())
_HEADINGS = ("\\part", "\\chapter", "\\section", "\\subsection", "\\subsubsection")
_IMPORTS = ("\\import", "\\subimport", "\\inputfrom", "\\subinputfrom", "\\includefrom", "\\subincludefrom")
_INCLUDES = ("\\input", "\\include", "\\subfile", "\\subfileinclude", "\\InputIfFileExists", *_IMPORTS)
_LOADERS = {
    "\\usepackage": ".sty",
    "\\RequirePackage": ".sty",
    "\\documentclass": ".cls",
    "\\LoadClass": ".cls",
}
_REFERENCES = ("\\ref", "\\eqref", "\\cref", "\\Cref", "\\autoref", "\\vref", "\\labelcref", "\\refeq")
_UNSPOKEN = {"\\label", "\\index", "\\cite", "\\citep", "\\citet", "\\includegraphics", "\\bibliography"}
_UNSPOKEN |= {"\\scantokens"}  # a file of its own, which its \endinput ends
_CLOSERS = {"\\[": (Placement.DISPLAY, "\\]"), "\\(": (Placement.INLINE, "\\)")}
_PUNCTUATION = frozenset(".,:;?!()-")


class SourceReader:
    """Reads one document: a file, and all that it includes."""

    def __init__(self, files: Files | None = None) -> None:
        self.passages: list[Passage] = []
        self.problems: list[SourceFault] = []
        self.unclosed: list[Passage] = []  # displays that were found, but have no end
        self.files: set[Path] = set()
        self._files = files or Files()
        self._stream = Stream(self.problems, DEFINERS, EXPANDERS)
        self._stream.fallbacks.update(macros_of())
        self._folder: Path | None = None  # of the main file, from which TeX looks for others
        self._open: list[tuple[Path, bool, int]] = []  # a file, if it is read again, and open conditionals
        self._verbatim = VERBATIM
        self._prose = Prose()
        self._titles = {"\\chapter": "", "\\section": ""}
        self._topic = self._reread = self._size = 0
        self._off = self._skip_next = False
        self._deferred = Deferred(self._stream)
        self._commands: dict[str, Callable[[Token], None]] = {
            **self._deferred.commands,
            **dict.fromkeys(_HEADINGS, self._heading),
            **dict.fromkeys(_INCLUDES, self._include),
            **dict.fromkeys(_LOADERS, self._package),
            **dict.fromkeys(_REFERENCES, self._reference),
            **dict.fromkeys(_UNSPOKEN, self._unspoken),
            **dict.fromkeys(_CLOSERS, lambda token: self._formula(token, *_CLOSERS[token.text])),
            **dict.fromkeys(("\\endinput", "\\end{document}"), lambda token: self._discard(END_OF_FILE)),
            **dict.fromkeys((PARAGRAPH, "\\item"), lambda token: self._prose.add(BREAK)),
            **{f"\\begin{{{name}}}": self._picture for name in _PICTURES},
            "\\ExplSyntaxOn": lambda token: self._discard("\\ExplSyntaxOff"),
            "\\IfFileExists": self._if_file_exists,
            "$": self._dollar,
            END_OF_FILE: self._leave,
            UNCLOSED: self._swallowed,
        }

    def read(self, path: Path) -> None:
        """Add the passages of a file."""
        self._folder = self._folder or path.parent
        self._stream.fallbacks["\\jobname"] = Macro((path.stem,))
        self._load(path, Token("", 1, Source(path, "")))
        self._run()
        self._prose.reach(None)

    def read_macros(self, source: Source) -> None:
        """Take only the macros and directives of a preamble."""
        if source.path.suffix != ".toml":
            self._folder = source.path.parent
        self._stream.insert(self._tokens(source))
        self._run(preamble=True)
        self._stream.waiting.clear()
        self._open.clear()
        self.files.clear()
        self._prose = Prose()
        self.passages = [passage for passage in self.passages if passage.kind is Placement.DIRECTIVE]

    def _tokens(self, source: Source) -> list[Token]:
        problems = [] if source.path.suffix in STYLES else self.problems
        if source.path.suffix.lower() in MARKDOWN:
            from workings.verify.documents.source.markdown import markdown_tokens  # loads markdown-it

            return markdown_tokens(source, problems)
        for own, named, language in _CODE.findall(source.text):
            self._verbatim |= {own or named or f"{language}code"}
        return balanced(tokenise(source.text, source, verbatim=self._verbatim), problems)

    def _load(self, path: Path, token: Token) -> None:
        try:
            source = self._files.load(path)
            again = path.resolve() in self.files  # its macros count again, but its formulas are checked once
            self._reread += again * (len(source.text) + 1000)
            if again and self._reread > MAX_REREAD:
                return
            fits = not has_more_tokens(source.text, MAX_TOKENS - self._size)
            tokens = self._tokens(source) if fits else []
            self._size += len(tokens) if fits else MAX_TOKENS + 1
            if self._size > MAX_TOKENS:
                raise InputError(
                    f"{path} is not read: the document is past the limit of {MAX_TOKENS:,} tokens"
                )
        except InputError as error:
            self._stream.report(str(error), token, lost=True)
            return
        self._open.append((path.resolve(), again, len(self._stream.conditions)))
        self.files.add(path.resolve())
        self._stream.insert([*tokens, Token(PARAGRAPH, 0, source), Token(END_OF_FILE, 0, source)])

    def _leave(self, token: Token) -> None:
        if self._open:
            del self._stream.conditions[self._open.pop()[2] :]

    def _run(self, preamble: bool = False) -> None:
        stream, commands = self._stream, self._commands
        while token := stream.next():
            text = token.text
            if text.isalnum() or text in _PUNCTUATION:
                self._prose.add(text)
            elif text in commands:
                commands[text](token)
            elif text.startswith("%:"):
                self._directive(token, None)
            elif text.startswith("\\begin{"):
                if text == "\\begin{document}" and (code := self._deferred.at_start()):
                    stream.push([*code, token])
                elif text == "\\begin{document}" and preamble:
                    return
                self._environment(token)
            elif text.startswith("\\if"):
                self._undecided(text)

    def _undecided(self, name: str) -> None:
        """Open a conditional of some package, so that its `\\else` is not taken for another's."""
        if name != "\\ifundecided" and is_conditional(self._stream, name, self._stream.peek()):
            self._stream.conditions.append(False)

    def _environment(self, token: Token) -> None:
        if _DISPLAY.match(token.text):
            self._formula(token, Placement.DISPLAY, token.text.replace("begin", "end", 1))
        elif _TOPIC.match(token.text):
            self._topic += 1
        elif token.text[7:-1] in self._verbatim:  # declared as code after this file was cut into tokens
            self._picture(token)

    def _dollar(self, token: Token) -> None:
        waiting = self._stream.waiting
        double = bool(waiting) and waiting[-1].text == "$" and self._stream.accept("$")
        self._formula(token, Placement.DISPLAY if double else Placement.INLINE, "$")

    def _heading(self, token: Token) -> None:
        stream = self._stream
        self._topic += 1
        self._prose.add(BREAK)
        stream.accept("*")
        stream.optional()
        if stream.peek() == "{":
            title = stream.argument()
            stream.push([*title, token._replace(text=PARAGRAPH)])
            if token.text in self._titles:
                words = re.sub(r"\\(label|index)\{[^{}]*\}|\\[a-zA-Z]+\{|[\\{}$]", "", text_of(title))
                self._titles |= {"\\section": "", token.text: " ".join(words.replace("~", " ").split())}

    def _labels(self) -> list[str]:
        self._stream.accept("*")
        return [label.strip() for label in self._stream.name().split(",")]

    def _reference(self, token: Token) -> None:
        for label in self._labels():
            self._prose.cite(label)

    def _unspoken(self, token: Token) -> None:
        self._stream.optional()
        if self._stream.peek() == "{":
            self._stream.argument()

    def _swallowed(self, token: Token) -> None:
        message = "the verbatim environment on this line is never closed, so the rest of the file is not read"
        self._stream.report(message, token, lost=True)

    def _picture(self, opener: Token) -> None:
        closer, depth = opener.text.replace("begin", "end", 1), 1
        while depth and (token := self._stream.next()):
            depth += (token.text == opener.text) - (token.text == closer)
            if token.text == END_OF_FILE:
                self._stream.push([token])
                message = f"{opener.text} is never closed, so the rest of the file is not read"
                self._stream.report(message, opener, lost=True)
                return

    def _discard(self, closer: str) -> None:
        waiting = self._stream.waiting
        while waiting and waiting[-1].text not in (closer, END_OF_FILE):
            waiting.pop()

    def _package(self, token: Token) -> None:
        stream = self._stream
        options = stream.optional() or []
        for name in reversed(stream.name().split(",")):
            self._deferred.give("" if token.text == "\\documentclass" else name.strip(), options)
            path = self._find(name.strip() + _LOADERS[token.text], token)
            if macros := macros_of(name.strip() or "none"):  # ours say what a copy of the package means
                stream.fallbacks.update(macros)
            elif path and path.resolve() not in self.files:
                self._load(path, token)

    def _if_file_exists(self, token: Token) -> None:
        name, yes, no = self._stream.name(), self._stream.argument(), self._stream.argument()
        self._stream.push(yes if self._find(name, token) or self._find(f"{name}.tex", token) else no)

    def _include(self, token: Token) -> None:
        stream = self._stream
        stream.accept("*")
        if token.text in _IMPORTS:
            name = str(Path(stream.name(), stream.name()))
        elif stream.peek() == "{":
            name = stream.name().strip('"')
        else:
            name = text_of(stream.expanded(stream.until(" "))).removesuffix("\\relax").strip('"')
        if name.endswith(_DRAWINGS) or name.startswith("|"):  # the output of a program, which is never run
            return
        path = self._find(f"{name}.tex", token) or self._find(name, token)
        if path is None:
            is_needed = token.text != "\\InputIfFileExists" and all(stream.conditions)
            if is_needed and name.removesuffix(".tex") not in _INSTALLED:
                stream.report(f"{token.text} names a file that is missing: {name}", token)
        elif any(path.resolve() == other for other, _, _ in self._open):
            stream.report(f"{token.text} loop: {name} is already being read", token)
        else:
            self._load(path, token)

    def _folders(self, token: Token) -> Iterator[Path]:
        """Where TeX would look for a file, and then where it would if it were run from another folder."""
        here = token.source.path.parent
        main = self._folder or here
        yield from (here, main) if token.text.startswith("\\sub") or _is_markdown(token) else (main, here)
        if listed := self._stream.macros.get("\\input@path"):
            body = text_of(self._stream.expanded([token._replace(text=text) for text in listed.body]))
            yield from (main / name for name in re.findall(r"\{([^{}]*)\}", body))
        yield from (path.parent for path, _, _ in reversed(self._open))
        yield main / ".."

    def _find(self, name: str, token: Token) -> Path | None:
        return next(filter(None, (self._files.find(folder / name) for folder in self._folders(token))), None)

    def _formula(self, opener: Token, kind: Placement, closer: str) -> None:
        stream = self._stream
        passage = Passage(kind, opener, [], (), self._topic)
        passage.chapter, passage.section = self._titles.values()
        stream.in_math = True
        stream.open("$")
        closed = self._fill(passage, closer)
        stream.close("$" if closer[:4] != "\\end" or not closed else "")
        stream.in_math = False
        if closed is None or opener.source.path.suffix in STYLES or (self._open and self._open[-1][1]):
            return
        if not closed:
            stream.report(f"the formula that {opener.text} opens here is never closed", opener)
            self.unclosed += [passage] * (kind is Placement.DISPLAY)
            return
        passage.tokens = balanced(passage.tokens, self.problems)
        if kind is Placement.DISPLAY:
            passage.skipped, self._skip_next = self._skip_next or self._off, False
        self._prose.reach(passage)
        self.passages.append(passage)

    def _fill(self, passage: Passage, closer: str) -> bool | None:
        """Read a formula's tokens, and say whether it was closed. None if it was no formula after all."""
        stream, opener = self._stream, passage.opener
        row, depth = DisplayRow(opener.line, opener.line), 0
        while token := stream.next():
            text = token.text
            if text == closer and (closer != "$" or depth <= 0):
                if closer == "$" and passage.kind is Placement.DISPLAY:
                    stream.accept("$")
                passage.rows.append(row._replace(end_line=token.line))
                return True
            if text[0] in "\\%":
                if _interrupts(token, opener, depth):
                    stream.push([token])
                    return False
                if (noted := self._noted(token, passage, row)) is not None:
                    row = noted
                    continue
            depth += _deepens(text)
            if depth < 0 and text == "}" and opener.text == "$":  # TeX took it as it stands, as in \code{a$b}
                return None
            passage.tokens.append(token)
            if text == "\\\\" and depth <= 0 and opener.text.rstrip("*}") != "\\begin{multline":
                last = next((it for it in passage.tokens[-2:-9:-1] if it.text != " "), token)
                passage.rows.append(row._replace(end_line=max(row.line, last.line)))
                row = DisplayRow(stream.waiting[-1].line if stream.peek() != END_OF_FILE else token.line, 0)
        return False

    def _noted(self, token: Token, passage: Passage, row: DisplayRow) -> DisplayRow | None:
        """The row after a command that is about the formula and no part of it; None after any other."""
        stream, text = self._stream, token.text
        if text == "\\label":
            stream.optional()
            return row._replace(label=stream.name())
        if text == "\\tag":
            stream.accept("*")
            return row._replace(tag=stream.name().strip("$"))
        if text.startswith("%:"):
            self._directive(token, passage)
            return row
        if text in _REFERENCES:
            passage.cited += [(token.line, label) for label in self._labels()]
            passage.tokens += [
                token._replace(text=t) for t in ("\\ref" if text == "\\ref" else "\\eqref", "{", "}")
            ]
            return row
        if text.startswith("\\if"):
            self._undecided(text)
        return row if text in ("\\begingroup", "\\endgroup") else None

    def _directive(self, opener: Token, display: Passage | None) -> None:
        stream, tokens = self._stream, []
        in_math, stream.in_math = stream.in_math, True
        while (token := stream.next()) and token.text != END_DIRECTIVE:
            if token.text == END_OF_FILE:
                stream.push([token])
                break
            tokens.append(token)
        stream.in_math = in_math
        verb = opener.text.removeprefix("%:")
        if verb in ("assume", "define"):
            if any(token.text != " " for token in tokens):
                tokens = balanced(tokens, self.problems)
                self.passages.append(Passage(Placement.DIRECTIVE, opener, tokens, (), self._topic))
        elif verb == "skip" and display:
            trailing = any(token.line == opener.line and token.text != " " for token in display.tokens[-9:])
            display.skipped_lines.append(opener.line + (not trailing))
        elif verb == "skip":
            self._skip_next = True
        elif verb in ("off", "on"):
            self._off = verb == "off"
        else:
            stream.report(f"unknown directive '{verb}': use assume, define, skip, off or on", opener)


def _is_markdown(token: Token) -> bool:
    return token.source.path.suffix.lower() in MARKDOWN


def _deepens(text: str) -> int:
    """1 at the start of a group or of an environment that has no numbers of its own, and -1 at its end."""
    if text.startswith(("\\begin{", "\\end{")):
        return 0 if _DISPLAY.match(text.replace("end", "begin", 1)) else 1 if text[1] == "b" else -1
    return (text == "{") - (text == "}")


def _interrupts(token: Token, opener: Token, depth: int) -> bool:
    """Whether a token shows that the formula which `opener` began was never closed."""
    in_environment = opener.text.startswith("\\begin")
    if token.text == PARAGRAPH:
        return not in_environment and depth <= 0
    if token.text == "\\[":
        return depth <= 0
    if token.text.startswith("\\begin{"):
        return (
            not _is_markdown(opener) and (in_environment or depth <= 0) and bool(_DISPLAY.match(token.text))
        )
    return token.text in (END_OF_FILE, UNCLOSED, "\\section", "\\chapter", "\\end{document}")
