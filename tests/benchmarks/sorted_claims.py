"""How many true claims with sorts are proved, beside SymPy's `simplify` on those about matrices.

    python tests/benchmarks/sorted_claims.py [-v]

SymPy gets each claim as `MatrixSymbol`s with the definitions put in, and 10 seconds. It has no way to take
an assumed equation. Only the time after start-up counts.
"""

import statistics
import sys
import time
from collections import Counter, defaultdict
from functools import reduce
from operator import add, mul
from pathlib import Path

import sympy

from workings.derivations.formulas import terms
from workings.numeric.worker import Stopped, each
from workings.verify import claim
from workings.verify.claims import Settings
from workings.verify.evidence import judge

OPERATIONS = {
    sympy.Add: lambda *parts: reduce(add, parts),
    sympy.Mul: lambda *parts: reduce(mul, parts),
    terms.Transpose: sympy.transpose,
    terms.Inverse: lambda matrix: matrix.inv(),
    terms.Trace: sympy.Trace,
    terms.Determinant: sympy.Determinant,
    terms.Identity: sympy.Identity,
    terms.Kronecker: sympy.KroneckerProduct,
    terms.Norm: lambda matrix: sympy.sqrt(sympy.Trace(matrix.T * matrix)),
    terms.Block: lambda *rows: sympy.BlockMatrix(list(map(list, rows))),
}


def cases():
    """Each claim, with its area and assumptions."""
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            area, assumed = line[2:].split(" | ")
        elif not line.startswith("#"):
            yield area, line, assumed.split("; ")


def ours(text, assumed):
    start = time.process_time()
    verdict = judge(claim(text, assumed).question.examine(Settings(0, 30))).verdict
    return str(verdict), time.process_time() - start


def in_sympy(node, sorts):
    if isinstance(node, terms.MatrixName):
        return sympy.MatrixSymbol(node.name, sorts[node.name].rows, sorts[node.name].columns)
    parts = [in_sympy(part, sorts) for part in node.args]
    found = OPERATIONS.get(type(node), node.func)(*parts) if parts else node
    return sympy.Trace(found) if getattr(found, "shape", None) == (1, 1) else found


def sympy_settles(case):
    question = claim(*case).question
    statement = question.context.expanded(question.statement)
    try:
        left, right = (in_sympy(side, question.context.sorts) for side in statement.args)
        gap = left - right if right != 0 else left
        forms = (sympy.simplify(form) for form in (gap, sympy.block_collapse(gap.doit().expand())))
        return statement.is_Equality and any(f == 0 or getattr(f, "is_ZeroMatrix", False) for f in forms)
    except Exception:
        return False


if __name__ == "__main__":
    verdicts, times = defaultdict(Counter), []
    for area, text, assumed in cases():
        verdict, seconds = ours(text, assumed)
        verdicts[area][verdict] += 1
        times.append(seconds)
        if verdict != "proved" or "-v" in sys.argv:
            print(f"{verdict} in {seconds:.2f} s: {text}")
    for area, counts in verdicts.items():
        print(f"{area}: {counts['proved']} of {counts.total()} proved")
    print(f"median {statistics.median(times):.3f} s, slowest {max(times):.2f} s")
    matrices = [case[1:] for case in cases() if case[0] == "matrices"]
    found = [not isinstance(o, Stopped) and o for o in each(sympy_settles, matrices, seconds=10)]
    print(f"SymPy settles {sum(found)} of the {len(matrices)} about matrices")
