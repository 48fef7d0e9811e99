"""The grammar of one side of a step. It consumes all of it, or says where it stopped."""

import re
from contextlib import suppress
from string import ascii_letters, digits

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import (
    algebra,
    calculus,
    cases,
    derivatives,
    elementary,
    names,
    notation,
    unknowns,
)
from workings.derivations.formulas.latex.cleaning import Glyph
from workings.derivations.formulas.latex.cursor import UNKNOWN_COMMAND, Cursor, Habits, Reading
from workings.derivations.formulas.latex.notation import CLOSER, OPERATORS, SIGNS, is_letter
from workings.derivations.formulas.latex.tree import (
    DOTS,
    INFINITY,
    ONE,
    Node,
    add,
    base_of,
    factors_of,
    function,
    mul,
    neg,
    number,
    power,
    symbol,
)
from workings.derivations.formulas.latex.units import SCALING, UNITS

MAX_NESTING = 40
_FENCES = {"\\lvert": "abs", "\\lfloor": "floor", "\\lceil": "ceiling"}
_STARTERS = frozenset(
    {
        *CLOSER,
        *notation.ACCENTS,
        *calculus.OPERATORS,
        "\\frac",
        "\\binom",
        "\\sqrt",
        "\\cases",
        "\\matrix",
        "\\nabla",
        "∞",
        "∂",
        "…",
        ".",
    }
)
_NUMBER = re.compile(r"\d{1,3}(,\d{3})+(?!\d)(\.\d+)?|\d*\.\d+|\d+(;\d+)?")
_STRUCTURES = {"\\cases": cases.by_cases, "\\matrix": algebra.matrix, "\\nabla": algebra.nabla}
_ATOMS = {it: symbol(it) for it in ascii_letters if it not in "de"} | {it: number(it) for it in digits}
_GREEK_INDICES = frozenset("μνρσλ")
PLUS_OR_MINUS = symbol("±")


class Parser(Cursor):
    """Recursive descent: expression, term, factor, primary."""

    def __init__(self, pieces: list[Glyph], habits: Habits, reading: Reading, lenient: bool = False) -> None:
        super().__init__(pieces, habits, reading, lenient)
        self.lenient = lenient and unknowns.is_bounded(self.texts)
        self.nesting = 0
        self.summed: dict[
            str, tuple[Node, Node]
        ] = {}  # the indices of the sums around here, with their limits
        self.doubts: list[str] = []  # why parts were taken as unknown functions
        self._failed: dict[tuple[int, int], tuple[Node | Unreadable, int]] = {}

    def between(self, start: int, end: int) -> Node:
        """The expression that fills a range."""
        if end == start + 1 and self.texts[start] in _ATOMS:
            return _ATOMS[self.texts[start]]
        with self.inside(start, end):
            return self.expression()

    def argument(self) -> Node:
        """The argument of a command, of ^ or of _."""
        if self.peek() in ("\\frac", "\\sqrt") or self.peek() in notation.ACCENTS:
            return self.nested_primary()
        return self.between(*self.extent())

    def expression(self) -> Node:
        """Terms, added and subtracted."""
        terms = [self.signed_term()]
        while self.peek() in SIGNS:
            terms.append(self.signed_term())
        return add(*terms)

    def signed_term(self) -> Node:
        """A term with the signs before it."""
        signs = []
        while self.peek() in SIGNS:
            signs.append(self.take())
        term = algebra.products(self)
        for sign in signs:
            term = mul(PLUS_OR_MINUS, term) if sign in "±∓" else term
            term = neg(term) if sign in "-∓" else term
        return term

    def factors(self, integrand: bool = False) -> list[Node]:
        """The factors of a term. An integrand ends with its differential; other terms end before one."""
        factors = [self.factor()]
        while self.at < self.end:
            text = self.texts[self.at]
            if integrand and calculus.ends_integrand(factors):
                break
            if self.integrals and not integrand and calculus.differential_next(self):
                break
            if text == "·" and algebra.joins_vectors(self, factors):
                factors = [algebra.vector_product(self, mul(*factors))]
            elif text in ("·", "*"):
                self.at += 1
                if self.peek() == "·" or (self.peek() == "…" and self.peek(1) == "…"):
                    self.stop()
                factors.append(self.signed_factor())
            elif text == "/":
                self.at += 1
                factors = [derivatives.quotient(self, mul(*factors), self.denominator(factors[-1]))]
            elif text == "|" and self.peek(1) in ("_", "^"):
                factors = [self.restricted(mul(*factors))]
            elif self.starts_factor() and not self.may_join():
                factors.append(self.juxtaposed(factors))
            else:
                break
        if not integrand:
            return factors
        # In d(2sx), the bracket is one thing.
        whole = [False, *map(calculus.is_mark, factors)]
        return [
            part
            for it, kept in zip(factors, whole, strict=False)
            for part in ([it] if kept else factors_of(it))
        ]

    def may_join(self) -> bool:
        """Whether an unknown command comes next that has no arguments, and so may be a product's sign."""
        text = self.peek()
        return unknowns.is_command(text) and self.peek(1) not in ("{", "[") and not self.is_operator(text)

    def is_operator(self, text: str) -> bool:
        """Whether a piece is an operator such as a sum or a supremum."""
        return text in notation.LARGE_OPERATORS or (
            text[0] in "\\@" and text[1:] in notation.UNKNOWN_OPERATORS
        )

    def restricted(self, body: Node) -> Node:
        """`body` with the bar that comes next, and its scripts."""
        start, self.at = self.at, self.at + 1
        try:
            return calculus.evaluated(self, body)
        except Unreadable:
            if not self.lenient:
                raise
            self.at = start
            return unknowns.Spelling(self).operand(body).word().scripts().node()

    def juxtaposed(self, factors: list[Node]) -> Node:
        """A factor written straight after `factors`, perhaps their unit or the rest of a mixed number."""
        text, last = self.peek(), factors[-1]
        measured = any(not factor.free for factor in factors[-2:])
        if text == "μ" and measured and f"μ{self.peek(1)[1:]}" in UNITS and self.peek(1)[:1] == "@":
            self.at += 1
            text = f"@μ{self.peek()[1:]}"
        if text == "Ω" and self.peek(1)[:1] == "@" and self.peek(1)[1:] in UNITS:  # Ω m
            text, measured = "@Ω", True
        if text[0] == "@" and text[1:] in UNITS and measured and self.peek(1) not in ("(", "[", "\\{", "_"):
            start, self.at = self.at, self.at + 1
            unit = self.postfix(Node("unit", text=text[1:]))
            if text != "@sec" or not self.starts_factor():  # 3 sec² t is a secant
                return unit
            self.at = start
        if text.isdigit() and last.kind == "unit":
            self.stop("a quantity in mixed units is not read")
        factor = self.factor()
        is_word = text[0] == "@" and factor.kind == "sym" and len(factor.text) > 1 and not factor.args
        ends = self.lenient and last.kind == "num" and self.at == len(self.texts)
        if (
            is_word
            and ends
            and not SCALING.fullmatch(factor.text.lower())
            and self.reading.takes(f"{factor.text} as a unit")
        ):
            return ONE
        if last.kind == "num" and factor.kind == "div" and all(part.kind == "num" for part in factor.args):
            whole = f"{last.text} {factor.args[0].text}/{factor.args[1].text}"
            if self.reading.takes(f"{whole} as a mixed number"):
                return add(factors.pop(), factor)
        return factor

    def signed_factor(self) -> Node:
        """A factor after an explicit operator."""
        return neg(self.factor()) if self.accept("-") else self.factor()

    def denominator(self, before: Node) -> Node:
        """What follows a slash: in a/bc, c may stand on either side of the line."""
        start = self.at
        if self.peek()[:1] == "@" and self.peek()[1:] in UNITS and "unit" in before.kinds:
            return self.postfix(Node("unit", text=self.take()[1:]))
        below = [self.signed_factor()]
        while self.starts_factor() and not (self.integrals and calculus.differential_next(self)):
            usual = not self.spaced and not (before.kind == below[0].kind == "num") and self.plain_next()
            usual |= calculus.is_mark(below[-1])
            place = "above" if usual else "below"
            if usual == self.reading.takes(
                f"what follows /{self.spelled(start, self.at)} as {place} the line"
            ):
                break
            below.append(self.factor())
        return mul(*below)

    def starts_factor(self) -> bool:
        """Whether a factor can begin here."""
        text = self.peek()
        if text in ("|", "‖"):
            return self.peek(1) not in ("_", "^") and self.bar_closing() is not None
        return (
            text in _STARTERS
            or text.isdigit()
            or is_letter(text)
            or (self.lenient and unknowns.is_command(text))
        )

    def plain_next(self) -> bool:
        """Whether a factor comes next that is neither a function nor an operator such as a sum."""
        text = self.peek()
        named = text[:1] == "@" and text[1:] in notation.FUNCTIONS
        return self.starts_factor() and not named and not self.is_operator(text) and text != "…"

    def bar_closing(self) -> int | None:
        """Where the | or ‖ that comes next is closed."""
        depth, bar = 1, self.peek()
        for index in self.level(self.at + 1, self.end):
            if self.texts[index] == bar:
                before = self.texts[index - 1]
                depth += 1 if before in OPERATORS or (before == bar and index == self.at + 1) else -1
                if depth == 0:
                    return index
        return None

    def barred(self, close: int) -> Node:
        """An absolute value or a Euclidean norm."""
        bar, start, self.at = self.peek(), self.at + 1, close + 1
        inner = self.between(start, close)
        doubled = self.texts[start] == "|" and inner.kind == "fn" and inner.text == "abs"
        if bar == "|" and not doubled:
            return function("abs", inner)
        node = function("norm", inner.args[0] if doubled else inner)
        if self.accept("^"):
            node = self.raised(node)
        return algebra.with_order(self, node) if self.accept("_") else node

    def factor(self) -> Node:
        """A primary with its powers and factorials."""
        return self.postfix(self.nested_primary())

    def nested_primary(self) -> Node:
        """A primary, within the limit on nesting."""
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            self.lenient = False
            raise Unreadable(f"it is nested past the limit of {MAX_NESTING} levels")
        try:
            return self.primary_or_unknown() if self.lenient else self.primary()
        finally:
            self.nesting -= 1

    def primary_or_unknown(self) -> Node:
        """A primary, or else an unknown function. A failure is kept, as outer ones read their parts again."""
        place, integrals = (self.at, self.end), self.integrals
        if place not in self._failed:
            try:
                return self.primary()
            except Unreadable as error:
                self.at, self.integrals = place[0], integrals
                self.doubts.append(str(error))
                found = None
                with suppress(Unreadable):
                    found = unknowns.factor(self) if self.lenient else None
                self._failed[place] = found or error, self.at
        outcome, self.at = self._failed[place]
        if isinstance(outcome, Unreadable):
            raise outcome
        return outcome

    def postfix(self, node: Node) -> Node:
        """`node` with what is written after it."""
        while (text := self.peek()) in ("^", "!", "'", "\\%", "°") or (text == "_" and self.lenient):
            start = self.at
            try:
                node = self.marked(node)
            except Unreadable:
                if not self.lenient:
                    raise
                self.at = start + 1 + (text == "!")
                if text in "^_":
                    self.extent()
                node = unknowns.marked(self, node, start)
        return node

    def marked(self, node: Node) -> Node:
        """`node` with the one mark that comes next."""
        if self.peek() == "_" or self.peek() == self.peek(1) == "!":
            self.stop("a double factorial is not read" * (self.peek() == "!"))
        text = self.take()
        if text == "^":
            return self.raised(node)
        if text == "!":
            return function("factorial", node)
        return derivatives.primed(self, node) if text == "'" else mul(node, Node("unit", text=text[-1]))

    def raised(self, base: Node) -> Node:
        """`base` with the superscript that comes next."""
        saved = self.at
        start, end = self.extent()
        mark = self.texts[start] if end == start + 1 else ""
        if mark == "\\circ":
            return mul(base, Node("unit", text="°"))
        if (marked := algebra.marked(self, base, start, end)) is not None:
            return marked
        self.at = saved
        if unknowns.is_command(mark) and self.lenient:
            self.doubts.append(f"{mark} {UNKNOWN_COMMAND}")
            self.stop()
        exponent = self.argument()
        if base.kind == "sym" and self.accept("_"):  # x^2_i
            indices = names.subscripts_next(self)
            if base.text in self.habits.matrices and exponent == neg(ONE) and len(indices) == 2:
                return Node("element", (power(base, exponent), *indices))
            base = symbol(base_of(base), [*base.args[1:], *indices])
        return base if exponent == ONE and calculus.is_mark(base) else power(base, exponent)

    def primary(self) -> Node:
        """A number, a name, a bracket, a fraction or an operator with its operand."""
        text = self.peek()
        if text[:1] == "@" and text[1:] in notation.FUNCTIONS:
            return elementary.applied(self)
        if self.lenient and text[1:] in notation.UNKNOWN_OPERATORS and self.has_operand():
            return unknowns.operator(self)
        if is_letter(text) or text in notation.ACCENTS:
            return names.named(self)
        if text.isdigit() or (text == "." and self.peek(1).isdigit()):
            return self.numeral()
        if text in CLOSER:
            return self.bracketed()
        if text in ("|", "‖") and (close := self.bar_closing()) is not None:
            return self.barred(close)
        if text not in _STARTERS or text == ".":
            self.stop()
        self.at += 1
        return self._after(text)

    def has_operand(self) -> bool:
        """Whether something follows the next piece that it could act on."""
        following = self.peek(1)
        return following in _STARTERS or following in ("_", "|", "‖") or is_letter(following)

    def _after(self, text: str) -> Node:
        """What a command or a sign begins."""
        if text == "\\frac":
            return derivatives.fraction(self)
        if text in calculus.OPERATORS:
            return calculus.OPERATORS[text](self)
        if text == "\\binom":
            return names.binomial(self)
        if text == "\\sqrt":
            degree = self.bracketed() if self.peek() == "[" else None
            return function("root", self.argument(), degree) if degree else function("sqrt", self.argument())
        if (
            text == "∂"
            and self.lenient
            and self.peek() == "^"
            and self.peek(1 + (self.peek(1) == "{")) in _GREEK_INDICES
        ):
            self.stop("a derivative by an index is not computed")
        if text == "∂" and self.accept("_"):
            return derivatives.subscripted_derivative(self)
        if text in _STRUCTURES:
            return _STRUCTURES[text](self)
        return {"∞": INFINITY, "…": DOTS, "∂": calculus.PARTIAL}[text]

    def numeral(self) -> Node:
        """A number, with its digits as printed."""
        end = self.at
        while end < self.end and (self.texts[end].isdigit() or self.texts[end] in (".", ",", "\\<comma>")):
            end += 1
        run = "".join(self.texts[self.at : end])
        grouped = re.search(r"(?<!^0)\\<comma>\d{3}(?!\d)", run)
        if grouped and self.reading.takes("{,} as a decimal comma"):
            grouped = None
        found = _NUMBER.match(run.replace("\\<comma>", "," if grouped else ";"))
        if not found or not found[0].isascii() or len(found[0]) > 300:
            self.stop()
        self.at += len(found[0])
        digits = found[0].replace(",", "").replace(";", ".")
        if "." in digits and self.peek() == "…" and self.peek(1) in ("", "·"):
            self.at += 1
        return number(digits)

    def bracketed(self) -> Node:
        """What stands in brackets, with their meaning if they have one."""
        opener, start, close = self.peek(), self.at + 1, self.closing()
        if opener == "⟨":
            return names.angled(self)
        if self.texts[close] != CLOSER[opener]:
            self.stop("the brackets do not match")
        if opener in (notation.KET, notation.BRA, "\\llbracket"):
            self.stop("a bra, a ket or a double bracket is not computed")
        self.at = close + 1
        if opener == "(" and (composition := names.composed(self, start, close)):
            return composition
        if opener in ("(", "[") and (listed := algebra.listed(self, start, close)) is not None:
            return listed
        node = self.between(start, close)
        if opener in _FENCES:
            return function(_FENCES[opener], node)
        if opener != "{" and calculus.limits_next(self):
            return calculus.evaluated(self, node)
        if opener == "{" and node.kind == "sym" and self.peek() in ("_", "^", "'"):  # {x^*}_k
            return names.with_scripts(self, base_of(node), list(node.args[1:]))
        return algebra.subscripted(self, node) if opener != "{" and self.accept("_") else node
