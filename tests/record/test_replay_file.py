"""What happens to a replay's file when things go wrong."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer
from recording import disk_full_at, new_race

import hairpin as hp

WITH_HELPERS = {"PYTHONPATH": os.pathsep.join(sys.path)}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path, race = tmp_path_factory.mktemp("replay") / "whole.replay", new_race()
    with hp.record_replay(race, path):
        race.run(9)
    return path


def test_kill_9_loses_at_most_the_last_second(whole, tmp_path):
    script = """
import sys, hairpin as hp, recording
race = recording.new_race()
hp.record_replay(race, sys.argv[1])
race.run(6.99)
print(race.time, flush=True)
input()
"""
    command = [sys.executable, "-c", script, tmp_path / "killed"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | WITH_HELPERS, **pipes) as game:
        reached = float(game.stdout.readline())
        game.kill()
    replay = hp.load_replay(tmp_path / "killed")
    assert reached - 1 <= replay.end <= reached
    assert "cut off: it holds the race up to 5.0 s" in replay.warnings[0]
    assert replay.results() is None
    assert replay.standings() == hp.load_replay(whole).standings(replay.end)


def test_a_script_that_forgets_to_close_leaves_a_whole_replay(tmp_path):
    script = "import sys, hairpin as hp, recording as r; race = r.new_race()\n"
    script += "hp.record_replay(race, sys.argv[1]); race.run(2.5)"
    command = [sys.executable, "-c", script, tmp_path / "r"]
    subprocess.run(command, env=os.environ | WITH_HELPERS, check=True)
    replay = hp.load_replay(tmp_path / "r")
    assert (replay.end, replay.warnings) == (pytest.approx(1.5), ())


def test_cut_anywhere_it_opens_as_far_as_it_goes_or_says_why_not(whole, tmp_path, caplog):
    data, original, ends = whole.read_bytes(), hp.load_replay(whole), []
    for size in [*range(1, 120, 9), *range(120, len(data) - 8, 701)]:
        (tmp_path / "cut").write_bytes(data[:size])
        try:
            replay = hp.load_replay(tmp_path / "cut")
        except hp.InputError as error:
            ends.append(-9 if "cut off before its first frame" in str(error) else str(error))
            continue
        ends.append(replay.end)
        assert "cut off" in replay.warnings[0]
        assert (replay.poses(replay.end).position == original.poses(replay.end).position).all()
    assert ends == sorted(ends)
    assert {round(end) for end in ends} == {-9, *range(9)}
    assert "cut off" in caplog.text


def test_a_flipped_bit_never_shows_a_wrong_frame(whole, tmp_path):
    data, original = whole.read_bytes(), hp.load_replay(whole).telemetry(0)
    truth, opened = dict(zip(original["time"], original["position_x"], strict=True)), 0
    for place in np.random.default_rng(1).integers(0, len(data), 60).tolist():
        (tmp_path / "bad").write_bytes(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :])
        try:
            replay = hp.load_replay(tmp_path / "bad")
        except hp.InputError:
            continue
        shown = replay.telemetry(0)
        assert [truth[time] for time in shown["time"]] == shown["position_x"].tolist()
        assert replay.warnings or len(shown) == len(original)
        opened += len(shown) >= len(original) - 21
    assert opened > 20  # the damage usually costs one second


def write_mcap(path, label=None, topic="setup", data=b"{}"):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        if label:
            writer.add_metadata("hairpin.replay", label)
        writer.add_message(writer.register_channel(topic, "json", 0), 0, data, 0)
        writer.finish()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "no such file"),
        (Path.mkdir, "can't be read"),
        (Path.touch, "not a hairpin replay: it is empty"),
        (hp.load_car("kart").save, "not a hairpin replay: it begins with b'format ='"),
        (write_mcap, "an MCAP file, but not a hairpin replay"),
        (lambda path: write_mcap(path, {"format": "2"}), "has format 2.*upgrade hairpin"),
        (lambda path: write_mcap(path, {"format": "x"}), "must be a whole number, not 'x'"),
        (lambda path: write_mcap(path, {"format": "1"}, data=b"[1]"), "makes no sense"),
    ],
)
def test_a_file_that_is_not_a_replay_of_ours(tmp_path, make, message):
    make(tmp_path / "other")
    with pytest.raises(hp.InputError, match=f"other: .*{message}"):
        hp.load_replay(tmp_path / "other")


def test_other_tools_read_it_as_mcap(whole):
    with whole.open("rb") as file:
        topics = [channel.topic for _, channel, _ in make_reader(file).iter_messages()]
    assert (topics[0], topics.count("frames"), topics[-1]) == ("setup", 9, "results")


def test_a_race_that_fails_to_start_leaves_the_old_file(whole, tmp_path):
    def fail_on_the_grid(race):
        with hp.record_replay(race, tmp_path / "r"):
            race.run(2.5)
            raise KeyboardInterrupt

    (tmp_path / "r").write_bytes(whole.read_bytes())
    with pytest.raises(hp.InputError, match="no cars"):
        fail_on_the_grid(new_race(names=()))
    with pytest.raises(KeyboardInterrupt):
        fail_on_the_grid(new_race(countdown=3))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [whole.read_bytes()]


def test_an_error_during_the_race_leaves_a_whole_replay(tmp_path):
    race = new_race()
    race.on_step(lambda race, events: race.time < 1.5 or 1 / 0)
    with pytest.raises(ZeroDivisionError), hp.record_replay(race, tmp_path / "r"):
        race.run()
    replay = hp.load_replay(tmp_path / "r")
    assert (replay.end, replay.warnings) == (pytest.approx(1.5, abs=0.06), ())


def test_a_full_disk_keeps_what_was_stored_and_the_race_goes_on(whole, tmp_path, caplog):
    race = new_race()
    recorder = hp.record_replay(race, tmp_path / "r")
    with disk_full_at(whole.stat().st_size * 2 // 3):
        race.run(9)
    assert race.time == pytest.approx(8)
    assert "recording has stopped" in caplog.text
    end = hp.load_replay(tmp_path / "r").end
    assert 2 <= end < 8
    with pytest.raises(
        hp.InputError, match=f"can't be written: .*holds the race up to {end:.1f} s"
    ):
        recorder.close()


def test_a_disk_that_is_full_from_the_start_leaves_the_old_file(whole, tmp_path):
    (tmp_path / "r").write_bytes(whole.read_bytes())
    race = new_race()
    recorder = hp.record_replay(race, tmp_path / "r")
    with disk_full_at(2000):
        race.run(3)
    with pytest.raises(hp.InputError, match="any file of that name is as it was"):
        recorder.close()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [whole.read_bytes()]


def test_a_bad_path_is_refused_before_the_race(tmp_path):
    for path, message in ((tmp_path / "no" / "r", "No such file"), (tmp_path, "not an ordinary")):
        with pytest.raises(hp.InputError, match=message):
            hp.record_replay(new_race(), path)
