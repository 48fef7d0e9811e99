"""Names as they are typed in plain text."""

import unicodedata
from typing import Any

from sympy import Basic, Symbol

from workings.derivations.formulas.terms import mapped

_MARKS = {"\u0302": "_hat", "\u0303": "_tilde", "\u0304": "_bar", "\u0307": "_dot", "'": "_prime"}
_MARKS |= {"{": "", "}": "", ",": "_"}


def spelled(name: str) -> str:
    """sigma for σ, x for a bold x, and beta_hat for a β with a hat."""

    def word(sign: str) -> str:
        kind, _, letter = unicodedata.name(sign, "").rpartition(" ")
        if kind.startswith("GREEK") and "LETTER" in kind:
            return letter.title() if "CAPITAL" in kind else letter.lower()
        return _MARKS.get(sign, sign)

    typed = "".join(map(word, unicodedata.normalize("NFKD", name.removeprefix("bold "))))
    return typed if typed.isidentifier() else name


def in_letters(formula: Basic) -> Any:
    """The formula with its names `spelled`, except those that would then be the same."""
    words = [spelled(name) for name in {symbol.name for symbol in formula.atoms(Symbol)}]

    def change(node: Any) -> Basic | None:
        if not node.is_Symbol or node.is_Dummy or words.count(spelled(node.name)) > 1:
            return None
        return type(node)(spelled(node.name), **node.assumptions0)

    return mapped(formula, change)
