"""Derive each problem of a list, and time it against `sympy.stats` where both are right.

    python tests/benchmarks/laws.py [PROBLEMS]

A result of ours counts as right if it is closed and passes `derive`'s checks. One of `sympy.stats` counts
as right if it agrees with ours at five points. Each derivation runs in a new process, after the imports.
"""

import contextlib
import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pebble
import sympy
from sympy import stats

import workings.derivations.laws.engine  # noqa: F401  (so that no worker imports it on the clock)
from workings.derivations import Unsolved, law_of, problem_of
from workings.verify import derive

SECONDS = 10


def problems(path):
    """From a list like `law_problems.txt`, or from JSON lines with expr, given, assume and set."""
    for line in path.read_text().splitlines():
        if line.startswith("{"):
            case = json.loads(line)
            yield case["expr"], case["given"], case["assume"], None, case["set"]
        elif line and not line.startswith("#"):
            expression, given, assume, values, event = [*map(str.strip, line.split("|")), "", "", ""][:5]
            yield expression, given, [assume] if assume else [], event or None, [values] if values else []


def ours(problem):
    start = time.process_time()
    law_of(problem)
    return time.process_time() - start


def theirs(problem, values, points):
    made = {}
    for variable in problem.variables:
        law, name = variable.distribution.subs(made), variable.symbol.name
        if law.name == "Density":
            f, lower, upper = law.parameters
            made[variable.symbol] = stats.ContinuousRV(variable.symbol, f, sympy.Interval(lower, upper))
        else:
            made[variable.symbol] = getattr(stats, law.name)(name, *law.parameters)
    event = None if problem.event is sympy.true else problem.event.xreplace(made)
    y = sympy.Symbol("y", real=True)
    start = time.process_time()
    density = stats.density(problem.expression.xreplace(made), event)(y).doit()
    seconds = time.process_time() - start
    if density.has(sympy.Integral, sympy.Sum):
        raise Unsolved("open")
    return seconds, [float(density.subs(values).subs(y, point)) for point in points]


def cold(job, *arguments):
    def cleared():
        sympy.core.cache.clear_cache()
        for module in [m for name, m in sys.modules.items() if name.startswith("workings.derivations")]:
            for thing in vars(module).values():
                getattr(thing, "cache_clear", lambda: None)()
        with contextlib.suppress(Exception):  # the peer fails in many ways, and each is a miss
            return job(*arguments)

    try:
        return pebble.concurrent.process(timeout=SECONDS)(cleared)().result()
    except (TimeoutError, pebble.ProcessExpired):
        return None


def main():
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("law_problems.txt")
    cases, right, pairs = list(problems(path)), 0, []
    for expression, given, assume, event, values in cases:
        try:
            found = derive(expression, given, assume, event, values)
        except Unsolved as error:
            print(f"declined: {expression} with {given}: {error}")
            continue
        if found.law.is_open:
            print(f"left open: {expression} with {given}")
            continue
        right += 1
        numeric, problem = found.numeric(), problem_of(expression, given, assume, event)
        points = numeric.ppf(np.array([0.11, 0.31, 0.52, 0.73, 0.93]))
        if found.law.pieces and found.law.atoms:
            continue  # sympy.stats has no form for a mixed law
        wanted = numeric.pdf(points) if found.law.pieces else numeric.pmf(points)
        peer = cold(theirs, problem, found.values, [sympy.Rational(str(p)) for p in points])
        if peer and np.allclose(peer[1], wanted, rtol=1e-6) and (own := cold(ours, problem)):
            pairs.append((own, peer[0]))
    own, peer = map(sum, zip(*pairs, strict=True))
    print(f"{right} of {len(cases)} right; sympy.stats agrees on {len(pairs)}")
    print(f"on those: {own:.2f} s against {peer:.2f} s of CPU, {peer / own:.1f} times faster in all")
    print(f"median ratio {statistics.median(b / a for a, b in pairs):.1f}")


if __name__ == "__main__":
    main()
