"""What is recorded of a function, and shorthands for forms that a library already has."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from importlib import import_module
from typing import Any

from flint import acb, arb
from sympy import Basic, Expr, S

from workings.derivations.formulas.balls import Undefined, Unreachable, Value, ball, settled

Form = Callable[..., Any]

EPS = 2.0**-53
SCIPY_ACCURACY = 2e-13  # what SciPy's special functions can be trusted to
NAN = acb(arb.nan(), arb.nan())


class Regularity(Enum):
    """The worst that a function does inside its domain."""

    SMOOTH = auto()
    KINKED = auto()
    JUMPING = auto()


def everywhere(*arguments: Expr) -> Basic:
    """The domain of a function that always has a value."""
    return S.true


def nowhere(*arguments: Expr) -> Iterable[Expr]:
    """The kinks of an entire function."""
    return ()


def at_zero(*arguments: Expr) -> Iterable[Expr]:
    """The kinks of a function that is smooth unless its last argument is 0."""
    return arguments[-1:]


def at_one(x: Expr) -> Iterable[Expr]:
    """The kinks of a function that is smooth but at -1 and 1."""
    return x - 1, x + 1


@dataclass(frozen=True)
class Record:
    """All that is known of one function. `name` is that of SymPy's class."""

    name: str
    floats: Form | None  # on arrays, and not finite where it has no value; None falls back on mpmath
    balls: Form  # raises `Undefined` where it certainly has no value, and `Unknown` where Arb cannot tell
    mpmath: Form
    domain: Callable[..., Basic] = everywhere  # it is defined at least where this holds
    whole_domain: bool = True  # and nowhere else
    kinks: Callable[..., Iterable[Expr]] = at_zero  # it is smooth away from the zeros of these
    regularity: Regularity = Regularity.SMOOTH
    # For Arb's quadrature: f(analytic, *balls), which under the flag is finite only where f is holomorphic.
    holomorphic: Form | None = None
    sign: Callable[..., Expr] | None = None  # a simpler formula that always has the same sign
    span: tuple[float, float] = (-math.inf, math.inf)  # holds all its values
    rises: bool = False  # it never falls as an argument grows
    accuracy: float = 4 * EPS  # the relative error of `floats`
    spellings: tuple[str, ...] = ()  # its other names in plain text
    counts: bool = False  # SymPy multiplies out a whole argument, so a large one is refused


class _Later:
    """A module that is imported when it is first used. Most commands need neither NumPy nor SciPy."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(import_module(self._module), name))
        return found


np, special = _Later("numpy"), _Later("scipy.special")


def by_numpy(name: str) -> Form:
    """NumPy's function."""
    return lambda *arguments: getattr(np, name)(*arguments)


def by_scipy(name: str) -> Form:
    """The function of `scipy.special`."""
    return lambda *arguments: getattr(special, name)(*arguments)


def folded(function: Callable[[Any, Any], Any]) -> Form:
    """A function of two operands as one of any number."""
    return lambda *operands: reduce(function, operands)


def by_arb(name: str, undefined: Callable[[Value], bool] | None = None) -> Form:
    """Arb's function, whose main argument is SymPy's last. `undefined` must be sure when it says so."""

    def function(*arguments: Value) -> Value:
        *orders, x = arguments
        if undefined and not isinstance(x, acb) and undefined(x):
            raise Undefined
        if (method := getattr(ball(x), name, None)) is None:
            raise Unreachable
        return settled(method(*map(ball, orders)))

    return function


def through_complex(name: str, real: Callable[[Value], bool]) -> Form:
    """A function that Arb has only for complex balls, where it is sure to be `real`."""

    def function(*arguments: Value) -> Value:
        *orders, x = arguments
        if isinstance(x, acb) or not real(x):
            raise Unreachable
        return settled(getattr(acb(ball(x)), name)(*map(ball, orders)).real)

    return function


def meromorphic(name: str) -> Form:
    """Arb's function of a complex ball, which is not finite on a pole."""
    method = getattr(acb, name)
    return lambda analytic, z: method(z)


def off_cut(name: str, is_clear: Callable[[Any], bool] = lambda z: z.real > 0) -> Form:
    """Arb's function of a complex ball that is clear of its branch cut."""
    method = getattr(acb, name)
    return lambda analytic, *z: method(z[-1], *z[:-1]) if is_clear(z[-1]) else NAN


def flagged(name: str) -> Form:
    """One of Arb's real functions, which looks at the flag itself."""
    method = getattr(acb, name)
    return lambda analytic, z, *_: method(z, analytic)


def entire(name: str, floats: Form, mpmath: Form, **more: Any) -> Record:
    """A function that is smooth on the whole plane, under the same name in Arb."""
    method = name.lower()
    return Record(
        name, floats, by_arb(method), mpmath, kinks=nowhere, holomorphic=meromorphic(method), **more
    )


def as_argument(x: Expr) -> Expr:
    """The sign of a function that has that of its argument."""
    return x


def positive(x: Expr) -> Expr:
    """The sign of a function that is always positive."""
    return S.One
