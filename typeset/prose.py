"""Titles, reasons and messages as LaTeX, with the symbols that they mention set as mathematics."""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import lru_cache

from sympy import Basic, Pow, Symbol, Tuple
from sympy.core.function import AppliedUndef

from workings.derivations.printing import escape, latex, text
from workings.derivations.results import Result, Table
from workings.typeset.statements import steps_of

_WORD = re.compile(r"((?<![^\W\d])(?<!['’\\{])[^\W\d_][\w\u0304]*?)(?=[⁰¹²³⁴-⁹ᵀᴴ]*(?![\w\u0304}]))")
# Where "a", "A" or "I" is followed by a word, it is itself a word, unless that is one of these.
_AFTER_A_SYMBOL = re.compile(r"(?! [^\W\d])| (and|or|is|to|by|in|of|has|wins|keeps)\b")
_SIGN = re.compile(r" (\+|\\ensuremath\{(?:[-<>]|\\le|\\ge|\\times)\}) ")  # no line may start with one


def symbols_of(result: Result) -> set[Basic]:
    """The symbols, and the whole formulas, that a result's title and reasons may mention."""
    parts = [
        result.symbol,
        *(result.formula.header if isinstance(result.formula, Table) else [result.formula]),
        *result.assumptions.symbols.values(),
        *(side for step in steps_of(result) for side in (step.lhs, step.rhs)),
    ]
    formulas = Tuple(*(part for part in parts if isinstance(part, Basic)))
    # The X of f_X(x), and the g of g(x).
    letters = {call.name.removeprefix("f_").rstrip("'") for call in formulas.atoms(AppliedUndef)} - {"E", "P"}
    symbols = formulas.atoms(Symbol)
    named = {Symbol(letter) for letter in letters - set(map(str, symbols))}
    return symbols | named | {part for part in result.mentions if part.free_symbols}


def prose(sentence: str, symbols: Collection[Symbol] = (), math: Callable[[Basic], str] = latex) -> str:
    """LaTeX that prints the sentence. A word is a symbol if it is the name of one, or how one is written."""
    formulas = _formulas(frozenset(symbols))
    for spelling in sorted(formulas, key=len, reverse=True):
        before, found, after = sentence.partition(spelling)
        if found and not before[-1:].isalnum() and not after[:1].isalnum():
            left = prose(before, symbols, math) + " " * before.endswith(" ")
            right = " " * after.startswith(" ") + prose(after, symbols, math)
            return f"{left}\\ensuremath{{{math(formulas[spelling])}}}{right}"
    return _with_symbols(sentence, [part for part in symbols if not part.args], math)


@lru_cache(maxsize=64)
def _formulas(parts: frozenset[Basic]) -> dict[str, Basic]:
    return {text(part): part for part in sorted((part for part in parts if part.args), key=str)}


@lru_cache(maxsize=64)
def _spellings(symbols: frozenset[Symbol]) -> dict[str, Symbol]:
    return {
        spelling: symbol
        for symbol in sorted(symbols, key=str)
        for shown in [text(symbol)]
        if not symbol.name.isalpha() or len(shown) <= 2  # "rate" stays a word
        for spelling in (symbol.name, shown, shown.replace("_", ""))
    }


def _with_symbols(sentence: str, symbols: Collection[Symbol], math: Callable[[Basic], str]) -> str:
    spellings = _spellings(frozenset(symbols))
    parts = _WORD.split(re.sub(r"(?<=[\w)]) - (?=[\w(])", " − ", sentence) if symbols else sentence)
    tex, waiting = "", parts[0]
    for word, after, rest in zip(parts[1::2], parts[2::2], range(3, len(parts) + 2, 2), strict=True):
        is_article = word in "aAI" and not _AFTER_A_SYMBOL.match(after + "".join(parts[rest : rest + 1]))
        if word in spellings and not is_article:
            power = after[:1] if re.match(r"[²³⁴-⁹](?![⁰¹²³⁴-⁹])", after) else ""
            formula = (
                Pow(spellings[word], unicodedata.digit(power), evaluate=False) if power else spellings[word]
            )
            tex += escape(f".{waiting}.")[1:-1] + f"\\ensuremath{{{math(formula)}}}"
            waiting = after.removeprefix(power)
        else:
            waiting += word + after
    tex = (tex + escape(f".{waiting}.")[1:-1]).strip()  # the dots keep the spaces at the ends
    return _SIGN.sub(r"~\1 ", tex.replace(" = ", "~=~"))
