"""The steps that set a problem up and work an integral out, in a textbook's words."""

from collections.abc import Iterator

from sympy import Add, Expr, Integral, Mul, Sum, Symbol, exp, factor, oo, powsimp, true

from workings.derivations.calculus.decomposition import Worked
from workings.derivations.calculus.manipulations import coefficients, is_finite, is_open, size
from workings.derivations.laws.distributions import support
from workings.derivations.laws.law import Atom, Distribution, Law, Piece, Problem, RandomVariable
from workings.derivations.laws.step_names import E, Names, Var, chance_of, density_of, given, within
from workings.derivations.printing import text
from workings.derivations.steps import Step

_MOST_DENSITIES = 4  # of named laws that are written out


def listed(symbols: list[Symbol]) -> str:
    """Such as "X, Y and Z"."""
    names = list(map(text, symbols))
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def parents_of(variable: RandomVariable, problem: Problem) -> list[Symbol]:
    """The random variables that are parameters of this one."""
    others = variable.distribution.free_symbols - {variable.symbol}
    return [v.symbol for v in problem.variables if v.symbol in others]


def factor_of(variable: RandomVariable, problem: Problem, values: dict[Symbol, Expr], is_whole: bool) -> Expr:
    """A variable's factor in the joint law, by name: f_X(x | y), or P(K = k | y)."""
    x, known = values[variable.symbol], [values[parent] for parent in parents_of(variable, problem)]
    if is_whole:
        return chance_of(variable.symbol, x, *known)
    return density_of(variable.symbol, given(x, *known) if known else x)


def _is_named(variable: RandomVariable) -> bool:
    return isinstance(variable.distribution, Distribution) and variable.distribution.name != "Density"


def _parts(variable: RandomVariable, values: dict[Symbol, Expr]) -> list[Piece | Atom]:
    law, x = variable.distribution, values[variable.symbol]
    if isinstance(law, Law):
        return [part.subs({law.variable: x}).subs(values) for part in law.parts]
    # A list of values, as a Bernoulli law has, says no more than the law's name.
    return [part for part in support(law.subs(values), x) if part.lower != part.upper]


def _laws_in_full(problem: Problem, values: dict[Symbol, Expr], reason: str) -> Iterator[Step]:
    for variable in problem.variables:
        if _is_named(variable) and len(problem.variables) > _MOST_DENSITIES:
            continue
        for part in _parts(variable, values):
            if isinstance(part, Piece):
                span = within(part.lower, values[variable.symbol], part.upper)
                yield Step(reason, factor_of(variable, problem, values, False), part.formula, span, "premise")
            else:
                span = within(part.lower, part.index, part.upper, closed=True) if part.index else ()
                left = factor_of(variable, problem, values | {variable.symbol: part.at}, True)
                yield Step(reason, left, part.mass, span, "premise")


def opening(problem: Problem, title: Symbol, y: Symbol, names: Names) -> list[Step]:
    """The variables, their densities, and what is sought."""
    symbols = [variable.symbol for variable in problem.variables]
    values = {s: y if s == title else Symbol(names.value_of(s), real=True) for s in symbols}
    roots = [variable.symbol for variable in problem.variables if not parents_of(variable, problem)]
    lead = f"Let {listed(roots)} be independent, with" if len(roots) > 1 else "Let"
    steps = []
    for variable in problem.variables:
        if _is_named(variable) and isinstance(law := variable.distribution, Distribution):
            parents = parents_of(variable, problem)
            left = given(variable.symbol, *parents) if parents else variable.symbol
            steps.append(Step(lead, left, law.expression, role="premise", relation="~"))
    steps += _laws_in_full(
        problem, values, ("so that" if len(steps) == len(symbols) else "and") if steps else lead
    )
    if title != problem.expression:
        event = "We" if problem.event is true else f"Given that {text(problem.event)}, we"
        steps.append(Step(f"{event} seek the law of", title, problem.expression, role="definition"))
    return steps


def _square_completed(written: Expr) -> Expr | None:
    """A Gaussian integral over the line, with the square in its exponent completed."""
    integrals = [part for part in Mul.make_args(written) if isinstance(part, Integral)]
    if len(integrals) != 1 or [limits[1:] for limits in integrals[0].limits] != [(-oo, oo)]:
        return None
    (integral,), (x,) = integrals, integrals[0].variables
    constant, bell = powsimp(integral.function, combine="exp").as_independent(x, as_Add=False)
    powers = coefficients(bell.args[0], x) if isinstance(bell, exp) else None
    if not powers or len(powers) != 3 or powers[1] == 0:
        return None
    centre = (-powers[1] / (2 * powers[2])).expand()
    square = exp(factor(powers[2]) * (x - centre) ** 2)
    if (square.args[0] - bell.args[0]).expand() == 0:
        return None
    height = exp((powers[0] - powers[2] * centre**2).expand())
    return powsimp(written / integral * constant * height, combine="exp") * Integral(square, (x, -oo, oo))


def worked_steps(reason: str, side: Expr, worked: Worked, conditions: tuple[Expr, ...] = ()) -> list[Step]:
    """The step that sets up an integral or a sum, and those that work it out."""
    if not is_open(worked.written) or is_open(worked.value):
        return [Step(reason, side, worked.value, conditions, "law")]
    first = Step(reason, side, worked.written, conditions, "law")
    if (completed := _square_completed(worked.written)) is None:
        return [first, Step("", worked.written, worked.value, conditions)]
    return [
        first,
        Step("Complete the square", worked.written, completed, conditions),
        Step("Gauss's integral", completed, worked.value, conditions),
    ]


def average(function: Expr, x: Symbol, parts: tuple[Piece | Atom, ...]) -> Expr:
    """The mean of a function of x, as integrals and sums."""
    terms = []
    for part in parts:
        if isinstance(part, Piece):
            constant, varying = powsimp(function * part.formula).as_independent(x, as_Add=False)
            terms.append(constant * Integral(varying, (x, part.lower, part.upper)))
        else:
            term = function.xreplace({x: part.at}) * part.mass
            terms.append(Sum(term, (part.index, part.lower, part.upper)) if part.index else term)
    return Add(*terms)


def _moment(law: Law, order: int) -> tuple[str, Expr]:
    """A moment as an integral: over the one variable that the law is a smooth function of, if it is."""
    problem = law.problem
    if problem and len(problem.variables) == 1 and problem.event is true and law.name != problem.expression:
        (variable,) = problem.variables
        x = Symbol(Names(problem.names | {law.variable.name}).value_of(variable.symbol), real=True)
        if _is_named(variable) and isinstance(variable.distribution, Distribution) and not law.atoms:
            function = problem.expression.xreplace({variable.symbol: x}) ** order
            return f"Averaging over {text(variable.symbol)}", average(
                function, x, support(variable.distribution, x)
            )
    return "Averaging over its law", average(law.variable**order, law.variable, law.parts)


def moment_steps(law: Law, name: Expr, mean: Expr, variance: Expr) -> tuple[list[Step], list[Step]]:
    """The steps from a law to its mean, and to its variance. A moment with cases, or none, has no steps."""
    is_plain = [is_finite(m) and not m.is_Piecewise and not is_open(m) for m in (mean, variance)]
    (how, first), (_, second) = _moment(law, 1), _moment(law, 2)
    to_mean = worked_steps(f"{how} gives", E(name), Worked(mean, first)) if is_plain[0] else []
    if not all(is_plain):
        return to_mean, []
    whole = variance + mean**2
    whole = min(whole, factor(whole), powsimp(whole.expand()), key=size)
    return to_mean, [
        *worked_steps(f"{how}, the second moment is", E(name**2), Worked(whole, second)),
        Step("so", Var(name), E(name**2) - E(name) ** 2, role="law"),
        Step("", Var(name), variance, role="law"),
    ]
