"""Lesson 7. Drifting: hold the car sideways, and measure the circle that it draws."""

import math

import hairpin as hp

PREDICTION = None  # m: put your answer here

SPEED = 15  # m/s
ANGLE = 25  # °, between where the car points and where it goes
CATCH = 1.5  # how far to steer into the slide, for each degree that it is too wide
GRIP = 0.6  # μ: about that of a wet road

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 0 < SPEED <= 50, "it must go forwards, and stay on the skidpad: try up to 50"
assert 0 < ANGLE < 90, "a drift to the left has an angle between 0 and 90"
assert -100 <= CATCH <= 100, "no steering turns so far: try from -100 to 100"
assert 0.01 <= GRIP <= 2, "with no grip there is no turn: try from 0.01 to 2"
assert SPEED**2 >= 40 * GRIP, "so slow a car would have to turn in less than its own length"

CURVE = {"points": [[0, 0], [0.06, GRIP]]}  # [slip, grip]: it keeps all its grip in a slide
CAR = hp.load_car("drift").change(
    {
        "tyres.forward": CURVE,
        "tyres.lateral": CURVE,
        # One gear, and a motor that can spin the rear tyres at any speed.
        "engine.torque_curve": [[0, 1500 * GRIP], [50_000, 1500 * GRIP]],
        "engine.redline_rpm": 50_000,
        "engine.idle_rpm": 0,
        "gearbox.ratios": [1],
        "drivetrain.coupling": "rigid",
        # Take away everything that the formula leaves out.
        "body.centre_above_floor": 0,
        "engine.braking_torque": 0,
        "aero.drag_area": 0,
        "tyres.rolling_resistance": 0,
        "tyres.load_sensitivity": 0,
        "axles.1.grip": 1,
        "axles.1.differential.kind": "locked",
    }
)
RING = [(50 * math.sin(n * math.tau / 24), -50 * math.cos(n * math.tau / 24)) for n in range(24)]
PAD = {"centre": (0, 0), "radius": 700}
TRACK = hp.Track.from_points(RING, width=80, areas=[PAD], auto_kerbs=False, name="skidpad")
HZ = 60
OVERLAYS = ["velocity", "grip"]
PANEL = "plots"
RESTART = True

TURNING = GRIP * 9.81 / SPEED  # radians in each second, at the limit of grip
LEAD = 4 + 70 * TURNING / SPEED  # °: a tighter turn needs more
trail = []


def on_setup(game):
    """Throw it into the corner, already a little too sideways."""
    game.car.reset((0, -40), heading=math.radians(1.1 * ANGLE), speed=SPEED)
    game.car.place(velocity=(SPEED, 0, 0), angular_velocity=(0, 0, TURNING))


def drift_angle(car):
    """In degrees. In a drift to the left, the car slides to its right."""
    forward, left, _ = car.local_velocity
    return math.degrees(math.atan2(-left, forward))


def on_input(car):
    too_wide = drift_angle(car) - ANGLE
    steer = LEAD - ANGLE - CATCH * too_wide  # ° to the left
    throttle = 0.25 + 8 * (1 - car.speed / SPEED) - 0.02 * too_wide
    return {"steer_angle": math.radians(steer), "throttle": throttle, "brake": 0, "gear": 1}


def on_plot(game):
    return {
        "drift angle, °": drift_angle(game.car),
        "steering, °": math.degrees(game.car.steer_angle),
        "speed, m/s": game.car.speed,
    }


def on_step(game):
    trail.append(game.car.position)
    if not game.message and (text := result(game.car, game.time)):
        game.show(text)
        game.stop()


def result(car, time):
    angle = drift_angle(car)
    if angle >= 90:
        return "It spun, so there is no circle: the steering did not catch the slide."
    if angle <= 0 or (time >= 12 and angle < 3):
        return "It straightened up, so there is no drift: the rear tyres gripped again."
    if time >= 12:
        (vx, vy, _), (ax, ay, _) = car.velocity, car.acceleration
        inwards = (vx * ay - vy * ax) / car.speed  # its acceleration towards the middle
        radius = car.speed**2 / inwards
        text = f"The circle's radius is {radius:.1f} m. Your prediction: {PREDICTION}\n"
        text += f"It is drifting at {angle:.0f}° and {car.speed:.1f} m/s."
        used = inwards / (GRIP * 9.81)
        if used < 0.93:
            text += f"\nIn this drift, only {used:.0%} of the grip goes into turning."
        return text
    return None


def on_draw(game, draw):
    if len(trail) > 10:
        draw.path(trail[::10], "yellow")
