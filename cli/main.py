"""The `workings` command: mounts the commands, and turns each way of ending into an exit status."""

import codecs
import io
import os
import sys
from typing import Annotated

import typer

from workings.cli import checks, exports, formulas
from workings.cli.options import TAKES_A_FORMULA, commands
from workings.cli.output import note
from workings.cli.tuning import tune
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.studies import STUDIES, study_module

app = commands("Derive a formula, have it checked, and get it into LaTeX.")
app.command()(formulas.show)
app.command()(checks.check)
app.command(context_settings=TAKES_A_FORMULA)(formulas.derive)
app.command(context_settings=TAKES_A_FORMULA)(checks.prove)
app.command()(exports.latex)
app.command()(exports.report)
for study in STUDIES:
    if study_commands := getattr(study_module("cli", study), "app", None):
        app.add_typer(study_commands, name=study)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"workings {version('workings')}")
        raise typer.Exit


@app.callback()
def _common(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    from workings.derivations.printing.lettering import to_ascii

    assert isinstance(error, UnicodeEncodeError)
    return to_ascii(error.object[error.start : error.end]), error.end


def main() -> None:
    """Run the command line. The status is 0 if nothing is wrong, 1 if a check fails, 2 for bad input."""
    tune()
    codecs.register_error("spell-out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Line by line, so that a closed pipe is met inside the command, where Typer handles it.
            stream.reconfigure(errors="spell-out", line_buffering=True)
    try:
        app(prog_name="workings")
    except InputError as error:
        note(f"error: {error}")
        sys.exit(2)
    except Unsolved as error:
        note(f"undecided: {error}")
        sys.exit(1)
    except OSError as error:
        # What is still buffered would fail again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        note(f"error: {error.filename or 'cannot write the output'}: {error.strerror or error}")
        sys.exit(2)
