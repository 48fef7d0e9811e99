import pytest
from sympy import Integral, Max, Rational, S, Symbol, exp, oo, pi, sqrt, symbols

from workings.derivations import Result, Step, assume
from workings.derivations.laws.law import Law, Piece
from workings.derivations.printing import text
from workings.typeset.files import replacing
from workings.typeset.prose import prose
from workings.typeset.statements import gathered, new_steps, statement_of
from workings.verify.results import check_results, results_in

a, b, x, y = symbols("a b x y", positive=True)


def written_out(statement):
    formula = statement.lines[0].formula.rhs
    for definition in reversed(statement.where):
        formula = formula.subs(*definition.args)
    return formula


def test_a_long_repeated_part_is_pulled_out():
    part = sqrt(a**2 + b**2 + x**2 + 1)
    formula = sum(exp(-k * part) / k for k in range(1, 5))
    statement = statement_of(Result("", y, formula))
    assert [text(definition) for definition in statement.where] == ["u = √(a² + b² + x² + 1)"]
    assert written_out(statement) == formula


def test_a_part_that_holds_a_bound_variable_stays_in_place():
    part = sqrt(a**2 + b**2 + x**2 + 1)
    formula = Integral(sum(exp(-k * part) / k for k in range(1, 5)), (x, 0, oo))
    assert statement_of(Result("", y, formula)).where == ()


def test_long_breakpoints_are_named():
    ends = [exp(-2) / (2 * pi * a**2), 1 / (2 * pi * a**2), oo]
    statement = statement_of(Result("", None, Law(x, (Piece(*ends[:2], a), Piece(*ends[1:], b / x**2)))))
    assert text(statement.lines[0].formula) == "f_X(x) = {a if ℓ₁ < x ≤ ℓ₂; b/x² if x > ℓ₂; 0 otherwise}"
    assert [definition.rhs for definition in statement.where] == ends[:2]


def test_like_conditions_are_gathered():
    assert text(gathered(assume("p > 0", "0 < c < 1", "q > 0").conditions)) == "p, q > 0; 0 < c < 1"


def test_an_earlier_derivation_is_cited_and_not_repeated():
    steps = [Step("", Symbol(f"x{k}"), a) for k in range(4)]
    assert new_steps(steps, {"part": steps[:1], "more": steps[:3], "other": [steps[3], Step("", a, b)]}) == (
        steps[3:],
        ["more"],
    )


def test_symbols_in_a_reason_are_set_as_mathematics():
    symbols = [a, Symbol("sigma_e")]
    assert prose("a disc of σe, with a > 0", symbols) == (
        r"a disc of \ensuremath{\sigma_{e}}, with \ensuremath{a}~\ensuremath{>} 0"
    )


@pytest.mark.parametrize(
    ("result", "verdict"),
    [
        (Result("", y, a**2, (Step("", y, a * (a + 1) - a, role="definition"),)), "proved"),
        (Result("", y, a**3, (Step("", y, a * (a + 1) - a, role="definition"),)), "refuted"),
        (Result("", Integral(x, (x, 0, 1)), Rational(1, 3)), "refuted"),
        (Result("", y, a + b), "assumed"),
        (
            Result(
                "",
                y,
                Max(a, 1),
                (Step("", y, a, (a > 1,), "premise"), Step("", y, S.One, (a <= 1,), "premise")),
            ),
            "proved",
        ),
        (Result("", y, b, (Step("", a * (a + 1), a**2 + a),)), "assumed"),
    ],
)
def test_a_result_must_be_what_its_steps_end_in(result, verdict):
    assert next(check_results(results_in({"it": result}))).verdict == verdict


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "kept.txt").write_text("old")

    def interrupted():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
