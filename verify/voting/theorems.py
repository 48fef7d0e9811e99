"""The model, the national bound, and Theorem 2.2 with its corollary (sections 2.1 and 2.2)."""

from functools import partial
from typing import Unpack

from sympy import expand

from workings.derivations import assume
from workings.derivations.voting.premises import i, r
from workings.verify import Claim, Kind, all_of, claim, equal, on_examples
from workings.verify.claims import About
from workings.verify.voting import examples, grids
from workings.verify.voting.catalog import BEYOND, CLAIMS, CONCLUSION, SMALL, derived
from workings.verify.voting.printed import (
    COUNT,
    FACTOR,
    FIXED_AREA,
    FIXED_RATIO,
    FIXED_VOTES,
    NATION,
    NATIONAL_VOTES,
    SHIFTING_FACTOR,
    SHIFTING_VOTES,
    SIDES,
    SPAN,
    replaced,
)
from workings.verify.voting.recount import Attack

_SHARES = ["N in Naturals", "1/2 < A <= 1", "B = 1 - A"]


def repaired_corollary() -> Claim:
    """Corollary 2.4 with the hypothesis under which it follows from its theorem."""
    return claim(
        f"F >= {FIXED_VOTES}",
        assume=[NATION, "A > 0", f"S_c >= {FIXED_AREA}", "F >= A*S_c"],
        title="It holds if the noise area has at least A's national share",
        note="Theorem 2.2 gives the area.",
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
        title="G votes that are flipped from B to A widen A's lead by 2G",
        source="Assumption 2.1",
    )


@CLAIMS.add("voting.model.unit-blocks")
def _unit_blocks() -> Claim:
    return claim(
        f"{FACTOR} = 1/(4*r^2)",
        assume=[SIDES, "n = 1"],
        title="If the noise is taken as blocks of one cell, Theorem 2.2's factor is only 1/(4r²)",
        source="Assumption 2.2",
        kind=Kind.REMARK,
    )


@CLAIMS.add("voting.model.clean-regions")
def _clean_regions() -> Claim:
    return claim(
        "a > r^2/2",
        assume=["a, r in Naturals", "1/2 < A < 1", "a >= (A - delta)*r^2", "delta < A - 1/2"],
        title="A wins a region whose share falls short of the nation's by less than half the margin",
        source="Assumption 2.3",
        note='This says how large the paper\'s "sufficiently large" regions must be.',
        kind=Kind.REMARK,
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
    return on_examples(
        "S_r = S_c",
        partial(examples.placements, max),
        assume="r = 1",
        title="Regions of one cell touch just the noise area, recounted on random placements",
        source="Lemma 2.1",
        note="The lemma's proof takes such regions, which Assumption 2.3 rules out elsewhere.",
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
        title="Given the union bound, the touched area is at most (⌈n/r⌉ + 1)² r²/n² times the noise area",
        source="Theorem 2.2(1)",
        note="The premise is that blocks touch no more regions together than apart.",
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
        title="Given item 1, most regions stay clean below the safe area",
        source="Theorem 2.2(2), Observation 3.3",
        note="So A wins, given only a majority in each clean region.",
    )


def _flips_overturn(votes: str, attack: Attack, every_shift: bool = False, **about: Unpack[About]) -> Claim:
    """That it takes `votes` flips to overturn a grid whose every window holds the national shares."""
    is_even = partial(Attack.is_even, every_shift=True)
    return on_examples(f"F >= {votes}", partial(examples.defeat, attack, is_even, every_shift), **about)


@CLAIMS.add("voting.fixed.corollary")
def _corollary() -> Claim:
    return _flips_overturn(
        FIXED_VOTES,
        grids.THIN_BLOCK,
        title="It takes this many flipped votes F to overturn the regional vote",
        source="Corollary 2.4",
        note="Assumption 2.3 gives the national shares to each r×r window, but not to a smaller block. "
        "Lower case marks the noise.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        repaired_corollary(),
        CONCLUSION,
        recurs=[
            _flips_overturn(
                SHIFTING_VOTES, grids.EVERY_SHIFT, True, title="with shifting", source="Corollary 2.7"
            ),
            _flips_overturn(
                FIXED_VOTES, grids.THREE_CANDIDATES, title="with more candidates", source="Theorem 3.1(2)"
            ),
        ],
    )


@CLAIMS.add("voting.fixed.smaller-regions")
def _smaller_regions() -> Claim:
    fixed, shifting = (
        f"{factor} >= {replaced(factor, 'r', 'r + 1')}" for factor in (FACTOR, SHIFTING_FACTOR)
    )
    larger_blocks = claim(
        f"{replaced(FACTOR, 'n', 'n + 1')} >= {FACTOR}",
        assume=[SIDES, "n >= r"],
        title="the bound grows with n/r only along whole ratios",
        source="Section 3.1.1",
    )
    return claim(
        fixed,
        assume=SIDES,
        title="Smaller regions give a higher bound",
        source="after Corollary 2.4",
        note="Theorem 2.2's factor at r is compared with that at r + 1. Its ceiling makes it jump.",
    ).erratum(
        claim(shifting, assume=SIDES, title="The factor of Theorem 2.5 does fall as r grows"),
        SMALL,
        "§2.2: the bound does not always rise as regions shrink",
        recurs=[larger_blocks],
    )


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
