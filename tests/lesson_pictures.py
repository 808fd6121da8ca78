"""Draws each lesson's picture from real runs of its script: `python tests/lesson_pictures.py`."""

import numpy as np
from lesson_runs import file_of, plot, run

from hairpin.util.charts.line_chart import COLOURS, GREY, Chart, Trace, draw_charts
from hairpin.util.files.read_write import write_file

TIME = "time, s"


def chart(lesson, across, up, runs):
    """One plot against another, or against time. `runs` has a change for each name in the key."""
    traces = []
    for name, change in runs.items():
        times, values = plot(lesson, change, up)
        x = times if across == TIME else plot(lesson, change, across)[1]
        traces.append(Trace(name, x, values))
    return Chart(across, up, traces)


def speed():
    runs = {"from 20 m/s": "", "from 40 m/s": "SPEED = 40"}
    charts = [chart(1, TIME, name, runs) for name in ("speed, m/s", "distance, m")]
    return "Twice as fast is much more than twice as far", charts


def spring():
    runs = {"soft": "", "4 times as stiff": "STIFFNESS = 60000", "well damped": "DAMPING = 4300"}
    return "Pressed down, and let go", [chart(2, TIME, "height, cm", runs)]


def gears():
    runs = {f"shift at {rpm} rpm": f"SHIFT_RPM = {rpm}" for rpm in (5000, 7000, 6000)}
    charts = [chart(3, "speed, m/s", "push, N", runs), chart(3, TIME, "speed, m/s", runs)]
    return "Shift too soon or too late, and you give away some push", charts


def drag():
    runs = {"7500 W": "", "15000 W": "POWER = 15000"}
    air = chart(4, "speed, m/s", "drag, N", {"drag": "POWER = 15000"}).traces[0]
    forces = chart(4, "speed, m/s", "push, N", runs)
    forces.traces.append(air._replace(colour=GREY, dashed=True))
    return "The top speed is where the push meets the drag", [
        forces._replace(y_label="force, N"),
        chart(4, TIME, "speed, m/s", runs),
    ]


def weight():
    charts = []
    for height in (0.5, 1):
        loads = [
            Trace(end, *plot(5, f"HEIGHT = {height}", f"{end} load, N"))
            for end in ("front", "rear")
        ]
        scale = Trace("", [0, np.nan, 0], [2000, np.nan, 10000])  # the same for both charts
        charts.append(Chart(TIME, f"load, N, with the mass {height} m high", [*loads, scale]))
    return "The brakes go on at 1 s: what the front gains, the rear loses", charts


def grip():
    curves, circles, turn = [], [], np.linspace(0, 2 * np.pi, 60)
    for limit, change in ((0.8, ""), (0.4, "GRIP = 0.4")):
        times, slip = plot(6, change, "slip angle, °")
        along, across = (
            plot(6, change, f"{way} force / load")[1] for way in ("forward", "sideways")
        )
        settled = times > 2
        curves.append(Trace(f"grip {limit}", slip[settled], across[settled]))
        circles.append(Trace("its limit", limit * np.cos(turn), limit * np.sin(turn), GREY, True))
        circles.append(Trace(f"grip {limit}", across[settled], along[settled]))
    return "More slip gives more force, until the grip runs out", [
        Chart("slip angle, °", "sideways force / load", curves),
        Chart("sideways force / load", "forward force / load", circles, is_map=True),
    ]


def drift():
    runs = {"catching the slide": "", "steering held still": "CATCH = 0"}
    charts = [chart(7, TIME, name, runs) for name in ("drift angle, °", "steering, °")]
    return "A drift has to be balanced", charts


def timestep():
    """The walls are where the script drew them, and the dots are its steps."""
    walls = [line.start[0] for line in run(8, "")[1].lines[:6]]
    outlines = [
        Trace("wall", x + np.array([0, 0, 0.2, 0.2, 0]), [30, 150, 150, 30, 30], GREY)
        for x in walls
    ]
    dots = []
    for hz in (60, 120):
        x = plot(8, f"HZ = {hz}", "distance, m")[1]
        x = x[(x > walls[0] - 0.3) & (x < walls[-1] + 0.5)]
        inside = np.any([(wall <= x) & (x <= wall + 0.2) for wall in walls], axis=0)
        for name, picked, colour in (("a step", ~inside, 0), ("a step in a wall", inside, 1)):
            dots.append(
                Trace(name, x[picked], np.full(picked.sum(), hz), COLOURS[colour], dots=True)
            )
    return "A wall is noticed only if a step lands in it", [
        Chart("distance, m", "rate, Hz", [*outlines, *dots])
    ]


def timing():
    counted = chart(9, TIME, "your lead, m", {"counting laps": ""})
    forgotten = chart(9, TIME, "your lead, m", {"forgetting them": "COUNT_LAPS = False"})
    return "Above zero, the game says that you lead", [counted, forgotten]


def line():
    runs = {"the middle of the road": "", "the racing line": "RACING_LINE = True"}
    track = run(10, "")[0].track
    edges = [Trace("", *np.vstack([edge, edge[:1]])[:, :2].T, GREY) for edge in track.edges(3)]
    places = np.meshgrid(np.arange(0, track.length, 3), [-1, 2, 5])
    snowy = track.friction(places[0], places[1]) < 0.5
    snow = track.point(places[0][snowy], places[1][snowy])
    paths = chart(10, "x, m", "y, m", runs)._replace(is_map=True)
    flakes = Trace("snow", snow[:, 0], snow[:, 1], "#c4e4f0", dots=True)
    paths = paths._replace(traces=[flakes, *edges, *paths.traces])
    return "The long way round is the quick way", [paths, chart(10, TIME, "speed, m/s", runs)]


PICTURES = speed, spring, gears, drag, weight, grip, drift, timestep, timing, line

if __name__ == "__main__":
    for lesson, picture in enumerate(PICTURES, 1):
        write_file(file_of(lesson, ".svg"), draw_charts(*picture()))
