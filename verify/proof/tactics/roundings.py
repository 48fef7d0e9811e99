"""Floors, ceilings and remainders, by taking the whole part out of what is rounded."""

from itertools import product
from math import lcm, prod
from typing import Any

import sympy
from sympy import Add, Dummy, Mod, S, ceiling, floor, frac

from workings.derivations.calculus.algebra import line
from workings.derivations.formulas.relations import at_least, below
from workings.verify.algebra.facts import Facts
from workings.verify.proof.kernel.splitting import changed, substituted
from workings.verify.proof.tactics.prover import Methods, Prover

ROUNDINGS = (floor, ceiling, Mod, frac)
_MOST_RESIDUES = 36


def by_quotients(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """An assumption that n leaves the remainder s on division by r gives n = r·q + s."""
    for condition in (c for c in facts.conditions if c.is_Equality and isinstance(c.lhs, Mod)):
        (top, period), rest = condition.lhs.args, facts.only(*(c for c in facts.conditions if c != condition))
        gap = top - condition.rhs - period * Dummy("q", integer=True)
        for n in sorted(top.free_symbols - period.free_symbols - condition.rhs.free_symbols, key=str):
            if (linear := line(gap, n)) and linear[0] in (1, -1):
                change = {n: -linear[1] / linear[0]}
                goal = _expanded(substituted(statement, change))
                if found := prover.prove(goal, changed(rest, change), depth):
                    return ["division with remainder", *found]
    return None


def by_fractional_parts(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Each real as an integer plus a fraction. z3's search need not end while a floor is unbounded."""
    rounded = {s for part in statement.atoms(*ROUNDINGS) for s in part.free_symbols} & statement.free_symbols
    reals = sorted((s for s in rounded if not (s.is_integer or s.is_Dummy)), key=str)
    if not reals:
        return None
    fractions = {x: Dummy(x.name, real=True) for x in reals}
    change = {x: Dummy(x.name, integer=True) + fraction for x, fraction in fractions.items()}
    bounds = (bound for f in fractions.values() for bound in (at_least(f), below(f, 1)))
    goal = _expanded(substituted(statement, change))
    found = prover.prove(goal, changed(facts, change).also(*bounds), min(depth, 1))
    return found and ["whole and fractional parts", *found]


def by_residues(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Each integer as m·q + s for every remainder s, where m is a number that it is divided by."""
    moduli: dict[Any, int] = {}
    for part in statement.atoms(*ROUNDINGS, sympy.Pow):
        if part.is_Pow:
            inner = part.exp / 2 if part.base.is_negative else S.Zero
        else:
            inner = part.args[0] / part.args[1] if isinstance(part, Mod) else part.args[0]
        for term in Add.make_args(sympy.expand(inner)):
            for symbol in term.free_symbols & statement.free_symbols:
                if symbol.is_integer and (share := term.as_coeff_Mul()[0]).q > 1:
                    moduli[symbol] = lcm(moduli.get(symbol, 1), share.q)
    if not moduli or prod(moduli.values()) > _MOST_RESIDUES:
        return None
    quotients = {symbol: Dummy(symbol.name, integer=True) for symbol in moduli}
    changes = (
        {n: moduli[n] * quotients[n] + s for n, s in zip(moduli, remainders, strict=True)}
        for remainders in product(*map(range, moduli.values()))
    )
    goals = ((_expanded(substituted(statement, c)), changed(facts, c), min(depth, 1)) for c in changes)
    found = prover.all(goals)
    return found and ["cases by remainder", *found]


def _expanded(node: Any) -> Any:
    """With the arguments of floors multiplied out, SymPy takes their whole parts outside."""
    if not node.has(*ROUNDINGS) or hasattr(node, "bound_symbols"):
        return node
    parts = [_expanded(part) for part in node.args]
    if isinstance(node, Mod):
        return parts[0] - parts[1] * floor(sympy.expand(parts[0] / parts[1]))
    if node.is_Relational:
        return node.func(*parts, evaluate=False)
    return node.func(sympy.expand(parts[0])) if isinstance(node, ROUNDINGS) else node.func(*parts)
