"""Remainders, proportions and optima whose truth follows from how they were put together."""

from fractions import Fraction
from math import factorial

SERIES = {
    "exp(u)": lambda k: Fraction(1, factorial(k)),
    "1/(1 - u)": lambda k: Fraction(1),
    "log(1 + u)": lambda k: Fraction((-1) ** (k + 1), k) if k else Fraction(0),
    "(1 + u)^(-2)": lambda k: Fraction((-1) ** k * (k + 1)),
}


def claimed(statement, truth, *assume):
    return f"claim({statement!r}, {list(assume)!r})", truth


def remainders(random):
    """No coefficient after the first is 0, so the remainder is of just the next power."""
    function, coefficient = random.choice(list(SERIES.items()))
    small, tendency = random.choice((("x", "x -> 0"), ("x", "x -> 0+"), ("(1/x)", "x -> oo")))
    count, sign = random.randint(1, 4), random.choice("Oo")
    power = count + random.choice((-1, 0, 0, 1))
    shown = " + ".join(f"({coefficient(k)})*u^{k}" for k in range(1, count))
    statement = f"{function} = {coefficient(0)} + {shown or 0} + {sign}({small}^{power})"
    truth = power <= count if sign == "O" else power < count
    return claimed(statement.replace("u", f"(a*{small})"), truth, tendency, "a > 0")


def scales(random):
    left, right = ([random.choice((0, 1, 1, Fraction(1, 100))) for _ in range(3)] for _ in range(2))
    sides = ["exp(({})*sqrt(n))*n^({})*log(n)^({})".format(*powers) for powers in (left, right)]
    form, truth = random.choice(
        (("{} = O({})", left <= right), ("{} = o({})", left < right), ("{} + 1/n ~ {}", left == right))
    )
    return claimed(form.format(*sides), truth, "n -> oo")


def proportions(random):
    a, b = random.randint(1, 3), random.randint(1, 3)
    factor, truth = random.choice((("c", True), ("e^{c^2}", True), ("x^{1/1000}", False), ("c^x", False)))
    definition = rf"$p(x) = {factor} x^{a} e^{{-{b} (x - c)}}$"
    return claimed(rf"$p(x) \propto x^{a} e^{{-{b} x}}$", truth, definition, "x > 0", "c > 0")


def optima(random):
    k = random.randint(1, 4)
    kind, body, place, value = random.choice(
        (
            ("max", f"x^{k}*exp(-a*x)", f"{k}/a", f"({k}/a)^{k}*exp(-{k})"),
            ("min", f"x + {k * k}*a^2/x", f"{k}*a", f"{2 * k}*a"),
            ("min", f"a*x - {k}*log(x)", f"{k}/a", f"{k} - {k}*log({k}/a)"),
        )
    )
    word, right = random.choice(((f"arg{kind}", place), (f"{kind}imum", value)))
    error = random.choice(("0", "0", "1", "1/10^6", "-1/10^6"))
    return claimed(f"{word}({body}, x, x > 0) = {right} + ({error})*a", error == "0", "a > 0")


GENERATORS = [remainders, scales, proportions, optima]
