"""The records that compiled drivers work on."""

from hairpin.timing.records import record_type

GRIP_USED = 0.88  # of the sideways grip, by the best driver: the rest is for corrections

# One point of a plan. A lane's speed lies between the line's and that of the outermost lane.
WAYPOINT = record_type(
    floats=[
        "x y tangent_x tangent_y curvature bank grade",
        "offset",  # from the track's centre line
        "room_left room_right",  # how far a lane may lie to either side
        "speed speed_left speed_right",
        "expected",  # the speed that the engine will have reached there
    ],
    ints=["row_here"],  # an index: row k names the waypoint k / len(plan) of the way along the road
)

# A car as every driver sees it. From x on, the floats are measured afresh in each step.
BODY = record_type(
    floats=[
        "half_length half_width",
        "best_braking",  # m/s², on dry tarmac
        "x y forward_x forward_y velocity_x velocity_y forward_speed sideways_speed yaw_rate",
        "place offset",  # on the track
        "along",  # its speed along the track
        "aim",  # the offset that it seems to be making for
        "half_lane",  # half the width that it needs, when it follows the road
        "reach_along reach_across",  # half the room that it takes up there
        "braking",  # m/s², on the surface that it is on
    ],
    ints=[
        "slot first_wheel wheel_count solid group queueing"
    ],  # the slot is -1 once it has left the world
)

# A car near by, as one driver sees it.
NEIGHBOUR = record_type(
    floats=[
        "ahead gap",  # m between their centres, negative if it is behind; and between their ends
        "side next_side",
        "touching",  # the difference of sides at which they would touch
        "speed closing braking",
    ],
    ints=["queueing"],
)

# What a driver knows before the start.
SETUP = record_type(
    floats=[
        "pace throttle_used aggression reaction unsteadiness mood",
        "gravity spacing",  # the second is its plan's
        "cornering braking traction downforce drag brakes",  # as in `Limits`
        "driven_weight",  # the share of the weight that is on the driven wheels
        "curvature_per_radian tightest rear_x",
        "slip_first slip_last",  # u of the grip takes a slip angle of slip_first·u + slip_last·u⁵
        "yaw_gain",
    ],
    ints=[
        "active first_row end_row",
        "shifts_gears works_clutch",
    ],
)

# For each gear: the acceleration at peak torque, and the speed at which to change up.
GEAR = record_type(floats=["pull change_up"])

# What a driver remembers from step to step.
MIND = record_type(
    floats=[
        "lane",  # to the left of its line
        "aim",  # the same, as an offset on the track
        "next_look",  # when it will next think about changing lane
        "trim",  # steering that the car turns out to need, as a share of the grip
        "throttle_eased brake_eased",  # how far wheel slip has made it lift each foot
        "stuck_for reverse_for",
    ],
    ints=["queueing"],
)
