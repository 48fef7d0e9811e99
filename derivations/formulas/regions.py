"""The region that conditions mark out: signs that hold all over it, and points inside it."""

from collections.abc import Iterable
from functools import reduce
from random import Random

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Integer,
    Mul,
    Rational,
    S,
    Symbol,
    erfc,
    exp,
    expand_log,
    gcd,
    log,
)

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import monomials, multiplied_out
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.precise import holds, value


class Region:
    """Rewrites symbols so that bounds hold by construction: under b > a, b becomes a + δ with δ > 0.

    The new symbols cover the whole region and perhaps more, so a sign that SymPy finds in them is proved.
    """

    def __init__(self, conditions: tuple[Basic, ...]) -> None:
        self._conditions = conditions
        self._change: dict[Symbol, Expr] = {}
        self._signs: dict[Expr, int | None] = {}
        self._stated: dict[Expr, int] = {}
        relations = [c for c in conditions if c.is_Relational and c.rel_op != "!="]
        for relation in sorted(relations, key=lambda r: (r.rel_op != "==", len(r.free_symbols))):
            if relation.rel_op == "==":
                self._build_in(relation.lhs - relation.rhs, S.Zero)
            elif "=" in relation.rel_op:
                self._build_in(relation.gts - relation.lts, Dummy(nonnegative=True))
            else:
                self._stated |= {relation.gts - relation.lts: 1, relation.lts - relation.gts: -1}
                self._build_in(relation.gts - relation.lts, Dummy(positive=True))

    def _build_in(self, gap: Expr, slack: Expr) -> None:
        """Change one symbol so that `gap` has the sign of `slack`."""
        top, bottom = gap.xreplace(self._change).as_numer_denom()
        gap = multiplied_out(top) if bottom.is_positive else top / bottom
        if (gap.is_positive if slack.is_positive else gap.is_nonnegative) and slack != 0:
            return
        options = []
        for symbol in sorted(
            gap.free_symbols, key=lambda s: (s.name if not s.is_Dummy else "", s.sort_key())
        ):
            # A positive symbol may stand as a power, as R does in R**2 > a.
            powers = monomials(gap, symbol) or {}
            rest = powers.pop(S.Zero, S.Zero)
            if len(powers) != 1:
                continue
            ((power, slope),) = powers.items()
            if not (power == 1 or (symbol.is_positive and power.is_Rational)) or _evident(slope) not in (
                1,
                -1,
            ):
                continue
            bound, cost = (
                -rest / slope,
                4 * bool(symbol.is_integer and len(gap.free_symbols) > 1) + (power != 1) / 2,
            )
            step = slack if slope.is_positive else -slack
            if slope.is_negative and symbol.is_nonnegative and slack != 0:
                # The symbol lies between 0 and the bound; 0 itself is reached through the numerator.
                share = Dummy(positive=True) if symbol.is_positive else Dummy(nonnegative=True)
                whole = Dummy(positive=True) + share if slack.is_positive else None
                image = (
                    bound * share / whole if whole else bound / (1 + slack) if symbol.is_positive else None
                )
                if image is not None and (power == 1 or bound.is_positive):
                    options.append((cost + (0 if bound.is_positive else 2), symbol, image ** (1 / power)))
                    continue
            image = bound + step
            keeps = not (symbol.is_nonnegative or symbol.is_nonpositive) or (
                image.is_nonnegative if symbol.is_nonnegative else image.is_nonpositive
            )
            if power == 1 or image.is_positive:
                options.append((cost + (1 if keeps else 3), symbol, image ** (1 / power)))
        if options:
            _, symbol, image = min(options, key=lambda option: option[0])
            self._change = {old: new.xreplace({symbol: image}) for old, new in self._change.items()}
            self._change.setdefault(symbol, image)

    def sign(self, expression: Expr) -> int | None:
        """1, -1 or 0 where that is proved for the whole region."""
        if expression not in self._signs:
            self._signs[expression] = None  # what a circular attempt finds
            self._signs[expression] = self._stated.get(expression) or self._sign(expression)
        return self._signs[expression]

    def is_nonnegative(self, expression: Expr) -> bool:
        """Whether it is proved that the expression is nowhere negative."""
        if self.sign(expression) in (0, 1) or expression.is_extended_nonnegative:
            return True
        top, bottom = expression.xreplace(self._change).as_numer_denom()
        return bool((multiplied_out(top) / multiplied_out(bottom)).is_nonnegative)

    def _sign(self, expression: Expr) -> int | None:
        if (sign := _evident(expression)) is not None or (expression.is_Symbol and not self._change):
            return sign
        if expression.is_Mul:
            signs = [self.sign(part) for part in expression.args]
            if None not in signs:
                return int(Mul(*signs))
        if (
            expression.is_Add
            and not any(term.could_extract_minus_sign() for term in expression.args)
            and all(self.sign(term) == 1 for term in expression.args)
        ):
            return 1
        if expression.is_Pow and self.sign(expression.base) == 1 and expression.exp.is_real:
            return 1
        if isinstance(expression, log) and self.sign(expression.args[0]) == 1:
            return self.sign(expression.args[0] - 1)
        changed = expression.xreplace(self._change)
        if (sign := _evident(changed)) is not None:
            return sign
        top, bottom = changed.as_numer_denom()
        if (sign := _evident(multiplied_out(top) / multiplied_out(bottom))) is not None:
            return sign
        if (
            top.has(exp)
            and (sign := _evident(_above_one(multiplied_out(top)) / multiplied_out(bottom))) is not None
        ):
            return sign
        if (sign := self._by_monotony(expression)) is not None:
            return sign
        product = factored(expression)
        return self.sign(product) if product.is_Mul and not expression.is_Mul else None

    def _by_monotony(self, expression: Expr) -> int | None:
        """The sign of a difference of two positive terms, from their powers or logarithms."""
        if not (expression.is_Add and len(expression.args) == 2):
            return None
        large, small = sorted(expression.args, key=lambda term: term.could_extract_minus_sign())
        small = -small
        if large.func == small.func and large.func.__name__ in ("exp", "log", "atan", "sinh", "tanh", "erf"):
            return self.sign(large.args[0] - small.args[0])
        simpler = self.reduced(expression)
        return None if simpler == expression else self.sign(simpler)

    def reduced(self, expression: Expr) -> Expr:
        """An expression of the same sign. Two positive terms lose their common factors and powers."""
        if not (expression.is_Add and len(expression.args) == 2):
            return expression
        large, small = sorted(expression.args, key=lambda term: term.could_extract_minus_sign())
        if self.sign(large) != 1 or self.sign(small) != -1:
            return expression
        number, ratio = (-large / small).as_coeff_Mul()
        pairs = [part.as_base_exp() for part in Mul.make_args(ratio)]
        powers = [power for base, power in pairs if base.free_symbols]
        if any(self.sign(base) != 1 for base, _ in pairs) or not all(power.is_Rational for power in powers):
            return expression
        if not powers:
            return expand_log(log(number * ratio), force=True) if ratio.has(exp) else expression
        unit = reduce(gcd, powers)
        unit = abs(unit) if (number ** (1 / unit)).is_Rational else S.One
        top, bottom = (number ** (1 / unit) * Mul(*(b ** (p / unit) for b, p in pairs))).as_numer_denom()
        return top - bottom

    def points(self, symbols: Iterable[Symbol], count: int) -> list[dict[Symbol, Expr]]:
        """Up to `count` exact points of the region, from a fixed seed."""
        wanted = sorted({*symbols, *(s for c in self._conditions for s in c.free_symbols)}, key=str)
        if not wanted:
            return [{}]
        images = [self._change.get(symbol, symbol) for symbol in wanted]
        free = list(dict.fromkeys(s for image in images for s in _in_order(image)))
        exact = any(condition.is_Equality for condition in self._conditions)
        random, found = Random(0), list[dict[Symbol, Expr]]()
        for attempt in range(40 * count + 400):
            spread = 1 + attempt / 8 if attempt < 80 else random.choice((1, 3, 10, 1000))
            draw = {symbol: _draw(symbol, random, spread) for symbol in free}
            numbers = [value(image, draw) for image in images]
            if None in numbers or not all(
                holds(c, dict(zip(wanted, numbers, strict=True))) for c in self._conditions
            ):
                continue
            # Short numbers come first: SymPy can take minutes over a power whose exponent has 7 digits.
            for digits in (3, 5, 7, 15):
                point = {
                    symbol: Integer(int(mp.nint(number)))
                    if symbol.is_integer
                    else image.xreplace(draw)
                    if exact
                    else Rational(mp.nstr(number, digits))
                    for symbol, image, number in zip(wanted, images, numbers, strict=True)
                }
                if point not in found and self._is_inside(point):
                    found.append(point)
                    break
            if len(found) == count:
                break
        return found

    def _is_inside(self, point: dict[Symbol, Expr]) -> bool:
        fits = all(getattr(v, f"is_{flag}") for s, v in point.items() for flag in _kinds(s))
        return fits and all(holds(c, point) for c in self._conditions)


def _above_one(expression: Expr) -> Expr:
    """Write each exp(c*u), for a positive u and a rational c, as a power of 1 + δ."""
    rates: dict[Expr, dict[Expr, Expr]] = {}
    for part in expression.atoms(exp):
        times, u = part.args[0].as_coeff_Mul()
        if u.is_positive and u != 1:
            rates.setdefault(u, {})[part] = times
    for found in rates.values():
        unit, base = abs(reduce(gcd, found.values())), 1 + Dummy(positive=True)
        if all(abs(times / unit) <= 16 for times in found.values()):
            expression = expression.xreplace({part: base ** (times / unit) for part, times in found.items()})
    top, bottom = expression.as_numer_denom()
    return multiplied_out(top) / bottom


def _in_order(expression: Expr) -> list[Symbol]:
    return sorted(
        expression.free_symbols, key=lambda s: (s.is_Dummy, s.dummy_index if s.is_Dummy else s.name)
    )


def _kinds(symbol: Symbol) -> list[str]:
    kinds = (
        "real",
        "integer",
        "positive",
        "negative",
        "nonnegative",
        "nonpositive",
        "nonzero",
        "even",
        "odd",
    )
    return [kind for kind in kinds if getattr(symbol, f"is_{kind}")]


def _draw(symbol: Symbol, random: Random, spread: float) -> Expr:
    size = 1.6 * (2 * spread) ** random.uniform(-1, 1)
    number = Integer(2 + round(2 * size)) if symbol.is_integer else Rational(round(size * 1009) + 1, 1009)
    if symbol.is_nonnegative:
        return number
    return -number if symbol.is_nonpositive or (spread > 1 and random.random() < 0.5) else number


def _evident(expression: Expr) -> int | None:
    """The sign that the symbols' flags give. SymPy's search through a sum is slow, and seldom finds more."""
    if (
        expression.is_Add
        and expression.free_symbols
        and not any(s.is_integer for s in expression.free_symbols)
    ):
        constant, varying = expression.as_independent(*expression.free_symbols, as_Add=True)
        terms = [*Add.make_args(varying), *([constant] if constant != 0 else [])]
        for side in (1, -1):
            signs = [_evident(side * term) for term in terms]
            if 1 in signs and all(
                s == 1 or (s is None and (side * t).is_nonnegative) for s, t in zip(signs, terms, strict=True)
            ):
                return side
        return None
    if expression.is_Mul:
        signs = [_evident(part) for part in expression.args]
        return None if None in signs else int(Mul(*signs))
    if expression.is_Pow and expression.base.is_Add:
        sign = _evident(expression.base)
        return (
            1 if sign == 1 else int(S(sign) ** expression.exp) if sign and expression.exp.is_Integer else None
        )
    if isinstance(expression, exp | erfc):
        return 1
    if expression.is_extended_positive:
        return 1
    return -1 if expression.is_extended_negative else 0 if expression.is_zero else None
