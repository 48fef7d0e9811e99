"""The ways in which a request ends without a result."""


class InputError(ValueError):
    """The input is at fault. The message names the cause and the place."""


class Unsolved(Exception):
    """The input is sound, but no result that can be trusted was found. The message says why."""


class Unreadable(Unsolved):
    """A formula has no value that can be computed. The message says why."""


class NoInverse(Unsolved):
    """An equation has no closed solution."""
