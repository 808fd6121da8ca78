"""Telemetry that is written a little at a time, by way of the disk, is the same table."""

import tracemalloc

import numpy as np
import pytest
from pyarrow import parquet
from recording import disk_full_at, new_race

import hairpin as hp
from hairpin.record.telemetry import export
from hairpin.util.files import spool


@pytest.fixture(scope="module", params=[30, 120])
def recorded(request, tmp_path_factory):
    """Live telemetry and a replay. The only name that isn't ASCII is in the last rows."""
    race = new_race(("=Ada", "Bo", "Zoë"), ("kart", "truck", "rally"), hz=request.param)
    path = tmp_path_factory.mktemp("streaming") / "race.replay"
    with hp.record_telemetry(race, hz=20) as live, hp.record_replay(race, path):
        race.run(3)
    return live, path


def shrink(monkeypatch, size=50_000):
    monkeypatch.setattr(spool, "IN_MEMORY", 5_000)
    monkeypatch.setattr(export, "BLOCK_BYTES", size)
    monkeypatch.setattr(export, "BATCH_BYTES", size)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npz"])
@pytest.mark.parametrize("source", ["live", "replay"])
def test_the_file_does_not_depend_on_the_batches(recorded, tmp_path, monkeypatch, source, suffix):
    live, replay = recorded
    whole, pieces = tmp_path / f"whole.{suffix}", tmp_path / f"pieces.{suffix}"
    for path in (whole, pieces):
        (live if source == "live" else hp.load_replay(replay).telemetry()).save(path)
        shrink(monkeypatch)
    if suffix == "parquet":
        assert parquet.read_metadata(pieces).num_row_groups > 2
        assert parquet.read_table(pieces).equals(parquet.read_table(whole), check_metadata=True)
    else:
        assert pieces.read_bytes() == whole.read_bytes()
    assert set(tmp_path.iterdir()) == {whole, pieces}


def test_each_column_is_its_channel_car_by_car(recorded, tmp_path, monkeypatch):
    shrink(monkeypatch)
    telemetry = hp.load_replay(recorded[1]).telemetry()
    telemetry.save(tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        assert arrays["name"].tolist() == np.repeat(telemetry.names, len(telemetry)).tolist()
        for channel in set(telemetry) - {"time"}:
            np.testing.assert_array_equal(arrays[channel], telemetry[channel].T.ravel())


def test_a_replay_outlives_its_file(recorded, tmp_path, monkeypatch):
    expected = hp.load_replay(recorded[1]).poses(1.5).position
    shrink(monkeypatch)
    (copy := tmp_path / "copy").write_bytes(recorded[1].read_bytes())
    replay = hp.load_replay(copy)
    copy.unlink()
    np.testing.assert_array_equal(replay.poses(1.5).position, expected)


def test_a_longer_race_needs_no_more_memory_to_save(tmp_path, monkeypatch):
    race = new_race(("Ada", "Bo", "Cy", "Di"), laps=10, hz=30)
    with hp.record_replay(race, tmp_path / "race.replay"):
        race.run(40)
    shrink(monkeypatch, 200_000)
    peaks = []
    for end in (10, 40):
        telemetry = hp.load_replay(tmp_path / "race.replay").telemetry(end=end)
        tracemalloc.start()
        telemetry.save(tmp_path / "a.npz", ["position", "speed", "status"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]  # held whole, it would be nearly 4 times


def test_a_disk_that_fills_while_sorting_loses_nothing(recorded, tmp_path, monkeypatch):
    live, path = recorded[0], tmp_path / "a.csv"
    live.save(path, ["speed"])
    before = path.read_bytes()
    shrink(monkeypatch)
    with disk_full_at(10_000), pytest.raises(hp.InputError, match="can't be written"):
        live.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]
