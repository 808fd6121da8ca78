"""The drivetrain: a tree from the engine to the wheels, solved as a whole.

    engine ─ clutch ─ gears ─ link ─────────── link ─── ...
                               │                │
                          first axle       second axle
                            ╱    ╲            ╱    ╲
                         left    right     left    right

Each axle has a differential, and each *link* is a differential between an axle and all those behind
it. The wheels' lines are merged up to the clutch, the engine is solved there, and its impulse is
split back down. Solved one joint at a time instead, a heavy engine would have to drag the car
through its light wheels a little in each iteration, and its revs would depend on the timestep.
"""

from typing import TYPE_CHECKING, Literal

import numpy as np

from hairpin.core.math.curves import Tables
from hairpin.core.math.scalar import TINY, clamp
from hairpin.core.simd import impulse, lanes, scratch, setting
from hairpin.core.vehicle.differential import Differential, Line, merge, split
from hairpin.core.vehicle.engine import run_engine
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, option, quantity

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec


class Drivetrain(Settings):
    """Front axles are those ahead of the centre of mass. Each axle has its own `differential`."""

    layout: Literal["fwd", "rwd", "awd"] = option("rwd", "Front, rear or all-wheel drive")
    coupling: Literal["rigid", "clutch"] = option("clutch", "What joins engine and gearbox")
    front_share: float = quantity(0.4, 0.01, 0.99, "", "Of the torque, with all-wheel drive")
    centre: Differential = option(Differential(kind="limited_slip"), "Between driven axles")


FIELDS = Fields(
    car=[
        scratch("tree", 2),  # the line of the axles merged so far
        scratch("unshared"),  # the impulse still to go to the axles behind
        scratch("driven_spin driven_slip driven_load"),  # means over the driven wheels
    ],
    axle=[
        setting("link_share"),
        setting("link_lock axle_lock", 3),
        impulse("link_impulse"),  # into the link
        scratch("own_line behind_line", 2),
        scratch("link_limit axle_limit"),
    ],
    wheel=[
        setting("drive_share"),
        impulse("drive"),
        scratch("line", 2),
    ],
)


def pack(spec: "CarSpec", tables: Tables) -> Packed:
    shares = spec.drive_shares
    weight_torque = spec.axle_loads.sum() * spec.driven_radius
    from_here_back = np.cumsum(shares[::-1])[::-1]
    linked = (shares > 0) & (np.append(from_here_back[1:], 0) > 0)
    return {
        "drive_share": shares / 2,
        "link_share": shares / np.where(from_here_back > 0, from_here_back, 1),
        "link_lock": np.outer(linked, spec.drivetrain.centre.transfer_limits(weight_torque)),
        "axle_lock": [
            axle.differential.transfer_limits(weight_torque) if share > 0 else (0, 0, 0)
            for axle, share in zip(spec.axles, shares, strict=True)
        ],
    }


@stage
def sense_driven_wheel(cars: Record, wheel: Record, first: bool) -> None:
    """Add a wheel to the means that the gearbox and clutch go by."""
    for i in lanes(cars):
        share = wheel.drive_share[i]
        cars.driven_spin[i] = (0.0 if first else cars.driven_spin[i]) + share * wheel.spin[i]
        slip = share * wheel.peak_slip_along[i]
        cars.driven_slip[i] = (0.0 if first else cars.driven_slip[i]) + slip
        cars.driven_load[i] = (0.0 if first else cars.driven_load[i]) + share * wheel.load[i]


@stage
def is_driven(cars: Record, wheel: Record) -> bool:
    """Whether any car of the block drives this wheel. If none does, its line changes nothing."""
    driven = False
    for i in lanes(cars):
        driven |= wheel.drive_share[i] != 0.0
    return driven


@formula
def _load_line(field: Floats, i: int) -> Line:
    return Line(field[0, i], field[1, i])


@formula
def store_line(field: Floats, i: int, line: Line) -> None:
    field[0, i], field[1, i] = line.free, line.give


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
            _load_line(left.line, i), _load_line(right.line, i), 0.5, carried, axle.axle_limit[i]
        )
        merged = _load_line(cars.tree, i)
        behind = own if last else merged
        carried = axle.link_impulse[i]
        axle.link_limit[i] = _transfer_limit(cars, axle.link_lock, i, carried, dt)
        store_line(axle.own_line, i, own)
        store_line(axle.behind_line, i, behind)
        store_line(
            cars.tree, i, merge(own, behind, axle.link_share[i], carried, axle.link_limit[i])
        )


@stage
def solve_clutch(cars: Record) -> None:
    """Solve the engine against the whole tree.

    Seen through the gears, the tree's line is a flywheel of inertia 1 / give. Suppose the clutch
    shut, run the engine on both flywheels, and clip the impulse that the clutch would have to pass.
    Then run the engine on what that leaves it, which is right whether or not the clutch slips.
    """
    for i in lanes(cars):
        ratio, inertia = cars.ratio[i], cars.engine_inertia[i]
        free = cars.tree[0, i] * ratio
        tree_inertia = 1.0 / max(cars.tree[1, i] * ratio * ratio, TINY)
        momentum, joint_inertia = inertia * cars.engine_spin[i], inertia + tree_inertia
        joint = run_engine(cars, i, momentum + free * tree_inertia, joint_inertia) / joint_inertia
        wanted = (joint - free) * tree_inertia
        before_wheelspin = max((cars.traction_spin[i] - free) * tree_inertia, 0.0)
        wanted = min(wanted, before_wheelspin) if cars.clutch_eases[i] else wanted
        passed = clamp(wanted, cars.clutch_least[i], cars.clutch_most[i])
        cars.clutch_impulse[i], cars.unshared[i] = passed, passed * ratio
        cars.end_spin[i] = run_engine(cars, i, momentum - passed, inertia) / inertia


@stage
def drive_axle(cars: Record, axle: Record, left: Record, right: Record) -> None:
    """Give an axle its part of the impulse. Call it for each, from the first to the last."""
    for i in lanes(cars):
        total = cars.unshared[i]
        own, behind = _load_line(axle.own_line, i), _load_line(axle.behind_line, i)
        taken = split(own, behind, axle.link_share[i], total, axle.link_limit[i])
        axle.link_impulse[i], cars.unshared[i] = total, total - taken
        lines = _load_line(left.line, i), _load_line(right.line, i)
        left.drive[i] = split(lines[0], lines[1], 0.5, taken, axle.axle_limit[i])
        right.drive[i] = taken - left.drive[i]
