"""An answer as an author would state it: short, and with the conditions of the case that matters."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import sympy
from sympy import Basic, Expr, Mul, Piecewise, S, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from workings.derivations.calculus.manipulations import is_finite
from workings.derivations.calculus.parameter_cases import by_cases, cases, general_position, same_formula
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import Assumptions, conjuncts

_OPEN = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit)
_SMALL = 60  # operations, up to which SymPy's own simplifiers are quick


def in_cases(compute: Callable[[Any, Place], Expr], formula: Basic, known: Assumptions) -> Expr:
    """What a rule makes of a formula, tidied, in each case of the parameters."""

    def tidied(place: Place, change: Any) -> Expr:
        value = compute(formula.subs(change) if change else formula, place)
        if value.has(*_OPEN):
            raise Unsolved("no closed form was found")
        return tidy(value, place) if is_finite(value) else value

    found = cases(tidied, known, formula.free_symbols, same=same_formula)
    return by_cases(found, formula if formula.has(*_OPEN) else S.NaN)


def somewhere(symbols: Iterable[Symbol], known: Assumptions) -> Place:
    """A place in general position at which the assumptions hold."""
    if not (points := known.points(symbols, 1)):
        raise Unsolved("no point was found that meets the assumptions")
    return Place(general_position(points[0], known), parameters=frozenset(points[0]))


def one_case(formula: Expr) -> tuple[Expr, tuple[Basic, ...]]:
    """The formula without the cases in which it diverges or was not found, and the conditions for that."""
    if not formula.has(Piecewise):
        return formula, ()
    folded = sympy.piecewise_fold(formula)
    branches = folded.args if folded.is_Piecewise else ()
    good = [pair for pair in branches if is_finite(pair.expr) and not pair.expr.has(*_OPEN)]
    if not good or len(good) == len(branches) or tuple(good) != branches[: len(good)]:
        return formula, ()
    if len(good) == 1:
        return good[0].expr, tuple(conjuncts(good[0].cond))
    return Piecewise(*good[:-1], (good[-1].expr, True)), tuple(conjuncts(sympy.Or(*(p.cond for p in good))))


def neat(formula: Expr, known: Assumptions) -> Expr:
    """The shortest of a few forms. None of them is trusted: the answer is checked afterwards."""
    if (formula := sympy.piecewise_fold(formula) if formula.has(Piecewise) else formula).is_Piecewise:
        return Piecewise(*((neat(value, known.also(test)), test) for value, test in formula.args))
    if formula.is_Atom or formula.has(Piecewise) or not is_finite(formula):
        return formula
    forms = [formula]
    with suppress(Unsolved):
        if not formula.has(sympy.I):
            place = somewhere(formula.free_symbols, known)
            form = tidy(formula, place)
            forms[:0] = [form] * all(known.sign(gap) for gap in place.watched)
    best = min(forms, key=_length)
    return min([*_other_forms(best), best], key=_length)


def _length(formula: Expr) -> float:
    """A minus sign in front of a bracket counts as more than one inside it."""
    return float(sympy.count_ops(formula)) + 1.5 * (formula.is_Mul and formula.could_extract_minus_sign())


def _other_forms(formula: Expr) -> Iterator[Expr]:
    if formula.is_Mul and formula.could_extract_minus_sign():
        for part in (part for part in formula.args if part.is_Add):
            yield Mul(*(-part if other is part else other for other in (-formula).args))
    for part in (part for part in Mul.make_args(formula) if isinstance(part, sympy.log)):
        if part.args[0].as_numer_denom()[1] != 1:
            yield -formula / part * sympy.log(1 / part.args[0])
    for base, power in (part.as_base_exp() for part in Mul.make_args(formula) if formula.is_Mul):
        if (
            base.is_Add
            and len(base.args) == 2
            and power.is_Integer
            and len(growths := base.atoms(sympy.exp)) == 1
        ):
            (growth,) = growths  # (eˣ - 1) e⁻ˣ as 1 - e⁻ˣ
            yield (
                sympy.powsimp(formula / base**power * growth**power, combine="exp")
                * sympy.expand_mul(base / growth) ** power
            )
    if any(power.base == -1 for power in formula.atoms(sympy.Pow)):
        turned = {
            p: (-1) ** p.exp * (-p.base) ** p.exp
            for p in formula.atoms(sympy.Pow)
            if p.base.is_Add and p.exp.is_integer and p.exp.free_symbols
        }
        yield sympy.powsimp(formula.xreplace(turned), combine="exp", deep=True)
    if sympy.count_ops(formula) <= _SMALL:
        yield from _sympys_forms(formula)


def _sympys_forms(formula: Expr) -> Iterator[Expr]:
    if len(formula.atoms(sympy.log)) > 1:
        joined = sympy.logcombine(formula)
        if all(power.exp.is_Number for part in joined.atoms(sympy.log) for power in part.atoms(sympy.Pow)):
            yield joined.replace(sympy.log, lambda u: sympy.log(min(u, sympy.expand_mul(u), key=_length)))
    if len(formula.atoms(TrigonometricFunction)) > 1:
        yield sympy.trigsimp(formula)
    if formula.has(sympy.sinh) and formula.has(sympy.cosh):
        yield sympy.factor_terms(sympy.expand(formula.rewrite(sympy.exp)))
    if formula.has(sympy.binomial, sympy.gamma, sympy.factorial):
        yield from [
            form
            for form in [sympy.combsimp(formula)]
            if _length(form) < _length(formula) and not form.has(sympy.gamma)
        ]
    if (
        formula.is_Add
        and not (common := sympy.factor_terms(formula, fraction=False)).is_Add
        and common.as_coeff_Mul()[1].is_Mul
    ):
        yield common
    if formula.has(sympy.I):
        yield sympy.factor(formula)
    if any(
        power.exp.is_Rational and not power.exp.is_Integer and power.free_symbols
        for power in formula.atoms(sympy.Pow)
    ):
        yield _under_one_root(formula)


def _under_one_root(formula: Expr) -> Expr:
    """√s/√n as √(s/n)."""
    if not formula.is_Mul:
        return formula
    groups: dict[Expr, list[Expr]] = {}
    for factor in formula.args:
        base, power = factor.as_base_exp()
        is_root = power.is_Rational and not power.is_Integer and (base.is_positive or base.is_Add)
        groups.setdefault(abs(power) if is_root else S.One, []).append(
            base ** sympy.sign(power) if is_root else factor
        )
    roots = (
        sympy.Pow(Mul(*bases), power, evaluate=len(bases) == 1 or power == 1)
        for power, bases in groups.items()
    )
    return Mul(*(part for root in roots for part in Mul.make_args(root)), evaluate=False)
