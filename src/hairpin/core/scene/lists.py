"""Lays out the arrays that have a row for each car, once a car has come, gone or changed driver.

A world in Python makes new arrays instead. Nothing in them is state, so both begin empty.
"""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core import events
from hairpin.core.collision.records import BODY, PROXY
from hairpin.core.drivers.state import DRIVER_STATE, SETUP, DriverArrays
from hairpin.core.math.scalar import hypot
from hairpin.core.rules.monitor import position_of
from hairpin.core.rules.penalties import retire
from hairpin.core.rules.progress import RUNNING
from hairpin.core.rules.state import RaceArrays, TimingArrays
from hairpin.core.scene.cars import Cars, axles_of, find_place, place_of
from hairpin.core.scene.records import NOT_FOUND
from hairpin.core.simd import LANES
from hairpin.jit.decorators import entry, formula
from hairpin.util.arrays import Bools, Ints, Record, Records

_NO_PROXY, _NO_BODY = np.zeros(1, PROXY), np.zeros(1, BODY)
_NO_SETUP, _NEW_DRIVER = np.zeros(1, SETUP), np.zeros(1, DRIVER_STATE)


class WorldLists(NamedTuple):
    """The step's, at their full capacity."""

    proxies: Records
    bodies: Records
    other_bodies: Records  # those that follow the cars'
    spots: Records
    counts: Records
    props: Records
    trigger_header: Records
    trigger_cars: Records
    update_triggers: int  # its address


class Entrants(NamedTuple):
    """The cars of a race, in its order. There are none in a bare world."""

    ids: Ints
    index_of_id: Ints
    is_computer: Bools


class RaceLists(NamedTuple):
    """What the drivers' and the rescues' rows are made from."""

    setups: Records  # of each entrant's computer driver, as the scene was saved
    new_orders: Records  # one, for a driver who has just taken over
    bodies: Records  # the drivers' `BODY` of each kind of car
    rescue_kinds: Records  # a `RESCUE_CAR` for each kind
    rescue_cars: Records  # and the rescues' own list


@formula
def index_in_race(entrants: Entrants, car_id: int) -> int:
    is_known = 0 <= car_id < len(entrants.index_of_id)
    return int(entrants.index_of_id[car_id]) if is_known else events.NO_CAR


@entry("a scene", by_address=True)
def lay_out_world(cars: Cars, lists: WorldLists) -> None:
    scene, count, triggers = cars.scene[0], cars.scene[0].cars, lists.trigger_header[0]
    for n in range(count):
        slot = cars.slots[n]
        group = cars.groups[slot] if cars.collide[slot] else -1
        lists.proxies[n], lists.bodies[n] = _NO_PROXY[0], _NO_BODY[0]
        lists.proxies[n].slot = lists.spots[n].slot = lists.trigger_cars[n].slot = slot
        lists.proxies[n].group = lists.spots[n].group = group
        lists.bodies[n].key = lists.trigger_cars[n].id = cars.ids[n]
    for n in range(len(lists.props)):
        lists.proxies[count + n] = _NO_PROXY[0]
        lists.proxies[count + n].group = int(lists.props[n].group)
        lists.proxies[count + n].awake = True
    for n in range(len(lists.other_bodies)):
        lists.bodies[count + n] = lists.other_bodies[n]
    scene.buckets = 4
    while scene.buckets <= 4 * (count + len(lists.props)):
        scene.buckets *= 2
    lists.counts[0].neighbours_complete = False
    triggers.update = lists.update_triggers if triggers.count + triggers.overlaps else 0
    triggers.revision += 1
    triggers.crossings = triggers.reported = triggers.is_due = 0


@formula
def _locate(cars: Cars, lists: RaceLists, body: Record, n: int, place: int) -> None:
    """Point row `n` of the race's lists at the car in a place."""
    slot = body.slot = cars.slots[place]
    body.first_wheel = 2 * axles_of(cars.blocks.cars[slot // LANES])[0]
    body.solid, body.group = cars.collide[slot], cars.groups[slot]
    lists.rescue_cars[n] = lists.rescue_kinds[cars.kinds[place]]


@formula
def _forget_surroundings(drivers: DriverArrays, props: int) -> None:
    """Have the drivers locate each prop and trigger afresh."""
    for n in range(min(props, len(drivers.hazards))):
        drivers.hazards[n].x = math.inf
    for n in range(len(drivers.trigger_places)):
        drivers.trigger_places[n].x = math.inf
    drivers.survey[0].revision = -1


@entry("a scene", by_address=True)
def lay_out_race(
    cars: Cars,
    entrants: Entrants,
    lists: RaceLists,
    race: RaceArrays,
    timing: TimingArrays,
    drivers: DriverArrays,
    props: int,
) -> None:
    """The entrants have the first rows. One whose car has gone keeps its row, and retires."""
    count, rows = cars.scene[0].cars, len(entrants.ids)
    for n in range(rows):
        body, place = drivers.bodies[n], place_of(cars.ids, count, entrants.ids[n])
        race.entrants[n].place_in_world = find_place(cars.ids, count, entrants.ids[n])
        race.logs[n].driverless = not entrants.is_computer[n]
        if place == NOT_FOUND or not entrants.is_computer[n]:
            drivers.setups[n] = _NO_SETUP[0]
        elif not drivers.setups[n].end_row:
            drivers.setups[n] = lists.setups[n]
        if place != NOT_FOUND:
            _locate(cars, lists, body, n, place)
        else:
            body.slot, body.solid = -1, False
            if timing.cars[n].status == RUNNING:
                retire(timing, n, events.GIVEN_REASON, 0.0)
        lists.rescue_cars[n].driven = entrants.is_computer[n]
    for place in range(count):
        if index_in_race(entrants, cars.ids[place]) == events.NO_CAR:
            drivers.bodies[rows] = lists.bodies[cars.kinds[place]]
            _locate(cars, lists, drivers.bodies[rows], rows, place)
            rows += 1
    cars.scene[0].race_rows = rows
    _forget_surroundings(drivers, props)


@entry("a scene", by_address=True)
def set_driver(
    entrants: Entrants, lists: RaceLists, drivers: DriverArrays, n: int, is_computer: bool
) -> bool:
    """Returns False if the car was saved with no computer driver to hand it to."""
    if is_computer and not lists.setups[n].end_row:
        return False
    entrants.is_computer[n], drivers.setups[n] = is_computer, _NO_SETUP[0]
    drivers.states[n], drivers.orders[n] = _NEW_DRIVER[0], lists.new_orders[0]
    return True


@entry("a scene", by_address=True)
def ask_for_rescue(race: RaceArrays, on_its_mark: float, n: int) -> bool:
    """Returns False if the car is still within `on_its_mark` of its place on the grid."""
    entrant, position = race.entrants[n], position_of(race, n)
    moved = hypot(position.x - entrant.grid_x, position.y - entrant.grid_y)
    entrant.wants_rescue = race.header[0].count == 0 or not moved < on_its_mark
    return bool(entrant.wants_rescue != 0)
