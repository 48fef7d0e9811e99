"""Names that were never explained, and that probably mean something. They refute nothing."""

import re
from collections.abc import Container, Iterator
from typing import Any

import sympy
from sympy import Basic, S

from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context, Definition
from workings.derivations.formulas.latex.notation import BOLD
from workings.derivations.formulas.terms import INVERSE, Call, Entry, built, leaves, parts_of

# The letters by which authors mean any function at all. Any other may be a function that we do not know.
_ARBITRARY = frozenset("abcdfghklmnpqrsuvwxyzABFGLMRUVXYφϕψπ")
_MARKS = re.compile(rf"{BOLD}|[\u0300-\u036f\u20d0-\u20ff']|\^[^_]*")  # fonts, accents, primes, superscripts
_OPERATOR = re.compile("[dδ∂]|[a-z]{3,}")


def unknown_functions(statement: Basic, context: Context) -> Iterator[Basic]:
    """Such as rank(A), δ(t) and H(X | Y)."""
    sides = [context.expanded(side) for side in statement.args[:2]]
    calls = [[part for part in parts_of(side) if isinstance(part, Call)] for side in sides]
    # If only one side has an unknown function, the other was worked out from a particular one.
    one_sided = any(not found and side is not S.Zero for found, side in zip(calls, sides, strict=True))
    defined = _defined(context)
    for call in (call for side in calls for call in side):
        name = call.stem.name.replace(INVERSE, "")
        sort = context.sorts.get(f"{name}()")
        if (sort is None and (one_sided or "|" in call.separators or "^" in name)) or (
            not isinstance(sort, sorts.Function) and _is_odd(call, isinstance(sort, sorts.Joint))
        ):
            yield call.stem
        elif name in defined or (isinstance(sort, sorts.Function) and _has_any(sort.variables, defined)):
            yield call.stem  # the inverse of a defined function, or a function of a defined variable


def _has_any(variables: Any, names: Container[str]) -> bool:
    return any(variable.name in names for variable in variables)


def _is_odd(call: Call, is_law: bool) -> bool:
    letter = (call.stem.args[0] if call.stem.args else call.stem).name.removeprefix(BOLD)
    if is_law and letter in ("P", "Pr"):
        return False
    is_word = sum(map(str.isalpha, letter)) > 1
    return is_word or letter[0] not in _ARBITRARY or not set(call.separators) <= set(",;|")


def _defined(context: Context) -> set[str]:
    names = (fact.name for fact in context.facts if isinstance(fact, Definition) and not fact.name.is_Pow)
    return {(name.stem if isinstance(name, Call) else name).name for name in names}


def unknown_symbols(statement: Basic, context: Context, inferred: Container[str]) -> Iterator[Basic]:
    """Such as x̄ beside x_i, r beside a bold r, a_{n+1}, a vector e_i, the d of d(uv), and a ± on one side."""
    parts = parts_of(built(sympy.Tuple, statement, context.expanded(statement)))
    defined = _defined(context)
    names = (
        {symbol.name for symbol in leaves(parts[0])} | {key.rstrip("_()") for key in context.sorts} | defined
    )
    spoken_of = {s.name for fact in context.conditions for s in leaves(fact.statement)} | defined
    heads = {part.args[0] for part in parts if isinstance(part, Call | Entry)}
    for slope, variables, values in (part.args for part in parts if isinstance(part, terms.At)):
        body = leaves(slope.args[0]) if terms.variable_of(slope) in variables else frozenset()
        if body.isdisjoint(variables) and not body.isdisjoint(leaves(values)):  # ∂f(x)/∂u, with u = 2x
            yield from variables
    for symbol in sorted(statement.free_symbols - heads, key=str):
        name = symbol.name
        if name in spoken_of or (name in context.sorts and name not in inferred):
            continue
        if (
            _has_relative(name, names)
            or re.search(r"_.*[-+:]|±", name)
            or (name in inferred and "e_" in name)
            or (_OPERATOR.fullmatch(name) and _only_precedes(symbol, parts))
        ):
            yield symbol


def _has_relative(name: str, names: set[str]) -> bool:
    """Whether it is another name with a mark added, or a bold one made plain."""
    plain = _MARKS.sub("", name)
    if name == plain:
        return BOLD + name in names
    return name != BOLD + plain and any(other != name and _MARKS.sub("", other) == plain for other in names)


def _only_precedes(symbol: Basic, parts: list[Any]) -> bool:
    return all(part.is_Mul and part.args[-1] != symbol for part in parts if symbol in part.args)
