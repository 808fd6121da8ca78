"""Lesson 2. Spring and damper: press the car down, let go, and time one bounce."""

import hairpin as hp

PREDICTION = None  # s: put your answer here

MASS = 1200  # kg, on four springs
STIFFNESS = 15000  # N/m, of each spring
DAMPING = 300  # N·s/m, of each damper
PRESS = 0.04  # m

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 10 <= MASS <= 100_000, "try from a toy's 10 to a train's 100000"
assert STIFFNESS >= 1.4 * MASS, f"{MASS} kg would squash them flat: try {1.5 * MASS:.0f} or more"
assert STIFFNESS <= 2000 * MASS, f"{MASS} kg would buzz on them, too fast to time"
assert STIFFNESS <= 5e6, "that is stiffer than any spring: try 5000000 or less"
assert 0 <= DAMPING <= 500_000, "a damper can only take energy away: try from 0 to 500000"
assert 0.001 <= abs(PRESS) <= 0.1, "try from 0.001, which just shows, to 0.1, near the ground"

SAG = MASS * 9.81 / (4 * STIFFNESS)  # m: how far the car's weight squashes the springs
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
HZ = 120 if SAG > 0.1 else 1000  # a quick bounce needs short steps
OVERLAYS = ["springs"]
PANEL = "plots"
RESTART = True

turns = []  # the times when it stopped rising or falling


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
    rising, gaining = car.velocity[2], car.acceleration[2]
    if rising * (rising - gaining * dt) < 0 and height(car) / PRESS > 0.0001:
        turns.append(game.time - rising / gaining)  # it turned between two steps

    if not game.message and (text := result(car, game.time)):
        game.show(text)
        game.stop()


def result(car, time):
    if time > 0 and car.wheels[0].load == 0:
        return f"The wheels left the road: a jump, not a bounce. Try PRESS = {0.9 * SAG:.2g}"
    if time >= 4 and not turns:
        return "It did not bounce: the dampers are too strong for these springs."
    if time >= 4:  # from letting go to the first turn is half a bounce
        slowed = "\nStrong dampers make it slower." if DAMPING**2 > STIFFNESS * MASS / 40 else ""
        return f"One bounce takes {2 * turns[0]:.2f} s. Your prediction: {PREDICTION}{slowed}"
    return None


def on_draw(game, draw):
    draw.label(game.car.position + (0, 0, 1), f"{100 * height(game.car):+.1f} cm")
