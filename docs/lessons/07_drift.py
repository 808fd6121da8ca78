"""Lesson 7. Drifting: hold the car sideways, and measure the circle that it draws."""

import math

import hairpin as hp

PREDICTION = None  # m: put your answer here

SPEED = 15  # m/s
ANGLE = 25  # °, between where the car points and where it goes
CATCH = 1.5  # how far to steer into the slide, for each degree that it is too wide
GRIP = 0.6  # μ: about that of a wet road

CURVE = {"points": [[0, 0], [0.06, GRIP]]}  # [slip, grip]: it keeps all its grip in a slide
CAR = hp.load_car("drift").change(
    {"tyres.forward": CURVE, "tyres.lateral": CURVE, "tyres.load_sensitivity": 0, "axles.1.grip": 1}
)
RING = [(math.sin(n * math.tau / 24), -math.cos(n * math.tau / 24)) for n in range(24)]
TRACK = hp.Track.from_points([(50 * x, 50 * y) for x, y in RING], width=80, name="wide ring")
HZ = 60
OVERLAYS = ["velocity", "grip"]
PANEL = "plots"
RESTART = True

trail = []


def on_setup(game):
    """Throw it into the corner, already a little too sideways."""
    game.car.reset((0, -40), heading=math.radians(ANGLE + 5), speed=SPEED)
    game.car.place(velocity=(SPEED, 0, 0), angular_velocity=(0, 0, 0.5))


def drift_angle(car):
    """In degrees. In a drift to the left, the car slides to its right."""
    forward, left, _ = car.local_velocity
    return math.degrees(math.atan2(-left, forward))


def on_input(car):
    too_wide = drift_angle(car) - ANGLE
    steer = 6 - ANGLE - CATCH * too_wide  # ° to the left
    throttle = 0.4 + 0.5 * (SPEED - car.speed)
    return {"steer_angle": math.radians(steer), "throttle": throttle, "brake": 0, "gear": 2}


def on_plot(game):
    return {
        "drift angle, °": drift_angle(game.car),
        "steering, °": math.degrees(game.car.steer_angle),
        "speed, m/s": game.car.speed,
    }


def on_step(game):
    car = game.car
    trail.append(car.position)
    if game.message:
        return
    if not 0 < drift_angle(car) < 90:
        game.show("It spun!" if drift_angle(car) > 0 else "It straightened up.")
        game.stop()
    elif game.time >= 12:
        radius = car.speed / car.yaw_rate
        game.show(
            f"The circle's radius is {radius:.1f} m. Your prediction: {PREDICTION}\n"
            f"It is drifting at {drift_angle(car):.0f}° and {car.speed:.1f} m/s."
        )
        game.stop()


def on_draw(game, draw):
    if len(trail) > 10:
        draw.path(trail[::10], "yellow")
