"""Named laws at far parameters and in far tails, against their textbook formulas in mpmath."""

from fractions import Fraction

import mpmath

mp = mpmath.mp.clone()
mp.dps = 60


def size(random, low, high):
    return random.randint(1, 9) * Fraction(10) ** random.randint(low, high)


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def series(ratio):
    """1 + r(0) + r(0)r(1) + ..., whose terms are positive and fall."""
    total, term, n = mp.one, mp.one, 0
    while term > 1e-25 * total:
        term *= ratio(n)
        total, n = total + term, n + 1
    return total


def gamma_tails(a, z):
    if z > a + 1:
        above = mp.gammainc(a, z, regularized=True) if a < 1000 else None
        if above is None:  # the terms fall long before they change sign
            above = mp.exp((a - 1) * mp.log(z) - z - mp.loggamma(a)) * series(lambda n: (a - 1 - n) / z)
        return 1 - above, above
    below = mp.exp(a * mp.log(z) - z - mp.loggamma(a + 1)) * series(lambda n: z / (a + n + 1))
    return below, 1 - below


def beta_tails(a, b, odds):
    if odds > (a + 1) / (b + 1):
        return beta_tails(b, a, 1 / odds)[::-1]
    x = odds / (1 + odds)
    below = x**a * (1 - x) ** b / (a * mp.beta(a, b)) * series(lambda n: x * (a + b + n) / (a + n + 1))
    return below, 1 - below


def exponential_tails(z):
    return -mp.expm1(-z), mp.exp(-z)


def located(random):
    name, cdf, pdf = random.choice(
        [
            ("Normal", mp.ncdf, mp.npdf),
            ("Logistic", lambda z: 1 / (1 + mp.exp(-z)), lambda z: 1 / (2 * mp.cosh(z / 2)) ** 2),
            ("Cauchy", lambda z: mp.atan2(1, -z) / mp.pi, lambda z: 1 / (mp.pi * (1 + z * z))),
            (
                "Laplace",
                lambda z: mp.exp(z) / 2 if z < 0 else 1 - mp.exp(-z) / 2,
                lambda z: mp.exp(-abs(z)) / 2,
            ),
        ]
    )
    s = size(random, -30, 30)
    m = s * random.choice([0, 1, -1]) * size(random, 0, 8)
    x = float(m + s * Fraction(random.uniform(-35, 35) * random.choice([1, 0.1])))
    z = (x - real(m)) / real(s)
    return f"{name}(m, s)", {"m": m, "s": s}, x, (cdf(z), cdf(-z)), pdf(z) / real(s), None


def log_normal(random):
    m, s = Fraction(random.randint(-60, 60)), size(random, -6, -1)
    x = float(mp.exp(real(m) + real(s) * random.uniform(-30, 30)))
    z = (mp.log(x) - real(m)) / real(s)
    mean = mp.exp(real(m + s * s / 2))
    return "LogNormal(m, s)", {"m": m, "s": s}, x, (mp.ncdf(z), mp.ncdf(-z)), mp.npdf(z) / x / real(s), mean


def gamma(random):
    k, s = size(random, -3, 6), size(random, -20, 20)
    a = real(k)
    guess = a * mp.exp(random.uniform(-20, 10) / mp.sqrt(a)) if k > 5 else 10 ** random.uniform(-150, 2)
    x = float(guess * real(s))
    z = x / real(s)
    pdf = mp.exp(a * mp.log(z) - z - mp.loggamma(a)) / x
    return "Gamma(k, s)", {"k": k, "s": s}, x, gamma_tails(a, z), pdf, real(k * s)


def beta(random):
    p, q = size(random, -2, 2), size(random, -2, 2)
    a, b = real(p), real(q)
    odds = a / b * mp.exp(random.uniform(-8, 8) * min(2, mp.sqrt(1 / a + 1 / b)))
    x = mp.mpf(float(odds / (1 + odds)))
    pdf = x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)
    return "Beta(a, b)", {"a": p, "b": q}, float(x), beta_tails(a, b, x / (1 - x)), pdf, a / (a + b)


def student(random):
    n = size(random, -1, 2)
    nu, x = real(n), mp.mpf(random.choice([1, -1]) * 10 ** random.uniform(-3, 1 + 20 / float(1 + n)))
    tail = beta_tails(mp.mpf(0.5), nu / 2, x * x / nu)[1] / 2
    pdf = (1 + x * x / nu) ** (-(nu + 1) / 2) / mp.sqrt(nu) / mp.beta(0.5, nu / 2)
    return "StudentT(n)", {"n": n}, float(x), (tail, 1 - tail)[:: 1 if x < 0 else -1], pdf, None


def weibull(random):
    k, s = size(random, -1, 3), size(random, -20, 20)
    x = float(real(s) * mp.mpf(10 ** random.uniform(-12, 2.5)) ** (1 / real(k)))
    z = (x / real(s)) ** real(k)
    mean = real(s) * mp.gamma(1 + 1 / real(k))
    return "Weibull(s, k)", {"s": s, "k": k}, x, exponential_tails(z), real(k) * z * mp.exp(-z) / x, mean


def pareto(random):
    k, s = size(random, 0, 5) + 1, size(random, -20, 20)
    x = float(real(s) * mp.exp(10 ** random.uniform(-6, 2.3) / real(k)))
    z = real(k) * mp.log(x / real(s))
    return (
        "Pareto(s, k)",
        {"s": s, "k": k},
        x,
        exponential_tails(z),
        real(k) * mp.exp(-z) / x,
        real(k * s / (k - 1)),
    )


def poisson(random):
    rate = size(random, -8, 7 if random.random() < 0.2 else 2)
    m = real(rate)
    k = max(0, int(m + random.uniform(-25, 25) * mp.sqrt(m + 0.1)))
    pmf = mp.exp(k * mp.log(m) - m - mp.loggamma(k + 1))
    return "Poisson(l)", {"l": rate}, k, gamma_tails(mp.mpf(k + 1), m)[::-1], pmf, m


def binomial(random):
    n = size(random, 1, 6 if random.random() < 0.2 else 1)
    chance = random.choice([size(random, -6, -1), Fraction(1, 2)])
    count, p = real(n), real(chance)
    k = int(min(count - 1, max(0, count * p + random.uniform(-25, 25) * mp.sqrt(count * p * (1 - p)))))
    pmf = mp.binomial(count, k) * p**k * (1 - p) ** (count - k)
    if k < count * p:
        below = pmf * series(lambda j: (k - j) * (1 - p) / ((count - k + j + 1) * p))
        tails = below, 1 - below
    else:
        rise = (count - k) * p / ((k + 1) * (1 - p))
        above = pmf * rise * series(lambda j: (count - k - j - 1) * p / ((k + j + 2) * (1 - p)))
        tails = 1 - above, above
    return "Binomial(n, p)", {"n": n, "p": chance}, k, tails, pmf, count * p


def geometric(random):
    chance = size(random, -11, -1)
    p = real(chance)
    k = int(10 ** random.uniform(-6, 2.3) / p) + 1
    return (
        "Geometric(p)",
        {"p": chance},
        k,
        exponential_tails(-k * mp.log1p(-p)),
        p * (1 - p) ** (k - 1),
        1 / p,
    )


def question(random, made, density, by_name):
    law, values, x, (below, above), height, mean = made
    form = f'form("X ~ {law}", { {name: str(v) for name, v in values.items()} }, by_name={by_name})'
    asked = [(f"{density}({x!r})", height), (f"cdf({x!r})", below), (f"sf({x!r})", above)]
    # A level is put half a step short of a point mass, and a quantile must not hang on its last bit.
    step = height / 2 if density == "pmf" else 0
    if min(below, above) > 1e-250 and (height * (1 if step else abs(x)) > 1e-4 * min(below, above)):
        level = float(below - step if below < above else above + step)
        asked += [(f"{'ppf' if below < above else 'isf'}({level!r})", x)] * (
            2 if by_name else random.random() < 0.25
        )
    asked += [('expect("x")', mean)] * (mean is not None)
    call, truth = random.choice(asked)
    return f"{form}.{call}", float(truth)


CONTINUOUS = [located, located, log_normal, gamma, gamma, beta, student, weibull, pareto]


def by_closed_forms(random):
    return question(random, random.choice(CONTINUOUS)(random), "pdf", True)


def by_quadrature(random):
    return question(random, random.choice(CONTINUOUS)(random), "pdf", False)


def point_masses(random):
    return question(random, random.choice([poisson, binomial, geometric])(random), "pmf", True)


GENERATORS = [by_closed_forms, by_quadrature, point_masses]
