"""`Frames`: channels sampled at a series of times, and what lies between two samples."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.cars.readings import Pose
from hairpin.core.math.rotations import heading_of, norm, normalised
from hairpin.core.readings import READINGS
from hairpin.record.channels import CHANNELS, is_of_wheels
from hairpin.util.arrays import Bools, Floats, Ints

_TELEPORT = 1.0  # m: a body that ends up this far from where its velocity led was put there


class Frames(NamedTuple):
    """Each array has a row for each time. A row has an item for each car, or for each wheel.

    The wheels of all the cars lie end to end.
    """

    times: Floats
    values: dict[str, Floats]

    def rows(self, chosen: slice | Bools | Ints) -> "Frames":
        values = {name: array[chosen] for name, array in self.values.items()}
        return Frames(self.times[chosen], values)


def join(pieces: Sequence[Frames]) -> Frames:
    values = {name: np.concatenate([p.values[name] for p in pieces]) for name in pieces[0].values}
    return Frames(np.concatenate([piece.times for piece in pieces]), values)


def blank_absent(values: dict[str, Floats], wheel_counts: Sequence[int]) -> None:
    """Where a car was not `present`, turn its readings into NaN. Its timing still holds."""
    absent = values["present"] == 0
    if absent.any():
        absent_wheels = np.repeat(absent, wheel_counts, axis=1)
        for name in values.keys() & READINGS.keys():
            values[name][absent_wheels if is_of_wheels(name) else absent] = np.nan


def interpolate(frames: Frames, time: float) -> dict[str, Floats]:
    """Every channel at one time. Before the first sample and after the last, that sample holds."""
    first = max(int(np.searchsorted(frames.times, time, "right")) - 1, 0)
    second = min(first + 1, len(frames.times) - 1)
    before = {name: array[first] for name, array in frames.values.items()}
    after = {name: array[second] for name, array in frames.values.items()}
    span = float(frames.times[second] - frames.times[first])
    share = max(float(time - frames.times[first]), 0.0) / span if span else 0.0

    values = {
        name: start + (after[name] - start) * share if CHANNELS[name].smooth else start.copy()
        for name, start in before.items()
    }
    values["position"] = _hermite(before, after, span, share)
    values["orientation"] = nlerp(before["orientation"], after["orientation"], share)

    # A rescued car must not be seen flying to its new place.
    drift = (before["velocity"] + after["velocity"]) * (span / 2)
    teleported = ~(norm(after["position"] - before["position"] - drift) < _TELEPORT + norm(drift))
    for name in ("position", "orientation", "velocity"):
        values[name][teleported] = before[name][teleported]
    return values


def pose_of(position: Floats, orientation: Floats) -> Pose[Any]:
    heading = heading_of(orientation)
    return Pose(position, orientation, heading if heading.ndim else float(heading))


def _hermite(
    before: dict[str, Floats], after: dict[str, Floats], span: float, share: float
) -> Floats:
    """The cubic that meets both positions with both velocities, so that motion has no kinks."""
    chord = after["position"] - before["position"]
    leaving, arriving = before["velocity"] * span - chord, after["velocity"] * span - chord
    bulge = share * (1 - share) * (leaving * (1 - share) - arriving * share)
    return before["position"] + chord * share + bulge


def nlerp(start: Floats, end: Floats, share: float) -> Floats:
    """q and -q are the same orientation, so go to whichever is nearer."""
    nearer = np.where((start * end).sum(axis=-1, keepdims=True) < 0, -end, end)
    return normalised(start + (nearer - start) * share)
