import numpy as np
import pytest
from scipy import stats
from sympy import Symbol

from workings.derivations import InputError, Unsolved, read
from workings.derivations.laws.law import Distribution, Law, Problem, RandomVariable
from workings.numeric import Sampler
from workings.numeric.sampling.recipes import RECIPES

pytestmark = pytest.mark.filterwarnings("error")

PEERS = {
    "Arcsin 1 3": stats.arcsine(1, 2),
    "Beta 2 3": stats.beta(2, 3),
    "BetaPrime 2 3": stats.betaprime(2, 3),
    "Cauchy 2 3": stats.cauchy(2, 3),
    "Chi 3": stats.chi(3),
    "ChiSquared 3": stats.chi2(3),
    "Erlang 2 4": stats.gamma(2, scale=1 / 4),
    "Exponential 4": stats.expon(scale=1 / 4),
    "FDistribution 2 5": stats.f(2, 5),
    "Frechet 2 3 4": stats.invweibull(2, 4, 3),
    "Gamma 2 3": stats.gamma(2, scale=3),
    "GammaInverse 2 3": stats.invgamma(2, scale=3),
    "Gompertz 2 3": stats.gompertz(3, scale=1 / 2),
    "Gumbel 2 3": stats.gumbel_r(3, 2),
    "Kumaraswamy 1 3": stats.beta(1, 3),
    "Laplace 2 3": stats.laplace(2, 3),
    "Logistic 2 3": stats.logistic(2, 3),
    "LogLogistic 2 3": stats.fisk(3, scale=2),
    "LogNormal 2 3": stats.lognorm(3, scale=np.exp(2)),
    "Lomax 2 3": stats.lomax(2, scale=3),
    "Maxwell 2": stats.maxwell(scale=2),
    "Nakagami 2 9": stats.nakagami(2, scale=3),
    "NoncentralChiSquared 3 2": stats.ncx2(3, 2),
    "Rice 3 2": stats.rice(1.5, scale=2),
    "Normal 2 3": stats.norm(2, 3),
    "Pareto 2 3": stats.pareto(3, scale=2),
    "PowerFunction 2 3 7": stats.powerlaw(2, 3, 4),
    "Rayleigh 2": stats.rayleigh(scale=2),
    "Reciprocal 2 9": stats.loguniform(2, 9),
    "StudentT 3": stats.t(3),
    "Triangular 1 5 2": stats.triang(1 / 4, 1, 4),
    "Uniform 2 5": stats.uniform(2, 3),
    "Wald 2 3": stats.invgauss(2 / 3, scale=3),
    "Weibull 2 3": stats.weibull_min(3, scale=2),
    "WignerSemicircle 2": stats.semicircular(scale=2),
    "Bernoulli 1/4": stats.bernoulli(1 / 4),
    "Binomial 5 1/4": stats.binom(5, 1 / 4),
    "Die 4": stats.randint(1, 5),
    "DiscreteUniform 2 3 4": stats.randint(2, 5),
    "Geometric 1/4": stats.geom(1 / 4),
    "Hypergeometric 12 5 4": stats.hypergeom(12, 5, 4),
    "NegativeBinomial 3 1/4": stats.nbinom(3, 1 / 4),
    "Poisson 3": stats.poisson(3),
    "Rademacher": stats.rv_discrete(values=([-1, 1], [0.5, 0.5])),
}


def problem(expression, event="1 > 0", **sources):
    def source(words):
        return (
            Distribution(words.split()[0], tuple(map(read, words.split()[1:])))
            if isinstance(words, str)
            else words
        )

    variables = tuple(
        RandomVariable(Symbol(name, real=True), source(words)) for name, words in sources.items()
    )
    return Problem(read(expression), variables, event=read(event))


def follows(question, cdf, size=10_000):
    draws = np.sort(Sampler(question)(np.random.default_rng(0), size))
    at = draws[:: size // 50]
    return np.abs(np.searchsorted(draws, at, side="right") / size - cdf(at)).max() < 2 / np.sqrt(size)


def test_each_recipe_draws_its_distribution():
    assert {words.split()[0] for words in PEERS} == set(RECIPES)
    assert [words for words, peer in PEERS.items() if not follows(problem("X", X=words), peer.cdf)] == []


def test_a_custom_density_also_with_a_random_parameter():
    assert follows(problem("X", X="Density 1/(pi*sqrt(X*(1-X))) 0 1"), stats.arcsine.cdf, 500_000)
    mixture = problem("X", S="Gamma 3 1", X="Density 2*X/S^2 0 S")
    assert follows(mixture, stats.gamma(2).cdf, 2000)


def test_a_derived_law_is_drawn_from_its_premises():
    below = Law(Symbol("t"), (), problem=problem("U", "U < S", U="Uniform 0 2"))
    assert follows(problem("X", S="Density S/2 0 2", X=below), stats.beta(1, 2, scale=2).cdf)


def beyond(peer, level):
    return lambda x: 1 - peer.sf(x) / peer.sf(level)


@pytest.mark.parametrize(
    ("question", "cdf"),
    [
        (problem("X", "X > 1", X="Normal 0 1"), beyond(stats.norm, 1)),
        (problem("X", "X > 12", X="Normal 0 1"), beyond(stats.norm, 12)),
        (problem("X", "Abs(X - 3) < 10^-9", X="Gamma 2 1"), stats.uniform(3 - 1e-9, 2e-9).cdf),
        (problem("X + Y", "X + Y > 40", X="Exponential 1", Y="Exponential 1"), beyond(stats.gamma(2), 40)),
        (problem("J", "J + K == 40", J="Poisson 1", K="Poisson 3"), stats.binom(40, 1 / 4).cdf),
        (problem("X", "X > 30", X="Density exp(-X) 0 oo"), beyond(stats.expon, 30)),
    ],
)
def test_an_event_however_rare(question, cdf):
    assert follows(question, cdf)


def test_an_impossible_event_and_a_bad_parameter_are_refused():
    with pytest.raises(Unsolved, match="never met"):
        follows(problem("X", "X > 2", X="Uniform 0 1"), None)
    with pytest.raises(InputError, match="X ~ Normal is not defined at some draws of S"):
        follows(problem("X", S="Normal 1 1", X="Normal 0 S"), None)
