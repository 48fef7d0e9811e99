import inspect
import shutil
import subprocess
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ("derivations", "numeric", "verify", "typeset", "cli")
OPTICS = {
    "derivations": """
from workings.derivations import Catalog, Result, read
RESULTS = Catalog()
RESULTS.add("optics.power")(lambda: Result("The power of two lenses", read("P"), read("1/f + 1/g")))
""",
    "verify": """
from workings.derivations import Catalog
from workings.derivations.optics import RESULTS
from workings.verify import equal
CLAIMS = Catalog()
CLAIMS.add("optics.printed")(lambda: equal("(f + g)/(f*g)", RESULTS["optics.power"].formula, "f, g > 0"))
""",
    "typeset": "",
    "cli": "",
}


@pytest.mark.skipif(not shutil.which("uv"), reason="the wheel is built with uv, which is not installed")
def test_the_wheel_holds_every_source_file(tmp_path):
    project = tmp_path / "project"
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, project / layer, ignore=shutil.ignore_patterns("__pycache__"))
    sources = {f"workings/{p.relative_to(project).as_posix()}" for p in project.rglob("*") if p.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", tmp_path, project], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == sources
    assert {f"workings/{layer}/py.typed" for layer in LAYERS} <= packed


def test_a_third_study_needs_only_its_folders_and_its_name_in_the_list(tmp_path):
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, tmp_path / "workings" / layer)
    studies = tmp_path / "workings/derivations/studies.py"
    studies.write_text(studies.read_text("utf-8").replace("STUDIES = (", 'STUDIES = ("optics", '), "utf-8")
    for layer, source in OPTICS.items():
        (tmp_path / "workings" / layer / "optics").mkdir()
        (tmp_path / "workings" / layer / "optics/__init__.py").write_text(source)

    def output(*words):
        # The installed copy's finder would win over the folder.
        start = "import sys; sys.meta_path[:] = [f for f in sys.meta_path if 'Editable' not in str(f)]"
        command = [sys.executable, "-c", f"{start}; from workings.cli.main import main; main()", *words]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    assert "optics.power" in output("show", "optics")
    assert "1 proved" in output("check", "optics")
    assert "workings.sty" in output("latex", "optics")


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_every_public_name_has_a_docstring(layer):
    package = import_module(f"workings.{layer}")
    things = {name: getattr(package, name) for name in package.__all__}
    for name, thing in list(things.items()):
        members = vars(thing).items() if inspect.isclass(thing) else ()
        things |= {f"{name}.{key}": member for key, member in members if not key.startswith("_")}
    documented = (inspect.isfunction, inspect.isclass, lambda thing: isinstance(thing, property))
    assert things
    assert [
        n for n, t in things.items() if any(kind(t) for kind in documented) and not inspect.getdoc(t)
    ] == []
