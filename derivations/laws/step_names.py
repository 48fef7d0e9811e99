"""How steps name variables, densities and probabilities."""

from collections.abc import Iterable
from itertools import chain, count

from sympy import Basic, Eq, Expr, Function, Le, Lt, Symbol

from workings.derivations.calculus.manipulations import is_infinite

P, E, Var, given = (Function(name) for name in ("P", "E", "Var", "given"))


def density_of(name: Symbol, x: Expr) -> Expr:
    """f_X(x)."""
    return Function(f"f_{name}")(x)


def chance_of(name: Symbol, value: Expr, *known: Expr) -> Expr:
    """P(X = value), given the `known` variables."""
    event = Eq(name, value, evaluate=False)
    return P(given(event, *known) if known else event)


def within(lower: Expr, x: Expr, upper: Expr, *, closed: bool = False) -> tuple[Basic, ...]:
    """The conditions that x lies between two bounds, leaving out an infinite one."""
    below = Le if closed else Lt
    pairs = ((lower, x), (x, upper))
    return tuple(below(a, b, evaluate=False) for a, b in pairs if not (is_infinite(a) or is_infinite(b)))


class Names:
    """Gives out names that no other symbol of a derivation has."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._lowered = {name.lower() for name in self._taken}
        self._values: dict[str, str] = {}
        self.index = self.fresh("k", "j", "i", "n")

    def fresh(self, *wishes: str) -> str:
        """The first free name of those wished for, or else the first of them with a number."""
        numbered = (f"{wishes[0]}{i}" for i in count(1))
        name = next(n for n in chain(wishes, numbered) if n.lower() not in self._lowered)
        self._taken |= {name, name.lower()}
        self._lowered.add(name.lower())
        return name

    def value_of(self, variable: Symbol, is_whole: bool = False) -> str:
        """The name of a random variable's value: x for X."""
        name = variable.name
        if name not in self._values:
            lower = name[0].lower() + name[1:]
            is_free = lower == name or not (lower in self._taken or lower == "e")
            wishes = ("j", "i", "m") if is_whole else (f"{lower}1",)
            self._values[name] = lower if is_free else self.fresh(*wishes)
            self._taken.add(self._values[name])
        return self._values[name]

    def call(self, variable: Symbol, value: str) -> None:
        """Fix the name of a random variable's value."""
        self._values[variable.name] = value
        self._taken.add(value)

    def claim(self, name: str) -> None:
        """Keep a name from being given out."""
        self._taken.add(name)
        self._lowered.add(name.lower())
