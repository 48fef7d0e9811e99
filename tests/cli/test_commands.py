import math
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import pytest
import sympy

COMMAND = [sys.executable, "-c", "from workings.cli.main import main; main()"]
CLAIMS = """
from workings.verify import claim
right = claim("(a + b)^2 = a^2 + 2*a*b + b^2")
known = claim("(a - b)^2 = a^2 + 2*a*b + b^2").erratum("(a - b)^2 = a^2 - 2*a*b + b^2")
"""
DOCUMENT = "Expanding,\n\\begin{align}\n(x+1)^2 - 1 &= x^2 + 2x \\\\\n&= x(x+3)\n\\end{align}\n"
NORMAL = ["--given", "X ~ Normal(0, s)", "--assume", "s > 0"]


def test_show_gives_a_formula_that_sympy_reads(workings):
    (result,) = workings("show", "voting.shifting.total", "--set", "n=3,r=4", "--format", "json").json[
        "results"
    ]
    assert sympy.sympify(result["formula"]) == sympy.sympify("(n + r - 1)**2")
    assert (result["latex"], result["value"]) == ("(n + r - 1)^{2}", 36)


def test_show_takes_a_prefix_and_gives_the_steps(workings):
    run = workings("show", "voting.regions-met", "--steps")
    assert run.out.count("voting.regions-met.") == 2
    assert "  1. " in run.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["show", "voting.ceiling-summ"], "did you mean voting.ceiling-sum"),
        (["show", "voting.shifting.total", "--set", "q=1"], "no symbol q"),
        (["show", "voting.shifting.total", "--set", "n=1/2"], "fails at n = 0.5"),
        (["check", "missing.tex"], "missing.tex"),
        (["prove", "x +"], "x +"),
        (["derive", "X", *NORMAL, "--plot", "law.doc"], ".pdf, .png or .svg"),
        (["derive", "X", *NORMAL, "--at", "1"], "needed for s"),
        (["latex", "."], "nothing to export"),
    ],
    ids=str,
)
def test_bad_input_is_named_and_exits_2(workings, words, message):
    run = workings(*words)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_known_erratum_fails_only_under_strict(workings, tmp_path):
    (tmp_path / "claims.py").write_text(CLAIMS)
    run = workings("check", "claims.py")
    assert run.status == 0
    assert "claims.py:4: known: refuted, a known erratum" in run.out
    assert "2 claims: 1 proved, 0 tested, 1 refuted (1 known), 0 undecided, 0 assumed." in run.out
    strict = workings("check", "claims.py", "--strict", "--format", "json")
    assert strict.status == 1
    assert [(f["name"], f["verdict"], f["line"], f["end_line"]) for f in strict.json["findings"]] == [
        ("right", "proved", 3, 3),
        ("known", "refuted", 4, 4),
    ]


def test_a_document_is_reported_as_a_linter_would(workings, tmp_path):
    (tmp_path / "one, two.tex").write_text(DOCUMENT)
    run = workings("check", "one, two.tex")
    assert run.status == 1
    assert run.out.startswith("one, two.tex:3: refuted: ")
    assert "4 | &= x(x+3)" in run.out
    annotations = workings("check", "one, two.tex", "--format", "github").out
    assert annotations.startswith("::error file=one%2C two.tex,line=3,endLine=4,title=refuted::")


def test_a_document_with_nothing_checked_says_so(workings, tmp_path):
    (tmp_path / "empty.md").write_text("No formulas.")
    assert "Nothing was checked" in workings("check", "empty.md").out


def test_prove_gives_a_witness_and_reads_a_leading_minus(workings):
    run = workings("prove", "-tanh(x) = tanh(x)", "--format=json")
    assert (run.status, run.json["verdict"]) == (1, "refuted")
    assert run.json["witness"]["point"]["x"] != "0"
    assert workings("prove", "x^2 + 1 >= 2*x").out.startswith("proved: ")


def test_derive_keeps_formulas_symbolic_and_draws_the_law(workings, tmp_path):
    reply = workings(
        "derive", "Max(X, 0)", *NORMAL, "--set=s=2", "--at=1", "--plot=law.png", "--format=json"
    ).json
    assert reply["atoms"] == [{"at": "0", "mass": "1/2"}]
    assert [(piece["lower"], piece["upper"]) for piece in reply["density"]] == [("0", "oo")]
    assert sympy.sympify(reply["mean"]) == sympy.sympify("s/sqrt(2*pi)")
    assert reply["values"]["mean"] == pytest.approx(2 / math.sqrt(2 * math.pi))
    assert reply["pdf"] == pytest.approx([math.exp(-1 / 8) / math.sqrt(8 * math.pi)])
    assert (tmp_path / "law.png").read_bytes().startswith(b"\x89PNG")


def test_a_moment_that_is_not_finite_is_said_to_be_so(workings):
    words = "derive", "2*X", "--given", "X ~ Cauchy(0, 1)"
    assert "E[Y] is undefined" in workings(*words).out
    reply = workings(*words, "--format=json").json
    assert (reply["mean"], reply["variance"], reply["values"]["mean"]) == (None, None, None)


def test_the_version_is_printed(workings):
    assert workings("--version").out == f"workings {version('workings')}\n"


def test_help_imports_no_heavy_library():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True
    )
    loaded = {line.rpartition(b"|")[2].strip() for line in imports.stderr.splitlines()}
    assert b"typer" in loaded
    assert not loaded & {b"sympy", b"numpy", b"rich", b"mpmath"}


def test_an_ascii_terminal_gets_words_and_no_colour():
    settings = os.environ | {"PYTHONIOENCODING": "ascii", "NO_COLOR": "1"}
    run = subprocess.run(
        [*COMMAND, "show", "voting.ceiling-sum"], capture_output=True, env=settings, check=True
    )
    assert b"sum_(i=0)^(r - 1) ceil((n - i)/r) = n" in run.stdout
    assert b"\x1b" not in run.stdout


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_closed_pipe_causes_no_traceback(form):
    reader, writer = os.pipe()
    os.close(reader)
    words = [*COMMAND, "show", "voting.ceiling-sum", f"--format={form}"]
    assert subprocess.run(words, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_stops_quietly_and_leaves_no_file(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import pathlib, time\nfrom workings.verify import custom\n"
        "slow = custom(lambda _: (pathlib.Path('started').touch(), time.sleep(100)))\n"
    )
    with subprocess.Popen([*COMMAND, "report", "slow.py"], cwd=tmp_path, stderr=subprocess.PIPE) as run:
        while not (tmp_path / "started").exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        assert (run.communicate(timeout=25)[1].strip(), run.returncode) == (b"", 130)
    assert {path.name for path in tmp_path.iterdir()} == {"slow.py", "started"}


def test_latex_notices_stale_files_and_spares_the_users_own(workings, tmp_path):
    source, package = tmp_path / "claims.py", tmp_path / "latex" / "workings.sty"
    source.write_text(CLAIMS)
    assert (workings("latex", source, "--check").status, package.exists()) == (1, False)
    assert workings("latex", source).status == 0
    package.write_bytes(package.read_bytes().replace(b"\n", b"\r\n"))  # as Git may check it out
    assert workings("latex", source, "--check").status == 0
    source.write_text(CLAIMS + 'wrong = claim("2*x = x + 2")')
    run = workings("latex", source)
    assert (run.status, run.err.partition(":")[0]) == (1, "wrong")
    source.write_text(CLAIMS)
    for content, why in [(package.read_text() + "% mine\n", "was edited"), ("% mine\n", "not generated")]:
        package.write_text(content)
        run = workings("latex", source)
        assert (run.status, package.read_text()) == (2, content)
        assert why in run.err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is always full")
def test_a_full_disk_is_an_error_and_no_traceback():
    with open("/dev/full", "w") as full:
        run = subprocess.run([*COMMAND, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr) == (2, "error: cannot write the output: No space left on device\n")
