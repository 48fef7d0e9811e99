"""Expectations whose truth comes from SciPy's moments, from counting, or from a textbook's formula."""

from fractions import Fraction
from itertools import product

from scipy import stats

LAWS = {
    r"\mathcal{N}(1, 4)": stats.norm(1, 2),
    r"\mathrm{Exp}(1/2)": stats.expon(scale=2),
    r"\mathrm{Gamma}(3, 2)": stats.gamma(3, scale=1 / 2),
    r"\mathrm{Beta}(2, 3)": stats.beta(2, 3),
    r"\mathcal{U}(-1, 3)": stats.uniform(-1, 4),
    r"\mathrm{Laplace}(1, 2)": stats.laplace(1, 2),
    r"\mathrm{Poisson}(2)": stats.poisson(2),
    r"\mathrm{Binomial}(7, 1/2)": stats.binom(7, 1 / 2),
    r"\mathrm{Geometric}(1/2)": stats.geom(1 / 2),
    r"\chi^2_3(2)": stats.ncx2(3, 2),
}
SAMPLE = r"X_1, \dots, X_n \sim "
# A prior, an observation, and the posterior mean with a slip of it.
CONJUGATE = [
    (
        r"\mathrm{Beta}(a, b)",
        r"\mathrm{Binomial}(y + 2, T)",
        "(a + y)/(a + b + y + 2)",
        "(a + y)/(a + b + 2)",
    ),
    (r"\mathrm{Gamma}(a, b)", r"\mathrm{Poisson}(T)", "(a + y)/(b + 1)", "(a + y)/b"),
    (r"\mathrm{Gamma}(a, b)", r"\mathrm{Exp}(T)", "(a + 1)/(b + y)", "a/(b + y)"),
    (r"\mathcal{N}(0, a)", r"\mathcal{N}(T, b)", "a y/(a + b)", "b y/(a + b)"),
]


def claimed(statement, truth, *assume):
    return f"claim({f'${statement}$'!r}, {[f'${part}$' for part in assume]!r})", truth


def beside(random, left, value, *assume):
    """The claim of the right value, or of one that is a little off."""
    slip = random.choice((0, 0, Fraction(1, 50), Fraction(-1, 7)))
    return claimed(f"{left} = {value} + ({slip})", not slip, *assume)


def moment(law, order):
    return Fraction(float(LAWS[law].moment(order))).limit_denominator(10_000)


def moments(random):
    (first, second), j, k = random.sample(sorted(LAWS), 2), random.randint(1, 3), random.randint(1, 2)
    value = moment(first, j) * moment(second, k) - 2 * moment(first, 2)
    return beside(
        random, rf"\mathbb{{E}}[X^{j} Y^{k} - 2 X^2]", value, rf"X \sim {first}", rf"Y \sim {second}"
    )


def sums_of_copies(random):
    law = random.choice(sorted(LAWS))
    a, b, c = (moment(law, order) for order in (1, 2, 3))
    value = f"({c}) n + 3 n (n - 1) ({a * b}) + n (n - 1) (n - 2) ({a**3})"
    return beside(random, r"\mathbb{E}[(\sum_{i=1}^n X_i)^3]", value, SAMPLE + law, r"n \in \mathbb{N}")


def order_statistics(random):
    law, value = random.choice(
        (
            (r"\mathcal{U}(0, a)", r"\frac{a (n - 1)}{n + 1}"),
            (r"\mathcal{U}(a, 3 a)", r"\frac{2 a (n - 1)}{n + 1}"),
        )
    )
    return beside(
        random, r"\mathbb{E}[X_{(n)} - X_{(1)}]", value, SAMPLE + law, r"n \in \mathbb{N}", "n > 1", "a > 0"
    )


def posteriors(random):
    prior, observation, *means = random.choice(CONJUGATE)
    truth = random.random() < 0.5
    top, bottom = means[not truth].split("/")
    assume = (rf"T \sim {prior}", rf"Y \mid T \sim {observation}", r"y \in \mathbb{N}")
    return claimed(rf"\mathbb{{E}}[T \mid Y = y] = \frac{{{top}}}{{{bottom}}}", truth, *assume)


def dice(random):
    weight, least = random.randint(1, 3), random.randint(3, 9)
    values = [x * y for x, y in product(range(1, 7), repeat=2) if weight * x + y >= least]
    left = rf"\mathbb{{E}}[X Y \mid {weight} X + Y \geq {least}]"
    return beside(random, left, Fraction(sum(values), len(values)), r"X, Y \sim \mathrm{Die}(6)")


def tails_that_are_too_heavy(random):
    """The formula is that of the mean where there is one, so it holds only under a further assumption."""
    body, law, value, need = random.choice(
        (
            ("X", r"\mathrm{Pareto}(1, a)", r"\frac{a}{a - 1}", "a > 1"),
            ("e^{X}", r"\mathrm{Exp}(a)", r"\frac{a}{a - 1}", "a > 1"),
            ("1/X", r"\mathrm{Gamma}(a, 1)", r"\frac{1}{a - 1}", "a > 1"),
        )
    )
    truth = random.random() < 0.5
    return claimed(rf"\mathbb{{E}}[{body}] = {value}", truth, rf"X \sim {law}", need if truth else "a > 0")


GENERATORS = [moments, sums_of_copies, order_statistics, posteriors, dice, tails_that_are_too_heavy]
