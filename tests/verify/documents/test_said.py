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
        r"\[ 3x + 5 = 6 - 4x \quad \rightarrow \quad x = «¦-»1/7 \]",
        r"\[ m g = k (x - d) + c v \] and so \[ v = \frac{m g «-¦+» k x + k d}{c} \]",
        r"\[ S = e^a + e^b \] Its logarithm is \[ \ln S = a + \ln(1 + e^{«b - a¦a - b»}) \]",
        r"\[ \log p(y|x) = \log p(x|y) + \log p(y) «-¦+» \log p(x) \]",
        r"\[ s = H(X) - H(X|Y) = H(Y) «-¦+» H(Y|X) \]",
        r"\[ s = 1 - P(X \ne Y) = «¦2» P(X = Y) + 1 - 1 \]",
        r"\[ \|x + y\|^2 = \|x\|^2 + «2¦» \langle x, y \rangle + \|y\|^2 \]",
        r"\[ s = 1 + 2 \sum_{k=2}^n \frac1k = 2 H_n «-¦+» 1 \]",
        r"\[ s = \sum_{k=0}^\infty (a_k + b_k)^2 = \sum_{k=0}^\infty (a_k^2 + «2¦3» a_k b_k + b_k^2) \]",
        r"\[ s = \int f(x) dx = \int «\frac{f(x)}{q(x)}¦f(x) q(x)» q(x) dx \]",
        r"\[ s = \sum_{k=1}^{\MakeUppercase{k}} 2 c = «2¦3» K c \]",
        r"\[ w = \lim_{a \to 0} \frac{b}{a + b} = «1¦0» \]",
        r"\[ s = \frac{e^u - 1}{e^u + 1} = \tanh(«u/2¦u») \]",
        r"\[ M = Q A - c Q = Q (A «-¦+» c I) \]",
        r"\[ u'' + k^2 u = 0 \] gives \[ u(x) = C (e^{i k x} - e^{-«¦2» i k x}) \]",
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
        r"\[ |z| = \sqrt{\mathrm{Re}(z)^2 + \mathrm{Im}(z)} \]",
        r"\[ X (X^T X)^{-1} X^T y = y \]",
        r"\[ e^{-J} \hat H e^J = \hat H + [J, \hat H] \]",
        r"\[ P(a, b) = P(b, a) \]",
        r"\[ q(x'|x) q(x) = q(x|x') q(x') \]",
        r"\[ p(0|1) p(1) = p(1|0) p(0) \]",
        r"\[ \sum_{k=1}^\infty P(X = k) = \sum_{k=2}^\infty P(X = k) \]",
        r"\[ \sum_{x \in A} p(x|y) = \sum_{x \in B} p(x|y) \]",
        r"\[ \int_0^\infty p(x|y) dx + \int_{-\infty}^0 p(x|y) dx = 2 \]",
        r"\[ y = \int_0^\infty a p(t) dt = a \]",
        r"\[ \sum_{i \in S} i = |S| (|S| + 1) / 2 \]",
        r"\[ \sin t = s \] \[ \cos t = \sqrt{1 - s^2} \]",
        r"Let $A, B, X \in \mathbb{R}^{n \times n}$ with \[ A X = B \] So \[ X = B A^{-1} \]",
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
        r"so that $\omega \geq 63 \,\mathrm{rad/s} = 10 \,\mathrm{Hz}$.",
        r"\begin{align} 0 &= -2 X^T (y - X b) \\ 0 &= X^T (y - X b) \end{align}",
        r"\begin{align} \mathbf{0} &= 2 A x - 2 B u \\ \mathbf{0} &= A x - B u \end{align}",
        r"\[ \begin{cases} ij = k, \quad ji = -k \\ jk = i, \quad kj = -i \end{cases} \]",
        r"\[ D = \frac{w}{r} e^{-k r} + c \] A focused source has \[ D = \frac{w}{r} e^{k r} + c \]",
        r"\[ p(x|y, z) p(y) = p(x|y) p(y) \]",
        r"\begin{align} P^+ &= P^- - K C P^- \\ P^+ &= (I - K C) P^- \end{align}",
        r"\[ \dot R(t) R(t)^\top = -(\dot R(t) R(t)^\top)^\top \]",
        r"Take $M \succ 0$. \[ y = \frac{d}{dt}(x^T M x) = x^T M \dot x + \dot x^T M x \]",
        r"\[ (BA - I) A = \mathbf{0}_n \] This gives \[ (BA - I) A B = \mathbf{0}_n \]",
        r"\[ y = (\mathbf{D} \mathbf{A}[g])^{-1} \mathbf{D} b = \mathbf{A}[g]^{-1} b \]",
        r"\[ y = (L \mathbf{S} + \mathbf{I})(R \mathbf{S}) = R L \mathbf{S}^2 + R \mathbf{S} \]",
        r"\[ y = \sqrt{(a + b)^2} = \sqrt{\raisebox{0mm}[1mm][1mm]{} a^2 + 2ab + b^2} \]",
        r"so $C = 1/400 = 2.5$ mF here.",
        r"\[ y = \frac1N F^{-1} k F \frac1N F^{-1} k F = \frac1N F^{-1} k^2 F \]",
        r"\[ p = \sum_{\mathbf{a}} \prod_{n=1}^N w(a_n) \prod_{k=1}^K q(a_n, k) \]",
        r"\chapter{A} \[ u = a t^2 + b t + c \] \chapter{B} \[ y = u + 2 a t^2 + d = a t^2 + b t + c + d \]",
        r"\[ \mathrm{E} \langle X - m, b \rangle = \mathrm{E} \langle X, b \rangle - \langle m, b \rangle \]",
        r"\[ s = \lvert k, a \rangle \lvert q, b \rangle = -\lvert q, b \rangle \lvert k, a \rangle \]",
        r"\[ s = F^{\nu\mu} + c = c - F^{\mu\nu} \]",
        r"\[ J = \frac{K^2 P^2}{(K P)^2} = \frac{K^2}{(K^0)^2} \]",
        r"\[ d(\frac{P(t)}{Q(t)}) = \frac{d P(t)}{Q(t)} + P(t) d(\frac{1}{Q(t)}) \]",
        r"\newcommand{\bordered}[1]{\left( #1 \vcenter{} \right.}" "\n" r"\[ A = \bordered{a + b} \]",
        r"\[ r = \sum_{s_i = \pm 1} a_j \sum_{j=1}^n b_j \]",
        r"The noise has zero mean: \[ y = E[(x + v)^2] = E[(x - v)^2] \]",
        r"On intervals, $5 \cdot [1, 3] - [0, 3] = [2, 15]$.",
        r"\[ V = \sum_u E[y_u^2] + 2 E[\sum_u \sum_v y_u y_v] = \sum_u E[y_u^2] \]",
        r"\[ f(x) = \frac{e^{-a x}}{a + 1} \] and in time \[ f(t) = \frac{e^{a t}}{a + 1} \]",
        r"\[ m = \frac1A \int_0^1 x^2 dx \] Next, \[ c = m = \frac1A \int_0^1 (x + x^4 + 3 x^2) dx \]",
        r"\[ y = \int_0^\infty x p(x) dx - m \int_0^\infty p(x) dx = m - m \cdot 1 \]",
        r"where $x^2 = 2x$ or $2n = n + 3$.",
    ],
)
def test_no_false_alarm(verdicts, text):
    assert "r" not in verdicts(text)


@pytest.mark.parametrize(
    "step",
    [
        r"p(a|b) p(b) = p(b|a) p(a)",
        r"p(x) = \int p(x|z) p(z) dz",
        r"p(y|x) = \frac{p(x|y) p(y)}{\sum_{y'} p(x|y') p(y')}",
        r"I(X, Z; Y) = I(X; Y) + I(Z; Y|X)",
        r"[\hat A, \hat B + \hat C] = [\hat A, \hat B] - [\hat C, \hat A]",
        r"\sum_{j=1}^n \delta_{ij} a_j = a_i",
        r"\sum_{v \in S} c = c |S|",
    ],
)
def test_common_knowledge_needs_no_stating(verdicts, step):
    assert verdicts(rf"\[ {step} \]") == "t"


def test_what_holds_only_for_2_by_2_matrices_does_not_pass(verdicts):
    a, b = (rf"(\mathbf{{{x}}} - \mathbf{{{x}}}^\top)" for x in "AB")
    assert "t" not in verdicts(rf"\[ {a} {b} = {b} {a} \]")


def test_a_near_miss_is_listed_after_the_alarms_with_its_fact_and_edit(check):
    findings = check(r"For a unit mass, \[ y = \tfrac12 m v^2 + g h = \tfrac12 v^2 + g h \] \[ 1 + 1 = 3 \]")
    text = "\n".join(map(str, listing(findings)))
    places = [
        text.index(words) for words in ("refuted", "Near misses", "set to 1", "the factor m", "(may-be-one)")
    ]
    assert places == sorted(places)
