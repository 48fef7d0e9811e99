"""The figure record, and the one style in which figures are drawn and saved."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from workings.derivations.errors import InputError
from workings.typeset.files import DRAWN, require_ours, write

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

T = TypeVar("T")

# Okabe and Ito's palette, which stays distinct for colour-blind readers.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
GREY = "#b8bec6"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY)

_DPI = 200
_STYLE: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "font.size": 10,
    "mathtext.fontset": "stix",
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-3, 5),
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "workings",
}
# No date and no version, so that the same figure gives the same bytes.
_METADATA: dict[str, dict[str, str | None]] = {
    "pdf": {"Creator": DRAWN, "Producer": None, "CreationDate": None},
    "png": {"Software": DRAWN},
    "svg": {"Creator": DRAWN, "Date": None},
}


@dataclass(frozen=True)
class Figure:
    """A figure that is drawn only when it is wanted. The title and the caption are plain text.

    `draw` is given an empty Matplotlib figure of `size` inches, with the style in force.
    """

    title: str
    draw: Callable[[Canvas], None]
    caption: str = ""
    size: tuple[float, float] = (4.8, 3.0)

    def render(self, kind: str) -> bytes:
        """The figure as the content of a "pdf", "png" or "svg" file."""
        from matplotlib import style
        from matplotlib.backend_bases import get_registered_canvas_class
        from matplotlib.figure import Figure as Canvas

        from workings.typeset.ticks import set_plainly

        content = io.BytesIO()
        with style.context(["default", _STYLE]):
            canvas = Canvas(figsize=self.size, dpi=_DPI, layout="constrained")
            get_registered_canvas_class(kind)(canvas)
            self.draw(canvas)
            set_plainly(canvas)
            if engine := canvas.get_layout_engine():  # left to `savefig`, this would draw everything twice
                engine.execute(canvas)
                canvas.set_layout_engine(None)
            canvas.savefig(content, format=kind, dpi=_DPI, metadata=_METADATA[kind])
        return content.getvalue()

    def save(self, path: Path | str) -> None:
        """Write the figure atomically, in the format that the file's name ends in."""
        path = Path(path)
        write(path, self.render(figure_kind(path)))


def figure_kind(path: Path) -> str:
    """The format in which a figure can be saved at `path`. A picture of the user's own is never replaced."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise InputError(f"cannot draw {path}: the name must end in .pdf, .png or .svg")
    require_ours(path)
    return kind


def rendered(figures: Mapping[str, Figure], kind: str, work: Callable[[], T]) -> tuple[T, dict[str, bytes]]:
    """What `work` gives, and the content of each figure's file by name, which all cores draw meanwhile."""
    from workings.numeric.worker import beside, cores

    return beside(work, methodcaller("render", kind), figures, cores())
