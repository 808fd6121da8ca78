"""Lesson 3. Torque, gears and shift points: how hard does it push, and when should it shift?"""

import hairpin as hp

PREDICTION = None  # N: put your answer here

FIRST = 3  # first gear: turns in, for each turn out
SECOND = 2
FINAL_DRIVE = 4
SHIFT_RPM = 5000

MASS = 1200  # kg
CAR = hp.load_car("roadster").change(
    {
        "body.mass": MASS,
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
    if game.car.speed >= 20 and not game.message:
        push = game.plots["push, N"]
        early = push.values[(push.times > 0.1) & (push.times < 0.3)].mean()
        game.show(
            f"First gear pushed with {early:.0f} N. Your prediction: {PREDICTION}\n"
            f"It reached 20 m/s in {game.time:.2f} s."
        )
        game.stop()


def on_draw(game, draw):
    draw.label(game.car.position + (0, 0, 1), f"gear {game.car.gear}, {game.car.rpm:.0f} rpm")
