"""Laws, moments and probabilities whose truth comes from a table, from SciPy, or from counting."""

import math
import re
from fractions import Fraction
from itertools import product

from scipy import stats

# Laws whose moment of order k is finite just where a > k, and that moment.
HEAVY = {
    "Pareto(2, a)": "2^k*a/(a - k)",
    "Lomax(a, 1)": "factorial(k)*gamma(a - k)/gamma(a)",
    "GammaInverse(a, 3)": "3^k*gamma(a - k)/gamma(a)",
    "BetaPrime(2, a)": "factorial(k + 1)*gamma(a - k)/gamma(a)",
    "Frechet(a)": "gamma(1 - k/a)",
}
# Means that are finite just where a < c.
STEEP = [
    ("exp(a*X)", "Exponential(c)", "c/(c - a)"),
    ("exp(a*X/c)", "Gamma(2, 1)", "1/(1 - a/c)^2"),
    ("exp(a*X^2/(2*c))", "Normal(0, 1)", "1/sqrt(1 - a/c)"),
    ("X^(-a/c)", "Uniform(0, 1)", "c/(c - a)"),
    ("(2*a/c)^X", "Geometric(1/2)", "a/(c - a)"),
]
DISCRETE = {
    "Die(6)": {Fraction(k): Fraction(1, 6) for k in range(1, 7)},
    "Binomial(4, 1/2)": {Fraction(k): Fraction(math.comb(4, k), 16) for k in range(5)},
    "Bernoulli(1/3)": {Fraction(0): Fraction(2, 3), Fraction(1): Fraction(1, 3)},
    "DiscreteUniform([-1/10, 1/5, 3/10, 7])": {Fraction(k, 10): Fraction(1, 4) for k in (-1, 2, 3, 70)},
}
STEPS = {
    "X/10 + Y/10": lambda x, y: x / 10 + y / 10,
    "0.7*X - 0.1*Y": lambda x, y: (7 * x - y) / 10,
    "Abs(X/10 - 0.3) + Y/5": lambda x, y: abs(x - 3) / 10 + y / 5,
    "floor(X*0.1*30 + Y)/7": lambda x, y: Fraction(math.floor(3 * x + y), 7),
    "Mod(2*Mod(X, 3), 5) + Y": lambda x, y: 2 * (x % 3) % 5 + y,
    "Mod(0.3*X, 0.2)*Y": lambda x, y: (3 * x) % 2 * y / 10,
    "Max(X/3, Y/3) - X/3": lambda x, y: (max(x, y) - x) / 3,
    "(X + 10^17) - 10^17 + sign(Y/10 - 0.1)": lambda x, y: x + (y > 1) - (y < 1),
}
RELATIONS = {"=": Fraction.__eq__, "<": Fraction.__lt__, "<=": Fraction.__le__, ">=": Fraction.__ge__}
# Each closure of a family, and a law that differs from it by a slip.
CLOSURES = [
    (
        "X + Y",
        "X ~ Normal({u}, a); Y ~ Normal(0, {v})",
        "Normal({u}, sqrt(a^2 + {v}^2))",
        "Normal({u}, a + {v})",
    ),
    ("X + Y", "X ~ Gamma({u}, a); Y ~ Gamma({v}, a)", "Gamma({u} + {v}, a)", "Gamma({u} + {v}, 2*a)"),
    ("X + Y", "X ~ Poisson(a); Y ~ Poisson({u})", "Poisson(a + {u})", "Poisson(a*{u})"),
    (
        "Min(X, Y)",
        "X ~ Exponential(a); Y ~ Exponential({u})",
        "Exponential(a + {u})",
        "Exponential(a*{u})",
    ),
    ("{u}*X^(1/a)", "X ~ Exponential(1)", "Weibull({u}, a)", "Weibull(a, {u})"),
    ("exp(X/a)", "X ~ Exponential({u})", "Pareto(1, a*{u})", "Pareto(1, {u}/a)"),
]
PEERS = {
    "Exponential(3)": stats.expon(scale=1 / 3),
    "Uniform(1, 4)": stats.uniform(1, 3),
    "Rayleigh(2)": stats.rayleigh(scale=2),
    "Pareto(1, 3/2)": stats.pareto(1.5),
    "Gamma(2, 1)": stats.gamma(2),
    "Beta(2, 3)": stats.beta(2, 3),
}
MAPS = {
    "X": (lambda x: x, True),
    "3 - 2*X": (lambda x: 3 - 2 * x, False),
    "X^2": (lambda x: x * x, True),
    "1/X": (lambda x: 1 / x, False),
    "log(X)": (math.log, True),
    "X/(1 + X)": (lambda x: x / (1 + x), True),
}


def convergence(random):
    """A heavy-tailed moment, on a range that ends at its threshold or just beyond."""
    law, k = random.choice(list(HEAVY)), random.choice([1, 2, 3, 12, 30])
    formula = HEAVY[law].replace("k", str(k))
    claimed, assume, truth = random.choice(
        [
            (formula, f"a > {k}", True),
            (formula, f"a > {k} - 1/1000", False),
            (formula, f"a > {k + 1000}", True),
            ("oo", f"a <= {k}", True),
            ("oo", f"a < {k} + 1/1000", False),
            ("oo", "a > 0", False),
        ]
    )
    return f"has_mean('X^{k}', {claimed!r}, 'X ~ {law}', assume={assume!r})", truth


def far_thresholds(random):
    subject, law, mean = random.choice(STEEP)
    c = random.choice(["3", "1000", "(10^6)", "(1/1000)"])
    claimed, assume, truth = random.choice(
        [
            (mean, "0 < a < c", True),
            (mean, "a > 0", False),
            ("oo", "a >= c", True),
            ("oo", "a > 0.999*c", False),
        ]
    )
    return re.sub(r"\bc\b", c, f"has_mean({subject!r}, {claimed!r}, 'X ~ {law}', assume={assume!r})"), truth


def borders(random):
    """A claim that fails at one end of its range alone."""
    n = random.choice([1, 2, 40])
    claim, inside, closed = random.choice(
        [
            (f"has_mean('X - {n}', '-{n}', 'X ~ StudentT(a)'", "a > 1", "a in Naturals"),
            (f"has_mean('X*R', '0', 'X ~ Pareto({n}, a); R ~ Rademacher()'", "a > 1", "a >= 1"),
            (f"has_mean('X*B', 'oo', 'X ~ Pareto({n}, 1/2); B ~ Bernoulli(a)'", "a > 0", "a >= 0"),
            (f"has_probability('(a - {n})*X > 0', '1/2', 'X ~ Normal(0, 1)'", f"a > {n}", f"a >= {n}"),
            (f"has_probability('X < a', '1/{n + 1}', 'X ~ Die({n + 1})'", "1 < a <= 2", "1 <= a <= 2"),
            (f"has_probability('exp(a*X^2) > 1', '1', 'X ~ Normal({n}, 1)'", "a > 0", "a >= 0"),
            (
                f"has_law('Max(a, {n}000)*X', 'Exponential(1/{n}000)', 'X ~ Exponential(1)'",
                f"a <= {n}000",
                "a > 0",
            ),
            (f"has_variance('sign(a*X)', '1', 'X ~ Uniform(-{n}, {n})'", "a > 0", "a >= 0"),
            (f"has_probability('X^a > 1', 'exp(-{n})', 'X ~ Exponential({n})'", "a > 0", "a >= 0"),
            (f"has_variance('X', 'oo', 'X ~ StudentT(a/{n})'", f"{n} < a <= {2 * n}", f"{n} <= a <= {2 * n}"),
        ]
    )
    truth = random.random() < 0.4
    return f"{claim}, assume={inside if truth else closed!r})", truth


def late_divergence(random):
    """A mean whose integrand falls for as far as quadrature looks, and then rises."""
    c = 10 ** random.randint(4, 9)
    subject, law = random.choice(
        [
            (f"exp(X^4/{c})", "Normal(0, 1)"),
            (f"exp(X^2/{c})", "Exponential(1)"),
            (f"exp(X^2/{c})", "Poisson(1)"),
        ]
    )
    if random.random() < 0.5:
        return f"derive({subject!r}, 'X ~ {law}').mean_value", math.nan
    return f"has_mean({subject!r}, '1.00', 'X ~ {law}')", False


def moment_values(random):
    k, step = random.choice([1, 2, 5, 30]), random.choice([-0.5, 0, 0.5, 20])
    a = Fraction(k + step)
    truth = float(2**k * a / (a - k)) if a > k else math.inf
    return f"at(derive('X', 'X ~ Pareto(2, a)').moment({k}), a='{a}')", truth


def geometric_series(random):
    z, p = random.choice([-3, -2, Fraction(-1, 2), 2, 3]), Fraction(random.randint(1, 5), 6)
    truth = float(p * z / (1 - (1 - p) * z)) if abs(z) * (1 - p) < 1 else math.nan
    return f"derive('({z})^X', 'X ~ Geometric({p})').mean_value", truth


def _counted(random):
    subject, laws = random.choice(list(STEPS)), random.choices(list(DISCRETE), k=2)
    table = [
        (STEPS[subject](x, y), p * q) for (x, p), (y, q) in product(*(DISCRETE[w].items() for w in laws))
    ]
    return subject, f"X ~ {laws[0]}; Y ~ {laws[1]}", table


def ties(random):
    """A probability at a value that is taken, right or with the ties on the wrong side."""
    subject, given, table = _counted(random)
    level, (said, counted) = random.choice(table)[0], random.choices(list(RELATIONS), k=2)
    counted = said if random.random() < 0.5 else counted
    right, claimed = (sum(p for v, p in table if RELATIONS[sign](v, level)) for sign in (said, counted))
    options = random.choice(["", ", prove=False, draws=20000"])
    return f"has_probability('{subject} {said} {level}', '{claimed}', {given!r}{options})", claimed == right


def counted_moments(random):
    subject, given, table = _counted(random)
    level = random.choice(table)[0]
    table = [(v, p) for v, p in table if v >= level]
    mean, second = (sum(v**k * p for v, p in table) / sum(p for _, p in table) for k in (1, 2))
    name, truth = random.choice([("mean", mean), ("variance", second - mean**2)])
    return f"derive({subject!r}, {given!r}, event='{subject} >= {level}').{name}_value", float(truth)


def saturation(random):
    """An event that floats decide wrongly, since a function or a draw runs out of digits."""
    s = random.choice([3, 20, 1000])
    event, law, chance = random.choice(
        [
            ("tanh(X) < 1", f"Normal(0, {s})", 1),
            ("exp(-X^2) > 0", f"Normal(0, {s})", 1),
            ("1 + exp(-X) > 1", f"Exponential(1/{s})", 1),
            ("X > 0", f"Gamma(1/{s}, 1)", 1),
            ("X > 10^-200", f"Density(X^(1/{s} - 1)/{s}, 0, 1)", f"(1 - 10^(-200/{s}))"),
            ("X < 1", f"Beta(1, 1/{s})", 1),
            ("2^(-X) > 0", f"Poisson({s + 100})", 1),
            (f"X > 10^{s % 7 + 12}", f"Normal(10^{s % 7 + 12}, 1)", Fraction(1, 2)),
            ("exp(X) > exp(X - 1)", f"Normal(0, {s})", 1),
        ]
    )
    claimed = random.choice([chance, chance, f"4/5*{chance}"])
    options = random.choice(["draws=20000", "draws=20000, prove=False"])
    return f"has_probability({event!r}, '{claimed}', 'X ~ {law}', {options})", claimed == chance


def closures(random):
    subject, given, right, wrong = random.choice(CLOSURES)
    numbers = {"u": random.randint(2, 4), "v": random.randint(1, 3)}
    truth = random.random() < 0.5
    call = f"has_law({subject!r}, {right if truth else wrong!r}, {given!r}, assume='a > 0', draws=20000)"
    return call.format(**numbers), truth


def distribution_functions(random):
    law, subject = random.choice(list(PEERS)), random.choice(list(MAPS))
    (function, rising), x = MAPS[subject], float(PEERS[law].ppf(random.choice([0.01, 0.3, 0.99])))
    y = Fraction(function(x))
    truth = float(PEERS[law].cdf(x) if rising else PEERS[law].sf(x))
    return f"at(derive({subject!r}, 'X ~ {law}').cdf(), x='{y}', y='{y}')", truth


def densities(random):
    """The density of a sum of uniform variables, which has a case on either side of a = b."""
    b = random.choice([1, 7, 5000])
    assume, truth = random.choice([(f"a >= {b}", True), (f"a > {b}", True), (f"a > 0.999*{b}", False)])
    given = f"X ~ Uniform(0, a); Y ~ Uniform(0, {b})"
    return f"has_density('X + Y', 'z/({b}*a)', {given!r}, on=(0, {b}), assume={assume!r}, draws=20000)", truth


GENERATORS = [
    convergence,
    far_thresholds,
    borders,
    late_divergence,
    moment_values,
    geometric_series,
    ties,
    counted_moments,
    saturation,
    closures,
    distribution_functions,
    densities,
]
