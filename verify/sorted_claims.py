"""Claims whose names have sorts: matrices, complex numbers, families, functions and random variables."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import sympy
from sympy import Basic

from workings.derivations.errors import InputError, Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import conjuncts
from workings.derivations.formulas.context import Context, Definition, Tendency
from workings.derivations.formulas.conventions import rival_readings, with_each_sign
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.orders import is_asymptotic, without_orders
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.shorthands import LeviCivita, NormalisedSinc, longhand
from workings.derivations.formulas.unexplained import unknown_functions, unknown_symbols
from workings.derivations.goals import Sources
from workings.derivations.laws.parameters import is_about_laws
from workings.derivations.laws.textbook import stated
from workings.derivations.printing import text
from workings.verify.claims import Question, Settings, Together
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof, Rejection, Survey, judge
from workings.verify.expectation_claims import ExpectationResult, by_closed_forms
from workings.verify.optima import Optimum, extremum_in
from workings.verify.proof.tactics.sorted_goals import proof_of
from workings.verify.proportions import Proportion
from workings.verify.real_claims import Statement
from workings.verify.sampling.confidence import RATE
from workings.verify.slips.numerals import number_question
from workings.verify.slips.sorted_causes import Inquiry
from workings.verify.verdict import Cause, Verdict, Witness
from workings.verify.witness.showing import witness_of
from workings.verify.witness.trying import Example, Trying, compared

_FIRST_LOOK = 6  # cases that are tried before a proof is sought
_FEWEST_CASES = 3
_STEP_SECONDS = 0.3  # of counted work on a document's step


@dataclass
class SortedStatement(Question):
    """One relation in a context. `printed`, if set, is its left side."""

    statement: Basic = field()
    context: Context
    inferred: Sequence[str] = ()
    where_defined: bool = False
    assume: Any = ()  # as the author gave it
    remarks: tuple[str, ...] = ()
    printed: Basic | None = None
    derived: Basic | None = None
    proves: bool = True  # false for a document's step, which is only tried
    thorough: bool = True  # false for a quick look, whose witness is not shown

    def __post_init__(self) -> None:
        self.conditions = tuple(fact.statement for fact in self.context.conditions)
        self.read_as = (*readings(self.statement, self.context, self.inferred), *self.remarks)
        self._trying: Trying | None = None
        self._failure: Example | None = None
        self._in_numbers: Question | None = None
        self._restated: Question | None = None
        self._closed = ExpectationResult()

    def examine(self, settings: Settings) -> Evidence:
        """A failure counts only if every name is understood. A document has its own rules for that."""
        self._settle_reading(settings)
        if not isinstance(evidence := self._evidence(settings), Counterexample | Rejection):
            return evidence
        if not self.proves:
            return evidence
        has_orders = self._restated and is_asymptotic(self.statement, tends=True)  # Θ and Ω are then known
        unknown = [
            *unknown_functions(without_orders(self.statement) if has_orders else self.statement, self.context)
        ]
        unknown += unknown_symbols(self.statement, self.context, self.inferred)
        if not (names := ", ".join(dict.fromkeys(map(text, unknown)))):
            return evidence
        return Gap(f"it depends on what is meant by {names}: give a definition, or declare a sort")

    def _evidence(self, settings: Settings) -> Evidence:
        """A first look for a witness, then a proof, and then the whole search."""
        if kind := _restatement(self.statement, self.context, self.proves):
            try:
                self._restated = kind(
                    self.statement, self.context, partial(SortedStatement, proves=self.proves)
                )
            except Unreadable as error:
                return Gap(str(error))
            return self._restated.examine(settings)
        seconds = math.inf if self.proves else _STEP_SECONDS
        self._trying = trying = Trying(self.statement, self.context, settings.seed, seconds, self.thorough)
        plain = in_numbers(self.statement, self.context) if self.proves else None
        # A defined function is differentiated far quicker as written than by the search among numbers.
        sorts_first = not plain or (self._defines and plain[0].has(sympy.Derivative))
        if sorts_first and (proof := self._proof(settings)):
            return proof
        if plain:
            self._in_numbers = Statement(
                plain[0], plain[1].conditions, plain[1], self.where_defined or self._defines
            )
            if not isinstance(found := self._in_numbers.examine(settings), Gap):
                return found
        if not sorts_first and (proof := self._proof(settings)):
            return proof
        if failure := self._failure or trying.failure():
            self._failure = failure
            if failure.point.accuracy.sampled:
                return Rejection(witness_of(self.statement, failure), RATE)
            return Counterexample(witness_of(self.statement, failure), partial(trying.confirms, failure))
        if found_wanting := self._closed.short_of_tested(trying):
            return found_wanting
        if len(trying.held) < _FEWEST_CASES:
            return Gap(
                trying.obstacle or "its sides have no value that could be computed at the points tried"
            )
        seen = "any error at them" if trying.exact else f"a relative error of {trying.resolution:g}"
        return Survey(len(trying.held), seen, "specimens", remark=_coverage(trying))

    def _settle_reading(self, settings: Settings) -> None:
        """Fields differ on sinc, † and the like. A claim that holds in one reading alone is read so."""

        def fares_well(statement: Basic, context: Context) -> bool:
            trying = Trying(statement, context, settings.seed, thorough=False)
            return not trying.failure(_FIRST_LOOK) and bool(trying.held)

        rivals = list(rival_readings(self.statement, self.context, loosely=not self.proves))
        first_look = Trying(self.statement, self.context, settings.seed, thorough=False)
        if not rivals or not first_look.failure(_FIRST_LOOK):
            return
        if found := next((rival for rival in rivals if fares_well(*rival)), None):
            self.statement, self.context = found
            self.read_as = (*readings(*found, self.inferred), *self.remarks)

    @property
    def failure(self) -> Example | None:
        """The case in which it was found to fail."""
        return self._failure

    @property
    def is_all_zero(self) -> bool:
        """Whether both sides were 0 in the last cases that held."""
        found = [compared(self.statement, case) for case in self._trying.held[-3:]] if self._trying else []
        return bool(found) and all(it and all(value == 0 for value in it.left + it.right) for it in found)

    @property
    def _defines(self) -> bool:
        return any(isinstance(fact, Definition) for fact in self.context.facts)

    def reprinted(self, printed: Any) -> Question:
        """The question about a corrected statement, or about a corrected printed side."""
        if self.printed is None:
            return question_of([printed], (), self.assume, self.where_defined)
        return question_of([printed, self.derived], ["="], self.assume, self.where_defined, printed=True)

    def _proof(self, settings: Settings) -> Proof | None:
        """A proof is sought only where some case meets the assumptions, and none has failed."""
        assert self._trying is not None
        self._failure = self._trying.failure(_FIRST_LOOK)
        if self._failure or not (self.proves and self._trying.held):
            return None
        if is_about_laws(self.statement, self.context):
            self._closed = by_closed_forms(self.statement, self._trying, settings)
            if isinstance(self._closed.evidence, Proof):
                return self._closed.evidence
        return proof_of(self.statement, self.context, settings.seconds)

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The smallest edit or further assumption that makes it hold."""
        if self._restated:
            return self._restated.explain(witness, settings)
        assert self._trying is not None

        def verdict(statement: Basic, context: Context) -> Verdict | None:
            if Trying(statement, context, settings.seed, thorough=False).failure(_FIRST_LOOK):
                return None
            evidence = SortedStatement(statement, context).examine(settings)
            return judge(evidence).verdict if isinstance(evidence, Proof | Survey) else None

        if self._in_numbers and not (self._defines or self._failure):
            return self._in_numbers.explain(witness, settings)
        order = (1, 0) if self.printed is None else (0,)
        failure = self._failure or self._trying.failure()
        if failure and (cause := Inquiry(self._trying, failure, verdict, order).cause()):
            return cause
        return self._in_numbers.explain(witness, settings) if self._in_numbers else None


def _restatement(statement: Basic, context: Context, proves: bool) -> Callable[..., Question] | None:
    """The kind of question for a claim that is about a limit or a whole range, and not about one point."""
    expanded = context.expanded(statement)
    if is_asymptotic(expanded, any(isinstance(fact, Tendency) for fact in context.facts)):
        from workings.verify.asymptotics import Asymptotic  # it loads the solvers

        return partial(Asymptotic, proves=proves)
    if isinstance(statement, terms.Link) and statement.sign == "∝":
        return Proportion
    return Optimum if extremum_in(statement, context) else None


def _coverage(trying: Trying) -> str:
    sizes = {int(case.specimen.of(size)) for case in trying.held for size in trying.sizes}
    functions = sorted({name.rstrip(",;|") for case in trying.held for name in case.specimen.functions})
    names = ", ".join(text(terms.real(name)) for name in functions)
    clauses = [f"at sizes {min(sizes)} to {max(sizes)}"] if sizes else []
    return "; ".join(clauses + [f"with sample functions for {names}"] * bool(functions))


def readings(statement: Basic, context: Context, inferred: Sequence[str]) -> Iterator[str]:
    """The sorts, facts and conventions under which a statement was read."""
    groups: dict[str, list[str]] = {}
    defined = {fact.name for fact in context.facts if isinstance(fact, Definition)}
    for name, sort in context.sorts.items():
        shown = terms.real(name.removesuffix("()").removesuffix("_"))
        if (words := _described(sort)) and not {shown, terms.MatrixName(name)} & defined:
            groups.setdefault(words + " (inferred)" * (name in inferred), []).append(text(shown))
    yield from (f"{', '.join(names)}{':' * (words[0] != '∼')} {words}" for words, names in groups.items())
    for fact in context.facts:
        if isinstance(fact, Tendency):
            yield f"{text(fact.variable)} → {text(fact.target)}{fact.side * (len(fact.side) == 1)}"
        elif isinstance(fact, Definition):
            unit = fact.value is sympy.I
            yield (
                f"{text(fact.name)} is the imaginary unit"
                if unit
                else f"{text(fact.name)} = {text(fact.value)}"
            )
    parts = terms.parts_of(context.expanded(statement))
    if inverted := [
        text(part.args[0]) for part in terms.parts_of(statement) if isinstance(part, terms.Inverse)
    ]:
        yield f"{', '.join(inverted)} invertible"
    yield from (
        words for kind, words in _CONVENTIONS.items() if any(isinstance(part, kind) for part in parts)
    )


_CONVENTIONS = {
    sympy.sinc: "sinc(x) is sin(x)/x",
    NormalisedSinc: "sinc(x) is sin(πx)/(πx)",
    terms.Pseudoinverse: "⁺ is the pseudo-inverse of a matrix of full rank",
    LeviCivita: "ε is the sign of a permutation",
    terms.Norm: "‖·‖ is the Euclidean norm, or that of Frobenius, unless it has a subscript",
    terms.Vec: "vec stacks columns",
    terms.Gradient: "a gradient has the shape of its variable, whose entries vary freely",
}


def _described(sort: Any) -> str:
    match sort:
        case sorts.Matrix(rows, columns, properties, is_complex):
            size = f"vector of {text(rows)}" if columns == 1 else f"{text(rows)}×{text(columns)} matrix"
            return ", ".join([f"{'complex ' * is_complex}{size}", *sorted(properties)])
        case sorts.Scalar():
            return "complex" if sort.complex else "whole" * sort.whole
        case sorts.Family(term, symmetric):
            return f"{'symmetric ' * symmetric}family of {_described(term) or 'real'} terms"
        case sorts.Random(value, law):
            if law is None:
                return f"random {_described(value)}".strip()
            return f"∼ {text(law)}" + (f" ({taken})" if (taken := stated(law).convention) else "")
        case sorts.Joint(variables):
            return f"any joint law of {', '.join(map(text, variables))}"
    return (
        ""
        if sort.variables
        else f"any smooth function{f' to a {words}' if (words := _described(sort.value)) else ''}"
    )


def question_of(
    sources: Sequence[Any], signs: Sequence[str], assume: Any, where_defined: bool, printed: bool = False
) -> Question:
    """The question that one statement asks, or several formulas with the signs between them."""
    reader = Sources(assume)
    formulas = [reader.links(source) for source in sources]
    links = formulas[0]
    if signs:
        if any(len(parts) > 1 or not isinstance(parts[0], sympy.Expr) for parts in formulas):
            raise InputError("a condition stands where a formula is needed")
        pairs = zip(pairwise(parts[0] for parts in formulas), signs, strict=True)
        links = [
            terms.built(type(sympy.Rel(0, 1, "==" if sign == "=" else sign, evaluate=False)), *pair)
            for pair, sign in pairs
        ]
    elif isinstance(links[0], sympy.Expr) or not links[0].args:
        raise InputError(f"{sources[0]} states nothing: a claim needs =, <, <=, >, >= or !=")
    typed = reader.typed(
        [case for link in links for part in conjuncts(link) for case in with_each_sign(part)]
    )
    remarks = tuple(f"one could also read {rival}" for rival in reader.reading.rivals)
    parts = [
        _rounded(link, typed.context)
        or SortedStatement(
            link,
            typed.context,
            tuple(typed.inferred),
            where_defined,
            assume,
            remarks,
            *(link.args[:2] if printed else ()),
        )
        for link in typed.formulas
    ]
    if len(parts) == 1:
        return parts[0]
    whole = Together(tuple((f"step {i}", part) for i, part in enumerate(parts, 1)))
    whole.statement = terms.built(sympy.And, *typed.formulas)
    return whole


def _rounded(link: Basic, context: Context) -> Question | None:
    """A value beside its printed digits."""
    if not (isinstance(link, terms.Link) and link.sign == "≈"):
        return None
    for numeral, other in (link.args[1::-1], link.args[:2]):
        value = longhand(context.expanded(other))
        if (digits := _digits(numeral)) and not terms.is_typed(value):
            return number_question(digits, value, {})
    raise InputError("≈ must stand beside a printed number such as 0.135")


def _digits(numeral: Any) -> str | None:
    if numeral.is_Integer or isinstance(numeral, Decimal):
        return str(numeral)
    if numeral.is_Mul and numeral.args[0] == -1 and (size := _digits(terms.negated(numeral))):
        return f"-{size}"
    first, *rest = sympy.Mul.make_args(numeral)
    tens = len(rest) == 1 and rest[0].is_Pow and rest[0].base == 10 and rest[0].exp.is_Integer
    return f"{digits}e{rest[0].exp}" if tens and (digits := _digits(first)) else None
