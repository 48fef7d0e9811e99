"""Last touches on a result, which change its look and nothing else."""

import sympy
from sympy import Add, Expr, Mul, S, log

from workings.derivations.calculus.algebra import is_open, multiplied_out, size
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import one_orientation


def short_exponent(power: Expr) -> Expr:
    """An exponent, factored or multiplied out, whichever is shorter."""
    flat = multiplied_out(power)
    return min(factored(flat), flat, key=size) if flat.is_Add else flat


def polished(expression: Expr, place: Place) -> Expr:
    """Undo what was done for the sake of a normal form: join powers, roots and logarithms again."""
    if isinstance(expression, log | sympy.asin | sympy.acos | sympy.atan) and expression.args[0].has(Add):
        return expression.func(polished(expression.args[0], place))
    if expression.is_Add:
        return _sum(Add(*(polished(term, place) for term in expression.args)))
    if not (expression.is_Mul or expression.is_Pow):
        return expression
    powers: dict[Expr, Expr] = {}
    number, product = (one_orientation(expression) if expression.is_Mul else expression).as_coeff_Mul()
    for part in Mul.make_args(product):
        base, power = part.as_base_exp()
        if (base.is_Add or base.is_Function) and power.is_Integer:
            base = polished(base, place)
            if base.is_Add and not is_open(base) and place.peek(base) == -1:  # 1 - p, not p - 1
                base, number = -base, number * (-1) ** power
            if isinstance(base, log) and base.args[0].as_numer_denom()[1] != 1 and place.peek(base) == -1:
                base, number = log(1 / base.args[0]), number * (-1) ** power
        powers[base] = powers.get(base, S.Zero) + power
    for base in [
        base for base, power in powers.items() if base.is_Integer and base > 1 and not power.is_Rational
    ]:
        times = sympy.multiplicity(base, number) if number.is_Rational and number != 0 else 0
        number, powers[base] = number / base**times, powers[base] + times
    if S.Exp1 in powers:
        exponent = short_exponent(powers[S.Exp1])
        powers[S.Exp1] = polished(exponent, place) if exponent.is_Mul and exponent.has(log) else exponent
    for power in {p for b, p in powers.items() if b.is_Add and p.is_Rational}:
        bases = [b for b, p in powers.items() if b.is_Add and p == power]
        joined = multiplied_out(Mul(*bases))
        if (
            len(bases) > 1
            and size(joined) <= size(Mul(*bases)) + (2 if power.q > 1 else -1)
            and joined not in powers
        ):
            powers = {b: p for b, p in powers.items() if b not in bases} | {joined: power}
    product = Mul(*(base**power for base, power in powers.items()))
    if product.is_Add and number not in (1, -1):
        return min(Mul(number, product, evaluate=False), number * product, key=size)
    return number * product


def _sum(expression: Expr) -> Expr:
    """Join logarithms that share a coefficient, and write 1 - erf as erfc."""
    groups: dict[Expr, Expr] = {}
    rest = []
    for term in Add.make_args(expression):
        logs = [part for part in Mul.make_args(term) if isinstance(part, log)]
        if len(logs) == 1:
            times = term / logs[0]
            side = -1 if times.could_extract_minus_sign() else 1
            groups[side * times] = groups.get(side * times, S.One) * logs[0].args[0] ** side
        else:
            rest.append(term)
    joined = [-t * log(1 / u) if u.as_numer_denom()[0] == 1 else t * log(u) for t, u in groups.items()]
    expression = Add(*rest, *joined)
    for error in sorted(expression.atoms(sympy.erf), key=sympy.default_sort_key):
        times = expression.coeff(error)
        if times != 0 and -times in Add.make_args(expression):
            expression = expression - times * error + times - times * sympy.erfc(*error.args)
    return expression
