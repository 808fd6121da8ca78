"""The server alone decides what happens in a race."""

import numpy as np
import pytest
from net.hosting import HZ, Meeting, ring
from net.memory_link import MemoryNetwork

import hairpin as hp
from hairpin.net.protocol import messages
from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.messages import Results, State, Welcome


def test_everyone_hears_the_servers_laps_order_and_events_over_a_bad_network():
    network = MemoryNetwork(delay=0.075, jitter=0.03, loss=0.05, repeat=0.05, seed=1)
    meeting, happened = Meeting(network=network, players=2, cars=3), []
    meeting.host.race_hooks.append(lambda race: race.on_step(lambda _, new: happened.extend(new)))
    visitors = [meeting.join("Eve", spectator=True), meeting.join("Ada"), meeting.join("Bob")]
    meeting.finish()
    race = meeting.host.race
    assert [row.status for row in race.results()] == ["finished"] * 3
    for visitor in visitors:
        assert visitor.last(Results).results == race.results()
        assert visitor.standings == race.standings()
        assert visitor.events == [event for event in happened if event.kind != "gate"]
        assert visitor.link.closed == "the race is over"


def weave(tick):
    return Controls.of(throttle=0.6, steer=0.2 + 0.2 * np.sin(tick / 9))


def race_with(send):
    meeting = Meeting(players=1)
    ada = meeting.join("Ada")
    ada.drive = lambda: send(ada, meeting.host.active.tick)
    meeting.run(3)
    return meeting.host.race


def on_time(ada, tick):
    ada.send_controls(tick, [weave(tick + n) for n in range(4)])


def early_and_often(ada, tick):
    for first in tick, tick, tick + 40:
        ada.send_controls(first, [weave(first + n) for n in range(40)])


def with_second_thoughts(ada, tick):
    """It tries to redo the past, to replace what it sent, and to run far ahead."""
    on_time(ada, tick)
    for first, count in (max(tick - 20, 0), min(tick, 20) + 4), (tick + 10 * HZ, 20):
        ada.send_controls(first, [Controls.of(throttle=1.0)] * count)


@pytest.mark.parametrize("send", [on_time, early_and_often, with_second_thoughts])
def test_a_car_gets_one_set_of_controls_a_step_however_they_are_sent(send):
    served = race_with(send)
    alone = hp.Race(hp.World(ring(), hz=HZ), laps=1, countdown=0.5)
    car = alone.add_car(hp.load_car("roadster"), name="Ada")
    for tick in range(round(served.world.time * HZ)):
        weave(tick).apply(car)
        alone.step()
    assert car.speed > 3
    assert served.world.time == pytest.approx(3, abs=0.1)  # the clock is the server's
    assert served.world.state_hash() == alone.world.state_hash()


def test_controls_that_all_come_late_still_drive_the_car_but_no_further():
    def late(ada, tick):
        ada.send_controls(max(tick - 20, 0), [weave(max(tick - 20, 0))])

    assert 1 < race_with(late).cars[0].distance <= race_with(on_time).cars[0].distance


def test_a_gear_that_the_car_lacks_is_its_top_gear():
    race = race_with(lambda ada, tick: ada.send_controls(tick, [Controls(gear=50)] * 4))
    assert race.cars[0].gear == len(race.cars[0].spec.gearbox.ratios)


@pytest.mark.parametrize("car", ["roadster", "kart", "drift", "truck"])
def test_a_silent_players_car_stops_on_the_road_in_mid_corner(car):
    meeting = Meeting(ring(100.0), players=1, car=car)
    ada = meeting.join("Ada")
    ada.drive = None
    meeting.run(0.7)
    track = meeting.host.race.track
    ada.car.collide = True
    ada.car.reset(track.point(10.0), track.heading(10.0), speed=20.0)
    meeting.run(8)
    assert ada.car.speed < 0.01
    assert meeting.host.race.results()[0].off_track_s == 0
    assert not ada.car.collide
    assert not ada.last(State).driving


def test_a_player_who_vanishes_gets_the_car_back_by_its_token():
    meeting = Meeting(players=1, laps=1)
    ada = meeting.join("Ada")
    meeting.run(4)
    ada.drive = None
    meeting.run(11, frame=0.25)
    assert "nothing for 10 s" in ada.link.closed
    assert not ada.car.collide

    assert meeting.join("Ada", token="a guess").index is None
    back = meeting.join("Somebody", token=ada.last(Welcome).token)
    meeting.run(1)
    assert back.index == 0
    assert back.car.collide
    meeting.finish()
    assert [(row.name, row.status) for row in back.last(Results).results] == [("Ada", "finished")]


def test_a_token_takes_over_from_a_connection_that_has_not_yet_timed_out():
    meeting = Meeting(players=1)
    ada = meeting.join("Ada")
    back = meeting.join("Ada", token=ada.last(Welcome).token)
    assert "somewhere else" in ada.link.closed
    assert back.index == 0


def test_a_ghost_turns_solid_only_once_it_is_clear_of_other_cars():
    meeting = Meeting(players=2)
    ada, bob = meeting.join("Ada"), meeting.join("Bob")
    ada.drive, bob.drive = None, lambda: bob.hold(handbrake=1.0)
    meeting.run(1)
    bob.car.reset(ada.car.position[:2], ada.car.heading)
    ada.drive = lambda: ada.hold(handbrake=1.0)
    meeting.run(1)
    assert not ada.car.collide
    ada.drive = ada.lap
    meeting.run(4)
    assert ada.car.collide
    assert [row.contacts for row in meeting.host.race.results()] == [0, 0]


def test_a_race_that_its_player_has_abandoned_still_ends():
    meeting = Meeting(players=1, hz=30)
    ada = meeting.join("Ada")
    meeting.run(0.2)
    ada.link.close("it has left")
    meeting.run(62, frame=1)
    assert [row.status for row in meeting.host.results] == ["retired"]
    assert meeting.host.done


def test_once_every_player_has_retired_nobody_waits_for_the_computer():
    meeting = Meeting(players=1, cars=2, laps=2)
    ada = meeting.join("Ada")
    meeting.run(1)
    ada.say(messages.Retire(1))
    meeting.run(1)
    assert [(row.status, row.laps) for row in meeting.host.results] == [
        ("finished", 2),
        ("retired", 0),
    ]


def test_rescues_are_rationed_and_gain_no_ground():
    meeting = Meeting(players=1)
    ada = meeting.join("Ada")
    meeting.run(4)
    ada.drive = None
    before = meeting.host.race.standings()[0].progress
    for _ in range(20):
        ada.say(messages.Rescue(1))
    meeting.run(0.5)
    (result,) = meeting.host.race.results()
    assert result.rescues == 1
    assert result.distance_m <= before + 0.5


def test_after_a_stall_the_race_falls_behind_rather_than_leaping():
    meeting = Meeting(players=1)
    meeting.join("Ada")
    meeting.run(1)
    before = meeting.host.race.world.time
    meeting.run(5, frame=5)
    meeting.run(1)
    assert meeting.host.race.world.time - before == pytest.approx(2, abs=1.1 / HZ)
