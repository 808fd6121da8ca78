"""`Preview`: the race that runs behind the menu, and a card of facts about its car and track."""

from dataclasses import replace

import numpy as np
from imgui_bundle import imgui

from hairpin.api.race.race import Race
from hairpin.app.context import AppContext
from hairpin.app.session.feeds import LiveFrames
from hairpin.app.widgets import theme
from hairpin.overlay.cameras import Camera
from hairpin.record.best_laps.database import BestLaps
from hairpin.util.errors import InputError
from hairpin.util.units import format_time

_SWING = 0.02  # screen heights of a mouse's drag, each second
_ASIDE = 0.2  # of the window's width: the car is drawn clear of the menu
_MAP, _MARGIN, _FADE = 104.0, 28.0, 184.0
_LAYOUTS = {"fwd": "front drive", "rwd": "rear drive", "awd": "all-wheel drive"}


class Preview:
    def __init__(self, context: AppContext, race: Race) -> None:
        self._context, self._race, self._feed = context, race, LiveFrames(race)
        self._camera = Camera("orbit", race.track)
        self._camera.drag(-0.85, -0.1)  # from low down, in front
        self._camera.zoom(-1)
        line = race.track.point(np.linspace(0, race.track.length, 160))[:, :2] * (1, -1)
        self._outline = (line - (line.min(0) + line.max(0)) / 2) / np.ptp(line, axis=0).max()
        self._facts = _facts(race)
        context.scene.clear()

    @property
    def over(self) -> bool:
        return self._race.finished

    def update(self, seconds: float) -> None:
        self._race.advance(seconds)
        self._camera.drag(_SWING * min(seconds, 0.1), 0.0)
        self._frame = self._feed.frame()
        self._context.scene.objects(self._race.track, self._context.quality).show(self._frame)

    def draw_scene(self) -> None:
        window = self._context.window
        view = self._camera.view(self._frame, window.size)
        ahead = float((self._frame.position[0] - view.position) @ view.forward)
        eye = view.position - view.right * _ASIDE * window.size[0] * ahead / view.scale
        self._context.scene.draw(replace(view, position=eye), window.target, self._frame, 0)

    def draw_facts(self) -> None:
        size, unit = imgui.get_io().display_size, theme.scale()
        with theme.box("facts", (size.x - _MARGIN * unit, size.y - _MARGIN * unit), (1, 1)):
            middle = np.array(imgui.get_cursor_screen_pos()) + _MAP * unit / 2
            points = (middle + self._outline * 0.92 * _MAP * unit).tolist()
            draw = imgui.get_window_draw_list()
            draw.add_polyline(points, theme.rgba(theme.TEXT), thickness=2.5 * unit, flags=0)
            draw.add_circle_filled(points[0], 4 * unit, theme.rgba(theme.ACCENT))
            imgui.dummy((_MAP * unit, _MAP * unit))
            imgui.same_line(spacing=16 * unit)
            imgui.begin_group()
            for name, facts in self._facts:
                with theme.font(20, "bold"):
                    theme.write(theme.shortened(name, 300 * unit))
                theme.write(facts, theme.MUTED)
            imgui.end_group()


def shade_column(right: float) -> None:
    """Darken the scene as far as `right`, for a menu to stand on, and fade out beyond."""
    height, draw = imgui.get_io().display_size.y, imgui.get_background_draw_list()
    dark, clear = theme.rgba(theme.BACKDROP, 0.9), theme.rgba(theme.BACKDROP, 0.0)
    draw.add_rect_filled((0, 0), (right, height), dark)
    fade = (right, 0), (right + _FADE * theme.scale(), height)
    draw.add_rect_filled_multi_color(*fade, dark, clear, clear, dark)


def _facts(race: Race) -> list[tuple[str, str]]:
    track, spec = race.track, race.cars[0].spec
    power = spec.engine.peak_power / 1000
    of_car = [f"{power:,.0f} kW", f"{spec.body.mass:,.0f} kg", _LAYOUTS[spec.drivetrain.layout]]
    of_track = [f"{track.length / 1000:.2f} km"]
    of_track += [f"{track.climb:.0f} m of climb"] * (track.climb >= 2)
    of_track += ["point to point"] * (not track.closed)
    try:
        best = BestLaps().best(track, spec, "You")
    except InputError:  # the race itself will tell of it
        best = None
    of_track += [f"your best {format_time(best.lap_time)}"] if best else []
    return [
        (theme.capital(spec.name), " · ".join(of_car)),
        (theme.capital(track.name), " · ".join(of_track)),
    ]
