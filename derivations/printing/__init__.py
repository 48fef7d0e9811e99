"""Formulas as LaTeX and as text."""

from workings.derivations.printing.digits import significant
from workings.derivations.printing.formulas import latex, text
from workings.derivations.printing.lettering import escape
from workings.derivations.printing.source import source

__all__ = ["escape", "latex", "significant", "source", "text"]
