"""What a law means as it is written in a claim: its family in the catalogue, its needs and its density.

A law in LaTeX is read as textbooks write it, and one in plain text has the parameters of `sympy.stats`.
"""

from collections.abc import Callable
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, S
from sympy.functions.elementary.piecewise import ExprCondPair

from workings.derivations.errors import InputError
from workings.derivations.formulas import terms
from workings.derivations.formulas.reading import read
from workings.derivations.formulas.terms import built, raised, real
from workings.derivations.laws.distributions import FAMILIES, WHOLE

GAUSSIAN, COMPLEX_GAUSSIAN = "Gaussian", "ComplexNormal"  # each takes a mean, and a variance or a covariance
JOINT = {
    GAUSSIAN: "mean, variance",
    COMPLEX_GAUSSIAN: "mean, variance",
    "Dirichlet": "alpha",
    "Multinomial": "n, p",
}

_SPELLINGS = {
    GAUSSIAN: "N Normal Norm MVN MultivariateNormal",
    COMPLEX_GAUSSIAN: "CN NC N_C",
    "Uniform": "U Unif",
    "Exponential": "Exp Expo E",
    "Poisson": "Pois Poi Po P",
    "Binomial": "Bin Binom",
    "Bernoulli": "Ber Bern",
    "Geometric": "Geo Geom",
    "NegativeBinomial": "NB NegBin",
    "Gamma": "Ga Gam Γ",
    "GammaInverse": "InvGamma InverseGamma",
    "ChiSquared": "χ^2",
    "NoncentralChiSquared": "ncχ^2 NoncentralChi2 ncx2",
    "StudentT": "t",
    "FDistribution": "F",
    "Laplace": "Lap",
    "Beta": "Be",
    "LogNormal": "LN",
    "Wald": "InverseGaussian GaussianInverse",
    "Rice": "Rician Ricean",
    "Dirichlet": "Dir MultivariateBeta",
    "Multinomial": "Mult Multi",
}
_NAMES = {name.lower(): name for name in (*FAMILIES, *JOINT) if name not in ("Density", "DiscreteUniform")}
_NAMES |= {short.lower(): name for name, spellings in _SPELLINGS.items() for short in spellings.split()}

# Where authors differ: what is taken of a law in LaTeX, and how its parameters become the catalogue's.
_TEXTBOOK: dict[str, tuple[str, Callable[..., tuple[Expr, ...]]]] = {
    GAUSSIAN: ("𝒩 takes the variance", lambda *given: given),
    "Exponential": ("Exp takes the rate", lambda rate: (rate,)),
    "Gamma": ("Gamma takes the shape and the rate", lambda shape, rate: (shape, raised(rate, -1))),
    "LogNormal": ("LogNormal takes the log's variance", lambda mean, v: (mean, raised(v, S.Half))),
    "Geometric": ("a geometric variable starts at 1", lambda p: (p,)),
    "NegativeBinomial": ("a negative binomial counts the failures", lambda r, p: (r, p)),
    "Weibull": ("Weibull takes the scale, then the shape", lambda *given: given),
    "Pareto": ("Pareto takes the least value, then the index", lambda *given: given),
    "Gumbel": ("Gumbel takes the location, then the scale", lambda place, scale: (scale, place)),
}


class Stated(NamedTuple):
    """A family of the catalogue or of `JOINT`, its unevaluated parameters, and the convention taken."""

    family: str
    parameters: tuple[Any, ...]
    convention: str = ""

    @property
    def discrete(self) -> bool:
        """Whether its values are whole numbers."""
        return self.family == "Multinomial" or (self.family in FAMILIES and FAMILIES[self.family].discrete)


@lru_cache(maxsize=512)
def stated(law: Basic) -> Stated:
    """The meaning of a `Law` term. Raises `InputError` for an unknown name or a wrong count of parameters."""
    spelled, parameters = law.args[0].name, law.args[1:]
    name = spelled
    for mark in ("stats ", "script ", "double ", "bold ", " ", "-", "{", "}"):
        name = name.replace(mark, "")
    if (family := _NAMES.get(name.lower())) is None:
        near = [_NAMES[known] for known in get_close_matches(name.lower(), _NAMES, 3)]
        advice = f"; did you mean {' or '.join(dict.fromkeys(near))}?" if near else ""
        raise InputError(f"there is no distribution {name}{advice}")
    family = "NoncentralChiSquared" if family == "ChiSquared" and len(parameters) == 2 else family
    signature = JOINT.get(family) or FAMILIES[family].signature
    defaults = FAMILIES[family].defaults if family in FAMILIES else []
    missing = len([part for part in signature.split(", ") if part]) - len(parameters)
    if not 0 <= missing <= len(defaults):
        raise InputError(f"{name} takes ({signature}), and got {len(parameters)} parameters")
    parameters = (*parameters, *defaults[len(defaults) - missing :])
    if family not in _TEXTBOOK or spelled.startswith("stats "):
        return Stated(family, parameters, "Gamma takes the shape and the scale" * (family == "Gamma"))
    convention, change = _TEXTBOOK[family]
    return Stated(family, change(*parameters), convention)


@lru_cache(maxsize=512)
def _pattern(family: str, text: str) -> Basic:
    names = (*FAMILIES[family].parameters, "x")
    return read(text, {name: real(f"the {name}") for name in names}, evaluate=False)


def _filled(law: Stated, text: str, x: Expr = S.Zero) -> Any:
    """A formula of the catalogue with the law's parameters put in, unevaluated."""
    values = dict(zip((*FAMILIES[law.family].parameters, "x"), (*law.parameters, x), strict=True))
    return terms.mapped(_pattern(law.family, text), {real(f"the {n}"): v for n, v in values.items()}.get)


def needs(law: Stated) -> list[Basic]:
    """What the parameters of a law of numbers must meet."""
    if law.family in (GAUSSIAN, COMPLEX_GAUSSIAN):
        return [built(sympy.Gt, law.parameters[1], S.Zero)]
    if law.family not in FAMILIES:
        return []
    return [_filled(law, rule) for rule in FAMILIES[law.family].requires.split("; ") if rule]


def counts(law: Stated) -> list[Expr]:
    """The parameters that must be whole."""
    return [law.parameters[i] for i in (WHOLE | {"Multinomial": (0,)}).get(law.family, ())]


def pieces(law: Stated, x: Expr) -> list[tuple[Expr, Expr, Expr]]:
    """The ends of each range of a law of real numbers, and its density or mass there."""
    if law.family == GAUSSIAN:
        law = Stated("Normal", (law.parameters[0], raised(law.parameters[1], S.Half)))
    ranges = (text.split("; ") for text in FAMILIES[law.family].ranges)
    return [(_filled(law, a), _filled(law, b), _filled(law, formula, x)) for a, b, formula in ranges]


def density(law: Stated, x: Expr) -> Expr:
    """The density or the mass of a law of real numbers, which is 0 outside its ranges."""
    cases = []
    for lower, upper, formula in pieces(law, x):
        tests = [
            built(sympy.Le, *pair)
            for pair in ((lower, x), (x, upper))
            if terms.kinds(built(sympy.Tuple, *pair)).isdisjoint((type(S.Infinity), type(S.NegativeInfinity)))
        ]
        if not tests:
            return formula
        cases.append(built(ExprCondPair, formula, built(sympy.And, *tests) if tests[1:] else tests[0]))
    return built(sympy.Piecewise, *cases, built(ExprCondPair, S.Zero, S.true))
