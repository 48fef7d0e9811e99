"""Named things that are built only when they are asked for."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TypeVar

T = TypeVar("T")


class Catalog(Mapping[str, T]):
    """Results, claims or figures by name, in the order added. Listing the names builds nothing."""

    def __init__(self) -> None:
        self._builders: dict[str, Callable[[], T]] = {}

    def add(self, name: str) -> Callable[[Callable[[], T]], Callable[[], T]]:
        """A decorator that files a function of no arguments under `name`, and caches its value."""

        def file(build: Callable[[], T]) -> Callable[[], T]:
            if name in self._builders:
                raise ValueError(f"the name {name!r} is taken")
            self._builders[name] = cache(build)
            return self._builders[name]

        return file

    def __getitem__(self, name: str) -> T:
        return self._builders[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._builders

    def __iter__(self) -> Iterator[str]:
        return iter(self._builders)

    def __len__(self) -> int:
        return len(self._builders)
