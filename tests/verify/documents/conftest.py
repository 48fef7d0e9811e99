import pytest

from workings.verify.documents import check_documents


@pytest.fixture
def check(tmp_path):
    """The findings on a document with this text, beside some other files."""

    def check(text, name="thesis.tex", **others):
        for other, content in {name: text, **others}.items():
            (tmp_path / other).parent.mkdir(exist_ok=True)
            (tmp_path / other).write_text(content, encoding="utf-8")
        return check_documents([tmp_path / name])

    return check


@pytest.fixture
def verdicts(check):
    """The first letters of the verdicts on a document, in order."""
    return lambda *text, **others: "".join(finding.verdict[0] for finding in check(*text, **others))
