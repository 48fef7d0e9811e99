"""How much noise national and regional voting can bear."""

from functools import cache
from typing import Literal

from sympy import Eq, Expr, Ge, Integer, Mul, Rational, S, Symbol, factor, floor, solve, symbols

from workings.derivations.results import Result, Table
from workings.derivations.steps import Step
from workings.derivations.voting import counts
from workings.derivations.voting.premises import SQUARE, A, Axes, B, N, S_c, S_r, d, domain, n, on_axis, r

Count = Literal["fixed", "tight", "shifting"]
COUNTS: dict[Count, str] = {
    "fixed": "any partition, by Theorem 2.2's count",
    "tight": "any partition, by the tight count",
    "shifting": "the best shifted partition",
}

_CELLS = 10_000  # in the paper's tables
_FLIPS, _RATIO = symbols("F kappa", positive=True)


def _title(what: str, count: Count, axes: Axes = SQUARE) -> str:
    """A title that names the counting premises, since no formula can."""
    shape = "" if axes == SQUARE else ", with rectangular blocks and regions"
    premises = "the union bound" + " and the pigeonhole step" * (count == "shifting")
    return f"{what}: {COUNTS[count]}{shape}, given {premises}"


@cache
def two_shares() -> dict[Symbol, Expr]:
    """The shares of two candidates, in terms of the margin."""
    return solve([Eq(A + B, 1), Eq(A - B, d)], [A, B])


@cache
def national_votes() -> Result:
    """Observation 2.1 and Theorem 3.1(1)."""
    lead = (A * N - _FLIPS) - (B * N + _FLIPS)
    (tie,) = solve(lead, _FLIPS)
    steps = (
        Step("Each flipped vote leaves A and joins B. The vote is tied when", lead, S.Zero, role="premise"),
        Step("so", _FLIPS, factor(tie), (Eq(lead, 0),)),
    )
    return Result("Flipped votes that tie the national vote", _FLIPS, factor(tie), steps, domain(tie, B < A))


@cache
def even_noise() -> Result:
    """Observation 3.1: the same in a region as in the nation, since the size cancels."""
    share = Symbol("p", positive=True)
    tie = national_votes().formula
    level = factor(solve(Eq(share * A * N, tie), share)[0])
    reason = "Even noise on a share p of the cells flips that share of A's votes. That ties the vote when"
    steps = (
        *national_votes().steps,
        Step(reason, share * A * N, tie, role="premise"),
        Step(
            "The size N cancels, so a region and the nation are both tied at",
            share,
            level,
            (Eq(share * A * N, tie),),
        ),
    )
    return Result("Share of evenly noisy cells that ties any vote", share, level, steps, domain(level, B < A))


@cache
def area_ratio(count: Count, axes: Axes = SQUARE) -> Result:
    """Item 1 of Theorems 2.2 and 2.5."""
    block, region = Mul(*(side for side, _ in axes)), Mul(*(side for _, side in axes))
    if count == "shifting":
        source = counts.shifting_total(axes)
        per_block = source.formula / region
        reason = (
            "By the union bound and the pigeonhole step, some partition has no more touched regions than "
        )
        reason += "the number of blocks times the mean count for one block"
    else:
        source = counts.most_regions_met() if count == "tight" else counts.loose_regions_met()
        per_block = Mul(*(on_axis(source.formula, axis) for axis in axes))
        reason = (
            "By the union bound, the touched regions are at most the blocks times the count for both axes"
        )
    touched = S_c / block * per_block
    ratio = touched * region / S_c
    steps = (
        *source.steps,
        Step(reason, S_r / region, touched, role="premise", relation="<="),
        Step("In terms of areas, that is", S_r / S_c, ratio, (S_r / region <= touched,), relation="<="),
    )
    title = _title("Most touched area per noisy cell", count, axes)
    return Result(title, _RATIO, ratio, steps, domain(ratio))


@cache
def safe_area(count: Count, axes: Axes = SQUARE) -> Result:
    """Item 2 of Theorems 2.2 and 2.5."""
    ratio = area_ratio(count, axes)
    area = N / 2 / ratio.formula
    symbol = Symbol("S_safe")
    steps = (
        Step(
            "A wins every clean region, and so wins if less than half the nation is touched. Let",
            symbol,
            area,
            role="definition",
        ),
        Step(
            "Below that area of noise, the touched area is at most",
            ratio.formula * S_c,
            N / 2,
            (S_c < symbol,),
            relation="<",
        ),
    )
    title = _title("Noise area below which A wins, if it wins every clean region", count, axes)
    return Result(title, symbol, area, (*ratio.steps, *steps), domain(area))


@cache
def regional_votes(count: Count, axes: Axes = SQUARE) -> Result:
    """Corollaries 2.4 and 2.7, with the premise that they need."""
    area = safe_area(count, axes)
    votes = A * area.formula
    steps = (
        *area.steps,
        Step(
            "Suppose that the noise area holds at least A's national share of the votes",
            _FLIPS,
            A * S_c,
            role="premise",
            relation=">=",
        ),
        Step(
            "Noise that overturns A has at least the safe area, so",
            A * S_c,
            votes,
            (S_c >= area.symbol,),
            relation=">=",
        ),
    )
    title = _title("Flipped votes below which A wins, if the noise area has A's national share", count, axes)
    share = Ge(_FLIPS, A * S_c)
    return Result(title, Symbol("F_safe"), votes, steps, domain(votes, share), provided=(share,))


@cache
def crossover(count: Count, axes: Axes = SQUARE) -> Result:
    """The margin below which the regional bound on flipped votes exceeds the national one."""
    kappa = _RATIO
    formulas: list[Expr] = [
        x.formula for x in (area_ratio(count, axes), regional_votes(count, axes), national_votes())
    ]
    ratio, regional, national = (formula.xreplace(two_shares()) for formula in formulas)
    regional, national = regional * ratio / kappa, factor(national)
    (margin,) = solve(Eq(regional, national), d)
    symbol, formula = Symbol("d_max"), margin.xreplace({kappa: ratio})
    steps = (
        *regional_votes(count, axes).steps,
        Step("Write", kappa, ratio, role="definition"),
        *(
            Step("With two candidates, the shares are", *share, role="definition")
            for share in two_shares().items()
        ),
        Step(
            "The regional bound then exceeds the national one by",
            regional - national,
            factor(regional - national),
        ),
        Step("That is positive if the margin is below", symbol, margin, role="definition"),
        Step("", margin, formula),
    )
    title = _title("Margin below which the regional bound on flipped votes beats the national", count, axes)
    return Result(title, symbol, formula, steps, domain(formula))


def votes_at(count: Count | None, margin: Expr, block: int = 1, region: int = 1) -> Expr:
    """A cell of the paper's tables, unrounded: a regional bound, or the national one, for N = 10000."""
    formula: Expr = (regional_votes(count) if count else national_votes()).formula
    return formula.xreplace(two_shares()).subs({N: _CELLS, d: margin, n: block, r: region})


Column = tuple[Count | None, int, int]
TABLE_1: dict[str, Column] = {
    "n/r = 1": ("fixed", 1, 1),
    "n/r = 2": ("fixed", 2, 1),
    "national": (None, 1, 1),
}
TABLE_2: dict[str, Column] = {
    "n = r = 3, Cor. 2.4": ("fixed", 3, 3),
    "n = r = 3, Cor. 2.7": ("shifting", 3, 3),
    "n = 4, r = 2, Cor. 2.4": ("fixed", 4, 2),
    "n = 4, r = 2, Cor. 2.7": ("shifting", 4, 2),
}


def table_1() -> Result:
    """The paper's Table 1."""
    return _table("Table 1: regional and national bounds", TABLE_1, (5, 10, 20))


def table_2() -> Result:
    """The paper's Table 2."""
    return _table("Table 2: bounds without and with shifting", TABLE_2, (5, 10, 15, 20))


def _table(title: str, columns: dict[str, Column], percents: tuple[int, ...]) -> Result:
    def cell(percent: int, count: Count | None, block: int, region: int) -> Integer:
        return floor(votes_at(count, Rational(percent, 100), block, region) + S.Half)

    rows = tuple((f"{p}%", *(cell(p, *column) for column in columns.values())) for p in percents)
    table = Table(("margin", *columns), rows, ((N, Integer(_CELLS)),))
    return Result(f"{title}, in flipped votes, if the noise area has A's national share", None, table)
