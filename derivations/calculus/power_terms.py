"""An integrand as a sum of products of powers, which is what the rules of integration match."""

from dataclasses import dataclass

from sympy import Add, Expr, Mul, S, Symbol, exp, log

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, degree, line, multiplied_out
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import real_form


@dataclass(frozen=True)
class PowerTerm:
    """`constant * exp(exponent)` times each base to its power.

    A base of degree one has slope ±1, and a base with a fractional or symbolic power is positive.
    """

    x: Symbol
    constant: Expr
    powers: dict[Expr, Expr]
    exponent: Expr

    @property
    def varying(self) -> Expr:
        """The term without its constant."""
        return Mul(*(base**power for base, power in self.powers.items()), exp(self.exponent))

    @property
    def others(self) -> dict[Expr, Expr]:
        """The powers that are not polynomials."""
        whole = {b for b, p in self.powers.items() if p.is_Integer and p > 0 and degree(b, self.x)}
        return {base: power for base, power in self.powers.items() if base not in whole}

    @property
    def polynomial(self) -> Expr:
        """The product of the powers that are polynomials."""
        others = self.others
        return Mul(*(base**power for base, power in self.powers.items() if base not in others))


def terms(expression: Expr, x: Symbol, place: Place) -> list[PowerTerm]:
    """The expression as terms in x, with like terms collected."""
    found: dict[tuple[frozenset[tuple[Expr, Expr]], Expr], PowerTerm] = {}
    for product in products(real_form(expression, place), x):
        term = _term(product, x, place)
        key = (frozenset(term.powers.items()), term.exponent)
        constant = term.constant + found[key].constant if key in found else term.constant
        found[key] = PowerTerm(x, constant, term.powers, term.exponent)
    return [term for term in found.values() if not place.vanishes(term.constant)]


def products(expression: Expr, x: Symbol) -> list[Expr]:
    """Multiply out the sums that hold x, but for polynomials: those may share a factor with a denominator."""
    if expression.is_Add and expression.has(x):
        return [product for term in expression.args for product in products(term, x)]
    parts = Mul.make_args(expression)
    for i, part in enumerate(parts):
        base, power = part.as_base_exp()
        if base.is_Add and power.is_Integer and power > 0 and base.has(x) and degree(base, x) is None:
            rest = Mul(*parts[:i], base ** (power - 1), *parts[i + 1 :])
            return products(Add(*(rest * term for term in base.args)), x)
    return [expression]


def _term(product: Expr, x: Symbol, place: Place) -> PowerTerm:
    constant, exponent, powers = S.One, S.Zero, dict[Expr, Expr]()
    pending = [part.as_base_exp() for part in Mul.make_args(product)]
    while pending:
        base, power = pending.pop()
        if power.has(x):
            exponent += power * log(base)
        elif not base.has(x):
            constant *= base**power
        elif linear := line(base, x):
            slope, intercept = linear
            side = 1 if power.is_Integer else place.sign(slope)
            constant *= (side * slope) ** power
            monic = side * (x + factored(intercept / slope))
            powers[monic] = powers.get(monic, S.Zero) + power
        elif power.is_Integer and (split := factored(base)).func != base.func:
            pending += [(b, p * power) for b, p in (part.as_base_exp() for part in Mul.make_args(split))]
        else:
            powers[base] = powers.get(base, S.Zero) + power
    for base in list(powers):  # (x - 1)**2 joins sqrt(1 - x)
        if base.is_Add and base in powers and powers[base].is_Integer and -base in powers:
            constant *= (-1) ** powers[base]
            powers[-base] += powers.pop(base)
    if x in powers and powers[x].is_Integer and -x in powers:
        constant *= (-1) ** powers[x]
        powers[-x] += powers.pop(x)
    offset, exponent = _collected(exponent, x)
    powers = {base: total for base, power in powers.items() if (total := multiplied_out(power)) != 0}
    return PowerTerm(x, constant * exp(offset), powers, exponent)


def _collected(exponent: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """The constant part of an exponent, and the rest with each function of x once."""
    if known := coefficients(exponent, x):
        return known[0], Add(*(c * x**n for n, c in enumerate(known) if n))
    groups: dict[Expr, Expr] = {}
    for term in Add.make_args(multiplied_out(exponent)):
        times, kernel = term.as_independent(x, as_Add=False)
        groups[kernel] = groups.get(kernel, S.Zero) + times
    offset = groups.pop(S.One, S.Zero)
    return offset, Add(*(factored(times) * kernel for kernel, times in groups.items()))
