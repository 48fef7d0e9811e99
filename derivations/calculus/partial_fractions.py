"""Partial fractions."""

import sympy
from sympy import Add, Dummy, Expr, Poly, Rational, Symbol

from workings.derivations.calculus.algebra import coefficients


def partial_fractions(top: Expr, poles: dict[Expr, Expr], x: Symbol) -> list[Expr]:
    """The polynomial part and the fractions of top / (product of base**power)."""
    masks: dict[Expr, Expr] = {}

    def masked(polynomial: Expr) -> Expr:
        known = [
            c if c.is_Rational else masks.setdefault(c, Dummy()) for c in coefficients(polynomial, x) or ()
        ]
        return Add(*(c * x**n for n, c in enumerate(known)))

    forms = [masked(polynomial) for polynomial in (top, *poles)]
    field = sympy.QQ.frac_field(*masks.values()) if masks else sympy.QQ
    numerator, *bases = (Poly(form, x, domain=field) for form in forms)
    raised = [base ** int(power) for base, power in zip(bases, poles.values(), strict=True)]
    bottom = sympy.prod(raised)
    unmask = {mask: coefficient for coefficient, mask in masks.items()}
    found = [numerator.quo(bottom).as_expr().xreplace(unmask)]
    for (pole, power), base, modulus in zip(poles.items(), bases, raised, strict=True):
        rest = (numerator * bottom.quo(modulus).invert(modulus)).rem(modulus)
        for n in range(power, 0, -1):
            rest, digit = rest.div(base)
            found.append(digit.as_expr().xreplace(unmask) / pole ** Rational(n))
    return [part for part in found if part != 0]
