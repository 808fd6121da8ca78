"""Rescue, retirement, and cars that leave the world."""

from functools import cache

import pytest
import shapely
from circuits import of_kind, ring, stadium, straight

import hairpin as hp
from hairpin.content.cars.loading import preset_names

ROAD = straight(300)  # along X, and 12 m wide
LOOP = stadium(straight=200)
FENCE = 19.0  # m from the centre line: half the road, a kerb and the run-off
COMPUTER = hp.Driver()


def race_of(*drivers, preset="roadster", track=ROAD, hz=60, **rules):
    race = hp.Race(hp.World(track, hz=hz), **{"laps": 1, "countdown": 0, **rules})
    for driver in drivers:
        race.add_car(hp.load_car(preset), driver=driver)
    return race


def outcomes(race):
    return [(row.status, row.rescues) for row in race.results()]


def follow_the_road(senses, speed=12):
    forward, left = senses.ahead(6 + 0.5 * senses.speed)
    return {"steer": 2.5 * left / forward, "throttle": float(senses.speed < speed), "brake": 0}


def outline(car):
    length, width = car.spec.body.length, car.spec.body.width
    x, y, _ = car.position
    return shapely.box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)


def add_divider(world):
    world.add_wall((60, 0), (160, 0), thickness=0.6)
    return shapely.box(60, -0.3, 160, 0.3)


def add_dead_end(world):
    """The middle and the left of the road lead into a pocket."""
    world.add_wall((80, -1.5), (135, -1.5))
    world.add_wall((135, -1.5), (135, 19))
    return shapely.box(80, -1.6, 135, 19)


def add_crates(world):
    for x in range(90, 121, 5):
        world.add_box((x, 1), size=(4, 5, 1), mass=5000)
    return shapely.box(88, -1.5, 122, 3.5)


def add_cones(world):
    cones = [(x, y) for x in range(100, 121, 2) for y in (-0.5, 0.5)]
    for cone in cones:
        world.add_cone(cone)
    return shapely.multipoints(cones)


def add_block(world):
    world.add_platform((110, 1), size=(30, 5, 1))
    return shapely.box(95, -1.5, 125, 3.5)


@pytest.mark.parametrize("preset", ["kart", "roadster", "truck"])
@pytest.mark.parametrize("add", [add_divider, add_dead_end, add_crates, add_cones, add_block])
def test_a_rescued_car_stands_clear_and_has_a_way_ahead(add, preset):
    race = race_of(None, preset=preset)
    (car,), taken = race.cars, add(race.world)
    car.reset((115, -9))
    race.step()
    race.rescue(car)
    assert not outline(car).intersects(taken)
    assert 60 < car.position[0] <= 115.5
    start = car.position[0]
    car.control(throttle=0.5)
    while car.position[0] < start + 10 and race.time < 10:
        assert not of_kind(race.run(0.25), "contact")
    assert car.position[0] >= start + 10


@pytest.mark.parametrize(("preset", "hz"), [("kart", 120), ("formula", 60), ("truck", 30)])
def test_a_driver_that_is_rescued_beside_a_divider_finishes(preset, hz):
    race = race_of(COMPUTER, preset=preset, hz=hz)
    add_divider(race.world)
    while race.cars[0].position[0] < 110:
        race.run(0.2)
    race.rescue(0)
    race.run()
    assert outcomes(race) == [("finished", 1)]


@cache
def climb(surface, rise):
    """Level, then 80 m uphill on this surface, then level."""
    heights = {0: 0, 100: 0, 200: 0, 240: rise / 2, 280: rise, 330: rise, 380: rise}
    track = hp.Track.from_points([(x, 0, z) for x, z in heights.items()], closed=False, width=10)
    return track.change({"stretches": [{"start": 200, "end": 280, "surface": surface}]})


def rescued_at(x, track, preset, changes=None):
    race = race_of(COMPUTER, preset=preset, track=track)
    race.cars[0].change(changes or {})
    race.cars[0].reset((x, 0))
    race.step()
    race.rescue(0)
    return race


@pytest.mark.parametrize("preset", preset_names())
def test_a_rescue_gives_the_run_up_that_an_icy_climb_needs(preset):
    """Ice has a friction of 0.1, and the slope is 0.1, so no car can pull away on it."""
    race = rescued_at(240, climb("ice", 8), preset)
    assert race.cars[0].position[0] < 200
    race.run()
    assert outcomes(race) == [("finished", 1)]


def test_a_rescue_gives_a_weak_engine_a_run_up_and_a_strong_one_none():
    track = climb("tarmac", 12)
    weak = rescued_at(240, track, "hatchback", {"gearbox.efficiency": 0.25})
    strong = rescued_at(240, track, "hatchback")
    assert weak.cars[0].position[0] < 200
    assert strong.cars[0].position[0] == pytest.approx(240, abs=1)
    weak.run()
    assert outcomes(weak) == [("finished", 1)]


def test_a_rescue_gains_nothing_for_the_last_car_on_a_stages_grid():
    race = race_of(None)
    first = -ROAD.spec.extension
    race.cars[0].reset((first + 5, 0))
    race.step()
    race.rescue(0)
    assert race.cars[0].position[0] <= first + 5 + 1e-3


def test_a_rescue_in_a_time_trial_does_not_heed_the_other_cars():
    race = race_of(None, None, mode="time_trial")
    race.world.fleet.reset([(100, 0), (100, 0)])
    race.step()
    race.rescue(0)
    assert race.cars[0].position[0] == pytest.approx(100, abs=0.01)


@pytest.mark.parametrize("preset", ["kart", "truck"])
def test_no_car_is_retired_for_waiting_at_a_closed_road(preset):
    race = race_of(*[COMPUTER] * 6, preset=preset, hz=30, retire_after=15)
    wall = race.world.add_wall((140, -20), (140, 20))
    race.run(60)
    race.world.remove(wall)
    race.run()
    assert {status for status, _ in outcomes(race)} == {"finished"}


def test_a_function_that_waits_at_a_closed_road_is_left_alone():
    def drive(senses):
        waits = senses.position[0] > 40 and race.world.walls
        return {"throttle": 0, "brake": 1} if waits else follow_the_road(senses)

    race = race_of(drive, hz=30, retire_after=15)
    wall = race.world.add_wall((65, -20), (65, 20))
    race.run(45)
    race.world.remove(wall)
    race.run()
    assert outcomes(race) == [("finished", 0)]


def test_a_function_may_stand_in_its_pit_box():
    track = stadium(pit_lane={"start": 660, "end": 130})
    race = race_of(lambda senses: {"brake": 1}, track=track, hz=30, retire_after=15)
    box = track.pit_lane.boxes[0]
    race.cars[0].reset(track.point(*box), track.heading(box[0]))
    race.run(40)
    assert outcomes(race) == [("running", 0)]


def test_a_race_on_a_road_that_never_opens_still_ends():
    race = race_of(COMPUTER, COMPUTER, hz=30, retire_after=15)
    race.world.add_wall((60, -20), (60, 20))
    race.run()
    assert {status for status, _ in outcomes(race)} == {"retired"}
    assert 150 < race.time < 200  # ten times `retire_after`, from when the last reached the wall


def test_a_car_that_is_moving_is_not_retired_though_it_gets_no_further():
    """A person reverses for twice `retire_after`, and then makes up the ground."""
    race = race_of(None, hz=30, retire_after=10)
    (car,) = race.cars
    car.reset((200, 0))

    @race.on_step
    def drive(race, events):
        car.control(gear=-1 if race.time < 20 else 1, throttle=float(car.speed < 5))

    race.run()
    assert outcomes(race) == [("finished", 0)]


@pytest.mark.parametrize(
    "drive",
    [
        lambda senses: {"brake": 1},
        lambda senses: {"throttle": 0.2 * (senses.speed < 4), "steer": 1},
    ],
    ids=["standing", "circling"],
)
def test_a_car_that_stays_in_one_place_is_retired(drive):
    race = race_of(drive, track=ring(60, width=40), hz=30, retire_after=20)
    race.run()
    assert outcomes(race)[0][0] == "retired"
    assert 20 < race.time < 40


def test_a_car_that_no_rescue_can_help_is_retired():
    race = race_of(COMPUTER, track=climb("tarmac", 30), preset="hatchback", hz=30)
    race.cars[0].change({"gearbox.efficiency": 0.15})
    race.run()
    ((status, rescues),) = outcomes(race)
    assert (status, rescues > 0, race.time < 400) == ("retired", True, True)


def off_the_edge(car):
    car.place((0, -30 - FENCE - 30, 1), velocity=(0, 0, 0))


def through_the_ground(car):
    car.place(car.position - (0, 0, 4), velocity=(0, 0, 0))


def behind_the_barrier(car):
    car.reset((0, -30 - FENCE - 1.3))


def over_the_barrier(car):
    car.place((0, -30 - FENCE + 4, 4), velocity=(5, -12, 2))


WAYS_OUT = off_the_edge, through_the_ground, behind_the_barrier, over_the_barrier


def assert_put_back(race):
    events = race.step(round(3 * race.world.hz))
    assert [event.car for event in of_kind(events, "rescue")] == [0]
    assert race.track.locate(race.cars[0].position).on_road
    assert 0 < race.cars[0].position[2] < 2


@pytest.mark.parametrize("leave", WAYS_OUT)
@pytest.mark.parametrize(
    ("driver", "preset", "hz", "rules"),
    [
        (None, "arcade", 120, {"laps": None}),
        (COMPUTER, "kart", 30, {"rescue_after": None}),
        (follow_the_road, "truck", 60, {"mode": "time_trial"}),
        (None, "formula", 500, {"countdown": 10}),
    ],
)
def test_a_car_that_leaves_the_world_is_put_back(leave, driver, preset, hz, rules):
    race = race_of(driver, preset=preset, track=LOOP, hz=hz, **rules)
    race.run(0.3)
    leave(race.cars[0])
    assert_put_back(race)


@pytest.mark.parametrize("leave", WAYS_OUT)
@pytest.mark.parametrize("end", ["finished", "retired"])
def test_it_is_put_back_after_its_race_too_and_its_result_stands(leave, end):
    race = race_of(COMPUTER, track=LOOP, hz=30)
    race.run() if end == "finished" else (race.run(1), race.retire(0))
    results = race.results()
    leave(race.cars[0])
    assert_put_back(race)
    assert race.results() == results
    assert results[0].status == end


def test_a_car_that_is_thrown_over_a_divider_is_put_back():
    track = stadium(straight=300, radius=14)  # its straights share one barrier
    race = race_of(None, track=track)
    race.run(0.1)
    race.cars[0].place((50, -5, 3), velocity=(0, 10, 3))
    assert_put_back(race)
    assert race.cars[0].position[1] < 0


def test_a_jump_a_scrape_and_a_ferry_are_all_within_the_world():
    race = race_of(None, None, None, track=LOOP)
    jumper, scraper, passenger = race.cars
    race.world.add_platform((0, -100, 0), size=(20, 20, 1))
    race.run(0.1)
    jumper.place((0, -40, 1), velocity=(5, 0, 15))
    scraper.reset((20, -30 - FENCE + 2), heading=-0.1, speed=15)
    passenger.reset((0, -100))
    events = race.run(5)
    assert 1 in [event.car for event in of_kind(events, "contact")]
    assert not of_kind(events, "rescue")
