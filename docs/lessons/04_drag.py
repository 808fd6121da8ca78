"""Lesson 4. Drag and top speed: a kart speeds up until the air pushes back as hard."""

import hairpin as hp

PREDICTION = None  # m/s: put your answer here

POWER = 7500  # W
DRAG_AREA = 0.8  # m²
MASS = 150  # kg
AIR_DENSITY = 1.2  # kg/m³

CAR = hp.load_car("kart").change(
    {
        "body.mass": MASS,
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
    return POWER / max(speed, 1)


def drag(speed):
    """Only for the plot and the arrow: the physics works out its own."""
    return AIR_DENSITY * DRAG_AREA * speed**2 / 2


def on_step(game):
    speed = game.car.speed
    game.car.add_force((push(speed), 0, 0))
    if game.time >= 25 and not game.message:
        game.show(f"After 25 s it is doing {speed:.1f} m/s. Your prediction: {PREDICTION}")
        game.stop()


def on_plot(game):
    speed = game.car.speed
    return {"speed, m/s": speed, "push, N": push(speed), "drag, N": drag(speed)}


def on_draw(game, draw):
    above, speed = game.car.position + (0, 0, 1), game.car.speed
    draw.arrow(above, above + (push(speed) / 200, 0, 0), "green")
    draw.arrow(above, above - (drag(speed) / 200, 0, 0), "red")
