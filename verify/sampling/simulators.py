"""The user's own Python function as a source of draws."""

import inspect
import random
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sympy import Expr

from workings.derivations.errors import InputError
from workings.numeric.sampling.ties import Sampled

_GENERATOR = ("rng", "generator", "random_state")
_ONE_AT_A_TIME = 100  # what a call for each draw costs, in vectorised draws


def _required(function: Callable[..., Any]) -> list[str]:
    found = inspect.signature(function).parameters.values()
    return [p.name for p in found if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def parameter_names(function: Callable[..., Any]) -> list[str]:
    """The arguments of a simulator that stand for parameters."""
    return [name for name in _required(function) if name not in (*_GENERATOR, "size")]


class Simulator:
    """`function(rng, size, **parameters)`, whose arguments are matched by name.

    Without `size` it is called once for each draw. Without `rng` it uses the global generators of
    `random` and NumPy, which are seeded for it.
    """

    is_exact = True

    def __init__(self, function: Callable[..., Any], point: Mapping[str, Expr]) -> None:
        self._function, self._name = function, getattr(function, "__name__", "the simulator")
        accepted = inspect.signature(function).parameters
        self._rng = next((name for name in _GENERATOR if name in accepted), None)
        self._sized = "size" in accepted
        self.cost = 1.0 if self._sized else _ONE_AT_A_TIME
        takes_any = any(p.kind is p.VAR_KEYWORD for p in accepted.values())
        numbers = {name: int(value) if value.is_Integer else float(value) for name, value in point.items()}
        self._arguments = {name: value for name, value in numbers.items() if takes_any or name in accepted}

    def draws(self, rng: np.random.Generator, size: int) -> Sampled:
        """What the function gives, which is taken to be exact."""
        arguments: dict[str, Any] = dict(self._arguments)
        if self._rng:
            arguments[self._rng] = rng
        # Also with `rng`: a stray call to a global generator must not repeat from chunk to chunk.
        random.seed(int(rng.integers(2**63)))
        np.random.seed(rng.integers(2**32, size=4))
        try:
            if self._sized:
                found = self._function(**arguments, size=size)
            else:
                found = [self._function(**arguments) for _ in range(size)]
            draws = np.asarray(found)
        except Exception as error:
            raise InputError(f"{self._name} raised {type(error).__name__}: {error}") from error
        if draws.shape != (size,) or draws.dtype.kind not in "biuf":
            got = f"{draws.dtype.name} values in the shape {draws.shape}"
            raise InputError(f"{self._name} must give one real number for each of {size} draws, not {got}")
        return Sampled(draws.astype(float), np.zeros(size))
