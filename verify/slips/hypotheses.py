"""The assumptions that a false statement may have been meant to have, the simplest first."""

from collections.abc import Iterator
from itertools import chain, combinations

import sympy
from sympy import Basic, S, pi

from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.relations import above, at_least, at_most, below, unequal
from workings.verify.goal import Goal


def hypotheses(goal: Goal) -> Iterator[tuple[Basic, ...]]:
    """Signs of symbols and of what makes a corner, first cases left out, and familiar ranges."""
    symbols = sorted(goal.statement.free_symbols, key=str)
    corners = [
        exact(kink)
        for side in goal.statement.args
        for kink in kinks(side)
        if kink.free_symbols <= set(symbols)
    ]
    gaps = [
        *symbols,
        *corners,
        *(s - 1 for s in symbols),
        *(s + 1 for s in symbols),
        *(a - b for a, b in combinations(symbols, 2)),
    ]
    for gap in dict.fromkeys(gaps):
        if not gap.has(sympy.sin) and gap.free_symbols:
            constant, left = gap.as_independent(*symbols, as_Add=True)
            left, right = (-left, constant) if left.could_extract_minus_sign() else (left, -constant)
            if right == 0 and len(left.args) == 2 and left.is_Add:  # a ≥ b, and not a − b ≥ 0
                left, right = sorted(left.args, key=lambda term: term.could_extract_minus_sign())
                right = -right
            yield from ((relation(left, right),) for relation in (unequal, at_least, above, at_most, below))
    angles = (pi / 2, pi) if goal.statement.has(sympy.sin, sympy.cos, sympy.tan, sympy.cot) else ()
    for symbol in symbols:
        yield from ((at_least(symbol, n),) for n in range(2, 13) if symbol.is_integer)
        for end in (S.One, *angles) if not symbol.is_integer else ():
            yield from chain.from_iterable(
                ((low(symbol, start), high(symbol, end)),)
                for start in (0, -end)
                for low, high in ((at_least, at_most), (above, below))
            )
    if len(symbols) > 1:
        yield from (tuple(relation(s) for s in symbols) for relation in (at_least, above, unequal))
