"""Lesson 1. Speed, distance and time: how far does a car go before it stops?"""

import hairpin as hp

PREDICTION = None  # m: put your answer here

SPEED = 20  # m/s
THINKING = 1  # s before the driver brakes
BRAKING = 5  # m/s²: the speed that is lost in each second

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 0 <= SPEED <= 340, "try from 0 up to the speed of sound, which is 340"
assert THINKING >= 0, "nobody can brake before they see the light"
assert BRAKING > 0, "the car never stops unless it loses some speed in each second"

CAR = hp.load_car("roadster").change(
    {
        "body.mass": 1200,
        "brakes.max_torque": 7200,  # the whole pedal asks for 20 m/s²
        # Take away everything that the formula leaves out.
        "aero.drag_area": 0,
        "tyres.rolling_resistance": 0,
        "wheels.inertia": 0.001,
    }
)
TRACK = "proving-ground"
OVERLAYS = ["velocity"]
PANEL = "plots"
RESTART = True


def on_setup(game):
    game.car.reset((0, 0), heading=0, speed=SPEED)


def on_input(car):
    pedal = min(BRAKING / 20, 1) if car.time >= THINKING else 0
    return {"gear": 0, "throttle": 0, "steer": 0, "brake": pedal}


def on_plot(game):
    return {"speed, m/s": game.car.speed, "distance, m": game.car.position[0]}


def on_step(game):
    car = game.car
    if not game.message and (text := result(car.velocity[0], car.position[0], game.time)):
        game.show(text)
        game.stop()


def result(speed, distance, time):
    if speed < 0.001:
        limit = "\nThe tyres could take away only about 10 m/s each second." if BRAKING > 10 else ""
        return f"Stopped in {distance:.1f} m. Your prediction: {PREDICTION}{limit}"
    if distance > 1400 or time >= 55:
        rest = speed * max(THINKING - time, 0) + speed**2 / (2 * min(BRAKING, 10))
        return (
            f"Out of {'road' if distance > 1400 else 'time'}, and still doing {speed:.3g} m/s.\n"
            f"It would stop in about {distance + rest:.0f} m. Your prediction: {PREDICTION}"
        )
    return None


def on_draw(game, draw):
    if PREDICTION is not None and PREDICTION <= 1400:
        draw.line((PREDICTION, -7), (PREDICTION, 7), "yellow", width=5)
        draw.label((PREDICTION, 0), "your prediction", "yellow")
