"""Boxes as Unicode text."""

from workings.derivations.printing.boxes import (
    Binding,
    Box,
    Cases,
    Fence,
    Fraction,
    Radical,
    Row,
    Script,
    Word,
    binding_of,
    bracketed,
)
from workings.derivations.printing.lettering import SUBSCRIPTS, SUPERSCRIPTS


def _script(box: Box | None, mark: str, small: dict[str, str]) -> str:
    if box is None:
        return ""
    text = plain(box)
    if all(character in small for character in text):
        return text.translate(str.maketrans(small))
    is_name = isinstance(box, Word) or (isinstance(box, Script) and box.above is None)
    is_bracketed = isinstance(box, Fence) and box.left.text == "("
    return mark + (text if is_name or is_bracketed else f"({text})")


def _scripts(box: Script) -> str:
    is_large = isinstance(box.base, Word) and box.base.kind == "large"
    below = _script(box.below, "_", {} if is_large else SUBSCRIPTS)
    if isinstance(box.above, Word) and box.above.text in "ᵀᴴ*":
        return below + box.above.text
    return below + _script(box.above, "^", {} if is_large else SUPERSCRIPTS)


def plain(box: Box) -> str:
    """The box on one line."""
    match box:
        case Word():
            return box.text
        case Row():
            return "".join(map(plain, box.items))
        case Fraction(rule=False):
            return f"C({plain(box.top)}, {plain(box.bottom)})"
        case Fraction():
            top, bottom = bracketed(box.top, Binding.PRODUCT), bracketed(box.bottom, Binding.POWER)
            return f"({plain(top)}/{plain(bottom)})"
        case Script():
            return plain(box.base) + _scripts(box)
        case Radical():
            is_bare = binding_of(box.body) == Binding.ATOM and not isinstance(box.body, Row)
            return "√" + plain(box.body if is_bare else Fence(box.body))
        case Fence():
            return box.left.text + plain(box.body) + box.right.text
        case Cases():
            rows = [
                plain(value) + ("" if when is None else f" if {plain(when)};") for value, when in box.rows
            ]
            return "{" + " ".join(rows).replace(" if otherwise;", " otherwise").rstrip(";") + "}"
