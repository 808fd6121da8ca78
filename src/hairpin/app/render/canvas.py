"""`Canvas`: the framebuffer that a view is drawn in, before it goes to its place on the screen."""

import moderngl


class Canvas:
    def __init__(self, ctx: moderngl.Context, size: tuple[int, int], samples: int) -> None:
        self._ctx = ctx
        self._picture = ctx.texture(size, 4)
        self._picture.repeat_x = self._picture.repeat_y = False
        self._plain = ctx.framebuffer(self._picture)
        colour = ctx.renderbuffer(size, 4, samples=samples) if samples else self._picture
        depth = ctx.depth_renderbuffer(size, samples=samples)
        self._target = ctx.framebuffer(colour, depth)
        self._has_samples = samples > 0
        self._held = (self._target, self._plain, depth, colour, self._picture)

    def begin(self) -> None:
        self._target.use()
        self._target.depth_mask = True
        self._target.clear()

    def write_depth(self, enabled: bool) -> None:
        self._target.depth_mask = enabled

    def finish(self) -> moderngl.Texture:
        """The picture, with each pixel's samples blended."""
        if self._has_samples:
            self._ctx.copy_framebuffer(self._plain, self._target)
        return self._picture

    def release(self) -> None:
        for held in self._held:
            held.release()
