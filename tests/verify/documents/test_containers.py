"""Notebooks and archives."""

import gzip
import io
import json
import tarfile
import zipfile

import nbformat
import pytest

from workings.derivations.errors import InputError
from workings.verify.documents import check_documents
from workings.verify.documents.source import archives, reader

PAPER = {
    "paper/main.tex": r"\documentclass{book}\usepackage{mine}\begin{document}\input{parts/a}\end{document}",
    "paper/mine.sty": r"\def\two{2}",
    "paper/parts/a.tex": "\n\\[ \\two + 2 = 5 \\]",
    "paper/draft.tex": r"\[ 1 = 2 \]",
    "__MACOSX/paper/._main.tex": "\0",
}


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return path
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path


@pytest.fixture(params=["a.zip", "a.tar.gz"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_an_archive_is_read_from_its_main_file(path):
    (found,) = check_documents([pack(path, PAPER)])
    assert (found.verdict, found.file, found.line) == ("refuted", str(path / "paper/parts/a.tex"), 2)


def test_a_damaged_file_of_an_archive_matters_only_if_it_is_read(path):
    damaged = {"paper/code/empty.ipynb": "", "paper/font.def": "\0"}
    assert [f.verdict for f in check_documents([pack(path, PAPER | damaged)])] == ["refuted"]
    found = check_documents([pack(path, PAPER | {"paper/mine.sty": "\0"})])
    assert any("mine.sty: this is not UTF-8" in f.message for f in found)
    with pytest.raises(InputError, match="not a Jupyter notebook"):
        check_documents([pack(path, {"a.md": "$$1=1$$", **damaged})])


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_a_file_past_the_limit_of_tokens_is_refused_unread(check, name, monkeypatch):
    monkeypatch.setattr(reader, "MAX_TOKENS", 20)
    assert [f.verdict for f in check("$$1+1=2$$" + " " * 100, name)] == ["tested"]
    (fault,) = check("{" + "a." * 20, name)
    assert "past the limit of 20 tokens" in fault.message


def test_an_archive_reads_nothing_outside_itself(path):
    (path.parent / "outside.tex").write_text(r"\[ 1 = 2 \]")
    (fault,) = check_documents([pack(path, {"main.tex": r"\input{../outside}"})])
    assert "missing" in fault.message
    with pytest.raises(InputError, match="leads out of the archive"):
        check_documents([pack(path, {"../main.tex": ""})])


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_TEXT", "MAX_MEMBERS"])
def test_the_limits_of_an_archive(path, limit, monkeypatch):
    monkeypatch.setattr(archives, limit, 3)
    with pytest.raises(InputError, match="past the limit"):
        check_documents([pack(path, PAPER)])


def test_a_cut_archive_is_refused(path):
    path.write_bytes(pack(path, PAPER).read_bytes()[:150])
    with pytest.raises(InputError, match="cannot be read"):
        check_documents([path])


def test_a_paper_of_one_file_comes_without_tar(tmp_path):
    (tmp_path / "paper.gz").write_bytes(gzip.compress(rb"\[ 1 + 1 = 2 \]"))
    assert [f.verdict for f in check_documents([tmp_path / "paper.gz"])] == ["tested"]


def test_a_notebook_s_findings_have_the_lines_of_its_file(tmp_path):
    new, path = nbformat.v4, tmp_path / "a.ipynb"
    cells = [new.new_markdown_cell("```\nunclosed"), new.new_code_cell("'$$1=2$$'")]
    nbformat.write(new.new_notebook(cells=[*cells, new.new_markdown_cell("So\n\n$$2+2=5$$")]), path)
    (found,) = check_documents([path])
    assert "2+2=5" in path.read_text().split("\n")[found.line - 1]
    assert (found.verdict, found.excerpt) == ("refuted", ("$$2+2=5$$",))
    path.write_text(json.dumps(json.loads(path.read_text())))
    assert [f.verdict for f in check_documents([path])] == ["refuted"]


@pytest.mark.parametrize("text", ["", "[]", '{"nbformat": 4}', '{"nbformat": 9}', "[" * 5000])
def test_what_is_no_notebook_is_refused(check, text):
    with pytest.raises(InputError, match="not a Jupyter notebook"):
        check(text, "a.ipynb")
