"""A claim: a question that can be examined, and what its author says about it."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, TypedDict, Unpack

from sympy import Basic

from workings.derivations.errors import InputError
from workings.derivations.results import Table
from workings.verify.evidence import (
    OWN_WORD,
    Assurance,
    Counterexample,
    Evidence,
    Gap,
    Premise,
    Proof,
    Rejection,
    Survey,
    weakest,
)
from workings.verify.verdict import Cause, Kind, Weight, Witness

SECONDS = 30.0


@dataclass(frozen=True)
class Settings:
    """What one run fixes for every claim: the seed, and the time limit of each."""

    seed: int = 0
    seconds: float = SECONDS
    thorough: bool = True  # false where the slow methods, which only add a proof, are not worth the wait


class Question(ABC):
    """One kind of claim. Its methods run in a worker process, under the time limit."""

    statement: Basic | None = None
    printed: Basic | None = None
    derived: Basic | None = None
    conditions: tuple[Basic, ...] = ()
    read_as: tuple[str, ...] = ()  # the sorts, facts and conventions of its names
    table: Table | None = None

    @abstractmethod
    def examine(self, settings: Settings) -> Evidence:
        """Look for a proof or a witness."""

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The smallest edit that makes the refuted claim hold. It is called on the object just examined."""
        return None

    def reprinted(self, printed: Any) -> "Question":
        """The same question about another printed form."""
        raise InputError(f"the correction of this kind of claim must itself be a claim, not {printed!r}")


class About(TypedDict, total=False):
    """The keywords that every kind of claim takes."""

    title: str
    source: str
    note: str
    kind: Kind | str
    require: Literal["proved", "tested"]
    quoted: bool


@dataclass(frozen=True)
class Claim:
    """Something to be checked. At the top level of a test module, it is a test."""

    question: Question
    title: str = ""
    source: str = ""
    note: str = ""
    kind: Kind = Kind.MATHEMATICS
    require: Literal["proved", "tested"] = "tested"
    correction: "Claim | None" = None
    file: str | None = None
    line: int | None = None
    end_line: int | None = None
    quoted: bool = True
    weight: Weight | None = None
    gist: str = ""
    recurrences: "tuple[Claim, ...]" = ()

    def erratum(
        self,
        correction: Any,
        weight: Weight | str | None = None,
        gist: str = "",
        *,
        recurs: "Iterable[Claim]" = (),
    ) -> "Claim":
        """This claim, marked as known to fail. The correction is a claim, or the right printed form.

        Both are checked on every run, which fails unless this claim is refuted and its correction holds.
        `gist` says on one line what is wrong. The claims in `recurs` repeat the error, and must fail too.
        """
        if weight is not None and weight not in list(Weight):
            raise InputError(f"weight is one of {', '.join(map(repr, map(str, Weight)))}, not {weight!r}")
        again = (recurs,) if isinstance(recurs, Claim) else tuple(recurs)
        if not all(isinstance(claim, Claim) for claim in again):
            raise InputError("recurs takes the claims that repeat the error")
        if not isinstance(correction, Claim):
            question = self.question.reprinted(correction)
            correction = replace(self, question=question, note="", correction=None, recurrences=())
        weighed = None if weight is None else Weight(weight)
        return replace(self, correction=correction, weight=weighed, gist=gist, recurrences=again)

    def __bool__(self) -> bool:
        raise TypeError("a claim is not true or false until it is checked: use check(claim).ok")


def claim_of(question: Question, **about: Unpack[About]) -> Claim:
    """The claim that asks `question`, placed at the line of the user's file that made it."""
    if unknown := about.keys() - About.__optional_keys__:
        raise InputError(f"a claim has no keyword {min(unknown)}")
    if about.get("require", "tested") not in ("proved", "tested"):
        raise InputError(f"require is 'proved' or 'tested', not {about['require']!r}")
    if (kind := about.pop("kind", Kind.MATHEMATICS)) not in list(Kind):
        raise InputError(f"kind is one of {', '.join(map(repr, map(str, Kind)))}, not {kind!r}")
    fields: dict[str, Any] = {**about, **_caller()}
    return Claim(question, kind=Kind(kind), **fields)


def _caller() -> dict[str, Any]:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if frame is None:
        return {}
    line, end_line, *_ = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    return {"file": frame.f_code.co_filename, "line": line, "end_line": end_line}


@dataclass
class Examined(Question):
    """A question that a function of ours answers."""

    look: Callable[[Settings], Evidence]
    statement: Basic | None = None

    def examine(self, settings: Settings) -> Evidence:
        """The function's evidence."""
        return self.look(settings)


class _Custom(Examined):
    def examine(self, settings: Settings) -> Evidence:
        match evidence := self.look(settings):
            case Proof(method, steps):  # even the kernel's proof may be of some other statement
                return Assurance(method, steps)
            case Survey(remark=remark):
                return replace(evidence, remark="; ".join(filter(None, (remark, f"this is {OWN_WORD}"))))
        return evidence


def custom(
    examine: Callable[[Settings], Evidence], statement: Basic | None = None, **about: Unpack[About]
) -> Claim:
    """A claim whose evidence comes from your own function. A pass is reported as its own word."""
    return claim_of(_Custom(examine, statement), **about)


def assumed(reason: str, **about: Unpack[About]) -> Claim:
    """A definition or a cited result, which is listed and not checked."""
    return custom(lambda _: Premise(reason), **about)


def uncheckable(reason: str, **about: Unpack[About]) -> Claim:
    """A statement that cannot be checked. It is listed as undecided, and does not fail a run."""
    about["kind"] = Kind.UNCHECKABLE
    return custom(lambda _: Gap(reason), **about)


@dataclass
class Together(Question):
    """Labelled questions that must all hold."""

    parts: tuple[tuple[str, Question], ...]

    def __post_init__(self) -> None:
        self._failed: Question | None = None
        self.read_as = tuple(dict.fromkeys(line for _, part in self.parts for line in part.read_as))
        shared = [set(part.conditions) for _, part in self.parts]
        self.conditions = tuple(c for c in self.parts[0][1].conditions if all(c in s for s in shared))

    def examine(self, settings: Settings) -> Evidence:
        """The weakest evidence among the parts. A part that fails lends the whole its formulas."""
        found = [(label, part.examine(settings)) for label, part in self.parts]
        for failure in (Rejection, Counterexample):
            for (_, part), (_, evidence) in reversed(list(zip(self.parts, found, strict=True))):
                if isinstance(evidence, failure):
                    self._failed = part
                    self.statement, self.conditions = part.statement, part.conditions
                    self.read_as = part.read_as
                    self.printed, self.derived = part.printed, part.derived
        return weakest(found)

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The cause of the first failure."""
        return self._failed.explain(witness, settings) if self._failed else None


def all_of(parts: Mapping[str, Claim] | Iterable[Claim], **about: Unpack[About]) -> Claim:
    """One claim that holds if all the parts do. A mapping gives each part a label."""
    labelled = (
        parts.items() if isinstance(parts, Mapping) else ((f"part {i}", c) for i, c in enumerate(parts, 1))
    )
    questions = []
    for label, part in labelled:
        if not isinstance(part, Claim) or part.correction is not None:
            raise InputError(f"{label} must be a claim, and only the whole can be marked as an erratum")
        if part.require == "proved":
            about.setdefault("require", "proved")
        questions.append((str(label), part.question))
    if not questions:
        raise InputError("all_of needs at least one claim")
    return claim_of(Together(tuple(questions)), **about)
