"""The parts of a written formula that SymPy has no inert class for, and nodes built with no evaluation."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol, Tuple
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import Application
from sympy.core.operations import LatticeOp
from sympy.core.relational import Relational
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

INVERSE = "⁻¹"  # ends the name of an inverse function
_BUILT: dict[tuple[object, ...], Any] = {}  # equal nodes are mostly one object, which is quick to look up
_MOST_KEPT = 2**16
_SLOPES = "'\u0307"
# These hold nothing but their arguments. The constructor of Subs or Indexed, say, does more.
_PLAIN = (Add, Mul, Pow, Tuple, Application, Relational)
_BINDING = (ExprWithLimits, sympy.Derivative, sympy.Limit)


def built(kind: Any, *args: Basic) -> Any:
    """A node of exactly these arguments. SymPy's constructors rewrite some even when told not to."""
    if issubclass(kind, LatticeOp):
        return kind(*args, evaluate=False)
    key = kind, *map(id, args)  # the node keeps its arguments alive, so no other gets their ids
    if (node := _BUILT.get(key)) is None:
        if len(_BUILT) >= _MOST_KEPT:
            _BUILT.clear()
        node = _BUILT[key] = Basic.__new__(kind, *args)
        if _stores_commutativity(kind):
            node.is_commutative = True
    return node


@cache
def _stores_commutativity(kind: Any) -> bool:
    return type(getattr(kind, "is_commutative", None)).__name__ == "member_descriptor"


def with_args(node: Basic, args: Sequence[Basic]) -> Any:
    """A node like this one on other arguments, as written. A sum or product of one part is that part."""
    if len(args) == len(node.args) and all(new is old for new, old in zip(args, node.args, strict=True)):
        return node
    return args[0] if len(args) == 1 and (node.is_Add or node.is_Mul) else built(type(node), *args)


def mapped(node: Basic, change: Callable[[Any], Basic | None], done: dict[Basic, Basic] | None = None) -> Any:
    """The formula with `change(part)` for each outermost part for which that is not None."""
    done = {} if done is None else done
    if (new := done.get(node)) is None:
        if (new := change(node)) is None:
            new = with_args(node, [mapped(part, change, done) for part in node.args])
        done[node] = new
    return new


def swapped(formula: Basic, changes: Mapping[Any, Basic]) -> Any:
    """`xreplace` with no evaluation. It avoids SymPy's own switch for that, which empties every cache."""
    # Only its constructor would refuse a number in place of an integral's variable.
    renames = all(new.is_Symbol for old, new in changes.items() if old.is_Symbol)
    plain = (*_PLAIN, *_BINDING) if renames else _PLAIN

    def change(node: Basic) -> Basic | None:
        if node in changes:
            return changes[node]
        if not node.args or isinstance(node, plain):
            return None
        if not node.has(*changes):
            return node
        with sympy.evaluate(False):
            return node.xreplace(changes)

    return mapped(formula, change)


def parts_of(node: Basic) -> list[Any]:
    """The distinct parts of a formula, itself first."""
    found: list[Basic] = []
    mapped(node, found.append)
    return found


def substituted(body: Basic, values: Mapping[Basic, Basic]) -> Any:
    """The formula with free symbols replaced. A bound variable that would capture one is renamed."""
    incoming = frozenset[Basic]().union(*map(leaves, values.values()))

    def change(node: Any) -> Basic | None:
        if node in values:
            return values[node]
        if leaves(node).isdisjoint(values):
            return node
        if (x := variable_of(node)) in values:  # the slope comes first, and then the value
            others = {old: new for old, new in values.items() if old != x}
            fresh = _fresh(x, incoming | leaves(node))
            return At.of(substituted(mapped(node, {x: fresh}.get), others), {fresh: values[x]})
        if not (bound := bound_by(node)):
            return None
        renamed = {x: _fresh(x, incoming | leaves(node)) if x in incoming else x for x in bound}
        inside = {old: new for old, new in {**values, **renamed}.items() if old != new}
        return rebound(
            node, lambda part: substituted(part, inside), lambda part: substituted(part, values), renamed
        )

    return mapped(body, change)


def _fresh(variable: Any, taken: frozenset[Basic]) -> Symbol:
    names = (f"{variable.name}_{count}" for count in itertools.count(1))
    return next(new for new in map(real, names) if new not in taken)


def rebound(
    node: Any,
    inside: Callable[[Basic], Basic],
    outside: Callable[[Basic], Basic],
    renamed: Mapping[Basic, Basic] | None = None,
) -> Basic:
    """A node that binds variables, with one change to where they are bound and another to the rest."""

    def variable(x: Basic) -> Basic:
        return mapped(x, renamed.get) if renamed else x

    body, first, *rest = node.args
    if isinstance(node, Extremum):
        return with_args(node, [inside(body), variable(first), inside(rest[0]), rest[1]])
    if isinstance(node, At | Between | sympy.Limit):
        return with_args(node, [inside(body), variable(first), *map(outside, rest)])
    spans = (with_args(span, [variable(span[0]), *map(outside, span[1:])]) for span in (first, *rest))
    return with_args(node, [inside(body), *spans])


def variable_of(node: Any) -> Any:
    """The variable of a derivative or of an indefinite integral, which is free and bound at once."""
    if isinstance(node, Gradient | Hessian) and node.args[1].is_Symbol:
        return node.args[1]
    unbounded = isinstance(node, sympy.Derivative) or (
        isinstance(node, sympy.Integral) and len(node.args[1]) == 1
    )
    return node.args[1].args[0] if unbounded else None


def plus(*terms: Expr) -> Expr:
    """A sum, as written."""
    return built(Add, *terms) if len(terms) > 1 else terms[0] if terms else S.Zero


def times(*factors: Expr) -> Expr:
    """A product, as written."""
    return built(Mul, *factors) if len(factors) > 1 else factors[0] if factors else S.One


def raised(base: Expr, exponent: Any) -> Expr:
    """A power, as written."""
    return built(Pow, base, S(exponent))


def over(top: Expr, bottom: Expr) -> Expr:
    """A quotient, as written."""
    return times(top, raised(bottom, S.NegativeOne))


def negated(term: Expr) -> Expr:
    """Minus the term, as it would be written."""
    if term.is_Number:
        return -term
    first, *rest = Mul.make_args(term)
    if first.is_Number and rest:
        return times(*([-first] if first is not S.NegativeOne else []), *rest)
    return times(S.NegativeOne, first, *rest)


def slope(body: Expr, variable: Expr) -> Expr:
    """A first derivative, as written."""
    return built(sympy.Derivative, body, Tuple(variable, S.One))


def real(name: str) -> Symbol:
    """The symbol of a name. What it stands for is its sort's to say."""
    return Symbol(name, real=True)


def as_typed(formula: Basic) -> Any:
    """A formula in symbols with SymPy's flags, in plain names. The context says what each of those is."""

    def change(node: Any) -> Basic | None:
        if node.is_Dummy:
            return real(f"{node.name}_{node.dummy_index}")
        return real(node.name) if type(node) is Symbol and node.name not in ("+", "-", "+-") else None

    return mapped(formula, change)


@lru_cache(maxsize=2**15)
def leaves(node: Basic) -> frozenset[Basic]:
    """The symbols in a formula, bound ones too. It is far quicker than SymPy's own walks."""
    return frozenset((node,)) if node.is_Symbol else frozenset().union(*map(leaves, node.args))


@lru_cache(maxsize=2**15)
def kinds(node: Basic) -> frozenset[type]:
    """The classes of a formula and of all its parts."""
    return frozenset((type(node),)).union(*map(kinds, node.args))


@lru_cache(maxsize=2**15)
def size(node: Basic) -> int:
    """How many nodes a formula has. An entry is one, as its subscripts are part of its name."""
    return 1 if isinstance(node, Entry) else 1 + sum(map(size, node.args))


def is_typed(formula: Basic) -> bool:
    """Whether a formula holds more than numbers, so that SymPy must not evaluate or reorder it."""
    return any(issubclass(kind, Term | MatrixName | Link) for kind in kinds(formula))


def bound_by(node: Basic) -> tuple[Basic, ...]:
    """The variables that a node binds in its first argument."""
    if isinstance(node, sympy.Sum | sympy.Product | sympy.Integral):
        return tuple(limit.args[0] for limit in node.args[1:] if len(limit.args) > 1)
    if isinstance(node, At):
        return node.args[1].args
    return node.args[1:2] if isinstance(node, sympy.Limit | Between | Extremum) else ()


class Term(Expr):
    """A node that is never evaluated. A specimen, or a rule of the kernel, gives it its meaning."""

    __slots__ = ()
    is_commutative = True

    def __new__(cls, *args: Any) -> "Term":
        term: Term = Expr.__new__(cls, *map(S, args))
        return term

    @property
    def is_number(self) -> bool:
        """SymPy has no value for it."""
        return False

    def _sympystr(self, printer: Any) -> str:
        """SymPy would take a Transpose or a Trace for its own class of that name."""
        return f"{type(self).__name__}({printer.stringify(self.args, ', ')})"


class Unit(Symbol):
    """A unit of measure, which is no letter of the formula."""

    __slots__ = ()


class MatrixName(Symbol):
    """The name of a vector or a matrix, once its sort is known."""

    __slots__ = ()

    def __new__(cls, name: str, **_: bool) -> "MatrixName":
        symbol: MatrixName = super().__new__(cls, name, commutative=False)
        return symbol


class DrawnFamily(Symbol):
    """A specimen of an indexed family. Its value is a function of the indices."""

    __slots__ = ()


class Entry(Term):
    """`Entry(x, i, j)` is x with subscripts: a term of a family or of a matrix, or else a name in itself."""

    __slots__ = ()

    def _eval_derivative(self, variable: Symbol) -> Expr | None:
        return None if variable in leaves(self) else S.Zero

    @property
    def indices(self) -> list[Expr]:
        """The subscripts that are no words."""
        return [item for item in self.args[1:] if not _is_label(item)]

    @property
    def family(self) -> str:
        """The name of the family that it may be a term of."""
        labels = "".join(item.name for item in self.args[1:] if _is_label(item))
        return f"{self.args[0].name}{labels and f'_{labels}'}_"

    @property
    def name(self) -> str:
        """Its name as a symbol, such as x_1 or w_{ij}."""
        return subscripted(self.args[0].name, [_spelled(item) for item in self.args[1:]])


def subscripted(base: str, items: Sequence[str]) -> str:
    """The name of a symbol with subscripts."""
    name = ("" if all(len(item) == 1 and item.isalpha() for item in items) else ",").join(items)
    return f"{base}_{name}" if len(name) == 1 else f"{base}_{{{name}}}"


def _is_label(item: Expr) -> bool:
    """A word is, but not a bound variable that was renamed, such as i_1."""
    return bool(item.is_Symbol and len(item.name) > 1 and not re.fullmatch(r"the .*|._\d+", item.name))


def _spelled(item: Expr) -> str:
    if item.is_Add:
        return "+".join(map(_spelled, item.args)).replace("+-", "-")
    if item.is_Mul:
        return " ".join(map(_spelled, item.args)).replace("-1 ", "-", item.args[0] is S.NegativeOne)
    return item.name if isinstance(item, Symbol | Entry) else str(item)


class Call(Term):
    """`Call(f, separators, x, y)` is an unknown function's value. The separators tell p(x|y) from p(x, y)."""

    __slots__ = ()

    @classmethod
    def of(cls, head: Expr, *arguments: Expr, separators: str | None = None) -> "Call":
        """The call, with commas between its arguments unless told otherwise."""
        return built(
            cls, head, Str("," * (len(arguments) - 1) if separators is None else separators), *arguments
        )

    @property
    def head(self) -> Any:
        """The function's name: a symbol or an entry."""
        return self.args[0]

    @property
    def separators(self) -> str:
        """One sign for each gap between arguments."""
        return self.args[1].name

    @property
    def arguments(self) -> tuple[Expr, ...]:
        """What the function is applied to."""
        return self.args[2:]

    @property
    def order(self) -> int:
        """How many primes and dots its name has."""
        letter = self.head.args[0] if self.head.args else self.head
        return sum(map(letter.name.count, _SLOPES))

    @property
    def stem(self) -> Any:
        """Its name without the primes and dots."""
        return without_slopes(self.head)


def without_slopes(name: Any) -> Any:
    """A symbol or an entry without the primes and dots that stand for derivatives."""
    if name.args:
        return with_args(name, [without_slopes(name.args[0]), *name.args[1:]])
    return real(name.name.translate(dict.fromkeys(map(ord, _SLOPES))))


class At(Term):
    """`At(body, variables, values)` is the body with its variables set."""

    __slots__ = ()

    @classmethod
    def of(cls, body: Expr, values: dict[Expr, Expr]) -> "At":
        """The body at some values."""
        return built(cls, body, built(Tuple, *values), built(Tuple, *values.values()))

    @property
    def free_symbols(self) -> set[Basic]:
        """Its variables are bound."""
        return (self.args[0].free_symbols - set(self.args[1])) | self.args[2].free_symbols


class Between(Term):
    """`Between(F, x, a, b)` is F(b) - F(a), with a limit at an end where F has no value."""

    __slots__ = ()

    @property
    def free_symbols(self) -> set[Basic]:
        """Its variable is bound."""
        body, x, lower, upper = self.args
        return (body.free_symbols - {x}) | lower.free_symbols | upper.free_symbols


class Mean(Term):
    """`Mean(X)` is an expected value, and `Mean(X, event)` a conditional one."""

    __slots__ = ()


class Variance(Term):
    """A variance, or the covariance matrix of a vector. A second argument is an event that is given."""

    __slots__ = ()


class Covariance(Term):
    """The covariance of two variables."""

    __slots__ = ()


class Transpose(Term):
    """A transpose."""

    __slots__ = ()


class Trace(Term):
    """A trace."""

    __slots__ = ()


class Determinant(Term):
    """A determinant."""

    __slots__ = ()


class Norm(Term):
    """The Euclidean or Frobenius norm. `Norm(x, p)` is the p-norm of a vector."""

    __slots__ = ()


class Identity(Term):
    """`Identity(n)` is the identity matrix of that size."""

    __slots__ = ()


class Adjoint(Term):
    """A conjugate transpose."""

    __slots__ = ()


class Inverse(Term):
    """The inverse of a matrix, which is taken to exist."""

    __slots__ = ()


class Pseudoinverse(Term):
    """The pseudo-inverse of a matrix, which is taken to have full rank."""

    __slots__ = ()


class MatrixExponential(Term):
    """The exponential of a square matrix."""

    __slots__ = ()


class Zeros(Term):
    """`Zeros(m, n)` is the matrix of zeros of that shape."""

    __slots__ = ()


class Ones(Term):
    """`Ones(n)` is the vector of n ones."""

    __slots__ = ()


class Block(Term):
    """`Block(row, ...)` is a matrix that is written out. A row is a tuple of numbers or matrices."""

    __slots__ = ()


class Element(Term):
    """`Element(M, i, j)` is an entry of a matrix, and `Element(v, i)` of a vector, counted from 1."""

    __slots__ = ()


class Kronecker(Term):
    """A Kronecker product."""

    __slots__ = ()


class Hadamard(Term):
    """An entrywise product."""

    __slots__ = ()


class Dot(Term):
    """The dot product of two vectors, with no conjugate."""

    __slots__ = ()


class Cross(Term):
    """The cross product of two vectors of three entries."""

    __slots__ = ()


class Skew(Term):
    """`Skew(a)` is the matrix that gives the cross product with a."""

    __slots__ = ()


class Vec(Term):
    """The columns of a matrix, stacked."""

    __slots__ = ()


class Diag(Term):
    """The diagonal matrix of a vector, or the diagonal of a square matrix as a vector."""

    __slots__ = ()


class Softmax(Term):
    """The exponentials of a vector's entries, over their sum."""

    __slots__ = ()


class Gradient(Term):
    """`Gradient(f, x)` has the shape of x if f is a number, and is the Jacobian if both are vectors."""

    __slots__ = ()


class DifferentialOf(Term):
    """A differential, dX. It stands only in the steps of a derivation."""

    __slots__ = ()


class Hessian(Term):
    """`Hessian(f, x)` is the matrix of second derivatives by a vector."""

    __slots__ = ()


class Divergence(Term):
    """`Divergence(u, x)` of a field u in the coordinates x."""

    __slots__ = ()


class Curl(Term):
    """`Curl(u, x)` of a field u in three coordinates x."""

    __slots__ = ()


class Laplacian(Term):
    """`Laplacian(f, x)` of a number, or of each entry of a field, in the coordinates x."""

    __slots__ = ()


class Probability(Term):
    """`Probability(event)`, or `Probability(event, given)`."""

    __slots__ = ()


class Indicator(Term):
    """1 where a condition holds, and 0 elsewhere."""

    __slots__ = ()


class NamedLaw(Term):
    """`NamedLaw(name, parameters...)` is a named law, with the parameters as written: 𝒩 takes a variance."""

    __slots__ = ()


def stats_law(name: str, parameters: Sequence[Expr]) -> NamedLaw:
    """A law with the parameters of `sympy.stats`, where Normal takes a standard deviation."""
    if name == "Normal" and len(parameters) == 2:
        return NamedLaw(Str("script N"), parameters[0], raised(parameters[1], 2))
    return NamedLaw(Str("script N" if name == "MultivariateNormal" else f"stats {name}"), *parameters)


class Density(Term):
    """`Density(law, x)` is a named law's density or mass at x."""

    __slots__ = ()


class Likelihood(Term):
    """`Likelihood(event)` is the joint density or mass of the equations in an event, such as Y = y.

    A second argument is an event that is given.
    """

    __slots__ = ()


class Ranked(Term):
    """`Ranked(k, a, b, ...)` is the k-th smallest of some numbers."""

    __slots__ = ()


class OrderStatistic(Term):
    """`OrderStatistic(X_k, n)` is the k-th smallest of the first n terms of a family."""

    __slots__ = ()


class Centre(Term):
    """`Centre(average)` is an average about which a covariance is taken, so its error counts only squared."""

    __slots__ = ()


class Average(Term):
    """`Average(body, given, laws)` is a specimen's expectation, with all in it written out in numbers.

    A law is a tuple: the variable's name, its indices, its family, and the rows of each parameter.
    With a word for its body, it is the density of what is given.
    """

    __slots__ = ()


class Order(Term):
    """`Order(g)` is O(g), and `Order(g, 1)` is o(g)."""

    __slots__ = ()

    def _sympystr(self, printer: Any) -> str:
        """SymPy would take it for its own class of that name."""
        return f"{'o' if self.args[1:] else 'O'}({printer.doprint(self.args[0])})"


class Extremum(Term):
    """`Extremum(body, x, condition, kind)` is a min, max, argmin or argmax under a condition on x."""

    __slots__ = ()

    @property
    def free_symbols(self) -> set[Basic]:
        """Its variable is bound."""
        return (self.args[0].free_symbols | self.args[2].free_symbols) - {self.args[1]}


class Link(Boolean):
    """`Link(left, right, sign)` is a relation that SymPy lacks: ∼, ∝, ≻ or ⪰."""

    __slots__ = ()

    @classmethod
    def of(cls, left: Expr, sign: str, right: Expr) -> "Link":
        """Two formulas and the sign between them."""
        return built(cls, left, right, Str(sign))

    @property
    def sign(self) -> str:
        """The sign between the sides."""
        return self.args[2].name
