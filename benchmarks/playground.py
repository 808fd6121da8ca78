"""The playground's own work in a frame, with 20 cars and every overlay, and its memory over time.

Work is this thread's CPU time. A software driver does its drawing inside OpenGL's calls, so the
three that make pixels are skipped while it is timed. The rest of the driver's work stays in.
Usage: playground.py [MINUTES], of simulated racing for the memory test (30 by default). With 0 it
only times the frames, which is quick.
It exits with 1 if a target is missed.
"""

import gc
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from unittest import mock

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["SDL_AUDIODRIVER"] = "dummy"

from functools import partial

import moderngl

import hairpin as hp
from hairpin.app.context import open_context
from hairpin.app.screens.game.screen import GameScreen
from hairpin.app.sound.output import AudioDevice, Sound
from hairpin.app.sound.waveforms import RATE
from hairpin.game.app.runner import Runner
from hairpin.game.playground.main import one_race
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.overlay.overlays import OVERLAYS

CARS, FPS, FRAMES, ROUNDS = 20, 60, 120, 7
LONG_FRAME = 0.25  # s: for the memory test, which is of the race's length
MOST_SHARE, MOST_GROWTH_MB = 0.25, 5.0
PIXEL_CALLS = (
    (moderngl.VertexArray, "render"),
    (moderngl.Framebuffer, "clear"),
    (moderngl.Context, "copy_framebuffer"),
)


def skip(*arguments, **options):
    pass


@contextmanager
def no_pixels():
    with ExitStack() as stack:
        for owner, name in PIXEL_CALLS:
            stack.enter_context(mock.patch.object(owner, name, skip))
        yield


class PacedDevice(AudioDevice):
    """Its queue drains by the game's time, so that as much sound is made as at 60 Hz."""

    queued = 0

    def play(self, block):
        super().play(block)
        self.queued += len(block)


def play_frame(context, seconds, draw=True):
    speaker = context.sound._device
    speaker.queued = max(speaker.queued - round(RATE * seconds), 0)
    context.app.frame(seconds, draw=draw)


def start_race(context):
    context.settings.overlays, context.settings.quality = tuple(OVERLAYS), "low"
    setup = RaceSetup("circuit", hp.load_car("roadster"), rivals=CARS - 1, self_driving=True)
    screen = GameScreen(context, partial(Runner, one_race(setup)))
    with mock.patch("hairpin.app.sound.output.AudioDevice", PacedDevice):
        context.sound = Sound(context.settings)  # a window that is offscreen has none
    context.app.push(screen)
    while not screen.display.scene:
        play_frame(context, 0.0, draw=False)
    hp.BestLaps().watch(screen.display.scene.source)  # as when a person drives
    for _ in range(5 * FPS):
        play_frame(context, 1 / FPS, draw=False)
    play_frame(context, 1 / FPS)
    return screen


def frame_cost(context, what):
    """The median, over the rounds, of a frame's mean cost."""
    costs = []
    with no_pixels():
        for _ in range(ROUNDS):
            start = time.thread_time()
            for _ in range(FRAMES):
                play_frame(context, 1 / FPS)
            costs.append((time.thread_time() - start) / FRAMES)
    cost = statistics.median(costs)
    spread = f"rounds from {min(costs) * 1e3:.2f} to {max(costs) * 1e3:.2f}"
    print(f"{what}: {cost * 1e3:.2f} ms ({spread}), {cost * FPS:.0%} of a 60 Hz frame", flush=True)
    return cost


def resident_mb():
    """What the process holds now where the system tells, and otherwise the most it has held."""
    gc.collect()
    try:
        with open("/proc/self/statm") as file:  # noqa: PTH123
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    except OSError:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def memory_growth(context, race, minutes):
    """From a sixth of the way, when the rewind and the skid marks are full, to the peak.

    It makes no pixels. For each picture a software driver takes megabytes of scratch memory,
    which the allocator gives back after some and keeps after others.
    """
    sizes = []
    for minute in range(minutes):
        with no_pixels():
            while race.time < 60 * (minute + 1):
                play_frame(context, LONG_FRAME)
        sizes.append(resident_mb())
        print(f"  minute {minute + 1}: {sizes[-1]:.1f} MB", flush=True)
    return max(sizes[minutes // 6 :]) - sizes[minutes // 6]


def main(minutes):
    with tempfile.TemporaryDirectory() as folder, open_context(offscreen=True) as context:
        os.environ["HAIRPIN_DATA"] = folder
        screen = start_race(context)
        cost = frame_cost(context, f"{CARS} cars, all overlays")
        screen.scene.viewer.panels.shown = "tyres"
        frame_cost(context, "with the tyres panel too")
        growth = memory_growth(context, screen.display.scene.source, minutes) if minutes else 0.0
        if minutes:
            print(f"memory grew by {growth:.1f} MB (at most {MOST_GROWTH_MB:g})")
    return cost * FPS < MOST_SHARE and growth < MOST_GROWTH_MB


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if len(sys.argv) > 1 else 30) else 1)
