"""What the paper says that cannot be checked, and why."""

from functools import partial

from workings.verify import uncheckable
from workings.verify.hashing.reading import Claims

_STATEMENTS = {
    "figures": (
        "The plotted curves and histograms",
        "Sections 7, 8.2, 10 and 11",
        "the figures are not in the source. The commands simulate and roc draw each anew",
    ),
    "table.empirical": (
        "The table's empirical means and variances",
        "Section 9, table",
        "they depend on the law of the poses, which is not given. The experiment 'table' runs our reading",
    ),
    "prior.repeats": ("Ten repeats of the histogram were similar", "Section 7", "their data are not given"),
    "cost.with-noise": (
        "The whole method takes O(m⁴ + n⁴)",
        "Sections 3 and 4",
        "this needs a bound on the entries that one look-up meets. "
        "None is given, and with noise they grow with the table",
    ),
    "image-basis-rate": (
        "An image basis gives a false positive with the chance 1 − (1 − b)^(6·C(m, 3))",
        "Section 5",
        "the count is right, but hypotheses that share an image basis are taken as "
        "independent, with no error stated",
    ),
    "roc.uniform-at-500": (
        "The uniform model performs well at n − 3 = 500 without occlusion, and degrades quickly with it",
        "Section 10",
        "its formulas are cited and not given. "
        "In our reading of that model, false alarms are almost certain there",
    ),
    "experiment.algorithm": (
        "The tested algorithm takes the distance between an image point and any other",
        "Section 11",
        "it is read as the distance from the projected model point. "
        "It keeps the nearest point, and the analysis all",
    ),
    "experiment.thresholds": (
        "The thresholds run from 0 to E(v)",
        "Section 11",
        "the figures are missing. The mean of the total, and not of one point, is probably meant",
    ),
    "experiment.detection": (
        "The predicted detection rate is slightly below the empirical one",
        "Section 11",
        "the figure is missing. In the experiment 'rates' that is so at high thresholds, and not at low ones",
    ),
    "outlook": (
        "The illustrative percentages, the history, and the forecast for a fused system",
        "Sections 1 and 12",
        "they make no claim that a computation could settle",
    ),
}

CLAIMS: Claims = {
    name: partial(uncheckable, reason, title=title, source=source)
    for name, (title, source, reason) in _STATEMENTS.items()
}
