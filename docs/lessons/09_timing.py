"""Lesson 9. Lap timing, race position and the screen: chase a pace dot round a ring."""

import math

import numpy as np

import hairpin as hp

PREDICTION = None  # s: put your answer here

RADIUS = 40  # m
SPEED = 15  # m/s
DOT_SPEED = 14  # m/s
HEAD_START = 20  # m, for the dot
COUNT_LAPS = True
FLAG_AHEAD = 40  # m from the camera
FLAG_LEFT = 10  # m

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 5 <= RADIUS <= 1000, "try from 5, which the car just fits round, to 1000"
assert SPEED >= 0.01, "it must go forwards to finish a lap: try 0.01 or more"
assert SPEED <= 3 * RADIUS, f"the lap would be a blur: on this ring, try up to {3 * RADIUS:g}"
assert abs(DOT_SPEED) <= 1e6, "try from -1000000, which is backwards, to 1000000"
assert abs(HEAD_START) <= 1e6, "try from -1000000, which is behind you, to 1000000"

ANGLES = [n * math.tau / 48 for n in range(48)]
RING = [(RADIUS * math.sin(angle), -RADIUS * math.cos(angle)) for angle in ANGLES]
TRACK = hp.Track.from_points(RING, width=min(12, RADIUS), name="ring")
# A slot car: its tyres do nothing, and `hold_in_slot` keeps it to any speed.
CAR = hp.load_car("roadster").change(
    {"tyres.lateral_grip": 0, "tyres.forward_grip": 0, "aero.drag_area": 0}
)
HZ = 60
OVERLAYS = ["gates"]
PANEL = "plots"
RESTART = True

crossings, passes = [], []  # the times when you crossed the line, and when you took the lead
place, leading = 0.0, False


def on_setup(game):
    game.car.reset((0.001, -RADIUS), heading=0, speed=SPEED)  # just over the line
    game.car.place(angular_velocity=(0, 0, SPEED / RADIUS))


def on_input(car):
    return {"gear": 0, "throttle": 0, "brake": 0, "steer_angle": CAR.wheelbase / RADIUS}


def hold_in_slot(car, time):
    """Pull it round the ring, and towards where it should be by now."""
    angle = SPEED * time / RADIUS
    outwards = np.array([math.sin(angle), -math.cos(angle), 0])
    forwards = np.array([math.cos(angle), math.sin(angle), 0])
    mend = 200 * (RADIUS * outwards - car.position) + 20 * (SPEED * forwards - car.velocity)
    car.add_force(CAR.body.mass * (mend - SPEED**2 / RADIUS * outwards) * (1, 1, 0))


def progress(laps, metres):
    return laps * TRACK.length + metres if COUNT_LAPS else metres


def pixel_across(ahead, left):
    """On a screen 800 pixels wide, with a focal length of 400 pixels."""
    return 400 - 400 * left / ahead


def on_step(game, dt):
    global place, leading
    hold_in_slot(game.car, game.time)
    before, place = place, TRACK.locate(game.car.position).distance
    if before - place > TRACK.length / 2:  # it has jumped back to nearly 0
        past, short = place, TRACK.length - before
        crossings.append(game.time - dt * past / (past + short))

    yours = progress(len(crossings), place)
    dots = progress(*divmod(HEAD_START + DOT_SPEED * game.time, TRACK.length))
    was_leading, leading = leading, yours > dots + 0.005  # by a nose, so that a tie is no lead
    if leading and not was_leading:
        passes.append(game.time)
    game.plot("your lead, m", yours - dots)

    settled = crossings and (passes or (COUNT_LAPS and DOT_SPEED >= SPEED))
    if game.time >= (25 if settled else 55) and not game.message:
        lap, lead = lap_result(game.time), lead_result(game.time, dots - yours)
        game.show(f"{lap} Your prediction: {PREDICTION}\n{lead}\n{flag_result()}")
        game.stop()


def lap_result(time):
    if crossings:
        return f"Your lap took {crossings[0]:.2f} s."
    return f"Out of time. At this rate, the lap would take {time * TRACK.length / place:.0f} s."


def lead_result(time, behind):
    if passes:
        return f"You first led at {passes[0]:.1f} s."
    if DOT_SPEED >= SPEED:
        return "You never led: you are no faster than the dot."
    if not COUNT_LAPS:
        return f"You had not led after {time:.0f} s."
    return f"At this rate, you would first lead at {time + behind / (SPEED - DOT_SPEED):.0f} s."


def flag_result():
    if FLAG_AHEAD == 0:
        return "The flag has no pixel: it is level with the camera, and you can't divide by 0."
    pixel = pixel_across(FLAG_AHEAD, FLAG_LEFT)
    if FLAG_AHEAD < 0:
        return f"The flag is at pixel {pixel:z.0f}, says the formula. But it is behind the camera!"
    return f"The flag is at pixel {pixel:z.0f}{'' if 0 <= pixel <= 800 else ', off the screen'}."


def on_draw(game, draw):
    dot = TRACK.point(HEAD_START + DOT_SPEED * game.time) + (0, 0, 0.5)
    draw.dot(dot, "pink", size=20)
    draw.label(dot, "2nd" if leading else "1st", "pink")
