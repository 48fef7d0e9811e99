"""Settle statements of known truth, beside SymPy's `simplify` with `equals`, and plain z3.

    python tests/benchmarks/statements.py [--peers] [--seconds 10] [FILE...]

A file is like `statements.txt`, or holds JSON lines with claim, assume and true. Times are CPU times in a
worker that has done its imports, and leave out the search for a cause.
"""

import argparse
import json
import operator
import statistics
import time
from functools import partial, reduce
from pathlib import Path

import sympy
import z3

from workings.derivations import assume
from workings.derivations.formulas.decimals import exact
from workings.numeric.worker import Stopped, each
from workings.verify import claim
from workings.verify.claims import Settings
from workings.verify.evidence import judge

RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def cases(path):
    """Each statement with its assumptions and its truth."""
    for line in path.read_text().splitlines():
        if line.startswith("{"):
            case = json.loads(line)
            yield case["claim"], case["assume"], case["true"]
        elif line and not line.startswith("#"):
            truth, statement, *assumed = map(str.strip, line.split("|"))
            yield statement, assumed, truth == "true"


def ours(statement, assumed, seconds):
    verdict = judge(claim(statement, assumed).question.examine(Settings(0, seconds))).verdict
    return {"proved": True, "refuted": False}.get(verdict, str(verdict))


def by_sympy(statement, assumed, seconds):
    """Symbols carry the assumptions that SymPy can be told: sign and integrality."""
    relation = exact(assume(assumed).read(statement, evaluate=False))
    gap = sympy.simplify((relation.lhs - relation.rhs).doit())
    if relation.is_Equality:
        return gap == 0 or gap.equals(0)
    return {sympy.true: True, sympy.false: False}.get(sympy.simplify(relation.func(gap, 0)))


def by_z3(statement, assumed, seconds):
    known = assume(assumed)
    solver = z3.Solver()
    solver.set(timeout=int(1000 * seconds))
    solver.add(*map(term, known.conditions), z3.Not(term(exact(known.read(statement, evaluate=False)))))
    return {"unsat": True, "sat": False}.get(str(solver.check()))


def term(node):
    """The direct translation. It raises KeyError for what z3 has no word for."""
    if node.is_Symbol:
        return z3.ToReal(z3.Int(node.name)) if node.is_integer else z3.Real(node.name)
    if node.is_Rational:
        return z3.RealVal(str(node))
    if node.is_Relational:
        return getattr(operator, RELATIONS[node.rel_op])(*map(term, node.args))
    return {
        "Add": lambda *xs: sum(xs),
        "Mul": z3.Product,
        "Pow": operator.pow,
        "Abs": lambda x: z3.If(x >= 0, x, -x),
        "Max": lambda *xs: reduce(lambda a, b: z3.If(a >= b, a, b), xs),
        "Min": lambda *xs: reduce(lambda a, b: z3.If(a <= b, a, b), xs),
        "floor": lambda x: z3.ToReal(z3.ToInt(x)),
        "ceiling": lambda x: -z3.ToReal(z3.ToInt(-x)),
        "Mod": lambda x, r: x - r * z3.ToReal(z3.ToInt(x / r)),
    }[type(node).__name__](*map(term, node.args))


def timed(method, seconds, case):
    start = time.process_time()
    try:
        answer = method(*case[:2], seconds)
    except Exception as error:
        answer = f"{type(error).__name__}: {error}"
    return answer, time.process_time() - start


def settled(method, found, seconds):
    """The CPU time of each statement that the method settles rightly, by its place in the list."""
    times, wrong = {}, 0
    for i, outcome in enumerate(each(partial(timed, method, seconds), found, seconds=seconds, workers=1)):
        answer, spent = (str(outcome), seconds) if isinstance(outcome, Stopped) else outcome
        statement, assumed, truth = found[i]
        wrong += answer is (not truth)
        if answer is truth:
            times[i] = spent
        if method is ours and (answer is not truth or spent > 1):
            print(f"{spent:5.1f} s  {answer}, and it is {truth}: {statement} {assumed}", flush=True)
    print(f"{method.__name__}: {len(times)} of {len(found)} settled, {wrong} wrong")
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[Path(__file__).with_suffix(".txt")])
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    found = [case for path in arguments.files for case in cases(path)]
    mine = settled(ours, found, arguments.seconds)
    for peer in (by_sympy, by_z3) if arguments.peers else ():
        theirs = settled(peer, found, arguments.seconds)
        a, b = (statistics.median(times[i] for i in mine.keys() & theirs.keys()) for times in (mine, theirs))
        print(f"  {len(mine) / len(theirs):.1f} times as many; on those that both settle, the median is")
        print(f"  {1000 * a:.1f} ms against {1000 * b:.1f} ms, a ratio of {b / a:.2f}")
