"""Formulas that the audit does not list, and that theses made with version 0.1 call for by name."""

from functools import partial

from workings.derivations import Catalog
from workings.derivations.hashing import weights
from workings.verify import Claim, claim, printed_number
from workings.verify.hashing.densities import mass_of
from workings.verify.hashing.reading import quotes
from workings.verify.hashing.table import printed_ratio

FORMER: Catalog[Claim] = Catalog()

FORMER.add("hashing.table.true-mean-ratio-1")(partial(printed_ratio, "true", "mean", 0, "0.877"))
FORMER.add("hashing.table.true-variance-ratio-4")(partial(printed_ratio, "true", "variance", 3, "0.192"))
FORMER.add("hashing.table.false-mean-ratio-7")(partial(printed_ratio, "false", "mean", 6, "1.851"))


@FORMER.add("hashing.gaussian.factors")
def _factors() -> Claim:
    x, y = "exp(-x^2/(2*sigma_x^2))", "exp(-y^2/(2*sigma_y^2))"
    return claim(
        f"{x}/(sqrt(2*pi)*sigma_x)*{y}/(sqrt(2*pi)*sigma_y) = {x}*{y}/(2*pi*sigma_x*sigma_y)",
        "sigma_x, sigma_y > 0",
        title="The error's density is a product of two normal densities",
    )


@FORMER.add("hashing.false-negatives")
def _all_missed() -> Claim:
    return printed_number(
        "2.1e-9", "exp(-20)", title="The chance that ten points all fall beyond the cut-off"
    )


@FORMER.add("hashing.true-weight.mass")
def _mass() -> Claim:
    return quotes("1.0000", mass_of(weights.true_weight()), title="With the prior normalised, the mass is 1")
