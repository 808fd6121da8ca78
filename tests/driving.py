"""Ways to set a car up and drive it, shared by the physics tests."""

from functools import cache

import numpy as np
import pytest

import hairpin as hp
from hairpin.content.cars.loading import preset_names

G = 9.81
RPM = np.pi / 30
PRESETS = preset_names()
every_preset = pytest.mark.parametrize("preset", PRESETS)

NO_ASSISTS = {
    "assists.abs": False,
    "assists.traction": False,
    "assists.stability": False,
    "assists.counter_steer": 0,
    "assists.smoothing": 0,
}
NO_AIR = {"aero.air_density": 0}


def start(preset="roadster", changes=None, *, ground=None, hz=120, **placing):
    """A world, by default of flat tarmac, with one car in it."""
    world = hp.World(ground or hp.Ground.flat(), hz=hz)
    return world, world.add_car(hp.load_car(preset).change(changes or {}), **placing)


def record(world, seconds, read, every=1):
    """Step, and return what `read()` gave after every `every` steps, as rows."""
    rows = []
    for _ in range(round(seconds * world.hz / every)):
        world.step(every)
        rows.append(read())
    return np.array(rows)


def run_until(world, done, limit=60.0):
    start_time = world.time
    while not done():
        assert world.time - start_time < limit, "it never got there"
        world.step()


def time_to_reach(world, car, speed):
    """Interpolated between steps, so that the timestep itself adds no error."""
    run_until(world, lambda: car.speed >= speed)
    return world.time - (car.speed - speed) / np.linalg.norm(car.acceleration)


def cruise(world, car, speed, seconds):
    """Hold a speed on the throttle, with a controller that acts 30 times a second at any rate."""
    throttle, end = 0.2, world.time + seconds
    while world.time < end:
        error = speed - car.speed
        throttle = min(max(throttle + 0.3 * error / 30, 0), 1)
        car.control(throttle=throttle + 0.4 * error)
        world.run(1 / 30)


def rough_top_speed(spec):
    """The lower of what the limiter and the drag allow."""
    geared = spec.engine.redline_rpm * RPM * spec.driven_radius
    geared /= spec.gearbox.total_ratio(len(spec.gearbox.ratios))
    return min(geared, (0.8 * spec.engine.peak_power / (0.6 * spec.aero.drag_area)) ** (1 / 3))


def overpowered(preset, top_speed=25):
    """Changes that gear a car for `top_speed` in first, with more torque than its tyres take."""
    spec = hp.load_car(preset)
    ratio = spec.engine.redline_rpm * RPM * spec.driven_radius / top_speed
    driven_share = 1 if spec.drivetrain.layout == "awd" else 0.5
    grip = driven_share * spec.body.mass * G * spec.tyres.forward_friction * spec.driven_radius
    return NO_ASSISTS | {
        "gearbox.final_drive": ratio / spec.gearbox.ratios[0],
        "engine.torque_curve": [(0, 3 * grip / ratio)],
        "clutch.max_torque": None,
    }


def spread(values):
    return np.ptp(values) / abs(np.mean(values))


def grid_mesh(height, xs, ys, origin=(0, 0), **options):
    """Ground at z = height(x, y) over a grid, moved to `origin`."""
    x, y = np.meshgrid(xs, ys, indexing="ij")
    vertices = np.stack([x + origin[0], y + origin[1], height(x, y)], axis=-1).reshape(-1, 3)
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return hp.Ground.mesh(vertices, np.stack([a, b, c, a, c, d], -1).reshape(-1, 3), **options)


def profile_mesh(points, half_width=20, **options):
    """Ground whose side view is the given (x, z) points."""
    vertices = [(x, y, z) for x, z in points for y in (-half_width, half_width)]
    quads = range(0, len(vertices) - 2, 2)
    triangles = [t for n in quads for t in ((n, n + 2, n + 1), (n + 1, n + 2, n + 3))]
    return hp.Ground.mesh(vertices, triangles, **options)


@cache
def hills(origin=(0, 0), **options):
    line = np.linspace(-300, 300, 101)
    return grid_mesh(
        lambda x, y: 1.5 * np.sin(x / 31) * np.cos(y / 41), line, line, origin, **options
    )
