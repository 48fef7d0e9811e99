"""The likelihood ratio of a fitted pose, and how often clutter can raise it past a threshold.

A pose fitted to h + 3 pairs leaves 2h independent standard normal residuals; u is half their sum of
squares. Clutter is locally uniform among them, so it fits as well as u with a chance that is
proportional to the volume of a ball.
"""

from functools import cache

from sympy import Derivative, Function, Integral, Symbol, exp, gamma, log, pi, powsimp, roots

from workings.derivations import Result, Step

h, u, w = (Symbol(name, positive=True) for name in "huw")

RESIDUAL_DENSITY = exp(-u) / (2 * pi) ** h
MISFIT_DENSITY = u ** (h - 1) * exp(-u) / gamma(h)  # half a chi-square of 2h degrees of freedom


@cache
def tail_factor() -> Result:
    """The factor by which a likelihood ratio's tail under clutter stays below Markov's bound."""
    shell = powsimp(MISFIT_DENSITY / RESIDUAL_DENSITY)
    volume = powsimp(shell * u / (shell.as_coeff_exponent(u)[1] + 1))  # the power rule
    share = powsimp(volume * RESIDUAL_DENSITY)
    slope = log(share).expand(log=True, force=True).diff(u)
    (peak,) = roots(slope.as_numer_denom()[0], u)
    ball, symbol = Function("V")(u), Symbol("kappa")
    steps = (
        Step(
            "The density of u, over that of the residuals, is the volume of a shell",
            ball,
            Integral(shell.subs(u, w), (w, 0, u)),
            role="definition",
        ),
        Step("Integrate", Integral(shell.subs(u, w), (w, 0, u)), volume),
        Step("Its product with the residuals' density has one peak", Derivative(log(share), u), slope),
        Step("The height of that peak", symbol, share.subs(u, peak), role="definition"),
    )
    return Result("The tail factor of a fitted pose", symbol, share.subs(u, peak), steps)
