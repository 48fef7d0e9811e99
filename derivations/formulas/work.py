"""Work is counted and not timed, so that no verdict depends on the machine or on its load.

A unit is about a microsecond on a laptop. Whoever does something costly says so with `spend`.
"""

_UNITS_A_SECOND = 1_000_000
_spent = 0


def spend(units: float) -> None:
    """Count some work. It must not be work that a cache could spare a later claim."""
    global _spent
    _spent += int(units)


class Allowance:
    """The work that may be done from now on, given as the seconds that it takes a laptop."""

    def __init__(self, seconds: float) -> None:
        self._end = _spent + int(min(seconds, 1e9) * _UNITS_A_SECOND)

    @property
    def is_spent(self) -> bool:
        """Whether it is used up."""
        return _spent > self._end
