"""`Scene`: a track's renderer with its cars, kept for as long as the same track is wanted."""

import moderngl

from hairpin.app.render.cast import Cast
from hairpin.app.render.renderer import Renderer
from hairpin.content.level import Level


class Scene:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._made_for: tuple[Level, str] | None = None
        self._renderer: Renderer | None = None
        self._cast: Cast | None = None

    def of(self, track: Level, quality: str) -> tuple[Renderer, Cast]:
        if self._renderer is None or self._made_for != (track, quality):
            self.close()
            self._renderer = Renderer(self._ctx, track, quality)
        self._made_for = track, quality
        self._cast = self._cast or Cast(self._renderer)
        return self._renderer, self._cast

    def clear(self) -> None:
        """Take away the cars, their smoke and their skid marks."""
        if self._cast:
            self._cast.release()
        self._cast = None

    def close(self) -> None:
        self.clear()
        if self._renderer:
            self._renderer.release()
        self._renderer = None
