"""Each overlay's shapes against a formula, and a replay's against the live race's."""

import math

import numpy as np
import pytest

import hairpin as hp
from hairpin.app.session.feeds import ReplayFrames
from hairpin.overlay.colours import BLUE, CYAN, GREEN, ORANGE, PURPLE, RED, WHITE, YELLOW
from hairpin.overlay.overlays import OverlaySet

G = 9.81
ROADSTER = hp.load_car("roadster").change({"aero.drag_area": 0})
MASS = ROADSTER.body.mass
PER_NEWTON = (ROADSTER.axles[0].track / 2) / (MASS * G / 4)


def driven(seconds=0.0, speed=0.0, spec=ROADSTER, **controls):
    world = hp.World(hp.Ground.flat())
    car = world.add_car(spec, speed=speed)
    car.control(**controls)
    world.run(seconds)
    return world, car


@pytest.fixture(scope="module")
def turning():
    return driven(4.0, 15.0, steer=0.3, throttle=0.1)


def shown(scene, name):
    return hp.Overlays(scene[0], name).sketch(scene[1])


def vectors(shapes, colour):
    return np.array([np.subtract(s.end, s.start) for s in shapes if s.colour == colour])


def texts(sketch):
    return [label.text for label in sketch.labels]


def test_velocity_points_to_where_the_car_will_be():
    world, car = scene = driven(speed=20.0)
    sketch = shown(scene, "velocity")
    assert texts(hp.Overlays(world, "velocity", units="mph").sketch())[0].startswith("45 mph")
    world.run(0.25)
    # Engine braking of under 1 m/s² loses ½at² = 3 cm.
    assert sketch.arrows[0].end == pytest.approx(car.position, abs=0.04)


def test_sideways_acceleration_is_speed_times_yaw_rate(turning):
    car = turning[1]
    sketch = shown(turning, "acceleration")
    one_g = math.hypot(*sketch.circles[0].across)
    sideways = math.dist(*sketch.arrows[1][:2]) / one_g * G
    # The turn is steady to about 1%, and the body rolls 2° out of its plane.
    assert sideways == pytest.approx(car.speed * car.yaw_rate, rel=0.02)
    assert texts(sketch)[1].endswith("g left")


def test_the_tyres_arrows_add_up_to_mass_times_acceleration(turning):
    car, sketch = turning[1], shown(turning, "tyres")
    total = vectors(sketch.arrows, ORANGE).sum(axis=0) / PER_NEWTON
    # Arrows lie in the rolled body's plane, and the car turns 0.003 rad in a step: 1% in all.
    assert math.dist(total[:2], MASS * car.acceleration[:2]) < 0.01 * math.hypot(*total)


def test_a_tyres_second_line_is_the_way_that_it_moves(turning):
    car, sketch = turning[1], shown(turning, "tyres")
    for wheel, going in zip(car.wheels, vectors(sketch.lines, CYAN), strict=True):
        moves = car.velocity + np.cross(car.angular_velocity, wheel.hub - car.position)
        apart = np.angle(complex(*going[:2]) / complex(*moves[:2]))
        assert abs(apart) < 0.006 < abs(wheel.slip_angle) / 2  # its reading is a step old
    assert len(vectors(sketch.lines, WHITE)) == 4


def test_the_force_lies_inside_its_ellipse_by_the_margin():
    spec = ROADSTER.change({"tyres.forward_grip": 1.2, "tyres.lateral_grip": 0.8})
    scene = driven(1.0, 20.0, spec, steer=0.2, brake=0.1)
    sketch = shown(scene, "grip")
    for wheel, ring, dot in zip(scene[1].wheels, sketch.circles, sketch.dots, strict=True):
        axes = np.array([ring.across, ring.along])
        most = wheel.load * np.array([wheel.forward_friction, wheel.lateral_friction])
        assert np.linalg.norm(axes, axis=1) == pytest.approx(most * PER_NEWTON)
        used = axes @ np.subtract(dot.point, ring.centre) / (axes**2).sum(axis=1)
        assert math.hypot(*used) == pytest.approx(1 - wheel.grip_margin)


def test_locked_wheels_are_shown_sliding():
    sketch = shown(driven(0.5, 20.0, handbrake=1.0), "grip")
    assert [ring.colour for ring in sketch.circles] == [GREEN, GREEN, RED, RED]
    assert texts(sketch)[2:] == ["sliding"] * 2


def test_parked_springs_carry_the_weight_by_hookes_law():
    sketch = shown(driven(2.0), "springs")
    loads = vectors(sketch.arrows, BLUE)[:, 2] / PER_NEWTON
    assert loads.sum() == pytest.approx(MASS * G, rel=1e-3)  # it has settled
    sag = 1000 * loads[0] / ROADSTER.axles[0].suspension.stiffness
    assert texts(sketch)[0] == f"{loads[0] / 1000:.1f} kN  {sag:.0f} mm"


def test_braking_moves_the_centre_of_load_by_a_h_over_g():
    scene = _, car = driven(2.0, 30.0, brake=0.4)
    sketch = shown(scene, "weight")
    ahead = sketch.dots[0].point[0] - car.position[0]
    # The wheels' own slowing spin and their rolling resistance add a few per cent.
    assert ahead == pytest.approx(-car.acceleration[0] * car.position[2] / G, rel=0.08)
    assert [arrow.colour for arrow in sketch.arrows] == [GREEN, GREEN, RED, RED]


@pytest.mark.parametrize("name", ["kart", "truck"])
def test_a_car_in_the_air_has_no_forces_and_no_nan(name):
    world = hp.World(hp.Ground.flat())
    car = world.add_car(hp.load_car(name))
    car.add_force((0, 0, 10 * car.spec.body.mass * world.hz))
    world.run(0.2)
    sketch = hp.Overlays(world).sketch(car)
    assert texts(sketch).count("no grip in the air") == len(car.wheels)
    assert np.isfinite([line[:2] for line in sketch.lines]).all()


def test_a_crash_lingers_with_the_momentum_that_it_took():
    world, car = driven(speed=10.0)
    world.add_wall((5, -5), (5, 5))
    overlays = hp.Overlays(world, "none")
    for _ in range(30):
        world.advance(1 / 60)
        overlays.sketch(car)
        overlays.sketch(car)  # asking twice must not count it twice
    overlays.toggle("contacts")
    sketch = overlays.sketch(car)

    (arrow,) = sketch.arrows
    change = -(1 + ROADSTER.shell.restitution) * 10.0
    # It has coasted for 0.3 s, and pitches as it hits.
    assert (arrow.end[0] - arrow.start[0]) / 0.25 == pytest.approx(change, rel=0.1)
    assert len(vectors(sketch.lines, ORANGE)) >= 4
    world.run(2.5)
    assert not any("36 km/h" in text for text in texts(overlays.sketch(car)))


def test_the_cell_drawn_is_the_one_that_the_hash_filed_the_car_in():
    world = hp.World(hp.Ground.flat())
    world.add_car(ROADSTER, (100, -50))
    world.add_car(ROADSTER, (300, 0))
    world.step()
    sides = [
        line for line in hp.Overlays(world, "contacts").sketch().lines if line.colour == PURPLE
    ]
    middle = np.mean([side.start for side in sides], axis=0)[:2]
    cell = world.stepper._binding.arguments[3].cells[0]
    assert middle / world.state.bodies.cell_size == pytest.approx(
        (cell["x"] + 0.5, cell["y"] + 0.5)
    )


@pytest.fixture(scope="module")
def circuit():
    return hp.load_track("circuit")


def solo(track, skill=0.9):
    race = hp.Race(hp.World(track), countdown=0)
    return race, race.add_car(hp.load_car("roadster"), driver=hp.Driver(skill))


@pytest.mark.parametrize("skill", [0.5, 1.0])
def test_a_driver_brakes_at_its_braking_points(circuit, skill):
    race, car = solo(circuit, skill)
    overlays, marks, onsets = hp.Overlays(race, "lines"), set(), []
    race.run(18.0)  # past the first corner, since the forecast is of a flying lap
    for n in range(400):
        coasting = car.brake == 0
        race.run(0.1)
        if coasting and car.brake > 0:
            onsets.append((car.position, car.speed))
        if n % 10 == 0 and n < 250:
            marks |= {dot.point for dot in overlays.sketch().dots}

    assert len(marks) >= 3
    for mark in marks:
        # It reads its plan 0.25 s ahead, is looked at every 0.1 s, and marks are 3 m apart.
        assert min(math.dist(mark, place) / speed for place, speed in onsets) < 0.45


def test_the_next_gate_spans_the_road_ahead(circuit):
    race, car = solo(circuit)
    overlays = hp.Overlays(race, "gates")
    assert texts(overlays.sketch())[0].endswith("m to the start")
    race.run(10.0)
    here = circuit.locate(car.position).distance
    gate = circuit.gates[circuit.gates > here][0]
    for source in race, race.world:
        sketch = hp.Overlays(source, "gates").sketch(car)
        # The centre line is tabled each metre: a chord of the tightest bend is 1 cm off.
        assert sketch.dots[0].point == pytest.approx(circuit.point(here), abs=0.02)
        post = next(line for line in sketch.lines if line.colour == YELLOW)
        assert post.start == pytest.approx(circuit.point(gate, circuit.widths(gate)[0]))
        assert texts(sketch)[1].endswith(f"in {gate - here:.0f} m")


def test_a_replay_shows_every_overlay_as_the_race_did(circuit, tmp_path):
    race, car = solo(circuit)
    live = hp.Overlays(race)
    with hp.record_replay(race, tmp_path / "r.replay"):
        race.run(3.0)
        before = race.snapshot()
        race.run(0.5)
        race.world.add_wall((900, 900), (900, 910))  # the rewind undoes this one
        race.run(1.0)
        race.restore(before)
        ahead = circuit.locate(car.position).distance + 8
        race.world.add_wall(circuit.point(ahead, -6), circuit.point(ahead, 6))
        for _ in range(20):
            race.run(0.05)
            seen = live.sketch()
    feed, replayed = ReplayFrames(hp.load_replay(tmp_path / "r.replay")), hp.Sketch()
    chosen = OverlaySet(feed.track, "all", "km/h")
    for time in np.linspace(3, 4, 21):
        feed.go_to(time)
        replayed.clear()
        chosen.add_shapes(replayed, feed.frame(), 0)

    assert len(feed.frame().walls) == len(race.world.state.bodies.walls.rows)
    hits = [[text for text in texts(one) if text.startswith("hit")] for one in (seen, replayed)]
    assert hits[0]
    assert hits[0] == hits[1]
    # The coarsest channel is acceleration: 0.05 m/s² is drawn as 12 mm.
    for kind in "lines", "arrows":
        ends = [np.array([shape[:2] for shape in getattr(one, kind)]) for one in (seen, replayed)]
        assert ends[1] == pytest.approx(ends[0], abs=0.03)


def test_overlays_may_be_made_before_there_are_cars(circuit):
    race = hp.Race(hp.World(circuit))
    overlays = hp.Overlays(race, "Velocity, lines")
    assert len(overlays.sketch()) == 0
    assert texts(overlays.sketch(race.add_car(ROADSTER))) == ["0 km/h, slip +0.0°"]
    assert [(legend.name, legend.units) for legend in overlays.legends] == [
        ("velocity", "km/h, °"),
        ("lines", "km/h"),
    ]


def test_mistakes_are_named(turning):
    with pytest.raises(hp.InputError, match=r"no overlay 'tires'.*tyres"):
        hp.Overlays(turning[0], ["tires"])
    with pytest.raises(hp.InputError, match="a World or a Race"):
        hp.Overlays(turning[1])
    with pytest.raises(hp.InputError, match="not one of the cars"):
        hp.Overlays(turning[0]).sketch(driven()[1])
