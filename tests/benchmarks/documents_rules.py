"""Count how often each alarm rule decides on some documents.

    python tests/benchmarks/documents_rules.py FILE_OR_FOLDER... [--show RULE...]

A bar or an excuse is *needed* where the step would be an alarm without it.
"""

import argparse
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from workings.verify.documents import check, check_documents
from workings.verify.documents.meaning import alarms
from workings.verify.documents.meaning.judge import Judge
from workings.verify.documents.meaning.rules.table import RULES, Role


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--show", nargs="*", default=[], help="print the steps that these rules decide")
    arguments = parser.parse_args()
    needed, judged = Counter(), Judge.outcome

    def counted(judge, step):
        outcome = judged(judge, step)
        rule = getattr(outcome, "rule", "")
        if name := getattr(rule, "name", rule):
            with patch.object(alarms, "RULES", [other for other in RULES if other.name != name]):
                without = judged(judge, step)
            needed[name] += is_alarm(without) != is_alarm(outcome)
        return outcome

    with patch.object(Judge, "outcome", counted), patch.object(check, "cores", lambda: 1):
        findings = check_documents(arguments.paths)
    for finding in findings:
        if finding.rule in arguments.show:
            print(f"{finding.name}: {finding.rule}: {finding.message}", *finding.excerpt, sep="\n    ")
    decides = Counter(finding.rule for finding in findings)
    print(f"{len(findings)} steps\n{'rule':24}{'role':8}decides needed")
    for rule in RULES:
        print(f"{rule.name:24}{rule.role.value:8}{decides[rule.name]:7}{needed[rule.name]:7}")


def is_alarm(outcome):
    return getattr(getattr(outcome, "rule", None), "role", None) in (Role.CHARGE, Role.INSPECTION)


if __name__ == "__main__":
    main()
