"""Printed numbers and tables, judged to their printed digits."""

import decimal
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Rational as Exact
from numbers import Real
from typing import Any, Unpack

import sympy
from flint import arb, ctx, fmpq
from sympy import Basic, Eq, Expr, Float, Rational, S, Symbol

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.formulas.balls import Undefined, Unknown, Value, ball, rational, shown
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.formulas.reading import as_expression
from workings.derivations.results import Table
from workings.numeric.evaluation.balls.evaluator import Evaluator
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form
from workings.verify.algebra.substitution import substituted
from workings.verify.claims import About, Claim, Question, Settings, Together, claim_of
from workings.verify.evidence import Counterexample, Evidence, Gap, Survey, judge
from workings.verify.goal import Goal, Outcome
from workings.verify.proof.kernel import conclusions
from workings.verify.proof.kernel.calculation import Calculation
from workings.verify.proof.tactics.guessing import Guesser
from workings.verify.verdict import Cause, Witness
from workings.verify.witness.recheck import confirms

_PLAIN = str.maketrans("−⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "--+0123456789", " {}()")
_NUMERAL = re.compile(
    r"([-+]?(?:\d+\.?\d*|\.\d+))(?:(?:[eE]|(?:[×x*·]|\\times|\\cdot)10(?:\^|\*\*)?)([-+]?\d{1,5}))?(\\?%)?"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def _parts(printed: str) -> re.Match[str] | None:
    plain = printed.strip().translate(_PLAIN)
    return _NUMERAL.fullmatch(plain.replace(",", "") if _THOUSANDS.fullmatch(plain) else plain)


def is_numeral(printed: str) -> bool:
    """Whether the text is a printed number."""
    return _parts(printed) is not None


def numeral(printed: Any) -> Decimal:
    """A number as it is printed, such as "3.26e-4", "3.26×10⁻⁴", "1,200" or "13.5%"."""
    if isinstance(printed, Decimal):
        return printed
    if isinstance(printed, float):
        raise InputError(
            f'give the printed number as text, such as "{printed}": a float loses its last zeros'
        )
    if not (parts := _parts(str(printed))):
        raise InputError(f"{str(printed).strip()!r} is not a printed number such as 3.26e-4 or 13.5%")
    exponent = int(parts[2] or 0) - (2 if parts[3] else 0)
    return Decimal(f"{parts[1]}e{exponent}" if exponent else parts[1])


@dataclass
class PrintedNumber(Question):
    """A numeral holds if the value is within half a unit of its last digit."""

    printed: Decimal = field()
    source: Expr | Callable[[], Any]
    error: float | None = None  # set if the value is a float, whose error is only stated

    def __post_init__(self) -> None:
        self.derived = self.source if isinstance(self.source, Basic) else None
        self._value: Value = None
        self._certain = False

    def examine(self, settings: Settings) -> Evidence:
        """Enclose the value ever more tightly, until it is inside or outside the rounding interval."""
        if self.derived is None:
            self.derived, self.error = _value_of(self.source(), self.error)
        formula = exact(self.derived)
        try:
            work = Calculation(Guesser())
            closed = work.of(self.derived, Facts())
            formula = self.derived if work.needs or work.quoted or work.doubts else closed
        except Unsolved:
            closed = formula
        for candidate in dict.fromkeys((formula, closed)):
            for bits in (128, 512) if Goal(candidate).is_costly else (128, 1024, 8192):
                with ctx.workprec(bits):
                    if found := self._compared(candidate):
                        return found
        # A value that lies exactly halfway is left undecided by every enclosure.
        if self.error is None and (form := normal_form(closed, Facts())) and form.value is not None:
            return self._compared(rational(form.value)) or Gap("the value could not be computed")
        if self._value is None:
            return Gap("the value could not be computed")
        return Gap(f"the value, {shown(self._value)}, is not known to enough digits")

    def _compared(self, formula: Expr) -> Evidence | None:
        try:
            evaluator = Evaluator({})
            value = evaluator.value(formula)
        except Undefined:
            raise InputError(f"the value for {self.printed} is not a real number: {formula}") from None
        except Unknown:
            return None
        if isinstance(value, float):
            self._value, same = value, Goal(Eq(formula, self.printed, evaluate=False))
            witness = Witness({}, self.printed.digits, shown(value))
            return Counterexample(witness, lambda: confirms(same, same.trial({})))
        self._value = value = ball(value) + arb(0, self.error) if self.error else value
        self._certain = self.error is None and not evaluator.estimated
        half = self.printed.unit / 2
        if (holds := self._rounds_to(self.printed.value)) is None:
            return None
        if (
            holds
            and self._certain
            and (proof := conclusions.proof_of_rounding(formula, self.printed.value, half, ctx.prec))
        ):
            return proof
        if holds:
            return Survey(1, f"an error of {float(half):.0e}", "numerical values", "numerical evaluation")
        digits = len(self.printed.digits.partition("e")[0].replace(".", "").lstrip("-+0"))
        witness = Witness({}, self.printed.digits, shown(value, max(digits + 3, 7)))
        near = Goal(sympy.Le(sympy.Abs(formula - self.printed.value, evaluate=False), half, evaluate=False))
        return Counterexample(
            witness, lambda: (t := near.trial({})).outcome == Outcome.FAILS and confirms(near, t)
        )

    def _rounds_to(self, number: Expr, unit: Expr | None = None, value: Value = None) -> bool | None:
        half = (unit or self.printed.unit) / 2
        gap = abs((self._value if value is None else value) - fmpq(number.p, number.q))
        return True if gap <= fmpq(half.p, half.q) else False if gap > fmpq(half.p, half.q) else None

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The simplest change to the numeral that makes it right."""
        if isinstance(self._value, float):
            return None
        number, unit = self.printed.value, self.printed.unit
        with ctx.workprec(512):
            value = rational(self._value)
            for description, edited, scale in _edits(number, unit, value):
                if self._rounds_to(edited, unit * scale):
                    right = Decimal(
                        _digits(value, unit * (scale if scale in _TENS else 1), "e" in self.printed.digits)
                    )
                    statement = Eq(right, self.derived, evaluate=False)
                    verdict = judge(self.reprinted(right.digits).examine(settings)).verdict
                    return Cause(f"{description}: it should be {right.digits}", statement, verdict)
        return None

    def reprinted(self, printed: Any) -> Question:
        """The question about another numeral."""
        return replace(self, printed=numeral(printed))


_TENS = {Rational(10) ** n: n for n in range(-40, 41) if n}


def _edits(number: Expr, unit: Expr, value: Expr) -> Iterable[tuple[str, Expr, Expr]]:
    """Other numbers that may have been meant, each with the scale of its last digit."""
    outward = unit if value > 0 else -unit
    yield "the sign is flipped", -number, S.One
    if 0 < (value - number) / outward < 1:
        yield "the digits are cut off, not rounded", number + outward, S.One
    yield from (("the last digit is off by one", number + step, S.One) for step in (unit, -unit))
    for scale, exponent in _TENS.items() if number else ():
        yield f"the power of ten is off by {abs(exponent)}", number * scale, scale
    yield "it is the complement, 1 minus the value", 1 - number, S.One
    digits, right = (str(abs(round(x / unit))) for x in (number, value))
    wrong = [i for i, (a, b) in enumerate(zip(digits, right, strict=False)) if a != b]
    if len(digits) == len(right) and number * value > 0:
        if len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(digits) == sorted(right):
            yield "two digits are swapped", round(value / unit) * unit, S.One
        if len(wrong) == 1:
            yield "one digit is wrong", round(value / unit) * unit, S.One
    for factor in (2, S.Half, 3, S.One / 3, 4, S.One / 4) if len(digits) > 1 else ():
        yield f"a factor of {factor} is missing", number * factor, S(factor)
    if len(digits) > 2 and abs(number - value) < 10 * unit:
        yield "the last digits are off", round(value / unit) * unit, S.One


def _digits(value: Expr, unit: Expr, scientific: bool) -> str:
    """The value rounded to the unit, in the author's notation."""
    exponent = _TENS.get(unit, 0) if unit in _TENS or unit == 1 else round(float(sympy.log(unit, 10)))
    rounded = decimal.Decimal(f"{int(sympy.floor(value / unit + S.Half))}e{exponent}")
    return (
        f"{rounded:f}"
        if exponent <= 0 and rounded.adjusted() > (-3 if scientific else -10)
        else f"{rounded:e}"
    )


def _value_of(derived: Any, error: float | None) -> tuple[Expr, float | None]:
    """A formula and its error. A float is taken as right to twelve digits, unless its error is given."""
    if isinstance(derived, Real | Float) and not isinstance(derived, Exact | Rational):
        if not abs(number := float(derived)) < float("inf"):
            raise InputError(f"a printed number cannot be compared with {derived}")
        return Decimal(repr(number)), abs(number) * 1e-12 if error is None else error
    return as_expression(derived, evaluate=False), error


def printed_number(
    printed: Any, derived: Any, values: Any = (), *, error: float | None = None, **about: Unpack[About]
) -> Claim:
    """That a numeral such as "3.26e-4" is the derived value, rounded to the printed digits.

    `derived` is a formula, whose symbols `values` sets; or a number; or a function that computes one.
    `error` bounds the error of a float.
    """
    return claim_of(number_question(printed, derived, read_values(values), error), **about)


def number_question(
    printed: Any, derived: Any, values: Mapping[str, Expr], error: float | None = None
) -> Question:
    """Whether the numeral is the derived value, at these values of its symbols."""
    if callable(derived) and not isinstance(derived, Basic):
        return PrintedNumber(numeral(printed), derived, error)
    formula, error = _value_of(derived, error)
    if not isinstance(formula, Expr):
        raise InputError(f"{derived} is a condition, where a value is needed")
    if missing := sorted(symbol.name for symbol in formula.free_symbols if symbol.name not in values):
        raise InputError(f"the printed number {str(printed).strip()} needs a value for {', '.join(missing)}")
    if formula.free_symbols:
        formula = substituted(
            exact(formula), {symbol: exact(values[symbol.name]) for symbol in formula.free_symbols}
        )
    return PrintedNumber(numeral(printed), formula, error)


def printed_table(
    formula: Any,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    values: Any = (),
    **about: Unpack[About],
) -> Claim:
    """That each row ends with the printed value of the formula, at the values that `header` names."""
    shared, cells = read_values(values), []
    names = [header] if isinstance(header, str) else list(header)
    rows = list(rows)
    for place, row in enumerate(rows, 1):
        if len(row) != len(names) + 1:
            raise InputError(
                f"row {place} must hold {', '.join(map(str, names))} and then the printed number"
            )
        point = read_values(dict(zip(names, row, strict=False)))
        label = ", ".join(f"{name} = {value}" for name, value in zip(names, row, strict=False))
        cells.append((f"the row {label}", number_question(row[-1], formula, shared | point, None)))
    if not cells:
        raise InputError("the table has no rows")
    question = Together(tuple(cells))
    heading = (*(Symbol(str(name)) for name in names), as_expression(formula, evaluate=False))
    used = sorted(heading[-1].free_symbols, key=str)
    at = tuple((s, shared[s.name]) for s in used if s.name in shared and s.name not in names)
    question.table = Table(heading, tuple(tuple(map(str, row)) for row in rows), at)
    return claim_of(question, **about)
