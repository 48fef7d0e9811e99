"""Sums of words in letters that do not commute, reduced by equations between them.

Equations are completed as in Buchberger's algorithm, which need not end here and so is cut short. Each rule
follows from the equations, so a sum that reduces to nothing is zero. One that does not may be zero too.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import sympy
from sympy import Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.work import spend

Word = tuple[int, ...]
Terms = dict[Word, Expr]

_MOST_REWRITES = 20_000
_LONGEST_OVERLAP = 12
_LARGEST_RULE = 24


def order(word: Word) -> tuple[int, Word]:
    """Shorter words are simpler, and then those with earlier letters."""
    return len(word), word


def collected(pairs: Iterable[tuple[Word, Expr]]) -> Terms:
    """The sum of some terms."""
    found: dict[Word, list[Expr]] = {}
    for word, coefficient in pairs:
        found.setdefault(word, []).append(coefficient)
    sums = ((word, _total(parts)) for word, parts in found.items())
    return {word: total for word, total in sums if total is not S.Zero}


def _total(parts: list[Expr]) -> Expr:
    total = sympy.Add(*parts)
    if len(parts) == 1 or not total.is_Add:
        return total
    spend(1000)
    return S.Zero if sympy.expand(total.as_numer_denom()[0]) is S.Zero else total


class Rewriting:
    """Rules that replace a word by simpler ones. It divides only by what `is_nonzero` allows."""

    def __init__(self, is_nonzero: Callable[[Expr], bool]) -> None:
        self.is_nonzero = is_nonzero
        self.rules: dict[Word, Terms] = {}
        self.zeros: list[Expr] = []  # numbers that the equations show to be 0
        self._lengths: list[int] = []
        self._overlaps: list[tuple[int, int, Word, Word, int]] = []
        self._unpaired: list[Word] = []
        self._serial, self._rewrites = count(), 0

    def reduced(self, terms: Terms) -> Terms:
        """The same sum, with no word to which a rule applies."""
        waiting, done = {word: [c] for word, c in terms.items()}, {}
        while waiting:
            word = max(waiting, key=order)
            if (coefficient := _total(waiting.pop(word))) is S.Zero:
                continue
            if (found := self._match(word)) is None:
                done[word] = coefficient
                continue
            start, end = found
            for middle, factor in self.rules[word[start:end]].items():
                waiting.setdefault(word[:start] + middle + word[end:], []).append(coefficient * factor)
        return done

    def _match(self, word: Word) -> tuple[int, int] | None:
        spend(30)
        self._rewrites += 1
        if self._rewrites > _MOST_REWRITES * 5:
            raise Unreadable("its normal form is too large")
        spans = ((i, i + length) for length in self._lengths for i in range(len(word) - length + 1))
        return next(((i, j) for i, j in spans if word[i:j] in self.rules), None)

    def equate(self, terms: Terms) -> None:
        """Take a sum to be zero."""
        if not (terms := self.reduced(terms)):
            return
        lead = max(terms, key=order)
        pivot = terms.pop(lead)
        if not lead:
            self.zeros.append(pivot)
        elif len(terms) <= _LARGEST_RULE and self.is_nonzero(pivot):
            self.rules[lead] = {word: _quotient(-c, pivot) for word, c in terms.items()}
            self._lengths = sorted({*self._lengths, len(lead)})
            self._unpaired.append(lead)
            for old in [old for old in self.rules if len(old) > len(lead) and _contains(old, lead)]:
                if (value := self.rules.pop(old, None)) is not None:
                    self.equate({**value, old: S.NegativeOne})

    def complete(self, effort: int) -> None:
        """Draw the consequences of up to so many overlaps of two rules, the shortest first."""
        while effort > 0 and self._rewrites < _MOST_REWRITES and self._pair():
            _, _, first, second, shared = heapq.heappop(self._overlaps)
            if first in self.rules and second in self.rules:
                effort -= 1
                one = ((word + second[shared:], c) for word, c in self.rules[first].items())
                other = ((first[:-shared] + word, -c) for word, c in self.rules[second].items())
                self.equate(collected((*one, *other)))

    def _pair(self) -> bool:
        """Queue the overlaps of the new rules, and say whether any overlap waits."""
        while self._unpaired:
            new = self._unpaired.pop()
            olds = [old for old in self.rules if old not in self._unpaired] if new in self.rules else []
            for first, second in dict.fromkeys(pair for old in olds for pair in ((old, new), (new, old))):
                for shared in _overlaps(first, second):
                    if (length := len(first) + len(second) - shared) <= _LONGEST_OVERLAP:
                        heapq.heappush(self._overlaps, (length, next(self._serial), first, second, shared))
        return bool(self._overlaps)


def _quotient(top: Expr, bottom: Expr) -> Expr:
    quotient = top / bottom
    return sympy.factor(quotient) if quotient.has(sympy.Add) else quotient


def _contains(word: Word, part: Word) -> bool:
    return any(word[i : i + len(part)] == part for i in range(len(word)))


def _overlaps(first: Word, second: Word) -> Iterator[int]:
    return (k for k in range(1, min(len(first), len(second))) if first[-k:] == second[:k])
