"""A problem from the user's words: text, SymPy objects, or both."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Any

from sympy import And, Basic, Dummy, Expr, Integral, Limit, Product, S, Sum, Symbol, Tuple, nan, oo, zoo
from sympy import Derivative as Rate
from sympy.logic.boolalg import Boolean

from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.assumptions import assume as assumed
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.precise import holds
from workings.derivations.formulas.reading import as_expression, read
from workings.derivations.formulas.vocabulary import symbol_name
from workings.derivations.laws.distributions import FAMILIES, WHOLE, requirements
from workings.derivations.laws.law import Distribution, Law, Problem, RandomVariable, Wording
from workings.derivations.printing.likeness import require_clear_names

MAX_VARIABLES = 100

_FAMILY_NAMES = {name.lower(): name for name in FAMILIES} | {"gaussianinverse": "Wald"}


def problem_of(expression: Any, given: Any = (), assume: Any = (), event: Any = None) -> Problem:
    """The problem of finding the law of `expression`, given that `event` happens.

    `given` holds texts such as "X ~ Normal(0, s)" or `RandomVariable`s, or maps each variable to a text, a
    `Distribution` or a derived `Law`. Variables made by `sympy.stats` need no entry. What a distribution
    needs of its parameters, such as s > 0, joins the assumptions.
    """
    sources = _sources(given)
    events = [] if event is None else event if isinstance(event, list | tuple) else [event]
    made: dict[str, Basic] = {}
    expression, *events = (_without_stats(part, sources, made) for part in (expression, *events))
    if not sources:
        raise InputError('no random variable is given; declare one, as in "X ~ Normal(0, 1)"')
    if len(sources) > MAX_VARIABLES:
        raise InputError(f"{len(sources)} random variables are given; the limit is {MAX_VARIABLES}")
    random = {name: Symbol(name, real=True) for name in sources}
    stated = assumed(assume)
    for condition in stated.conditions:
        if names := sorted({symbol.name for symbol in condition.free_symbols} & set(random)):
            raise InputError(f"{names[0]} is random, so {condition} is no assumption: give it as the event")

    # A first reading finds what the distributions need, and a second reads with that known.
    first = _variables(sources, {**stated.symbols, **random})
    stated = assumed(
        stated, *(need for need in _needs(first, set(random.values())) if not _follows(need, stated))
    )
    stated = Assumptions({n: s for n, s in stated.symbols.items() if n not in random}, stated.conditions)
    symbols = {**stated.symbols, **random}
    formula, *conditions = (exact(as_expression(part, symbols)) for part in (expression, *events))
    if not isinstance(formula, Expr):
        raise InputError(
            f"{formula} is a condition; for its indicator write Piecewise((1, {formula}), (0, True))"
        )
    if formula.has(nan, zoo, oo, -oo, S.ImaginaryUnit, Integral, Sum, Product, Limit, Rate):
        raise InputError(
            f"{formula} must be a finite real formula, with no integral, sum, limit or derivative"
        )
    for condition in conditions:
        if not isinstance(condition, Boolean) or isinstance(condition, Expr):
            raise InputError(f"the event {condition} is not a condition such as X > 0")

    variables = _variables(sources, symbols)
    problem = Problem(formula, variables, stated).of(formula, And(*conditions))
    _refuse_mistyped(problem, list(random))
    require_clear_names(*problem.parameters, *random.values())
    written, *rules = (as_expression(part, symbols, evaluate=False) for part in (expression, *events))
    problem = replace(problem, wording=Wording({formula: written, problem.event: And(*rules)}, variables))
    parameters = sorted(problem.parameters | problem.as_written.parameters, key=str)
    known = {**stated.symbols, **{symbol.name: symbol for symbol in parameters}}
    return replace(problem, assumptions=Assumptions(known, stated.conditions))


def _sources(given: Any) -> dict[str, Any]:
    pairs: list[tuple[Any, Any]] = []
    items: Iterable[Any] = [given] if isinstance(given, str | RandomVariable | Mapping) else given
    for item in items:
        if isinstance(item, Mapping):
            pairs += item.items()
        elif isinstance(item, RandomVariable):
            pairs.append((item.symbol, item.distribution))
        else:
            for part in re.split(r";|(?<=\))\s*,(?=[\w\s,]+~)", str(item).replace("∼", "~")):
                names, sign, law = part.partition("~")
                if part.strip() and not (sign and law.strip()):
                    raise InputError(
                        f'cannot read {part.strip()!r}: declare a variable as in "X ~ Normal(0, 1)"'
                    )
                group = [name.strip() for name in names.split(",")] if sign else []
                pairs += [(name, _in_own_name(law, name, group)) for name in group]
    sources: dict[str, Any] = {}
    for key, source in pairs:
        name = symbol_name(str(key).strip())
        if not name.isidentifier():
            raise InputError(f"{name!r} is not a name for a random variable")
        if name in sources:
            raise InputError(f"{name} is declared twice")
        # A checked derivation stands for its law.
        sources[name] = (
            source if isinstance(source, str | Distribution | Law) else getattr(source, "law", source)
        )
    return sources


def _in_own_name(law: str, name: str, group: list[str]) -> str:
    """A density that several variables share is written in one of their names."""
    if not law.strip().lower().startswith("density"):
        return law
    return re.sub(r"\w+", lambda word: name if word[0] in group else word[0], law)


def _without_stats(formula: Any, sources: dict[str, Any], made: dict[str, Basic]) -> Any:
    """Replace each variable of `sympy.stats` by a symbol. Its distribution joins `sources`, and it `made`."""
    stats = sys.modules.get("sympy.stats.rv")
    if stats is None or not isinstance(formula, Basic):
        return formula
    found = sorted(formula.atoms(stats.RandomSymbol), key=str)
    for variable in found:
        if (
            str(variable) in sources.keys() - made.keys()
            or made.setdefault(str(variable), variable) != variable
        ):
            raise InputError(f"two random variables are called {variable}: give each its own name")
        law = variable.pspace.distribution
        law = law.args[0] if type(law).__name__ == "CompoundDistribution" else law
        kind, arguments = type(law).__name__.removesuffix("Distribution").lower(), law.args
        name = _FAMILY_NAMES.get(kind, "")
        count = len(arguments) if name in ("", "DiscreteUniform") else len(FAMILIES[name].parameters)
        if not name or arguments[count:] not in ((), (1, 0), (False,)):
            raise InputError(
                f"{variable} has the distribution {law}, which is not known; give it as a Density"
            )
        sources.setdefault(
            str(variable),
            Distribution(name, tuple(_without_stats(a, sources, made) for a in arguments[:count])),
        )
    if clash := {s.name for s in formula.xreplace({v: Dummy() for v in found}).free_symbols} & made.keys():
        raise InputError(f"{min(clash)} is both a random variable and a symbol: give each its own name")
    return formula.xreplace({variable: Symbol(str(variable), real=True) for variable in found})


def _variables(sources: Mapping[str, Any], symbols: Mapping[str, Symbol]) -> tuple[RandomVariable, ...]:
    """The variables, each after those that it is drawn from."""
    laws = {name: _distribution(name, source, symbols) for name, source in sources.items()}
    parents = {
        name: [other for other in laws if symbols[other] in law.free_symbols] for name, law in laws.items()
    }
    for name, law in laws.items():
        if (
            isinstance(law, Distribution)
            and law.name == "Density"
            and not Tuple(*law.parameters[1:]).has(symbols[name])
        ):
            parents[name] = [other for other in parents[name] if other != name]
    try:
        names = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise InputError(
            f"a variable is drawn from itself: {' from '.join(reversed(error.args[1]))}"
        ) from None
    written = all(list(laws).index(parent) < i for i, name in enumerate(laws) for parent in parents[name])
    return tuple(RandomVariable(symbols[name], laws[name]) for name in (laws if written else names))


def _distribution(name: str, source: Any, symbols: Mapping[str, Symbol]) -> Distribution | Law:
    if isinstance(source, Law):
        return source.subs({s: symbols[s.name] for s in source.free_symbols if symbols.get(s.name, s) != s})
    if isinstance(source, Distribution):
        family, arguments = source.name, [as_expression(part, symbols) for part in source.parameters]
        arguments = [Tuple(*arguments)] if family == "DiscreteUniform" else arguments
    elif isinstance(source, str | Basic) and (
        call := re.fullmatch(r"\s*(\w+)\s*(\(.*\))?\s*", str(source), re.S)
    ):
        family = call[1]
        arguments = list(read(family + (call[2] or "()"), symbols, functions={family: Tuple}).args)
    else:
        raise InputError(
            f"the law of {name} should be a distribution such as Normal(0, 1), not {str(source).strip()!r}"
        )
    if family.lower() not in _FAMILY_NAMES:
        near = sorted((known for known in FAMILIES if known.lower().startswith(family.lower())), key=len)
        near = [*near, *get_close_matches(family.title(), FAMILIES, 3)][:3]
        advice = (
            f"did you mean {' or '.join(dict.fromkeys(near))}?" if near else f"they are {', '.join(FAMILIES)}"
        )
        raise InputError(f"there is no distribution {family}; {advice}")
    family = _FAMILY_NAMES[family.lower()]
    if family != "Density" and re.search(r"[(,]\s*\w+\s*=(?!=)", source if isinstance(source, str) else ""):
        raise InputError(
            f"give the parameters of {name} without their names, as {family}({FAMILIES[family].signature})"
        )
    if family == "DiscreteUniform":
        if len(arguments) != 1 or not isinstance(arguments[0], Tuple) or not arguments[0]:
            raise InputError(
                f"DiscreteUniform takes a list of values, as in {name} ~ DiscreteUniform([1, 2, 5])"
            )
        arguments = list(arguments[0])
    else:
        missing, defaults = len(FAMILIES[family].parameters) - len(arguments), FAMILIES[family].defaults
        if not 0 <= missing <= len(defaults):
            raise InputError(
                f"{name} needs {family}({FAMILIES[family].signature}), and got {len(arguments)} parameters"
            )
        arguments += defaults[len(defaults) - missing :]
    for i, argument in enumerate(arguments):
        endless = isinstance(argument, Expr) and argument.is_infinite and not (family == "Density" and i)
        if not isinstance(argument, Expr) or argument.has(nan, zoo, S.ImaginaryUnit) or endless:
            raise InputError(f"the parameter {argument} of {name} is not a finite real number")
    return Distribution(family, tuple(arguments))


def _needs(variables: tuple[RandomVariable, ...], random: set[Symbol]) -> list[Any]:
    """What the distributions need of parameters that are not random."""
    needs: list[Any] = []
    for variable in variables:
        law = variable.distribution
        if isinstance(law, Law):
            fixed = {n: s for n, s in law.assumptions.symbols.items() if s not in random}
            needs.append(
                Assumptions(
                    fixed, tuple(c for c in law.assumptions.conditions if not c.free_symbols & random)
                )
            )
            continue
        for rule, condition in requirements(law):
            if not condition.free_symbols and not holds(condition, {}):
                raise InputError(
                    f"{variable.symbol} ~ {law}: {law.name}({FAMILIES[law.name].signature}) needs {rule}"
                )
            if condition.free_symbols and not condition.free_symbols & random:
                if condition.func(*condition.args) is S.false:
                    raise InputError(
                        f"{variable.symbol} ~ {law} needs {condition}, which the assumptions rule out"
                    )
                needs.append(condition)
        for count in (law.parameters[i] for i in WHOLE.get(law.name, ())):
            if count.is_integer is False:
                raise InputError(f"{variable.symbol} ~ {law}: {count} must be a whole number")
            needs += [f"{count} in Integers"] if count.is_Symbol and count not in random else []
    return needs


def _follows(need: Any, stated: Assumptions) -> bool:
    if not isinstance(need, Basic) or not stated.conditions:
        return False
    gap = need.gts - need.lts
    return stated.is_nonnegative(gap) if "=" in need.rel_op else stated.sign(gap) == 1


def _refuse_mistyped(problem: Problem, declared: list[str]) -> None:
    """A name in the wrong case would pass for a parameter, and give the law of something else."""
    used = {variable.symbol.name for variable in problem.variables}
    for symbol in sorted(problem.parameters, key=str):
        for name in declared:
            if (
                name not in used
                and name.lower() == symbol.name.lower()
                and symbol.name not in problem.assumptions.symbols
            ):
                raise InputError(f"{name} is declared and not used, while {symbol} is used and not declared")
    for variable in problem.variables:
        law = variable.distribution
        if (
            isinstance(law, Distribution)
            and law.name == "Density"
            and not law.parameters[0].has(variable.symbol)
        ):
            strays = [
                s for s in law.parameters[0].free_symbols if s.name in ("x", variable.symbol.name.swapcase())
            ]
            if strays and not Tuple(*law.parameters[1:]).has(*strays):
                raise InputError(
                    f"write the density of {variable.symbol} in {variable.symbol}, not in {strays[0]}"
                )
    if not problem.variables and problem.expression.free_symbols:
        raise InputError(f"{problem.expression} holds none of the random variables {', '.join(declared)}")
