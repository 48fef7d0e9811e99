"""The commands that define macros and environments."""

import re

from workings.derivations.formulas.latex.tokens import DISPLAYS, Token
from workings.verify.documents.source.macros import (
    NO_VALUE,
    Handler,
    Macro,
    Parameter,
    Stream,
    placed,
    text_of,
    texts,
)

# Classes and authors redefine these for their looks. Their meaning stays, and the reader needs it.
_KEPT = frozenset(
    rf"\{name}"
    for name in r"""part chapter section subsection subsubsection paragraph label tag ref eqref cref Cref
    autoref cite footnote caption item input include par [ ] ( ) \ , ; ! { } begin end left right frac sqrt
    text mathrm mathbf overline widebar widecheck maketitle tableofcontents appendix ensuremath xspace
    nonumber intertext substack def let newcommand renewcommand usepackage else fi""".split()
)
_WRAPPING = frozenset({"\\begin", "\\[", "\\(", "$", "\\left", "\\def", "\\renewcommand", "\\let"})
_BARE = ("equation", "align", "gather", "multline", "eqnarray", "displaymath")  # as in \equation…\endequation
_DOCUMENT_FORMS = ("New", "Renew", "Provide", "Declare", "NewExpandable", "DeclareExpandable")
_BRACKETS = {"o": ("[", "]"), "g": ("{", "}")}


def is_defined(stream: Stream, name: str) -> bool:
    """Whether the document has given a command a meaning."""
    macro = stream.macros.get(name)
    return macro is not None and not (
        macro.final and macro.body[0] in ("\\relax", "\\undefined", "\\@undefined")
    )


def _define(stream: Stream, definer: Token, name: str, macro: Macro) -> None:
    provided = definer.text.lower().startswith("\\provide") and is_defined(stream, name)
    if name.startswith("\\") and name not in _KEPT and not provided:
        stream.define(name, macro)
    stream.globally = False


def _name(stream: Stream) -> str:
    stream.accept("*")
    return stream.word()


def _signature(stream: Stream) -> tuple[Parameter, ...]:
    count = text_of(stream.optional() or [])
    parameters = [Parameter()] * int(count if count in tuple("123456789") else 0)
    if (default := stream.optional()) is not None:
        parameters[:1] = [Parameter("d", "[", "]", texts(default))]
    return tuple(parameters)


def _specification(stream: Stream, environment: str = "") -> tuple[Parameter, ...] | None:
    """The arguments that xparse's letters describe, or None if one of them is not known."""
    letters = Stream([], {}, {})
    letters.push(stream.argument())
    parameters: list[Parameter] = []
    while found := letters.single():
        letter = found[0].text
        kind = letter.lower()
        if kind in ("o", "g", "d", "r"):
            opener, closer = _BRACKETS.get(kind) or (letters.word(), letters.word())
            default = texts(letters.argument()) if letter.isupper() else (NO_VALUE,)
            parameters.append(Parameter("d", opener, closer, default))
        elif letter in ("s", "t"):
            parameters.append(Parameter("t", "*" if letter == "s" else letters.word()))
        elif letter == "e":
            parameters += [Parameter("e", mark) for mark in texts(letters.argument()) if mark != " "]
        elif letter in ("m", "b"):
            parameters.append(Parameter(letter, closer=environment))
        elif letter not in ("+", "!"):
            return None
    return tuple(parameters)


def _command(stream: Stream, definer: Token) -> None:
    name, parameters = _name(stream), _signature(stream)
    _define(stream, definer, name, Macro(texts(stream.argument()), parameters))


def _document_command(stream: Stream, definer: Token) -> None:
    name, parameters, body = _name(stream), _specification(stream), texts(stream.argument())
    if parameters is not None:
        _define(stream, definer, name, Macro(body, parameters))


def _def(stream: Stream, definer: Token) -> None:
    name = stream.word()
    opening, parameters = "", list[Parameter]()
    for text in texts(stream.until("{")):
        if text[0] == "#":
            parameters.append(Parameter())
        elif text != " " and not parameters:
            opening = text
        elif text != " ":
            parameters[-1] = Parameter("u", closer=text)
    body = stream.until("}")
    if definer.text in ("\\edef", "\\xdef", "\\protected@edef"):
        body = stream.expanded(body)
    stream.globally |= definer.text in ("\\gdef", "\\xdef")
    _define(stream, definer, name, Macro(texts(body), tuple(parameters), opening))


def _let(stream: Stream, definer: Token) -> None:
    name = stream.word()
    stream.accept("=")
    if target := text_of(stream.single() if definer.text == "\\let" else stream.argument()):
        _define(stream, definer, name, stream.meaning(target) or Macro((target,), final=True))


def _global(stream: Stream, definer: Token) -> None:
    stream.globally = stream.peek() in (*DEFINERS, "\\long", "\\expandafter")


def _new_if(stream: Stream, definer: Token) -> None:
    name = stream.word() if definer.text == "\\newif" else f"\\if{stream.word()}"
    stream.macros[name] = Macro(("\\iffalse",), final=True)
    for value in ("true", "false"):
        stream.macros[f"\\{name[3:]}{value}"] = Macro(("\\let", name, f"\\if{value}"))


def _operator(stream: Stream, definer: Token) -> None:
    name = _name(stream)
    _define(stream, definer, name, Macro(("\\operatorname", "{", *texts(stream.argument()), "}")))


def _delimiters(stream: Stream, definer: Token) -> None:
    """mathtools' paired delimiters. The X form has a body, and the XPP form code before and after too."""
    name, framed = stream.word(), definer.text.endswith("XPP")
    parameters = _signature(stream) if "X" in definer.text else (Parameter(),)
    before = texts(stream.argument()) if framed else ()
    left, right = texts(stream.argument()), texts(stream.argument())
    after = texts(stream.argument()) if framed else ()
    inside = texts(stream.argument()) if "X" in definer.text else ("#1",)
    body = (*before, "\\left", *left, *inside, "\\right", *right, *after)
    shifted = tuple(
        f"#{int(text[1]) + 1}" if text[0] == "#" and text[1:].isdecimal() else text for text in body
    )
    _define(stream, definer, name, Macro(shifted, (Parameter("d", "[", "]"), *parameters), "*"))


def _environment(stream: Stream, definer: Token) -> None:
    name = _name(stream)
    parameters = _specification(stream, name) if "Document" in definer.text else _signature(stream)
    begin = texts(stream.argument())
    if definer.text.endswith("Environ"):
        parameters = (*(parameters or ()), Parameter("b", closer=name))
        begin = tuple(f"#{len(parameters)}" if text == "\\BODY" else text for text in begin)
        end = texts(stream.optional() or [])
    else:
        end = texts(stream.argument())
    for bare in _BARE:
        if f"\\{bare}" in begin and f"\\end{bare}" in end:
            begin, end = ("\\begin", "{", bare, "}"), ("\\end", "{", bare, "}")
    # One that only sets the looks of its text is left alone, and so are the displays themselves.
    if parameters is not None and not _WRAPPING.isdisjoint(begin) and not _is_standard(name):
        stream.define(f"\\begin{{{name}}}", Macro(("\\begingroup", *begin), parameters))
        stream.define(f"\\end{{{name}}}", Macro((*end, "\\endgroup")))


def _is_standard(name: str) -> bool:
    return bool(re.fullmatch(rf"({DISPLAYS}|[pbBvV]?matrix|cases|split|aligned|array|document)\*?", name))


def _ensure_math(stream: Stream, command: Token) -> None:
    inside = stream.argument()
    stream.push(inside if stream.in_math else [*placed(command, "\\("), *inside, *placed(command, "\\)")])


def _commands(names: str, handler: Handler) -> dict[str, Handler]:
    return {f"\\{name}": handler for name in names.split()}


DEFINERS: dict[str, Handler] = {
    **_commands("def gdef edef xdef protected@edef", _def),
    **_commands("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd", _command),
    **{f"\\{form}DocumentCommand": _document_command for form in _DOCUMENT_FORMS},
    **{f"\\{form}DocumentEnvironment": _environment for form in _DOCUMENT_FORMS},
    **_commands("newenvironment renewenvironment NewEnviron RenewEnviron", _environment),
    **_commands("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy", _let),
    **_commands("newif newboolean provideboolean newbool", _new_if),
    **_commands("DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP", _delimiters),
    "\\DeclareMathOperator": _operator,
    "\\global": _global,
    "\\ensuremath": _ensure_math,
}
