"""Lesson 5. Weight transfer: how much load do the front tyres gain under braking?"""

import hairpin as hp

PREDICTION = None  # N: put your answer here

MASS = 1200  # kg
HEIGHT = 0.5  # m, of the centre of mass
WHEELBASE = 2.4  # m
BRAKING = 5  # m/s²
STIFFNESS = 60000  # N/m, of each spring

WHEEL_RADIUS, BRAKE_TORQUE = 0.3, 7200  # m, N·m
LOW_CAR = hp.load_car("roadster").change(
    {
        "body.mass": MASS,
        "axles.0.position": WHEELBASE / 2,
        "axles.1.position": -WHEELBASE / 2,
        "brakes.max_torque": BRAKE_TORQUE,
        "suspension.stiffness": STIFFNESS,
        "suspension.bump_damping": 4000,
        "suspension.rebound_damping": 4000,
        # Take away everything that the formula leaves out.
        "aero.drag_area": 0,
        "tyres.rolling_resistance": 0,
        "wheels.inertia": 0.05,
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
    game.car.reset((0, 0), heading=0, speed=20)


def on_input(car):
    pedal = MASS * BRAKING * WHEEL_RADIUS / BRAKE_TORQUE
    return {"gear": 0, "throttle": 0, "steer": 0, "brake": pedal if car.time >= 1 else 0}


def axle_loads(car):
    front_left, front_right, rear_left, rear_right = (wheel.load for wheel in car.wheels)
    return front_left + front_right, rear_left + rear_right


def on_plot(game):
    front, rear = axle_loads(game.car)
    return {"front load, N": front, "rear load, N": rear}


def on_step(game):
    if game.time >= 3 and not game.message:
        front, rear = axle_loads(game.car)
        gain = front - MASS * 9.81 / 2
        result = f"The front tyres gained {gain:.0f} N. Your prediction: {PREDICTION}"
        game.show(result if rear > 0 else "The rear wheels are in the air!")
        game.stop()


def on_draw(game, draw):
    draw.dot(game.car.position, "yellow", size=14)
    draw.label(game.car.position, "centre of mass", "yellow")
