"""Claims as pytest's items."""

from collections.abc import Generator
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from typing import Any

import pytest

from workings.cli.pytest_plugin import DISCREPANCY
from workings.derivations.errors import InputError
from workings.derivations.studies import not_found, selected
from workings.verify.checking import check_all
from workings.verify.claims import SECONDS, Claim
from workings.verify.targets import claims_in
from workings.verify.verdict import Finding, Verdict


class ClaimItem(pytest.Item):
    """A claim as a test. A known erratum is an expected failure, and what cannot be checked is skipped."""

    def __init__(self, *, claim: Claim, **node: Any) -> None:
        super().__init__(**node)
        self.claim = claim

    def runtest(self) -> None:
        """Check the claim."""
        try:
            finding = Checker.of(self.session).of_item(self)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        refuted = finding.verdict == Verdict.REFUTED
        why = finding.cause.description if finding.cause else finding.message
        if not finding.ok and finding.correction is not None:
            why = finding.message  # it says what is wrong with the erratum
        if refuted or not finding.ok:
            standing = "known erratum" if finding.ok else str(finding.verdict)
            self.user_properties.append((DISCREPANCY, (self.name, standing, why)))
        if not finding.ok or (refuted and self.config.getoption("workings_strict")):
            pytest.fail(_evidence(finding), pytrace=False)
        if refuted:
            pytest.xfail(why)
        if finding.verdict in (Verdict.UNDECIDED, Verdict.ASSUMED):
            pytest.skip(f"{finding.verdict}: {finding.message}")

    def reportinfo(self) -> tuple[Path, int, str]:
        """The line of the test module that makes the claim, if it is made there."""
        is_here = self.claim.file is not None and Path(self.claim.file) == self.path
        return self.path, (self.claim.line or 1) - 1 if is_here else 0, self.name


def items_of(module: pytest.Module, name: str, value: object) -> list[pytest.Item]:
    """The tests for the claims that one top-level variable holds."""
    found = claims_in({name: value})
    return [ClaimItem.from_parent(module, name=key, claim=claim) for key, claim in found.items()]


def _evidence(finding: Finding) -> str:
    from workings.typeset.terminal import Terminal
    from workings.typeset.verdicts import in_full

    return "\n".join(line.plain for line in in_full(Terminal(), finding))


class Checker:
    """Checks each claim of a run once. Claims that follow each other are checked together, on all cores."""

    _KEY = pytest.StashKey["Checker"]()

    def __init__(self, session: pytest.Session) -> None:
        self._session = session
        self._findings: dict[tuple[str, int], Finding] = {}
        self._ahead: Generator[tuple[tuple[str, int], Finding], None, None] | None = None
        session.config.add_cleanup(self._stop)

    @classmethod
    def of(cls, session: pytest.Session) -> "Checker":
        """The one checker of a session."""
        if cls._KEY not in session.stash:
            session.stash[cls._KEY] = cls(session)
        return session.stash[cls._KEY]

    def of_item(self, item: ClaimItem) -> Finding:
        """The finding on a test's claim."""
        # Under xdist, the items that follow may fall to other processes.
        later = (
            [item]
            if hasattr(item.config, "workerinput")
            else self._session.items[self._session.items.index(item) :]
        )
        run = takewhile(lambda other: isinstance(other, ClaimItem), later)
        return self._first([(other.name, other.claim) for other in run if isinstance(other, ClaimItem)])

    def by_name(self, name: str) -> Finding:
        """The finding on the collected claim of that name, or else on a study's."""
        claims = [
            item.claim for item in self._session.items if isinstance(item, ClaimItem) and item.name == name
        ]
        catalog = {} if claims else selected("verify", "CLAIMS", name).get(name)
        if catalog is None:
            raise not_found(name, "claim", ("verify", "CLAIMS"))
        return self._first([(name, claims[0] if claims else catalog[name])])

    def _first(self, claims: list[tuple[str, Claim]]) -> Finding:
        wanted = _key(claims[0])
        if wanted not in self._findings and self._ahead is not None:
            try:
                self._findings.update([next(self._ahead)])
            except (StopIteration, InputError):  # it ended, perhaps at this very claim: ask again below
                self._ahead = None
        if wanted not in self._findings:
            self._stop()
            self._ahead = self._checked([claim for claim in claims if _key(claim) not in self._findings])
            self._findings.update([next(self._ahead)])
        return self._findings[wanted]

    def _checked(
        self, claims: list[tuple[str, Claim]]
    ) -> Generator[tuple[tuple[str, int], Finding], None, None]:
        option = self._session.config.getoption
        findings: Any = check_all(
            claims, seed=option("workings_seed"), seconds=option("workings_seconds") or SECONDS
        )
        with closing(findings):
            yield from zip(map(_key, claims), findings, strict=True)

    def _stop(self) -> None:
        if self._ahead is not None:
            self._ahead.close()


def _key(named: tuple[str, Claim]) -> tuple[str, int]:
    return named[0], id(named[1])
