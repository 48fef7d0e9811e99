"""The picture of a match."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.features import Source, features
from workings.numeric.hashing.matching.poses import project
from workings.numeric.hashing.matching.strays import holds, views
from workings.typeset.figures import BLUE, GREY, ORANGE, RED, Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

    from workings.numeric.hashing.matching.recognise import Match


def match_figure(found: Match, *sources: tuple[Source, Source], photographs: Sequence[Any] = ()) -> Figure:
    """A model beside its image, with the pairs numbered. `sources` has a model and an image of each kind.

    `photographs` may hold the two grey pictures in which the features were found.
    """
    kinds = [(features(model, "model"), features(image, "image")) for model, image in sources]

    def draw(canvas: Canvas) -> None:
        left, right = canvas.subplots(1, 2, width_ratios=[2, 3])
        for axes, picture in zip((left, right), photographs, strict=False):
            axes.imshow(picture, cmap="gray", alpha=0.55)
        for model, image in kinds:
            pairs = found.pairs.get("points" if model.ndim == 2 else "segments", np.empty((0, 2), int))
            i, j = pairs[: len(pairs) * found.found].T
            _plot(left, np.delete(model, i, axis=0), ORANGE)
            _plot(left, model[i], BLUE)
            _plot(right, np.delete(image, j, axis=0), "0.25" if photographs else GREY, "clutter")
            if found.found and found.pose is not None:
                posed = project(model, found.pose)
                _plot(right, np.delete(posed, i, axis=0), ORANGE, "model, not seen", posed=True)
                _plot(right, posed[i], RED, "model, posed", posed=True)
                _plot(right, image[j], BLUE, "paired")
            if len(kinds) == 1 and len(i) <= 25:
                for axes, some in ((left, model[i]), (right, image[j])):
                    for label, feature in zip(i, some, strict=True):
                        place = feature.reshape(-1, 2).mean(axis=0)
                        axes.annotate(str(label), place, (3, 3), textcoords="offset points", fontsize=6)
        _leave_out_strays(right, found, kinds)
        chance = f"false alarm below {max(found.false_alarm, 1e-99):.1g}"
        for axes, title in ((left, "Model"), (right, f"Found: {chance}" if found.found else "Not found")):
            axes.set(title=title, aspect="equal")
            axes.yaxis.set_inverted(True)
            axes.tick_params(labelsize=8)
        handles, labels = right.get_legend_handles_labels()
        keys = {label: handle for handle, label in zip(handles[::-1], labels[::-1], strict=True)}
        canvas.legend(
            keys.values(), keys, loc="outside lower center", ncols=4, columnspacing=1, handletextpad=0.2
        )

    caption = "The model, and the image with the model drawn at the pose that was found."
    return Figure("A model in clutter", draw, caption, (4.8, 3.3))


def _leave_out_strays(axes: Any, found: Match, kinds: Sequence[tuple[Array, Array]]) -> None:
    """Show the narrowest view that holds the model, and count what lies outside it."""
    models, images = zip(*kinds, strict=True)
    pose = found.pose if found.found else None
    posed = [] if pose is None else [project(model, pose).reshape(-1, 2) for model in models]
    for view in views(images)[:-1]:
        shown = np.vstack([image[kept].reshape(-1, 2) for image, kept in zip(images, view, strict=True)])
        if all(holds(shown, some) for some in posed):
            shown = np.vstack([shown, *posed])
            margin = np.ptp(shown, axis=0).max() / 20
            across, down = zip(shown.min(axis=0) - margin, shown.max(axis=0) + margin, strict=True)
            strays = sum(map(len, images)) - sum(map(len, view))
            axes.set(xlim=across, ylim=down, xlabel=f"{strays} more far outside")
            return


def _plot(axes: Any, some: Array, colour: str, label: str | None = None, posed: bool = False) -> None:
    if some.ndim == 2:
        face, size = ("none", 6) if posed else (colour, 2.5)
        axes.plot(*some.T, "o", color=colour, mfc=face, ms=size, mew=0.7, label=label)
    else:
        broken = np.insert(some, 2, np.nan, axis=1).reshape(-1, 2)
        axes.plot(
            *broken.T, color=colour, lw=0.7 if posed else 1.3, zorder=1 if colour == GREY else 2, label=label
        )


def example_figure() -> Figure:
    """A match in a random scene, with the paper's noise and occlusion."""
    from workings.numeric.hashing.matching.recognise import match
    from workings.numeric.hashing.matching.scenes import SIZE, random_scene

    scene = random_scene(np.random.default_rng(0))
    found = match(scene.points, scene.image_points, sigma=2.5, size=SIZE)
    return match_figure(found, (scene.points, scene.image_points))
