"""Pickling for other processes: expressions arrive as written, and the user's functions travel whole."""

import copyreg
import functools
import io
import sys
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

_CACHED_FUNCTION = type(functools.cache(len))
_SET_BY_BASIC = {"_args", "_assumptions", "_mhash"}


def dumps(value: object) -> bytes:
    """Bytes that `pickle.loads` turns back into `value`, without evaluating any expression in it."""
    stream = io.BytesIO()
    pickler = _Pickler(stream)
    try:
        pickler.dump(value)
    finally:
        for module in pickler.by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


class _Pickler(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.by_value: list[ModuleType] = []
        self.sympy = sys.modules.get("sympy")  # a plain simulation should not pay for importing it

    def reducer_override(self, obj: Any) -> Any:
        if self.sympy and isinstance(obj, self.sympy.Basic) and obj._args:
            if isinstance(obj, self.sympy.Indexed | self.sympy.IndexedBase):
                return NotImplemented  # like symbols, they take on assumptions in their constructors
            return _rebuild, (type(obj), obj._args, _attributes(obj))
        if type(obj) in copyreg.dispatch_table:  # such as Function("f"), which is a class
            return NotImplemented
        if isinstance(obj, FunctionType | type | _CACHED_FUNCTION) and (module := _users_module(obj)):
            if isinstance(obj, _CACHED_FUNCTION):
                return functools.cache, (obj.__wrapped__,)
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self.by_value.append(module)
        return super().reducer_override(obj)


def _users_module(obj: Any) -> ModuleType | None:
    """The module of `obj`, unless it is installed. Importing a script again would run it again."""
    name = obj.__module__ or "builtins"
    module = sys.modules.get(name)
    if module is None or module.__name__ != name:
        return None
    package = name.partition(".")[0]
    if package == "workings" or package in sys.stdlib_module_names:
        return None
    return None if "-packages" in (getattr(module, "__file__", None) or "") else module


@functools.cache
def _slots(kind: Any) -> tuple[str, ...]:
    names = {name for base in kind.__mro__ for name in vars(base).get("__slots__", ())}
    return tuple(sorted(names - _SET_BY_BASIC))


def _attributes(node: Any) -> dict[str, Any]:
    kind: Any = type(node)
    slots = {name: getattr(node, name) for name in _slots(kind) if hasattr(node, name)}
    return slots | getattr(node, "__dict__", {})


def _rebuild(kind: type, args: tuple[Any, ...], attributes: dict[str, Any]) -> Any:
    """Make the node without its constructor, which would evaluate it."""
    from sympy import Basic

    node = Basic.__new__(kind, *args)
    for name, value in attributes.items():
        if name in _slots(kind):
            if not hasattr(node, name):  # a subclass may have fixed it, as with is_commutative
                setattr(node, name, value)
        else:
            vars(node)[name] = value
    return node
