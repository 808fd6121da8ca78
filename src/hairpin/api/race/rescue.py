"""Gathers the arrays on which core/rules/rescue.py works."""

from collections.abc import Sequence

import numpy as np

from hairpin.api.bodies.spawn import blocks_of
from hairpin.api.world.storage import by_spec
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.car_limits import Limits
from hairpin.core.math.curves import Tables
from hairpin.core.rules.bounds import Bounds
from hairpin.core.rules.obstacles import BOX, ROW
from hairpin.core.rules.rescue import LIMITS, RESCUE_CAR, RescueArrays
from hairpin.core.vehicle.spawn import SpawnPoints, stand_cars
from hairpin.jit.linking import address_of
from hairpin.util.arrays import Record, Records

_addresses: dict[str, int] = {}  # kept, since looking one up takes some milliseconds


def rescue_car(spec: CarSpec, pulls: Tables) -> Record:
    """All of a `RESCUE_CAR` but its length, and whether it is driven."""
    car, limits = np.zeros(1, RESCUE_CAR)[0], Limits.of(spec)
    for name in LIMITS.split():
        car[name] = getattr(limits, name)
    car.pull = pulls.add_curve(np.column_stack([limits.speeds, limits.pull]))
    car.half_width = max(limits.width / 2, limits.half_track)
    car.half_height = spec.body.height / 2
    return car


def rescue_arrays(
    world: World, track: Level, bodies: Records, driven: Sequence[bool], is_time_trial: bool
) -> RescueArrays:
    """They hold until the storage's version changes.

    `bodies` are the drivers' records of all the cars. `driven` is for the race's own.
    """
    storage, things = world.state.storage, world.state.bodies
    cars, pulls = np.zeros(len(bodies), RESCUE_CAR), Tables()
    present = np.flatnonzero(bodies["slot"] >= 0)
    for spec, members in by_spec(storage.specs[bodies["slot"][present]]):
        cars[present[members]] = rescue_car(spec, pulls)
    cars["half_length"], cars["driven"][: len(driven)] = bodies["half_length"], driven
    props, platforms = things.props.rows, things.platforms.rows
    barriers = len(track.barriers), float(track.fence_height), float(track.apron)
    blocks, (slot, *footing) = blocks_of(storage), np.zeros((3, 1), np.int64)
    start = SpawnPoints(np.zeros((1, 3)), footing[0], footing[1], np.zeros(1), np.zeros(1))
    standing = blocks, world.ground.arrays, platforms, slot, start, world.gravity, world.dt
    if not _addresses:
        _addresses["stand_cars"] = address_of(stand_cars, *standing)
    return RescueArrays(
        line=track.centre_line,
        bounds=Bounds(things.scenery(), platforms, *barriers),
        blocks=blocks,
        props=props,
        bodies=bodies,
        cars=cars,
        pulls=pulls.values,
        traffic=np.zeros((len(cars), 5)),
        boxes=np.zeros(len(cars) + len(props) + len(platforms) + 1, BOX),
        row=np.zeros(1, ROW),
        stand_cars=_addresses["stand_cars"],
        slot=slot,
        start=start,
        gravity=world.gravity,
        lead_in=float(track.route.lead_in),
        is_time_trial=is_time_trial,
    )
