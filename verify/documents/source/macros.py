"""A stream of tokens in which the document's own macros are defined and expanded."""

from collections.abc import Callable
from typing import NamedTuple

from workings.derivations.formulas.latex.tokens import BROKEN, PARAGRAPH, Problem, Token

MAX_EXPANSION = 100_000  # tokens that one use of a macro may turn into
MAX_GROWTH = 30  # tokens that all macros together may add for each token of the source
MAX_DELIMITED = 2_000  # tokens in an argument that ends at a delimiter, as in [...]


class Macro(NamedTuple):
    """A definition. Each parameter is the token that ends its argument, or "" for a plain one."""

    body: list[Token]
    parameters: tuple[str, ...] = ()
    default: list[Token] | None = None  # of an optional first argument
    opening: str = ""  # what \def requires before the first argument
    final: bool = False  # made by \let from a command of TeX's own, so expanded no further


class Stream:
    """Tokens from a stack of files, with macros expanded."""

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems
        self.macros: dict[str, Macro] = {}
        self.waiting: list[Token] = []  # last out first
        self._floor = 0  # below this height, `waiting` holds source and not expansion
        self._outermost: Token | None = None
        self._spent = 0
        self._allowance = 10 * MAX_EXPANSION
        self._definers: dict[str, Callable[[Token], None]] = {
            **dict.fromkeys(("\\def", "\\gdef", "\\edef", "\\xdef"), self._def),
            **dict.fromkeys(("\\newcommand", "\\renewcommand", "\\providecommand"), self._command),
            **dict.fromkeys(("\\NewDocumentCommand", "\\RenewDocumentCommand"), self._document_command),
            **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), self._environment),
            "\\DeclareRobustCommand": self._command,
            "\\DeclareMathOperator": self._operator,
            "\\DeclarePairedDelimiter": self._delimiters,
            "\\let": self._let,
            "\\iffalse": self._switched_off,
        }

    def insert(self, tokens: list[Token]) -> None:
        """Read these source tokens next."""
        self.waiting += reversed(tokens)
        self._floor = len(self.waiting)
        self._allowance += MAX_GROWTH * len(tokens)

    def next(self) -> Token | None:
        """The next token that is not a macro. `\\begin{name}` and `\\end{name}` come as one each."""
        while self.waiting:
            token = self.waiting.pop()
            if token.text[0] != "\\":
                return token
            if len(self.waiting) < self._floor:
                self._floor, self._outermost, self._spent = len(self.waiting), token, 0
            if token.text in ("\\begin", "\\end"):
                token = token._replace(text=f"{token.text}{{{self.word()}}}")
            if macro := self.macros.get(token.text):
                if macro.final:
                    return token._replace(text=macro.body[0].text)
                self._expand(token, macro)
            elif definer := self._definers.get(token.text):
                definer(token)
            else:
                return token
        return None

    def accept(self, text: str) -> bool:
        """Consume the next token but for spaces, if it is `text`."""
        while self.waiting and self.waiting[-1].text == " ":
            self.waiting.pop()
        found = bool(self.waiting) and self.waiting[-1].text == text
        if found:
            self.waiting.pop()
        return found

    def argument(self) -> list[Token]:
        """A braced group without its braces, or else one token."""
        if self.accept("{"):
            return self.until("}", len(self.waiting))
        if not self.waiting or self.waiting[-1].text == "}":
            return []
        token = self.waiting.pop()
        if token.text.isalpha() and len(token.text) > 1:
            self.waiting.append(token._replace(text=token.text[1:]))
            token = token._replace(text=token.text[0])
        return [token]

    def optional(self) -> list[Token] | None:
        """An argument in square brackets, if one follows."""
        return self.until("]") if self.accept("[") else None

    def word(self) -> str:
        """An argument as plain text, such as a name or a path."""
        return "".join(token.text for token in self.argument()).strip()

    def until(self, closer: str, limit: int = MAX_DELIMITED) -> list[Token]:
        """The tokens before the next `closer` outside braces, which is consumed too."""
        tokens: list[Token] = []
        depth = 0
        while self.waiting and len(tokens) <= limit:
            text = self.waiting[-1].text
            if depth == 0 and text == closer:
                self.waiting.pop()
                break
            if depth == 0 and closer != "}" and text in ("}", PARAGRAPH):
                break
            depth += (text == "{") - (text == "}")
            tokens.append(self.waiting.pop())
        return tokens

    def _expand(self, use: Token, macro: Macro) -> None:
        arguments = []
        if macro.opening:
            self.accept(macro.opening)
        for index, closer in enumerate(macro.parameters):
            if index == 0 and macro.default is not None:
                given = self.optional()
                arguments.append(_placed(macro.default, use) if given is None else given)
            else:
                arguments.append(self.until(closer) if closer else self.argument())
        self._floor = min(self._floor, len(self.waiting))
        values = {f"#{index}": argument for index, argument in enumerate(arguments, 1)}
        size = 1 + sum(len(values.get(token.text, " ")) for token in macro.body)
        self._spent += size
        self._allowance -= size
        if self._spent > MAX_EXPANSION or self._allowance < 0:
            self._abandon(self._outermost or use)
            return
        for token in reversed(macro.body):
            if token.text in values:
                self.waiting += reversed(values[token.text])
            else:
                self.waiting.append(Token(token.text, use.line, use.source))

    def _abandon(self, use: Token) -> None:
        message = (
            f"the macro {use.text} is recursive, or expands past the limit; its formulas are not checked"
        )
        self.problems.append(Problem(message, use))
        del self.waiting[self._floor :]
        self.waiting.append(use._replace(text=BROKEN))
        self.macros[use.text] = Macro([use._replace(text=BROKEN)], final=True)

    def _command(self, definer: Token) -> None:
        self.accept("*")
        name = self.word()
        macro = self._signature()
        if definer.text != "\\providecommand" or name not in self.macros:
            self.macros[name] = macro

    def _signature(self) -> Macro:
        count = "".join(token.text for token in self.optional() or []).strip()
        default = self.optional()
        return Macro(self.argument(), ("",) * int(count if count in tuple("123456789") else 0), default)

    def _environment(self, definer: Token) -> None:
        self.accept("*")
        name = self.word()
        begin, end = self._signature(), Macro(self.argument())
        # An environment that wraps no display keeps its name, which marks where an example starts.
        if any(token.text in ("\\begin", "\\[", "$") for token in begin.body):
            self.macros[f"\\begin{{{name}}}"], self.macros[f"\\end{{{name}}}"] = begin, end

    def _document_command(self, definer: Token) -> None:
        name, kinds, body = self.word(), self.word().replace(" ", ""), self.argument()
        if set(kinds) <= {"m"}:
            self.macros[name] = Macro(body, ("",) * len(kinds))

    def _def(self, definer: Token) -> None:
        name = self.word()
        opening, parameters = "", list[str]()
        for token in self.until("{"):
            if token.text[0] == "#":
                parameters.append("")
            elif token.text != " " and not parameters:
                opening = token.text
            elif token.text != " ":
                parameters[-1] = token.text
        body = self.until("}", len(self.waiting))
        self.macros[name] = Macro(body, tuple(parameters), opening=opening)

    def _let(self, definer: Token) -> None:
        name = self.word()
        self.accept("=")
        if target := self.argument():
            self.macros[name] = self.macros.get(target[0].text) or Macro(target, final=True)

    def _operator(self, definer: Token) -> None:
        self.accept("*")
        name = self.word()
        self.macros[name] = Macro(
            [*_spelled(definer, "\\operatorname", "{"), *self.argument(), *_spelled(definer, "}")]
        )

    def _delimiters(self, definer: Token) -> None:
        name, left, right = self.word(), self.argument(), self.argument()
        body = [*_spelled(definer, "\\left"), *left, *_spelled(definer, "#2", "\\right"), *right]
        self.macros[name] = Macro(body, ("", ""), default=[], opening="*")

    def _switched_off(self, definer: Token) -> None:
        depth = 1
        while self.waiting and depth:
            text = self.waiting.pop().text
            opens = text.startswith("\\if") and text not in ("\\iff", "\\ifthenelse")
            depth += opens - (text == "\\fi" or (text == "\\else" and depth == 1))


def _placed(tokens: list[Token], use: Token) -> list[Token]:
    return _spelled(use, *(token.text for token in tokens))


def _spelled(at: Token, *texts: str) -> list[Token]:
    return [at._replace(text=text) for text in texts]
