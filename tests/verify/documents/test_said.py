"""What the author has said around a step, in small documents of our own."""

import pytest

from workings.typeset.verdicts import listing

TURNED = r"\[ p = Q^{-1} y = Q^T y \]"
SQUARED = r"\[ (A + B)^2 = A^2 + 2AB + B^2 . \]"
SQUARE = r"Let $A, B \in \mathbb{R}^{n \times n}$."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"The matrix $Q$ is orthogonal. {TURNED}", "at"),
        (f"The matrix $Q$ is not orthogonal. {TURNED}", "au"),
        (rf"Let $Q \in SO(3)$. {TURNED}", "at"),
        (rf"\section{{Notation}} $Q$ rotation matrix \section{{Frames}} {TURNED}", "at"),
        (rf"\section{{One}} $Q$ is orthogonal. \section{{Two}} {TURNED}", "au"),
        (f"{SQUARE} Then {SQUARED}", "r"),
        (rf"\section{{One}} {SQUARE} \section{{Two}} {SQUARED}", "t"),
        (rf"Let $A, B \in \mathbb{{R}}^{{n \times n}}$ commute. Then {SQUARED}", "u"),
        (r"Here $n$ is odd, so \[ y = (-1)^n x = -x \]", "at"),
        (r"Here $n$ is not odd, so \[ y = (-1)^n x = -x \]", "au"),
        (r"Let $X$ be uniform on $[0, b]$. Then \[ E[X] = b/2 . \]", "t"),
        (r"Let $X \sim \mathcal{N}(0, 1)$. Then \[ E[X^4] = 2 . \]", "r"),
        (r"For complex $z$, \[ |z + 1|^2 = |z|^2 + z + \bar z + 1 . \]", "t"),
        (r"$X$ and $Y$ are not independent: \[ E[XY] + E[X] = E[X] (E[Y] + 1) \]", "u"),
    ],
)
def test_sorts_and_their_scope(verdicts, text, expected):
    assert verdicts(text) == expected


CITING = r"""\chapter{Springs} \begin{equation}\label{a} w = k (x - d) \end{equation}
\chapter{Levers} \begin{equation}\label{b} m = \frac{l w}{h} \end{equation}
Putting \eqref{a} into \eqref{b}, \[ m = \frac{l k x # l k d}{h} \]"""


@pytest.mark.parametrize(
    "text",
    [
        CITING.replace("#", "«-¦+»"),
        r"\[ 3x + 2y = 7 \] Solving for $y$ gives \[ y = \frac{7 «-¦+» 3x}{2} \]",
        r"\[ u' + k u = k \] gives \[ u(t) = 1 + C e^{«-¦+»k t} \]",
        r"\begin{align} z &= A x - L C x \\ z &= (A «-¦+» L C) x \end{align}",
        r"\[ \ln(1 + h) = h + O(h^«2¦3») \]",
        r"\[ \sinh t = t + \frac{t^3}{«6¦3»} + \cdots \]",
        r"so that $(k + 1)^2 - k^2 = 2k «+¦-» 1$ in all.",
        r"\[ \begin{pmatrix} 1 & a \\ 0 & 1 \end{pmatrix}^{-1}"
        r" = \begin{pmatrix} 1 & «-¦»a \\ 0 & 1 \end{pmatrix} \]",
    ],
)
def test_a_result_holds_and_its_slip_is_one_alarm(verdicts, text):
    before, choice, after = text.replace("»", "«").split("«")
    right, wrong = (verdicts(before + part + after) for part in choice.split("¦"))
    assert (right[-1], right.count("r"), wrong[-1], wrong.count("r")) == ("t", 0, "r", 1)


@pytest.mark.parametrize(
    "text",
    [
        r"\[ v(0) = 0 \] \[ v'(0) = 0 \] \[ a v(0) + b v'(0) = 0 \]",
        r"\[ \frac{\partial L}{\partial w} = 0 \]",
        r"\[ y = f(x) + 1 \ge f(2x) \]",
        r"\[ |x - 20| = 20 - x \]",
        r"From $k = 1$ on, \[ a_k = 2 b_k, \quad k = 1, \dots, n \]",
        r"\[ \int_{-2}^2 \frac{dx}{x^3} = 0 \]",
    ],
)
def test_a_pass_could_have_failed(verdicts, text):
    assert not set(verdicts(text)) & set("tr")


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{align} x &= 1 + \sqrt{2a} \\ x &= 1 - \sqrt{2a} \end{align}",
        r"\[ c = \frac{a}{h^2} + \frac{b}{h} \] or else \[ c = \frac{a}{h^2} + \frac{b}{2h} \]",
        r"\[ r(z) = 0 \quad \text{or} \quad r(z) = 2 \]",
        r"\[ I = (0, 1] \cup [2, 3) \]",
        r"\[ y = f(a + b + {} \] \[ c + d) \]",
        r"\[ \lim_{k \to \infty} z^{(k)} = z \]",
        r"\[ \hat N = \hat U (\hat c + 1) = (\hat c - 1) \hat U \]",
        r"The density function is \[ f(x) = \frac{1}{\pi (1 + x^2)} \]",
        r"Its density function is \[ f(x) = \frac{2}{x^2}, \quad x \ge 2 \]",
        r"Let $P \in \mathbb{R}^{n \times m}$, $x \in \mathbb{R}^n$. Then \[ y = x P . \]",
        r"\[ (x + 1)^2 = x^2 + O(x) \]",
        r"Let $\pi \in G$. Then $s \pi s^{-1} s x = s \pi x = s x$.",
        r"\[ r = 80 a \] This gives \[ r = 90 a \]",
        r"\[ y = u_i M_{ij} u_j = u_j M_{ji} u_i = u_j M_{ij} u_i \]",
        r"\[ y = \frac1p \frac{1}{p-1} \cdots \frac{1}{p-k+1} = \frac{(p-k)!}{p!} \]",
        r"by the convention $0^0 = 0$.",
        r"\[ R = (P + Q)^2 - P^2 - Q^2 = (P + Q)^2 - P - Q \]",
        r"\[ d = \int_a^{a'} dt + \int_b^{b'} dt = |a' - a| + |b' - b| \]",
        r"where $x^2 = 2x$ or $2n = n + 3$.",
    ],
)
def test_no_false_alarm(verdicts, text):
    assert "r" not in verdicts(text)


def test_a_near_miss_is_listed_after_the_alarms_with_its_fact_and_edit(check):
    findings = check(r"For a unit mass, \[ y = \tfrac12 m v^2 + g h = \tfrac12 v^2 + g h \] \[ 1 + 1 = 3 \]")
    text = "\n".join(map(str, listing(findings)))
    places = [
        text.index(words) for words in ("refuted", "Near misses", "set to 1", "the factor m", "(may-be-one)")
    ]
    assert places == sorted(places)
