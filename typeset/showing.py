"""What `workings show` prints: results by name, with their values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text
from sympy import Expr, Symbol

from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.printing import significant, source
from workings.derivations.printing.digits import numeral_text
from workings.derivations.results import Result
from workings.derivations.studies import STUDIES, not_found, selected
from workings.typeset.replies import result_reply, steps_reply
from workings.typeset.statements import statement_of, steps_of
from workings.typeset.terminal import Terminal
from workings.typeset.values import at_point, constant, described, point_of, require_known, with_fixed

_SECONDS = 20  # for putting the user's values into one formula


@dataclass(frozen=True)
class Shown:
    """A result, and at a `point` either its value or the formula that is left."""

    name: str
    result: Result
    point: Mapping[Symbol, Expr]
    value: str | None = None
    precise: float | None = None
    rest: Result | None = None

    def lines(self, steps: bool, spaced: bool) -> Iterator[Text]:
        """For a terminal, after a blank line if `spaced`."""
        terminal = Terminal()
        yield from [Text()] * spaced
        yield from terminal.heading(self.name, self.result.title)
        yield from terminal.result(self.result)
        if self.point and (self.value or self.rest):
            yield from terminal.fact("at", described(self.point))
        if self.value and self.value != source(self.result.formula):
            yield from terminal.fact("value", numeral_text(self.value))
        if self.rest:
            yield from terminal.result(self.rest)
        if steps:
            yield from terminal.steps(steps_of(self.result), statement_of(self.result))

    def reply(self, steps: bool) -> dict[str, object]:
        """For JSON. The formula stays symbolic."""
        reply = result_reply(self.name, self.result)
        reply |= {"values": {s.name: source(value) for s, value in self.point.items()}, "value": self.precise}
        return reply | ({"steps": steps_reply(steps_of(self.result))} if steps else {})


def _results(target: str) -> dict[str, Result]:
    if named := selected("derivations", "RESULTS", target):
        return {name: catalog[name] for name, catalog in named.items()}
    if (path := Path(target)).suffix.lower() != ".py" or not path.is_file():
        if selected("verify", "CLAIMS", target):
            raise InputError(f"{target} is a claim, not a result: run `workings check {target}`")
        raise not_found(target, "result", ("derivations", "RESULTS"))
    from workings.verify.result_claims import results_in
    from workings.verify.targets import run_file

    if not (found := results_in(run_file(path))):
        raise InputError(f"{path} has no result at its top level")
    return {name: result for name, (result, _) in found.items()}


def _evaluated(
    name: str, whole: Result, digits: int, values: Mapping[str, Expr], fixed: Mapping[str, Expr]
) -> Shown:
    try:
        result = with_fixed(whole, fixed)
        point = point_of(result, values)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if (value := constant(result.formula, point)) is not None:
        return Shown(name, result, point, significant(value, digits), float(significant(value, 17)))
    is_set = any(symbol.name in values for symbol in point)
    return Shown(name, result, point, rest=at_point(result, point, digits) if is_set else None)


def shown(
    targets: Sequence[str], settings: Iterable[str], digits: int, fixings: Iterable[str] = ()
) -> list[Shown]:
    """The results with these names or prefixes, or of every study, at their own values and `settings`.

    `fixings` are put into the formulas themselves.
    """
    values, fixed = read_values(settings), read_values(fixings)
    results = {name: result for target in targets or STUDIES for name, result in _results(target).items()}
    if not values and not fixed:
        return [_evaluated(name, result, digits, {}, {}) for name, result in results.items()]
    require_known([*values, *fixed], results.values())
    if both := values.keys() & fixed.keys():
        raise InputError(f"{min(both)} is both set and fixed: give it once")
    from workings.numeric.worker import run

    return [run(_evaluated, *named, digits, values, fixed, seconds=_SECONDS) for named in results.items()]
