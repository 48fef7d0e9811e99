"""What an author says of the names in a claim, in any syntax, gathered into a context."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.errors import InputError
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Condition, Context, Definition, Fact, Tendency
from workings.derivations.formulas.sorts import Property
from workings.derivations.formulas.terms import Call, Entry, Link, leaves, parts_of, real


@dataclass(frozen=True)
class Declared:
    """That a symbol, an entry or a function has a sort."""

    name: Any
    sort: sorts.Sort
    origin: str = ""


# A relation is a `Condition` here, whatever it turns out to say.
Declaration = Declared | Condition | Tendency

_BINDERS = (sympy.Sum, sympy.Product, terms.Extremum)
_IDENTITY = real("I")
_FRESH = "the size of"


def unstated_size(name: str, side: str) -> Expr:
    """A size that no declaration gives, and that the use of the matrix may settle."""
    return real(f"{_FRESH} {name} {side}")


def is_unstated(size: Basic) -> bool:
    """Whether a size came from `unstated_size`."""
    return bool(size.is_Symbol and size.name.startswith(_FRESH))


def context_of(declarations: Iterable[Declaration], formulas: Iterable[Basic]) -> Context:
    """The sorts and facts that the declarations give, for use in these formulas."""
    declarations = list(declarations)
    relations = [found for found in declarations if isinstance(found, Condition)]
    gathered = _Gathered([*formulas, *(relation.statement for relation in relations)])
    for found in declarations:
        if isinstance(found, Declared):
            gathered.declare(found.name, found.sort)
    for relation in relations:
        gathered.learn(relation)
    tendencies = (found for found in declarations if isinstance(found, Tendency))
    return Context(gathered.sorts, (*gathered.facts, *tendencies))


def constrained(context: Context, conditions: Iterable[Basic], whole: Iterable[Basic]) -> Context:
    """The context with further conditions, and with some names known to be whole."""
    gathered = _Gathered([])
    gathered.sorts, gathered.facts = dict(context.sorts), list(context.facts)
    for name in whole:
        gathered.declare(name, sorts.Scalar(whole=True))
    for condition in conditions:
        gathered.learn(Condition(condition, "a law"))
    return Context(gathered.sorts, tuple(gathered.facts))


def _families(formulas: list[Basic]) -> Iterator[str]:
    """The letters whose subscripts are summed over."""
    for node in (node for formula in formulas for node in parts_of(formula) if isinstance(node, _BINDERS)):
        indices = set(terms.bound_by(node))
        for part in parts_of(node.args[0]):
            if isinstance(part, Entry) and any(indices & leaves(index) for index in part.args[1:]):
                yield part.family


class _Gathered:
    def __init__(self, formulas: list[Basic]) -> None:
        self.sorts: dict[str, sorts.Sort] = dict.fromkeys(_families(formulas), sorts.Family())
        self.facts: list[Fact] = []

    def key(self, name: Any) -> str:
        """The name under which the sort of a symbol, an entry or a function is kept."""
        if isinstance(name, Call):
            return f"{name.stem.name}()"
        if name.is_Symbol and f"{name.name}()" in self.sorts:
            return f"{name.name}()"
        return name.family if isinstance(name, Entry) and name.family in self.sorts else name.name

    def declare(self, name: Any, sort: sorts.Sort) -> None:
        if isinstance(sort, sorts.Family):
            self.sorts[name.family] = sort
        elif isinstance(sort, sorts.Function):
            self.sorts[self.key(name) if isinstance(name, Call) else f"{name.name}()"] = sort
        elif isinstance(sort, sorts.Random):
            self._draw(name, sort)
        elif isinstance(sort, sorts.Scalar | sorts.Matrix):
            if isinstance(name, Call) and all(part.is_Symbol for part in name.arguments):
                self.sorts.setdefault(self.key(name), sorts.Function(variables=name.arguments))
            self.change(name, lambda old: _merged(old, sort))

    def _draw(self, name: Any, sort: sorts.Random) -> None:
        if isinstance(name, terms.Block):  # (X, Y) ∼ …, whose parts are the entries of one vector
            parts = [cell for row in name.args for cell in row]
            if not all(isinstance(part, sympy.Symbol | Entry) for part in parts):
                raise InputError("only names can be given a joint law")
            name = real(f"({', '.join(part.name for part in parts)})")
            self.sorts[name.name] = sorts.Matrix(S(len(parts)))
            self.facts += [Definition(part, terms.Element(name, i)) for i, part in enumerate(parts, 1)]
        if not isinstance(name, sympy.Symbol | Entry):
            raise InputError("only a name can be given a law")
        known = self.sorts.get(self.key(name))
        if getattr(getattr(known, "term", known), "law", None) not in (None, sort.law):
            raise InputError(f"{self.key(name).rstrip('_')} is given two laws")
        if isinstance(known, sorts.Family) and known.count is None:
            sort = replace(sort, indices=tuple(index for index in name.indices if index.is_Symbol))
        self._set(name, replace(sort, value=sorts.value_sort(known)))

    def _set(self, name: Any, sort: Any) -> None:
        known = self.sorts.get(key := self.key(name))
        self.sorts[key] = replace(known, term=sort) if isinstance(known, sorts.Family) else sort

    def change(self, name: Any, how: Any) -> None:
        """Give the values of a name another sort, whether it is a plain one, a family or a function."""

        key = self.key(name)
        sort = self.sorts.get(key, sorts.Function() if key.endswith("()") else sorts.REAL)
        self.sorts[key] = sorts.with_value(sort, how(sorts.value_sort(sort)))

    def learn(self, relation: Condition) -> None:
        """A relation gives a property, a definition or a range, and else stays a condition."""
        statement: Any = relation.statement
        if found := _property(statement):
            self.change(found[0], lambda old: _with_property(old, found[0], found[1]))
        elif statement.is_Equality and self._equation(statement.lhs, statement.rhs, relation.origin):
            return
        elif not self._bounds(statement):
            self.facts.append(relation)

    def _equation(self, left: Any, right: Any, origin: str) -> bool:
        if left.is_Pow and left.exp == 2 and left.base.is_Symbol and right is S.NegativeOne:
            self.facts.append(Definition(left.base, S.ImaginaryUnit, origin))
        elif isinstance(left, Entry) and right.args == (left.args[0], *left.args[:0:-1]) != left.args:
            family = self.sorts.setdefault(left.family, sorts.Family())
            self.sorts[left.family] = replace(family, symmetric=True)  # type: ignore[arg-type]
        elif right is S.One and (call := _normalised(left)):
            self.sorts[self.key(call)] = sorts.Joint(call.arguments)
        else:
            return self._define(left, right, origin)
        return True

    def _define(self, name: Any, value: Expr, origin: str) -> bool:
        if name.is_Pow and name.exp == 2 and name.base.is_Symbol and self._is_new(name.base, value):
            if isinstance(self.sorts.get(name.base.name), sorts.Matrix):
                return False
            self.facts += [
                Definition(name, value, origin),
                Definition(name.base, terms.raised(value, S.Half), origin),
            ]
            return True
        if not (isinstance(name, sympy.Symbol | Entry | Call) and self._is_new(name, value)):
            return False
        given = name.arguments if isinstance(name, Call) else name.args[1:]
        general = bool(given) and len(set(given)) == len(given) and all(part.is_Symbol for part in given)
        if isinstance(name, Call):
            if not general or name.order or not (value.free_symbols & set(given)):
                return False  # such as v(0) = 0, which says something of v at one point
            known = self.sorts.get(self.key(name))
            self.declare(
                name,
                replace(known if isinstance(known, sorts.Function) else sorts.Function(), variables=given),
            )
        elif general := general and set(given) <= value.free_symbols:
            self.sorts.setdefault(name.family, sorts.Family())
        self.facts.append(Definition(name, value, origin, general))
        return True

    def _is_new(self, name: Any, value: Expr) -> bool:
        """Whether a name has no value yet, is not random, and its new value does not lead back to it."""
        known = Context({}, tuple(self.facts))
        if known.expanded(name) != name or isinstance(self.sorts.get(self.key(name)), sorts.Random):
            return False
        parts = (part for part in parts_of(known.expanded(value)) if type(part) is type(name))
        if isinstance(name, Entry) and not set(name.args[1:]).isdisjoint(value.free_symbols):
            return all(part.family != name.family for part in parts)
        return all(self.key(part) != self.key(name) for part in parts)

    def _bounds(self, statement: Any) -> bool:
        """Narrow a range by a number. True if that is all that the relation says."""
        if not (statement.is_Relational and statement.rel_op[0] in "<>"):
            return False
        for name, end, side in (
            (statement.gts, statement.lts, "low"),
            (statement.lts, statement.gts, "high"),
        ):
            if isinstance(name, sympy.Symbol | Entry | Call) and end.is_number and math.isfinite(end):
                bound = sorts.Scalar(**{side: float(end)})  # type: ignore[arg-type]
                if isinstance(name, Call) and not all(part.is_Symbol for part in name.arguments):
                    return False
                self.change(name, lambda old, bound=bound: _merged(old, bound))
                return self.key(name).endswith(("_", "()"))
        return False


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, sorts.Matrix):
        return (
            replace(new, properties=old.properties | new.properties) if isinstance(new, sorts.Matrix) else old
        )
    if isinstance(new, sorts.Matrix):
        return new
    return replace(old.narrowed(new), complex=old.complex or new.complex)


def _with_property(sort: Any, name: Any, quality: Property) -> sorts.Matrix:
    if not isinstance(sort, sorts.Matrix):
        size = unstated_size(name.name, "rows")
        sort = sorts.Matrix(size, size, complex=quality is Property.HERMITIAN)
    if sort.columns == 1 and quality is not Property.ORTHOGONAL:
        raise InputError(f"{name.name} is a vector, so it cannot be {quality}")
    return replace(sort, properties=sort.properties | {quality})


def _is_identity(formula: Any) -> bool:
    letter = formula.args[0] if isinstance(formula, Entry) else formula
    return isinstance(formula, terms.Identity) or getattr(letter, "name", "") in ("I", "bold I")


def _property(statement: Any) -> tuple[Any, Property] | None:
    """A matrix, and the property that a relation such as AᵀA = I or P ≻ 0 gives it."""
    if isinstance(statement, Link):
        name, zero, _ = statement.args
        if isinstance(name, sympy.Symbol | Entry) and getattr(zero, "name", str(zero)) in ("0", "bold 0"):
            return name, Property.DEFINITE if statement.sign == "≻" else Property.SEMIDEFINITE
    if not statement.is_Equality:
        return None
    for one, other in (statement.args, statement.args[::-1]):
        for name in (part for part in parts_of(one) if isinstance(part, sympy.Symbol | Entry)):
            if quality := _patterns(name).get((one, _IDENTITY if _is_identity(other) else other)):
                return name, quality
    return None


def _patterns(name: Expr) -> dict[tuple[Expr, Expr], Property]:
    turned, adjoint = terms.Transpose(name), terms.Adjoint(name)
    return {
        (turned, name): Property.SYMMETRIC,
        (adjoint, name): Property.HERMITIAN,
        (turned, terms.negated(name)): Property.SKEW,
        (name, terms.negated(turned)): Property.SKEW,
        (turned, terms.raised(name, -1)): Property.ORTHOGONAL,
        (adjoint, terms.raised(name, -1)): Property.ORTHOGONAL,
        (terms.times(turned, name), _IDENTITY): Property.ORTHOGONAL,
        (terms.times(adjoint, name), _IDENTITY): Property.ORTHOGONAL,
    }


def _normalised(total: Any) -> Call | None:
    """The p(x, y) that a formula sums or integrates over all its variables."""
    variables = set()
    while isinstance(total, sympy.Sum | sympy.Integral):
        variables |= {span[0] for span in total.args[1:]}
        total = total.args[0]
    return total if isinstance(total, Call) and variables == set(total.arguments) else None
