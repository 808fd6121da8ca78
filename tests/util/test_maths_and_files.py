"""The project's own trigonometry, curves and file handling."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import hairpin as hp
from hairpin.core.math.curves import Tables, evaluate, look_up
from hairpin.core.math.rotations import heading_of, rotate, upright_orientation
from hairpin.core.math.scalar import atan2, sin_cos
from hairpin.util.files.read_write import read_text, replacing, write_file


def test_trigonometry_is_as_good_as_it_says():
    angles = np.linspace(-np.pi, np.pi, 2001)
    assert np.array(sin_cos(angles)) == pytest.approx(
        np.array([np.sin(angles), np.cos(angles)]), abs=1e-11
    )
    found = [atan2(3 * np.sin(angle), 3 * np.cos(angle)) for angle in angles]
    assert found == pytest.approx(angles, abs=1e-9)
    assert atan2(0.0, 0.0) == 0


def test_rotations_agree_with_scipy():
    angles = np.random.default_rng(0).uniform(-1, 1, (200, 3)) * (np.pi, 1, 1)
    turns = Rotation.from_euler("ZYX", angles)
    mine = upright_orientation(turns.apply((1, 0, 0)), turns.apply((0, 0, 1)))
    assert heading_of(mine) == pytest.approx(angles[:, 0])
    assert rotate(mine, np.array([1.0, 2, 3])) == pytest.approx(turns.apply((1, 2, 3)))


@pytest.mark.parametrize("count", [1, 2, 3, 8, 13])
def test_a_stored_curve_reads_as_its_points_do(count):
    rng, tables = np.random.default_rng(count), Tables()
    curve = tuple(zip(np.sort(rng.random(count)), rng.random(count), strict=True))
    tables.add(np.zeros(5000))
    offset, xs = tables.add_curve(curve), np.linspace(-0.1, 1.1, 99)
    assert [look_up(tables.values, offset, x) for x in xs] == pytest.approx(evaluate(curve, xs))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a").write_bytes("café\r\n35°\r".encode(encoding))
    assert read_text(tmp_path / "a", max_bytes=100) == "café\n35°\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def fill_the_disk():
        with replacing(tmp_path / "a") as temporary:
            temporary.write_text("ne")
            raise OSError(28, "")

    write_file(tmp_path / "a", "old")
    with pytest.raises(hp.InputError, match="No space left"):
        fill_the_disk()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a", "old")]
