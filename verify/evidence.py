"""What a method can find, and the one function that turns it into a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from workings.derivations.printing import with_fonts
from workings.derivations.steps import Step
from workings.verify.verdict import Finding, Verdict, Witness


@dataclass(frozen=True)
class Proof:
    """An argument that covers the whole domain. `method` completes "proved by".

    Only the kernel makes one. Anyone else who calls `Proof` gets an `Assurance`.
    """

    method: str
    steps: tuple[Step, ...] = ()

    def __new__(cls, *fields: Any, **named: Any) -> Any:
        return Assurance(*fields, **named) if cls is Proof else super().__new__(cls)


@dataclass(frozen=True)
class Assurance:
    """The word of a user's own check that it has a proof."""

    method: str
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """A point at which the claim seems to fail. It counts only if `recheck` finds so again, separately."""

    witness: Witness
    recheck: Callable[[], bool]
    method: str = "evaluation"
    remark: str = ""


@dataclass(frozen=True)
class Rejection:
    """A statistical test that a true claim would fail with probability at most `level`."""

    witness: Witness
    level: float
    method: str = "Monte Carlo"
    remark: str = ""


@dataclass(frozen=True)
class Malformed:
    """A formula that is wrong whatever its names stand for, as one with a bracket that is never closed."""

    reason: str


@dataclass(frozen=True)
class Survey:
    """A search that found nothing. `resolution` is the smallest error it would have seen, in words."""

    count: int
    resolution: str
    unit: str = "points"
    method: str = "search"
    remark: str = ""


@dataclass(frozen=True)
class Gap:
    """Why nothing can be said, and what would help."""

    reason: str


@dataclass(frozen=True)
class Premise:
    """A definition or a cited result."""

    reason: str


Evidence = Proof | Assurance | Counterexample | Rejection | Malformed | Survey | Gap | Premise

_WEAKEST_FIRST = (Malformed, Counterexample, Rejection, Gap, Survey, Premise, Assurance, Proof)
OWN_WORD = "the word of your own check"


def judge(evidence: Evidence) -> Finding:
    """The verdict that the evidence supports. Add names and places with `dataclasses.replace`."""
    match evidence:
        case Proof(method, steps):
            return Finding(Verdict.PROVED, f"by {method}", method=method, steps=steps)
        case Assurance(method, steps):
            method = f"{method}, on {OWN_WORD}"
            return Finding(Verdict.PROVED, f"by {method}", method=method, steps=steps)
        case Counterexample(witness, recheck, method, remark):
            if not recheck():
                return judge(Gap(f"it seemed that {witness}, but a second evaluation did not confirm that"))
            message = _joined(str(witness), remark)
            return Finding(Verdict.REFUTED, message, method=method, witness=witness, ok=False)
        case Rejection(witness, level, method, remark):
            message = _joined(f"{witness} (false-alarm rate at most {level:.0e})", remark)
            return Finding(Verdict.REFUTED, message, method=method, witness=witness, ok=False)
        case Malformed(reason):
            return Finding(Verdict.REFUTED, reason, method="inspection", ok=False)
        case Survey(count, resolution, unit, method, remark):
            if count < 1:
                return judge(Gap(_joined("no point could be tested", remark)))
            seen = f"{resolution} would have been seen" if resolution else ""
            counted = f"{count:,} {unit if count > 1 else unit.removesuffix('s')}"
            return Finding(Verdict.TESTED, _joined(f"no failure in {counted}", seen, remark), method=method)
        case Gap(reason):
            return Finding(Verdict.UNDECIDED, with_fonts(reason), ok=False)
        case Premise(reason):
            return Finding(Verdict.ASSUMED, reason)
    raise TypeError(f"{evidence!r} is not evidence")


def weakest(parts: Iterable[tuple[str, Evidence]]) -> Evidence:
    """The evidence for several labelled claims together, which is no stronger than that for any one."""
    found = list(parts)
    if not found:
        return Gap("there is nothing to check")
    label, worst = min(found, key=lambda part: [isinstance(part[1], k) for k in _WEAKEST_FIRST].index(True))
    if len(found) == 1 and not label:
        return worst
    if isinstance(worst, Proof | Assurance):
        proofs = [part for _, part in found if isinstance(part, Proof | Assurance)]
        methods = dict.fromkeys(method for proof in proofs for method in proof.method.split(", "))
        steps = dict.fromkeys(step for proof in proofs for step in proof.steps)
        return replace(worst, method=", ".join(methods), steps=tuple(steps))
    alike = [name for name, part in found if isinstance(part, Counterexample | Rejection)]
    if isinstance(worst, Counterexample | Rejection):
        others = f"so {'does' if len(alike) == 2 else 'do'} {', '.join(n for n in alike if n != label)}"
        return replace(
            worst, remark=_joined(f"{label} fails", others if len(alike) > 1 else "", worst.remark)
        )
    if isinstance(worst, Survey):
        return replace(worst, remark=_joined(f"{label} is not proved", worst.remark))
    return replace(worst, reason=f"{label}: {worst.reason}")


def _joined(*clauses: str) -> str:
    return "; ".join(clause for clause in clauses if clause)
