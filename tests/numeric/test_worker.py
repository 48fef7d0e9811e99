import functools
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import time

import psutil
import pytest
import sympy as sp

from workings.derivations.errors import InputError, Unsolved
from workings.numeric.transit import dumps
from workings.numeric.worker import TimedOut, WorkerDied, beside, checkpoint, each, run

x, n = sp.Symbol("x", positive=True), sp.Symbol("n", integer=True)
AS_WRITTEN = [
    sp.Add(x, x, 1, 2, evaluate=False),
    sp.Mul(2, sp.Pow(2, -1, evaluate=False), evaluate=False),
    sp.Eq(x, x, evaluate=False),
    sp.Max(1, 2, x, evaluate=False),
    sp.And(x > 1, sp.Lt(1, 2, evaluate=False), evaluate=False),
    sp.Piecewise((sp.sin(0, evaluate=False), x < 1), (sp.Function("f", real=True)(x), True)),
    sp.Sum(sp.Indexed("a", n), (n, 1, 3)) + sp.Integral(sp.Derivative(x**2, x), (x, 0, 1)),
    sp.Contains(n, sp.S.Reals, evaluate=False),
    sp.Limit(sp.hyper((1,), (2,), x), x, 0),
    sp.ImmutableMatrix([[x, sp.Dummy("d")]]),
]


@pytest.mark.parametrize("expression", AS_WRITTEN, ids=lambda e: type(e).__name__)
def test_an_expression_arrives_as_written(expression):
    arrived = pickle.loads(dumps(expression))
    assert arrived == expression
    assert sp.srepr(arrived) == sp.srepr(expression)
    assert arrived.subs(x, 3) == expression.subs(x, 3)


@functools.cache
def fibonacci(k):
    return k if k < 2 else fibonacci(k - 1) + fibonacci(k - 2)


def test_the_users_functions_travel_and_the_worker_is_kept():
    assert run(lambda: fibonacci(50), seconds=60) == 12586269025
    assert run(os.getpid, seconds=60) == run(os.getpid, seconds=60) != os.getpid()


def test_jobs_run_while_the_caller_does_its_own_work(tmp_path):
    def work():
        deadline = time.monotonic() + 20
        while len(list(tmp_path.iterdir())) < 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        return sorted(path.name for path in tmp_path.iterdir())

    def job(text):
        return (tmp_path / text).write_text(text)

    seen, values = beside(work, job, {"c": "ccc", "a": "a", "b": "bb"}, 2)
    assert (seen, list(values.items())) == (["a", "bb", "ccc"], [("c", 3), ("a", 1), ("b", 2)])
    with pytest.raises(Unsolved, match="a could not be made: its worker process died"):
        beside(list, os._exit, {"a": 1}, 2)


def test_a_workers_dummy_is_not_the_parents():
    with pytest.raises(WorkerDied):
        run(os._exit, 1, seconds=60)
    assert run(sp.Dummy, "t", seconds=60) != sp.Dummy("t")


def test_an_error_arrives_as_itself():
    def refuse():
        raise InputError("no")

    with pytest.raises(InputError, match=r"^no$"):
        run(refuse, seconds=60)


def test_an_inner_jobs_checkpoint_does_not_replace_the_outer_ones():
    def outer():
        checkpoint("outer")
        run(checkpoint, "inner", seconds=1)
        time.sleep(60)

    with pytest.raises(TimedOut) as stop:
        run(outer, seconds=0.2)
    assert stop.value.partial == "outer"


def test_a_slow_or_dead_job_costs_only_itself():
    def job(kind):
        checkpoint(kind)
        if kind == "slow":
            time.sleep(600)
        if kind == "dead":
            os._exit(1)
        return kind

    first, slow, dead, last = each(job, ["first", "slow", "dead", "last"], seconds=1.5)
    assert (first, last) == ("first", "last")
    assert (type(slow), slow.partial) == (TimedOut, "slow")
    assert (type(dead), dead.partial) == (WorkerDied, "dead")


def start(folder, platform, body):
    """An unguarded script, beside a module that would shadow one of ours."""
    (folder / "verify.py").write_text("raise SystemExit('imported')")
    script = folder / "script.py"
    script.write_text(
        "import os, sys, time\n"
        "from workings.numeric import processes, worker\n"
        f"if {platform!r} != 'linux': processes.can_fork = lambda: False\n" + textwrap.dedent(body)
    )
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, script], stdout=pipe, stderr=pipe, text=True, cwd=folder)


@pytest.mark.parametrize("platform", ["linux", "other"])
def test_an_unguarded_script_runs_once_and_a_jobs_prints_stay_off_its_output(tmp_path, platform):
    body = """
        print("once")
        def double(k):
            print("noise")
            return 2 * k
        print(list(worker.each(double, range(3), seconds=60)))
    """
    out, err = start(tmp_path, platform, body).communicate(timeout=60)
    assert out == "once\n[0, 2, 4]\n"
    assert err.count("noise") == 3


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("platform", ["linux", "other"])
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_its_parent(tmp_path, platform, ending):
    body = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def spin():
            print(os.getpid())
            while True: pass
        worker.run(spin, seconds=100)
    """
    parent = start(tmp_path, platform, body)
    child = psutil.Process(int(parent.stderr.readline()))
    parent.send_signal(getattr(signal, ending))
    parent.communicate(timeout=30)  # returns once the worker too has let go of the pipes
    for _ in range(300):
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    pytest.fail("the worker is still running")
