"""The real solutions of one equation, each with the conditions under which it is one."""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import NamedTuple

import sympy
from sympy import Add, Dummy, E, Expr, Mul, Poly, Rational, S, Symbol, acos, cos, exp, log, pi, sin, sqrt

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, line, monomials, multiplied_out
from workings.derivations.errors import NoInverse, Unsolved

# Any whole number. A periodic equation has a root for each.
TURN = Dummy("n", integer=True)


# No root, but a mark that the equation changes its nature where the conditions change sign.
_NOWHERE = S.ImaginaryUnit


class Solution(NamedTuple):
    """A solution wherever none of the `conditions` is negative."""

    value: Expr
    conditions: tuple[Expr, ...] = ()

    def at_turn(self, turn: Expr) -> "Solution":
        """One repeat of a periodic solution."""
        return Solution(
            self.value.xreplace({TURN: turn}), tuple(c.xreplace({TURN: turn}) for c in self.conditions)
        )


# For f(u) = t: the values of u, and what must not be negative.
_INVERSES: dict[str, Callable[[Expr], tuple[list[Expr], list[Expr]]]] = {
    "exp": lambda t: ([log(t)], [t]),
    "log": lambda t: ([exp(t)], []),
    "sin": lambda t: ([sympy.asin(t) + 2 * pi * TURN, pi - sympy.asin(t) + 2 * pi * TURN], [1 - t, 1 + t]),
    "cos": lambda t: ([acos(t) + 2 * pi * TURN, -acos(t) + 2 * pi * TURN], [1 - t, 1 + t]),
    "tan": lambda t: ([sympy.atan(t) + pi * TURN], []),
    "asin": lambda t: ([sin(t)], [pi / 2 - t, pi / 2 + t]),
    "acos": lambda t: ([cos(t)], [t, pi - t]),
    "atan": lambda t: ([sympy.tan(t)], [pi / 2 - t, pi / 2 + t]),
    "sinh": lambda t: ([sympy.asinh(t)], []),
    "cosh": lambda t: ([sympy.acosh(t), -sympy.acosh(t)], [t - 1]),
    "tanh": lambda t: ([sympy.atanh(t)], [1 - t, 1 + t]),
    "asinh": lambda t: ([sympy.sinh(t)], []),
    "acosh": lambda t: ([sympy.cosh(t)], [t]),
    "atanh": lambda t: ([sympy.tanh(t)], []),
    "erf": lambda t: ([sympy.erfinv(t)], [1 - t, 1 + t]),
    "erfc": lambda t: ([sympy.erfinv(1 - t)], [t, 2 - t]),
    "erfinv": lambda t: ([sympy.erf(t)], []),
    "erfcinv": lambda t: ([sympy.erfc(t)], []),
    "Abs": lambda t: ([t, -t], [t]),
    "LambertW": lambda t: ([t * exp(t)], []),
}


_RECIPROCALS = {
    sympy.cot: sympy.tan,
    sympy.sec: cos,
    sympy.csc: sin,
    sympy.coth: sympy.tanh,
    sympy.sech: sympy.cosh,
    sympy.csch: sympy.sinh,
}


def roots(expression: Expr, x: Symbol) -> tuple[Solution, ...]:
    """Every real x at which the expression is zero. Raises Unsolved if they have no formula."""
    found = _roots(expression, x)
    if found is None:
        raise NoInverse(f"{expression} = 0 could not be solved for {x}")
    return tuple(root for root in found if not root.value.has(_NOWHERE))


def degeneracies(expression: Expr, x: Symbol) -> list[Expr]:
    """What may make the expression zero for every x, and turn its sign with no root moving: a in x**a - 1."""
    marks = (root for root in _roots(expression, x) or () if root.value.has(_NOWHERE))
    return [part for mark in marks for part in mark.conditions if not part.has(_NOWHERE, TURN)]


def _degenerate(part: Expr) -> list[Solution]:
    return [Solution(_NOWHERE, (part,))] if part.free_symbols else []


@lru_cache(maxsize=8192)
def _roots(expression: Expr, x: Symbol) -> tuple[Solution, ...] | None:
    try:
        found = _solve(expression, S.Zero, x, 0)
    except Unsolved:
        return None
    return tuple(
        dict.fromkeys(r for r in found if not r.value.has(S.NaN, S.ComplexInfinity, S.Infinity, -S.Infinity))
    )


def _solve(side: Expr, target: Expr, x: Symbol, depth: int) -> list[Solution]:
    """Undo the outermost operation for as long as x stands in one operand only."""
    if side == x:
        return [Solution(target)]
    if not side.has(x):
        return []
    if side.is_Add or side.is_Mul:
        constant, rest = side.as_independent(x, as_Add=side.is_Add)
        if side.is_Mul and target == 0:
            found = [root for part in Mul.make_args(rest) for root in _solve(part, target, x, depth)]
            return found + _degenerate(constant)
        if rest != side:
            return _solve(rest, target - constant if side.is_Add else target / constant, x, depth)
    elif side.is_Pow and not side.exp.has(x):
        return _power(side.base, side.exp, target, x, depth) + _degenerate(side.exp)
    elif side.is_Pow and not side.base.has(x):
        found = _through(side.exp, [log(target) / log(side.base)], [target], x, depth)
        return found + _degenerate(side.base - 1)
    elif side.func in _RECIPROCALS:
        return _solve(1 / _RECIPROCALS[side.func](side.args[0], evaluate=False), target, x, depth)
    elif inverse := _INVERSES.get(type(side).__name__):
        if target.has(TURN) and side.func in (sin, cos, sympy.tan):
            raise Unsolved("periodic twice over")
        return _through(side.args[0], *inverse(target), x, depth)
    if depth > 5:
        raise Unsolved("too deep")
    top = (side - target).as_numer_denom()[0]
    return _gathered(top, x, depth + 1) + _degenerate(factored(top).as_independent(x, as_Add=False)[0])


def _through(
    inner: Expr, targets: list[Expr], conditions: list[Expr], x: Symbol, depth: int
) -> list[Solution]:
    if any(condition.is_negative for condition in conditions):
        return []
    needed = tuple(condition for condition in conditions if not condition.is_nonnegative)
    finite = [t for t in targets if not t.has(S.NaN, S.ComplexInfinity, S.Infinity, -S.Infinity)]
    return [Solution(r.value, needed + r.conditions) for t in finite for r in _solve(inner, t, x, depth)]


def _power(base: Expr, power: Expr, target: Expr, x: Symbol, depth: int) -> list[Solution]:
    if target == 0:
        return [] if power.is_negative else _solve(base, target, x, depth)
    if power == -1:
        return _solve(base, 1 / target, x, depth)
    if power.is_negative:
        power, target = -power, 1 / target
    found = _through(base, [target ** (1 / power)], [target], x, depth)
    if power.is_integer and not base.is_nonnegative:
        if power.is_even is None:
            raise Unsolved("the parity of the power is not known")
        mirrored = target if power.is_even else -target
        found += _through(base, [-(mirrored ** (1 / power))], [mirrored], x, depth)
    return found


def _gathered(top: Expr, x: Symbol, depth: int) -> list[Solution]:
    """Solve an equation, cleared of denominators, in which x stands more than once."""
    if linear := line(top, x):
        return [Solution(factored(-linear[1] / linear[0]))]
    parts = [base for part in Mul.make_args(factored(top)) if (base := _base(part)).has(x)]
    if len(parts) != 1 or not parts[0].is_Add:
        return [root for part in parts for root in _solve(part, S.Zero, x, depth)]
    top = multiplied_out(parts[0])
    for method in (_in_one_kernel, _radical, _logarithms, _trigonometric, _lambert, _two_powers):
        if (found := method(top, x, depth)) is not None:
            return found
    raise Unsolved("no method applies")


def _base(part: Expr) -> Expr:
    return part.base if part.is_Pow and part.exp.is_Integer and part.exp > 0 else part


def _kernels(expression: Expr, x: Symbol) -> list[tuple[Expr, Expr]]:
    """The factors of the terms that hold x, each as a base and a power. exp(2*x) is exp(x) squared."""
    found = []
    for term in Add.make_args(expression):
        for part in Mul.make_args(term):
            base, power = part.as_base_exp()
            if power.has(x):
                pairs = [
                    piece.as_independent(x, as_Add=False) for piece in Add.make_args(multiplied_out(power))
                ]
                found += [(base**rest, times) for times, rest in pairs if rest != 1]
            elif base.has(x):
                found.append((base, power))
    return found


def _in_one_kernel(expression: Expr, x: Symbol, depth: int) -> list[Solution] | None:
    """A polynomial in one function of x, such as x**2, sqrt(x) or exp(x)."""
    kernels = _kernels(expression, x)
    base, first = kernels[0]
    if any(other != base or not (power / first).is_Rational for other, power in kernels):
        return None
    step = first * reduce(sympy.gcd, (power / first for _, power in kernels))
    step = -step if step.could_extract_minus_sign() else step
    u, total = Dummy(real=True), S.Zero
    for term in Add.make_args(expression):
        count = Add(*(power for _, power in _kernels(term, x))) / step
        total += _without(term, x) * u**count
    solved = _polynomial(coefficients(total.as_numer_denom()[0], u))
    if solved is None:
        return None
    kernel = base**step
    return [
        Solution(r.value, s.conditions + r.conditions)
        for s in solved
        for r in _solve(kernel, s.value, x, depth)
    ]


def _without(term: Expr, x: Symbol) -> Expr:
    """The factors of a product that are free of x, counting the a of exp(a + x) as one."""
    parts = [part.as_base_exp() for part in Mul.make_args(term)]
    return Mul(*(b ** multiplied_out(p).as_independent(x, as_Add=True)[0] for b, p in parts if not b.has(x)))


def _polynomial(known: tuple[Expr, ...] | None) -> list[Solution] | None:
    match known:
        case (_,):
            return []
        case (c, b):
            return [Solution(-c / b)]
        case (c, b, a):
            discriminant = factored(b**2 - 4 * a * c)
            needed = () if discriminant.is_nonnegative else (discriminant,)
            found = [Solution((-b + side * sqrt(discriminant)) / (2 * a), needed) for side in (1, -1)]
            return [] if discriminant.is_negative else found
        case (d, c, b, a):
            return _cubic(b / a, c / a, d / a)
    if known and all(coefficient.is_Rational for coefficient in known):
        return [Solution(root) for root in Poly(known[::-1], Dummy()).real_roots()]
    return None


def _cubic(b: Expr, c: Expr, d: Expr) -> list[Solution]:
    """Viète's forms, which stay real where Cardano's do not."""
    p, q = factored(c - b**2 / 3), factored(2 * b**3 / 27 - b * c / 3 + d)
    if p == 0:
        u = Dummy(real=True)
        return [Solution(root.value - b / 3, root.conditions) for root in _power(u, S(3), -q, u, 0)]
    found = []
    if not p.is_negative:
        r = sqrt(p / 3)
        found.append(Solution(-2 * r * sympy.sinh(sympy.asinh(q / (2 * r**3)) / 3) - b / 3, (p,)))
    if not p.is_positive:
        r = sqrt(-p / 3)
        t = -q / (2 * r**3)
        found += [
            Solution(2 * r * cos((acos(t) + 2 * pi * k) / 3) - b / 3, (-p, 1 - t, 1 + t)) for k in range(3)
        ]
        found += [
            Solution(2 * s * r * sympy.cosh(sympy.acosh(s * t) / 3) - b / 3, (-p, s * t - 1)) for s in (1, -1)
        ]
    return found


def _radical(expression: Expr, x: Symbol, depth: int) -> list[Solution] | None:
    """a + b*sqrt(u) = 0, by squaring. A root of the square counts where a and b differ in sign."""
    radicands = [base for base, power in _kernels(expression, x) if power.is_Rational and power.q == 2]
    if not radicands:
        return None
    radicand, a, b = radicands[0], S.Zero, S.Zero
    for term in Add.make_args(expression):
        if any(base == radicand and not power.is_Integer for base, power in _kernels(term, x)):
            b += term / sqrt(radicand)
        else:
            a += term
    found = _solve(multiplied_out(a**2 - b**2 * radicand), S.Zero, x, depth)
    return [Solution(r.value, (*r.conditions, (-a * b).xreplace({x: r.value}))) for r in found]


def _logarithms(expression: Expr, x: Symbol, depth: int) -> list[Solution] | None:
    constant, rest = expression.as_independent(x, as_Add=True)
    pairs = [term.as_independent(x, as_Add=False) for term in Add.make_args(rest)]
    unit = pairs[0][0]
    if not all(isinstance(part, log) and (times / unit).is_Rational for times, part in pairs):
        return None
    product = Mul(*(part.args[0] ** (times / unit) for times, part in pairs))
    found = _solve(product, exp(-constant / unit), x, depth)
    return [
        Solution(r.value, (*r.conditions, *(p.args[0].xreplace({x: r.value}) for _, p in pairs)))
        for r in found
    ]


def _trigonometric(expression: Expr, x: Symbol, depth: int) -> list[Solution] | None:
    """Sines and cosines of one angle: a wave of one frequency, or a polynomial in one of the two."""
    from sympy.simplify.fu import TR8

    if not all(isinstance(base, sin | cos) for base, _ in _kernels(expression, x)):
        return None
    for form in (expression, multiplied_out(TR8(expression))):
        angles = {base.args[0] for base, _ in _kernels(form, x)}
        if len(angles) == 1:
            (angle,) = angles
            a, b = form.coeff(cos(angle)), form.coeff(sin(angle))
            c = multiplied_out(form - a * cos(angle) - b * sin(angle))
            if not (a.has(x) or b.has(x) or c.has(x)):
                wave = cos(angle - sympy.atan2(b, a), evaluate=False)
                return _solve(wave, -c / sqrt(a**2 + b**2), x, depth)
    form = sympy.expand_trig(expression)
    for gone, kept in ((sin, cos), (cos, sin)):
        squares = {
            p: (1 - kept(*p.base.args) ** 2) ** (p.exp / 2)
            for p in form.atoms(sympy.Pow)
            if p.base.func == gone and p.exp.is_even
        }
        if (single := multiplied_out(form.xreplace(squares))).has(x) and not any(
            f.has(x) for f in single.atoms(gone)
        ):
            return _in_one_kernel(single, x, depth)
    return None


def _lambert(expression: Expr, x: Symbol, depth: int) -> list[Solution] | None:
    """x**p * exp(a*x) = t, a*x + b*log(x) = t and a*x + b*exp(c*x) = t, by Lambert's W."""
    constant, rest = expression.as_independent(x, as_Add=True)
    w = Dummy(real=True)
    logs = [part for part in rest.atoms(log) if line(part.args[0], x)]
    if len(logs) == 1 and logs[0].args[0] != x and (inner := line(logs[0].args[0], x)):
        slope, intercept = inner
        moved = multiplied_out(expression.xreplace({logs[0]: log(w)}).xreplace({x: (w - intercept) / slope}))
        found = _lambert(moved, w, depth)
        return found and [Solution((root.value - intercept) / slope, root.conditions) for root in found]
    growths = [part for part in rest.atoms(exp) if line(part.args[0], x)]
    if len(logs) + len(growths) != 1:
        return None
    (kernel,) = logs + growths
    split = line(rest.xreplace({kernel: w}), w)
    if split is None:
        return None
    times, others = split
    rate, shift = line(kernel.args[0], x) or (S.One, S.Zero)
    slope = line(others, x)
    if slope and not times.has(x):
        a = slope[0]
        if logs:
            return _branches(a / times * exp(-constant / times), lambda v: v * times / a)
        return _branches(
            rate * times / a * exp(shift - rate * constant / a), lambda v: -v / rate - constant / a
        )
    single = monomials(times, x)
    if logs or not single or len(single) != 1 or (others != 0 and constant != 0):
        return None
    ((power, factor),) = single.items()
    if others != 0:  # t*x**q = exp(a*x): the same equation, divided through
        other = monomials(others, x)
        if not other or len(other) != 1:
            return None
        ((lower, constant),) = other.items()
        power -= lower
    if power == 0:
        return None
    scaled = _power(w, power, -constant / factor * exp(-shift), w, depth)
    return [
        Solution(r.value, s.conditions + r.conditions)
        for s in scaled
        for r in _branches(rate / power * s.value, lambda v: v * power / rate)
    ]


def _branches(argument: Expr, root: Callable[[Expr], Expr]) -> list[Solution]:
    real = argument + 1 / E
    lower = [] if argument.is_positive else [Solution(root(sympy.LambertW(argument, -1)), (real, -argument))]
    return [Solution(root(sympy.LambertW(argument)), (real,)), *lower]


def _two_powers(expression: Expr, x: Symbol, depth: int) -> list[Solution] | None:
    """a*u**p + b*v**p = 0, or two powers of one base, by dividing one term by the other."""
    groups: dict[Expr, Expr] = {}
    for term in Add.make_args(expression):
        constant, rest = term.as_independent(x, as_Add=False)
        groups[rest] = groups.get(rest, S.Zero) + constant
    if len(groups) != 2:
        return None
    (first, a), (second, b) = groups.items()
    kernels = _kernels(first / second, x)
    unit = kernels[0][1]
    if len({base for base, _ in kernels}) == 1:
        return _solve(
            kernels[0][0] ** Add(*(p for _, p in kernels)), -b / a * _without(second / first, x), x, depth
        )
    if unit.is_Integer or not all((power / unit).is_Rational for _, power in kernels):
        return None
    ratio = Mul(*(base ** Rational(power / unit) for base, power in kernels))
    target = -b / a * _without(second / first, x)
    return _through(ratio, [target ** (1 / unit)], [target], x, depth) + _degenerate(unit)
