"""What the reader makes of macros, packages, Markdown and prose. No step is judged here."""

import pytest

from workings.derivations.formulas.latex.cleaning import clean
from workings.verify.documents.assertions import assertions_of
from workings.verify.documents.source.passages import Placement, sentence_of
from workings.verify.documents.source.reader import SourceReader


@pytest.fixture
def read(tmp_path):
    def read(text, name="main.tex", **others):
        for other, content in {name: text, **others}.items():
            (tmp_path / other).parent.mkdir(exist_ok=True)
            (tmp_path / other).write_text(content, encoding="utf-8")
        reader = SourceReader()
        reader.read(tmp_path / name)
        return reader

    return read


def displays(reader):
    assert reader.problems == []
    cleaned = (clean(it.tokens, it.opener.text) for it in reader.passages if it.kind is Placement.DISPLAY)
    return ["".join(piece.text for piece in pieces) for pieces in cleaned]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (r"\def\v{1}\begin{document}{\def\v{2}}", "1"),
        (r"\def\v{1}\begin{proof}\renewcommand\v{2}\end{proof}", "1"),
        (r"\def\v{1}\begingroup\gdef\v{2}\endgroup", "2"),
        (r"\def\v{1}{\def\v{3}{\global\def\v{2}}}", "2"),
        (r"\def\v{1}\AtEndPreamble{\def\v{2}}\begin{document}", "2"),
        (r"\def\n{1}\edef\v{\n\noexpand\n}\def\n{2}", "12"),
        (r"\newif\ifnew \ifnew\def\v{1}\else\def\v{2}\fi", "2"),
        (r"\newif\ifnew\newtrue \unless\ifnew\def\v{1}\else\def\v{2}\fi", "2"),
        (r"\def\v{1}\iffalse \ifpdf a\else b\fi \iftoggle{t}{}{} \def\v{2}\fi", "1"),
        (r"\iftrue \ifpdf a\else b\fi \def\v{1}\else\def\v{2}\fi", "1"),
        (r"\ifx\v\undefined\def\v{1}\fi \ifx\v\undefined\def\v{2}\fi", "1"),
        (r"\expandafter\ifx\csname v\endcsname\relax\def\v{1}\fi", "1"),
        (r"\def\n{12}\ifnum\n>3 \def\v{1}\else\def\v{2}\fi", "1"),
        (r"\newtoggle{t}\toggletrue{t}\iftoggle{t}{\def\v{1}}{\def\v{2}}", "1"),
        (r"\newcommand\v[1][]{\ifthenelse{\equal{#1}{}}{1}{2}}", "1"),
        (r"\def\v{\ifmmode 1\else 2\fi}", "1"),
        (
            r"\def\each#1{\ifx\each#1\else\expandafter\def\csname#1\endcsname{#1}\expandafter\each\fi}"
            r"\each uv\each",
            "v",
        ),
        (r"\def\make#1{\def\w##1{#1##1}}\make1\def\v{\w2}", "12"),
        (
            r"\NewDocumentCommand\w{s O{3} m e{^}}{\IfBooleanT{#1}{-}#2#3\IfValueT{#4}{#4}}"
            r"\def\v{\w*4^5\w[6]7}",
            "-34567",
        ),
        (r"\DeclarePairedDelimiterX\w[2](){#1,#2}\def\v{\w[\big]ab}", "(a,b)"),
        (r"\def\v{\@ifstar12}", "2"),
    ],
)
def test_a_macro_means_what_it_would_in_tex(read, before, expected):
    assert displays(read(before + r" \[ \v \]")) == [expected]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (
            r"\pdv{f}{x} \dv*[2]{y}{t}",
            r"\frac{\partial f}{\partial x} \frac{\mathrm{d}^{2}y}{\mathrm{d}t^{2}}",
        ),
        (r"\grad f + \div\vb{u} + \norm{x}", r"\nabla f + \nabla\cdot\mathbf{u} + \|x\|"),
        (r"\mqty(a&b\\c&d)", r"\begin{pmatrix}a&b\\c&d\end{pmatrix}"),
        (r"\sin[2](x) \cos(y) \tan z", r"\sin^{2}(x) \cos(y) \tan z"),
        (r"\bra{a}\ket{b} \qty(c) \qty[d]", r"\langle a|b\rangle (c) [d]"),
        (r"\num{1.23(4)} \qty{2}{\metre}", r"1.23\ 2\mathrm{m}"),
        (r"\alert<2>{a} \only<2->{+b} \textcolor<3>{red}{c}", "a + b {c}"),
        (r"𝐱₁² ⩽ \symbf{y} ∈ ℝ", r"\mathbf{x}_{1}^{2} \le \mathbf{y} \in \mathbb{R}"),
        (r"{x}_t + {\hat{y}}^2 + \frac{a}{\hat{b}}^2", r"x_t + \hat{y}^2 + \frac{a}{\hat{b}}^2"),
        (r"\postdisplaypenalty=100 \arraycolsep=2pt a \text{-} b", "a - b"),
        (r"a \quad \mathrm{for~all}\; m", r"a \quad \forall m"),
    ],
)
def test_a_package_s_commands_become_plain_latex(read, written, plain):
    first, second = displays(read(rf"\usepackage{{physics}} \[ {written} \] \[ {plain} \]"))
    assert first == second


@pytest.mark.parametrize(
    "text",
    [
        r"\NewEnviron{work}[1]{\begin{align}#1\BODY\end{align}}\begin{work}{a}=b\end{work}",
        r"\NewDocumentEnvironment{work}{b}{\[#1\]}{}\begin{work}a=b\end{work}",
        r"\newenvironment{work}{\equation}{\endequation}\begin{work}a=b\end{work}",
        r"\begin{empheq}[box=\fbox]{align}a=b\end{empheq}",
        r"\def\input@path{{parts/}}\input{one}",
        r"\def\d{parts}\def\f{\d/one}\input{\f}\input{\f}",
        r"\ifpdf\input{absent}\else\subimport{parts}{one}\fi",
        r"\path{$A/b} \code{a$b} \mintinline{tex}{\[1\]} \lstinline[x]{$$} \[a=b\]",
        "\\lstnewenvironment{py}{}{}\\begin{py}{ $$ %\n\\end{py}\\[a=b\\]",
    ],
)
def test_one_display_is_found(read, text):
    assert displays(read(text, **{"parts/one.tex": r"\[a=b\]"})) == ["a=b"]


@pytest.mark.parametrize(
    ("text", "line", "label"),
    [
        ("1. ```sh\n   $$\n   ```\n\n$$a=b$$ (one)", 5, "one"),
        ("````{note}\n```{math}\n:label: one\na=b\n```\n````", 2, "one"),
        (":::{math}\n:label: one\n\na=b\n:::", 1, "one"),
        ("```{r}\nx$$y\n```\n::: {.callout-note}\n$$\na=b\n$$ {#eq-one}\n:::", 5, "eq-one"),
        ("\\begin{equation}\na=b (\\#eq:one)\n\\end{equation}", 1, "eq:one"),
        ("Run\n\n    echo $$\n\n!!! note\n\n\n    $$a=b$$", 8, ""),
        ("`` `$$1$$` `` $\\newcommand\\b{b}$\n\n$$a=\\b$$", 3, ""),
        ("{{< include _part.qmd >}}", 1, ""),
    ],
)
def test_the_dialects_of_markdown(read, text, line, label):
    reader = read(text, "page.qmd", **{"_part.qmd": "$$a=b$$"})
    assert displays(reader) == ["a=b"]
    assert (reader.passages[-1].opener.line, reader.passages[-1].rows[0].label) == (line, label)


@pytest.mark.parametrize(
    ("name", "opener"),
    [
        ("a.tex", r"\iffalse"),
        ("a.tex", r"\begin{verbatim}"),
        ("a.tex", r"\begin{tikzpicture}"),
        ("a.md", "```"),
        ("a.md", "<!--"),
    ],
)
def test_losing_the_rest_of_a_file_is_a_fault(read, name, opener):
    reader = read(f"$$1$$\n\n{opener}\n$$2$$\n", name)
    assert [(problem.at.line, problem.lost) for problem in reader.problems] == [(3, True)]
    assert len(reader.passages) == 1


@pytest.mark.parametrize(
    ("formula", "is_read"),
    [
        (r"(\rate + 1)^2 = 3\rate", True),
        (r"y = \rate_1^2", True),
        (r"y = a \join b", False),
        (r"y = A^{\trans} + B\trans", False),
        (r"y = \best_x f", False),
        (r"y = \emptyset", False),
        (r"y = \ifpdf 1 \else 2 \fi", False),
        (r"y = \only<1>{1}\only<2>{2}", False),
    ],
)
def test_an_unknown_command_is_a_symbol_only_where_it_stands_as_one(read, formula, is_read):
    (statement,) = assertions_of(read(rf"\[ {formula} \]").passages, [])
    assert all(not side.fault and not side.doubts for side in statement.sides) == is_read


@pytest.mark.parametrize(("options", "expected"), [("", "1"), ("[wide]", "2"), ("[cover]", None)])
def test_a_class_runs_only_its_given_options_and_may_include_the_text(read, options, expected):
    style = r"""\newif\ifcover \DeclareOption{narrow}{\def\w{1}} \DeclareOption{wide}{\def\w{2}}
    \DeclareOption{cover}{\covertrue} \ExecuteOptions{narrow} \ProcessOptions
    \AfterEndPreamble{\ifcover\else\input{body}\fi}"""
    text = rf"\documentclass{options}{{school}} \def\v{{\w}} \begin{{document}}\end{{document}}"
    reader = read(text, **{"school.cls": style, "body.tex": r"\[ \v \]"})
    assert displays(reader) == [expected] * bool(expected)


def test_labels_references_and_prose(read):
    passages = read(
        "\\chapter{Motors}Words. As $A$ is symmetric, \\cref{p,q} give\n\\begin{align}\n"
        "a &= b \\nonumber \\\\\n"
        "&= c \\label{one} \\\\\nd &\\overset{\\eqref{r}}{=} e \\tag{7}\n\\end{align}\n"
        "for 20 turns. More."
    ).passages
    display = passages[1]
    assert [(row.label, row.tag) for row in display.rows] == [("", ""), ("one", ""), ("", "7")]
    assert (display.references, display.chapter) == (["p", "q", "r"], "Motors")
    words = ["As", 0, "is", "symmetric", ",", "→p", "→q", "give", 1, "for", "20", "turns"]
    assert sentence_of(passages, 0) == sentence_of(passages, 1) == words
    _, first, second = assertions_of(passages, [])
    assert [first.label(0), first.label(1), second.label(0)] == ["one", "one", "(7)"]


def rows(read, body):
    text = rf"\begin{{align}} {body} \end{{align}}"
    return [it.chain for it in assertions_of(read(text).passages, []) if it.checked]


@pytest.mark.parametrize(
    ("between", "row", "is_condition"),
    [
        (r"\\ \intertext{where}", "a &= 2", True),
        (r"\\ \intertext{With the rate}", r"\hat{a}_1(t) &= 2", True),
        (r"\quad \text{where} \\", "a &= 2", True),
        (r"\\ \intertext{and later}", "a &= 2", False),
        (r"\\ \intertext{for small $x$}", "y &= 2", False),
        (r"\\ \intertext{since}", "a + x &= 2", False),
        (r"\quad \text{by symmetry} \\", "a &= 2", False),
    ],
)
def test_a_row_is_a_condition_only_if_words_make_it_one(read, between, row, is_condition):
    first, second = rows(read, f"y &= a x {between} {row}")
    assert any(it is second for it in first.conditions) == is_condition


def test_words_between_rows_explain_the_step_after_them(read):
    (chain,) = rows(read, r"y &= a \\ \intertext{Dropping $x^2$ gives} &= b \\ &= c && \text{by symmetry}")
    assert chain.explained == {1, 2}
    assert chain.remark == ("dropping", "gives", "by", "symmetry")


@pytest.mark.parametrize(
    ("body", "count"),
    [
        (r"\begin{cases} x + y = 3 \\ x - y = 1 \end{cases}", 2),
        (r"S: \left\{ \begin{aligned} u &= 2(a+1) \\ &= 2a + 2 \\ v &= 1 \end{aligned} \right.", 2),
        (
            r"\left\{{\begin{array}{l} x=1 \\ y=2 \end{array}}\right. \iff \begin{cases} y=2x \end{cases}",
            3,
        ),
        (r"f = \begin{cases} 1 & x = 0 \\ 2 & x = 1 \end{cases}", 1),
        (r"\left[ \begin{array}{l} x = 1 \\ y = 2 \end{array} \right]", 0),
    ],
)
def test_each_equation_of_a_system_is_a_chain(read, body, count):
    assert len(rows(read, body)) == count
