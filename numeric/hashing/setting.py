"""The conditions under which a hypothesis is tested."""

from dataclasses import dataclass
from numbers import Integral

from sympy import Expr, Rational, Symbol

from workings.derivations import InputError
from workings.derivations.hashing import premises as given
from workings.derivations.hashing.premises import BASIS, PAPER

MOST_POINTS = 10**6


@dataclass(frozen=True)
class Setting:
    """`m` model points and `n` image points, in a square image of side `size`. The defaults are the paper's.

    `sigma` is the sensor's noise, `occlusion` the chance that a model point is hidden, `cutoff` a
    disc's radius in units of σe, and `outliers` the share of points whose noise is three times as wide.
    """

    m: int = int(PAPER[given.m])
    n: int = int(PAPER[given.n])
    sigma: float = float(PAPER[given.sigma])
    size: float = float(PAPER[given.R])
    occlusion: float = float(PAPER[given.c])
    cutoff: float = float(PAPER[given.k])
    outliers: float = 0.0

    def __post_init__(self) -> None:
        for name, count in (("m", self.m), ("n", self.n)):
            if not isinstance(count, Integral) or not BASIS < count <= MOST_POINTS:
                raise InputError(
                    f"{name} must be a whole number from 4 to {MOST_POINTS}, not {count}: "
                    "three points make the basis, and only the others give weight"
                )
        for name, length in (("sigma", self.sigma), ("size", self.size)):
            if not 1e-9 <= length <= 1e9:
                raise InputError(f"{name} must be a length from 1e-9 to 1e9, not {length:g}")
        for name, share in (("occlusion", self.occlusion), ("outliers", self.outliers)):
            if not 0 <= share < 1:
                raise InputError(f"{name} is a probability, at least 0 and less than 1, not {share:g}")
        if not 0.1 <= self.cutoff <= 8:
            raise InputError(f"the cut-off must be from 0.1 to 8 times σe, not {self.cutoff:g}")

    @property
    def discs(self) -> int:
        """The model points outside the basis."""
        return self.m - BASIS

    @property
    def others(self) -> int:
        """The image points outside the basis."""
        return self.n - BASIS

    @property
    def values(self) -> dict[Symbol, Expr]:
        """The symbols' values. σe is proportional to σ, so the ends of its prior move with it."""
        numbers = (self.m, self.n, self.sigma, self.size, self.occlusion, self.cutoff, self.outliers)
        symbols = (given.m, given.n, given.sigma, given.R, given.c, given.k, given.epsilon)
        values = {symbol: Rational(repr(float(x))) for symbol, x in zip(symbols, numbers, strict=True)}
        scale = values[given.sigma] / PAPER[given.sigma]
        return values | {end: PAPER[end] * scale for end in (given.s1, given.s2)}
