"""What `workings derive` prints: a checked law, its moments, and its density at chosen points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text
from sympy import Basic, Expr, Float, Function, Le, Pow, S

from workings.derivations.formulas.assumptions import read_values
from workings.derivations.printing import source, text
from workings.derivations.results import Result
from workings.typeset.replies import law_reply, steps_reply
from workings.typeset.statements import Line, equation, random_name, statement_of
from workings.typeset.terminal import Terminal
from workings.typeset.values import described, short
from workings.typeset.verdicts import verdict_line
from workings.verify.derivation import Derivation

_EARNED_DIGITS = 10  # what the numeric form keeps


def _is_finite(moment: Expr) -> bool:
    return moment not in (S.Infinity, S.NegativeInfinity, S.NaN, S.ComplexInfinity)


@dataclass(frozen=True)
class Answer:
    """A derivation, and what else was asked of it. `pdf` pairs each point with the density there."""

    derivation: Derivation
    pdf: Sequence[tuple[Expr, float]]
    cdf: Expr | None
    moments: Sequence[tuple[Expr, Expr]]

    def _named(self) -> Basic | None:
        named = self.derivation.named
        return named and Function(named.name)(*named.parameters)

    def _extras(self) -> Iterator[Line]:
        """The equations that follow the law itself."""
        found = self.derivation
        name = random_name(found.law)
        if self.cdf is not None:
            yield Line(equation(Function("P")(Le(name, found.law.variable, evaluate=False)), self.cdf))
        yield Line(equation(Function("E")(name), found.mean))
        yield Line(equation(Function("Var")(name), found.variance))
        for order, moment in self.moments:
            yield Line(equation(Function("E")(Pow(name, order, evaluate=False)), moment))

    def _numbers(self, terminal: Terminal, digits: int) -> Iterator[Text]:
        found = self.derivation
        numbers: list[tuple[str, float | None]] = [
            (f"f({text(short(point))})", value) for point, value in self.pdf
        ]
        if not found.missing and (found.values or found.mean.args or found.variance.args):
            numbers[:0] = [("mean", found.mean_value), ("variance", found.variance_value)]
        if numbers:
            yield Text()
        if numbers and found.values:
            yield from terminal.fact("at", described(found.values))
        for label, value in numbers:
            number = S.NaN if value is None else Float(value)
            is_finite = _is_finite(number)
            numeral = text(number, digits=min(digits, _EARNED_DIGITS)) if is_finite else "not finite"
            yield from terminal.fact(label, numeral)

    def lines(self, steps: bool, digits: int) -> Iterator[Text]:
        """For a terminal."""
        found, terminal = self.derivation, Terminal()
        law, name = found.law, random_name(found.law)
        assert law.problem is not None
        subject = (
            law.problem.expression
            if name == law.problem.expression
            else equation(name, law.problem.expression)
        )
        event = "" if law.problem.event is S.true else f", given {text(law.problem.event)},"
        named = "" if (known := self._named()) is None else f" is {text(known)}"
        yield from terminal.prose(f"The law of {text(subject)}{event}{named}".rstrip(","), 0, style="bold")
        result = Result("", name, law)
        yield from terminal.result(result)
        yield from terminal.lines(self._extras())
        yield from self._numbers(terminal, digits)
        if steps:
            yield from terminal.steps(found.steps, statement_of(result))
        yield Text()
        yield from verdict_line(terminal, found.verdict, found.message)

    def reply(self, steps: bool) -> dict[str, object]:
        """For JSON. Formulas stay symbolic, but a moment that is not finite at the set values is null."""
        found = self.derivation

        def written(moment: Expr, value: float | None) -> str | None:
            return source(moment) if _is_finite(moment) and (found.missing or value is not None) else None

        reply: dict[str, object] = {
            "verdict": found.verdict,
            "message": found.message,
            **law_reply(found.law),
            "named": None if (known := self._named()) is None else source(known),
            "mean": written(found.mean, found.mean_value),
            "variance": written(found.variance, found.variance_value),
            "pdf": [value for _, value in self.pdf],
        }
        if not found.missing:
            reply["values"] = {"mean": found.mean_value, "variance": found.variance_value}
        if self.cdf is not None:
            reply["cdf"] = source(self.cdf)
        if self.moments:
            reply["moments"] = {source(k): source(m) if _is_finite(m) else None for k, m in self.moments}
        return reply | ({"steps": steps_reply(found.steps)} if steps else {})


def answer(
    derivation: Derivation, at: Sequence[str], cdf: bool, orders: Sequence[str], seconds: float
) -> Answer:
    """Work out what was asked for beside the law."""
    points = [read_values({"at": point})["at"] for point in at]
    densities = derivation.numeric().pdf([float(point) for point in points]).tolist() if points else []
    exponents = [read_values({"moment": order})["moment"] for order in orders]
    return Answer(
        derivation,
        list(zip(points, densities, strict=True)),
        derivation.cdf(seconds=seconds) if cdf else None,
        [(order, derivation.moment(order, seconds=seconds)) for order in exponents],
    )
