"""An average at one point of its parameters, as a formula in single real random variables."""

import math
from functools import cache
from itertools import combinations
from typing import Any

import sympy
from flint import acb, fmpq
from sympy import Basic, Expr, Rational, S, Symbol

from workings.derivations.formulas import balls, terms
from workings.derivations.formulas.balls import Undefined, Unreachable
from workings.derivations.formulas.terms import At, Average, Centre, Entry, Ranked, built, plus, real, times
from workings.derivations.formulas.walk import Walk, outermost
from workings.derivations.laws.textbook import COMPLEX_GAUSSIAN, GAUSSIAN, Stated

Variables = dict[Symbol, Stated]  # each stands after those in its parameters

_MOST_TERMS = 200
_SHARP = 1e-11  # how well an average inside another must be known


class NeedsValue(Exception):
    """A random variable says how many terms a sum has, so it must be taken one value at a time."""

    def __init__(self, variable: Symbol, law: Stated) -> None:
        self.variable, self.law = variable, law


class Grounding:
    """Puts numbers for all that is not random, writes sums out, and names the variables that are left.

    A normal variable is its mean plus centred independent ones. `values` are variables that have been set.
    """

    def __init__(self, average: Basic, walk: Walk, values: dict[Symbol, Expr]) -> None:
        self.laws = {law.args[0].name: law.args[1:] for law in average.args[2].args}
        self.walk, self.values = walk, values
        self.variables: Variables = {}
        self.rounded = False  # whether an inner average stands in it by its first digits
        self.offsets: list[float] = []  # how far each centre in it may be from its true value
        self._drawn: dict[tuple[str, tuple[int, ...]], list[Expr]] = {}
        self._is_random = cache(self._holds_a_draw)
        self.of = cache(self._grounded)

    def _holds_a_draw(self, node: Any) -> bool:
        if node.is_Symbol:
            return node.name.partition("[")[0] in self.laws
        return not isinstance(node, Average) and any(map(self._is_random, node.args))

    def _grounded(self, node: Any, free: frozenset[Basic] = frozenset()) -> Any:
        """`free` are the variables of the integrals that it stands in."""
        if node in free or not (node.args or node.is_Symbol):
            return node
        if isinstance(node, Expr) and not self._is_random(node) and free.isdisjoint(terms.leaves(node)):
            if (number := self._number(node)) is not None:
                return number
        elif isinstance(node, Symbol | Entry):
            return self._draw(node)
        if isinstance(node, At):
            return self.of(terms.substituted(node.args[0], dict(zip(*node.args[1:], strict=True))), free)
        if isinstance(node, sympy.Sum | sympy.Product):
            return self._written_out(node, free)
        if isinstance(node, Ranked):
            return self._ranked(self._whole(node.args[0]), [self.of(part, free) for part in node.args[1:]])
        if isinstance(node, terms.Term | sympy.Derivative | sympy.Limit):
            raise Unreachable
        return terms.with_args(node, [self.of(part, free.union(terms.bound_by(node))) for part in node.args])

    def _number(self, node: Basic) -> Expr | None:
        """A fraction. A formula with another value keeps its form, unless no arithmetic but ours knows it."""
        if (node.is_Mul or node.is_Add) and Centre in terms.kinds(node):
            return None
        if isinstance(value := self.walk.value(node.args[0] if isinstance(node, Centre) else node), fmpq):
            return balls.rational(value)
        if isinstance(value, float):
            return S(value)
        if not isinstance(node, Symbol | terms.Term | sympy.Sum | sympy.Derivative | sympy.Limit):
            return None
        if isinstance(node, Centre):
            self.offsets.append(float(balls.ball(value).rad()) + 1e-14 * abs(complex(value)))
        elif balls.ball(value).rad() > _SHARP * (1 + abs(value)):
            raise Unreachable
        parts = (value.real, value.imag) if isinstance(value, acb) else (value,)
        self.rounded |= not isinstance(node, Centre) and not all(part.is_exact() for part in parts)
        first, *second = (
            balls.rational(part) if part.is_exact() else Rational(f"{float(part):.15g}") for part in parts
        )
        return plus(first, *(times(part, sympy.I) for part in second))

    def _whole(self, node: Basic) -> int:
        if random := terms.leaves(grounded := self.of(node)):
            variable = next(x for x in self.variables if x in random)
            raise NeedsValue(variable, self.variables[variable])
        if (count := balls.whole(self.walk.value(grounded))) is None:
            raise Unreachable
        return count

    def _written_out(self, node: Any, free: frozenset[Basic]) -> Expr:
        body, (index, *ends) = outermost(node)
        first, last = map(self._whole, ends)
        if not -1 <= last - first < _MOST_TERMS:
            raise Unreachable
        parts = (self.of(terms.substituted(body, {index: S(k)}), free) for k in range(first, last + 1))
        return (plus if isinstance(node, sympy.Sum) else times)(*parts)

    @staticmethod
    def _ranked(rank: int, values: list[Expr]) -> Expr:
        """The k-th smallest is the least of the greatest of any k."""
        if not 1 <= rank <= len(values):
            raise Undefined
        if math.comb(len(values), rank) > _MOST_TERMS:
            raise Unreachable
        tops = [built(sympy.Max, *some) if rank > 1 else some[0] for some in combinations(values, rank)]
        return built(sympy.Min, *tops) if tops[1:] else tops[0]

    def _draw(self, node: Any) -> Expr:
        head = node.args[0] if node.args else node
        name, _, place = head.name.partition("[")
        if name not in self.laws:
            raise Unreachable
        indices = tuple(map(self._whole, node.args[1:]))
        if (name, indices) not in self._drawn:
            letters, family, *parameters = self.laws[name]
            at = dict(zip(letters, map(S, indices), strict=False))
            given = [[[self.of(terms.substituted(x, at)) for x in row] for row in p] for p in parameters]
            self._drawn[name, indices] = self._entries(f"the {name}{list(indices)}", family.name, given)
        return self._drawn[name, indices][int(place.partition(",")[0] or 1) - 1]

    def _new(self, name: str, family: str, *parameters: Expr) -> Expr:
        if (variable := real(name)) in self.values:
            return self.values[variable]
        self.variables[variable] = Stated(family, parameters)
        return variable

    def _entries(self, name: str, family: str, given: list[list[list[Expr]]]) -> list[Expr]:
        if family in (GAUSSIAN, COMPLEX_GAUSSIAN):
            noise = self._centred(name, given[1], family == COMPLEX_GAUSSIAN)
            means = [row[0] for row in given[0]] * (len(noise) // len(given[0]))
            return [plus(*[mean] * (mean != 0), part) for mean, part in zip(means, noise, strict=True)]
        if family in ("Dirichlet", "Multinomial"):
            return self._shares(name, [row[0] for row in given[-1]], given[0][0][0] if given[1:] else None)
        return [self._new(name, family, *(part[0][0] for part in given))]

    def _centred(self, name: str, covariance: list[list[Expr]], is_complex: bool) -> list[Expr]:
        """Lz, where the covariance is LDLᴴ and z has independent entries with the variances D."""
        rest = [[sympy.expand(entry.doit()) for entry in row] for row in covariance]
        sums: list[list[Expr]] = [[] for _ in rest]
        for j, column in enumerate(rest):
            if (variance := column[j]).is_negative or (variance == 0 and any(column[j:])):
                raise Undefined
            if variance == 0:
                continue
            z = self._new(f"{name}{j}", GAUSSIAN, S.Zero, variance / (1 + is_complex))
            if is_complex:
                z = plus(z, times(sympy.I, self._new(f"{name}{j}i", GAUSSIAN, S.Zero, variance / 2)))
            for i in range(j, len(rest)):
                if sympy.expand(rest[i][j] - sympy.conjugate(column[i])) != 0:
                    raise Undefined
                share = rest[i][j] / variance
                sums[i] += [z if share == 1 else times(share, z)] * (share != 0)
                if i > j:
                    rest[i] = [sympy.expand(a - share * b) for a, b in zip(rest[i], column, strict=True)]
        return [plus(*parts) for parts in sums]

    def _shares(self, name: str, weights: list[Expr], count: Expr | None) -> list[Expr]:
        """Each entry takes its part of what the earlier ones left: a beta share, or a binomial count."""
        weights = [weight.doit() for weight in weights]
        if count is not None and sum(weights) != 1:
            raise Undefined
        left, entries = S.One if count is None else count, []
        for j, weight in enumerate(weights[:-1]):
            later = sum(weights[j + 1 :])
            if count is None:
                entries.append(times(left, self._new(f"{name}{j}", "Beta", weight, later)))
            else:
                entries.append(self._new(f"{name}{j}", "Binomial", left, weight / (weight + later)))
            left = plus(left, terms.negated(entries[-1]))
        return [*entries, left]
