"""The records and arrays on which the rules work."""

from typing import NamedTuple

from hairpin.core.events import EventBuffer
from hairpin.core.record_types import record_type
from hairpin.core.rules.course import Course
from hairpin.util.arrays import Bools, Floats, Ints, Records

TIMING = record_type(
    floats=[
        "before now",  # s into the race: the two ends of the latest update
        "cut_penalty speeding_penalty rescue_penalty",  # s
    ],
    ints=[
        "laps",  # 0 if the race has no end
        "is_race started",
        "news",  # all the cars' news that is yet to be reviewed
        "flag_is_out",  # whether a car has finished
    ],
)
GATE = record_type(floats=["distance"], ints=["sector"])  # the sector that it ends, or -1
SORT_ROW = record_type(floats=["first second third"], ints=["car sorted spare"])


class TimingArrays(NamedTuple):
    """All that timing reads and writes. It needs no physics: only `positions`."""

    course: Course
    gates: Records  # of one lap, in order. The last is the finish line.
    boxes: Floats  # the middle of each pit box
    header: Records  # one TIMING
    positions: Floats  # x, y and z of each car. z may be NaN.
    cars: Records  # a TIMED_CAR for each
    order: Ints  # the cars' indices, leader first
    passed: Floats  # each car's clock at each mark of its last two laps
    best_marks: Floats  # the time into its best lap at each mark, the finish included
    events: EventBuffer
    sort_rows: Records  # scratch: as many as the buffer has rows


RACE = record_type(
    floats=[
        "countdown rescue_after retire_after hz",
        "green",  # the world's time at the start
    ],
    ints=[
        "begun",  # whether the countdown has, and so `green` is set
        "count",  # the number last called. 0 is the start.
        "reports",  # of this step's `monitor_cars`
        "drive_cars update_timing handle_incidents",  # the addresses of those entries
    ],
)
# What the race knows of a car that no snapshot needs.
ENTRANT = record_type(
    floats=[
        "grid_distance grid_offset grid_x grid_y grid_z",
        "throttle brake handbrake",  # what it asked for, while it is held on the grid
    ],
    ints=[
        "place_in_world",  # among the world's cars, in the order added
        "was_running",  # when this step began
        "wants_rescue",
    ],
)


class RaceArrays(NamedTuple):
    """What a race with real cars adds to its timing."""

    header: Records  # one RACE
    entrants: Records
    logs: Records  # a LOG for each car
    index_of_id: Ints  # each car id's place in the race, or NO_CAR
    blocks: Records  # the world's cars
    wheels: Records
    collide: Bools  # by slot
    bodies: Records  # these three are the drivers'
    setups: Records
    driver_states: Records
