"""The drivetrain: a tree from the engine to the wheels, solved as a whole.

    engine ─ clutch ─ gears ─ link ─────────── link ─── ...
                               │                │
                          first axle       second axle
                            ╱    ╲            ╱    ╲
                         left    right     left    right

Each axle has a differential, and each *link* is a differential between an axle and all those behind
it. The wheels' responses are merged up to the clutch, the engine is solved there, and its impulse
is split back down. Solved one joint at a time instead, a heavy engine would have to drag the car
through its light wheels a little in each iteration, and its revs would depend on the timestep.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from hairpin.core.math.scalar import TINY, clamp
from hairpin.core.simd import impulse, lanes, scratch, setting
from hairpin.core.vehicle.chassis.axle import Axle
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.core.vehicle.powertrain.differential import Differential, Response, merge, split
from hairpin.core.vehicle.powertrain.engine import run_engine
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, option, quantity


class Drivetrain(Settings):
    """Front axles are those ahead of the centre of mass. Each axle has its own `differential`."""

    layout: Literal["fwd", "rwd", "awd"] = option("rwd", "Front, rear or all-wheel drive")
    coupling: Literal["rigid", "clutch"] = option("clutch", "What joins engine and gearbox")
    front_share: float = quantity(0.4, 0.01, 0.99, "", "Of the torque, with all-wheel drive")
    centre: Differential = option(Differential(kind="limited_slip"), "Between driven axles")


FIELDS = Fields(
    car=[
        scratch("merged", 2),  # the response of the axles merged so far
        scratch("remaining_impulse"),  # the impulse still to go to the axles behind
        scratch("driven_spin driven_slip driven_load"),  # means over the driven wheels
    ],
    axle=[
        setting("link_share"),
        setting("link_lock axle_lock", 3),
        impulse("link_impulse"),  # into the link
        scratch("own_response rear_response", 2),
        scratch("link_limit axle_limit"),
    ],
    wheel=[
        setting("drive_share"),
        impulse("drive"),
        scratch("response", 2),
    ],
)


def pack(
    drivetrain: Drivetrain, axles: Sequence[Axle], shares: Floats, weight_torque: float
) -> Packed:
    """`shares` are the axles' shares of the torque. `weight_torque` is weight × wheel radius."""
    from_here_back = np.cumsum(shares[::-1])[::-1]
    linked = (shares > 0) & (np.append(from_here_back[1:], 0) > 0)
    return {
        "drive_share": shares / 2,
        "link_share": shares / np.where(from_here_back > 0, from_here_back, 1),
        "link_lock": np.outer(linked, drivetrain.centre.transfer_limits(weight_torque)),
        "axle_lock": [
            axle.differential.transfer_limits(weight_torque) if share > 0 else (0, 0, 0)
            for axle, share in zip(axles, shares, strict=True)
        ],
    }


@stage
def average_driven_wheel(cars: Record, wheel: Record, first: bool) -> None:
    """Add a wheel to the means that the gearbox and clutch go by."""
    for i in lanes(cars):
        share = wheel.drive_share[i]
        cars.driven_spin[i] = (0.0 if first else cars.driven_spin[i]) + share * wheel.spin[i]
        slip = share * wheel.peak_slip_along[i]
        cars.driven_slip[i] = (0.0 if first else cars.driven_slip[i]) + slip
        cars.driven_load[i] = (0.0 if first else cars.driven_load[i]) + share * wheel.load[i]


@stage
def is_driven(cars: Record, wheel: Record) -> bool:
    """Whether any car of the block drives this wheel. If none does, its response is unused."""
    driven = False
    for i in lanes(cars):
        driven |= wheel.drive_share[i] != 0.0
    return driven


@formula
def _load_response(field: Floats, i: int) -> Response:
    return Response(field[0, i], field[1, i])


@formula
def store_response(field: Floats, i: int, response: Response) -> None:
    field[0, i], field[1, i] = response.free_spin, response.inverse_inertia


@formula
def _transfer_limit(cars: Record, lock: Floats, i: int, carried: float, dt: float) -> float:
    on_power, coasting = lock[1, i], lock[2, i]  # both read, or the choice would stay a branch
    share = on_power if cars.clutch_impulse[i] >= 0.0 else coasting
    return float(lock[0, i] * dt + share * abs(carried))


@stage
def merge_axle(
    cars: Record, axle: Record, left: Record, right: Record, last: bool, dt: float
) -> None:
    """Add an axle to the tree. Call it for each, from the last to the first."""
    for i in lanes(cars):
        carried = left.drive[i] + right.drive[i]
        axle.axle_limit[i] = _transfer_limit(cars, axle.axle_lock, i, carried, dt)
        own = merge(
            _load_response(left.response, i),
            _load_response(right.response, i),
            0.5,
            carried,
            axle.axle_limit[i],
        )
        so_far = _load_response(cars.merged, i)
        behind = own if last else so_far
        carried = axle.link_impulse[i]
        axle.link_limit[i] = _transfer_limit(cars, axle.link_lock, i, carried, dt)
        store_response(axle.own_response, i, own)
        store_response(axle.rear_response, i, behind)
        both = merge(own, behind, axle.link_share[i], carried, axle.link_limit[i])
        store_response(cars.merged, i, both)


@stage
def solve_clutch(cars: Record) -> None:
    """Solve the engine against the whole tree.

    Seen through the gears, the tree acts as a second flywheel. Suppose the clutch
    shut, run the engine on both flywheels, and clip the impulse that the clutch would have to pass.
    Then run the engine on what that leaves it, which is right whether or not the clutch slips.
    """
    for i in lanes(cars):
        ratio, inertia = cars.ratio[i], cars.engine_inertia[i]
        free_spin = cars.merged[0, i] * ratio
        tree_inertia = 1.0 / max(cars.merged[1, i] * ratio * ratio, TINY)
        momentum, joint_inertia = inertia * cars.engine_spin[i], inertia + tree_inertia
        joint_momentum = run_engine(cars, i, momentum + free_spin * tree_inertia, joint_inertia)
        wanted = (joint_momentum / joint_inertia - free_spin) * tree_inertia
        before_wheelspin = max((cars.traction_spin[i] - free_spin) * tree_inertia, 0.0)
        wanted = min(wanted, before_wheelspin) if cars.clutch_may_slip[i] else wanted
        passed = clamp(wanted, cars.clutch_min[i], cars.clutch_max[i])
        cars.clutch_impulse[i], cars.remaining_impulse[i] = passed, passed * ratio
        cars.end_spin[i] = run_engine(cars, i, momentum - passed, inertia) / inertia


@stage
def drive_axle(cars: Record, axle: Record, left: Record, right: Record) -> None:
    """Give an axle its part of the impulse. Call it for each, from the first to the last."""
    for i in lanes(cars):
        total = cars.remaining_impulse[i]
        own, behind = _load_response(axle.own_response, i), _load_response(axle.rear_response, i)
        taken = split(own, behind, axle.link_share[i], total, axle.link_limit[i])
        axle.link_impulse[i], cars.remaining_impulse[i] = total, total - taken
        responses = _load_response(left.response, i), _load_response(right.response, i)
        left.drive[i] = split(responses[0], responses[1], 0.5, taken, axle.axle_limit[i])
        right.drive[i] = taken - left.drive[i]
