import random

import numpy as np
import pytest
from scipy import stats

from workings.derivations import InputError
from workings.derivations.laws import problem_of
from workings.derivations.printing import text
from workings.verify import check, has_density, has_law, has_mean, has_probability, has_variance
from workings.verify.sampling.confidence import proportion
from workings.verify.sampling.value_range import value_range

NORMAL, UNIT = "X, Y ~ Normal(0, s)", "U, V ~ Uniform(0, 1)"
WEIGHT = "Piecewise((exp(-R^2/2), R < 2), (0, True))"


def larger(rng, size, a):
    return a * rng.random((2, size)).max(axis=0)


def waiting(rng, size):
    return rng.exponential(2, size)


def two_sixes():
    return random.randint(1, 6) + random.randint(1, 6) == 12


SAMPLED = {"prove": False}
SCALED = {"assume": "a > 0"}
# Each is a constructor, a subject, the right value, a wrong one, and the keywords.
CASES = {
    "weight": (
        has_mean,
        WEIGHT,
        "(1 - e^-4)/2",
        "1.01*(1 - e^-4)/2",
        {"given": "R ~ Rayleigh(1)", **SAMPLED},
    ),
    "digits": (has_probability, "U + V < 1/2", "0.13", "0.14", {"given": UNIT, **SAMPLED}),
    "conditional": (has_variance, "U", "1/18", "1/12", {"given": UNIT, "event": "U > V", **SAMPLED}),
    "rare": (has_probability, "Z > 6", "9.87e-10", "9.2e-10", {"given": "Z ~ Normal(0, 1)", **SAMPLED}),
    "impossible": (has_probability, "U + V > 2", 0, "1/1000", {"given": UNIT, "draws": 10**5, **SAMPLED}),
    "range": (has_mean, larger, "2*a/3", "0.66*a", {"between": (0, "a"), **SCALED}),
    "variance": (has_mean, waiting, 2, "2.05", {"variance": 4}),
    "density": (has_density, larger, "2*y/a^2", "2*y/a", {"on": (0, "a"), **SCALED}),
    "part": (has_density, "Max(U, 1/2)", "1", "2", {"given": UNIT, "on": ("1/2", 1), **SAMPLED}),
    "law": (has_law, waiting, "Exponential(1/2)", "Exponential(2)", {}),
    "counts": (has_law, lambda rng, size: rng.poisson(3, size), "Poisson(3)", "Binomial(30, 1/10)", {}),
    "one by one": (has_probability, two_sixes, "1/36", "1/21", {"draws": 30_000}),
}


@pytest.mark.parametrize("name", CASES)
def test_sampling_passes_the_right_value_and_refutes_the_wrong_one(name):
    make, subject, right, wrong, options = CASES[name]
    passed, failed = (check(make(subject, value, **options)) for value in (right, wrong))
    assert (passed.verdict, failed.verdict) == ("tested", "refuted"), (passed.message, failed.message)
    assert "would have been seen" in passed.message
    assert "false-alarm rate at most 1e-10" in failed.message


@pytest.mark.parametrize(
    ("make", "subject", "right", "wrong", "options"),
    [
        (has_mean, "X^2 + Y^2", "2*s^2", "2*s", {}),
        (has_variance, "X + Y", "8.00", "8.01", {"values": {"s": 2}}),
        (has_probability, "X > s", "0.1587", "0.1586", {}),
        (has_density, "X^2 + Y^2", "exp(-y/(2*s^2))/(2*s^2)", "exp(-y/(2*s^2))/s^2", {"on": (0, "oo")}),
        (has_law, "sqrt(X^2 + Y^2)", "Rayleigh(s)", "Rayleigh(2*s)", {}),
        (has_mean, "1/X^2", "oo", "1/s^2", {}),
    ],
)
def test_a_derivation_proves_or_refutes(make, subject, right, wrong, options):
    passed, failed = (check(make(subject, value, NORMAL, **options)) for value in (right, wrong))
    assert (passed.verdict, failed.verdict) == ("proved", "refuted"), (passed.message, failed.message)


def test_sampling_names_a_cause():
    found = check(
        has_probability(
            lambda rng, size, p: rng.random(size) > p, "p", assume="1/4 < p < 3/4", tolerance=0.03
        )
    )
    assert found.verdict == "refuted"
    assert found.cause.statement.lhs.doit() == 1 - found.printed


def test_a_mean_with_no_known_range_is_undecided_whatever_the_draws_say():
    def lottery(rng, size):
        return 1e15 * (rng.random(size) < 1e-15)

    found = check(has_mean(lottery, 1))
    assert found.verdict == "undecided"
    assert "between=" in found.message


def test_an_event_too_rare_to_see_is_undecided():
    found = check(has_probability(lambda rng, size: rng.random(size) < 1e-9, "10^-9", draws=10**5))
    assert found.verdict == "undecided"


def test_a_point_mass_does_not_refute_the_density_of_the_rest():
    found = check(
        has_density("Max(U, 1/2)", "Piecewise((1, y > 1/2), (0, True))", UNIT, on=(0, 1), **SAMPLED)
    )
    assert (found.verdict, "point mass at 0.5" in found.message) == ("undecided", True)


def test_the_same_seed_gives_the_same_finding():
    claim = has_probability(two_sixes, "1/6", draws=2000)
    assert check(claim, seed=1).message == check(claim, seed=1).message != check(claim, seed=2).message


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: has_mean(waiting, 2, between=(0, 5)), "outside the range"),
        (lambda: has_mean(lambda rng, size: [1, 2], 2), "one real number for each"),
        (lambda: has_mean(lambda rng, size: 1 / 0, 2), "ZeroDivisionError"),
        (lambda: has_probability(waiting, "1/2"), "True or False"),
        (lambda: has_probability("U", "1/2", UNIT), "not a condition"),
        (lambda: has_mean("U", "V + U", UNIT), "U is random"),
        (lambda: has_mean("U", 1, UNIT, values={"q": 1}), "set for q"),
        (lambda: has_density("U", "a*y", UNIT), "variable="),
    ],
)
def test_bad_claims_are_input_errors(make, message):
    with pytest.raises(InputError, match=message):
        check(make())


@pytest.mark.parametrize("p", [1e-7, 1e-3, 0.3, 0.999])
def test_an_interval_misses_a_probability_no_more_often_than_stated(p):
    hits = np.arange(2001)
    lower, upper = proportion(hits, 2000, 1e-6)
    assert 0 < stats.binom.pmf(hits, 2000, p)[(p < lower) | (p > upper)].sum() <= 1e-6


@pytest.mark.parametrize(
    ("expression", "ends"),
    [
        ("X*sin(Z)", (-3, 3)),
        ("1/(1 + Z^2)", (0, 1)),
        ("sqrt(X) + Max(Z, 0)", (0, np.inf)),
        ("1/Z", (-np.inf, np.inf)),
    ],
)
def test_the_range_of_an_expression(expression, ends):
    problem = problem_of(expression, "L ~ Uniform(1, 3); X ~ Uniform(0, L); Z ~ Normal(0, 1)")
    assert value_range(problem, {}) == pytest.approx(ends)


@pytest.mark.parametrize(
    ("claim", "verdict", "cause"),
    [
        (has_mean("exp(t*Z)", "exp(t^2/2)", "Z ~ Normal(0, 1)"), "proved", ""),
        (has_mean("exp(t*Z)", "exp(t^2)", "Z ~ Normal(0, 1)"), "refuted", "proved"),
        (has_mean("exp(t*Z)", "exp(t^2*s^2/2)", "Z ~ Normal(0, s)", values={"s": 2}), "proved", ""),
        (has_mean("Max(X, c)", "(1 + c^2)/2", "X ~ Uniform(0, 1)"), "refuted", ""),
        (has_probability("a*Z > 0", "1/2", "Z ~ Normal(0, 1)"), "refuted", ""),  # at a = 0 alone
    ],
)
def test_a_verdict_covers_every_case_and_border_of_the_law(claim, verdict, cause):
    finding = check(claim)
    assert (finding.verdict, finding.cause.verdict if finding.cause else "") == (verdict, cause)


def test_a_border_on_which_the_claim_divides_by_zero_is_named_and_left_out():
    density = "a*b*(exp(-a*z) - exp(-b*z))/(b - a)"
    finding = check(has_density("X + Y", density, "X ~ Exponential(a); Y ~ Exponential(b)", on=(0, "oo")))
    assert finding.verdict == "proved"
    assert {"Ne(a, b)", "Ne(b, a)"} & set(map(str, finding.conditions))


def test_a_claimed_law_is_stated_with_a_tilde():
    finding = check(has_law("X^2 + Y^2", "ChiSquared(2)", "X, Y ~ Normal(0, 1)"))
    assert text(finding.statement) == "X² + Y² ~ ChiSquared(2)"


def test_a_rate_given_for_a_scale_is_answered_with_the_law():
    wrong = has_law("X + Y", "Gamma(2, a)", "X, Y ~ Exponential(a)")
    assert check(wrong).cause.description == "the law is Gamma(2, 1/a)"
    assert check(wrong.erratum("Gamma(2, 1/a)")).ok


def test_a_probability_may_be_given_in_per_cent():
    verdicts = [check(has_probability("Z > 2", p, "Z ~ Normal(0, 1)")).verdict for p in ("2.3%", "2.2%")]
    assert verdicts == ["proved", "refuted"]


@pytest.mark.parametrize(
    "claim",
    [
        has_mean("X", "0", "X ~ StudentT(nu)", assume="nu in Naturals"),
        has_mean("exp(X^2/2000)", "1/sqrt(1 - s^2/1000)", "X ~ Normal(0, s)"),
        has_mean("X^30", "oo", "X ~ StudentT(nu)"),
        has_mean("X*B", "oo", "X ~ Pareto(1, 1/2); B ~ Bernoulli(p)"),
        has_mean("X - Y", "0", "X, Y ~ Pareto(1, a)", assume="a >= 1"),
        has_probability("X^a > 1", "exp(-1)", "X ~ Exponential(1)", assume="a >= 0"),
    ],
)
def test_a_claim_that_fails_only_on_a_border_or_far_out_is_refuted(claim):
    assert check(claim).verdict == "refuted"


def test_a_closed_range_of_the_parameters_is_proved_to_its_ends():
    finding = check(has_variance("X", "n*p*(1 - p)", "X ~ Binomial(n, p)"))
    assert (finding.verdict, len(finding.conditions)) == ("proved", 3)


@pytest.mark.parametrize(
    ("event", "given", "right", "wrong"),
    [
        ("Abs(X/10 - 0.5) >= 0.2", "X ~ Binomial(10, 1/2)", "352/1024", "232/1024"),
        ("X/10 + Y/10 = 3/10", "X, Y ~ Die(6)", "1/18", "0"),
        ("X + Y = 0.3", "X, Y ~ DiscreteUniform([0.1, 0.2])", "1/2", "0"),
        ("Max(X, Y) = X", "X, Y ~ Normal(0, 1)", "1/2", "1"),
        ("Mod(2*Mod(floor(X), 3), 5) = 4", "X ~ Uniform(0, 6)", "1/3", "0"),
        ("tanh(X) < 1", "X ~ Normal(0, 20)", "1", "1/2"),
        ("X > 10^-200", "X ~ Density(X^(-99/100)/100, 0, 1)", "99/100", "1/2"),
    ],
)
def test_floats_decide_no_tie(event, given, right, wrong):
    found = (check(has_probability(event, p, given, draws=20_000, **SAMPLED)) for p in (right, wrong))
    assert [finding.verdict for finding in found] == ["tested", "refuted"]


@pytest.mark.parametrize("chance", ["0", "1/2"])
def test_draws_within_rounding_of_the_border_neither_refute_nor_support(chance):
    claim = has_probability("X > 10^18", chance, "X ~ Normal(10^18, 1)", draws=20_000, prove=False)
    assert check(claim).verdict == "undecided"


def test_the_mean_of_a_wave_is_found_without_its_law():
    given = {"given": "X ~ Uniform(0, 1)", "assume": "n > 0"}
    assert check(has_mean("cos(n*X)", "sin(n)/n", **given)).verdict == "proved"
    assert check(has_mean("cos(n*X)", "cos(n)/n", **given)).verdict == "refuted"
