"""How many regions one noise block meets: at one offset, at the worst, and over all shifts."""

from functools import cache

from sympy import (
    Add,
    Eq,
    Expr,
    Function,
    Integer,
    Mul,
    Sum,
    Symbol,
    ceiling,
    expand,
    factor,
    floor,
    solve,
    together,
)

from workings.derivations.calculus.remainders import split_at_remainder
from workings.derivations.printing import text
from workings.derivations.results import Result, Table
from workings.derivations.steps import Step
from workings.derivations.voting.premises import SQUARE, Axes, domain, i, j, n, on_axis, r, region_of

_MET = Function("c")


def _summed(total: Sum, opening: str) -> tuple[Expr, tuple[Step, ...]]:
    """A sum over a period, whose term takes two neighbouring values. The steps name the quotient q."""
    split, q = split_at_remainder(total), Symbol("q", integer=True)
    (quotient,) = split.steps[0].rhs.atoms(floor, ceiling)
    runs = sorted(split.steps[0].rhs.xreplace({quotient: q}).args, key=lambda run: run.limits[0][1] != 0)
    lengths = [expand(last - first + 1) for ((_, first, last),) in (run.limits for run in runs)]
    products = (Mul(length, run.function, evaluate=False) for length, run in zip(lengths, runs, strict=True))
    pieces, counted = Add(*runs, evaluate=False), Add(*products, evaluate=False)
    steps = (
        Step(opening, q, quotient.func(together(quotient.args[0])), role="definition"),
        Step(
            "As i runs through a period, the term changes at most once, and by 1. "
            "Splitting the sum there gives",
            total,
            pieces,
        ),
        Step("", pieces, counted),
        Step("", counted, split.value),
    )
    return split.value, steps


@cache
def ceiling_sum() -> Result:
    """The sum on which the proof of Theorem 2.5 rests."""
    total = Sum(ceiling((n - i) / r), (i, 0, r - 1))
    value, steps = _summed(total, "The first term is")
    return Result("A period of ceilings", total, value, steps, domain(total))


@cache
def regions_met() -> Result:
    """The regions that the cells i, ..., i + n - 1 of one axis meet."""
    first, last = i, i + n - 1
    spanned = region_of(last) - region_of(first) + 1
    count = spanned.xreplace({region_of(first): 0})
    reason = (
        "Along one axis, number the cells from 0 at the edge of the block's "
        "first region. The block covers the "
        "cells from i to i + n − 1, and meets each region from that of its first cell to that of its last"
    )
    steps = (
        Step(reason, _MET(i), spanned, role="premise"),
        Step("as i < r", spanned, count, (i < r,)),
    )
    return Result("Regions met along one axis, at offset i", _MET(i), count, steps, domain(count, i < r))


@cache
def most_regions_met() -> Result:
    """The tight count along one axis, which the paper lacks."""
    count: Expr = regions_met().formula
    last = count.xreplace({i: r - 1})
    most = last.replace(floor, lambda x: ceiling(together(x - (r - 1) / r)))
    steps = (
        *regions_met().steps,
        Step("The count grows with the offset, which is at most r − 1", count, last, (i < r,), relation="<="),
        Step("", last, most, (i < r,)),
        Step("The last offset attains that, so", Symbol("c_max"), most, role="definition"),
    )
    return Result("The most regions met along one axis", Symbol("c_max"), most, steps, domain(most))


@cache
def loose_regions_met() -> Result:
    """The count of Theorem 2.2 along one axis."""
    most: Expr = most_regions_met().formula
    loose = most.xreplace({n: n + 1})
    step = Step("The theorem uses a count that is simpler, and no smaller", most, loose, relation="<=")
    steps = (*most_regions_met().steps, step)
    return Result("Theorem 2.2's count along one axis", Symbol("c_loose"), loose, steps, domain(loose))


@cache
def axis_total() -> Result:
    """The regions met along one axis, summed over its r shifts."""
    total = Sum(regions_met().formula, (i, 0, r - 1))
    value, summing = _summed(total, "Along one axis, the r shifts give each offset once. Write")
    steps = (*regions_met().steps, *summing)
    return Result("Regions met along one axis, over all shifts", total, value, steps, domain(total))


@cache
def shifting_total(axes: Axes = SQUARE) -> Result:
    """The regions met by one block, summed over all shifted partitions."""
    indices = list(zip((i, j), axes, strict=True))
    counts = [on_axis(regions_met().formula, axis).xreplace({i: index}) for index, axis in indices]
    limits = [(index, 0, side - 1) for index, (_, side) in indices]
    double = Sum(Mul(*counts), *limits)
    product = Mul(*map(Sum, counts, limits))
    total = Mul(*(on_axis(axis_total().formula, axis) for axis in axes))
    symbol = Symbol("T")
    reason = "Each partition gives another pair of offsets, and the counts along the two axes multiply"
    steps = (
        *axis_total().steps,
        Step(reason, symbol, double, role="premise"),
        Step("", double, product),
        Step("", product, total),
    )
    shape = "square" if axes == SQUARE else "rectangular"
    return Result(f"Regions met by a {shape} block, over all shifts", symbol, total, steps, domain(total))


@cache
def _offsets() -> dict[int, Expr]:
    """For n <= r: how many offsets along one axis cut the block into 1 and into 2 parts."""
    (first_cut,) = solve(Eq(i + n - 1, r), i)  # from this offset on, the last cell is in region 1
    return {1: first_cut, 2: r - first_cut}


@cache
def shifts_by_parts() -> dict[int, Expr]:
    """For n <= r: how many partitions cut the block into 1, 2 and 4 parts."""
    offsets = _offsets()
    return {
        parts: factor(Add(*(offsets[a] * offsets[b] for a in offsets for b in offsets if a * b == parts)))
        for parts in (1, 2, 4)
    }


@cache
def three_cases() -> Result:
    """The count by cases in the proof of Theorem 2.5."""
    cases = shifts_by_parts()
    whole, cut = _offsets().values()
    counted = Add(*cases.values(), evaluate=False)
    weighted = Add(*(Mul(k, shifts, evaluate=k == 1) for k, shifts in cases.items()), evaluate=False)
    reason = (
        f"Along each axis, {text(whole)} offsets leave the block whole, and the "
        f"other {text(cut)} cut it in two. "
        "The table has the products for the two axes. They take in every partition"
    )
    steps = (
        Step(reason, counted, factor(counted)),
        Step(
            "Weighing each by its parts gives the regions met over all partitions", weighted, factor(weighted)
        ),
    )
    table = Table(("parts", "partitions"), tuple((Integer(parts), shifts) for parts, shifts in cases.items()))
    title = "Partitions that cut a block into 1, 2 and 4 parts"
    return Result(title, None, table, steps, domain(weighted, n <= r))
