"""The formulas that the paper prints more than once, as printed, with n for m_n and r for m_r."""

import re

SPAN = "ceiling(n/r) + 1"
COUNT = f"({SPAN})^2"
FACTOR = f"n^2/r^2 / {COUNT}"
FIXED_RATIO = f"{COUNT} * r^2/n^2"
FIXED_AREA = f"{FACTOR} * N/2"
FIXED_VOTES = f"{FACTOR} * (A/2) * N"

SHIFTING_FACTOR = "(n/(r + n - 1))^2"
SHIFTING_RATIO = "((r + n - 1)/n)^2"
SHIFTING_AREA = f"{SHIFTING_FACTOR} * N/2"
SHIFTING_VOTES = f"{SHIFTING_FACTOR} * (A/2) * N"

NATIONAL_VOTES = "(A - B)/2 * N"

SIDES = "n, r in Naturals"
NATION = "n, r, N in Naturals"

# Theorem 2.2(1) as a count: the regions that are lost are no more than those that can be touched.
KEPT = f"K - W <= S_c/n^2 * {COUNT}"


def replaced(formula: str, symbol: str, value: str) -> str:
    """A printed formula at another value of one symbol, with its written form kept."""
    return re.sub(rf"\b{symbol}\b", f"({value})", formula)
