"""Sections 7, 10 and 11: what the paper says of its fit, its ROC curves and its predictions."""

from dataclasses import replace
from typing import Unpack

from sympy import Integral, Matrix, Rational

from workings.derivations.hashing.premises import PAPER, PRIOR, alpha, beta, s2, sigma_e
from workings.derivations.hashing.projection import affine_coordinates, spread
from workings.numeric import Bounds, number
from workings.numeric.hashing.curves import roc
from workings.numeric.hashing.laws import (
    false_normal,
    false_total,
    true_normal,
    true_total,
    weights_of,
    with_laws,
)
from workings.numeric.hashing.setting import Setting
from workings.numeric.hashing.trials import FITTED_POINTS
from workings.verify import Claim, Kind, all_of
from workings.verify.claims import About
from workings.verify.hashing.bounded import Comparison, at_most, simulated_share
from workings.verify.hashing.reading import CONCLUSION, SMALL, Claims

_USUAL = Setting()
_ONE = Setting(m=4, n=4, occlusion=0)
_FITTED = Setting(m=FITTED_POINTS, n=4)
_HIGH = 2.0  # a threshold that no total reaches


def _thinner_tail() -> Claim:
    def between() -> tuple[float, float]:
        return 0, number(Integral(PRIOR, (sigma_e, 20, s2)), PAPER)

    return simulated_share(
        lambda each: each.spreads[:, 0] > 20,
        _FITTED,
        8000,
        between,
        title="Fewer σe exceed 20 than the fitted prior says",
        source="Section 7",
        note="The paper claims only a rough fit",
        kind=Kind.REMARK,
    )


def _greatest_spread() -> Claim:
    points = Matrix([[0, 1, -1, 0], [0, 0, Rational(1, 4), 9]])
    first, second, area = affine_coordinates(points)
    return at_most(
        lambda _: (float(PAPER[s2]), number(spread(), PAPER | {alpha: first / area, beta: second / area})),
        title="The paper's two rules allow a σe above 120, which is only the largest in its sample",
        source="Section 7",
        note="The point (0, 9) in the basis (0, 0), (1, 0), (−1, 1/4) keeps both",
        kind=Kind.REMARK,
    )


def _rate_at_most(sides: Comparison, *wording: str, **about: Unpack[About]) -> Claim:
    return at_most(with_laws(sides), *wording, **about)


def _false_alarms(rate: float, **about: Unpack[About]) -> Claim:
    """The true rate at the threshold that the normal approximation gives for `rate` is at most that."""
    return _rate_at_most(
        lambda close: (false_total(_USUAL).sf(false_normal(_USUAL).isf(rate), close), rate),
        "the true rate is {}, and the predicted one {}",
        **about,
    )


def _detection(rate: float, **about: Unpack[About]) -> Claim:
    def sides(close: float) -> tuple[float, Bounds]:
        level = false_normal(_USUAL).isf(rate)
        return true_normal(_USUAL).sf(level), true_total(_USUAL, False).sf(level, close)

    return _rate_at_most(sides, "the predicted rate is {}, and the true one {}", **about)


def _in_the_bulk(predicted_is_lower: bool, **about: Unpack[About]) -> Claim:
    def sides(close: float) -> tuple[Bounds | float, Bounds | float]:
        normal = false_normal(_USUAL)
        predicted, exact = normal.sf(normal.mean), false_total(_USUAL).sf(normal.mean, close)
        return (predicted, exact) if predicted_is_lower else (exact, predicted)

    names = ("predicted", "true") if predicted_is_lower else ("true", "predicted")
    return _rate_at_most(sides, f"the {names[0]} rate is {{}}, and the {names[1]} one {{}}", **about)


def _single_point(most: float, **about: Unpack[About]) -> Claim:
    laws = weights_of(_ONE)
    return _rate_at_most(
        lambda _: (float(laws.false.sf(laws.true.isf(0.78))), most), "Pf is {}, which is above {}", **about
    )


def _crowded(gap: float, **about: Unpack[About]) -> Claim:
    setting, level = replace(_ONE, n=1003), 0.01
    return _rate_at_most(
        lambda _: (true_normal(setting).sf(level), false_normal(setting).sf(level) + gap),
        "Pd is {}, which is above {}",
        **about,
    )


def _against_uniform(setting: Setting, detection: float, **about: Unpack[About]) -> Claim:
    """The Gaussian test's false alarms, against the uniform test's at no less detection."""

    def sides(close: float) -> tuple[Bounds, float]:
        *_, uniform = (p for p in roc(setting, "uniform", clutter=False) if p.detection >= detection)
        level = true_total(setting, False).isf(detection, 0.1).value
        return false_total(setting).sf(level, close), uniform.false_alarm

    return _rate_at_most(sides, "Pf is {} in the Gaussian model, and {} in the uniform one", **about)


def _real_false_alarms(most: float, **about: Unpack[About]) -> Claim:
    return simulated_share(
        with_laws(lambda each: each.weight() > false_normal(_USUAL).isf(1e-4)),
        _USUAL,
        12_000,
        lambda: (0, most),
        **about,
    )


def _high_threshold(most: float, **about: Unpack[About]) -> Claim:
    return _rate_at_most(
        lambda close: (1 - true_total(_USUAL, False).sf(_HIGH, close).value, most),
        "their rate is {}, and not {}",
        **about,
    )


CLAIMS: Claims = {
    "prior.fit": _thinner_tail,
    "prior.greatest": _greatest_spread,
    "roc.high-threshold": lambda: _high_threshold(
        0,
        title="At a high threshold there are no false negatives",
        source="Section 10",
        note="They become certain. False positives are meant",
        kind=Kind.WORDING,
    ).erratum(
        _rate_at_most(
            lambda close: (false_total(_USUAL).sf(_HIGH, close), 0), title="There are no false positives"
        ),
        SMALL,
        "§10: a high threshold ends false positives, not negatives",
    ),
    "roc.low-threshold": lambda: all_of(
        {
            "detection": _rate_at_most(lambda close: (1 - 1e-12, true_total(_USUAL, False).sf(-1e-9, close))),
            "false alarms": _rate_at_most(lambda close: (1 - 1e-12, false_total(_USUAL).sf(-1e-9, close))),
        },
        title="At a low enough threshold, detection and false alarms are both certain",
        source="Section 10",
        note="It must be below 0, as both totals have a point mass there",
    ),
    "roc.one-point": lambda: _single_point(
        0.003,
        title="With one disc and one point, Pf is below 0.003 where Pd = 0.78",
        source="Section 10",
        note="The paper reads it off a plot as 0",
        kind=Kind.REMARK,
    ),
    "roc.thousand-points": lambda: _crowded(
        0.01,
        title="With one disc and 1,000 points, Pd exceeds Pf by less than 0.01 at the threshold 0.01",
        source="Section 10",
        note="In the paper's normal approximation. It says that Pd never exceeds Pf, as a plot would show it",
        kind=Kind.REMARK,
    ),
    "roc.against-uniform": lambda: _against_uniform(
        _USUAL,
        0.5,
        title="At Pd = 0.5, n − 3 = 100 and c = 0.25, the Gaussian model has fewer false positives",
        source="Sections 2, 10 and 12",
        note="Without occlusion the uniform model is the better, as section 10 says. "
        "It is our reading of the model that the paper cites",
        kind=Kind.REMARK,
    ),
    "prediction.in-the-bulk": lambda: _in_the_bulk(
        False,
        title="The predicted false-alarm rate is higher than the true one",
        source="Section 11",
        note="At the mean of the false total, for m − 3 = 10 and n − 3 = 100. "
        "A hundred trials see only that bulk",
    ),
    "prediction.direction": lambda: _in_the_bulk(
        True,
        title="The normal approximation underpredicts false alarms in the bulk",
        source="Section 11",
        note="The last paragraph exchanges under- and overprediction. The one before it has them right",
        kind=Kind.WORDING,
    ).erratum(
        _in_the_bulk(False, title="It overpredicts them, at the mean of the false total"),
        SMALL,
        "§11: under- and overprediction are exchanged",
    ),
    "lower-bound.false-alarms": lambda: _false_alarms(
        1e-6,
        title="The prediction is a reliable lower bound on performance",
        source="Section 11",
        note="Take the false alarms in the paper's own model, at m − 3 = 10 and n − 3 = 100. "
        "The total is skewed, and the central limit theorem does not reach its tail",
        kind=Kind.APPROXIMATION,
    ).erratum(
        _false_alarms(0.11, title="The prediction bounds false alarms at a rate as high as 0.11"),
        CONCLUSION,
        recurs=[
            _real_false_alarms(
                1e-4,
                title="simulated false alarms, at a predicted rate of 10⁻⁴",
                source="Section 11",
            ),
            _detection(1e-4, title="detection at that threshold", source="Section 11"),
        ],
    ),
}
