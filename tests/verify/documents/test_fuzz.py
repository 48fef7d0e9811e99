"""No text makes the checker crash or hang, and true algebra never raises an alarm."""

import pytest
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

WORDS = r"""
x y n i e d f E X 0 1 2 0.5 + - / = = = < , ; . ' ! ^ _ { } ( ) [ ] | \| & \\ $ $$ % # \[ \] \frac \sqrt
\sum _{i=1}^n \prod \int _0^1 dx \lim _{x\to0} \infty \ln \sin \max \cdot \dots \left \right \over
\choose \text \mathrm \bar \hat \partial \approx \implies \quad \cases \begin{cases} \end{cases}
\begin{align} \end{align} \def\a \a \let \newcommand \input \langle \rangle \Gamma \binom ^T \pm \SI \dv
\mathrm{Var} \frac{d}{dx} \intertext ² é " @ \substack \hskip \overline \qty
""".split()
FUZZ = settings(max_examples=120, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@FUZZ
@given(st.lists(st.sampled_from(WORDS), max_size=25), st.sampled_from(["a.tex", "a.md"]))
def test_any_text_gets_findings_with_a_place(check, words, name):
    for finding in check(f"$$ x = {' '.join(words)} $$", name):
        assert finding.line == finding.end_line == 1
        assert finding.message


atoms = st.sampled_from([*sympy.symbols("a b x"), sympy.Integer(2), sympy.Rational(1, 3), sympy.pi])
expressions = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.builds(lambda a, b: a + b, inner, inner),
        st.builds(lambda a, b: a - 2 * b, inner, inner),
        st.builds(lambda a, b: a * b, inner, inner),
        st.builds(lambda a, b: a / (1 + b**2), inner, inner),
        st.builds(lambda f, a: f(a), st.sampled_from([sympy.sin, sympy.atan, lambda a: a**2]), inner),
    ),
    max_leaves=6,
)


@settings(FUZZ, max_examples=40)
@given(expressions)
def test_what_sympy_prints_is_read_as_it_was_meant(check, expression):
    chain = f"{sympy.latex(expression)} = {sympy.latex(sympy.expand(expression))}"
    assert [f.verdict for f in check(rf"\[ {chain} \]")] == ["tested"]


@pytest.mark.parametrize(
    "side",
    [
        "9^{9^{9^{9}}}",
        "(" * 1000 + "x" + ")" * 1000,
        r"\sin" * 500 + " x",
        "x" + "/x" * 1000,
        "x" + "+x" * 9000,
        r"\sum_{k=1}^{10^{9}} k",
        r"\int_0^1" * 9 + " x" + " dx" * 9,
        r"\frac{d}{dx}" * 12 + " x",
        "(10^{9})!",
        "9" * 2000,
        "f" + "'" * 2000 + "(x) + 1",
    ],
    ids=lambda side: side[:14],
)
def test_what_is_too_large_is_left_undecided(verdicts, side):
    assert verdicts(rf"\[ y = {side} = 2x - 1 \]")[-1] == "u"
