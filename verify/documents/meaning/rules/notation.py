"""Excuses: the step is not asserted of real numbers."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.notation import (
    ARROW,
    COVARIANCES,
    HAT,
    ORDERS,
    TRIGONOMETRIC,
    VARIANCES,
)
from workings.derivations.formulas.latex.tree import (
    EULER,
    ONE,
    ZERO,
    Node,
    add,
    base_of,
    has_unknown_notation,
    mul,
    neg,
    nodes_of,
    power,
)
from workings.derivations.formulas.latex.units import DECIBEL
from workings.verify.documents.meaning.doubts import follows_a_random_path
from workings.verify.documents.meaning.failures import Failure
from workings.verify.documents.meaning.guessed_shapes import is_capital, is_marked, letter_of
from workings.verify.documents.meaning.rules.table import (
    Role,
    is_unaware,
    rule,
)
from workings.verify.documents.meaning.sorted_attempts import SortedAttempt
from workings.verify.documents.meaning.usual_values import commutators

_ANALYTIC = frozenset({*TRIGONOMETRIC, "exp", "e", "sqrt", "int", "div"})  # beside which π is the number
FEW_WORDS = 3
_FORMULAS = frozenset({"(", "@cos", "@sin", "@ln", "@log"})
_TIMES = frozenset("tTsτ")
_GREEK_INDICES = frozenset("αβγδκλμνρσ")


@rule(Role.EXCUSE, r"Modulo two, \[ (a + b)^2 = a^2 + b^2 \]")
def other_arithmetic(f: Failure) -> bool:
    """The text speaks of another arithmetic than that of the reals."""
    if any(piece.text == "*" for piece in f.statement.own_pieces) and f.said_nearby(r"convol\w+"):
        return True
    if "≺" in f.statement.relations and f.left.kind == "num":  # a shift of bits
        return True
    if "matrix" in f.meaning.kinds and f.said_nearby("intervals?"):
        return True
    if f.said_nearby("gf|(finite|galois|binary) fields?") and not any(f.attempt.atoms):
        return True
    return f.said(r"modulo|anticommut\w+|boolean (algebra|arithmetic|ring)|grassmann|floating point")


@rule(Role.EXCUSE, r"Then \[ 1 = 0, \] which is absurd.")
def disowned(f: Failure) -> bool:
    """The text says that it is false, or a convention."""
    return f.said(
        r"\$( which| this| that)?( is)?( an?| clearly)? "
        r"(absurd|wrong|false|incorrect|impossible|contradict\w+)"
        r"|((mistake|wrong|incorrect|fallacy)( is)? (to|that)|wrongly|incorrectly|erroneously|mistakenly"
        r"|the (contradiction|absurdity)|convention)( \w+){0,6} \$"
    )


@rule(Role.EXCUSE, r"\[ c = 2 O(n) + n - O(n) = n + 3 O(n) \]")
def order_symbol(f: Failure) -> bool:
    """It has an O-term, which stands for another function each time."""
    orders = (*ORDERS, *"ΘΩω" * ("ln" in f.meaning.kinds))  # without a logarithm, those are other functions
    return not isinstance(f.attempt, SortedAttempt) and any(base_of(it) in orders for it in f.meaning.heads)


@rule(
    Role.EXCUSE,
    r"\[ \vec w = \vec v + 2 \vec r \]"
    r" \[ L = \vec r \times \vec w = \vec r \times \vec v + \vec r \times \vec r \]",
)
def product_of_vectors(f: Failure) -> bool:
    """It multiplies vectors, in a way that numbers do not show."""
    products = f.meaning.of_kind("mul") if "transpose" not in f.meaning.kinds else []
    vectors = {
        node for node in f.meaning.symbols if is_marked(node) and (not is_capital(node) or ARROW in node.text)
    }
    crossed = any(piece.crossed for piece in f.statement.own_pieces) and f.meaning.matrices
    vectors -= {node for node in vectors if len(node.args) > 2}  # an entry
    factors = ([part for part in node.args if "apply" not in part.kinds] for node in products)
    several = any(sum(not vectors.isdisjoint(nodes_of(part)) for part in parts) > 1 for parts in factors)
    return (crossed or several) and not isinstance(f.attempt, SortedAttempt)


@rule(Role.EXCUSE, r"\[ H = x^2 + p^2 - i(xp - px) = x^2 + p^2 + 1 \]")
def operators(f: Failure) -> bool:
    """Its letters may not commute: they are called operators, or it keeps AB and BA apart."""
    if commutators(f.attempt.written):
        return not f.attempt.all_declared
    if isinstance(f.attempt, SortedAttempt):
        return False
    hatted = [
        [node for node in nodes_of(side) if node.kind == "sym" and HAT in node.text]
        for side in (f.left, f.right)
    ]
    called = any("operator" in f.knowledge.glossary.qualities(name, f.statement) for name in f.meaning.free)
    if (
        called
        or (hatted[0] and "conjugate" in f.meaning.kinds)
        or f.said_nearby("grassmann|anti ?commut\\w+")
    ):
        return True
    if hatted[0] != hatted[1] and set(hatted[0]) == set(hatted[1]) and any(map(is_capital, hatted[0])):
        return not f.meaning.matrices
    if f.guesswork and f.meaning.symbols and all(map(is_capital, f.meaning.symbols)):
        return True
    if hatted[0] and f.said_nearby("operators?|commutators?"):
        return True
    return any(_keeps_order(side, f.meaning.matrices) for side in (f.left, f.right))


def _keeps_order(side: Node, matrices: bool) -> bool:
    """Whether a side has AB - BA, AB beside BA, or F⁻¹ k F, which nobody writes of numbers."""
    differences = (node.args for node in nodes_of(side) if node.kind == "add" and len(node.args) == 2)
    if any(a.kind == "mul" and b == neg(mul(*a.args[::-1])) != neg(a) for a, b in differences):
        return True
    products = [node.args for node in nodes_of(side) if node.kind == "mul"]
    if not matrices and any(power(a, neg(ONE)) in parts for parts in products for a in parts):
        return True
    orders: dict[frozenset[Node], set[tuple[Node, ...]]] = defaultdict(set)
    for parts in products:
        factors = tuple(part for part in parts if part.free)
        if all(part.kind == "sym" and (part.text.isupper() or len(part.text) > 1) for part in factors):
            orders[frozenset(factors)].add(factors)
    return "transpose" not in side.kinds and any(len(found) > 1 for found in orders.values())


@rule(Role.EXCUSE, r"\[ n = c h \] Its variance is \[ \delta^2 n + v = c^2 \delta^2 h + v \]")
def operator_as_a_letter(f: Failure) -> bool:
    """A d, a δ, a Δ or a Var that stands alone may act on what follows it."""
    pairs = (pair for node in f.meaning.of_kind("mul") for pair in pairwise(node.args))
    operands = (b for a, b in pairs if is_mark(a))
    if any(it.kind in ("apply", "div") or (it.kind == "pow" and is_capital(it.args[0])) for it in operands):
        return True
    texts = [piece.text for piece in f.statement.own_pieces]
    if "int" in f.meaning.kinds and any(a in ("d", "@d") and b in _FORMULAS for a, b in pairwise(texts)):
        return True  # in ∫ d(cos θ), the limits may be those of cos θ
    products = (node.args[:-1] for tree in (f.left, f.right) for node in nodes_of(tree) if node.kind == "mul")
    ahead = {(part.args[0] if part.kind == "pow" else part).text for parts in products for part in parts}
    return not ahead.isdisjoint((*VARIANCES, *COVARIANCES, *"δΔ" * bool(f.borrowed)))


@rule(Role.EXCUSE, r"\[ V = E[(\int_0^t a \, dW)^2] = E[\int_0^t a^2 \, ds] \]")
def stochastic_calculus(f: Failure) -> bool:
    """It integrates against a path, or takes a differential along one, which may be a random one."""
    for _, path, *ends in (node.args for node in f.meaning.of_kind("int")):
        letters = {base_of(it).rstrip("'") for end in ends for it in nodes_of(end) if it.kind == "sym"}
        if is_capital(path) and letters & _TIMES and base_of(path).rstrip("'") not in letters:
            return True
    return follows_a_random_path(f.attempt)


@rule(Role.EXCUSE, r"\[ f(x) = x^2 + 3ax \] and the cost of our own scheme is \[ f'(x) = 2x^2 + 3a \]")
def prime_as_a_mark(f: Failure) -> bool:
    """No word says that its prime is a derivative, so it may mark another function."""
    head = letter_of(f.left)
    if not (f.differentiates and "'" in head.text and f.first):
        return False
    named = f.said(r"derivatives?|differentiat\w+|slopes?|gradient|rate|marginal|velocity|chain rule")
    return not (named or f.follows or len(f.statement.passage.sentence) <= FEW_WORDS)


@rule(Role.EXCUSE, r"\[ y = 2 \sup_t (a + t) + b = b + \sup_t (t + a) + \sup_t (a - t) \]")
def unknown_notation(f: Failure) -> bool:
    """It has notation that was not understood, and that may obey laws of its own."""
    left, right = (set(filter(_is_unknown_notation, nodes_of(tree))) for tree in f.attempt.trees)
    if left != right or not left:
        return left != right
    return not f.mended_by(lambda mend: is_unaware(mend) and not mend.only_reorders)


def _is_unknown_notation(node: Node) -> bool:
    if node.kind == "apply" and node.args[0].text.startswith(("⟨⟩", "‖‖")):  # bilinear, or homogeneous
        return True
    return node.kind in ("sym", "apply") and has_unknown_notation(node.args[0] if node.args else node)


@rule(Role.EXCUSE, r"\[ y = g(a_k) d_k s_k = g(a_{k+1}) d_k s_k = g(a_k) (d_k s_k) \]")
def composition(f: Failure) -> bool:
    """It has only products, so its letters may be maps or group elements, with relations of their own."""
    if "mul" not in f.meaning.kinds or f.meaning.matrices or f.attempt.all_declared:
        return False
    plain_slip = f.mend and f.mend.is_of_the_pen and not any(fact.solved for fact in f.borrowed)
    return _is_a_word(f.left) and _is_a_word(f.right) and not plain_slip


def _is_a_word(node: Node) -> bool:
    parts = node.args[:1] if node.kind == "pow" else node.args
    return node.kind == "sym" or (node.kind in ("mul", "apply", "pow") and all(map(_is_a_word, parts)))


@rule(Role.EXCUSE, r"\[ W = a_\mu a^\mu + 2 b_\mu a^\mu + b_\mu b^\mu = (a_\mu + b_\mu)(a^\mu + b^\mu) \]")
def tensor_indices(f: Failure) -> bool:
    """Its superscripts look like a tensor's: μν, a 0 or a 1, or an index that is now below and now above."""
    nodes = (node for tree in (*f.attempt.written, *f.attempt.trees) for node in nodes_of(tree))
    above = [node.args[1] for node in nodes if node.kind == "pow" and node.args[0].kind == "sym"]
    greek = (it.kind == "mul" and {part.text for part in it.args} <= _GREEK_INDICES for it in above)
    if ZERO in above or (ONE in above and f.borrowed) or any(greek):
        return not f.attempt.all_declared
    lowered = {(base_of(node), item) for node in f.meaning.of_kind("sym") for item in node.args[1:]}
    powers = (node.args for node in f.meaning.of_kind("pow") if node.args[0].kind == "sym")
    raised = ((base, item) for base, exponent in powers for item in exponent.walk() if item.kind == "sym")
    return any((base_of(base), item) in lowered and item not in base.args for base, item in raised)


@rule(Role.EXCUSE, r"\[ r = (u_1 - u_2)^{n+1} - (u_1 - u_2)^n = u_1^{n+1} - u_2^{n+1} - u_1^n + u_2^n \]")
def time_levels(f: Failure) -> bool:
    """A letter with a subscript has both n and n + 1 above it, as the values of a scheme do."""
    powers = {
        node.args for node in f.meaning.of_kind("pow") if node.args[0].kind == "sym" and node.args[0].args
    }
    return any((base, add(n, ONE)) in powers for base, n in powers if n.kind == "sym") and f.guesswork


@rule(Role.EXCUSE, r"\[ P = 2 |s|^2 + a = a + 2 s^* s \]")
def star_as_conjugate(f: Failure) -> bool:
    """It takes the modulus or a part of a letter that it also stars, so the star may be a conjugate."""
    starred = {(base_of(it).removesuffix("^*"), it.args[1:]) for it in f.meaning.symbols if "^*" in it.text}
    complex_letters = (
        node.args[0] for node in f.meaning.of_kind("abs", "re", "im") if node.args[0].kind == "sym"
    )
    return any((base_of(it), it.args[1:]) in starred for it in complex_letters) and not f.attempt.all_declared


@rule(Role.EXCUSE, r"\[ r = \frac{2}{0.002} = 30\,\mathrm{dB} \]")
def change_of_scale(f: Failure) -> bool:
    """It goes over to decibels, to degrees or to hertz, which is no plain change of unit."""
    left, right = ({node.text for node in nodes_of(s) if node.kind == "unit"} for s in (f.left, f.right))
    if DECIBEL in left ^ right and "ln" not in f.meaning.kinds:
        return True
    if "rad" in left ^ right and any(unit.endswith("Hz") for unit in left ^ right):
        return True
    return bool(left and right and "°" in left ^ right) or ("°" in right and len(right) > 1)


@rule(Role.EXCUSE, r"\[ \theta = \tan^{-1} \frac{-3}{-4} = 216.9^\circ \]")
def other_quadrant(f: Failure) -> bool:
    """An arctangent is off by half a turn."""
    result = f.attempt.result
    return "atan" in f.meaning.kinds and bool(np.all(abs(abs(result.left - result.right) / np.pi - 1) < 0.01))


@rule(Role.EXCUSE, r"\[ W = 5e = 8.0 \times 10^{-19} \]")
def constant_as_a_letter(f: Failure) -> bool:
    """Its e or π may be a letter like any other: a charge, a permutation or a policy."""
    if f.attempt.all_declared:
        return False
    powers = (node.args for node in f.meaning.of_kind("pow"))
    never_raised = "e" in f.meaning.kinds and all(a != EULER or b.text == "2" for a, b in powers)
    reused = "pi" in f.meaning.kinds and f.knowledge.reuses_pi and f.meaning.kinds.isdisjoint(_ANALYTIC)
    return reused or (never_raised and not f.mend)
