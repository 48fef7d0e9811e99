import pytest
import sympy

from workings.derivations.errors import InputError
from workings.numeric.evaluation.floats import screen
from workings.verify.documents import check_documents


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ q = 1 - p \] \[ v = p - p^2 = pq \]", "aat"),
        (r"\[ v = p - p^2 = pq, \] where $q = 1 - p$.", "at"),
        (r"Let $f(x) = x^3$. \[ f'(2a) = 12 a^2 \]", "t"),
        (r"With $b = 0.58$ and $R = 500$, \[ y = R b^2 = 168.2 \]", "at"),
        (r"With $b = 0.58$ and $R = 500$, \[ y = R b^2 = 16.82 \]", "ar"),
        (r"\[ y = c^2 + 2c + 3 = 5 \quad \text{for } c = 1 \]", "ar"),
        (r"\[ y = |t - 3| + t = 3 \]", "au"),
        (r"For $0 < t < 1$, \[ y = |t - 3| + 2t = 3 + t \]", "at"),
        (r"Since $a < b$, \[ y = |a - b| = b - a \]", "at"),
        (r"Given \[ p + q = 1 \] we get \[ y = p^2 + pq + q = 2p + 2q - p^2 - pq - q \]", "uat"),
        (r"\begin{align} 3x + 5 &= 6 - 4x \\ 7x &= 1 \\ x &= 1/7 \end{align}", "utt"),
        (r"\[ 3x + 5 = 6 - 4x \implies 7x = 11 - 10 \implies x = -1/7 \]", "utr"),
        (r"\[ y = F(F^{-1}(p)) = p \]", "at"),
        (r"\[ y = F^{-1}(F^{-1}(p)) = p \]", "ar"),
        (r"\[ y = s(a + b) = a + sb = sa + sb \]", "aru"),
        (r"\[ y = \frac{s a + s}{b} = \frac{a + 1}{b} = \frac{s}{b} (a + 1) \]", "aru"),
        (r"\[ y = \tfrac12 m v^2 + g h = \tfrac12 (v^2 + 2 g h) \]", "ar"),
        (r"\[ y = \sum_{i=1}^n (x_i - m) = \sum_{i=1}^n x_i - m \]", "ar"),
        (r"\[ y = (x + 1)^2 + C = x^2 + 3x + C \]", "ar"),
        (r"\[ (x + y)^2 = x^2 + y^2 \]", "r"),
        (r"\[ 2ab \le a^2 + b^2 \]", "t"),
        (r"\[ y = x^2 + 2x + 2 \le (x + 1)^2 \]", "ar"),
        (r"\[ x + y > 0 \]", "u"),
        (r"$X$ and $Y$ are independent: \[ E[XY] + E[X] = E[X] (E[Y] + 1) \]", "t"),
        (r"\[ M = (AB)^T = B^T A^T \]", "at"),
        (r"\[ M = (AB)^T = A^T B^T \]", "ar"),
        (r"\[ \frac{2}{3} = 0.666 \]", "u"),
        (r"\[ \pi \approx 3 \]", "t"),
        (r"\[ y = x^2 + 2x + 1 = x^2 + 3x + 1 \] \[ x^2 + 2x + 1 = x^2 + 4x + 1 \]", "aru"),
        (r"\[ g = \frac1v \sum_{i=1}^n (y_i - m) = \frac1v (\bar y - m) \]", "ar"),
        (r"\[ L = \ln \prod_{i=1}^n c e^{-y_i^2} = n \ln c - y_i^2 \]", "ar"),
        (r"\[ m = \frac{a(a+1)}{b} \int_0^\infty \mathrm{Gam}(x; a, b) dx = \frac{a^2 - a}{b} \]", "ar"),
        (r"\[ y = 1000 \times 1.05^{10} = 1628.89 \] \[ z = 1000 \times 1.05^{10} = 1661.89 \]", "atau"),
        (r"\[ g = 10 \log_{10} 1.5 = 1.67 \] \[ z = 0.52 / 0.13 = 4.12 \]", "arau"),
        (r"For $l = 0.800$ and $g = 9.81$, \[ T = 2\pi \sqrt{l/g} = 1.97 \]", "ar"),
        (r"\[ y = \frac{a}{2r} - \frac{a}{r} = \frac{a}{2r} \]", "ar"),
        (r"\[ y = \int_0^1 c\, x e^{-cx} dx = c \int_0^1 x e^{-ct} dx \]", "ar"),
        (r"\[ y = \sum_{k=0}^n \binom nk p^k = (1 + p)^k \]", "ar"),
        (r"\[ f(x) = x^3 \] \[ \frac{df}{dx} = 3x^2 \]", "at"),
        (r"\[ y = p_{k'}(x) + p_{k'}(x) = 2 p_{k'}(x) \]", "at"),
        (r"\begin{align} 2ns^2 - t &= 0 \\ 2ns^2 &= t \\ s^2 &= t/(3n) \end{align}", "utr"),
        (r"\[ \sum_{n=0}^\infty x^n = 1 + x + x^2 + \cdots = \frac{1}{1 - x} \]", "tt"),
        (r"\[ \sum_{n=1}^\infty x^n = 1 + x + x^2 + \cdots = \frac{1}{1 + x} \]", "ru"),
        (r"\[ x(1 - x + \cdots) = x - x^2 + \cdots, \quad 1 + 2 + 4 + \dots = -1 \]", "tu"),
        (r"\[ \int 2 \sin t \cos t \, dt = \sin^2 t = -\cos^2 t = \cos^2 t \]", "ttr"),
        (r"\[ \ln q(m) = (x - m)^2 + \text{const} = m^2 - 2xm + \text{const} \]", "at"),
        (r"\[ x - m = 0 \] \[ y = (x - m) \cdot 2s = s \cdot 3 (x - m) \]", "uau"),
    ],
)
def test_context(verdicts, text, expected):
    assert verdicts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        r"\[ x^2 = x \]",
        r"\[ \theta = \tan^{-1} \frac{-3}{-4} = 216.9^\circ \]",
        r"\[ s = -\frac{b}{2} \pm \frac{d}{2} = -\frac12 (b \pm d) \]",
        r"\[ \frac{\partial}{\partial x} \frac{1}{r} = -\frac{x}{r^3} \]",
        r"\[ y = (x + \delta x)^2 - x^2 = 2x\,\delta x + \delta x^2 \]",
        r"\[ A = (x + dx)(y + dy) - xy = x\,dy + y\,dx \]",
        r"\[ y = E[X^2 - 2aX + a^2] + \mu = a^2 - 2a\mu + E[X^2] + \mu \]",
        r"\[ S = A^T A + A^T D + D^T A + D^T D = D^T D + A^T A \]",
        r"With errors, \[ S = \sum_{i=1}^n (x_i - \bar x) e_i = \sum_{i=1}^n e_i x_i \]",
        r"The curves cross where \[ 4 - x^2 = x^2 - 4 \]",
        r"\[ \int_0^k x^2 dx = 9k \]",
        r"\[ m = E[(a + Z)^3] = E[(a - Z)^3] \]",
        r"\[ d = \frac{n_1 a + n_2 b}{n_1 + n_2} = \frac{n_1 a + n_1 b}{n_1 + n_2} \]",
        r"\[ V = \sum_{i=1}^n \mathrm{Var}(X_i) = n \mathrm{Var}(X_1) \]",
        r"The residuals give \[ T = \sum_{i=1}^n (r_i + c)^2 = \sum_{i=1}^n r_i^2 + n c^2 \]",
        r"\[ p(u) = \frac1Z e^{-(u^2 - 2um)} = \frac1Z e^{-(u - m)^2} \]",
        r"\[ y = x \cos x + \sin x = 2x - \frac23 x^3 + \frac{1}{20} x^5 \]",
        r"\[ y = \lim_{x \to \infty} e^{-x} + x \cdot 2 = 2x \]",
        r"\[ H = x^2 + p^2 - i(xp - px) = x^2 + p^2 + 1 \]",
        r"\[ 0.999\ldots = 1, \quad \frac13 = 0.\dot3 \]",
        r"\[ t = 150 \text{ min} = 2 \text{ h } 30 \text{ min} \]",
        r"\[ r = \frac{2}{0.002} = 30\,\mathrm{dB} \]",
        r"With $R = \SI{4.7}{\furlong}$ and $C = 100$, \[ y = RC = 4700 \]",
        r"Then \[ 1 = 0, \] which is absurd.",
        r'\[ x = 5" + y @ \]',
        r"\[ x^2 - 3x + 1 = 2x^2 + 5x - 7 \]",
        r"\begin{align} x + y &= 3 \\ x - y &= 3 \end{align}",
        r"\begin{align} 2x + 2y &= 6 \\ x + y &= 3 \\ x - y &= 3 \end{align}",
        r"\[ x^2 = 4 \implies x = -2 \]",
        r"\[ y = x^3 - 2x^2 + 4x = x^3 + 2x^2 + 4x \implies x = 0 \]",
        r"\[ f(x) = x^2 - 3x + 1 = 2x^2 + 5x - 7 = g(x) \]",
        r"\[ f(x) = x^2 \] Another: \[ f(x) = x^3 \]",
        r"To first order, \[ r = a(1 + 2h)(1 + h) = a(1 + 3h) \]",
        r"\[ u = \frac{qd}{r^2 - d^2} = \frac{qd}{r^2} \quad (r \gg d) \]",
        r"\[ c = O(n^2) = O(n^3) \]",
        r"\[ S = A^2 + AB + BA + B^2 = A^2 + AB - AB + B^2 \]",
        r"\[ L = m \vec r \times \vec v + \vec s = -m \vec v \times \vec r + \vec s \]",
        r"\[ W = a_\mu a^\mu + 2 b_\mu a^\mu + b_\mu b^\mu = (a_\mu + b_\mu)(a^\mu + b^\mu) \]",
        r"\[ Q = (I-P)^T (I-P) = I - 2P + P^2 = I - P \]",
        r"For an indicator, \[ V = E[B^2] - E[B]^2 = E[B] - E[B]^2 \]",
        r"\[ D = \mathrm{Var}(X - Y) + \mathrm{Var}(Z) = \mathrm{Var}(X + Y) + \mathrm{Var}(Z) \]",
        r"\[ V = E[X^2] + E[Y^2] \] Proof: \[ V = E[X^2] + E[Y^2] + 2E[XY] = E[X^2] + E[Y^2] \]",
        r"\[ y = \int_0^t f(x) dx + \int_t^\infty f(x) dx = \int_0^t f(x) dx \]",
        r"\[ y = g(x) + g(-x) = 2 g(x) \]",
        r"\[ \phi = \arctan \frac34 = 36.87 \]",
        r"\[ T = 298.15\,\mathrm{K} = 25\,^\circ\mathrm{C} \]",
        r"\[ t = 3600 \cdot 5 = 5 \text{ hours} \]",
        r"\[ W = 5e = 8.0 \times 10^{-19} \]",
        r"\[ y = \tfrac12 \sin^2 x + C = -\tfrac12 \cos^2 x + C \]",
        r"For a constant, \[ y = e^{2x + C} = C e^{2x} \]",
        r"\[ \int_0^1 x^2 dx \approx \tfrac12 (0 + 1) \approx 0.5 \]",
        r"\[ y = (n+1) + (n+1) + \dots + (n+1) = n(n+1) \]",
        r"\[ y = 2 + 4 + 8 + \dots + 64 = 126 \]",
        r"For a unit mass, \[ y = \tfrac12 m v^2 + g h = \tfrac12 v^2 + g h \]",
        r"\[ 17 + 9 = 3 \pmod{23} \]",
        r"\section{A} Let $t = 5$. \section{B} Let $t = 6$. Later \[ y = 3t + 1 = 31 \]",
    ],
)
def test_no_false_alarm(verdicts, text):
    assert "r" not in verdicts(text)


@pytest.mark.parametrize(
    ("step", "edit"),
    [
        ("(a-b)^2 = a^2 + 2ab + b^2", "on the right, the sign of 2a b is flipped"),
        (r"\int_0^b 3x^2 dx = [x^3]_b^0", "are swapped"),
        (
            r"2 \cdot 0.00163 = 3.26 \times 10^{-4}",
            "a power of ten is missing: 3.26·10⁻⁴ should be multiplied by 10",
        ),
        (
            r"\frac{b^{a+2}}{b} = b^a \cdot b^2 \cdot 1",
            "on the right, an exponent is off by one: in b², 2 should be 1",
        ),
    ],
)
def test_the_likely_edit(check, step, edit):
    finding = check(rf"\[ y = {step} \]")[-1]
    assert edit in finding.cause.description
    assert finding.cause.description in finding.message


def test_the_witness_has_both_values(check):
    finding = check(r"\[ y = (a-b)^2 = a^2 + 2ab + b^2 \]")[-1]
    a, b = (float(finding.witness.point[name]) for name in "ab")
    assert float(finding.witness.left) == pytest.approx((a - b) ** 2)
    assert float(finding.witness.right) == pytest.approx((a + b) ** 2)


def test_an_alarm_needs_the_second_evaluation(check, monkeypatch):
    exact = screen.Screen.rule_for(sympy.Pow)
    monkeypatch.setitem(screen.Screen._rules, sympy.Pow, lambda walk, node: 2 * exact(walk, node))
    assert check(r"\[ y = x^2 + x = x \cdot (x + 1) \]")[-1].verdict == "tested"
    finding = check(r"\[ y = x^2 + x = x \cdot (x - 1) \]")[-1]
    assert finding.verdict == "undecided"
    assert "second evaluation" in finding.message


def test_balls_overrule_a_quadrature_that_misses_a_narrow_peak(verdicts):
    assert verdicts(r"\[ \int_0^{100} e^{-10000 (x - 37)^2} \, dx = \frac{\sqrt{\pi}}{100} \]") == "t"


def test_what_a_verdict_rests_on_is_named(check):
    messages = [
        f.message
        for f in check("Let $k = 2$.\n\\[ \\sqrt{x^2} = x, \\quad 3k = 5 + 1, \\quad \\log 100 = 2 \\]")
    ]
    assert "only for positive values" in messages[0]
    assert "with k = 2 from line 1" in messages[1]
    assert "reading log as to base 10" in messages[2]


def test_a_subscript_of_letters_is_shown_as_written(check):
    finding = check(r"\[ y = (\gamma_{th} - 1)^2 = \gamma_{th}^2 + 2 \gamma_{th} + 1 \]")[-1]
    assert list(finding.witness.point) == ["γ_{th}"]


def test_a_slip_in_a_definition_is_traced_to_it(check):
    text = "\\[ f(x) = (x+a)^2 - (x+a) \\cdot b \\]\n\\[ y = f(2u) - a^2 = 4u^2 + 4ua + 2ub + ab \\]"
    assert "in the formula for f(…) from line 1" in check(text)[-1].cause.description


def test_an_integral_that_a_sign_makes_diverge_is_refuted(check):
    finding = check(r"\[ y = \int_0^\infty 2 e^{-x^2} dx = \int_{-\infty}^\infty e^{x^2} dx \]")[-1]
    assert (finding.witness.left, finding.witness.right) == ("1.772454", "divergent")
    assert "is flipped" in finding.cause.description


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% workings: assume t < 3\n\\[ y = |t - 3| = 3 - t \\]", "at"),
        ("% workings: assume t > 3\n\\[ y = |t - 3| = 3 - t \\]", "ar"),
        ("% workings: assume s, t < 0\n\\[ y = |st| + |s| = st - s \\]", "at"),
        ("% workings: assume n \\in \\mathbb{N}\n\\[ y = \\cos(2 \\pi n) + n = 1 + n \\]", "at"),
        ("% workings: define q = 1 - p\n\\section{Far}\\[ y = p - p^2 = pq \\]", "at"),
        ("% workings: define q = 1 - p\n\\[ y = p + p^2 = pq \\]", "ar"),
        ("% workings: skip\n\\[ 1 = 2 \\] \\[ 1 = 2 \\]", "ar"),
        ("\\begin{align} 1 &= 2 % workings: skip\n \\\\ &= 3 \\end{align}", "ar"),
        ("\\begin{align} 1 &= 2 \\\\\n % workings: skip\n &= 3 \\end{align}", "ra"),
        ("% workings: off\n\\[ 1 = 2 \\] \\[ 1 = 2 \\]\n% workings: on\n\\[ 1 = 2 \\]", "aar"),
    ],
)
def test_directives(verdicts, text, expected):
    assert verdicts(text) == expected


SETTINGS = r"""
assume = ['t < 3']
define = 'q = 1 - p'
macros = '\newcommand{\one}{1}'
preamble = 'main.tex'
"""


@pytest.mark.parametrize(
    "files", [{"workings.toml": SETTINGS}, {"pyproject.toml": f"[tool.workings]{SETTINGS}"}]
)
def test_settings(verdicts, files):
    main = r"\def\three{3} \begin{document} \[ 1 = 2 \] \input{part/a} \end{document}"
    text = r"\[ |t - \three| + p + q = 3 - t + \one \]"
    assert verdicts(text, "part/a.tex", **files, **{"main.tex": main}) == "t"


def test_excluded_files(tmp_path):
    (tmp_path / "workings.toml").write_text("exclude = ['drafts', 'old-*.md']")
    (tmp_path / "drafts").mkdir()
    for name in ("drafts/a.tex", "old-b.md", "c.md"):
        (tmp_path / name).write_text("$$1 + 1 = 2$$")
    assert [f.file[-4:] for f in check_documents([tmp_path])] == ["c.md"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("asume = ['x > 0']", "did you mean 'assume'"),
        ("assume = 3", "must be a string"),
        ("assume = [", "workings.toml"),
        ('assume = ["\\alpha > 0"]', "single quotes"),
        ('assume = ["\\beta > 0"]', "single quotes"),
        ('assume = ["\\theta > 0"]', "single quotes"),
        ("preamble = 'absent.tex'", "absent.tex: there is no such file"),
    ],
)
def test_bad_settings(check, settings, words):
    with pytest.raises(InputError, match=words):
        check("", **{"workings.toml": settings})


def test_only_a_step_with_one_reading_and_no_premise_is_proved(tmp_path):
    path = tmp_path / "a.tex"
    path.write_text(
        r"Let $c = 2$. \[ (a+b)^2 = a^2 + 2ab + b^2, \quad p(1-p) = p - p^2 \]"
        r"\[ \sqrt{x^2} = x, \quad 3c = 6 \]"
        "\n% workings: assume t < 3\n\\[ |t - 3| = 3 - t \\]"
    )
    findings = check_documents([path], prove=True)
    assert [f.verdict for f in findings] == ["proved", "tested", "tested", "tested", "proved"]
    assert "t < 3" in findings[-1].message
