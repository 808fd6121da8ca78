"""What the renderer draws, read back from its pixels."""

import re
from pathlib import Path
from types import SimpleNamespace

import moderngl
import numpy as np
import pytest

import hairpin as hp
from hairpin.app.render.quality import is_software
from hairpin.app.render.renderer import Renderer
from hairpin.content.scenery.mesh import box
from hairpin.overlay.view import View

SIZE = (320, 180)
FAR = np.array([100_000.0, -100_000.0, 0.0])


def road(origin):
    return hp.Track.from_points(np.outer([0, 50, 100], (1, 0, 0)) + origin, closed=False)


def picture(renderer, view, **options):
    colours = renderer.ctx.renderbuffer(SIZE)
    target = renderer.ctx.framebuffer(colours)
    renderer.draw(view, target, **options)
    pixels = target.read()
    target.release()
    colours.release()
    return np.frombuffer(pixels, "u1").reshape(SIZE[1], SIZE[0], 3)[::-1].astype(int)


@pytest.mark.parametrize("origin", [np.zeros(3), FAR], ids=["near", "far"])
def test_things_are_drawn_where_the_view_projects_them(window, origin):
    track = road(origin)
    renderer = Renderer(window.ctx, track, "low")
    # From 40 cm a pixel is 2 mm, while 32-bit numbers are 8 mm apart at 100 km.
    line, marker = track.point(50.0, 5.81), track.point(50.03, 5.6) + np.array([0, 0, 0.01])
    target = line + np.array([0.003, -0.103, 0])
    view = View.looking_at(target + np.array([0, 0, 0.4]), target, SIZE, up=(1, 0, 0))
    renderer.add_model(box((0.02, 0.02, 0.001), (1, 0, 1), glow=1)).place(marker, glow=1)
    red, green, blue = picture(renderer, view).transpose(2, 0, 1)
    renderer.release()

    rows, columns = np.nonzero((red > 200) & (blue > 200) & (green < 90))
    drawn = np.array([columns.mean(), rows.mean()]) + 0.5
    assert drawn == pytest.approx(view.to_screen(marker).pixel, abs=0.6)  # whole pixels are filled
    # The edge line is 18 cm wide. Scenery's corners are rounded to half a millimetre.
    edges = view.to_screen(track.point(50.0, [5.72, 5.9])).pixel
    white = np.flatnonzero((green[90] > 170) & (blue[90] > 170))
    assert [white.min(), white.max() + 1] == pytest.approx(sorted(edges[:, 0]), abs=1.0)


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_shadow_falls_away_from_the_sun_and_nowhere_else(window, quality):
    renderer = Renderer(window.ctx, hp.Ground.flat(), quality)
    view = View.looking_at((0, -9, 9), (0, 0, 0), SIZE)
    before = picture(renderer, view).sum(axis=2)
    centre, sun = np.array([0, 0, 2.0]), renderer.daylight.direction
    renderer.add_model(box((1, 1, 0.1), (1, 1, 1))).place(centre)
    rows, columns = np.nonzero(picture(renderer, view).sum(axis=2) < 0.8 * before)
    renderer.release()

    shadow = view.pick(np.column_stack([columns, rows]) + 0.5)
    # The box reaches 0.5 m from its middle, and a shadow's edge is soft.
    assert np.abs(shadow - (centre - sun * centre[2] / sun[2])).max() == pytest.approx(
        0.55, abs=0.15
    )


def test_the_lights_count_down_and_release_frees_everything(window, monkeypatch):
    made = []

    def keeping(make):
        def keep(*arguments, **options):
            made.append(make(*arguments, **options))
            return made[-1]

        return keep

    makers = ["buffer", "texture", "texture_array", "depth_texture", "program", "vertex_array"]
    for name in [*makers, "framebuffer", "renderbuffer", "depth_renderbuffer"]:
        monkeypatch.setattr(window.ctx, name, keeping(getattr(window.ctx, name)))
    renderer = Renderer(window.ctx, road(np.zeros(3)), "low")
    view = View.looking_at((0, 0, 5.3), (9, 0, 5.3), SIZE, fov=0.3)
    lamps = [picture(renderer, view, time=time)[60:120] for time in (-2.9, -0.1, 0.1)]
    renderer.release()

    reds, greens = (
        [((one[..., channel] > 240) & (one[..., 1 - channel] < 150)).sum() for one in lamps]
        for channel in (0, 1)
    )
    assert reds[1] == pytest.approx(5 * reds[0], rel=0.15)  # the outer lamps show their sides
    assert reds[2] == greens[1] == 0 < min(reds[0], greens[2])
    assert len(made) > 20
    held = [one for one in made if not isinstance(one.mglo, moderngl.InvalidObject)]
    assert held == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("llvmpipe (LLVM 15.0.6, 256 bits)", True),
        ("D3D12 (Microsoft Basic Render Driver)", True),
        ("NVIDIA GeForce GTX 1060/PCIe/SSE2", False),
    ],
)
def test_a_software_driver_is_known_by_its_name(name, expected):
    assert is_software(SimpleNamespace(info={"GL_RENDERER": name})) is expected


def test_every_smoothstep_has_rising_edges():
    """GLSL leaves it undefined otherwise. They must be plain numbers, so that this can tell."""
    shaders = (Path(hp.__file__).parent / "app" / "render" / "glsl").iterdir()
    call = re.compile(r"smoothstep\s*\(([^,]*),([^,]*),")
    edges = [found for shader in shaders for found in call.findall(shader.read_text("utf-8"))]
    assert edges
    assert [(low, high) for low, high in edges if float(low) >= float(high)] == []
