import pickle

import pytest
from sympy import E, Eq, Integral, Rational, Sum, Symbol, exp, log, sqrt, symbols

from workings.derivations.errors import InputError
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.formulas.reading import as_expression, read, read_chain

x, y = symbols("x y", real=True)


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("0.1 + 0.2", Rational(3, 10)),
        ("cbrt(-8) + root(-32, 5) + root(16, 4)", Rational(-2)),
        ("-x^2", -(x**2)),
        ("2^3^2", 512),
        ("x − 2×y²", x - 2 * y**2),
        ("x/y/2", x / (2 * y)),
        ("ln(x) + e^x", log(x) + exp(x)),
        ("1.5e-3*x", 3 * x / 2000),
        ("lambda*gamma", Symbol("lamda", real=True) * Symbol("gamma", real=True)),
        ("  sqrt(x)\r\n + 1", sqrt(x) + 1),
        ("+".join(["x"] * 1500), 1500 * x),
    ],
    ids=lambda value: str(value)[:20],
)
def test_text_is_read_as_a_mathematician_means_it(text, formula):
    assert read(text) == formula
    assert exact(read(text, evaluate=False)) == formula


def test_relations_and_operators_are_not_worked_out():
    assert read("x = x") == Eq(x, x, evaluate=False)
    assert read("integrate(x, (x, 0, 1))") == Integral(x, (x, 0, 1))
    assert [link.rel_op for link in read_chain("1 = x <= y < 3")] == ["==", "<=", "<"]


def test_a_bound_variable_does_not_inherit_the_outer_sign():
    integral = read("Integral(Abs(x), (x, -1, 1))", {"x": Symbol("x", positive=True)})
    assert integral.doit() == 1
    assert isinstance(total := read("Sum(k, (k, 0, 3))"), Sum)
    assert total.variables[0].is_integer


def test_a_decimal_keeps_its_digits_in_transit():
    printed = pickle.loads(pickle.dumps(read("3.260e-4", evaluate=False)))
    assert printed == Decimal("3.260e-4")
    assert (printed.value, printed.unit) == (Rational(326, 10**6), Rational(1, 10**7))


def test_sympy_objects_take_the_declared_symbols():
    s = Symbol("s", positive=True)
    assert as_expression(sqrt(Symbol("s") ** 2) * 0.1 + E, {"s": s}) == s / 10 + E


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2x", "product"),
        ("(x+1)(x-1)", "product"),
        ("n!", "factorial"),
        (r"\frac{1}{2}", "LaTeX"),
        ("sqr(x)", "did you mean sqrt"),
        ("(x + 1", "never closed"),
        ("x +", "ends early"),
        ("sin(x, y)", "argument"),
        ("x + (y > 0)", "condition"),
        ("x # + 1", "no meaning"),
        ("__import__('os').getcwd()", "not part of a formula"),
        ("x.real", "not part of a formula"),
        ("sqrt('x')", "not part of a formula"),
        ("9**9**9**9", "digits"),
        ("exp(10**9*log(2))", "digits"),
        ("1e999999999", "digits"),
        ("factorial(10**9)", "up to"),
        ("(" * 9000 + "x" + ")" * 9000, "nested"),
        ("-" * 9000 + "x", "nested"),
        ("x+" * 20000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, evaluate=False)


@pytest.mark.parametrize(
    "text",
    [
        "x/x + 2*(x + 1) - x",
        "Integral(x*t, (t, 0, x)) > x - x",
        "Piecewise((x, x > 0), (x^1, True))",
        "Max(x, x + 1)",
    ],
)
def test_other_symbols_are_put_in_as_written_and_leave_the_caches_alone(text):
    x = Symbol("x", positive=True)
    written, kept = read(text, evaluate=False), exp(x + 7)
    adopted = as_expression(written, {"x": x}, evaluate=False)
    assert exp(x + 7) is kept
    assert adopted == read(text, {"x": x}, evaluate=False)
