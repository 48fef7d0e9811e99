"""Importing CLAIMS makes each claim a test. The tests here pin what the verdicts alone would not."""

from dataclasses import replace
from pathlib import Path

import pytest

from workings.derivations.voting import RESULTS
from workings.typeset.audit_page import audit_page
from workings.verify import check, steps_of
from workings.verify.voting import CLAIMS, examples, grids
from workings.verify.voting.recount import Attack

# The witness, and the two sides there.
ERRATA = {
    "model.clean-regions": ("A=2/3 a=2 r=2", "2", "2"),
    "fixed.half-in-proof": ("K=2 T=1", "1", "1"),
    "fixed.corollary": ("n=4 r=5 A=13/25 N=100", "4", "104/25"),
    "fixed.smaller-regions": ("n=4 r=3", "16/81", "1/4"),
    "shifting.total-in-proof": ("n=1 r=2", "0", "4"),
    "shifting.pigeonhole": ("S_c=1 n=1 r=2", "0", "1"),
    "shifting.corollary": ("n=2 r=3 A=5/9 N=45", "3", "25/8"),
    "table-1.ratio": ("m=4 n=3 r=3", "16/81", "1/4"),
    "table-2.gain": ("d=1/10", "1155/4", "605/2"),
    "table-2.sizes": ("N=10000 r=3", "1", "0"),
    "table-2.margins": ("d=1/20 r=3", "1/20", "1/9"),
    "abstract": ("N=1 d=1/2 n=1 r=1", "3/32", "1/4"),
    "more-robust": ("A=3/5 N=375", "30", "75/2"),
    "candidates.heading": ("k=3", "3", "3"),
    "candidates.regional": ("n=5 r=5 A=12/25 B=11/25", "4", "6"),
    "salt-and-pepper.reversal": ("A=1/2 B=1/3 p=1", "1", "1/12"),
    "leftover.limit": ("n=3 OM=7 N_n=56 S_c=0", "1", "1"),
    "partial-noise.corollaries": ("A=3/5 S_c=50", "24", "1125/32"),
    "relaxed.shifting": ("n=2 r=3 N=81", "8", "81/8"),
    "relaxed.fixed-corollary": ("n=4 r=4 A=17/24", "4", "17/4"),
    "relaxed.shifting-corollary": ("n=2 r=3 A=5/9", "3", "25/8"),
    "flag.confirms": ("W=12 K=18", "12", "18"),
    "faces.region-size": ("", "25", "25"),
    "faces.always-better": ("level=50 K=16", "1", "1"),
}


@pytest.mark.parametrize("name", ERRATA)
def test_an_erratum_fails_for_its_own_reason_and_its_correction_is_proved(name, finding_of):
    finding, (point, left, right) = finding_of(f"voting.{name}"), ERRATA[name]
    assert set(point.split()) <= {f"{symbol}={value}" for symbol, value in finding.witness.point.items()}
    assert (finding.witness.left, finding.witness.right, finding.correction.verdict) == (
        left,
        right,
        "proved",
    )


def test_every_erratum_is_pinned():
    assert {name for name in CLAIMS if CLAIMS[name].correction is not None} == {f"voting.{e}" for e in ERRATA}


def test_the_audit_page_is_current(finding_of):
    page = (Path(__file__).parents[3] / "notes/voting.md").read_text(encoding="utf-8")
    update = "run: python -m workings.typeset.audit_page voting notes/voting.md"
    assert page == audit_page(page, map(finding_of, CLAIMS)), update


def test_every_step_of_the_derivations_is_proved():
    steps = tuple(dict.fromkeys(step for result in RESULTS.values() for step in result.steps))
    finding = check(steps_of(steps), seconds=120)
    assert finding.verdict == "proved", finding.message


def test_a_grid_is_no_counterexample_unless_it_meets_the_hypothesis_and_falls():
    assert examples.defeat(grids.THIN_BLOCK, Attack.is_even)
    assert not examples.defeat(grids.UNEVEN, Attack.is_even)
    assert not examples.defeat(grids.THIN_BLOCK, Attack.is_even, every_shift=True)
    assert not examples.defeat(replace(grids.THIN_BLOCK, corners=((4, 0),), block=1), Attack.is_even)
