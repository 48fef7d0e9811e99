"""What `workings check` is pointed at: studies, names of claims, Python files, documents and folders."""

import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from workings.derivations.catalog import Catalog
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.studies import STUDIES, not_found, selected
from workings.verify.checking import check_all
from workings.verify.claims import SECONDS, Claim
from workings.verify.verdict import Finding


def check_targets(
    targets: Sequence[str | Path] = (), *, seed: int = 0, seconds: float = SECONDS, prove: bool = False
) -> Iterator[Finding]:
    """The findings on every target, or on all studies if there is none. `prove` applies to documents.

    A folder stands for the documents in it. A Python file is run, so it has to be named.
    """
    claims, documents = sort_targets(targets)
    yield from check_all(claims, seed=seed, seconds=seconds)
    if documents:
        yield from import_module("workings.verify.documents").check_documents(
            documents, seed=seed, prove=prove
        )


def sort_targets(targets: Sequence[str | Path]) -> tuple[Iterator[tuple[str, Claim]], list[Path]]:
    """The claims that targets name, each built when it is asked for, and the documents."""
    claims: dict[tuple[str, str], Mapping[str, Claim]] = {}
    documents: list[Path] = []
    for target in targets or STUDIES:
        path = Path(target)
        if isinstance(target, str) and (named := selected("verify", "CLAIMS", target)):
            claims |= {("", name): catalog for name, catalog in named.items()}
        elif path.suffix.lower() == ".py" and path.is_file():
            if not (found := claims_in(run_file(path))):
                raise InputError(f"{path} has no claim at its top level")
            claims |= {(str(path.resolve()), name): found for name in found}
        elif path.exists():
            documents.append(path)
        else:
            raise not_found(str(target), "study, claim or file", ("verify", "CLAIMS"))
    return ((name, catalog[name]) for (_, name), catalog in claims.items()), documents


def run_file(path: Path) -> dict[str, Any]:
    """Run a Python file that the user named, and give its top-level names."""
    folder = str(path.resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)  # so that it can import its neighbours, but they cannot shadow a library
    try:
        return runpy.run_path(str(path), run_name=path.stem.replace(".", "_") + "_claims")
    except SyntaxError as error:
        raise InputError(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        place = f"{path}:{lines[-1]}" if lines else str(path)
        if isinstance(error, Unsolved):
            raise Unsolved(f"{place}: {error}") from None
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{place}: {cause}") from None


def claims_in(names: Mapping[str, Any]) -> dict[str, Claim]:
    """The claims among a module's top-level names, with those in lists, dictionaries and catalogs."""
    found: dict[str, Claim] = {}
    for name, value in names.items():
        if isinstance(value, Claim):
            found[name] = value
        elif isinstance(value, Finding) and isinstance(value.claim, Claim):  # p = prove(...) is meant to hold
            if not any(value.claim is other for other in names.values()):
                found[name] = value.claim
        elif isinstance(value, Catalog):
            found |= {key: item for key, item in value.items() if isinstance(item, Claim)}
        elif isinstance(value, dict | list | tuple) and not name.startswith("__"):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            found |= {f"{name}[{key}]": item for key, item in items if isinstance(item, Claim)}
    return found
