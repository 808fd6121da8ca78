"""`RacingLine`: a solved line, and the speeds along it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.envelope import Envelope, PointMass
from hairpin.content.racing_line.export import as_csv, as_html, line_output
from hairpin.content.racing_line.path import Path, path_along
from hairpin.content.racing_line.plot import plot_line
from hairpin.content.racing_line.profile import CREEP, Profile, speed_profile
from hairpin.content.racing_line.solve import SolvedLine
from hairpin.core.math import portable
from hairpin.core.route.sampling import runs
from hairpin.util.arrays import Floats
from hairpin.util.files.outputs import check_outputs, save_file
from hairpin.util.files.read_write import PathLike, as_path

_LONGEST_STEP = 1.0  # m: speeds are worked out this closely, however far apart the points are
_FEWEST_STEPS = 400
_BRAKES_ON = 1.0  # m/s² more than coasting would give
_WORTH_BRAKING = 0.04  # of the speed: to lose less is only a lift


class BrakingPoint(NamedTuple):
    """Where the brakes go on for a corner."""

    position: Floats
    """Its x, y and z."""
    distance: float
    """Metres along the line."""
    track_distance: float
    """Metres along the track's centre line."""
    speed: float
    """In m/s."""
    corner_speed: float
    """The slowest speed in the corner that follows, in m/s."""


@dataclass(frozen=True, eq=False, repr=False)
class RacingLine:
    """A way round a track, and how fast a car could follow it. Make one with `racing_line`.

    Each array has a row for each of some evenly spaced points, from the start line on. A closed
    line doesn't repeat its first point. As an array, it is its `points`.
    """

    track: Level
    """What it goes round."""
    spec: CarSpec | PointMass
    """The car that it was found for."""
    method: str
    """What it has least of: "time" or "curvature"."""
    clearance: float
    """The least distance in metres from the line to either edge."""
    length: float
    """In metres on the map, as a track's is."""
    lap_time: float
    """Seconds for a flying lap, or for a stage from rest."""
    points: Floats
    """Rows of x, y and z."""
    distance: Floats
    """Metres along the line."""
    curvature: Floats
    """In 1/m, and positive in a left turn."""
    speed: Floats
    """In m/s."""
    acceleration: Floats
    """Along the line, in m/s²."""
    time: Floats
    """Seconds since the start line."""
    track_distance: Floats
    """Metres along the track's centre line."""
    offset: Floats
    """Metres to the left of the centre line."""
    braking_points: tuple[BrakingPoint, ...]
    """Where the brakes go on, for each corner that needs them."""
    warnings: tuple[str, ...]
    """What makes the lap time doubtful, in a sentence each."""

    def save(self, path: PathLike) -> None:
        """Write a table (`.csv`), or a map coloured by speed (`.svg` or `.html`)."""
        output, suffix = line_output(path), as_path(path).suffix.lower()
        check_outputs({"saving": output}, [self.track.source])
        if suffix == ".csv":
            x, y, z = self.points.T
            motion = self.distance, self.curvature, self.speed, self.acceleration, self.time
            text = as_csv(np.column_stack([x, y, *motion, z, self.track_distance, self.offset]))
        else:
            car = self.spec.name if isinstance(self.spec, CarSpec) else "a point mass"
            facts = (
                f"Least {self.method} for {car}: {self.lap_time:.2f} s over {self.length:,.0f} m"
            )
            marks = [(one.position, one.distance, one.speed) for one in self.braking_points]
            svg = plot_line(
                self.track, self.points, self.length, self.distance, self.speed, marks, facts
            )
            text = svg if suffix == ".svg" else as_html(self.track.name, svg)
        save_file(*output, text)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.array(self.points, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return (
            f"<RacingLine on {self.track.name!r}: {self.length:.0f} m in {self.lap_time:.2f} s, "
            f"{len(self.points)} points>"
        )


def time_line(
    track: Level, spec: CarSpec | PointMass, envelope: Envelope, line: SolvedLine, method: str
) -> RacingLine:
    """Work out the speeds along a line."""
    parts = math.ceil(line.spacing / min(_LONGEST_STEP, line.length / _FEWEST_STEPS))
    distance, offset, curvature = _subdivide(track, line, parts)
    step = line.spacing / parts
    path = path_along(track, envelope, distance, offset, curvature, step)
    profile = speed_profile(path, envelope)
    speed = profile.speed
    braking_points = tuple(
        BrakingPoint(
            track.point(distance[row], offset[row]),
            row * step,
            float(distance[row]),
            float(speed[row]),
            corner_speed,
        )
        for row, corner_speed in _braking_rows(path, profile, envelope)
    )
    stuck = distance[1:][speed[1:] <= CREEP]
    return RacingLine(
        track=track,
        spec=spec,
        method=method,
        clearance=line.clearance,
        length=line.length,
        lap_time=profile.lap_time,
        points=line.points.copy(),
        distance=line.spacing * np.arange(len(line.points), dtype=np.float64),
        curvature=line.curvature.copy(),
        speed=speed[::parts],
        acceleration=profile.acceleration[::parts],
        time=profile.time[::parts],
        track_distance=line.distance.copy(),
        offset=line.offset.copy(),
        braking_points=braking_points,
        warnings=tuple(
            f"the car lacks the grip or the power to keep going at {where:.0f} m from the start: "
            f"the lap time has it creep on at {CREEP:g} m/s"
            for where in stuck[stuck > 1.0][:1]
        ),
    )


def _subdivide(track: Level, line: SolvedLine, parts: int) -> tuple[Floats, Floats, Floats]:
    """The track distance, offset and curvature at `parts` places from each point to the next."""
    columns = np.array([line.distance, line.offset, line.curvature])
    if track.closed:
        columns = np.column_stack([columns, columns[:, 0] + (track.length, 0, 0)])
    rows = np.arange(columns.shape[1])
    places = np.arange(rows[-1] * parts + (not track.closed)) / parts
    distance, offset, curvature = (portable.interp(places, rows, column) for column in columns)
    return distance, offset, curvature


def _braking_rows(path: Path, profile: Profile, envelope: Envelope) -> list[tuple[int, float]]:
    """For each corner that needs them, the row at which the brakes go on, and its least speed."""
    speed, found = profile.speed, []
    at_ceiling = speed >= profile.ceiling  # and so not merely slowed by a hill
    braking = at_ceiling & (profile.acceleration < -envelope.resistance(speed) - _BRAKES_ON)
    for slowing in runs(profile.acceleration < 0, path.closed):
        pressed, least = slowing[braking[slowing]], float(speed[slowing].min())
        if len(pressed) and least < (1 - _WORTH_BRAKING) * speed[pressed[0]]:
            found.append((int(pressed[0]), least))
    return sorted(found)
