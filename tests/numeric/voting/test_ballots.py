import numpy as np
import pytest
from PIL import Image

from workings.derivations import InputError
from workings.numeric.voting import read_grid

CELLS = [[0, 0, 1, 0], [1, 0, 1, 1], [0, -1, 0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "AABA\nBABB\nA.AA\n",
        "A A B A\r\nB A B B\r\n\r\nA . A A",
        "A,a,B.,Ａ\nb,A,B,B\nA,,A,A\n",
        "\ufeffA;A;B;A\nB;A;B;B\nA;;A;A\n",
        "Town poll, 1999\n\nA,A,B,A\nB,A,B,B\nA,,A,A\n",
        "Town poll\nAABA\nBABB\nA.AA\n",
        "w,x,y,z\nA,A,B,A\nB,A,B,B\nA,,A,A\n",
        ",0,1,2,3\n0,A,A,B,A\n1,B,A,B,B\n2,A,,A,A\n",
        "0,1,2,3\n0,0,1,0\n1,0,1,1\n0,,0,0\n",
        "0,0.0,1.000e+00,0\n1.0,0,１,1\n0,NaN,0,0\n",
        "| w | x | y | z |\n|---|---|---|---|\n| A | A | B | A |\n| B | A | B | B |\n| A | | A | A |\n",
    ],
)
def test_a_grid_reads_the_same_however_it_is_saved(tmp_path, text):
    (path := tmp_path / "grid.csv").write_text(text, encoding="utf-8", newline="")
    assert read_grid(path).cells.tolist() == CELLS


@pytest.mark.parametrize("text", ["Poll\nAABA\nBABB\n", "A,B,C\nD,E,F\n"])
def test_a_first_row_that_may_be_either_is_asked_about(tmp_path, text):
    (path := tmp_path / "grid.txt").write_text(text)
    with pytest.raises(InputError, match=r"line 1: .* --no-header"):
        read_grid(path)
    assert read_grid(path, header=False).shape[0] == text.count("\n")


def test_a_first_row_of_ballots_is_not_a_header(tmp_path):
    (path := tmp_path / "grid.csv").write_text("A,B,C\nA,A,B\nC,A,B\n")
    assert read_grid(path).shape == (3, 3)
    assert read_grid(path, header=True).shape == (2, 3)


@pytest.mark.parametrize(("text", "line"), [("AAB\nABAB\nABBA\n", 1), ("A,B\nA,B\nA,B,A\n", 3)])
def test_a_ragged_row_is_named(tmp_path, text, line):
    (path := tmp_path / "grid.txt").write_text(text)
    with pytest.raises(InputError, match=f"line {line}: 3 ballots"):
        read_grid(path)


def test_each_colour_is_a_candidate_and_transparency_a_blank(tmp_path):
    colours = np.array([(0, 0, 255, 255), (200, 16, 0, 255), (9, 9, 9, 0)], np.uint8)
    Image.fromarray(colours[CELLS]).save(tmp_path / "map.PNG")
    grid = read_grid(tmp_path / "map.PNG")
    assert (grid.cells.tolist(), grid.candidates) == (CELLS, ("blue", "#c81000"))


def test_a_blurred_image_needs_its_number_of_colours(tmp_path):
    flag = np.kron(np.eye(3, dtype=np.uint8), np.ones((5, 5), np.uint8))
    Image.fromarray(255 * flag).save(tmp_path / "flag.jpg")
    with pytest.raises(InputError, match="--colours"):
        read_grid(tmp_path / "flag.jpg")
    assert (read_grid(tmp_path / "flag.jpg", colours=2).cells == flag).all()


def test_a_damaged_image_is_named(tmp_path):
    (tmp_path / "map.png").write_text("AB")
    with pytest.raises(InputError, match=r"map\.png: cannot read"):
        read_grid(tmp_path / "map.png")


@pytest.mark.parametrize("text", ["A,B\nA,#DIV/0!\nB,B\n", "A,B\nA,B\0\nB,B\n", "1,0\n1,about 1\n0,0\n"])
def test_a_damaged_cell_is_not_a_candidate(tmp_path, text):
    (path := tmp_path / "grid.csv").write_text(text)
    with pytest.raises(InputError, match=r"line 2: .* does not look like a ballot"):
        read_grid(path)
