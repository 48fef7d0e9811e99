"""Calls in long-lived worker processes, under a hard time limit.

SymPy cannot be interrupted safely, so a job that overruns loses its process. Inside a worker these
functions make a plain call, which stays under the limit of the job that made it.
"""

import math
import os
import pickle
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any, TypeVar

from workings.derivations.errors import InputError, Unsolved
from workings.numeric.processes import Process, in_worker, report
from workings.numeric.transit import dumps

T = TypeVar("T")
Done = TypeVar("Done")

_START_SECONDS = 120  # starting a process and importing a job's modules is not charged to the job
_AHEAD = 64  # how many finished jobs, for each worker, may wait for an earlier one
_LONGEST_WAIT = 0.25  # Windows delivers Ctrl-C only between waits

_idle: list[Process] = []
_nested = ContextVar("nested", default=False)


class Stopped(Unsolved):
    """A job ended without an answer. `partial` is its last checkpoint, or None."""

    partial: Any = None


class TimedOut(Stopped):
    """A job ran past its time limit."""


class WorkerDied(Stopped):
    """A job's process crashed or was killed."""


def cores() -> int:
    """How many processors this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def checkpoint(value: object) -> None:
    """From inside a job: keep `value`, which the caller gets as `partial` if the job is stopped."""
    if not _nested.get():
        report("checkpoint", value)


def run(function: Callable[..., T], *args: object, seconds: float | None) -> T:
    """`function(*args)` in a worker. Raises what the function raises, or `TimedOut` or `WorkerDied`."""
    (outcome,) = _outcomes(function, [args], seconds, 1)
    if isinstance(outcome, Stopped):
        raise outcome
    return outcome


def each(
    function: Callable[[Any], T],
    items: Iterable[object],
    *,
    seconds: float | None,
    workers: int | None = None,
) -> Generator[T | Stopped, None, None]:
    """`function(item)` for each item, in order, on all cores and with `seconds` for each.

    A job that is stopped gives a `Stopped` in place of its value. An exception is raised in its turn.
    """
    return _outcomes(function, ((item,) for item in items), seconds, workers or cores())


def beside(
    work: Callable[[], Done], function: Callable[[Any], T], items: Mapping[str, object], workers: int
) -> tuple[Done, dict[str, T]]:
    """`work()` in this process, and meanwhile `function(item)` for each named item in others.

    The items are dealt out in advance, since this process is too busy to hand them over one by one.
    """
    count, done = max(workers, 1), []
    hands = [names for first in range(count) if (names := list(items)[first::count])]

    def dealt() -> Iterator[list[object]]:
        yield from ([items[name] for name in names] for names in hands)
        done.append(work())

    values: dict[str, T] = {}
    outcomes = each(lambda hand: list(map(function, hand)), dealt(), seconds=None, workers=count + 1)
    with closing(outcomes):
        for names, outcome in zip(hands, outcomes, strict=True):
            if isinstance(outcome, Stopped):
                raise Unsolved(f"{', '.join(names)} could not be made: {outcome}")
            values.update(zip(names, outcome, strict=True))
    return done[0], {name: values[name] for name in items}


@dataclass
class _Job:
    process: Process
    seconds: float
    deadline: float
    partial: object = None
    value: Any = None
    error: Exception | None = None

    def advance(self) -> bool:
        """Take in the worker's reports, and say whether the job is over."""
        while True:
            try:
                if not self.process.connection.poll():
                    break
                message = self.process.connection.recv_bytes()
            except (EOFError, OSError):
                return self._stop(WorkerDied("its worker process died, perhaps for lack of memory"))
            event, value = pickle.loads(message)
            if event == "started":
                self.deadline = time.monotonic() + self.seconds
            elif event == "checkpoint":
                self.partial = value
                if time.monotonic() > self.deadline + _LONGEST_WAIT:
                    break
            else:
                if event == "raised":
                    self.error = value[0]
                    value[0].__cause__ = RuntimeError(f"in the worker:\n{value[1]}")
                self.value = value
                _idle.append(self.process)
                return True
        if time.monotonic() > self.deadline:
            return self._stop(TimedOut(f"the time limit of {self.seconds:g} s was reached"))
        return False

    def _stop(self, why: Stopped) -> bool:
        self.process.kill()
        why.partial = self.partial
        self.value = why
        return True


def _worker() -> Process:
    while True:
        try:
            process = _idle.pop()
        except IndexError:
            return Process()
        if process.idle:
            return process
        process.kill()


def _within_a_job(function: Callable[..., T], args: tuple[object, ...]) -> T:
    _nested.set(True)  # its checkpoints would mean nothing to the caller of the outer job
    return function(*args)


def _outcomes(
    function: Callable[..., T], calls: Iterable[tuple[object, ...]], seconds: float | None, workers: int
) -> Generator[T | Stopped, None, None]:
    if seconds is not None and not seconds > 0:
        raise InputError(f"a time limit must be a positive number of seconds, not {seconds}")
    if in_worker():
        yield from (copy_context().run(_within_a_job, function, args) for args in calls)
        return
    waiting = enumerate(calls)
    running: dict[int, _Job] = {}
    finished: dict[int, _Job] = {}
    turn = 0
    try:
        while True:
            while (
                len(running) < workers and len(finished) < _AHEAD * workers and (call := next(waiting, None))
            ):
                payload = dumps((function, call[1]))
                job = running[call[0]] = _Job(
                    _worker(), seconds or math.inf, time.monotonic() + _START_SECONDS
                )
                job.process.submit(payload)
            if turn in finished:
                job = finished.pop(turn)
                if job.error:
                    raise job.error
                yield job.value
                turn += 1
            elif running:
                soonest = min(job.deadline for job in running.values()) - time.monotonic()
                wait(
                    [job.process.connection for job in running.values()], max(0, min(soonest, _LONGEST_WAIT))
                )
            else:
                return
            for index in list(running):
                if running[index].advance():
                    finished[index] = running.pop(index)
    finally:
        for job in running.values():
            job.process.kill()
