"""Statements as z3 formulas. A function that z3 lacks becomes an unknown with some true laws."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import add, eq, ge, gt, le, lt, mul, ne
from typing import Any

import z3
from flint import arb, fmpq
from sympy import Basic, Expr, I, Rational, S, Symbol, floor

from workings.derivations.formulas.balls import rational
from workings.derivations.formulas.relations import at_least, at_most, equal
from workings.derivations.formulas.work import spend
from workings.numeric.evaluation.balls.evaluator import enclosure
from workings.verify.algebra import axioms
from workings.verify.algebra.basic_functions import elementary

_RELATIONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_CONNECTIVES = {"And": z3.And, "Or": z3.Or, "Not": z3.Not, "Implies": z3.Implies}
_FLAGS = {"positive": gt, "negative": lt, "nonnegative": ge, "nonpositive": le, "nonzero": ne}
_HIGHEST_POWER = 64
# z3's own count of work ends a search. Its clock is for the few loops that it does not count.
_GUARD_MILLISECONDS = 20_000


class Untranslatable(Exception):
    """The formula is not about finite real numbers."""


@dataclass(frozen=True)
class Answer:
    """Whether the conditions are impossible. If not, `point` may meet them: it has to be checked."""

    impossible: bool
    point: dict[Symbol, Expr] | None = None


class Z3Solver:
    """One claim's use of z3. It has a context of its own, so that no answer depends on earlier claims."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._count = 0  # z3's own measure of its work in this context
        self._translations: dict[tuple[bool, bool], Translation] = {}

    def solve(self, conditions: Iterable[Basic], effort: int, *, rich: bool, relaxed: bool = False) -> Answer:
        """Look for a point that meets the conditions. `relaxed` lets integers be real, which is decidable."""
        key = rich, relaxed
        translation = self._translations.get(key) or Translation(self._context, rich, relaxed)
        self._translations[key] = translation
        conditions = list(conditions)
        try:
            formulas, parts = translation.with_laws(conditions)
        except Untranslatable:
            return Answer(False)
        discrete = not relaxed and any(z3.is_int(translation.terms[part]) for part in parts)
        solver = (
            z3.SimpleSolver(self._context) if discrete else z3.Tactic("qfnra-nlsat", self._context).solver()
        )
        solver.set(rlimit=effort, timeout=_GUARD_MILLISECONDS, ctrl_c=False)
        solver.add(formulas)
        outcome = solver.check()
        before, self._count = self._count, solver.statistics().get_key_value("rlimit count")
        spend(2000 + 400 * len(formulas) + (self._count - before) / 4)
        if outcome != z3.sat:
            return Answer(outcome == z3.unsat)
        model, point = solver.model(), {}
        for symbol in (part for part in parts if part.is_Symbol):
            value = model.eval(translation.terms[symbol], model_completion=True)
            point[symbol] = Rational(
                str((value.approx(30) if z3.is_algebraic_value(value) else value).as_string())
            )
        return Answer(False, point)


class Translation:
    """Each law is guarded by the domain of its function, so that no point is ruled out by accident."""

    def __init__(self, context: Any, rich: bool, relaxed: bool) -> None:
        self.context, self.rich, self.relaxed = context, rich, relaxed
        self.terms: dict[Basic, Any] = {}
        self._laws: dict[Basic, list[Any]] = {}  # for each unknown
        self._uses: dict[Basic, dict[Basic, None]] = {}  # the unknowns that each term rests on
        self._open: list[dict[Basic, None]] = [{}]

    def with_laws(self, conditions: list[Basic]) -> tuple[list[Any], list[Basic]]:
        """The conditions and the laws of the unknowns in them, and those unknowns."""
        self._open = [{}]
        formulas = [self.term(condition) for condition in conditions]
        formulas += [self.term(law) for law in axioms.between(list(self._open[0]))]
        parts = list(self._open[0])
        return formulas + [law for part in parts for law in self._laws[part]], parts

    def term(self, node: Any) -> Any:
        """The z3 term or formula."""
        if node not in self.terms:
            self._open.append({})
            try:
                self.terms[node] = self._translate(node)
            except Untranslatable:
                self.terms.pop(node, None)
                raise
            finally:
                self._uses[node] = self._open.pop()
        self._open[-1] |= self._uses.get(node, {})
        return self.terms[node]

    def real(self, node: Expr) -> Any:
        """The term as a real, since z3 would otherwise round a quotient of integers."""
        term = self.term(node)
        return z3.ToReal(term) if z3.is_int(term) else term

    def _unknown(self, node: Basic, integer: bool | None = False) -> Any:
        make = z3.Int if integer and not self.relaxed else z3.Real
        self.terms[node] = make(f"v{len(self._laws)}_{len(self.terms)}", self.context)
        self._laws[node] = []
        self._open[-1][node] = None
        return self.terms[node]

    def _translate(self, node: Any) -> Any:
        kind = type(node).__name__
        if node.is_Rational:
            whole = node.is_Integer and not self.relaxed
            return z3.IntVal(node.p, self.context) if whole else z3.RealVal(str(node), self.context)
        if node in (S.true, S.false):
            return z3.BoolVal(bool(node), self.context)
        if node.is_Relational:
            return self._relation(node)
        if kind in _CONNECTIVES:
            return _CONNECTIVES[kind](*map(self.term, node.args))
        if not isinstance(node, Expr) or node in (I, S.NaN) or (node.is_Atom and node.is_infinite):
            raise Untranslatable
        if node.is_Symbol:
            term = self._unknown(node, node.is_integer)
            self._laws[node] = [
                holds(term, 0) for flag, holds in _FLAGS.items() if getattr(node, f"is_{flag}")
            ]
            return term
        return self._compound(node, kind)

    def _compound(self, node: Any, kind: str) -> Any:
        if node.is_Add or node.is_Mul:
            return reduce(add if node.is_Add else mul, map(self.term, node.args))
        if node.is_Pow and node.exp.is_Integer and 0 < abs(node.exp) <= _HIGHEST_POWER:
            if node.exp > 0:
                return reduce(mul, [self.term(node.base)] * node.exp.p)
            return 1 / reduce(mul, [self.real(node.base)] * -node.exp.p)
        if kind in ("Abs", "Min", "Max", "sign", "Piecewise"):
            return self._by_cases(kind, node.args)
        if (plainer := elementary(node)) is not None:
            return self.term(plainer)
        if node.has(I):
            raise Untranslatable
        term = self._unknown(node, kind == "floor")
        self._laws[node] = [self.term(law) for law in (*axioms.of(node, self.rich), *_bounds(node))]
        return term

    def _relation(self, node: Any) -> Any:
        left, right = map(self.term, node.args)
        if self.relaxed and node.rel_op in ("<", ">", "!=") and (node.lhs - node.rhs).is_integer:
            less, more = left + 1 <= right, left >= right + 1
            return {"<": less, ">": more, "!=": z3.Or(less, more)}[node.rel_op]
        return _RELATIONS[node.rel_op](left, right)

    def _by_cases(self, kind: str, arguments: Any) -> Any:
        if kind == "Piecewise":
            rest = z3.FreshConst(z3.RealSort(self.context))
            for branch, case in reversed(arguments):
                value = z3.FreshConst(rest.sort()) if branch is S.NaN else self.term(branch)
                rest = value if case is S.true else z3.If(self.term(case), value, rest)
            return rest
        x, *others = map(self.term, arguments)
        if kind == "Abs":
            return z3.If(x >= 0, x, -x)
        if kind == "sign":
            return z3.If(x > 0, self.term(S.One), z3.If(x < 0, self.term(S.NegativeOne), self.term(S.Zero)))
        return reduce(lambda a, b: z3.If(a >= b if kind == "Max" else a <= b, a, b), others, x)


def _bounds(node: Expr) -> list[Basic]:
    """Fractions on both sides of a constant."""
    value = None if node.free_symbols else enclosure(node)
    if isinstance(value, fmpq):
        return [equal(node, rational(value))]
    if not isinstance(value, arb) or not 1e-100 < abs(value) < 1e100:
        return []
    scale = Rational(2) ** (40 - int(abs(float(value))).bit_length())
    lower, upper = floor(rational(value.lower()) * scale), floor(rational(value.upper()) * scale) + 1
    return [at_least(node, lower / scale), at_most(node, upper / scale)]
