"""Each page's table of answers is worked out, run and compared, so a page can't go stale."""

import math
import re
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from lesson_pictures import PICTURES
from lesson_runs import FOLDER, changed, file_of, plot, run, run_source, text_of

import hairpin as hp
from hairpin.util.charts.line_chart import draw_charts

LESSONS = range(1, 11)
NUMBER = r"\d+(?:\.\d+)?"

# How far a measurement may be from its formula, as a share of it.
TOLERANCES = {
    1: 0.015,  # the brakes bite within a step; at the limit, ABS and load sensitivity cost 1%
    2: 0.012,  # the script shows hundredths of 0.44 s
    3: 0.03,  # 0.3% spins up the engine and wheels; at the limit, traction control costs 2.5%
    4: 0.025,  # with no drag, the wheels' spin takes 4% of the energy, so 2% of the speed
    5: 0.04,  # the dip carries the mass forward: by 3% of the transfer, in the tall car
    6: 0.01,  # speeding up takes a little of the grip, and the script shows tenths
    7: 0.07,  # the front tyres are just short of their limit, and the rear ones also drive
    8: 0.13,  # one wall in the least count, which is 8
    9: 0.005,  # the script shows tenths of 10 s
    10: 0.02,  # it follows its plan to within the 0.1 m/s that is shown
}


class Answer(NamedTuple):
    lesson: int
    change: str
    working: str
    says: str


def answers(lesson):
    table = text_of(lesson, ".md").partition("| --- | --- | --- |\n")[2].partition("\n\n")[0]
    rows = [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in table.splitlines()]
    return [Answer(lesson, change.replace("None", ""), *rest) for change, *rest in rows]


def work_out(working):
    signs = {"×": "*", "−": "-", "²": "**2", "√": "sqrt", "∛": "cbrt", "π": "pi"}
    return eval(working.translate(str.maketrans(signs)), dict(vars(math)))


def said(lesson, change, words):
    """The number in the script's message that stands where these words have one, if they do."""
    message = run(lesson, change)[0].message
    pattern = f"({NUMBER})".join(map(re.escape, re.split(NUMBER, words)))
    found = re.search(pattern, message)
    assert found, f"{words!r} is not in {message!r}"
    return float(found.groups()[-1]) if found.groups() else None


@pytest.mark.parametrize(
    "answer",
    [answer for lesson in LESSONS for answer in answers(lesson)],
    ids=lambda answer: f"{answer.lesson}-{answer.change}-{answer.says}",
)
def test_an_answer_is_what_the_script_says_and_what_the_formula_gives(answer):
    measured = said(answer.lesson, answer.change, answer.says)
    if measured is not None:  # a last digit may round the other way on another machine
        quoted = re.findall(NUMBER, answer.says)[-1]
        digit = 10.0 ** -len(quoted.partition(".")[2])
        assert measured == pytest.approx(float(quoted), abs=1.01 * digit, rel=0.002)
    if answer.working:
        working, _, result = answer.working.partition(" = ")
        expected = work_out(working)
        assert round(expected, len(result.partition(".")[2])) == float(result)
        if measured is not None:
            assert measured == pytest.approx(expected, rel=TOLERANCES[answer.lesson])


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_page_matches_its_script(lesson):
    page, script = text_of(lesson, ".md"), text_of(lesson, ".py")
    first, *_ = rows = answers(lesson)
    assert first.working
    assert not first.change
    suggested = re.findall(r"`([A-Z_]+ = [^`]+)`", page.partition("## Answers")[0])
    assert set(suggested) == {row.change for row in rows} - {""}
    for excerpt in re.findall(r"(?s)```py\n(.*?)```", page):
        assert " ".join(excerpt.split()) in " ".join(script.split())
    for link in re.findall(r"\]\((.*?)\)", page):  # only these are copied out with it
        assert link in (file_of(lesson, ".py").name, file_of(lesson, ".svg").name)
    title = page.partition("\n")[0].removeprefix("# ")
    assert f"[{title}]({file_of(lesson, '.md').name})" in (FOLDER / "README.md").read_text("utf-8")


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_script_draws_and_stops_with_the_students_prediction(lesson):
    game, sketch = run(lesson, "")
    assert "Your prediction: 12" in game.message
    assert game.time < 30
    assert len(sketch) > 0


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_picture_has_the_words_and_scales_of_todays_runs(lesson):
    """If not, run tests/lesson_pictures.py."""
    fresh, kept = draw_charts(*PICTURES[lesson - 1]()), text_of(lesson, ".svg")
    assert list(ElementTree.XML(fresh).itertext()) == list(ElementTree.XML(kept).itertext())
    assert len(kept) < 30_000


def test_the_best_shift_is_where_the_gears_push_equally():
    changes = "", "SHIFT_RPM = 6000", "SHIFT_RPM = 7000", "FIRST = 9"
    early, best, late, low = (run(3, change)[0].time for change in changes)
    assert best < min(early, late)
    assert low > early
    # The gearbox tries revs about 4 rpm apart.
    assert run(3, "")[0].car.spec.gear_ranges_rpm[0][1] == pytest.approx(6000, abs=4)


def test_a_kart_with_no_drag_is_still_gaining():
    assert run(4, "DRAG_AREA = 0")[0].car.acceleration[0] > 0.8  # P / (m v) is 0.85 m/s²


def test_a_tyre_with_the_wrong_sign_is_thrown_off_at_once():
    assert run(6, "STIFFNESS = -15")[0].time < 1.5


@pytest.mark.parametrize("grip", [0, 0.8])
def test_the_rounded_tyre_that_the_page_suggests_has_the_same_limit(grip):
    (line,) = re.findall(r"```python\n(.*)\n```", text_of(6, ".md"))
    source, hard = changed(6, f"GRIP = {grip}"), "return max(-spare, min(wanted, spare))"
    assert hard in source
    speed = re.search(f"slid wide at ({NUMBER})", run_source(source.replace(hard, line))[0].message)
    # It only nears its limit, so it may lose 2% of the speed.
    assert float(speed[1]) == pytest.approx(math.sqrt(grip * 9.81 * 30), rel=0.02)


def test_the_drift_is_a_drift():
    for change, angle in (("", 25), ("ANGLE = 35", 35)):
        times, angles = plot(7, change, "drift angle, °")
        assert angles[times > 8] == pytest.approx(angle, abs=2)


def test_the_lap_timer_and_the_pixel_agree_with_the_librarys():
    game, _ = run(9, "")
    official = game.race.standings()[0].lap_times[0]
    assert said(9, "", "Your lap took 0 s") == pytest.approx(official, abs=0.006)  # as rounded
    view = hp.View.looking_at((0, 0, 0), (1, 0, 0), (800, 800), fov=math.pi / 2)
    assert view.to_screen((40, 10, 0)).pixel[0] == pytest.approx(said(9, "", "pixel 0"))
    assert not view.to_screen((-40, 10, 0)).in_front


def test_the_racing_line_goes_round_the_snow_and_clips_the_other_bend():
    middle, racing = (plot(10, change, "x, m")[1] for change in ("", "RACING_LINE = True"))
    assert middle.max() < 30 + 26.5 < racing.max()  # the snow's edge
    assert racing.min() > middle.min() + 3


def test_the_last_lessons_driver_races_on_another_track():
    clockwise = hp.Track.from_points([(0, 0), (50, 0), (50, -35), (0, -35)], surface="wet")
    race = hp.Race(hp.World(clockwise, hz=30), laps=1, countdown=0)
    race.add_car(hp.load_car("roadster"), driver=hp.load_driver(file_of(10, ".py")))
    race.run()
    (result,) = race.results()
    assert (result.status, result.rescues, result.contacts) == ("finished", 0, 0)
