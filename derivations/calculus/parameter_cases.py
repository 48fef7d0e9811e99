"""Results that depend on where the parameters lie, with the conditions for each.

A result is worked out at one place, and holds while the signs that it asked for stay the same. The other
side of each such sign, and the border between the two, is then worked out in turn, or shown to be empty.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from sympy import Add, And, Basic, Expr, Ge, Mul, Piecewise, Pow, Rel, S, Symbol, default_sort_key, erf, erfc

from workings.derivations.calculus.equations import TURN, degeneracies, roots
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import is_finite, is_open, size
from workings.derivations.calculus.place import EPSILON, Place
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.multiprecision import Real, mp
from workings.derivations.formulas.precise import holds, value

T = TypeVar("T")
Elimination: TypeAlias = Mapping[Symbol, Expr]  # the parameters that equations remove, in terms of the others

_MAX_RUNS = 48
_SIGNS = {">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}, "<=": {-1, 0}, "<": {-1}}
_RELATIONS = {frozenset(signs): relation for relation, signs in _SIGNS.items()}
_NEVER_ZERO = ("erfc", "gamma", "lowergamma", "uppergamma", "besselk", "binomial", "factorial")


class Sign(NamedTuple):
    """That `gap` stands in a `relation`, such as ">=", to 0."""

    gap: Expr
    relation: str

    @property
    def opposite(self) -> "Sign":
        """What holds where this does not."""
        return Sign(self.gap, _RELATIONS[frozenset({-1, 0, 1} - _SIGNS[self.relation])])

    @property
    def condition(self) -> Basic:
        """As an author writes it, with the negative terms moved across."""
        gap = -self.gap if "<" in self.relation else self.gap
        smaller = -Add(*(term for term in Add.make_args(gap) if term.could_extract_minus_sign()))
        condition = Rel(gap + smaller, smaller, self.relation.replace("<", ">"), evaluate=False)
        return condition.reversed if condition.lhs.is_number else condition


@dataclass(frozen=True)
class Case(Generic[T]):
    """A result that holds where the `signs` do. It is None where nothing could be worked out.

    `known` is what is then left to assume once `change` is made, and `example` is a point of the case.
    """

    signs: tuple[Sign, ...]
    result: T | None
    known: Assumptions
    change: Elimination
    example: Mapping[Symbol, Expr]

    @property
    def conditions(self) -> tuple[Basic, ...]:
        """What the case needs beyond the assumptions."""
        return tuple(sign.condition for sign in self.signs)

    @property
    def point(self) -> dict[Symbol, Expr]:
        """The example, with the parameters that were removed."""
        return {**self.example, **{s: formula.xreplace(self.example) for s, formula in self.change.items()}}

    def admits(self, values: Mapping[str, Expr]) -> bool:
        """Whether the values break no condition. They need not set every parameter."""
        point = {s: values[s.name] for c in self.conditions for s in c.free_symbols if s.name in values}
        return all(holds(c, point) for c in self.conditions if c.free_symbols <= set(point))

    def undecided(self, values: Mapping[str, Expr]) -> tuple[Basic, ...]:
        """The conditions on parameters that the values do not set."""
        return tuple(c for c in self.conditions if any(s.name not in values for s in c.free_symbols))


def cases(
    compute: Callable[[Place, Elimination], T],
    assumptions: Assumptions,
    symbols: Iterable[Symbol],
    *,
    same: Callable[[T, Case[T]], bool],
    formula: Callable[[T], Basic] = lambda result: result,
    borders: bool = True,
) -> list[Case[T]]:
    """Cases that together cover the assumptions. They overlap only where they agree.

    `same` says whether a result serves in another case too. Where a result's `formula` divides by zero
    there is a case of its own. Without `borders` that is not worked out, and no case takes in its edge.
    """
    search = _Partition(compute, formula, assumptions, frozenset(symbols), borders)
    found = sorted(search.explore(()), key=lambda case: len(case.change))
    kept: list[tuple[Case[T], list[Case[T]]]] = []
    for case in found:
        if case.result is None:
            kept.append((case, []))
        elif not any(case in alike and search.implies(case, wide.signs) for wide, alike in kept):
            alike = [other for other in found if other is case or search.serves(case, other, same)]
            kept.append((search.widened(case, [other for other in found if other not in alike]), alike))
    return [case for case, _ in kept]


class _Partition(Generic[T]):
    """The regions that signs cut out of the assumptions, and the result in each."""

    def __init__(
        self,
        compute: Callable[[Place, Elimination], T],
        formula: Callable[[T], Basic],
        assumptions: Assumptions,
        symbols: frozenset[Symbol],
        borders: bool,
    ) -> None:
        self.compute, self.formula, self.symbols, self.borders = compute, formula, symbols, borders
        self.whole: Case[T] = _eliminated(Case((), None, assumptions, {}, {}), symbols)
        self.runs = 0
        self._regions: dict[tuple[Sign, ...], Case[T] | None] = {(): self.whole}

    def explore(self, signs: tuple[Sign, ...]) -> list[Case[T]]:
        """Disjoint cases that cover a region."""
        if (region := self.region(signs)) is None:
            return []
        try:
            result, needs = self._run(region)
        except (InputError, Unsolved):
            if not signs:
                raise
            return [region]
        signs, others = self._split(signs, needs)
        rest = [case for other in others for case in self.explore(other.signs)]
        if (own := self.region(signs)) is None:  # the place lay just off a whole number
            return rest
        divisors = _vanishing_divisors(self.formula(result), own.known, self.symbols)
        signs, poles = self._split(signs, [Sign(divisor, "!=") for divisor in divisors])
        rest += [case for pole in poles for case in self.explore(pole.signs)] if self.borders else poles
        own = self.region(signs) or own
        example = self._example(own)
        return [own if example is None else replace(own, result=result, example=example), *rest]

    def _split(self, signs: tuple[Sign, ...], needs: list[Sign]) -> tuple[tuple[Sign, ...], list[Case[T]]]:
        """The signs with those needs that do not follow from them, and the regions that these leave out."""
        rest: list[Case[T]] = []
        for need in needs:
            sides = (op for op in (">", "<", "==") if not _SIGNS[op] <= _SIGNS[need.relation])
            others = [other for op in sides if (other := self.region((*signs, Sign(need.gap, op))))]
            signs, rest = (*signs, need) if others else signs, rest + others
        return signs, rest

    def _run(self, region: Case[T]) -> tuple[T, list[Sign]]:
        """The result at one place of the region, and the signs that it needs."""
        known, self.runs = region.known, self.runs + 1
        if self.runs > _MAX_RUNS or len(_equations(known)) > len(_equations(self.whole.known)):
            raise Unsolved("there are too many cases, or a border has no formula")
        if (point := self._example(region)) is None:
            raise InputError(f"no values were found that meet all of {', '.join(map(str, known.conditions))}")
        place = Place(general_position(point, known), parameters=frozenset(point))
        try:
            result = self.compute(place, region.change)
        except (InputError, Unsolved):
            raise
        except Exception as error:  # SymPy gives up on an odd formula by raising almost anything
            raise Unsolved(f"the algebra broke down ({type(error).__name__}: {error})") from error
        gaps = _open_factors((guard.xreplace({EPSILON: S.Zero}) for guard in place.watched), known)
        gaps.sort(key=lambda gap: len(_possible_signs(gap, known)))
        return result, [Sign(gap, ">" if side > 0 else "<") for gap in gaps if (side := place.peek(gap))]

    def _example(self, region: Case[T]) -> dict[Symbol, Expr] | None:
        for point in region.known.points(self.symbols.difference(region.change), 1):
            if all(holds(c, point) for c in region.known.conditions if c.free_symbols <= set(point)):
                return point
        return None

    def region(self, signs: tuple[Sign, ...]) -> Case[T] | None:
        """The case, as yet with no result, in which the signs hold. It is None if that is proved empty."""
        if signs not in self._regions:
            outer = self.region(signs[:-1])
            self._regions[signs] = outer and self._narrowed(outer, signs[-1])
        return self._regions[signs]

    def _narrowed(self, outer: Case[T], sign: Sign) -> Case[T] | None:
        gap, region = sign.gap.xreplace(outer.change), replace(outer, signs=(*outer.signs, sign))
        possible = _possible_signs(gap, outer.known)
        if not possible & _SIGNS[sign.relation]:
            return None
        if not gap.free_symbols or (possible <= _SIGNS[sign.relation] and sign.relation != "=="):
            return region
        region = replace(region, known=outer.known.also(Sign(gap, sign.relation).condition))
        try:
            return _eliminated(region, self.symbols)
        except InputError:  # the border breaks an assumption
            return None

    def implies(self, case: Case[T], signs: Iterable[Sign]) -> bool:
        """Whether the signs are proved to hold throughout a case."""
        return all(self.region((*case.signs, sign.opposite)) is None for sign in signs)

    def serves(self, case: Case[T], other: Case[T], same: Callable[[T, Case[T]], bool]) -> bool:
        """Whether one case's result is right in another."""
        borders = (sign for sign in case.signs if sign.relation == "==")
        if case.result is None or other.result is None:
            return False
        return self.implies(other, borders) and same(case.result, other)

    def widened(self, case: Case[T], unlike: list[Case[T]]) -> Case[T]:
        """The case with each condition dropped or weakened, as far as it stays clear of those `unlike` it."""
        signs = case.signs
        for i, (gap, relation) in reversed(list(enumerate(signs))):
            weaker: list[tuple[Sign, ...]] = [] if relation == "==" else [()]
            if relation in ("<", ">"):
                weaker += [(Sign(gap, relation + "="),)] * self.borders
                beyond = self.region((*signs[:i], Sign(-gap, relation)))
                weaker += [(Sign(gap, "!="),)] * (beyond is not None)
            for wider in ((*signs[:i], *sign, *signs[i + 1 :]) for sign in weaker):
                if all(self.region((*other.signs, *wider)) is None for other in unlike):
                    signs = wider
                    break
        wide = self.region(signs)
        if wide is None or wide.change != case.change:
            return case
        return replace(wide, result=case.result, example=case.example)


def same_formula(formula: Expr, case: Case[Expr]) -> bool:
    """Whether a formula has the values of a case's own."""
    ours, theirs = formula.xreplace(case.change), S(case.result)
    if not (is_finite(formula) and is_finite(theirs)):
        return formula is theirs
    if ours.has(S.NaN, S.ComplexInfinity):
        return False
    if is_open(ours):
        return bool(ours.expand() == theirs.expand())
    place, gap = Place(general_position(case.example, case.known)), ours - theirs
    # On a border the two were derived in different ways, so their forms may be far apart.
    return place.peek(gap) == 0 if ours != formula else place.vanishes(gap.rewrite(erfc, erf))


def by_cases(found: Sequence[Case[Expr]], otherwise: Expr) -> Expr:
    """The results as a Piecewise, the finite ones first. `otherwise` stands where a case has none."""
    solved = [case for case in found if case.result is not None]
    solved.sort(key=lambda case: (not is_finite(case.result), case.result is S.NaN))
    branches: list[tuple[Expr, Basic]] = []
    passed: set[Sign] = set()  # what holds wherever no earlier branch does
    for case in solved:
        signs = [sign for sign in case.signs if sign not in passed]
        branches.append((case.result, And(*(sign.condition for sign in signs))))
        passed |= {signs[0].opposite} if len(signs) == 1 else set()
    last = branches.pop()[0] if len(solved) == len(found) else otherwise
    return Piecewise(*branches, (last, True))


def general_position(
    point: Mapping[Symbol, Expr], assumptions: Assumptions, scale: float = 1e-6
) -> dict[Symbol, Real]:
    """A point very near the given one, at which nothing vanishes by chance."""
    random = Random(0)
    exact = {symbol: value(point[symbol], {}) for symbol in sorted(point, key=str)}
    inequalities = [c for c in assumptions.conditions if c.free_symbols <= set(point) and not c.is_Equality]
    for _ in range(50):
        moved = {
            s: v + (abs(v) or 1) * scale * mp.cbrt(random.uniform(0.1, 1)) * random.choice((1, -1))
            for s, v in exact.items()
        }
        if all(holds(condition, moved) for condition in inequalities):
            break
    return moved


def _possible_signs(gap: Expr, known: Assumptions) -> set[int]:
    """The signs that are not ruled out. Between whole numbers, a > b means a >= b + 1."""
    strict = (c.gts - c.lts for c in known.conditions if c.is_Relational and c.rel_op in ("<", ">"))
    if steps := [Ge(step - 1, 0, evaluate=False) for step in strict if step.is_integer]:
        known = known.also(*steps)
    if (sign := known.sign(gap)) is not None:
        return {sign}
    return {0, *(side for side in (1, -1) if not known.is_nonnegative(-side * gap))}


def _open_factors(expressions: Iterable[Expr], known: Assumptions) -> list[Expr]:
    """The factors that may be zero. The shortest come first, so a root's argument precedes the root."""
    found = set()
    for expression in expressions:
        if expression.free_symbols and not known.sign(expression):
            bases = (part.as_base_exp()[0] for part in Mul.make_args(factored(expression)))
            found |= {known.reduced(base) for base in bases if base.free_symbols and not known.sign(base)}
    gaps = {-gap if gap.could_extract_minus_sign() else gap for gap in found}
    return sorted(gaps, key=lambda gap: (size(gap), default_sort_key(gap)))


def _vanishing_divisors(formula: Basic, known: Assumptions, parameters: frozenset[Symbol]) -> list[Expr]:
    """The factors of the formula's denominators that reach zero or pass through it."""
    divisors = {power.base for power in formula.atoms(Pow) if power.exp.is_negative and not is_open(power)}
    return [
        part
        for part in _open_factors((d for d in divisors if d.free_symbols & parameters), known)
        if part.free_symbols <= parameters
        and type(part).__name__ not in _NEVER_ZERO
        and (
            len(_possible_signs(part, known)) < 3
            or all(known.also(Sign(part, op).condition).points(part.free_symbols, 1) for op in "<>")
        )
    ]


def _equations(known: Assumptions) -> list[Basic]:
    return [condition for condition in known.conditions if condition.is_Equality]


def _eliminated(region: Case[T], symbols: frozenset[Symbol]) -> Case[T]:
    """Use each equation to remove one parameter. Raises InputError if that breaks an assumption."""
    for equation in _equations(region.known):
        candidates = sorted(equation.free_symbols & symbols, key=str, reverse=True)
        for symbol in sorted(candidates, key=lambda s: bool(s.is_integer)):
            root = _only_root(equation.lhs - equation.rhs, symbol, region.known)
            if root is None or not root.free_symbols <= symbols:
                continue
            if any(f for f, on in symbol.assumptions0.items() if on and getattr(root, f"is_{f}") is False):
                raise InputError(f"{symbol} = {root} breaks what is assumed of {symbol}")
            others = tuple(condition for condition in region.known.conditions if condition != equation)
            known = replace(region.known, conditions=others).subs({symbol: root})
            change = {old: new.xreplace({symbol: root}) for old, new in region.change.items()}
            return _eliminated(replace(region, known=known, change={**change, symbol: root}), symbols)
    return region


def _only_root(gap: Expr, symbol: Symbol, known: Assumptions) -> Expr | None:
    """The value that the symbol must have wherever the gap is zero, if there is one formula for it."""
    try:
        found = [root.value for root in roots(gap, symbol)]
    except Unsolved:
        return None
    found = found if len(found) == 1 else [root for root in found if not (root * symbol).is_negative]
    if len(found) != 1 or found[0].has(TURN):
        return None
    risks = (found[0].as_numer_denom()[1], *degeneracies(gap, symbol))
    return found[0] if all(map(known.sign, risks)) else None
