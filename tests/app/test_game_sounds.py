"""A game's sounds and music, as samples."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from hairpin.app.sound.game_sounds import GameSounds
from hairpin.app.sound.waveforms import RATE
from hairpin.game.display import Music, SoundItem

KENNEY = Path(__file__).parents[3] / "shared" / "data" / "art" / "kenney"
AT_ORIGIN, RIGHT = np.zeros((1, 3)), np.array([0.0, -1.0, 0.0])


def tone(path, seconds=0.5, rate=44_100, channels=1, subtype=None):
    wave = 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)
    soundfile.write(path, np.tile(wave[:, None], channels), rate, subtype)
    return path


def hear(sounds, seconds=1.0):
    blocks = [sounds.render(RATE // 20, AT_ORIGIN, RIGHT, 1.0) for _ in range(round(20 * seconds))]
    return np.concatenate(blocks)


def play(*items, music=None, seconds=1.0):
    sounds = GameSounds()
    sounds.follow(music, items, paused=False)
    heard = hear(sounds, seconds)
    sounds.close()
    return heard, sounds


def note(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 8000, 1, "PCM_U8"),
        ("a.wav", 44_100, 2, "PCM_24"),
        ("a.wav", 96_000, 6, "FLOAT"),
        ("音.ogg", 44_100, 2, "VORBIS"),
        ("a.ogg", 48_000, 1, "OPUS"),
    ],
)
def test_a_sound_keeps_its_note_and_length_and_pitch_scales_both(
    tmp_path, name, rate, channels, subtype
):
    path = tone(tmp_path / name, 0.5, rate, channels, subtype)
    for pitch in 1, 2:
        left = play(SoundItem(1, path, pitch=pitch))[0][:, 0]
        assert note(left) == pytest.approx(440 * pitch, abs=1)  # the width of one bin
        assert np.flatnonzero(left)[-1] / RATE == pytest.approx(0.5 / pitch, abs=0.002)


def test_a_sound_is_louder_on_its_own_side_and_when_it_is_near(tmp_path):
    path = tone(tmp_path / "a.wav")
    near, far, gone = (
        play(SoundItem(1, path, position=(0, -distance, 0)))[0].std(axis=0)
        for distance in (5, 60, 200)
    )
    assert near[1] > 1.5 * near[0]
    assert near[1] > 3 * far[1] > 0
    assert not gone.any()


def test_a_loop_plays_until_it_is_no_longer_listed_and_is_quiet_in_a_pause(tmp_path):
    item = SoundItem(1, tone(tmp_path / "a.wav", 0.1), loop=True)
    heard, sounds = play(item)
    assert heard[-1000:].std() > 0.2
    for listed, paused, is_heard in (
        ([item], True, False),
        ([item], False, True),
        ([], False, False),
    ):
        sounds.follow(None, listed, paused)
        assert hear(sounds, 0.2)[-1000:].any() == is_heard


def test_music_goes_round_with_no_click_and_stops_when_told(tmp_path):
    sounds = GameSounds()
    sounds.follow(Music(tone(tmp_path / "a.wav", 0.25, channels=2)), (), paused=False)
    left = hear(sounds)[:, 0]
    steepest = 0.5 * 2 * np.pi * 440 / RATE  # of the sine itself
    assert note(left) == pytest.approx(440, abs=1)
    assert left[-1000:].std() > 0.2
    assert np.abs(np.diff(left)).max() < steepest
    sounds.follow(None, (), paused=False)
    assert not hear(sounds, 0.2)[-1000:].any()


@pytest.mark.parametrize("name", ["engine.ogg", "impact.ogg", "skid.ogg"])
def test_sounds_from_a_real_game_play(name):
    heard, sounds = play(SoundItem(1, KENNEY / name))
    assert heard.std() > 0.005
    assert not sounds.problems


@pytest.mark.parametrize("fault", ["cut", "empty", "long", "gone"])
def test_a_broken_sound_is_named_once_and_the_rest_play(tmp_path, fault):
    bad, good = tmp_path / "bad.wav", tone(tmp_path / "good.wav")
    if fault != "gone":
        tone(bad, {"empty": 0, "long": 61}.get(fault, 1), rate=8000)
    if fault == "cut":
        bad.write_bytes(bad.read_bytes()[:20])
    heard, sounds = play(SoundItem(1, bad), SoundItem(2, good), SoundItem(3, bad), music=Music(bad))
    assert heard.any()
    assert ["bad.wav" in problem for problem in sounds.problems] == [True]
