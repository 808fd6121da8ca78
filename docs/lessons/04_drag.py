"""Lesson 4. Drag and top speed: a kart speeds up until the air pushes back as hard."""

import hairpin as hp

PREDICTION = None  # m/s: put your answer here

POWER = 7500  # W
DRAG_AREA = 0.8  # m²
MASS = 150  # kg
AIR_DENSITY = 1.2  # kg/m³

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 0 <= POWER <= 1e6, "try from no engine, 0, to a racing car's 1000000"
assert 0 <= DRAG_AREA <= 10, "air can only hold it back: try from 0 to a lorry's 10"
assert 50 <= MASS <= 10_000, "try from 50 to 10000"
assert 0 <= AIR_DENSITY <= 10, "try from the Moon's 0 to 10"

CAR = hp.load_car("kart").change(
    {
        "body.mass": MASS,
        "body.roll_inertia": MASS / 10,
        "body.pitch_inertia": MASS / 5,
        "body.yaw_inertia": MASS / 4,
        "suspension.stiffness": 200 * MASS,
        "suspension.bump_damping": 5 * MASS,
        "suspension.rebound_damping": 5 * MASS,
        "aero.drag_area": DRAG_AREA,
        "aero.air_density": AIR_DENSITY,
        "tyres.rolling_resistance": 0,
    }
)
TRACK = "proving-ground"
HZ = 30
PANEL = "plots"
RESTART = True


def on_setup(game):
    game.car.reset((0, 0), heading=0, speed=10)


def on_input(car):
    return {"gear": 0, "throttle": 0, "brake": 0, "steer": 0}  # its own engine rests


def push(speed):
    """Of a perfect engine, which gives all its power at any speed."""
    return POWER / max(speed, 0.1)


def drag(speed):
    """Only for the plot and the arrow: the physics works out its own."""
    return AIR_DENSITY * DRAG_AREA * speed**2 / 2


def on_step(game):
    speed = game.car.speed
    game.car.add_force((push(speed), 0, 0))
    steady = abs(push(speed) - drag(speed)) < 0.004 * push(speed)
    out_of_road = game.car.position[0] > 1400
    if (steady or out_of_road or game.time >= 50) and not game.message:
        text = f"After {game.time:.0f} s it is doing {speed:.1f} m/s. Your prediction: {PREDICTION}"
        if steady:
            text += "\nThe drag now equals the push, so that is its top speed."
        elif drag(speed) == 0:
            text += "\nWith no drag, there is no top speed."
        else:
            top = speed * (push(speed) / drag(speed)) ** (1 / 3)
            lacking = "road" if out_of_road else "time"
            text += f"\nGiven more {lacking}, it would settle at {top:.1f} m/s."
        game.show(text)
        game.stop()


def on_plot(game):
    speed = game.car.speed
    return {"speed, m/s": speed, "push, N": push(speed), "drag, N": drag(speed)}


def on_draw(game, draw):
    above, speed = game.car.position + (0, 0, 1), game.car.speed
    draw.arrow(above, above + (push(speed) / 200, 0, 0), "green")
    draw.arrow(above, above - (drag(speed) / 200, 0, 0), "red")
