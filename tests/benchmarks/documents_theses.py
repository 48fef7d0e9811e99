"""A round on whole documents: every alarm, to be judged by reading, and the share of planted slips caught.

    python tests/benchmarks/documents_theses.py MAIN_FILE... [--slips 10] [--show VERDICT_OR_RULE...]

Each document is read once. A slip is planted in the right side of a step that passed, and only that step is
judged again. A change that leaves the step true counts as missed, so the figure is a lower bound.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

from workings.verify.documents import check, portions
from workings.verify.documents.assertions import ChainSide
from workings.verify.documents.meaning.judge import Judge


def slips(pieces):
    """Each way to flip a sign, change a digit or lose a square."""
    for place, piece in enumerate(pieces):
        before = [other.text for other in pieces[max(0, place - 2) : place]]
        if "_" in before:
            continue
        if piece.text in ("+", "-"):
            yield place, "+" if piece.text == "-" else "-"
        elif piece.text.isdecimal() and not "".join(before[-1:]).isdecimal() and "." not in before:
            yield place, "1" if piece.text == "2" and "^" in before else str(int(piece.text) % 9 + 1)


def planted(knowledge, step, rng):
    """The finding on a step with a slip in it."""
    sides, side = step.statement.sides, step.sides[1]
    place, text = rng.choice(list(slips(side.pieces)))
    pieces = [*side.pieces[:place], side.pieces[place]._replace(text=text), *side.pieces[place + 1 :]]
    sides[step.index + 1] = ChainSide(pieces, side.habits, varied=side.varied)
    try:
        return portions.decided(Judge(knowledge, 0), step)[1]
    finally:
        sides[step.index + 1] = side


def shown(finding):
    lines = (" ".join(line.split())[:260] for line in finding.excerpt[:9])
    head = (
        f"{Path(finding.file).name}:{finding.line} {finding.verdict} {finding.rule}: {finding.message[-260:]}"
    )
    return "\n    ".join([head, *lines])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--slips", type=int, default=10, help="for each document")
    parser.add_argument("--show", nargs="*", default=["refuted"], help="verdicts, rules, or 'missed'")
    arguments = parser.parse_args()
    total, rules = Counter(), Counter()
    for path in arguments.paths:
        start, rng = time.process_time(), random.Random(0)
        knowledge = portions.prepared(next(check.documents_at([path], {}))).knowledge
        judge = Judge(knowledge, 0)
        findings = {step: portions.decided(judge, step)[1] for step in judge.steps()}
        seconds, tally = time.process_time() - start, Counter(str(f.verdict) for f in findings.values())
        rules.update(finding.rule for finding in findings.values() if finding.rule)
        for finding in findings.values():
            if {str(finding.verdict), finding.rule} & set(arguments.show):
                print(shown(finding))
        passed = [s for s, f in findings.items() if f.verdict == "tested" and any(slips(s.sides[1].pieces))]
        for step in rng.sample(passed, min(len(passed), arguments.slips)):
            finding = planted(knowledge, step, rng)
            tally.update(planted=1, caught=finding.verdict == "refuted")
            if finding.verdict != "refuted" and "missed" in arguments.show:
                print("missed:", shown(finding))
        print(f"== {path}: {dict(tally)} in {seconds:.0f} s", flush=True)
        total += tally
    print(dict(total), dict(rules.most_common()), sep="\n")


if __name__ == "__main__":
    main()
