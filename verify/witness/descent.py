"""From the points at which an inequality came nearest to failing, downhill toward a failure."""

from collections.abc import Callable, Iterable

from flint import arb, ctx, fmpq

from workings.derivations.formulas.balls import ONE, ball
from workings.verify.goal import Outcome, Point, Trial
from workings.verify.witness.points import Domain

_STARTS = 6
_MOVES = 120


def slack(trial: Trial) -> float | None:
    """By what share of its sides' size an inequality holds, from 0 to 1. None if they are level."""
    sides = (trial.left, trial.right)
    if trial.outcome != Outcome.HOLDS or trial.blur or not all(isinstance(x, fmpq | arb) for x in sides):
        return None
    with ctx.workprec(trial.bits):
        left, right = map(ball, sides)
        # Beside a zero, that share is always 1.
        share = float(abs(left - right) / (abs(left) + abs(right) + (0 in sides)))
    return share if 0 < share <= 1 else None


def descended(trials: Iterable[Trial], domain: Domain, attempt: Callable[[Point], Trial]) -> Trial | None:
    """A failure found by a compass search from each of a few promising points that lie apart."""
    rational = (t for t in trials if slack(t) and all(isinstance(x, fmpq) for x in t.point.values()))
    starts: list[Trial] = []
    for trial in sorted(rational, key=lambda t: slack(t) or 1):
        if len(starts) < _STARTS and not any(_near(trial.point, start.point) for start in starts):
            starts.append(trial)
    return next(filter(None, (_downhill(start, domain, attempt) for start in starts)), None)


def _near(a: Point, b: Point) -> bool:
    """All that is far out counts as one place, since many inequalities tighten there and yet hold."""
    return all(abs(a[s] - b[s]) < fmpq(1, 2) or min(abs(a[s]), abs(b[s])) > 1000 for s in a)


def _downhill(best: Trial, domain: Domain, attempt: Callable[[Point], Trial]) -> Trial | None:
    symbols = list(best.point)
    steps = {s: ONE if s.is_integer else min(abs(x) or ONE, ONE) / 8 for s, x in best.point.items()}
    for move in range(_MOVES):
        moved = symbols[move % len(symbols)]
        point = domain.beside({**best.point, moved: best.point[moved] + steps[moved]})
        trial = attempt(point) if point else best
        if trial.outcome == Outcome.FAILS:
            return trial
        if (slack(trial) or 2) < (slack(best) or 2) and all(
            isinstance(x, fmpq) for x in trial.point.values()
        ):
            best = trial
            steps[moved] *= 2
        else:
            steps[moved] /= -1 if moved.is_integer and abs(steps[moved]) == 1 else -2
    return None
