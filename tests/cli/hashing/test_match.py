import json

import numpy as np
import pytest
from typer.testing import CliRunner

from workings.cli.hashing import app
from workings.derivations import InputError
from workings.numeric.hashing.matching.scenes import random_scene

SCENE = random_scene(np.random.default_rng(0), m=14, n=35, sigma=1, segment_sigma=1)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("model.csv", SCENE.points[:, ::-1], delimiter=";", header="Y;X", comments="")
    np.savetxt("other.csv", np.random.default_rng(1).random((14, 2)), delimiter=",")
    np.savetxt("lines.csv", SCENE.segments.reshape(-1, 4), delimiter=",", header="x1,y1,x2,y2", comments="")
    np.save("image.npy", SCENE.image_points)
    np.save("fragments.npy", SCENE.image_segments)
    return lambda line: (
        CliRunner().invoke(app, ["match", "--sigma=1", *line.split()], catch_exceptions=False).stdout
    )


@pytest.mark.parametrize(
    ("line", "features"),
    [
        ("other.csv model.csv image.npy --size 500x500", ["points"]),
        ("lines.csv fragments.npy", ["segments"]),
        (
            "model.csv image.npy --segments lines.csv fragments.npy --segment-sigma 1.2",
            ["points", "segments"],
        ),
    ],
)
def test_the_reply_has_the_pose_and_the_pairs(run, line, features):
    reply = json.loads(run(f"{line} --format json"))
    assert (reply["found"], reply["features"]) == (True, features)
    assert reply["model"] != "other.csv"
    assert SCENE.error(np.array(reply["pose"])) < 3
    assert len(reply["pairs"]) >= 7
    assert reply["false_alarm"] < 0.01


def test_a_model_that_is_not_there_has_no_pose(run):
    reply = json.loads(run("other.csv image.npy --format json"))
    assert (reply["found"], reply["pose"], reply["pairs"]) == (False, None, [])
    assert "Did not find other.csv" in run("other.csv image.npy")


def test_text_and_a_plot(run, tmp_path):
    assert run("model.csv image.npy --plot match.svg").startswith("Found model.csv, with")
    assert "<svg" in (tmp_path / "match.svg").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("model.csv absent.npy", "cannot read absent.npy"),
        ("model.csv image.npy --size big", "640x480"),
        ("model.csv image.npy --fusion add", "need --segments"),
        ("lines.csv fragments.npy --segments model.csv image.npy", "fusion needs"),
    ],
)
def test_bad_input(run, line, cause):
    with pytest.raises(InputError, match=cause):
        run(line)
