import time
from types import SimpleNamespace

import pytest
import sympy

from workings.derivations import InputError
from workings.verify import (
    all_of,
    assumed,
    chain,
    check,
    check_all,
    check_targets,
    claim,
    equal,
    prove,
    uncheckable,
)
from workings.verify.claims import custom
from workings.verify.verdict import Finding, Verdict

# In a namespace, since the plug-in would make a test of each claim at the top level.
made = SimpleNamespace(
    true=claim("x + x = 2*x"),
    false=claim("x + x = x^2"),
    unproved=claim("Product(1 - 1/k^2, (k, 2, oo)) = 1/2"),
)


def test_a_whole_is_as_weak_as_its_weakest_part():
    wholes = (
        [made.true],
        [made.true, assumed("cited")],
        [made.true, made.unproved],
        [made.unproved, uncheckable("vague")],
        [made.true, made.false],
    )
    verdicts = [check(all_of(parts)).verdict for parts in wholes]
    assert verdicts == ["proved", "assumed", "tested", "undecided", "refuted"]


def test_a_chain_names_the_step_that_fails():
    assert "step 2 fails" in check(chain("(a + b)^2", "a^2 + 2*a*b + b^2", "<=", "a^2 + b^2")).message


def test_a_required_proof_fails_a_tested_claim():
    assert check(made.unproved).ok
    assert not check(all_of([made.unproved], require="proved")).ok


def test_an_erratum_passes_only_if_it_fails_and_its_correction_holds():
    marked = (made.false.erratum(made.true), made.false.erratum("x + x = 3*x"), made.true.erratum(made.true))
    assert [check(one).ok for one in marked] == [True, False, False]


def test_a_slow_or_broken_claim_costs_only_its_own_verdict():
    claims = {
        "slow": custom(lambda _: time.sleep(60)),
        "broken": custom(lambda _: {}["key"]),
        "plain": made.true,
    }
    slow, broken, plain = check_all(claims.items(), seconds=2)
    assert (slow.verdict, broken.verdict, plain.verdict) == ("undecided", "undecided", "proved")
    assert "time limit" in slow.message
    assert "KeyError" in broken.message
    assert not slow.ok


def test_sympy_objects_keep_their_flags():
    x = sympy.Symbol("x", positive=True)
    assert prove(sympy.Eq(sympy.log(x**2), 2 * sympy.log(x), evaluate=False)).verdict == "proved"


@pytest.mark.parametrize("value", [made.true, Verdict.PROVED, Finding(Verdict.REFUTED, "")])
def test_neither_a_claim_nor_a_verdict_is_true_or_false(value):
    with pytest.raises(TypeError):
        bool(value)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("x + 1", "states nothing"),
        (True, "before it could be checked"),
        ("Integral(x, x) < 1", "give it limits"),
    ],
)
def test_bad_input_is_named(statement, words):
    with pytest.raises(InputError, match=words):
        prove(statement)


def test_one_name_is_one_symbol_in_text_and_in_an_object():
    s = sympy.Symbol("s", positive=True)
    finding = check(equal("sqrt(s^2)", s))
    assert finding.verdict == "proved"
    assert [str(condition) for condition in finding.conditions] == ["s > 0"]
    assert check(chain("Abs(s)", s, "<", "t", assume="t > s")).verdict == "proved"


def test_a_computed_float_is_not_taken_digit_for_digit():
    x = sympy.Symbol("x")
    assert check(equal("2/3*x", 2 / 3 * x)).verdict == "proved"
    assert check(equal("2/3*x", 0.667 * x)).verdict == "refuted"
    with pytest.raises(InputError, match="rounded float"):
        equal("sqrt(2)*x", 2**0.5 * x)


def test_a_finding_kept_in_a_file_is_reported(tmp_path):
    path = tmp_path / "chapter.py"
    path.write_text("from workings.verify import prove\np = prove('5 = 6')\n")
    assert [(f.name, f.verdict) for f in check_targets([path])] == [("p", "refuted")]


def test_a_file_gives_its_claims_with_their_lines(tmp_path):
    path = tmp_path / "chapter.py"
    path.write_text("from workings.verify import claim\n\none = claim('1 < 2')\nmore = [claim('2 < 1')]\n")
    found = [(f.name, f.verdict, f.line) for f in check_targets([path])]
    assert found == [("one", "proved", 3), ("more[0]", "refuted", 4)]
    path.write_text("\n1/0\n")
    with pytest.raises(InputError, match=r"chapter\.py:2: ZeroDivisionError"):
        list(check_targets([path]))


def test_an_error_that_is_said_to_recur_must_fail_there_too():
    def marked(other):
        return claim("2*x = x").erratum("2*x = x + x", "small", recurs=[claim(other, source="page 2")])

    assert check(marked("3*x = x")).ok
    finding = check(marked("x = x + 0"))
    assert not finding.ok
    assert "said to recur in page 2, which is proved" in finding.message
    with pytest.raises(InputError, match="weight is one of"):
        claim("2*x = x").erratum("2*x = x + x", "huge")
