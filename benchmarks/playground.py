"""The playground's own work in a frame, with 20 cars and every overlay, and its memory over time.

Work is this thread's CPU time, less what is spent in the calls that make the OpenGL driver draw.
Usage: playground.py [MINUTES], of simulated racing for the memory test (30 by default; 0 skips it).
It exits with 1 if a target is missed.
"""

import gc
import os
import statistics
import sys
import tempfile
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import moderngl

import hairpin as hp
from hairpin.app.driving import DrivingScreen
from hairpin.app.lineup import Lineup
from hairpin.app.sound.sound import Synthesiser
from hairpin.app.sound.timbres import RATE
from hairpin.app.stage import open_stage
from hairpin.overlay.overlays import OVERLAYS

CARS, FPS, FRAMES = 20, 60, 120
MOST_SHARE, MOST_GROWTH_MB = 0.25, 5.0
DRIVER_CALLS = {
    moderngl.VertexArray: ["render"],
    moderngl.Framebuffer: ["clear", "use"],
    moderngl.Context: ["copy_framebuffer", "clear"],
    moderngl.Buffer: ["write", "orphan"],
    moderngl.Texture: ["write", "build_mipmaps"],
}


class DriverClock:
    """Adds up the time spent in the driver's calls."""

    def __init__(self):
        self.seconds = 0.0
        for owner, names in DRIVER_CALLS.items():
            for name in names:
                setattr(owner, name, self._timed(getattr(owner, name)))

    def _timed(self, method):
        def timed(*arguments, **options):
            start = time.thread_time()
            result = method(*arguments, **options)
            self.seconds += time.thread_time() - start
            return result

        return timed


def start_race(stage):
    stage.settings.overlays, stage.settings.quality = tuple(OVERLAYS), "low"
    lineup = Lineup("circuit", hp.load_car("roadster"), rivals=CARS - 1, self_driving=True)
    screen = DrivingScreen(stage, lineup, lineup.make_race())
    hp.BestLaps().watch(screen.race)  # as when a person drives
    stage.app.push(screen)
    for _ in range(5 * FPS):
        stage.app.frame(1 / FPS, draw=False)
    stage.app.frame(1 / FPS)
    return screen


def frame_cost(stage, screen, driver):
    synthesiser, viewer, costs = Synthesiser(), screen.viewer, []
    for _ in range(FRAMES):
        driver.seconds, start = 0.0, time.thread_time()
        stage.app.frame(1 / FPS)
        synthesiser.render(RATE // FPS, viewer.frame, [CARS - 1], viewer.views[0])
        costs.append(time.thread_time() - start - driver.seconds)
    return statistics.fmean(costs)


def resident_mb():
    """What the process holds now where the system tells, and otherwise the most it has held."""
    gc.collect()
    try:
        with open("/proc/self/statm") as file:  # noqa: PTH123
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    except OSError:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def memory_growth(stage, minutes):
    """From a sixth of the way, when the rewind and the skid marks are full, to the end."""
    sizes = []
    for minute in range(minutes):
        for n in range(60 * 20):
            stage.app.frame(1 / 20, draw=n % 200 == 0)
        sizes.append(resident_mb())
        print(f"  minute {minute + 1}: {sizes[-1]:.1f} MB", flush=True)
    return sizes[-1] - sizes[minutes // 6]


def main(minutes):
    driver = DriverClock()
    with tempfile.TemporaryDirectory() as folder, open_stage(offscreen=True) as stage:
        os.environ["HAIRPIN_DATA"] = folder
        screen = start_race(stage)
        cost = frame_cost(stage, screen, driver)
        print(f"{CARS} cars, all overlays: {cost * 1e3:.2f} ms, {cost * FPS:.0%} of a 60 Hz frame")
        screen.viewer.panels.shown = "tyres"
        print(f"with the tyres panel too: {frame_cost(stage, screen, driver) * 1e3:.2f} ms")
        growth = memory_growth(stage, minutes) if minutes else 0.0
        if minutes:
            print(f"memory grew by {growth:.1f} MB (at most {MOST_GROWTH_MB:g})")
    return cost * FPS < MOST_SHARE and growth < MOST_GROWTH_MB


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if len(sys.argv) > 1 else 30) else 1)
