"""The JavaScript binding beside npm's Jolt and Rapier, on the peers' scene, as ratios from one run.

    npm install --prefix benchmarks/node
    uv run python benchmarks/node_speed.py

All run in one Node process, and take short turns, since the machine's speed drifts.
"""

import gzip
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scene_drive import CARS, build, sanity, scene

HERE = Path(__file__).resolve().parent
HZ, TURNS = 120, 15
# For each number of cars: steps to pull away and for V8 to optimise, and steps in a turn.
STEPS = {1: (4800, 480), 20: (1800, 240), 1024: (300, 8)}


def write_scenes(folder):
    export = "-m", "hairpin", "export", "--for", "js", "--cars", "1", "-o", folder
    subprocess.run([sys.executable, *export], check=True, stdout=subprocess.DEVNULL)
    for car in CARS:
        for cars in STEPS:
            build(car, cars, HZ).save_scene(folder / f"{car}-{cars}.scene")
    hills, longest = scene.hills(), max(first + TURNS * steps for first, steps in STEPS.values())
    data = {name: value for name, value in vars(scene).items() if name.isupper()} | {
        "hz": HZ,
        "vertices": hills.vertices.tolist(),
        "triangles": hills.triangles.tolist(),
        "starts": {cars: scene.start_poses(cars)[:, :3].tolist() for cars in STEPS},
        "controls": [scene.controls(n / HZ) for n in range(longest)],
    }
    (folder / "scene.json").write_text(json.dumps(data))


def compare(folder, cars):
    """A run counts only if every engine's cars really drove."""
    node = "node", "--no-liftoff"  # or V8 would still be optimising some engines as they are timed
    command = *node, HERE / "node" / "turns.js", folder, cars, *STEPS[cars], TURNS
    done = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE)
    results = json.loads(done.stdout)
    fastest_peer = np.max([one["rates"] for name, one in results.items() if name not in CARS], 0)
    print(f"{cars} cars: car-steps a CPU-second, and times the fastest peer in each turn")
    faults = []
    for name, result in results.items():
        checks = [sanity(np.array(state)) for state in result["states"]]
        speed = round(statistics.mean(check["mean_speed_m_s"] for check in checks), 1)
        sound = all(check["share_upright"] == check["share_on_plot"] == 1 for check in checks)
        if not (sound and 5 <= speed <= 8):  # over all turns, since the hills vary it
            faults.append(f"{name} didn't drive: {checks}")
        low, middle, high = statistics.quantiles(result["rates"] / fastest_peer)
        rate = statistics.median(result["rates"])
        print(f"  {name:13}{rate:10,.0f}{middle:7.2f} ({low:.2f} to {high:.2f}), at {speed} m/s")
    if faults:
        sys.exit("\n".join(faults))


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_scenes(folder)
        module = (folder / "hairpin" / "hairpin.wasm").read_bytes()
        print(f"The module: {len(module):,} bytes, and {len(gzip.compress(module)):,} gzipped")
        for cars in STEPS:
            compare(folder, cars)


if __name__ == "__main__":
    main()
