"""Files written by the first release of each format. They must open for ever: never remake them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pyarrow import parquet

import hairpin as hp
from hairpin.content.formats.model.stored import read_stored

SAMPLES = Path(__file__).with_name("samples")

# What the races that made them showed. The positions are at 11 s.
RESULTS = [("Ada", 17.548), ("Zoë", 24.656)]
POSITION = [-44.698, -18.173, 0.459]
FRAMES = 54
LAP_TIME = 17.449
GHOST_POSITION = [-43.769, -19.605, 0.459]


def test_a_replay_of_format_1_opens_whole():
    replay = hp.load_replay(SAMPLES / "format-1.replay")
    assert (replay.warnings, replay.names, replay.track.name) == ((), ("Ada", "Zoë"), "ring")
    assert [spec.name for spec in replay.specs] == ["roadster", "truck"]
    results = replay.results()
    assert [(row.name, row.total_s) for row in results] == RESULTS
    assert [row.lap_times for row in replay.standings()] == [row.lap_times_s for row in results]
    assert replay.poses(11.0).position[0].tolist() == pytest.approx(POSITION, abs=1e-3)
    assert replay.cars(replay.end)[1].spec.brakes.front_bias == 0.55
    assert [len(replay.props(time)) for time in (0, replay.end)] == [1, 2]
    assert "penalty" not in {event.kind for event in replay.events}  # it was rewound
    telemetry = replay.telemetry("Zoë")
    assert replay.track.locate(replay.poses(replay.end).position).on_road.all()
    assert len(telemetry.to_numpy()) == FRAMES
    assert len(telemetry.units) >= 117


def test_a_replay_of_format_2_opens_whole():
    replay = hp.load_replay(SAMPLES / "format-2.replay")
    assert (replay.warnings, replay.track.name) == ((), "ring")
    assert replay.names == ("Keys", "Wheel", "Computer")
    assert [spec.assists.smoothing for spec in replay.specs] == [2, 0, 0]
    assert replay.poses(3.0).position[2].tolist() == pytest.approx(
        [45.589, -8.816, 0.459], abs=1e-3
    )
    assert (len(replay.results()), len(replay.props(0)), replay.events[0].kind) == (3, 1, "start")
    assert len(replay.telemetry().to_numpy()) == 3 * 31
    assert len(replay.telemetry().units) >= 100


def test_a_games_replay_of_format_2_opens_whole():
    replay = hp.load_replay(SAMPLES / "format-2-game.replay")
    assert replay.state(0) == {"score": {}, "best": np.inf, "spare": (1, 2)}
    assert replay.state(4) == {"score": {0: 2}, "best": np.inf}
    assert [trigger.size.tolist() for trigger in replay.triggers(0)] == [[1, 14, 2]] * 3
    _, rocket, _ = replay.triggers(4)
    assert (rocket.id, rocket.name, rocket.radius, rocket.appeal) == (3, "fusée", 0.5, -1)
    assert rocket.position.tolist() == pytest.approx([46.195, 6.550, 17.109], abs=1e-3)
    assert [car.effect_push for car in replay.cars(3)] == [2, 0]
    coins = [event.more for event in replay.events if event.kind == "coin"]
    assert coins == [{"ids": (0,)}, {"ids": (1,)}]


@pytest.mark.parametrize("name", ["format-1-steer.replay", "format-2.replay"])
def test_steer_and_steer_input_mean_the_same_in_every_format(name):
    """Two cars were given the same input. The first takes 2 s over full travel, and 1 s back."""
    replay = hp.load_replay(SAMPLES / name)
    for time, asked, smoothed in (
        (3, 0.5, 0.5),
        (0.5, 0, 0),
        (1, 1, 0.25),
        (2, 1, 0.75),
        (2.2, 0, 0.55),
    ):
        keys, wheel, computer = replay.cars(time)
        assert (keys.steer_input, wheel.steer_input, wheel.steer) == pytest.approx([asked] * 3)
        assert keys.steer == pytest.approx(smoothed)
        assert computer.steer == computer.steer_input != 0
    assert replay.telemetry("Keys")["steer"].max() == pytest.approx(0.75)


def test_best_laps_of_format_1_open_whole(tmp_path):
    replay = hp.load_replay(SAMPLES / "format-1.replay")
    laps = hp.BestLaps(shutil.copy(SAMPLES / "format-1.sqlite", tmp_path))
    (lap,) = laps.table(replay.track, replay.specs[0])
    assert (lap.name, lap.lap_time, lap.date.year) == ("Computer", LAP_TIME, 2026)
    assert lap.ghost.pose(11.0).position.tolist() == pytest.approx(GHOST_POSITION, abs=1e-3)


def test_telemetry_keeps_the_layout_of_format_1(tmp_path):
    """Format 2 changed only what `steer` means."""
    telemetry = hp.load_replay(SAMPLES / "format-1.replay").telemetry(start=9.9, end=10.6)
    for kind in ("csv", "parquet", "npz"):
        telemetry.save(tmp_path / f"new.{kind}", ["position_x", "gear", "wheel5_load", "status"])
    assert (tmp_path / "new.csv").read_text("utf-8") == (SAMPLES / "format-1.csv").read_text(
        "utf-8"
    )
    old, new = (
        parquet.read_table(p) for p in (SAMPLES / "format-1.parquet", tmp_path / "new.parquet")
    )
    assert new.schema.metadata == {b"hairpin.telemetry.format": b"2"}
    assert new.replace_schema_metadata(old.schema.metadata).equals(old, check_metadata=True)
    with np.load(SAMPLES / "format-1.npz") as old, np.load(tmp_path / "new.npz") as new:
        np.testing.assert_equal(dict(new), dict(old, format=2))


def test_a_replay_of_format_2_with_models_opens_whole():
    replay = hp.load_replay(SAMPLES / "format-2-models.replay")
    assert replay.specs[0].appearance.model == "van.glb"
    assert len(read_stored(replay.models.files["van.glb"]).parts[0].corners) == 12
    (model,) = replay.models.at(1)
    assert (model.file.name, model.follows, model.id, model.spin) == ("coin.glb", "trigger", 0, 3)
