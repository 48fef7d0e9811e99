"""The wall time of `workings derive` with large numbers for shapes, beside that with names for them.

python tests/benchmarks/large_shapes.py [PROBLEMS]
"""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

WORKINGS = str(Path(sys.executable).with_name("workings"))


def problems(path):
    """Each problem as its expression and variables, first with names and then with numbers."""
    for line in path.read_text().splitlines():
        if line and not line.startswith("#"):
            named, _, values = line.rpartition(" | ")
            numbered = named
            for name, number in re.findall(r"(\w+)=([^,]+)", values):
                numbered = re.sub(rf"\b{name}\b", number, numbered)
            yield named, numbered


def timed(problem):
    expression, variables = problem.split(" | ")
    given = [word for variable in variables.split("; ") for word in ("--given", variable)]
    start = time.perf_counter()
    try:
        subprocess.run([WORKINGS, "derive", expression, *given], check=True, capture_output=True, timeout=40)
    except subprocess.SubprocessError:
        return time.perf_counter() - start, False
    return time.perf_counter() - start, True


def main():
    default = Path(__file__).with_name("large_shape_problems.txt")
    ratios, count = [], 0
    for named, numbered in problems(Path(sys.argv[1]) if sys.argv[1:] else default):
        (base, named_passes), (seconds, passes) = timed(named), timed(numbered)
        count += 1
        ratios += [seconds / base] * passes
        marks = [" " if passed else "!" for passed in (named_passes, passes)]
        print(f"{base:5.1f}{marks[0]} {seconds:5.1f}{marks[1]} {seconds / base:5.2f}  {numbered}", flush=True)
    print(
        f"With numbers, {len(ratios)} of {count} get a law, and {sum(r <= 1.5 for r in ratios)} within 1.5 "
        f"times the time with names. The median is {statistics.median(ratios):.2f}. A ! marks no law."
    )


if __name__ == "__main__":
    main()
