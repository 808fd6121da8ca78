"""Lesson 1. Speed, distance and time: how far does a car go before it stops?"""

import hairpin as hp

PREDICTION = None  # m: put your answer here

SPEED = 20  # m/s
THINKING = 1  # s before the driver brakes
BRAKING = 5  # m/s²: the speed that is lost in each second

MASS, WHEEL_RADIUS, BRAKE_TORQUE = 1200, 0.3, 7200  # kg, m, N·m
CAR = hp.load_car("roadster").change(
    {
        "body.mass": MASS,
        "brakes.max_torque": BRAKE_TORQUE,
        # Take away everything that the formula leaves out.
        "aero.drag_area": 0,
        "tyres.rolling_resistance": 0,
        "wheels.inertia": 0.05,
    }
)
TRACK = "proving-ground"
HZ = 60
OVERLAYS = ["velocity"]
PANEL = "plots"
RESTART = True


def on_setup(game):
    game.car.reset((0, 0), heading=0, speed=SPEED)


def on_input(car):
    pedal = MASS * BRAKING * WHEEL_RADIUS / BRAKE_TORQUE
    return {"gear": 0, "throttle": 0, "steer": 0, "brake": pedal if car.time >= THINKING else 0}


def on_plot(game):
    return {"speed, m/s": game.car.speed, "distance, m": game.car.position[0]}


def on_step(game):
    if game.car.speed < 0.05 and not game.message:
        game.show(f"Stopped in {game.car.position[0]:.1f} m. Your prediction: {PREDICTION}")
        game.stop()


def on_draw(game, draw):
    if PREDICTION is not None:
        draw.line((PREDICTION, -7), (PREDICTION, 7), "yellow", width=5)
        draw.label((PREDICTION, 0), "your prediction", "yellow")
