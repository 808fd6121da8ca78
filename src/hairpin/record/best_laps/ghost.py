"""`BestLap`, and its `Ghost`: the car's path over that lap."""

import json
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from hairpin.api.cars.readings import Pose
from hairpin.record.channels import MOTION
from hairpin.record.frames import Frames, interpolate, pose_of
from hairpin.record.replay.packing import Packer, Unpacker
from hairpin.util import checks

GHOST_CHANNELS = "present", *MOTION, "progress"


class Ghost:
    """Its times count from the start of its lap, and its distances from the start line."""

    def __init__(self, frames: Frames, lap_time: float) -> None:
        self._frames, self._lap_time = frames, lap_time
        self._furthest = np.maximum.accumulate(frames.values["progress"][:, 0])

    def pose(self, time: float) -> Pose[float]:
        """Where to draw it. Before its lap it waits at the start, and afterwards at the finish."""
        values = interpolate(self._frames, min(max(checks.number("time", time), 0), self._lap_time))
        return pose_of(values["position"][0], values["orientation"][0])

    def time_at(self, distance: float) -> float:
        """When it got this far round. A car's own lap time less this is its delta."""
        time = np.interp(checks.number("distance", distance), self._furthest, self._frames.times)
        return min(max(float(time), 0.0), self._lap_time)

    def to_bytes(self) -> bytes:
        """A line of JSON that lists the channels, and then the frames, packed as in a replay."""
        packer = Packer(self._frames)
        return json.dumps(packer.as_data()).encode() + b"\n" + packer.pack(self._frames)

    @classmethod
    def from_bytes(cls, data: bytes, lap_time: float) -> "Ghost":
        """Bad data raises ValueError."""
        try:
            channels, _, packed = data.partition(b"\n")
            frames = Unpacker(json.loads(channels), 1, 0, GHOST_CHANNELS).unpack(packed)
        except (TypeError, AttributeError, LookupError, RecursionError) as error:
            raise ValueError(str(error)) from None
        if not frames.values["present"].all():
            raise ValueError("its car is missing from a frame")
        return cls(frames, lap_time)

    def __repr__(self) -> str:
        return f"<Ghost of a lap of {self._lap_time:.3f} s>"


@dataclass(frozen=True)
class BestLap:
    """One driver's best lap of a track in a car."""

    name: str
    """The driver's."""
    lap_time: float
    """In seconds."""
    date: datetime
    """When it was driven, in UTC."""
    ghost: Ghost = field(compare=False, repr=False)
    """The car's path over the lap."""
