"""Seeded simulations, in chunks, with the same digits on any executor and any number of workers."""

import operator
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager
from functools import partial, reduce
from typing import TypeAlias, TypeVar

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.processes import can_fork
from workings.numeric.transit import dumps
from workings.numeric.worker import Stopped, each, run

T = TypeVar("T")

Seed: TypeAlias = int | Sequence[int]
Progress: TypeAlias = Callable[[int, int], object]
Workers: TypeAlias = Executor | int | None

_IN_FLIGHT = 512  # chunks handed to an executor at a time
_CONNECT_SECONDS = 10


def generator(seed: Seed, *stream: int) -> np.random.Generator:
    """The random generator of one numbered stream under a seed. Different streams are independent."""
    try:
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=stream))
    except (TypeError, ValueError):
        raise InputError(f"a seed must be a whole number, 0 or more, not {seed!r}") from None


def simulate(
    trial: Callable[[np.random.Generator, int], T],
    trials: int,
    *,
    seed: Seed = 0,
    chunk: int = 2**16,
    combine: Callable[[T, T], T] = operator.add,
    executor: Workers = None,
    progress: Progress | None = None,
) -> T:
    """Combine, in order, the summaries `trial(rng, size)` of chunks whose sizes add up to `trials`.

    The result depends on `seed` and `chunk` alone. `executor` is any `concurrent.futures.Executor`,
    or a number of local processes; by default a run that is long enough takes every core.
    `progress(done, trials)` is called after each chunk.
    """
    with closing(
        chunks(trial, trials, seed=seed, chunk=chunk, executor=executor, progress=progress)
    ) as parts:
        return reduce(combine, parts)


def chunks(
    trial: Callable[[np.random.Generator, int], T],
    trials: int,
    *,
    seed: Seed = 0,
    chunk: int = 2**16,
    executor: Workers = None,
    progress: Progress | None = None,
) -> Generator[T, None, None]:
    """The summaries that `simulate` combines, one at a time, for a caller that may stop early."""
    if trials < 1 or chunk < 1:
        raise InputError(f"a simulation needs at least one trial, not {min(trials, chunk)}")
    generator(seed)
    job = partial(_chunk, trial, trials, seed, chunk)
    with closing(spread(job, range(-(-trials // chunk)), executor)) as parts:
        for count, part in enumerate(parts, 1):
            if progress:
                progress(min(count * chunk, trials), trials)
            yield part


def _chunk(
    trial: Callable[[np.random.Generator, int], T], trials: int, seed: Seed, chunk: int, index: int
) -> T:
    return trial(generator(seed, index), min(chunk, trials - index * chunk))


Item = TypeVar("Item")


def spread(
    job: Callable[[Item], T], items: Sequence[Item], executor: Workers = None
) -> Generator[T, None, None]:
    """`job(item)` for each item, in order, on an executor as `simulate` takes it. Jobs must be repeatable."""
    if isinstance(executor, Executor):
        yield from _on_executor(job, items, executor)
        return
    if executor is not None and executor < 1:
        raise InputError(f"a run needs at least one worker, not {executor}")
    done = 0
    if executor == 1 or (executor is None and len(items) == 1):
        yield from map(job, items)
        return
    if executor is None:
        # Stay in this process for as long as starting others would take.
        patience = time.monotonic() + (0.1 if can_fork() else 1.0)
        while done < len(items) and time.monotonic() < patience:
            yield job(items[done])
            done += 1
    with closing(each(job, items[done:], seconds=None, workers=executor)) as outcomes:
        for item, outcome in zip(items[done:], outcomes, strict=True):
            yield run(job, item, seconds=None) if isinstance(outcome, Stopped) else outcome


def _on_executor(job: Callable[[Item], T], items: Iterable[Item], executor: Executor) -> Iterator[T]:
    pickled = dumps(job)
    futures: deque[Future[bytes]] = deque()
    try:
        for item in items:
            futures.append(executor.submit(_call, pickled, dumps(item)))
            if len(futures) == _IN_FLIGHT:
                yield pickle.loads(futures.popleft().result())
        while futures:
            yield pickle.loads(futures.popleft().result())
    finally:
        for future in futures:
            future.cancel()


def _call(job: bytes, item: bytes) -> bytes:
    return dumps(pickle.loads(job)(pickle.loads(item)))


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """An executor on the Dask scheduler at `address`. With no address it is None: this machine's cores."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs the extra 'dask': pip install 'workings[dask]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
