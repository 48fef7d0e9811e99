"""Units of measure: their sizes, and the ways in which siunitx spells them."""

import math
import re

_PREFIXES = {"": 1, "G": 1e9, "M": 1e6, "k": 1e3, "c": 1e-2, "m": 1e-3, "μ": 1e-6, "n": 1e-9, "p": 1e-12}
_SIZES = dict.fromkeys(("m", "s", "A", "K", "mol", "Hz", "N", "Pa", "J", "W", "C", "V", "F", "Ω", "T"), 1.0)
_SIZES |= {"H": 1, "rad": 1, "g": 1e-3, "L": 1e-3, "eV": 1.602176634e-19, "Wh": 3600, "bar": 1e5}
DECIBEL = "dB"
UNITS = {prefix + unit: scale * size for prefix, scale in _PREFIXES.items() for unit, size in _SIZES.items()}
UNITS |= {"sec": 1, "min": 60, "h": 3600, "°": math.pi / 180, "%": 0.01, DECIBEL: 1}

SCALING = re.compile(r"(hundred|thousand|\w+illion|dozen|percent|permille|pp[mb]|deg(ree)?)s?")

_PREFIX_NAMES = {"giga": "G", "mega": "M", "kilo": "k", "centi": "c", "milli": "m", "micro": "μ"}
_PREFIX_NAMES |= {"nano": "n", "pico": "p"}
_NAMES = dict(
    pair.split("=")
    for pair in """metre=m meter=m second=s ampere=A kelvin=K mole=mol hertz=Hz newton=N pascal=Pa joule=J
    watt=W coulomb=C volt=V farad=F ohm=Ω Omega=Ω tesla=T henry=H radian=rad gram=g kilogram=kg litre=L
    liter=L electronvolt=eV minute=min hour=h degree=° percent=% decibel=dB""".split()
)
_POWER_BEFORE, _POWER_AFTER = {"per": -1, "square": 2, "cubic": 3}, {"squared": 2, "cubed": 3}
_WORD = re.compile(r"\^\{?(-?\d)|([^\W\d]+|[/%°])|\w")


def powers_of(spelling: str) -> list[tuple[str, int]] | None:
    r"""The units in `\kilo\metre\per\second` or `km/s`, each with its exponent. None if one is unknown."""
    found: list[tuple[str, int]] = []
    prefix, exponent, sign = "", 1, 1
    for raised, word in _WORD.findall(spelling):
        if found and (raised or word in _POWER_AFTER):
            found[-1] = found[-1][0], found[-1][1] * int(raised or _POWER_AFTER[word])
        elif word == "/":
            sign = -1
        elif word in _POWER_BEFORE:
            exponent *= _POWER_BEFORE[word]
        elif word in _PREFIX_NAMES:
            prefix = _PREFIX_NAMES[word]
        elif (unit := prefix + _NAMES.get(word, re.sub("^u", "μ", word))) in UNITS:
            found.append((unit, sign * exponent))
            prefix, exponent = "", 1
        else:
            return None
    return found
