"""`TuningPanel`: a control for every setting of the player's car, acting while it drives."""

from itertools import groupby

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.tuning_controls import Changes, control_for
from hairpin.app.widgets.panels.tuning_rows import SettingRow, list_rows
from hairpin.game.live_reload import LiveReload
from hairpin.game.tuning import CarTuning
from hairpin.util.errors import InputError

_TITLE_SHARE = 0.43  # of the width
_SMALL = 13
_OPEN_AT_FIRST = ("General", "Body")
_HINT = "Drag a slider, or Ctrl+click it to type any value."


class TuningPanel:
    """It fills the present ImGui window."""

    def __init__(self, live: LiveReload) -> None:
        self._live = live
        self.search = ""
        self.only_changed = False
        self.status: tuple[str, theme.Colour] = (_HINT, theme.MUTED)
        self.refusal: tuple[str, str] | None = None  # a setting's path, and what was wrong
        self._rows: list[SettingRow] = []
        self._changed = 0
        self._listed: tuple[object, ...] = ()
        self._footer_height = 0.0

    def draw(self) -> None:
        tuning = self._live.tuning
        if tuning is None or tuning.car not in tuning.car.world.cars:
            theme.write("There is no car to tune.", theme.MUTED)
            return
        self._refresh(tuning)
        # Tab is the key for the next panel. In a text box it would take the driving keys away.
        imgui.push_item_flag(imgui.ItemFlags_.no_tab_stop, True)
        self._draw_search()
        if imgui.begin_child("settings", imgui.ImVec2(0, -self._footer_height - 1)):
            for part in (imgui.Col_.slider_grab, imgui.Col_.slider_grab_active):
                imgui.push_style_color(part, theme.rgba(theme.ACCENT, 0.45))  # the number shows
            self._draw_sections(tuning)
            imgui.pop_style_color(2)
        imgui.end_child()
        imgui.pop_item_flag()
        top = imgui.get_cursor_pos_y()
        self._draw_footer(tuning)
        self._footer_height = imgui.get_cursor_pos_y() - top

    def _refresh(self, tuning: CarTuning) -> None:
        now = (tuning.car.spec, tuning.saved, tuning.hz, tuning.first_hz)
        if now != self._listed:
            self._listed, self._rows = now, list_rows(*now)
            self._changed = sum(row.changed for row in self._rows)

    def _draw_search(self) -> None:
        _, self.only_changed = imgui.checkbox("Changed", self.only_changed)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        _, self.search = imgui.input_text_with_hint("##search", "Search settings", self.search)

    def _draw_sections(self, tuning: CarTuning) -> None:
        rows = [row for row in self._rows if row.changed] if self.only_changed else self._rows
        rows = [row for row in rows if row.matches(self.search)] if self.search else rows
        if not rows:
            theme.write("No setting matches.", theme.MUTED)
        for section, grouped in groupby(rows, lambda row: row.section):
            members = list(grouped)
            if self._draw_heading(section, members):
                for row in members:
                    imgui.push_id(row.path)
                    self._draw_row(row, tuning)
                    imgui.pop_id()

    def _draw_heading(self, section: str, rows: list[SettingRow]) -> bool:
        if self.search.strip() or self.only_changed:
            imgui.separator_text(section)
            return True
        changed = self._changed and sum(row.changed for row in rows)
        flags = imgui.TreeNodeFlags_.default_open if section in _OPEN_AT_FIRST else 0
        imgui.push_style_color(imgui.Col_.text, theme.rgba(theme.ACCENT if changed else theme.TEXT))
        count = f"  ({changed} changed)" if changed else ""
        is_open = imgui.collapsing_header(f"{section}{count}###{section}", flags)
        imgui.pop_style_color()
        return is_open

    def _draw_row(self, row: SettingRow, tuning: CarTuning) -> None:
        column = _TITLE_SHARE * imgui.get_content_region_avail().x
        imgui.align_text_to_frame_padding()
        theme.write(row.title, theme.ACCENT if row.changed else theme.TEXT)
        imgui.set_item_tooltip(row.path)
        taken = imgui.get_item_rect_size().x + imgui.get_style().item_spacing.x
        imgui.same_line(max(column, taken))
        changes = control_for(row)(row, tuning)
        imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() - 3 * theme.scale())
        with theme.font(_SMALL):
            if row.changed:
                changes = _undo_button(row) or changes
            theme.paragraph(row.meaning, theme.MUTED)
            if self.refusal and self.refusal[0] == row.path:
                theme.paragraph(self.refusal[1], theme.BAD)
        imgui.spacing()
        if changes:
            self._apply(row, changes, tuning)

    def _apply(self, row: SettingRow, changes: Changes, tuning: CarTuning) -> None:
        self.refusal, self.status = None, (_HINT, theme.MUTED)
        try:
            tuning.change(changes)
        except InputError as error:
            self.refusal = row.path, f"Refused: {error}"

    def _draw_footer(self, tuning: CarTuning) -> None:
        imgui.separator()
        if imgui.button("Save"):
            self._save(tuning)
        imgui.same_line()
        imgui.begin_disabled(not self._changed)
        if imgui.button("Revert"):
            tuning.revert()
            self.refusal, self.status = None, ("Back to the saved car.", theme.MUTED)
        imgui.end_disabled()
        imgui.same_line()
        if self._changed:
            theme.write(f"{self._changed} changed", theme.ACCENT)
        else:
            theme.write("No changes", theme.MUTED)
        with theme.font(_SMALL):
            theme.paragraph(*self.status)

    def _save(self, tuning: CarTuning) -> None:
        try:
            self.status = f"Saved to {tuning.save()}", theme.GOOD
        except InputError as error:
            self.status = f"Not saved: {error}", theme.BAD


def _undo_button(row: SettingRow) -> Changes:
    is_number = isinstance(row.saved, int | float) and not isinstance(row.saved, bool)
    pressed = imgui.small_button(f"← {row.saved:g}###undo" if is_number else "← undo###undo")
    imgui.same_line()
    return {row.path: row.saved} if pressed else {}
