"""Watching a replay in the real window, and filming it."""

import json
import subprocess
import sys
from contextlib import closing

import av
import numpy as np
import pytest
from playground import RING
from toy_models import block, part, save_object

import hairpin as hp
from hairpin.app.context import AppContext
from hairpin.app.screens.replay.screen import ReplayScreen
from hairpin.app.screens.replay.video import write_video
from hairpin.app.settings import Settings
from hairpin.cli.main import main
from hairpin.overlay.cameras import CAMERAS
from hairpin.overlay.overlays import OVERLAYS
from hairpin.record.replay.models import PlacedModel
from hairpin.record.replay.recorder import ReplayRecorder


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "race.replay"
    race = hp.Race(hp.World(RING), laps=2)
    for name in "Ada", "Bo":
        race.add_car(hp.load_car("roadster"), name=name, driver=hp.Driver())
    with hp.record_replay(race, path):
        race.run()
    return path


@pytest.fixture
def screen(rig, recorded):
    rig.fps = 20
    with closing(AppContext(rig.app, Settings(quality="low"))) as context:
        rig.app.push(ReplayScreen(context, hp.load_replay(recorded), car=0, start=5.0))
        yield rig.screen


def test_it_plays_freezes_steps_skips_and_rewinds(rig, screen):
    feed = screen.feed
    rig.run(1.0)
    assert feed.time == pytest.approx(6.0)
    assert screen.viewer.frame.position == pytest.approx(feed.replay.poses(6.0).position)
    rig.tap("P")
    rig.run(0.5)
    assert feed.time == pytest.approx(6.0)
    rig.tap("N", "Right")
    assert feed.time == pytest.approx(11 + 1 / 60)
    rig.press("Down")
    rig.run(1.0)
    assert feed.time == pytest.approx(9 + 1 / 60)
    rig.release("Down")
    rig.tap("F5")
    assert feed.time == feed.replay.start
    rig.tap("Escape")
    assert not rig.app.screens


def test_dragging_the_timeline_seeks(rig, screen):
    rig.tap("P")
    rig.frames(3)
    (left, top, width, height), replay = screen.timeline.bar, screen.feed.replay
    rig.drag((left + 3, top + height / 2), (left + 0.75 * width, top + height / 2))
    length = replay.end - replay.start
    assert screen.feed.time == pytest.approx(replay.start + 0.75 * length, abs=length / width)
    assert screen.viewer.viewports[0].camera.name == "chase", "the drag was not the camera's"


def test_every_camera_and_overlay_changes_the_picture(rig, screen):
    rig.tap("P")
    pictures = []
    for key in "C" * len(CAMERAS) + "123456789":
        rig.tap(key)
        pictures.append(rig.look().tobytes())
    rig.tap("-")
    assert set(screen.viewer.overlays.shown) == set(OVERLAYS)
    assert len(set(pictures)) == len(pictures)


def read_video(path):
    with av.open(str(path)) as file:
        rate = file.streams.video[0].average_rate
        return rate, [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".mkv", ".webm"])
def test_a_video_holds_the_pictures_that_it_was_given(tmp_path, suffix):
    colours = [(40,) * 3, (200,) * 3, (120,) * 3]  # grey, since PyAV before 17 decodes as BT.601
    pictures = (np.full((36, 64, 3), colour, np.uint8) for colour in colours)
    assert write_video(tmp_path / f"a{suffix}", pictures, (64, 36), 25) == 3
    rate, found = read_video(tmp_path / f"a{suffix}")
    assert rate == 25
    # Compression, and the trip to YUV and back, move a flat colour by a few levels.
    assert np.array(found).mean(axis=(1, 2)) == pytest.approx(np.array(colours), abs=6)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_a_video_is_bt709_and_says_so(tmp_path, suffix):
    colours = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)], "u1")
    path = tmp_path / f"a{suffix}"
    write_video(path, (np.tile(colour, (32, 64, 1)) for colour in colours), (64, 32), 25)
    with av.open(str(path)) as file:
        planes = [np.split(frame.to_ndarray().ravel(), [2048, 2560]) for frame in file.decode()]
        tags = file.streams.video[0].codec_context
        # In ITU-T H.273, 1 is BT.709 for each of the three. FFmpeg's 1 is limited range.
        assert (tags.colorspace, tags.color_primaries, tags.color_trc) == (1, 1, 1)
        assert tags.color_range == 1
    red, green, blue = colours.T / 255
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    expected = (
        16 + 219 * luma,
        128 + 224 * (blue - luma) / 1.8556,
        128 + 224 * (red - luma) / 1.5748,
    )
    # Compression moves a flat colour by a level or two. BT.601 would move red's luma by 19.
    found = np.array([[plane.mean() for plane in frame] for frame in planes])
    assert found == pytest.approx(np.transpose(expected), abs=3)


def test_an_interrupted_video_leaves_the_old_file(tmp_path):
    def pictures():
        yield np.zeros((36, 64, 3), np.uint8)
        raise KeyboardInterrupt

    write_video(path := tmp_path / "a.mp4", [np.ones((36, 64, 3), np.uint8)], (64, 36), 25)
    old = path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write_video(path, pictures(), (64, 36), 25)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


def test_the_command_films_a_clip(window, recorded, tmp_path):
    options = "--follow Bo --start 6 --end 7 --fps 4 --size 320x180 --overlays all --json"
    command = [sys.executable, "-m", "hairpin", "replay", recorded, "--video", tmp_path / "a.mp4"]
    done = subprocess.run([*command, *options.split()], capture_output=True, text=True, check=True)
    rate, pictures = read_video(tmp_path / "a.mp4")
    assert json.loads(done.stdout)["frames"] == len(pictures) == rate == 4
    assert pictures[0].shape == (180, 320, 3)
    assert np.abs(pictures[0].astype(int) - pictures[-1]).mean() > 1, "the car has moved"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--video a.gif", ".mp4"),
        ("--video a.mp4 --size 321x180", "even"),
        ("--follow Cy", "Ada"),
        ("--follow 3", "--follow"),
        ("--start 1000", "--start"),
        ("--start 5 --end 4", "--end"),
        ("--camera chaise", "chase"),
        ("--panel tuning", "tyres"),
        ("--fps 0", "--fps"),
    ],
)
def test_bad_options_are_refused(recorded, capsys, options, words):
    with pytest.raises(SystemExit) as stopped:
        main(["replay", str(recorded), *options.split()])
    assert stopped.value.code == 2
    assert words in capsys.readouterr().err


def test_a_games_model_is_drawn_while_its_trigger_exists(rig, tmp_path):
    path = save_object(tmp_path / "box.glb", [part("box", block((1, 1, 1)), unlit=True)])
    race = hp.Race(hp.World(RING), countdown=0)
    car = race.add_car(hp.load_car("kart"))
    box = race.world.add_trigger(car.position + 4 * car.forward, radius=1)
    model = PlacedModel(path, "trigger", box.id, (0, 0, 0), 0, 0, (1, 1, 1), (1, 0, 1, 1))
    with ReplayRecorder(race, tmp_path / "game.replay", models=lambda: {0: model}):
        race.run(1)
        race.world.remove(box)
        race.run(1)
    path.unlink()
    with closing(AppContext(rig.app, Settings(quality="low"))) as context:
        rig.app.push(ReplayScreen(context, hp.load_replay(tmp_path / "game.replay"), 0, 0.0))
        for time, is_shown in (0.5, True), (1.5, False):
            rig.screen.feed.go_to(time)
            rig.app.frame(0.01)
            red, green, blue = context.window.screenshot()[..., :3].T.astype(int)
            assert ((np.minimum(red, blue) > green + 120).sum() > 200) == is_shown
