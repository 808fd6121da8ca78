"""What lies under the line: the surface's friction, and the road's slopes and crests."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.ai.racing_line.corridor import Corridor
from hairpin.ai.racing_line.curve import Curve
from hairpin.base.arrays import Floats
from hairpin.ground.surface import SURFACES
from hairpin.track import sampling

_COLUMNS = 49  # across the road
_ROWS_IN_A_SPAN = 3
_LURE = 4.0  # friction falls by a factor of e^4 for each road's width further into a patch


class Lie(NamedTuple):
    """The lie of the land at each knot of a curve."""

    height: Floats
    along: Floats  # rise per metre forward
    across: Floats  # rise per metre to the left
    dip: Floats  # the road's own upward curvature, in the line's direction; negative on a crest


def lie_of_the_land(curve: Curve) -> Lie:
    """From the height z + bank·offset, whose derivatives are taken over a span to either side."""
    line, distance, offset = curve.track._line, curve.distance, curve.offset
    step = float(np.median(np.diff(distance)))
    around = distance + step * np.array([[-1.0], [0.0], [1.0]])
    banks = sampling.read(line, "bank", around)
    behind, here, ahead = sampling.read(line, "z", around) + banks * offset
    bank, turn = banks[1], sampling.read(line, "curvature", distance)
    stretch = np.maximum(1 - turn * offset, 0.3)  # the inside of a bend is shorter
    grade = (ahead - behind) / (2 * step * stretch)
    forward = sampling.tangents(line, distance) @ [1, 1j]
    heading = curve.tangents / forward
    crest = (behind - 2 * here + ahead) / (step * stretch) ** 2 - bank * turn / stretch
    twist = ((banks[2] - banks[0]) / (2 * step) + grade * turn) / stretch
    uphill = (grade + 1j * bank) / heading
    dip = heading.real * (crest * heading.real + 2 * twist * heading.imag)
    return Lie(here, uphill.real, uphill.imag, dip)


class GripMap:
    """The friction that a car has at each place, as a table that runs along and across the road."""

    def __init__(self, corridor: Corridor, table: Floats) -> None:
        self.corridor, self.table = corridor, table

    @classmethod
    def survey(cls, corridor: Corridor, half_track: float) -> "GripMap":
        """Each entry is the least friction under either side's wheels, there or close by."""
        track, spec = corridor.track, corridor.track.spec
        painted = spec.patches or any(stretch.surface for stretch in spec.stretches)
        if not painted and corridor.clearance >= half_track:  # which saves baking the ground
            surfaces = {**SURFACES, **{surface.name: surface for surface in spec.surfaces}}
            return cls(corridor, np.full((2, _COLUMNS), surfaces[spec.surface].friction))
        rows = math.ceil((corridor.end - corridor.start) / corridor.span * _ROWS_IN_A_SPAN)
        distance = np.linspace(corridor.start, corridor.end, rows + 1)[:, None]
        left, right = _lane(corridor, distance)
        offset = np.linspace(0, 1, _COLUMNS) * (left + right) - right
        wheels = {-half_track, half_track}
        table = np.min([track.friction(distance, offset + side) for side in wheels], axis=0)
        for _ in range(2):  # so that no patch is missed between two knots
            table = _neighbours(table, track.closed).min(axis=0)
        # A sharp edge becomes a ramp, which lies wholly on the better surface.
        for blend in (np.min, np.mean):
            table = blend(_neighbours(table.T, False), axis=0).T
        return cls(corridor, table)

    @property
    def patchy(self) -> bool:
        """Whether there is anywhere a choice of surface."""
        return bool(np.ptp(self.table, axis=1).max() > 0.01)

    def luring(self) -> "GripMap":
        """A map that gets worse towards the middle of each patch, and so shows the way off it."""
        best = self.table >= self.table.max(axis=1, keepdims=True) - 0.01
        column = np.arange(_COLUMNS, dtype=np.float64)
        on_right = np.maximum.accumulate(np.where(best, column, -np.inf), axis=1)
        on_left = np.minimum.accumulate(np.where(best, column, np.inf)[:, ::-1], axis=1)[:, ::-1]
        depth = np.minimum(column - on_right, on_left - column) / _COLUMNS
        return GripMap(self.corridor, self.table * np.exp(-_LURE * depth))

    def __call__(self, distance: Floats, offset: Floats) -> tuple[Floats, Floats]:
        """The friction, and its rise for each metre to the left."""
        corridor, table = self.corridor, self.table
        along = (distance - corridor.start) / (corridor.end - corridor.start)
        along = along % 1.0 if corridor.track.closed else np.clip(along, 0, 1)
        row = np.rint(along * (len(table) - 1)).astype(np.int64)
        left, right = _lane(corridor, distance)
        cell = np.maximum(left + right, 1e-3) / (_COLUMNS - 1)
        across = np.clip((offset + right) / cell, 0, _COLUMNS - 1 - 1e-9)
        column = across.astype(np.int64)
        rise = table[row, column + 1] - table[row, column]
        return table[row, column] + rise * (across - column), rise / cell


def _lane(corridor: Corridor, distance: Floats) -> tuple[Floats, Floats]:
    """How far the line may go to the left of the centre line, and to the right."""
    left, right = corridor.track.widths(distance)
    return left - corridor.clearance, right - corridor.clearance


def _neighbours(table: Floats, closed: bool) -> Floats:
    """Each row with the one before and the one after. A closed table repeats its first row."""
    padded = np.vstack([table[-2 if closed else 0], table, table[1 if closed else -1]])
    return np.stack([padded[:-2], table, padded[2:]])
