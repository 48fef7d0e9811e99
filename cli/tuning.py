"""Settings of the whole process, which a command may make and a library may not."""

import atexit
import gc
import os


def tune() -> None:
    """Suit Python, SymPy and OpenBLAS to symbolic work. The last two must not be loaded yet."""
    # Imports make many objects and little garbage, so frequent collections, and the last one, are wasted.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # SymPy remembers only its last 1,000 results, which one derivation outruns.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "50000")
    # OpenBLAS's idle threads would spin for 0.1 s after each call, on cores that the workers need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
