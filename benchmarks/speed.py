"""hairpin beside Bullet, Jolt and Rapier on their own scene, as ratios from one run.

    uv run python benchmarks/speed.py --peers-python PATH

PATH is the Python of an environment made as ../shared/peers/README.md says. Each engine runs in a
process of its own, on one core, and they take turns, since the machine's speed drifts.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

from speed_chart import chart

HERE = Path(__file__).resolve().parent
PEER_SPEED = HERE.parents[1] / "shared" / "peers" / "peer_speed.py"
PEERS, OURS = ("bullet", "jolt", "rapier"), ("scene", "roadster")
SECONDS = {1: 20, 20: 5, 1024: 1, 100_000: 0.25}  # simulated, for each repeat
CROWD = 100_000


def run(command, cars):
    """Run one engine. It counts only if its cars really drove."""
    options = ["--cars", str(cars), "--seconds", str(SECONDS[cars]), "--repeats", "3"]
    done = subprocess.run([*command, *options], stdout=subprocess.PIPE, text=True, check=True)
    result = json.loads(done.stdout.splitlines()[-1])
    upright_and_on_plot = result["share_upright"] == result["share_on_plot"] == 1
    if not (upright_and_on_plot and 5 <= result["mean_speed_m_s"] <= 8):
        sys.exit(f"this run failed the sanity check: {result}")
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    arguments = parser.parse_args()
    commands = {peer: [arguments.peers_python, PEER_SPEED, "--peer", peer] for peer in PEERS}
    commands |= {car: [sys.executable, HERE / "scene_drive.py", "--car", car] for car in OURS}

    print("Thousands of car-steps a CPU-second, and times the fastest peer's")
    print(f"{'cars':>6}", *(f"{name:>9}" for name in commands), *(f"{car:>9}" for car in OURS))
    table = {}
    for cars in (1, 20, 1024):
        rounds = [
            {name: run(command, cars)["car_steps_per_cpu_s"] for name, command in commands.items()}
            for _ in range(arguments.rounds)
        ]
        rates = [statistics.median(each[name] for each in rounds) for name in commands]
        ratios = [
            statistics.median(each[car] / max(each[peer] for peer in PEERS) for each in rounds)
            for car in OURS
        ]
        print(f"{cars:6}", *(f"{r / 1e3:9.0f}" for r in rates), *(f"{r:8.1f}×" for r in ratios))
        table[cars] = dict(zip(commands, rates, strict=True))
    if arguments.chart:
        arguments.chart.write_text(chart(table, OURS), "utf-8")

    pairs = [[run(commands["scene"], n) for n in (1024, CROWD)] for _ in range(arguments.rounds)]
    share = statistics.median(
        crowd["car_steps_per_cpu_s"] / few["car_steps_per_cpu_s"] for few, crowd in pairs
    )
    print(f"{CROWD:,} cars step at {share:.0%} of the 1024-car rate for each car,")
    print(f"in {pairs[0][1]['peak_kb_per_car']} kB each at the process's peak")


if __name__ == "__main__":
    main()
