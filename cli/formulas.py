"""`workings show` and `workings derive`."""

from typing import Annotated, Any

import typer

from workings.cli.options import (
    SECONDS,
    AssumeOption,
    DigitsOption,
    FixOption,
    Format,
    FormatOption,
    PlotOption,
    SecondsOption,
    SeedOption,
    SetOption,
    StepsOption,
)
from workings.cli.output import print_json, print_text
from workings.derivations.errors import InputError, Unsolved


def show(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="A result, a prefix such as hashing.true-weight, or a .py file."
        ),
    ] = None,
    steps: StepsOption = False,
    settings: SetOption = None,
    fixings: FixOption = None,
    digits: DigitsOption = 4,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show results in closed form.

    With no name, it shows those of every study.
    """
    from workings.typeset.showing import shown

    results = shown(names or (), settings or (), digits, fixings or ())
    if format == Format.JSON:
        print_json({"results": [result.reply(steps) for result in results]})
    else:
        print_text(*(line for place, it in enumerate(results) for line in it.lines(steps, spaced=place > 0)))


def _print_propagation(found: Any, steps: bool, digits: int, format: Format) -> None:
    from workings.typeset.closed_forms import propagation_lines, propagation_reply

    if format == Format.JSON:
        print_json(propagation_reply(found, steps))
    else:
        print_text(*propagation_lines(found, steps, digits))


def derive(
    expression: Annotated[str, typer.Argument(metavar="EXPR", help="In LaTeX or plain text.")],
    given: Annotated[
        list[str] | None,
        typer.Option("--given", metavar="VARIABLE", help='Such as "X ~ Normal(0, s)". Repeat it for more.'),
    ] = None,
    assume: AssumeOption = None,
    event: Annotated[
        str | None,
        typer.Option("--event", metavar="CONDITION", help='Condition on an event, such as "X > 0".'),
    ] = None,
    settings: SetOption = None,
    at: Annotated[
        list[str] | None, typer.Option("--at", metavar="NUMBER", help="Give the density at this point.")
    ] = None,
    cdf: Annotated[bool, typer.Option("--cdf", help="Give the distribution function too.")] = False,
    orders: Annotated[
        list[str] | None, typer.Option("--moment", metavar="ORDER", help="Give this moment too.")
    ] = None,
    order: Annotated[
        int | None,
        typer.Option(
            "--order", metavar="N", help='Give the series to this power. Assume "x -> 0" or the like.'
        ),
    ] = None,
    first_order: Annotated[
        bool,
        typer.Option("--first-order", help="Propagate the errors of the inputs, and compare with a sample."),
    ] = False,
    steps: StepsOption = False,
    plot: PlotOption = None,
    digits: DigitsOption = 6,
    format: FormatOption = Format.TEXT,
    seed: SeedOption = 0,
    seconds: SecondsOption = SECONDS,
) -> None:
    """Derive the closed form of an expression, or the law of a random one.

    An answer is shown only once it has been checked against the expression as it is written.
    """
    from workings import verify
    from workings.typeset.answers import answer
    from workings.typeset.closed_forms import closed_form_lines, closed_form_reply

    try:
        if first_order:
            if event or at or cdf or orders or plot or order is not None:
                raise InputError("--first-order gives a mean and a covariance, and takes no option of a law")
            spread = verify.propagate(expression, given, assume or (), settings, seed=seed, seconds=seconds)
            return _print_propagation(spread, steps, digits, format)
        derivation = verify.derive(
            expression, given or (), assume or (), event, settings, order=order, seed=seed, seconds=seconds
        )
        if isinstance(derivation, verify.ClosedForm):
            if at or cdf or orders or plot:
                raise InputError("--at, --cdf, --moment and --plot are for the law of a random expression")
            if format == Format.JSON:
                print_json(closed_form_reply(derivation, steps))
            else:
                print_text(*closed_form_lines(derivation, steps, digits))
            raise typer.Exit(0 if derivation.is_closed else 1)
        found = answer(derivation, at or (), cdf, orders or (), seconds)
    except Unsolved as why:
        if format == Format.JSON:
            print_json({"verdict": "undecided", "message": str(why)})
            raise typer.Exit(1) from None
        raise
    if plot:
        from workings.typeset.histograms import law_figure

        law_figure(expression, derivation.law, derivation.values, seed).save(plot)
    if format == Format.JSON:
        print_json(found.reply(steps))
    else:
        print_text(*found.lines(steps, digits))
