"""A case in which a statement fails, as a witness that a reader can check by hand."""

from contextlib import suppress
from itertools import groupby
from typing import Any

from flint import acb, ctx, fmpq
from sympy import Basic, Float, I, ImmutableMatrix, Rational, Tuple

from workings.derivations.formulas import balls, sorts, terms
from workings.derivations.formulas.balls import Undefined, Unknown, Value
from workings.derivations.formulas.context import Definition
from workings.derivations.matrices import grids
from workings.derivations.printing import text
from workings.numeric.evaluation.balls.evaluator import BITS
from workings.verify.verdict import Witness
from workings.verify.witness.instances import stem
from workings.verify.witness.specimens import CELLS, IN_OUTCOME
from workings.verify.witness.trying import Example, compared, relation_in


def witness_of(statement: Basic, case: Example) -> Witness:
    """The sizes, the matrices whole, the terms and functions that were used, and both sides."""
    case = case._replace(point=case.point.changed({}))
    sides = compared(statement, case)
    assert sides is not None
    specimen, asked = case.specimen, sorted(case.point.asked)
    sizes = (fact for fact in specimen.context.facts if isinstance(fact, Definition) and not fact.origin)
    point = {fact.name.name: fact.value for fact in sizes if fact.value.is_Integer and fact.name != CELLS}
    with ctx.workprec(BITS):
        for name, keys in groupby(asked, lambda key: stem(key[0])):
            point |= _shown(name, list(keys), case)
    for name, sample in specimen.functions.items():
        point |= function_shown(name, sample)
    shape = grids.each(terms.plus, *map(specimen.of, statement.args[:2]))
    if len(relation_in(specimen, statement)[1]) == 1:
        return Witness(point, balls.shown(sides.left[0]), balls.shown(sides.right[0]))
    left, right = (text(_whole(shape, list(map(_number, side)))) for side in (sides.left, sides.right))
    return Witness(point, left, right)


def function_shown(name: str, sample: grids.Written) -> dict[str, Basic]:
    """A sample function, by its name and its variables."""
    entries = grids.entries(sample)
    variables = {s for entry in entries for s in terms.leaves(entry) if s.name[1:].isdecimal()}
    head, arguments = terms.real(name.rstrip(",;|")), sorted(variables, key=text)
    return {
        text(terms.Call.of(head, *arguments, separators="," * (len(arguments) - 1))): _whole(sample, entries)
    }


def _shown(name: str, keys: list[Any], case: Example) -> dict[str, Basic]:
    sort, values = case.specimen.context.sorts.get(name), case.point.values_
    if isinstance(sort, sorts.Matrix):
        with suppress(Undefined, Unknown):
            written = case.specimen.of(terms.MatrixName(name))
            return {
                name: _whole(written, [_number(case.point.value(entry)) for entry in grids.entries(written)])
            }
    if isinstance(sort, sorts.Joint):
        total = sum((values[key] for key in keys), fmpq(0))
        cells = ((", ".join(map(str, key[1])), values[key] / total) for key in keys)
        return {f"{name[:-2]}({place})": _number(share) for place, share in cells}
    found: dict[str, Any] = {}
    for full, indices in keys:
        label, number = full.replace(IN_OUTCOME, ""), _number(values[full, indices])
        if IN_OUTCOME in full:
            label = f"{label} (equally likely values)"
            found[label] = Tuple(*found.get(label, ()), number)
        else:
            letter, _, entry = label.partition("[")
            label = (
                terms.subscripted(letter.removesuffix("_"), list(map(str, indices))) if indices else letter
            )
            found[f"{label}[{entry}" if entry else label] = number
    return found


def _whole(like: grids.Written, entries: list[Any]) -> Basic:
    if not isinstance(like, grids.Grid):
        return entries[0]
    if not any(map(terms.leaves, entries)):
        return ImmutableMatrix(*grids.shape(like), entries)
    width = grids.shape(like)[1]
    return terms.Block(*(Tuple(*entries[i : i + width]) for i in range(0, len(entries), width)))


def _number(value: Value) -> Basic:
    """A short fraction as it is, and any other value to five digits."""
    if isinstance(value, acb):
        return _number(balls.settled(value.real)) + I * _number(balls.settled(value.imag))
    if isinstance(value, fmpq) and value.height_bits() < 20:
        return Rational(int(value.p), int(value.q))
    if (ball := balls.ball(value)).rad() < 1e-20 and (whole := ball.unique_fmpz()) is not None:
        return Rational(int(whole))
    return Rational(0) if ball.contains(0) else Float(f"{float(value):.5g}")
