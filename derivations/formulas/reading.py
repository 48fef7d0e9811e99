"""Formulas from text. The text is parsed, and never run."""

import ast
import decimal
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, NoReturn

import sympy
from sympy import Add, And, Basic, Expr, Float, Integer, Mul, Not, Or, Piecewise, Pow, Rational, S, Symbol
from sympy.core.evalf import PrecisionExhausted
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from workings.derivations.errors import InputError
from workings.derivations.formulas.decimals import Decimal, decimal_of, exact
from workings.derivations.formulas.terms import swapped
from workings.derivations.formulas.vocabulary import (
    CONSTANTS,
    COUNTING,
    FUNCTIONS,
    function_name,
    symbol_name,
)

MAX_LENGTH = 20_000
MAX_NESTING = 60
MAX_DIGITS = 100_000
MAX_COUNT = 20_000

Symbols = Mapping[str, Basic]
Functions = Mapping[str, Callable[..., Any]]

_SIGNS = str.maketrans(
    {
        "^": "**",
        "−": "-",
        "×": "*",
        "·": "*",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "∞": "oo",
        "²": "**2",
        "³": "**3",
    }
)
_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_NAMED_RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
_CONNECTIVES = {"And": And, "Or": Or, "Not": Not, "Implies": sympy.Implies}
_OPERATORS = {
    **dict.fromkeys(("Integral", "integrate"), sympy.Integral),
    **dict.fromkeys(("Sum", "sum", "summation"), sympy.Sum),
    **dict.fromkeys(("Product", "product"), sympy.Product),
    **dict.fromkeys(("Derivative", "diff"), sympy.Derivative),
    **dict.fromkeys(("Limit", "limit"), sympy.Limit),
}
_AS_LATEX = "put LaTeX between $ signs"
_HINTS = {
    r"\\": "write plain text such as sqrt(x)/2, not LaTeX",
    r"[_^*]\{": _AS_LATEX,
    r"[\w)]\s*!(?!=)": "write a factorial as factorial(n)",
    r"\|": "write an absolute value as Abs(x)",
    r"(?<![\w.])[\d.]+(?![eE][-+]?\d)\s*[^\W\d]|\)\s*\w|\w\s+\w": "write a product with *, as in 2*x",
}


def read(
    text: str, symbols: Symbols | None = None, *, evaluate: bool = True, functions: Functions | None = None
) -> Basic:
    """The formula or condition that `text` spells. A name that is not in `symbols` is a real symbol.

    Relations, integrals, sums, products, limits and derivatives are never worked out. With
    `evaluate=False` nothing is: terms keep their order, and decimals their digits.
    `functions` are further names that may be called, each with its arguments as read.
    """
    return Reader(text, symbols or {}, functions or {}).read(evaluate, Reader.build)


def read_chain(
    text: str, symbols: Symbols | None = None, *, evaluate: bool = True, functions: Functions | None = None
) -> tuple[Basic, ...]:
    """The links of `a = b <= c`, in order. Text that is no chain gives one item, as `read` does."""
    return tuple(Reader(text, symbols or {}, functions or {}).read(evaluate, Reader.links))


def as_expression(source: Any, symbols: Symbols | None = None, *, evaluate: bool = True) -> Basic:
    """Text, a number or a SymPy object as a formula, with its symbols matched to `symbols` by name."""
    if isinstance(source, str):
        return read(source, symbols, evaluate=evaluate)
    try:
        formula = sympy.sympify(source, strict=True)
    except sympy.SympifyError:
        raise InputError(f"a formula is text, a number or a SymPy expression, not {source!r}") from None
    _require_real_scalars(formula)
    known = symbols or {}
    renamed = {
        s: known.get(s.name, s if s.is_real else Symbol(s.name, real=True)) for s in formula.free_symbols
    }
    changes = {old: new for old, new in renamed.items() if old != new}
    changes |= {f: decimal_of(f).value if evaluate else decimal_of(f) for f in formula.atoms(Float)}
    if not changes:
        return formula
    formula = swapped(formula, changes)
    return exact(formula) if evaluate else formula


def _require_real_scalars(formula: Any) -> None:
    """A symbol is about to be taken for a real number, which it must be free to be."""
    if getattr(formula, "is_Matrix", False) or formula.has(sympy.MatrixExpr, sympy.MatrixBase):
        raise InputError(f"{formula} holds a matrix, and only real numbers are supported here")
    for term in formula.atoms(sympy.Indexed):
        raise InputError(f"{term} is a term of a sequence, and only real numbers are supported here")
    for symbol in formula.atoms(Symbol):
        if not symbol.is_commutative or (symbol.is_complex and not symbol.is_real):
            kind = "complex" if symbol.is_commutative else "non-commutative"
            raise InputError(f"{symbol} is {kind}, and only real numbers are supported here")


class Reader:
    """Builds SymPy objects from the few kinds of Python syntax that a formula needs."""

    def __init__(self, text: str, symbols: Symbols, functions: Functions) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"a formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
        self.text = " ".join(text.split())
        spelt = re.sub(r"(?<![<>=!])=(?!=)", "==", self.text.translate(_SIGNS))
        self.source = re.sub(r"\blambda\b", symbol_name("lambda"), spelt)
        self.encoded = self.source.encode(errors="replace")
        self.symbols, self.functions = dict(symbols), functions
        self.evaluate, self.depth = True, 0

    def read(self, evaluate: bool, build: Callable[["Reader", ast.expr], Any]) -> Any:
        tree = self.parse()
        # The evaluated form comes first in any case, because it meets the limits on size.
        formula = build(self, tree)
        if evaluate:
            return formula
        self.evaluate = False
        return build(self, tree)

    def parse(self) -> ast.expr:
        if not self.source:
            raise InputError("the formula is empty")
        if "#" in self.source:
            self.fail("# has no meaning in a formula")
        if re.search(r"(?<![\w.])\d+(?![eE][-+]?\d)[^\W\d]", self.source):
            self.fail("write a product with *, as in 2*x")
        try:
            return ast.parse(self.source, mode="eval").body
        except (RecursionError, MemoryError):
            self.fail(f"it is nested more than {MAX_NESTING} deep")
        except ValueError:
            self.fail("it holds a character that is not text")
        except SyntaxError as error:
            if "too many nested" in error.msg:
                self.fail(f"it is nested more than {MAX_NESTING} deep")
            if re.search("never closed|unmatched|does not match", error.msg):
                self.fail(error.msg)
            rest = self.source[error.offset - 1 :][:20] if error.offset else ""
            hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, self.source)]
            self.fail(
                "; ".join([f"it stops making sense at {rest!r}" if rest else "it ends early", *hints[:1]])
            )

    def fail(self, cause: str) -> NoReturn:
        shown = self.text if len(self.text) <= 80 else self.text[:77] + "..."
        raise InputError(f"cannot read {shown!r}: {cause}") from None

    def spelling(self, node: ast.expr) -> str:
        return self.encoded[node.col_offset : node.end_col_offset].decode()[:4000]

    def build(self, node: ast.expr) -> Basic:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"it is nested more than {MAX_NESTING} deep")
        try:
            return self.dispatch(node)
        except InputError:
            raise
        except (OverflowError, PrecisionExhausted):
            self.fail(f"{self.spelling(node)[:60]} is too large to work with")
        except (TypeError, ValueError, AttributeError, ZeroDivisionError, NotImplementedError) as error:
            self.fail(f"in {self.spelling(node)[:60]}: {' '.join(str(error).split())}")
        finally:
            self.depth -= 1

    def dispatch(self, node: ast.expr) -> Basic:
        match node:
            case ast.Constant(bool(truth)):
                return S(truth)
            case ast.Constant(int(number)):
                return Integer(number)
            case ast.Constant(float()):
                return self.decimal(self.spelling(node))
            case ast.Name(name):
                return self.symbols.get(name, CONSTANTS.get(name, Symbol(name, real=True)))
            case ast.Compare():
                return And(*self.links(node))
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(name, arguments)
            case ast.Call(ast.Name("Limit" | "limit" as name), arguments, [ast.keyword("dir", side)]):
                return self.call(name, [*arguments, side])
            case ast.Call(ast.Call() | ast.BinOp() | ast.Constant()):
                self.fail(f"write the product {self.spelling(node)[:60]} with *")
        return self.operation(node)

    def operation(self, node: ast.expr) -> Basic:
        match node:
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return self.negated(self.value(operand))
            case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
                return Not(self.condition(operand))
            case ast.BinOp(_, ast.Add() | ast.Sub()):
                return Add(*self.operands(node, ast.Add, ast.Sub, self.negated), evaluate=self.evaluate)
            case ast.BinOp(_, ast.Mult() | ast.Div()):
                return Mul(*self.operands(node, ast.Mult, ast.Div, self.inverse), evaluate=self.evaluate)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self.power(self.value(base), self.value(exponent))
            case ast.BinOp(left, ast.Mod(), right):
                return FUNCTIONS["Mod"](self.value(left), self.value(right), evaluate=self.evaluate)
            case ast.BinOp(left, ast.FloorDiv(), right):
                return sympy.floor(self.value(left) / self.value(right), evaluate=self.evaluate)
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as word, right):
                return (And if isinstance(word, ast.BitAnd) else Or)(*map(self.condition, (left, right)))
            case ast.BoolOp(word, parts):
                return (And if isinstance(word, ast.And) else Or)(*map(self.condition, parts))
        hint = f"; {_AS_LATEX}" * isinstance(node, ast.Set)
        self.fail(f"{self.spelling(node)[:60]} is not part of a formula{hint}")

    def value(self, node: ast.expr) -> Expr:
        built = self.build(node)
        if not isinstance(built, Expr):
            self.fail(f"{self.spelling(node)[:60]} is a condition, where a value is needed")
        return built

    def condition(self, node: ast.expr) -> Basic:
        built = self.build(node)
        if not isinstance(built, Boolean) or isinstance(built, Expr):
            self.fail(f"{self.spelling(node)[:60]} is a value, where a condition such as (x > 0) is needed")
        return built

    def links(self, node: ast.expr) -> list[Basic]:
        if not isinstance(node, ast.Compare):
            return [self.build(node)]
        if any(type(sign) not in _RELATIONS for sign in node.ops):
            self.fail("only =, !=, <, <=, > and >= compare two values")
        sides = pairwise(self.value(side) for side in (node.left, *node.comparators))
        return [
            Relational(left, right, _RELATIONS[type(sign)], evaluate=False)
            for (left, right), sign in zip(sides, node.ops, strict=True)
        ]

    def operands(
        self, node: ast.expr, plain: type, opposite: type, invert: Callable[[Expr], Expr]
    ) -> list[Expr]:
        """The terms of a sum or the factors of a product. A loop, so that a long one is not deep."""
        found = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, (plain, opposite)):
            operand = self.value(node.right)
            found.append(invert(operand) if isinstance(node.op, opposite) else operand)
            node = node.left
        return [self.value(node), *reversed(found)]

    def negated(self, value: Expr) -> Expr:
        if self.evaluate or value.is_Number:
            return -value
        return Mul(S.NegativeOne, *Mul.make_args(value), evaluate=False)

    def inverse(self, value: Expr) -> Expr:
        return Pow(value, S.NegativeOne, evaluate=self.evaluate)

    def decimal(self, digits: str) -> Expr:
        if len(digits.lower().partition("e")[2]) > 7 or abs(decimal.Decimal(digits).adjusted()) > MAX_DIGITS:
            self.fail(f"{digits[:30]} has more than {MAX_DIGITS:,} digits")
        return Decimal(digits).value if self.evaluate else Decimal(digits)

    def power(self, base: Expr, exponent: Expr) -> Expr:
        if self.evaluate:
            self.limit_power(base, exponent)
        return Pow(base, exponent, evaluate=self.evaluate)

    def limit_power(self, base: Expr, exponent: Expr) -> None:
        bits = max((max(abs(n.p), n.q).bit_length() - 1 for n in base.atoms(Rational)), default=0)
        whole = exponent.as_coeff_Add()[0]
        if whole.is_Rational and bits * abs(whole) * 3 > MAX_DIGITS * 10:
            self.fail(f"a power in it has more than {MAX_DIGITS:,} digits")

    def call(self, name: str, arguments: list[ast.expr]) -> Basic:
        if name in self.functions:
            return self.functions[name](*map(self.argument, arguments))
        if name in _OPERATORS and len(arguments) > 1:
            return self.operator(_OPERATORS[name], arguments[0], arguments[1:])
        if name in _CONNECTIVES:
            return _CONNECTIVES[name](*map(self.condition, arguments))
        if name in _NAMED_RELATIONS:
            return Relational(*map(self.value, arguments), _NAMED_RELATIONS[name], evaluate=False)
        if name == "Piecewise":
            return self.piecewise(arguments)
        if name in _OPERATORS:
            self.fail(f"{name} needs its variable, as in Integral(f, (x, 0, 1)) or Limit(f, x, 0)")
        return self.function(name, arguments)

    def function(self, name: str, arguments: list[ast.expr]) -> Basic:
        if (known := function_name(name)) not in FUNCTIONS:
            near = get_close_matches(name, [*FUNCTIONS, *_OPERATORS, "Piecewise", *self.functions], 1, 0.65)
            advice = f"did you mean {near[0]}?" if near and len(name) > 1 else f"a product is {name}*(...)"
            self.fail(f"there is no function {name}; {advice}")
        values = [self.value(argument) for argument in arguments]
        counts = values[1:] if known == "binomial" else values  # C(n, k) is a product of only k factors
        if known in COUNTING and any(count.is_Rational and abs(count) > MAX_COUNT for count in counts):
            self.fail(f"{name} takes numbers up to {MAX_COUNT:,}")
        if known == "exp" and self.evaluate:
            for term in Add.make_args(Add(*values)):  # SymPy turns exp(n*log(a)) into a**n
                times, rest = term.as_coeff_Mul()
                if isinstance(rest, sympy.log):
                    self.limit_power(rest.args[0], times)
        if known == "root" and self.evaluate and len(values) > 1:
            self.limit_power(values[0], 1 / values[1])
        if known == "log" and len(values) == 2:
            return Mul(
                sympy.log(values[0], evaluate=self.evaluate), 1 / sympy.log(values[1]), evaluate=self.evaluate
            )
        return FUNCTIONS[known](*values, evaluate=self.evaluate)

    def argument(self, node: ast.expr) -> Basic:
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            return sympy.Tuple(*map(self.build, node.elts))
        return self.build(node)

    def piecewise(self, arguments: list[ast.expr]) -> Basic:
        pairs = [pair.elts for pair in arguments if isinstance(pair, ast.Tuple) and len(pair.elts) == 2]
        if not pairs or len(pairs) != len(arguments):
            self.fail("Piecewise takes pairs, as in Piecewise((x, x > 0), (0, True))")
        branches = [(self.value(value), self.condition(condition)) for value, condition in pairs]
        return Piecewise(*branches, evaluate=self.evaluate)

    def operator(self, operator: type, body: ast.expr, rest: list[ast.expr]) -> Basic:
        if operator is sympy.Derivative:
            return operator(self.value(body), *map(self.argument, rest))
        outer = dict(self.symbols)
        if operator is sympy.Limit:
            side = "+-"
            if len(rest) == 3 and isinstance(rest[2], ast.Constant) and rest[2].value in ("+", "-", "+-"):
                side, rest = str(rest[2].value), rest[:2]
            if len(rest) != 2:
                self.fail("a limit is written Limit(f, x, a), or Limit(f, x, a, '+') from one side")
            point, declared = self.value(rest[1]), self.value(rest[0])
            if declared.is_Symbol and not point.is_infinite and side == "+-":
                side = "+" if (declared - point).is_nonnegative else side
            ranges = [
                self.bind(rest[0], integer=bool(declared.is_integer and point.is_infinite)),
                point,
                side,
            ]
        else:
            ranges = [self.range(item, operator is not sympy.Integral) for item in reversed(rest)][::-1]
        built = operator(self.value(body), *ranges)
        self.symbols = outer
        return built

    def range(self, node: ast.expr, integer: bool) -> Any:
        if isinstance(node, ast.Name) and not integer:
            return self.value(node)
        if not (isinstance(node, ast.Tuple) and len(node.elts) == 3):
            self.fail(f"{self.spelling(node)[:60]} should be a range such as (k, 0, n)")
        lower, upper = map(self.value, node.elts[1:])
        return self.bind(node.elts[0], integer), lower, upper

    def bind(self, node: ast.expr, integer: bool) -> Symbol:
        """A bound variable knows nothing of what is assumed about its name outside."""
        if not isinstance(node, ast.Name):
            self.fail(f"{self.spelling(node)[:60]} should be a variable's name")
        self.symbols[node.id] = Symbol(node.id, integer=True) if integer else Symbol(node.id, real=True)
        return self.symbols[node.id]
