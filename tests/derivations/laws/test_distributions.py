import pytest
from sympy import Rational, Symbol, stats

from workings.derivations.laws import Distribution, Piece
from workings.derivations.laws.distributions import FAMILIES, support

PARAMETERS = {
    "Bernoulli": (Rational(1, 3),),
    "Binomial": (5, Rational(1, 3)),
    "Die": (4,),
    "FDistribution": (3, 5),
    "Geometric": (Rational(1, 3),),
    "Hypergeometric": (12, 5, 4),
    "NegativeBinomial": (3, Rational(1, 3)),
    "Triangular": (1, 4, 2),
}


@pytest.mark.parametrize("name", sorted(set(FAMILIES) & set(dir(stats)) - {"DiscreteUniform"}))
def test_names_and_parameter_order_are_those_of_sympy_stats(name):
    usual = (2, Rational(7, 2), 5)[: len(FAMILIES[name].parameters)]
    parameters = tuple(map(Rational, PARAMETERS.get(name, usual)))
    x = Symbol("x", real=True)
    theirs = getattr(stats, name)("X", *parameters).pspace.distribution
    for part in support(Distribution(name, parameters), x):
        if isinstance(part, Piece):
            low = part.lower if part.lower.is_finite else min(part.upper, 0) - 2
            at = low + min(part.upper - low, 2) / 3
            ours, wanted = part.formula.subs(x, at), theirs.pdf(at)
        else:
            at = min(part.lower + 1, part.upper)
            ours, wanted = part.mass.subs(x, at), theirs.pmf(at) if hasattr(theirs, "pmf") else theirs.pdf(at)
        assert float(ours) == pytest.approx(float(wanted), rel=1e-12)
