"""The search for a proof of a claim whose names have sorts."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from sympy import Basic, S

from workings.derivations.errors import InputError, Unreadable, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context
from workings.derivations.matrices import vector_moments
from workings.verify.algebra.substitution import SYMPY_ERRORS
from workings.verify.evidence import Proof
from workings.verify.proof.kernel import conclusions
from workings.verify.proof.kernel.sorted_rules import EntryByEntry, MatrixForm, SortedRule
from workings.verify.proof.kernel.theorems import Refused
from workings.verify.proof.tactics.guessing import Guesser
from workings.verify.proof.tactics.prover import Prover


def proof_of(statement: Basic, context: Context, seconds: float) -> Proof | None:
    """A proof that it holds wherever it is defined."""
    prover = Prover(seconds / 10)
    for rule, depth in _rules(statement, context):
        with suppress(Refused, InputError, Unreadable, Unsolved, *SYMPY_ERRORS):
            prove = partial(prover.prove, depth=depth)
            return conclusions.proof_of_sorted(rule, statement, context, Guesser(False), prove)
    return None


def _rules(statement: Basic, context: Context) -> Iterator[tuple[SortedRule, int]]:
    """The cheapest first, each with how deep the search for its goals may go."""
    kinds = terms.kinds(context.expanded(statement))
    has_names = not kinds.isdisjoint((terms.MatrixName, terms.Ones, *vector_moments.KINDS))
    splits = type(S.Infinity) not in kinds  # the parts of an improper integral are harder than the whole
    if has_names or terms.Inverse in terms.kinds(statement):
        yield from ((MatrixForm(effort), 0) for effort in (0, 40, 400))
    yield from ((EntryByEntry(split), 0) for split in dict.fromkeys((False, splits)))
    if has_names and not statement.is_Equality:
        yield MatrixForm(40), 1
    yield EntryByEntry(splits), 1
