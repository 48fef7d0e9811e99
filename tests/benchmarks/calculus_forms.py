"""How many questions of calculus `derive` gets right, and its speed beside SymPy's: the derivation alone.

Usage: python tests/benchmarks/calculus_forms.py [--speed] [FIRST [LAST]]
"""

import math
import re
import statistics
import sys
import time
from pathlib import Path

import sympy

from workings.derivations import InputError, Unsolved
from workings.derivations.answers.worked_out import proposals
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.goals import Sources
from workings.derivations.printing import text
from workings.derivations.printing.spelling import in_letters
from workings.numeric.worker import Stopped, run
from workings.verify import derive

SECONDS = 20


def questions():
    for line in Path(__file__).with_name("calculus_questions.txt").read_text().splitlines():
        if not line.startswith("#"):
            ask, assume, values, answer, *order = (part.strip() for part in re.split(r" \|(?= )", line))
            names = {name: sympy.Symbol(name) for name in read_values([values])}
            wanted = at(sympy.sympify(answer, names), values)
            yield ask, [a.strip() for a in assume.split(";") if a], values, wanted, *map(int, order)


def at(formula, values):
    exact = read_values([values])
    return complex(formula.subs({s: exact[s.name] for s in formula.free_symbols}))


def is_right(value, wanted):
    return value is not None and abs(value - wanted) <= 1e-9 * abs(wanted)


def verdicts(chosen):
    right = 0
    for number, (ask, assume, values, wanted, *order) in chosen:
        start = time.perf_counter()
        try:
            found = derive(
                ask, assume=assume, values=[values], order=next(iter(order), None), seconds=SECONDS
            )
            outcome = "open" if not found.is_closed else "right" if is_right(found.value, wanted) else "WRONG"
            said = f"{found.verdict} {text(found.formula) if found.is_closed else found.message}"
        except (InputError, Unsolved) as why:
            outcome, said = "declined", str(why)
        right += outcome == "right"
        print(number, outcome, f"{time.perf_counter() - start:.1f} s", said[:200], flush=True)
    print(f"{right} of {len(chosen)} right")


def timed(ours, ask, assume, values):
    """The processor time of one derivation from an empty cache, and the value of its formula."""
    reader = Sources(assume)
    (formula,), context, _ = reader.typed(reader.links(ask))
    if not (plain := in_numbers(formula, context)):
        return None
    expression = exact(plain[0])
    if not expression.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit):
        return None
    sympy.core.cache.clear_cache()
    start = time.process_time()
    try:
        found = next(proposals(expression, plain[1])).formula if ours else expression.doit()
        seconds = time.process_time() - start
        return None if is_open(found, values) else (seconds, at(in_letters(found), values))
    except Exception:  # SymPy fails in many ways
        return None


def is_open(formula, values):
    """Whether an operator is left in the case that the values fall in."""
    exact = read_values([values])
    formula = in_letters(formula)
    point = {s: exact[s.name] for s in formula.free_symbols}
    chosen = formula.replace(sympy.Piecewise, lambda *cases: next(v for v, c in cases if c.subs(point)))
    return chosen.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit)


def speeds(chosen):
    pairs = []
    for number, (ask, assume, values, wanted, *_) in chosen:
        try:
            both = [run(timed, ours, ask, assume, values, seconds=SECONDS) for ours in (True, False)]
        except Stopped:
            continue
        if all(found and is_right(found[1], wanted) for found in both):
            pairs.append([seconds for seconds, _ in both])
            print(number, *(f"{seconds:.3f}" for seconds in pairs[-1]), flush=True)
    ours, theirs = map(math.fsum, zip(*pairs, strict=True))
    ratio = statistics.geometric_mean(b / a for a, b in pairs)
    print(f"{len(pairs)} right by both: {ours:.2f} s and SymPy {theirs:.2f} s; geometric mean {ratio:.1f}x")


if __name__ == "__main__":
    ends = [int(word) for word in sys.argv[1:] if word.isdecimal()]
    every = list(enumerate(questions(), 1))
    (speeds if "--speed" in sys.argv else verdicts)(every[ends[0] - 1 : ends[-1]] if ends else every)
