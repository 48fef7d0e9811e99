"""Plain text for what a result rests on, and for an edit."""

from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.latex.tree import Node
from workings.derivations.printing import name_text, with_fonts
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.attempts import DIMENSION, Attempt
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.doubts import held_fixed
from workings.verify.documents.meaning.equations import Equation
from workings.verify.documents.meaning.mends import Mend
from workings.verify.slips.edits import Slip

MAX_QUOTED = 70
_KINDS = {"mean": "E[…]", "cov": "a variance", "deriv": "a derivative", "sum": "a sum", "int": "an integral"}
_AROUND = {"sum": "terms of the sums", "prod": "factors of the products", "lim": "formulas under the limits"}
_AROUND |= {
    "int": "integrands",
    "antideriv": "integrands",
    "mean": "formulas under the means",
    "extremum": "objectives",
}


def _where(other: Assertion, attempt: Attempt) -> str:
    source, line = other.passage.opener.source, other.chain.relations[0].line
    if source.path.suffix == ".toml":
        return source.path.name
    here = source is attempt.site.statement.passage.opener.source
    return f"line {line}" if here else f"{source.path.name}:{line}"


def _label(node: Node) -> str:
    """A short name for a part, without the cost of SymPy."""
    if node.kind == "apply":
        return f"{name_text(node.args[0].text)}(…)"
    return name_text(node.text) if node.kind == "sym" else _KINDS.get(node.kind, "an expression")


def _use(fact: Equation, attempt: Attempt) -> str:
    value = f" = {name_text(fact.value.text)}" if fact.value.kind in ("num", "sym") else ""
    how = "solved from" if fact.solved and not value else "from"
    return f"{_label(fact.name)}{value} {how} {_where(fact.statement, attempt)}"


def _convention(fact: Equation) -> str:
    """What was taken for granted."""
    name, value = fact.name, fact.value
    if name.kind == "matrix":
        return "reading [A, B] as a commutator"
    if name.kind == "apply" and not name.args[0].text[0].isalpha():
        return "with the dot product for the inner product"
    if value.kind == "element":
        return f"reading {_label(name)} as an entry of {_label(value.args[0])}"
    if name == UNSTATED:
        return f"reading {_label(value)} as the number of terms"
    if value.kind == "int":
        return "reading ℒ as the Laplace transform"
    if name.kind == "fn":
        return "reading |S| as the number of terms of a sum over S"
    if name.kind == "sym" and "sum" in value.kinds:
        return f"reading {_label(name)} as a harmonic number"
    is_defined = fact.partial or name.kind == "sym"
    return f"with the usual {_label(name)}" if is_defined else "by the laws of probability"


def grounds(attempt: Attempt) -> list[str]:
    """What a result rests on besides the step itself."""
    clauses = [f"reading {with_fonts(alternative)}" for alternative in sorted(attempt.reading.taken)]
    if isinstance(attempt.tests, Assertion):
        how = "put into" if attempt.uses else "by rearranging"
        clauses.append(f"{how} the equation from {_where(attempt.tests, attempt)}")
    elif attempt.tests:
        clauses.append(f"as the density must have {attempt.tests}")
    elif stated := dict.fromkeys(_use(it, attempt) for it in attempt.uses.values() if not it.is_standard):
        clauses.append(f"with {', '.join(stated)}")
    clauses += dict.fromkeys(_convention(fact) for fact in attempt.uses.values() if fact.is_standard)
    if attempt.site.granted and (before := attempt.site.statement.previous):
        clauses.append(f"given the inequality from {_where(before, attempt)}")
    if attempt.premise:
        clauses.append(f"given the equation from {_where(attempt.premise.statement, attempt)}")
    clauses += [f"comparing the {words}" for kind, words in _AROUND.items() if kind in attempt.around][:1]
    if attempt.meaning.constant_in:
        clauses.append("up to a constant, by comparing derivatives")
    elif attempt.up_to:
        names = " and ".join(map(_label, attempt.up_to.variables))
        what = "factor, by each side's ratio" if attempt.up_to.factor else "term, by each side's change"
        clauses.append(f"up to a constant {what} between two values of {names}")
    return clauses


def reservations(attempt: Attempt) -> list[str]:
    """How the test of a step that held fell short of all that the step says."""
    meaning, rivals = attempt.meaning, attempt.reading.rivals
    functions = dict.fromkeys(name_text(name.rstrip(",;|")) for name in attempt.specimen.functions)
    symmetric = " and ".join(map(name_text, attempt.symmetric))
    numbers = " and ".join(map(name_text, attempt.plain_capitals)) if meaning.matrices else ""
    fixed = " and ".join(map(name_text, held_fixed(attempt)))
    clauses = {
        f"in the usual reading, though one could read {with_fonts(''.join(rivals[:1]))}": rivals,
        "only for positive values": attempt.result.status is Status.HOLDS_IF_POSITIVE,
        "in the range that the text states": attempt.in_stated_range,
        f"with sample functions for {', '.join(functions)}": attempt.specimen.functions,
        f"with {fixed} held fixed": fixed,
        "over small random laws": meaning.random,
        f"with vectors and matrices of size {DIMENSION}": meaning.matrices,
        f"with {symmetric} symmetric": symmetric,
        f"with no matrix for {numbers}": numbers,
    }
    return [clause for clause, applies in clauses.items() if applies]


def description(mend: Mend, attempt: Attempt) -> str:
    """The slip that an edit mends."""
    if attempt.tests:
        return f"on the right, {mend.edit.described(MAX_QUOTED)}"
    if mend.within:
        return f"in the formula for {_use(mend.within, attempt)}, {mend.edit.described(MAX_QUOTED)}"
    lost = mend.side == 0 and mend.edit.slip in (Slip.EXTRA_FACTOR, Slip.EXTRA_TERM)
    words = mend.edit.described(MAX_QUOTED)
    return f"on the {('left', 'right')[mend.side]}, {words}{', or it is missing on the right' * lost}"
