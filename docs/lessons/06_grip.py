"""Lesson 6. Slip angle and the friction circle: write a tyre, and find how fast it can corner."""

import math

import hairpin as hp

PREDICTION = None  # m/s: put your answer here

GRIP = 0.8  # μ: the most force that a tyre can give, as a share of the weight on it (its load)
STIFFNESS = 15  # its force as a share of its load, for each radian (57°) of slip angle
RADIUS = 30  # m

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 0 <= GRIP <= 3, "try from perfect ice, 0, to a dragster's 3"
assert -100 <= STIFFNESS <= 100, "a real tyre's is 10 to 40: try from -100 to 100"
assert 5 <= RADIUS <= 1000, "try from 5, as tight as the car can steer, to 1000"
assert RADIUS * GRIP <= 800, "with this GRIP it would pass 320 km/h, too fast for its driver"


def sideways_force(wheel):
    """Your tyre. A force to the left is positive, and so is a slip to the left."""
    load = wheel.load
    wanted = -STIFFNESS * wheel.slip_angle * load
    spare = math.sqrt(max((GRIP * load) ** 2 - wheel.forward_force**2, 0.0001))  # never quite 0
    return max(-spare, min(wanted, spare))


CAR = hp.load_car("roadster").change(
    {
        "tyres.lateral_grip": 0,  # the built-in sideways grip is off: yours is all there is
        "tyres.forward_grip": GRIP / 1.05,  # in place of the built-in 1.05
        "body.centre_above_floor": 0,  # so low that it can't tip over
        # One gear, and a motor that drives each wheel alike at any speed.
        "engine.torque_curve": [[0, 1500], [50_000, 1500]],
        "engine.redline_rpm": 50_000,
        "engine.idle_rpm": 0,
        "gearbox.ratios": [1],
        "drivetrain.coupling": "rigid",
        "drivetrain.layout": "awd",
        "drivetrain.front_share": 0.55,
        "axles.1.differential.kind": "open",
        # Take away everything that the formula leaves out.
        "engine.braking_torque": 0,
        "assists.stability": False,
        "aero.drag_area": 0,
        "tyres.load_sensitivity": 0,
        "wheels.inertia": 0.05,
        "tyres.rolling_resistance": 0,
    }
)
WIDTH = 8 + RADIUS / 20
ANGLES = [n * math.tau / 48 for n in range(48)]
RING = [(RADIUS * math.sin(angle), -RADIUS * math.cos(angle)) for angle in ANGLES]
TRACK = hp.Track.from_points(RING, width=WIDTH, auto_kerbs=False, name="ring")
HZ = 60 if STIFFNESS < 30 else 240  # a stiff tyre needs short steps
PANEL = "plots"
RESTART = True

# Speed up so gently that it takes little of the grip, from a speed that leaves not long to wait.
GAIN = 0.04 * GRIP * 9.81  # m/s²
GUESS = math.sqrt(GRIP * 9.81 * RADIUS)
START = max(GUESS - 20 * GAIN, GUESS / 2, 1)
hardest = 0  # m/s²: its greatest acceleration towards the middle so far


def on_setup(game):
    game.car.reset((0, -RADIUS), heading=0, speed=START)
    game.car.place(angular_velocity=(0, 0, START / RADIUS))


def on_step(game):
    global hardest
    car = game.car
    for wheel in car.wheels:
        wheel.add_force(lateral=sideways_force(wheel))

    (x, y, _), (ax, ay, _) = car.position, car.acceleration
    on_road = all(wheel.surface == "tarmac" for wheel in car.wheels)
    if on_road and game.time > 1:  # once it has settled
        hardest = max(hardest, -(ax * x + ay * y) / math.hypot(x, y))
    if not game.message and (text := result(car, on_road, game.time)):
        game.show(text)
        game.stop()


def result(car, on_road, time):
    if on_road and time < 50:
        return None
    if STIFFNESS <= 0:
        return "It was thrown off! A tyre that doesn't fight the slip holds no circle at any speed."
    speed = math.sqrt(hardest * RADIUS)  # any faster, and v² / R was more than the tyres gave
    if on_road and speed > 1.1 * max(GUESS, 1):
        return f"It still holds on at {car.speed:.1f} m/s: your tyre gives more than its GRIP."
    text = f"It slid wide at {speed:.1f} m/s. Your prediction: {PREDICTION}"
    if GRIP == 0:
        text += "\nWith no grip, it goes straight on however slow it is."
    elif speed < 0.98 * GUESS and RADIUS < 10:
        text += "\nIn so tight a turn, not all of the tyres' force points at the middle."
    elif speed < 0.98 * GUESS:
        text += "\nThe tyres slip too far before they use all their grip: try more STIFFNESS."
    else:
        text += f"\nBy the edge of the road, it had gone on to {car.speed:.1f} m/s."
    return text


def on_input(car):
    """Steer for the middle of the road, and go a little faster all the time."""
    forward, left = car.ahead(2 + 0.6 * car.speed + 0.01 * car.speed**2)
    turn = math.atan2(left, forward) - 0.7 * car.slip_angle
    steer = 2 * CAR.wheelbase * math.sin(turn) / math.hypot(forward, left)
    throttle = min(0.1 * (START + GAIN * car.time - car.speed), 0.2 * GRIP)
    return {"steer_angle": steer, "throttle": throttle, "brake": 0, "gear": 1}


def on_plot(game):
    front_right = game.car.wheels[1]
    load = max(front_right.load, 1)
    return {
        "speed, m/s": game.car.speed,
        "slip angle, °": -math.degrees(front_right.slip_angle),
        "sideways force / load": sideways_force(front_right) / load,
        "forward force / load": front_right.forward_force / load,
    }


def on_draw(game, draw):
    for wheel in game.car.wheels:  # a metre is 3000 N
        angle, ground = game.car.heading + wheel.steer_angle, wheel.contact_point
        along, across = wheel.forward_force / 3000, sideways_force(wheel) / 3000
        x = along * math.cos(angle) - across * math.sin(angle)
        y = along * math.sin(angle) + across * math.cos(angle)
        draw.circle(ground, GRIP * wheel.load / 3000, "white")
        draw.arrow(ground, ground + (x, y, 0), "orange")
