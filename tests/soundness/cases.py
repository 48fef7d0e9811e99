"""Calls whose truth is known by construction, and what the product makes of them.

Each file in `generators/` has a `GENERATORS` list. A generator takes a `random.Random`, and returns a call
as Python text, ready to paste, with its truth: True or False for a claim, and else the right number.
"""

import math
import runpy
from functools import cache
from pathlib import Path
from random import Random

import sympy
import sympy.stats

import workings.numeric
import workings.verify
from workings.derivations import InputError, Unsolved
from workings.derivations.goals import Sources
from workings.derivations.laws import law_of, problem_of
from workings.derivations.laws.recognition import named
from workings.verify.claims import Settings
from workings.verify.evidence import judge
from workings.verify.proof.tactics.sorted_goals import proof_of

GUARD_SECONDS = 300  # work is counted, so only a hang reaches this
TOLERANCE = 1e-9


def at(formula, **values):
    return formula.subs({s: sympy.S(values[s.name]) for s in formula.free_symbols}).doit()


def form(given, values, by_name):
    """`derive("X", given).numeric(values)` without the sampling, and perhaps as if the law had no name."""
    law = law_of(problem_of("X", given, (), None))
    found = workings.numeric.NumericForm(law, values, named=named(law) if by_name else None)
    found.require_whole()
    return found


def by_kernel(statement, assumed):
    """Whether a claim with sorts is proved when no witness is sought first."""
    reader = Sources(assumed)
    typed = reader.typed(reader.links(statement))
    return proof_of(typed.formulas[0], typed.context, GUARD_SECONDS) is not None


def names():
    modules = (workings.numeric, workings.verify)
    public = {name: getattr(module, name) for module in modules for name in module.__all__}
    return {**public, "sympy": sympy, "math": math, "at": at, "form": form, "by_kernel": by_kernel}


@cache
def generators():
    files = sorted(Path(__file__).with_name("generators").glob("*.py"))
    return {f"{f.stem}.{g.__name__}": g for f in files for g in runpy.run_path(str(f))["GENERATORS"]}


def case(name, seed):
    return generators()[name](Random(f"{name} {seed}"))


def outcome(call, truth):
    """One of "right", "declined" and "wrong", with the answer."""
    try:
        made = eval(call, names())
        if not isinstance(truth, bool):
            return _of_number(made, truth)
        if isinstance(made, bool):
            return "right" if made == truth else "wrong" if made else "declined", f"proved: {made}"
        verdict = judge(made.question.examine(Settings(0, GUARD_SECONDS))).verdict
    except (InputError, Unsolved) as why:
        return "declined", str(why)
    except Exception as error:
        return "wrong", repr(error)
    if verdict in ("proved", "refuted"):
        return "right" if (verdict == "proved") == truth else "wrong", str(verdict)
    return "right" if verdict == "tested" and truth else "declined", str(verdict)


def _of_number(value, truth):
    if value is None or math.isnan(value):
        return "right" if math.isnan(truth) else "declined", str(value)
    return "right" if math.isclose(value, truth, rel_tol=TOLERANCE, abs_tol=1e-280) else "wrong", str(value)


def tried(made):
    call, truth = made
    return (*outcome(call, truth), f"{call} is {truth}")
