"""Formulas as LaTeX and as text."""

from workings.derivations.printing.digits import significant
from workings.derivations.printing.formulas import latex, name_text, text
from workings.derivations.printing.lettering import escape, with_fonts
from workings.derivations.printing.source import source

__all__ = ["escape", "latex", "name_text", "significant", "source", "text", "with_fonts"]
