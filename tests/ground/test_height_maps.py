import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import hairpin as hp

LEVELS = np.array([[0, 1, 258], [40_000, 65_535, 12_345]])
PLACES = [[(0, 1), (1, 1), (2, 1)], [(0, 0), (1, 0), (2, 0)]]


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(path, pixels, colour_type, size=(3, 2)):
    """By hand, since Pillow writes no 16-bit colour."""
    header = struct.pack(">IIBBBBB", *size, 8 * pixels.itemsize, colour_type, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    return path


@pytest.mark.parametrize(("kind", "white"), [(">u2", 65_535), ("u1", 255)])
@pytest.mark.parametrize(("colour_type", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_every_bit_of_a_picture_counts(tmp_path, kind, white, colour_type, channels):
    pixels = np.repeat(LEVELS[..., None] & white, channels, axis=2)
    if channels % 2 == 0:
        pixels[..., -1] = white
    ground = hp.load_height_map(png(tmp_path / "a.png", pixels.astype(kind), colour_type), height=2)
    assert ground.height(PLACES) == pytest.approx(2 * (LEVELS & white) / white)


def test_a_grid_lies_as_a_map_does(tmp_path):
    np.save(tmp_path / "a.npy", LEVELS.astype(">f4") / 1000)
    ground = hp.load_height_map(tmp_path / "a.npy", spacing=(10, 20), origin=(5, 6, 7))
    assert ground.height(np.multiply(PLACES, (10, 20)) + np.array([5, 6])) == pytest.approx(
        LEVELS / 1000 + 7
    )


def test_holes_and_surfaces():
    heights = [[0, 0, 0, np.nan], [0, 0, 0, np.nan]]
    ground = hp.load_height_map(heights, surface=[["ice", "sand", "wet", "wet"]] * 2)
    assert [ground.surface_at((x, 0.4)).name for x in (0.5, 1.5)] == ["ice", "sand"]
    assert ground.surface_at((2.5, 0.4)) is None


def test_mistakes_are_named(tmp_path):
    Image.new("RGB", (4, 4), "green").save(tmp_path / "green.png")
    png(tmp_path / "huge.png", np.zeros((2, 3), "u1"), 0, size=(50_000, 50_000))
    np.save(tmp_path / "pickle.npy", np.array([[print] * 2] * 2), allow_pickle=True)
    (tmp_path / "text.png").write_text("hello")
    for source, height, message in [
        (tmp_path / "green.png", None, "green.png: a picture needs `height`"),
        (tmp_path / "green.png", 1, "must be grey"),
        (tmp_path / "huge.png", 1, "2049 by 2049"),
        (tmp_path / "pickle.npy", 1, "not a readable .npy"),
        (tmp_path / "text.png", 1, "not a readable .png"),
        (tmp_path / "lost.png", 1, "no such file"),
        ([1, 2, 3], 1, "must be a grid"),
        ([[0, 0], [0, np.inf]], 1, r"heights\[1, 1\]"),
        (np.full((2, 2), np.nan), 1, "all holes"),
    ]:
        with pytest.raises(hp.InputError, match=message):
            hp.load_height_map(source, height=height)
