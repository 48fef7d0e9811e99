"""Claims that rest on the user's own Python functions."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, product
from numbers import Rational as Exact
from numbers import Real
from typing import Any, Unpack

from flint import ctx, fmpq
from sympy import Basic, Expr, Symbol, Tuple

from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import Assumptions, read_values
from workings.derivations.formulas.balls import Undefined, Unknown, ball, shown
from workings.derivations.formulas.reading import as_expression
from workings.derivations.goals import needs_sorts
from workings.numeric.evaluation.balls.evaluator import Evaluator
from workings.verify.adoption import known_of
from workings.verify.calling import called, parameters_of
from workings.verify.claims import About, Claim, Question, Settings, claim_of
from workings.verify.evidence import Counterexample, Evidence, Survey
from workings.verify.goal import Goal, Outcome, Point, named, symbolic
from workings.verify.proof.kernel import conclusions
from workings.verify.verdict import Cause, Verdict, Witness
from workings.verify.witness.points import Domain
from workings.verify.witness.recheck import confirms

_POINTS = 100
_FLOAT_TOLERANCE = 1e-9


def _in_order(function: Callable[..., Any], /, **arguments: Any) -> Any:
    return function(*arguments.values())


@dataclass
class _Agreement(Question):
    printed: Expr = field()
    function: Callable[..., Any]
    known: Assumptions
    tolerance: float

    def __post_init__(self) -> None:
        self.conditions, self._call = self.known.conditions, self.function
        by_name = {symbol.name: symbol for symbol in self.printed.free_symbols} | dict(self.known.symbols)
        wanted = parameters_of(self.function, by_name.get)
        names = [symbol.name for symbol in self.printed.free_symbols]
        if (
            len(names) == 1
            and len(wanted) < 2
            and not (wanted == names and inspect.isfunction(self.function))
        ):
            wanted, self._call = names, partial(_in_order, self.function)  # such as math.sin
        self._symbols = [by_name.get(name, Symbol(name, real=True)) for name in wanted]
        if missing := sorted(s.name for s in self.printed.free_symbols - set(self._symbols)):
            raise InputError(
                f"the function needs a parameter for each symbol, and has none named {missing[0]}"
            )
        self._results: list[tuple[Point, Any]] = []

    def _result(self, point: Point) -> Any:
        values = symbolic(point)
        arguments = {s.name: int(values[s]) if s.is_integer else float(values[s]) for s in self._symbols}
        result = called(self._call, arguments, self.function)
        try:
            return (
                fmpq(int(result.numerator), int(result.denominator))
                if isinstance(result, Exact)
                else float(result)
            )
        except (TypeError, ValueError):
            raise InputError(f"the function must return a real number, not {result!r}") from None

    def _matches(self, formula: Expr, point: Point, result: Any) -> bool | None:
        value = _estimate(formula, point)
        if value is None or isinstance(value, float):
            return None
        if isinstance(result, fmpq) and isinstance(value, fmpq) and all(s.is_integer for s in self._symbols):
            return bool(result == value)
        if isinstance(result, float) and not math.isfinite(result):
            return False
        # No float comes within a relative tolerance of zero.
        room = self.tolerance * (1e-3 if ball(value).contains(0) else abs(ball(value)))
        gap = abs(ball(value) - result)
        return True if gap <= room else False if gap > room else None  # a wide ball may hold the result

    def examine(self, settings: Settings) -> Evidence:
        """Compare at simple points, then at random ones of moderate size."""
        domain = Domain(Goal(Tuple(self.printed, *self._symbols), self.conditions))
        points = [
            *islice(domain.simplest(1000), _POINTS // 2),
            *islice(domain.unremarkable(settings.seed, 60), _POINTS // 2),
        ]
        if not points:
            raise InputError("no point was found that meets the assumptions")
        failure = None
        for point in (_as_floats(point) for point in points):
            if not domain.admits(point) or _estimate(self.printed, point) is None:
                continue
            result = self._result(point)
            if (matches := self._matches(self.printed, point, result)) is None:
                continue
            self._results.append((point, result))
            if failure is None and not matches:
                failure = point, result
            if failure and len(self._results) > 20:
                break
        if failure is None:
            exactly = all(isinstance(result, fmpq) for _, result in self._results)
            seen = "any error at them" if exactly else f"a relative error of {self.tolerance:.0e}"
            return Survey(len(self._results), seen, method="comparison with a function")
        point, result = failure
        witness = Witness(named(point), shown(_estimate(self.printed, point), 12), str(result))
        return Counterexample(
            witness, lambda: self._matches(self.printed, point, self._result(point)) is False
        )

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The smallest edit that makes the formula agree at all the points tried."""
        from workings.verify.slips.causes import find_edit

        def fits(formula: Expr) -> bool:
            return all(self._matches(formula, point, result) for point, result in self._results)

        targets = [(symbolic(p), float(result)) for p, result in self._results[::-1] if math.isfinite(result)]
        edit = find_edit(self.printed, fits, targets[:4])
        return Cause(edit.description, edit.formula, Verdict.TESTED) if edit else None

    def reprinted(self, printed: Any) -> Question:
        """The question about another formula."""
        return replace(self, printed=self.known.read(printed, evaluate=False))


def _estimate(formula: Expr, point: Point) -> Any:
    with ctx.workprec(256 if not Goal(formula).is_costly else 128):
        try:
            return Evaluator(point).value(formula)
        except (Undefined, Unknown):
            return None


def _as_floats(point: Point) -> Point:
    """A nearby point that floats hold exactly, so that both sides get the same one."""
    floats = {symbol: float(x) for symbol, x in symbolic(point).items()}
    return {
        s: fmpq(*(round(x * 256) / 256 if abs(x) > 0.05 else x).as_integer_ratio()) for s, x in floats.items()
    }


def agrees(
    formula: Any,
    function: Callable[..., Any],
    assume: Any = (),
    *,
    tolerance: float = _FLOAT_TOLERANCE,
    **about: Unpack[About],
) -> Claim:
    """That a formula gives what your function does. The function's parameters are named as the symbols.

    It gets integers and floats. An exact result must match exactly, and a float to the relative `tolerance`.
    A vector or a matrix is a NumPy array.
    """
    if needs_sorts([formula], assume):
        from workings.verify.array_functions import ArrayAgreement

        return claim_of(ArrayAgreement(formula, function, assume, tolerance), **about)
    known = known_of(assume, formula)
    return claim_of(_Agreement(known.read(formula, evaluate=False), function, known, tolerance), **about)


@dataclass
class _ForAll(Question):
    function: Callable[..., Any]
    ranges: Mapping[str, tuple[Any, ...]]
    complete: bool

    def _sides(self, arguments: Mapping[str, Any]) -> tuple[Any, Any]:
        result = called(self.function, arguments)
        if isinstance(result, tuple) and len(result) == 2:
            return result
        if type(result).__name__ not in ("bool", "bool_", "BooleanTrue", "BooleanFalse"):
            raise InputError(f"the function must return True, False or two values to compare, not {result!r}")
        return bool(result), True

    def examine(self, settings: Settings) -> Evidence:
        """Every combination, in order."""
        pairs = []
        for values in product(*self.ranges.values()):
            arguments = dict(zip(self.ranges, values, strict=True))
            left, right = self._sides(arguments)
            pairs.append((left, right))
            if _differ(left, right):
                point = {name: _shown(value) for name, value in arguments.items()}
                first, second = (str(x).lower() if isinstance(x, bool) else str(x) for x in (left, right))
                witness = Witness(point, first, second)
                return Counterexample(witness, partial(self._fails, arguments), "exhaustion")
        if (proof := conclusions.proof_of_pairs(pairs)) and self.complete:
            return proof
        seen = "any error in them" if proof else f"a relative error of {_FLOAT_TOLERANCE:.0e}"
        return Survey(len(pairs), seen, "cases", "enumeration")

    def _fails(self, arguments: Mapping[str, Any]) -> bool:
        return _differ(*self._sides(arguments))


def _differ(left: Any, right: Any) -> bool:
    if isinstance(left, float) or isinstance(right, float):
        return not math.isclose(left, right, rel_tol=_FLOAT_TOLERANCE, abs_tol=1e-12 * (0 in (left, right)))
    return bool(left != right)


def _shown(value: Any) -> Basic:
    return as_expression(value) if isinstance(value, Real | Basic) else Symbol(str(value))


def for_all(function: Callable[..., Any], /, *, complete: bool = True, **ranges: Any) -> Claim:
    """That the function returns True, or two equal values, for every combination of the named ranges.

    Set `complete=False` if the ranges are only a part of what is claimed. The claim's own keywords, such as
    `title`, may stand among the ranges. Two floats need only agree to nine digits, and prove nothing.
    """
    about: Any = {key: ranges.pop(key) for key in About.__optional_keys__ & ranges.keys()}
    values = {}
    for name, span in ranges.items():
        if not isinstance(span, Iterable) or not (found := tuple(span)):
            raise InputError(f"{name} must range over at least one value, as in {name}=range(1, 9)")
        values[name] = found
    return claim_of(_ForAll(function, values, complete), **about)


@dataclass
class _Examples(Question):
    statement: Basic = field()
    examples: Callable[[], Iterable[Any]]
    known: Assumptions
    complete: bool

    def __post_init__(self) -> None:
        self.conditions = self.known.conditions
        self._points: list[Point] = []

    def examine(self, settings: Settings) -> Evidence:
        """Each example that meets the assumptions, in order."""
        goal = Goal(self.statement, self.conditions)
        domain, skipped = Domain(goal), False
        for example in self.examples():
            values, drawing = example if isinstance(example, tuple) else (example, ())
            values = read_values(values)
            if missing := sorted(s.name for s in goal.symbols if s.name not in values):
                raise InputError(f"an example gives no value for {missing[0]}")
            point = {s: fmpq(x.p, x.q) if (x := values[s.name]).is_Rational else x for s in goal.symbols}
            if not domain.admits(point):
                continue
            trial = goal.trial(point)
            if trial.outcome == Outcome.FAILS:
                witness = replace(trial.witness(), point=values, drawing=tuple(drawing))
                return Counterexample(witness, partial(confirms, goal, trial), "an example")
            skipped |= trial.outcome != Outcome.HOLDS
            self._points += [point] * (trial.outcome == Outcome.HOLDS)
        if not self._points:
            raise InputError("no example meets the assumptions")
        if self.complete and not skipped and (proof := conclusions.proof_of_points(goal, self._points)):
            return proof
        return Survey(len(self._points), "any error in them", "examples", "examples")

    def reprinted(self, printed: Any) -> Question:
        """The question about another statement, on the same examples."""
        return replace(self, statement=self.known.read(printed, evaluate=False))


def on_examples(
    statement: Any,
    examples: Callable[[], Iterable[Any]],
    assume: Any = (),
    *,
    complete: bool = False,
    **about: Unpack[About],
) -> Claim:
    """That a relation holds on each example that meets the assumptions.

    `examples()` yields values by name, or pairs of those and the rows of a drawing. Set `complete` if they
    are the whole domain.
    """
    known = known_of(assume, statement)
    return claim_of(_Examples(known.read(statement, evaluate=False), examples, known, complete), **about)
