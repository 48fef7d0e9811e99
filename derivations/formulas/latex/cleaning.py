"""Strip a formula of what only affects its looks, and spell each sign one way.

Afterwards `@name` is an upright or styled name, and `"words` is text.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from string import ascii_letters, digits
from typing import NamedTuple

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.bars import with_bars_paired
from workings.derivations.formulas.latex.bold import each_in_bold
from workings.derivations.formulas.latex.groups import Group, Item, nested, plain_text
from workings.derivations.formulas.latex.regrouping import regrouped
from workings.derivations.formulas.latex.tokens import Token
from workings.derivations.formulas.latex.tree import MAX_DEPTH
from workings.derivations.formulas.latex.units import UNITS, powers_of

NOTE = '"'
INTERLUDE = NOTE + "¶ "  # begins the words between two rows
CITED = "\\<cited>"  # follows a relation that has a reason written over it

_LAYOUTS = re.compile(r"split|aligned(at)?|gathered|multlined|equation|align(at)?|gather|multline|eqnarray")
_TAKES_COLUMNS = re.compile(r"\\begin\{(array|subarray|align(ed)?at|xalignat|IEEEeqnarray|empheq)\*?\}")
_SIDED = {"\\left": {"|": "\\lvert", "<": "⟨"}, "\\right": {"|": "\\rvert", ">": "⟩"}}
_LENGTH = re.compile(r"[-+ \d.]*(pt|in|cm|mm|em|ex|mu|\\[a-z]*(space|skip|sep|width|dimen|length))\b")
_PERIODS = 18  # of a recurring decimal, which are more than a float holds
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_UNICODE_FONTS = {"BOLD": notation.BOLD, "SCRIPT": "script ", "FRAKTUR": "script ", "DOUBLE": "double "}
_WEDGES = {NOTE + "and": "wedge", NOTE + "or": "vee"}
# Most tokens need no more than their one spelling.
_PLAIN = {sign: sign for sign in ascii_letters + digits + "()[]^_+-/,;&|'!"}
_PLAIN |= {name: sign for name, sign in notation.SPELLING.items() if len(sign) == 1 and name[0] == "\\"}
_PLAIN = {name: sign for name, sign in _PLAIN.items() if name not in ("\\times", "\\uparrow", "\\downarrow")}
_TAKE_LIMITS = notation.LARGE_OPERATORS | {"\\sup", "\\inf", "@sup", "@inf", "@double E", "@E"}
_SPINS = {"\\uparrow": "@↑", "\\downarrow": "@↓"}
_UNCERTAINTY = re.compile(r"\([\d.]+\)|(\+-|\\pm|±)[\d.]+")
_POINTS = {"pt": 1.0, "mu": 0.56, "mm": 2.85, "ex": 4.3, "em": 10.0}


class Glyph(NamedTuple):
    """A token of a cleaned formula."""

    text: str
    line: int
    spaced: bool = False  # the author put a thin space before it
    crossed: bool = False  # this · was written ×, or this "and" ∧


def clean(tokens: list[Token], opener: str = "") -> list[Glyph]:
    """The pieces of a formula whose braces balance. `opener` is what began its display."""
    cleaner = _Cleaner(nested(tokens), 0)
    if _TAKES_COLUMNS.match(opener):
        cleaner.optional()
        cleaner.argument()
    return with_bars_paired(regrouped(cleaner.run()))


class _Cleaner:
    def __init__(self, items: list[Item], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Unreadable(f"it is nested past the limit of {MAX_DEPTH} levels")
        self.items, self.depth = items[::-1], depth
        self.out: list[Glyph] = []
        self.line, self.spaced = 0, False
        self.lefts: list[tuple[int, str]] = []  # where each open \left stands, and its delimiter
        self.closers: list[str] = []  # what ends each open environment

    def run(self) -> list[Glyph]:
        while self.items:
            item = self.items.pop()
            self.line = item.line
            if isinstance(item, Group):
                self.group(item.items)
            elif plain := _PLAIN.get(item.text):
                self.out.append(Glyph(plain, self.line, self.spaced))
                self.spaced = False
            elif item.text == " ":
                continue
            elif item.text in ("if", "for", "otherwise", "else"):  # as plain TeX's \cases has them
                self.emit(NOTE + item.text)
            elif item.text.isalpha() and item.text.isascii():
                self.emit(*item.text)
            elif item.text in ("\\times", "×"):
                self.out.append(Glyph("·", self.line, self.spaced, crossed=True))
                self.spaced = False
            elif item.text in _SPINS and not self.between_operands():
                self.emit(_SPINS[item.text])
            elif item.text not in notation.IGNORED:
                self.token(notation.SPELLING.get(item.text, item.text))
        return self.out

    def between_operands(self) -> bool:
        """Whether the arrow just taken is that of x ↓ 0, and no label as in n_↓ or |↑↓⟩."""
        last, following = self.out[-1].text if self.out else "", self.peek()
        following = notation.SPELLING.get(following, following)
        goes_on = following.isalnum() or following in ("∞", "-", "+", "{", "\\frac")
        return goes_on and (last.isalnum() or last == "}" or notation.is_letter(last))

    def emit(self, *texts: str) -> None:
        for text in texts:
            self.out.append(Glyph(text, self.line, self.spaced))
            self.spaced = False

    def cleaned(self, items: list[Item]) -> list[Glyph]:
        if len(items) == 1 and (plain := _PLAIN.get(items[0].text)):
            return [Glyph(plain, items[0].line)]
        return _Cleaner(items, self.depth + 1).run()

    def peek(self) -> str:
        while self.items and self.items[-1].text == " ":
            self.items.pop()
        return self.items[-1].text if self.items else ""

    def argument(self) -> list[Item]:
        if self.peek() == "*":
            self.items.pop()
        if not self.peek():
            return []
        item = self.items.pop()
        if isinstance(item, Group):
            return item.items
        if item.text.isalpha() and len(item.text) > 1:
            self.items.append(item._replace(text=item.text[1:]))
            return [item._replace(text=item.text[0])]
        return [item]

    def optional(self) -> list[Item]:
        if not self.items or self.items[-1].text != "[":
            return []
        inside = self.rest("]")[1:]
        self.argument()
        return inside

    def rest(self, stop: str = "") -> list[Item]:
        taken = []
        while self.items and self.items[-1].text != stop:
            taken.append(self.items.pop())
        return taken

    def braced(self, pieces: list[Glyph]) -> None:
        self.emit("{")
        self.out += pieces
        self.out.append(Glyph("}", pieces[-1].line if pieces else self.line))

    def group(self, items: list[Item]) -> None:
        if self.lefts[-1:] == [(len(self.out) - 1, "\\{")] and plain_text(items).lstrip().startswith(
            "\\begin{"
        ):
            self.items += items[::-1]  # as equation editors write a system
            return
        pieces = self.cleaned(items)
        last = self.out[-1].text if self.out else ""
        if len(pieces) == 1 and (
            pieces[0].text[0] == "@" or pieces[0].text in (*notation.RELATIONS, "\\nabla")
        ):
            self.emit(pieces[0].text)
        elif (
            len(pieces) == 1 and pieces[0].text in ".,;" and not last.isdigit() and not self.awaits_argument()
        ):
            self.emit(pieces[0].text)  # punctuation that a macro has put in braces
        elif (split := _two_marks(pieces)) and last == "^":  # x^{*T} is (x^*)^T
            self.emit(split[0], "^", split[1])
        elif len(pieces) == 1 and pieces[0].text in _WEDGES and last == "^":
            self.token(pieces[0].text)
        elif self.peek() in ("_", "^", "'", "(") and _is_name(pieces) and not self.awaits_argument():
            self.emit(*(piece.text for piece in pieces))  # {x}_t, as macros leave it, is x_t
        elif (
            pieces
            and pieces[0].text == "("
            and last[:6] == "@bold "
            and _is_bracket(pieces)
            and not self.awaits_argument()
        ):
            self.out += pieces  # Q{(s)^T}, as equation editors write it
        elif len(pieces) == 1 and pieces[0].text == "," and self.out and self.out[-1].text.isdigit():
            self.emit("\\<comma>")
        elif any(item.text == "\\over" for item in items) and not (self.out and self.out[-1].text in "^_"):
            self.out += pieces  # d \over dx acts on what follows its braces
        elif pieces or (self.out and self.out[-1].text in ("\\frac", "}", "^", "_")):
            self.braced(pieces)

    def awaits_argument(self) -> bool:
        """Whether what comes next may be the argument of a command, of ^ or of _."""
        texts = [piece.text for piece in self.out[-200:]]
        if texts[-1:] == ["}"]:  # of a numerator, perhaps
            depth = 0
            while texts and (depth := depth + (texts[-1] == "}") - (texts[-1] == "{")):
                texts.pop()
            return texts[-2:-1] in (["\\frac"], ["\\binom"])
        takers = ("^", "_", "\\frac", "\\binom", "\\sqrt", "]", *notation.ACCENTS)
        return bool(texts) and (texts[-1] in takers or texts[-2:-1] in (["\\frac"], ["\\binom"]))

    def token(self, text: str) -> None:
        before = [piece.text for piece in self.out[-2:]]
        if text in notation.THIN_SPACES or (text == "\\quad" and self.depth):
            self.spaced = True
        elif text[0] == "\\":
            self.command(text)
        elif text == "=" and before[-1:] in ([":"], ["<"], [">"]):
            self.emit({":": "≔", "<": "≤", ">": "≥"}[self.out.pop().text])
        elif text in ("<", ">") and before[-1:] == [text] and self.is_much_less_or_more():
            self.out[-1] = self.out[-1]._replace(text="≺")
        elif text == "." and before == [".", "."]:
            del self.out[-2:]
            self.emit("…")
        elif text in _WEDGES and before[-1:] == ["^"]:  # a part of a name, and no conjunction
            self.emit(("@" if notation.is_letter(before[0]) else "\\") + _WEDGES[text])
        elif text in _WEDGES:
            self.out.append(Glyph(text, self.line, crossed=True))
        elif len(text) == 1 and not text.isascii():
            self.character(text)
        elif text != "$":
            self.emit(text)

    def is_much_less_or_more(self) -> bool:
        """Whether a doubled < or > is typed for ≪ or ≫, and is no pair of angle brackets."""
        earlier = [piece.text for piece in self.out[:-1]]
        after_an_operand = bool(earlier) and earlier[-1] not in (*notation.RELATIONS, *notation.SIGNS, "(")
        return after_an_operand and (self.out[-1].text == "<" or "<" not in earlier)

    def character(self, text: str) -> None:
        """A character that Unicode derives from a plain one, such as ², ₁, ℝ or a bold x."""
        form, plain = unicodedata.decomposition(text).partition(" ")[0], unicodedata.normalize("NFKC", text)
        if form in _SCRIPTS:
            while self.items and unicodedata.decomposition(self.items[-1].text[0]).startswith(form):
                plain += unicodedata.normalize("NFKC", self.items.pop().text)
            self.emit(_SCRIPTS[form], "{", *plain.replace("−", "-"), "}")
        elif form == "<font>" and text not in "ℓℏ":
            fonts = (font for word, font in _UNICODE_FONTS.items() if word in unicodedata.name(text))
            self.emit(f"@{font}{plain}" if (font := next(fonts, "")) else plain)
        else:
            self.emit(text)

    def command(self, text: str) -> None:
        if text in _COMMANDS:
            _COMMANDS[text](self, text)
        elif text.startswith(("\\begin{", "\\end{")):
            self.environment(text)
        else:
            self.emit(f"@{text[1:]}" if _is_function(text) else text)

    def new_row(self, command: str) -> None:
        if self.items and self.items[-1].text == "*":
            self.items.pop()
        self.optional()
        self.emit(command)

    def overlay(self) -> str:
        """The <2-> after a command of beamer."""
        if self.peek() != "<" or not any(item.text == ">" for item in self.items[-12:]):
            return ""
        slides = plain_text(self.rest(">"))
        self.items.pop()
        return slides

    def only(self, command: str) -> None:
        """What stays once it has appeared is part of the formula. What comes and goes has rivals."""
        if self.overlay().endswith("-"):
            self.transparent(command)
        else:
            self.emit(command)

    def drop(self, command: str) -> None:
        self.overlay()
        self.optional()
        self.argument()

    def transparent(self, command: str) -> None:
        if command in ("\\smash", "\\bbox"):
            self.optional()
        self.items += self.argument()[::-1]

    def capitals(self, command: str) -> None:
        pieces = self.cleaned(self.argument())
        self.out += [it._replace(text=it.text.upper()) if it.text.isalpha() else it for it in pieces]

    def stand_in(self, command: str) -> None:
        width = re.fullmatch(r"(-?\d*\.?\d+) ?(pt|mu|mm|ex|em)", plain_text(self.argument()).strip())
        narrow = width and float(width[1]) * _POINTS[width[2]] < _POINTS["em"] / 2  # it parts no formulas
        self.token(NOTE + "by" if command == "\\eqref" else "\\," if narrow else "\\quad")

    def intertext(self, command: str) -> None:
        items = self.argument()
        prose = re.sub(r"\$[^$]*\$|\\[a-zA-Z]+", " ", plain_text(items))
        self.emit("\\\\", INTERLUDE + " ".join(re.findall(r"[^\W\d_]+", prose)).lower())
        if "$" in plain_text(items):
            self.mixed(items, bare=False)
        self.emit("\\\\")

    def substack(self, command: str) -> None:
        rows = self.cleaned(self.argument())
        self.out += [piece._replace(text=";") if piece.text == "\\\\" else piece for piece in rows]

    def annotated(self, command: str) -> None:
        self.optional()
        self.braced(self.cleaned(self.argument()))
        if self.peek() in ("_", "^"):
            self.items.pop()
            self.argument()

    def quantity(self, command: str) -> None:
        if self.peek() == "{":  # a quantity in one package, and a bracket in another
            self.numeral()
            self.unit()

    def delimiter(self, side: str) -> None:
        mark = plain_text(self.argument())
        mark = notation.SPELLING.get(mark, mark)
        mark = _SIDED[side].get(mark, mark)
        if side == "\\left":
            self.lefts.append((len(self.out), mark))
        else:
            start, opener = self.lefts.pop() if self.lefts else (0, "")
            if mark == "\\rvert" and opener == ".":  # \left. F \right|_a^b
                self.out.insert(start, Glyph("{", self.out[start].line if self.out[start:] else self.line))
                self.emit("}")
            mark = "|" if mark == "\\rvert" and opener != "\\lvert" else mark
        if mark not in (".", ""):
            self.emit(mark)

    def infix(self, command: str) -> None:
        start = self.lefts[-1][0] + (self.lefts[-1][1] != ".") if self.lefts else 0
        top, bottom = self.out[start:], self.cleaned(self.rest("\\right" if self.lefts else ""))
        del self.out[start:]
        self.line = top[0].line if top else self.line
        self.emit(command)
        self.braced(top)
        self.braced(bottom)

    def styled(self, font: str, items: list[Item]) -> None:
        pieces = self.cleaned(items)
        word = "".join(piece.text.lstrip("@" + NOTE) for piece in pieces)
        apart = "".join(" " * piece.spaced + piece.text.lstrip("@" + NOTE) for piece in pieces).strip()
        if font in notation.UPRIGHT and " " in apart and powers_of(apart):  # N\,m is no word
            word = apart
        first = apart.lower().partition(" ")[0]
        if word.lower().rstrip(".") in notation.CONNECTIVES and len(word) > 1:
            self.emit(NOTE + word.lower())
        elif first in notation.CONNECTIVES and len(first) > 1 and apart.replace(" ", "").isalpha():
            self.emit(NOTE + apart.lower())  # \mathrm{for~all}
        elif notation.FONTS.get(font) == notation.BOLD and (bold := each_in_bold(pieces)):
            texts = {piece.text for piece in bold}
            summed = not texts.isdisjoint(notation.SIGNS) and "^" not in texts and "=" not in texts
            if len(bold) > 1 and (summed or self.awaits_argument()):
                self.braced(bold)
            else:
                self.out += [bold[0]._replace(spaced=self.spaced), *bold[1:]]
                self.spaced = False
        elif word.replace(".", "").isalnum() and (font in notation.FONTS or word[0].isalpha()):
            self.emit(f"@{notation.FONTS.get(font, '')}{word}")
        elif (
            font in notation.FONTS and _is_name(pieces) and notation.FONTS[font] not in word
        ):  # an accent inside
            self.out += [
                piece._replace(text=f"@{notation.FONTS[font]}{piece.text}") if piece.text.isalpha() else piece
                for piece in pieces
            ]
        elif font in notation.FONTS or not re.fullmatch(r"[^\W\d][\w/·^{} -]*", word):
            self.braced(pieces[1:-1] if _is_name(pieces) and pieces[0].text == "{" else pieces)
        else:  # a compound unit, such as m/s^2
            self.emit(*re.findall(r"@[^\W\d_]+|\S", re.sub(r"[^\W\d_]+", r"@\g<0>", word)))

    def text(self, items: list[Item]) -> None:
        plain = plain_text(items)
        words = re.findall(r"[^\W\d]+", plain)
        if "$" in plain or "=" in plain or re.match(r"\s*\d", plain):
            self.mixed(items, bare="$" not in plain)
        elif not words:
            self.emit(*(mark for mark in plain.replace("--", "-") if mark in ",;+-"))
        elif plain.strip() in UNITS or (
            re.fullmatch(r"[\w-]+", plain) and plain.lower() not in notation.CONNECTIVES - {"i"}
        ):
            self.emit("@" + plain.strip())
        else:
            self.emit(NOTE + " ".join(words).lower())

    def bold_text(self, _: str) -> None:
        """One letter in bold type is a vector or a matrix, as in \\mathbf."""
        items = self.argument()
        if re.fullmatch(r"[^\W\d]", plain_text(items).strip()):
            self.styled("\\mathbf", items)
        else:
            self.text(items)

    def mixed(self, items: list[Item], bare: bool) -> None:
        """Text with mathematics in it: between dollars or, if `bare`, all that is not a word."""
        formula: list[Item] = []
        inside = False
        for item in items:
            word = item.text.isalpha() and (len(item.text) > 1 or not bare) and not inside
            if word or item.text == "$":
                self.out += self.cleaned(formula)
                formula = []
                inside ^= item.text == "$"
                if word:
                    self.emit("@" + item.text if item.text in UNITS else NOTE + item.text.lower())
            elif inside or item.text == "," or (bare and item.text not in "()"):
                formula.append(item)
        self.out += self.cleaned(formula)

    def stacked(self, items: list[Item], base: list[Glyph]) -> None:
        note, word = plain_text(items), "".join(piece.text.lstrip('@"') for piece in base).replace(" ", "")
        if word in ("argmin", "argmax", "min", "max", "\\lim"):
            self.emit(word if word == "\\lim" else f"@{word}", "_")
            self.braced(self.cleaned(items))
        elif len(base) == 1 and base[0].text in _TAKE_LIMITS:
            self.emit(base[0].text, "_")
            self.braced(self.cleaned(items))
        elif len(base) != 1 or base[0].text not in notation.RELATIONS | {"⇒", "⇔"}:
            self.emit("\\overset")
        elif re.search(r"def|Delta|triangle|!|\?", note) and "ref" not in note:
            self.emit("≔")
        else:
            self.emit(base[0].text, CITED)

    def leibniz(self) -> None:
        """The derivatives of the physics package: by the last argument, of the first if there are more."""
        mark, order = self.cleaned(self.argument()), self.cleaned(self.optional())
        raised = [
            Glyph(text, self.line) for text in ("^", "{", *(piece.text for piece in order), "}")
        ] * bool(order)
        parts = [self.cleaned(self.argument())]
        while self.items and self.items[-1].text == "{" and len(parts) < 3:
            parts.append(self.cleaned(self.argument()))
        top, variables = (parts[0], parts[1:]) if parts[1:] else ([], parts)
        mixed = [Glyph(text, self.line) for text in "^2"] * (len(variables) == 2)
        self.emit("\\frac")
        self.braced(mark + raised + mixed + top)
        self.braced([piece for variable in variables for piece in mark + variable + raised])

    def numeral(self) -> None:
        written = _UNCERTAINTY.sub("", plain_text(self.argument()).replace(" ", ""))
        digits, _, exponent = written.lower().partition("e")
        self.emit(
            *("\\<comma>" if mark == "," else notation.SPELLING.get(mark, mark) for mark in digits or "1")
        )
        self.emit(*(("·", "1", "0", "^", "{", *exponent, "}") if exponent.lstrip("+-").isdecimal() else ()))

    def unit(self) -> None:
        spelling = plain_text(self.argument())
        for name, exponent in powers_of(spelling) or [(f"the unit {spelling}", 1)]:
            self.emit({"%": "\\%", "°": "°"}.get(name, f"@{name}"))
            self.emit(*(("^", "{", *str(exponent), "}") if exponent != 1 else ()))

    def length(self) -> None:
        """The 1.5em of \\hskip 1.5em."""
        for count in range(1, 10):
            if _LENGTH.match(plain_text(self.items[: -count - 1 : -1])):
                del self.items[-count:]
                self.spaced = True
                return

    def assignment(self, register: str) -> None:
        """The =2pt of \\arraycolsep=2pt, which is no equation."""
        if self.peek() == "=":
            self.items.pop()
        if "penalty" not in register:
            self.length()
        elif self.peek():
            while self.items and self.items[-1].text in "-0123456789":
                self.items.pop()

    def in_decimals(self) -> bool:
        return bool(re.search(r"\d\.\d*$", "".join(piece.text for piece in self.out[-12:])))

    def recurring(self, accent: str) -> None:
        if not self.in_decimals():
            self.emit(accent)
            return
        marked = self.argument()
        if plain_text(marked).isdecimal() and not (accent == "\\dot" and self.peek().isdecimal()):
            self.emit(*plain_text(marked) * _PERIODS)
        else:
            self.emit(accent)
            self.braced(self.cleaned(marked))

    def layout_option(self) -> None:
        """The [t], [cc|c] or [1.5] that lays out an environment. Any other bracket is in the formula."""
        if re.match(r"\[([tb]|[clr|]+|\d\.\d+)\]", "".join(item.text for item in self.items[:-16:-1])):
            self.optional()

    def environment(self, text: str) -> None:
        if text.startswith("\\end"):
            self.emit(*(self.closers.pop() if self.closers else ""))
            return
        if _TAKES_COLUMNS.match(text) or re.search(r"(matrix\*?|aligned|gathered)\}", text):
            self.layout_option()
        if _TAKES_COLUMNS.match(text):
            self.argument()
        name = text[7:-1].rstrip("*")
        braced = bool(self.lefts) and self.lefts[-1] == (len(self.out) - 1, "\\{")
        if braced:
            self.out.pop()
        if braced or "cases" in name:
            self.emit("\\cases", "{")
            self.closers.append("}")
        elif _LAYOUTS.fullmatch(name) or (name == "array" and not self.out and not self.depth):
            self.closers.append("")
        else:
            self.emit(*["@det"] * (name == "vmatrix"), "\\matrix", "{")
            self.closers.append("}")


def _is_function(command: str) -> bool:
    return command == "\\Pr" or (command[1:] in notation.FUNCTIONS and command not in notation.ACCENTS)


def _two_marks(pieces: list[Glyph]) -> list[str]:
    texts = [piece.text for piece in pieces]
    return (
        texts
        if len(texts) == 2
        and texts[0] in "*'"
        and texts != ["*", "*"]
        and texts[1] in ("T", "@T", "\\top", "\\dagger", "2", "*")
        else []
    )


def _is_bracket(pieces: list[Glyph]) -> bool:
    return [piece.text for piece in pieces if piece.text in ("(", ")", *notation.SIGNS)] == ["(", ")"]


def _is_name(pieces: list[Glyph]) -> bool:
    letters = [piece.text for piece in pieces if piece.text not in ("{", "}", *notation.ACCENTS)]
    return len(letters) == 1 and notation.is_letter(letters[0])


_Command = Callable[[_Cleaner, str], object]
_KINDS: list[tuple[Iterable[str], _Command]] = [
    (_SIDED, _Cleaner.delimiter),
    (notation.UPRIGHT | set(notation.FONTS), lambda it, font: it.styled(font, it.argument())),
    (notation.FONT_SWITCHES, lambda it, switch: it.styled(notation.FONT_SWITCHES[switch], it.rest())),
    (notation.TEXT - {"\\textbf"}, lambda it, _: it.text(it.argument())),
    (["\\textbf"], _Cleaner.bold_text),
    (notation.INTERTEXT, _Cleaner.intertext),
    (notation.DROPPED_WITH_ARGUMENT, _Cleaner.drop),
    (notation.TRANSPARENT, _Cleaner.transparent),
    (["\\\\"], _Cleaner.new_row),
    (notation.REGISTERS, _Cleaner.assignment),
    (["\\raisebox"], lambda it, _: (it.argument(), it.optional(), it.optional())),
    (["\\MakeUppercase", "\\uppercase"], _Cleaner.capitals),
    (["\\only"], _Cleaner.only),
    (["\\hskip", "\\kern", "\\mkern", "\\mskip"], lambda it, _: it.length()),
    (["\\overline", "\\bar", "\\dot"], _Cleaner.recurring),
    (["\\substack"], _Cleaner.substack),
    (["\\hspace", "\\mspace", "\\eqref"], _Cleaner.stand_in),
    (["\\displaybreak", "\\pagebreak", "\\footnotemark"], lambda it, _: it.optional()),
    (["\\over", "\\choose"], lambda it, word: it.infix("\\frac" if word == "\\over" else "\\binom")),
    (
        ["\\overset", "\\underset", "\\stackrel"],
        lambda it, _: it.stacked(it.argument(), it.cleaned(it.argument())),
    ),
    (["\\underbrace", "\\overbrace", "\\underbracket", "\\overbracket"], _Cleaner.annotated),
    (["\\leibniz"], lambda it, _: it.leibniz()),
    (["\\qty"], _Cleaner.quantity),
    (["\\numeral"], lambda it, _: it.numeral()),
    (["\\unitname"], lambda it, _: it.unit()),
    (["\\iint", "\\iiint"], lambda it, word: it.emit(*["\\int"] * word.count("i"))),
]
_COMMANDS = {name: command for names, command in _KINDS for name in names}
