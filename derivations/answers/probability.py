"""The solver for expectations, variances and probabilities of single numbers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import sympy
from sympy import Add, Basic, Dummy, Expr, Mul, S

from workings.derivations.answers.operators import OPERATORS
from workings.derivations.answers.shaping import neat
from workings.derivations.answers.solver import Candidate
from workings.derivations.answers.worked_out import proposals
from workings.derivations.averages.averaging import without_averages
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import multiplied_out, size
from workings.derivations.formulas import terms
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.context import Context
from workings.derivations.laws.parameters import is_about_laws
from workings.derivations.steps import Step

_SHORT = 90  # nodes, up to which other groupings of the terms are tried


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """Each expectation is worked out, and then any integral, sum or limit around them."""
    if not is_about_laws(ask, context):
        return
    formula, steps, conditions, known, _ = without_averages(ask, context)
    if formula.has(*OPERATORS) and not terms.is_typed(formula):
        for outer in proposals(formula, known):
            lead = Step("so", ask, formula, role="law")
            yield Candidate(outer.formula, (*steps, lead, *outer.steps), (*conditions, *outer.conditions))
        return
    formula = shortest(formula, known)
    if steps and terms.as_typed(steps[-1].lhs) == ask:
        steps = (*steps[:-1], replace(steps[-1], rhs=formula))
    else:
        steps = (*steps, Step("so", ask, formula, role="law"))
    yield Candidate(formula, steps, conditions)


def shortest(formula: Expr, known: Assumptions) -> Expr:
    """The tidiest of a few forms. The sums and terms of families in it are kept whole."""
    kept: dict[Basic, Dummy] = {}

    def hidden(node: Any) -> Basic | None:
        is_kept = isinstance(node, sympy.Sum | terms.Term)
        return kept.setdefault(node, Dummy(real=True)) if is_kept else None

    formula = terms.mapped(formula, hidden).doit()
    formula = min(formula, sympy.powsimp(formula, combine="exp"), key=size)
    if formula.has(sympy.gamma):
        formula = min(formula, sympy.gammasimp(formula), key=size)
    if formula.has(sympy.polygamma):
        formula = multiplied_out(formula.replace(sympy.polygamma, _harmonic))
        formula = min(formula, multiplied_out(formula.replace(sympy.harmonic, _unshifted)), key=size)
    formula = formula.replace(
        lambda part: isinstance(part, sympy.betainc) and part.args[2] == part.args[3], lambda _: S.Zero
    )
    forms = [formula] if kept else [neat(formula, known)]
    if formula.is_rational_function():
        flat = multiplied_out(formula)
        forms += [factored(flat), flat]
    if formula.has(sympy.exp):
        forms.append(_as_odds(forms[0]))
    forms += [form.replace(lambda part: part.is_Add, _grouped) for form in forms if size(form) < _SHORT]
    if forms[1:] and all(len(part.free_symbols) < 2 for part in Mul.make_args(forms[1])):
        forms = forms[1:2] if formula.is_rational_function() else forms  # a product of one-letter factors
    best = min((form.replace(lambda part: part.is_Mul, partial(_upright, known)) for form in forms), key=size)
    return terms.mapped(best, {name: node for node, name in kept.items()}.get)


def _unshifted(n: Expr, order: Expr = S.One) -> Expr:
    """H(n - 1) as H(n) - 1/n."""
    if n.as_coeff_Add()[0] != -1:
        return sympy.harmonic(n, order)
    return sympy.harmonic(n + 1, order) - (n + 1) ** -order


def _harmonic(order: Expr, x: Expr) -> Expr:
    """At a whole number, ψ and its derivatives are harmonic numbers."""
    if not (x.is_integer and order.is_Integer):
        return sympy.polygamma(order, x)
    return sympy.polygamma(order, 1) + S.NegativeOne**order * sympy.factorial(order) * sympy.harmonic(
        x - 1, order + 1
    )


@lru_cache(maxsize=256)
def _grouped(total: Expr, depth: int = 2) -> Expr:
    """A sum split by whether its terms have some symbol, where that shows a square or a factor."""
    if not total.is_Add or not total.is_rational_function():
        return total
    forms = [total, factored(total)]
    for x in sorted(total.free_symbols, key=str) if depth and len(total.args) > 2 else ():
        if 0 not in (parts := total.as_independent(x, as_Add=True)):
            forms.append(Add(*(_grouped(part, depth - 1) for part in parts)))
    return min(forms, key=size)


def _as_odds(formula: Expr) -> Expr:
    """A quotient with one exponential of its denominator cancelled, as in 1/(1 + e^x)."""
    top, bottom = sympy.fraction(formula, exact=True)
    if not bottom.is_Add or not bottom.args[0].has(sympy.exp):
        return formula

    def divided(total: Expr, divisor: Expr) -> Expr:
        total = Add(*(sympy.powsimp(term / divisor, combine="exp") for term in Add.make_args(total)))
        return total.replace(sympy.exp, lambda exponent: sympy.exp(factored(exponent)))

    divisors = (Mul(*(f for f in Mul.make_args(term) if isinstance(f, sympy.exp))) for term in bottom.args)
    return min((divided(top, divisor) / divided(bottom, divisor) for divisor in divisors), key=size)


def _upright(known: Assumptions, product: Expr) -> Expr:
    """p(1 - p), and not -p(p - 1)."""
    sign, factors = S.One, []
    for factor in Mul.make_args(product):
        base, power = factor.as_base_exp()
        turns = base.is_Add and power.is_Integer and base.is_polynomial() and known.is_nonnegative(-base)
        sign *= (-1) ** power if turns else 1
        factors.append((-base) ** power if turns else factor)
    return Mul(sign, *factors) if factors != list(Mul.make_args(product)) else product
