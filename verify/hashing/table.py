"""Section 9: the table of predicted and empirical moments."""

from functools import partial

from sympy import Expr, Lt, Rational, Symbol

from workings.derivations.hashing.moments import (
    total_mean,
    total_variance,
)
from workings.derivations.hashing.premises import BASIS, PAPER, m, n
from workings.verify import Claim, Kind, all_of, claim, printed_table
from workings.verify.hashing.reading import (
    NO_OCCLUSION,
    SMALL,
    Claims,
    quotes,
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
_WRONG_RATIO = "true", "variance", 1
_LAST_DIGITS = ("true", "mean", 0), ("true", "variance", 3), ("false", "mean", 6)
_EMPIRICAL = Symbol("x", positive=True)


def _cells(side: str, name: str) -> list[tuple[dict[Symbol, object], list[str]]]:
    first = _COLUMNS[name][0]
    rows = map(str.split, _TABLE[side].strip().splitlines())
    return [({m: int(row[0]) + BASIS, n: int(row[1]) + BASIS}, row[first : first + 3]) for row in rows]


def _predicted(side: str, name: str) -> Claim:
    formula: Expr = _COLUMNS[name][1](side).formula
    sizes = [symbol for symbol in (m, n) if formula.has(symbol)]
    return printed_table(
        formula,
        [symbol.name for symbol in sizes],
        [(*(point[symbol] for symbol in sizes), cells[0]) for point, cells in _cells(side, name)],
        values={s: (PAPER | NO_OCCLUSION)[s] for s in formula.free_symbols - {m, n}},
        title=f"The predicted {name}s for a {side} hypothesis",
        source="Section 9, table",
    )


def printed_ratio(side: str, name: str, row: int, printed: str | None = None) -> Claim:
    """One cell of the table's ratios, as it is printed there or as `printed`."""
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
        f"{cell[0]} {cell[1]}, row {cell[2] + 1}": printed_ratio(*cell)
        for cell in cells
        if cell not in (_WRONG_RATIO, *_LAST_DIGITS)
    }
    return all_of(
        parts,
        title=f"{len(parts)} of the {len(cells)} ratios of predicted to empirical",
        source="Section 9, table",
    )


def _last_digits() -> Claim:
    def within_a_unit(side: str, name: str, row: int) -> Claim:
        point, (_, empirical, ratio) = _cells(side, name)[row]
        formula: Expr = _COLUMNS[name][1](side).formula
        predicted = formula.subs(PAPER | NO_OCCLUSION | point)
        return claim(
            Lt((predicted / Rational(empirical) - Rational(ratio)) ** 2, Rational(1, 10**6), evaluate=False)
        )

    return all_of(
        [within_a_unit(*cell) for cell in _LAST_DIGITS],
        title="The ratios 0.876, 0.191 and 1.852 are right to within a unit in their last digit",
        source="Section 9, table",
        kind=Kind.REMARK,
    )


CLAIMS: Claims = {
    **{f"table.{side}-{name}s": partial(_predicted, side, name) for side in _TABLE for name in _COLUMNS},
    "table.ratios": _right_ratios,
    "table.last-digits": _last_digits,
    "table.true-variance-ratio-2": lambda: printed_ratio(*_WRONG_RATIO).erratum(
        "0.534", SMALL, "§9, table: the ratio 0.532 should be 0.534"
    ),
}
