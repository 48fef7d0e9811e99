import pytest
import sympy
from sympy import Float, Function, Piecewise, Rational, Symbol, exp, pi, sqrt, symbols

from workings.derivations import Unsolved, read
from workings.derivations.printing import escape, latex, significant, source, text
from workings.derivations.printing.formulas import Style, latex_rows, text_lines
from workings.derivations.printing.lettering import to_ascii

n, k, c, v, x, s1, ell1, ell2 = symbols("n k c v x s1 ell1 ell2", positive=True)


@pytest.mark.parametrize(
    ("formula", "as_latex", "as_text"),
    [
        (n - k + 1, "n - k + 1", "n − k + 1"),
        (1 - c, "1 - c", "1 − c"),
        (-x * (c - 1), r"x\,(1 - c)", "x (1 − c)"),
        (1 / sqrt(2 * pi * v), r"\frac{1}{\sqrt{2 \pi v}}", "1/√(2π v)"),
        (exp(-(x**2) / 2), "e^{-x^{2}/2}", "e^(−x²/2)"),
        (s1**2 / (2 * n), r"\frac{s_{1}^{2}}{2 n}", "s₁²/(2n)"),
        (2 * 3**x, r"2 \cdot 3^{x}", "2·3^x"),
        ((-2) ** n, "(-2)^{n}", "(−2)ⁿ"),
        ((ell1 < v) & (v <= ell2), r"\ell_{1} < v \le \ell_{2}", "ℓ₁ < v ≤ ℓ₂"),
        ([sympy.Gt(c, 0, evaluate=False), c < 1, n >= 1], r"0 < c < 1,\; n \ge 1", "0 < c < 1, n ≥ 1"),
        (Symbol(r"\bar{V}_H") ** 2, r"\bar{V}_H^{2}", "V̄_H²"),
        (Symbol("θ\u0302_0") * Symbol("ȳ"), r"\bar{y} \hat{\theta}_{0}", "ȳ θ\u0302₀"),
        (Symbol("x^*") ** 2, "(x^*)^{2}", "(x^*)²"),
        (Symbol("rate") * x, r"\mathit{rate}\,x", "rate x"),
        (Symbol("e") * exp(x), r"e \exp(x)", "e exp(x)"),
        (Function("E")(x**2), r"\operatorname{E}[x^{2}]", "E[x²]"),
        (sympy.erf(x / sqrt(2)), r"\operatorname{erf}\left(\frac{x}{\sqrt{2}}\right)", "erf(x/√2)"),
        (x * sqrt(pi / 2), r"x \sqrt{\frac{\pi}{2}}", "x √(π/2)"),
        (read("13.5e-2", evaluate=False), r"13.5\%", "13.5%"),
        (Function("Gamma")(k, 1), r"\operatorname{Gamma}(k, 1)", "Gamma(k, 1)"),
        (Float(0.25) * x, "0.25 x", "0.25x"),
    ],
    ids=str,
)
def test_formulas_read_as_an_author_writes_them(formula, as_latex, as_text):
    assert (latex(formula), text(formula)) == (as_latex, as_text)


@pytest.mark.parametrize("written", ["1 + x", "x + 1", "z − y + a", "b a + 2", "1 − (x − y)", "3.260×10⁻⁴"])
def test_the_authors_order_and_digits_are_kept(written):
    typed = written.replace("−", "-").replace("b a", "b*a").replace("×10⁻⁴", "e-4")
    assert text(read(typed, evaluate=False), as_written=True) == written


def test_successive_cases_become_intervals():
    cases = latex(Piecewise((1, v <= ell1), (v, v <= ell2), (0, True)))
    assert r"v & \ell_{1} < v \le \ell_{2} \\ 0 & \text{otherwise}" in cases


def test_a_decimal_comma_gets_no_space_after_it():
    assert latex(Float(3.25714e-3), digits=3, decimal_comma=True) == r"3{,}26 \times 10^{-3}"


@pytest.mark.parametrize(
    ("value", "digits", "numeral"),
    [
        (pi, 4, "3.142"),
        (pi / 1000, 3, "3.14e-3"),
        (Rational(23, 8), 8, "2.875"),
        (Rational(1, 8), 2, "0.13"),
        (Rational(99999, 10000), 4, "10.00"),
        (sympy.Integer(123456), 2, "123456"),
        (Float("3.26", 3) * pi, 10, "10.2"),
        (exp(Rational(1, 10**30)) - 1, 3, "1.00e-30"),
        (Float("3.141500", 7) - pi, 6, "-9.3e-5"),
    ],
    ids=str,
)
def test_only_earned_digits_are_printed(value, digits, numeral):
    assert significant(value, digits) == numeral


@pytest.mark.parametrize("value", [sympy.sin(1) ** 2 + sympy.cos(1) ** 2 - 1, sympy.I, sympy.oo], ids=str)
def test_a_value_with_no_earned_digit_is_refused(value):
    with pytest.raises(Unsolved):
        significant(value)


def test_text_stays_text():
    assert escape("θ\u0302, x\u0304") == r"\ensuremath{\hat{\theta}}, \ensuremath{\bar{x}}"
    assert escape(r"50% a_b & #1 \x") == r"50\% a\_b \& \#1 \textbackslash{}x"
    assert latex(Symbol("a%b}")) == r"\text{a\%b\}}"


def test_source_reads_back():
    formula = Symbol(r"\bar{V}") / Symbol("lambda") + sqrt(Symbol("x"))
    assert sympy.sympify(source(formula)) == formula


def test_signs_are_spelled_out_in_ascii():
    assert to_ascii("σ₁² − ⌈x⌉ ≤ 10⁻³") == "sigma1^2 - ceil(x) <= 10^-3"


def test_long_lines_break_at_the_outermost_signs():
    long = sympy.Eq(v, sum((x + j) ** 2 / (n + j) for j in range(1, 9)))
    rows = latex_rows(Style().box(long), 20)
    assert len(rows) > 2
    assert all(row.startswith(r"&\quad {} + \frac") for row in rows[1:])
    assert max(map(len, text_lines(Style().box(long), 40))) <= 40


def test_each_sign_of_a_long_chain_starts_a_line():
    typed = "(a + b)^3 = (a + b)*(a + b)^2 = (a + b)*(a^2 + 2*a*b + b^2) = a^3 + 3*a^2*b + 3*a*b^2 + b^3"
    lines = text_lines(Style(as_written=True).box(read(typed, evaluate=False)), 60)
    assert [line.index("=") for line in lines] == [9, 9, 9]


def test_the_sign_after_a_broken_left_side_starts_a_line():
    formula = sympy.Eq(sympy.Add(*symbols("a:l")), v, evaluate=False)
    assert text_lines(Style().box(formula), 36)[-1].strip() == "= v"


def test_a_bracket_is_not_opened_at_the_end_of_a_line():
    wide = sympy.Add(*symbols("a:j"))
    formula = sympy.Add(x * (n + k + c + s1 + ell1), sympy.Mul(v, wide, evaluate=False), evaluate=False)
    assert text_lines(Style(as_written=True).box(formula), 34)[0] == "x (c + ℓ₁ + k + n + s₁)"


def test_fractions_are_stacked_in_a_terminal():
    assert text_lines(Style().box(sympy.Eq(v, (1 - c) / (2 * n))), 80) == [
        "    1 − c",
        "v = ─────",
        "     2n",
    ]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("a = b <= c", "a = b ≤ c"),
        ("a > b > c", "a > b > c"),
        ("2*3 = 6 < 7", "2·3 = 6 < 7"),
        ("1/2*a/b", "a/(2b)"),
        ("x*10^-4", "x·10⁻⁴"),
    ],
)
def test_chains_and_quotients_stay_as_typed(typed, written):
    assert text(read(typed, evaluate=False), as_written=True) == written
