"""What prose says of the names that it mentions: "for invertible matrices A and B", "n is not even"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workings.derivations.formulas.latex.tree import Node
from workings.derivations.formulas.sorts import Property
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.source.passages import Placement

PROPERTIES = {
    "positive definite": Property.DEFINITE,
    "positive semidefinite": Property.SEMIDEFINITE,
    "positive semi definite": Property.SEMIDEFINITE,
    "covariance": Property.DEFINITE,
    "skew symmetric": Property.SKEW,
    "antisymmetric": Property.SKEW,
    "symmetric": Property.SYMMETRIC,
    "hermitian": Property.HERMITIAN,
    "orthogonal": Property.ORTHOGONAL,
    "orthonormal": Property.ORTHOGONAL,
    "unitary": Property.ORTHOGONAL,
    "rotation": Property.ROTATION,
    "lower triangular": Property.LOWER,
    "upper triangular": Property.UPPER,
    "diagonal": Property.DIAGONAL,
    "idempotent": Property.IDEMPOTENT,
}
_ADJECTIVES = "|".join(
    [
        *PROPERTIES,
        "square|invertible|complex|real|even|odd|positive|negative|nonnegative|standard normal|uniform",
    ]
)
_NOUNS = "matrix|matrices|vectors?|operators?|integers?|numbers?|variables?|scalars?"
_QUALITY = re.compile(rf"\b((?:not|non|necessarily) (?:an? )?)?({_ADJECTIVES}|{_NOUNS}|opposite signs)\b")
_KEYWORDS = frozenset(re.split("[| ]", f"{_ADJECTIVES}|{_NOUNS}|signs|uniformly".replace("s?", "s")))
_KEYWORDS |= {word.removesuffix("s") for word in _KEYWORDS}
_BEFORE = re.compile(rf"((\w+ ){{0,3}}({_NOUNS})|\b(for|any|all|every) ({_ADJECTIVES}))$")
_ENDS = "of|with|for|in|on|over|whose|which|that|if|then|so|and (let|that|#)|where|defined|given|such"
_AFTER = re.compile(
    rf"(?:is|are|be|denotes?|have|has) ([\w#]+(?: [\w#]+){{0,6}}?)(?= [^\w#]|$| ({_ENDS})(?!\w))"
)
_SINGULAR = {"matrices": "matrix", "uniformly": "uniform"}
_TABLES = re.compile("notation|nomenclature|symbols", re.IGNORECASE)


class Description(NamedTuple):
    """The words that describe some names. A quality that is denied is left out."""

    names: list[Node]
    qualities: frozenset[str]
    at: Assertion
    formula: Assertion | None = None  # in the phrase, as a size or a range is
    everywhere: bool = False  # it stands in a table of notation


def descriptions(by_place: Sequence[list[Assertion]]) -> Iterator[Description]:
    """The descriptions in a document, given the chains of each of its passages."""
    names: list[Node] = []
    before: tuple[str, ...] = ()
    for place, chains in enumerate(by_place):
        if not (listed := _names(chains)):
            names = []
            continue
        passage = chains[0].passage
        before = before if names else passage.before[-6:]
        names = [*names, *listed]
        following = by_place[place + 1] if place + 1 < len(by_place) else []
        if passage.after in (("and",), (",",), (",", "and")) and _names(following):
            continue
        inner = following[0] if following and len(passage.after) <= 6 else None
        after = (*passage.after[:10], *(("#", *inner.passage.after[:8]) if inner else ()))
        tabled = bool(_TABLES.search(passage.chapter + passage.section)) and len(before) < 40
        if qualities := _qualities(_spelled(before), _spelled(after), tabled):
            yield Description(names, qualities, chains[0], inner, tabled)
        names = []


def _names(chains: list[Assertion]) -> list[Node]:
    """The names of an inline formula that holds nothing else."""
    trees = [chain.sides[0].tree for chain in chains if not chain.relations]
    names = [tree for tree in trees if tree is not None and tree.kind == "sym"]
    return (
        names if chains and len(names) == len(chains) and chains[0].passage.kind is Placement.INLINE else []
    )


def _spelled(words: tuple[str, ...]) -> str:
    words = tuple(word.lower() for word in words if word != "-")
    return " ".join(_SINGULAR.get(word, word) for word in words) if not _KEYWORDS.isdisjoint(words) else ""


def _qualities(before: str, after: str, tabled: bool) -> frozenset[str]:
    phrases = [found[0]] if (found := _BEFORE.search(before)) else []
    if (found := _AFTER.match("is " * tabled + after)) and re.search(
        rf"\b({_ADJECTIVES}|{_NOUNS}|distributed|signs)$", found[1].strip()
    ):
        phrases.append(found[1])
    said = (quality for phrase in phrases for denied, quality in _QUALITY.findall(phrase) if not denied)
    return frozenset(word if " " in word else word.removesuffix("s") for word in said)
