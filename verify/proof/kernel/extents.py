"""The range of one symbol, and a statement in a fresh symbol that knows nothing but that range."""

from dataclasses import dataclass
from typing import Any

from sympy import Basic, Dummy, Expr, S, Symbol, floor

from workings.derivations.calculus.manipulations import line
from workings.derivations.formulas.relations import above, at_least
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.substitution import flags, substituted


@dataclass(frozen=True)
class End:
    """An end of a range, and whether it belongs to it."""

    at: Expr
    closed: bool = False


@dataclass(frozen=True)
class Extent:
    """An interval that holds every value of a symbol, with the facts that do not mention the symbol."""

    lower: End
    upper: End
    others: Facts

    def facts(self, x: Symbol, *, inside: bool = False) -> Facts:
        """The facts for x on this range, or strictly inside it."""
        gaps = ((x - self.lower.at, self.lower), (self.upper.at - x, self.upper))
        return self.others.also(
            *(
                (at_least if end.closed and not inside else above)(gap)
                for gap, end in gaps
                if end.at.is_finite
            )
        )


def extent_of(symbol: Symbol, facts: Facts) -> Extent:
    """The range from the conditions that are linear in the symbol."""
    ends = {1: End(-S.Infinity), -1: End(S.Infinity)}
    for condition in (*facts.conditions, *flags(symbol)):
        if symbol not in condition.free_symbols:
            continue
        linear = (
            condition.is_Relational
            and condition.rel_op not in ("==", "!=")
            and line(condition.gts - condition.lts, symbol)
        )
        if not linear or not (side := facts.sign(linear[0])):
            continue
        new, old = End(-linear[1] / linear[0], "=" in condition.rel_op), ends[side]
        if symbol.is_integer and (new.at.is_integer or new.at.is_Rational):
            rounded = new.at if new.at.is_integer else side * floor(side * new.at)
            new = End(rounded if new.closed and rounded == new.at else rounded + side, True)
        if (
            old.at.is_infinite
            or (new.at == old.at and not new.closed)
            or (facts.shows(at_least(side * (new.at - old.at))) and new.at != old.at)
        ):
            ends[side] = new
    others = facts.only(*(c for c in facts.conditions if symbol not in c.free_symbols))
    if all(end.at.is_finite for end in ends.values()):
        others = others.also(at_least(ends[-1].at, ends[1].at))
    return Extent(ends[1], ends[-1], others)


def freed(statement: Any, symbol: Symbol, *, integer: bool = False, name: str = "") -> tuple[Basic, Symbol]:
    """The statement in a fresh symbol without flags, and that symbol."""
    fresh = Dummy(symbol.name, integer=True) if integer else Dummy(name or symbol.name, real=True)
    return substituted(statement, {symbol: fresh}), fresh
