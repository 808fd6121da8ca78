"""The arrays that the compiled part of an environment works on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.core.route.centre_line import CentreLine
from hairpin.util.arrays import Floats, Ints, Records

# Why an episode ended. Those after the finish cost the penalty.
ENDINGS = "", "finished", "off_road", "overturned", "wrong_way", "stuck"
RUNNING, FINISHED, OFF_ROAD, OVERTURNED, WRONG_WAY, STUCK = range(len(ENDINGS))

EPISODE = np.dtype(
    [
        ("slot", "i8"),
        ("first_axle", "i8"),
        ("random", "u8"),  # the state of this car's own generator
        ("first_start", "i8"),  # it draws among `start_count` starts, from this one on
        ("start_count", "i8"),
        ("variant", "i8"),
        ("steps", "i8"),
        ("ending", "i8"),
        ("laps", "i8"),
        ("reward", "f8"),
        ("place", "f8"),  # m along the centre line
        ("offset", "f8"),
        ("speed", "f8"),
        ("progress", "f8"),  # m along the track: it does not wrap, and falls in reverse
        ("furthest", "f8"),
        ("goal", "f8"),  # the progress at which it finishes
        ("milestone", "f8"),  # its progress when it last gained a metre
        ("milestone_time", "f8"),  # when that was
        ("lap_began", "f8"),
        ("lap_time", "f8"),  # of the last lap: 0 if there was none, or it left the road
        ("off_road", "?"),
        ("lap_is_clean", "?"),
    ],
    align=True,
)


class PartStates(NamedTuple):
    """The SIMD blocks of one part (cars, axles or wheels), and what a reset copies into them."""

    numbers: Floats
    setting_rows: Ints
    state_rows: Ints
    settings: Floats  # by variant, record and row
    states: Floats  # by variant, start, record and row


class StartStates(NamedTuple):
    """The settled state of every variant of the car at every start."""

    cars: PartStates
    axles: PartStates
    wheels: PartStates
    distance: Floats  # by start, as are the next two
    progress: Floats
    goal: Floats


class Rules(NamedTuple):
    seconds: float  # of an action
    run_off: float
    penalty: float


class Sensors(NamedTuple):
    look_ahead: Floats
    fan: Floats
    reach: float


class EnvArrays(NamedTuple):
    episodes: Records
    observations: NDArray[np.float32]
    blocks: Records
    wheels: Records
    line: CentreLine
    start_states: StartStates
    rules: Rules
    sensors: Sensors
