"""Concrete functions to stand for unknown ones: what holds for every f must hold for these."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

from workings.derivations.formulas.latex.tree import TWO, Node, add, div, function, mul, neg, number, power


@lru_cache(maxsize=1024)
def _coefficient(name: str, place: int) -> Node:
    """A number from 0.3 to 1.29 that the function's name decides."""
    return number((30 + zlib.crc32(f"{place} {name} {place}".encode()) % 100) / 100)


def wave(name: str, arguments: Sequence[Node], decaying: bool) -> Node:
    """A smooth function with no symmetry and values between 0 and 1, as a probability has."""
    terms = [mul(_coefficient(name, place), argument) for place, argument in enumerate(arguments, 1)]
    value = add(number(0.5), mul(number(0.4), function("sin", add(*terms, _coefficient(name, 0)))))
    if not decaying:
        return value
    return mul(value, function("exp", neg(div(add(*(power(term, TWO) for term in terms)), TWO))))


def rising(name: str, argument: Node) -> Node:
    """An increasing function of the whole line, for a name whose inverse is used."""
    return mul(_coefficient(name, 1), function("asinh", add(argument, _coefficient(name, 0))))


def inverse_of_rising(name: str, argument: Node) -> Node:
    """The inverse of `rising`."""
    return add(function("sinh", div(argument, _coefficient(name, 1))), neg(_coefficient(name, 0)))
