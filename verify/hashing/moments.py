"""Section 9: the moments of the weights."""

from typing import Unpack

from sympy import Add, Expr, Poly, S, symbols

from workings.derivations import Result
from workings.derivations.hashing.densities import as_printed
from workings.derivations.hashing.moments import (
    mean_with_clutter,
    moment,
    piece_integrals,
    total_mean,
    total_variance,
    variance,
)
from workings.derivations.hashing.premises import BASIS, m
from workings.derivations.hashing.questions import shared_noise
from workings.verify import Claim, Kind, all_of
from workings.verify.claims import About
from workings.verify.hashing.reading import (
    CONCLUSION,
    SLIP,
    WIDE,
    Claims,
    prints,
    quotes,
    within_limit,
)

_SOURCE = "Section 9"
_USES = "The table uses m − 3"
_TRUE_MEAN = (
    "(1 - c)*(3*e^4 - 4*e^3 + 1)/(12*pi*b^2*s2^3*e^4)",
    "(1 - c)*((e - 1)/(3*pi*b^2*e))*(1/(s1^3*e^3) - 1/s2^3)",
    "(1 - c)*(e^4 - 4*e + 3)/(12*pi*b^2*s1^3*e^4)",
)
_TRUE_SECOND = (
    "(1 - c)*(5*e^6 - 6*e^5 + 1)/(60*pi^2*b^2*s2^5*e^6)",
    "(1 - c)*((e - 1)/(10*pi^2*b^2*e))*(1/(s1^5*e^5) - 1/s2^5)",
    "(1 - c)*(e^6 - 6*e + 5)/(60*pi^2*b^2*s1^5*e^6)",
)
_FALSE_MEAN = (
    "(e - 1)^2/(R^2*b^2*e^2*s2)",
    "2*(e - 1)/(R^2*b^2*e)*(1/(s1*e) + 1/s2)",
    "(e - 1)^2/(R^2*b^2*e^2*s1)",
)
_FALSE_MEAN_MENDED = (_FALSE_MEAN[0], "2*(e - 1)/(R^2*b^2*e)*(1/(s1*e) - 1/s2)", _FALSE_MEAN[2])
_FALSE_SECOND = (
    "(3*e^4 - 4*e^3 + 1)/(12*pi*R^2*b^2*s2^3*e^4)",
    "((e - 1)/(3*pi*R^2*b^2*e))*(1/(s1^3*e^3) - 1/s2^3)",
    "(e^4 - 4*e + 3)/(12*pi*R^2*b^2*s1^3*e^4)",
)


def _pieces(side: str, order: int, printed: tuple[str, ...], title: str) -> Claim:
    terms = zip(printed, piece_integrals(as_printed(side), order), strict=True)
    parts = {f"piece {index}": prints(text, term, WIDE) for index, (text, term) in enumerate(terms, 1)}
    whole = prints(" + ".join(printed), moment(side, order).formula, WIDE)
    return all_of({"the sum": whole, **parts}, title=title, source=_SOURCE)


def _variance(printed: str, discs: Expr = S.One, **about: Unpack[About]) -> Claim:
    """A printed variance against the mean square deviation, in the moments μ₁ and μ₂ for one disc."""
    weight, first, second = symbols("V mu1 mu2", positive=True)
    deviation = Poly((weight - discs * first) ** 2, weight)
    means = (S.One, discs * first, discs * second)
    derived = Add(*(factor * means[power] for (power,), factor in deviation.terms()))
    return prints(printed, derived, "mu1, mu2 > 0", second > discs * first**2, **about)


def _variance_sign() -> Claim:
    return _variance(
        "mu1^2 - mu2",
        title="A weight's variance is E(v)² − E(v²)",
        source=_SOURCE,
        note="Here μ₁ = E(v) and μ₂ = E(v²). The numbers that the paper gives have the right sign",
    ).erratum(
        "mu2 - mu1^2",
        SLIP,
        "§9: each variance has the wrong sign: E(v)² − E(v²)",
        recurs=[
            _variance("mu1^2 - mu2", title="the variance of a false weight", source=_SOURCE),
            _variance(
                "(m - 3)^2*mu1^2 - (m - 3)*mu2",
                m - BASIS,
                title="the variance among m − 3 discs",
                source=_SOURCE,
            ),
        ],
    )


def _total(printed: str, result: Result, **about: Unpack[About]) -> Claim:
    """A moment of the total, in the paper's names for one point's moments."""
    true, false, deviation = symbols("E_H E_Hbar sigma_H", positive=True)
    names = {
        moment("true", 1).symbol: true,
        moment("false", 1).symbol: false,
        variance("true").symbol: deviation**2,
    }
    derived = result.steps[-1].rhs.subs(names)
    about["source"] = _SOURCE
    return prints(
        printed, derived, *(f"{name} > 0" for name in (true, false, deviation) if derived.has(name)), **about
    )


def _value(printed: str, derived: Expr, what: str) -> Claim:
    return quotes(printed, derived, title=f"The value of {what}", source=_SOURCE)


CLAIMS: Claims = {
    "true-weight.mean-pieces": lambda: _pieces("true", 1, _TRUE_MEAN, "A true weight's mean, piece by piece"),
    "true-weight.mean-value": lambda: _value(
        "3.26e-4", moment("true", 1).formula, "a true weight's mean"
    ).erratum("3.26e-3", SLIP, "§9: the mean is 3.26×10⁻³, not 3.26×10⁻⁴"),
    "true-weight.second-moment-pieces": lambda: _pieces(
        "true", 2, _TRUE_SECOND, "A true weight's second moment, piece by piece"
    ),
    "true-weight.second-moment-value": lambda: _value(
        "2.55e-5", moment("true", 2).formula, "a true weight's second moment"
    ),
    "true-weight.variance": _variance_sign,
    "true-weight.variance-value": lambda: _value(
        "1.49e-5", variance("true").formula, "a true weight's variance"
    ),
    "false-weight.mean-pieces": lambda: prints(
        " + ".join(_FALSE_MEAN),
        moment("false", 1).formula,
        WIDE,
        within_limit(),
        title="A false weight's mean, piece by piece",
        source=_SOURCE,
        note="The number that the paper gives for it is right",
    ).erratum(" + ".join(_FALSE_MEAN_MENDED), SLIP, "§9: the false mean's middle term has +1/s₂ for −1/s₂"),
    "false-weight.mean-terms": lambda: _pieces(
        "false", 1, _FALSE_MEAN_MENDED, "With that sign mended, each term is the integral over its piece"
    ),
    "false-weight.mean-value": lambda: _value("3.49e-6", moment("false", 1).formula, "a false weight's mean"),
    "false-weight.second-moment-pieces": lambda: _pieces(
        "false", 2, _FALSE_SECOND, "A false weight's second moment, piece by piece"
    ),
    "false-weight.second-moment-value": lambda: _value(
        "1.30e-8", moment("false", 2).formula, "a false weight's second moment"
    ),
    "false-weight.variance-value": lambda: _value(
        "1.30e-8", variance("false").formula, "a false weight's variance"
    ),
    "discs.moments": lambda: all_of(
        {
            f"moment {order}": prints(
                (m - BASIS) * moment("false", order).formula,
                Add(*piece_integrals(as_printed("false", m - BASIS), order)),
                WIDE,
            )
            for order in (1, 2)
        },
        title="Among m − 3 discs, both moments are m − 3 times those for one",
        source=_SOURCE,
    ),
    "discs.third-integral": lambda: prints(
        f"(m - 3)^2*{_FALSE_MEAN[2]}",
        piece_integrals(as_printed("false", m - BASIS), 1)[2],
        title="The third integral of each moment holds m − 3 times the density for m − 3 discs",
        source=_SOURCE,
        note="That counts the discs twice, here in the mean. "
        "The following lines use the density for one disc",
        quoted=False,
    ).erratum(f"(m - 3)*{_FALSE_MEAN[2]}", SLIP, "§9: the third integrals count the discs twice"),
    "true-total.mean": lambda: _total(
        "m*E_H", total_mean("true"), title="A true hypothesis's weight has the mean m·E(v)", note=_USES
    ).erratum(
        "(m - 3)*E_H",
        SLIP,
        "§9: the true total's mean and variance have m for m − 3",
        recurs=[_total("m*sigma_H^2", total_variance("true"), title="its variance")],
    ),
    "true-total.clutter": lambda: _total(
        "(m - 3)*E_H",
        mean_with_clutter(),
        title="A true hypothesis's mean weight does not depend on n",
        note="Clutter falls in its discs too. Leaving it out is why detection seems rarer than false alarms",
        kind=Kind.APPROXIMATION,
        quoted=False,
    ).erratum("(m - 3)*(E_H + (n - 3 - (1 - c)*(m - 3))*E_Hbar)", CONCLUSION),
    "true-total.independence": lambda: prints(
        "0",
        shared_noise().formula,
        title="The points give weight independently",
        source="Sections 5 and 9",
        note="The paper assumes this, so two residuals would have no covariance. They share the basis's "
        "errors, and its own table finds five times the predicted variance at m − 3 = 20",
        kind=Kind.APPROXIMATION,
        quoted=False,
    ).erratum("sigma^2*((1 - alpha - beta)*(1 - alpha2 - beta2) + alpha*alpha2 + beta*beta2)", CONCLUSION),
}
