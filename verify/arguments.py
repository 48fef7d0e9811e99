"""An argument that a reader can follow, for a claim that is already proved.

A decision procedure leaves nothing to print. So the usual arguments are tried, and one is given only if
each of its steps, and each thing that it takes for granted, is proved in its turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import (
    Add,
    Basic,
    Dummy,
    Eq,
    Expr,
    Function,
    Ge,
    Gt,
    Mul,
    Pow,
    S,
    Sum,
    Symbol,
    factor,
    powsimp,
    sqrt,
)

from workings.derivations.formulas.assumptions import assume
from workings.derivations.formulas.decimals import exact
from workings.derivations.laws.step_names import Names
from workings.derivations.printing import text
from workings.derivations.steps import Sign, Step
from workings.numeric.worker import Stopped, run
from workings.verify.checking import check
from workings.verify.claims import SECONDS, all_of
from workings.verify.statements import claim, steps_of
from workings.verify.verdict import Finding, Verdict

_MOST_DERIVATIVES = 5
_MOST_SECONDS = 10
_SMOOTH = (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.atan, sympy.sinh, sympy.cosh, sympy.tanh)


@dataclass(frozen=True)
class _Argument:
    steps: tuple[Step, ...]
    granted: tuple[Basic, ...] = ()  # what its words assert
    ending: str = "Hence"  # leads into the claim


def _is_evident(product: Expr) -> bool:
    """Whether a reader sees the sign of each factor at a glance."""

    def is_plain(part: Expr) -> bool:
        if part.is_nonnegative or part.is_nonpositive or (part.is_Pow and part.exp.is_even):
            return True
        base = part.base if part.is_Pow else part
        waves = {wave: Dummy() for wave in base.atoms(sympy.sin, sympy.cos)}
        is_alone = not waves or not base.xreplace(waves).free_symbols - set(waves.values())
        line = base.xreplace(waves).as_poly(*base.xreplace(waves).free_symbols)
        return is_alone and len(waves) < 2 and line is not None and line.total_degree() == 1

    return all(map(is_plain, Mul.make_args(product)))


def _by_factors(gap: Expr, sign: Sign) -> Iterator[_Argument]:
    roots = {
        s: Symbol(s.name + "_root", positive=True)
        for s in gap.free_symbols
        if s.is_nonnegative and gap.has(sqrt(s))
    }
    squares = factor(gap.xreplace({s: root**2 for s, root in roots.items()}))
    product = squares.xreplace({root: sqrt(s) for s, root in roots.items()})
    if product != gap and not product.is_Add and _is_evident(product):
        steps = Step("The difference of the sides is", gap, product), Step("", product, S.Zero, relation=sign)
        yield _Argument(steps)


def _free_letter(formula: Expr) -> str:
    return Names(map(str, formula.free_symbols)).fresh("h", "g")


def _must_be_positive(gap: Expr, x: Symbol) -> list[Expr] | None:
    """What must be positive for the gap to be smooth in x; None if that would not be enough."""
    calls = [call for call in gap.atoms(Function, Sum, sympy.Integral, sympy.Min, sympy.Max) if call.has(x)]
    if not all(isinstance(call, _SMOOTH) for call in calls):
        return None
    powers = [p for p in gap.atoms(Pow) if p.has(x) and not (p.exp.is_Integer and p.exp > 0)]
    return [power.base for power in powers] + [call.args[0] for call in calls if isinstance(call, sympy.log)]


def _by_taylor(gap: Expr, sign: Sign, x: Symbol, conditions: Sequence[Basic]) -> Iterator[_Argument]:
    """A difference that vanishes at a point with its first derivatives has the sign of the next one."""
    bounds = [c for c in conditions if c.has(x)]
    is_interval = all(c.is_Relational and c.rel_op not in ("==", "!=") and x in c.args for c in bounds)
    is_interval = is_interval and not any(c.lhs.has(x) and c.rhs.has(x) for c in bounds)
    if not is_interval or (bases := _must_be_positive(gap, x)) is None:
        return
    letter = _free_letter(gap)
    ends = [side for c in bounds for side in c.args if side != x]
    for start in dict.fromkeys([*ends, S.Zero, S.One]):
        steps, slope = [Step("Let", Function(letter)(x), gap, role="definition")], gap
        for order in range(1, _MOST_DERIVATIVES + 1):
            if slope.subs(x, start).expand() != 0:
                break
            slope, name = slope.diff(x), Function(letter + "'" * order)(x)
            product = powsimp(factor(slope))
            steps.append(
                Step("Differentiating gives", name, product if _is_evident(product) else slope, role="law")
            )
            if not _is_evident(product):
                continue
            vanishing = "vanishes" if order == 1 else "and each derivative before the last vanish"
            ending = (
                f"At {text(x)} = {text(start)}, {letter} {vanishing}. By Taylor's "
                f"theorem, {letter} then has the sign "
                "of that last derivative at a point between. Hence"
            )
            granted = [Gt(b, 0, evaluate=False) for base in bases for b in (base, base.subs(x, start))]
            # The point must be in the interval or at its end, and for an odd order at the lower end.
            granted += [Ge(c.gts.subs(x, start), c.lts.subs(x, start), evaluate=False) for c in bounds]
            granted += [Ge(x, start, evaluate=False)] * (order % 2)
            yield _Argument((*steps, Step("", product, S.Zero, relation=sign)), tuple(granted), ending)


def _by_growth(gap: Expr, sign: Sign, n: Symbol, conditions: Sequence[Basic]) -> Iterator[_Argument]:
    """Induction for an inequality: the difference is at least a multiple of the one before."""
    bounds = [c for c in conditions if c.is_Relational and c.has(n)]
    if (
        len(bounds) != 1
        or bounds[0].rel_op in ("==", "!=")
        or bounds[0].gts != n
        or not bounds[0].lts.is_Integer
    ):
        return
    first = bounds[0].lts + ("=" not in bounds[0].rel_op)
    h = Function(_free_letter(gap))
    for ratio in (
        S.One,
        *sorted({p.base for p in gap.atoms(Pow) if p.exp == n and not p.base.has(n)}, key=str),
    ):
        rest = factor((gap.subs(n, n + 1) - ratio * gap).expand())
        if rest.is_polynomial(n) or _is_evident(rest):
            steps = (
                Step(f"We use induction on {text(n)}. Let", h(n), gap, role="definition"),
                Step("Then", h(first), gap.subs(n, first), role="law"),
                Step("", gap.subs(n, first), S.Zero, relation=sign),
                Step("and", h(n + 1) - ratio * h(n), rest, role="law"),
                Step("", rest, S.Zero, relation=">="),
            )
            yield _Argument(steps, (Gt(ratio, 0, evaluate=False),))


def _by_induction(total: Sum, closed: Expr) -> Iterator[_Argument]:
    (k, first, n), *others = total.limits
    if others or not n.is_Symbol or total.function.has(n) or first.has(n) or closed.has(Sum):
        return
    term, opening = total.function.subs(k, n + 1), total.function.subs(k, first)
    growth = Add(closed.subs(n, n + 1), -closed, evaluate=False)
    steps = (
        Step(
            f"We use induction on {text(n)}. At {text(n)} = {text(first)} both sides are",
            Sum(total.function, (k, first, first)),
            opening,
        ),
        Step(
            f"From {text(n)} to {text(n)} + 1, the closed form grows by the next term of the sum",
            growth,
            term,
        ),
    )
    yield _Argument(steps, (Eq(closed.subs(n, first), opening, evaluate=False), Ge(n, first, evaluate=False)))


def _arguments(statement: Basic, conditions: Sequence[Basic]) -> Iterator[_Argument]:
    if statement.is_Equality:
        for total, closed in (statement.args, statement.args[::-1]):
            if isinstance(total, Sum):
                yield from _by_induction(exact(total), exact(closed))
        return
    gap = exact(statement.gts) - exact(statement.lts)
    sign: Sign = ">=" if "=" in statement.rel_op else ">"
    yield from _by_factors(gap, sign)
    for x in sorted((s for s in gap.free_symbols if not s.is_integer), key=str):
        yield from _by_taylor(gap, sign, x, conditions)
    for n in sorted((s for s in gap.free_symbols if s.is_integer), key=str):
        yield from _by_growth(gap, sign, n, conditions)


def _first_sound(
    statement: Basic, conditions: tuple[Basic, ...], seed: int, seconds: float
) -> tuple[Step, ...]:
    try:
        for argument in _arguments(statement, conditions):
            known = assume(conditions)
            parts = [*(claim(fact, known) for fact in argument.granted), steps_of(argument.steps, known)]
            if check(all_of(parts), seed=seed, seconds=seconds).verdict == Verdict.PROVED:
                sign = statement.rel_op.replace("==", "=")
                return (*argument.steps, Step(argument.ending, statement.lhs, statement.rhs, relation=sign))
    except Exception:  # SymPy fails on some formulas, and the claim stands without an argument
        return ()
    return ()


def explained(finding: Finding, *, seed: int = 0, seconds: float = SECONDS) -> Finding:
    """A finding with a textbook's argument for its steps, if it is proved and one is found."""
    statement = finding.statement
    if finding.verdict != Verdict.PROVED or statement is None or not statement.is_Relational:
        return finding
    if statement.rel_op == "!=" or (statement.is_Equality and not statement.has(Sum)):
        return finding
    limit = min(seconds, _MOST_SECONDS)
    try:
        steps = run(_first_sound, statement, finding.conditions, seed, limit, seconds=limit)
    except Stopped:
        return finding
    return replace(finding, steps=steps or finding.steps)
