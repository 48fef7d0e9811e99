"""Sections 5, 8 and 9: the densities of one point's weight, and the limit on m."""

from sympy import Expr, floor

from workings.derivations import Law
from workings.derivations.hashing import weights
from workings.derivations.hashing.densities import as_printed, printed_hit_chance, rescaled
from workings.derivations.hashing.moments import model_limit, piece_integrals
from workings.derivations.hashing.premises import BASIS, DISC_AREA, WEIGHT, R, m, r, sigma_e, v
from workings.derivations.hashing.projection import radial_density
from workings.verify import Claim, Kind, all_of, claim
from workings.verify.hashing.reading import (
    NO_OCCLUSION,
    SLIP,
    SMALL,
    WIDE,
    Claims,
    known,
    prints,
    prints_law,
    quotes,
)

_ENDS = ("1/(2*pi*s2^2*e^2)", "1/(2*pi*s2^2)", "1/(2*pi*s1^2*e^2)", "1/(2*pi*s1^2)")
_FIXED_ENDS = ("1/(2*pi*sigma_e^2*e^2)", "1/(2*pi*sigma_e^2)")
_LENGTHS = ("(s2 - 1/(e*sqrt(2*pi*v)))", "(e - 1)/(e*sqrt(2*pi*v))", "(1/sqrt(2*pi*v) - s1)")
_G = "exp(-r^2/(2*sigma_e^2))/(2*pi*sigma_e^2)"


def _seen() -> Law:
    return weights.true_weight_at_spread().subs(NO_OCCLUSION)


def mass_of(law: Law) -> Expr:
    """The point mass of a weight's law, and the integrals of its pieces."""
    return law.atoms[0].mass + sum(piece_integrals(law))


def _density(law: Law) -> Expr:
    return law.pieces[0].formula.subs(law.variable, v)


def _spreads_of_a_weight() -> Claim:
    piece = _seen().pieces[0]
    ends = {"least": (piece.lower, "1/(sqrt(2*pi*v)*e)"), "greatest": (piece.upper, "1/sqrt(2*pi*v)")}
    return all_of(
        {
            name: prints("v", end.subs(sigma_e, known(v, "v > 0").read(at)), "v > 0")
            for name, (end, at) in ends.items()
        },
        title="The range of σe in which a weight v can occur",
        source="Section 8.1",
    )


def _occluded(factor: str) -> Claim:
    return prints(
        f"2*pi*sigma_e^2*{factor}",
        _density(weights.true_weight_at_spread()),
        title="Occlusion multiplies the density by c",
        source="Section 8.1.1",
        quoted=False,
        note="Shown at a fixed σe, where the density without occlusion is 2π σe². "
        "Section 5 has the right factor. So has section 9, though this one says that it will not be used",
    )


def _limit(size: int, printed: str, note: str = "") -> Claim:
    title = f"For R = {size}, m is at most {printed}"
    return quotes(
        printed, floor(model_limit().formula), {R: size}, title=title, source="Section 9", note=note
    )


def _covered(discs: Expr) -> Expr:
    """The chance that a point is in at least one of some discs that are placed independently."""
    return 1 - (1 - printed_hit_chance()) ** discs


CLAIMS: Claims = {
    "radial-law": lambda: all_of(
        {
            "f(r)": prints("r/sigma_e^2*exp(-r^2/(2*sigma_e^2))", radial_density(), "r > 0"),
            "f(r) by g(r)": prints(f"2*pi*r*{_G}", radial_density(), "r > 0"),
            "g'(r)": prints(f"-r/sigma_e^2*{_G}", WEIGHT.diff(r), "r > 0"),
        },
        title="The density of the distance r, and the derivative of the weight",
        source="Section 8.1",
    ),
    "true-weight.fixed-spread": lambda: prints_law(
        _seen(),
        "e^(-2)",
        ["2*pi*sigma_e^2"],
        _FIXED_ENDS,
        title="At a fixed σe, a true weight is uniform, with a point mass at 0",
        source="Section 8.1",
    ),
    "true-weight.fixed-mass": lambda: prints(
        "1", mass_of(_seen()), "sigma_e > 0", title="That law has mass 1", source="Section 8.1"
    ),
    "true-weight.spreads": _spreads_of_a_weight,
    "true-weight.density": lambda: prints_law(
        as_printed("true"),
        "c + e^(-2)*(1 - c)",
        [f"2*pi/b^2*{length}*(1 - c)" for length in _LENGTHS],
        _ENDS,
        WIDE,
        title="The three pieces of a true weight's density, and their breakpoints",
        source="Sections 5 and 8.1",
        note="Given s2 > e·s1, as it is for the paper's values",
        require="proved",
    ),
    "true-weight.narrow-prior": lambda: prints(
        "2*pi/b^2*(s2 - s1)*(1 - c)",
        rescaled(weights.true_weight(False)).pieces[1].formula,
        "s2 < e*s1",
        title="If s₂ < e·s₁, the two inner breakpoints change places, and the density between them is flat",
        source="Sections 5 and 8",
        note="The paper's values are far from that case",
        kind=Kind.REMARK,
    ),
    "true-weight.mass": lambda: all_of(
        {
            "as fitted": quotes("1.008", mass_of(as_printed("true"))),
            "normalised": quotes("1.0000", mass_of(weights.true_weight())),
        },
        title="A true weight's law has the mass 1.008 under the fitted prior, and 1 once that is normalised",
        source="Sections 7 and 8.1",
        note="The paper says that the prior's mass is 1.009",
        kind=Kind.REMARK,
    ),
    "occlusion": lambda: _occluded("c").erratum(
        "2*pi*sigma_e^2*(1 - c)", SLIP, "§8.1.1: occlusion multiplies the density by 1 − c, not by c"
    ),
    "occluded-mass": lambda: prints(
        "e^(-2)*(1 - c) + c",
        weights.true_weight_at_spread().atoms[0].mass,
        title="With occlusion, the point mass at 0 is f(0)(1 − c) + c",
        source="Section 8.1.1",
    ),
    "false-weight.in-disc": lambda: all_of(
        {
            "the area": prints("4*pi*sigma_e^2/R^2", DISC_AREA / R**2),
            "f(r)": prints("r/(2*sigma_e^2)", weights.POINT_IN_DISC[r].parameters[0], "r > 0"),
            "f(v)": prints("1/(2*v)", _density(weights.weight_in_disc()), "v > 0"),
        },
        title="A clutter point's chance of falling in a disc, and its distance and weight there",
        source="Section 8.2",
        note="For a disc that lies inside the image. One line has σ for σe",
    ),
    "false-weight.fixed-spread": lambda: prints_law(
        weights.false_weight_at_spread(),
        "(R^2 - 4*pi*sigma_e^2)/R^2",
        ["2*pi*sigma_e^2/(R^2*u)"],
        _FIXED_ENDS,
        title="The law of a false weight at a fixed σe",
        source="Section 8.2",
    ),
    "false-weight.fixed-mass": lambda: prints(
        "1", mass_of(weights.false_weight_at_spread()), title="That law has mass 1", source="Section 8.2"
    ),
    "false-weight.integrand": lambda: prints(
        "2*pi*sigma_e^2",
        _density(weights.false_weight_at_spread()),
        f"{_FIXED_ENDS[0]} < v < {_FIXED_ENDS[1]}",
        "R > 4*sigma_e",
        title="The false weight's law is the mixture of the true weight's",
        source="Section 8.2",
        note="The integrand is written f(V_H = v | σ). "
        "The next line uses the false weight's density, as is meant",
        quoted=False,
    ).erratum("2*pi*sigma_e^2/(R^2*v)", SLIP, "§8.2: the false weight's integrand names the true weight"),
    "false-weight.density": lambda: prints_law(
        as_printed("false"),
        "1 - 4*pi*(s2 - s1)/(R^2*b^2)",
        [f"2*pi/(R^2*b^2*v)*{length}" for length in _LENGTHS],
        _ENDS,
        WIDE,
        title="The three pieces of a false weight's density, and its point mass",
        source="Sections 5 and 8.2",
        note="Given s2 > e·s1",
    ),
    "discs.density": lambda: prints_law(
        as_printed("false", m - BASIS),
        "1 - (m - 3)*4*pi/(R^2*b^2)*(s2 - s1)",
        [f"(m - 3)*2*pi/(R^2*b^2*v)*{length}" for length in _LENGTHS],
        _ENDS,
        WIDE,
        title="The law of a false weight among m − 3 disjoint discs",
        source="Sections 5 and 9",
        note="Given s2 > e·s1",
    ),
    "discs.conditional": lambda: quotes(
        "0.175",
        (m - BASIS) * printed_hit_chance(),
        title="The density for ten discs has the mass 0.175, so it is not conditional on a hit",
        source="Section 9",
        note="One line writes it as given v ≠ 0. It is used as the unconditional density, which is right",
        kind=Kind.REMARK,
    ),
    "discs.overestimate": lambda: claim(
        "1 - (1 - p)^M <= M*p",
        assume=["0 < p < 1", "M in Naturals"],
        title="Taking the discs as disjoint overestimates the chance of a hit",
        source="Section 9",
        note="Against M discs placed independently, each hit with the chance p",
    ),
    "discs.always-hit": lambda: quotes(
        "64%",
        _covered(m - BASIS),
        {m: 61},
        title="At m = 61, where disjoint discs would fill the image, independent ones cover 64% of it",
        source="Section 9",
        note="The paper says that taking them as disjoint overestimates the chance of a hit",
        kind=Kind.REMARK,
    ),
    "model-limit.formula": lambda: prints(
        "R^2*b^2/(r*pi*(s2 - s1)) + 3",
        model_limit().formula,
        "r > 0",
        title="The limit on m",
        source="Section 9",
        note="The letter r stands where the line before has 4",
    ).erratum("R^2*b^2/(4*pi*(s2 - s1)) + 3", SLIP, "§9: the limit on m has rπ for 4π"),
    "model-limit.500": lambda: _limit(500, "60"),
    "model-limit.256": lambda: _limit(
        256, "18", note="The bound is 17.98. With the prior normalised it is 18.12, and 18 holds"
    ).erratum(_limit(256, "17"), SMALL, "§9: for R = 256 the limit on m is 17.98, so 17 and not 18"),
}
