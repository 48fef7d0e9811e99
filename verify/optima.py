"""Claims with a min, max, arg min or arg max over a range, as inequalities that hold throughout it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import sympy
from sympy import Basic, Rational, S

from workings.derivations.errors import InputError, Unreadable, Unsolved
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import conjuncts
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.terms import Extremum, as_typed, built, negated, plus, substituted, times
from workings.derivations.printing import text
from workings.verify.algebra.substitution import SYMPY_ERRORS
from workings.verify.claims import Question, Settings
from workings.verify.closing import Closing
from workings.verify.deciding import Decision
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof, Survey, judge, weakest
from workings.verify.goal import Goal
from workings.verify.proof.kernel.conclusions import proof_of_goal
from workings.verify.proof.kernel.monotony import Monotony
from workings.verify.proof.kernel.theorems import Obligation, Refused, infer
from workings.verify.proof.tactics.guessing import Guesser
from workings.verify.proof.tactics.prover import Prover
from workings.verify.slips.sorted_causes import natural_edits
from workings.verify.verdict import Cause, Witness
from workings.verify.witness.showing import witness_of
from workings.verify.witness.trying import Trying, compared

Ask = Callable[..., Question]  # makes the question about a statement in a context

_NUDGE = Rational(1, 10**9)
_MOST_EDITS = 40  # where no solver says what they should come to
_PROOF_SECONDS = 4  # of counted work: the search for a proof of an inequality can be long


def extremum_in(statement: Basic, context: Context) -> Any:
    """An extremum over a range that stands free in the statement. One of finitely many terms is not."""
    found: list[Basic] = []

    def look(node: Any) -> Basic | None:
        if isinstance(node, Extremum):
            parts = terms.parts_of(node.args[0])
            indices = (part.args[1:] for part in parts if isinstance(part, terms.Entry | terms.Element))
            found.extend([node] * all(node.args[1] not in items for items in indices))
        return node if terms.bound_by(node) or isinstance(node, terms.Mean | terms.Variance) else None

    if Extremum in terms.kinds(expanded := context.expanded(statement)):
        terms.mapped(expanded, look)
    return found[0] if found else None


def _is_zero(side: Basic) -> bool:
    return side is S.Zero or isinstance(side, terms.Zeros)


@dataclass
class Optimum(Question):
    """That arg min f = c is read as: c lies in the range, and f is nowhere less than at c."""

    claimed: Basic
    context: Context
    ask: Ask

    def __post_init__(self) -> None:
        self.whole = self.context.expanded(self.claimed)
        self.node = extremum_in(self.claimed, self.context)
        self.body, self.x, self.condition, kind = self.node.args
        self.is_least, self.is_place = "min" in kind.name, kind.name.startswith("arg")
        is_side = self.whole.is_Equality and self.node in self.whole.args
        self.other = self.whole.args[1 - self.whole.args.index(self.node)] if is_side else None
        self._rest: Question | None = None

    def examine(self, settings: Settings) -> Evidence:
        """A place that is claimed is tried. For a value, a place is found and tried first."""
        closing = Closing(self._inside, self.ask, settings)  # a search through integrals is too slow
        self.body = closing(self.body)
        found = self._evidence(settings)
        return weakest([("the claim", found), *closing.grounds]) if isinstance(found, Proof) else found

    def _evidence(self, settings: Settings) -> Evidence:
        if self.is_place and self.other is not None:
            return self._is_best(self.other, settings)
        for place in self._places():
            if isinstance(best := self._is_best(place, settings), Proof | Survey):
                value = place if self.is_place else self._at(self.body, place)
                self._rest = self.ask(terms.mapped(self.whole, {self.node: value}.get), self.context)
                found = self._rest.examine(settings)
                if isinstance(found, Counterexample):
                    return replace(found, remark=f"the optimum is at {text(self.x)} = {text(place)}")
                return weakest(
                    [("the claim", found), (f"the optimum at {text(self.x)} = {text(place)}", best)]
                )
        if self.other is not None and (
            beaten := self._failure(self._beats(self.other), self._inside, settings)
        ):
            return replace(beaten, remark=f"the left side is the function at {text(self.x)}")
        return Gap(f"no place was found at which {text(self.node)} is attained")

    def _places(self) -> Iterator[Basic]:
        from workings.verify.answers.solvers import candidates  # they are slow to load

        kind = sympy.core.symbol.Str("argmin" if self.is_least else "argmax")
        for found in candidates(built(Extremum, *self.node.args[:3], kind), self.context, []):
            yield from [as_typed(found.formula)] * (not found.conditions)

    def _at(self, formula: Basic, place: Basic) -> Any:
        return substituted(formula, {self.x: place})

    def _beats(self, value: Basic, place: Basic | None = None) -> Basic:
        body = self.body if place is None else self._at(self.body, place)
        return built(sympy.Ge if self.is_least else sympy.Le, body, value)

    @property
    def _tests(self) -> list[Basic]:
        """The condition on the variable, but for what its sort says already."""
        tests = conjuncts(self.condition) if self.condition is not S.true else []
        return [test for test in tests if not isinstance(test, terms.Link)]

    @property
    def _inside(self) -> Context:
        known, facts = dict(self.context.sorts), (*self.context.facts, *map(Condition, self._tests))
        for link in (test for test in conjuncts(self.condition) if isinstance(test, terms.Link)):
            sort = known.get(self.x.name)
            if not isinstance(sort, sorts.Matrix) or link.args[0] != self.x or not _is_zero(link.args[1]):
                raise Unreadable(f"no optimum is sought under {text(link)}")
            quality = sorts.Property.DEFINITE if link.sign == "≻" else sorts.Property.SEMIDEFINITE
            known[self.x.name] = replace(sort, properties=sort.properties | {quality})
        return Context(known, facts)

    def _failure(self, statement: Basic, context: Context, settings: Settings) -> Counterexample | None:
        self._trying = trying = Trying(statement, context, settings.seed)
        if not (case := trying.failure(40)):
            return None
        return Counterexample(witness_of(statement, case), lambda: trying.confirms(case))

    def _nearby(self, place: Basic, settings: Settings) -> Counterexample | None:
        """A step from the place toward any other point. Far points alone would let a small error pass."""
        whole = getattr(self.context.sorts.get(self.x.name), "whole", False)
        gap = plus(self.x, negated(place))
        step = built(sympy.sign, gap) if whole else times(_NUDGE, gap)
        near, inside = plus(place, step), self._inside
        allowed = (Condition(self._at(test, near)) for test in self._tests)
        context = Context(inside.sorts, (*inside.facts, *allowed))
        found = self._failure(self._beats(self._at(self.body, place), near), context, settings)
        return found and replace(found, remark=f"these are the values at {text(near)} and at {text(place)}")

    def _is_best(self, place: Basic, settings: Settings) -> Evidence:
        if self.x in place.free_symbols:
            raise InputError(f"{text(self.x)} is the variable of the optimum, so its place cannot hold it")
        quick = replace(settings, seconds=min(settings.seconds, _PROOF_SECONDS))
        bound = self._beats(self._at(self.body, place))
        remark = f"these are the function's values at {text(self.x)} and at {text(place)}"
        if beaten := self._failure(bound, self._inside, settings):
            return replace(beaten, remark=remark)
        if beaten := self._nearby(place, settings):
            return beaten
        is_sharp = bool(self._trying.held)
        parts = [
            (
                f"that {text(place)} is in the range",
                self.ask(self._at(test, place), self.context).examine(quick),
            )
            for test in self._tests
        ]
        parts += [("its range", found) for found in self._in_cone(place, quick)]
        found = self._throughout(bound, place, quick)
        if isinstance(found, Counterexample):
            return replace(found, remark=remark)
        if isinstance(found, Survey) and not is_sharp:
            return Gap("no better point was found, but none near the place could be tried")
        return weakest([("that no point is better", found), *parts])

    def _throughout(self, bound: Basic, place: Basic, settings: Settings) -> Evidence:
        """The kernel is told where the slope turns, which its own search would have to guess."""
        if not (plain := in_numbers(built(sympy.Tuple, bound, place, self.x), self._inside)):
            return self.ask(bound, self._inside, where_defined=True).examine(settings)
        (statement, anchor, x), known = plain
        decision = Decision(
            Goal(statement, known.conditions, True), settings.seed, settings.seconds, thorough=False
        )
        found, reduced = decision.evidence(), decision.closed
        needs = (need for need in (reduced.work.needs if reduced else ()) if not need.has(x))
        doubts = [need for need in needs if not decision.facts.shows(need)]
        if doubts and isinstance(found, Proof | Survey):
            return decision.cheap.survey(f"the value at the place needs {text(doubts[0])}")
        if isinstance(found, Survey) and reduced:
            with suppress(Refused, Unsolved, *SYMPY_ERRORS):
                step, prover = Monotony(x, exact(anchor), Guesser()), Prover(settings.seconds / 2)
                goal = Obligation(reduced.statement, reduced.facts)
                return proof_of_goal(reduced, infer(step, goal, partial(prover.prove, depth=1)))
        return found

    def _in_cone(self, place: Basic, settings: Settings) -> Iterator[Evidence]:
        for link in (test for test in conjuncts(self.condition) if isinstance(test, terms.Link)):
            yield self.ask(self._at(link, place), self.context).examine(settings)

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The smallest edit of the claimed place that makes it the best."""
        if self._rest is not None:
            cause = self._rest.explain(witness, settings)
            return cause and replace(cause, statement=None)
        if not self.is_place or self.other is None:
            return None
        best = next(self._places(), None)
        edits = [
            (e.description, e.formula) for e in natural_edits(self.other, self.body, self.context, self.body)
        ]
        for words, place in (
            edits[:_MOST_EDITS] if best is None else [*edits, (f"it should be {text(best)}", best)]
        ):
            with suppress(Unsolved, InputError, TypeError, ValueError):
                if best is not None and self._differ(place, best, settings):
                    continue
                if isinstance(found := self._is_best(place, settings), Proof | Survey):
                    return Cause(words, built(sympy.Eq, self.node, place), judge(found).verdict)
        return None

    def _differ(self, place: Basic, best: Basic, settings: Settings) -> bool:
        trying = Trying(built(sympy.Eq, place, best), self.context, settings.seed)
        tried = (compared(trying.statement, case) for case in islice(trying.cases(), 4))
        return not all(found and found.holds for found in tried)
