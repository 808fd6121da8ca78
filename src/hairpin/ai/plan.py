"""How fast a car can follow a line: the fastest at each point, and then the braking for each."""

import math

import numpy as np

from hairpin.ai.limits import Limits, tightest_turn
from hairpin.ai.line import Line, neighbours, road_ends, smooth
from hairpin.ai.state import GRIP_USED, WAYPOINT
from hairpin.base.arrays import Floats, Records
from hairpin.car.spec import CarSpec
from hairpin.track.sampling import read
from hairpin.track.track import Track

_FASTEST = 200.0  # m/s
_SLOWEST = 2.0  # m/s: even a corner that seems impossible is worth a try
_WIDEST_LANE = 4.5  # m from the line: enough to get round anything
_EDGE_MARGIN = 0.9  # m between the car's side and the edge, in the outermost lanes
_BRAKING_USED = 0.8
_LOCK_USED = 0.9
_LIGHTEST = 0.35  # of its weight: the least that a crest may leave on the wheels


def make_plan(track: Track, line: Line, spec: CarSpec, gravity: float) -> Records:
    """A `WAYPOINT` for each point of the line."""
    plan = np.zeros(len(line.points), WAYPOINT)
    plan["x"], plan["y"] = line.points.T
    plan["tangent_x"], plan["tangent_y"] = line.tangents.T
    plan["curvature"], plan["offset"] = line.curvature, line.offset

    left, right = track.widths(line.distance)
    planner = _Planner(track, line, spec, gravity)
    plan["room_left"] = planner.room(left - line.offset, 1.0)
    plan["room_right"] = planner.room(right + line.offset, -1.0)
    plan["speed"] = planner.speeds(np.zeros(len(plan)))
    plan["speed_left"] = planner.speeds(plan["room_left"])
    plan["speed_right"] = planner.speeds(-plan["room_right"])
    plan["bank"], plan["grade"] = planner.bank, planner.grade

    start, end = road_ends(track)
    evenly = start + (end - start) * np.arange(len(plan)) / len(plan)
    if track.closed:
        evenly = line.distance[0] + (evenly - line.distance[0]) % track.length
    plan["row_here"] = np.minimum(np.searchsorted(line.distance, evenly), len(plan) - 1)
    return plan


class _Planner:
    """A *lane* is a path that keeps some way to the left of the line, or to its right."""

    def __init__(self, track: Track, line: Line, spec: CarSpec, gravity: float) -> None:
        self.track, self.line, self.spec, self.gravity = track, line, spec, gravity
        self.limits = Limits.of(spec)
        self.bank = read(track._line, "bank", line.distance)
        self.grade = read(track._line, "grade", line.distance)

    def room(self, to_edge: Floats, side: float) -> Floats:
        """How far a lane may lie to one side: on the road, and no tighter than the car can turn."""
        line, spec, closed = self.line, self.spec, self.track.closed
        radius = 1 / np.maximum(side * line.curvature, 1e-6)
        least_radius = 1 / max(tightest_turn(spec, np.zeros(1))[0], 1e-3)
        # In a tight corner the rear wheels run inside the front ones.
        sweep = np.abs(line.curvature) * spec.wheelbase**2 / 2
        room = to_edge - spec.body.width / 2 - _EDGE_MARGIN - sweep
        room = np.clip(np.minimum(room, 0.6 * (radius - 1.2 * least_radius)), 0.0, _WIDEST_LANE)
        return smooth(neighbours(room, 16, closed).min(axis=1), 8, closed)

    def speeds(self, lane: Floats) -> Floats:
        track, line, closed = self.track, self.line, self.track.closed
        stretch = 1 - line.curvature * lane
        curvature, offset = line.curvature / stretch, line.offset + lane
        half_track = self.spec.axles[0].track / 2
        left, right = track.widths(line.distance)
        under_wheels = np.clip(
            [offset - half_track, offset + half_track], -0.99 * right, 0.99 * left
        )
        friction = track.friction(line.distance, under_wheels).min(axis=0)
        friction = neighbours(friction, 3, closed).min(axis=1)

        height = smooth(track.point(line.distance, offset)[:, 2], 2, closed)
        behind, here, ahead = neighbours(height, 1, closed).T
        dip = (behind - 2 * here + ahead) / line.spacing**2  # negative over a crest
        # The load per kilogram is weight + squeeze·v².
        level = 1 / np.sqrt(1 + self.bank**2)
        weight = self.gravity * level / np.sqrt(1 + self.grade**2)
        squeeze = self.limits.downforce + (dip - curvature * self.bank) * level

        fastest = self._cornering_speeds(curvature, friction, weight, squeeze, level)
        if not closed:
            fastest[line.distance > line.distance[-1] - 2 * self.spec.body.length] = 0.0
        return self._brake_in_time(fastest, friction, weight, squeeze, line.spacing * stretch)

    def _cornering_speeds(
        self, curvature: Floats, friction: Floats, weight: Floats, squeeze: Floats, level: Floats
    ) -> Floats:
        """The speed at which the tyres can just supply v²κ, less what banking gives. By halving."""
        banking = -self.gravity * self.bank * np.sign(curvature)
        low, high = np.full(len(weight), _SLOWEST), np.full(len(weight), _FASTEST)
        for _ in range(14):
            speed = (low + high) / 2
            load = weight + squeeze * speed**2
            needed = (np.abs(curvature) * speed**2 - banking) * level
            holds = needed <= GRIP_USED * self.limits.sideways(friction, load)
            holds &= load >= _LIGHTEST * weight
            holds &= np.abs(curvature) <= _LOCK_USED * tightest_turn(self.spec, speed)
            low, high = np.where(holds, speed, low), np.where(holds, high, speed)
        return low

    def _brake_in_time(
        self, fastest: Floats, friction: Floats, weight: Floats, squeeze: Floats, step: Floats
    ) -> Floats:
        """Work backwards, by v² = u² + 2as, using only the grip that cornering leaves."""
        limits, speeds = self.limits, fastest.tolist()
        grip = _BRAKING_USED * limits.braking_friction(friction)
        slope = self.gravity * self.grade / np.sqrt(1 + self.grade**2)
        rows = np.column_stack([grip, weight, squeeze, slope, step]).tolist()
        last = int(fastest.argmin()) if self.track.closed else len(speeds) - 1
        speed = speeds[last]
        for n in range(last - 1, last - len(speeds), -1):
            grip_here, weight_here, squeeze_here, slope_here, step_here = rows[n]
            square = speed * speed
            spare = max(1 - square / max(speeds[n] * speeds[n], 1e-9), 0.0)
            load = max(min(weight_here + squeeze_here * square, 3 * weight_here), 0.0)
            braking = min(grip_here * load * spare, _BRAKING_USED * limits.brakes)
            slowing = braking + limits.drag * square + slope_here
            entry = math.sqrt(max(square + 2 * slowing * step_here, 0.0))
            speed = speeds[n] = min(speeds[n], max(entry, min(speed, _SLOWEST)))
        return np.array(speeds)
