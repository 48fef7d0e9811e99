"""Integrals over the line or half of it that need complex numbers or a series, which the table has not."""

from typing import Any

import sympy
from sympy import Add, Dummy, Expr, I, Mul, S, Symbol, cos, exp, gamma, oo, pi, sin, sqrt, zeta
from sympy.simplify.fu import TR8

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, line, multiplied_out
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import real_form
from workings.derivations.formulas.walk import outermost


def standard(node: Any, place: Place) -> Expr:
    """The value, or the integral itself."""
    body, (x, lower, upper) = outermost(node)
    body = body.replace(sympy.sinc, lambda u: sin(u) / u)
    if (lower, upper) == (0, oo) and (found := _planck(body, x, place)) is not None:
        return found
    is_half = (lower, upper) == (0, oo) and factored(body - body.xreplace({x: -x})) == 0
    if not (is_half or (lower, upper) == (-oo, oo)):
        return node
    total = S.Zero
    for term in _with_one_wave_each(body, x):
        waves = [part for part in Mul.make_args(term) if isinstance(part, sin | cos) and part.has(x)]
        rest, angle = term / Mul(*waves), line(waves[0].args[0], x) if waves else (S.Zero, S.Zero)
        if not angle:
            return node
        transform = (
            _of_bell(rest, x, angle[0], place) if rest.has(exp) else _by_residues(rest, x, angle[0], place)
        )
        if transform is None:
            return node
        total += sympy.expand(transform * (cos(angle[1]) + I * sin(angle[1]))).as_real_imag()[
            any(isinstance(wave, sin) for wave in waves)
        ]
    return total / 2 if is_half else total


def _with_one_wave_each(body: Expr, x: Symbol) -> list[Expr]:
    """The terms, with products of sines and cosines turned into sums."""
    rest, waves = body.as_independent(sin, cos, as_Add=False)
    return [rest * wave for wave in Add.make_args(sympy.expand_mul(TR8(sympy.expand_mul(waves))))]


def wallis(node: Any) -> Expr | None:
    """Powers of the sine and the cosine over a quarter or half a turn, as a beta function."""
    body, (x, lower, upper) = outermost(node)
    times, rest = body.as_independent(x, as_Add=False)
    powers = rest.as_powers_dict()
    a, b = ((powers.get(wave(x), S.Zero) + 1) / 2 for wave in (sin, cos))
    quarters = {(0, pi / 2): 1, (0, pi): 2 * (b == S.Half), (-pi / 2, pi / 2): 2 * (a == S.Half)}
    if not (set(powers) <= {sin(x), cos(x)} and (a * b).free_symbols and not (a * b).has(x)):
        return None
    count = quarters.get((lower, upper))
    return times * count * gamma(a) * gamma(b) / (2 * gamma(a + b)) if count else None


def _of_quartic(body: Expr, x: Symbol, place: Place) -> Expr | None:
    """(p + q x²)/(c + b x² + a x⁴) over the line, as the power of a filter of the second order is."""
    top, bottom = (coefficients(multiplied_out(part), x) or () for part in body.as_numer_denom())
    if len(bottom) != 5 or len(top) not in (1, 3) or bottom[1] != 0 or bottom[3] != 0:
        return None
    root = real_form(sqrt(factored(bottom[0] / bottom[4])), place)
    if not place.is_positive(width := factored(bottom[2] / bottom[4] + 2 * root)):
        return None
    return pi * (top[0] / root + Add(*top[2:])) / (bottom[4] * sqrt(width))


def _planck(body: Expr, x: Symbol, place: Place) -> Expr | None:
    """x^(s - 1)/(e^(ax) ∓ 1), by the geometric series in e^(-ax)."""
    growths = [part for part in body.atoms(exp) if part.has(x)]
    if len(growths) != 1 or not (rate := line(growths[0].args[0], x)) or rate[1] != 0:
        return None
    u, way = Dummy(positive=True), place.sign(rate[0])
    plain = body.xreplace({growths[0]: u**way})
    for sign in (-1, 1):
        for parts, shape in enumerate((1 / (u + sign), u / (u + sign) ** 2)):
            times, power = sympy.powsimp(factored(plain / shape)).as_coeff_exponent(x)
            s = power + 1
            if not times.has(x, u) and place.sign(s - parts - (sign < 0)) > 0:
                order = s - parts
                series = (
                    zeta(order)
                    if sign < 0
                    else sympy.log(2)
                    if order == 1
                    else (1 - 2 ** (1 - order)) * zeta(order)
                )
                return times * gamma(s) * series / (way * rate[0]) ** s
    return None


def _of_bell(body: Expr, x: Symbol, frequency: Expr, place: Place) -> Expr | None:
    """The integral of a polynomial times a Gaussian times e^(iωx). A factor x is a derivative in ω."""
    exponent = Add(*(part.args[0] for part in Mul.make_args(body) if isinstance(part, exp)))
    powers = coefficients(Mul(*(part for part in Mul.make_args(body) if not isinstance(part, exp))), x)
    square = coefficients(multiplied_out(exponent), x)
    if not powers or not square or len(square) != 3 or place.sign(square[2]) > 0:
        return None
    w, a = Dummy(real=True), -square[2]
    phase = square[1] * w / (2 * a)
    size = sqrt(pi / a) * exp(factored(square[0] + square[1] ** 2 / (4 * a)) - w**2 / (4 * a))
    bell = real_form(size, place.naming(w, frequency)) * (cos(phase) + I * sin(phase))
    return Add(*(c * (-I) ** k * bell.diff(w, k) for k, c in enumerate(powers))).xreplace({w: frequency})


def _by_residues(body: Expr, x: Symbol, frequency: Expr, place: Place) -> Expr | None:
    """The integral of a rational function times e^(iωx). A pole at 0, as in sin(x)/x, counts half."""
    if not body.is_rational_function(x):
        return None
    if frequency == 0 and (found := _of_quartic(body, x, place)) is not None:
        return found
    way, total = place.sign(frequency) or 1, S.Zero
    for base, power in (part.as_base_exp() for part in Mul.make_args(factored(body))):
        if power > 0 or not base.has(x):
            continue
        if base == x:
            regular, pole, weight = factored(body * x**-power), S.Zero, pi
        elif (square := coefficients(base, x)) and len(square) == 3:
            centre = -square[1] / (2 * square[2])
            if not place.is_positive(height := factored(square[0] / square[2] - centre**2)):
                return None
            pole, weight = centre + way * I * real_form(sqrt(height), place), 2 * pi
            regular = factored(body * base**-power) * (square[2] * (x - 2 * centre + pole)) ** power
        else:
            return None
        for _ in range(-power - 1):  # the derivative of its product with e^(iωx), over e^(iωx)
            regular = regular.diff(x) + I * frequency * regular
        wave = exp(sympy.expand(I * frequency * pole)).expand(complex=True)
        total += (
            way * I * weight * sympy.cancel(regular.xreplace({x: pole})) * wave / sympy.factorial(-power - 1)
        )
    return total
