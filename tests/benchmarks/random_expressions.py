"""Derives the laws of randomly composed expressions, and counts those that fail their own checks.

Usage: random_expressions.py [COUNT [FIRST_SEED]]
"""

import sys
from collections import Counter
from random import Random

from sympy import Rational

from workings.derivations import InputError, Unsolved
from workings.derivations.laws.moments import moment
from workings.numeric.worker import Stopped, each
from workings.verify.derivation import checked_law
from workings.verify.sampling.law_checks import Failed
from workings.verify.sampling.moment_checks import agrees, by_quadrature

GUARD_SECONDS = 300  # work is counted, so only a hang reaches this
LAWS = [
    *[
        "Uniform(0, 1)",
        "Uniform(-1, 2)",
        "Uniform(1, 3)",
        "Uniform(-a, a)",
        "Triangular(-1, 2, 0)",
        "Beta(2, 3)",
    ],
    *["Normal(0, 1)", "Normal(1, a)", "Laplace(1, 2)", "Logistic(0, 1)", "Cauchy(0, 1)", "Arcsin(0, 1)"],
    *["Exponential(a)", "Exponential(2)", "Gamma(2, 1)", "Rayleigh(1)", "Pareto(1, 3)", "Weibull(1, 1/2)"],
    *["Bernoulli(1/3)", "Die(3)", "Binomial(3, 1/4)", "Poisson(2)", "Geometric(1/2)", "Rademacher()"],
]
MIXED = ["Uniform(X, X + 1)", "Normal(X, 1)", "Exponential(1 + Abs(X))", "Uniform(0, 1 + X^2)"]
UNARY = [
    *["2*{} - 1", "1 - {}", "{}/3", "{}^2", "{}^3", "Abs({} - 1)", "sqrt(Abs({}))", "exp(-{})", "atan({})"],
    *["1/(1 + {}^2)", "1/({} + 1/7)", "log(1 + Abs({}))", "Max({}, 1/2)", "Min({}, 1)", "sign({} - 1/3)"],
    *["floor({})", "{0}*({0} - 1)", "Piecewise(({0}, {0} < 1/2), (2 - {0}, True))"],
]
BINARY = ["{} + {}", "{} - {}", "{}*{}", "{}/(1/7 + {})", "Max({}, {})", "Min({}, {})"]
EVENTS = ["X > 1/2", "X < 3/2", "X < Y + 1", "Abs(X) < 3/2"]


def random_problem(seed):
    """An expression of one or two variables, what is given, and perhaps an event."""
    random = Random(seed)

    def wrapped(inner, chance):
        while random.random() < chance:
            inner, chance = f"({random.choice(UNARY).format(inner)})", chance / 3
        return inner

    if random.random() < 0.4:
        expression = wrapped("X", 1)
    else:
        other = random.choices("YX", (5, 1))[0]
        expression = wrapped(
            f"({random.choice(BINARY).format(wrapped('X', 0.3), wrapped(other, 0.3))})", 0.25
        )
    given = [f"X ~ {random.choice(LAWS)}", f"Y ~ {random.choice(MIXED if random.random() < 0.15 else LAWS)}"]
    return expression, given, random.choice(EVENTS) if random.random() < 0.15 else None


def outcome(seed):
    """How a problem comes out: "closed", "open", "declined", or "wrong" with the reason."""
    expression, given, event = random_problem(seed)
    try:
        law, (trial, *_) = checked_law(expression, given, "a > 0", event, {"a": Rational(3, 2)}, seed)
        if law.is_open:
            return "open", ""
        known = by_quadrature(law, trial, 1, False)
        mean = moment(law)
    except Failed as why:
        return "wrong", str(why)
    except (InputError, Unsolved) as why:
        return "declined", str(why)
    except Exception as error:
        return "wrong", repr(error)
    return (
        ("closed", "")
        if not known or agrees(mean, trial, *known)
        else ("wrong", f"the mean {mean} is not {known[0]}")
    )


def main(count=200, first=0):
    seeds, tally = range(first, first + count), Counter()
    for seed, found in zip(seeds, each(outcome, seeds, seconds=GUARD_SECONDS, workers=1), strict=True):
        kind, why = ("out of time", "") if isinstance(found, Stopped) else found
        tally[kind] += 1
        if kind not in ("closed", "open"):
            print(seed, kind, *random_problem(seed), why[:200], flush=True)
    print(dict(tally))
    return tally["wrong"] + tally["out of time"]


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
