"""Prints a digest of each thing that must be the same on every machine, all made afresh.

    python tests/digests.py FOLDER

The first run leaves its input files and a snapshot of each race in the folder. Later runs, which
may be on other machines, read those files and race on from those snapshots.
"""

import hashlib
import math
import sys
from pathlib import Path

import gymnasium
import numpy as np

import hairpin as hp
import hairpin.gym
from hairpin.content.caches import LINES, TRACKS
from hairpin.content.cars.loading import preset_names

TYRE = """\
[MODEL]
FITTYP = 61
[VERTICAL]
FNOMIN = 4000
[LONGITUDINAL_COEFFICIENTS]
PCX1 = 1.6
PDX1 = 1.2
PKX1 = 24
PKX3 = 0.2
[LATERAL_COEFFICIENTS]
PCY1 = 1.3
PDY1 = 0.9
PKY1 = -20
PKY2 = 1
"""
BROCHURE = {
    "mass": 1133,
    "wheelbase": 2.31,
    "front_weight_share": 0.5,
    "layout": "rwd",
    "peak_torque": 201,
    "peak_torque_rpm": 4600,
    "peak_power_kw": 116,
    "peak_power_rpm": 6000,
    "redline_rpm": 6900,
    "ratios": [5.1, 3.0, 2.0, 1.6, 1.3, 1.0],
    "final_drive": 2.9,
    "tyre": "205/45R17",
    "drag_area": 0.69,
}


def digest(*arrays):
    """Adding zero turns -0.0 into 0.0."""
    data = b"".join((np.asarray(array, float) + 0.0).tobytes() for array in arrays)
    return hashlib.sha256(data).hexdigest()


def shared(path, content):
    """The file, which only the first run writes."""
    if not path.exists():
        path.write_bytes(content)
    return path


def gps_log():
    """A noisy lap of a hilly loop."""
    noise, points = np.random.default_rng(1).normal(0, 3e-6, (300, 2)), []
    for n, (north, east) in enumerate(noise):
        angle = math.tau * n / 300
        radius = 1e-3 * (1 + 0.2 * math.sin(3 * angle))
        place = 52 + radius * math.sin(angle) + north, 1.6 * radius * math.cos(angle) + east
        height = f"<ele>{3 * math.sin(angle):.2f}</ele>"
        points.append(f'<trkpt lat="{place[0]:.7f}" lon="{place[1]:.7f}">{height}</trkpt>')
    return f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>".encode()


def readings(fleet):
    wheels = [wheel for car in fleet for wheel in car.wheels]
    angles = fleet.heading, fleet.pitch, fleet.roll, fleet.slip_angle
    return digest(fleet.energy, *angles, [(one.slip_angle, one.steer_angle) for one in wheels])


def on_a_plane(specs):
    world = hp.World(hp.Ground.flat(slope=0.07), hz=60)
    fleet = world.add_cars(specs, [(0, 9 * n) for n in range(len(specs))], heading=0.3, speed=15)
    world.add_wall((30, -20), (55, 150))
    fleet.control(throttle=1, steer=0.1)
    world.run(4)
    return world.state_hash() + readings(fleet)


def race_on(track, presets, snapshot):
    race = hp.Race(hp.World(track), laps=1, seed=5)
    for name in presets:
        race.add_car(hp.load_car(name), driver=hp.Driver(skill=0.9))
    race.run(12)
    ours = race.world.state_hash()
    race.restore(shared(snapshot, bytes(race.snapshot())).read_bytes())
    race.run(3)
    return ours + race.world.state_hash()


def episodes():
    ranges = {"body.mass": (900, 1400), "aero.drag_area": (0.5, 1.0)}
    cars = gymnasium.make_vec(
        "hairpin/Race-v0", 8, track="rallycross", randomise=ranges, variants=4
    )
    cars.reset(seed=3)
    return digest(*(part for _ in range(60) for part in cars.step(np.full((8, 2), 0.4))[:2]))


def main(folder):
    TRACKS.source = LINES.source = None  # so that nothing is fetched
    specs = [hp.load_car(name) for name in preset_names()]
    tyre = shared(folder / "tyre.tir", TYRE.encode())
    specs += [hp.load_car().change({"tyres.file": str(tyre)}), hp.CarSpec.from_brochure(**BROCHURE)]
    print("plane", on_a_plane(specs))
    logged = hp.load_track(shared(folder / "lap.gpx", gps_log()))
    print("logged", race_on(logged, ["hatchback", "arcade"], folder / "logged.snapshot"))
    rallycross = hp.load_track("rallycross")
    print("rallycross", race_on(rallycross, ["rally", "kart"], folder / "rallycross.snapshot"))
    print("gym", episodes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
