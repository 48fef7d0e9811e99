"""Tactics: each looks at a statement, and proposes steps that may lead to its proof."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from math import lcm, prod
from operator import sub
from typing import Any, NamedTuple

from sympy import (
    Abs,
    Add,
    Expr,
    Heaviside,
    Integral,
    Limit,
    Max,
    Min,
    Mod,
    Mul,
    Piecewise,
    Pow,
    Product,
    S,
    Sum,
    Symbol,
    acos,
    asin,
    atan,
    binomial,
    count_ops,
    expand,
    factorial,
    gamma,
    harmonic,
    oo,
    sign,
)

from workings.derivations.calculus.manipulations import line
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.relations import at_least
from workings.derivations.formulas.work import Allowance
from workings.verify.algebra.facts import SMALL_EFFORT, Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.proof.kernel.covering import Covering, Tails
from workings.verify.proof.kernel.decisions import Exhaustion, MinimalPolynomial, Unsatisfiable, values_of
from workings.verify.proof.kernel.equivalents import (
    Factors,
    Linearity,
    Logarithms,
    Scaling,
    SmallAngle,
    Squares,
)
from workings.verify.proof.kernel.extents import Extent, extent_of
from workings.verify.proof.kernel.induction import Induction, InductiveStep
from workings.verify.proof.kernel.monotony import Concavity, Monotony, gap_in, is_differentiable
from workings.verify.proof.kernel.splitting import (
    ROUNDINGS,
    Division,
    FractionalParts,
    Radicands,
    Residues,
    SignCases,
    Values,
)
from workings.verify.proof.kernel.theorems import Inference, Refused
from workings.verify.proof.tactics.guessing import Guesser

DEPTH = 5
_MOST_VALUES = 12
_MOST_RESIDUES = 36
_STARTS = (0, 1, 4)  # the step of an induction may hold only after some first cases
_REACHES = (4, 64, 4096)
_GUIDE = Guesser()


class Strategy(NamedTuple):
    """A step, and for each premise the depth of its search or the step that proves it. The last repeats."""

    step: Inference
    premises: tuple[int | Inference, ...] = (0,)


class Task(NamedTuple):
    """What is to be proved, how deep the search for a premise may go, and the work that is left."""

    statement: Any
    facts: Facts
    depth: int
    budget: Allowance

    @property
    def symbols(self) -> list[Symbol]:
        """The statement's free symbols, by name."""
        return sorted(self.statement.free_symbols, key=str)


Strategies = Iterator[Strategy]


def _constants(task: Task) -> Strategies:
    if task.statement.is_Equality and not task.symbols:
        yield Strategy(SmallAngle() if task.statement.has(atan, asin, acos) else MinimalPolynomial())


def _linearity(task: Task) -> Strategies:
    if task.statement.has(Sum, Integral):
        yield Strategy(Linearity(), (task.depth,))


def _exhaustion(task: Task) -> Strategies:
    counts = {}
    for n in task.symbols:
        with suppress(Refused):
            counts[n] = (values := values_of(n, task.facts)).stop - values.start
    if counts and len(counts) == len(task.symbols):
        yield Strategy(Exhaustion(task.budget))
    elif counts and counts[n := min(counts, key=counts.__getitem__)] <= _MOST_VALUES:
        yield Strategy(Values(n, _GUIDE), (task.depth,))


def _quotients(task: Task) -> Strategies:
    for equation in (c for c in task.facts.conditions if c.is_Equality and isinstance(c.lhs, Mod)):
        top, period = equation.lhs.args
        for n in sorted(top.free_symbols - period.free_symbols - equation.rhs.free_symbols, key=str):
            yield Strategy(Division(equation, n), (task.depth,))


def _fractional_parts(task: Task) -> Strategies:
    """z3's search need not end while a floor is unbounded."""
    rounded = {s for part in task.statement.atoms(*ROUNDINGS) for s in part.free_symbols}
    if reals := tuple(s for s in task.symbols if s in rounded and not (s.is_integer or s.is_Dummy)):
        yield Strategy(FractionalParts(reals), (min(task.depth, 1),))


def _residues(task: Task) -> Strategies:
    """The modulus of an integer is what it is divided by."""
    moduli: dict[Symbol, int] = {}
    for part in task.statement.atoms(*ROUNDINGS, Pow):
        if part.is_Pow:
            inner = part.exp / 2 if part.base.is_negative else S.Zero
        else:
            inner = part.args[0] / part.args[1] if isinstance(part, Mod) else part.args[0]
        for term in Add.make_args(expand(inner)):
            for symbol in term.free_symbols & task.statement.free_symbols:
                if symbol.is_integer and (share := term.as_coeff_Mul()[0]).q > 1:
                    moduli[symbol] = lcm(moduli.get(symbol, 1), share.q)
    if moduli and prod(moduli.values()) <= _MOST_RESIDUES:
        yield Strategy(Residues(tuple(sorted(moduli.items(), key=str))), (min(task.depth, 1),))


def _richer_axioms(task: Task) -> Strategies:
    yield Strategy(Unsatisfiable(2 * SMALL_EFFORT, rich=True, relaxed=True))
    if task.statement.has(*ROUNDINGS) or any(symbol.is_integer for symbol in task.symbols):
        yield Strategy(Unsatisfiable(2 * SMALL_EFFORT, rich=True))


def _scaling(task: Task) -> Strategies:
    if len(symbols := task.symbols) == 2 and not any(s.is_Dummy or s.is_integer for s in symbols):
        yield Strategy(Scaling((symbols[0], symbols[1])), (task.depth + 1,))


def _radicands(task: Task) -> Strategies:
    """A symbol under a root as a power of a new one leaves a polynomial for z3."""
    degrees: dict[Symbol, int] = {}
    for root in (p for p in task.statement.atoms(Pow) if p.exp.is_Rational and 1 < p.exp.q <= 4):
        for base in (factor.as_base_exp()[0] for factor in Mul.make_args(root.base)):
            if base in task.symbols and not base.is_Dummy and task.facts.shows(at_least(base)):
                degrees[base] = lcm(degrees.get(base, 1), root.exp.q)
    if degrees:
        yield Strategy(Radicands(tuple(sorted(degrees.items(), key=str))), (task.depth + 1,))


def _corners(task: Task) -> Strategies:
    parts = sorted(task.statement.atoms(Abs, Min, Max, sign, Heaviside, Piecewise), key=str)
    corners = (k for part in parts for k in kinks(part) if k.free_symbols <= task.statement.free_symbols)
    if (gap := next((kink for kink in corners if not task.facts.sign(kink, strict=False)), None)) is not None:
        yield Strategy(SignCases(gap, unfolds=True), (task.depth + 1,))


def _induction(task: Task) -> Strategies:
    statement, depth = task.statement, min(task.depth, 2)
    if statement.is_Equality:
        ways = [(InductiveStep.HYPOTHESIS, depth if statement.has(Sum, Product) else 0)]
    else:
        ways = [(InductiveStep.GAP, 0), (InductiveStep.HYPOTHESIS, min(depth, 1))]
        ways += [(InductiveStep.GAP, depth)] * statement.has(Sum, harmonic)
        ways += [(InductiveStep.RATIO, depth + 2)] * statement.has(factorial, binomial, gamma, Product)
    for n in (s for s in task.symbols if s.is_integer and not s.is_Dummy):
        for extra, (passage, reach) in product(_STARTS[: 1 if statement.is_Equality else None], ways):
            yield Strategy(Induction(n, passage, extra, _GUIDE), (reach, depth))


def _factors(task: Task) -> Strategies:
    form = normal_form(sub(*task.statement.args), task.facts) if task.statement.is_Relational else None
    if form is not None:  # the search goes on only from something simpler
        parts = (form.field.formula(part) ** count for part, count in form.top.factor()[1])
        rest = Mul(*(part for part in parts if part.has(S.ImaginaryUnit) or not task.facts.sign(part)))
        yield Strategy(Factors(), (task.depth if count_ops(rest) < count_ops(task.statement) else 0,))


def _monotony(task: Task) -> Strategies:
    if not task.statement.is_Relational or task.statement.rel_op == "!=":
        return
    for symbol in sorted(task.symbols, key=lambda s: bool(s.is_integer))[:3]:
        gap, x, span = gap_in(symbol, task.statement, task.facts)
        if gap.is_rational_function() or not is_differentiable(gap, x, span):
            continue
        if task.statement.is_Equality and not vanishes(gap.diff(x), span.facts(x, inside=True)):
            continue
        for anchor in _anchors(gap, x, span):
            yield Strategy(Monotony(symbol, anchor, _GUIDE), (min(task.depth, 2), task.depth))
        yield Strategy(Concavity(symbol, _GUIDE), (1, 1, min(task.depth, 1)))


def _anchors(gap: Expr, x: Symbol, span: Extent) -> Iterator[Expr]:
    """Points at which the gap may be least."""
    ends = span.lower.at, span.upper.at
    yield from (end for end in ends if end.is_finite)
    inner = [S.Zero, S.One, *sorted(gap.free_symbols - {x}, key=str), Add(*ends) / 2]
    if (slope := normal_form(gap.diff(x), span.facts(x, inside=True))) is not None:
        lines = (line(slope.field.formula(part), x) for part, _ in slope.top.factor()[1])
        inner += [-found[1] / found[0] for found in lines if found]
    yield from (at for at in dict.fromkeys(inner) if at not in ends and not at.has(S.NaN, oo, -oo))
    yield from (end for end in ends if end.is_infinite)


def _squares(task: Task) -> Strategies:
    roots = [p for p in task.statement.atoms(Pow) if p.exp.is_Rational and p.exp.q == 2]
    if (roots or task.statement.has(Abs)) and 0 not in task.statement.args:
        yield Strategy(Squares(), (min(task.depth, 1),))


def _logarithms(task: Task) -> Strategies:
    if task.statement.is_Relational and not task.statement.is_Equality:
        powers = (part for side in task.statement.args for part in Mul.make_args(side))
        if any(power.as_base_exp()[1].free_symbols for power in powers):
            yield Strategy(Logarithms(), (task.depth,))


def _enclosures(task: Task) -> Strategies:
    """Boxes, in up to three symbols. An unbounded end is left to the other tactics."""
    statement, symbols = task.statement, task.symbols
    if not statement.is_Relational or statement.rel_op in ("==", "!=") or not 0 < len(symbols) <= 3:
        return
    span = extent_of(x := symbols[0], task.facts)
    lower, upper = span.lower.at, span.upper.at
    if len(symbols) > 1 or (upper - lower).is_finite:
        yield Strategy(Covering(task.budget))
    elif task.depth and lower.is_number and upper.is_number and not (x.is_Dummy and x.name == "tail"):
        start = next((S(round(float(end))) for end in (lower, upper) if end.is_finite), S.Zero)
        for reach in () if statement.has(Sum, Product, Integral, Limit) else _REACHES:
            cuts = [
                start + side * reach if end.is_infinite else None for side, end in ((-1, lower), (1, upper))
            ]
            yield Strategy(Tails(x, *cuts), (*[task.depth] * (2 - cuts.count(None)), Covering(task.budget)))


def _long_search(task: Task) -> Strategies:
    """z3 with far more effort, for the whole claim only."""
    if task.depth >= DEPTH - 1:
        yield from (Strategy(Unsatisfiable(25 * SMALL_EFFORT, relaxed=relaxed)) for relaxed in (False, True))


TACTICS: tuple[Callable[[Task], Strategies], ...] = (
    _constants,
    _linearity,
    _exhaustion,
    _quotients,
    _fractional_parts,
    _residues,
    _richer_axioms,
    _scaling,
    _radicands,
    _corners,
    _induction,
    _factors,
    _monotony,
    _squares,
    _logarithms,
    _enclosures,
    _long_search,
)
