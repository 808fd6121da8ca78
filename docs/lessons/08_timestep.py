"""Lesson 8. Timestep and tunnelling: how many thin walls does a simple check notice?"""

import hairpin as hp

PREDICTION = None  # walls: put your answer here

SPEED = 30  # m/s
HZ = 60  # steps in each second
THICKNESS = 0.2  # m

assert PREDICTION is None or PREDICTION >= 0, "give a number from 0 up"
assert 2 <= SPEED <= 2000, "it must reach the walls within a minute: try from 2 to 2000"
assert 30 <= HZ <= 2000, "hairpin's physics runs at 30 to 2000: for a longer jump, raise SPEED"
assert THICKNESS >= 0, "no wall is thinner than 0"

# A hundred pretend walls. The odd spacing keeps the steps from falling into time with them.
WALLS = [10.1 + 0.809017 * n for n in range(100)]
REAL_WALL = 100  # m along the road

CAR = hp.load_car("roadster").change({"aero.drag_area": 0, "tyres.rolling_resistance": 0})
TRACK = "proving-ground"
PANEL = "plots"
RESTART = True

noticed, swept = set(), set()
now = 0  # m along the road


def on_setup(game):
    game.car.reset((0, 0), heading=0, speed=SPEED)
    game.world.add_wall((REAL_WALL, -7), (REAL_WALL, 7), height=3, thickness=0.02)


def on_input(car):
    return {"gear": 0, "throttle": 0, "brake": 0, "steer": 0}


def on_step(game):
    global now
    before, now = now, max(now, game.car.position[0])  # a bounce back doesn't count
    for wall in WALLS:
        if wall <= now <= wall + THICKNESS:  # is the car in the wall?
            noticed.add(wall)
        if before <= wall + THICKNESS and wall <= now:  # did its path touch the wall?
            swept.add(wall)

    if game.time >= REAL_WALL / SPEED + 0.2 and not game.message:
        text = f"The simple check noticed {len(noticed)} walls. Your prediction: {PREDICTION}\n"
        usual = 100 * min(THICKNESS / (SPEED / HZ), 1)
        if abs(len(noticed) - usual) > 2.5:
            text += f"The steps fell into time with the walls. On average, it is {usual:.0f}.\n"
        text += f"The swept check noticed {len(swept)}.\n"
        game.show(f"{text}The real wall {'held' if now < REAL_WALL else 'let the car through'}.")
        game.stop()


def on_plot(game):
    return {"distance, m": game.car.position[0], "noticed": len(noticed), "swept": len(swept)}


def on_draw(game, draw):
    for wall in WALLS:
        colour = "green" if wall in noticed else "red" if wall in swept else "white"
        draw.line((wall, -2), (wall, 2), colour)
