"""Lesson 9. Lap timing, race position and the screen: chase a pace dot round a ring."""

import math

import hairpin as hp

PREDICTION = None  # s: put your answer here

RADIUS = 40  # m
SPEED = 15  # m/s
DOT_SPEED = 14  # m/s
HEAD_START = 20  # m, for the dot
COUNT_LAPS = True
FLAG_AHEAD = 40  # m from the camera
FLAG_LEFT = 10  # m

RING = [(math.sin(n * math.tau / 24), -math.cos(n * math.tau / 24)) for n in range(24)]
TRACK = hp.Track.from_points([(RADIUS * x, RADIUS * y) for x, y in RING], width=12, name="ring")
CAR = "roadster"
HZ = 30
OVERLAYS = ["gates"]
PANEL = "plots"
RESTART = True

crossings, passes = [], []  # the times when you crossed the line, and when you took the lead
place, leading = 0.0, False


def on_setup(game):
    game.car.reset((0.01, -RADIUS), heading=0, speed=SPEED)  # just over the line


def on_input(car):
    forward, left = car.ahead(6)
    throttle = 0.2 + 5 * (SPEED - car.speed)
    return {"steer_angle": left / forward, "throttle": throttle, "brake": 0, "gear": 2}


def progress(laps, metres):
    return laps * TRACK.length + metres if COUNT_LAPS else metres


def pixel_across(ahead, left):
    """On a screen 800 pixels wide, with a focal length of 400 pixels."""
    return 400 - 400 * left / ahead


def on_step(game, dt):
    global place, leading
    before, place = place, TRACK.locate(game.car.position).distance
    if before - place > TRACK.length / 2:  # it has jumped back to nearly 0
        past, short = place, TRACK.length - before
        crossings.append(game.time - dt * past / (past + short))

    yours = progress(len(crossings), place)
    dots = progress(*divmod(HEAD_START + DOT_SPEED * game.time, TRACK.length))
    if yours > dots and not leading:
        passes.append(game.time)
    leading = yours > dots
    game.plot("your lead, m", yours - dots)

    if game.time >= 25 and crossings and not game.message:
        lead = f"You first led at {passes[0]:.1f} s." if passes else "You never led."
        game.show(
            f"Your lap took {crossings[0]:.2f} s. Your prediction: {PREDICTION}\n{lead}\n"
            f"The flag is at pixel {pixel_across(FLAG_AHEAD, FLAG_LEFT):.0f}."
        )
        game.stop()


def on_draw(game, draw):
    dot = TRACK.point(HEAD_START + DOT_SPEED * game.time) + (0, 0, 0.5)
    draw.dot(dot, "pink", size=20)
    draw.label(dot, "2nd" if leading else "1st", "pink")
