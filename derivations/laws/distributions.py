"""The named distributions, under the names and the parameter order of `sympy.stats`."""

from dataclasses import dataclass
from functools import lru_cache

from sympy import Basic, Expr, Rational, S, Symbol

from workings.derivations.errors import InputError
from workings.derivations.formulas.reading import read
from workings.derivations.laws.large_shapes import lettered, put_in
from workings.derivations.laws.law import Atom, Distribution, Piece
from workings.derivations.laws.step_names import Names


@dataclass(frozen=True)
class LawFamily:
    """Parameters, what they must meet, and each range of x with its density or its mass."""

    signature: str
    requires: str
    ranges: tuple[str, ...]
    discrete: bool = False

    @property
    def parameters(self) -> list[str]:
        """The parameters' names."""
        return [part.partition("=")[0] for part in self.signature.split(", ") if part]

    @property
    def defaults(self) -> list[Expr]:
        """The values of the last parameters, where they may be left out."""
        return [Rational(part.partition("=")[2]) for part in self.signature.split(", ") if "=" in part]


def _continuous(signature: str, requires: str, *ranges: str) -> LawFamily:
    return LawFamily(signature, requires, ranges)


def _discrete(signature: str, requires: str, *ranges: str) -> LawFamily:
    return LawFamily(signature, requires, ranges, discrete=True)


_BETA = "gamma(alpha + beta)/(gamma(alpha)*gamma(beta))"

FAMILIES = {
    "Arcsin": _continuous("a=0, b=1", "b > a", "a; b; 1/(pi*sqrt(x - a)*sqrt(b - x))"),
    "Beta": _continuous(
        "alpha, beta", "alpha > 0; beta > 0", f"0; 1; {_BETA}*x^(alpha - 1)*(1 - x)^(beta - 1)"
    ),
    "BetaPrime": _continuous(
        "alpha, beta", "alpha > 0; beta > 0", f"0; oo; {_BETA}*x^(alpha - 1)*(1 + x)^(-alpha - beta)"
    ),
    "Cauchy": _continuous("x0, gamma", "gamma > 0", "-oo; oo; gamma/(pi*(gamma^2 + (x - x0)^2))"),
    "Chi": _continuous("k", "k > 0", "0; oo; 2^(1 - k/2)*x^(k - 1)*exp(-x^2/2)/gamma(k/2)"),
    "ChiSquared": _continuous("k", "k > 0", "0; oo; x^(k/2 - 1)*exp(-x/2)/(2^(k/2)*gamma(k/2))"),
    "Erlang": _continuous("k, rate", "k > 0; rate > 0", "0; oo; rate^k*x^(k - 1)*exp(-rate*x)/gamma(k)"),
    "Exponential": _continuous("rate", "rate > 0", "0; oo; rate*exp(-rate*x)"),
    "FDistribution": _continuous(
        "d1, d2",
        "d1 > 0; d2 > 0",
        "0; oo; gamma((d1 + d2)/2)/(gamma(d1/2)*gamma(d2/2))"
        "*d1^(d1/2)*d2^(d2/2)*x^(d1/2 - 1)*(d1*x + d2)^(-(d1 + d2)/2)",
    ),
    "Frechet": _continuous(
        "a, s=1, m=0", "a > 0; s > 0", "m; oo; a/s*((x - m)/s)^(-1 - a)*exp(-((x - m)/s)^(-a))"
    ),
    "Gamma": _continuous("k, theta", "k > 0; theta > 0", "0; oo; x^(k - 1)*exp(-x/theta)/(theta^k*gamma(k))"),
    "GammaInverse": _continuous("a, b", "a > 0; b > 0", "0; oo; b^a*x^(-a - 1)*exp(-b/x)/gamma(a)"),
    "Gompertz": _continuous("b, eta", "b > 0; eta > 0", "0; oo; b*eta*exp(eta + b*x - eta*exp(b*x))"),
    "Gumbel": _continuous("beta, mu", "beta > 0", "-oo; oo; exp(-(x - mu)/beta - exp(-(x - mu)/beta))/beta"),
    "Kumaraswamy": _continuous("a, b", "a > 0; b > 0", "0; 1; a*b*x^(a - 1)*(1 - x^a)^(b - 1)"),
    "Laplace": _continuous(
        "mu, b", "b > 0", "-oo; mu; exp((x - mu)/b)/(2*b)", "mu; oo; exp((mu - x)/b)/(2*b)"
    ),
    "Logistic": _continuous("mu, s", "s > 0", "-oo; oo; exp((x - mu)/s)/(s*(1 + exp((x - mu)/s))^2)"),
    "LogLogistic": _continuous(
        "alpha, beta", "alpha > 0; beta > 0", "0; oo; beta/alpha*(x/alpha)^(beta - 1)/(1 + (x/alpha)^beta)^2"
    ),
    "LogNormal": _continuous(
        "mean, std", "std > 0", "0; oo; exp(-(log(x) - mean)^2/(2*std^2))/(x*std*sqrt(2*pi))"
    ),
    "Lomax": _continuous(
        "alpha, lamda", "alpha > 0; lamda > 0", "0; oo; alpha*lamda^alpha*(x + lamda)^(-alpha - 1)"
    ),
    "Maxwell": _continuous("a", "a > 0", "0; oo; sqrt(2/pi)*x^2*exp(-x^2/(2*a^2))/a^3"),
    "Nakagami": _continuous(
        "mu, omega", "mu > 0; omega > 0", "0; oo; 2*(mu/omega)^mu*x^(2*mu - 1)*exp(-mu*x^2/omega)/gamma(mu)"
    ),
    "NoncentralChiSquared": _continuous(
        "k, lamda",
        "k > 0; lamda > 0",
        "0; oo; exp(-(x + lamda)/2)*(x/lamda)^(k/4 - 1/2)*besseli(k/2 - 1, sqrt(lamda*x))/2",
    ),
    "Normal": _continuous("mean, std", "std > 0", "-oo; oo; exp(-(x - mean)^2/(2*std^2))/(std*sqrt(2*pi))"),
    "Pareto": _continuous("xm, alpha", "xm > 0; alpha > 0", "xm; oo; alpha*xm^alpha*x^(-alpha - 1)"),
    "PowerFunction": _continuous(
        "alpha, a, b", "alpha > 0; b > a", "a; b; alpha*(x - a)^(alpha - 1)/(b - a)^alpha"
    ),
    "Rayleigh": _continuous("sigma", "sigma > 0", "0; oo; x/sigma^2*exp(-x^2/(2*sigma^2))"),
    "Reciprocal": _continuous("a, b", "a > 0; b > a", "a; b; 1/(x*log(b/a))"),
    "Rice": _continuous(
        "nu, sigma",
        "nu >= 0; sigma > 0",
        "0; oo; x/sigma^2*exp(-(x^2 + nu^2)/(2*sigma^2))*besseli(0, x*nu/sigma^2)",
    ),
    "StudentT": _continuous(
        "nu", "nu > 0", "-oo; oo; gamma((nu + 1)/2)/(sqrt(nu*pi)*gamma(nu/2))*(1 + x^2/nu)^(-(nu + 1)/2)"
    ),
    "Triangular": _continuous(
        "a, b, c",
        "b > a; c >= a; b >= c",
        "a; c; 2*(x - a)/((b - a)*(c - a))",
        "c; b; 2*(b - x)/((b - a)*(b - c))",
    ),
    "Uniform": _continuous("left, right", "right > left", "left; right; 1/(right - left)"),
    "Wald": _continuous(
        "mean, shape",
        "mean > 0; shape > 0",
        "0; oo; sqrt(shape/(2*pi))*x^(-3/2)*exp(-shape*(x - mean)^2/(2*mean^2*x))",
    ),
    "Weibull": _continuous(
        "scale, shape",
        "scale > 0; shape > 0",
        "0; oo; shape/scale*(x/scale)^(shape - 1)*exp(-(x/scale)^shape)",
    ),
    "WignerSemicircle": _continuous("R", "R > 0", "-R; R; 2*sqrt(R^2 - x^2)/(pi*R^2)"),
    "Density": _continuous("f, lo, hi", "hi > lo", "lo; hi; f"),
    "Bernoulli": _discrete("p", "p >= 0; p <= 1", "0; 0; 1 - p", "1; 1; p"),
    "Binomial": _discrete("n, p", "n >= 0; p >= 0; p <= 1", "0; n; binomial(n, x)*p^x*(1 - p)^(n - x)"),
    "Die": _discrete("sides=6", "sides >= 1", "1; sides; 1/sides"),
    "DiscreteUniform": _discrete("items", ""),
    "Geometric": _discrete("p", "p > 0; p <= 1", "1; oo; p*(1 - p)^(x - 1)"),
    "Hypergeometric": _discrete(
        "N, m, n",
        "m >= 0; n >= 0; N >= m; N >= n",
        "Max(0, n + m - N); Min(n, m); binomial(m, x)*binomial(N - m, n - x)/binomial(N, n)",
    ),
    "NegativeBinomial": _discrete(
        "r, p", "r > 0; p > 0; p <= 1", "0; oo; binomial(x + r - 1, x)*(1 - p)^x*p^r"
    ),
    "Poisson": _discrete("lamda", "lamda > 0", "0; oo; lamda^x*exp(-lamda)/factorial(x)"),
    "Rademacher": _discrete("", "", "-1; -1; 1/2", "1; 1; 1/2"),
}

# The one value that is left when p is 0 or 1, where the formula for the masses would hold 0^0.
_CERTAIN = {("Binomial", 0): "0", ("Binomial", 1): "n", ("Geometric", 1): "1", ("NegativeBinomial", 1): "0"}

# The parameters that count something.
WHOLE = {"Binomial": (0,), "Die": (0,), "Hypergeometric": (0, 1, 2)}


def _named(distribution: Distribution) -> dict[str, Basic]:
    return dict(zip(FAMILIES[distribution.name].parameters, distribution.parameters, strict=False))


def requirements(distribution: Distribution) -> list[tuple[str, Basic]]:
    """What the parameters must meet: each rule in the family's own terms, and as a condition."""
    rules = [rule for rule in FAMILIES[distribution.name].requires.split("; ") if rule]
    return [(rule, read(rule, _named(distribution))) for rule in rules]


def _read(text: str, distribution: Distribution, x: Symbol) -> Expr:
    try:
        return read(text, {**_named(distribution), "x": x})
    except InputError:  # a part such as Γ(10^6) is too large to multiply out
        letters: dict[Expr, Symbol] = {}
        general = lettered(distribution, letters, Names(s.name for s in (x, *distribution.free_symbols)))
        if not letters:
            raise InputError(
                f"{distribution.expression} has a parameter too large to multiply out: "
                "give it a name, and set that, as in n=1000000"
            ) from None
        return put_in(_read(text, general, x), {letter: number for number, letter in letters.items()})


@lru_cache(maxsize=512)
def support(distribution: Distribution, x: Symbol) -> tuple[Piece | Atom, ...]:
    """The pieces of the density in x, or the point masses with x as their index."""
    if distribution.name == "DiscreteUniform":
        return tuple(Atom(item, S.One / len(distribution.parameters)) for item in distribution.parameters)
    family, symbols = FAMILIES[distribution.name], _named(distribution)
    if certain := _CERTAIN.get((distribution.name, symbols.get("p", -1))):
        return (Atom(read(certain, symbols), S.One),)
    found: list[Piece | Atom] = []
    for text in family.ranges:
        lower, upper, formula = (_read(part, distribution, x) for part in text.split("; "))
        if family.discrete:
            found.append(Atom(x, formula, x, lower, upper))
        elif lower != upper:
            found.append(Piece(lower, upper, formula))
    return tuple(found)
