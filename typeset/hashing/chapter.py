"""The hashing study as a chapter."""

from sympy import S

from workings.derivations.hashing.premises import (
    PAPER,
    PRIOR,
    WEIGHT,
    R,
    b,
    c,
    domain,
    k,
    m,
    n,
    s2,
    sigma,
    sigma_e,
)
from workings.derivations.printing import latex
from workings.typeset.chapters import Chapter, Section

_MODEL = rf"""
This chapter follows K.~B.~Sarachik's thesis proposal (MIT, 1992), called the paper below.
A planar model of $m$ points is sought in a square image of side $R$ that holds $n$ points.
The image shows the model under an unknown affine map. Each coordinate of each point is measured with an
independent normal error of standard deviation $\sigma$, and each model point is occluded with the
chance $c$. The other image points are clutter, which is uniform in the image.

A \emph{{hypothesis}} pairs three model points, the basis, with three image points.
It is \emph{{true}} ($H$)
if the pairs are right, and \emph{{false}} ($\bar H$) otherwise. An affine map keeps a point's coordinates
$(\alpha, \beta)$ in the basis, so the hypothesis projects each of the other $m - 3$ model points
into the image. The \emph{{residual}} of such a point is its observed place less its projected place.
Each component has a standard deviation $\sigma_e$, the \emph{{spread}}.

An image point at the distance $r$ from a projected point gives the \emph{{weight}}
\begin{{equation*}}
  g(r) = {latex(WEIGHT)}
\end{{equation*}}
if it lies in the disc of radius $k \sigma_e$, and none otherwise.
A \emph{{true weight}} is what a model point
gives to its own disc under a true hypothesis. A \emph{{false weight}} is what a clutter point gives.
A hypothesis is accepted if its total weight exceeds a threshold.

The spread varies with $(\alpha, \beta)$.
To its histogram over random models, the paper fits the density
\begin{{equation*}}
  f_\Sigma(\sigma_e) = {latex(PRIOR)}, \quad s_1 < \sigma_e < s_2,
\end{{equation*}}
which we call the \emph{{printed prior}}. Numbers are at the paper's values, which are stated with each.
"""

CHAPTER = Chapter(
    "Geometric hashing under Gaussian noise",
    _MODEL.strip(),
    (
        ("$m$, $n$", "The numbers of model points and of image points"),
        ("$R$", "The side of the image"),
        (r"$\sigma$", r"The deviation of a measured coordinate, which the paper also calls $\sigma_0$"),
        (r"$\alpha$, $\beta$", "The affine coordinates of a point in the basis"),
        (r"$\sigma_e$", r"The spread; as a random variable, $\Sigma$"),
        ("$s_1$, $s_2$, $b$", "The least and the greatest spread, and the constant of the printed prior"),
        ("$k$", "The radius of a disc, in spreads; the paper has the number 2 in its place"),
        ("$c$", "The chance that a model point is occluded"),
        (
            r"$D$, $\bar D$, $r$",
            "The distance of a model point, and of clutter, from a disc's centre",
        ),
        ("$g(r)$, $v$", "The weight at that distance, and its value"),
        (r"$V_H$, $V_{\bar H}$", "A true weight, and a false weight for one disc"),
        (r"$E_H$, $E_{\bar H}$", r"In the errata, their means; $\sigma_H^2$ is the variance of $V_H$"),
        ("$V_m$", r"A false weight among all $m - 3$ discs; in the paper, $V_{\bar H_m}$"),
        (r"$W_H$, $W_{\bar H}$", "The total weight of a true and of a false hypothesis"),
        (r"$\ell_1, \dots, \ell_4$", "The breakpoints of the densities of a weight"),
    ),
    (
        Section(
            "The error of a projected point",
            (
                "These are the results of the paper's sections 6 and 7.",
                "hashing.spread",
                "hashing.least-spread",
                "hashing.prior.mass",
                "The printed prior is thus not quite a density. As in the paper, it is used as it stands.",
            ),
        ),
        Section(
            "The weight of one point",
            (
                "As in the paper's section 8, each law is found at a fixed "
                "spread, and then averaged over it.",
                "hashing.radial-law",
                "hashing.miss-rate",
                "hashing.true-weight.fixed-spread",
                "hashing.true-weight.density",
                "hashing.false-weight.fixed-spread",
                "hashing.false-weight.density",
            ),
        ),
        Section(
            "Moments",
            (
                "The paper's section 9 integrates each density piece by piece, and gives its numbers without "
                "occlusion. Averaging over the distance first gives the same moments in a shorter form.",
                *(
                    f"hashing.{side}-weight.{name}"
                    for side in ("true", "false")
                    for name in ("mean", "mean-pieces", "second-moment", "second-moment-pieces", "variance")
                ),
            ),
        ),
        Section(
            "The weight of a hypothesis",
            (
                "A clutter point can fall in any of a hypothesis's $m - 3$ discs.",
                "hashing.discs.density",
                "hashing.model-limit",
                "hashing.discs.variance",
                "The paper takes each total as normal, with the following mean and variance.",
                "hashing.true-total.mean",
                "hashing.true-total.variance",
                "hashing.false-total.mean",
                "hashing.false-total.variance",
            ),
        ),
        Section(
            "Beyond the paper",
            (
                "Two things are missing from a true hypothesis's total: the clutter in its discs, "
                "and the errors of the basis, which all its residuals share.",
                "hashing.true-total.mean-with-clutter",
                "hashing.shared-noise",
                "The paper asks how many points the normal approximation needs, and which weight is best.",
                "hashing.normal.points-needed",
                "hashing.density-ratio",
                "hashing.best-weight",
                "hashing.least-cost",
            ),
        ),
    ),
    standing=domain(s2, b, R, k, sigma, sigma_e, c, m, n),
    fixed={k.name: PAPER[k]},
    values={c.name: S.Zero},
)
