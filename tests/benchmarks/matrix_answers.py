"""Ask `derive` each question about vectors and matrices, and compare its answer with the known one.

python tests/benchmarks/matrix_answers.py
"""

from pathlib import Path

from sympy import Eq

from workings.derivations import InputError, Unsolved
from workings.derivations.formulas.terms import built
from workings.derivations.goals import Sources
from workings.verify import derive
from workings.verify.witness.trying import Trying


def cases():
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            assumed = line[2:].split("; ")
        elif not line.startswith("#"):
            yield (*line.split(" => "), assumed)


def is_right(question, answer, assumed):
    try:
        found = derive(question, assume=assumed)
    except (InputError, Unsolved):
        return False
    reader = Sources(assumed)
    (known,), *_ = reader.typed(reader.links(answer))
    trying = Trying(built(Eq, found.formula, known), found.context)
    return found.is_closed and not trying.failure(6) and bool(trying.held)


if __name__ == "__main__":
    outcomes = [(case[0], is_right(*case)) for case in cases()]
    print(*(f"missed: {question}" for question, right in outcomes if not right), sep="\n")
    print(f"{sum(right for _, right in outcomes)} of {len(outcomes)} are right")
