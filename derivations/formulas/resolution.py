"""Notation whose meaning rests on the declarations: subscripts, bare function names, Pr, O and the like."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

import sympy
from sympy import Basic, Expr, S, Symbol, Tuple
from sympy.core.symbol import Str

from workings.derivations.errors import InputError
from workings.derivations.formulas import shorthands, sorts, terms
from workings.derivations.formulas.context import Context, Definition
from workings.derivations.formulas.declarations import unstated_size
from workings.derivations.formulas.information import Information
from workings.derivations.formulas.latex.algebra import COORDINATES
from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.latex.conversion import relation_of
from workings.derivations.formulas.latex.notation import (
    BOLD,
    COVARIANCES,
    DOT,
    MEANS,
    ORDERS,
    RANKED,
    VARIANCES,
)
from workings.derivations.formulas.terms import Call, Entry, built, leaves, parts_of, real, with_args

_PROBABILITIES = ("Pr", "P", "double P", "Prob")
_INDICATORS = ("double 1", "bold 1", "double I")
_RELATIONS = frozenset("=≠<>≤≥")
_BESSEL = {"J": sympy.besselj, "I": sympy.besseli, "K": sympy.besselk, "Y": sympy.bessely}
_RANDOM = (terms.Mean, terms.Variance, terms.Covariance, terms.Probability)
_IN_COORDINATES = (terms.Gradient, terms.Hessian, terms.Divergence, terms.Curl, terms.Laplacian)


class Resolution:
    """Rewrites formulas into the terms that they mean. `sorts` gains what their use shows."""

    def __init__(self, context: Context, formulas: Iterable[Basic]) -> None:
        self.context, self.sorts = context, dict(context.sorts)
        self.definitions = [fact for fact in context.facts if isinstance(fact, Definition)]
        self.defined = {fact.name.name for fact in self.definitions if isinstance(fact.name, Symbol | Entry)}
        self.parts = [part for formula in formulas for part in parts_of(formula)]
        self.bound = {variable for part in self.parts for variable in terms.bound_by(part)}
        self._done: dict[Basic, Basic] = {}
        self._information = Information(context, self.sorts, self.of)
        self._find_functions()

    def _find_functions(self) -> None:
        """The y of dy/dx is a function, and a p with a bar in its argument is a joint law."""
        for part in self.parts:
            if isinstance(part, sympy.Derivative):
                self._differentiated(part)
            elif isinstance(part, Call) and "|" in part.separators and self._is_unknown(part):
                if (
                    part.head.name in (*MEANS, *VARIANCES)
                    or part.head.name.startswith("script ")
                    or self._information.of(part, list(part.arguments))
                ):
                    continue
                calls = (other for other in self.parts if isinstance(other, Call) and other.head == part.head)
                variables = dict.fromkeys(
                    _numbered(argument) for call in calls for argument in call.arguments
                )
                if all(variable.is_Symbol for variable in variables) and set(part.separators) <= set(",|"):
                    self.sorts[f"{part.head.name}()"] = sorts.Joint(tuple(sorted(variables, key=str)))

    def _is_unknown(self, call: Call) -> bool:
        return f"{call.stem.name}()" not in self.sorts

    def _differentiated(self, slope: Any) -> None:
        body, variable = slope.args[0], slope.args[1][0]
        while isinstance(body, sympy.Derivative):
            body = body.args[0]
        if not body.is_Symbol or body == variable or body.name in self.defined:
            return
        value = sorts.value_sort(self.sorts.get(body.name))
        sort = self.sorts.setdefault(f"{body.name}()", sorts.Function(value))
        general = any(isinstance(fact.name, Call) and fact.name.head == body for fact in self.definitions)
        if isinstance(sort, sorts.Function) and not general and variable not in sort.variables:
            self.sorts[f"{body.name}()"] = replace(sort, variables=(*sort.variables, variable))

    def of(self, formula: Basic) -> Any:
        """The formula in the terms that it means."""
        return terms.mapped(formula, self._meaning, self._done)

    def _meaning(self, node: Any) -> Basic | None:
        if isinstance(node, terms.Unit) and node.name == "°":
            return terms.over(S.Pi, S(180))
        if isinstance(node, terms.Unit):
            raise InputError(f"a claim cannot hold the unit {node.name}")
        if node.is_Symbol:
            return self._symbol(node)
        if isinstance(node, Entry):
            return self._entry(node)
        if isinstance(node, Call):
            return self._call(node)
        if isinstance(node, terms.Element) and node.args[1:] == (real("+"),):
            return shorthands.Rectifier(self.of(node.args[0]))
        return self._operator(node)

    def _operator(self, node: Any) -> Basic | None:
        if isinstance(node, terms.Gradient) and isinstance(node.args[0], terms.Transpose):  # ∇f(x)ᵀ
            return terms.Transpose(self.of(with_args(node, (node.args[0].args[0], node.args[1]))))
        if (columns := self._listed(terms.variable_of(node))) and not isinstance(node, sympy.Integral):
            return (type(node) if isinstance(node, terms.Term) else terms.Gradient)(
                self.of(node.args[0]), columns
            )
        if isinstance(node, terms.Extremum) and (extreme := self._of_sample(node)) is not None:
            return extreme
        if isinstance(node, _IN_COORDINATES) and node.args[1] == real(COORDINATES.text):
            return with_args(node, (body := self.of(node.args[0]), self._coordinates(body)))
        if isinstance(node, sympy.Sum | sympy.Product) and node.args[1][2] == real(UNSTATED.text):
            index, lower, _ = node.args[1]
            return with_args(
                node, (body := self.of(node.args[0]), Tuple(index, lower, self._count(body, index)))
            )
        return self._greatest(node) if isinstance(node, terms.Extremum) and node.args[2] is S.true else None

    def _listed(self, name: Basic | None) -> Expr | None:
        """The coordinates of a vector that is defined as (x, y, z), by which one may differentiate."""
        value = next((fact.value for fact in self.definitions if fact.name == name), S.Zero)
        value = value.args[0] if isinstance(value, terms.Transpose) else value
        cells = (
            [self.of(cell) for row in value.args for cell in row] if isinstance(value, terms.Block) else []
        )
        is_list = cells and len(value.args) in (1, len(cells)) and all(cell.is_Symbol for cell in cells)
        return terms.Block(*map(Tuple, cells)) if is_list else None

    def _greatest(self, node: Any) -> Expr | None:
        """max_i x_i runs over the terms that the sums do."""
        body, index = self.of(node.args[0]), node.args[1]
        if not any(isinstance(p, Entry | terms.Element) and index in p.args[1:] for p in parts_of(body)):
            return None
        within = built(
            sympy.And, built(sympy.Le, S.One, index), built(sympy.Le, index, self._count(body, index))
        )
        return with_args(node, (body, index, within, node.args[3]))

    def _symbol(self, symbol: Symbol) -> Expr:
        name, stem = symbol.name, terms.without_slopes(symbol).name
        function = self.sorts.get(f"{stem}()")
        if isinstance(function, sorts.Function) and function.variables and symbol not in self.bound:
            return Call.of(real(name), *function.variables)
        if name in self.sorts or name in self.defined:
            return real(name)
        if stem != name and (x := self._variable_of(stem, "t" if DOT in name else "xt")):  # y′ with y = sin x
            return reduce(terms.slope, [x] * (len(name) - len(stem)), real(stem))
        if name[0] == "Δ" and isinstance(field := self.of(real(name[1:] or "0")), Call):
            return terms.Laplacian(field, self._coordinates(field))
        return {f"{BOLD}0": S.Zero, f"{BOLD}1": terms.Ones(unstated_size("1", "rows"))}.get(name, real(name))

    def _variable_of(self, name: str, letters: str) -> Basic | None:
        """The first of some letters on which a defined name depends."""
        inside = leaves(self.context.expanded(real(name))) if name in self.defined else frozenset()
        return next((letter for letter in map(real, letters) if letter in inside), None)

    def _entry(self, entry: Entry) -> Expr:
        if entry.args[0].name.endswith(RANKED):
            return self._order_statistic(entry)
        base, indices = entry.args[0].name, [self.of(item) for item in entry.args[1:]]
        family = self.sorts.get(entry.family)
        if (entry.name in self.sorts or entry.name in self.defined) and not isinstance(family, sorts.Family):
            return real(entry.name)
        if family in (None, sorts.Family()) and (special := self._special_entry(base, indices, entry)):
            return special
        if not isinstance(family, sorts.Family):
            return self._symbol(real(entry.name))
        self._whole(indices)
        return with_args(entry, [entry.args[0], *indices])

    def _of_sample(self, node: Any) -> Expr | None:
        """min(X_1, …, X_n) of a whole random sample is its first order statistic."""
        body, index, condition, kind = node.args
        family = self.sorts.get(getattr(body, "family", ""))
        if not (isinstance(family, sorts.Family) and isinstance(family.term, sorts.Random)):
            return None
        ends = [side for test in condition.args for side in test.args if side != index]
        places = {terms.substituted(body.args[1], {index: end}).doit() for end in ends}
        if len(index.name) == 1 or places != {1, family.count} or body.args[1].doit().diff(index) != 1:
            return None
        rank = {"min": S.One, "max": family.count}.get(kind.name)
        return rank and terms.OrderStatistic(built(Entry, body.args[0], rank), family.count)

    def _order_statistic(self, entry: Entry) -> Expr:
        """X_(k) is the k-th smallest of a sample. Any other bracket in a subscript only groups."""
        rank = self.of(terms.times(*entry.args[1:]))
        plain = built(Entry, real(entry.args[0].name.removesuffix(RANKED)), *entry.args[1:])
        family = self.sorts.get(plain.family)
        if not (isinstance(family, sorts.Family) and family.count is not None):
            return self._entry(plain)
        self._whole([rank])
        return terms.OrderStatistic(built(Entry, plain.args[0], rank), family.count)

    def _special_entry(self, base: str, indices: list[Expr], entry: Entry) -> Expr | None:
        function = self.sorts.get(f"{base}()")
        if all(
            index.is_Symbol and self._variable_of(base, index.name[0]) in map(real, "xyzt")
            for index in indices
        ):
            return reduce(terms.slope, indices, real(base))
        if isinstance(function, sorts.Function) and set(indices) <= set(function.variables):  # u_xx
            return reduce(terms.slope, indices, Call.of(real(base), *function.variables))
        if len(indices) == 1 and indices[0].is_Integer and 10 < indices[0] < 100:
            digits = list(map(S, map(int, str(indices[0]))))
        else:
            digits = indices
        if len(entry.indices) == len(indices) and (element := self._element(base, digits)):
            return element
        if base == "δ" and len(digits) == 2:
            self._whole(digits)
            return built(sympy.KroneckerDelta, *digits)
        size = indices[0]
        if base.removeprefix(BOLD) == "I" and len(indices) == 1 and self._is_size(size):
            return terms.Identity(size)
        return {f"{BOLD}0": S.Zero, f"{BOLD}1": terms.Ones(size)}.get(base)

    def _element(self, base: str, indices: list[Expr]) -> Expr | None:
        """A_ij or a_ij of a matrix A, and v_i or v_x of a vector, bold or not."""
        for name in (base, BOLD + base, *[base.upper(), BOLD + base.upper()] * (len(indices) == 2)):
            sort = self.sorts.get(name)
            sort = sort.value if isinstance(sort, sorts.Random) else sort
            if isinstance(sort, sorts.Matrix) and len(indices) == 2 - (sort.columns == 1):
                axes = (
                    dict(zip(map(real, "xyz"), map(S, (1, 2, 3)), strict=True)) if sort.rows in (2, 3) else {}
                )
                self._whole(places := [axes.get(index, index) for index in indices])
                return terms.Element(real(name), *places)
        return None

    def _is_size(self, size: Expr) -> bool:
        matrices = [s for s in map(sorts.value_sort, self.sorts.values()) if isinstance(s, sorts.Matrix)]
        typed = any(isinstance(part, terms.Block | terms.Transpose | terms.NamedLaw) for part in self.parts)
        return size != 0 and (typed or bool(matrices))

    def _whole(self, indices: Iterable[Expr]) -> None:
        for symbol in (symbol for index in indices for symbol in leaves(index) if len(symbol.name) == 1):
            if isinstance(sort := self.sorts.get(symbol.name, sorts.Scalar(low=1)), sorts.Scalar):
                self.sorts[symbol.name] = replace(sort, whole=True)

    def _call(self, call: Call) -> Expr:
        arguments, separators = [self.of(part) for part in call.arguments], call.separators
        if (other := self._no_call(call, arguments)) is not None:
            return other
        head = call.head if call.head.is_Symbol or call.head.family in self.sorts else real(call.head.name)
        if self._is_unknown(call) and (known := _known_call(call.head, separators, arguments)) is not None:
            return known
        if self._is_unknown(call) and (known := self._information.of(call, arguments)) is not None:
            return known
        if not _RELATIONS.isdisjoint(separators):
            raise InputError(f"{call.head.name}(…) holds a relation, and is no probability or expectation")
        return Call.of(head, *arguments, separators=separators)

    def _no_call(self, call: Call, arguments: list[Expr]) -> Expr | None:
        """N(1 - N/K) is a product where N stands alone for N(t). And u_t(x, 0) is a derivative."""
        sort = self.sorts.get(f"{call.head.name}()")
        if call.head.is_Symbol and call.head in call.arguments[0].free_symbols and len(arguments) == 1:
            stands_alone = call.head in leaves(terms.mapped(call.arguments[0], _without_calls))
            return terms.times(self.of(call.head), *arguments) if sort and stands_alone else None
        if sort or not isinstance(slope := self.of(call.head), sympy.Derivative | terms.Laplacian):
            return None
        variables = next(part.arguments for part in parts_of(slope) if isinstance(part, Call))
        if len(variables) != len(arguments):
            return None
        return terms.substituted(
            slope, {x: new for x, new in zip(variables, arguments, strict=True) if x != new}
        )

    def _coordinates(self, field: Expr) -> Expr:
        """The variables of the functions in a field, or else those of x, y and z that it depends on."""
        calls = (part for part in parts_of(field) if isinstance(part, Call))
        stated = next((call.arguments for call in calls if all(x.is_Symbol for x in call.arguments)), ())
        spatial = [x for x in stated if x.name in ("x", "y", "z")]
        stated = tuple(spatial) if len(spatial) > 1 else stated
        usual = [symbol for symbol in map(real, "xyz") if symbol in leaves(self.context.expanded(field))]
        if not (variables := [x for x in stated or usual if x.name != "t"]):
            raise InputError("∇ names no variables: write them as its subscript, or as the field's arguments")
        return variables[0] if len(variables) == 1 else terms.Block(*(Tuple(x) for x in variables))

    def _count(self, body: Expr, index: Basic) -> Expr:
        """The upper limit of a sum that states none."""
        for part in parts_of(body):
            if isinstance(part, terms.Element) and index in part.args[1:]:
                sort = sorts.value_sort(self.sorts.get(getattr(part.args[0], "name", "")))
                if isinstance(sort, sorts.Matrix):
                    return (sort.rows, sort.columns)[part.args.index(index) - 1]
        counts = {sort.count for sort in self.sorts.values() if isinstance(sort, sorts.Family)} - {None}
        counts |= {part.args[1][2] for part in self.parts if isinstance(part, sympy.Sum | sympy.Product)}
        stated = counts - {real(UNSTATED.text)}
        return stated.pop() if len(stated) == 1 else real(UNSTATED.text)

    def find_random(self, statement: Basic) -> None:
        """With no declared variable, what stands only inside expectations is random."""
        means = [part for part in parts_of(statement) if isinstance(part, _RANDOM)]
        if not means or any(isinstance(getattr(s, "term", s), sorts.Random) for s in self.sorts.values()):
            return
        outside = terms.mapped(statement, lambda part: S.Zero if isinstance(part, _RANDOM) else None)
        hidden = _names(self.context.expanded(Tuple(*means))) - _names(self.context.expanded(outside))
        hidden -= {name for name, sort in self.sorts.items() if isinstance(sort, sorts.Scalar)}
        if not (hidden := hidden - {variable.name for variable in self.bound}):
            raise InputError("it does not say what is random: declare a law, as in X ~ Normal(0, 1)")
        for name in hidden:
            sort = self.sorts.get(name)
            random = sorts.Random(sorts.value_sort(sort))
            self.sorts[name] = replace(sort, term=random) if isinstance(sort, sorts.Family) else random


def _numbered(name: Basic) -> Basic:
    """x_1 as a symbol of its own."""
    return real(name.name) if isinstance(name, Entry) and all(i.is_Integer for i in name.args[1:]) else name


def _without_calls(part: Basic) -> Basic | None:
    return S.One if isinstance(part, Call) else None


def _names(formula: Basic) -> set[str]:
    families = {part.family for part in parts_of(formula) if isinstance(part, Entry)}
    plain = terms.mapped(formula, lambda part: S.Zero if isinstance(part, Entry) else None)
    heads = {part.head for part in parts_of(plain) if isinstance(part, Call)}
    return families | {symbol.name for symbol in leaves(plain) - heads}


def _event(separators: str, arguments: list[Expr]) -> Basic:
    """a < X ≤ b, Y = c as a conjunction."""
    pairs = zip(arguments, separators, arguments[1:], strict=False)
    links = [relation_of(left, sign, right) for left, sign, right in pairs if sign in _RELATIONS]
    if not links or not set(separators) <= _RELATIONS | set(",∩∧"):
        raise InputError("an event is made of relations such as X > 0, joined by commas")
    return links[0] if len(links) == 1 else built(sympy.And, *links)


def _known_call(head: Any, separators: str, arguments: list[Expr]) -> Expr | None:
    name = head.args[0].name if head.args else head.name
    before, bar, after = separators.partition("|")
    given = [_event(after, arguments[len(before) + 1 :])] if bar and not _RELATIONS.isdisjoint(after) else []
    if name in (*MEANS, *VARIANCES, *COVARIANCES) and given and not before:
        return (terms.Mean if name in MEANS else terms.Variance)(arguments[0], *given)
    if name in (*MEANS[1:], *VARIANCES) and bar and not given:
        raise InputError("an expectation is taken given an event or a value, as in E[X | Y = y]")
    if not _RELATIONS.isdisjoint(before) and (given or not bar):
        event = _event(before, arguments[: len(before) + 1])
        return (
            terms.Probability(event, *given)
            if name in _PROBABILITIES
            else terms.Indicator(event)
            if name in _INDICATORS
            else None
        )
    if name in ORDERS and not separators:
        return terms.Order(*arguments, *[S.One] * (name == "o"))
    if (
        separators[:1] in (";", "|")
        and set(separators[1:]) <= {","}
        and (name[:7] == "script " or len(name) > 2)
    ):
        return terms.Density(terms.NamedLaw(Str(name), *arguments[1:]), arguments[0])
    if len(head.args) == 2 and name == "Q" and separators == ",":
        return shorthands.MarcumQ(head.args[1], *arguments)
    if len(head.args) == 2 and name in _BESSEL and not separators:
        return built(_BESSEL[name], head.args[1], *arguments)
    return None
