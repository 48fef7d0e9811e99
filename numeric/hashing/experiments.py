"""The paper's experiments on single weights and on moments, run on real geometry."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workings.derivations.hashing import weights
from workings.derivations.hashing.premises import BASIS, s1, s2
from workings.numeric import numeric_form
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.laws import false_normal, true_normal, weights_of
from workings.numeric.hashing.scores import Hypotheses, disc_weights
from workings.numeric.hashing.setting import Setting
from workings.numeric.hashing.trials import (
    FITTED_POINTS,
    Measured,
    Run,
    histogram,
    mean_and_variance,
    powers,
    share,
)

Row = dict[str, str | float | Measured]

TRUE_SIZES = (1, 5, 10, 20)  # m − 3 in the paper's table, where n = m
FALSE_SIZES = ((1, 1), (1, 5), (1, 10), (1, 20), (5, 1), (10, 1), (20, 1))  # m − 3 and n − 3
_BINS = 16


@dataclass(frozen=True)
class Outcome:
    """An experiment's table, in which every row has the same columns, and what to read from it."""

    title: str
    rows: list[Row]
    trials: int
    note: str


def spread_histogram(setting: Setting, run: Run) -> Outcome:
    """σe over the models, their stable bases and their other points, beside the fitted prior."""
    run, trials = run.sized(100_000)
    prior = numeric_form(weights.prior_law(), setting.values)
    edges = np.geomspace(float(setting.values[s1]), float(setting.values[s2]), _BINS + 1)

    def summary(hypotheses: Hypotheses, _: np.random.Generator) -> Array:
        return histogram(hypotheses.spreads[:, 0], edges)  # one disc a trial, so that they are independent

    counts = run.tally(
        summary, replace(setting, m=setting.m if run.model is not None else FITTED_POINTS, n=4), False
    )
    gap = np.abs(np.cumsum(counts)[:-1] / trials - prior.cdf(edges)).max()
    note = (
        f"The fitted and the simulated distribution functions differ by up to {gap:.3f}. "
        f"A share {counts[-1] / trials:.2g} of the values lies above s2."
    )
    return Outcome("The density of σe", _densities(counts, edges, prior.sf(edges)), trials, note)


def weight_histograms(setting: Setting, run: Run) -> Outcome:
    """The weight in one disc: of its own model point, and of one clutter point."""
    run, trials = run.sized(200_000)
    single = replace(setting, m=BASIS + 1, n=BASIS + 1)
    laws = weights_of(single)
    top = laws.true.support()[1]
    edges = np.geomspace(top * 1e-4, top, _BINS + 1)

    def summary(hidden: float, hypotheses: Hypotheses, rng: np.random.Generator) -> Array:
        offsets = hypotheses.points[:, 0] - (hypotheses.coordinates @ hypotheses.basis)[:, 0]
        found = disc_weights(np.hypot(*offsets.T), hypotheses.spreads[:, 0], setting.cutoff)
        return histogram(found * (rng.random(len(found)) >= hidden), edges)

    rows: list[Row] = []
    for index, (name, law, hidden) in enumerate(
        (("true", laws.true, setting.occlusion), ("false", laws.false, 0))
    ):
        clear = replace(setting, n=BASIS + 1, occlusion=0.0)
        counts = run.part(index, 2).tally(partial(summary, hidden), clear, name == "true")
        rows += [{"hypothesis": name, **row} for row in _densities(counts, edges, law.sf(edges))]
    note = "Small weights come from wide discs, which the fitted prior makes too common."
    return Outcome("The density of one point's weight", rows, trials, note)


def _densities(counts: Array, edges: Array, tails: Array) -> list[Row]:
    return [
        {
            "from": low,
            "to": high,
            "predicted": mass / (high - low),
            "simulated": share(count, counts.sum()).times(1 / (high - low)),
        }
        for low, high, mass, count in zip(edges[:-1], edges[1:], -np.diff(tails), counts[1:-1], strict=True)
    ]


def moment_table(setting: Setting, run: Run) -> Outcome:
    """The paper's table: the mean and variance of the total weight, without occlusion."""
    run, trials = run.sized(200_000)
    sizes = _true_sizes(run)
    cases = [(True, size, size) for size in sizes] + [(False, *two) for two in FALSE_SIZES if two[0] in sizes]
    rows: list[Row] = []
    for index, (present, discs, others) in enumerate(cases):
        case = replace(setting, m=discs + BASIS, n=others + BASIS, occlusion=0.0)
        predicted = (true_normal if present else false_normal)(case)
        sums = run.part(index, len(cases)).tally(lambda each, _: powers(each.weight()), case, present)
        mean, variance = mean_and_variance(sums)
        rows.append(
            {
                "hypothesis": "true" if present else "false",
                "m-3": discs,
                "n-3": others,
                "predicted mean": predicted.mean,
                "mean": mean,
                "predicted variance": predicted.variance,
                "variance": variance,
            }
        )
    note = "A true hypothesis's weight varies more than predicted, because its discs share a basis."
    return Outcome("Moments of the total weight", rows, trials, note)


def variance_sources(setting: Setting, run: Run) -> Outcome:
    """The variance of a true hypothesis's weight, as its discs come to share the basis's shape and noise."""
    run, trials = run.sized(40_000)
    sizes = _true_sizes(run)

    def summary(hypotheses: Hypotheses, rng: np.random.Generator) -> Array:
        spreads = hypotheses.spreads
        real = hypotheses.points - hypotheses.coordinates @ hypotheses.basis
        shared = disc_weights(np.linalg.norm(real, axis=-1), spreads, setting.cutoff)
        # Residuals are shuffled in units of σe, and weights as they are, each disc among the trials.
        standard = rng.permuted(np.linalg.norm(real, axis=-1) / spreads, axis=0)
        shaped = disc_weights(standard * spreads, spreads, setting.cutoff)
        return powers(np.stack([rng.permuted(shaped, axis=0), shaped, shared]).sum(axis=-1))

    rows: list[Row] = []
    for index, discs in enumerate(sizes):
        case = replace(setting, m=discs + BASIS, n=discs + BASIS, occlusion=0.0)
        sums = run.part(index, len(sizes)).tally(summary, case, True)
        apart, shaped, shared = (mean_and_variance(each)[1] for each in sums)
        predicted = true_normal(case).variance
        rows.append(
            {
                "m-3": discs,
                "predicted": predicted,
                "independent": apart,
                "shared shape": shaped,
                "and noise": shared,
            }
        )
    note = f"At m − 3 = {discs} the variance is {shared.value / predicted:.1f} times the predicted one."
    if discs > 1:
        part = (shaped.value - apart.value) / (shared.value - apart.value)
        note += (
            f" Of the excess over independent discs, {part:.0%} comes from the basis's shape, which widens "
            f"or narrows all discs together, and {1 - part:.0%} from its noise, which shifts them together."
        )
    return Outcome("Where the variance of a true hypothesis's weight comes from", rows, trials, note)


def _true_sizes(run: Run) -> list[int]:
    """The paper's values of m − 3. Those that a user's model cannot fill give way to its own."""
    most = TRUE_SIZES[-1] if run.model is None else max(len(np.asarray(run.model)) - BASIS, 1)
    return sorted({min(size, most) for size in TRUE_SIZES})
