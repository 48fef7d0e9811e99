"""SymPy's matrices, indexed terms, functions and complex symbols as our terms, with their sorts."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from sympy import Basic, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from workings.derivations.errors import InputError
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Condition
from workings.derivations.formulas.decimals import decimal_of
from workings.derivations.formulas.declarations import Declaration, Declared, unstated_size
from workings.derivations.formulas.plain import name_of
from workings.derivations.formulas.relations import above, at_least, at_most, below, unequal
from workings.derivations.formulas.sorts import Matrix, Scalar
from workings.derivations.formulas.terms import Call, Entry, built, real

_SIGNS = {
    "positive": above,
    "nonnegative": at_least,
    "negative": below,
    "nonpositive": at_most,
    "nonzero": unequal,
}
_TERMS: dict[str, Any] = {
    "MatMul": terms.times,
    "MatAdd": terms.plus,
    "MatPow": terms.raised,
    "Inverse": lambda matrix, *_: terms.raised(matrix, -1),
    "Transpose": terms.Transpose,
    "transpose": terms.Transpose,
    "Adjoint": terms.Adjoint,
    "adjoint": terms.Adjoint,
    "Trace": terms.Trace,
    "Determinant": terms.Determinant,
    "Identity": terms.Identity,
    "ZeroMatrix": terms.Zeros,
    "KroneckerProduct": terms.Kronecker,
    "HadamardProduct": terms.Hadamard,
    "BlockMatrix": lambda block: block,
}


def is_typed(source: Any) -> bool:
    """Whether an object holds anything but real numbers."""
    if isinstance(source, sympy.MatrixBase):
        return True
    if not isinstance(source, Basic):
        return False
    unreal = (not s.is_commutative or (s.is_complex and not s.is_real) for s in source.atoms(Symbol))
    return source.has(sympy.MatrixExpr, sympy.MatrixBase, sympy.Indexed) or any(unreal)


def adopted(source: Any, declarations: list[Declaration]) -> Basic:
    """The object as a written formula. `declarations` gains what its symbols say of themselves."""
    try:
        formula = sympy.sympify(source, strict=True)
    except sympy.SympifyError:
        raise InputError(f"a formula is text, a number or a SymPy expression, not {source!r}") from None

    def adopt(part: Basic) -> Any:
        return terms.mapped(part, change)

    def change(node: Any) -> Basic | None:
        if isinstance(node, terms.MatrixName):
            return real(node.name)
        if isinstance(node, sympy.MatrixSymbol):
            declarations.append(Declared(name := name_of(node.name), Matrix(*map(adopt, node.shape))))
            return name
        if isinstance(node, Symbol):
            declarations.extend(_flags(node))
            return name_of(node.name)
        return None if isinstance(node, terms.Term) else _term(node, adopt)

    return adopt(formula)


def _term(node: Any, adopt: Callable[[Basic], Any]) -> Basic | None:
    if isinstance(node, sympy.MatrixBase):
        return terms.Block(*(Tuple(*map(adopt, row)) for row in node.tolist()))
    if isinstance(node, MatrixElement):  # SymPy counts from 0
        indices = (i + 1 for i, size in zip(node.indices, node.parent.shape, strict=True) if size != 1)
        return terms.Element(adopt(node.parent), *map(adopt, indices))
    if isinstance(node, sympy.Indexed):
        return built(Entry, real(name_of(node.base.name).name), *map(adopt, node.indices))
    if isinstance(node, AppliedUndef):
        return Call.of(real(name_of(node.name).name), *map(adopt, node.args))
    if isinstance(node, sympy.Derivative):
        return reduce(terms.slope, map(adopt, node.variables), adopt(node.expr))
    if build := _TERMS.get(type(node).__name__):
        return build(*map(adopt, node.args))
    return decimal_of(node) if node.is_Float else None


def _flags(symbol: Symbol) -> list[Declaration]:
    """What does not commute is tried as square matrices."""
    name = name_of(symbol.name)
    if not symbol.is_commutative:
        return [Declared(name, Matrix(*[unstated_size("an operator", "rows")] * 2))]
    if not symbol.is_complex:
        return []
    sign = next((relation for flag, relation in _SIGNS.items() if getattr(symbol, f"is_{flag}")), None)
    sort = Scalar(whole=bool(symbol.is_integer), complex=not symbol.is_real)
    if symbol.is_imaginary or symbol.is_even or symbol.is_odd:
        raise InputError(f"{symbol} has a flag that a claim about matrices or complex numbers cannot use")
    return [Declared(name, sort), *([Condition(sign(name))] if sign else [])]
