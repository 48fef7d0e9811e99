"""The model, the national bound, and Theorem 2.2 with its corollary (sections 2.1 and 2.2)."""

from functools import partial

from sympy import expand

from workings.derivations import assume
from workings.derivations.voting.premises import i, r
from workings.verify import Claim, Kind, all_of, claim, equal, on_examples
from workings.verify.voting import examples, grids
from workings.verify.voting.catalog import BEYOND, CLAIMS, derived
from workings.verify.voting.printed import (
    COUNT,
    FACTOR,
    FIXED_AREA,
    FIXED_RATIO,
    FIXED_VOTES,
    NATION,
    NATIONAL_VOTES,
    SHIFTING_FACTOR,
    SIDES,
    SPAN,
    replaced,
)
from workings.verify.voting.recount import Attack

_SHARES = ["N in Naturals", "1/2 < A <= 1", "B = 1 - A"]


def repaired_corollary(area: str, votes: str, partitions: str) -> Claim:
    """A corollary with the hypothesis under which it follows from its theorem."""
    return claim(
        f"F >= {votes}",
        assume=[NATION, "A > 0", f"S_c >= {area}", "F >= A*S_c"],
        title="It holds if the noise area has at least A's national share",
        note=f"By the theorem, noise that overturns {partitions} has at least the safe area.",
        require="proved",
    )


@CLAIMS.add("voting.model.partitions")
def _partitions() -> Claim:
    sizes = ["r, K in Naturals"]
    return all_of(
        {
            "number": claim("r^2 = N/K", assume=[*sizes, "N = K*r^2"]),
            "distinct": claim("Mod(a, r) != Mod(b, r)", assume=["a, b, r in Naturals", "a < b", "b <= r"]),
        },
        title="The r moves along each axis give all r² = N/K partitions",
        source="Sections 2.1 and 2.3",
        note="Both sides of the nation must exceed r: a side equal to r has only one shift.",
    )


@CLAIMS.add("voting.model.wrap-around")
def _wrap_around() -> Claim:
    return on_examples(
        "T = Min(n + r - 1, L)",
        examples.short_axes,
        title="On a ring of L cells, a block meets min(n + r − 1, L) regions over all shifts",
        source="Section 2.1",
        note="So the paper's counts are exact in a large nation, and upper bounds in a small one.",
    )


@CLAIMS.add("voting.model.noise-against-b")
def _noise_against_b() -> Claim:
    return claim(
        "(a - F + G) - (b + F - G) = a - b - 2*F + 2*G >= a - b - 2*F",
        assume="G >= 0",
        title="Noise against B only widens A's lead, so it may be ignored",
        source="Assumption 2.1",
    )


@CLAIMS.add("voting.model.unit-blocks")
def _unit_blocks() -> Claim:
    return claim(
        f"{FACTOR} = 1/(4*r^2)",
        assume=[SIDES, "n = 1"],
        title="Any noise can be taken as blocks of one cell",
        source="Assumption 2.2",
        note="Theorem 2.2's factor is then only 1/(4r²).",
    )


@CLAIMS.add("voting.model.clean-regions")
def _clean_regions() -> Claim:
    sizes = ["a, r in Naturals", "1/2 < A < 1"]
    return claim(
        "a > r^2/2",
        assume=[*sizes, "a > A*r^2 - 1", "r >= 2"],
        title="A wins every region that has almost the national shares",
        source="Assumption 2.3",
        note='A has a of the region\'s votes, and "almost" is read as within one vote. '
        'The paper asks for "sufficiently large" regions, and the correction says how large that is.',
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            "a > r^2/2",
            assume=[*sizes, "a >= (A - delta)*r^2", "delta < A - 1/2"],
            title="It holds if a region's share falls short by less than half the margin",
        )
    )


@CLAIMS.add("voting.national.votes")
def _national_votes() -> Claim:
    return equal(
        NATIONAL_VOTES,
        derived("national.votes"),
        assume=["N in Naturals", "0 < B < A"],
        title="(A − B)N/2 flipped votes tie the nation, however many candidates there are",
        source="Observation 2.1, Theorem 3.1(1)",
    )


@CLAIMS.add("voting.national.reversal")
def _national_reversal() -> Claim:
    return all_of(
        {
            "votes": claim("B*N + F > A*N - F", assume=[*_SHARES, f"F > {NATIONAL_VOTES}"]),
            "fraction": equal("(A - 1/2)/A", derived("national.even-noise"), assume=_SHARES),
        },
        title="More flips than that, which is (A − 1/2)/A of A's votes, reverse the national vote",
        source="Observation 2.1",
    )


@CLAIMS.add("voting.lemma")
def _lemma() -> Claim:
    ratio = derived("tight.area-ratio").subs(r, 1)
    return claim(
        f"S_c * ({ratio}) < S_c + s",
        assume=["n, s, S_c in Naturals"],
        title="Some partition touches less than the noise area plus s",
        source="Lemma 2.1",
        note="The proof takes regions of one cell, which Assumption 2.3 rules out elsewhere.",
    )


@CLAIMS.add("voting.fixed.count")
def _count() -> Claim:
    return claim(
        f"{derived('regions-met.at-offset')} <= {SPAN}",
        assume=[SIDES, "i in Naturals0", "i < r"],
        title="A block meets at most ⌈n/r⌉ + 1 regions along each axis",
        source="Proof of Theorem 2.2",
    )


@CLAIMS.add("voting.fixed.area-ratio")
def _area_ratio() -> Claim:
    union = [SIDES, "k > 0", f"T <= k*{COUNT}"]
    return all_of(
        {
            "formula": equal(FIXED_RATIO, derived("fixed.area-ratio"), assume=SIDES),
            "bound": claim(f"T*r^2/(k*n^2) <= {FIXED_RATIO}", assume=union),
        },
        title="The touched area is at most (⌈n/r⌉ + 1)² r²/n² times the noise area",
        source="Theorem 2.2(1)",
    )


def keeps_most_regions(ratio: str, area: str) -> Claim:
    """Item 2 of an area theorem, from its item 1."""
    return claim("N - S_r > N/2", assume=[NATION, "S_c > 0", f"S_r <= S_c * {ratio}", f"S_c < {area}"])


@CLAIMS.add("voting.fixed.safe-area")
def _safe_area() -> Claim:
    return all_of(
        {
            "formula": equal(FIXED_AREA, derived("fixed.safe-area"), assume=NATION),
            "bound": keeps_most_regions(FIXED_RATIO, FIXED_AREA),
        },
        title="Below the safe area, most regions stay clean",
        source="Theorem 2.2(2), Observation 3.3",
        note="So A wins, given only a majority in each clean region.",
    )


@CLAIMS.add("voting.fixed.half-in-proof")
def _half_in_proof() -> Claim:
    counts = ["K in Naturals", "T in Naturals0"]
    return claim(
        "K - T > K/2",
        assume=[*counts, "T <= K/2"],
        title="It is enough that at most half of the regions are touched",
        source="Proof of Theorem 2.2",
        note="T of the K regions are touched. The theorem's own hypothesis gives fewer than half.",
        kind=Kind.WORDING,
    ).erratum(claim("K - T > K/2", assume=[*counts, "T < K/2"], title="Fewer than half must be touched"))


@CLAIMS.add("voting.fixed.votes")
def _votes() -> Claim:
    return all_of(
        {
            "votes": equal(FIXED_VOTES, derived("fixed.votes"), assume=[NATION, "A > 0"]),
            "fraction": equal(f"{FACTOR}/2 * (A*N)", derived("fixed.votes"), assume=[NATION, "A > 0"]),
        },
        title="The corollary's formula is A times the safe area",
        source="Corollary 2.4, Theorem 3.1(2)",
    )


@CLAIMS.add("voting.fixed.corollary")
def _corollary() -> Claim:
    return on_examples(
        f"F >= {FIXED_VOTES}",
        partial(examples.defeat, grids.THIN_BLOCK, partial(Attack.is_even, every_shift=True)),
        title="Regional voting bears the flipped votes of Corollary 2.4",
        source="Corollary 2.4",
        note="F flipped votes overturn the regional vote. Noise is read as flipped votes, as the corollary's "
        "bracket and Table 1 have it. Every r×r window of the grid holds the national shares exactly. "
        "Assumption 2.3 gives the noise area those shares only if it is large, or placed at random.",
        kind=Kind.HYPOTHESIS,
    ).erratum(repaired_corollary(FIXED_AREA, FIXED_VOTES, "the partition"))


@CLAIMS.add("voting.fixed.smaller-regions")
def _smaller_regions() -> Claim:
    fixed, shifting = (
        f"{factor} >= {replaced(factor, 'r', 'r + 1')}" for factor in (FACTOR, SHIFTING_FACTOR)
    )
    return claim(
        fixed,
        assume=SIDES,
        title="Smaller regions give a higher bound",
        source="after Corollary 2.4",
        note="Theorem 2.2's factor at r is compared with that at r + 1.",
    ).erratum(claim(shifting, assume=SIDES, title="The factor of Theorem 2.5 does fall as r grows"))


@CLAIMS.add("voting.tight.count")
def _tight_count() -> Claim:
    met, most = derived("regions-met.at-offset"), derived("regions-met.most")
    return all_of(
        {
            "bound": claim(met <= most, assume=[SIDES, "i in Naturals0", "i < r"]),
            "attained": equal("ceiling((n - 1)/r) + 1", met.subs(i, r - 1), assume=SIDES),
        },
        title="Along an axis a block meets at most ⌈(n − 1)/r⌉ + 1 regions, and at some offset that many",
        source=BEYOND,
    )


@CLAIMS.add("voting.tight.gain")
def _tight_gain() -> Claim:
    sizes = assume("r in Naturals", "q, s in Naturals0", "s < r")
    # With n - 1 = q*r + s, expanding takes q out of both ceilings.
    gain = expand(sizes.read(replaced(f"{SPAN} - ({derived('regions-met.most')})", "n", "q*r + s + 1")))
    return all_of(
        {
            "divides": equal(1, gain, assume=[sizes, "s = 0"]),
            "otherwise": equal(0, gain, assume=[sizes, "s > 0"]),
        },
        title="Theorem 2.2's count is one too high when r divides n − 1, and tight otherwise",
        source=BEYOND,
    )


@CLAIMS.add("voting.tight.recount")
def _tight_recount() -> Claim:
    return on_examples(
        f"S_r <= S_c * {derived('tight.area-ratio')}",
        partial(examples.placements, max),
        title="The tight ratio bounds the touched area of random placements, under their worst shift",
        source=BEYOND,
    )
