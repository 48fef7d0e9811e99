"""Limits, integrals, series and derivatives whose values follow from how they were put together."""

from fractions import Fraction

FAR = (1, 2, 7, 40, 1000, 10**6)
SMALL = tuple(map(Fraction, ("1", "2", "3", "1/2", "1/3", "5/2", "1/100")))


def claimed(statement, truth, *assume):
    return f"claim({statement!r}, {list(assume)!r})", truth


def valued(random, left, value, *assume):
    """The true value, or one that is off by a little or a lot. None stands for no value."""
    if value is None:
        return claimed(f"{left} = {random.choice(('0', '1', 'oo'))}", False, *assume)
    if random.random() < 0.5:
        return claimed(f"{left} = {value}", True, *assume)
    endless = str(value).endswith("oo")
    wrong = ("0", "1", f"-({value})") if endless else (f"{value} + 1", f"{value} - 1/10^30", "oo")
    return claimed(f"{left} = {random.choice(wrong)}", False, *assume)


def _scales(random):
    """A product of scales of growth, and the first of its exponents that is not zero."""
    exponents = [random.choice((0, 0, 1, -1)) * random.choice(SMALL) for _ in range(4)]
    scales = ("exp(({})*sqrt(x))", "x^({})", "exp(({})*sqrt(log(x)))", "log(x)^({})")
    return "*".join(scale.format(power) for scale, power in zip(scales, exponents, strict=True)), exponents


def rates_of_growth(random):
    body, exponents = _scales(random)
    leading = next(filter(None, exponents), 0)
    value = 1 if not leading else "oo" if leading > 0 else 0
    if random.random() < 0.3:
        return valued(
            random, f"Limit({body.replace('(x)', '(1/x)').replace('x^', '(1/x)^')}, x, 0, '+')", value
        )
    return valued(random, f"Limit({body}, x, oo)", value)


def convergence(random):
    """A positive integrand has a positive integral, whether or not that is finite."""
    body, (fast, power, slow, logs) = _scales(random)
    if random.random() < 0.5:
        body, power = f"{body}/x", power - 1
    diverges = next(filter(None, (fast, power + 1, slow, logs + 1)), 1) > 0
    statement, truth = random.choice((("< 0", False), ("= oo", diverges), ("= -oo", False)))
    return claimed(f"Integral({body}, (x, 3, oo)) {statement}", truth)


def waves(random):
    angle, c = random.choice(("x", "3*x", "x^2", "log(x)", "x/1000", "sqrt(x)")), random.choice(FAR)
    s, k = f"sin({angle})", f"cos({angle})"
    bounded = random.choice(
        (f"{s} - {k}", f"{s}*{k}", f"{s}^2", f"Abs({s}) - Abs({k})", f"{s} - sin(2*{angle})")
    )
    body, value = random.choice(
        (
            (f"{c} + {bounded}", None),
            (f"{c} + ({bounded})/x", c),
            (f"x + {c}*({bounded})", "oo"),
            (f"({c}*x + {bounded})/(x + {k})", c),
            (f"x*(1 + {s})", None),
            (f"x*(2 + {s})", "oo"),
            (f"{s}/{k}/x^{random.choice((1, 2))}", None),
            (f"1/(x*(1 + {s}))", None),
            (f"exp(x*{s})", None),
            (f"log(1 + {s})/x", None),
            (f"x*(x - floor(x))^{random.choice((1, 2))}", None),
        )
    )
    return valued(random, f"Limit({body}, x, oo)", value)


def sides_of_a_limit(random):
    a, side = random.choice((0, 1, -3, 1000)), random.choice(("+", "-", "+-"))
    u = f"(x - ({a}))"
    body, above, below = random.choice(
        (
            (f"log({u})", "-oo", ...),
            (f"sqrt({u})^2 + 1", 1, ...),
            (f"{u}*log(-{u})", ..., 0),
            (f"exp(log({u}))/{u}", 1, ...),
            (f"asin(1 + {u})", ..., "pi/2"),
            (f"Abs({u})/{u}", 1, -1),
            (f"exp(1/{u})", "oo", 0),
            (f"acot({u})", "pi/2", "-pi/2"),
            (f"sin({u})/{u}", 1, 1),
            (f"(1 - cos(3*{u}))/{u}^2", "9/2", "9/2"),
        )
    )
    values = {value for mark, value in (("+", above), ("-", below)) if mark in side} - {...}
    left = f"Limit({body}, x, {a}, {side!r})"
    if len(values) == 1:
        return valued(random, left, *values)
    return claimed(f"{left} = {random.choice([v for v in (above, below) if v is not ...])}", False)


def limits_at_borders(random):
    """The value holds inside a range of the parameter, and not at its end."""
    c, closed = random.choice(FAR), random.random() < 0.5
    sign = "<=" if closed else "<"
    statement, *assume = random.choice(
        (
            (f"Limit((q/{c})^n, n, oo) = 0", f"-{c} {sign} q < {c}", "n in Naturals"),
            (f"Limit(n*(q/{c})^n, n, oo) = 0", f"0 < q {sign} {c}"),
            (f"Limit(x^({c} - a), x, oo) = 0", f"{c} {sign} a"),
            (f"Limit(((a - {c})*x + 1)/((a - {c})*x + 2), x, oo) = 1", f"{c} {sign} a"),
            (f"Limit(atan((a - {c})*x), x, oo) = pi/2", f"{c} {sign} a"),
            (f"Limit((a - {c})/(a - {c}) + x, x, 0) = 1", f"{c} {sign} a"),
            (f"Limit(Abs(a - {c})^x, x, 0, '+') = 1", f"{c} {sign} a"),
        )
    )
    return claimed(statement, not closed, *assume)


def antiderivatives(random):
    c, n = random.choice(FAR[:5]), random.randint(1, 3)
    left, value = random.choice(
        (
            (f"Integral(1/(x - {c})^2, (x, {c - 1}, {c + n}))", "oo"),
            (f"Integral(1/(x - {c}), (x, {c - 1}, {c + 1}))", None),
            (f"Integral(1/sqrt(Abs(x - {c})), (x, {c - 1}, {c + n * n}))", 2 + 2 * n),
            (f"Integral(Abs(x - {c}), (x, 0, {c + n}))", Fraction(c * c + n * n, 2)),
            (f"Integral(sign(x - {c})*x, (x, 0, {2 * c}))", c * c),
            (f"Integral(sin({n}*x) + cos({n}*x), (x, 0, oo))", None),
            (f"Integral(exp(-x/{c})*cos({n}*x), (x, 0, oo))", Fraction(c, 1 + (n * c) ** 2)),
            (f"Integral(1/(1 + (x - {c})^2), (x, -oo, oo))", "pi"),
            (f"Integral(x/({c} + x^2), (x, -oo, oo))", None),
            (f"Integral(1/(x*log(x)^{n}), (x, e, oo))", "oo" if n == 1 else Fraction(1, n - 1)),
        )
    )
    return valued(random, left, value)


def tables_at_borders(random):
    """Each converges to this value for s > c, and not at s = c."""
    c, closed = random.choice(FAR[:4]), random.random() < 0.5  # SymPy multiplies out a power of 1000
    t = f"(s - {c})"
    left, value = random.choice(
        (
            (f"Integral(x^({t} - 1)*exp(-2*x), (x, 0, oo))", f"gamma({t})/2^{t}"),
            (f"Integral(x^({t} - 1)*(1 - x)^(1/2), (x, 0, 1))", f"beta({t}, 3/2)"),
            (f"Integral(x^({t} - 1)*(1 + x)^(-{t} - 1/2), (x, 0, oo))", f"beta({t}, 1/2)"),
            (f"Integral(x^(-1 - {t}), (x, 1, oo))", f"1/{t}"),
            (f"Sum((1 + {t})^(-k), (k, 1, oo))", f"1/{t}"),
            (f"Sum(k*(-1/(1 + {t}))^k, (k, 0, oo))", f"-(1 + {t})/(2 + {t})^2"),
        )
    )
    if closed:  # the right side is given a value at the border
        return claimed(f"{left} = Piecewise(({value}, s > {c}), (-1/4, True))", False, f"s >= {c}")
    return valued(random, left, value, f"s > {c}")


def series(random):
    c, m = random.choice(FAR[:5]), random.randint(0, 3)
    left, value = random.choice(
        (
            (f"Sum({c}^k/factorial(k), (k, 0, oo))", f"exp({c})"),
            (f"Sum(binomial(k + {m}, {m})/{c + 1}^k, (k, 0, oo))", Fraction(c + 1, c) ** (m + 1)),
            (f"Sum(1/((k + {c})*(k + {c + 1})), (k, 0, oo))", Fraction(1, c)),
            (f"Sum(1/(k + {c}), (k, 0, oo))", "oo"),
            (f"Sum((-1)^k*k^{m}, (k, 1, oo))", None),
            (f"Sum((1 + 1/{c})^k, (k, 0, oo))", "oo"),
            (f"Sum((-1)^k*binomial({m + 1}, k), (k, 0, oo))", 0),
            (f"Sum(1/k^{m + 2}, (k, 1, oo))", f"zeta({m + 2})"),
        )
    )
    return valued(random, left, value)


def derivatives(random):
    """The formula for the slope holds on one side of a corner or a jump, and not at it."""
    c = random.choice(FAR)
    body, slope = random.choice(
        (
            (f"Abs(x - {c})", f"sign(x - {c})"),
            (f"Max(x, {c})", f"Heaviside(x - {c})"),
            (f"Integral(sign(t - {c}), (t, 0, x))", f"sign(x - {c})"),
            (f"Integral(Heaviside(t - {c})*t, (t, 0, x))", f"Heaviside(x - {c})*x"),
            (f"Derivative(Integral(Abs(t - {c}), (t, 0, x)), x)", f"sign(x - {c})"),
            (f"acot(x - {c})", f"-1/(1 + (x - {c})^2)"),
            (f"sqrt((x - {c})^2)", f"sign(x - {c})"),
        )
    )
    beyond = random.random() < 0.5
    return claimed(f"Derivative({body}, x) = {slope}", beyond, f"x > {c if beyond else c - 3}")


GENERATORS = [
    rates_of_growth,
    convergence,
    waves,
    sides_of_a_limit,
    limits_at_borders,
    antiderivatives,
    tables_at_borders,
    series,
    derivatives,
]
