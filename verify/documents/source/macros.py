"""A stream of tokens in which macros are expanded, within TeX's groups."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from workings.derivations.formulas.latex.tokens import BROKEN, PARAGRAPH, SourceFault, Token

MAX_EXPANSION = 100_000  # tokens that one use of a macro may turn into
MAX_GROWTH = 30  # tokens that all macros together may add for each token of the source
MAX_DELIMITED = 5_000  # tokens in an argument that ends at a delimiter, as in [...]
MAX_NESTING = 30  # of \csname, \expandafter and the like
END_OF_FILE = "%end of file"
NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"
STYLES = (".sty", ".cls")

_OPENERS = {"}": "{", "\\egroup": "\\bgroup", "\\endgroup": "\\begingroup"}
_OPENING = frozenset(_OPENERS.values())


class Parameter(NamedTuple):
    """How one argument is found. The kinds are those of xparse."""

    kind: str = "m"  # mandatory, until, delimited and optional, test, embellishment, or body
    opener: str = ""
    closer: str = ""
    default: tuple[str, ...] = (NO_VALUE,)


class Macro(NamedTuple):
    """A definition."""

    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    opening: str = ""  # what \def requires before the first argument
    final: bool = False  # made by \let from a command of TeX's own, so expanded no further


# Carries out a command. It gives the token back if that is for the reader after all.
Handler = Callable[["Stream", Token], Token | None]


class Stream:
    """Tokens from a stack of files, with macros expanded."""

    def __init__(
        self, problems: list[SourceFault], definers: Mapping[str, Handler], expanders: Mapping[str, Handler]
    ) -> None:
        self.problems = problems
        self.macros: dict[str, Macro] = {}
        self.fallbacks: dict[str, Macro] = {}  # from packages; the author's own come first
        self.waiting: list[Token] = []  # last out first
        self.conditions: list[bool] = []  # for each open conditional, whether it was decided
        self.in_math = self.in_document = self.globally = False
        self._expanders, self._handlers = expanders, {**definers, **expanders}
        self._groups: list[tuple[str, dict[str, Macro | None] | None]] = []  # opener, and what to restore
        self._last = " "
        self._floor = 0  # below this height, `waiting` holds source and not expansion
        self._outermost: Token | None = None
        self._guessed = False  # the expansion met a command that TeX might have stopped at
        self._spent = self._nesting = 0
        self._allowance = 20 * MAX_EXPANSION

    def insert(self, tokens: list[Token]) -> None:
        """Read these source tokens next."""
        self.push(tokens)
        self._floor = len(self.waiting)
        self._allowance += MAX_GROWTH * len(tokens)

    def push(self, tokens: list[Token]) -> None:
        """Read these tokens next."""
        self.waiting += reversed(tokens)

    def report(self, message: str, at: Token, lost: bool = False) -> None:
        """Note a fault, unless it is in a style file, where it is more likely ours than the author's."""
        if at.source.path.suffix not in STYLES:
            self.problems.append(SourceFault(message, at, lost))

    def meaning(self, name: str) -> Macro | None:
        """The definition that a command has here."""
        return self.macros.get(name) or self.fallbacks.get(name)

    def define(self, name: str, macro: Macro) -> None:
        """Define a command until the end of the group, or for good after `\\global`."""
        groups = [saved for _, saved in self._groups[-100:] if saved is not None]
        if self.globally:
            for saved in groups:
                saved.pop(name, None)
        elif groups:
            groups[-1].setdefault(name, self.macros.get(name))
        self.macros[name], self.globally = macro, False

    def open(self, opener: str) -> None:
        """Begin a group."""
        # In a preamble, braces after a command hold code to be run, as with \AtBeginDocument.
        code = opener == "{" and not self.in_document and self._last[0] in "\\}]"
        self._groups.append((opener, None if code else {}))

    def close(self, opener: str) -> None:
        """End the group that `opener` began, and any that were left open inside it."""
        groups = self._groups
        depth = next((n for n in range(1, min(len(groups), 20) + 1) if groups[-n][0] == opener), 0)
        for _ in range(depth):
            for name, macro in (groups.pop()[1] or {}).items():
                if macro is None:
                    self.macros.pop(name, None)
                else:
                    self.macros[name] = macro

    def next(self) -> Token | None:
        """The next token that is not a macro. `\\begin{name}` and `\\end{name}` come as one each."""
        while self.waiting:
            token: Token | None = self.waiting.pop()
            assert token
            if token.text[0] == "\\" and (token := self._command(token)) is None:
                continue
            text = token.text
            if text in _OPENING:
                self.open(text)
            elif text in _OPENERS:
                self.close(_OPENERS[text])
            if text != " ":
                self._last = text
            return token
        return None

    def _command(self, token: Token) -> Token | None:
        if len(self.waiting) < self._floor:
            self._floor, self._outermost, self._spent, self._guessed = len(self.waiting), token, 0, False
        if token.text in ("\\begin", "\\end"):
            return self._environment(token._replace(text=f"{token.text}{{{self.name()}}}"))
        if macro := self.meaning(token.text):
            if not macro.final:
                self._expand(token, macro)
                return None
            token = token._replace(text=macro.body[0])
        handler = self._handlers.get(token.text)
        kept = handler(self, token) if handler else token
        self._guessed |= kept is not None and (kept.text.startswith("\\if") or "@" in kept.text)
        return kept

    def _environment(self, token: Token) -> Token | None:
        if macro := self.meaning(token.text):
            self._expand(token, macro)
            return None if self.in_math else token  # its name may mark where an example starts
        if token.text == "\\begin{document}":
            self.in_document = True
        elif token.text.startswith("\\begin"):
            self.open(token.text)
        else:
            self.close(token.text.replace("end", "begin", 1))
        return token

    def expand_once(self) -> bool:
        """Expand the token that comes next, and say whether it could be."""
        if not self.waiting or self._nesting > MAX_NESTING:
            return False
        text = self.waiting[-1].text
        macro = self.meaning(text)
        if macro and not macro.final:
            self._expand(self.waiting.pop(), macro)
            return True
        if (handler := self._expanders.get(macro.body[0] if macro else text)) is None:
            return False
        self._nesting += 1
        kept = handler(self, self.waiting.pop())
        self._nesting -= 1
        self.waiting += [kept] if kept else []
        return kept is None

    def expanded(self, tokens: list[Token]) -> list[Token]:
        """Tokens with all their macros expanded, as by `\\edef`."""
        saved = self.waiting, self._floor
        self.waiting, self._floor = tokens[::-1], 0
        done: list[Token] = []
        while self.waiting:
            if self.waiting[-1].text in ("\\noexpand", "\\unexpanded"):
                self.waiting.pop()
                done += self.argument()
            elif not self.expand_once():
                done.append(self.waiting.pop())
        self.waiting, self._floor = saved
        return done

    def peek(self) -> str:
        """The text of the next token but for spaces."""
        while self.waiting and self.waiting[-1].text == " ":
            self.waiting.pop()
        return self.waiting[-1].text if self.waiting else END_OF_FILE

    def accept(self, text: str) -> bool:
        """Consume the next token but for spaces, if it is `text`."""
        found = self.peek() == text
        if found:
            self.waiting.pop()
        return found

    def single(self) -> list[Token]:
        """One of TeX's tokens, so one letter of a word, or none at the end of a file."""
        if self.peek() == END_OF_FILE:
            return []
        token = self.waiting.pop()
        if token.text.isalpha() and len(token.text) > 1:
            self.waiting.append(token._replace(text=token.text[1:]))
            token = token._replace(text=token.text[0])
        return [token]

    def argument(self) -> list[Token]:
        """A braced group without its braces, or else one token."""
        if self.accept("{"):
            return self.until("}")
        return [] if self.peek() == "}" else self.single()

    def optional(self) -> list[Token] | None:
        """An argument in square brackets, if one follows."""
        return self.until("]", "[") if self.accept("[") else None

    def word(self) -> str:
        """An argument as plain text."""
        return text_of(self.argument())

    def name(self) -> str:
        """An argument as plain text once its macros are expanded, such as a path or a label."""
        return text_of(self.expanded(self.argument()))

    def until(self, closer: str, opener: str = "") -> list[Token]:
        """The tokens before the next `closer` outside braces and `opener`s, which is consumed too."""
        tokens: list[Token] = []
        depth = inner = 0
        waiting = self.waiting
        while waiting and (closer == "}" or len(tokens) <= MAX_DELIMITED):
            text = waiting[-1].text
            if depth == 0 and text == closer and not inner:
                waiting.pop()
                break
            if text == END_OF_FILE or (depth == 0 and closer != "}" and text in ("}", PARAGRAPH)):
                break
            if opener and depth == 0:
                inner += (text == opener) - (text == closer)
            depth += (text == "{") - (text == "}")
            tokens.append(waiting.pop())
        return tokens

    def _body(self, name: str) -> list[Token]:
        """What stands before the end of an environment, which is left to be read."""
        tokens: list[Token] = []
        depth = 0
        while self.waiting and self.waiting[-1].text != END_OF_FILE:
            if (text := self.waiting[-1].text) in ("\\begin", "\\end"):
                if text_of(self.waiting[-2:-20:-1]).startswith(f"{{{name}}}"):
                    depth += 1 if text == "\\begin" else -1
                if depth < 0:
                    break
            tokens.append(self.waiting.pop())
        return tokens

    def _value(self, parameter: Parameter, use: Token) -> list[Token]:
        kind, opener, closer, default = parameter
        if kind == "m":
            return self.argument()
        if kind == "u":
            return self.until(closer)
        if kind == "b":
            return self._body(closer)
        if not self.accept(opener):
            return placed(use, *((FALSE,) if kind == "t" else default))
        if kind == "t":
            return placed(use, TRUE)
        return self.argument() if kind == "e" else self.until(closer, opener if opener != "{" else "")

    def _expand(self, use: Token, macro: Macro) -> None:
        if macro.opening:
            self.accept(macro.opening)
        values = {f"#{n}": self._value(parameter, use) for n, parameter in enumerate(macro.parameters, 1)}
        taken = max(0, self._floor - len(self.waiting))  # an argument from the source may be a whole chapter
        self._floor -= taken
        size = 1 + sum(len(values.get(text, " ")) for text in macro.body)
        self._spent += size - 10 * taken
        self._allowance -= size
        if self._spent > MAX_EXPANSION or self._allowance < 0:
            self._abandon(use, [token for value in values.values() for token in value])
            return
        waiting, line, source = self.waiting, use.line, use.source
        for text in reversed(macro.body):
            if text in values:
                waiting += reversed(values[text])
            else:
                waiting.append(Token(text[1:] if text.startswith("##") else text, line, source))

    def _abandon(self, use: Token, arguments: list[Token]) -> None:
        culprit = self._outermost or use
        dropped = arguments + self.waiting[self._floor :]
        lost = self._allowance < 0 or any(
            t.text in ("\\[", "\\begin") and t.line > culprit.line for t in dropped
        )
        if self.in_math or lost or not self._guessed:
            fault = "is recursive, or expands past the limit; its formulas are not checked"
            self.report(f"the macro {culprit.text} {fault}", culprit, lost)
        del self.waiting[self._floor :]
        self.waiting.append(culprit._replace(text=BROKEN))
        self.macros[use.text] = Macro((BROKEN,), final=True)


def placed(at: Token, *texts: str) -> list[Token]:
    """Tokens with these texts, in the place of another."""
    return [Token(text, at.line, at.source) for text in texts]


def texts(tokens: list[Token]) -> tuple[str, ...]:
    """Tokens without their places."""
    return tuple(token.text for token in tokens)


def text_of(tokens: list[Token]) -> str:
    """Tokens as one string."""
    return "".join(token.text for token in tokens).strip()
