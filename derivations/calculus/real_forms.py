"""One real form for powers, logarithms and absolute values, chosen by the signs at a place."""

from sympy import Abs, Add, Expr, Function, Integral, Mul, S, Sum, Tuple, exp, expand_log, log, sign
from sympy import expand_trig as expand_angles
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction, TrigonometricFunction

from workings.derivations.calculus.algebra import multiplied_out, size
from workings.derivations.calculus.factoring import factored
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
        return one_orientation(built) if built.is_Mul else built
    if expression.is_Pow:
        return _power(*parts, place)
    if isinstance(expression, exp):
        return _exponential(parts[0], place)
    if isinstance(expression, log):
        logs = [power * _logarithm(base) for base, power in _positive_factors(parts[0], place)]
        return Add(*logs)
    if isinstance(expression, Abs | sign):
        side = place.sign(parts[0])
        return side * parts[0] if isinstance(expression, Abs) else S(side)
    if isinstance(expression, TrigonometricFunction):
        angle = multiplied_out(parts[0])
        built = expression.func(angle)
        if angle.has(InverseTrigonometricFunction):
            built = expand_angles(built)
        return built if built.func == expression.func else real_form(built, place)
    built = expression.func(*(_argument(part, place) for part in parts))
    return built if built.func == expression.func else real_form(built, place)


def one_orientation(product: Expr) -> Expr:
    """A product in which a - b and b - a do not both stand, so that their powers combine."""
    powers = dict(part.as_base_exp() for part in product.args if not part.is_Number)
    opposable = sum(base.is_Add + 2 * base.is_Mul for base in powers) > 1
    for base, power in powers.items() if opposable else ():
        if power.is_Integer and -base in powers:
            rest = (
                part for part in product.args if part.is_Number or part.as_base_exp()[0] not in (base, -base)
            )
            turned = Mul((-1) ** power, (-base) ** (power + powers[-base]), *rest)
            return one_orientation(turned) if turned.is_Mul else turned
    return product


def _argument(argument: Expr, place: Place) -> Expr:
    """An argument in its shorter form. One that is 0 or ±1 in disguise is shown as such."""
    if not isinstance(argument, Expr) or argument.is_Atom:
        return argument
    for plain in (S.Zero, S.One, S.NegativeOne):
        if place.vanishes(argument - plain):
            return plain
    return min(multiplied_out(argument), factored(argument), key=size)


def _logarithm(base: Expr) -> Expr:
    if base.is_Rational:
        from sympy import factorrat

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
    if power.is_integer and place.peek(base) == -1:
        return base**power
    power = power if power.is_Rational else multiplied_out(power)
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
