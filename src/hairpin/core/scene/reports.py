"""What a host reads of a scene: its cars, their poses and readings, props and standings."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.clock import steps_in_frame
from hairpin.core.events import NO_CAR, to_millisecond
from hairpin.core.math.scalar import sin_cos
from hairpin.core.math.vector import (
    Quaternion,
    Vec3,
    cross,
    dot,
    put,
    put_quaternion,
    quaternion,
    to_body,
    to_world,
    vec3,
)
from hairpin.core.readings import CarReadings, WheelReadings
from hairpin.core.rules.progress import RUNNING
from hairpin.core.rules.standings import StandingArrays, distance_covered, fill_standing
from hairpin.core.scene.cars import Cars, axles_of
from hairpin.core.scene.lists import Entrants, index_in_race
from hairpin.core.scene.records import SLAB
from hairpin.core.simd import LANES
from hairpin.jit.decorators import entry, formula
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Floats, Ints, Record, Records

_position = formula(CarReadings.position.function)
_orientation = formula(CarReadings.orientation.function)
_hub = formula(WheelReadings.hub.function)
_steer_angle = formula(WheelReadings.steer_angle.function)


class Reader(NamedTuple):
    """The address of `read`, and those of its arguments that `Cars` lacks."""

    read: int
    frictions: Floats
    gravity: float
    places: Records  # room for a `PLACE` for each wheel
    code: Ints


@formula
def time_of(scene: Record) -> float:
    return float(scene.epoch + scene.steps / scene.hz)


@entry("a scene", by_address=True)
def begin_frame(scenes: Records, seconds: float) -> int:
    """Returns the steps that are due."""
    steps, scenes[0].remainder = steps_in_frame(scenes[0].remainder, seconds, scenes[0].hz)
    return steps


@entry("a scene", by_address=True)
def read_progress(scenes: Records, races: Records, timed: Records, out: Records) -> None:
    """Fill in the times of an `INFO`, and whether the race is finished."""
    info, race = out[0], races[0]
    info.time, info.finished = time_of(scenes[0]), len(timed) > 0
    info.race_time = info.time - race.green if race.begun else 0.0 - race.countdown
    for n in range(len(timed)):
        info.finished &= timed[n].status != RUNNING


@entry("a scene", by_address=True)
def read_cars(cars: Cars, entrants: Entrants, out: Records) -> None:
    for place in range(len(out)):
        row, slot, n = out[place], cars.slots[place], index_in_race(entrants, cars.ids[place])
        row.id, row.kind = cars.ids[place], cars.kinds[place]
        row.in_race, row.driver = n != NO_CAR, n != NO_CAR and entrants.is_computer[n]
        row.ghost, row.group = not cars.collide[slot], cars.groups[slot]


@entry("a scene", by_address=True)
def read_poses(cars: Cars, out: Records) -> None:
    """Of the chosen cars."""
    lag = cars.scene[0].pose_lag
    for n in range(len(out)):
        slot = cars.slots[cars.chosen[n]]
        block, i = cars.blocks.cars[slot // LANES], slot % LANES
        put(out[n].position, _position(block, i, lag))
        put_quaternion(out[n].orientation, _orientation(block, i, lag))


@formula
def _then(outer: Quaternion, axis: Vec3, angle: float) -> Quaternion:
    """An orientation, and then a turn about one of the body's own axes."""
    sin, cos = sin_cos(0.5 * angle)
    inner = axis * sin
    return Quaternion(
        inner * outer.real + outer.axis * cos + cross(outer.axis, inner),
        outer.real * cos - dot(outer.axis, inner),
    )


@entry("a scene", by_address=True)
def read_wheels(cars: Cars, rolled: Floats, count: int, out: Records) -> None:
    """Of the chosen cars.

    A wheel's angle is no part of the physics. So `rolled` keeps, for each slot, the time at which
    its wheels were last drawn, and then the angle of each.
    """
    scene, at = cars.scene[0], 0
    time = time_of(scene) - scene.pose_lag / scene.hz
    for n in range(count):
        slot = cars.slots[cars.chosen[n]]
        block, i, angles = cars.blocks.cars[slot // LANES], slot % LANES, rolled[slot, 1:]
        first, end = axles_of(block)
        drawn = _orientation(block, i, scene.pose_lag)
        for w in range(2 * (end - first)):
            wheel = cars.blocks.wheels[2 * first + w]
            angles[w] += wheel.spin[i] * (time - rolled[slot, 0])
            angles[w] -= 2.0 * math.pi * np.rint(angles[w] / (2.0 * math.pi))
            hub = _hub(block, wheel, i) - _position(block, i, 0.0)
            arm = to_world(drawn, to_body(_orientation(block, i, 0.0), hub))
            steered = _then(drawn, Vec3(0.0, 0.0, 1.0), _steer_angle(wheel, i))
            put(out[at].position, _position(block, i, scene.pose_lag) + arm)
            put_quaternion(out[at].orientation, _then(steered, Vec3(0.0, 1.0, 0.0), angles[w]))
            at += 1
        rolled[slot, 0] = time


@entry("a scene", by_address=True)
def read_values(
    cars: Cars, reader: Reader, code: int, of_wheels: bool, count: int, out: Floats
) -> None:
    """One reading of the chosen cars, or of all their wheels."""
    blocks, at, reader.code[0] = cars.blocks, 0, code
    for n in range(count):
        slot = cars.slots[cars.chosen[n]]
        first, end = axles_of(blocks.cars[slot // LANES])
        for wheel in range(2 * first, 2 * end if of_wheels else 2 * first + 1):
            place, at = reader.places[at], at + 1
            place.block, place.lane, place.wheel = slot // LANES, slot % LANES, wheel
    call_at(
        reader.read,
        (blocks.cars, blocks.axles, blocks.wheels, blocks.tables, reader.frictions, reader.gravity),
        (reader.places[:at], 0 if of_wheels else at, reader.code, out, cars.scene[0].hz, 0.0),
    )


@formula
def _draw_body(row: Record, body: Record, lag: float) -> None:
    position, now = vec3(body.position), quaternion(body.orientation)
    if lag:
        before = quaternion(body.previous_orientation)
        position = position + (vec3(body.previous_position) - position) * lag
        x, y, z = now.axis + (before.axis - now.axis) * lag
        real = now.real + (before.real - now.real) * lag
        size = math.sqrt(x * x + y * y + z * z + real * real)
        now = Quaternion(Vec3(x / size, y / size, z / size), real / size)
    put(row.position, position)
    put_quaternion(row.orientation, now)
    put(row.size, vec3(body.size))
    row.id = int(body.id)


@entry("a scene", by_address=True)
def read_props(scenes: Records, props: Records, platforms: Records, out: Records) -> None:
    for n in range(len(props)):
        _draw_body(out[n], props[n], scenes[0].pose_lag)
        out[n].shape = int(props[n].shape)
    for n in range(len(platforms)):
        _draw_body(out[len(props) + n], platforms[n], scenes[0].pose_lag)
        out[len(props) + n].shape = SLAB


@entry("a scene", by_address=True)
def read_standings(
    timing: StandingArrays, logs: Records, ids: Ints, lap_times: Floats, reasons: Ints, out: Records
) -> None:
    for place in range(len(out)):
        row, n = out[place], timing.order[place]
        fill_standing(row, timing, place)
        row.car, row.reason, row.distance = ids[n], reasons[n], distance_covered(row.progress)
        row.last_lap = lap_times[n, (row.laps - 1) % lap_times.shape[1]] if row.laps else math.nan
        row.off_track_time = to_millisecond(logs[n].off_track)
        row.contacts, row.rescues = logs[n].contacts, logs[n].rescues


@entry("a scene", by_address=True)
def read_lap_times(timed: Records, lap_times: Floats, n: int, out: Floats) -> int:
    """Returns how many an entrant has. It writes them only if they all fit."""
    laps, most = timed[n].laps, lap_times.shape[1]
    count = min(laps, most)
    for k in range(count if count <= len(out) else 0):
        out[k] = lap_times[n, (laps - count + k) % most]
    return int(count)
