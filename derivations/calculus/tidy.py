"""The form in which an author would write a result."""

from collections.abc import Iterator
from functools import lru_cache

import sympy
from sympy import Add, Expr, Integral, Mul, S, Sum, cos, exp, gamma, log, powsimp, sin, tan

from workings.derivations.calculus.factoring import factored, is_polynomial
from workings.derivations.calculus.manipulations import is_open, multiplied_out, size
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import one_orientation, real_form

_MAX_FACTORED = 600
_MAX_SPLIT = 12  # 2**(k + 100) is not made a number of 31 digits times 2**k


def collected(expression: Expr, place: Place) -> Expr:
    """The real form, with the rational coefficient of each transcendental factor in lowest terms."""
    if is_polynomial(expression):
        return factored(expression)
    groups: dict[Expr, list[Expr]] = {}
    for term in Add.make_args(multiplied_out(real_form(expression, place))):
        rational, kernel = _apart(term)
        groups.setdefault(kernel, []).append(rational)
    sums = {kernel: Add(*parts) for kernel, parts in groups.items()}
    return Add(*(_short(total) * kernel for kernel, total in sums.items()))


def tidy(expression: Expr, place: Place) -> Expr:
    """The shortest of a few forms of the expression, all equal near the place."""
    if expression.is_Atom:
        return expression
    if is_open(expression):
        return _tidy_open(expression, place)
    if len(expression.free_symbols) <= 2 and is_polynomial(expression):
        return min(_rejoined(factored(expression), place), multiplied_out(expression), key=_length)
    plain = real_form(expression, place)
    if plain.has(gamma, sympy.factorial, sympy.binomial):
        plain = min(
            _gammas(plain), _gammas(multiplied_out(plain)), key=lambda form: size(collected(form, place))
        )
    gathered = collected(plain, place)
    forms = [gathered, plain]
    if gathered.has(exp) and len(gathered.atoms(sympy.erf)) > 1:
        # Far out, a difference of two erf is lost to rounding, and one of two erfc is not.
        tails = {e: 1 - sympy.erfc(*e.args) for e in gathered.atoms(sympy.erf) if place.peek(e) == 1}
        forms.insert(0, collected(gathered.xreplace(tails), place))
    forms += _special_forms(gathered, place)
    forms += [_common_factor(form) for form in forms if form.is_Add]
    if gathered.is_Add and size(gathered) < _MAX_FACTORED:
        forms.append(factored(gathered))
    forms = sorted(dict.fromkeys(forms), key=_length)[:3]
    best = min((_rejoined(form, place) for form in forms), key=_length)
    if best.is_Mul and _length(again := factored(best)) < _length(best):  # joined roots may now cancel
        return min(best, _rejoined(again, place), key=_length)
    return best


def _special_forms(gathered: Expr, place: Place) -> Iterator[Expr]:
    """Other forms, each of which suits one kind of function."""
    if gathered.has(sympy.uppergamma):
        lower = gathered.replace(sympy.uppergamma, lambda a, z: gamma(a) - sympy.lowergamma(a, z))
        yield collected(lower, place)
    if gathered.has(sympy.erf) and gathered.has(sympy.erfc):
        yield _without_erfc(gathered, place)
    if any(part.args[0].has(log) for part in gathered.atoms(exp)):
        yield Add(*map(_completed_square, Add.make_args(gathered)))
    if gathered.is_Add and len(gathered.atoms(exp)) > 1:
        yield _by_exponentials(gathered, place)
    if gathered.has(tan):
        yield from _without_tangents(gathered, place)


def _without_tangents(expression: Expr, place: Place) -> list[Expr]:
    """In sines and cosines, with the even powers of one or of the other removed."""
    angles = {part.args[0] for part in expression.atoms(tan)}
    if len(angles) > 1:
        return []
    (angle,) = angles

    def reduced(part: Expr, gone: Expr, kept: Expr) -> Expr:
        if not part.is_Add:
            return part.func(*(reduced(p, gone, kept) for p in part.args)) if part.has(Add) else part
        whole = factored(Add(*(reduced(term, gone, kept) for term in part.args)))
        return factored(
            whole.replace(
                lambda e: e.is_Pow and e.base == gone and e.exp.is_Integer and e.exp > 1,
                lambda e: gone ** (e.exp % 2) * (1 - kept**2) ** (e.exp // 2),
            )
        )

    ratio = expression.xreplace({tan(angle): sin(angle) / cos(angle)})
    ways = ((sin(angle), cos(angle)), (cos(angle), sin(angle)))
    forms = [collected(reduced(ratio, *way), place) for way in ways]
    return forms + [_without_erfc(form, place) for form in forms if form.has(sympy.erfc)]


def _without_erfc(expression: Expr, place: Place) -> Expr:
    return collected(expression.replace(sympy.erfc, lambda z: 1 - sympy.erf(z)), place)


def _length(expression: Expr, within_fraction: bool = False) -> int:
    """The size, in which a fraction within a fraction counts for more, and so does a tangent."""
    if expression.is_Add:
        return 1 + sum(_length(term, within_fraction) for term in expression.args)
    if not expression.is_Mul and not (expression.is_Pow and expression.exp.is_Number):
        return size(expression) + 3 * expression.has(tan)
    pairs = [part.as_base_exp() if part.is_Pow else (part, S.One) for part in Mul.make_args(expression)]
    fraction = any(power.is_Number and power < 0 for _, power in pairs)
    inner = sum(
        _length(base, within_fraction or fraction) + (power != 1) * (1 + size(power)) for base, power in pairs
    )
    return inner + expression.is_Mul + 3 * (fraction and within_fraction)


def _completed_square(term: Expr) -> Expr:
    """u**p * exp(-log(u)**2) with all of the power but 1/u in the exponent, as in a log-normal density."""
    exponent, rest = S.Zero, []
    inside = {part.args[0] for growth in term.atoms(exp) for part in growth.atoms(log) if part.free_symbols}
    powers = dict.fromkeys(inside, S.Zero)
    for base, power in (part.as_base_exp() for part in Mul.make_args(term)):
        if base is S.Exp1:
            exponent += power
        elif base in inside:
            powers[base] += power
        elif -base in inside and power.is_Integer:
            powers[-base] += power
            rest.append((-1) ** power)
        else:
            rest.append(base**power)
    exponent = factored(exponent + Add(*((power + 1) * log(base) for base, power in powers.items())))
    return Mul(*rest, exp(exponent, evaluate=False), *(1 / base for base in powers)) if inside else term


def _by_exponentials(expression: Expr, place: Place) -> Expr:
    """A sum with the terms joined whose exponentials differ by a constant factor."""
    groups: dict[Expr, list[tuple[Expr, Expr]]] = {}
    for term in expression.args:
        exponent = Add(*(part.args[0] for part in Mul.make_args(term) if isinstance(part, exp)))
        variables = exponent.free_symbols - place.parameters
        constant, varying = (
            multiplied_out(exponent).as_independent(*variables, as_Add=True)
            if variables
            else (exponent, S.Zero)
        )
        rest = Mul(*(part for part in Mul.make_args(term) if not isinstance(part, exp)))
        groups.setdefault(varying, []).append((term, rest * exp(constant)))
    return Add(
        *(g[0][0] if len(g) == 1 else factored(Add(*(c for _, c in g))) * exp(v) for v, g in groups.items())
    )


def _common_factor(expression: Expr) -> Expr:
    """A sum with what all its terms share taken out. Exponentials are shared only if they are the same."""
    rows = [
        dict(_pair(part) for part in Mul.make_args(term) if not part.is_Rational) for term in expression.args
    ]
    common = [expression.primitive()[0]]
    for base, power in rows[0].items():
        powers = [row.get(base, S.Zero) for row in rows]
        if all((other - power).is_Rational and other != 0 for other in powers):
            common.append(base ** (power + min(other - power for other in powers)))
    divisor = Mul(*common)
    inverse = [part**-1 for part in Mul.make_args(divisor)]
    rest = Add(*(powsimp(Mul(term, *inverse), combine="exp", deep=False) for term in expression.args))
    return (
        expression
        if divisor.is_Rational and divisor == 1
        else Mul(divisor, rest, evaluate=not divisor.is_Rational)
    )


def _pair(part: Expr) -> tuple[Expr, Expr]:
    return (part, S.One) if isinstance(part, exp) else part.as_base_exp()


def _short(rational: Expr) -> Expr:
    if size(rational) > _MAX_FACTORED and rational.is_polynomial():
        return rational
    lowest = factored(rational)
    return rational if rational.is_polynomial() and size(rational) < size(lowest) else lowest


def _apart(term: Expr) -> tuple[Expr, Expr]:
    """A product as a rational function and the rest, in which each base stands once."""
    powers: dict[Expr, Expr] = {}
    rational, kernel = [], []
    for part in Mul.make_args(term):
        base, power = (part, S.One) if part.is_Rational else part.as_base_exp()
        powers[base] = powers.get(base, S.Zero) + power
    for base, power in powers.items():
        if base is S.Exp1:
            kernel.append(exp(_short_exponent(power)))
        elif base.is_Function or is_open(base):
            kernel.append(base**power)
        else:
            number, rest = multiplied_out(power).as_coeff_Add()
            whole = 0 if rest != 0 and base.is_Rational and abs(number) > _MAX_SPLIT else number // 1
            rational.append(base**whole)
            kernel.append(base ** (rest + number - whole))
    number, product = Mul(*kernel).as_coeff_Mul()
    return Mul(number, *rational), product


def _gammas(expression: Expr) -> Expr:
    """Gamma functions cancelled against each other, and written as factorials where those are meant."""
    whole = any(
        s.is_integer
        for part in expression.atoms(gamma, sympy.factorial, sympy.binomial)
        for s in part.free_symbols
    )
    kinds = (gamma, sympy.factorial, sympy.binomial)
    parts = []
    for term in Add.make_args(expression):
        rest, counting = term.as_independent(*kinds, as_Add=False)
        small = size(counting) < 120 and all(abs(n) < 30 for n in counting.atoms(sympy.Integer))
        if small and len(counting.atoms(*kinds)) > 1:
            counting = min(counting, _cancelled(counting, whole), key=size)
        if whole:
            counting = counting.replace(gamma, lambda z: sympy.factorial(z - 1) if z.is_integer else gamma(z))
        parts.append(rest * counting)
    return Add(*parts)


@lru_cache(maxsize=1024)
def _cancelled(counting: Expr, whole: bool) -> Expr:
    return (sympy.combsimp if whole else sympy.gammasimp)(counting)


def _tidy_open(expression: Expr, place: Place) -> Expr:
    """Leave what is under an integral or a sum alone: the place knows nothing of its variable."""
    if isinstance(expression, Integral) and expression.limits[-1].has(sympy.Abs):
        *inner, (x, *ends) = expression.limits
        return Integral(expression.function, *inner, (x, *(real_form(end, place) for end in ends)))
    if isinstance(expression, Integral | Sum) or not (expression.is_Add or expression.is_Mul):
        return expression
    closed = expression.func(*(part for part in expression.args if not is_open(part)))
    return expression.func(
        tidy(closed, place), *(_tidy_open(part, place) for part in expression.args if is_open(part))
    )


def _short_exponent(power: Expr) -> Expr:
    """An exponent, factored or multiplied out, whichever is shorter."""
    flat = multiplied_out(power)
    return min(factored(flat), flat, key=size) if flat.is_Add else flat


def _rejoined(expression: Expr, place: Place) -> Expr:
    """Undo what was done for the sake of a normal form: join powers, roots and logarithms again."""
    if isinstance(expression, log | sympy.asin | sympy.acos | sympy.atan) and expression.args[0].has(Add):
        return expression.func(_rejoined(expression.args[0], place))
    if expression.is_Add:
        return _rejoined_sum(Add(*(_rejoined(term, place) for term in expression.args)))
    if not (expression.is_Mul or expression.is_Pow):
        return expression
    number, powers = _powers(expression, place)
    for base in [
        base for base, power in powers.items() if base.is_Integer and base > 1 and not power.is_Rational
    ]:
        times = sympy.multiplicity(base, number) if number.is_Rational and number != 0 else 0
        number, powers[base] = number / base**times, powers[base] + times
    if S.Exp1 in powers:
        exponent = _short_exponent(powers[S.Exp1])
        powers[S.Exp1] = _rejoined(exponent, place) if exponent.is_Mul and exponent.has(log) else exponent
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


def _powers(expression: Expr, place: Place) -> tuple[Expr, dict[Expr, Expr]]:
    """A product as a number and powers of bases, with each sum or logarithm made positive."""
    powers: dict[Expr, Expr] = {}
    number, product = (one_orientation(expression) if expression.is_Mul else expression).as_coeff_Mul()
    for part in Mul.make_args(product):
        base, power = part.as_base_exp()
        if (base.is_Add or base.is_Function) and power.is_Integer:
            base = _rejoined(base, place)
            if base.is_Add and not is_open(base) and place.peek(base) == -1:  # 1 - p, not p - 1
                base, number = -base, number * (-1) ** power
            if isinstance(base, log) and base.args[0].as_numer_denom()[1] != 1 and place.peek(base) == -1:
                base, number = log(1 / base.args[0]), number * (-1) ** power
        powers[base] = powers.get(base, S.Zero) + power
    return number, powers


def _rejoined_sum(expression: Expr) -> Expr:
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
