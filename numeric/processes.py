"""One worker process: how it starts on each system, what it does, and how it ends.

`multiprocessing` and the pools built on it start a process by running the user's script again,
which fails for a script with no `__main__` guard, and they import SymPy a second time.
"""

import atexit
import contextlib
import gc
import os
import pickle
import queue
import random
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing import Pipe
from typing import Any, Literal, NoReturn

from workings.numeric.transit import dumps

Event = Literal["started", "checkpoint", "returned", "raised"]

_BOOT = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    "from workings.numeric.processes import serve_stdio; serve_stdio()"
)

_alive: set["Process"] = set()
_to_parent: Callable[[bytes], object] | None = None


def in_worker() -> bool:
    """Whether this process is a worker."""
    return _to_parent is not None


def report(event: Event, value: object = None) -> None:
    """Tell the parent, if there is one, how the current job stands."""
    if _to_parent:
        _to_parent(dumps((event, value)))


class Process:
    """A worker. Its reports arrive on `connection`, which reaches its end when the worker dies."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self._child: subprocess.Popen[bytes] | None = None
        self._pid = 0
        _alive.add(self)
        if can_fork():
            self._fork(theirs)
        else:
            self._spawn(theirs)

    def _fork(self, theirs: Any) -> None:
        self._pid = os.fork()
        if self._pid == 0:
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                if sympy := sys.modules.get("sympy"):
                    # Otherwise parent and child would give their next dummies the same identity.
                    sympy.Dummy._base_dummy_index = random.SystemRandom().getrandbits(60)
                _serve(theirs.recv_bytes, theirs.send_bytes)
            finally:
                os._exit(1)
        theirs.close()

    def _spawn(self, theirs: Any) -> None:
        command = [sys.executable, "-P", "-c", _BOOT, *map(str, sys.path)]
        child = self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

        def relay() -> None:  # Windows cannot wait on a child's output, but can on a connection
            assert child.stdout
            with theirs, child.stdout, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    theirs.send_bytes(pickle.load(child.stdout))

        threading.Thread(target=relay, daemon=True).start()

    @property
    def idle(self) -> bool:
        """Whether it is alive and has nothing to say."""
        return self in _alive and not self.connection.poll()

    def submit(self, job: bytes) -> None:
        """Hand over a pickled function and its arguments, to be run where the caller stands."""
        message = pickle.dumps((sys.path, os.getcwd(), job))
        with contextlib.suppress(OSError):  # a death shows on the connection
            if self._child and self._child.stdin:
                _write(self._child.stdin, message)
            else:
                self.connection.send_bytes(message)

    def kill(self) -> None:
        """End the process at once, whatever it is doing."""
        if self not in _alive:
            return
        _alive.remove(self)
        with contextlib.suppress(OSError):
            if self._child and self._child.stdin:
                self._child.kill()
                self._child.wait()
                self._child.stdin.close()
            elif self._pid:
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
        self.connection.close()


def can_fork() -> bool:
    """A fork inherits SymPy for nothing, but is safe only on Linux, and with no other thread running."""
    return sys.platform == "linux" and len(sys._current_frames()) == 1


def serve_stdio() -> NoReturn:
    """Be a worker that was started afresh, and talks through its standard streams."""
    jobs, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _serve(lambda: pickle.load(jobs), lambda message: _write(reports, message))


def _write(stream: Any, message: bytes) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _serve(receive: Callable[[], bytes], send: Callable[[bytes], object]) -> NoReturn:
    global _to_parent
    _to_parent = send
    # What a job prints must not mix with the results on standard output.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inherited = sys.stdout, sys.stderr  # held, since dropping them would flush the parent's text again
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="replace", closefd=False)
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:  # on its own thread, so that a busy worker too ends with its parent
        try:
            while inherited:
                messages.put(receive())
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    gc.set_threshold(100_000)  # SymPy makes many objects and few cycles
    gc.freeze()  # looking through what was inherited would copy its pages
    bytes(30 * 2**20)  # once glibc has freed a large block, it keeps smaller ones for the next use
    while True:
        _do(messages.get())
        gc.collect(0)  # a cycle may hold a z3 context, which takes 10 MB


def _do(message: bytes) -> None:
    try:
        sys.path[:], folder, job = pickle.loads(message)
        os.chdir(folder)
        function, args = pickle.loads(job)
        report("started")
        report("returned", function(*args))
    except BaseException as error:
        if not isinstance(error, Exception):
            error = RuntimeError(f"the job raised {error!r}")
        story = "".join(traceback.format_exception(error))
        try:
            pickle.loads(dumps(error))
        except Exception:
            error = RuntimeError(f"{type(error).__name__}: {error}")
        report("raised", (error, story))


@atexit.register
def _kill_all() -> None:
    for process in list(_alive):
        process.kill()


def _disown() -> None:
    """A forked child lets go of its parent's workers, or they would never see the parent end."""
    for process in _alive:
        process.connection.close()
    _alive.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)
