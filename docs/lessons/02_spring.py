"""Lesson 2. Spring and damper: press the car down, let go, and time one bounce."""

import hairpin as hp

PREDICTION = None  # s: put your answer here

MASS = 1200  # kg, on four springs
STIFFNESS = 15000  # N/m, of each spring
DAMPING = 300  # N·s/m, of each damper
PRESS = 0.04  # m

SAG = MASS * 9.81 / (4 * STIFFNESS)
CAR = hp.load_car("roadster").change(
    {
        "body.mass": MASS,
        "suspension.stiffness": STIFFNESS,
        "suspension.bump_damping": DAMPING,
        "suspension.rebound_damping": DAMPING,
        # Softer springs are made longer, so that the car always stands at the same height.
        "suspension.length": 0.35 + SAG,
        "suspension.travel": 0.15 + SAG,
    }
)
TRACK = "proving-ground"
OVERLAYS = ["springs"]
PANEL = "plots"
RESTART = True

tops = []  # the time of the top of each bounce


def on_setup(game):
    game.car.reset((0, 0), heading=0)
    game.car.place(position=game.car.position - (0, 0, PRESS))


def height(car):
    """Above where it rests."""
    return car.position[2] - CAR.centre_height


def on_plot(game):
    return {"height, cm": 100 * height(game.car)}


def on_step(game, dt):
    car = game.car
    rising = car.velocity[2]
    was_rising = rising - car.acceleration[2] * dt
    if was_rising > 0 >= rising and height(car) > 0.0001:
        tops.append(game.time)

    if game.time >= 4 and not game.message:
        if len(tops) < 2:
            game.show("It did not bounce.")
        else:
            period = (tops[-1] - tops[0]) / (len(tops) - 1)
            game.show(f"One bounce takes {period:.2f} s. Your prediction: {PREDICTION}")
        game.stop()


def on_draw(game, draw):
    draw.label(game.car.position + (0, 0, 1), f"{100 * height(game.car):+.1f} cm")
