from itertools import pairwise

import pytest

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex import tokens
from workings.verify.documents import check_documents

TRUE, FALSE = "(a+b)^2 = a^2 + 2ab + b^2", "(a+b)^2 = a^2 - 2ab + b^2"


def problems(findings):
    return [(f.file.rsplit("/")[-1], f.line, f.message) for f in findings if f.method == "reading"]


@pytest.mark.parametrize(
    "wrapper",
    [
        r"\[ # \]",
        "$$#$$",
        r"\begin{equation*}#\end{equation*}",
        r"\begin{gather}#\label{a_b}\end{gather}",
        r"\begin{alignat}{2}#\tag{3}\end{alignat}",
        r"\begin{equation}\begin{split}#\end{split}\end{equation}",
        r"\begin{IEEEeqnarray}{rCl}#\end{IEEEeqnarray}",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be # \ee",
        r"\newenvironment{eq}{\begin{displaymath}}{\end{displaymath}}\begin{eq}#\end{eq}",
    ],
)
def test_every_display_is_read(verdicts, wrapper):
    assert verdicts(wrapper.replace("#", TRUE) + wrapper.replace("#", FALSE.replace("a", "c"))) == "tr"


@pytest.mark.parametrize(
    "wrapper",
    [
        "% $$#$$",
        r"\begin{verbatim}$$#$$\end{verbatim}",
        r"\verb|$$#$$|",
        r"\iffalse $$#$$ \fi",
        r"\end{document} $$#$$",
    ],
)
def test_what_is_not_displayed_is_not_checked(verdicts, wrapper):
    assert verdicts(wrapper.replace("#", FALSE)) == ""


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\sq}[1]{(#1)^2}", r"\sq{x+1}"),
        (r"\newcommand*\pw[2][2]{(#2)^{#1}}", r"\pw{x+1}"),
        (r"\newcommand\pw[2][3]{(#2)^{#1}}", r"\pw[2]{x+1}"),
        (r"\def\sq(#1){(#1)^2}", r"\sq(x+1)"),
        (r"\def\two#1#2{(#1+#2)^2}", r"\two x1"),
        (r"\let\old\sqrt \renewcommand{\sqrt}[1]{\old{#1}}", r"\sqrt{(x+1)^4}"),
        (r"\DeclareMathOperator{\Exp}{exp}", r"\Exp(2\ln(x+1))"),
        (r"\DeclarePairedDelimiter\size{\lvert}{\rvert}", r"\size*{x+1}^2"),
        (r"\NewDocumentCommand{\sq}{m}{(#1)^2}", r"\sq{x+1}"),
        (r"\def\one{1}\providecommand{\one}{2}", r"(x+\one)^2"),
        ("% workings: define \\newcommand{\\one}{1}\n", r"(x+\one)^2"),
    ],
)
def test_macros(verdicts, definition, use):
    assert verdicts(rf"{definition} \[ {use} = x^2 + 2x + 1 \]") == "t"


def test_a_secant_is_no_second(verdicts):
    assert verdicts(r"\[ 3 \sec^2 t = \frac{3}{\cos^2 t} \] \[ 120 \mathrm{sec} = 2 \mathrm{min} \]") == "tt"


def test_findings_carry_the_file_and_lines_of_both_sides(check):
    chapter = "Text.\n\\begin{align}\ny &= \\sq{a+b} \\\\ % a remark\n  &= a^2 + 2ab\n  - b^2\n\\end{align}"
    main = "\\usepackage{amsmath,mine}\n\\begin{document}\\include{parts/one}\\end{document}"
    _, found = check(main, **{"mine.sty": r"\newcommand\sq[1]{(#1)^2}", "parts/one.tex": chapter})
    assert found.file.endswith("one.tex")
    assert (found.verdict, found.line, found.end_line, found.ok) == ("refuted", 3, 5, False)
    assert found.excerpt == tuple(chapter.split("\n")[2:5])


@pytest.mark.parametrize(("first", "body"), [("", r"\include{parts/a}"), ("% !TeX root = ../main.tex", "")])
def test_a_chapter_alone_gets_the_macros_of_its_main_file(verdicts, first, body):
    main = rf"\def\two{{2}} \begin{{document}} \[ 1 = 2 \] {body} \end{{document}}"
    assert verdicts(first + "\n\\[ \\two + 2 = 4 \\]", "parts/a.tex", **{"main.tex": main}) == "t"


def test_one_bad_file_does_not_stop_a_folder(tmp_path):
    (tmp_path / "a.tex").write_text("$$1=1$$", encoding="utf-16")
    (tmp_path / "b.tex").write_text("$$1+1=2$$")
    assert [f.method for f in check_documents([tmp_path])] == ["reading", "numeric test"]


def test_a_folder_checks_an_included_file_once_with_its_macros(tmp_path):
    (tmp_path / "a.tex").write_text(r"\[ \two + 2 = 4 \]")
    (tmp_path / "main.tex").write_text(r"\def\two{2}\begin{document}\input a \end{document}")
    (tmp_path / "notes.md").write_text("$$1 + 1 = 3$$")
    assert [f.verdict for f in check_documents([tmp_path])] == ["tested", "refuted"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (r"\def\a{\a x} \[ \a = 1 \]", r"\a is recursive"),
        (r"\def\a{\b}\def\b{\a} \a", r"\a is recursive"),
        (r"\def\a#1{\a{#1#1}} \a x", r"\a is recursive"),
        (r"\input{thesis}", "loop"),
        (r"\input{absent}", "missing: absent"),
        (r"\[ \frac{1}{2 = 3 \]", "never closed"),
        (r"\[ x^2} = 3 \]", "closes nothing"),
        ("$ x = \n", "never closed"),
        (r"\begin{align} x = ", "never closed"),
        (r"\[" + "{" * 10_000 + "}" * 10_000 + r"\]", "limit"),
        ("% workings: asume x > 0", "unknown directive 'asume'"),
        ("% workings: assume x is positive", "no equation or range"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_reported_and_the_rest_is_checked(check, fault, words):
    findings = check(f"Text.\n{fault}\n\\begin{{equation}}{TRUE}\\end{{equation}}")
    ((file, line, message),) = problems(findings)
    assert (file, line) == ("thesis.tex", 2)
    assert words in message
    assert findings[-1].verdict == "tested"
    assert all(finding.ok for finding in findings)


def test_macros_that_double_without_recursion_are_stopped(check):
    names = [f"\\m{chr(97 + i // 26)}{chr(97 + i % 26)}" for i in range(40)]
    tower = "".join(rf"\def{name}{{{lower}{lower}}}" for lower, name in pairwise(names))
    assert "past the limit" in problems(check(tower + names[-1]))[0][2]


def test_files_that_cannot_be_read(tmp_path, monkeypatch):
    (tmp_path / "wide.tex").write_text("$$1=1$$", encoding="utf-16")
    (tmp_path / "paper.pdf").write_text("")
    (tmp_path / "empty").mkdir()
    for name, words in {
        "wide.tex": "UTF-8",
        "paper.pdf": "no LaTeX",
        "empty": "holds no",
        "no.tex": "no such",
    }.items():
        with pytest.raises(InputError, match=words):
            check_documents([tmp_path / name])
    monkeypatch.setattr(tokens, "MAX_BYTES", 5)
    with pytest.raises(InputError, match="larger than the limit"):
        check_documents([tmp_path / "wide.tex"])


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("latin-1", "\r")])
def test_other_line_ends_and_encodings(tmp_path, encoding, newline):
    path = tmp_path / "a.tex"
    path.write_text(f"% é\nCafé\n\\[ {FALSE} \\]\n", encoding=encoding, newline=newline)
    assert [(f.verdict, f.line) for f in check_documents([path])] == [("refuted", 3)]


def test_only_a_display_environment_is_a_formula_in_markdown(verdicts):
    page = rf"\begin{{theorem}} So $${TRUE}$$ \end{{theorem}} \begin{{align*}} 1 &= 2 \end{{align*}}"
    assert verdicts(page, "page.md") == "tr"


def test_a_flood_of_braces_is_reported_in_part(check):
    assert len(problems(check("{\n" * 5000))) == tokens.MAX_UNBALANCED


def test_markdown(check):
    page = (
        f"---\ntitle: $$1=2$$\n---\nIt costs $5 or $6, 50% off. Let $b\\_1 = 2$.\n\n$$\n3 b_1 = 6 + 0\n$$\n"
        f"`$$1=2$$` <!-- $$1=2$$ -->\n```\n$$1=2$$\n```\n```math\n{TRUE}\n```\n"
        f"<!-- workings: skip -->\n$$1=2$$\n> $$\n> {FALSE}\n> $$\n\n$$ x =\n\nText"
    )
    assert [(f.verdict, f.line) for f in check(page, "page.md")] == [
        ("undecided", 22),
        ("tested", 7),
        ("tested", 14),
        ("assumed", 17),
        ("refuted", 19),
    ]
