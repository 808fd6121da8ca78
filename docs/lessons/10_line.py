"""Lesson 10. The racing line on mixed surfaces, and a driver of your own."""

import math
from functools import cache

import numpy as np

import hairpin as hp

PREDICTION = None  # m/s: put your answer here

BRAVERY = 0.7  # the share of the grip that the driver dares to use
RACING_LINE = False  # or else the middle of the road

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert BRAVERY >= 0.02, "with so little it would crawl for minutes, or never move: try 0.02 or more"
assert BRAVERY <= 100, "1 is all the grip that there is: try up to 100"

# Two straights and two bends of 25 m radius. Snow covers all but the outside of the first.
BEND = [(25 * math.sin(n * math.pi / 8), -25 * math.cos(n * math.pi / 8)) for n in range(9)]
HALF = [(0, -25), (10, -25), (20, -25), *((30 + x, y) for x, y in BEND), (20, 25), (10, 25)]
SNOW = {"surface": "snow", "centre": (30, 0), "radius": 26.5, "on": "road"}
TRACK = hp.Track.from_points(
    HALF + [(-x, -y) for x, y in HALF], width=14, patches=[SNOW], name="snowy bend"
)
CAR = hp.load_car("roadster")
HZ = 30
PANEL = "plots"
RESTART = True


@cache
def plan(track):
    """For each metre of the lap: how far left of the middle to be, and how fast."""
    metres = np.arange(0, track.length)
    offset, curvature = np.zeros_like(metres), track.curvature(metres)
    if RACING_LINE:
        line = hp.racing_line(track, CAR, clearance=2, spacing=1)
        offset = np.interp(metres, line.track_distance, line.offset, period=track.length)
        curvature = np.interp(metres, line.track_distance, line.curvature, period=track.length)

    grip = BRAVERY * 9.81 * track.friction(metres, offset)
    speed = np.sqrt(grip / np.maximum(abs(curvature), 0.001))  # curvature is 1 / radius
    for n in [*reversed(range(len(metres)))] * 2:  # backwards: leave room to brake
        after = speed[(n + 1) % len(metres)]
        speed[n] = min(speed[n], math.sqrt(after**2 + grip[n]))  # with half of the grip
    return metres, offset, speed


def drive(senses):
    """Your driver. `hairpin race --driver` looks for this name."""
    metres, offset, speed = plan(senses.track)
    here, lap = senses.lap_distance, senses.track.length
    look = 3 + 0.3 * senses.speed
    aim = senses.road_ahead(look, np.interp(here + look, metres, offset, period=lap))
    too_slow = np.interp(here + 2, metres, speed, period=lap) - senses.speed
    return {
        "steer_angle": 2.2 * CAR.wheelbase * aim.left / (aim.forward**2 + aim.left**2),
        "throttle": 2 * too_slow,
        "brake": -too_slow / 2,
    }


def on_input(car):
    return drive(car)


def on_plot(game):
    x, y, _ = game.car.position
    return {"speed, m/s": game.car.speed, "x, m": x, "y, m": y}


def on_event(game, event):
    if event.car != game.player or game.message:
        return
    if event.kind == "off_track":
        game.show("It slid off the road! The plan asked for more grip than the tyres had.")
        game.stop()
    elif event.kind == "lap":
        finish(game, f"The lap took {event.lap_time:.1f} s.")


def on_step(game):
    if game.time >= 55 and not game.message:
        finish(game, "The lap was not over after 55 s.")


def finish(game, lap):
    x, y = game.plots["x, m"].values, game.plots["y, m"].values
    halfway = game.plots["speed, m/s"].values[(x > 30) & (y >= 0)]
    if len(halfway):
        did = f"Halfway round the snowy bend it did {halfway[0]:.1f} m/s."
        game.show(f"{did} Your prediction: {PREDICTION}\n{lap}")
    else:
        game.show(f"It never got halfway round the snowy bend.\n{lap}")
    game.stop()


def on_draw(game, draw):
    metres, offset, _ = plan(game.track)
    draw.path(game.track.point(metres, offset), "yellow", closed=True)
