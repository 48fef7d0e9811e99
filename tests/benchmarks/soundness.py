"""Try generated cases of known truth, the same number from each generator.

python tests/benchmarks/soundness.py [--count 20000] [--first SEED] [--workers N] [--verbose] [PREFIX...]
"""

import argparse
import runpy
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from workings.numeric.worker import Stopped, each

CASES = runpy.run_path(str(Path(__file__).parents[1] / "soundness" / "cases.py"))
tried = CASES["tried"]


def timed(case):
    start = time.process_time()
    return (*tried(case), time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""])
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--verbose", action="store_true", help="list the declined cases too")
    arguments = parser.parse_args()
    names = [name for name in CASES["generators"]() if name.startswith(tuple(arguments.prefixes))]
    jobs = [(names[i % len(names)], arguments.first + i // len(names)) for i in range(arguments.count)]
    tallies, seconds = defaultdict(Counter), Counter()
    cases = (CASES["case"](*job) for job in jobs)
    outcomes = each(timed, cases, seconds=CASES["GUARD_SECONDS"], workers=arguments.workers)
    for (name, seed), found in zip(jobs, outcomes, strict=True):
        if isinstance(found, Stopped):
            found = "stopped", str(found), CASES["case"](name, seed)[0], CASES["GUARD_SECONDS"]
        kind, answer, call, spent = found
        tallies[name][kind] += 1
        seconds[name] += spent
        if kind in ("wrong", "stopped") or (arguments.verbose and kind == "declined"):
            print(f"{kind} ({answer[:100]}): {name} {seed}: {call}", flush=True)
    for name, tally in tallies.items():
        print(f"{name:40} {seconds[name]:7.1f} s  {dict(tally)}")
    total = sum(tallies.values(), Counter())
    print(dict(total))
    return bool(total["wrong"] + total["stopped"])


if __name__ == "__main__":
    sys.exit(main())
