"""Lesson 5. Weight transfer: how much load do the front tyres gain under braking?"""

import hairpin as hp

PREDICTION = None  # N: put your answer here

MASS = 1200  # kg
HEIGHT = 0.5  # m, of the centre of mass
WHEELBASE = 2.4  # m
BRAKING = 5  # m/s²
STIFFNESS = 60000  # N/m, of each spring

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 100 <= MASS <= 40_000, "try from a kart's 100 to a lorry's 40000"
assert 0.15 <= HEIGHT <= 4, "try from the car's floor, at 0.15, up to 4"
assert 1 <= WHEELBASE <= 20, "try from a kart's 1 up to 20"
assert BRAKING >= 0, "brakes can't speed a car up"
assert STIFFNESS >= 5 * MASS, f"{MASS} kg would squash them flat: try {5 * MASS:.0f} or more"
assert STIFFNESS <= 5e6, "that is stiffer than any spring: try 5000000 or less"

SAG = MASS * 9.81 / (4 * STIFFNESS)  # m: how far the car's weight squashes the springs
DAMPING = (STIFFNESS * MASS) ** 0.5
LOW_CAR = hp.load_car("roadster").change(
    {
        "body.mass": MASS,
        "axles.0.position": WHEELBASE / 2,
        "axles.1.position": -WHEELBASE / 2,
        "brakes.max_torque": 6 * MASS,  # the whole pedal asks for 20 m/s²
        "brakes.front_bias": min(0.5 + min(BRAKING, 10) / 9.81 * HEIGHT / WHEELBASE, 1),
        "suspension.stiffness": STIFFNESS,
        "suspension.length": 0.3 + SAG,
        "suspension.travel": 0.15 + SAG,
        "suspension.bump_damping": DAMPING,
        "suspension.rebound_damping": DAMPING,
        # Take away everything that the formula leaves out.
        "aero.drag_area": 0,
        "tyres.rolling_resistance": 0,
        "wheels.inertia": MASS / 100_000,
        "tyres.load_sensitivity": 0,
    }
)
CAR = LOW_CAR.change(
    {"body.centre_above_floor": HEIGHT - LOW_CAR.ride_height, "body.height": HEIGHT + 0.5}
)
TRACK = "proving-ground"
HZ = 60
OVERLAYS = ["weight", "grip"]
PANEL = "plots"
RESTART = True


def on_setup(game):
    game.car.reset((0, 0), heading=0, speed=40)


def on_input(car):
    pedal = min(BRAKING / 20, 1) if car.time >= 1 else 0
    return {"gear": 0, "throttle": 0, "steer": 0, "brake": pedal}


def axle_loads(car):
    front_left, front_right, rear_left, rear_right = (wheel.load for wheel in car.wheels)
    return front_left + front_right, rear_left + rear_right


def on_plot(game):
    front, rear = axle_loads(game.car)
    return {"front load, N": front, "rear load, N": rear}


def on_step(game):
    if game.time > 1 and not game.message and (text := result(game.car, game.time)):
        game.show(text)
        game.stop()


def result(car, time):
    front, rear = axle_loads(car)
    if rear == 0 and car.forward[2] < -0.2:
        return "The rear wheels are in the air! They had no more load to give."
    if time >= 4:
        gain = front - MASS * 9.81 / 2
        text = f"The front tyres gained {gain:z.0f} N. Your prediction: {PREDICTION}"
        middle = (car.wheels[0].contact_point[0] + car.wheels[2].contact_point[0]) / 2
        leaning = MASS * 9.81 * (car.position[0] - middle) / WHEELBASE
        if leaning > max(0.04 * gain, 1):
            text += f"\nOf that, {leaning:.0f} N is because the car leans forward on its springs."
        if BRAKING > 10:
            text += f"\nThe tyres could brake at only {-car.acceleration[0]:.1f} m/s²."
        return text
    return None


def on_draw(game, draw):
    draw.dot(game.car.position, "yellow", size=14)
    draw.label(game.car.position, "centre of mass", "yellow")
