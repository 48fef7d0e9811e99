"""Importing CLAIMS makes each claim a test. The tests here pin what the verdicts alone would not."""

from dataclasses import replace
from pathlib import Path

import pytest

from workings.derivations.voting import RESULTS
from workings.typeset.audit_page import audit_page
from workings.typeset.verdicts import digest
from workings.verify import check, hashing, steps_of
from workings.verify.voting import CLAIMS, examples, grids
from workings.verify.voting.recount import Attack

# The witness, and the two sides there.
ERRATA = {
    "fixed.corollary": ("n=4 r=5 A=13/25 N=100", "4", "104/25"),
    "fixed.smaller-regions": ("n=4 r=3", "16/81", "1/4"),
    "shifting.total-in-proof": ("n=1 r=2", "0", "4"),
    "table-2.gain": ("d=1/10", "1155/4", "605/2"),
    "table-2.margins": ("d=1/20 r=3", "1/20", "1/9"),
    "abstract": ("N=10000 d=1/5 n=3 r=3", "750", "1000"),
    "salt-and-pepper.reversal": ("A=1/2 B=1/3 p=1", "1", "1/12"),
    "leftover.limit": ("n=3 OM=7 N_n=56 S_c=0", "1", "1"),
    "partial-noise.corollaries": ("A=3/5 S_c=50", "24", "1125/32"),
    "relaxed.fixed-corollary": ("n=4 r=4 A=17/24", "4", "17/4"),
    "flag.confirms": ("W=12 K=18", "12", "18"),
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


def test_the_corollary_fails_with_shifting_and_with_three_candidates_too(finding_of):
    sides = [(f.witness.left, f.witness.right) for f in finding_of("voting.fixed.corollary").recurrences]
    assert sides == [("3", "25/8"), ("3", "96/25")]


def test_no_accidental_edit_is_given_as_the_cause_of_a_restated_claim(finding_of):
    assert finding_of("voting.fixed.smaller-regions").cause is None
    assert finding_of("voting.shifting.total-in-proof").cause is not None


def test_the_whole_audit_fits_in_150_lines_with_the_heaviest_first(finding_of, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    lines = [line.plain for line in digest([finding_of(name) for name in (*hashing.CLAIMS, *CLAIMS)])]
    assert len(lines) <= 150
    headings = [line.partition(" (")[0] for line in lines if line.startswith(("Errata", "Slips", "Small"))]
    assert headings == ["Errata that change a conclusion", "Slips in a formula", "Small errata"]
    assert any("variance has the wrong sign" in line for line in lines)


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
