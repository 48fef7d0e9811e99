import inspect
import shutil
import subprocess
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ("derivations", "numeric", "verify", "typeset", "cli")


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
