"""`DriverLine`: a computer driver's line and speeds, as plain data to draw or to store."""

from dataclasses import dataclass

from hairpin.util.arrays import Floats


@dataclass(frozen=True, eq=False)
class DriverLine:
    """Each array has a row for each point. Drivers with the same line and car share one."""

    distance: Floats  # along the track; it rises, and may run past a lap's ends
    offset: Floats  # to the left of the centre line
    speed: Floats  # that a driver of perfect skill expects there, with the road to itself


DriverLines = tuple[tuple[DriverLine, float] | None, ...]
"""For each car, its line and the share of those speeds that its driver aims for, if any."""
