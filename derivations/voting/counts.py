"""How many regions one noise block meets: at one offset, at the worst, and over all shifts."""

from dataclasses import replace
from functools import cache

from sympy import Add, Eq, Expr, Function, Integer, Mul, Sum, Symbol, ceiling, factor, floor, solve, together

from workings.derivations.calculus.remainders import split_at_remainder
from workings.derivations.results import Result, Table
from workings.derivations.steps import Step
from workings.derivations.voting.premises import SQUARE, Axes, domain, i, j, n, on_axis, r, region_of

_MET = Function("c")


@cache
def ceiling_sum() -> Result:
    """The sum on which the proof of Theorem 2.5 rests."""
    total = Sum(ceiling((n - i) / r), (i, 0, r - 1))
    split = split_at_remainder(total)
    return Result("A period of ceilings", total, split.value, split.steps, domain(total))


@cache
def regions_met() -> Result:
    """The regions that the cells i, ..., i + n - 1 of one axis meet."""
    first, last = i, i + n - 1
    spanned = region_of(last) - region_of(first) + 1
    count = spanned.xreplace({region_of(first): 0})
    steps = (
        Step(
            "the block meets each region from its first cell's to its last's",
            _MET(i),
            spanned,
            role="premise",
        ),
        Step("the first cell is in region 0", spanned, count, (i < r,)),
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
        Step("the count grows with the offset, which is at most r - 1", count, last, (i < r,), relation="<="),
        Step("write the floor as a ceiling", last, most),
    )
    return Result("The most regions met along one axis", Symbol("c_max"), most, steps, domain(most))


@cache
def loose_regions_met() -> Result:
    """The count of Theorem 2.2 along one axis."""
    most: Expr = most_regions_met().formula
    loose = most.xreplace({n: n + 1})
    step = Step("A block that is one cell longer meets no fewer regions", most, loose, relation="<=")
    steps = (*most_regions_met().steps, step)
    return Result("Theorem 2.2's count along one axis", Symbol("c_loose"), loose, steps, domain(loose))


def _over_one_line(step: Step) -> Step:
    """The step with ⌊(n - 1)/r⌋ for ⌊n/r - 1/r⌋."""
    lhs, rhs = (side.replace(floor, lambda x: floor(together(x))) for side in (step.lhs, step.rhs))
    return replace(step, lhs=lhs, rhs=rhs)


@cache
def axis_total() -> Result:
    """The regions met along one axis, summed over its r shifts."""
    total = Sum(regions_met().formula, (i, 0, r - 1))
    split = split_at_remainder(total)
    steps = (*regions_met().steps, *map(_over_one_line, split.steps))
    return Result("Regions met along one axis, over all shifts", total, split.value, steps, domain(total))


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
    steps = (
        *axis_total().steps,
        Step("each shift puts the block at another pair of offsets", symbol, double, role="premise"),
        Step("the two axes are independent", double, product),
        Step("each axis has the total above", product, total),
    )
    shape = "square" if axes == SQUARE else "rectangular"
    return Result(f"Regions met by a {shape} block, over all shifts", symbol, total, steps, domain(total))


@cache
def shifts_by_parts() -> dict[int, Expr]:
    """For n <= r: how many partitions cut the block into 1, 2 and 4 parts."""
    (first_cut,) = solve(Eq(i + n - 1, r), i)  # from this offset on, the last cell is in region 1
    offsets = {1: first_cut, 2: r - first_cut}
    return {
        parts: factor(Add(*(offsets[a] * offsets[b] for a in offsets for b in offsets if a * b == parts)))
        for parts in (1, 2, 4)
    }


@cache
def three_cases() -> Result:
    """The count by cases in the proof of Theorem 2.5."""
    cases = shifts_by_parts()
    weighted = Add(*(parts * shifts for parts, shifts in cases.items()))
    steps = (
        Step("the three cases take in every partition", Add(*cases.values()), factor(Add(*cases.values()))),
        Step("weigh each case by its number of parts", weighted, factor(weighted)),
    )
    table = Table(("parts", "partitions"), tuple((Integer(parts), shifts) for parts, shifts in cases.items()))
    title = "Partitions that cut a block into 1, 2 and 4 parts"
    return Result(title, None, table, steps, domain(weighted, n <= r))
