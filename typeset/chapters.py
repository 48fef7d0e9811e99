"""How a study is laid out as a chapter that can be read without its paper."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Expr

from workings.derivations.formulas.assumptions import Assumptions


@dataclass(frozen=True)
class Section:
    """A heading, and under it paragraphs of LaTeX and the names of results, in order."""

    heading: str
    parts: tuple[str, ...]


@dataclass(frozen=True)
class Chapter:
    """`model` and the meanings in `notation` are LaTeX. The `standing` assumptions are stated once.

    The results are set with the `fixed` symbols put in, and with `names` for the paper's own symbols.
    Their numbers are at `values`, where those differ from a result's own.
    """

    title: str
    model: str
    notation: tuple[tuple[str, str], ...]
    sections: tuple[Section, ...]
    standing: Assumptions
    fixed: Mapping[str, Expr] = field(default_factory=dict)
    values: Mapping[str, Expr] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)
