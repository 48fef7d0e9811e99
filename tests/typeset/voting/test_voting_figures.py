import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas

from workings.numeric.voting import vote
from workings.typeset.voting import FIGURES, maps


@pytest.mark.parametrize("name", FIGURES)
def test_every_panel_of_a_figure_holds_data(name):
    FIGURES[name].draw(canvas := Canvas(layout="constrained"))
    assert canvas.axes
    assert all(axes.has_data() for axes in canvas.axes)


def test_the_map_paints_each_region_in_its_winners_colour():
    ballots = [["Red", "Red", "Blue", "Blue", "Red"], ["Red", "Blue", "Blue", "Red", "Blue"]]
    maps.election_figure(vote(ballots, 2)).draw(canvas := Canvas(layout="constrained"))
    painted = canvas.axes[1].images[0].get_array()[0, :, :3]
    assert np.array_equal(painted[:4], [(1, 0, 0), (1, 0, 0), (0, 0, 1), (0, 0, 1)])
    assert np.ptp(painted[4]) < 0.1  # a tie is grey


def test_marks_differ_when_initials_do_not():
    assert maps.marks(["Ada", "Bo"]) == {"Ada": "A", "Bo": "B"}
    assert maps.marks(["Ada", "Abe"]) == {"Ada": "a", "Abe": "b"}
