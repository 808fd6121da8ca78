"""`Resources`: the programs and the textures that a renderer's textured models share."""

from collections import Counter

import moderngl

from hairpin.app.render import shaders
from hairpin.app.render.quality import Quality, is_software
from hairpin.content.formats.model.source import open_picture
from hairpin.content.model import Texture

_SRGB8_ALPHA8 = 0x8C43  # so that the card filters light, and not its encoding
_LARGEST = 4096  # pixels each way: a larger texture is shrunk, to spare the card's memory


class Resources:
    def __init__(self, ctx: moderngl.Context, quality: Quality) -> None:
        self._ctx = ctx
        self.lit = shaders.load(ctx, "textured", "textured")
        self.depth = shaders.load(ctx, "textured", "textured_depth")
        self.lit["emissive_map"] = 1
        self._anisotropy = 1.0 if is_software(ctx) else quality.anisotropy
        self._white = ctx.texture((1, 1), 4, b"\xff" * 4)
        self._textures: dict[Texture, moderngl.Texture] = {}
        self._users: Counter[Texture] = Counter()
        self._uniforms: dict[tuple[int, str], object] = {}

    def hold(self, texture: Texture | None) -> moderngl.Texture:
        """It is uploaded once, and stays until each holder has let go. None is plain white."""
        if texture is None:
            return self._white
        if texture not in self._textures:
            self._textures[texture] = self._upload(texture)
        self._users[texture] += 1
        return self._textures[texture]

    def let_go(self, texture: Texture | None) -> None:
        if texture is not None:
            self._users[texture] -= 1
            if not self._users[texture]:
                del self._users[texture]
                self._textures.pop(texture).release()

    def set(self, program: moderngl.Program, name: str, value: object) -> None:
        """Set a uniform, unless it has that value already, as it mostly does."""
        if self._uniforms.get((program.glo, name)) != value:
            program[name] = self._uniforms[program.glo, name] = value

    def release(self) -> None:
        self.lit.release()
        self.depth.release()
        for texture in (self._white, *self._textures.values()):
            texture.release()

    def _upload(self, texture: Texture) -> moderngl.Texture:
        largest = min(_LARGEST, self._ctx.info["GL_MAX_TEXTURE_SIZE"])
        with open_picture(texture.name, texture.data) as opened:
            # Pillow would clip 16-bit grey to white, where it scales 16-bit colour.
            deep = opened.mode.startswith("I")
            picture = (opened.point(lambda v: v / 257) if deep else opened).convert("RGBA")
        picture.thumbnail((largest, largest), reducing_gap=1.0)
        made = self._ctx.texture(picture.size, 4, picture.tobytes(), internal_format=_SRGB8_ALPHA8)
        made.build_mipmaps()
        near = moderngl.NEAREST if texture.pixelated else moderngl.LINEAR
        made.filter = moderngl.LINEAR_MIPMAP_LINEAR, near
        made.repeat_x, made.repeat_y = (wrap == "repeat" for wrap in texture.wrap)
        # Most drivers ignore a nearest filter once anisotropy is on.
        made.anisotropy = 1.0 if texture.pixelated else self._anisotropy
        return made
