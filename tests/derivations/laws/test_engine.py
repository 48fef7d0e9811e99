import mpmath
import pytest
from sympy import Eq, Ne, Rational, Symbol, nan, oo, sqrt

from workings.derivations import InputError, cases_of, expectation, law_of, printing, problem_of, read
from workings.derivations.formulas.multiprecision import order
from workings.derivations.formulas.precise import value
from workings.derivations.laws import Distribution
from workings.derivations.laws.cumulative import cdf
from workings.derivations.laws.moments import moment
from workings.derivations.laws.recognition import named
from workings.numeric import number


def same(ours, text, law, **fixed):
    """Whether two formulas agree at three points that meet the law's assumptions."""
    symbols = {**law.assumptions.symbols, law.variable.name: law.variable}
    symbols |= {atom.index.name: atom.index for atom in law.atoms if atom.index}
    theirs = read(text, symbols)
    points = [
        point | {symbols[name]: read(str(at), symbols).xreplace(point) for name, at in fixed.items()}
        for point in law.assumptions.points(law.free_symbols, 3)
    ]
    assert points
    return all(order(value(ours, point), value(theirs, point)) == 0 for point in points)


# Each piece is: lower bound; upper bound; density in y; a point inside.
DENSITIES = [
    ("k/D", "D ~ Uniform(a, b)", ["k > 0", "a > 0"], ["k/b; k/a; k/((b - a)*y^2); 2*k/(a + b)"]),
    (
        "X^2",
        "X ~ Uniform(-a, b)",
        ["0 < a < b"],
        ["0; a^2; 1/((a + b)*sqrt(y)); a^2/2", "a^2; b^2; 1/(2*(a + b)*sqrt(y)); a*b"],
    ),
    ("1/X", "X ~ Uniform(-1, 2)", [], ["-oo; -1; 1/(3*y^2); -2", "1/2; oo; 1/(3*y^2); 2"]),
    (
        "sin(T)",
        "T ~ Uniform(0, 3*pi/2)",
        [],
        ["-1; 0; 2/(3*pi*sqrt(1 - y^2)); -1/2", "0; 1; 4/(3*pi*sqrt(1 - y^2)); 1/2"],
    ),
    ("X/(1 + X^2)", "X ~ Cauchy(0, 1)", [], ["-1/2; 1/2; 2/(pi*sqrt(1 - 4*y^2)); 1/3"]),
    ("X - floor(X)", "X ~ Pareto(1, 1)", [], ["0; 1; polygamma(1, y + 1); 1/3"]),
    ("X^3 - 3*X", "X ~ Uniform(-2, 2)", [], ["-2; 2; cos(asin(y/2)/3)/(3*sqrt(4 - y^2)); 1/3"]),
    (
        "(-1)^K*X",
        "K ~ Poisson(1); X ~ Exponential(1)",
        [],
        ["-oo; 0; sinh(1)*exp(y - 1); -1", "0; oo; cosh(1)*exp(-y - 1); 1"],
    ),
    ("Max(A, B)", "A, B ~ Density(2*A, 0, 1)", [], ["0; 1; 4*y^3; 1/3"]),
    ("X*exp(X)", "X ~ Uniform(0, 1)", [], ["0; E; exp(-LambertW(y))/(1 + LambertW(y)); 1"]),
    ("X - floor(X)", "X ~ Exponential(r)", [], ["0; 1; r*exp(-r*y)/(1 - exp(-r)); 1/3"]),
    ("X", "L ~ Uniform(0, a); X ~ Uniform(0, L)", [], ["0; a; log(a/y)/a; a/3"]),
    ("X", "S ~ Rayleigh(s); X ~ Rayleigh(S)", [], ["0; oo; y*besselk(0, y/s)/s^2; 2"]),
    ("X", "A ~ Uniform(1, 2); X ~ Beta(A, 1)", [], ["0; 1; ((2*y - 1)*log(y) + 1 - y)/log(y)^2; 1/3"]),
    ("U*X", "U ~ Uniform(0, 1); X ~ Gamma(k, 1)", [], ["0; oo; uppergamma(k - 1, y)/gamma(k); 2"]),
    ("A^B", "A, B ~ Uniform(0, 1)", [], ["0; 1; -Ei(log(y))/y; 1/3"]),
    (
        "A/(A + B)",
        "A ~ Uniform(0, 1); B ~ Uniform(0, 2)",
        [],
        ["0; 1/3; 1/(1 - y)^2; 1/4", "1/3; 1; 1/(4*y^2); 1/2"],
    ),
    ("Max(A, B, C) - Min(A, B, C)", "A, B, C ~ Uniform(0, 1)", [], ["0; 1; 6*y*(1 - y); 1/3"]),
    (
        "sqrt(A^2 + B^2)",
        "A ~ Normal(3, 1); B ~ Normal(4, 1)",
        [],
        ["0; oo; y*exp(-(y^2 + 25)/2)*besseli(0, 5*y); 4"],
    ),
    (
        "A^2 + B^2",
        "A ~ Normal(0, 1); B ~ Normal(0, 2)",
        [],
        ["0; oo; exp(-5*y/16)*besseli(0, 3*y/16)/4; 2"],
    ),
    (
        "K + U",
        "K ~ Binomial(40, 1/2); U ~ Uniform(0, 1)",
        [],
        ["0; 1; 2^-40; 1/2", "1; 40; binomial(40, 17)/2^40; 35/2", "40; 41; 2^-40; 81/2"],
    ),
    ("K + U", "K ~ Geometric(1/2); U ~ Uniform(0, 1)", [], ["1; 2; 1/2; 3/2", "2; oo; 2^(-floor(y)); 7/2"]),
]


@pytest.mark.parametrize(("expression", "given", "assume", "pieces"), DENSITIES)
def test_densities(expression, given, assume, pieces):
    law = law_of(expression, given, assume, name="Y")
    assert not law.atoms
    for piece, text in zip(law.pieces, pieces, strict=True):
        lower, upper, formula, inside = text.split("; ")
        assert same(piece.lower, lower, law)
        assert same(piece.upper, upper, law)
        assert same(piece.formula, formula, law, y=inside)


@pytest.mark.parametrize(
    ("expression", "given", "name"),
    [
        ("sqrt(X^2 + Y^2)", "X, Y ~ Normal(0, s)", "Rayleigh(s)"),
        ("sqrt(X^2 + Y^2 + Z^2)", "X, Y, Z ~ Normal(0, s)", "Maxwell(s)"),
        ("2*X - Y + 1", "X, Y ~ Normal(m, s)", "Normal(m + 1, sqrt(5)*s)"),
        ("R*cos(T)", "R ~ Rayleigh(s); T ~ Uniform(0, 2*pi)", "Normal(0, s)"),
        ("exp(X)", "X ~ Normal(m, s)", "LogNormal(m, s)"),
        ("X/sqrt(V/n)", "X ~ Normal(0, 1); V ~ ChiSquared(n)", "StudentT(n)"),
        ("X + Y", "X ~ Gamma(a, t); Y ~ Gamma(b, t)", "Gamma(a + b, t)"),
        ("X + Y", "X ~ Cauchy(0, 1); Y ~ Cauchy(1, 2)", "Cauchy(1, 3)"),
        ("X*Y", "X ~ Beta(a, b); Y ~ Beta(a + b, c)", "Beta(a, b + c)"),
        ("X - Y", "X, Y ~ Gumbel(1, 0)", "Logistic(0, 1)"),
        ("Min(X, Y)", "X ~ Exponential(a); Y ~ Exponential(b)", "Exponential(a + b)"),
        ("OrderStatistic(2, A, B, C, D)", "A, B, C, D ~ Uniform(0, 1)", "Beta(2, 3)"),
        ("X", "V ~ Exponential(1/2); X ~ Normal(0, sqrt(V))", "Laplace(0, 1)"),
        ("J + K", "J ~ Binomial(n, p); K ~ Binomial(m, p)", "Binomial(m + n, p)"),
        ("K", "N ~ Poisson(a); K ~ Binomial(N, p)", "Poisson(a*p)"),
        ("K", "L ~ Gamma(r, t); K ~ Poisson(L)", "NegativeBinomial(r, 1/(t + 1))"),
        ("ceiling(X)", "X ~ Exponential(r)", "Geometric(1 - exp(-r))"),
        ("X + Y", "X ~ Uniform(0, 1); Y ~ Exponential(1)", "None"),
    ],
)
def test_named_laws_are_recognised(expression, given, name):
    assert str(named(law_of(expression, given))) == name


def test_a_cut_off_makes_point_masses():
    law = law_of("Min(Max(X, 0), 1)", "X ~ Uniform(-1, 3)")
    assert [(atom.at, atom.mass) for atom in law.atoms] == [(0, Rational(1, 4)), (1, Rational(1, 2))]
    assert [cdf(law).subs(law.variable, at) for at in (-1, 0, Rational(1, 2), 1)] == [
        0,
        Rational(1, 4),
        Rational(3, 8),
        1,
    ]


def test_every_whole_number_at_a_seam_keeps_its_mass():
    law = law_of("Abs(J - K)", "J ~ Geometric(1/2); K ~ Poisson(1)")
    single, family = law.atoms
    masses = [single.mass, *(family.mass.subs(family.index, i) for i in range(1, 45))]
    assert family.lower == 1
    assert sum(map(float, masses)) == pytest.approx(1, abs=1e-12)


def test_conditioning_on_an_event():
    law = law_of("J", "J ~ Poisson(a); K ~ Poisson(b)", "n in Naturals", event="J + K = n")
    assert str(named(law)) == "Binomial(n, a/(a + b))"
    assert moment(law_of("X", "X ~ Exponential(2)", event="X > 3")) == Rational(7, 2)


def test_the_distribution_function_of_a_family():
    law = law_of("K", "K ~ Geometric(1/3)")
    assert cdf(law).subs(law.variable, Rational(5, 2)) == Rational(5, 9)


@pytest.mark.parametrize(
    ("expression", "given", "mean", "variance"),
    [
        ("X*Y", "X ~ Normal(m, 1); Y ~ Uniform(0, 2)", "m", "(m^2 + 4)/3"),
        ("log(X)", "X ~ Exponential(1)", "-EulerGamma", "pi^2/6"),
        ("Max(X, Y, Z)", "X, Y, Z ~ Normal(0, 1)", "3/(2*sqrt(pi))", "1 + (2*sqrt(3) - 9)/(4*pi)"),
        (
            "K",
            "W ~ Beta(a, b); K ~ Binomial(n, W)",
            "n*a/(a + b)",
            "n*a*b*(a + b + n)/((a + b)^2*(a + b + 1))",
        ),
        ("K", "N ~ Poisson(a); K ~ Binomial(N, p)", "a*p", "a*p"),
    ],
)
def test_moments(expression, given, mean, variance):
    law = law_of(expression, given)
    assert same(moment(law), mean, law)
    assert same(moment(law, 2, central=True), variance, law)


@pytest.mark.parametrize(
    ("expression", "given", "mean"),
    [
        ("X/Y", "X, Y ~ Exponential(1)", oo),
        ("-1/X", "X ~ Uniform(0, 1)", -oo),
        ("X/Y", "X, Y ~ Normal(0, 1)", nan),
        ("X", "V ~ GammaInverse(1/2, 1); X ~ Normal(0, sqrt(V))", nan),
        ("X + Y", "X ~ Cauchy(0, 1); Y ~ LogNormal(0, 1)", nan),
        ("K", "W ~ Uniform(0, 1); K ~ Geometric(W)", oo),
    ],
)
def test_a_moment_that_diverges_says_so(expression, given, mean):
    assert moment(law_of(expression, given)) is mean


def test_a_moment_that_depends_on_the_shape():
    law = law_of("X", "X ~ StudentT(n)")
    variance, n = moment(law, 2, central=True), law.assumptions.symbols["n"]
    assert [variance.subs(n, at) for at in (1, Rational(3, 2), 2, 4)] == [nan, oo, oo, 2]


def test_a_moment_is_defined_where_its_formula_is_zero_over_zero():
    law = law_of("Min(X, E)", "X ~ Pareto(1, a)")
    assert moment(law).subs(law.assumptions.symbols["a"], 1) == 2


UNIFORMS = ("X + Y", "X ~ Uniform(0, a); Y ~ Uniform(0, b)")


def test_an_undecided_order_is_never_guessed():
    with pytest.raises(InputError, match=r"2 cases.*(a > b.*b > a|b > a.*a > b)"):
        law_of(*UNIFORMS)
    heights = {
        str(law.assumptions.conditions[-1]): str(law.pieces[1].formula)
        for law in cases_of(problem_of(*UNIFORMS))
    }
    assert heights == {"a >= b": "1/a", "b >= a": "1/b"}


def test_values_choose_a_case_and_leave_it_symbolic():
    assert str(law_of(*UNIFORMS, values={"a": 1000, "b": 999}).pieces[1].formula) == "1/a"
    border = law_of(*UNIFORMS, values={"a": 2, "b": 2})
    assert str(named(border)) == "Triangular(0, 2*a, a)"
    assert isinstance(border.assumptions.conditions[-1], Eq)


def test_a_denominator_that_may_vanish_becomes_a_condition():
    problem = ("X + Y", "X ~ Exponential(a); Y ~ Exponential(b)")
    assert isinstance(law_of(*problem).assumptions.conditions[-1], Ne)
    assert str(named(law_of(*problem, values={"a": 2, "b": 2}))) == "Gamma(2, 1/a)"


def test_without_a_closed_form_the_integral_is_returned():
    law = law_of("X", "S ~ Exponential(1); X ~ Normal(0, S)")
    assert law.is_open
    wanted = mpmath.quad(lambda s: mpmath.exp(-s) * mpmath.npdf(1, 0, s), [0, 1, mpmath.inf])
    assert float(law.pieces[-1].formula.subs(law.variable, 1)) == pytest.approx(float(wanted))
    assert moment(law, 2, central=True) == 2


def test_a_derived_law_serves_as_a_distribution():
    radius = law_of("sqrt(X^2 + Y^2)", "X, Y ~ Normal(0, s)")
    assert str(named(law_of("R^2", {"R": radius}))) == "Exponential(1/(2*s**2))"
    assert moment(law_of("R", {"s": "Uniform(1, 3)", "R": radius}), 2) == Rational(26, 3)


def test_variables_of_sympy_stats_are_understood():
    from sympy.stats import Normal

    s = Symbol("s", positive=True)
    law = law_of(sqrt(Normal("X", 0, s) ** 2 + Normal("Y", 0, s) ** 2))
    assert named(law) == Distribution("Rayleigh", (s,))


def test_steps_run_from_the_premises_to_the_result():
    law = law_of("X", "L ~ Uniform(0, a); X ~ Uniform(0, L)")
    assert [step.role for step in law.steps] == ["premise"] * 4 + ["law", "law", "identity"]
    assert law.steps[-1].rhs == law.pieces[0].formula
    assert [str(condition) for condition in law.steps[-1].conditions] == ["0 < x", "x < a"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("X", "X ~ Density(X, 0, 1)"), "mass 1/2"),
        (("X", "X ~ Density(1/(0.58*X)^2, 2.875, 120)"), "1.00919"),
        (("X", "X ~ Density(4*X - 1, 0, 1)"), "negative"),
        (("X", "X ~ Density(2*x, 0, 1)"), "in X, not in x"),
        (("X", "X ~ Normal(0, -1)"), "std > 0"),
        (("X", "X ~ Normal(0, s)", "s < 0"), "rule out"),
        (("X", "S ~ Normal(0, 1); X ~ Normal(0, S)"), "can fail"),
        (("X", "X ~ Norml(0, 1)"), "did you mean Normal"),
        (("X", "X ~ N(0, 1)"), "did you mean Normal"),
        (("X", "X ~ Gamma(k=2, theta=3)"), "without their names"),
        (("X", "X ~ Binomial(10^6, 0.3)"), "give it a name"),
        (("X", "X ~ Normal(0)"), r"Normal\(mean, std\)"),
        (("X", "X = Normal(0, 1)"), "declare"),
        (("X", "X ~ Normal(Y, 1); Y ~ Normal(X, 1)"), "drawn from itself"),
        (("X", "X ~ Die(); X ~ Die()"), "twice"),
        (("X", "X ~ DiscreteUniform(1, 6)"), "list"),
        (("X", "X ~ Binomial(2.5, 0.5)"), "whole number"),
        (("x + Y", "X, Y ~ Die()"), "not declared"),
        (("X > 0", "X ~ Normal(0, 1)"), "indicator"),
        (("X", "X ~ Normal(0, 1)", "X > 0"), "event"),
        (("X", "X ~ Normal(0, 1)", (), "X = 0"), "probability 0"),
        (("log(X)", "X ~ Normal(0, 1)"), "not a real number"),
        (("1/K", "K ~ Poisson(1)"), "not a real number"),
        (("Piecewise((X, X > 0))", "X ~ Normal(0, 1)"), "not a real number"),
    ],
)
def test_bad_problems_are_refused_with_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        law_of(*arguments)


def told(steps):
    return [f"{step.reason}: {printing.text(step.lhs)} = {printing.text(step.rhs)}" for step in steps]


def test_a_posterior_is_told_by_bayes_rule_with_no_letter_twice():
    given, known = "Theta ~ Beta(a, b); K ~ Binomial(n, Theta)", ["n in Naturals", "k in Naturals0", "k <= n"]
    lines = told(law_of("Theta", given, known, "K = k").steps)
    assert "Bayes' rule gives: f_Y(y) = f_Θ(y) P(K = k | y)/P(K = k)" in lines
    assert not any("K = K" in line or "∑" in line for line in lines)


@pytest.mark.parametrize("expression", ["exp(t*X)", "exp(-X - t)"])
def test_a_generating_function_shows_its_integral_and_completes_the_square(expression):
    steps = expectation(problem_of(expression, "X ~ Normal(mu, s)", "t > 0")).steps
    assert [step.reason for step in steps[1:]] == ["Complete the square", "Gauss's integral"]
    at = {"mu": "1/3", "s": "3/2", "t": "1/2"}
    assert [number(step.rhs, at) for step in steps] == pytest.approx([number(steps[-1].rhs, at)] * 3)
