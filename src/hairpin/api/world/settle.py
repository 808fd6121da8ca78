"""Standing cars on the ground with their springs already carrying them, so that none drops."""

from typing import Any, NamedTuple

import numpy as np

from hairpin.api.world.storage import Storage, by_spec
from hairpin.content.cars.spec import CarSpec
from hairpin.content.ground import Ground
from hairpin.core.math.rotations import cross, norm, normalised, rotate, upright_orientation
from hairpin.core.math.scalar import sin_cos
from hairpin.core.vehicle import clutch
from hairpin.core.vehicle.controls import AUTO
from hairpin.core.vehicle.part import RPM
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_COORDINATE

_UP = np.array([0.0, 0.0, 1.0])
_ROUNDS = 60  # of Newton's method at most; it takes about five
_CLOSE_ENOUGH = 1e-7  # m
_END_STOP = 1e3  # how many times stiffer than its spring an end stop is taken to be
_FITTING_REVS = 0.8  # of the revs at which to change up


class Footing(NamedTuple):
    """Where cars are to stand, and how they are to move."""

    points: Floats  # on the ground
    triangles: Ints
    headings: Floats
    speeds: Floats


def find_footing(ground: Ground, positions: Floats, headings: Floats, speeds: Floats) -> Footing:
    """Choose the ground below each (x, y), or the deck nearest each (x, y, z)."""
    heights, triangles = ground.decks_at(positions)
    if (triangles < 0).any():
        x, y = positions[np.argmin(triangles), :2]
        raise InputError(f"there is no ground at ({x:g}, {y:g}) for a car to stand on")
    return Footing(np.column_stack([positions[:, :2], heights]), triangles, headings, speeds)


def settle(
    storage: Storage, slots: Ints, footing: Footing, ground: Ground, gravity: float, dt: float
) -> None:
    """Make cars as new, standing on their footing."""
    for cells in storage.all_cells(slots):
        cells.set_rows(cells.sheet.layout.states, 0.0)
    counts = storage.axle_counts(slots)
    for axles in np.unique(counts).tolist():
        alike = counts == axles
        part = Footing(*(array[alike] for array in footing))
        _stand(storage, slots[alike], 2 * axles, part, ground, gravity, dt)
    for spec, members in by_spec(storage.specs[slots]):
        _engage_gear(storage, slots[members], spec, footing.speeds[members])


def _stand(
    storage: Storage,
    slots: Ints,
    wheel_count: int,
    footing: Footing,
    ground: Ground,
    gravity: float,
    dt: float,
) -> None:
    """Find the height, pitch and roll at which the springs balance the weight and the downforce."""
    cars, index = storage.car_cells(slots), np.arange(wheel_count)
    wheels = storage.wheel_cells(slots[:, None], index)
    axles = storage.axle_cells(slots[:, None], index // 2)
    mount, reach, travel = wheels.get("mount"), wheels.get("reach"), axles.get("travel")
    spring, bar = axles.get("stiffness"), axles.get("bar")
    weight = cars.get("mass") * gravity
    wings = 0.5 * axles.get("downforce") * np.square(footing.speeds[:, None])
    levers = np.concatenate([np.ones_like(mount[..., :1]), mount[..., :2]], axis=2)  # 1, x, y

    level = _directions(footing.headings)
    normal = up = ground.arrays.triangles["normal"][footing.triangles]
    centre = footing.points + _UP * ((reach - mount[..., 2]).mean(axis=1) / up[:, 2])[:, None]
    expected = np.zeros_like(reach)
    for _ in range(_ROUNDS):
        forward = normalised(level - _UP * ((level * up).sum(axis=1) / up[:, 2])[:, None])
        left, orientation = cross(up, forward), upright_orientation(forward, up)
        arm = mount - _UP * (reach - expected)[..., None]
        patch = centre[:, None] + rotate(orientation[:, None], arm)
        height, triangles = _ground_near(ground, patch, footing, normal)
        lean = 1 / (normal * up).sum(axis=1)[:, None]
        compression = expected + (height - patch[..., 2]) * normal[:, 2:] * lean

        squeezed = np.maximum(compression, 0)
        force = spring * squeezed + bar * (squeezed - squeezed[:, index ^ 1])
        force += _END_STOP * spring * np.maximum(compression - travel, 0)
        rate = spring * np.where(compression > travel, _END_STOP, 1)
        # Tyres hold the weight's pull along the slope, from below the centre: that tips the body.
        tipping = weight * arm[..., 2].mean(axis=1)
        needed = np.column_stack([weight * up[:, 2], tipping * forward[:, 2], tipping * left[:, 2]])
        excess = (levers * (force - wings)[..., None]).sum(axis=1) - needed
        response = levers * rate[..., None] + (levers - levers[:, index ^ 1]) * bar[..., None]
        step = _solve((levers[..., None] * response[..., None, :]).sum(axis=1), excess)
        # Short steps, so as not to leap far past an end stop.
        stride = (abs((levers * step[:, None]).sum(axis=2)) / travel).max(axis=1, keepdims=True)
        step /= np.maximum(2 * stride, 1)
        # A car that is done stays still, so that its place does not depend on the others.
        moving = norm(step)[:, None] > _CLOSE_ENOUGH
        if not moving.any():
            break
        expected = np.where(moving, compression - (levers * step[:, None]).sum(axis=2), expected)
        centre = centre + _UP * np.where(moving, step[:, :1] / up[:, 2:], 0)
        tilted = normalised(up - forward * step[:, 1:2] - left * step[:, 2:])
        up = np.where(moving & (tilted[:, 2:] > 0.05), tilted, up)

    along = normalised(level - _UP * ((level * normal).sum(axis=1) / normal[:, 2])[:, None])
    cars.set("velocity", along * footing.speeds[:, None] + 0.0)
    for name in ("position", "previous_position"):
        cars.set(name, centre)
    for name in ("orientation", "previous_orientation"):
        cars.set(name, orientation)
    force = np.clip(force, 0, (weight + abs(wings).sum(axis=1))[:, None])
    wheels.set("compression", np.minimum(compression, travel))
    for name in ("support", "support_before"):
        wheels.set(name, force * dt)
    wheels.set("load", force * lean)
    wheels.set("arm", arm)
    wheels.set("normal", _UP)
    wheels.set("steer_cos", 1)
    wheels.set("triangle", triangles)
    wheels.set("surface", ground.arrays.triangles["surface"][triangles])
    wheels.set("speed_along", footing.speeds[:, None])
    wheels.set("spin", footing.speeds[:, None] / wheels.get("radius"))


def _directions(headings: Floats) -> Floats:
    """Level unit vectors. Whole half turns are taken out first, so that π is exactly -X."""
    half_turns = np.round(headings / np.pi)
    rest: Any = np.clip(headings - np.pi * half_turns, -np.pi, np.pi)
    sin, cos = sin_cos(rest)
    sense: Floats = 1 - 2 * (half_turns % 2)
    return np.column_stack([sense * cos, sense * sin, 0 * rest]) + 0.0


def _ground_near(
    ground: Ground, patches: Floats, footing: Footing, normal: Floats
) -> tuple[Floats, Ints]:
    """The ground at each patch. Over a hole or a cliff, the plane below the centre stands in."""
    offset = patches[..., :2] - footing.points[:, None, :2]
    plane = footing.points[:, 2:] - (offset * normal[:, None, :2]).sum(axis=2) / normal[:, 2:]
    guess = np.concatenate([patches[..., :2], plane[..., None]], axis=2)
    height, triangles = ground.decks_at(np.clip(guess, -MAX_COORDINATE, MAX_COORDINATE))
    found = abs(height - plane) < 0.5 * norm(offset)
    return np.where(found, height, plane), np.where(found, triangles, footing.triangles[:, None])


def _solve(matrix: Floats, target: Floats) -> Floats:
    """Solve 3×3 systems by Cramer's rule, which unlike LAPACK gives the same bits everywhere."""
    a, b, c = matrix[..., 0], matrix[..., 1], matrix[..., 2]
    inverse = np.stack([cross(b, c), cross(c, a), cross(a, b)], axis=1)
    determinant = (a * inverse[:, 0]).sum(axis=1, keepdims=True)
    return np.asarray((inverse * target[:, None]).sum(axis=2) / determinant)


def _engage_gear(storage: Storage, slots: Ints, spec: CarSpec, speeds: Floats) -> None:
    """Choose the lowest gear that leaves revs to spare; neutral if a pedal clutch would stall."""
    gearbox, engine = spec.gearbox, spec.engine
    ratios = np.array([gearbox.total_ratio(gear) for gear in range(-1, len(gearbox.ratios) + 1)])
    wheel_rpm = speeds / spec.driven_radius / RPM
    upshifts = np.array([end for _, end in spec.gear_ranges_rpm])
    too_low = wheel_rpm[:, None] * ratios[2:-1] > _FITTING_REVS * upshifts[:-1]
    gear = np.where(speeds < 0, -1, 1 + too_low.sum(axis=1))
    rpm = wheel_rpm * ratios[gear + 1]
    if not clutch.works_itself(spec):
        gear = np.where(rpm < engine.idle_rpm, 0, gear)
    cars = storage.car_cells(slots)
    cars.set("gear", gear)
    cars.set("gear_input", np.where(gear < 1, gear, AUTO))
    cars.set("engine_spin", np.clip(rpm, engine.idle_rpm, engine.redline_rpm) * RPM)
    cars.set("eagerness", speeds != 0)
