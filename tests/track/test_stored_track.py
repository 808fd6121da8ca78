"""The sample is never to be saved again: it stands for the files that users have."""

import tomllib
from pathlib import Path

from stored import leaves

import hairpin as hp

SAMPLE = Path(__file__).with_name("track_format_1.toml")


def test_a_track_saved_in_format_1_opens_whole():
    written = tomllib.loads(SAMPLE.read_text(encoding="utf-8"))
    assert written.pop("format") == 1
    track = hp.load_track(SAMPLE)
    assert not set(leaves(written)) - set(leaves(track.spec.model_dump()))
    assert track.ground.surface_at((55, -1)).name == "oil"
    assert track.ground.surface_at((120, 85)).name == "gravel"
    assert (len(track.props), len(track.sectors)) == (2, 3)


def test_a_track_saved_with_its_looks_opens_with_them():
    track = hp.load_track(SAMPLE.with_name("track_format_1_looks.toml"))
    assert (track.theme, track.time_of_day) == ("desert", 17.5)
