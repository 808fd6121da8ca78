"""ImGui's back end: SDL's events go in, and moderngl draws what comes out.

ImGui works in the framebuffer's pixels, so its coordinates are those of a `View`.
"""

from typing import Any

import moderngl
import numpy as np
from imgui_bundle import imgui, implot

from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import INDEX, VERTEX, last_bytes
from hairpin.app.widgets.text import lines

_VERTEX_SHADER = """#version 330 core
uniform vec2 size;
in vec2 position;
in vec2 place;
in vec4 colour;
out vec2 atlas_place;
out vec4 tint;
void main() {
    atlas_place = place;
    tint = colour;
    gl_Position = vec4((2.0 * position / size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}"""
_FRAGMENT_SHADER = """#version 330 core
uniform sampler2D atlas;
in vec2 atlas_place;
in vec4 tint;
out vec4 colour;
void main() { colour = tint * texture(atlas, atlas_place); }"""

_BUTTONS = {sdl2.SDL_BUTTON_LEFT: 0, sdl2.SDL_BUTTON_RIGHT: 1, sdl2.SDL_BUTTON_MIDDLE: 2}
_MODIFIERS = {
    imgui.Key.mod_ctrl: sdl2.KMOD_CTRL,
    imgui.Key.mod_shift: sdl2.KMOD_SHIFT,
    imgui.Key.mod_alt: sdl2.KMOD_ALT,
    imgui.Key.mod_super: sdl2.KMOD_GUI,
}
_EDITING_KEYS = {
    sdl2.SDLK_LEFT: imgui.Key.left_arrow,
    sdl2.SDLK_RIGHT: imgui.Key.right_arrow,
    sdl2.SDLK_UP: imgui.Key.up_arrow,
    sdl2.SDLK_DOWN: imgui.Key.down_arrow,
    sdl2.SDLK_RETURN: imgui.Key.enter,
    sdl2.SDLK_KP_ENTER: imgui.Key.keypad_enter,
} | {
    getattr(sdl2, f"SDLK_{name.upper() if len(name) > 1 else name}"): imgui.Key[name]
    for name in ("home", "end", "delete", "backspace", "escape", "tab", *"acvxyz")
}


class Gui:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._plots = implot.create_context()
        implot.set_current_context(self._plots)
        io = imgui.get_io()
        io.set_ini_filename("")
        io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        io.config_input_trickle_event_queue = True
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = _read_clipboard
        platform.platform_set_clipboard_text_fn = _write_clipboard
        theme.load_fonts()
        lines.open_with(self)
        self._size = (0, 0)
        self._textures: dict[int, moderngl.Texture] = {}
        self._program = ctx.program(_VERTEX_SHADER, _FRAGMENT_SHADER)
        self._vertices = ctx.buffer(reserve=imgui.VERTEX_SIZE, dynamic=True)
        self._indices = ctx.buffer(reserve=imgui.INDEX_SIZE, dynamic=True)
        layout = (self._vertices, "2f 2f 4f1", "position", "place", "colour")
        self._triangles = ctx.vertex_array(
            self._program, [layout], self._indices, index_element_size=imgui.INDEX_SIZE
        )

    def handle(self, event: SdlEvent, pixels_per_point: float) -> None:
        io, kind = imgui.get_io(), event.type
        if kind == sdl2.SDL_MOUSEMOTION:
            x, y = event.motion.x, event.motion.y
            io.add_mouse_pos_event(x * pixels_per_point, y * pixels_per_point)
        elif kind in (sdl2.SDL_MOUSEBUTTONDOWN, sdl2.SDL_MOUSEBUTTONUP):
            if event.button.button in _BUTTONS:
                down = kind == sdl2.SDL_MOUSEBUTTONDOWN
                io.add_mouse_button_event(_BUTTONS[event.button.button], down)
        elif kind == sdl2.SDL_MOUSEWHEEL:
            io.add_mouse_wheel_event(-event.wheel.x, event.wheel.y)
        elif kind == sdl2.SDL_TEXTINPUT:
            io.add_input_characters_utf8(event.text.text.decode(errors="replace"))
        elif kind in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP):
            for modifier, mask in _MODIFIERS.items():
                io.add_key_event(modifier, bool(event.key.keysym.mod & mask))
            if event.key.keysym.sym in _EDITING_KEYS:
                io.add_key_event(_EDITING_KEYS[event.key.keysym.sym], kind == sdl2.SDL_KEYDOWN)

    def begin(self, size: tuple[int, int], seconds: float) -> None:
        io = imgui.get_io()
        io.delta_time = max(seconds, 1e-6)
        theme.scale.cache_clear()
        lines.free_unshown()
        if size != self._size:
            self._size, io.display_size = size, imgui.ImVec2(*size)
            theme.apply_style()
        imgui.new_frame()

    def end(self) -> None:
        imgui.render()
        for texture in imgui.get_platform_io().textures:
            if texture.status != imgui.ImTextureStatus.ok:
                self._update_texture(texture)

    def draw(self, target: moderngl.Framebuffer) -> None:
        """Draw the frame that has just ended, over what `target` holds."""
        ctx, (width, height) = self._ctx, self._size
        target.use()
        target.viewport = (0, 0, width, height)
        ctx.enable_only(moderngl.BLEND)
        ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        self._program["size"] = self._size
        for drawing in imgui.get_draw_data().cmd_lists:
            _upload(self._vertices, drawing.vtx_buffer, VERTEX)
            _upload(self._indices, drawing.idx_buffer, INDEX)
            for command in drawing.cmd_buffer:
                clip = command.clip_rect
                wide, high = int(clip.z - clip.x), int(clip.w - clip.y)
                if command.elem_count and wide > 0 and high > 0:
                    target.scissor = (int(clip.x), int(height - clip.w), wide, high)
                    self._textures[command.tex_ref.get_tex_id()].use(0)
                    self._triangles.render(vertices=command.elem_count, first=command.idx_offset)
        target.scissor = (0, 0, width, height)

    def add_picture(self, size: tuple[int, int], rgba: bytes) -> int:
        """Make a texture for ImGui to draw, and return its id."""
        texture = self._ctx.texture(size, 4, rgba)
        texture.build_mipmaps()
        texture.repeat_x = texture.repeat_y = False
        self._textures[texture.glo] = texture
        return texture.glo

    def remove_picture(self, texture_id: int) -> None:
        """Free a texture. Do not call it in a frame that has drawn the texture."""
        self._textures.pop(texture_id).release()

    def close(self) -> None:
        implot.destroy_context(self._plots)
        imgui.destroy_context(self._context)

    def _update_texture(self, wanted: imgui.ImTextureData) -> None:
        """Create, update or free a texture. ImGui adds glyphs to its atlas on first use."""
        status = imgui.ImTextureStatus
        if wanted.status == status.want_create:
            texture = self._ctx.texture((wanted.width, wanted.height), 4)
            self._textures[texture.glo] = texture
            wanted.set_tex_id(texture.glo)
        if wanted.status in (status.want_create, status.want_updates):
            self._textures[wanted.get_tex_id()].write(wanted.get_pixels_array())
            wanted.set_status(status.ok)
        elif wanted.status == status.want_destroy:
            self._textures.pop(wanted.get_tex_id()).release()
            wanted.set_tex_id(0)
            wanted.set_status(status.destroyed)


def _read_clipboard(_: object) -> str:
    return str((sdl2.SDL_GetClipboardText() or b"").decode(errors="replace"))


def _write_clipboard(_: object, text: str) -> None:
    sdl2.SDL_SetClipboardText(text.encode(errors="replace"))


def _upload(buffer: moderngl.Buffer, items: Any, kind: np.dtype[Any]) -> None:
    if count := items.size():
        buffer.orphan(max(count * kind.itemsize, buffer.size))
        buffer.write(last_bytes(items, count, kind))
