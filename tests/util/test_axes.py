import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import hairpin as hp

# From each engine's manual: the axes along which a model has its nose, its left and its roof.
MODELS = {
    "gltf": [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
    "godot": [(0, 0, -1), (-1, 0, 0), (0, 1, 0)],
    "unity": [(0, 0, 1), (-1, 0, 0), (0, 1, 0)],
    "unreal": [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
    "panda3d": [(0, 1, 0), (-1, 0, 0), (0, 0, 1)],
    "screen": [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
}
TURNS = Rotation.from_quat(np.random.default_rng(1).normal(size=(20, 4)))


def turn_in(engine, turns):
    quaternions = hp.Axes(engine).orientation(turns.as_quat())
    return Rotation.from_quat(np.roll(quaternions, -1 if engine == "panda3d" else 0, axis=-1))


@pytest.mark.parametrize("engine", MODELS)
def test_a_model_points_where_the_car_does(engine):
    for of_car, of_model in zip(np.eye(3), MODELS[engine], strict=True):
        wanted = hp.Axes(engine).direction(TURNS.apply(of_car))
        assert turn_in(engine, TURNS).apply(of_model) == pytest.approx(wanted)


@pytest.mark.parametrize("engine", MODELS)
def test_a_spin_turns_the_model_as_it_turns_the_car(engine):
    spin = np.array([0.1, -0.2, 0.3])
    change = turn_in(engine, Rotation.from_rotvec(spin) * TURNS) * turn_in(engine, TURNS).inv()
    assert np.allclose(change.as_rotvec(), hp.Axes(engine).spin(spin))


@pytest.mark.parametrize("engine", [*MODELS, "y, -z, x"])
@pytest.mark.parametrize("method", ["position", "vector", "direction", "spin", "orientation"])
def test_the_inverse_converts_back(engine, method):
    axes = hp.Axes(engine, scale=3, origin=(5, 6, 7))
    rows = TURNS.as_quat()[:, : 4 if method == "orientation" else 3]
    assert getattr(axes.inverse, method)(getattr(axes, method)(rows)) == pytest.approx(rows)


def test_places_and_pixels():
    assert hp.Axes("godot").position((1, 2, 3)).tolist() == [1, 3, -2]
    assert hp.Axes("Unity").position((1, 2, 3)).tolist() == [-1, 3, -2]
    pixels = hp.Axes("screen", scale=10, origin=(400, 300))
    view = hp.View.from_above((0, 0), (800, 600), span=60)
    assert pixels.position((3, 4)) == pytest.approx(view.to_screen((3, 4, 0)).pixel)
    assert pixels.vector((3, 4)).tolist() == [30, -40]


def test_panda3d_itself_agrees():
    from panda3d.core import Quat

    quat = Quat(*hp.Axes("panda3d").orientation(TURNS[0].as_quat()))
    assert list(quat.get_forward()) == pytest.approx(TURNS[0].apply((1, 0, 0)), abs=1e-6)  # float32
    assert list(quat.get_right()) == pytest.approx(TURNS[0].apply((0, -1, 0)), abs=1e-6)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: hp.Axes("unty"), "did you mean 'unity'"),
        (lambda: hp.Axes("x, x, y"), "once each"),
        (lambda: hp.Axes("x, y, w"), "not ' w'"),
        (lambda: hp.Axes("gltf", forward="y"), "level axis"),
        (lambda: hp.Axes("gltf", scale=0), "scale"),
        (lambda: hp.Axes("gltf").position((1, 2)), "must be 3 numbers"),
        (lambda: hp.Axes("gltf").pose((1, 2, 3)), "an orientation"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(hp.InputError, match=message):
        mistake()
