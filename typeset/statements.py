"""What is said about a result, line by line: the same in a terminal, in LaTeX and in the report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from sympy import And, Basic, Contains, Eq, Expr, Function, Le, Lt, Mul, Piecewise, Rel, S, Symbol
from sympy.core.function import AppliedUndef

from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.laws.law import Atom, Law
from workings.derivations.laws.step_names import P, given
from workings.derivations.printing import text
from workings.derivations.printing.boxes import Box, Word, joined, row
from workings.derivations.printing.common_shape import common_factor
from workings.derivations.printing.conditions import chains
from workings.derivations.printing.formulas import Style, sides
from workings.derivations.results import Result, Table
from workings.derivations.steps import Step
from workings.typeset.abbreviations import Where, abbreviated, named_breakpoints, replaced

_SHORTEST_OPENING = 4  # steps; fewer are shown again
GAP = Word(r", \quad ", ",   ", "comma")
_IF = Word(r"\text{if }", "if ")


@dataclass(frozen=True)
class Line:
    """A formula and the conditions under which it holds. One that `continues` a chain has no left side."""

    formula: Basic
    conditions: tuple[Basic, ...] = ()
    reason: str = ""
    continues: bool = False
    is_step: bool = False
    is_given: bool = False  # a premise, a definition or a named law

    def box(self, style: Style, flat: bool = False) -> Box:
        """The layout of the line."""
        box = style.box(self.formula, flat)
        if self.continues:
            box = sides(box)[1]
        if not self.conditions:
            return box
        left, right = sides(box)
        conditions = style.box(gathered(self.conditions), flat=True)
        return row(*left.items, *right.items, GAP, row(_IF, conditions) if self.is_step else conditions)


@dataclass(frozen=True)
class Statement:
    """A result's equations, the names that they use, and what they assume."""

    lines: tuple[Line, ...] = ()
    where: tuple[Basic, ...] = ()
    conditions: tuple[Basic, ...] = ()


def equation(left: Basic | None, right: Basic) -> Basic:
    """`left = right` as it stands, with ≈ before a rounded number; with no left side, the right alone."""
    if left is not None and isinstance(right, Decimal) and exact(left) != right.value:
        return Function("approximately")(left, right)
    return right if left is None else Eq(left, right, evaluate=False)


def in_a_row(formulas: Iterable[Basic], style: Style, flat: bool = False) -> Box:
    """Several formulas side by side, as in a "where" clause."""
    return joined((style.box(formula, flat) for formula in formulas), GAP)


def _implied(symbol: Symbol, stated: Sequence[Basic]) -> Iterator[Basic]:
    """The conditions that a symbol's own flags stand for."""
    is_bounded = any(c.is_Relational and c.rel_op not in ("==", "!=") and c.gts == symbol for c in stated)
    has_sign = symbol.is_nonnegative and not is_bounded
    if symbol.is_integer:
        naturals = S.Naturals if symbol.is_positive else S.Naturals0
        yield Contains(symbol, naturals if has_sign else S.Integers, evaluate=False)
    elif has_sign:
        yield Rel(symbol, 0, ">" if symbol.is_positive else ">=", evaluate=False)


def conditions_of(assumptions: Assumptions, formulas: Iterable[Basic]) -> tuple[Basic, ...]:
    """Those of the assumptions that are about the formulas' symbols."""
    symbols = {symbol for formula in formulas for symbol in formula.free_symbols}
    stated = [condition for condition in assumptions.conditions if condition.free_symbols & symbols]
    declared = [symbol for symbol in assumptions.symbols.values() if symbol in symbols]
    return (*stated, *(condition for symbol in declared for condition in _implied(symbol, stated)))


def _with_naturals(conditions: Sequence[Basic]) -> list[Basic]:
    """The conditions with "n ≥ 1" and "n ∈ ℤ" written as one."""
    merged = list(conditions)
    for whole in [c for c in conditions if isinstance(c, Contains) and c.args[1] is S.Integers]:
        for sign, least, numbers in ((">=", 1, S.Naturals), (">", 0, S.Naturals), (">=", 0, S.Naturals0)):
            bound = Rel(whole.args[0], least, sign, evaluate=False)
            if bound in merged and whole in merged:
                merged.remove(whole)
                merged[merged.index(bound)] = Contains(whole.args[0], numbers, evaluate=False)
    return merged


def gathered(conditions: Sequence[Basic]) -> tuple[Basic, ...]:
    """The conditions with "a > 0, b > 0" written as "a, b > 0"."""
    alike: dict[object, list[Basic]] = {}
    for group in chains(_with_naturals(conditions)):
        first = group[0]
        if len(group) == 1 and first.is_Relational and first.lhs.is_number and first.rhs.is_Symbol:
            group = [first := first.reversed]
        is_simple = len(group) == 1 and isinstance(first, Rel | Contains) and first.args[0].is_Symbol
        is_simple = is_simple and not first.args[1].free_symbols
        known = alike.setdefault((first.func, first.args[1]) if is_simple else first, [])
        known += [condition for condition in group if text(condition) not in map(text, known)]
    return tuple(
        condition
        for key, group in alike.items()
        for condition in (
            [key[0](Function("each")(*(c.args[0] for c in group)), key[1], evaluate=False)]
            if isinstance(key, tuple) and len(group) > 1
            else group
        )
    )


def _between(lower: Expr, variable: Symbol, upper: Expr, ends: str) -> tuple[Basic, ...]:
    """That the variable lies in an interval whose `ends` are brackets such as "(]"."""
    above = (Le if ends[0] == "[" else Lt)(lower, variable, evaluate=False)
    below = (Le if ends[1] == "]" else Lt)(variable, upper, evaluate=False)
    if upper is S.Infinity:
        return () if lower is S.NegativeInfinity else (above.reversed,)
    return (below,) if lower is S.NegativeInfinity else (above, below)


def random_name(law: Law, symbol: Basic | None = None) -> Basic:
    """What the random variable with this law is called."""
    if symbol is not None and not symbol.is_Function:
        return symbol
    return law.name or Symbol(law.variable.name.capitalize())


def _cases(factor: Expr, rows: Iterable[tuple[Basic, Basic]]) -> Expr:
    cases = Piecewise(*rows, evaluate=False)
    return cases if factor == 1 else Mul(factor, cases, evaluate=False)


def _density_line(law: Law, left: Basic, factor: Expr, formulas: list[Basic], names: Where) -> Line:
    named = {end: name for name, end in names}
    pieces, brackets = law.stretches, "()" if len(law.pieces) == 1 else "(]"
    spans = [
        _between(named.get(p.lower, p.lower), law.variable, named.get(p.upper, p.upper), brackets)
        for p in pieces
    ]
    if len(spans) == 1:
        return Line(equation(left, formulas[0]), spans[0])
    rows = [(formula, And(*span)) for formula, span in zip(formulas, spans, strict=True)]
    has_gaps = any(a.upper != b.lower for a, b in pairwise(pieces))
    if has_gaps or pieces[0].lower.is_finite is not False or pieces[-1].upper.is_finite is not False:
        rows.append((S.Zero, S.true))
    return Line(equation(left, _cases(factor, rows)))


def _mass_line(atom: Atom, random: Basic, mass: Basic, density: Basic) -> Line:
    """A point mass, given whatever the density is given."""
    family: tuple[Basic, ...] = ()
    if atom.index is not None:
        whole = Contains(atom.index, S.Integers, evaluate=False)
        family = (*_between(atom.lower, atom.index, atom.upper, "[]"), whole)
    event, argument = equation(random, atom.at), density.args[0]
    event = given(event, *argument.args[1:]) if argument.func == given else event
    return Line(equation(P(event), mass), family)


def _law_lines(law: Law, symbol: Basic | None, where: Where | None) -> tuple[list[Line], Where]:
    """The density, the point masses, and the names in them: none if `where` is None."""
    x, random, count = law.variable, random_name(law, symbol), len(law.stretches)
    ends = [end for piece in law.stretches for end in (piece.lower, piece.upper)]
    factor, shapes = common_factor([piece.formula for piece in law.stretches], x)
    formulas = shapes + [atom.mass for atom in law.atoms]
    breakpoints: Where = []
    short, parts = formulas, breakpoints
    if where is not None:
        breakpoints = named_breakpoints(ends, where, formulas)
        others = [pair for pair in where if pair not in breakpoints]
        short, parts = abbreviated(formulas, others, [x, factor, *ends])
    density = Function(f"f_{random}" if random.is_Symbol else "f")(x)
    density = symbol if symbol is not None and symbol.is_Function and symbol.args else density
    lines = [_density_line(law, density, factor, short[:count], breakpoints)] if count else []
    lines += [
        _mass_line(atom, random, mass, density) for atom, mass in zip(law.atoms, short[count:], strict=True)
    ]
    return lines, breakpoints + parts


def _shaped(formula: Basic, symbol: Basic | None) -> Basic:
    """A function that is given by cases, with their common factor before the brace."""
    if not isinstance(formula, Piecewise) or not isinstance(symbol, AppliedUndef) or len(symbol.args) != 1:
        return formula
    values, conditions = zip(*formula.args, strict=True)
    factor, shapes = common_factor(values, symbol.args[0])
    return formula if factor == 1 else _cases(factor, zip(shapes, conditions, strict=True))


def statement_of(result: Result, provisos: tuple[Basic, ...] = ()) -> Statement:
    """How a result is stated, with `provisos` in the display itself. A table has only conditions."""
    formula, where = result.formula, list(result.where)
    if isinstance(formula, Table):
        cells = [cell for cells in formula.rows for cell in cells if isinstance(cell, Basic)]
        return Statement((), (), conditions_of(result.assumptions, cells))
    assumptions = result.assumptions
    if isinstance(formula, Law):
        lines, used = _law_lines(formula, result.symbol, where)
        assumptions = (assumptions if assumptions.symbols else formula.assumptions).also(
            *formula.assumptions.conditions
        )
    else:
        beside = [] if result.symbol is None else [result.symbol]
        formula = _shaped(formula, result.symbol)
        is_chain = isinstance(formula, And)  # whose steps a name would hide
        (short,), used = ([formula], []) if is_chain else abbreviated([formula], where, beside)
        lines = [Line(equation(result.symbol, short), provisos)]
    lines += [Line(equation(*sides)) for sides in result.beside]
    clause = tuple(equation(name, part) for name, part in used)
    shown = [*clause, *(part for line in lines for part in (line.formula, *line.conditions))]
    return Statement(tuple(lines), clause, conditions_of(assumptions, shown))


def whole_line(result: Result) -> Line:
    """A result's first equation, with no part of it pulled out."""
    if isinstance(result.formula, Law):
        return _law_lines(result.formula, result.symbol, None)[0][0]
    return Line(equation(result.symbol, _shaped(result.formula, result.symbol)))


def step_formula(step: Step) -> Basic:
    """A step as one relation."""
    if step.relation == "~":
        return Function("distributed")(step.lhs, step.rhs)
    if step.relation == "=":
        return equation(step.lhs, step.rhs)
    return Rel(step.lhs, step.rhs, step.relation, evaluate=False)


def runs_on(reason: str) -> bool:
    """Whether a reason carries on the sentence before it."""
    return reason.partition(" ")[0].rstrip(",") in ("and", "so", "with", "which", "whose", "where")


def _sentence(step: Step) -> str:
    """The reason, with a capital unless it opens with a symbol or carries on a sentence."""
    first = step.reason.partition(" ")[0]
    is_word = len(first) > 1 and first.isalpha() and first.isascii() and first.islower()
    is_symbol = first in map(str, step.lhs.free_symbols | step.rhs.free_symbols)
    return (
        step.reason[0].upper() + step.reason[1:]
        if is_word and not (is_symbol or runs_on(first))
        else step.reason
    )


def steps_of(result: Result) -> tuple[Step, ...]:
    """A result's steps, or those of its law, each once."""
    own = result.steps or (result.formula.steps if isinstance(result.formula, Law) else ())
    return tuple(dict.fromkeys(own))


def _continues(before: Step, step: Step) -> bool:
    if "~" in (before.relation, step.relation) or step.role == "premise":
        return False
    is_restated = step.lhs == before.lhs and step.relation == before.relation == "="
    is_restated = is_restated and step.conditions == before.conditions and step.role != "definition"
    return is_restated or (step.lhs == before.rhs and step.role != "definition")


def step_lines(steps: Sequence[Step], statement: Statement) -> list[Line]:
    """Steps as lines that use the statement's names, and repeat neither its conditions nor a reason."""

    def named(formula: Basic) -> Basic:
        for name, part in (definition.args for definition in statement.where):
            formula = replaced(formula, part, name)
        return formula

    lines, opening, said = [], None, list(statement.conditions)
    for before, step in zip((None, *steps), steps, strict=False):
        conditions = tuple(named(c) for c in step.conditions if c not in said and c is not S.true)
        if step.role == "premise" and not step.conditions:  # it need not be said again as a condition
            said.append(step_formula(step))
        is_given = step.role in ("premise", "definition") or step.relation == "~"
        line = Line(step_formula(step), conditions, _sentence(step), is_step=True, is_given=is_given)
        if before is not None and _continues(before, step):
            line = replace(
                line, continues=True, conditions=() if step.conditions == before.conditions else conditions
            )
            is_repeated = step.reason in (before.reason, "Hence")
        else:
            is_repeated, opening = step.reason == opening, step.reason
        lines.append(replace(line, reason="") if is_repeated else line)
    return lines


def new_steps(steps: Sequence[Step], earlier: Mapping[str, Sequence[Step]]) -> tuple[list[Step], list[str]]:
    """The steps that are left to show, and the earlier results whose whole or opening they build on."""

    def shared(other: Sequence[Step]) -> set[Step]:
        if set(other) <= set(steps):
            return set(other)
        opening = [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(steps, other, strict=False))]
        return set(opening if len(opening) >= _SHORTEST_OPENING else ())

    covers, left, used = {name: shared(other) for name, other in earlier.items()}, set(steps), set()
    while best := max(
        (n for n in covers if covers[n] & left), key=lambda n: len(covers[n] & left), default=None
    ):
        left -= covers[best]
        used.add(best)
    return [step for step in steps if step in left], [name for name in earlier if name in used]
