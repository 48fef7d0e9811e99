"""Changes of variable that bring an integrand nearer to the table."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

import sympy
from sympy import Dummy, Expr, Pow, S, Symbol, cos, exp, log, sin, sqrt, tan

from workings.derivations.calculus.equations import TURN, roots
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, degree, line, size
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.power_terms import PowerTerm
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.multiprecision import mp, order
from workings.derivations.formulas.precise import value


class Substitution(NamedTuple):
    """The integrand in u, where u stands for `meaning`, which is monotone near the place."""

    u: Symbol
    meaning: Expr
    integrand: Expr
    place: Place


def by_substitution(
    term: PowerTerm, place: Place, finish: Callable[[Substitution], Expr | None]
) -> Expr | None:
    """What `finish` makes of the first change that it can use. The term's constant is left out."""
    for meaning in dict.fromkeys(_candidates(term)):
        original = meaning.xreplace(place.meanings)
        if (
            place.meanings
            and any(line(original, symbol) for symbol in original.free_symbols - place.parameters)
            and size(original) < 6
        ):
            continue  # it would only undo the last change
        if (found := place.attempt(lambda here, u=meaning: finish(_changed(term, u, here)))) is not None:  # type: ignore[misc]
            return found
    return None


def _changed(term: PowerTerm, meaning: Expr, place: Place) -> Substitution:
    x = term.x
    place.sign(meaning.diff(x))
    always = (meaning.is_Pow and not meaning.exp.is_Integer) or meaning.is_positive
    u = Dummy("u", positive=True) if always else Dummy("u", real=True)
    named = place.naming(u, meaning)
    for root in roots(meaning - u, x):
        first, second = (value(root.value, {**named.point, TURN: mp.mpf(n)}) for n in (0, 1))
        if first is None or second is None:
            continue
        turn = int(mp.nint((place.point[x] - first) / (second - first))) if second != first else 0
        if order(first + turn * (second - first), place.point[x]) == 0:
            inverse = root.value.xreplace({TURN: S(turn)})
            varying = (
                term.varying.rewrite([sympy.cosh, sympy.sinh, sympy.tanh], exp)
                if isinstance(meaning, exp)
                else term.varying
            )
            return Substitution(u, meaning, varying.xreplace({x: inverse}) * inverse.diff(u), named)
    raise Unsolved("the change of variable has no inverse")


def _candidates(term: PowerTerm) -> Iterator[Expr]:
    yield from _exponentials_and_inverses(term)
    if waves := _within(term, sin, cos, tan):
        yield from _angles(term, min((wave.args[0] for wave in waves), key=lambda a: len(str(a))))
    else:
        yield from _roots_and_powers(term)
        yield from _quotients(term) if len(term.others) == 2 and term.exponent == 0 else ()


def _within(term: PowerTerm, *kinds: type) -> list[Expr]:
    """The functions of x of these kinds, in a fixed order."""
    whole = sympy.Tuple(*term.powers, term.exponent)
    return [
        f for kind in kinds for f in sorted(whole.atoms(kind), key=sympy.default_sort_key) if f.has(term.x)
    ]


def _only_in(term: PowerTerm, parts: list[Expr], *spared: Expr) -> bool:
    """Whether x stands nowhere else, but for the spared bases."""
    mask = dict.fromkeys(parts, Dummy())
    return not any(
        part.xreplace(mask).has(term.x) for part in (*term.powers, term.exponent) if part not in spared
    )


def _exponentials_and_inverses(term: PowerTerm) -> Iterator[Expr]:
    x, polynomials = term.x, set(term.powers) - set(term.others)
    growths = [f for f in _within(term, exp, sympy.cosh, sympy.sinh, sympy.tanh) if line(f.args[0], x)]
    plain_exponent = degree(term.exponent.xreplace(dict.fromkeys(growths, Dummy())), x) in (0, 1)
    if growths and plain_exponent and _only_in(term, growths, term.exponent, *polynomials):
        yield exp(x * _common_step([part.args[0].diff(x) for part in growths]))
    for part in _within(term, log):
        u, power = part.args[0], term.others.get(part, S.Zero)
        if (
            line(u, x)
            and not (power.is_Integer and power > 0)
            and _only_in(term, [part], u, -u, *polynomials)
        ):
            yield part
    angles = _within(term, sympy.asin, sympy.acos, sympy.atan)
    yield from (part for part in angles if line(part.args[0], x) and term.exponent.has(part))


def _roots_and_powers(term: PowerTerm) -> Iterator[Expr]:
    x = term.x
    radicals = {(p.base, p.exp) for p in _within(term, Pow)} | set(term.others.items())
    radicals = {(b, p) for b, p in radicals if line(b, x) and p.is_Rational and not p.is_Integer}
    lines = sorted({base for base, _ in radicals}, key=sympy.default_sort_key)
    common = sympy.ilcm(1, 1, *(power.q for _, power in radicals))
    if len(lines) == 1 and common <= 6:
        yield lines[0] ** (S.One / common)
    if len(lines) == 2 and common <= 4 and term.exponent == 0:
        yield (lines[0] / lines[1]) ** (S.One / common)
    powers = [part for part in _within(term, Pow) if part.base == x]
    if powers and not any(line(base, x) and base not in (x, -x) for base in term.others):
        step = _common_step([part.exp for part in powers])
        if (
            step not in (1, -1)
            and _only_in(term, powers, x, -x)
            and (step.is_Integer or not step.is_Rational)
        ):
            yield x**step


def _quotients(term: PowerTerm) -> Iterator[Expr]:
    """For two factors: the root of a quadratic over a pole, or powers of two lines."""
    x = term.x
    rooted = [base for base, power in term.others.items() if degree(base, x) == 2 and not power.is_Integer]
    if len(rooted) == 1:
        (pole,) = set(term.others) - set(rooted)
        if line(pole, x) and term.others[pole].is_Integer:
            yield 1 / pole
        elif degree(pole, x) == 2 and (known := coefficients(rooted[0], x)):
            yield (x + factored(known[1] / (2 * known[2]))) / sqrt(rooted[0])
    (first, p), (second, q) = term.others.items()
    if line(first, x) and line(second, x) and (p + q).is_Integer and not p.is_Rational:
        yield first / second


def _common_step(values: list[Expr]) -> Expr:
    """The largest step of which all the values are whole multiples, or else the first of them."""
    ratios = [found / values[0] for found in values]
    return values[0] * (reduce(sympy.gcd, ratios) if all(ratio.is_Rational for ratio in ratios) else 1)


def _angles(term: PowerTerm, angle: Expr) -> Iterator[Expr]:
    """Bioche's rules: the symmetry of the integrand picks the function that makes it rational."""
    s, c = Dummy(), Dummy()
    form = sympy.expand_trig(term.varying).xreplace({sin(angle): s, cos(angle): c, tan(angle): s / c})
    if form.has(term.x) or not line(angle, term.x):
        return
    if factored(form + form.xreplace({s: -s})) == 0:
        yield cos(angle)
    elif factored(form + form.xreplace({c: -c})) == 0:
        yield sin(angle)
    elif factored(form - form.xreplace({s: -s, c: -c})) == 0:
        yield tan(angle)
    elif form.is_rational_function(s, c):
        yield tan(angle / 2)
    else:
        yield cos(angle) if form.has(c) else sin(angle)
