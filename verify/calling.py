"""Calls of the user's own functions."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from workings.derivations.errors import InputError


def called(function: Callable[..., Any], arguments: Mapping[str, Any], origin: Any = None) -> Any:
    """The result. What the function raises becomes an error that shows the call."""
    try:
        return function(**arguments)
    except Exception as error:
        place = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        name = getattr(origin or function, "__name__", "the function")
        raise InputError(f"{name}({place}) raised {type(error).__name__}: {error}") from None


def parameters_of(function: Callable[..., Any], symbol_of: Callable[[str], Any]) -> list[str]:
    """The names of the parameters that need a value, or that are named as a symbol."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # it is compiled, and does not say
        return []
    named = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    return [p.name for p in named if symbol_of(p.name) is not None or p.default is p.empty]
