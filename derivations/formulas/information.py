"""The names that probability gives to some expectations: entropy, divergence, transforms and densities.

Each is rewritten as the expectation that defines it, where its letter is not otherwise declared.
"""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Basic, Expr, S
from sympy.core.symbol import Str

from workings.derivations.errors import InputError
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.terms import Call, Density, Entry, Mean, built, over, real, times

_TRANSFORMS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "M": lambda x, t: Mean(built(sympy.exp, times(t, x))),
    "G": lambda x, z: Mean(terms.raised(z, x)),
    **dict.fromkeys("φϕ", lambda x, t: Mean(built(sympy.exp, times(sympy.I, t, x)))),
    "F": lambda x, at: terms.Probability(built(sympy.Le, x, at)),
    **dict.fromkeys("fp", lambda x, at: terms.Likelihood(built(sympy.Eq, x, at))),
}
_DIVERGENCES = ("D", "KL", "D_{KL}")
_BOUNDS = ("CRB", "CRLB")


class Information:
    """Rewrites calls in one context. `known` gains a variable for a law that stands in a divergence."""

    def __init__(self, context: Context, known: dict[str, sorts.Sort], resolve: Callable[[Any], Any]) -> None:
        self.context, self.known, self.resolve = context, known, resolve

    def of(self, call: Call, arguments: list[Expr]) -> Expr | None:
        """What a call of an undeclared name means, if it is one of these."""
        head, separators = call.head, call.separators
        if separators == "‖" and head.name.replace(",", "") in _DIVERGENCES:
            return self._divergence(*arguments)
        if head.args and head.args[0].name in _TRANSFORMS and len(head.args) == 2:
            return self._of_subscript(head.args[0].name, head.args[1], separators, arguments)
        if separators:
            return None
        if head.name in ("H", "h") and (law := self._own_law(arguments[0])) is not None:
            return terms.negated(Mean(built(sympy.log, Density(law, arguments[0]))))
        if (
            head.name in ("I", "script I", *_BOUNDS)
            and (information := self._fisher(arguments[0])) is not None
        ):
            return over(S.One, information) if head.name in _BOUNDS else information
        return None

    def _laws(self) -> dict[str, Any]:
        found = {name: getattr(getattr(sort, "term", sort), "law", None) for name, sort in self.known.items()}
        return {name: law for name, law in found.items() if law is not None}

    def _is_random(self, formula: Basic) -> bool:
        parts = terms.parts_of(self.context.expanded(formula))
        names = {part.family if isinstance(part, Entry) else getattr(part, "name", "") for part in parts}
        return not names.isdisjoint(self._laws())

    def _own_law(self, x: Any) -> Basic | None:
        """The law of a variable that is drawn from no other."""
        law = self._laws().get(getattr(x, "name", ""))
        return None if law is None or self._is_random(law) else self.resolve(law)

    def _of_subscript(self, letter: str, label: Any, separators: str, arguments: list[Expr]) -> Expr | None:
        names = [self.resolve(real(name)) for name in label.name.split("|")] if label.is_Symbol else [label]
        if not all(map(self._is_random, names)) or separators != "|" * (len(names) - 1):
            return None
        found = _TRANSFORMS[letter](names[0], arguments[0])
        return (
            built(type(found), *found.args, built(sympy.Eq, names[1], arguments[1])) if names[1:] else found
        )

    def _divergence(self, first: Any, second: Any) -> Expr | None:
        p, q = (_as_law(side) or self._own_law(side) for side in (first, second))
        if p is None or q is None:
            return None
        if isinstance(x := first, Call):
            x = real(
                next(
                    n
                    for n in (*"XYZUVW", "the variable")
                    if n not in self.known and n not in self._used(p, q)
                )
            )
            self.known[x.name] = sorts.Random(law=p, independent=True)
        return Mean(
            terms.plus(built(sympy.log, Density(p, x)), terms.negated(built(sympy.log, Density(q, x))))
        )

    def _used(self, *laws: Basic) -> set[str]:
        defined = {getattr(getattr(fact, "name", None), "name", "") for fact in self.context.facts}
        return defined | {symbol.name for law in laws for symbol in terms.leaves(law)}

    def _fisher(self, parameter: Any) -> Expr | None:
        """The information in all the independent variables whose laws mention the parameter."""
        parts = []
        for name, law in self._laws().items():
            if not parameter.is_Symbol or parameter not in terms.leaves(self.context.expanded(law)):
                continue
            sort = self.known[name]
            count = sort.count if isinstance(sort, sorts.Family) else S.One
            if self._is_random(law) or count is None:
                raise InputError(
                    f"the Fisher information needs the law of {name.rstrip('_')} itself, and a count"
                )
            x = built(Entry, real(name[:-1]), S.One) if isinstance(sort, sorts.Family) else real(name)
            score = terms.slope(built(sympy.log, Density(self.resolve(law), x)), parameter)
            parts.append(times(*[count] * (count != 1), Mean(terms.raised(score, 2))))
        return terms.plus(*parts) if parts else None


def _as_law(side: Any) -> Basic | None:
    """𝒩(μ, σ²) or Exp(λ), which was read as an unknown function's value."""
    if (
        isinstance(side, Call)
        and len(side.head.name) > 1
        and side.head.is_Symbol
        and set(side.separators) <= {","}
    ):
        return terms.NamedLaw(Str(side.head.name), *side.arguments)
    return None
