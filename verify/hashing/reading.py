"""How the paper's printed formulas meet the derived ones: at its cut-off of 2σe, and at its values."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

from sympy import Basic, Expr, S, sqrt
from sympy import E as EULER

from workings.derivations import Assumptions, Law, assume
from workings.derivations.hashing.densities import printed_hit_chance
from workings.derivations.hashing.premises import PAPER, R, c, domain, k, s1, s2
from workings.verify import Claim, Weight, all_of, equal, printed_number
from workings.verify.claims import About

Claims = dict[str, Callable[[], Claim]]

CONCLUSION, SLIP, SMALL = Weight
WIDE = s2 > EULER * s1
NO_OCCLUSION = {c: 0}


def at_cutoff(formula: Basic) -> Any:
    """A derived formula at the paper's cut-off."""
    return formula.subs(k, PAPER[k])


def known(derived: Basic, *conditions: Any) -> Assumptions:
    """The model's assumptions on the symbols of a formula, and further conditions."""
    return assume(domain(derived), *conditions)


def within_limit(discs: Expr = S.One) -> Basic:
    """The condition that the discs do not fill the image, so that a witness is a case of the model."""
    return at_cutoff(sqrt(discs * R**2 * printed_hit_chance())) < R


def prints(printed: str | Expr, derived: Expr, *conditions: Any, **about: Unpack[About]) -> Claim:
    """The claim that a printed formula is the derived one."""
    derived = at_cutoff(derived)
    printed = printed if isinstance(printed, str) else at_cutoff(printed)
    return equal(printed, derived, assume=known(derived, *conditions), **about)


def quotes(
    printed: str, derived: Expr, values: dict[Any, Any] | None = None, **about: Unpack[About]
) -> Claim:
    """The claim that a printed number is the derived formula at the paper's values, without occlusion."""
    chosen = PAPER | NO_OCCLUSION | (values or {})
    return printed_number(printed, derived, values={s: chosen[s] for s in derived.free_symbols}, **about)


def prints_law(
    law: Law,
    atom: str | None,
    pieces: Sequence[str],
    ends: Sequence[str],
    *conditions: Any,
    **about: Unpack[About],
) -> Claim:
    """The claim that a law has the printed point mass at 0, pieces and breakpoints."""
    derived_ends = (law.pieces[0].lower, *(piece.upper for piece in law.pieces))
    parts = {
        f"piece {index}": prints(printed, piece.formula, f"{law.variable} > 0", *conditions)
        for index, (printed, piece) in enumerate(zip(pieces, law.pieces, strict=True), 1)
    }
    for index, (printed, end) in enumerate(zip(ends, derived_ends, strict=True), 1):
        parts[f"breakpoint {index}"] = prints(printed, end)
    if atom is not None:
        parts["the point mass"] = prints(atom, law.atoms[0].mass)
    return all_of(parts, **about)
