"""The peers' scene, driven by hairpin. Run alone, it prints one JSON line as peer_speed.py does."""

import argparse
import json
import math
import os
import statistics
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads would count as CPU time
PEERS = Path(__file__).resolve().parents[2] / "shared" / "peers"
sys.path.insert(0, str(PEERS))

import numpy as np
import scene
from peer_speed import peak_rss_mb, sanity

import hairpin as hp

CRUISE = 6.5  # m/s: the middle of the peers' speeds


def scene_car(speed=CRUISE):
    """The peers' box. Their linear damping becomes the drag that matches it at `speed`."""
    corner, bounce = scene.MASS / 4, 2 * math.pi * scene.SPRING_HZ
    damping = 2 * scene.SPRING_DAMPING_RATIO * corner * bounce
    length, width, height = (2 * half for half in scene.HALF_EXTENTS)
    strut = {
        "length": scene.SPRING_LENGTH,
        "travel": scene.SPRING_LENGTH,
        "mount_above_floor": height / 2 + scene.MOUNT_Z,
        "stiffness": corner * bounce**2,
        "bump_damping": damping,
        "rebound_damping": damping,
        "anti_roll": 0,
    }
    ratio = 10
    return hp.CarSpec(
        name="scene",
        body={
            "mass": scene.MASS,
            "length": length,
            "width": width,
            "height": height,
            "centre_above_floor": height / 2,
        },
        aero={"drag_area": scene.DAMPING * scene.MASS / speed / 0.6},
        engine={
            "torque_curve": [(0, scene.DRIVE_FORCE * scene.WHEEL_RADIUS / ratio)],
            "braking_torque": 0,
        },
        gearbox={"ratios": [1], "final_drive": ratio, "efficiency": 1},
        drivetrain={"coupling": "rigid"},
        brakes={"max_torque": 4 * scene.BRAKE_TORQUE, "front_bias": 0.5},
        steering={"ackermann": 0},
        wheels={"radius": scene.WHEEL_RADIUS},
        tyres={"rolling_resistance": 0.005},
        axles=[
            {"position": x, "track": scene.TRACK, "steer": float(x > 0), "suspension": strut}
            for x in (scene.WHEELBASE / 2, -scene.WHEELBASE / 2)
        ],
    )


def roadster():
    """The preset, with its clutch, automatic gearbox and assists, on the peers' circle.

    It is given their wheelbase, and an engine that pulls about as hard as theirs on a light
    throttle, against the same drag.
    """
    return hp.load_car("roadster").change(
        {
            "axles.0.position": scene.WHEELBASE / 2,
            "axles.1.position": -scene.WHEELBASE / 2,
            "engine.braking_torque": 0,
            "aero.drag_area": scene_car().aero.drag_area,
        }
    )


CARS = {"scene": scene_car, "roadster": roadster}


def build(car, cars, hz=120, **world_options):
    """More cars than the scene has plots for repeat its start poses, and don't collide."""
    world = hp.World(hp.Ground.mesh(*scene.hills()), hz=hz, **world_options)
    starts = np.resize(scene.start_poses(min(cars, scene.MAX_CARS))[:, :2], (cars, 2))
    world.add_cars(CARS[car](), starts, collide=cars <= scene.MAX_CARS)
    return world


def drive(world, first_step, steps):
    """Set the controls from Python and step, `steps` times. Returns car-steps per CPU-second."""
    script = [scene.controls(n / world.hz) for n in range(first_step, first_step + steps)]
    cars = len(world.fleet)
    control, step = (world.cars[0] if cars == 1 else world.fleet).control, world.step
    start = time.process_time()
    for throttle, brake, steer in script:
        control(throttle=throttle, brake=brake, steer_angle=steer)
        step()
    return cars * steps / (time.process_time() - start)


def check(world):
    """The peers' own evidence that the cars drove, on each whole copy of the scene."""
    fleet = world.fleet
    state = np.hstack([fleet.position, fleet.orientation, fleet.velocity])
    copies = [sanity(state[n : n + scene.MAX_CARS]) for n in range(0, len(state), scene.MAX_CARS)]
    return {key: min(copy[key] for copy in copies) for key in copies[0]}


def measure(car, cars, hz, seconds, repeats):
    build(car, 1).step()
    empty_mb = peak_rss_mb()
    world = build(car, cars, hz)
    launch, steps = round(scene.LAUNCH_SECONDS * hz), round(seconds * hz)
    drive(world, 0, launch)
    rates = [round(drive(world, launch + n * steps, steps)) for n in range(repeats)]
    return {
        "car_steps_per_cpu_s": round(statistics.median(rates)),
        "runs": rates,
        "peak_kb_per_car": round((peak_rss_mb() - empty_mb) * 1024 / cars, 1),
        **check(world),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--car", choices=CARS, default="scene")
    parser.add_argument("--cars", type=int, default=20)
    parser.add_argument("--hz", type=int, default=120)
    parser.add_argument("--seconds", type=float, default=5.0)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = vars(parser.parse_args())
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(json.dumps(arguments | measure(**arguments)))


if __name__ == "__main__":
    main()
