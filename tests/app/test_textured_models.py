"""Models from files, as the renderer draws them: on cars, as a game's items, and as levels."""

from dataclasses import replace

import numpy as np
import pytest
from playground import RING, with_readings
from toy_models import block, part, save_object, square, texture

import hairpin as hp
from hairpin.app.render.cars.liveries import car_colours
from hairpin.app.render.renderer import Renderer
from hairpin.app.render.scene import MovingObjects
from hairpin.app.session.feeds import ReplayFrames
from hairpin.content.level import as_level
from hairpin.content.model import Model
from hairpin.game.display import ModelItem
from hairpin.overlay.cameras import Camera
from hairpin.overlay.view import View
from hairpin.overlay.world_frames import WorldFrames

SIZE = 240, 135
FRONT = View.looking_at((0, -4, 1), (0, 0, 1), SIZE)
BACK = View.looking_at((0, 4, 1), (0, 0, 1), SIZE)
ABOVE = View.looking_at((0, -0.1, 9), (0, 0, 0), SIZE)
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
QUARTERS = (-0.5, 0, 1.5), (0.5, 0, 1.5), (-0.5, 0, 0.5), (0.5, 0, 0.5)
MIDDLE = 0, 0, 1


@pytest.fixture(scope="module")
def renderer(window):
    made = Renderer(window.ctx, hp.Ground.flat(), "low")
    yield made
    made.release()


class Stage:
    def __init__(self, renderer, folder):
        self.renderer, self.objects, self.folder = renderer, MovingObjects(renderer), folder
        self.target, self.files = renderer.ctx.simple_framebuffer(SIZE), 0
        self.world = hp.World(hp.Ground.flat())

    def item(self, *parts, position=(0, 0, 0), **fields):
        self.files += 1
        return ModelItem(save_object(self.folder / f"{self.files}.glb", parts), position, **fields)

    def show(self, *parts, view=FRONT, **fields):
        self.objects.show_models([self.item(*parts, **fields)] if parts else [])
        return self.look(view)

    def add_car(self, model, preset="roadster", colour=None, **place):
        changes = {"appearance.model": model, "appearance.colour": colour}
        self.car = self.world.add_car(hp.load_car(preset).change(changes), **place)
        self.objects.show(frame := WorldFrames(self.world).frame())
        return frame

    def look(self, view=FRONT):
        self.renderer.draw(view, self.target)
        return np.frombuffer(self.target.read(), np.uint8).reshape(135, 240, 3)[::-1].astype(int)


@pytest.fixture
def stage(renderer, tmp_path):
    made = Stage(renderer, tmp_path)
    yield made
    made.objects.release()
    assert not renderer._models
    assert not renderer._shared()._textures


@pytest.fixture
def truck(shared):
    return shared / "data/art/kenney/vehicle-truck-red.glb"


def at(picture, point, view=FRONT):
    x, y = view.to_screen(point).pixel.astype(int)
    return tuple(picture[y, x].tolist())


def changed(before, after):
    return np.abs(after - before).max(axis=-1) > 12


def mostly(picture, channel):
    others = np.delete(picture, channel, axis=-1).max(axis=-1)
    return picture[..., channel] > 1.5 * others + 20


def test_a_texture_is_upright_and_keeps_its_srgb_colours(stage):
    colours = [(200, 40, 90), GREEN, BLUE, (128, 128, 128)]
    picture = stage.show(square(texture=texture([colours[:2], colours[2:]]), unlit=True))
    shown = np.array([at(picture, point) for point in QUARTERS])
    assert shown == pytest.approx(np.array(colours), abs=6)  # a gamma of 2.2 is not quite sRGB


@pytest.mark.parametrize(
    ("wrap", "row"), [("repeat", "RBRB"), ("mirror", "RBBR"), ("clamp", "RBBB")]
)
def test_a_texture_repeats_as_it_asks(stage, wrap, row):
    stripes = texture([[RED, BLUE]], wrap=(wrap, wrap))
    picture = stage.show(square(texture=stripes, unlit=True, repeats=2))
    shown = [at(picture, (x, 0, 1.2)) for x in (-0.75, -0.25, 0.25, 0.75)]
    assert shown == [{"R": RED, "B": BLUE}[letter] for letter in row]


def test_a_fine_pattern_averages_to_half_the_light_and_does_not_shimmer(stage):
    chequer = 255 * (np.indices((64, 64)).sum(axis=0) % 2)
    picture = stage.show(square(texture=texture(chequer), unlit=True, repeats=9))
    assert picture[55:80, 105:135] == pytest.approx(255 * 0.5 ** (1 / 2.2), abs=4)


def test_vertex_colours_the_material_and_the_items_colour_multiply(stage):
    vertices = np.tile((0.5, 1, 1, 1), (4, 1))
    picture = stage.show(
        square(colours=vertices, colour=(1, 0.5, 1, 1), unlit=True), colour=(1, 1, 0.25, 1)
    )
    half = 255 * 0.5 ** (1 / 2.2)
    assert at(picture, MIDDLE) == pytest.approx((half, half, 64), abs=2)


def test_an_emissive_surface_shines_on_its_shaded_side(stage):
    glow = {"emissive": (1, 1, 1), "emissive_texture": texture([[GREEN, (0, 0, 0)]])}
    picture = stage.show(square(colour=(0, 0, 0, 1), **glow))
    assert at(picture, QUARTERS[0])[1] == 255
    assert max(at(picture, QUARTERS[1])) < 60


def test_only_a_double_sided_face_is_seen_from_behind_however_it_is_mirrored(stage):
    face = square(colour=(1, 0, 0, 1), unlit=True)
    mirrored = replace(face, transform=np.diag([-1.0, 1, 1, 1]))
    for one in face, mirrored:
        assert at(stage.show(one), MIDDLE) == RED
        assert at(stage.look(BACK), MIDDLE, BACK) != RED
    assert at(stage.show(face, scale=(-1, 1, 1)), MIDDLE) == RED
    both = square(colour=(1, 0, 0, 1), unlit=True, double_sided=True)
    assert at(stage.show(both, view=BACK), MIDDLE, BACK) == RED


@pytest.mark.parametrize("mode", ["mask", "blend"])
def test_a_hole_in_a_texture_is_a_hole_in_the_model_and_in_its_shadow(stage, mode):
    leaf = texture([[(*RED, 255), (*RED, 0)]])
    empty, ground = stage.show(), stage.look(ABOVE)
    shadows = []
    for alpha_mode in "opaque", mode:
        picture = stage.show(square(texture=leaf, alpha_mode=alpha_mode))
        assert [at(changed(empty, picture)[..., None], p)[0] for p in QUARTERS[:2]] == [
            True,
            alpha_mode == "opaque",
        ]
        shadows.append(changed(ground, stage.look(ABOVE)).sum())
    assert shadows[0] > 200
    assert shadows[1] == pytest.approx(shadows[0] / 2, rel=0.2)  # its soft edge is a texel wide


@pytest.mark.parametrize("one_file", [True, False])
def test_glass_is_blended_from_far_to_near(stage, one_file):
    pane = square(colour=(1, 1, 1, 0.5), alpha_mode="blend", unlit=True)
    behind = np.array(at(stage.show(), MIDDLE))
    near = stage.item(pane, position=(0, -1, 0), colour=(1, 0, 0, 1))
    far = replace(near if one_file else stage.item(pane), position=(0, 0, 0), colour=(0, 0, 1, 1))
    stage.objects.show_models([near, far])
    expected = np.array(RED) / 2 + np.array(BLUE) / 4 + behind / 4
    assert at(stage.look(), MIDDLE) == pytest.approx(expected, abs=3)


def test_items_of_one_file_share_a_model_and_each_has_its_own_place(stage):
    first = stage.item(square(1, unlit=True), position=(-1.5, 0, 0), colour=(1, 0, 0, 1))
    second = replace(first, position=(1, 0, 0), scale=(2, 2, 2), colour=(0, 0, 1, 1))
    held = len(stage.renderer._models)
    stage.objects.show_models([first, second])
    picture = stage.look()
    assert len(stage.renderer._models) == held + 1
    assert (picture == BLUE).all(axis=2).sum() == pytest.approx(
        4 * (picture == RED).all(axis=2).sum(), rel=0.1
    )
    stage.objects.show_models([replace(second, colour=(0, 0, 1, 0.5)), first])
    assert at(stage.look(), (-1.5, 0, 0.5)) == RED
    assert at(stage.look(), (1, 0, 0.5)) != BLUE
    assert not (stage.show() == RED).all(axis=2).any()


def test_an_item_whose_file_has_gone_is_reported(stage):
    stage.objects.show_models([ModelItem(stage.folder / "lost.glb", (0, 0, 0))])
    (problem,) = stage.objects.problems
    assert "lost.glb" in problem


def test_a_model_at_a_prop_takes_the_place_of_the_built_one(stage):
    empty = stage.look()
    stage.world.add_box((-1, 0))
    stage.world.add_box((1, 0))
    frame = stage.add_car(None, position=(0, -30))
    assert at(changed(empty, stage.look())[..., None], (-1, 0, 0.5))[0]
    place = tuple(frame.props[0].pose.position)
    stage.objects.show_models([stage.item(square(0.1), replaces=place)])
    seen = changed(empty, stage.look())[..., None]
    assert [at(seen, (x, 0, 0.7))[0] for x in (-1, 1)] == [False, True]


def test_paint_takes_each_cars_colour_and_brake_lamps_light(stage):
    lamp = part("lamp", block((1, 1.6, 0.4), (-1, 0, 1)), name="brake", colour=(0.2, 0, 0, 1))
    trim = part("trim", block((1, 1.6, 0.4), (1, 0, 1)), colour=(0, 1, 0, 1))
    path = save_object(stage.folder / "car.glb", [part("body", block(), name="Paint"), lamp, trim])
    frame = stage.add_car(path, colour="#0000ff")
    unlit = stage.look()
    assert mostly(unlit, 2)[60:].sum() > 2 * mostly(unlit, 1).sum() > 400
    stage.objects.show(with_readings(frame, {"brake": np.ones(1)}))
    assert ((stage.look() - unlit)[..., 0] > 60).sum() > 200


def test_the_toy_truck_has_its_texture_and_takes_a_colour_if_given_one(stage, truck):
    stage.add_car(truck)
    red = stage.look()
    assert stage.objects.problems == []
    assert mostly(red, 0).sum() > 3000
    stage.car.change({"appearance.colour": "#10c020"})
    stage.objects.show(WorldFrames(stage.world).frame())
    green = stage.look()
    assert mostly(green, 1).sum() > 0.8 * mostly(red, 0).sum()
    assert not changed(red, green)[red[..., 2] > red[..., 0]].any()  # windows and wheels stay blue


@pytest.mark.parametrize("preset", ["roadster", "kart"])
def test_the_toy_trucks_wheels_stand_on_the_ground_and_spin_steer_and_rise(stage, truck, preset):
    frame = stage.add_car(truck, preset)
    length, wheels = stage.car.spec.body.length, frame.wheels
    own = stage.objects._cars._own.copy().popitem()[0]
    radius = 0.3 / 2.8 * length  # the file's wheels, to its body
    heights = [wheel._positions[0, 2] for wheel in own._wheels]
    assert heights == pytest.approx([radius] * 4, abs=0.005)

    view = View.looking_at((0, -0.9 * length, radius), (0, 0, radius), SIZE)
    rest = stage.look(view)
    only_front_right = np.array([0, 1.0, 0, 0])
    for seconds, change in [
        (0, {"wheels.steer_angle": 0.5 * only_front_right}),
        (0, {"wheels.hub": wheels.hub + only_front_right[:, None] * (0, 0, 0.4 * radius)}),
        (0.02, {"wheels.spin": 25 * only_front_right}),
    ]:
        stage.objects.show(with_readings(frame, change, time=seconds))
        moved = changed(rest, stage.look(view))
        assert moved[:, 130:].sum() > 40
        assert not moved[:, :100].any()


def test_the_bonnet_camera_is_not_blinded_by_a_tall_model(stage, truck):
    frame = stage.add_car(truck)
    view = Camera("bonnet").view(frame, SIZE)
    with_car = stage.look(view)
    stage.objects.show(replace(frame, present=np.zeros(1, bool)))
    assert not changed(with_car, stage.look(view))[:90].any()


def test_a_ghost_wears_the_cars_model(stage, truck):
    frame = stage.add_car(truck, position=(0, 30))
    alone, pose = stage.look(), stage.car.pose
    stage.objects.show(frame, (stage.car.spec, pose._replace(position=pose.position * (1, 0, 1))))
    assert at(changed(alone, stage.look())[..., None], (0, -0.5, 1.5))[0]  # its cab, which is tall
    stage.objects.show(frame)
    assert not changed(alone, stage.look()).any()


def test_a_far_level_is_drawn_where_it_is_and_only_near_where_the_camera_looks(window, tmp_path):
    far, post = np.array([4e6, 0, 0]), square(colour=(1, 0, 0, 1), unlit=True)
    places = np.tile(np.eye(4), (3600, 1, 1))
    places[:, :3, 3] = far + 30 * (np.indices((60, 60, 1)).reshape(3, -1).T - (30, 59, 0))
    level = as_level(hp.Ground.flat(), "a test")
    level.model = Model(tuple(replace(post, transform=place) for place in places))
    stage = Stage(Renderer(window.ctx, level, "low"), tmp_path)
    view = View.looking_at(far + np.array([0, -4, 1]), far + MIDDLE, SIZE)
    red = (stage.look(view) == RED).all(axis=2)
    left, right = (view.to_screen(far + np.array([x, 0, 1])).pixel[0] for x in (-1, 1))
    assert np.flatnonzero(red[67])[[0, -1]] == pytest.approx((left, right - 1), abs=1)
    model = stage.renderer._level_model
    drawn = sum(end - first for first, end in model._shown(model._batches[0]))
    assert drawn < 0.1 * 2 * len(places)
    stage.renderer.release()


def test_cars_that_share_a_model_are_repainted_as_the_hud_shows_them(stage, truck):
    stage.add_car(truck, position=(0, 3))
    frame = stage.add_car(truck, position=(0, -3))
    own, rival = car_colours(frame.specs)
    assert (own > 0.6).tolist() == [True, False, False]  # the truck's own red
    assert (rival > 0.6).tolist() == [True, True, False]  # yellow
    red, green, blue = stage.look(View.looking_at((0, -0.1, 16), (0, 0, 0), SIZE)).T
    is_bright = (red > 1.5 * blue) & (red > 150)
    for is_paint, far_share in (
        (is_bright & (green < 0.6 * red), 1),
        (is_bright & (green > 0.7 * red), 0),
    ):
        assert is_paint.sum() > 200
        assert is_paint[:, :67].sum() / is_paint.sum() == pytest.approx(far_share, abs=0.15)
    assert car_colours(frame.specs, players=[1]).tolist() == [rival.tolist(), own.tolist()]


def test_a_replays_car_is_drawn_in_its_model_once_the_file_has_gone(stage, tmp_path):
    path = save_object(tmp_path / "van.glb", [part("body", block(), colour=(0, 1, 0, 1))])
    race = hp.Race(hp.World(RING))
    car = race.add_car(hp.load_car("kart").change({"appearance.model": path}))
    with hp.record_replay(race, tmp_path / "race.replay"):
        race.run(4)
    path.unlink()
    stage.objects.show(ReplayFrames(hp.load_replay(tmp_path / "race.replay")).frame())
    assert stage.objects.problems == []
    picture = stage.look(View.looking_at(car.position + np.array([0, -2, 2]), car.position, SIZE))
    assert (picture[..., 1] > 3 * picture[..., 0]).sum() > 1000
