"""The shapes that cars are given, built or read from a file. No window is needed."""

import numpy as np
import pytest

import hairpin as hp
from hairpin.app.render.cars.dimensions import CarDimensions, style_of
from hairpin.app.render.cars.liveries import car_colours
from hairpin.app.render.cars.styles import body_mesh

STYLES = {
    "roadster": "roadster",
    "hatchback": "hatchback",
    "rally": "rally",
    "drift": "coupe",
    "arcade": "coupe",
    "formula": "formula",
    "kart": "kart",
    "truck": "truck",
}


def points_of(spec):
    return body_mesh(CarDimensions.of(spec)).corners.reshape(-1, 3)


@pytest.mark.parametrize(("preset", "style"), STYLES.items())
def test_a_preset_has_its_style_and_fills_the_outline_that_collides(preset, style):
    spec = hp.load_car(preset)
    assert style_of(spec.change({"name": "anything"})) == style
    points, body = points_of(spec), spec.body
    length, width, _ = np.ptp(points, axis=0)
    # Mirrors, lamps and a driver's helmet may stand a little proud.
    assert length == pytest.approx(body.length, rel=0.06)
    assert width == pytest.approx(body.width, rel=0.16)
    assert points[:, 2].max() + body.centre_above_floor == pytest.approx(body.height, abs=0.11)
    assert points[:, 2].min() > -spec.centre_height


@pytest.mark.parametrize("style", sorted(set(STYLES.values())))
def test_any_style_suits_any_size(style):
    odd = {"body.length": 0.5, "body.width": 4, "wheels.radius": 1.5, "wheels.width": 2}
    for spec in hp.load_car("kart"), hp.load_car("truck"), hp.CarSpec().change(odd):
        points = points_of(spec.change({"appearance.style": style}))
        assert np.isfinite(points).all()
        assert np.ptp(points[:, 0]) >= 0.9 * spec.body.length


@pytest.mark.parametrize("preset", ["drift", "formula", "kart", "truck"])
def test_downforce_gives_a_rear_wing(preset):
    def top_of_tail(area):
        spec = hp.load_car(preset).change({"appearance.style": STYLES[preset]})
        points = points_of(spec.change({f"axles.{len(spec.axles) - 1}.downforce_area": area}))
        return points[points[:, 0] < points[:, 0].min() + 0.15, 2].max()

    assert top_of_tail(1.0) > top_of_tail(0.0) + 0.15


def test_rivals_differ_in_colour_unless_they_choose_one():
    plain = hp.CarSpec()
    colours = car_colours([plain] * 20 + [plain.change({"appearance.colour": "#ff0033"})])
    assert len(np.unique(colours[:20], axis=0)) == 20
    assert colours[20].tolist() == [1, 0, 0.2]


@pytest.mark.parametrize("rivals", [0, 3, 49])
def test_the_players_keep_their_own_colours_however_many_rivals_there_are(rivals):
    alone = car_colours([hp.CarSpec()] * 2).tolist()
    colours = car_colours([hp.CarSpec()] * (rivals + 2), (rivals, rivals + 1)).tolist()
    assert colours[rivals:] == alone
    assert not any(colour in alone for colour in colours[:rivals])
