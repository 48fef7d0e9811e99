import re

import pytest
from sympy import Function, Integral, Max, Rational, S, Symbol, exp, oo, pi, sqrt, symbols

from workings.derivations import Result, Step, assume
from workings.derivations.hashing import RESULTS
from workings.derivations.laws.law import Law, Piece
from workings.derivations.printing import text
from workings.derivations.printing.common_shape import common_factor
from workings.typeset.files import replacing
from workings.typeset.narrative import Narrator
from workings.typeset.prose import prose
from workings.typeset.statements import Statement, gathered, new_steps, statement_of, step_lines
from workings.typeset.tex import Page
from workings.typeset.values import with_fixed
from workings.verify import printed_table
from workings.verify.result_claims import check_results, results_in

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


def test_the_pieces_of_a_density_share_their_factor_and_its_point_mass_stands_beside_it():
    density, mass = statement_of(with_fixed(RESULTS["hashing.true-weight.density"], {"k": S(2)})).lines
    assert text(density.formula).startswith("f_V_H(v) = (2π (1 − c)/b²) × {s₂ − e⁻¹/√(2π v) if ℓ₁ < v ≤ ℓ₂;")
    assert text(mass.formula) == "P(V_H = 0) = c + (1 − c) e⁻²"


def test_a_common_factor_leaves_each_piece_as_it_was():
    pieces = [a * b**3 * (x + 1) / pi, a * b**3 * exp(-x) / (2 * pi), S.Zero]
    factor, shapes = common_factor(pieces, x)
    assert factor.has(b)
    assert [(factor * shape - piece).expand() for shape, piece in zip(shapes, pieces, strict=True)] == [0] * 3


def test_chains_with_one_reason_are_labelled_cases():
    f, low, high = Function("f")(x), (x < 1,), (x > 1,)
    steps = [
        Step("Let", Symbol("X"), Function("Normal")(a, b), role="premise", relation="~"),
        Step("There are two ranges", f, x * (x + 1), low, "law"),
        Step("expand", x * (x + 1), x**2 + x, low),
        Step("There are two ranges", f, S.One, high, "law"),
    ]
    tex = Narrator(Page(), []).text(step_lines(steps, Statement()))
    assert tex.startswith("Let $X \\sim \\mathcal{N}(a, b^{2})$.\nThere are two ranges.")
    assert re.findall(r"Case (\d)\}: for \$(.*?)\$", tex) == [("1", "x < 1"), ("2", "x > 1")]


def test_a_table_gives_the_values_that_it_was_computed_at():
    table = printed_table("a*x", ["x"], [("1", "2.5")], {"a": "2.5"}).question.table
    assert Page().table(table).endswith(r"\wknote{At \ensuremath{a = 2.5}.}")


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
