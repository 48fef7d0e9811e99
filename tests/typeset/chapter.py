"""A user's file with one of everything, and with awkward text."""

from sympy import Integral, Piecewise, Rational, Symbol, exp, oo, pi, sqrt, symbols

from workings.derivations import Result, Step, Table, assume
from workings.verify import chain, claim, derive, printed_number

a, b, x = symbols("a b x", positive=True)
AWKWARD = r"50% of a_b & #1 \input{x} <script>alert(1)</script>"

weight = derive("Max(X, 1)", ["X ~ Exponential(a)"], ["a > 0"], values={"a": 2})

area = Result(
    AWKWARD,
    Symbol(r"\hat{A}_{\mathrm{tot}}"),
    sqrt(pi / a) / 2,
    (
        Step(
            "by definition",
            Symbol(r"\hat{A}_{\mathrm{tot}}"),
            Integral(exp(-a * x**2), (x, 0, oo)),
            role="definition",
        ),
        Step(AWKWARD, Integral(exp(-a * x**2), (x, 0, oo)), sqrt(pi / a) / 2),
    ),
    assume(a > 0),
    values={a: Rational(10**6)},
)
wrong = Result("A slip in a step", Symbol("q"), a**2 + b**2, (Step("expand", (a + b) ** 2, a**2 + b**2),))
cases = Result("Cases", Symbol("g"), Piecewise((((x + a) ** 9).expand(), x <= a), (1 / x, x <= b), (0, True)))
long = Result("Long", Symbol("h"), sqrt(((a + b + x) ** 5).expand()) / ((a + 2 * x) ** 8).expand())
tall = Result(
    "Taller than a page", Symbol("t"), sum(Rational(k, 7) * x**k / (a + k) ** 3 for k in range(1, 150))
)
count = Result("A count", Symbol("c"), Rational(123456789))
repeated = Result(
    "Repeated", Symbol("r"), sum(exp(-k * sqrt(a**2 + b**2 + x**2 + 1)) / k for k in range(1, 5))
)
wide = Result(
    "Wide",
    None,
    Table(
        (AWKWARD, *(f"a long heading, number {k}" for k in range(7))),
        tuple((f"[{n}] {AWKWARD}", *(Rational(n * 1000 + k, 7) for k in range(6)), "0.25") for n in range(3)),
    ),
)

steps = chain("(p + q)^2", "p^2 + 2*p*q + q^2", "<=", "2*(p^2 + q^2)", title="«Größe» ∝ Ж")
square = claim("(b + a)^2 = b^2 + 2*a*b + a^2", title="A square")
slip = claim("(a - b)^2 = a^2 + 2*a*b + b^2", title=AWKWARD).erratum("(a - b)^2 = a^2 - 2*a*b + b^2")
root = claim("sqrt(t^2) = t").erratum(claim("sqrt(t^2) = t", assume=["t >= 0"]))
rounded = printed_number("3.14e-2", "pi/1000").erratum("3.14e-3")
