import numpy as np
import pytest

from workings.numeric import hashing
from workings.numeric.hashing import Run, Setting


def simulated(setting, levels, trials, present):
    def above(hypotheses, _):
        return (hypotheses.weight()[:, None] > levels).sum(axis=0)

    return Run(trials, executor=1).tally(above, setting, present) / trials


def test_the_threshold_quotes_real_geometry_and_names_the_papers_model():
    found = hashing.threshold(Setting(), 1e-2)
    assert (found.detection.value, found.independent.detection.value) == pytest.approx(
        (0.69, 0.80), abs=0.015
    )


@pytest.mark.parametrize(
    "setting",
    [
        Setting(m=6, n=5, sigma=9, occlusion=0.5),  # overlapping discs, and fewer points than discs
        Setting(m=6, n=400, size=300, cutoff=1, outliers=0.4),  # a crowd
    ],
)
def test_the_curve_is_that_of_plain_simulation(setting):
    *_, levels, false, true = zip(*hashing.roc(setting, rates=(0.1, 0.01)), strict=True)
    assert simulated(setting, levels, 30_000, False) == pytest.approx(false, rel=0.2)
    assert simulated(setting, levels, 6000, True) == pytest.approx(true, abs=0.03)


def test_a_far_tail_is_that_of_one_point_in_one_disc():
    # With one disc and one point, the likelihood ratio of a weight v is v times the image's area.
    setting = Setting(m=4, n=4, sigma=1e-4, occlusion=0)
    true, level = hashing.real_true_total(setting), 2e6
    expected = (true.masses / (true.totals + 1e-300) * (true.totals > level)).sum() / setting.size**2
    assert expected < 1e-12
    assert hashing.real_false_total(setting).sf(level).value / expected == pytest.approx(1, abs=0.06)


def test_without_clutter_a_disc_holds_only_its_own_point():
    alone = hashing.real_true_total(Setting(m=4, n=900, occlusion=0.4), clutter=False)
    assert alone.sf(0).value == pytest.approx(0.6 * (1 - np.exp(-2)), abs=0.012)


def test_a_tail_beyond_the_sample_has_only_an_upper_end():
    lower, _, upper = hashing.real_true_total(Setting()).sf(1.0)
    assert lower == 0 < upper < 0.003
