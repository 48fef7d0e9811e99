"""The voting model: a nation of N cells on a torus, cut into regions, with noise in disjoint blocks."""

from sympy import Basic, Expr, Symbol, floor, symbols

from workings.derivations.formulas.assumptions import Assumptions

# The sides of a noise block and of a region (the paper's m_n and m_r), and those of rectangular ones.
n, r, n1, n2, r1, r2 = symbols("n r n1 n2 r1 r2", integer=True, positive=True)
N = Symbol("N", integer=True, positive=True)
# The two leading candidates' shares of the vote, and the margin A - B.
A, B, d = symbols("A B d", positive=True)
# The area of the noise blocks, and that of the regions which they touch.
S_c, S_r = symbols("S_c S_r", positive=True)
# How far a block starts from the edge of its first region, along each axis.
i, j = symbols("i j", integer=True, nonnegative=True)

Axes = tuple[tuple[Expr, Expr], ...]
SQUARE: Axes = ((n, r), (n, r))
RECTANGULAR: Axes = ((n1, r1), (n2, r2))


def region_of(cell: Expr) -> Expr:
    """The number of the region that holds a cell, along one axis."""
    return floor(cell / r)


def on_axis(formula: Expr, axis: tuple[Expr, Expr]) -> Expr:
    """A formula in n and r, for an axis with other sides."""
    return formula.xreplace(dict(zip((n, r), axis, strict=True)))


def domain(formula: Basic, *conditions: Basic) -> Assumptions:
    """The symbols of a formula, with further conditions on them."""
    used = formula.free_symbols.union(*(condition.free_symbols for condition in conditions))
    return Assumptions({symbol.name: symbol for symbol in sorted(used, key=str)}, conditions)
