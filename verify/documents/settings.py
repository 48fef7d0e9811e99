"""Settings for documents, from workings.toml or the [tool.workings] table of pyproject.toml."""

import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.tokens import Source, load

KEYS = ("assume", "define", "macros", "preamble", "exclude")


@dataclass(frozen=True)
class FolderSettings:
    """What holds for every document below `path`'s folder."""

    path: Path
    assume: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()
    preamble: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def preambles(self) -> list[Source]:
        """What is read before each document: the named files, then the settings as LaTeX."""
        directives = [f"% workings: assume {' '.join(text.split())}" for text in self.assume]
        directives += [f"% workings: define {' '.join(text.split())}" for text in self.define]
        files = [load(self.path.parent / name) for name in self.preamble]
        return [*files, Source(self.path, "\n".join([*self.macros, *directives, ""]))]

    def excludes(self, document: Path) -> bool:
        """Whether a file, or a folder above it, matches a pattern in `exclude`."""
        document = document.resolve()
        if not self.exclude or not document.is_relative_to(self.path.parent):
            return False
        relative = document.relative_to(self.path.parent)
        names = (relative.name, *(part.as_posix() for part in (relative, *relative.parents)))
        return any(fnmatch(name, pattern.rstrip("/")) for name in names for pattern in self.exclude)


def settings_for(folder: Path) -> FolderSettings:
    """The settings in the nearest folder, at or above this one, that has any."""
    folder = folder.resolve()
    for place in (folder, *folder.parents):
        for path in (place / "workings.toml", place / "pyproject.toml"):
            if path.is_file() and (table := _table(path)) is not None:
                return FolderSettings(
                    path, **{key: _strings(path, key, value) for key, value in table.items()}
                )
    return FolderSettings(folder / "workings.toml")


def _table(path: Path) -> dict[str, object] | None:
    text = load(path).text
    if path.name == "pyproject.toml" and "tool.workings" not in text and "[tool]" not in text:
        return None
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; write LaTeX in 'single quotes'" if "scape" in str(error) else ""
        raise InputError(f"{path}: {error}{hint}") from error
    tool = table.get("tool")
    found = tool.get("workings") if isinstance(tool, dict) else None
    if found is None:
        return table if path.name == "workings.toml" else None
    if not isinstance(found, dict):
        raise InputError(f"{path}: tool.workings must be a table")
    return found


def _strings(path: Path, key: str, value: object) -> tuple[str, ...]:
    if key not in KEYS:
        near = get_close_matches(key.lower(), KEYS, n=1)
        advice = f"did you mean '{near[0]}'?" if near else f"the settings are {', '.join(KEYS)}"
        raise InputError(f"{path}: unknown setting '{key}'; {advice}")
    items = value if isinstance(value, list) else [value]
    texts = [item for item in items if isinstance(item, str)]
    if len(texts) < len(items):
        raise InputError(f"{path}: '{key}' must be a string or a list of strings")
    if any(mark in text for text in texts for mark in "\b\f\t\r"):  # "\beta" and "\frac" in double quotes
        raise InputError(f"{path}: '{key}' has a backslash in double quotes; write LaTeX in 'single quotes'")
    return tuple(texts)
