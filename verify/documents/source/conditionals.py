"""TeX's conditionals, and the other commands that steer expansion.

A test that cannot be decided without running TeX is handed on, and both of its branches are read. In a
formula, that stops the grammar.
"""

import operator
from collections.abc import Callable
from functools import partial

from workings.derivations.formulas.latex.tokens import Token
from workings.verify.documents.source.definitions import is_defined
from workings.verify.documents.source.macros import (
    END_OF_FILE,
    NO_VALUE,
    TRUE,
    Handler,
    Macro,
    Stream,
    placed,
    text_of,
)

Test = Callable[[Stream], bool | None]

_UNDEFINED = frozenset({"\\undefined", "\\@undefined", "\\UNDEFINED"})
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def _unexpandable(stream: Stream) -> str:
    while stream.peek() and stream.expand_once():
        pass
    return text_of(stream.single())


def _same_meaning(stream: Stream) -> bool:
    names = [text_of(stream.single()), text_of(stream.single())]
    meanings = [stream.meaning(name) or Macro((name,), final=True) for name in names]
    for name, other in (names, names[::-1]):
        if other in _UNDEFINED and name.startswith("\\"):
            return not is_defined(stream, name)
    return meanings[0] == meanings[1]


def _number(stream: Stream) -> int | None:
    digits = ""
    stream.peek()
    while stream.waiting and len(digits) < 12:
        if stream.waiting[-1].text.isdecimal() or (stream.waiting[-1].text == "-" and not digits):
            digits += stream.waiting.pop().text
        elif stream.waiting[-1].text in ("\\else", "\\fi") or not stream.expand_once():
            break
    return int(digits) if digits.strip("-") else None


def _compared(stream: Stream) -> bool | None:
    if (left := _number(stream)) is None or stream.peek() not in _COMPARISONS:
        return None
    holds, right = _COMPARISONS[stream.waiting.pop().text], _number(stream)
    return None if right is None else holds(left, right)


def _constructed(stream: Stream) -> str:
    return "\\" + text_of(stream.expanded(stream.until("\\endcsname", "\\csname")))


_PRIMITIVE: dict[str, Test] = {
    "\\iftrue": lambda stream: True,
    "\\iffalse": lambda stream: False,
    "\\ifmmode": lambda stream: stream.in_math,
    "\\ifdefined": lambda stream: is_defined(stream, text_of(stream.single())),
    "\\ifcsname": lambda stream: is_defined(stream, _constructed(stream)),
    "\\if": lambda stream: _unexpandable(stream) == _unexpandable(stream),
    "\\ifx": _same_meaning,
    "\\ifnum": _compared,
}


def is_conditional(stream: Stream, name: str, following: str) -> bool:
    """Whether a command waits for a `\\fi`. Those that do not, such as `\\iftoggle`, take braces."""
    if macro := stream.meaning(name):
        return macro.final and macro.body[0] in _PRIMITIVE
    unknown = name.startswith("\\if") and name != "\\iff" and name not in _BRACED and following != "{"
    return name in _PRIMITIVE or unknown


def _skip(stream: Stream, start: Token, stops: tuple[str, ...]) -> str:
    """Pass over a branch, and give the command that ends it."""
    waiting, depth, last = stream.waiting, 0, ""
    while waiting and waiting[-1].text != END_OF_FILE:
        text = waiting.pop().text
        if depth == 0 and text in stops:
            return text
        if text == "\\fi":
            depth -= 1
        elif text.startswith("\\if") and last != "\\newif":
            depth += is_conditional(stream, text, waiting[-1].text if waiting else "")
        last = text
    if waiting:
        stream.report(f"{start.text} has no \\fi, so the rest of the file is not read", start, lost=True)
    return "\\fi"


def _branch(test: Test, stream: Stream, token: Token) -> Token | None:
    holds = test(stream)
    if holds is not False or _skip(stream, token, ("\\else", "\\fi")) == "\\else":
        stream.conditions.append(holds is not None)
    return token._replace(text="\\ifundecided") if holds is None else None


def _unless(stream: Stream, token: Token) -> Token | None:
    name = text_of(stream.single())
    test = _PRIMITIVE.get(macro.body[0] if (macro := stream.meaning(name)) and macro.final else name)
    return _branch(
        lambda _: None if not test or (holds := test(stream)) is None else not holds, stream, token
    )


def _else(stream: Stream, token: Token) -> None:
    if stream.conditions and stream.conditions[-1]:
        _skip(stream, token, ("\\fi",))
        stream.conditions.pop()


def _fi(stream: Stream, token: Token) -> None:
    del stream.conditions[-1:]


def _switch(stream: Stream, name: str) -> bool | None:
    macro = stream.meaning(f"\\if{name}")
    return {"\\iftrue": True, "\\iffalse": False}.get("".join(macro.body)) if macro else None


def _if_then_else(stream: Stream) -> bool | None:
    """The simple tests of the ifthen package."""
    test = stream.argument()
    saved, stream.waiting = stream.waiting, test[::-1]
    negated = stream.accept("\\NOT") or stream.accept("\\not")
    inner = _IF_THEN.get(stream.peek())
    holds = inner(stream) if inner and stream.single() else _compared(stream)
    whole = stream.peek() == END_OF_FILE
    stream.waiting = saved
    return None if holds is None or not whole else holds != negated


_IF_THEN: dict[str, Test] = {
    "\\equal": lambda stream: stream.name() == stream.name(),
    "\\isempty": lambda stream: not stream.word(),
    "\\isundefined": lambda stream: not is_defined(stream, stream.word()),
    "\\boolean": lambda stream: _switch(stream, stream.word()),
}
_XPARSE: dict[str, Test] = {
    "NoValue": lambda stream: stream.word() == NO_VALUE,
    "Value": lambda stream: stream.word() != NO_VALUE,
    "Boolean": lambda stream: stream.word() == TRUE,
    "Blank": _IF_THEN["\\isempty"],
}
_BRACED: dict[str, Test] = {
    "\\ifthenelse": _if_then_else,
    "\\ifbool": _IF_THEN["\\boolean"],
    "\\iftoggle": lambda stream: _switch(stream, f"toggle@{stream.word()}"),
    "\\ifstrequal": lambda stream: stream.word() == stream.word(),
    "\\ifdef": lambda stream: is_defined(stream, stream.word()),
    "\\ifundef": _IF_THEN["\\isundefined"],
    "\\ifdefempty": lambda stream: not stream.name(),
    "\\@ifundefined": lambda stream: not is_defined(stream, f"\\{stream.name()}"),
    **dict.fromkeys(("\\ifstrempty", "\\ifblank", "\\@ifmtarg"), _IF_THEN["\\isempty"]),
}


def _choose(test: Test, branches: str, stream: Stream, token: Token) -> Token | None:
    if (holds := test(stream)) is None:
        return token._replace(text="\\ifundecided")
    given = {branch: stream.argument() for branch in branches}
    stream.push(given.get("T" if holds else "F", []))
    return None


def _if_next(stream: Stream, token: Token) -> None:
    starred = token.text == "\\@ifstar"
    mark = "*" if starred else text_of(stream.single())
    yes, no = stream.argument(), stream.argument()
    found = stream.accept(mark) if starred else stream.peek() == {"\\bgroup": "{"}.get(mark, mark)
    stream.push(yes if found else no)


def _expand_after(stream: Stream, token: Token) -> None:
    first = stream.single()
    stream.peek()
    stream.expand_once()
    stream.push(first)


def _csname(stream: Stream, token: Token) -> None:
    name = _constructed(stream)
    ahead = [other.text for other in stream.waiting[-1:]]
    tested = ahead == ["\\relax"] and not is_defined(stream, name)  # \ifx\csname new\endcsname\relax
    stream.push(placed(token, "\\relax" if tested else name))


EXPANDERS: dict[str, Handler] = {
    **{name: partial(_branch, test) for name, test in _PRIMITIVE.items()},
    **{name: partial(_choose, test, "TF") for name, test in _BRACED.items()},
    **{
        f"\\If{name}{branches}": partial(_choose, test, branches)
        for name, test in _XPARSE.items()
        for branches in ("TF", "T", "F")
    },
    "\\unless": _unless,
    "\\else": _else,
    "\\fi": _fi,
    "\\@ifnextchar": _if_next,
    "\\@ifstar": _if_next,
    "\\expandafter": _expand_after,
    "\\csname": _csname,
}
