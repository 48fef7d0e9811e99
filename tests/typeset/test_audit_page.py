from sympy import Eq, Symbol

from workings.typeset.audit_page import MARKER, audit_page
from workings.verify import Finding, Kind, Verdict, Weight, Witness

x = Symbol("x")
SLIP = Finding(
    Verdict.REFUTED,
    "at x = 1, the left side is 2 and the right side is 1",
    name="paper.slip",
    title="Twice is *once*",
    weight=Weight.SMALL,
    statement=Eq(2 * x, x),
    witness=Witness({"x": 1}, "2", "1", ("Ab", "aB")),
    correction=Finding(Verdict.PROVED, "by z3", statement=Eq(2 * x, x + x, evaluate=False)),
)
FINDINGS = [
    SLIP,
    Finding(Verdict.PROVED, "", name="paper.norm", title="|x| <b>is</b> $1"),
    Finding(Verdict.UNDECIDED, "The data are lost", name="paper.data", kind=Kind.UNCHECKABLE),
]


def test_findings_are_sorted_into_sections_and_their_text_stays_text():
    lines = audit_page("# Audit\n", FINDINGS).splitlines()
    headings = [line for line in lines if line.startswith("#")]
    assert headings == [
        "# Audit",
        "## Small errata",
        r"### Twice is \*once\*",
        "## What holds",
        "## What cannot be checked",
    ]
    assert r"| `paper.norm` |  | \|x\| \<b>is\</b> \$1. | proved |" in lines
    assert {"Ab", "aB", f"- **Witness:** {SLIP.message}"} <= set(lines)


def test_only_what_follows_the_introduction_is_replaced():
    page = audit_page(audit_page("# Audit\n\nMy own words.\n", FINDINGS), FINDINGS[1:])
    assert page.startswith(f"# Audit\n\nMy own words.\n\n{MARKER}\n\nOf 2 claims: 1 proved, 1 undecided.")
    assert "paper.slip" not in page
