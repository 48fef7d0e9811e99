"""Change one token of a true claim, and see whether it is refuted and the change is named.

    python tests/benchmarks/mutations.py [--count 500] [--seed 0] [FILE...]

The claims are the formulas that hold in both studies, and the true statements of the files. A change is made
in the text, by rules that share nothing with the search for a cause. It is kept only if mpmath, at 50
digits, finds a point at which it fails.
"""

import argparse
import math
import operator
import re
import runpy
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random

import mpmath as mp
import sympy

from workings.derivations import InputError, assume
from workings.derivations.formulas.decimals import exact
from workings.derivations.studies import STUDIES, study_module
from workings.numeric.worker import Stopped, each
from workings.verify import check_all, claim, equal
from workings.verify.claims import Together
from workings.verify.real_claims import Statement

TOKEN = re.compile(r"[<>]=?|\*\*|\d+|\w+|\S")
ALIKE = ["+ -", "* /", "<= >= <", "> <", "sin cos", "floor ceiling", "Min Max", "exp log"]
VALUES = [sympy.S(x) for x in (0, 1, 2, 3, 4, 5, 7, 12, -1, -2, -5)]
VALUES += [sympy.Rational(n, 10) for n in (1, 3, 5, 9, 15, 27, -3, -5, -15)]
RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
NAMES = {"Abs": "fabs", "ceiling": "ceil", "Mod": "fmod", "Pow": "power"}
FOLDS = {"Add": sum, "Mul": math.prod, "Min": min, "Max": max, "And": all, "Or": any}


def value(node, point):
    """By mpmath alone."""
    kind = type(node).__name__
    if node.is_Symbol:
        return point[node]
    if not node.args:
        return bool(node) if node.is_Boolean else mp.mpf(exact(node).evalf(60))
    if kind == "Piecewise":
        return next(value(branch, point) for branch, case in node.args if value(case, point))
    if kind in ("Sum", "Integral", "Derivative", "Limit"):
        return of_operator(kind, node, point)
    parts = [value(part, point) for part in node.args]
    if node.is_Relational:
        slack = mp.mpf(10) ** (-6 if node.has(sympy.Integral, sympy.Limit) else -20)
        gap = 0 if mp.almosteq(*parts, slack, slack) else parts[0] - parts[1]
        return getattr(operator, RELATIONS[node.rel_op])(gap, 0)
    if kind in ("floor", "ceiling") and mp.almosteq(parts[0], mp.nint(parts[0]), 1e-40, 1e-40):
        return mp.nint(parts[0])
    found = FOLDS[kind](parts) if kind in FOLDS else getattr(mp, NAMES.get(kind, kind))(*parts)
    if mp.im(found) or not (mp.isfinite(found) or node.has(sympy.oo, -sympy.oo)):
        raise ValueError("no real value")
    return found


def of_operator(kind, node, point):
    body = node.func(node.args[0], *node.args[1:-1]) if kind != "Limit" and node.args[2:] else node.args[0]
    x, *ends = node.args[1:3] if kind == "Limit" else node.args[-1]
    ends = [value(end, point) for end in ends]

    def at(place):
        return value(body, {**point, x: mp.mpf(place)})

    if kind == "Derivative":
        return mp.diff(at, point[x], int(ends[0]))
    if kind == "Limit":
        return at(mp.sign(ends[0]) * 1e15 if mp.isinf(ends[0]) else ends[0] + 1e-15)
    if kind == "Integral":
        with mp.workdps(15):
            return mp.quad(at, ends if any(map(mp.isinf, ends)) else mp.linspace(*ends, 5), maxdegree=4)
    if not mp.isint(ends[0]) or not (mp.isint(ends[1]) or ends[1] == mp.inf) or ends[1] < ends[0] - 1:
        raise ValueError("no range")
    return mp.nsum(at, ends) if mp.isinf(ends[1]) else mp.fsum(map(at, range(int(ends[0]), int(ends[1]) + 1)))


def points(statement, known):
    """Those of the assumptions' own sampler, and simple ones drawn at random."""
    symbols = sorted({s for part in (statement, *known.conditions) for s in part.free_symbols}, key=str)
    random = Random(0)
    choices = [[x for x in VALUES if x.is_integer or not s.is_integer] for s in symbols]
    drawn = (dict(zip(symbols, map(random.choice, choices), strict=True)) for _ in range(400))
    for point in (*known.points(symbols, 4), *drawn) if symbols else [{}]:
        point = {s: mp.mpf(x.evalf(60)) for s, x in point.items()}
        if all(holds(condition, point) for condition in known.conditions):
            yield point


def holds(statement, point):
    try:
        return value(statement, point)
    except (ArithmeticError, AttributeError, KeyError, StopIteration, TypeError, ValueError):
        return None


def fails(case):
    """Whether the change fails at a point where the original holds."""
    original, mutant, known = case
    with mp.workdps(50):
        most = 6 if mutant.has(sympy.Integral, sympy.oo) else 200
        places = zip(points(original, known), range(most), strict=False)
        return any(holds(mutant, point) is False and holds(original, point) for point, _ in places)


def of_studies():
    """Each formula as text, with the derived side that stays as it is, if there is one."""
    for study in STUDIES:
        for found in study_module("verify", study).CLAIMS.values():
            questions = [(found if found.correction is None else found.correction).question]
            for question in questions:
                questions += [part for _, part in question.parts] if isinstance(question, Together) else []
                if isinstance(question, Statement) and question.statement.is_Relational:
                    known, (left, right) = question.known, map(exact, question.statement.args)
                    if question.printed is None:
                        yield f"{left} {question.statement.rel_op} {right}", None, known
                    else:
                        yield str(left), right, known


def mutated(text, random):
    tokens = TOKEN.findall(text)
    names = sorted(
        {t for t, u in zip(tokens, [*tokens[1:], ""], strict=True) if t.isidentifier() and u != "("}
    )
    names = [name for name in names if name not in ("oo", "pi", "E", "True")]
    changes = {}
    for i, token in enumerate(tokens):
        groups = [names, *map(str.split, ALIKE)]
        others = [other for group in groups if token in group for other in group if other != token]
        if others := [str(int(token) + step) for step in (1, -1, 2)] if token.isdigit() else others:
            changes[i] = others
    if not changes:
        return text
    i = random.choice(list(changes))
    return " ".join([*tokens[:i], random.choice(changes[i]), *tokens[i + 1 :]])


def made(text, derived, known):
    return claim(text, known) if derived is None else equal(text, derived, known)


def mutants(sources, count, seed):
    """Pairs of a true claim and a false one, evenly from the sources."""
    random, seen, kept = Random(seed), set(), []
    for _ in range(30):
        pairs = []
        for text, derived, known in random.sample(sources, min(len(sources), count - len(kept))):
            try:
                pair = [made(t, derived, known) for t in (text, mutated(text, random))]
            except InputError:
                continue
            if (statement := pair[1].question.statement) not in seen:
                seen.add(statement)
                pairs.append((*pair, known))
        cases = [(true.question.statement, false.question.statement, known) for true, false, known in pairs]
        outcomes = each(fails, cases, seconds=10)
        kept += [p[:2] for p, o in zip(pairs, outcomes, strict=True) if not isinstance(o, Stopped) and o]
    return kept


def restores(cause, original):
    """Whether the edited statement is the original again, side by side."""
    edited = cause.statement
    if edited is None or edited.func != original.func:
        return False
    sides = zip(*(map(exact, statement.args) for statement in (edited, original)), strict=True)
    return all(a == b or sympy.expand(a - b) == 0 for a, b in sides)


def tally(sources, count, seed=0, report=print):
    """How many changes were made, how many got each verdict, a cause, and the original back."""
    pairs, counts = mutants(sources, count, seed), Counter()
    findings = check_all((("", mutant) for _, mutant in pairs), seconds=30)
    for (original, _), finding in zip(pairs, findings, strict=True):
        named = finding.cause is not None
        back = named and restores(finding.cause, original.question.statement)
        counts.update({"changes": 1, str(finding.verdict): 1, "cause": named, "original": back})
        if not back:
            why = finding.cause.description if named else finding.message
            report(f"{finding.verdict}: {str(finding.statement)[:150]}\n    {why[:150]}")
    return counts


def of_file(path):
    cases = runpy.run_path(str(Path(__file__).with_name("statements.py")))["cases"]
    return [(text, None, assume(assumed)) for text, assumed, true in cases(path) if true]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[Path(__file__).with_name("statements.txt")])
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sources = [*of_studies(), *(source for path in arguments.files for source in of_file(path))]
    counts = tally(sources, arguments.count, arguments.seed, partial(print, flush=True))
    print(", ".join(f"{name}: {n} ({n / counts['changes']:.1%})" for name, n in counts.items()))
