"""Results that are drawn from what stands before them, and steps that hold in a wider sense than = does."""

import pytest

from workings.derivations.formulas.latex.tree import add, symbol
from workings.verify.documents import check_documents
from workings.verify.documents.meaning.equations import Equation
from workings.verify.documents.meaning.expansions import MAX_SIZE, substituted

MATRIX = {r"\BM": r"\begin{bmatrix}", r"\EM": r"\end{bmatrix}"}


def written_out(text):
    for short, long in MATRIX.items():
        text = text.replace(short, long)
    return text


KINDS = {
    "differentials": [
        r"\[ w = d(xy) = x\,dy «+¦-» y\,dx \]",
        r"Let $u = x^3 + 2x$. Then \[ \mathrm{d}u = (3x^2 «+¦-» 2)\,\mathrm{d}x \]",
        r"\[ H = U + PV \] so \[ dH = dU + P dV «+¦-» V dP \]",
        r"\[ x = r \cos\theta \] gives \[ dx = \cos\theta\, dr «-¦+» r \sin\theta\, d\theta \]",
        r"\[ y = (ax + by)(cx + dy) = acx^2 + adxy «+¦-» bcxy + bdy^2 \]",
    ],
    "matrices": [
        r"Let \[ A = \BM 2 & 1 \\ 1 & 3 \EM \] Then \[ A^{-1} = \frac15 \BM 3 & «-1¦1» \\ -1 & 2 \EM \]",
        r"Let \[ \mathbf{A} = \BM 0 & 1 \\ -k & -c \EM \] Then \[ \det(\lambda \mathbf{I} - \mathbf{A}) ="
        r" \lambda^2 «+¦-» c \lambda + k \]",
        r"\[ \BM su \\ sv \\ s \EM = \BM f & 0 & c \\ 0 & g & d \\ 0 & 0 & 1 \EM \BM X \\ Y \\ Z \EM \]"
        r" Eliminating $s$ gives \[ u = f \frac{X}{Z} «+¦-» c \]",
        r"With \[ \mathbf{A} = \BM 1 & T \\ 0 & 1 \EM, \quad \mathbf{P} = \BM p & 0 \\ 0 & q \EM \] the"
        r" prediction is \[ \mathbf{A}\mathbf{P}\mathbf{A}^T = \BM p + «T^2¦T» q & T q \\ T q & q \EM \]",
        r"\[ \BM a & b \\ c & d \EM \BM x \\ y \EM = \BM e \\ f \EM \] Solving gives \[ x = \frac{e d"
        r" «-¦+» b f}{a d - b c} \]",
        r"\[ \BM a & b \\ c & d \EM \BM x \\ y \EM = \BM e \\ f \EM \] so \[ \BM x \\ y \EM = \frac{1}{ad"
        r" - bc} \BM d & «-b¦b» \\ -c & a \EM \BM e \\ f \EM \]",
        r"\[ \frac18 v^2 \BM W & B \EM \BM g^2 & -g h \\ -g h & h^2 \EM \BM W \\ B \EM = \frac18 v^2 (g W"
        r" «-¦+» h B)^2 \]",
        r"\[ \sigma_x = \BM 0 & 1 \\ 1 & 0 \EM, \quad \sigma_y = \BM 0 & -i \\ i & 0 \EM, \quad \sigma_z"
        r" = \BM 1 & 0 \\ 0 & -1 \EM \] so that \[ \sigma_x \sigma_y = «¦-» i \sigma_z \]",
        r"\[ \mathbf{X}^T \mathbf{X} \mathbf{w} = \mathbf{X}^T \mathbf{y} \] Solving gives \[ \mathbf{w}"
        r" = (\mathbf{X}^T \mathbf{X})^{-1} \mathbf{X}«^T¦» \mathbf{y} \]",
        r"\[ \BM \mathbf{A} & \mathbf{B} \\ \mathbf{0} & \mathbf{I} \EM \BM \mathbf{x} \\ \mathbf{u} \EM"
        r" = \BM \mathbf{A} \mathbf{x} «+¦-» \mathbf{B} \mathbf{u} \\ \mathbf{u} \EM \]",
        r"\[ \mathbf{r} = (\cos t, \sin t, t) \] so that \[ \dot{\mathbf{r}} = («-¦»\sin t, \cos t, 1) \]",
    ],
    "solved": [
        r"\[ V = \frac{T}{K} R + \frac{w}{C} \] \[ T = r F \] \[ w = v / r \] Substituting, \[ V ="
        r" \frac{r F}{K} R + \frac{v}{«r¦R» C} \]",
        r"\[ \frac1f = \frac1u + \frac1v \] Solving for $v$, \[ v = \frac{u f}{u «-¦+» f} \]",
        r"\[ a x^2 + b x + c = 0 \] so \[ x = \frac{-b \pm \sqrt{b^2 - «4¦2» a c}}{2a} \]",
        r"\[ E^2 = p^2 c^2 + m^2 c^4 \] so \[ p = \frac1c \sqrt{E^2 - m^2 c^«4¦2»} \]",
        r"\[ x^2 + y^2 = C \] Solving for $y$, \[ y = \pm \sqrt{C «-¦+» x^2} \]",
        r"\[ \frac{GMm}{r^2} = \frac{m v^2}{r} \] and with $v = 2\pi r / T$ we obtain \[ T^2 ="
        r" \frac{«4¦2»\pi^2 r^3}{GM} \]",
        r"\begin{equation}\label{e} k = A e^{-E/RT} \end{equation} Taking the logarithm of \eqref{e}, \["
        r" \ln k = \ln A «-¦+» \frac{E}{RT} \]",
        r"\[ v = \frac{V S}{K + S} \] Taking reciprocals, \[ \frac1v = \frac{K}{V} \frac1S +"
        r" «\frac1V¦\frac1K» \]",
        r"\[ \rho = \frac{3 H^2}{8\pi G} \] With $H = 2/(3t)$ this becomes \[ \rho = \frac{1}{«6¦3» \pi G"
        r" t^2} \]",
        r"\[ \lambda^2 + 2 \zeta \omega \lambda + \omega^2 = 0 \] The roots are \[ \lambda_{1,2} ="
        r" -\zeta\omega \pm \omega \sqrt{\zeta^2 «-¦+» 1} \]",
    ],
    "derivatives": [
        r"\[ C(w) = \frac12 \sum_{j=1}^n (y_j - a_j)^2 \] Its derivative is \[ \frac{\partial C}{\partial"
        r" a_j} = «-¦»(y_j - a_j) \]",
        r"\[ x(t) = A \cos \omega t \] so \[ \dot x = «-¦» A \omega \sin \omega t \]",
        r"\[ E = \frac12 m v^2 + \frac12 k x^2 \] \[ \frac{dE}{dt} = m v \dot v + «¦2» k x \dot x \]",
        r"\[ L = \frac12 m l^2 \dot\theta^2 + m g l \cos\theta \] so that \[ \frac{\partial L}{\partial"
        r" \theta} = «-¦» m g l \sin\theta \]",
        r"\[ J(\mathbf{w}) = \frac12 \mathbf{w}^T \mathbf{w} - \mathbf{b}^T \mathbf{w} \] The gradient is"
        r" \[ \nabla J(\mathbf{w}) = \mathbf{w} «-¦+» \mathbf{b} \]",
        r"\[ J(\mathbf{w}) = \|\mathbf{y} - \mathbf{X} \mathbf{w}\|^2 \] The gradient is \["
        r" \nabla_{\mathbf{w}} J = «-¦»2 \mathbf{X}^T (\mathbf{y} - \mathbf{X} \mathbf{w}) \]",
        r"\[ f(x, y) = x^2 y + y^3 \] \[ \nabla f = \BM 2 x y \\ x^2 + «3¦2» y^2 \EM \]",
        r"\[ x = r \cos\theta, \quad y = r \sin\theta \] Differentiating, \[ \dot x = \dot r \cos\theta"
        r" «-¦+» r \dot\theta \sin\theta \]",
        r"\[ x = l \sin\theta, \quad y = -l \cos\theta \] \[ T = \frac12 m (\dot x^2 + \dot y^2) ="
        r" \frac12 m l«^2¦» \dot\theta^2 \]",
    ],
    "equations": [
        r"\[ u_t = k u_{xx} \] has the solution \[ u(x, t) = e^{«-¦»k \pi^2 t} \sin(\pi x) \]",
        r"\[ a_{n+1} = 2 a_n + 1 \] with $a_0 = 0$ has the solution \[ a_n = 2^n «-¦+» 1 \]",
        r"\[ \ddot x + \omega^2 x = F \cos \Omega t \] has the particular solution \[ x_p(t) ="
        r" \frac{F}{\omega^2 «-¦+» \Omega^2} \cos \Omega t \]",
        r"\[ y' + 2 y = 4 \] Its solution is \[ y = 2 + C e^{«-¦»2x} \]",
        r"\[ \ell(\lambda) = n \log \lambda - \lambda \sum_{i=1}^n x_i \] Setting the derivative to zero"
        r" gives \[ \hat\lambda = \frac{«n¦2n»}{\sum_{i=1}^n x_i} \]",
        r"\[ \dot N = r N - d N^2 \] The steady state is \[ N^* = \frac{r}{«¦2»d} \]",
    ],
    "constants": [
        r"\[ p(\theta|y) \propto \theta^y (1-\theta)^{n-y} \theta^{a-1} (1-\theta)^{b-1} \propto"
        r" \theta^{y+a-1} (1-\theta)^{n «-¦+» y+b-1} \]",
        r"\begin{align} p(\mu|x) &\propto \exp\left(-\frac{(x-\mu)^2}{2} - \frac{\mu^2}{2 s^2}\right) \\"
        r" &\propto \exp\left(-\frac12 (1 + s^{-2}) \mu^2 «+¦-» x \mu \right) \end{align}",
        r"\begin{align} \log p(a|y) &= \text{const} - \frac{1}{2} (n a^2 - 2 a s) \\ &= \text{const} -"
        r" \frac{«n¦1»}{2} (a - s/n)^2 \end{align}",
    ],
    "probabilities": [
        r"\[ p(x|z_1, z_2) = \frac{p(z_1, z_2, x)}{p(z_1, z_2)} = \frac{p(z_1, z_2|x) «p(x)¦»}{p(z_1,"
        r" z_2)} \]",
        r"By Bayes' rule, \[ P(A|B) = \frac{«P(B|A) P(A)}{P(B)¦P(B|A) P(B)}{P(A)»} \]",
        r"\[ p(x, y) = p(x|y) «p(y)¦p(x)» \]",
    ],
    "series": [
        r"To second order, \[ f(x) = \sqrt{1 + x} \approx 1 + \frac{x}{2} «-¦+» \frac{x^2}{8} \]",
        r"\[ f(x + h) = f(x) + h f'(x) + \frac{h^2}{«2¦3»} f''(x) + O(h^3) \]",
        r"\[ \frac{f(x + h) - 2 f(x) + f(x - h)}{h^«2¦1»} = f''(x) + O(h^2) \]",
    ],
    "inequalities": [
        r"\[ \ln p \le -k \ln(k/e) \] \[ \Rightarrow p \le \exp(«-¦»k \ln(k/e)) \]",
        r"\[ 2 a + 3 b < c \] Therefore \[ a < \frac{c «-¦+» 3 b}{2} \]",
        r"\[ 3x + 4 \le 10 \implies 3x \le «6¦4» \]",
        r"With $c > 0$ and $\Delta x > 0$, \[ \frac{c \Delta t}{\Delta x} \le 1 \] that is \[ \Delta t \le"
        r" «\frac{\Delta x}{c}¦\frac{c}{\Delta x}» \]",
    ],
    "vectors": [
        r"\[ \mathbf{a} \times (\mathbf{b} + \mathbf{c}) = \mathbf{a} \times \mathbf{b} «-¦+» \mathbf{c}"
        r" \times \mathbf{a} \]",
        r"\[ \mathbf{L} = \mathbf{r} \times (\mathbf{\omega} \times \mathbf{r}) = \mathbf{\omega}"
        r" (\mathbf{r} \cdot \mathbf{r}) «-¦+» \mathbf{r} (\mathbf{r} \cdot \mathbf{\omega}) \]",
        r"\[ |\mathbf{a} - \mathbf{b}|^2 = |\mathbf{a}|^2 + |\mathbf{b}|^2 «-¦+» 2 \mathbf{a} \cdot"
        r" \mathbf{b} \]",
        r"\[ \nabla \cdot (\rho \mathbf{v}) = \rho \nabla \cdot \mathbf{v} «+¦-» \mathbf{v} \cdot \nabla"
        r" \rho \]",
        r"\[ q = (\mathbf{x} - \mathbf{m})^T \mathbf{S}^{-1} (\mathbf{x} - \mathbf{m}) = \mathbf{x}^T"
        r" \mathbf{S}^{-1} \mathbf{x} - «2¦» \mathbf{m}^T \mathbf{S}^{-1} \mathbf{x} + \mathbf{m}^T"
        r" \mathbf{S}^{-1} \mathbf{m} \]",
        r"\[ s = \sum_{i=1}^n (y_i - \hat y_i)^2 = (\mathbf{y} - \hat{\mathbf{y}})^T (\mathbf{y} «-¦+»"
        r" \hat{\mathbf{y}}) \]",
        r"\[ c = \frac{1}{n} \sum_{i=1}^n (y_i - \sum_{j=1}^p X_{ij} w_j)^2 = \frac1n \|\mathbf{y} «-¦+»"
        r" \mathbf{X} \mathbf{w}\|^2 \]",
    ],
    "conventions": [
        r"\[ \mathcal{L}\{ t e^{-2t} \} = \frac{1}{(s «+¦-» 2)^2} \]",
        r"\[ \hat\beta = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}{\sum_i (x_i - \bar x)^2} ="
        r" \frac{\sum_i x_i y_i «-¦+» n \bar x \bar y}{\sum_i x_i^2 - n \bar x^2} \]",
        r"\[ f(x) = \lambda e^{-\lambda x}, \quad x \ge 0 \] The distribution function is \[ F(x) ="
        r" \int_0^x f(t) dt = 1 «-¦+» e^{-\lambda x} \]",
    ],
}


@pytest.mark.parametrize(
    "text", [pytest.param(text, id=f"{kind}-{i}") for kind in KINDS for i, text in enumerate(KINDS[kind])]
)
def test_a_result_holds_and_its_slip_is_one_alarm(verdicts, text):
    before, choice, after = written_out(text).replace("»", "«").split("«")
    right, wrong = (verdicts(before + part + after) for part in choice.split("¦"))
    assert (right[-1], right.count("r"), wrong[-1], wrong.count("r")) == ("t", 0, "r", 1)


@pytest.mark.parametrize(
    "text",
    [
        r"\[ x' = x - v t \] The inverse is \[ x = x' + v t \]",
        r"\[ a = \frac{F - f}{m} \] Going downhill, the friction acts the other way, so \[ a = \frac{F +"
        r" f}{m} \]",
        r"\[ y = x^2 + 3x \] Reflecting it then gives \[ y' = x^2 - 3x \]",
        r"\[ \frac1f = \frac1u + \frac1v \] For a virtual image we thus have \[ v = \frac{u f}{f - u} \]",
        r"\[ p(x|y) = \frac{p(y|x)}{p(y)} \] as the prior is flat.",
        r"\[ P(A|B) = \frac{P(A, B)}{P(B)} = \frac{P(A)}{P(B)} \]",
        r"\[ E = a + b^2 c \] For the second mode we then get \[ c = \frac{E - a}{b^2} + d \]",
        r"\[ p(\theta|y) \propto p(y|\theta) \theta^{a} (1 - \theta) \propto p(y|\theta) \theta^{a} \]"
        r" for small $\theta$.",
        r"\[ \sin x \approx x - 0.16 x^3 \]",
        r"\[ \sqrt{x} \approx \frac12 + \frac{x}{2} \]",
        r"\[ \log p(\theta) = -\frac{(\theta - m)^2}{2} + \text{const} = -\frac{\theta^2}{2} + m \theta +"
        r" \text{const} \]",
        r"\[ y = \frac{a^2}{2} + \text{const} = \frac{(a + 1)^2}{2} - a + \text{const} \]",
        r"\[ A = \BM 1 & 2 \\ 3 & 4 \EM \] Swapping rows gives \[ A = \BM 3 & 4 \\ 1 & 2 \EM \] Scaling"
        r" then gives \[ A = \BM 3 & 4 \\ 2 & 2 \EM \]",
        r"\[ A = \BM 1 & a \\ 0 & 1 \EM \] For the backward step we then have \[ A = \BM 1 & -a \\ 0 & 1"
        r" \EM \]",
        r"\[ a_{n+1} = 2 a_n + 1 \] Subtracting one step, \[ a_n = 2 a_{n-1} + 1 \]",
        r"\[ f(x) = x^2 - 2 a x + b \] On the boundary the minimum is at \[ x^* = 2 a \]",
        r"\[ \ell(s) = -n \log s - \frac{Q}{2 s^2} \] Correcting the bias of the maximum, \[ \hat s ="
        r" \sqrt{\frac{Q}{n - 1}} \]",
        r"\[ \BM 1 & 2 \\ 3 & 4 \EM \BM 1 & 1 \\ 0 & 1 \EM = \BM 1 & 1 \\ 1 & 1 \EM \pmod 2 \]",
        r"\[ x(t) = A \cos(\omega t) \] The other particle has \[ \dot x = A \omega \sin(\omega t) + v \]",
        r"\[ y = 1.30 - 0.001 = 1.30 \]",
        r"\[ y = f(v \wedge A_1) + \ldots + f(v \wedge A_m) = m f(v \wedge A_1) \]",
        r"Its density function is \[ p(\mathbf{r}) = (2 \pi s)^{-3/2} e^{-\mathbf{r}^2 / (2 s)} \]",
        r"For a small $h$ we neglect $h^2$ beside $h$: \[ r = a (1 + 2h)(1 + h) = a (1 + 3h) \]",
        r"The potential is \[ V = \frac12 m q^2 + \frac14 g q^4 \] With a broken symmetry the potential is"
        r" \[ V = -\frac12 |m| q^2 + \frac14 |g| q^4 \]",
        r"Its probability density function is \[ f(x) = \frac{c}{2\sqrt{\pi}} x^{-3/2} e^{-c^2/(4x)} \]",
        r"With $|\tilde\psi\rangle = U^\dagger |\psi\rangle$ we get \[ U^\dagger H |\psi\rangle = U^\dagger"
        r" H U |\tilde\psi\rangle \]",
        r"As $P \cdot L = 1$, \[ P \cdot dL = -L \cdot dP \]",
        r"\[ S = e^{(a - b^2/2) t + b W} \] so \[ dS = a S\, dt + b S\, dW \]",
        r"\[ y = \int_0^t a\, dW = a W \]",
        r"\[ y = a_{(i} (b_{j)} + c_{j)}) \]",
        r"Up to normalisation, \[ p(\theta|x) = p(x|\theta) p(\theta) \]",
        r"With equal priors, \[ \frac{P(H_1|x)}{P(H_0|x)} = \frac{P(x|H_1)}{P(x|H_0)} \]",
        r"\[ R C \dot V + V = E \] Solving gives the resistor's voltage, \[ V_R(t) = E e^{-t/(RC)} \]",
        r"\[ R(q) = a q - b q^2 \] Solving for the maximum of the profit gives \[ q^* = \frac{a - c}{2b} \]",
        r"\[ T(n) = T(n/2) + 1 \] which has the solution \[ T(n) = \log n + 1 \]",
        r"\[ a + b c < 1 \] Hence it suffices that \[ a + 2 b c < 1 \]",
        r"\[ x^2 < a^2 b \] so \[ x > -a \sqrt{b} \]",
        r"A good fit is \[ \tanh x \approx x - \frac{x^3}{4} \]",
        r"\[ \phi(r, \theta) = r^2 \cos\theta \] so \[ \nabla \phi = (2 r \cos\theta, -r \sin\theta) \]",
        r"Over GF(2) let \[ G = \BM 1 & 1 \\ 0 & 1 \EM \] Then \[ G^{-1} = \BM 1 & 1 \\ 0 & 1 \EM \]",
        r"Elementwise, \[ \vec g \times (\vec a + \vec b) = \vec a \times \vec g + \vec b \times \vec g \]",
        r"\[ \mathbf{X}^T \mathbf{X} = \mathbf{V} \mathbf{D} \mathbf{V}^T \] Multiplying on the right gives"
        r" \[ (\mathbf{X}^T \mathbf{X}) \mathbf{V} = \mathbf{V} \mathbf{D} \]",
        r"\[ v = \frac{1}{M^2} (\sum_{m=1}^M a_m)^2 + b = \frac{1}{M^2} \sum_{i,j} a_i a_j + b \]",
        r"If $|z| > 50$ then \[ |3 z^3 + 4 z| \le 50 |z|^3 < |z|^4 \]",
        r"So $a = 1$ and $b = 1$ work. For other vectors we get \[ a u + b v = \BM a t - b t \\ a t + b \EM ="
        r" \BM 0 \\ 0 \EM \]",
        r"\[ A = \pi a b \] The relative area is then \[ A / A^0 = a b \]",
        r"\[ y = 5\,\text{dozen} = 40 \times 1.5 = 5\,\text{dozen} \]",
        r"\[ y = \frac{8}{9} \cdot \frac{470}{1170} = 36\% \]",
        r"\[ y = \int_0^L \frac{\partial E(x, t)}{\partial t} dx ="
        r" \frac{\partial}{\partial t} \int_0^L E dx \]",
        r"\[ y = \frac{1}{13} \BM 18.18 \\ 13.66 \EM = \BM 1.398 \\ 1.051 \EM \]",
        r"\[ q = \textbf{x}^T A \textbf{x} - \textbf{x}^T A^T \textbf{x} = \textbf{x}^T A \textbf{x} -"
        r" \textbf{x}^T A \textbf{x} \]",
        r"\[ T(x) = \frac{d}{dx} x \] \[ T(x^2) = \frac{d}{dx} (x^2) = 2x \]",
        r"It is bilinear: \[ y = B(a u + b v, w) = B(a u, w) + B(b v, w) \]",
        r"\[ y = \int_0^1 x \overline{(x)} dx = \int_0^1 x^2 dx \]",
        r"\section{A} \[ \dot x = x^2 - 2y^2 + y^2 \] \section{B} Then \[ \dot x = x^2 - 2y^2 + x y \]",
        r"\[ a = b \quad \text{and} \quad b = -a \implies a = b = 0 \]",
        r"\[ r = 2 \times 3.5 = 7.0 \Omega \text{m} \]",
        r"\[ L = \frac{3 \times 10^8}{1420 \times 10^6} = 21.1 cm \] \[ d = \frac{L}{2} = \frac{21.1}{2} \]",
        r"\[ d\Omega = \sin\theta\, d\theta\, d\phi = d(\cos\theta)\, d\phi \]",
        r"Let $d$ be the thickness and $n = m^2$. \[ L = dn + dm = dm(m + 1) \]",
        r"\[ Y = C + G \] with $C = cY$. Differentiating, \[ dY = c\, dY + dG \]",
        r"\[ d(xy) = (x + dx)(y + dy) - xy = x\, dy + y\, dx \]",
        r"\[ d(X^{-1}) = -X^{-1} (dX) X^{-1} \]",
        r"\[ I = \int_{-1}^1 d(\cos\theta) = 2 \]",
        r"\[ \BM -0.62 & 1 \\ 1 & -1.62 \EM \BM 1 \\ 0.62 \EM = \BM 0 \\ 0 \EM \]",
        r"\[ 256 >> 4 = 16 \]",
        r"For $b << 1$, \[ Z = \frac{1}{e^{b/2} - e^{-b/2}} = \frac{1}{1 + b/2 - 1 + b/2} \]",
        r"\[ Z = \sum_n^\infty e^{-n b} = \frac{1}{1 - e^{-b}} \]",
        r"\[ dV = \frac{4 \pi k^2}{8} dk \] In two dimensions, \[ dV = \frac{2 \pi k}{4} dk \]",
        r"\[ y = -i \frac{d}{dt} (R R^\dagger) = -i \frac{d \mathbb{I}}{dt} = 0 \]",
        r"\[ 2 a + 3 b < c \] Therefore \[ a < \frac{c - 2 b}{2} \]",
    ],
)
def test_no_false_alarm(verdicts, text):
    assert "r" not in verdicts(written_out(text))


@pytest.mark.parametrize(
    "text",
    [
        r"\[ T(1) = 0 \] so \[ T(n) = 2 n \log n \]",
        r"\[ 3x + 4 \le 10 \implies 3x \le 5.9 \]",
        r"\[ 3x + 4 \le 10 \implies 3x \ge 6 \]",
        r"\[ \mathbf{a} \times \mathbf{b} = \mathbf{b} \times \mathbf{a} \]",
        r"\[ p(u) \propto u^2 e^{-u} \propto g(u) \]",
        r"\[ w = x\, dy + y\, dx = 2 x\, dy \]",
        r"\[ p(\mu|x) \propto e^{-(x - \mu)^2/2} e^{-\mu^2/2} \propto e^{-(x - \mu)^2/2} \]",
        r"With $z = \theta^2$, \[ p(\theta) \propto z \theta e^{-\theta} \propto \theta e^{-\theta} \]",
        r"\[ y(t) = a x^2 + b t \] Let $x = t^2$. Then \[ \frac{dy}{dt} = b \]",
        r"\[ f(x) = x^2 + a x \] Now take \[ f(x) = x^3 + a x \] Its derivative is \[ f'(x) = 2 x + a \]",
        r"For matrices, \[ \mathbf{A} \cdot \mathbf{B} + \mathbf{C} = \mathbf{B} \cdot \mathbf{A} +"
        r" \mathbf{C} \]",
        r"\[ \vec L = \vec r \times \vec p \] Therefore \[ \vec L = \vec p \times \vec r \]",
        r"\[ (\vec a \cdot \vec b) \vec c = \vec a (\vec b \cdot \vec c) \]",
        r"Let $a < 0$. From \[ a x \le b + c \] we get \[ x \le \frac{b + c}{a} \]",
        r"\[ x^2 > 4 \implies x > 2 \]",
        r"Let $A, B \in \mathbb{R}^{n \times n}$. Then \[ A\, dB + dA\, B = 2 A\, dB \]",
        r"\[ C = d(n + 1) + dm = dn + dm \]",
        r"\[ w = d(x^2 + y^2) = 2x\, dx \]",
        r"\[ H = U + pV \] Its total differential is \[ dH = dU + p\, dV \]",
        r"For a Brownian motion, \[ d(\ln S) = \frac{dS}{S} \]",
        r"\[ s = \frac14 = 0.25\ \text{percent} \]",
        r"\[ S = \sum_{j=1}^n \cos(2 \pi t_j) W_{t_j} = \sum_{j=1}^n W_{t_j} \]",
        r"\[ y'' + 4y = 0 \] with $y(0) = 0$ and $y'(0) = 1$. The solution is \[ y(t) = \sin 2t \]",
        r"Let $y(0) = 3$. Consider \[ y' = -2y \] The solution is \[ y(t) = 2 e^{-2t} \]",
        r"\[ 3 x + 4 \le 10 \implies x < 2 \]",
        r"\[ f(x) = x^3 - 3 a^2 x \] The maximum is at \[ x^* = a \]",
        r"\[ f(x) = 10^9 + x^2 (x - a) \] The minimum is at \[ x^* = a \]",
        r"\[ y' + 2 y = 4, \quad y(0) = 0 \] Its solution is \[ y = 2 + 2 e^{-2x} \]",
        r"For small $x$, \[ \frac{x}{1 + x} \approx 1 - \frac1x \]",
        r"Near $x = 1$ we have \[ \frac1x \approx 2 x - 1 \]",
        r"\[ \BM \mathbf{P} & \mathbf{Q} \EM = \BM \mathbf{A} \\ \mathbf{C} \EM^T \]"
        r" so \[ \mathbf{Q} = \mathbf{C} \]",
        r"\[ y = \sum_{j=1}^n W_{t_j} = n W_{t_j} \]",
    ],
)
def test_no_false_pass(verdicts, text):
    assert verdicts(written_out(text))[-1] != "t"


def test_a_narrow_space_parts_no_formula(verdicts):
    assert verdicts(r"\[ \int_0^1 2x \, \mathrm{d}\hspace{0.5pt} x = 1 \]") == "t"


def test_an_index_within_an_index_runs_too(verdicts):
    assert verdicts(r"\[ y = \sum_{j=0}^{n-1} (W_{t_{j+1}} - W_{t_j}) = W_{t_n} - W_{t_0} \]")[-1] == "t"


def test_a_slip_in_a_value_and_the_equation_that_it_spoils_are_one_alarm(verdicts):
    text = r"We thus get \[ f = 60 q + 5 (1 - q) = 32.5; \ q = \frac{0 - 0.8}{1.2 - 0.8} \]"
    assert verdicts(text).count("r") == 1


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \frac{\partial \rho}{\partial t} + \nabla \cdot \rho \mathbf{u} = 0 \]",
        r"\[ \frac{\partial L}{\partial a_j} = \sum_{k=1}^n \frac{\partial L}{\partial a_k}"
        r" \frac{\partial a_k}{\partial a_j} \]",
        r"\[ y = \pi \cdot 1 + 0 = 1 \]",
    ],
)
def test_a_rule_stops_no_check(check, text):
    assert not [finding for finding in check(text) if "stopped with" in finding.message]


def test_a_wrong_side_between_two_others_is_one_alarm(verdicts):
    text = r"\[ U = \frac{a}{2} + \frac{a q}{1 - q} = \frac{a}{2} - \frac{a q}{1 - q}"
    text += r" = \frac{a}{2} + \frac{a}{1/q - 1} \]"
    assert verdicts(text).count("r") == 1


def test_a_word_after_a_result_may_be_its_unit(verdicts):
    right, wrong = (verdicts(rf"\[ y = 40 \times 0.5 = {n}\,\text{{EUR}} \]")[-1] for n in (20, 30))
    assert (right, wrong) == ("t", "u")


def test_a_wrong_entry_among_rounded_ones_is_an_alarm(check):
    *_, finding = check(
        written_out(r"\[ y = \frac{1}{13} \BM 18.18 \\ 13.66 \EM = \BM 1.398 \\ 1.501 \EM \]")
    )
    assert finding.verdict == "refuted"


def test_definitions_that_hold_each_other_do_not_grow_without_bound():
    letters = [symbol(name) for name in "abcdefghijkl"]
    uses = {it: Equation(it, add(*(other for other in letters if other != it)), None) for it in letters}
    (left, _), _ = substituted((letters[0], letters[1]), uses)
    assert MAX_SIZE < left.size < 100 * MAX_SIZE


def test_a_step_with_differentials_is_not_proved(tmp_path):
    (path := tmp_path / "thesis.tex").write_text(r"\[ w = d(pV) = p\, dV \]")
    *_, finding = check_documents([path], prove=True)
    assert finding.verdict == "tested"
    assert "p held fixed" in finding.message


def test_a_kern_by_a_named_length_is_no_minus(verdicts):
    assert verdicts(r"\[ y = 6 \left/ {\vphantom{6}} \right. \kern-\nulldelimiterspace {2} = 3 \]")[-1] == "t"


def test_rescanned_text_does_not_end_the_file(verdicts):
    assert verdicts(r"\scantokens{a_b\endinput} \[ 2 + 2 = 4 \]") == "t"
