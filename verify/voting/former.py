"""Formulas that the audit does not list, and that theses made with version 0.1 call for by name."""

from functools import partial

from workings.derivations import Catalog
from workings.verify import Claim, claim

FORMER: Catalog[Claim] = Catalog()

_GRID = "n, r, N in Naturals"
_SHARE = "The votes that noise must flip, if its area has at least A's national share"
_SHIFTING = (
    _SHARE,
    "F >= (n/(r + n - 1))^2*A*N/2",
    [_GRID, "A > 0", "S_c >= N*n^2/(2*(n + r - 1)^2)", "F >= S_c*A"],
)
_FORMULAS = {
    "fixed.half-in-proof": (
        "Fewer than half of the regions must be touched",
        "K - T > K/2",
        ["K in Naturals", "T in Naturals0", "T < K/2"],
    ),
    "shifting.pigeonhole": (
        "The pigeonhole step's bound on the touched regions",
        "S_c*(n + r - 1)^2/(n^2*r^2) = S_c*((n + r - 1)/(n*r))^2",
        ["n, r in Naturals", "S_c > 0"],
    ),
    "shifting.corollary": _SHIFTING,
    "relaxed.shifting-corollary": _SHIFTING,
    "more-robust": (
        "Below the crossover margin, regional voting withstands more",
        "F > d*N/2",
        [
            _GRID,
            "0 < d < 1",
            "d < n^2/(2*r^2*(1 + ceiling(n/r))^2 - n^2)",
            "F >= N*n^2*(1 + d)/(4*r^2*(1 + ceiling(n/r))^2)",
        ],
    ),
    "candidates.heading": ("Three candidates or more", "k >= 3", ["k in Naturals", "k > 2"]),
    "candidates.regional": (
        _SHARE,
        "F >= n^2*A*N/(2*r^2*(ceiling(n/r) + 1)^2)",
        [_GRID, "A > 0", "S_c >= N*n^2/(2*r^2*(1 + ceiling(n/r))^2)", "F >= A*S_c"],
    ),
    "salt-and-pepper.same": (
        "Evenly spread noise ties a region and the nation at the same level",
        "(A*r^2 - B*r^2)/(2*A*r^2) = (A - B)/(2*A)",
        ["r in Naturals", "0 < B < A < 1"],
    ),
    "relaxed.shifting": (
        "The bound holds if A has a majority in each region of every shift",
        "S_c >= (n/(r + n - 1))^2*N/2",
        [_GRID, "S_c > 0", "N/2 <= S_r <= S_c*(n + r - 1)^2/n^2"],
    ),
    "faces.region-size": ("The smallest regions are 5×5", "9600/384 = 5*5", []),
    "table-2.sizes": (
        "The bounds are proportional to N, so the table can be read as votes per 10000 cells",
        "(n/(r + n - 1))^2*A*N/2 = N*(n/(r + n - 1))^2*A*10000/(10000*2)",
        [_GRID],
    ),
}
for _name, (_title, _statement, _assume) in _FORMULAS.items():
    FORMER.add(f"voting.{_name}")(partial(claim, _statement, _assume, title=_title))
