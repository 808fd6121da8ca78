"""A game's sound is checked on the line that names it, with or without a window."""

import struct

import numpy as np
import pytest
import soundfile
from playing import write_game

import hairpin as hp
from hairpin.content.formats.sound_file import check_sound_file

NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, 40_000)
DAMAGE = {
    "cut early": lambda data: data[:44],
    "cut in half": lambda data: data[: len(data) // 2],
    "a gap": lambda data: data[:5000] + data[6000:],
    "no format": lambda data: data[:20] + b"\xff" * 6 + data[26:],
}


@pytest.mark.parametrize("call", ["sound", "music"])
@pytest.mark.parametrize("name", ["a.wav", "a.ogg"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_sound_stops_the_bot_with_its_name_and_line(tmp_path, call, name, damage):
    soundfile.write(path := tmp_path / name, NOISE, 22_050)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    with pytest.raises(hp.InputError, match=rf"game\.py, line \d+: .*{name}: "):
        hp.run_game(write_game(tmp_path, f"app.{call}({name!r})"))


def test_only_music_may_be_long(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(61 * 8000), 8000)
    assert hp.run_game(write_game(tmp_path, 'app.music("a.wav")')).ended == "finished"
    with pytest.raises(hp.InputError, match="60 s at most"):
        hp.run_game(write_game(tmp_path, 'app.sound("a.wav")'))


def test_files_as_other_programs_leave_them_are_taken(tmp_path, shared):
    ogg = (shared / "data/art/kenney/engine.ogg").read_bytes()
    soundfile.write(path := tmp_path / "a.wav", NOISE, 22_050)
    wav = path.read_bytes()
    piped = wav[:40] + struct.pack("<I", 0xFFFF_FFFF) + wav[44:]
    annotated = wav[:36] + b"JUNK" + struct.pack("<I", 3) + b"abc\0" + wav[36:]
    for data in ogg, ogg + b"TAG" + bytes(125), piped, annotated:
        path.write_bytes(data)
        check_sound_file(path)
        path.write_bytes(data[:30])
        with pytest.raises(hp.InputError, match="cut off"):
            check_sound_file(path)
