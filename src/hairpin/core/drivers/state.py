"""The records that compiled drivers work on."""

from typing import NamedTuple

import numpy as np

from hairpin.core.record_types import record_type
from hairpin.core.route.centre_line import CentreLine
from hairpin.util.arrays import Floats, Records

# One point of a plan.
WAYPOINT = record_type(
    floats=[
        "x y tangent_x tangent_y curvature bank grade dip",
        "offset",  # from the track's centre line
        "speed",  # the most that is safe
        "lag",  # how much longer than on tarmac the tyres take to build up their slip angles
        "narrowness",  # of the road: 1 where, as between cones, the car has little room to stray
        "grip_share",  # of the car's usual cornering grip, that it has in a turn this tight
        "expected",  # the speed that the engine will have reached there
    ],
    ints=["row_here"],  # an index: row k names the waypoint k / len(plan) of the way along the road
)

# A driver's paths, and where each one's plan lies among all the plans.
ON_LINE, LEFT, RIGHT, PIT = range(4)
PLAN_RANGE = record_type(floats=["spacing"], ints=["first_row end_row"])

# A row of a path table: the offsets and the speeds of those paths, at one sample of the track.
PATH_ROW = record_type(
    floats=[
        "line left right pit line_speed left_speed right_speed pit_speed",
        "climb_foot climb_gap",  # where the next steep climb begins; the gap to leave there, or 0
    ]
)

ANY_GROUP = -1  # a wall's

# A car, a prop or a piece of wall, as every driver sees it.
# From x on, the floats are measured afresh whenever the drivers act.
BODY = record_type(
    floats=[
        "half_length half_width mass",
        "best_braking",  # m/s², on dry tarmac
        "wing_braking most_braking",  # what downforce adds, per (m/s)²; and the brakes' limit
        "x y forward_x forward_y velocity_x velocity_y forward_speed sideways_speed yaw_rate",
        "place offset",  # on the track
        "along across slowing",  # its speed along the track and to the left; its deceleration
        "stretch",  # m that it drives for each m of the centre line
        "half_swept_width",  # half the width that it needs, when it follows the road
        "reach_along reach_across",  # half the room that it takes up there
        "lean",  # m by which its leading end is left of its middle
        "braking",  # m/s², on the surface that it is on
    ],
    ints=[
        "slot",  # -1 once it has left the world
        "first_wheel wheel_count solid group queueing in_box",
    ],
)

# Something near by, as one driver sees it.
NEIGHBOUR = record_type(
    floats=[
        "ahead gap",  # m between their centres, negative if it is behind; and between their ends
        "offset touching",  # the second is the difference of offsets at which they would touch
        "speed closing slowing braking",
        "advantage",  # the share by which the driver thinks itself the faster
        "off_nose",  # m by which the driver would miss it, by going straight on
        "blocking_cost",  # m/s: the cost of being in line with it
        # These are noted only by a driver who is making a pit stop.
        "inside aside",  # its place in the pit lane
        "reach lean",  # m from its middle to each end: along the pit lane, and aside
        "widths",  # the difference of offsets at which they would touch, if both were straight
    ],
    ints=[
        "queueing orderly light lapping lapped alongside",
        "outclasses pressing",  # it is much the faster; and it is also trying to get by
        "left_waiting",  # it has long been waiting for a gap in which to pull out
        "index pit",  # among the bodies; and the step of its pit stop
        "in_pit_lane",  # with the driver, who is making a stop
    ],
)

# Where a neighbour will be after some time. `row` is of the path tables.
STATIONS = 4
STATION = record_type(floats=["time offset touching"], ints=["row"])

# Where a trigger lay when it was last located, and its place on the track.
TRIGGER_PLACE = record_type(floats=["x y z place offset"])

# A trigger that drivers seek or shun. Its `worth` is in m/s, and `row` is a sample of the track.
LANDMARK = record_type(floats=["place offset reach_along reach_across worth"], ints=["row"])
SURVEY = record_type(floats=[], ints=["revision any_moving landmarks"])  # see `survey_triggers`

# A landmark that is `time` s ahead, as one driver sees it.
MOST_APPEALS = 12
APPEAL = record_type(
    floats=[
        "time worth",
        "line left right kept",  # m to the left of it: each path, and the driver's present one
        "reach touching",  # m that the driver can move across by then; and that is a miss
    ],
    ints=["landmark"],
)

# What a game asks of a driver. A snapshot holds it, and a rescue keeps it.
CONTROLS = "throttle", "brake", "steer", "handbrake", "clutch", "gear"
ORDERS = np.dtype(
    [
        ("pace", "f8"),
        ("catch_up", "f8"),
        ("within", "f8"),  # m ahead of the car that it keeps close to, at which it is...
        ("slowest", "f8"),  # ...down to this share of its pace
        ("close_to", "i8"),  # that car, or -1
        ("drifts", "i8"),
        ("has_changes", "i8"),
        ("changed_at", "f8"),  # the race's time at the start of the step that they are for
        ("asked", "f8", len(CONTROLS)),  # by the driver itself
        ("changed", "f8", len(CONTROLS)),
        ("is_changed", "i8", len(CONTROLS)),
    ],
    align=True,
)

# A driver's settings, for its car and track.
SETUP = record_type(
    floats=[
        "own_pace own_throttle own_speed aggression reaction unsteadiness lapse_phase",
        # These are set afresh whenever the drivers act, from their orders and their cars' effects.
        "pace throttle_used power grip push",
        "usual_speed",  # over a lap, alone
        "cruise",  # the share of its plan's expected speed that it keeps to, when it is held back
        "decision_phase",  # when it decides, as a share of the time between two decisions
        "gravity",
        "cornering braking traction downforce drag brakes load_sensitivity",  # as in `Limits`
        "driven_weight",  # the share of the weight that is on the driven wheels
        "curvature_per_radian tightest rear_x",
        "slip_first slip_last",  # u of the grip takes a slip angle of slip_first·u + slip_last·u⁵
        "yaw_gain",
        "pit_entry pit_length pit_side pit_speed",  # the side is 1 for the left, or -1
        "box box_aside",  # its place in the pit lane
        "swing_length swing_speed",  # from the fast lane to the working lane, or back
        "run_in",  # m from the end of a swing in to where it stops, in which it straightens up
        "outermost",  # the largest lateral at which the car stays on the road
    ],
    ints=[
        "active first_row end_row",  # the rows of its path table
        "shifts_gears works_clutch",
    ],
)

# For each gear: the acceleration at peak torque, and the speed at which to change up.
GEAR = record_type(floats=["pull change_up"])

# The steps of a pit stop.
RACING, CALLED, COMING_IN, STOPPED, GOING_OUT = range(5)

# A driver's state, which a snapshot holds.
DRIVER_STATE = record_type(
    floats=[
        "lateral wanted_lateral",  # from -1 to 1: see path_following.py
        "drift error",  # m/s at which its path is moving left, and m that the car is left of it
        "limit lateral_limit",  # the speeds that the traffic allows, and its wanted lateral
        "impatience",  # from 0 to 1: it grows while the driver is held up
        "next_decision",  # the time of its next decision about traffic
        "effort",  # the share of the grip that its path last took
        "trim",  # the steering's integral term, as a share of the grip
        "throttle_eased brake_eased",  # how far wheel slip has made it lift each foot
        "stuck_for backing_for",
        "drift_side",  # of the arcade drift that it wants: 1 for the left, -1, or 0
        "waited",  # s for which it has stood at the head of a queue, since it last got going
        "stop_seconds leave_at",
        "stand_at",  # m past the entry: where it joins or leaves the working lane, or else waits
    ],
    ints=[
        "started is_predictable orderly blocked hemmed_in",
        "queueing",  # it is waiting its turn, and so is not stuck
        "pit called_again queue_ahead",
        "has_place",  # in the working lane
        "pulling_out",  # of its box, as soon as the fast lane lets it
    ],
)


class WorldArrays(NamedTuple):
    """The world, as arrays."""

    blocks: Records
    wheels: Records
    props: Records
    trigger_header: Records
    triggers: Records
    tables: Floats
    surfaces: Records
    line: CentreLine
    automatic: float  # the gear input that leaves the choice to the gearbox


class DriverArrays(NamedTuple):
    """The drivers. `bodies` goes on past the others, with the cars that are not in the race."""

    bodies: Records
    hazards: Records
    setups: Records
    gears: Records
    states: Records
    orders: Records
    plan_ranges: Records
    plans: Records
    path_tables: Records
    neighbours: Records  # scratch, for the driver whose turn it is
    stations: Records  # likewise
    appeals: Records  # likewise
    trigger_places: Records  # one for each row of `triggers`
    landmarks: Records  # room for as many
    survey: Records
