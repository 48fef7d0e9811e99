import pytest

from workings.verify import claim
from workings.verify.claims import Settings
from workings.verify.evidence import judge


@pytest.fixture
def question():
    """The question in a line "statement | assumptions"."""

    def read(line):
        statement, *assumed = line.split("|")
        return claim(statement, assumed).question

    return read


@pytest.fixture
def decide(question):
    """The finding on such a line, in this process and with no search for a cause."""
    return lambda line: judge(question(line).examine(Settings(seconds=120)))
