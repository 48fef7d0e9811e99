"""Names: symbols with their decorations, and functions with their arguments."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import calculus, notation, unknowns
from workings.derivations.formulas.latex.notation import BRACKETS, RELATIONS, is_letter
from workings.derivations.formulas.latex.tree import (
    DOTS,
    EULER,
    ONE,
    PI,
    Node,
    base_of,
    factors_of,
    function,
    neg,
    number,
    power,
    symbol,
)
from workings.derivations.formulas.terms import INVERSE

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

SET_SIGNS = {"\\cap": "∩", "\\cup": "∪", "\\setminus": "∖", "\\backslash": "∖", '"and': "∧", '"or': "∨"}
_SEPARATORS = RELATIONS | {",", ";", "|", "‖", ":", *SET_SIGNS}
_MARKS = ("*", "+", "-", "\\bullet", "\\pm", "±")
_TAGS = ("→", "≺", "@↑", "@↓", "\\oplus", "\\ominus", "\\boxdot", "\\sharp", "\\flat", "\\diamond", "\\#")
_CONSTANTS = {"e": EULER, "π": PI}


def named(parser: Parser) -> Node:
    """A symbol, or an unknown function with its arguments."""
    text = parser.peek()
    if text in ("d", "@d") and not _is_plain_d(parser):
        parser.at += 1
        return calculus.UPRIGHT_D if text == "@d" else calculus.ITALIC_D
    prefix = text in ("Δ", "δ") and is_letter(parser.peek(1)) and not parser.pieces[parser.at + 1].spaced
    if prefix and (
        text == "Δ"
        or _is_variable(parser)
        or parser.reading.takes("δ as part of the name after it", plausible=False)
    ):
        parser.at += 1
        head = decorated(parser)
        head = symbol(text + base_of(head), head.args[1:])
    else:
        head = decorated(parser)
    if head.kind != "sym":
        return head
    base = base_of(head)
    if base == notation.BOLD + "0" and not parser.habits.special:
        return number(0)
    if _is_total_derivative(parser, head):
        return Node("deriv", (parser.factor(), head.args[1]))
    exponent = None
    if parser.peek() == "^" and _may_be_a_function(parser, base, styled=text[0] == "@"):
        exponent = _exponent_before_argument(parser)
    if parser.peek() == "^" and parser.lenient and head.text != "e":
        exponent = _exponent_before_list(parser)
    if exponent == neg(ONE):
        head, exponent = symbol(base + INVERSE, head.args[1:]), None
    if parser.peek() in BRACKETS and (applied := _applied(parser, head, styled=text[0] == "@")):
        return power(applied, exponent) if exponent else applied
    if (base == "double E" or text == "@E") and (parser.plain_next() or parser.peek() in calculus.OPERATORS):
        return Node("mean", (parser.factor(),))
    if head.text in _CONSTANTS:
        return _CONSTANTS[head.text]
    return power(head, exponent) if exponent else head


def _may_be_a_function(parser: Parser, base: str, styled: bool) -> bool:
    """Whether f⁻¹(…) is an inverse function. A bold letter, or a capital after a transpose, is a matrix."""
    if base in parser.habits.functions:
        return True
    after_a_row = base.isupper() and not {"@T", "\\top", "\\intercal"}.isdisjoint(parser.texts[: parser.at])
    usual = styled or base in "fgFGΦ" + "Qσ" * parser.habits.special
    return usual and notation.BOLD not in base and not after_a_row


def _is_plain_d(parser: Parser) -> bool:
    """Whether the d that comes next is a name, as in d_k, d′ and d(x, y), and so begins no differential."""
    if parser.peek(1) in ("_", "'"):
        return True
    close = parser.partner.get(parser.at + 1) if parser.peek(1) == "(" and parser.peek() == "d" else None
    return close is not None and bool(parser.find(parser.at + 2, close, (",", ";")))


def _is_total_derivative(parser: Parser, head: Node) -> bool:
    """D_t before a factor is as a rule a coefficient, but some fields write a derivative so."""
    if head.text not in ("D_t", "D_x") or not parser.lenient or not parser.starts_factor():
        return False
    return parser.reading.takes(f"{head.text} as a derivative", plausible=False)


def _is_variable(parser: Parser) -> bool:
    """Whether the side differentiates by the δξ that comes next, or lets it tend somewhere."""
    name, texts = [parser.peek(), parser.peek(1)], parser.texts
    return any(
        texts[place : place + 2] == name
        and (texts[place - 1 : place] == ["∂"] or texts[place + 2 : place + 3] == ["→"])
        for place in range(len(texts))
    )


def _exponent_before_list(parser: Parser) -> Node | None:
    """The 2 of k^2(x, y), which is no multiple of a pair."""
    start, after = parser.at, parser.partner.get(parser.at + 1, parser.at + 1) + 1
    close = parser.partner.get(after, parser.end)
    if close >= parser.end or parser.texts[after] != "(" or not _separators(parser, after + 1, close):
        return None
    parser.at += 1
    try:
        with parser.strictly():
            return parser.argument()
    except Unreadable:
        parser.at = start
        parser.stop("this superscript of a function is not read")


def _exponent_before_argument(parser: Parser) -> Node | None:
    """The 2 of f^2(x), or the -1 of an inverse."""
    start = parser.at
    parser.at += 1
    parser.extent()
    found = (
        parser.peek() in BRACKETS and parser.spelled(start + 1, parser.at).strip("{}").lstrip("-").isdigit()
    )
    parser.at = start + found
    return parser.argument() if found else None


def decorated(parser: Parser) -> Node:
    """A symbol with its accents, primes, subscripts and the superscripts that are no powers."""
    text = parser.take()
    subscripts: list[Node] = []
    if text in notation.ACCENTS:
        start, end = parser.extent()
        inner = parser.between(start, end)
        if notation.ACCENTS[text] == notation.BAR and _is_conjugate(parser, inner):
            return function("conjugate", inner)
        if inner.kind == "sym":
            base, subscripts = base_of(inner) + notation.ACCENTS[text], list(inner.args[1:])
        elif inner in _CONSTANTS.values():
            base = parser.spelled(start, end) + notation.ACCENTS[text]
        elif parser.lenient and (found := _accented(parser, notation.ACCENTS[text], inner)):
            return found
        else:
            raise Unreadable(f"{text} over '{parser.spelled(start, end)}' has no fixed meaning")
    else:
        base = text.removeprefix("@")
    return with_scripts(parser, base, subscripts)


def _accented(parser: Parser, accent: str, inner: Node) -> Node | None:
    """A dot over a matrix of symbols is one over each, and a bar over a formula is its mean."""
    if notation.DOT in accent and inner.kind == "matrix" and all(cell.kind == "sym" for cell in inner.args):
        return inner.with_args([symbol(base_of(cell) + accent, cell.args[1:]) for cell in inner.args])
    # Over numbers, i, capitals or other bars, it is as likely a conjugate, a segment or a negation.
    plain = all(name not in ("i", "j", "z") and notation.BAR not in name for name in inner.free)
    if accent != notation.BAR or not plain or all(name[0].isupper() for name in inner.free):
        return None
    if parser.reading.takes("a bar as the conjugate", plausible=False):
        return function("conjugate", inner)
    return Node("mean", (inner,))


def with_scripts(parser: Parser, base: str, subscripts: list[Node]) -> Node:
    """A symbol with the primes, subscripts and labels that come next."""
    while (mark := parser.peek()) in ("_", "'", "^"):
        start = parser.at
        parser.at += 1
        if mark == "'":
            base += mark
        elif mark == "_":
            base += notation.RANKED * _is_rank(parser, base)
            subscripts += subscripts_next(parser)
        elif (label := _superscript(parser, base, subscripts)) is not None:
            base += label
        else:
            parser.at = start
            break
    return symbol(base, subscripts)


def _is_rank(parser: Parser, base: str) -> bool:
    """Whether the subscript that comes next is in brackets, on the letter of a declared sample."""
    if not (parser.habits.special and base in parser.habits.values and parser.peek() == "{"):
        return False
    return parser.peek(1) == "(" and parser.partner.get(parser.at + 1) == parser.closing() - 1


def _is_conjugate(parser: Parser, barred: Node) -> bool:
    named = barred.kind == "sym" and base_of(barred) + notation.BAR in parser.habits.values
    return parser.habits.complex and not named


def _superscript(parser: Parser, base: str, subscripts: list[Node]) -> str | None:
    """Consume a superscript. If it is part of the name, give what it adds to it."""
    start, end = parser.extent()
    texts = parser.texts[start:end]
    if texts and set(texts) == {"'"}:
        return "".join(texts)
    if base == "e" and not subscripts:
        return None
    if texts == ["*"] and parser.habits.complex and f"{base}^*" not in parser.habits.values:
        return None
    word = len(texts) == 1 and texts[0][0] in '@"' and len(texts[0]) > 2
    word = word and (texts[0][1:].isalpha() or texts[0][0] == '"')
    if word or (len(texts) == 1 and texts[0] in _MARKS):
        return f"^{parser.spelled(start, end)}"
    if _is_label(parser, start, end):  # such as i, g or g′ → g
        subscripts += [symbol(text.lstrip("@")) for text in texts if is_letter(text)]
        return f"^{'{' + parser.spelled(start, end) + '}'}"
    if texts[:1] == ["("] and parser.partner.get(start) == end - 1:
        inner = parser.spelled(start, end)
        stepped = re.fullmatch(r"\(\w([-+]\d|'|_\w|:\w)\)", inner) and not parser.habits.special
        usual = len(texts) == 3 or bool(stepped and is_letter(texts[1])) or ":" in texts
        if usual != parser.reading.takes(f"^{inner} as {'a power' if usual else 'an index'}"):
            above = _items(parser, start + 1, end - 1)
            subscripts += above
            return f"^({',' * (len(above) - 1)})"
    return None


def _is_label(parser: Parser, start: int, end: int) -> bool:
    """Whether a superscript has a sign that no exponent has."""
    texts = parser.texts[start:end]
    listed = parser.find(start, end, (",", "→", ";", ":", "|")) and texts.count("|") < 2
    if parser.lenient and texts[1:] and (texts[0] in ("*", "'") or texts[-1] in _MARKS):
        return True
    stated = parser.lenient and parser.find(start, end, RELATIONS)
    return bool(listed or stated) or (len(texts) == 1 and texts[0] in _TAGS)


def subscripts_next(parser: Parser) -> list[Node]:
    """The indices or labels after an underscore."""
    if parser.peek() in notation.ACCENTS:
        return [decorated(parser)]
    return _items(parser, *parser.extent())


def _items(parser: Parser, start: int, end: int) -> list[Node]:
    if end == start + 1 and (text := parser.texts[start]).isalnum() and text.isascii():
        return [number(text) if text.isdecimal() else symbol(text)]
    items: list[Node] = []
    for stop in [*parser.find(start, end, (",",)), end]:
        texts = parser.texts[start:stop]
        if "".join(texts).isdecimal():
            items.append(number("".join(texts)))
        elif all(is_letter(text) or text.isdecimal() or text == "\\bullet" for text in texts):
            items += [number(text) if text.isdecimal() else symbol(text.lstrip("@")) for text in texts]
        else:
            try:
                with parser.strictly():
                    items += factors_of(parser.between(start, stop))
            except Unreadable:
                items.append(symbol(parser.spelled(start, stop)))
        start = stop + 1
    return items


def _separators(parser: Parser, start: int, end: int) -> list[int]:
    marks = parser.find(start, end, _SEPARATORS)
    if re.search(r"\d,\d{3}(?!\d)", "".join(parser.texts[start:end])):  # thousands, as in 625,015
        marks = [
            i
            for i in marks
            if not re.match(r"\d,\d{3}(?!\d)", "".join(parser.texts[i - 1 : i + 5]))
            or parser.pieces[i + 1].spaced
        ]
    norms = [index for index in marks if parser.texts[index] == "‖"]
    marks = marks if len(norms) % 2 else [index for index in marks if index not in norms]
    bars = [index for index in marks if parser.texts[index] == "|"]
    if len(bars) % 2 or (len(bars) == 2 and bars[0] + 1 == bars[1]):
        return marks
    return [index for index in marks if index not in bars]


def _argument(parser: Parser, start: int, end: int) -> Node:
    """In a document, an argument that is a placeholder or in words is an unknown function of its letters."""
    try:
        return parser.between(start, end)
    except Unreadable:
        if not parser.lenient or start == end:
            raise
        return unknowns.Spelling(parser).verbatim(start, end).node()


def arguments_next(parser: Parser) -> tuple[str, list[Node]]:
    """Consume a bracket, and give the separators in it and what they separate."""
    start, close = parser.at + 1, parser.closing()
    marks = _separators(parser, start, close)
    arguments, first = [], start
    for stop in [*marks, close]:
        if start < stop or not marks:
            argument = _argument(parser, start, stop)
            arguments.append(symbol("…") if argument == DOTS else argument)
        start = stop + 1
    if len(arguments) < min(2, len(marks)) or (len(arguments) < 2 and parser.find(first, close, RELATIONS)):
        parser.stop("an argument is missing")
    parser.at = close + 1
    return "".join(SET_SIGNS.get(parser.texts[index], parser.texts[index]) for index in marks), arguments


def _is_declared_function(parser: Parser, head: Node) -> bool:
    """Where all names are declared, that settles it, and O and o are orders."""
    stem = head.text.replace("'", "").replace(notation.DOT, "")
    known = stem in parser.habits.functions or (head.text, "") in notation.SPECIAL or stem in notation.ORDERS
    is_sequence = parser.peek() == "[" and parser.closing() == parser.at + 2  # no product is written x[n]
    return parser.habits.special and (known or is_sequence or stem == "δ")


def _applied(parser: Parser, head: Node, styled: bool) -> Node | None:
    """`head` applied to the bracket that comes next, or None if it multiplies the bracket."""
    start, close = parser.at, parser.closing()
    base, square = base_of(head), parser.peek() != "("
    if not _separators(parser, start + 1, close):
        inside = parser.texts[start + 1 : close]
        compound = bool(parser.find(start + 2, close, notation.SIGNS))
        parser.at = close + 1
        limits = square and calculus.limits_next(parser)
        parser.at = start
        if limits or head.text == "e" or head.text in parser.habits.values - parser.habits.functions:
            return None
        sure = (
            base.endswith(INVERSE)
            or _is_declared_function(parser, head)
            or (styled and (base in notation.MEANS or base in notation.VARIANCES))
        )
        if sure or (head.text in notation.ORDERS and not compound):
            usual = True
        elif styled and notation.BOLD not in base and len(base) > 1:
            usual = not (compound and parser.spaced)
        elif base.rstrip("'") in ("Γ", "Φ", "E") or (base == "P" and not compound):
            usual = not (base == "E" and parser.spaced)
        elif parser.spaced or head.text == "π" or (base in inside and not head.args):
            usual = styled and not compound
        elif square and len(inside) == 1 and is_letter(inside[0]):  # x[n] is no product
            usual = True
        elif compound or square or "\\frac" in inside or inside[:1] == ["-"]:
            usual = base.rstrip("'") in ("f", "F") or head.text in parser.habits.functions
        else:
            usual = not (len(inside) > 1 and inside[0].isdigit()) or head.text in parser.habits.functions
        shape = f"{head.text}({'… ± …' if compound else '…'})"
        known = head.text in parser.habits.functions or base.rstrip("'") in tuple("fghpFGP")
        plausible = known != usual and base != "Γ"
        other = f"{shape} as a {'product' if usual else 'function'}"
        if not sure and usual == parser.reading.takes(other, plausible):
            return None
    separators, arguments = arguments_next(parser)
    return _meaning(parser, head, separators, arguments, styled or square)


def _meaning(parser: Parser, head: Node, separators: str, arguments: list[Node], marked: bool) -> Node:
    base, law = base_of(head), head.text.removeprefix(base_of(head))
    if base in notation.MEANS and not separators:
        usual = marked or not head.args
        if marked or usual != parser.reading.takes(f"{head.text} as {'no' if usual else 'an'} expectation"):
            law = parser.spelled(*parser.extent()) if parser.accept("_") else law
            return Node("mean", arguments, law)
    if base in (*notation.VARIANCES, *notation.COVARIANCES) and not separators:
        return Node("cov", arguments * 2, law)
    if base in notation.COVARIANCES and separators == "," and len(arguments) == 2:
        return Node("cov", arguments, law)
    if (special := notation.SPECIAL.get((head.text, separators))) and len(arguments) == len(separators) + 1:
        name, usual = special
        usual = head.text not in parser.habits.functions if parser.habits.special else usual
        if usual != parser.reading.takes(
            f"{head.text} as {'an unknown' if usual else f'the {name}'} function", not usual
        ):
            return function(name, *arguments)
    if parser.lenient and parser.accept("_"):  # w(β)_i is w_i(β)
        head = symbol(base, [*head.args[1:], *subscripts_next(parser)])
    return Node("apply", (head, *arguments), separators)


def binomial(parser: Parser) -> Node:
    """A binomial coefficient. A multinomial one is taken as an unknown function."""
    top = parser.argument()
    if parser.peek() == "{" and parser.find(parser.at + 1, parser.closing(), (",",)):
        separators, parts = arguments_next(parser)
        return Node("apply", (symbol("multinomial"), top, *parts), f";{separators}")
    return function("binomial", top, parser.argument())


def composed(parser: Parser, start: int, close: int) -> Node | None:
    """(f ∘ g)(x) as f(g(x)), if that is what the bracket just passed and the next one are."""
    texts = parser.texts[start:close]
    if len(texts) < 3 or len(texts) % 2 == 0 or set(texts[1::2]) != {"\\circ"} or parser.peek() != "(":
        return None
    if not all(len(text) == 1 and text.isalpha() and text not in parser.habits.values for text in texts[::2]):
        return None
    separators, arguments = arguments_next(parser)
    for text in texts[::-2]:
        separators, arguments = "", [Node("apply", (symbol(text), *arguments), separators)]
    return arguments[0]


def _are_states(parser: Parser, first: int, second: int) -> bool:
    """Whether two bars are those of ⟨a|H|b⟩, and not those of ⟨a + |x|²⟩."""
    before, after = parser.texts[first - 1], parser.texts[second + 1]
    is_factor = before in notation.OPERATORS or before in ("⟨", ",") or after in notation.OPERATORS
    return not is_factor and after not in ("⟩", "^", "_", ",")


def angled(parser: Parser) -> Node:
    """A mean or an inner product in angle brackets."""
    bars = parser.find(parser.at + 1, parser.closing(), ("|",))
    if len(bars) == 2 and bars[0] + 1 < bars[1] and _are_states(parser, *bars):
        parser.stop("a matrix element between two states is not computed")
    separators, arguments = arguments_next(parser)
    law = parser.spelled(*parser.extent()) if parser.accept("_") else ""
    if separators == "," and not parser.habits.matrices.isdisjoint(arguments[0].free):
        return function("inner", *arguments)
    if separators:
        return Node("apply", (symbol(f"⟨⟩{law}"), *arguments), separators)
    return Node("mean", arguments, law)
