"""More candidates, other kinds of noise, and weaker assumptions (section 3.2)."""

from functools import partial

from workings.verify import Claim, Kind, all_of, claim, equal, on_examples
from workings.verify.voting import examples, grids
from workings.verify.voting.catalog import BEYOND, CLAIMS, CONCLUSION, SMALL, derived
from workings.verify.voting.printed import (
    FACTOR,
    FIXED_AREA,
    FIXED_VOTES,
    KEPT,
    NATION,
    NATIONAL_VOTES,
    SHIFTING_AREA,
    SHIFTING_VOTES,
)
from workings.verify.voting.recount import Attack
from workings.verify.voting.theorems import repaired_corollary

_LEFTOVER = "(N_n - S_c)/N_n <= 2*(n^2 - 1)/OM"
_SIEVE_RUN = "n^2 - 2"
_LEADS = ["0 < B < A", "A < 1"]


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


@CLAIMS.add("voting.candidates.close")
def _close() -> Claim:
    return claim(
        f"{FIXED_VOTES} > {NATIONAL_VOTES}",
        assume=[NATION, *_LEADS, f"B > (1 - {FACTOR})*A"],
        title="The regional bound is the higher when A and B are close",
        source="Section 3.2.1",
        note="Close means B > (1 − c)A, for Theorem 2.2's factor c.",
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
    ).erratum(
        claim("p > (A - B)/2", assume=reversed_, title="It must be more"),
        SMALL,
        '§3.2.2: "less than" should be "more than"',
    )


@CLAIMS.add("voting.leftover.limit")
def _limit() -> Claim:
    ends = ["H <= 2*(n - 1)*N_n/OM", "V <= 2*(n - 1)*N_n/OM", "N_n - S_c <= H + n*V"]
    return on_examples(
        "(N_n - S_c)/N_n < 1",
        examples.sieves,
        title="The share of noise that no block takes tends to 0 as OM/(n − 1) grows",
        source="Observation 3.2",
        note="The share would have to fall below 1. "
        "It stays at 1 on a torus of side n² − 1 with holes where that divides x + ny, "
        "though OM/(n − 1) grows without bound. This is the case n = 3, with # for noise.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            _LEFTOVER,
            assume=["n, OM, N_n in Naturals", *ends],
            title="It tends to 0 as OM/(n² − 1) grows, where n divides the sides",
            note="Cut out the blocks that start at multiples of n. A run of noise along a row has at most "
            "2(n − 1) cells in tiles that it does not span: H cells in all, and V for the columns. "
            "A leftover cell is one of the H, or shares its tile's row with one of the V.",
        ),
        SMALL,
        "Observation 3.2: the limit needs OM/n² to grow, not only OM/n",
    )


@CLAIMS.add("voting.leftover.family")
def _family() -> Claim:
    steps = ["n in Naturals", "k in Naturals0", "k < n^2 - 1"]
    return all_of(
        {
            "residues": claim("Mod(k, n) + n*floor(k/n) = k and floor(k/n) < n", assume=steps),
            "unbounded": claim(f"({_SIEVE_RUN})/(n - 1) >= n", assume=["n in Naturals", "n >= 2"]),
        },
        title="Within a block, x + ny takes every residue modulo n² − 1; and (n² − 2)/(n − 1) ≥ n",
        source=BEYOND,
        note="So the tori that refute Observation 3.2 have a hole in each block, while OM/(n − 1) grows.",
    )


@CLAIMS.add("voting.leftover.recount")
def _leftover_recount() -> Claim:
    return all_of(
        {
            "family": on_examples(f"OM = {_SIEVE_RUN} and S_c = 0", examples.sieves),
            "bound": on_examples(_LEFTOVER, partial(examples.patches, range(1, 4))),
        },
        title="Those tori for n from 3 to 5, and the corrected bound on random patches, recounted",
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
        note="F flipped votes overturn the regional vote, at the rate ρ = F/(A·S_c) = 4/5.",
    ).erratum(
        claim(
            f"F >= rho * {FIXED_VOTES}",
            assume=[NATION, "A > 0", "0 < rho <= 1", f"S_c >= {FIXED_AREA}", "F >= rho*A*S_c"],
            title="They are multiplied by the rate ρ",
        ),
        CONCLUSION,
    )


@CLAIMS.add("voting.relaxed.fixed")
def _relaxed_fixed() -> Claim:
    return on_examples(
        KEPT,
        partial(examples.uneven_nations, 1),
        title="Theorem 2.2 needs only a majority for A in each region, recounted on uneven nations",
        source="Observation 3.3",
    )


@CLAIMS.add("voting.relaxed.one-partition")
def _one_partition() -> Claim:
    return on_examples(
        f"S_c < {SHIFTING_AREA}",
        partial(examples.defeat, grids.ONE_PARTITION, Attack.a_wins_every_clean_region, True),
        complete=True,
        title="A can win all regions of one shift, and lose every shift to less than Theorem 2.5's area",
        source="Observation 3.3",
        note='So "each of the regions" must be read as those of every shift.',
        kind=Kind.REMARK,
    )


@CLAIMS.add("voting.relaxed.fixed-corollary")
def _relaxed_corollary() -> Claim:
    in_every_shift = partial(Attack.a_wins_every_clean_region, every_shift=True)
    shifting = on_examples(
        f"F >= {SHIFTING_VOTES}",
        partial(examples.defeat, grids.EVERY_SHIFT, in_every_shift, True),
        title="the same for Corollary 2.7",
        source="Observation 3.3",
    )
    return on_examples(
        f"F >= {FIXED_VOTES}",
        partial(examples.defeat, grids.UNEVEN, Attack.a_wins_every_clean_region),
        title="Corollary 2.4 needs only a majority for A in each region",
        source="Observation 3.3",
        note="F flipped votes overturn the regional vote.",
        kind=Kind.HYPOTHESIS,
    ).erratum(repaired_corollary(), CONCLUSION, recurs=[shifting])
