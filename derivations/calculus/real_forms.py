"""One real form for powers, logarithms and absolute values, chosen by the signs at a place."""

from itertools import combinations

from sympy import (
    Abs,
    Add,
    Expr,
    Function,
    Integral,
    Mul,
    Pow,
    S,
    Sum,
    Tuple,
    besseli,
    besselk,
    betainc,
    cosh,
    exp,
    expand_log,
    factorrat,
    log,
    pi,
    powsimp,
    sign,
    sinh,
    sqrt,
)
from sympy import expand_trig as expand_angles
from sympy.functions.elementary.hyperbolic import HyperbolicFunction, InverseHyperbolicFunction
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction, TrigonometricFunction

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import multiplied_out, size
from workings.derivations.calculus.place import Place


def real_form(expression: Expr, place: Place) -> Expr:
    """The same function near the place, with no Abs, and with powers and logarithms of positive factors."""
    if not expression.args or isinstance(expression, Integral | Sum | Tuple):
        return expression
    if not (expression.is_Add or expression.is_Mul or expression.is_Pow or isinstance(expression, Function)):
        return expression
    if expression.is_Piecewise:
        return expression
    parts = [real_form(part, place) for part in expression.args]
    if expression.is_Add or expression.is_Mul:
        built = expression if tuple(parts) == expression.args else expression.func(*parts)
        return _conjugates(one_orientation(built), place) if built.is_Mul else built
    if expression.is_Pow:
        return _power(parts[0], parts[1], place)
    if isinstance(expression, exp):
        return _exponential(parts[0], place)
    if isinstance(expression, log):
        logs = [power * _logarithm(base) for base, power in _positive_factors(parts[0], place)]
        return Add(*logs)
    if isinstance(expression, Abs | sign):
        side = place.sign(parts[0])
        return side * parts[0] if isinstance(expression, Abs) else S(side)
    return _special(expression, parts, place)


def _special(expression: Expr, parts: list[Expr], place: Place) -> Expr:
    """Any other function, whose arguments have these real forms."""
    if isinstance(expression, betainc) and parts[2] == parts[3]:
        return S.Zero
    if isinstance(expression, besseli | besselk):
        return _bessel(expression.func, multiplied_out(parts[0]), _argument(parts[1], place), place)
    if isinstance(expression, TrigonometricFunction | HyperbolicFunction):
        angle = multiplied_out(parts[0])
        built = expression.func(angle)
        if angle.has(InverseTrigonometricFunction, InverseHyperbolicFunction):
            built = expand_angles(built)
        return built if built.func == expression.func else real_form(built, place)
    built = expression.func(*(_argument(part, place) for part in parts))
    return built if built.func == expression.func else real_form(built, place)


def one_orientation(product: Expr) -> Expr:
    """A product in which a - b and b - a do not both stand, so that their powers combine."""
    powers: dict[Expr, Expr] = {}
    for base, power in (part.as_base_exp() for part in product.args if not part.is_Number):
        powers[base] = powers.get(base, S.Zero) + power
    opposable = sum(base.is_Add + 2 * base.is_Mul for base in powers) > 1
    for base, power in powers.items() if opposable else ():
        if power.is_Integer and -base in powers:
            rest = (
                part for part in product.args if part.is_Number or part.as_base_exp()[0] not in (base, -base)
            )
            turned = Mul((-1) ** power, (-base) ** (power + powers[-base]), *rest)
            return one_orientation(turned) if turned.is_Mul else turned
    return product


def _conjugates(product: Expr, place: Place) -> Expr:
    """sqrt(r - a)*sqrt(r + a) as one root, where r is a root itself and so drops out."""
    nested = [part for part in product.args if _is_root(part) and any(map(_is_root, part.base.atoms(Pow)))]
    for first, second in combinations(nested if product.is_Mul else (), 2):
        joined = multiplied_out(first.base * second.base)
        if first.exp == second.exp and not any(map(_is_root, joined.atoms(Pow))):
            rest = (part for part in product.args if part not in (first, second))
            return real_form(Mul(*rest, joined**first.exp), place)
    return product


def _is_root(part: Expr) -> bool:
    return bool(part.is_Pow and part.exp.is_Rational and part.exp.q == 2)


def _argument(argument: Expr, place: Place) -> Expr:
    """An argument in its shorter form. One that is 0 or ±1 in disguise is shown as such."""
    if not isinstance(argument, Expr) or argument.is_Atom:
        return argument
    for plain in (S.Zero, S.One, S.NegativeOne):
        if place.vanishes(argument - plain):
            return plain
    return min(multiplied_out(argument), factored(argument), key=size)


def _bessel(kind: type, order: Expr, z: Expr, place: Place) -> Expr:
    """A modified Bessel function; at half an odd number it is elementary."""
    if kind is besselk and order.could_extract_minus_sign():
        order = -order
    if not (order.is_Rational and order.q == 2 and abs(order) < 12):
        return kind(order, z)
    sign = 1 if kind is besselk else -1
    before, last = (pi * exp(-z) / 2,) * 2 if kind is besselk else (cosh(z), sinh(z))
    # Each is sqrt(2/(pi*z)) times these, at the orders -1/2 and 1/2; the rest follow by recurrence.
    if order < 0:
        before, last = last, before
    for n in range(int(abs(order))):
        before, last = last, before + sign * (2 * n + 1) / z * last
    return real_form(sqrt(2 / (pi * z)) * last, place)


def _logarithm(base: Expr) -> Expr:
    if base.is_Rational:
        return Add(*(times * log(prime) for prime, times in factorrat(base, limit=100).items()))
    return expand_log(log(base), deep=False) if base.is_number else log(base)


def _positive_factors(expression: Expr, place: Place) -> list[tuple[Expr, Expr]]:
    """Positive bases and their powers, whose product is the expression's absolute value."""
    if expression == 0 or place.vanishes(expression):
        return [(S.Zero, S.One)]
    pairs = [
        (part, S.One) if part.is_Rational else part.as_base_exp()
        for part in Mul.make_args(factored(expression))
    ]
    return [(base if base is S.Exp1 else place.sign(base) * base, power) for base, power in pairs]


def _power(base: Expr, power: Expr, place: Place) -> Expr:
    if power.is_Integer:
        return (factored(base) if power < 0 else base) ** power
    if power.is_integer and base != -1 and place.peek(base) == -1:
        return (-1) ** power * _power(-base, power, place)
    power = power if power.is_Rational else multiplied_out(power)
    if base == -1:
        return base**power
    factors = _positive_factors(base, place)
    if factors[0][0] == 0:
        return S.Zero if place.sign(power) > 0 else S.ComplexInfinity
    return Mul(
        *(
            _exponential(p * power, place) if b is S.Exp1 else b ** multiplied_out(p * power)
            for b, p in factors
        )
    )


def _exponential(exponent: Expr, place: Place) -> Expr:
    """exp of a sum, with each multiple of a logarithm taken out as a power."""
    if exponent.has(InverseHyperbolicFunction):
        exponent = real_form(exponent.rewrite(InverseHyperbolicFunction, log), place)
    if exponent.has(exp):
        terms = (powsimp(term, combine="exp") for term in Add.make_args(multiplied_out(exponent)))
        exponent = Add(*terms).replace(exp, lambda inner: exp(multiplied_out(inner)))
    if not exponent.has(log):
        return exp(exponent)
    powers, rest = [], []
    for term in Add.make_args(multiplied_out(exponent)):
        logs = [part for part in Mul.make_args(term) if isinstance(part, log)]
        varying = [part for part in logs if not part.is_number]
        chosen = varying or logs
        if len(chosen) == 1 and not (term / chosen[0]).has(chosen[0]):
            powers.append(chosen[0].args[0] ** (term / chosen[0]))
        else:
            rest.append(term)
    return Mul(*powers) * exp(Add(*rest))
