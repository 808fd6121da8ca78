"""`ControlsPage`: where a player changes the keys, the buttons and the feel of the controls."""

from imgui_bundle import imgui

from hairpin.app.platform.input import key_names
from hairpin.app.platform.input.bindings import DRIVING, GAME, OVERLAYS, Action
from hairpin.app.platform.input.inputs import Inputs
from hairpin.app.platform.input.keymap import Device
from hairpin.app.widgets import theme

_DEAD_ZONES = 0, 50  # per cent


class ControlsPage:
    """Draw it inside an ImGui window. It changes `inputs.settings`; saving is the caller's job."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs, self._settings = inputs, inputs.settings
        self._keymap = inputs.keymap
        self._waiting: tuple[Device, str] | None = None
        self._note = self._tab = ""

    @property
    def waiting(self) -> bool:
        """Whether the next press is for this page alone."""
        return self._waiting is not None

    def draw(self) -> None:
        if imgui.begin_tab_bar("controls"):
            for title, actions in self._groups().items():
                if actions and self._begin_tab(title):
                    self._draw_bindings(actions)
                    imgui.end_tab_item()
            if self._begin_tab("Options"):
                self._draw_options()
                imgui.end_tab_item()
            imgui.end_tab_bar()

    def listen(self, device: Device, slot: str) -> None:
        """Bind the next key, or the next button, to this slot."""
        self._waiting, self._inputs.listener = (device, slot), self._on_press
        what = "a key" if device == "keys" else "a button, or move a stick"
        self._note = f"Press {what}. Esc cancels."

    def close(self) -> None:
        """Stop waiting for a press."""
        self._waiting, self._inputs.listener, self._note = None, None, ""

    def _groups(self) -> dict[str, tuple[Action, ...]]:
        """A game's own actions come first."""

        def in_use(actions: tuple[Action, ...]) -> tuple[Action, ...]:
            return tuple(one for one in actions if self._keymap.actions.get(one.name) is one)

        driving = self._keymap.own + in_use(DRIVING)
        return {"Driving": driving, "Game": in_use(GAME), "Overlays": in_use(OVERLAYS)}

    def _begin_tab(self, title: str) -> bool:
        shown = imgui.begin_tab_item(title)[0]
        if shown and title != self._tab:
            self._tab = title
            self.close()  # what was waiting for a press is now out of sight
        return shown

    def _on_press(self, device: Device, control: str) -> None:
        if control == "escape":
            self.close()
        elif self._waiting and self._waiting[0] == device:
            slot = self._waiting[1]
            self.close()
            others = set(self._keymap.slots_with(device, control)) - {slot}
            self._keymap.bind(device, slot, control)
            for other in others:
                name, player = self._keymap.presses[other]
                title = self._keymap.actions[name].label + " (player 2)" * player
                self._note = f"{title} is now: {_shown(device, self._keymap.slots(device)[other])}"

    def _draw_bindings(self, actions: tuple[Action, ...]) -> None:
        paired = actions[0].second_keys is not None
        columns = ("Player 1", "Player 2") if paired else ("Key",)
        room = imgui.ImVec2(0, -imgui.get_frame_height_with_spacing())
        if imgui.begin_table("bindings", len(columns) + 2, imgui.TableFlags_.scroll_y.value, room):
            for title, share in ("", 1.1), *((name, 1.0) for name in columns), ("Controller", 1.5):
                imgui.table_setup_column(title, imgui.TableColumnFlags_.width_stretch.value, share)
            imgui.table_next_column()
            for title in (*columns, "Controller"):
                imgui.table_next_column()
                imgui.text_disabled(title)
            for action in actions:
                imgui.table_next_column()
                imgui.align_text_to_frame_padding()
                imgui.text_unformatted(action.label)
                for player in range(len(columns)):
                    self._draw_cell("keys", action.slot(player))
                self._draw_cell("buttons", action.slot(0))
            imgui.end_table()
        if imgui.button("Restore defaults"):
            self.close()
            self._keymap.restore_defaults()
        imgui.same_line()
        text = self._note or "Click to change one, or right-click to clear it."
        theme.write(text, theme.ACCENT if self._note else theme.MUTED)

    def _draw_cell(self, device: Device, slot: str) -> None:
        bound = self._keymap.slots(device)[slot]
        waiting = self._waiting == (device, slot)
        text = "Press…" if waiting else _shown(device, bound)
        colour = theme.ACCENT if waiting else theme.TEXT if bound else theme.MUTED
        imgui.table_next_column()
        imgui.push_style_color(imgui.Col_.text.value, colour)
        name = theme.label(f"{device}.{slot}")
        clicked = imgui.button(f"{theme.label(text)}###{name}", imgui.ImVec2(-1, 0))
        imgui.pop_style_color()
        if clicked and waiting:
            self.close()
        elif clicked:
            self.listen(device, slot)
        elif imgui.is_item_clicked(imgui.MouseButton_.right.value):
            self.close()
            self._keymap.bind(device, slot, None)

    def _draw_options(self) -> None:
        settings = self._settings
        imgui.spacing()
        percent, clamp = round(100 * settings.dead_zone), imgui.SliderFlags_.always_clamp.value
        changed, percent = imgui.slider_int("Stick dead zone", percent, *_DEAD_ZONES, "%d%%", clamp)
        if changed:
            settings.dead_zone = percent / 100
        imgui.separator_text("Controllers")
        controllers = self._inputs.controllers.plugged.values()
        for controller in controllers:
            imgui.text_unformatted(f"Player {controller.player + 1}: {controller.name}")
        if not controllers:
            imgui.text_disabled("None. Plug one in at any time.")
        elif imgui.button("Swap players"):
            self._inputs.controllers.swap()


def _shown(device: Device, controls: tuple[str, ...]) -> str:
    label = key_names.key_label if device == "keys" else key_names.BUTTON_LABELS.__getitem__
    return " or ".join(map(label, controls)) or "none"
