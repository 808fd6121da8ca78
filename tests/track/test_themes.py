"""Themes and the time of day, as settings and as the arrays that any front end draws."""

import math
import subprocess
import sys

import numpy as np
import pytest
import shapely

import hairpin as hp
from hairpin.content.bake.cache import track_key
from hairpin.content.level_data import read_level, write_level
from hairpin.content.scenery.daylight import daylight
from hairpin.content.scenery.faces import Pattern
from hairpin.content.scenery.lamps import Lamp, Lamps
from hairpin.content.scenery.landscape import landscape_of
from hairpin.content.themes import THEME_NAMES, THEMES, Look

AIR = THEMES["forest"].air


@pytest.fixture(scope="module")
def track():
    return hp.Track.from_points([(0, 0), (120, 0), (150, 70), (20, 90)], width=10)


def test_looks_are_stored_but_are_no_part_of_what_a_track_is(track, tmp_path):
    dusk = track.change({"theme": "desert", "time_of_day": 18.2})
    dusk.save(tmp_path / "dusk.toml")
    for copy in (hp.load_track(tmp_path / "dusk.toml"), read_level(write_level(dusk), "a replay")):
        assert (copy.theme, copy.time_of_day) == ("desert", 18.2)
    assert dusk.identity() == track.identity()
    assert track_key(dusk.route) == track_key(track.route)
    assert dusk.ground.fingerprint == track.ground.fingerprint


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"theme": "dessert"}, "desert"),
        ({"theme": 3}, "theme"),
        ({"time_of_day": 25}, "time_of_day"),
        ({"time_of_day": math.nan}, "time_of_day"),
        ({"time_of_day": "dusk"}, "time_of_day"),
    ],
)
def test_a_bad_look_is_refused_by_name(track, given, message):
    for make in (lambda: Look(**given), lambda: track.change(given)):
        with pytest.raises(hp.InputError, match=message):
            make()


def test_a_look_replaces_only_what_it_gives():
    assert Look().settle("city", None) == ("city", 22)
    assert Look("snow").settle("city", 7.0) == ("snow", 7)
    assert Look(time_of_day=0).settle("city", 7.0) == ("city", 0)


def test_the_sun_follows_the_equinox():
    """It is on the horizon at 6 and 18, on opposite sides, and 90° less the latitude up at noon."""
    dawn, noon, dusk = (daylight(AIR, hours).sun for hours in (6, 12, 18))
    assert dawn == pytest.approx(-dusk, abs=1e-9)
    assert dawn[2] == pytest.approx(0, abs=1e-9)
    assert math.degrees(math.asin(noon[2])) == pytest.approx(90 - 34.27)


@pytest.mark.parametrize("name", THEME_NAMES)
def test_the_light_never_jumps_and_never_goes_out(name):
    lights = [daylight(THEMES[name].air, hours) for hours in np.arange(0, 24.01, 1 / 30)]
    direct = np.array([one.sky.light.mean() * one.direction for one in lights])
    # The light's steepest rise is 0.08 in two minutes. Swapping sun and moon while lit is far more.
    assert np.abs(np.diff(direct, axis=0)).max() < 0.1
    assert min(one.sky.ambient.min() for one in lights) > 0.05
    assert min(one.direction[2] for one in lights) > 0
    assert (lights[0].lamps, lights[360].lamps) == (1, 0)


@pytest.mark.parametrize("name", THEME_NAMES)
def test_a_theme_puts_nothing_on_the_tracks_ground(track, name):
    landscape, ground = landscape_of(track, Look(name)), track.looks.footprints[0].extent
    groups = landscape.plants
    assert groups
    for group in groups:
        gaps = shapely.distance(ground, shapely.points(group.positions))
        assert (gaps > 0.95 * group.reach * group.heights).all()  # a crown may brush the barrier
    walls = landscape.buildings.mesh.corners[landscape.buildings.looks == Pattern.WINDOWS]
    assert bool(len(walls)) == THEMES[name].is_town
    assert not shapely.contains_xy(ground, walls[..., :2].reshape(-1, 2)).any()


def test_a_lower_quality_thins_the_plants_but_keeps_the_landmarks(track):
    for group in landscape_of(track, Look("desert")).plants:
        count, kept = len(group.heights), len(group.thinned(0.35).heights)
        if group.heights.min() > 12:
            assert kept == count
        else:  # within four standard deviations of a binomial draw
            assert abs(kept - 0.35 * count) <= 2 * math.sqrt(count)


def test_street_lamps_light_all_of_the_road(track):
    lamps = landscape_of(track, Look("city")).lamps
    road = track.point(np.arange(0, track.length, 2.0))
    rows, columns = ((road - lamps.corner)[:, 1::-1] / lamps.size[::-1] * lamps.texels.shape[:2]).T
    assert lamps.texels[rows.astype(int), columns.astype(int), 0].min() > 0.1
    assert len(lamps.bulbs) > track.length / 30


def test_a_light_map_stays_small_however_far_apart_its_lamps_are():
    lamps = Lamps.of([Lamp(np.array([x, 0, x / 100]), 20.0, 1.0) for x in (0, 90_000)])
    assert max(lamps.texels.shape) <= 1024
    light = lamps.texels[..., 0]
    assert light[[0, -1]].max() == light[:, [0, -1]].max() == 0 < light.max()


def test_hoardings_can_be_left_out(track):
    def adverts(look):
        buildings, kinds = landscape_of(track, look).buildings, (Pattern.SIGN, Pattern.WALL)
        signs, walls = (buildings.places[buildings.looks == one] for one in kinds)
        return (signs[..., 2] < 6).sum(), walls[..., 2].sum()  # the first six pictures are ours

    assert min(adverts(Look())) > 0
    assert adverts(Look(hoardings=False)) == (0, 0)


def test_scenery_is_made_with_no_graphics_library():
    program = """
import sys
from hairpin.content import particles
from hairpin.content.scenery import daylight, layout, planting, textures
assert textures.sign_texels() and textures.noise_texels()
assert not {"moderngl", "imgui_bundle", "sdl2", "hairpin.app"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
