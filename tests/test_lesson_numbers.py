"""Whatever a pupil types into a lesson, it gives the right answer or says why there is none."""

import re
from math import cbrt, pi, sqrt

import pytest
from lesson_runs import changed, run_source, text_of

import hairpin as hp

pytestmark = pytest.mark.slow

G = 9.81
LESSONS = range(1, 11)
NUMBER = r"(-?\d+(?:\.\d+)?)"

# For each lesson: its answer in the message, its formula, and how far apart they may be.
FORMULAS = {
    1: (  # the brakes go on at a whole step, and the tyres give out at about 10 m/s²
        f"(?:Stopped in|stop in about) {NUMBER} m",
        lambda speed, thinking, braking: speed * thinking + speed**2 / (2 * min(braking, 10)),
        {"rel": 0.01, "abs": 0.06},
    ),
    2: (  # of a damped spring. It shows hundredths, and a step is 1% of a bounce
        f"takes {NUMBER} s",
        lambda mass, stiffness, damping, press: (
            2 * pi / sqrt(4 * stiffness / mass - (2 * damping / mass) ** 2)
        ),
        {"rel": 0.015, "abs": 0.006},
    ),
    3: (  # at the tyres' limit, traction control and load sensitivity cost up to 7%
        f"pushed with {NUMBER} N",
        lambda first, second, final_drive, shift_rpm, mass: min(
            150 * first * final_drive / 0.3, 1.05 * mass * G
        ),
        {"rel": 0.07, "abs": 0.5},
    ),
    4: (  # it stops when drag and push are within 0.4%, and shows tenths
        f"(?:settle at|doing(?=.*top speed)) {NUMBER} m/s(?!.*settle)",
        lambda power, drag_area, mass, air_density: cbrt(2 * power / (air_density * drag_area)),
        {"rel": 0.002, "abs": 0.06},
    ),
    5: (  # it tells of the lean only when that is over 4%
        f"gained {NUMBER} N",
        lambda mass, height, wheelbase, braking, stiffness: (
            mass * min(braking, 10.1) * height / wheelbase
        ),
        {"rel": 0.045, "abs": 1},
    ),
    6: (  # speeding up takes some of the grip, and so does steering at a slip angle
        f"slid wide at {NUMBER} m/s",
        lambda grip, stiffness, radius: sqrt(grip * G * radius),
        {"rel": 0.02, "abs": 0.06},
    ),
    7: (  # it tells of unused grip only when that is over 7%, and holds its speed to 1%
        f"radius is {NUMBER} m",
        lambda speed, angle, catch, grip: speed**2 / (grip * G),
        {"rel": 0.09},
    ),
    8: (  # luck, of which it tells when that is over 2.5 walls
        f"(?:simple check noticed|On average, it is) {NUMBER}(?!.*average)",
        lambda speed, hz, thickness: 100 * min(thickness * hz / speed, 1),
        {"abs": 2.5},
    ),
    9: (  # it shows hundredths, or whole seconds of a lap that is too long to wait for
        f"lap (?:took|would take) {NUMBER} s",
        lambda radius, speed, **_: 2 * pi * radius / speed,
        {"rel": 0.003},
    ),
    10: (  # it follows its plan to within the 0.1 m/s that is shown, and 2% at the limit
        f"it did {NUMBER} m/s",
        lambda bravery: sqrt(bravery * 0.3 * G * 25),
        {"rel": 0.02, "abs": 0.1},
    ),
}

ANSWERED = {
    1: "SPEED = 0, SPEED = 340, THINKING = 0, THINKING = 100, BRAKING = 0.1, BRAKING = 1e9",
    2: "MASS = 10000, STIFFNESS = 1700, DAMPING = 0, DAMPING = 3000, PRESS = -0.1, PRESS = 0.001",
    3: "FIRST = 20, SECOND = 0.1, FINAL_DRIVE = 0.1, SHIFT_RPM = 1e9, MASS = 600, MASS = 40000",
    4: "POWER = 0, POWER = 1e6, DRAG_AREA = 0.01, MASS = 50, MASS = 10000, AIR_DENSITY = 10",
    5: "MASS = 100, HEIGHT = 0.15, WHEELBASE = 20, BRAKING = 0, BRAKING = 1e9, STIFFNESS = 5e6",
    6: "GRIP = 0, GRIP = 0.1, GRIP = 1.6, RADIUS = 10, RADIUS = 120, RADIUS = 1000",
    7: "SPEED = 30, ANGLE = 15, GRIP = 0.1, GRIP = 2",
    8: "SPEED = 2, SPEED = 48.5, SPEED = 2000, HZ = 30, THICKNESS = 0, THICKNESS = 1e9",
    9: "RADIUS = 5, RADIUS = 1000, SPEED = 0.01, SPEED = 120",
    10: "BRAVERY = 0.02, BRAVERY = 0.9",
}

EXPLAINED = [
    (1, "BRAKING = 20", "The tyres could take away only"),
    (2, "MASS = 10", "The wheels left the road"),
    (2, "DAMPING = 100000", "the dampers are too strong"),
    (3, "MASS = 100", "all the tyres could give"),
    (3, "FINAL_DRIVE = 20", "out of revs"),
    (4, "AIR_DENSITY = 0", "there is no top speed"),
    (5, "MASS = 10000", "leans forward"),
    (6, "STIFFNESS = 0", "holds no circle"),
    (6, "STIFFNESS = 1", "slip too far"),
    (6, "RADIUS = 5", "so tight a turn"),
    (7, "ANGLE = 1", "straightened up"),
    (7, "ANGLE = 89", "It spun"),
    (7, "SPEED = 5", "of the grip goes into turning"),
    (9, "DOT_SPEED = 14.9", "you would first lead at 200 s"),
    (9, "DOT_SPEED = 15", "You never led"),
    (9, "HEAD_START = -5", "You first led at 0.0 s"),
    (9, "FLAG_AHEAD = 0", "no pixel"),
    (9, "FLAG_LEFT = 1000", "off the screen"),
    (10, "BRAVERY = 100", "slid off the road"),
]


def constants(source):
    """The numbers that a pupil is invited to change, which come before the checks of them."""
    found = re.findall(r"(?m)^([A-Z_]+) = (-?\d\S*)", source.partition("\nassert ")[0])
    return {name: float(value) for name, value in found}


def line_of(source, name):
    return source[: source.index(f"\n{name} = ")].count("\n") + 2


@pytest.mark.parametrize(
    ("lesson", "change"), [(n, one) for n, all_ in ANSWERED.items() for one in all_.split(", ")]
)
def test_an_answer_is_the_formulas(lesson, change):
    source, (pattern, formula, tolerance) = changed(lesson, change), FORMULAS[lesson]
    message = run_source(source)[0].message
    expected = formula(**{name.lower(): value for name, value in constants(source).items()})
    found = re.search(pattern, message, re.DOTALL)
    assert found, message
    assert float(found[1]) == pytest.approx(expected, **tolerance), message


@pytest.mark.parametrize(("lesson", "change", "reason"), EXPLAINED)
def test_a_run_that_the_formula_does_not_fit_says_why(lesson, change, reason):
    assert reason in run_source(changed(lesson, change))[0].message


@pytest.mark.parametrize(
    ("lesson", "name"), [(n, name) for n in LESSONS for name in constants(text_of(n, ".py"))]
)
def test_a_wild_number_ends_in_a_message_or_is_refused_with_a_reason(lesson, name):
    for value in "0", "-5", "1e-9", "1e12":
        source = changed(lesson, f"{name} = {value}")
        try:
            said = run_source(source)[0].message
        except hp.InputError as error:
            said = str(error)
            refusal = re.match(r"lesson.py, line (\d+): ([A-Z_]+) can't be \S+: \w", said)
            assert refusal, said
            assert int(refusal[1]) == line_of(source, refusal[2])
        assert said, f"{name} = {value} ran on with no answer"
        assert not re.search(r"\b(nan|inf)\b", said)


@pytest.mark.parametrize("lesson", LESSONS)
@pytest.mark.parametrize(
    ("typed", "hint"),
    [("59,9", "with a point"), ("20^2", "**"), ("60 m", "unit"), ("sqrt(2)", "math.sqrt")],
)
def test_a_mistyped_prediction_gets_its_line_and_a_hint(lesson, typed, hint):
    source = changed(lesson, f"PREDICTION = {typed}")
    line = line_of(source, "PREDICTION")
    with pytest.raises(hp.InputError, match=f"line {line}: .*Hint: .*{re.escape(hint)}"):
        run_source(source)
