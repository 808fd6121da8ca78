"""What contact costs, as ratios measured in one run. It exits with 1 if one is over its limit.

Each pair of worlds is stepped in turn, a little at a time, so that both feel the same noise.
"""

import statistics
import sys
import time

import numpy as np
import scene_drive
from scene_drive import scene

import hairpin as hp
from hairpin.core.vehicle.step import step_blocks
from hairpin.jit.binding import specialise

SPACING = 25.0  # m between the cars of a crowd
PACE = 30.0  # m/s along the track


def seconds(step, count):
    start = time.process_time()
    for _ in range(count):
        step()
    return time.process_time() - start


def compare(name, limit, first, second, rounds, steps):
    """Each of `first` and `second` is a step function and its number of cars."""
    costs = [
        [seconds(step, steps) / steps / cars for step, cars in (first, second)]
        for _ in range(rounds)
    ]
    ratio = statistics.median(after / before for before, after in costs)
    before, after = 1e6 * np.median(costs, axis=0)
    verdict = "ok" if ratio <= limit else "TOO SLOW"
    print(f"{name:58} {before:6.3f} {after:6.3f} {ratio:6.3f} {limit:6.2f}  {verdict}", flush=True)
    return ratio <= limit


def untouched(world, control):
    """A step that sets the controls from Python, and makes sure that nothing touches."""

    def step():
        control()
        world.step()
        assert not world.contacts, world.contacts

    return step, len(world.fleet)


def peers_scene(cars, collide):
    world = scene_drive.build("scene", cars)
    world.fleet.collide = collide
    steered = world.cars[0] if cars == 1 else world.fleet

    def control():
        throttle, brake, steer = scene.controls(world.time)
        steered.control(throttle=throttle, brake=brake, steer_angle=steer)

    return untouched(world, control)


def physics_alone(cars):
    """The same scene with no contact pass at all, which no public call offers."""
    world = scene_drive.build("scene", cars)
    world.step()
    arguments = world.stepper._binding.arguments[1]
    arguments += (0, len(arguments[0]))
    physics = specialise(step_blocks, *arguments)

    def step():
        throttle, brake, steer = scene.controls(world.time)
        world.fleet.control(throttle=throttle, brake=brake, steer_angle=steer)
        physics(*arguments)
        world.state.clock.steps += 1

    return step, cars


def on_track(track, cars, solid):
    """Cars in file at the same pace. If not `solid`, they are ghosts and there are no barriers.

    Their controls are worked out once and replayed, so that only the step is timed.
    """

    def build():
        world = hp.World(track if solid else track.ground)
        along = np.arange(cars) * min(track.length / cars, 20.0)
        points, headings = track.point(along), track.heading(along)
        spec = hp.load_car("roadster")
        world.add_cars(spec, points, heading=headings, speed=PACE, collide=solid)
        return world

    world, script = build(), []
    fleet = world.fleet
    for _ in range(20 * 30):
        aim = track.point(track.locate(fleet.position).distance + 15) - fleet.position
        error = np.sin(np.arctan2(aim[:, 1], aim[:, 0]) - fleet.heading)
        script.append({"steer_angle": 0.4 * error, "throttle": 0.3 * (PACE - fleet.speed)})
        fleet.control(**script[-1])
        world.step(4)

    replay, controls = build(), iter(script)

    def four_steps():
        replay.fleet.control(**next(controls))
        replay.step(4)
        assert not replay.contacts, replay.contacts

    return four_steps, 4 * cars


def crowd(cars, world=None):
    """Cars on a square grid, all driving the same wide circle, so that none meets another."""
    world, places = world or hp.World(hp.Ground.flat()), np.arange(cars)
    side = int(np.ceil(np.sqrt(cars)))
    positions = SPACING * np.column_stack([places // side, places % side])
    world.add_cars(hp.load_car("roadster"), positions, speed=20)
    return untouched(world, lambda: world.fleet.control(throttle=0.2, steer=0.1))


def main():
    peers_scene(1, True)[0]()  # compiles, if need be
    print(f"{'µs for each car and step':58} {'before':>6} {'after':>6} {'ratio':>6} {'limit':>6}")
    passed = []
    for cars in (1, 20, 1024):
        worlds = peers_scene(cars, False), peers_scene(cars, True)
        passed.append(
            compare(f"peers' scene, {cars} cars: collision off, on", 1.15, *worlds, 60, 20)
        )
    worlds = physics_alone(1024), peers_scene(1024, True)
    passed.append(compare("peers' scene, 1024 cars: no pass at all, on", 1.15, *worlds, 60, 20))
    oval = hp.load_track("oval")
    for cars in (20, 128):
        worlds = on_track(oval, cars, False), on_track(oval, cars, True)
        name = f"oval, {cars} cars: ghosts with no barriers, all solid"
        passed.append(compare(name, 1.15, *worlds, 60, 10))
    passed.append(
        compare("same density: 1,000 cars, 10,000", 1.3, crowd(1000), crowd(10_000), 20, 25)
    )
    worlds = peers_scene(1024, True), peers_scene(100_000, False)
    passed.append(compare("peers' scene: 1024 cars, 100,000 ghosts", 1 / 0.7, *worlds, 10, 6))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
