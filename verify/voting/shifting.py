"""Theorem 2.5, each step of its proof, and its corollary (section 2.3)."""

from collections import Counter
from functools import partial

from sympy import Eq, Symbol

from workings.derivations.voting.counts import shifts_by_parts
from workings.derivations.voting.premises import N, n, n1, n2, r, r1, r2
from workings.verify import Claim, all_of, claim, equal, for_all, on_examples, uncheckable
from workings.verify.voting import examples
from workings.verify.voting.catalog import BEYOND, CLAIMS, SLIP, derived
from workings.verify.voting.printed import (
    FIXED_RATIO,
    KEPT,
    NATION,
    SHIFTING_AREA,
    SHIFTING_RATIO,
    SIDES,
)
from workings.verify.voting.recount import block_at, touched
from workings.verify.voting.theorems import keeps_most_regions

_PROOF = "Proof of Theorem 2.5"
_TOTAL = "(n + r - 1)^2"
_CASES = {4: "(n - 1)^2", 2: "2*(n - 1) + 2*(n - 1)*(r - n)", 1: "(r - n + 1)^2"}


@CLAIMS.add("voting.ceiling-sum")
def _ceiling_sum() -> Claim:
    return claim(
        "Sum(ceiling((n - i)/r), (i, 0, r - 1)) = n",
        assume=SIDES,
        title="The sum of ⌈(n − i)/r⌉ over a period is n",
        source=_PROOF,
        require="proved",
    )


@CLAIMS.add("voting.shifting.total")
def _total() -> Claim:
    return equal(
        _TOTAL,
        derived("shifting.total"),
        assume=SIDES,
        title="Over all shifts, a block meets (n + r − 1)² regions",
        source=_PROOF,
        require="proved",
    )


@CLAIMS.add("voting.shifting.total-in-proof")
def _total_in_proof() -> Claim:
    pigeonhole = equal(
        "(S_c/n^2) * (n - r + 1)^2/r^2",
        Symbol("S_c", positive=True) * derived("shifting.area-ratio") / r**2,
        assume=[SIDES, "S_c > 0"],
        title="the pigeonhole step",
        source=_PROOF,
    )
    return equal(
        "(n - r + 1)^2",
        derived("shifting.total"),
        assume=SIDES,
        title="The enumeration ends in the total (n − r + 1)²",
        source=_PROOF,
        note="The theorem itself has the right total.",
    ).erratum(_TOTAL, SLIP, "Proof of Theorem 2.5: (n − r + 1)² should be (n + r − 1)²", recurs=[pigeonhole])


@CLAIMS.add("voting.shifting.three-cases")
def _three_cases() -> Claim:
    sides = [SIDES, "n <= r"]
    cases = {
        f"{parts} parts": equal(_CASES[parts], shifts, assume=sides)
        for parts, shifts in shifts_by_parts().items()
    }
    weighted = " + ".join(f"{parts}*({shifts})" for parts, shifts in _CASES.items())
    return all_of(
        cases | {"total": equal(weighted, derived("shifting.total"), assume=sides)},
        title="For n ≤ r, the partitions that cut a block into 4, 2 and 1 parts give that total",
        source=_PROOF,
    )


@CLAIMS.add("voting.shifting.figure")
def _figure() -> Claim:
    def counted(parts: int) -> tuple[int, int]:
        met = Counter(touched(block_at((0, 0), (5, 5), (16, 16)), (8, 8), (16, 16)))
        return met[parts], shifts_by_parts()[parts].subs({n: 5, r: 8})

    return for_all(
        counted, parts=(1, 2, 4), title="The three cases at n = 5 and r = 8, recounted", source="Figure 1"
    )


@CLAIMS.add("voting.shifting.enumeration")
def _enumeration() -> Claim:
    return equal(
        "(ceiling(n/r) + Sum(ceiling((n - i)/r) + 1, (i, 1, r - 1)))^2",
        derived("shifting.total"),
        assume=SIDES,
        title="The r² products that are listed for r < n add up to that total",
        source=_PROOF,
    )


@CLAIMS.add("voting.shifting.area-ratio")
def _area_ratio() -> Claim:
    mean = [SIDES, "k > 0", f"T*r^2 <= k*{_TOTAL}"]
    return all_of(
        {
            "formula": equal(SHIFTING_RATIO, derived("shifting.area-ratio"), assume=SIDES),
            "bound": claim(f"T*r^2/(k*n^2) <= {SHIFTING_RATIO}", assume=mean),
        },
        title="Given the union bound and the pigeonhole step, some shift touches at most ((r + n − 1)/n)² "
        "times the noise area",
        source="Theorem 2.5(1)",
        note="The premises are that blocks touch no more regions together than apart, "
        "and that some shift touches no more than the mean.",
    )


@CLAIMS.add("voting.shifting.recount")
def _recount() -> Claim:
    return on_examples(
        f"S_r <= S_c * {SHIFTING_RATIO}",
        partial(examples.placements, min),
        title="That bound on random placements, recounted under every shift",
        source="Theorem 2.5(1)",
    )


@CLAIMS.add("voting.shifting.safe-area")
def _safe_area() -> Claim:
    return all_of(
        {
            "formula": equal(SHIFTING_AREA, derived("shifting.safe-area"), assume=NATION),
            "bound": keeps_most_regions(SHIFTING_RATIO, SHIFTING_AREA),
        },
        title="Given item 1, most regions of some shift stay clean below the larger safe area",
        source="Theorem 2.5(2)",
        note="Which shift that is depends on the noise.",
    )


@CLAIMS.add("voting.shifting.improves")
def _improves() -> Claim:
    return claim(
        f"{SHIFTING_RATIO} < {FIXED_RATIO}",
        assume=SIDES,
        title="Theorem 2.5 improves on Theorem 2.2 at every size",
        source="Section 2.3",
    )


@CLAIMS.add("voting.rectangular.total")
def _rectangular_total() -> Claim:
    axes = "(floor((i + n1 - 1)/r1) + 1) * (floor((j + n2 - 1)/r2) + 1)"
    sides = ["n1, n2, r1, r2, N in Naturals"]
    total = "(n1 + r1 - 1)*(n2 + r2 - 1)"
    most = "(ceiling((n1 - 1)/r1) + 1)*(ceiling((n2 - 1)/r2) + 1)"
    return all_of(
        {
            "total": equal(
                f"Sum(Sum({axes}, (i, 0, r1 - 1)), (j, 0, r2 - 1))",
                derived("rectangular.total"),
                assume=sides,
            ),
            "shifting": equal(f"n1*n2/({total}) * N/2", derived("rectangular.shifting"), assume=sides),
            "tight": equal(f"n1*n2/(r1*r2*{most}) * N/2", derived("rectangular.tight"), assume=sides),
        },
        title="For rectangular blocks and regions, each square becomes a product over the two axes",
        source=BEYOND,
    )


@CLAIMS.add("voting.rectangular.recount")
def _rectangular_recount() -> Claim:
    most = N * n1 * n2 / (2 * r1 * r2 * derived("rectangular.tight"))
    return all_of(
        {
            "total": on_examples(Eq(Symbol("T"), derived("rectangular.total")), examples.single_blocks),
            "most": on_examples(Eq(Symbol("M"), most), examples.single_blocks),
        },
        title="The rectangular total and tight count, recounted cell by cell",
        source=BEYOND,
    )


@CLAIMS.add("voting.conjecture.theorems")
def _conjecture() -> Claim:
    return on_examples(
        KEPT,
        examples.matched_images,
        title="The area theorems hold with pixels, eigenfaces or Gabor features as the decision process",
        source="Conjecture",
        note="Their proofs need only that each clean region decides rightly, as on the training image.",
    )


@CLAIMS.add("voting.conjecture.corollaries")
def _conjectured_corollaries() -> Claim:
    return uncheckable(
        "A general decision process has no share A and no flipped votes",
        title="The corollaries hold for a general decision process",
        source="Conjecture",
    )
