"""Section 9: the moments of the weights, and the table."""

from functools import partial

from sympy import Expr, S, Symbol

from workings.derivations.hashing.moments import (
    as_printed,
    mean_with_clutter,
    moment,
    piece_integrals,
    total_mean,
    total_variance,
    variance,
)
from workings.derivations.hashing.premises import BASIS, PAPER, m, n
from workings.derivations.hashing.questions import shared_noise
from workings.verify import Claim, Kind, all_of, printed_table
from workings.verify.hashing.reading import (
    NO_OCCLUSION,
    WIDE,
    Claims,
    at_cutoff,
    known,
    prints,
    quotes,
    within_limit,
)

_SOURCE = "Section 9"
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

# m − 3, n − 3, and then for the mean and for the variance: predicted, empirical, and their ratio.
_TABLE = {
    "true": """
        1  1  3.2574E-3 3.7156E-3 0.876  1.4883E-5 1.4380E-5 1.035
        5  5  1.6287E-2 1.9860E-2 0.820  7.4415E-5 1.3944E-4 0.532
        10 10 3.2574E-2 4.0926E-2 0.796  1.4883E-4 5.1346E-4 0.290
        20 20 6.5147E-2 8.3265E-2 0.782  2.9766E-4 1.5543E-3 0.191""",
    "false": """
        1  1  3.4905E-6 3.2672E-6 1.068  1.3017E-8 1.6757E-8 0.777
        1  5  1.7452E-5 2.3562E-5 0.741  6.5086E-8 1.6520E-7 0.394
        1  10 3.4905E-5 4.9344E-5 0.707  1.3017E-7 3.2191E-7 0.404
        1  20 6.9809E-5 8.6947E-5 0.803  2.6034E-7 4.6661E-7 0.558
        5  1  1.7452E-5 1.5938E-5 1.095  6.4843E-8 8.9322E-8 0.726
        10 1  3.4905E-5 3.3353E-5 1.047  1.2908E-7 2.6706E-7 0.483
        20 1  6.9809E-5 3.7706E-5 1.852  2.5572E-7 2.5121E-7 1.018""",
}
_COLUMNS = {"mean": (2, total_mean), "variance": (5, total_variance)}
_WRONG_RATIOS = {
    ("true", "mean", 0): "0.877",
    ("true", "variance", 1): "0.534",
    ("true", "variance", 3): "0.192",
    ("false", "mean", 6): "1.851",
}
_EMPIRICAL = Symbol("x", positive=True)


def _pieces(side: str, order: int, printed: tuple[str, ...], title: str) -> Claim:
    terms = zip(printed, piece_integrals(as_printed(side), order), strict=True)
    parts = {f"piece {index}": prints(text, term, WIDE) for index, (text, term) in enumerate(terms, 1)}
    whole = prints(" + ".join(printed), moment(side, order).formula, WIDE)
    return all_of({"the sum": whole, **parts}, title=title, source=_SOURCE)


def _in_moments(printed: str, derived: Expr, side: str, title: str, note: str = "") -> Claim:
    """A formula that the paper prints in E(v) and E(v²), which stand here as E1 and E2."""
    moments = {Symbol(f"E{order}", positive=True): moment(side, order).formula for order in (1, 2)}
    formula = known(derived, "E1, E2 > 0").read(printed).subs(moments)
    limit = [within_limit(m - BASIS if derived.has(m) else S.One)] if side == "false" else []
    return prints(formula, derived, *limit, title=title, source=_SOURCE, note=note)


def _variance(side: str, discs: Expr, printed: str, mended: str, title: str) -> Claim:
    derived = variance(side, discs).formula
    note = "With the two moments written out"
    return _in_moments(printed, derived, side, title, note).erratum(_in_moments(mended, derived, side, title))


def _cells(side: str, name: str) -> list[tuple[dict[Symbol, object], list[str]]]:
    first = _COLUMNS[name][0]
    rows = map(str.split, _TABLE[side].strip().splitlines())
    return [({m: int(row[0]) + BASIS, n: int(row[1]) + BASIS}, row[first : first + 3]) for row in rows]


def _predicted(side: str, name: str) -> Claim:
    formula = _COLUMNS[name][1](side).formula
    sizes = [symbol for symbol in (m, n) if formula.has(symbol)]
    return printed_table(
        formula,
        [symbol.name for symbol in sizes],
        [(*(point[symbol] for symbol in sizes), cells[0]) for point, cells in _cells(side, name)],
        values={s: (PAPER | NO_OCCLUSION)[s] for s in formula.free_symbols - {m, n}},
        title=f"The predicted {name}s for a {side} hypothesis",
        source="Section 9, table",
    )


def _ratio(side: str, name: str, row: int, printed: str | None = None) -> Claim:
    point, (_, empirical, ratio) = _cells(side, name)[row]
    return quotes(
        printed or ratio,
        _COLUMNS[name][1](side).formula / _EMPIRICAL,
        {**point, _EMPIRICAL: empirical},
        title=f"Predicted over empirical {name}, for a {side} hypothesis in row {row + 1}",
        source="Section 9, table",
    )


def _right_ratios() -> Claim:
    cells = [
        (side, name, row) for side in _TABLE for name in _COLUMNS for row in range(len(_cells(side, name)))
    ]
    parts = {
        f"{cell[0]} {cell[1]}, row {cell[2] + 1}": _ratio(*cell)
        for cell in cells
        if cell not in _WRONG_RATIOS
    }
    return all_of(
        parts, title=f"The other {len(parts)} ratios of predicted to empirical", source="Section 9, table"
    )


def _wrong_ratio(cell: tuple[str, str, int]) -> Claim:
    return _ratio(*cell).erratum(_WRONG_RATIOS[cell])


def _value(printed: str, derived: Expr, what: str) -> Claim:
    return quotes(printed, derived, title=f"The value of {what}", source=_SOURCE)


CLAIMS: Claims = {
    "true-weight.mean-pieces": lambda: _pieces("true", 1, _TRUE_MEAN, "A true weight's mean, piece by piece"),
    "true-weight.mean-value": lambda: _value(
        "3.26e-4", moment("true", 1).formula, "a true weight's mean"
    ).erratum("3.26e-3"),
    "true-weight.second-moment-pieces": lambda: _pieces(
        "true", 2, _TRUE_SECOND, "A true weight's second moment, piece by piece"
    ),
    "true-weight.second-moment-value": lambda: _value(
        "2.55e-5", moment("true", 2).formula, "a true weight's second moment"
    ),
    "true-weight.variance": lambda: _variance(
        "true", S.One, "E1^2 - E2", "E2 - E1^2", "A true weight's variance is E(v)² − E(v²)"
    ),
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
    ).erratum(" + ".join(_FALSE_MEAN_MENDED)),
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
    "false-weight.variance": lambda: _variance(
        "false", S.One, "E1^2 - E2", "E2 - E1^2", "A false weight's variance is E(v)² − E(v²)"
    ),
    "false-weight.variance-value": lambda: _value(
        "1.30e-8", variance("false").formula, "a false weight's variance"
    ),
    "discs.moments": lambda: all_of(
        {
            f"moment {order}": _in_moments(
                f"(m - 3)*E{order}", moment("false", order, m - BASIS).formula, "false", ""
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
        kind=Kind.WORDING,
    ).erratum(f"(m - 3)*{_FALSE_MEAN[2]}"),
    "discs.variance": lambda: _variance(
        "false",
        m - BASIS,
        "(m - 3)^2*E1^2 - (m - 3)*E2",
        "(m - 3)*E2 - (m - 3)^2*E1^2",
        "Among m − 3 discs the variance is (m − 3)²E(v)² − (m − 3)E(v²)",
    ),
    "true-total.mean": lambda: _in_moments(
        "m*E1",
        total_mean("true").formula,
        "true",
        "A true hypothesis's weight has the mean m·E(v)",
        "The table uses m − 3",
    ).erratum(_in_moments("(m - 3)*E1", total_mean("true").formula, "true", "")),
    "true-total.variance": lambda: _in_moments(
        "m*(E2 - E1^2)",
        total_variance("true").formula,
        "true",
        "Its variance is m times one point's",
        "The table uses m − 3",
    ).erratum(_in_moments("(m - 3)*(E2 - E1^2)", total_variance("true").formula, "true", "")),
    "true-total.clutter": lambda: prints(
        total_mean("true").formula,
        mean_with_clutter().formula,
        "n >= m",
        within_limit(m - BASIS),
        title="A true hypothesis's weight does not depend on n",
        source="Sections 5 and 9",
        note="Clutter falls in its discs too. "
        "Leaving it out is why detection can seem rarer than false alarms",
        kind=Kind.APPROXIMATION,
    ).erratum(at_cutoff(mean_with_clutter().formula)),
    "true-total.independence": lambda: prints(
        "0",
        shared_noise().formula,
        title="The points give weight independently",
        source="Sections 5 and 9",
        note="The paper states this as an assumption. Independent residuals would have no covariance",
        kind=Kind.APPROXIMATION,
    ).erratum("sigma^2*((1 - alpha - beta)*(1 - alpha2 - beta2) + alpha*alpha2 + beta*beta2)"),
    "false-total.moments": lambda: all_of(
        {
            "the mean": _in_moments("(n - 3)*(m - 3)*E1", total_mean("false").formula, "false", ""),
            "the variance": _in_moments(
                "(n - 3)*((m - 3)*E2 - (m - 3)^2*E1^2)", total_variance("false").formula, "false", ""
            ),
        },
        title="A false hypothesis's weight has n − 3 times one clutter point's mean and variance",
        source=_SOURCE,
        note="Convolving n − 3 times is read as n − 3 factors",
    ),
    **{f"table.{side}-{name}s": partial(_predicted, side, name) for side in _TABLE for name in _COLUMNS},
    "table.ratios": _right_ratios,
    **{
        f"table.{cell[0]}-{cell[1]}-ratio-{cell[2] + 1}": partial(_wrong_ratio, cell)
        for cell in _WRONG_RATIOS
    },
}
