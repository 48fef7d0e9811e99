"""Importing CLAIMS makes each claim a test. These pin the failures, so that none fails for another reason."""

from pathlib import Path

import pytest

from workings.numeric import Bounds, number
from workings.numeric.hashing import Setting
from workings.typeset.audit_page import audit_page
from workings.verify.claims import Settings
from workings.verify.evidence import judge
from workings.verify.hashing import CLAIMS
from workings.verify.hashing.bounded import at_most, simulated_share

# A witness, and the printed and the derived value there.
FAILURES = {
    "hash-region": ("", 0.0, -15.0),
    "gaussian.density": ("sigma_x=1, sigma_y=1, x=0, y=1", 0.2624021, 0.09653235),
    "gaussian.scaling": ("c=2, sigma_x=1, sigma_y=1, x=0, y=0", 0.1591549, 0.03978874),
    "false-negatives": ("", 0.135, 2.061154e-09),
    "least-spread.value": ("", 2.875, 2.886751),
    "true-weight.narrow-prior": ("b=1, c=0, s1=1, s2=2, v=9/232", 8.044751, 6.283185),
    "true-weight.mass": ("", 1.0, 1.0079494),
    "occlusion": ("c=0, sigma_e=1", 0.0, 6.283185),
    "false-weight.integrand": ("R=1, sigma_e=1/10, v=3", 0.06283185, 0.02094395),
    "discs.conditional": ("", 1.0, 0.1750102),
    "discs.always-hit": ("", 1.0, 0.6408613),
    "model-limit.formula": ("R=1, b=1, r=1, s1=1, s2=2", 3.31831, 3.079577),
    "model-limit.256": ("", 18.0, 17.0),
    "true-weight.mean-value": ("", 0.000326, 0.003257356),
    "true-weight.variance": ("b=1, c=0, s1=1, s2=2", -0.001112704, 0.001112704),
    "false-weight.mean-pieces": ("R=2, b=3, s1=1, s2=3", 0.03942418, 0.01601231),
    "false-weight.variance": ("R=2, b=2, s1=1, s2=2", -0.0006939396, 0.0006939396),
    "discs.third-integral": ("R=1, b=1, m=5, s1=1", 1.598306, 0.7991528),
    "discs.variance": ("R=2, b=2, m=4, s1=1, s2=2", -0.0006939396, 0.0006939396),
    "true-total.mean": ("E_H=1, m=4", 4, 1),
    "true-total.variance": ("m=4, sigma_H=1", 4, 1),
    "true-total.clutter": ("E_H=1, E_Hbar=1, c=0, m=4, n=5", 1, 2),
    "true-total.independence": ("alpha=0, alpha2=0, beta=0, beta2=0, sigma=1", 0.0, 1.0),
    "table.true-mean-ratio-1": ("", 0.876, 0.8766703),
    "table.true-variance-ratio-2": ("", 0.532, 0.5336676),
    "table.true-variance-ratio-4": ("", 0.191, 0.1915064),
    "table.false-mean-ratio-7": ("", 1.852, 1.851406),
    "prior.fit": ("", 0.045, 0.1),
    "prior.greatest": ("", 218.0, 120.0),
    "roc.high-threshold": ("", 1.0, 0.0),
    "roc.one-point": ("", 0.00287, 0.0),
    "roc.thousand-points": ("", 0.0394, 0.0343),
    "roc.against-uniform": ("", 0.00403, 4.26e-09),
    "prediction.direction": ("", 0.5, 0.339),
    "lower-bound.false-alarms": ("", 0.00323, 1e-06),
    "lower-bound.simulated": ("", 0.0086, 0.0001),
    "lower-bound.detection": ("", 0.743, 0.719),
}
SIMULATED = {"prior.fit", "lower-bound.simulated"}


@pytest.mark.parametrize("name", FAILURES)
def test_a_known_failure_has_its_two_values(name, finding_of):
    point, *pinned = FAILURES[name]
    finding = finding_of(f"hashing.{name}")
    witness, close = finding.witness, 0.25 if name in SIMULATED else 1e-5
    seen = [
        float(side.removesuffix("%")) / (100 if "%" in side else 1) for side in (witness.left, witness.right)
    ]
    if point:
        sides = finding.printed, finding.derived
        assert seen == pytest.approx([number(side, witness.point) for side in sides], rel=close, abs=0)
        seen = [number(side, [point]) for side in sides]
    assert seen == pytest.approx(pinned, rel=close, abs=0)


def test_every_failure_is_pinned(finding_of):
    assert {name.removeprefix("hashing.") for name in CLAIMS if finding_of(name).verdict == "refuted"} == {
        *FAILURES
    }


def test_the_printed_formulas_are_proved_and_not_only_tested(finding_of):
    names = (
        "true-weight.density",
        "false-weight.density",
        "true-weight.mean-pieces",
        "table.ratios",
        "radius",
    )
    assert {finding_of(f"hashing.{name}").verdict for name in names} == {"proved"}


def test_the_audit_page_is_current(finding_of):
    page = (Path(__file__).parents[3] / "notes" / "hashing.md").read_text(encoding="utf-8")
    assert page == audit_page(page, map(finding_of, CLAIMS)), (
        "run: python -m workings.typeset.audit_page hashing notes/hashing.md"
    )


@pytest.mark.parametrize(("limit", "verdict"), [(0.5, "refuted"), (2, "undecided"), (3, "tested")])
def test_bounds_settle_a_comparison_only_when_they_are_apart(limit, verdict):
    claim = at_most(lambda _: (Bounds(1, 2, 3), limit))
    assert judge(claim.question.examine(Settings())).verdict == verdict


@pytest.mark.parametrize(
    ("between", "verdict"), [((0, 0.2), "refuted"), ((0.5, 1), "undecided"), ((0.3, 0.7), "tested")]
)
def test_a_simulated_share_needs_its_whole_interval(between, verdict):
    claim = simulated_share(lambda each: each.points[:, 0, 0] < 250, Setting(m=4, n=4), 1000, lambda: between)
    assert judge(claim.question.examine(Settings())).verdict == verdict
