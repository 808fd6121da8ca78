"""Triggers, effects and `state` in replays and in the overlay."""

import copy

import numpy as np
import pytest
from recording import new_race

import hairpin as hp


def small_game():
    race = new_race(hz=60, laps=1)
    world, track = race.world, race.track
    race.state.update(score={}, best=float("inf"), spare=(1, 2))

    def collect(car, coin):
        race.state["score"][car.id] = race.state["score"].get(car.id, 0) + 1
        race.state.pop("spare", None)
        race.emit("coin", car, at=coin.position, more={"ids": [coin]})
        car.add_effect(seconds=1, push=2)
        world.add_trigger(car.position, radius=0.5, velocity=(0, 0, 9), name="fusée", appeal=-1)
        world.remove(coin)

    for distance in 10, 30, 60:
        point, heading = track.point(distance), track.heading(distance)
        world.add_trigger(point, size=(1, 14, 2), heading=heading, on_enter=collect)
    return race


def described(triggers):
    return [
        (t.id, t.name, t.radius, t.enabled, t.appeal, t.heading, *np.atleast_1d(t.size))
        for t in triggers
    ]


def seen(race):
    triggers = race.world.triggers
    effects = [car.effect_push for car in race.cars]
    positions = [trigger.position for trigger in triggers]
    return race.time, described(triggers), positions, copy.deepcopy(dict(race.state)), effects


@pytest.mark.parametrize("rewinds", [False, True])
def test_a_replay_gives_them_at_any_time(tmp_path, rewinds):
    race, truth, events = small_game(), [], []
    with hp.record_replay(race, tmp_path / "game.replay"):
        for n in range(16):
            if rewinds and n == 7:
                before = race.snapshot()
                race.state["undone"] = True
                race.world.add_trigger((0, 0, 0), radius=1, name="undone")
                race.step(200)
                race.restore(before)
            if n == 3:
                race.world.triggers[-1].enabled = False
            events += race.step(30)
            truth.append(seen(race))
    replay = hp.load_replay(tmp_path / "game.replay")
    assert sum(race.state["score"].values()) == 2
    for time, triggers, positions, state, effects in truth + truth[::-1]:
        assert described(replay.triggers(time)) == triggers
        recorded = [trigger.position for trigger in replay.triggers(time)]
        np.testing.assert_allclose(recorded, positions, atol=1e-4)  # as they are rounded
        assert replay.state(time) == state
        assert [car.effect_push for car in replay.cars(time)] == pytest.approx(effects, abs=0.02)
    assert list(replay.events) == [event for event in events if event.kind != "gate"]
    assert replay.state(-99)["spare"] == (1, 2)
    hp.save_race_report(replay, tmp_path / "report.html")


def test_state_that_cannot_be_stored_is_left_out_with_one_warning(tmp_path, caplog):
    race = small_game()
    with hp.record_replay(race, tmp_path / "game.replay"):
        race.step(5)
        race.state["score"]["here"] = race.cars[0].position
        race.step(100)
    assert hp.load_replay(tmp_path / "game.replay").state(9)["score"] == {}
    assert caplog.text.count("state['score']['here']") == 1


def test_the_overlay_outlines_the_near_ones():
    world = hp.World(hp.Ground.flat())
    world.add_car(hp.load_car("kart"))
    world.add_trigger((10, 0), size=(2, 4, 1), heading=np.pi / 2, name="pad")
    world.add_trigger((0, 20, 1), radius=3, velocity=(8, 0))
    world.add_trigger((500, 0), radius=3)
    sketch = hp.Overlays(world, "triggers").sketch()
    corners = np.array([line.start for line in sketch.lines] + [line.end for line in sketch.lines])
    assert len(sketch.lines) == 12
    np.testing.assert_allclose([corners.min(0), corners.max(0)], [(8, -1, 0), (12, 1, 1)])
    assert [np.linalg.norm(circle.across) for circle in sketch.circles] == [3, 3, 3]
    assert [arrow.end for arrow in sketch.arrows] == [(2, 20, 1)]
    assert [label.text for label in sketch.labels] == ["pad", "trigger 1"]
