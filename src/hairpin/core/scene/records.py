"""A scene's own state, and the structs of `bindings/c/hairpin.h`, which describes their fields."""

from typing import Any

import numpy as np

from hairpin.core.record_types import record_type

MAX_WHEELS, EVENT_VALUES = 8, 8
EVENTS_LOST = -1
STEER_BY_ANGLE, HOLD_GEAR, AUTOMATIC_GEAR = 1, 2, 4
SLAB = 2  # a platform's shape, after `BOX` and `CONE`
NOT_FOUND = -1

SCENE = record_type(
    floats=["hz epoch remainder pose_lag"],  # as in a `Clock`, and so is `steps`
    ints=[
        "steps",
        "cars blocks axles buckets",  # how many of each are in use
        "race_rows",  # the race's entrants, and the other cars
        "next_id",  # of the next car
        "is_stale",  # whether the lists of cars must be laid out again
        "first_event events",  # in the ring of those that are yet to be read
        "lost_events",
    ],
)


def _struct(doubles: str, ints: str = "") -> np.dtype[Any]:
    """As C lays it out. An array is written as "name:length"."""
    fields: list[tuple[Any, ...]] = []
    for kind, names in (("f8", doubles), ("i4", ints)):
        for name, _, length in (one.partition(":") for one in names.split()):
            fields.append((name, kind, int(length)) if length else (name, kind))
    return np.dtype((np.record, fields), align=True)


INFO = _struct(
    "time race_time hz pose_lag",
    "cars max_cars triggers max_triggers props kinds race_cars laps finished events",
)
KIND = _struct(
    f"size:3 centre:3 mass wheel_radius:{MAX_WHEELS} wheel_width:{MAX_WHEELS}", "wheels gears"
)
CAR = _struct("", "id kind driver in_race ghost group")
START = _struct("position:3 heading speed", "ghost group")
CONTROLS = _struct("throttle brake steer handbrake clutch", "flags gear")
POSE = _struct("position:3 orientation:4")
PROP = _struct("position:3 orientation:4 size:3", "id shape")
STANDING = _struct(
    "progress distance fraction_done speed last_lap best_lap current_lap_time delta total_time "
    "penalty gap interval off_track_time",
    "car rank status laps laps_behind current_lap_valid off_track wrong_way short_cut in_pits "
    "pit_stops contacts rescues reason",
)
EVENT = _struct(f"time values:{EVENT_VALUES}", "kind car")
TRIGGER = _struct("position:3 velocity:3 size:3 radius heading appeal", "id disabled")
RAY = _struct("origin:3 direction:3 reach", "ignored_car ignored_bodies")
HIT = _struct("point:3 normal:3 distance", "body id")
