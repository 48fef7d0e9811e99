"""Each line is true as it stands, and false once the part in «» is changed to what follows the bar."""

import re

import pytest

from workings.derivations.errors import InputError
from workings.verify import prove

STEPS = r"""
{a \over b} + {1 \over 2} = {2a «+¦-» b \over 2b}
{n \choose 2} + n = \tfrac12 n(n «+¦-» 1)
\sqrt[3]{x^6} \cdot \sqrt{4 x^4} = «2¦3» x^4
\frac{1}{2\pi}\cdot 2\pi/3x = \frac{1}{«3¦4»x}
\sin^2 x + \cos 2x = «\cos¦\sin»^2 x
\ln A\,(b-a) = b \ln A «-¦+» a \ln A
\log_2 8 + \sin^{-1} 1 = «3¦4» + \pi/2
p(1-p) + p^2 = «p¦2p» + 0
\left|-2x\right| + |x||y| = |x| \cdot («2¦3» + |y|)
\frac{(n+1)!}{(n-1)!} = n^2 «+¦-» n
\frac{\Gamma(a+1)}{\Gamma(a)} B(1, a) + a = a + «1¦2»
\int_0^\infty x^2 e^{-\lambda x} \, dx = \frac{«2¦1»}{\lambda^3}
\int_{-\infty}^{\infty} \mathrm{d}x \, e^{-a x^2} = \sqrt{«\pi¦2\pi»/a}
\int_1^e \frac{dx}{x} + \int_0^1 x + 1 \, dx = \frac{«5¦7»}{2}
\int_0^1\!\!\int_0^x x y \, dy \, dx = \frac{1}{«8¦6»}
\int_0^1 \frac{dx}{\sqrt{x}} = «2¦1»
\int_a^b x \, dx = \Big[\frac{x^2}{2}\Big]«_a^b¦_b^a»
\int_0^\infty x e^{-x} dx = \left. -(x «+¦-» 1) e^{-x} \right|_0^\infty
\int x e^x \, dx = (x «-¦+» 1) e^x + C
\frac{d}{dx} \left( x \ln x \right) = \ln x «+¦-» 1
\frac{\partial^2}{\partial x \partial y} (x^2 y^3) = «6¦5» x y^2
\dv{t} (t^3) + \pdv[2]{(t^3)}{t} = 3t^2 + «6¦3»t
\frac{d}{dx}[f(x) g(x)] = f'(x) g(x) «+¦-» f(x) g'(x)
\frac{d}{dt}(\tfrac12 m \dot x^2) = «m¦2m» \dot x \ddot x
\lim_{x \to 0} \frac{1 - \cos x}{x^2} = \frac{1}{«2¦3»}
\lim_{n \to \infty} (1 + x/n)^n = e^{«x¦-x»}
\sum_{k=1}^n k^2 = \frac{n(n+1)(2n «+¦-» 1)}{6}
\sum_{k=0}^\infty \frac{x^k}{k!} = e^{«x¦2x»}
\sum_{k=1}^\infty \frac{1}{k^2} = \frac{\pi^2}{«6¦8»}
\sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 «-¦+» n \bar x^2
\prod_{i=1}^n a e^{x_i} = a^n \exp \sum_{i=1}^n «x_i¦x_i^2»
\sum_{i=1}^n (2 x_i + 1) = «2¦3»(x_1 + x_2 + \dots + x_n) + n
\frac{\partial}{\partial z_k} \sum_{j=1}^n z_j^3 + n = «3¦2» z_k^2 + n
\mathrm{Var}(aX + Y) = a^2 \mathrm{Var}(X) + \mathrm{Var}(Y) «+¦-» 2a\,\mathrm{Cov}(X,Y)
\mathbb{E}[(X - c)^2] = \mathbb{E}[X^2] - «2¦3»c\,\mathbb{E}[X] + c^2
(y - Xb)^T (y - Xb) = y^T y «-¦+» 2 b^T X^T y + b^T X^T X b
\frac{1}{1 + i w} + w = \frac{1 «-¦+» i w}{1 + w^2} + w
\frac{2}{3} \cdot 0.5 = «0.333¦0.343»
\sqrt{2} \times 1{,}000 \approx «1414.2¦141.42»
1 - \frac{300}{500} = «40¦60»\%
\tfrac12 \cdot 40 \cdot 0.05^2 = \SI{«50¦70»}{mJ}
\SI{4.7}{\kilo\ohm} \cdot \qty{100}{\nano\farad} = \SI{«0.47¦4.7»}{\ms}
\SI{90}{\kilo\metre\per\hour} = \SI{«25¦35»}{m.s^{-1}}
(2.0\,\mathrm{kg})(4186\,\mathrm{J\,kg^{-1}\,K^{-1}})(15\,\mathrm{K}) = «126¦162»\,\mathrm{kJ}
\frac16 \hskip 1.5em + \frac16 = 0.\overline{«3¦4»}
\int_{-\infty}^\infty |x - m| e^{-|x - m|/b} dx + m = «2¦3» b^2 + m
\int_{-a}^a e^2 de = \frac{«2¦4» a^3}{3}
\sum_{1 \le k \le n} (2k - 1) = n^{«2¦3»}
\lim_{\substack{x \to 0 \\ x > 0}} \frac{\sin 2x}{x} = «2¦3»
\operatorname{erf}^{-1}(\operatorname{erf}(1/2)) = 1/«2¦3»
\mathbb{E} \sum_{i=1}^n (2 X_i + 1) = «2¦3» \sum_{i=1}^n \mathbb{E} X_i + n
(a + j\omega)(a - j\omega) = a^2 «+¦-» \omega^2
2 (\Phi(z) - \Phi(-z)) = 4 \Phi(z) «-¦+» 2
\frac{2\pi \times 1500}{60} = «157¦175»\ \mathrm{rad/s}
100 \cos 30 = «86.6¦68.6»\,\mathrm{N}
\sin 30^\circ + 1 = «1.5¦1.6»
α² − β² = (α − β)·(α «+¦−» β)
\max(x, -x) + x = x + \begin{cases} x & \text{if } x \ge 0 \\ -x & \text{otherwise} \end{cases} «¦+ 1»
\sqrt{x^2} + x = x + \cases{x & $x > 0$ \cr -x & otherwise} «¦+ 1»
({\bf x}' + {y}')^2 = {\bf x}'^2 «+¦-» 2 {\bf x}' y' + y'{^2}
e^2_k (1 + e_k) = e_k^2 «+¦-» e_k^3
w(\beta)_i (a {\cdot} b + 1) = ab\,w(\beta)_i «+¦-» w(\beta)_i {.}
P({x|y}) (1 + f{(x)}) = P(x|y) «+¦-» f(x) P(x|y)
\mathbf{(AB)^T} + \mathbf{C} = \mathbf{B^T A^T} «+¦-» \mathbf C
\sum_{ij} a_i (b_j + 1) = \sum_i \sum_j (a_i b_j «+¦-» a_i)
\sum_{i=1}^n \sum_{j>i} 2 x_i x_j = (\sum_{i=1}^n x_i)^2 «-¦+» \sum_{i=1}^n x_i^2
\sum (x_i + 1)^2 = \sum (x_i^2 «+¦-» 2 x_i + 1)
\frac{\partial}{\partial a_j^{(l+1)}} (a_j^{(l+1)} - y)^2 = 2 (a_j^{(l+1)} «-¦+» y)
\frac{\partial}{\partial R(k)} (R(k) - y)^2 = 2 (R(k) «-¦+» y)
(f \circ g)(x) \cdot (1 + x) = f(g(x)) «+¦-» x f(g(x))
2 (d(x,y) + \Bar{u}) = 2 d(x,y) «+¦-» 2 \bar u
\overline{(u + v)^2} = \overline{u^2} «+¦-» 2 \overline{uv} + \overline{v^2}
"""
CHOICE = re.compile("«(.*?)¦(.*?)»")


@pytest.mark.parametrize("line", STEPS.strip().split("\n"))
def test_true_steps_pass_and_slips_are_refuted(check, line):
    (true,) = check(rf"\[ {CHOICE.sub(lambda found: found[1], line)} \]")
    (false,) = check(rf"\[ {CHOICE.sub(lambda found: found[2], line)} \]")
    assert true.verdict == "tested", true.message
    assert false.verdict == "refuted", false.message


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\begin{eqnarray} y &=& (x+1)^2 \\ &=& x^2 + 2x \\ && + 1 \end{eqnarray}", "at"),
        (r"\begin{multline} (x+1)^2 = x^2 + \\ + 2x \\ + 1 \end{multline}", "t"),
        (
            r"\begin{align} y &= 2(x+1) = \\ &= \left( 2x \right. \\ &\quad \left. + 2 \right). \end{align}",
            "at",
        ),
        (r"\begin{align} a &= 2(x+1) & b &= 3(x+1) \\ &= 2x+2 & &= 3x+3 \end{align}", "atat"),
        (r"\begin{align} y &= 2(x+1) && \text{as $x > 0$} \\ \intertext{and so} &= 2x + 2 \end{align}", "at"),
        (r"\[ y = 2(x+1) \] which is \[ = 2x + 2 \]", "at"),
        (r"\[ 1 + 1 = 2, \quad 2 + 2 \overset{(3)}{=} 4 \quad \text{for } i = 1, \dots, n \]", "tt"),
        (r"\[ y := \underbrace{x + x}_{=2x} = \boxed{2x} \]", "at"),
    ],
)
def test_layouts(verdicts, display, expected):
    assert verdicts(display) == expected


@pytest.mark.parametrize(
    "notation",
    [
        r"\sup_x #",
        r"\max_{k \in S} #",
        r"\dim(#)",
        r"|#\rangle",
        r"\left\langle u \right| # \left| v \right\rangle",
        r"\{ x : x > # \}",
        r"1(X = #)",
        r"(#)^*",
        r"\widehat{#}",
        r"(u \oplus (#))",
        r"(u \wedge (#))",
        r"\mystery{#}",
        r"\begin{pmatrix}[c|c] # & 1 \\ \vdots & 0 \end{pmatrix}",
        r"(\partial_t + u \cdot \nabla) (#)",
        r"\int d^3r\, f(r) (#)",
        r"\oint f(z) (#)\, dz",
        r"\sum_{(i,j) \in P} w_{ij} (#)",
    ],
)
def test_algebra_in_and_around_unknown_notation_is_checked(verdicts, notation):
    def step(inside):
        return rf"\[ c + 2 {notation.replace('#', '(a+b)k')} = 2 {notation.replace('#', inside)} + c \]"

    assert verdicts(step("(ak + bk)")) == "t"
    assert verdicts(step("(ak - bk)")) != "t"


@pytest.mark.parametrize(
    "step",
    [
        r"2 |01\rangle = 2 |1\rangle",
        r"2 |xy\rangle = 2 |yx\rangle",
        r"2 |\uparrow\rangle = 2 |\downarrow\rangle",
        r"2 \sup_x f(x) = 2 \inf_x f(x)",
        r"2 \sum_{(i,j) \in P} w_{ij} = 2 \sum_{(i,j) \in P} w_{ji}",
        r"2 \sum_{\mathrm{words}} ab = 2 a \sum_{\mathrm{words}} b",
        r"2 (\partial_t + c) uv = 2 u (\partial_t + c) v",
        r"2 \langle a|H|b \rangle = 2 \langle b|H|a \rangle",
    ],
)
def test_unknown_notation_obeys_no_law(verdicts, step):
    assert verdicts(rf"\[ {step} \]") in ("u", "a")


@pytest.mark.parametrize(
    "step",
    [
        r"3 + 4 = 2 \pmod 5",
        r"\int d^3r\, e^{-r^2} = \pi^{3/2}",
        r"\overline{1 + 2i} + 1 = 2 - 2i",
        r"-P D_t(\frac{1}{\rho}) + q = \frac{P}{\rho^2} D_t \rho + q",
    ],
)
def test_what_is_true_in_notation_that_is_not_computed_is_no_alarm(verdicts, step):
    assert "r" not in verdicts(rf"\[ {step} \]")


def test_a_claim_takes_nothing_for_an_unknown_function():
    with pytest.raises(InputError, match="sup"):
        prove(r"\sup_x (a + b) = \sup_x (b + a)")


def test_the_parser_says_where_it_stopped(check):
    (finding,) = check("\\[ 1 + 1 = 2\n + \\mystery{x} \\]")
    assert finding.verdict == "undecided"
    assert r"\mystery is not a command that is known here; reading stopped on line 2" in finding.message


@pytest.mark.parametrize("index", ["k+1", "k|k", "xy"])
def test_a_transpose_may_stand_before_the_subscript_of_a_name(verdicts, index):
    step = r"\[ Y = H^\top_{#} (a + b) = H_{#}^\top a + H_{#}^\top b \]"
    assert verdicts(step.replace("#", index)) == "at"


def test_an_entry_of_an_inverse_is_no_reciprocal():
    square = ["A in Matrices(n, n)"]
    assert prove(r"\mathrm{tr}(A^{-1}) = \sum_{i=1}^n A^{-1}_{ii}", square).verdict in ("proved", "tested")
    assert prove(r"\mathrm{tr}(A^{-1}) = \sum_{i=1}^n A_{ii}^{-1}", square).verdict == "refuted"


@pytest.mark.parametrize("claim", ["x^{2} = 1", "x_{1} = 1"])
def test_latex_with_no_backslash_gets_a_hint(claim):
    with pytest.raises(InputError, match=r"put LaTeX between \$ signs"):
        prove(claim)
