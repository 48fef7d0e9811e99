"""Change one token of each true claim with sorts, and ask the kernel and the search for a witness apart.

    python tests/benchmarks/sorted_mutations.py [CHANGES_OF_EACH]

A change that is both proved and refuted is a fault of one of them. One that is neither has escaped.
"""

import re
import runpy
import sys
from collections import Counter
from pathlib import Path
from random import Random

from workings.derivations import InputError
from workings.derivations.goals import Sources
from workings.verify.proof.tactics.sorted_goals import proof_of
from workings.verify.witness.trying import Trying

EDITS = [
    (r"\^T|\^H|\^-1", ""),
    (r"\b([A-Z])\b(?!\^)", r"\1^T"),
    (r"\^H", "^T"),
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r"\b2\b", "3"),
    (r"<=", ">="),
    (r"conj", ""),
    (r"\b([A-Za-z](?:\^T|\^-1)?)\*([A-Za-z](?:\^T|\^-1)?)(?![\w(^])", r"\2*\1"),
    *((rf"\b{old}\b", new) for old, new in ("AB", "BA", "xy", "yx", "nk", "kn", "ab", "zw", "fg", "mc")),
]
VERDICTS = {(True, False): "still true", (False, True): "refuted", (False, False): "escaped"}


def changes(text):
    found = ((match, new) for pattern, new in EDITS for match in re.finditer(pattern, text))
    return [text[: m.start()] + m.expand(new) + text[m.end() :] for m, new in found]


def outcome(text, assumed):
    try:
        reader = Sources(assumed)
        typed = reader.typed(reader.links(text))
    except InputError:
        return "an error of shape or syntax"
    trying = Trying(typed.formulas[0], typed.context)
    refuted = trying.failure() is not None
    if not (refuted or trying.held):
        return "nowhere defined"
    return VERDICTS.get((proof_of(typed.formulas[0], typed.context, 5) is not None, refuted), "IN DISPUTE")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 3
    random, tally = Random(0), Counter()
    for _, text, assumed in runpy.run_path(str(Path(__file__).with_name("sorted_claims.py")))["cases"]():
        for mutant in random.sample(changes(text), min(count, len(changes(text)))):
            tally[found := outcome(mutant, assumed)] += 1
            if found in ("escaped", "IN DISPUTE"):
                print(f"{found}: {mutant}", flush=True)
    print(", ".join(f"{name}: {n}" for name, n in tally.most_common()))
