"""Error functions, named integrals, Bessel functions and other special functions."""

from functools import partial
from typing import Any

from flint import acb, arb, ctx
from sympy import And, Basic, Expr, Or, S

from workings.derivations.formulas.balls import (
    ONE,
    ZERO,
    Undefined,
    Unreachable,
    Value,
    ball,
    settled,
    subtract,
)
from workings.derivations.formulas.functions.record import (
    EPS,
    SCIPY_ACCURACY,
    Record,
    as_argument,
    at_one,
    by_arb,
    by_scipy,
    entire,
    meromorphic,
    nowhere,
    np,
    off_cut,
    positive,
    special,
    through_complex,
)
from workings.derivations.formulas.functions.transcendental import inside_one
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.relations import (
    above,
    at_least,
    at_most,
    below,
    equal,
    is_whole,
    unequal,
)

_special = partial(Record, accuracy=SCIPY_ACCURACY)
_partly = partial(_special, whole_domain=False)
_entire = partial(entire, accuracy=SCIPY_ACCURACY)


def _erfc(x: Value) -> Value:
    """Far out in the tail, Arb's own bound on the slope is too coarse to be of use."""
    if isinstance(x := ball(x), arb) and x > 1:
        return settled(x.lower().erfc().union(x.upper().erfc()))
    return settled(x.erfc())


def _erfcinv(x: Any) -> Any:
    with mp.extraprec(max(0, -mp.mag(x)) if x else 0):
        return mp.erfinv(1 - x)


def _upper_gamma(a: Any, x: Any) -> Any:
    return special.gammaincc(a, x) * special.gamma(a)


def _expint(order: Any, x: Any) -> Any:
    if np.all(order == np.round(order)):
        return special.expn(np.asarray(order, dtype=int), x)
    return x ** (order - 1) * _upper_gamma(1 - order, x)


def _lambert(x: Any, branch: float = 0) -> Any:
    value = special.lambertw(x, int(branch), 1e-15)
    return np.where(value.imag == 0, value.real, np.nan)


def _zeta(s: Value, *shift: Value) -> Value:
    if s == 1:
        raise Undefined
    return settled(ball(s).zeta(*map(ball, shift)))


def _polylog(order: Value, x: Value) -> Value:
    return _zeta(order) if x == 1 and order > 1 else by_arb("polylog")(order, x)


def _complete_elliptic_e(*arguments: Value) -> Value:
    if len(arguments) > 1:
        raise Unreachable
    return through_complex("elliptic_e", lambda m: m <= 1)(*arguments)


def _hypergeometric(above: tuple[Value, ...], below: tuple[Value, ...], x: Value) -> Value:
    kind = acb if isinstance(x, acb) else arb
    # ₁F₁ cancels more bits as its parameters grow. Short of them, Arb turns to a slow quadrature.
    size = float(abs(ball(below[0])).upper()) if len(above) == len(below) == 1 else 0
    with ctx.workprec(ctx.prec + int(min(800, 3 * size))):
        return settled(ball(x).hypgeom([kind(ball(a)) for a in above], [kind(ball(b)) for b in below]))


def _hypergeometric_in_mpmath(above: Any, below: Any, x: Any) -> Any:
    """At large parameters mpmath's own way with ₂F₁ cancels badly, where a positive series does not."""
    if (len(above), len(below)) == (2, 1) and mp.im(x) == 0 and all(mp.im(p) == 0 for p in (*above, *below)):
        (a, b), (c,), factor, z = sorted(above), below, 1, x
        if -200 < x < 0:  # Pfaff's transformation
            a, b, factor, z = a, c - b, (1 - x) ** -a, x / (x - 1)
        if c > 50 and min(a, b) > 0 and 0 < z < 0.996:
            return factor * mp.hypsum(2, 1, "RRR", list(map(mp.mpf, (a, b, c))), mp.mpf(z), maxterms=10**6)
    return mp.hyper(above, below, x)


def _incomplete_beta(name: str, regularised: bool) -> Record:
    def in_floats(a: Any, b: Any, x: Any, y: Any) -> Any:
        share = special.betainc(a, b, y) - special.betainc(a, b, x)
        return share if regularised else share * special.beta(a, b)

    def in_balls(a: Value, b: Value, x: Value, y: Value) -> Value:
        if any(end < 0 or end > 1 for end in (x, y)):
            raise Unreachable
        top, bottom = (settled(ball(end).beta_lower(ball(a), ball(b), regularised)) for end in (y, x))
        return subtract(top, bottom)

    def domain(a: Expr, b: Expr, x: Expr, y: Expr) -> Basic:
        return And(above(a), above(b), at_least(x), at_most(x, 1), at_least(y), at_most(y, 1))

    mpmath = partial(mp.betainc, regularized=regularised)
    # The difference of two shares has no relative accuracy, so a value that must hold its digits uses balls.
    return _partly(
        name, in_floats, in_balls, mpmath, domain, kinks=lambda a, b, x, y: (y - 1, x, y), accuracy=1
    )


def _bessel(kind: str) -> Record:
    first_kind, function = kind in "ij", getattr(mp, f"bessel{kind}")
    return _partly(
        f"bessel{kind}",
        by_scipy(f"{kind}v"),
        by_arb(f"bessel_{kind}"),
        lambda order, x: function(abs(order) if kind == "i" and mp.isint(order) else order, x),
        lambda order, x: Or(is_whole(order), above(x)) if first_kind else above(x),
        kinks=lambda order, x: () if first_kind and order.is_integer else (x,),
        holomorphic=off_cut(f"bessel_{kind}"),
    )


def _from_zero(name: str, floats: Any) -> Record:
    """An integral that has a value for x > 0."""
    balls, mpmath = by_arb(name.lower(), lambda x: x <= 0), getattr(mp, name.lower())
    return _special(name, floats, balls, mpmath, above, holomorphic=off_cut(name.lower()))


def _at_one_last(*arguments: Expr) -> tuple[Expr]:
    return (arguments[-1] - 1,)


_erfinv = by_arb("erfinv", lambda x: abs(x) >= 1)

RECORDS = (
    entire("erf", by_scipy("erf"), mp.erf, sign=as_argument, rises=True, span=(-1, 1), accuracy=8 * EPS),
    _special(
        "erfc",
        by_scipy("erfc"),
        _erfc,
        mp.erfc,
        kinks=nowhere,
        holomorphic=meromorphic("erfc"),
        sign=positive,
        span=(0, 2),
    ),
    _entire("erfi", by_scipy("erfi"), mp.erfi, sign=as_argument, rises=True),
    _special("erfinv", by_scipy("erfinv"), _erfinv, mp.erfinv, inside_one, kinks=at_one),
    _special(
        "erfcinv",
        by_scipy("erfcinv"),
        by_arb("erfcinv", lambda x: x <= 0 or x >= 2),
        _erfcinv,
        lambda x: And(above(x), below(x, 2)),
    ),
    _entire("Si", lambda x: special.sici(x)[0], mp.si),
    _entire("Shi", lambda x: special.shichi(x)[0], mp.shi),
    _from_zero("Ci", lambda x: np.where(x > 0, special.sici(x)[1], np.nan)),
    _from_zero("Chi", lambda x: np.where(x > 0, special.shichi(x)[1], np.nan)),
    _special("Ei", by_scipy("expi"), by_arb("ei", lambda x: x == 0), mp.ei, unequal),
    _partly("li", None, by_arb("li", lambda x: x < 0 or x == 1), mp.li, lambda x: above(x, 1), kinks=at_one),
    *map(_bessel, "ijky"),
    _partly(
        "uppergamma",
        _upper_gamma,
        by_arb("gamma_upper"),
        lambda a, x: mp.gammainc(a, x),
        lambda a, x: Or(above(x), And(above(a), at_least(x))),
        holomorphic=off_cut("gamma_upper"),
        counts=True,
    ),
    _partly(
        "lowergamma",
        lambda a, x: special.gammainc(a, x) * special.gamma(a),
        by_arb("gamma_lower"),
        lambda a, x: mp.gammainc(a, 0, x) if a > 0 else mp.gamma(a) - mp.gammainc(a, x),
        lambda a, x: And(above(a), at_least(x)),
        holomorphic=off_cut("gamma_lower"),
        counts=True,
    ),
    _partly(
        "expint",
        _expint,
        by_arb("expint"),
        mp.expint,
        lambda order, x: above(x),
        holomorphic=off_cut("expint"),
        counts=True,
    ),
    _incomplete_beta("betainc", regularised=False),
    _incomplete_beta("betainc_regularized", regularised=True),
    _partly(
        "zeta", None, _zeta, mp.zeta, lambda s, shift=S.One: And(unequal(s, 1), above(shift)), counts=True
    ),
    _partly(
        "polylog",
        None,
        _polylog,
        mp.polylog,
        lambda s, x: Or(below(x, 1), And(equal(x, 1), above(s, 1))),
        kinks=_at_one_last,
    ),
    _partly(
        "LambertW",
        _lambert,
        lambda x, branch=ZERO: settled(ball(x).lambertw(int(branch.p))),
        lambda x, branch=0: mp.lambertw(x, int(branch)),
        lambda x, branch=S.Zero: And(equal(branch), at_least(x, -1 / S.Exp1)),
        kinks=lambda x, *branch: (x + 1 / S.Exp1,),
    ),
    _partly(
        "elliptic_k",
        by_scipy("ellipk"),
        through_complex("elliptic_k", lambda m: m < ONE),
        mp.ellipk,
        lambda m: below(m, 1),
        kinks=_at_one_last,
    ),
    _partly(
        "elliptic_e", None, _complete_elliptic_e, mp.ellipe, lambda *xs: below(xs[-1], 1), kinks=_at_one_last
    ),
    _partly(
        "hyper", None, _hypergeometric, _hypergeometric_in_mpmath, lambda *_: S.false, kinks=_at_one_last
    ),
)
