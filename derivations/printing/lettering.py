"""The names of symbols, and plain text, in both notations."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from workings.derivations.printing.boxes import COMMA, Box, Fence, Script, Word, joined, row

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
LETTERS = {
    name: unicodedata.lookup(
        f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.upper().replace('MBD', 'MD')}"
    )
    for name in f"{_SMALL} phi chi psi omega {_CAPITAL}".split()
} | {"ell": "ℓ"}
_VARIANTS = {"varepsilon": "ε", "varphi": "φ", "vartheta": "ϑ", "varrho": "ϱ"}
_OTHERS = {"ϵ": "epsilon", "ϕ": "phi", "ℏ": "hbar", "ϖ": "varpi"}  # as the LaTeX reader spells them
_FONTS = {"bold": ("mathbf", "BOLD"), "script": ("mathcal", "SCRIPT"), "double": ("mathbb", "DOUBLE-STRUCK")}
_COMMANDS = {letter: name for name, letter in (_VARIANTS | LETTERS).items()}
_ACCENTS = {"bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "tilde": "\u0303", "dot": "\u0307"}
_MARKED = {mark: accent for accent, mark in reversed(_ACCENTS.items())} | {"\u0308": "ddot", "\u20d7": "vec"}
_MARKED |= {"\u030c": "check", "\u0306": "breve", "\u030a": "mathring", "\u20d6": "overleftarrow"}
_MARKS = "".join(_MARKED)
# A letter in a font, as the LaTeX reader names it. The words "subscript" and "double" are also prose.
_STYLED = re.compile(r"(?:bold )?(?<!sub)(?<!super)script [A-Z]|double [A-Z1]|bold [^\W_]")
_UPPER_INDICES = re.compile(r"\^\((,*)\)")  # in a name: its last subscripts were written as in x^{(i)}
_SIZE = re.compile(r"the size of (.+?)(?: (rows|columns))?")
_TIGHT_COMMA, _BAR = Word(",", ","), Word("|", "|")
_GAP = "□"  # in the name of unknown notation, where an argument stands
SUPERSCRIPTS = dict(zip("0123456789−+n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ", strict=True))
SUBSCRIPTS = dict(zip("0123456789", "₀₁₂₃₄₅₆₇₈₉", strict=True))

_SIGNS = {
    "−": "-", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "×": r"\times", "·": r"\cdot",
    "∞": r"\infty", "±": r"\pm", "→": r"\to", "∈": r"\in", "√": r"\surd", "∫": r"\int", "∑": r"\sum",
    "∏": r"\prod", "∂": r"\partial", "⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil",
    "ℤ": r"\mathbf{Z}", "ℝ": r"\mathbf{R}", "ℕ": r"\mathbf{N}", "ℚ": r"\mathbf{Q}", "∼": r"\sim",
    "′": "'", "<": "<", ">": ">", "|": "|", "⇒": r"\Rightarrow", "⇔": r"\Leftrightarrow", "∀": r"\forall",
    "∃": r"\exists", "∝": r"\propto", "≡": r"\equiv", "≪": r"\ll", "≫": r"\gg", "∇": r"\nabla",
    "⊂": r"\subset", "⊆": r"\subseteq", "∩": r"\cap", "∪": r"\cup", "∉": r"\notin", "⊥": r"\perp",
    "‖": r"\|", "⟨": r"\langle", "⟩": r"\rangle", "←": r"\leftarrow", "↦": r"\mapsto", "∅": r"\emptyset",
    "ℂ": r"\mathbf{C}", "ℯ": r"\mathrm{e}", "≃": r"\simeq", "⊗": r"\otimes", "∘": r"\circ",
    "⊙": r"\odot", "≻": r"\succ", "⪰": r"\succeq", "ᵀ": r"^\top", "ᴴ": r"^\mathsf{H}",
}  # fmt: skip
_ESCAPES = (
    {character: f"\\{character}" for character in "%_&#${}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # or they would be options of a preceding \\ or \item
    | {sign: f"\\ensuremath{{{tex}}}" for sign, tex in _SIGNS.items()}
    | {letter: f"\\ensuremath{{\\{name}}}" for letter, name in _COMMANDS.items()}
    | {chr(code): "" for code in (*range(32), *range(127, 160))}  # control characters
    | {"–": "--", "—": "---", "…": r"\dots{}", "’": "'", "‘": "`", "“": "``", "”": "''"}
)
_LOWERED = {small: plain for scripts in (SUPERSCRIPTS, SUBSCRIPTS) for plain, small in scripts.items()}
_RAISED_RUN = re.compile(f"[{''.join(SUPERSCRIPTS.values())}]+")
_LOWERED_RUN = re.compile(f"[{''.join(SUBSCRIPTS.values())}]+")


def _full_size(run: re.Match[str]) -> str:
    return "".join(_LOWERED[character] for character in run[0]).replace("−", "-")


def _in_font(found: re.Match[str]) -> str:
    """A bold or a script letter, which pdflatex has only in mathematics."""
    plain = unicodedata.normalize("NFKC", found[0])
    if plain in _COMMANDS:
        return f"\\ensuremath{{\\boldsymbol{{\\{_COMMANDS[plain]}}}}}"
    return f"\\ensuremath{{\\math{'cal' if 'SCRIPT' in unicodedata.name(found[0]) else 'bf'}{{{plain}}}}}"


def escape(text: str) -> str:
    """LaTeX that prints `text` as it is."""
    tex = " ".join(unicodedata.normalize("NFC", text).split()).translate(str.maketrans(_ESCAPES))
    tex = re.sub("[\U0001d400-\U0001d7ffℬℰℱℋℐℒℳℛℊℴℍℙ]", _in_font, tex)
    tex = re.sub(r'"([^"]*)"', r"``\1''", tex)
    tex = _RAISED_RUN.sub(lambda run: f"\\ensuremath{{^{{{_full_size(run)}}}}}", tex)
    tex = _LOWERED_RUN.sub(lambda run: f"\\ensuremath{{_{{{_full_size(run)}}}}}", tex)
    accented = rf"(?:\\ensuremath\{{(\\\w+)\}}|([^\W_]))([{_MARKS}])"
    return re.sub(accented, lambda m: f"\\ensuremath{{\\{_MARKED[m[3]]}{{{m[1] or m[2]}}}}}", tex)


def to_ascii(text: str) -> str:
    """Spell out mathematical signs for a terminal that cannot show them."""
    text = _RAISED_RUN.sub(lambda run: "^" + _full_size(run), text)
    text = _LOWERED_RUN.sub(_full_size, text)
    spelled = dict(zip("−–—─│·×≤≥≠≈±→∞√∼′’‘“”⎧⎨⎩⎪", [
        "-", "-", "-", "-", "|", "*", "*", "<=", ">=", "!=", "~=", "+/-", "->", "oo", "sqrt", "~", "'",
        "'", "'", '"', '"', "/", "<", "\\", "|",
    ], strict=True))  # fmt: skip
    spelled |= {"ᵀ": "^T", "ᴴ": "^H", "∇": "grad", "∂": "d"}
    spelled |= {"⌊": "floor(", "⌈": "ceil(", "⌋": ")", "⌉": ")", "…": "...", "\u0304": "bar", "\u0302": "hat"}
    spelled |= {sign: tex[1:] for sign, tex in _SIGNS.items() if sign in "∈∫∑∏"} | _COMMANDS
    text = unicodedata.normalize("NFKD", text.translate(str.maketrans(spelled)))
    return "".join(c if c.isascii() else "" if unicodedata.combining(c) else "?" for c in text)


def _letter(name: str) -> Word | None:
    """A Latin or Greek letter, perhaps with an accent spelled after it, as in `xbar`."""
    if name in _OTHERS:
        return Word(f"\\{_OTHERS[name]} ", name)
    font, _, rest = name.partition(" ")
    if font in _FONTS and re.fullmatch(r"(script )?.", rest):
        plain = Word(rest, rest) if rest.isdecimal() else _letter(rest)
        return plain and _styled(plain, *_FONTS[font])
    name = _COMMANDS.get(name, "lambda" if name == "lamda" else name)
    if letter := (LETTERS | _VARIANTS).get(name):
        return Word(f"\\{name} ", letter)
    if len(name) == 1 and name.isascii() and name.isalpha():
        return Word(name, name)
    apart = unicodedata.normalize("NFD", name).replace("\u0307\u0307", "\u0308")
    name = unicodedata.normalize("NFC", apart) if "\u0308" in apart else name
    if apart[-1:] in _MARKED and (base := _letter(apart[:-1])):
        shown = base.text + apart[-1] if font in _FONTS else name
        return Word(f"\\{_MARKED[apart[-1]]}{{{base.tex.strip()}}}", shown)
    for accent, mark in _ACCENTS.items():
        if name.endswith(accent) and (base := _letter(name.removesuffix(accent))):
            return Word(f"\\{accent}{{{base.tex.strip()}}}", base.text + mark)
    return None


def _styled(letter: Word, command: str, style: str) -> Word:
    """A bold, script or double letter. Unicode has most of them too."""
    command = "boldsymbol" if command == "mathbf" and not letter.text.isascii() else command
    kind = re.sub(r"MATHEMATICAL |LATIN |GREEK |LETTER ", "", unicodedata.name(letter.text))
    shown = letter.text
    for block in ("MATHEMATICAL ", ""):  # ℒ and ℝ are older than the rest
        with suppress(KeyError):
            shown = unicodedata.lookup(f"{block}{style} {kind}")
    return Word(f"\\{command}{{{letter.tex.strip()}}}", shown)


def with_fonts(words: str) -> str:
    """Words that quote a formula, with each letter in its font: 𝐱 for `bold x`."""
    return _STYLED.sub(lambda found: _part(found[0], "mathit").text, words)


def _part(name: str, font: str) -> Word:
    if name.isdecimal():
        return Word(name, name)
    if letter := _letter(name):
        return letter
    plain = name.isascii() and name.isalnum()
    shown = name if _STYLED.fullmatch(name) else with_fonts(name)
    return Word(f"\\{font}{{{name}}}" if plain else f"\\text{{{escape(shown)}}}", shown)


def _is_latex(name: str) -> bool:
    """Whether the name is LaTeX that cannot break out of the formula that it stands in."""
    bare, depth = re.sub(r"\\.", "x", name), 0
    for character in bare:
        depth += (character == "{") - (character == "}")
        if depth < 0:
            return False
    return depth == 0 and bool(re.search(r"[\\{^']", name)) and not re.search(r"[%#&$\\\n]", bare)


def _text_of_latex(tex: str) -> str:
    text = re.sub(r"\\([A-Za-z]+) ?", lambda m: (LETTERS | _VARIANTS).get(m[1], m[0]), tex)
    text = re.sub(
        rf"\\(?:wide)?({'|'.join(_ACCENTS)}) ?(?:\{{(.)\}}|(\w))",
        lambda m: (m[2] or m[3]) + _ACCENTS[m[1]],
        text,
    )
    text = re.sub(r"\\(?:math\w+|text\w*|operatorname|boldsymbol|[,;! ])", "", text)
    text = re.sub(r"_\{?(\d+)\}?(?!\w)", lambda m: m[1].translate(str.maketrans(SUBSCRIPTS)), text)
    return re.sub(r"[\\{}]", "", text)


def notation_parts(name: str) -> list[str] | None:
    """What stands around the arguments of unknown notation. None for any other name."""
    if not (name.startswith("⟦") and name.endswith("⟧")):
        return None
    signs = {tex[1:]: sign for sign, tex in _SIGNS.items() if tex[1:].isalpha()} | {
        "oplus": "⊕",
        "wedge": "∧",
    }
    spelling = re.sub(r"\\?([a-z]{2,})", lambda word: signs.get(word[1], word[0]), with_fonts(name[1:-1]))
    return spelling.split(_GAP)


def upper_count(base: str) -> int:
    """How many of the last subscripts of a name were written above it, in brackets."""
    found = _UPPER_INDICES.search(base)
    return len(found[1]) + 1 if found else 0


def with_upper_indices(base: str, below: Box | None, above: Sequence[Box]) -> Script:
    """A name such as y₁^(i)."""
    head = name_box(_UPPER_INDICES.sub("", base))
    head = head if isinstance(head, Word) and "^" not in head.tex else Fence(head)
    return Script(head, below, Fence(joined(above, _TIGHT_COMMA)))


def _made_up(name: str) -> Box | None:
    """The names that the readers make up for sizes, unknown notation and upper indices."""
    if parts := notation_parts(name):
        shown = "(…)".join(parts)
        return Word(f"\\text{{{escape(shown)}}}", shown)
    if (size := _SIZE.fullmatch(name)) and not size[1].startswith("a part"):
        counted = name_box(size[1])
        return row(_part(size[2], "mathrm"), Fence(counted)) if size[2] else Fence(counted, _BAR, _BAR)
    base, _, scripts = name.partition(")_")
    if not scripts or not (count := upper_count(f"{base})")):
        return None
    scripts = scripts.removeprefix("{").removesuffix("}")
    items = [name_box(item, "mathrm") for item in (scripts if scripts.isalpha() else scripts.split(","))]
    below = joined(items[:-count], _TIGHT_COMMA) if items[:-count] else None
    return with_upper_indices(f"{base})", below, items[-count:])


@cache
def name_box(name: str, font: str = "mathit") -> Box:
    """How a symbol is written: `s1` as s₁, `sigma_e` with a Greek letter, and LaTeX as it is."""
    if box := _made_up(name):
        return box
    styled = rf"((?:bold |script |double )*[^\W\d_][{_MARKS}]*)('*)(?:_\{{?([^{{}}]+)\}}?)?"
    parts = re.fullmatch(styled, name)
    if parts and (not name.isascii() or " " in name or parts[2]) and (letter := _letter(parts[1])):
        primed = Word(letter.tex + parts[2], letter.text + "′" * len(parts[2]))
        below = joined((name_box(item, "mathrm") for item in (parts[3] or "").split(",")), Word(",", ","))
        return Script(primed, below) if parts[3] else primed
    if _is_latex(name):
        tex = re.sub(f"(?:{_STYLED.pattern})[{_MARKS}]*", lambda found: _part(found[0], font).tex, name)
        return Word(re.sub(r"\\[A-Za-z]+$", r"\g<0> ", tex), _text_of_latex(with_fonts(name)))
    pattern = rf"([^\W\d_]+[{_MARKS}]*)(\d*)((?:_[^\W_]+)*)"
    parts = re.fullmatch(pattern, _LOWERED_RUN.sub(_full_size, name))
    if not parts:
        return _part(name, font)
    base = _part(parts[1], font)
    indices = [index for index in (parts[2], *parts[3].split("_")) if index]
    if not indices:
        return base
    boxes = [name_box(i) if re.fullmatch(r"\D\d+", i) else _part(i, "mathrm") for i in indices]
    return Script(base, below=joined(boxes, Word(",", ",", COMMA.kind)))
