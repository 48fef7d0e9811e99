"""More candidates, other kinds of noise, and weaker assumptions (section 3.2)."""

from functools import partial

from workings.verify import Claim, Kind, all_of, claim, equal, on_examples
from workings.verify.voting import examples, grids
from workings.verify.voting.catalog import BEYOND, CLAIMS, derived
from workings.verify.voting.printed import (
    FACTOR,
    FIXED_AREA,
    FIXED_VOTES,
    KEPT,
    NATION,
    NATIONAL_VOTES,
    SHIFTING_AREA,
    SHIFTING_RATIO,
    SHIFTING_VOTES,
)
from workings.verify.voting.recount import Attack
from workings.verify.voting.theorems import repaired_corollary

_LEFTOVER = "(N_n - S_c)/N_n <= 2*(n^2 - 1)/OM"
_SIEVE_RUN = "n^2 - 2"
_LEADS = ["0 < B < A", "A < 1"]


@CLAIMS.add("voting.candidates.heading")
def _heading() -> Claim:
    covered = ["k in Naturals", "k > 2"]
    return claim(
        "k > 3",
        assume=covered,
        title="The section is about more than three candidates",
        source="Section 3.2.1",
        note="Its text takes any number k above two.",
        kind=Kind.WORDING,
    ).erratum(claim("k >= 3", assume=covered, title="It is about three or more"))


@CLAIMS.add("voting.candidates.national")
def _national() -> Claim:
    return equal(
        "(A - B)/(2*A)",
        derived("national.even-noise"),
        assume=_LEADS,
        title="The national vote bears the loss of (A − B)/(2A) of A's votes",
        source="Theorem 3.1(1)",
        note='"Majority" is read as plurality.',
    )


@CLAIMS.add("voting.candidates.regional")
def _regional() -> Claim:
    return on_examples(
        f"F >= {FIXED_VOTES}",
        partial(examples.defeat, grids.THREE_CANDIDATES, Attack.is_even),
        title="With more candidates, regional voting bears the same flipped votes",
        source="Theorem 3.1(2)",
        note="F flipped votes overturn the regional vote. Every region holds the national shares exactly.",
        kind=Kind.HYPOTHESIS,
    ).erratum(repaired_corollary(FIXED_AREA, FIXED_VOTES, "the partition"))


@CLAIMS.add("voting.candidates.close")
def _close() -> Claim:
    return claim(
        f"{FIXED_VOTES} > {NATIONAL_VOTES}",
        assume=[NATION, *_LEADS, f"B > (1 - {FACTOR})*A"],
        title="The regional bound is the higher when A and B are close",
        source="Section 3.2.1",
        note="Close means B > (1 − c)A, for Theorem 2.2's factor c.",
    )


@CLAIMS.add("voting.salt-and-pepper.same")
def _salt_and_pepper() -> Claim:
    return equal(
        "(A*r^2 - B*r^2)/2/(A*r^2)",
        derived("national.even-noise"),
        assume=["r in Naturals", *_LEADS],
        title="Evenly spread noise ties a region and the nation at the same level",
        source="Observation 3.1",
        note="With cells that are noisy independently, this holds only roughly for small regions.",
    )


@CLAIMS.add("voting.salt-and-pepper.reversal")
def _reversal() -> Claim:
    reversed_ = [*_LEADS, "p > 0", "B + p > A - p"]
    return claim(
        "p < (A - B)/2",
        assume=reversed_,
        title="No reversal unless the noise is less than (A − B)/2",
        source="Section 3.2.2",
        note="The share p of all votes is flipped, and the vote is reversed.",
        kind=Kind.WORDING,
    ).erratum(claim("p > (A - B)/2", assume=reversed_, title="It must be more"))


@CLAIMS.add("voting.leftover.limit")
def _limit() -> Claim:
    ends = ["H <= 2*(n - 1)*N_n/OM", "V <= 2*(n - 1)*N_n/OM", "N_n - S_c <= H + n*V"]
    return on_examples(
        "(N_n - S_c)/N_n < 1",
        examples.sieves,
        title="The share of noise that no block takes tends to 0 as OM/(n − 1) grows",
        source="Observation 3.2",
        note="The share would have to fall below 1. It stays at 1 along voting.leftover.family, "
        "in which OM/(n − 1) grows without bound. This is its member n = 3, with # for noise.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            _LEFTOVER,
            assume=["n, OM, N_n in Naturals", *ends],
            title="It tends to 0 as OM/(n² − 1) grows, where n divides the sides",
            note="Cut out the blocks that start at multiples of n. A run of noise along a row has at most "
            "2(n − 1) cells in tiles that it does not span: H cells in all, and V for the columns. "
            "A leftover cell is one of the H, or shares its tile's row with one of the V.",
        )
    )


@CLAIMS.add("voting.leftover.family")
def _family() -> Claim:
    # From a block's first cell, x + n*y next reaches a multiple of the side after k < n^2 - 1 steps.
    steps = ["n in Naturals", "k in Naturals0", "k < n^2 - 1"]
    return all_of(
        {
            "a hole in each block": claim("Mod(k, n) + n*floor(k/n) = k and floor(k/n) < n", assume=steps),
            "n is a unit, so a column has one hole": claim("n*n - (n^2 - 1) = 1"),
            "unbounded": claim(f"({_SIEVE_RUN})/(n - 1) >= n", assume=["n in Naturals", "n >= 2"]),
        },
        title="On a torus of side n² − 1, with holes where it divides x + ny, no block fits and OM = n² − 2",
        source=BEYOND,
    )


@CLAIMS.add("voting.leftover.recount")
def _leftover_recount() -> Claim:
    return all_of(
        {
            "family": on_examples(f"OM = {_SIEVE_RUN} and S_c = 0", examples.sieves),
            "bound": on_examples(_LEFTOVER, partial(examples.patches, range(1, 4))),
        },
        title="That family, and the corrected bound on random patches, recounted",
        source="Observation 3.2",
        note="At n = 1 nothing is left over, as the paper remarks.",
    )


@CLAIMS.add("voting.partial-noise.theorems")
def _partial_theorems() -> Claim:
    return on_examples(
        KEPT,
        partial(examples.uneven_nations, 0.7),
        title="The area theorems stand if blocks flip only some votes",
        source="Section 3.2.4",
        note="Their proofs use only which regions are touched.",
    )


@CLAIMS.add("voting.partial-noise.corollaries")
def _partial_corollaries() -> Claim:
    return on_examples(
        f"F >= {FIXED_VOTES} / (F/(A*S_c))",
        partial(examples.defeat, grids.PARTIAL_NOISE, partial(Attack.is_even, every_shift=True)),
        title="The corollaries' bounds may be divided by the rate of flipping",
        source="Section 3.2.4",
        note="F flipped votes overturn the regional vote. The blocks hold the national shares, so the rate "
        "is F over A times their area: here 4/5.",
    ).erratum(
        claim(
            f"F >= rho * {FIXED_VOTES}",
            assume=[NATION, "A > 0", "0 < rho <= 1", f"S_c >= {FIXED_AREA}", "F >= rho*A*S_c"],
            title="They are multiplied by the rate ρ",
        )
    )


@CLAIMS.add("voting.relaxed.fixed")
def _relaxed_fixed() -> Claim:
    return on_examples(
        KEPT,
        partial(examples.uneven_nations, 1),
        title="Theorem 2.2 needs only a majority for A in each region, recounted on uneven nations",
        source="Observation 3.3",
    )


@CLAIMS.add("voting.relaxed.shifting")
def _relaxed_shifting() -> Claim:
    return on_examples(
        f"S_c >= {SHIFTING_AREA}",
        partial(examples.defeat, grids.ONE_PARTITION, Attack.a_wins_every_clean_region, True),
        title="Theorem 2.5 needs only a majority for A in each region",
        source="Observation 3.3",
        note="The regions are read as those of one partition. The noise overturns all r² partitions.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            f"S_c >= {SHIFTING_AREA}",
            assume=[NATION, "S_c > 0", f"S_r <= S_c * {SHIFTING_RATIO}", "S_r >= N/2"],
            title="It holds if A has a majority in each region of every shift",
            note="To overturn even the least touched shift, the noise must then touch half of it.",
        )
    )


@CLAIMS.add("voting.relaxed.fixed-corollary")
def _relaxed_corollary() -> Claim:
    return on_examples(
        f"F >= {FIXED_VOTES}",
        partial(examples.defeat, grids.UNEVEN, Attack.a_wins_every_clean_region),
        title="Corollary 2.4 needs only a majority for A in each region",
        source="Observation 3.3",
        note="F flipped votes overturn the regional vote.",
        kind=Kind.HYPOTHESIS,
    ).erratum(repaired_corollary(FIXED_AREA, FIXED_VOTES, "the partition"))


@CLAIMS.add("voting.relaxed.shifting-corollary")
def _relaxed_shifting_corollary() -> Claim:
    return on_examples(
        f"F >= {SHIFTING_VOTES}",
        partial(
            examples.defeat,
            grids.EVERY_SHIFT,
            partial(Attack.a_wins_every_clean_region, every_shift=True),
            True,
        ),
        title="Corollary 2.7 needs only a majority for A in each region",
        source="Observation 3.3",
        note="F flipped votes overturn all r² partitions, though A won each region of each.",
        kind=Kind.HYPOTHESIS,
    ).erratum(repaired_corollary(SHIFTING_AREA, SHIFTING_VOTES, "every partition"))
