"""The voting study as a chapter."""

from workings.derivations.voting.premises import A, N, domain, n, r
from workings.typeset.chapters import Chapter, Section

_MODEL = r"""
This chapter follows \emph{Robustness of Regional Matching Scheme over Global Matching Scheme},
called the paper below. A \emph{nation} is a rectangle of $N$ cells, whose opposite edges are glued together.
Each cell has one vote. Candidate A has the share $A$ of the votes, and the runner-up B the smaller share $B$.

In \emph{national} voting the most votes win. In \emph{regional} voting the nation is cut into square regions
of side $m_r$, each region goes to the candidate with the most votes in it, and the most regions win.
The grid of regions can be shifted in $m_r$ ways along each axis, which gives $m_r^2$ \emph{partitions}.

\emph{Noise} comes in disjoint square blocks of side $m_n$, and \emph{flips} each vote for A under it to B.
A region is \emph{touched} if it holds a cell of a block, and \emph{clean} otherwise. The paper assumes that
A wins every clean region, and so do all the regional bounds below.

Two steps of counting are premises here, and a result that rests on one says so.
The \emph{union bound} says that blocks touch no more regions together than apart.
The \emph{pigeonhole step} says that some partition has no more touched regions than the mean.
"""

CHAPTER = Chapter(
    "Regional and national voting under concentrated noise",
    _MODEL.strip(),
    (
        ("$N$", "The number of cells"),
        ("$m_n$, $m_r$", "The side of a noise block and of a region; in the figures, $n$ and $r$"),
        ("$A$, $B$", r"The shares of the two leading candidates; in the paper, $A\%$ and $B\%$"),
        ("$d$", "The margin $A - B$"),
        ("$S_c$, $S_r$", "The area of the noise blocks, and that of the regions which they touch"),
        (r"$\kappa$", "A bound on the ratio of the second area to the first"),
        ("$F$", "The number of flipped votes"),
        ("$i$, $j$", "The offsets of a block from the edge of its first region, along the two axes"),
        ("$c(i)$", "The number of regions that a block meets along one axis"),
        ("$T$", "The number of regions that a block meets, summed over all partitions"),
        (
            "$N_n$, $\\mathit{OM}$",
            "In the errata, the noisy cells, and their shortest run along a row or a column",
        ),
    ),
    (
        Section("National voting", ("This is the paper's Observation 2.1.", "voting.national.votes")),
        Section(
            "Regional voting in any partition",
            (
                "Theorem 2.2 counts the regions that one block can meet. It starts along one axis.",
                "voting.regions-met.at-offset",
                "voting.regions-met.most",
                "The next two results are the two items of the theorem.",
                "voting.fixed.area-ratio",
                "voting.fixed.safe-area",
                "Corollary 2.4 turns the area into votes. It needs a hypothesis that the paper leaves out.",
                "voting.fixed.votes",
            ),
        ),
        Section(
            "The best shifted partition",
            (
                "Theorem 2.5 sums the regions that a block meets over all partitions. The paper does so by "
                "cases for a block that is no larger than a region, and by a sum of ceilings for any other.",
                "voting.shifting.three-cases",
                "voting.ceiling-sum",
                "One sum serves for both.",
                "voting.shifting.total",
                "The two items of the theorem follow, and then Corollary 2.7, "
                "with the same added hypothesis.",
                "voting.shifting.area-ratio",
                "voting.shifting.safe-area",
                "voting.shifting.votes",
            ),
        ),
        Section(
            "The bounds compared",
            (
                "The paper's section 3 tabulates the flipped votes that each way of voting can bear, "
                "with two candidates. The regional columns need the hypothesis of the corollaries.",
                "voting.table-1",
                "voting.table-2",
                "Noise that is spread evenly gives regions no advantage, as Observation 3.1 says.",
                "voting.national.even-noise",
            ),
        ),
        Section(
            "Beyond the paper",
            (
                "The regional bound is the higher one only at small margins.",
                "voting.fixed.crossover",
                "voting.shifting.crossover",
                "Theorem 2.2 improves if it uses the greatest count itself.",
                "voting.tight.area-ratio",
                "voting.tight.safe-area",
                "Blocks of sides $n_1$ and $n_2$, and regions of sides $r_1$ and $r_2$, are counted alike.",
                "voting.rectangular.total",
            ),
        ),
    ),
    standing=domain(N * n * r * A),
    names={"n": "m_n", "r": "m_r"},
)
