"""Props, triggers and a game's own events, from a server to its clients through a poor network."""

import msgspec
import numpy as np
import pytest
from net.meeting import Meeting, ring

import hairpin as hp
from hairpin.net.client.bodies import RemoteBodies
from hairpin.net.protocol import bodies, messages
from hairpin.net.protocol.codec import ProtocolError, encode, read_server_message
from hairpin.net.protocol.datagrams import STATES_A_SECOND

CONES = [{"kind": "cone", "x": 60 * np.cos(0.25), "y": 60 * np.sin(0.25) + y} for y in (0, 1)]
TRACK = ring(60, props=CONES)


def positions(props):
    return np.array([prop.pose.position for prop in props])


def test_every_client_sees_the_servers_props_move_and_end_where_it_has_them():
    meeting = Meeting(TRACK, laps=5, hz=60, countdown=0.5)
    meeting.host.race_hooks.append(lambda race: race.world.add_box(TRACK.point(40, 3), mass=0.1))
    ada, watcher = meeting.join(), meeting.join("Watcher", spectator=True)
    meeting.start()
    world = meeting.host.race.world
    world.remove(world.props[0])
    world.props[0].place(velocity=(-2, 1, 7), angular_velocity=(1, 2, 3))
    heights = [
        [player.race.frame().props[0].pose.position[2] for player in (ada, watcher)]
        for _ in meeting.frames(1.5)
    ]
    # Its top is v² / 2g up. Poses 1/15 s apart can miss that by g (1/30)² / 2, which is 5 mm.
    assert np.max(heights, axis=0) == pytest.approx([0.175 + 49 / (2 * 9.81)] * 2, abs=0.15)
    meeting.run(8, lambda: all(prop.asleep for prop in world.props))
    ada.race.player.prediction.world.props[1].place(velocity=(3, 0, 1))  # only she sees this
    late = meeting.join("Late", spectator=True)
    meeting.run(4)
    for player in ada, watcher, late:
        seen = player.race.frame().props
        assert [prop.kind for prop in seen] == ["cone", "box"]
        np.testing.assert_allclose(positions(seen), positions(world.props), atol=1e-3)


def test_triggers_and_a_games_events_reach_a_client():
    meeting = Meeting(laps=5, hz=60, countdown=0.5)
    ada = meeting.join()
    meeting.start()
    race = meeting.host.race

    def enter(car, pad):
        race.emit("boost", car, at=(1.5, 2), more={"names": ["é", None]})
        car.add_effect(seconds=9, grip=0.5)
        pad.enabled = False

    race.world.add_trigger(race.cars[0].position, size=(1, 2, 3), on_enter=enter, name="pad")
    gone = race.world.add_trigger((0, 0, 0), radius=1)
    missile = race.world.add_trigger((0, 0, 9), radius=0.5, velocity=(30, 0), appeal=-1)
    meeting.run(0.5)
    race.world.remove(gone)
    meeting.run(1)
    pad, seen = ada.race.frame().triggers.each()
    assert (pad.name, pad.enabled, pad.size.tolist()) == ("pad", False, [1, 2, 3])
    assert (seen.id, seen.radius, seen.appeal) == (missile.id, 0.5, -1)
    # It is drawn at the own car's time, which is ahead of the server's.
    ahead = missile.position + missile.velocity * (ada.race.time - race.time)
    assert seen.position == pytest.approx(ahead, abs=1e-3)
    (event,) = (event for event in ada.events if event.kind == "boost")
    assert (event.car, event.at, event.more) == (0, (1.5, 2), {"names": ("é", None)})
    assert ada.own.effect_grip == 0.5


def test_a_storm_of_props_keeps_to_the_budget_and_each_has_its_turn():
    world = hp.World(TRACK, hz=30, gravity=0)
    writer, client = bodies.BodyWriter(1, world), RemoteBodies(world)
    backlog, sizes, seconds = writer.backlog(), [], 20
    for n in range(100):
        world.add_box((n * 3, 0, 50)).place(velocity=(0, 1, 0))
    for tick in range(2, 2 * STATES_A_SECOND * seconds, 2):
        world.step(2)
        writer.capture(tick)
        sizes.append(len(data := writer.message(backlog, tick) or b""))
        client.hear(read_server_message(data).changes if data else ())
    assert sum(sizes[STATES_A_SECOND * 5 :]) < 1.01 * bodies.BYTES_A_SECOND * (seconds - 5)
    assert positions(client.props(seconds))[2:, 1].min() > seconds - 3  # 100 take about 2 s


def one_of_each():
    world = hp.World(TRACK)
    writer = bodies.BodyWriter(1, world)
    world.add_box((0, 0, 5))
    world.add_trigger((0, 0, 0), radius=1, name="a\x1b[0m")
    writer.capture(0)
    return world, read_server_message(writer.message(writer.backlog(), 0)).changes


@pytest.mark.parametrize("spoil", [lambda row: row[1:], lambda row: b"\xff" * len(row)])
def test_a_malformed_row_is_refused(spoil):
    world, changes = one_of_each()
    assert [change.name for change in changes] == ["", "a[0m"]
    for change in changes:
        with pytest.raises(ProtocolError):
            RemoteBodies(world).hear([msgspec.structs.replace(change, row=spoil(change.row))])


@pytest.mark.parametrize("value", [[float("nan")], [b"bytes"], [[[[[1]]]]], {"a": 1e300}])
def test_an_event_that_no_game_could_emit_is_refused(value):
    with pytest.raises(ProtocolError):
        read_server_message(encode(messages.Events(1, 0, [{"kind": "own", "x": value}])))
