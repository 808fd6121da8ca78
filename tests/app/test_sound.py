"""Sound is measured as a listener would: by its pitch, loudness, brightness and smoothness."""

import os
import time
from dataclasses import replace

import numpy as np
import pytest
from playground import with_readings

import hairpin as hp
from hairpin.app.settings import Settings
from hairpin.app.sound.output import Sound, Synthesiser
from hairpin.app.sound.waveforms import RATE
from hairpin.content.cars.loading import preset_names
from hairpin.overlay.frame import FrameContact
from hairpin.overlay.world_frames import WorldFrames

ROADSTER = hp.load_car("roadster")  # four cylinders, so two firings in each turn
BLOCK = RATE // 60


def parked(*places, spec=ROADSTER, **readings):
    """A frame of cars that face +X, with some readings set for each."""
    world = hp.World(hp.Ground.flat())
    for place in places or [(0, 0)]:
        world.add_car(spec, position=place)
    arrays = {name: np.array(values, float) for name, values in readings.items()}
    return with_readings(WorldFrames(world).frame(), arrays)


def listen(frame, seconds=1.0, **options):
    synthesiser = Synthesiser()
    for _ in range(4):  # it fades in
        synthesiser.render(RATE // 10, frame, **options)
    return synthesiser.render(int(seconds * RATE), frame, **options)


def spectrum(sound):
    mono = sound.sum(axis=1)
    power = np.abs(np.fft.rfft(mono * np.hanning(len(mono)))) ** 2
    return np.fft.rfftfreq(len(mono), 1 / RATE), power


def pitch(sound):
    hertz, power = spectrum(sound)
    return hertz[power.argmax()]


def power_between(sound, low, high):
    hertz, power = spectrum(sound)
    return power[(low < hertz) & (hertz < high)].sum()


def roughness(sound):
    """The second difference, which is tiny in a low note and as large as the step at a click."""
    return np.abs(np.diff(sound, 2, axis=0)).max()


@pytest.mark.parametrize("rpm", [900, 3000, 6900])
def test_the_pitch_is_the_engines_rate_of_firing(rpm):
    sound = listen(parked(rpm=[rpm], throttle=[1]))
    assert pitch(sound) == pytest.approx(2 * rpm / 60, abs=1)  # a second resolves 1 Hz


@pytest.mark.parametrize("name", preset_names())
def test_twice_the_revs_is_an_octave_up_in_every_car(name):
    spec = hp.load_car(name)
    low, high = (
        pitch(listen(parked(spec=spec, rpm=[share * spec.engine.redline_rpm], throttle=[1])))
        for share in (0.45, 0.9)
    )
    assert high == pytest.approx(2 * low, abs=2)


def test_load_makes_it_louder_and_brighter_at_the_same_pitch():
    off, on = (listen(parked(rpm=[3000], throttle=[load])) for load in (0, 1))
    assert pitch(on) == pitch(off)
    assert on.std() > 1.5 * off.std()
    dull, bright = (power_between(s, 500, 8000) / power_between(s, 0, 500) for s in (off, on))
    assert bright > 3 * dull


def test_a_rival_is_heard_on_its_own_side_and_fades_with_distance():
    levels = [listen(parked((0, 0), (0, y), rpm=[0, 4000])).std(axis=0) for y in (5, 40, 200, -5)]
    near, far, out_of_earshot, on_the_right = levels
    assert near[0] > 1.5 * near[1]
    assert on_the_right == pytest.approx(near[::-1], rel=0.01)
    assert near[0] > 4 * far[0] > 0
    assert out_of_earshot.max() < 1e-4


@pytest.mark.parametrize("away", [-40, 40])
def test_a_passing_rivals_note_shifts_as_doppler_says(away):
    frame = parked((0, 0), (20, 0), rpm=[0, 6000], velocity=[(0, 0, 0), (away, 0, 0)])
    assert pitch(listen(frame)) == pytest.approx(200 * 343 / (343 + away), abs=1)


def rolling(surface="tarmac", **controls):
    """The tyres alone, at about 20 m/s."""
    world = hp.World(hp.Ground.flat(surface=surface))
    world.add_car(ROADSTER, speed=20.0).control(**controls)
    world.run(0.4)
    return listen(with_readings(WorldFrames(world).frame(), {"rpm": np.zeros(1)}), 0.5)


def test_tyres_squeal_when_they_slide_on_tarmac_and_crunch_on_gravel():
    quiet, sliding, gravel = rolling(), rolling(handbrake=1), rolling("gravel")
    assert 700 < pitch(sliding) < 1100
    assert power_between(sliding, 700, 1100) > 100 * power_between(quiet, 700, 1100)
    assert power_between(gravel, 1500, 5000) > 100 * power_between(quiet, 1500, 5000)


def test_a_crash_is_heard_at_the_moment_of_contact():
    world = hp.World(hp.Ground.flat())
    world.add_car(ROADSTER, speed=12.0)
    world.add_car(ROADSTER, position=(8, 0))
    frames, synthesiser, peaks, touching = WorldFrames(world), Synthesiser(), [], []
    for _ in range(60):
        world.step()
        frame = frames.frame()
        peaks.append(np.abs(synthesiser.render(RATE // 120, frame)).max())
        touching.append(bool(frame.contacts))
    first = touching.index(True)
    assert peaks[first] > 1.5 * max(peaks[:first])


def test_a_harder_hit_is_louder_and_leaning_on_a_wall_is_silent():
    def peak(speed):
        hit = FrameContact(0, np.zeros(3), np.zeros(3), speed * ROADSTER.body.mass, speed)
        frame = replace(parked(rpm=[0]), contacts=[hit] * 20)
        return np.abs(Synthesiser().render(RATE, frame)).max()

    assert peak(0.3) < 1e-3 < 0.1 < peak(2) < peak(8) < peak(80) < 1


def test_there_is_no_click_however_abruptly_the_game_changes():
    low, high = parked(rpm=[900], throttle=[0]), parked(rpm=[3000], throttle=[0])
    synthesiser, random = Synthesiser(), np.random.default_rng(5)
    frames = [(low, high, None)[n] for n in random.integers(3, size=100)]
    sound = np.concatenate([synthesiser.render(random.integers(256, 900), f) for f in frames])
    # No rougher than the higher note held steadily, where a cut from one to the other is far more.
    steady = listen(high, 2)
    assert roughness(sound) < 1.2 * roughness(steady) < 0.2 * np.abs(steady).max()


def test_it_falls_silent_when_paused_and_comes_back():
    synthesiser, frame = Synthesiser(), parked(rpm=[3000])
    for rate in (1, 0, 1):
        blocks = [synthesiser.render(BLOCK, frame, rate=rate) for _ in range(20)]
        assert blocks[-1].any() == bool(rate)


def test_a_removed_car_makes_no_sound_and_spoils_none():
    world = hp.World(hp.Ground.flat())
    cars = [world.add_car(ROADSTER, position=(0, y)) for y in (0, 5)]
    frames = WorldFrames(world, cars)
    world.remove_car(cars[1])
    frame = frames.frame()
    assert listen(frame) == pytest.approx(listen(parked()), abs=1e-3)
    assert not listen(frame, cars=[1]).any()


def test_the_sound_card_gets_the_revs_and_no_click_when_the_game_stalls(tmp_path, monkeypatch):
    """SDL's disk driver writes what a sound card would play."""
    path, settings = tmp_path / "heard.raw", Settings()
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(path))
    low, high = parked(rpm=[2400]), parked(rpm=[4800])
    roughest = roughness(listen(high, 2, volume=settings.volume**2))
    sound = Sound(settings)
    assert sound.problem is None

    def written():
        return path.stat().st_size // 8

    def play(frame, seconds):
        """Go by what has been written, since a busy machine plays it late. Return the last half."""
        end, deadline = written() + int(seconds * RATE), time.monotonic() + 30
        while written() < end:
            assert time.monotonic() < deadline
            if frame:
                sound.update(frame)
            time.sleep(0.005)
        return slice(end - int(seconds * RATE / 2), end)

    first, second, stall, _ = play(low, 0.6), play(high, 0.6), play(None, 0.7), play(high, 0.2)
    settings.muted = True
    muted = play(high, 1.2)
    sound.close()

    heard = np.fromfile(path, np.float32).reshape(-1, 2)
    # 0.3 s resolves 3.3 Hz, and a gap on a busy machine may blur that by as much again.
    assert [pitch(heard[first]), pitch(heard[second])] == pytest.approx([80, 160], abs=7)
    assert not heard[stall].any()
    assert np.abs(heard[muted]).max() < 1e-3
    assert roughness(heard) < 1.2 * roughest


@pytest.mark.parametrize("driver", ["none-at-all", "alsa"])
def test_with_no_sound_card_it_goes_on_with_one_message(monkeypatch, capfd, driver):
    monkeypatch.setenv("SDL_AUDIODRIVER", driver)
    monkeypatch.setenv("AUDIODEV", "no-such-card")
    sound = Sound(Settings())
    sound.update(parked())
    sound.close()
    assert "No sound card was found" in sound.problem
    os.write(2, b"still heard")
    assert capfd.readouterr() == ("", "still heard")
