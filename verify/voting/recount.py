"""Votes counted cell by cell, as the definitions say, with no formula and none of the fast counting code."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product

Cell = tuple[int, int]


def boxes(rows: Sequence[str], region: Cell, shift: Cell = (0, 0)) -> dict[Cell, Counter[str]]:
    """Each region's ballots."""
    counted: dict[Cell, Counter[str]] = defaultdict(Counter)
    for y, row in enumerate(rows):
        for x, ballot in enumerate(row):
            counted[(y - shift[0]) % len(rows) // region[0], (x - shift[1]) % len(row) // region[1]][
                ballot
            ] += 1
    return counted


def regions_won(rows: Sequence[str], region: Cell, shift: Cell = (0, 0)) -> Counter[str]:
    """How many regions each candidate wins. Ties are counted under "tie"."""
    ranked = ([*box.most_common(2), ("", 0)] for box in boxes(rows, region, shift).values())
    return Counter(first[0] if first[1] > second[1] else "tie" for first, second, *_ in ranked)


def block_at(corner: Cell, block: Cell, shape: Cell) -> set[Cell]:
    """The cells of a block on the torus."""
    return {((corner[0] + y) % shape[0], (corner[1] + x) % shape[1]) for y, x in product(*map(range, block))}


def touched(cells: Iterable[Cell], region: Cell, shape: Cell) -> list[int]:
    """Under each shift, how many regions hold one of the cells."""
    return [
        len({((y - dy) % shape[0] // region[0], (x - dx) % shape[1] // region[1]) for y, x in cells})
        for dy, dx in product(*map(range, region))
    ]


def orthomeasure(rows: Sequence[str]) -> int:
    """The shortest run of "#" along a row or a column of the torus (Definition 3.4)."""
    lines = [*rows, *map("".join, zip(*rows, strict=True))]
    turned = (line[line.find(".") :] + line[: line.find(".")] for line in lines)
    return min(len(list(run)) for line in turned for mark, run in groupby(line) if mark == "#")


def fitting_blocks(rows: Sequence[str], side: int, step: int = 1) -> int:
    """How many blocks, of those that start at multiples of `step`, lie wholly on "#"."""
    shape = len(rows), len(rows[0])
    corners = product(range(0, shape[0], step), range(0, shape[1], step))
    return sum(all(rows[y][x] == "#" for y, x in block_at(corner, (side, side), shape)) for corner in corners)


@dataclass(frozen=True)
class Attack:
    """Ballots, and disjoint square blocks that turn each A under them to B, but for the `spared`."""

    before: tuple[str, ...]
    block: int
    region: int
    corners: tuple[Cell, ...]
    spared: frozenset[Cell] = frozenset()

    @property
    def shape(self) -> Cell:
        """Rows and columns."""
        return len(self.before), len(self.before[0])

    @cached_property
    def noisy(self) -> set[Cell]:
        """The cells under the blocks."""
        cells = set().union(*(block_at(corner, (self.block,) * 2, self.shape) for corner in self.corners))
        if len(cells) < len(self.corners) * self.block**2:
            raise ValueError("the blocks overlap")
        return cells

    @cached_property
    def drawing(self) -> tuple[str, ...]:
        """The ballots, in lower case where the noise strikes: each "a" is a flipped vote."""
        struck = self.noisy - self.spared
        return tuple(
            "".join(ballot.lower() if (y, x) in struck else ballot for x, ballot in enumerate(row))
            for y, row in enumerate(self.before)
        )

    @property
    def flips(self) -> int:
        """How many votes the noise turns."""
        return "".join(self.drawing).count("a")

    @property
    def after(self) -> tuple[str, ...]:
        """The ballots once the noise has struck."""
        return tuple(row.replace("a", "B").upper() for row in self.drawing)

    def shifts(self, every: bool) -> list[Cell]:
        """Every shift, or the unshifted partition alone."""
        offsets = range(self.region if every else 1)
        return list(product(offsets, offsets))

    def a_wins_every_clean_region(self, every_shift: bool = False) -> bool:
        """The hypothesis of Observation 3.3."""
        sides = self.region, self.region
        return all(set(regions_won(self.before, sides, shift)) == {"A"} for shift in self.shifts(every_shift))

    def is_even(self, every_shift: bool = False) -> bool:
        """Assumption 2.3 for regions: each holds exactly the national shares."""
        sides = self.region, self.region
        first, *rest = (
            b for shift in self.shifts(every_shift) for b in boxes(self.before, sides, shift).values()
        )
        return all(box == first for box in rest)

    def overturned(self, every_shift: bool = False) -> bool:
        """Whether B wins a majority of the regions after the noise."""
        tallies = (regions_won(self.after, (self.region,) * 2, shift) for shift in self.shifts(every_shift))
        return all(2 * won["B"] > won.total() for won in tallies)
