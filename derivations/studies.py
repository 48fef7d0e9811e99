"""The one list that names the studies."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from workings.derivations.errors import InputError

STUDIES = ("hashing", "voting")


def study_module(layer: str, study: str) -> ModuleType:
    """A study's package in one layer, such as `workings.verify.hashing`."""
    return import_module(f"workings.{layer}.{study}")


def selected(layer: str, catalog: str, target: str) -> dict[str, Mapping[str, Any]]:
    """The item of that name in a study's catalog, or those whose names start so, each with the catalog."""
    study = target.partition(".")[0]
    items = getattr(study_module(layer, study), catalog, {}) if study in STUDIES else {}
    if target in items:
        return {target: items}
    group = [name for name in items if name.startswith(target.rstrip(".") + ".")]
    return dict.fromkeys(group or [name for name in items if name.startswith(target)], items)


def not_found(target: str, what: str, *catalogs: tuple[str, str]) -> InputError:
    """The error for a target that names nothing, with the nearest files and names in these catalogs."""
    from difflib import get_close_matches

    folder = Path(target).parent
    names = [*dict.fromkeys(n for study in STUDIES for c in catalogs for n in (study, *selected(*c, study)))]
    files = [str(other) for other in folder.iterdir()] if folder.is_dir() else []
    near = get_close_matches(target, names + files) or [name for name in names if target in name][:3]
    advice = f"; did you mean {' or '.join(near)}?" if near else ""
    return InputError(f"there is no {what} {target!r}{advice}")
