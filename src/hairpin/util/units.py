"""Speed, distance and time, and the units in which people read them.

Everything inside hairpin is in SI units. Convert only to show a figure, or to read one in.
"""

import math

from hairpin.util import checks

STANDARD_GRAVITY = 9.81  # m/s² in one g
KMH = 1000 / 3600  # m/s in one kilometre an hour
MILE = 1609.344  # m
MPH = MILE / 3600  # m/s in one mile an hour


def to_kmh(speed: float) -> float:
    """Convert metres a second to kilometres an hour.

    >>> to_kmh(25)
    90.0
    """
    return checks.number("speed", speed) / KMH


def to_mph(speed: float) -> float:
    """Convert metres a second to miles an hour.

    >>> round(to_mph(25), 1)
    55.9
    """
    return checks.number("speed", speed) / MPH


def average_speed(distance: float, seconds: float) -> float:
    """Distance over time, in m/s. It is never negative, and is 0 when no time has passed.

    >>> average_speed(100, 4), average_speed(100, 0), average_speed(100, -4)
    (25.0, 0.0, 0.0)
    """
    distance, seconds = checks.number("distance", distance), checks.number("seconds", seconds)
    speed = abs(distance) / seconds if seconds > 0 else 0.0
    return speed if math.isfinite(speed) else 0.0  # the time was too short to divide by


def distance_covered(speed: float, seconds: float) -> float:
    """Speed times time, in metres. It is never negative, and is 0 when no time has passed.

    >>> distance_covered(25, 4), distance_covered(25, -4)
    (100.0, 0.0)
    """
    speed, seconds = checks.number("speed", speed), checks.number("seconds", seconds)
    return checks.number("speed × seconds", abs(speed) * max(0.0, seconds))


def format_time(seconds: float | None, *, signed: bool = False) -> str:
    """Show a time to the millisecond. `None`, a time not yet set, shows as dashes.

    >>> format_time(83.456), format_time(9.5), format_time(3723), format_time(None)
    ('1:23.456', '0:09.500', '1:02:03.000', '-:--.---')

    With `signed` it is shown as a gap, which has minutes only if it needs them.

    >>> format_time(0.25, signed=True), format_time(-61, signed=True)
    ('+0.250', '-1:01.000')
    """
    if seconds is None:
        return "-:--.---"
    # Round first, or 59.9996 s would show as 0:60.000.
    total = round(checks.number("seconds", seconds, -1e12, 1e12) * 1000)
    sign = "-" if total < 0 else "+" if signed else ""
    minutes, milliseconds = divmod(abs(total), 60_000)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{sign}{hours}:{minutes:02}:{milliseconds / 1000:06.3f}"
    if minutes or not signed:
        return f"{sign}{minutes}:{milliseconds / 1000:06.3f}"
    return f"{sign}{milliseconds / 1000:.3f}"
