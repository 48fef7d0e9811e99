"""Numbers that are exact where they can be, and otherwise carry their error as an Arb ball."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import acb, arb, fmpq, fmpz
from sympy import Expr, Rational

# An fmpq, a finite arb or acb, or a float that is plus or minus infinity.
Value = Any

ZERO, ONE = fmpq(0), fmpq(1)
_MOST_BITS = 40_000  # an exact number that would be longer becomes a ball
_MOST_FACTORS = 3000
_LONG_SUM = 100


class Undefined(Exception):
    """The formula certainly has no real value here."""


class Unknown(Exception):
    """No value was reached. More precision may help."""


class Unreachable(Unknown):
    """No value was reached, and more precision will not help."""


def ball(value: Value) -> Any:
    """The value as a ball."""
    if isinstance(value, float):
        raise Unreachable
    return arb(value) if isinstance(value, fmpq) else value


def settled(value: Any) -> Value:
    """A ball as a value: exact if it has no radius, and unknown if it is not finite."""
    if isinstance(value, acb) and value.imag.is_zero():
        value = value.real
    if not value.is_finite():
        raise Unknown
    if isinstance(value, arb) and value.is_exact() and abs(value.man_exp()[1]) < _MOST_BITS:
        return value.fmpq()
    return value


def rational(value: Value) -> Expr:
    """An exact value, or the midpoint of a ball, as a SymPy number."""
    if isinstance(value, float | acb):
        raise Unreachable
    if isinstance(value, arb):
        if abs(value.mid().man_exp()[1]) > _MOST_BITS:
            raise Unreachable
        value = value.mid().fmpq()
    return Rational(int(value.p), int(value.q))


def sign(value: Value) -> int:
    """-1, 0 or 1, where that is certain."""
    if isinstance(value, acb):
        raise Unreachable
    if value > 0:
        return 1
    if value < 0:
        return -1
    if isinstance(value, fmpq):
        return 0
    raise Unknown


def whole(value: Value) -> int | None:
    """The value as an integer, or None if it certainly is not one."""
    if isinstance(value, fmpq):
        return int(value.p) if value.q == 1 else None
    if ball(value).contains_integer():
        raise Unknown
    return None


def add(*terms: Value) -> Value:
    """The sum."""
    if endless := {term for term in terms if isinstance(term, float)}:
        if len(endless) > 1:
            raise Undefined
        return endless.pop()
    total = ZERO
    for term in terms:
        total = term + total if isinstance(total, fmpq) else total + term
        if len(terms) > _LONG_SUM and isinstance(total, fmpq) and total.q.bit_length() > _MOST_BITS // 8:
            total = arb(total)
    return total


def multiply(*factors: Value) -> Value:
    """The product."""
    product = ONE
    for factor in factors:
        if isinstance(factor, float):
            if not (signs := math.prod(map(sign, factors))):
                raise Undefined
            return signs * math.inf
        product = factor * product if isinstance(product, fmpq) else product * factor
    return product if isinstance(product, fmpq) else settled(product)


def subtract(left: Value, right: Value) -> Value:
    """The difference."""
    return add(left, -right)


def divide(top: Value, bottom: Value) -> Value:
    """The quotient."""
    return multiply(top, power(bottom, -ONE))


def power(base: Value, exponent: Value) -> Value:
    """The real power: 0⁰ is 1, and a negative base needs a whole exponent."""
    if isinstance(base, float) and isinstance(exponent, fmpq) and exponent < 0:
        return ZERO
    if isinstance(base, fmpq) and base == 0:
        if (side := sign(exponent)) < 0:
            raise Undefined
        return ZERO if side else ONE
    if isinstance(exponent, fmpq):
        if isinstance(base, fmpq) and abs(exponent.p) * (base.height_bits() - 1) < _MOST_BITS * exponent.q:
            if exponent.q == 1:
                return base ** int(exponent.p if abs(base) != 1 else exponent.p % 2)
            if base > 0 and exponent.q < 100:
                degree = int(exponent.q)
                root = fmpq(base.p.root(degree), base.q.root(degree))
                if root**degree == base:
                    return root ** int(exponent.p)
        if exponent.q == 1:
            if exponent.p % 2 == 0 and exponent > 0 and isinstance(base, arb) and base.contains(0):
                return arb(0).union(base.abs_upper() ** exponent.p)
            return settled(ball(base) ** exponent.p)
    if isinstance(base, acb) or isinstance(exponent, acb):
        return settled(acb(ball(base)) ** ball(exponent))
    if sign(base) < 0:
        whole(exponent)
        raise Undefined
    return settled(ball(base) ** ball(exponent))


def floor(value: Value) -> Value:
    """The floor. Of a ball that holds an integer, it is a ball that holds both answers."""
    if isinstance(value, acb):
        raise Unreachable
    return fmpq(value.floor()) if isinstance(value, fmpq) else settled(ball(value).floor())


def _arb(name: str, defined: Callable[[Value], bool] = lambda _: True) -> Callable[..., Value]:
    """Arb's function, whose main argument is SymPy's last."""

    def function(*arguments: Value) -> Value:
        *orders, x = arguments
        if not isinstance(x, acb) and not defined(x):
            raise Undefined
        if (method := getattr(ball(x), name, None)) is None:
            raise Unreachable
        return settled(method(*map(ball, orders)))

    return function


def _through_complex(name: str, defined: Callable[[Value], bool]) -> Callable[..., Value]:
    def function(*arguments: Value) -> Value:
        *orders, x = arguments
        if not defined(x):
            raise Unreachable
        return settled(getattr(acb(ball(x)), name)(*map(ball, orders)).real)

    return function


def _is_pole(x: Value) -> bool:
    return not x > 0 and whole(x) is not None


def _gamma(x: Value) -> Value:
    if isinstance(x, fmpq) and x.q == 1 and 0 < x < _MOST_FACTORS:
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return _arb("gamma", lambda x: not _is_pole(x))(x)


def _rising(x: Value, count: Value) -> Value:
    if isinstance(count, fmpq) and count.q == 1 and 0 <= count < _MOST_FACTORS:
        return multiply(*(add(x, fmpq(i)) for i in range(int(count.p))))
    return settled(ball(x).rising(ball(count)))


def _binomial(n: Value, k: Value) -> Value:
    if isinstance(k, fmpq) and k.q == 1:
        natural = isinstance(n, fmpq) and n.q == 1 and n >= 0
        if k < 0 or (natural and k > n):
            return ZERO
        if natural and min(k, n - k) < _MOST_FACTORS:
            return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)) if n < 2**32 else math.comb(int(n.p), int(k.p)))
        return divide(_rising(add(n, 1 - k), k), _gamma(k + 1))
    return multiply(_gamma(add(n, ONE)), *(_arb("rgamma")(add(x, ONE)) for x in (k, subtract(n, k))))


def _extreme(side: int) -> Callable[..., Value]:
    def pick(a: Value, b: Value) -> Value:
        try:
            return a if a is b or side * sign(subtract(a, b)) >= 0 else b
        except Unknown:
            return settled(side * (side * ball(a)).max(side * ball(b)))

    return lambda *values: reduce(pick, values)


def _counting(exact: Callable[[int], Any], most: int = _MOST_FACTORS) -> Callable[..., Value]:
    def function(n: Value, *others: Value) -> Value:
        if others or (count := whole(n)) is None or not 0 <= count < most:
            raise Unreachable
        return fmpq(exact(count))

    return function


def _harmonic(n: Value, order: Value = ONE) -> Value:
    if (count := whole(n)) is not None and 0 <= count < _MOST_FACTORS:
        if order == 1:
            return fmpq.harmonic(count)
        return add(*(power(fmpq(k), -order) for k in range(1, count + 1)))
    if not n > 0:
        raise Unreachable
    if order == 1:
        return settled((ball(n) + 1).digamma() + arb.const_euler())
    return settled(ball(order).zeta() - ball(order).zeta(ball(n) + 1))


def _zeta(s: Value, *shift: Value) -> Value:
    if s == 1:
        raise Undefined
    return settled(ball(s).zeta(*map(ball, shift)))


def _atan2(y: Value, x: Value) -> Value:
    if y == 0 and x == 0:
        raise Undefined
    return settled(arb.atan2(ball(y), ball(x)))


def _within_one(x: Value) -> bool:
    return not abs(x) > 1


def _inside_one(x: Value) -> bool:
    return not abs(x) >= 1


def _unreachable() -> Value:
    raise Unreachable


_elliptic_e = _through_complex("elliptic_e", lambda m: m <= 1)
_TOTAL = "exp sin cos tan sec sinc atan sinh cosh tanh sech asinh erf erfc erfi Si Shi"

# By the names of SymPy's classes.
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _arb(name.lower()) for name in _TOTAL.split()},
    **{name: _arb(name.lower(), lambda x: not x == 0) for name in ("cot", "csc", "coth", "csch", "Ei")},  # noqa: SIM201
    **{name: _arb(name.lower(), lambda x: not x <= 0) for name in ("log", "Ci", "Chi", "li")},
    **{f"bessel{kind}": _arb(f"bessel_{kind}") for kind in "ijky"},
    **{name: _arb(name, _within_one) for name in ("asin", "acos")},
    **{name: _arb(name, _inside_one) for name in ("atanh", "erfinv")},
    "Add": add,
    "Mul": multiply,
    "Pow": power,
    "Abs": lambda x: abs(x),
    "sign": lambda x: fmpq(sign(x)),
    "Heaviside": lambda x, at_zero=ONE / 2: (at_zero, ONE, ZERO)[sign(x)],
    "KroneckerDelta": lambda i, j: ZERO if sign(subtract(i, j)) else ONE,
    "floor": floor,
    "ceiling": lambda x: -floor(-x),
    "frac": lambda x: subtract(x, floor(x)),
    "Mod": lambda x, period: subtract(x, multiply(period, floor(divide(x, period)))),
    "Min": _extreme(-1),
    "Max": _extreme(1),
    "atan2": _atan2,
    "acot": lambda x: arb.pi() / 2 if x == 0 else FUNCTIONS["atan"](power(x, -ONE)),
    "asec": lambda x: FUNCTIONS["acos"](power(x, -ONE)),
    "acsc": lambda x: FUNCTIONS["asin"](power(x, -ONE)),
    "acoth": lambda x: FUNCTIONS["atanh"](power(x, -ONE)),
    "acosh": _arb("acosh", lambda x: not x < 1),
    "erfcinv": lambda x: FUNCTIONS["erfinv"](subtract(ONE, x)),
    "gamma": _gamma,
    "factorial": lambda n: _gamma(add(n, ONE)),
    "factorial2": _counting(lambda n: math.prod(range(n, 0, -2))),
    "binomial": _binomial,
    "RisingFactorial": _rising,
    "FallingFactorial": lambda x, k: _rising(add(x, -k, ONE), k),
    "beta": lambda a, b: multiply(_gamma(a), _gamma(b), _arb("rgamma")(add(a, b))),
    "betainc": lambda a, b, x, y: subtract(_arb("beta_lower")(a, b, y), _arb("beta_lower")(a, b, x)),
    "loggamma": _arb("lgamma"),
    "digamma": _arb("digamma", lambda x: not _is_pole(x)),
    "polygamma": _through_complex("polygamma", lambda x: x > 0),
    "uppergamma": _arb("gamma_upper"),
    "lowergamma": _arb("gamma_lower"),
    "expint": _arb("expint"),
    "polylog": _arb("polylog"),
    "zeta": _zeta,
    "LambertW": lambda x, branch=ZERO: settled(ball(x).lambertw(int(branch.p))),
    "elliptic_k": _through_complex("elliptic_k", lambda m: m < 1),
    "elliptic_e": lambda *xs: _elliptic_e(*xs) if len(xs) == 1 else _unreachable(),
    "subfactorial": _counting(lambda n: reduce(lambda last, k: k * last + (-1) ** k, range(1, n + 1), 1)),
    "bernoulli": _counting(lambda n: fmpq.bernoulli(n) if n != 1 else _unreachable()),  # B₁ is ±1/2
    "arg": lambda z: _atan2(FUNCTIONS["im"](z), FUNCTIONS["re"](z)),
    "harmonic": _harmonic,
    "fibonacci": _counting(fmpz.fib_ui, 10**5),
    "lucas": _counting(lambda n: 2 * fmpz.fib_ui(n + 1) - fmpz.fib_ui(n)),
    "catalan": _counting(lambda n: math.comb(2 * n, n) // (n + 1)),
    "re": lambda z: settled(z.real) if isinstance(z, acb) else z,
    "im": lambda z: settled(z.imag) if isinstance(z, acb) else ZERO,
    "conjugate": lambda z: z.conjugate() if isinstance(z, acb) else z,
}


def shown(value: Value, digits: int = 7) -> str:
    """The value in at most the digits that are certain. A short fraction is given exactly."""
    if isinstance(value, float):
        return "∞" if value > 0 else "-∞"
    if isinstance(value, acb):
        return f"{shown(value.real, digits)} + {shown(value.imag, digits)}i".replace("+ -", "- ")
    if isinstance(value, fmpq) and (abs(value.p) < 10**40 if value.q == 1 else value.height_bits() < 14):
        return str(value)
    if (number := ball(value)).contains(0):
        return f"0 ± {number.abs_upper().str(1, radius=False)}"
    numeral: str = number.str(digits, radius=False).replace("e+", "e")
    if isinstance(value, fmpq) and (value * fmpq(10) ** 400).q == 1:
        mantissa, mark, exponent = numeral.partition("e")
        if "." in mantissa and arb(numeral).overlaps(number):
            return mantissa.rstrip("0").rstrip(".") + mark + exponent
    return numeral
