"""A track's bake is kept on disk, and nothing that happens to the file can change a track."""

import hashlib
import io
import os

import numpy as np
import pytest
from track.layouts import ring

import hairpin as hp
from hairpin.content.bake.layer import Layer
from hairpin.content.caches import TRACKS
from hairpin.util.files import array_cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(array_cache, "cache_folder", lambda: tmp_path)
    return tmp_path / "tracks"


def baked(radius=200, **settings):
    """All that a bake makes, in a form that can be compared."""
    track = hp.Track.from_points(
        ring(radius),
        surfaces=[{"name": "grass", "friction": 0.1}],
        barriers=[{"points": [(180, 0), (220, 0)]}, {"points": [(0, 0), (1, 1)]}],
        **settings,
    )
    walls = [(wall.points.tolist(), wall.height, wall.thickness) for wall in track.barriers]
    return track.ground.fingerprint, track.ground.surfaces, walls, track.warnings


def test_the_second_load_is_the_same_track_without_baking(folder, monkeypatch):
    first = baked()
    monkeypatch.delattr(Layer, "bake")
    assert baked() == first
    assert len(list(folder.iterdir())) == 1


def test_other_points_settings_or_source_bake_afresh(folder, monkeypatch):
    assert len({baked()[0], baked(201)[0], baked(surface="wet")[0]}) == 3
    monkeypatch.setattr(TRACKS, "source", "edited")
    baked()
    assert len(list(folder.iterdir())) == 4


def with_stray_indices(path):
    """A file whose checksum is right, but whose triangles name vertices that aren't there."""
    stored = TRACKS.fetch(path.name)
    np.savez(buffer := io.BytesIO(), **{**stored, "triangles": stored["triangles"] + 10**6})
    return hashlib.sha256(path.name.encode() + buffer.getvalue()).digest() + buffer.getvalue()


def test_a_damaged_file_is_baked_again_and_replaced(folder):
    first = baked()
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    for damaged in (
        b"",
        whole[:999],
        whole[:999] + b"scribbled" + whole[1008:],
        with_stray_indices(path),
    ):
        path.write_bytes(damaged)
        assert baked() == first
        assert path.read_bytes() != damaged


def test_a_folder_that_cannot_be_written_is_done_without(folder):
    folder.write_text("a file in the folder's place stops even an administrator")
    assert baked() == baked()


def test_the_track_unused_for_longest_makes_room(folder, monkeypatch):
    baked(200)
    (used_again,) = folder.iterdir()
    baked(201)
    for age, file in enumerate(sorted(folder.iterdir(), key=lambda file: file != used_again)):
        os.utime(file, (age, age))
    monkeypatch.setattr(TRACKS, "max_bytes", 2.5 * used_again.stat().st_size)
    baked(200)
    baked(202)
    assert len(list(folder.iterdir())) == 2
    assert used_again.exists()
