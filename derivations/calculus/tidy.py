"""The form in which an author would write a result."""

import sympy
from sympy import Add, Expr, Integral, Mul, S, Sum, exp, factor_terms, gamma, log

from workings.derivations.calculus.algebra import factored, is_open, multiplied_out, size
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import real_form

_MAX_FACTORED = 600


def collected(expression: Expr, place: Place) -> Expr:
    """The real form, with the rational coefficient of each transcendental factor in lowest terms."""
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
    plain = real_form(expression, place)
    if plain.has(gamma, sympy.factorial, sympy.binomial):
        plain = min(plain, _gammas(plain), key=size)
    gathered = collected(plain, place)
    forms = [gathered, plain]
    if gathered.has(sympy.uppergamma):
        lower = gathered.replace(sympy.uppergamma, lambda a, z: gamma(a) - sympy.lowergamma(a, z))
        forms.append(collected(lower, place))
    forms += [factor_terms(form) for form in forms if form.is_Add]
    if gathered.is_Add and size(gathered) < _MAX_FACTORED // 4:
        forms.append(factored(gathered))
    return min((_polished(form, place) for form in dict.fromkeys(forms)), key=size)


def _short(rational: Expr) -> Expr:
    if size(rational) > _MAX_FACTORED and rational.is_polynomial():
        return rational
    lowest = factored(rational)
    return rational if lowest.is_Add and size(rational) <= size(lowest) else lowest


def _apart(term: Expr) -> tuple[Expr, Expr]:
    """A product as a rational function and the rest, in which each base stands once."""
    powers: dict[Expr, Expr] = {}
    rational, kernel = [], []
    for part in Mul.make_args(term):
        base, power = (part, S.One) if part.is_Rational else part.as_base_exp()
        powers[base] = powers.get(base, S.Zero) + power
    for base, power in powers.items():
        if base is S.Exp1:
            kernel.append(exp(_exponent(power)))
        elif base.is_Function or is_open(base):
            kernel.append(base**power)
        else:
            number, rest = multiplied_out(power).as_coeff_Add()
            whole = number // 1
            rational.append(base**whole)
            kernel.append(base ** (rest + number - whole))
    number, product = Mul(*kernel).as_coeff_Mul()
    return Mul(number, *rational), product


def _exponent(power: Expr) -> Expr:
    flat = multiplied_out(power)
    return min(factored(flat), flat, key=size) if flat.is_Add else flat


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
        if size(counting) < 120:
            counting = sympy.combsimp(counting) if whole else sympy.gammasimp(counting)
        if whole:
            counting = counting.replace(gamma, lambda z: sympy.factorial(z - 1) if z.is_integer else gamma(z))
        parts.append(rest * counting)
    return Add(*parts)


def _polished(expression: Expr, place: Place) -> Expr:
    """Undo what was done for the sake of a normal form: join powers, roots and logarithms again."""
    if expression.is_Pow:
        return (
            _polished(expression.base, place) ** expression.exp if expression.exp.is_Integer else expression
        )
    if expression.is_Add:
        return _sum(Add(*(_polished(term, place) for term in expression.args)))
    if not expression.is_Mul:
        return expression
    powers: dict[Expr, Expr] = {}
    number, product = expression.as_coeff_Mul()
    for part in Mul.make_args(product):
        base, power = part.as_base_exp()
        if base.is_Add and power.is_Integer:
            base = _polished(base, place)
            if base.is_Add and not is_open(base) and place.peek(base) == -1:  # 1 - p, not p - 1
                base, number = -base, number * (-1) ** power
        powers[base] = powers.get(base, S.Zero) + power
    if S.Exp1 in powers:
        powers[S.Exp1] = _exponent(powers[S.Exp1])
    for power in {p for b, p in powers.items() if b.is_Add and p.is_Rational}:
        bases = [b for b, p in powers.items() if b.is_Add and p == power]
        joined = multiplied_out(Mul(*bases))
        if len(bases) > 1 and size(joined) < size(Mul(*bases)) and joined not in powers:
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


def _tidy_open(expression: Expr, place: Place) -> Expr:
    """Leave what is under an integral or a sum alone: the place knows nothing of its variable."""
    if isinstance(expression, Integral | Sum) or not (expression.is_Add or expression.is_Mul):
        return expression
    closed = expression.func(*(part for part in expression.args if not is_open(part)))
    return expression.func(
        tidy(closed, place), *(_tidy_open(part, place) for part in expression.args if is_open(part))
    )
