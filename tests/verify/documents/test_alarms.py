import pytest

from workings.verify.documents.meaning import alarms
from workings.verify.documents.meaning.rules.table import RULES, Role


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_decides_its_example(check, verdicts, monkeypatch, rule):
    decided = {finding.rule: finding.verdict for finding in check(rule.example)}
    if rule.role in (Role.CHARGE, Role.INSPECTION):
        assert decided[rule.name] == "refuted"
    else:
        assert rule.name in decided or "tested" in decided.values()
        raised = verdicts(rule.example).count("r")
        assert raised == (rule.name == "same-slip")
        monkeypatch.setattr(alarms, "RULES", [other for other in RULES if other is not rule])
        assert verdicts(rule.example).count("r") > raised


@pytest.mark.parametrize("letter", ["m", "c", "d", "G", "Z", r"\hbar", "k_B", r"\epsilon"])
def test_no_letter_silences_an_alarm(verdicts, letter):
    assert verdicts(rf"\[ y = \tfrac12 {letter} v^2 + g h = \tfrac12 (v^2 + 2 g h) \]") == "ar"
    assert verdicts(rf"\[ \sum_{{j=1}}^2 j / {letter} = 2^{{{letter}}} \]") == "r"


@pytest.mark.parametrize(
    "words",
    [
        "For the floating body,",
        "The small drop of water has",
        "With a wrong key in the Boolean field of the record,",
        "In this case the set of scalars has",
        "At the meeting of the rooted trees,",
    ],
)
def test_no_word_silences_an_alarm_by_accident(verdicts, words):
    assert verdicts(rf"{words} \[ (a + b)^2 = a^2 + b^2 \]") == "r"
    assert verdicts(rf"{words} \[ y = \tfrac12 m v^2 + g h = \tfrac12 (v^2 + 2 g h) \]") == "ar"
