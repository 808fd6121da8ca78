"""The driver's inputs. Each input holds until it is changed."""

from hairpin.core.simd import state
from hairpin.core.vehicle.part import Fields

AUTO = 99  # as `gear_input`: the gearbox chooses

FIELDS = Fields(
    car=[
        state("throttle_input brake_input handbrake_input clutch_input gear_input"),
        state("steer_input"),  # from -1 to 1...
        state("steer_is_angle"),  # ...or, where this is 1, an angle
    ],
    wheel=[
        state("script_torque script_brake"),  # N·m, on top of the driver's
        state("script_steer", 2),  # the sine and cosine of an angle...
        state("script_steers"),  # ...that, where this is 1, replaces the driver's
        state("added_along added_across"),  # N, for one step
    ],
)
