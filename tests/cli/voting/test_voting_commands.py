import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from workings.cli.voting import app
from workings.derivations import InputError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grid.txt").write_text("AABAABBBB\nABAABABBB\n")


def run(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def reply(command):
    return json.loads(run(f"{command} --format json"))


def is_drawn(name):
    return np.asarray(Image.open(name)).std() > 10


def test_bounds():
    found = reply("bounds -n 4 -r 3 --cells 900 --margin 20% --plot b.png")
    assert found["national"]["votes"] == 90
    assert [(b["area"], b["blocks"]) for b in found["regional"].values()] == [
        (800 / 9, 5),
        (200, 12),
        (200, 12),
    ]
    assert found["tables"][0]["rows"][0] == ["5%", 656, 1167, 250]
    assert is_drawn("b.png")
    assert "A has 40% and B 30%" in run("bounds --share 0.4")


def test_vote():
    found = reply("vote grid.txt -r 2x3 --all-shifts --plot v.png")
    assert (found["national"]["winner"], found["regional"]["winner"]) == ("B", "A")
    assert found["all_shifts"]["regions_won"] == {"A": [[2, 1, 1]], "B": [[1, 2, 1]]}
    assert is_drawn("v.png")
    text = run("vote grid.txt -r 2")
    assert "The last column of regions is only 1 across" in text
    assert "a tie between A and B" in run("vote grid.txt -r 2x3 --shift 0,2")


def test_names_stay_text_in_a_figure(tmp_path):
    (tmp_path / "odd.csv").write_text("$\\x{$,$\\x{$,_b\n_b,$\\x{$,_b\n$\\x{$,$\\x{$,_b\n")
    assert "$\\x{$ wins" in run("vote odd.csv -r 1 --plot odd.png")


def test_breakdown():
    found = reply("breakdown --size 12 -r 4 -n 4 --margin 5% --trials 50 --plot k.png")
    assert [each["at_least"] for each in found["fewest_blocks"].values()] == [1, 2]
    assert found["safe_blocks"] == {"fixed": 1, "tight": 1}
    assert found["random_blocks"]["national"][:2] == [0, 50]
    assert is_drawn("k.png")


def test_breakdown_withholds_bounds_whose_hypothesis_fails():
    text = run("breakdown grid.txt -r 2x3 -n 1 --trials 10")
    assert "bounds do not apply" in text
    assert "overturn the regional vote: 0" in text


def test_flag():
    assert reply("flag --trials 200 --rate 0 --plot f.png")["outcomes"]["Black wins the national vote"] == 0
    assert is_drawn("f.png")
    assert run("flag --trials 300") == run("flag --trials 300") != run("flag --trials 300 --seed 1")


def test_faces(tmp_path):
    rng = np.random.default_rng(0)
    for person in range(4):
        (tmp_path / f"people/{person}").mkdir(parents=True)
        face = rng.integers(70, 180, (12, 8), np.uint8)
        for photo in range(2):
            Image.fromarray(face + photo).save(tmp_path / f"people/{person}/{photo}.png")
    command = "faces people --people 2 --trials 2 --regions 96 --method eigenfaces --method gabor"
    found = reply(f"{command} --plot c.png")
    assert (len(found["rates"]), found["held_out"]["regional"]) == (24, 1)
    assert is_drawn("c.png")
    tuned = reply("faces people --people 2 --trials 2 --regions 8 --tune")
    assert len({row["method"] for row in tuned["rates"]}) == 26
    assert "No setting is chosen" in run("faces people --trials 2 --regions 8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("bounds --margin 10", "--margin takes a share"),
        ("bounds --share 0.7", "add up to at most 1"),
        ("bounds -r 0", "sides of a region"),
        ("vote grid.txt -r 3", "does not fit in a grid of 2x9"),
        ("vote grid.txt -r big", "--region takes"),
        ("vote none.csv -r 1", "cannot read none.csv"),
        ("breakdown grid.txt --size 4", "do not go with a file"),
        ("breakdown --size 9999", "up to 250,000 cells"),
        ("flag --rate nan", "probability"),
        ("faces .", "one folder of images"),
    ],
)
def test_bad_input_names_its_cause(command, cause):
    with pytest.raises(InputError, match=cause):
        run(command)
