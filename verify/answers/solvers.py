"""The solvers, in the order in which they are asked."""

from collections.abc import Iterator

import sympy
from sympy import Basic

from workings.derivations.answers import (
    matrix_forms,
    matrix_optima,
    probability,
    recurrences,
    scalar_optima,
    truncated_series,
    worked_out,
)
from workings.derivations.answers.solver import Candidate, Solver
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context
from workings.verify.answers import written_out

SOLVERS: list[Solver] = [
    matrix_forms.solve,
    matrix_optima.solve,
    written_out.solve,
    probability.solve,
    worked_out.solve,
    scalar_optima.solve,
    truncated_series.solve,
    recurrences.solve,
]

OPERATORS = (
    *(sympy.Integral, sympy.Limit, sympy.Derivative, terms.Extremum, terms.Between),
    *(terms.Mean, terms.Variance, terms.Covariance, terms.Probability, terms.Likelihood),
    *(terms.Gradient, terms.Hessian, terms.Divergence, terms.Curl, terms.Laplacian),
)


def candidates(ask: Basic, context: Context, doubts: list[str]) -> Iterator[Candidate]:
    """What the solvers propose. `doubts` gains the reasons for which they gave up."""
    for solver in SOLVERS:
        try:
            yield from solver(ask, context)
        except Unsolved as why:
            doubts.append(str(why))
        except InputError:
            raise
        except Exception as error:  # SymPy gives up on an odd formula by raising almost anything
            doubts.append(f"a solver stopped with {type(error).__name__}: {' '.join(str(error).split())}")
    expanded = context.expanded(ask)
    if terms.is_typed(expanded) and terms.kinds(expanded).isdisjoint((*OPERATORS, terms.Call, sympy.Sum)):
        yield Candidate(expanded)
