"""What is printed means what was meant, as read by SymPy's ANTLR grammar, which shares no code with us."""

import re

import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Add, Mul, Pow, Rational, S, Symbol
from sympy.parsing.latex import parse_latex

from workings.derivations.printing.formulas import Style, latex_rows

# The braces keep that grammar from reading w(y + 1) as a call.
POINT = {Symbol("{w}", positive=True): 0.7310, Symbol("{y}", real=True): -1.379, Symbol("{z}"): 2.113}
READ_POINT = {Symbol(s.name[1]): value for s, value in POINT.items()} | {
    Symbol("e"): S.Exp1,
    Symbol("pi"): S.Pi,
}
EXPONENTS = st.sampled_from([2, 3, -1, -2, S.Half, -S.Half, Rational(3, 2), Rational(-2, 3), *POINT]).map(S)
LEAVES = st.sampled_from(
    [*POINT, *POINT, *map(S, (1, 2, 10, -1, -3)), S.Half, Rational(-2, 3), sympy.sqrt(2)]
)


def formulas(evaluate):
    def grown(parts):
        several = st.lists(parts, min_size=2, max_size=3)
        functions = st.sampled_from([sympy.exp, sympy.sin, sympy.log, sympy.cosh])
        return st.one_of(
            several.map(lambda terms: Add(*terms, evaluate=evaluate)),
            several.map(lambda factors: Mul(*factors, evaluate=evaluate)),
            st.builds(lambda a, b: Add(a, Mul(-1, b, evaluate=evaluate), evaluate=evaluate), parts, parts),
            st.builds(lambda base, power: Pow(base, power, evaluate=evaluate), parts, EXPONENTS),
            st.builds(lambda f, argument: f(argument, evaluate=evaluate), functions, parts),
        )

    return grown(st.recursive(LEAVES, grown, max_leaves=4))


def value(formula, point):
    return complex(sympy.N(formula.subs(point).doit(), 30))


def assert_reads_back(formula, as_written, ems):
    meant = value(formula, POINT)
    assume(abs(meant) < 1e12 and not formula.has(sympy.Abs, S.ImaginaryUnit, S.ComplexInfinity))
    printed = " ".join(latex_rows(Style(as_written).box(formula), ems))
    # Sizes, spaces and alignment marks carry no meaning, and the grammar does not know them all.
    bare = re.sub(r"&|\\quad|\{\}|\\bigg?[lr]?|\\left|\\right", " ", printed)
    assert abs(value(parse_latex(bare, strict=False), READ_POINT) - meant) <= 1e-9 * (1 + abs(meant)), printed


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(formulas(evaluate=True), st.sampled_from([100, 7]))
def test_an_evaluated_formula_reads_back(formula, ems):
    assert_reads_back(formula, False, ems)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(formulas(evaluate=False), st.booleans(), st.sampled_from([100, 7]))
def test_an_unevaluated_formula_reads_back(formula, as_written, ems):
    assert_reads_back(formula, as_written, ems)
