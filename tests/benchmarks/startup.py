"""Wall time of whole commands, beside that of importing SymPy in the same run.

python tests/benchmarks/startup.py [BOOK]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORKINGS = str(Path(sys.executable).with_name("workings"))
BASE = (sys.executable, "-c", "import sympy")

COMMANDS = [
    ("--help",),
    ("show", "voting.shifting.total"),
    ("show", "hashing.true-weight.mean"),
    ("show", "hashing.true-weight.density"),
    ("prove", "Sum(k^2, (k, 1, n)) = n*(n + 1)*(2*n + 1)/6", "--assume", "n in Naturals"),
    ("derive", "sqrt(X^2 + Y^2)", "--given", "X, Y ~ Normal(0, s)"),
    ("prove", r"(AB)^\top = B^\top A^\top"),
    ("derive", r"\nabla_x \|y - Hx\|^2"),
]
LONG = [("check",), ("latex", "-o", "formulas")]


def seconds(command, folder=None):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True)
    assert done.returncode in (0, 1), done.stderr  # a book may have slips
    return time.perf_counter() - start


def paired(first, second, rounds, folder=None, repeats=1):
    """The medians of two commands that take turns, so that a busy moment costs both alike.

    A long command averages over the machine's changes of pace, so the short one is repeated to do the same.
    """
    times = [
        (seconds(first, folder), statistics.mean(seconds(second, folder) for _ in range(repeats)))
        for _ in range(rounds)
    ]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def main():
    books = [("check", str(Path(book).resolve())) for book in sys.argv[1:]]
    for words in COMMANDS + LONG + books:
        with tempfile.TemporaryDirectory() as folder:
            rounds, repeats = (7, 1) if words in COMMANDS else (3, 8)
            ours, base = paired((WORKINGS, *words), BASE, rounds, folder, repeats)
        print(f"{ours:6.2f} s  {ours / base:5.2f} x import sympy ({base:.2f} s)  workings {' '.join(words)}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_other.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
        pytest = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
        loaded, plain = paired(pytest, (*pytest, "-p", "no:workings"), 21, folder)
    print(f"the plug-in adds {1000 * (loaded - plain):.0f} ms to an unrelated pytest run of {plain:.2f} s")


if __name__ == "__main__":
    main()
