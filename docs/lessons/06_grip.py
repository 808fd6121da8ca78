"""Lesson 6. Slip angle and the friction circle: write a tyre, and find how fast it can corner."""

import math

import hairpin as hp

PREDICTION = None  # m/s: put your answer here

GRIP = 0.8  # μ: the most force that a tyre can give, for each newton of load
STIFFNESS = 15  # its force for each newton of load, and each radian of slip angle
RADIUS = 30  # m

CAR = hp.load_car("roadster").change(
    {
        "tyres.lateral_grip": 0,  # the built-in sideways grip is off: yours is all there is
        "drivetrain.layout": "fwd",
        "assists.stability": False,
        "aero.drag_area": 0,
        "tyres.rolling_resistance": 0,
    }
)
RING = [(math.sin(n * math.tau / 24), -math.cos(n * math.tau / 24)) for n in range(24)]
TRACK = hp.Track.from_points([(RADIUS * x, RADIUS * y) for x, y in RING], width=12, name="ring")
HZ = 60
PANEL = "plots"
RESTART = True


def sideways_force(wheel):
    """Your tyre. A force to the left is positive, and so is a slip to the left."""
    load = wheel.load
    wanted = -STIFFNESS * wheel.slip_angle * load
    spare = math.sqrt(max((GRIP * load) ** 2 - wheel.forward_force**2, 0))  # the friction circle
    return max(-spare, min(wanted, spare))


def on_setup(game):
    game.car.reset((0, -RADIUS), heading=0, speed=8)


def on_step(game):
    car = game.car
    for wheel in car.wheels:
        wheel.add_force(lateral=sideways_force(wheel))

    if math.hypot(*car.position[:2]) > RADIUS + 0.5 and not game.message:
        game.show(f"It slid wide at {car.speed:.1f} m/s. Your prediction: {PREDICTION}")
        game.stop()


def on_input(car):
    """Steer for the middle of the road, and go a little faster all the time."""
    forward, left = car.ahead(6)
    too_slow = 8 + 0.5 * car.time - car.speed
    return {"steer_angle": left / forward, "throttle": min(too_slow, 0.3), "brake": 0, "gear": 2}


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
