"""The table of reasons for an alarm, and for silence."""

from importlib import import_module

# Each of these enters its rules, which are asked in that order.
for _part in ("inspections", "bars", "charges", "context", "notation", "unwritten"):
    import_module(f"{__name__}.{_part}")
