"""Code that a class or a package sets aside: that of its options, and that for the start of the document."""

from collections.abc import Callable
from pathlib import Path

from workings.derivations.formulas.latex.tokens import Token
from workings.verify.documents.source.macros import Stream, text_of


class Deferred:
    """Keeps such code, and puts it back into the stream when TeX would run it."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._given: dict[str, set[str]] = {}  # by the name of a package; those of the class go to all
        self._declared: dict[Path, dict[str, list[Token]]] = {}
        self._at_start: list[Token] = []
        self.commands: dict[str, Callable[[Token], None]] = {
            "\\DeclareOption": self._declare,
            "\\ExecuteOptions": lambda token: self._run(token, _names(stream.argument())),
            "\\ProcessOptions": self._process,
            "\\PassOptionsToPackage": self._pass,
            "\\PassOptionsToClass": self._pass,
            "\\AfterEndPreamble": self._keep,
        }

    def give(self, package: str, options: list[Token]) -> None:
        """Note the options of a package, or with no name those of the document."""
        self._given.setdefault(Path(package).name, set()).update(_names(options))

    def at_start(self) -> list[Token]:
        """The code that follows the preamble, once."""
        code, self._at_start = self._at_start, []
        return code

    def _declare(self, token: Token) -> None:
        name = "*" if self._stream.accept("*") else self._stream.name()
        self._declared.setdefault(token.source.path, {})[name] = self._stream.argument()

    def _pass(self, token: Token) -> None:
        options = self._stream.argument()
        self.give(self._stream.name(), options)

    def _process(self, token: Token) -> None:
        self._run(token, self._given.get("", set()) | self._given.get(token.source.path.stem, set()))
        self._declared.pop(token.source.path, None)

    def _run(self, token: Token, names: set[str]) -> None:
        declared = self._declared.get(token.source.path, {})
        # An option is spent as it runs, so that one which names itself is no loop.
        code = [declared.pop(name) for name in list(declared) if name in names]
        self._stream.push([part for tokens in code for part in tokens])

    def _keep(self, token: Token) -> None:
        if not self._stream.in_document:
            self._at_start += self._stream.argument()


def _names(options: list[Token]) -> set[str]:
    return {name.strip() for name in text_of(options).split(",")}
