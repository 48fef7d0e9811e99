"""Results that depend on where the parameters lie, with the conditions for each."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Generic, TypeVar

from sympy import Add, Basic, Expr, Gt, Lt, Mul, Pow, S, Symbol, default_sort_key

from workings.derivations.calculus.algebra import is_open, size
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.place import EPSILON, Place
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.multiprecision import Real, mp
from workings.derivations.formulas.precise import Point, holds, value

T = TypeVar("T")

_POINTS = 80
_MAX_CASES = 24


@dataclass(frozen=True)
class Case(Generic[T]):
    """A result, and what it needs beyond the assumptions: that each of the `gaps` is positive."""

    gaps: tuple[Expr, ...]
    result: T
    example: Mapping[Symbol, Expr]

    @property
    def conditions(self) -> tuple[Basic, ...]:
        """The gaps as inequalities."""
        return tuple(map(inequality, self.gaps))


def inequality(gap: Expr) -> Basic:
    """gap > 0, with the negative terms moved across."""
    smaller = -Add(*(term for term in Add.make_args(gap) if term.could_extract_minus_sign()))
    larger = gap + smaller
    return Lt(smaller, larger, evaluate=False) if larger.is_number else Gt(larger, smaller, evaluate=False)


def general_position(
    point: Mapping[Symbol, Expr], assumptions: Assumptions, scale: float = 1e-6
) -> dict[Symbol, Real]:
    """A point very near the given one, at which nothing vanishes by chance."""
    random = Random(0)
    exact = {symbol: value(point[symbol], {}) for symbol in sorted(point, key=str)}
    inequalities = [c for c in assumptions.conditions if c.free_symbols <= set(point) and not c.is_Equality]
    for _ in range(50):
        moved = {
            s: v + (abs(v) or 1) * scale * mp.cbrt(random.uniform(0.1, 1)) * random.choice((1, -1))
            for s, v in exact.items()
        }
        if all(holds(condition, moved) for condition in inequalities):
            break
    return moved


def cases(
    compute: Callable[[Place], T],
    assumptions: Assumptions,
    symbols: Iterable[Symbol],
    *,
    key: Callable[[T], Hashable],
    first: Mapping[Symbol, Expr] | None = None,
    thorough: bool = False,
    only_first: bool = False,
) -> list[Case[T]]:
    """`compute` wherever the assumptions hold. Results with one `key` count as the same.

    Each result is right under its conditions. Cases are found by sampling, so a narrow one may be missed,
    and those with one result are joined across their border. `only_first` gives one case, joined to none.
    """
    symbols = tuple(symbols)
    start = assumptions.points(symbols, 1)
    if not start:
        raise InputError(
            f"no values were found that meet all of {', '.join(map(str, assumptions.conditions))}"
        )

    def run(point: Mapping[Symbol, Expr]) -> Case[T]:
        place = Place(general_position(point, assumptions), thorough, frozenset(point))
        try:
            result = compute(place)
        except (InputError, Unsolved):
            raise
        except Exception as error:  # SymPy gives up on an odd formula by raising almost anything
            raise Unsolved(f"the algebra broke down ({type(error).__name__}: {error})") from error
        return Case(_unproved(place, assumptions), result, point)

    found = [run(start[0])]
    if only_first or not found[0].gaps:
        return found
    points = [*start, *([{**start[0], **first}] if first else []), *assumptions.points(symbols, _POINTS)[1:]]
    results: list[tuple[Point, Hashable]] = []
    for point in points:
        moved = general_position(point, assumptions)
        case = next((case for case in found if _meets(moved, case.gaps)), None)
        if case is None and len(found) < _MAX_CASES:
            try:
                found.append(case := run(point))
            except Unsolved:
                case = None
        results.append((moved, case and key(case.result)))
    shortened = [_shortened(case, key(case.result), results, assumptions) for case in found]
    return list({frozenset(case.gaps): case for case in reversed(shortened)}.values())[::-1]


def _meets(point: Point, gaps: Iterable[Expr]) -> bool:
    return all((value(gap, point) or 0) > 0 for gap in gaps)


def open_factors(expression: Expr, assumptions: Assumptions) -> list[Expr]:
    """The factors of an expression whose signs the assumptions leave open."""
    if not expression.free_symbols or assumptions.sign(expression) is not None:
        return []
    bases = [part.as_base_exp()[0] for part in Mul.make_args(factored(expression))]
    return [
        assumptions.reduced(base) for base in bases if base.free_symbols and assumptions.sign(base) is None
    ]


def _unproved(place: Place, assumptions: Assumptions) -> tuple[Expr, ...]:
    gaps = []
    for guard in place.watched:
        for part in open_factors(guard.xreplace({EPSILON: S.Zero}), assumptions):
            gap = part * (place.peek(part) or 0)
            if gap != 0 and not assumptions.is_nonnegative(gap):
                gaps.append(gap)
    return tuple(sorted(set(gaps), key=lambda gap: (size(gap), default_sort_key(gap))))


def _shortened(
    case: Case[T], name: Hashable, results: list[tuple[Point, Hashable]], assumptions: Assumptions
) -> Case[T]:
    """Drop each condition that follows from the others, or on whose other side the result is the same."""
    kept = list(case.gaps)
    for gap in reversed(case.gaps):
        others = [other for other in kept if other != gap]
        beyond = {found for point, found in results if _meets(point, others) and not _meets(point, [gap])}
        if beyond == {name} or (
            not beyond and assumptions.also(*map(inequality, others)).is_nonnegative(gap)
        ):
            kept = others
    return Case(tuple(kept), case.result, case.example)


def vanishing_divisors(formula: Basic, assumptions: Assumptions, parameters: set[Symbol]) -> list[Expr]:
    """The factors of the formula's denominators that some values of the parameters may make zero."""
    divisors = {power.base for power in formula.atoms(Pow) if power.exp.is_negative and not is_open(power)}
    parts = {part for d in divisors if d.free_symbols & parameters for part in open_factors(d, assumptions)}
    return [
        part
        for part in sorted(parts, key=default_sort_key)
        if part.free_symbols <= parameters
        and (
            assumptions.is_nonnegative(part)
            or assumptions.is_nonnegative(-part)
            or len({_meets(point, [part]) for point in assumptions.points(part.free_symbols, 20)}) > 1
        )
        and not _is_positive_function(part)
    ]


def _is_positive_function(expression: Expr) -> bool:
    return type(expression).__name__ in (
        "erfc",
        "gamma",
        "lowergamma",
        "uppergamma",
        "besselk",
        "binomial",
        "factorial",
    )
