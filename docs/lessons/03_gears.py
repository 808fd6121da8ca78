"""Lesson 3. Torque, gears and shift points: how hard does it push, and when should it shift?"""

import numpy as np

import hairpin as hp

PREDICTION = None  # N: put your answer here

FIRST = 3  # first gear: turns in, for each turn out
SECOND = 2
FINAL_DRIVE = 4
SHIFT_RPM = 5000
MASS = 1200  # kg

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 0.1 <= FIRST <= 20, "a gear must turn the wheels forwards: try from 0.1 to 20"
assert 0.1 <= SECOND <= 20, "a gear must turn the wheels forwards: try from 0.1 to 20"
assert 0.1 <= FINAL_DRIVE <= 20, "a gear must turn the wheels forwards: try from 0.1 to 20"
assert FIRST > SECOND, f"first gear must have a greater ratio than SECOND, which is {SECOND}"
assert SHIFT_RPM >= 500, "it would leave first gear before the push was measured: try 500 or more"
assert 100 <= MASS <= 40_000, "try from a kart's 100 to a lorry's 40000"

CAR = hp.load_car("roadster").change(
    {
        "body.mass": MASS,
        "suspension.stiffness": 25 * MASS,
        "suspension.bump_damping": 2 * MASS,
        "suspension.rebound_damping": 2 * MASS,
        "engine.torque_curve": [[0, 150], [5000, 150], [8000, 0]],  # [rpm, N·m]
        "engine.redline_rpm": 7500,
        "gearbox.ratios": [FIRST, SECOND],
        "gearbox.final_drive": FINAL_DRIVE,
        "wheels.radius": 0.3,
        "drivetrain.layout": "awd",
        # Take away everything that the formula leaves out.
        "drivetrain.coupling": "rigid",
        "engine.idle_rpm": 0,
        "engine.inertia": 0.001,
        "gearbox.efficiency": 1,
        "gearbox.shift_time": 0,
        "aero.drag_area": 0,
        "tyres.rolling_resistance": 0,
        "wheels.inertia": 0.05,
    }
)
TRACK = "proving-ground"
OVERLAYS = ["acceleration"]
PANEL = "engine"
RESTART = True


def on_setup(game):
    game.car.reset((0, 0), heading=0)


def on_input(car):
    shifted = car.gear == 2 or car.rpm >= SHIFT_RPM
    return {"gear": 2 if shifted else 1, "throttle": 1, "brake": 0, "steer": 0}


def on_plot(game):
    car = game.car
    return {"push, N": MASS * car.acceleration[0], "speed, m/s": car.speed, "rpm": car.rpm}


def on_step(game):
    car = game.car
    if (car.speed >= 20 or game.time >= 30) and not game.message:
        push, rpm = game.plots["push, N"].values, game.plots["rpm"].values
        in_first = np.maximum.accumulate(rpm) < min(SHIFT_RPM, 5000)  # and at its full torque
        in_first[0] = True
        first = np.median(push[in_first])
        text = f"First gear pushed with {first:.0f} N. Your prediction: {PREDICTION}\n"
        if first < 0.98 * 150 * FIRST * FINAL_DRIVE / 0.3:
            text += "That is all the tyres could give.\n"
        if car.speed >= 20:
            text += f"It reached 20 m/s in {game.time:.2f} s."
        else:
            why = "the engine is out of revs" if car.rpm > 7000 else "the push is too weak"
            text += f"After 30 s it does only {car.speed:.1f} m/s in gear {car.gear}: {why}."
        game.show(text)
        game.stop()


def on_draw(game, draw):
    draw.label(game.car.position + (0, 0, 1), f"gear {game.car.gear}, {game.car.rpm:.0f} rpm")
