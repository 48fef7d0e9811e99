import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from workings.derivations.errors import InputError
from workings.numeric.runs import cluster, simulate


def total(rng, size):
    return np.array([size, rng.normal(size=size).sum()])


def digits(trial=total, **options):
    return simulate(trial, 10_050, chunk=500, **{"seed": 7} | options).tolist()


def dying_once(marker):
    parent = os.getpid()

    def trial(rng, size):
        if rng.bit_generator.seed_seq.spawn_key == (9,) and os.getpid() != parent and not marker.exists():
            marker.touch()
            os._exit(1)
        return total(rng, size)

    return trial


def test_the_digits_depend_on_the_seed_alone():
    alone = digits(executor=1)
    assert alone[0] == 10_050
    with ThreadPoolExecutor(3) as threads:
        assert digits() == digits(executor=2) == digits(executor=threads) == alone != digits(seed=8)


def test_progress_counts_trials():
    seen = []
    simulate(total, 250, chunk=100, progress=lambda *counts: seen.append(counts))
    assert seen == [(100, 250), (200, 250), (250, 250)]


def test_a_local_workers_death_changes_nothing(tmp_path):
    assert digits(dying_once(tmp_path / "died"), executor=2) == digits(executor=1)
    assert (tmp_path / "died").exists()


def test_dask_gives_the_same_digits_also_when_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "silence_logs": 50}
    with (
        distributed.LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **options) as local,
        cluster(local.scheduler_address) as executor,
    ):
        assert digits(executor=executor) == digits(executor=1)
        assert digits(dying_once(tmp_path / "died"), executor=executor) == digits(executor=1)
    assert (tmp_path / "died").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"workings\[dask\]"), cluster("unused"):
        pass


@pytest.mark.parametrize("options", [{"seed": -1}, {"seed": 0.5}, {"executor": 0}])
def test_bad_options_are_input_errors(options):
    with pytest.raises(InputError):
        digits(**options)
