import csv

import pytest
from PIL import Image


def test_threshold_gives_the_fixed_fields(workings):
    reply = workings("hashing", "threshold", "--m=13", "--n=13", "--false-alarm=1e-4", "--format=json").json
    model = reply["independent"]
    assert (reply["threshold"], model["false_alarm"]) == pytest.approx((0.0174276, 1e-4), rel=2e-4)
    assert (reply["detection"], model["detection"]) == pytest.approx((0.65, 0.70), abs=0.02)
    assert reply["calibrated"]["false_alarm"] == pytest.approx(1e-4, rel=0.01)
    assert reply["detection_bounds"][0] < reply["detection"] < reply["detection_bounds"][1]
    assert model["normal_false_alarm"] == pytest.approx(0.015341, rel=1e-3)


def test_roc_writes_csv_and_draws(workings):
    words = "--law=normal", "--law=uniform", "-n13", "-n53", "--format=csv", "--plot=roc.png"
    rows = list(csv.DictReader(workings("hashing", "roc", *words).out.splitlines()))
    assert {(row["law"], row["n"]) for row in rows} == {
        (a, n) for a in ("normal", "uniform") for n in ("13", "53")
    }
    assert Image.open("roc.png").width == 960


@pytest.mark.parametrize(
    ("words", "column"),
    [
        (["spread", "--trials=200"], "simulated_high"),
        (["weights", "--trials=200"], "simulated_low"),
        (["table", "--trials=200"], "variance_high"),
        (["rates", "--trials=200", "-n20"], "exact_Pd"),
        (["variance", "--trials=200"], "shared_shape"),
        (["tests", "--trials=200", "--false-alarm=0.1"], "Pd_low"),
    ],
)
def test_each_experiment_runs_on_a_model_file_and_draws(workings, tmp_path, words, column):
    (tmp_path / "model.csv").write_text("x,y\n" + "".join(f"{i % 3},{i // 3}\n" for i in range(9)))
    run = workings("hashing", "simulate", *words, "--model=model.csv", "--format=json", "--plot=a.svg")
    assert run.json["trials"] == 200
    assert all(row[column] >= 0 for row in run.json["rows"])
    assert (tmp_path / "a.svg").stat().st_size > 5000


@pytest.mark.parametrize(("experiment", "column"), [("search", "false_alarms_high"), ("fusion", "add_high")])
def test_the_experiments_on_whole_searches_run_and_draw(workings, tmp_path, experiment, column):
    words = "-m6", "-n7", "--trials=2", "--false-alarm=0.5", "--format=json", "--plot=a.svg"
    assert all(
        0.8 < row[column] <= 1 for row in workings("hashing", "simulate", experiment, *words).json["rows"]
    )
    assert (tmp_path / "a.svg").stat().st_size > 5000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["threshold", "--m=70"], "m is at most 60"),
        (["threshold", "--false-alarm=0"], "a false-alarm rate"),
        (["threshold", "--false-alarm=nan"], "a false-alarm rate"),
        (["threshold", "--miss-cost=3"], "needs --prior"),
        (["threshold", "--prior=0.1", "--false-alarm=0.1"], "leave out"),
        (["roc", "--m=600"], "--law independent"),
        (["roc", "--sigma=1e-9", "--size=1e9"], "lost in the rounding"),
        (["roc", "--n=2"], "n must be a whole number"),
        (["simulate", "table", "--n=50"], "--n plays no part"),
        (["simulate", "search", "--m=20", "--n=10"], "at least as many"),
        (["simulate", "fusion", "--trials=5"], "cannot be measured"),
        (["simulate", "tests", "--model=missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_exits_2_and_says_why(workings, words, message):
    run = workings("hashing", *words)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
