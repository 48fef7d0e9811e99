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
    "gaussian.density": ("sigma_x=1, sigma_y=1, x=0, y=1", 0.2624021, 0.09653235),
    "gaussian.scaling": ("c=2, sigma_x=1, sigma_y=1, x=0, y=0", 0.1591549, 0.03978874),
    "occlusion": ("c=0, sigma_e=1", 0.0, 6.283185),
    "false-weight.integrand": ("R=1, sigma_e=1/10, v=3", 0.06283185, 0.02094395),
    "model-limit.formula": ("R=1, b=1, r=1, s1=1, s2=2", 3.31831, 3.079577),
    "model-limit.256": ("", 18.0, 17.0),
    "true-weight.mean-value": ("", 0.000326, 0.003257356),
    "true-weight.variance": ("mu1=1, mu2=3", -2, 2),
    "false-weight.mean-pieces": ("R=2, b=3, s1=1, s2=3", 0.03942418, 0.01601231),
    "discs.third-integral": ("R=1, b=1, m=5, s1=1", 1.598306, 0.7991528),
    "true-total.mean": ("E_H=1, m=4", 4, 1),
    "true-total.clutter": ("E_H=1, E_Hbar=1, c=0, m=4, n=5", 1, 2),
    "true-total.independence": ("alpha=0, alpha2=0, beta=0, beta2=0, sigma=1", 0.0, 1.0),
    "table.true-variance-ratio-2": ("", 0.532, 0.5336676),
    "roc.high-threshold": ("", 1.0, 0.0),
    "prediction.direction": ("", 0.5, 0.339),
    "lower-bound.false-alarms": ("", 0.00323, 1e-06),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_known_failure_has_its_two_values(name, finding_of):
    point, *pinned = FAILURES[name]
    finding = finding_of(f"hashing.{name}")
    witness, close = finding.witness, 1e-5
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


def test_the_normal_approximation_fails_in_simulation_and_for_detection_too(finding_of):
    simulated, detection = (f.witness for f in finding_of("hashing.lower-bound.false-alarms").recurrences)
    assert float(simulated.left) == pytest.approx(0.0086, rel=0.25)
    assert (detection.left, detection.right) == ("0.743", "0.719")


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
