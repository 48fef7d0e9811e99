"""National and regional voting on a grid of ballots, for one partition or for every shift."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workings.derivations.errors import InputError

Sides = tuple[int, int]
Counts = NDArray[np.integer[Any]]

BLANK = -1
BLANKS = frozenset({"", ".", "-", "?", "na", "n/a", "nan", "none", "null"})
MOST_CANDIDATES = 100
_BAND_CELLS = 2**19  # the shifts are counted in bands of rows that stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Grid:
    """One ballot in each cell: an index into `candidates`, or -1 for a blank."""

    cells: Counts
    candidates: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.cells.ndim != 2 or not self.cells.size:
            raise InputError(f"a grid needs rows and columns, and this one has the shape {self.cells.shape}")
        if not 0 < len(self.candidates) <= MOST_CANDIDATES:
            raise InputError(f"a grid needs 1 to {MOST_CANDIDATES} candidates, not {len(self.candidates)}")

    @classmethod
    def of(cls, ballots: "Grid | Sequence[str] | ArrayLike") -> "Grid":
        """A grid from rows of letters, or from rows of names or numbers. "", "." and NaN are blanks."""
        if isinstance(ballots, Grid):
            return ballots
        if isinstance(ballots, Sequence) and not isinstance(ballots, str):
            ballots = [list(row) if isinstance(row, str) else row for row in ballots]
        try:
            array = np.asarray(ballots)
        except ValueError:
            raise InputError("the rows of a grid must all have the same length") from None
        values = np.unique(array.astype(str) if array.dtype == object else array)
        names = [value for value in values if str(value).casefold() not in BLANKS]
        cells = np.full(array.shape, BLANK, np.int8)
        for code, name in enumerate(names[:MOST_CANDIDATES]):
            cells += (array.astype(values.dtype, copy=False) == name) * np.int8(code - BLANK)
        return cls(cells, tuple(map(str, names)))

    @property
    def shape(self) -> Sides:
        """Rows and columns."""
        return self.cells.shape[0], self.cells.shape[1]


@dataclass(frozen=True)
class Tally:
    """Votes, or regions, for each candidate, out of `total`."""

    counts: dict[str, int]
    total: int

    @property
    def leaders(self) -> tuple[str, ...]:
        """The candidates with the highest count. More than one is a tie."""
        most = max(self.counts.values())
        return tuple(name for name, count in self.counts.items() if count == most)

    @property
    def winner(self) -> str | None:
        """The sole leader, or None for a tie or for no votes."""
        return self.leaders[0] if len(self.leaders) == 1 and any(self.counts.values()) else None

    @property
    def majority(self) -> bool:
        """Whether there is a winner with more than half of the total."""
        return self.winner is not None and 2 * self.counts[self.winner] > self.total


@dataclass(frozen=True, eq=False)
class Election:
    """The result on one partition. `backed[c, y, x]` says whether a region backs candidate c."""

    grid: Grid
    region: Sides
    shift: Sides
    national: Tally
    regional: Tally
    backed: NDArray[np.bool_]

    @property
    def tied_regions(self) -> int:
        """How many regions back nobody."""
        return int(np.count_nonzero(~self.backed.any(axis=0)))


@dataclass(frozen=True, eq=False)
class ShiftedElections:
    """The results on every partition. `won[c, y, x]` regions back candidate c under the shift (y, x)."""

    grid: Grid
    region: Sides
    regions: int
    won: Counts

    def __getitem__(self, shift: Sides) -> Tally:
        return _tally(self.grid, self.won[:, shift[0], shift[1]], self.regions)

    @property
    def winners(self) -> NDArray[np.bool_]:
        """`winners[c, y, x]` says whether candidate c wins under the shift (y, x)."""
        return leading(self.won)

    @property
    def partitions(self) -> Tally:
        """How many partitions each candidate wins. The rest are ties."""
        return _tally(self.grid, self.winners.sum(axis=(1, 2)), self.won[0].size)


def national_vote(grid: Grid) -> Tally:
    """Each candidate's votes, out of those cast."""
    counts = [np.count_nonzero(grid.cells == code) for code in range(len(grid.candidates))]
    return _tally(grid, np.array(counts), int(sum(counts)))


def vote(
    ballots: Grid | Sequence[str] | ArrayLike, region: int | Sides, *, shift: Sides = (0, 0), top: int = 1
) -> Election:
    """Count a grid nationally and by regions of `region` cells, each of which backs its `top` candidates.

    The first region starts at the cell `shift`, and the grid wraps around. Where the region does not
    divide a side, the last one along that side is narrower, and has a vote like any other.
    """
    grid = Grid.of(ballots)
    sides = fitting(region, grid.shape, "region")
    cells = np.roll(grid.cells, (-shift[0], -shift[1]), axis=(0, 1))
    counts = np.stack([region_sums(cells == code, sides) for code in range(len(grid.candidates))])
    backed = leading(counts, top)
    regional = _tally(grid, backed.sum(axis=(1, 2)), backed[0].size)
    return Election(grid, sides, shift, national_vote(grid), regional, backed)


def vote_all_shifts(
    ballots: Grid | Sequence[str] | ArrayLike, region: int | Sides, *, top: int = 1
) -> ShiftedElections:
    """What `vote` gives for every distinct shift, at about the cost of a few."""
    grid = Grid.of(ballots)
    (rows, columns), (height, width) = grid.shape, fitting(region, grid.shape, "region")
    padded = np.pad(grid.cells, ((0, height - 1), (0, width - 1)), mode="wrap")
    won = np.zeros((len(grid.candidates), height, width), np.int64)
    band = max(1, _BAND_CELLS // (columns * height))
    # Each window of the padded grid is a region of exactly one shift: its corner modulo the region.
    for y, down, tall in _runs(rows, height, band):
        for x, across, wide in _runs(columns, width, columns):
            cells = padded[y : y + down * height + tall - 1, x : x + across * width + wide - 1]
            counts = [_window_sums(cells == code, tall, wide) for code in range(len(won))]
            backed = leading(counts, top).view(np.uint8).reshape(len(won), down, height, across * width)
            by_column = backed.sum(axis=1, dtype=np.min_scalar_type(down))
            won += by_column.reshape(len(won), height, across, width).sum(axis=2, dtype=np.int64)
    distinct = won[:, : 1 if height == rows else None, : 1 if width == columns else None]
    return ShiftedElections(grid, (height, width), -(-rows // height) * -(-columns // width), distinct)


def leading(counts: Sequence[NDArray[Any]] | NDArray[Any], top: int = 1) -> NDArray[np.bool_]:
    """Who is surely among the `top`, along the first axis. A tie for last place backs none of them."""
    if top < 1:
        raise InputError(f"a region must back at least 1 candidate, not {top}")
    best = [np.zeros_like(counts[0])] * (min(top, len(counts)) + 1)
    for seen, count in enumerate(counts):
        for place in range(min(seen, len(best) - 1)):
            best[place], count = np.maximum(best[place], count), np.minimum(best[place], count)
        last = min(seen, len(best) - 1)
        best[last] = np.maximum(best[last], count) if last < seen else count
    return np.stack([count > best[-1] for count in counts])


def region_sums(values: NDArray[np.bool_], region: Sides) -> Counts:
    """How many cells are marked in each region of the last two axes."""
    *stack, rows, columns = values.shape
    if rows % region[0]:
        values = np.pad(values, [(0, 0)] * len(stack) + [(0, -rows % region[0]), (0, 0)])
    strips = values.reshape(*stack, -1, region[0], columns).sum(axis=-2, dtype=np.int32)
    return np.add.reduceat(strips, range(0, columns, region[1]), axis=-1)


def sides_of(size: int | Sides, what: str) -> Sides:
    """The rows and columns of a block, a region or a grid. One number gives a square."""
    sides = np.asarray(size)
    if sides.shape not in ((), (2,)) or sides.dtype.kind not in "iu" or sides.min() < 1:
        raise InputError(f"the sides of a {what} are one or two whole numbers from 1, not {size}")
    return int(sides.flat[0]), int(sides.flat[-1])


def fitting(size: int | Sides, shape: Sides, what: str) -> Sides:
    """The sides of a block or a region, which must fit in a grid of this shape."""
    height, width = sides_of(size, what)
    if height > shape[0] or width > shape[1]:
        raise InputError(f"a {what} of {height}x{width} does not fit in a grid of {shape[0]}x{shape[1]}")
    return height, width


def _tally(grid: Grid, counts: Counts, total: int) -> Tally:
    return Tally(dict(zip(grid.candidates, counts.tolist(), strict=True)), total)


def _runs(length: int, side: int, most: int) -> Iterator[tuple[int, int, int]]:
    """(first cell, number of regions, their side) for runs of equal regions along an axis."""
    whole, rest = divmod(length, side)
    for first in range(0, whole, most):
        yield first * side, min(most, whole - first), side
    if rest:
        yield whole * side, 1, rest


def _window_sums(marks: NDArray[np.bool_], height: int, width: int) -> Counts:
    return _sliding_sums(_sliding_sums(marks.view(np.uint8), height, 1).T, width, height).T


def _sliding_sums(values: Counts, length: int, largest: int) -> Counts:
    """Sums of `length` successive rows, by doubling, in the narrowest type that holds them."""
    sums, span = values, 1
    for bit in f"{length:b}"[1:]:
        sums = np.add(sums[:-span], sums[span:], dtype=np.min_scalar_type(2 * span * largest))
        span *= 2
        if bit == "1":
            sums = np.add(sums[:-1], values[span:], dtype=np.min_scalar_type((span + 1) * largest))
            span += 1
    return sums
