import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from workings.derivations import InputError
from workings.derivations.studies import STUDIES, selected, study_module
from workings.typeset import gather, latex_files, write_all
from workings.typeset.contents import Contents, Entry, fix_symbols
from workings.typeset.figures import Figure
from workings.verify import Finding, Verdict, check_targets

AWKWARD = r"50% of a b & #1 \input{x} <script>alert(1)</script>"  # TeX may draw the underscore as a rule


def thesis(folder, body, load=r"\usepackage{out/workings}"):
    path = folder / "thesis.tex"
    path.write_text(
        rf"\documentclass[12pt]{{article}}\usepackage{{graphicx}}{load}\begin{{document}}{body}\end{{document}}"
    )
    return path


@pytest.fixture(scope="module")
def folder(chapter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thesis")
    write_all(folder / "out", latex_files(chapter, standalone=True, decimal_comma=True))
    return folder


def test_the_appendix_compiles_with_no_overfull_line(folder, pdflatex):
    faults, pages = pdflatex(folder / "out" / "chapter-appendix.tex")
    assert faults == []
    assert AWKWARD in pages.replace("_", " ")
    assert "[U+0416]" in pages


@pytest.mark.parametrize("load", [r"\usepackage{out/workings}", r"\input{out/workings.sty}"])
def test_everything_is_given_by_name(folder, pdflatex, load):
    body = r"""
        \section{At \wknumber{weight.mean}} \wkinline{square},
        \wknumber[2]{weight.mean}, \wknumber[7]{rounded}.
        \wkequation[eq:mine]{weight}[.] \wkequation*{root} \wkequation{area} \wkderivation{area}
        \wkequation{tall} \wknumber{count} or \wknumber[2]{count}
        \noindent\wkfigure[width=5cm]{weight} \wkcaption{weight} \wkerrata
    """
    faults, pages = pdflatex(thesis(folder, body, load))
    assert faults == []
    for expected in ("At 1,068", "(b + a)2 = b2 + 2ab + a2 , 1,1, 3,141593", "t ≥ 0", "123456789 or 1,2"):
        assert expected in pages
    assert {"eq:mine", "eq:area", "eq:tall"} <= set(
        (folder / "thesis.aux").read_text().replace("{", "}").split("}")
    )


def test_the_macros_work_in_chapter_titles_running_heads_and_bookmarks(folder, pdflatex):
    path = folder / "book.tex"
    path.write_text(r"""
        \documentclass{book}\usepackage{out/workings}\usepackage{hyperref}\begin{document}\tableofcontents
        \chapter{\wktitle{square} at \wknumber[2]{weight.mean}}
        \section{\wkinline{square} or \wkformula{root} for \wkconditions{area}} \section{\wktitle{area}}
        a\newpage b\newpage c\end{document}""")
    pdflatex(path)
    faults, pages = pdflatex(path)
    assert [fault for fault in faults if fault.startswith("!")] == []
    assert "CHAPTER 1. A SQUARE AT 1,1" in pages
    assert "Token not allowed" not in path.with_suffix(".log").read_text(errors="replace")
    bookmarks = re.sub(r"\\000", "", path.with_suffix(".out").read_text()).replace(r"\040", " ")
    assert "A square at 1,1" in bookmarks


def test_a_fixed_symbol_is_put_in_and_the_rest_are_kept(chapter):
    package = latex_files(fix_symbols([replace(chapter[0], figures={})], ["b=3"]))["workings.sty"].decode()
    assert r"\wkdefine{formula}{slip}{a^{2} - 6 a + 9}" in package
    with pytest.raises(InputError, match="needs a > 0"):
        fix_symbols(chapter, ["a=-1"])


def test_an_unknown_or_refuted_name_is_an_error_that_names_it(folder, pdflatex):
    faults, _ = pdflatex(thesis(folder, r"\wknumber{no_such} \wkformula{wrong}"))
    assert "no number named `no_such'" in faults[0]
    assert "`wrong' is refuted" in faults[1]


def test_only_the_correction_of_a_slip_is_exported(folder):
    package = (folder / "out" / "workings.sty").read_text()
    assert r"\wkdefine{formula}{slip}{a^{2} - 2 a b + b^{2}}" in package
    assert r"\wkdefine{inline}{root}{\sqrt{t^{2}} = t, \quad t \ge 0}" in package


def test_a_chain_is_its_own_derivation(folder):
    package = (folder / "out" / "workings.sty").read_text()
    derivation = package.partition(r"\wkdefine{derivation}{steps}")[2].partition(r"\wkdefine")[0]
    assert r"(p + q)^{2} &= p^{2} + 2 p q + q^{2} \le 2 (p^{2} + q^{2})." in derivation


def test_names_that_differ_only_in_case_get_files_of_their_own():
    blank = Figure("", lambda canvas: None)
    names = latex_files([Contents("mine", figures={"X": blank, "x": blank, "x[0]": blank})])
    assert sorted(names) == ["figure-X.pdf", "figure-x-0.pdf", "figure-x2.pdf", "workings.sty"]


def test_two_targets_of_one_name_are_refused():
    with pytest.raises(InputError, match="two targets are named chapter"):
        latex_files([Contents("chapter"), Contents("chapter")])


def test_the_same_input_gives_the_same_bytes(folder):
    again = gather([Path(__file__).with_name("chapter.py")])
    for name, content in latex_files(again, standalone=True, decimal_comma=True).items():
        assert (folder / "out" / name).read_bytes() == content, name


def test_the_bytes_do_not_depend_on_pythons_hash_seed(tmp_path):
    (tmp_path / "own.py").write_text(
        "from workings.verify import claim\n"
        'c = claim("a*b < x*y", ["-1 < a < 0 < 1 < b < 2", "0 < x < 1 < y < 3"])'
    )
    start = "from workings.cli.main import main; main()"
    for seed in "12":
        command = [sys.executable, "-c", start, "latex", "own.py", "-o", seed]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    assert (tmp_path / "1/workings.sty").read_bytes() == (tmp_path / "2/workings.sty").read_bytes()


def test_the_example_thesis_compiles_with_no_overfull_line(tmp_path, pdflatex):
    examples = Path(__file__).parents[2] / "notes" / "examples"
    write_all(tmp_path / "formulas", latex_files(gather([examples / "chapter.py"])))
    faults, pages = pdflatex(Path(shutil.copy(examples / "thesis.tex", tmp_path)))
    assert faults == []
    assert "that mean is 3.13 m" in pages
    assert "3.03" in pages


@pytest.mark.parametrize("study", STUDIES)
def test_a_studys_appendix_compiles_with_no_overfull_line(study, finding_of, tmp_path, pdflatex):
    # The study's own tests check its results and draw its figures; here they are only set.
    unchecked = Finding(Verdict.ASSUMED, "")
    results, claims = study_module("derivations", study).RESULTS, study_module("verify", study).CLAIMS
    contents = Contents(
        study, {name: Entry(results[name], unchecked) for name in results}, [*map(finding_of, claims)]
    )
    write_all(tmp_path, latex_files([contents], standalone=True))
    faults, pages = pdflatex(tmp_path / f"{study}-appendix.tex")
    assert faults == []
    assert pages.count("witness") >= sum(finding.verdict == "refuted" for finding in contents.findings) > 0
    assert not re.search("z3|draws|would have been seen", pages)
    errata = re.search(r"Errata\}\{(\d+)", (tmp_path / f"{study}-appendix.aux").read_text())
    assert int(errata[1]) <= 15
    stated = [
        part
        for section in import_module(f"workings.typeset.{study}.chapter").CHAPTER.sections
        for part in section.parts
    ]
    assert {part for part in stated if part.startswith(f"{study}.")} <= set(results)


def test_the_checker_confirms_the_derivations_that_are_exported(tmp_path):
    (tmp_path / "own.py").write_text(
        "from workings.verify import derive\n"
        'square = derive("X^2", "X ~ Normal(0, s)", "s > 0")\n'
        'least = derive("Min(X, Y)", ["X ~ Exponential(a)", "Y ~ Exponential(b)"], "a, b > 0")'
    )
    write_all(tmp_path, latex_files(gather([tmp_path / "own.py"]), standalone=True))
    verdicts = [finding.verdict.value for finding in check_targets([tmp_path / "own-appendix.tex"])]
    assert "refuted" not in verdicts
    assert verdicts.count("tested") >= max(10, 4 * verdicts.count("undecided"))


def test_the_corollary_is_exported_with_the_hypothesis_that_it_needs():
    package = latex_files(gather(["voting.fixed.votes"]))["workings.sty"].decode()
    (display,) = re.findall(r"\\wkdefine\{equation\}.*", package)
    assert r"F \ge A S_{c}" in display


@pytest.mark.parametrize("study", ["hashing", "voting"])
def test_names_that_an_audit_has_given_up_still_give_their_formulas(study):
    package = latex_files([Contents(study)])["workings.sty"].decode()
    names = selected("verify", "FORMER", study)
    assert len(names) == {"hashing": 6, "voting": 11}[study]
    for kind in ("equation", "inline", "derivation"):
        assert [
            name for name in names if f"{{{kind}}}{{{name}}}" not in package.replace("{align}", "{equation}")
        ] == []


def test_the_tutorials_chapter_on_matrices_compiles(tmp_path, pdflatex):
    examples = Path(__file__).parents[2] / "notes" / "examples"
    write_all(tmp_path / "formulas", latex_files(gather([examples / "estimation.py"])))
    faults, pages = pdflatex(Path(shutil.copy(examples / "estimation-final.tex", tmp_path)))
    assert faults == []
    assert "takes the variance" in " ".join(pages.split())
