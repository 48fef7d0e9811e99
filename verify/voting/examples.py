"""Recounted grids, as the examples on which claims are judged."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from random import Random

from workings.verify.voting.recount import (
    Attack,
    Cell,
    block_at,
    fitting_blocks,
    orthomeasure,
    regions_won,
    touched,
)

Point = dict[str, int | Fraction]
Drawn = tuple[Point, tuple[str, ...]]


def defeat(attack: Attack, hypothesis: Callable[[Attack], bool], every_shift: bool = False) -> list[Drawn]:
    """The counts of an attack, if its grid meets the hypothesis and B then takes the regional vote."""
    if not (hypothesis(attack) and attack.overturned(every_shift)):
        return []
    votes = Counter("".join(attack.before))
    shares = {name: Fraction(votes[name], votes.total()) for name in "AB"}
    noise = {"S_c": len(attack.noisy), "F": attack.flips}
    return [({"n": attack.block, "r": attack.region, "N": votes.total(), **shares, **noise}, attack.drawing)]


def single_blocks() -> Iterator[Point]:
    """The total T and the most M of the regions that one block meets over the shifts of a large nation."""
    for n1, r1, (n2, r2) in product(range(1, 7), range(1, 6), ((2, 3), (5, 2))):
        shape = 8 * r1, 8 * r2
        met = touched(block_at((0, 0), (n1, n2), shape), (r1, r2), shape)
        yield {"n1": n1, "r1": r1, "n2": n2, "r2": r2, "T": sum(met), "M": max(met)}


def short_axes() -> Iterator[Point]:
    """The total T over the shifts of an axis of L cells, around which the block may reach."""
    for r, regions in product(range(1, 6), range(1, 4)):
        for n in range(1, r * regions + 1):
            shape = 1, r * regions
            yield {
                "n": n,
                "r": r,
                "L": shape[1],
                "T": sum(touched(block_at((0, 0), (1, n), shape), (1, r), shape)),
            }


def placements(choose: Callable[[list[int]], int]) -> Iterator[Point]:
    """Random disjoint blocks, with the area S_r that they touch under the shift that `choose` picks."""
    random = Random(0)
    for n, r, tries in product(range(1, 6), range(1, 5), (1, 3, 6)):
        shape = 6 * r, 5 * r
        noisy = set().union(
            *(block_at(corner, (n, n), shape) for corner in _scatter(random, n, shape, tries))
        )
        yield {"n": n, "r": r, "S_c": len(noisy), "S_r": choose(touched(noisy, (r, r), shape)) * r * r}


def uneven_nations(rate: float) -> Iterator[Point]:
    """Bare or wide majorities in the regions, and blocks that flip at `rate`: A keeps W of K regions."""
    random, shape = Random(0), (12, 18)
    for n, r, tries in product(range(1, 5), (2, 3), (1, 2, 4)):
        ballots: dict[Cell, str] = {}
        for corner in product(range(0, shape[0], r), range(0, shape[1], r)):
            cells = sorted(block_at(corner, (r, r), shape))
            against = random.sample(cells, random.choice((0, (r * r - 1) // 2)))
            ballots |= {cell: "B" if cell in against else "A" for cell in cells}
        rows = tuple("".join(ballots[y, x] for x in range(shape[1])) for y in range(shape[0]))
        spared = frozenset(cell for cell in ballots if random.random() >= rate)
        attack = Attack(rows, n, r, _scatter(random, n, shape, tries), spared)
        won = regions_won(attack.after, (r, r))
        yield {"n": n, "r": r, "S_c": len(attack.noisy), "K": won.total(), "W": won["A"]}


def matched_images() -> Iterator[Point]:
    """A training image under blocks of another: W of K regions name the right one, for each matcher."""
    import numpy as np

    from workings.numeric.voting import Eigenfaces, Gabor, Pixels, RegionalMatcher

    random, r, shape = Random(0), 4, (24, 24)
    images = np.random.default_rng(0).random((5, *shape))
    for matcher in (Pixels(), Eigenfaces(2), Gabor()):
        fitted = RegionalMatcher(matcher, 36).fit(images, range(len(images)))
        for n, tries in product((2, 4, 6), (1, 2, 4)):
            cells = [
                cell
                for corner in _scatter(random, n, shape, tries)
                for cell in block_at(corner, (n, n), shape)
            ]
            noisy, under = images[0].copy(), tuple(np.transpose(cells))
            noisy[under] = 9 * images[1][under]
            ballots = fitted.ballots(noisy[None])
            yield {"n": n, "r": r, "S_c": len(cells), "K": ballots.size, "W": int((ballots == 0).sum())}


def sieves() -> Iterator[Drawn]:
    """Noise on all of a torus of side n^2 - 1, but for the holes where x + n*y is a multiple of the side."""
    for n in range(3, 6):
        side = n * n - 1
        rows = tuple("".join("#" if (x + n * y) % side else "." for x in range(side)) for y in range(side))
        # Blocks that overlap count too, so S_c is no less than can be cut out.
        yield _leftover(rows, n, fitting_blocks(rows, n)), rows


def patches(sides: range) -> Iterator[Drawn]:
    """Unions of random rectangles, from which the blocks that start at multiples of n are cut."""
    random, shape = Random(0), (24, 24)
    for n, count in product(sides, (1, 1, 1, 2, 2, 3)):
        boxes = [[(random.randrange(24), random.randint(7, 23)) for _ in shape] for _ in range(count)]
        noisy = set().union(*(block_at((y, x), (tall, wide), shape) for (y, tall), (x, wide) in boxes))
        rows = tuple(
            "".join("#" if (y, x) in noisy else "." for x in range(shape[1])) for y in range(shape[0])
        )
        yield _leftover(rows, n, fitting_blocks(rows, n, step=n)), rows


def _leftover(rows: tuple[str, ...], n: int, blocks: int) -> Point:
    return {"n": n, "OM": orthomeasure(rows), "N_n": "".join(rows).count("#"), "S_c": blocks * n * n}


def _scatter(random: Random, n: int, shape: Cell, tries: int) -> tuple[Cell, ...]:
    corners: list[Cell] = []
    for _ in range(tries):
        corner = random.randrange(shape[0]), random.randrange(shape[1])
        if all(
            block_at(corner, (n, n), shape).isdisjoint(block_at(other, (n, n), shape)) for other in corners
        ):
            corners.append(corner)
    return tuple(corners)
