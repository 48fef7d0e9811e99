"""A written formula as one that algebra can work on, with the conditions under which it is defined.

SymPy turns x/x into 1 as soon as it sees it. So the conditions are read off the written form, part by part.
"""

from typing import Any, Self

from sympy import (
    And,
    Basic,
    Derivative,
    Dummy,
    Expr,
    Function,
    Implies,
    Integral,
    Limit,
    Not,
    Or,
    Piecewise,
    Pow,
    Product,
    S,
    Sum,
)

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import conjuncts
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import domain_of, is_continuous, kinks
from workings.derivations.formulas.rebuilding import rebuilt
from workings.derivations.formulas.relations import equal, unequal
from workings.derivations.formulas.terms import swapped
from workings.derivations.formulas.work import spend
from workings.derivations.printing import text
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.substitution import substituted
from workings.verify.proof.kernel.confirmation import (
    OPEN,
    is_confirmed,
    is_confirmed_throughout,
    require_same,
)
from workings.verify.proof.kernel.proposals import Guide, Quoted, Uncertified


class Reduction:
    """Evaluates formulas, and works out their derivatives. `Calculation` also takes the other operators.

    `needs` are the conditions, beyond the facts, under which exactly the formulas are defined. `doubts` say
    where that could not be settled. If `lenient`, only the points at which they are defined matter.
    """

    def __init__(self, guide: Guide | None = None, *, lenient: bool = False) -> None:
        self.guide, self.lenient = guide or Guide(), lenient
        self.needs: list[Basic] = []
        self.doubts: list[str] = []
        self.steps: list[Step] = []
        self.methods: list[str] = []
        self.quoted = False  # some closed form was only confirmed, and has no certificate

    def inner(self, *, lenient: bool = False) -> Self:
        """A reduction for a part, with nothing noted yet."""
        return type(self)(self.guide, lenient=lenient)

    def of(self, node: Any, facts: Facts) -> Basic:
        """The formula, evaluated."""
        if not node.args:
            return exact(node)
        spend(100)
        if isinstance(node, Integral | Sum | Product | Limit):
            return self.operator(node, facts)
        if node.is_Piecewise:
            return self._piecewise(node, facts)
        if isinstance(node, Derivative):
            return self._derivative(node, facts)
        parts = [self.of(part, facts) for part in node.args]
        if node.is_Relational:
            return node.func(*parts, evaluate=False)
        return self._function(node, parts, facts) if isinstance(node, Expr) else node.func(*parts)

    def _function(self, node: Expr, parts: list[Basic], facts: Facts) -> Expr:
        condition, needed = domain_of(node.func, parts)
        if needed:
            self._need(condition, facts)
        elif not self.lenient and not facts.also(*self.needs).shows(condition):
            self.doubts.append(f"{text(node)} was not shown to be defined")
        value = rebuilt(node, parts)
        if isinstance(node, Function | Pow) and value.args != tuple(parts):
            require_same(node.func(*parts, evaluate=False), value)
        return value

    def _need(self, condition: Basic, facts: Facts) -> None:
        for part in conjuncts(condition):
            if not (part in self.needs or facts.evident(part) or (not self.lenient and facts.shows(part))):
                self.needs.append(part)

    def defined(self, node: Expr, facts: Facts) -> Expr | None:
        """The formula, evaluated, if it is shown to be defined wherever the facts hold."""
        inner = self.inner()
        value = inner.of(node, facts)
        if inner.needs or inner.doubts or value.has(S.NaN, S.ComplexInfinity):
            return None
        self.absorb(inner)
        return value

    def absorb(self, inner: "Reduction") -> None:
        """Take over what another reduction rested on."""
        self.steps += inner.steps
        self.methods += inner.methods
        self.quoted |= inner.quoted

    def _piecewise(self, node: Any, facts: Facts) -> Expr:
        branches, earlier = [], list[Basic]()
        for branch, written in node.args:
            case = self.of(written, facts)
            reached = And(case, *map(_denied, earlier))
            inner = self.inner(lenient=self.lenient)
            branches.append((inner.of(branch, facts.also(reached)), case))
            self.needs += [Implies(reached, need) for need in inner.needs]
            self.doubts += inner.doubts
            self.absorb(inner)
            earlier.append(case)
        self._need(Or(*earlier), facts)
        return Piecewise(*branches, evaluate=False)

    def _derivative(self, node: Any, facts: Facts) -> Expr:
        if not node.derivative_count.is_Integer:
            raise Unsolved("the order of a derivative is a symbol")
        variables = set(node.variables)
        if whole := [x for x in variables if x.is_integer]:
            # SymPy makes 0 of sin(πn), which is right at the integers and not between them.
            real = Dummy(whole[0].name, real=True)
            inner = self.inner(lenient=self.lenient)
            slope = inner.of(swapped(node, {whole[0]: real}), facts.also(equal(real, whole[0])))
            self.absorb(inner)
            self.needs += [substituted(need, {real: whole[0]}) for need in inner.needs]
            self.doubts += inner.doubts
            return substituted(slope, {real: whole[0]})
        inner = self.inner()
        body = inner.of(node.expr, facts)
        self.absorb(inner)
        self.doubts += inner.doubts
        self.needs += inner.needs
        within = facts.also(*inner.needs)
        # Under the flag x > 0 SymPy has already simplified the body, which is right near any such point.
        slope = body.diff(*node.variable_count)
        for kink in map(
            exact, kinks(node.expr) + kinks(body) + (kinks(slope) if len(node.variables) > 1 else ())
        ):
            if kink.free_symbols & variables and not within.shows(unequal(kink)):
                self.needs.append(unequal(kink))
                if node.derivative_count > 1 or not _is_vertical(slope, within.also(equal(kink))):
                    self.doubts.append(f"the derivative was not examined where {text(kink)} = 0")
        if any(part.has(S.Infinity, S.NegativeInfinity) for part in body.atoms(Integral, Sum)):
            raise Unsolved("a derivative is not taken inside an infinite sum or an improper integral")
        self.steps.append(Step("differentiate", exact(node), slope))
        self.methods.append("differentiation")
        return slope

    def operator(self, node: Any, facts: Facts) -> Expr:
        """An integral, a sum, a product or a limit."""
        self.doubts.append(f"{text(node)} was not shown to exist")
        return exact(node)

    def accepts(self, written: Expr, quoted: Quoted, facts: Facts) -> bool:
        """Whether a value with no certificate is real throughout, and is confirmed."""
        value = quoted.formula
        if value not in (S.Infinity, S.NegativeInfinity) and (
            value.has(S.Infinity, S.NegativeInfinity, S.ImaginaryUnit, *OPEN)
            or self.defined(value, facts) is None
        ):
            return False
        if quoted.source is Uncertified.SYMPY:
            confirmed = is_confirmed_throughout(written, value, facts)
        else:
            confirmed = is_confirmed(written, value, facts, ask_sympy=self.guide.patient)
        if confirmed:
            self.quoted = True
            self.methods.append(Uncertified(quoted.source).value)
            self.steps += quoted.steps
        return confirmed


def defined(formula: Expr, facts: Facts) -> Expr | None:
    """A formula with no operator, evaluated, if it is shown to be defined wherever the facts hold."""
    return Reduction().defined(formula, facts)


def _is_vertical(slope: Expr, facts: Facts) -> bool:
    """Whether the slope grows without bound toward these points, so that there is no derivative at them."""
    run = defined(1 / slope, facts) if is_continuous(slope) and slope != 0 else None
    return run is not None and facts.shows(equal(run))


def _denied(condition: Basic) -> Basic:
    return condition.negated if condition.is_Relational else Not(condition)
