"""Text for the online screens. Whatever came from a server is drawn as plain text."""

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.util.terminal import harmless

_LONGEST = 400  # characters


def paragraph(text: str, width: float, colour: theme.Colour = theme.MUTED) -> None:
    imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + width)
    theme.write(harmless(" ".join(text[:_LONGEST].split())), colour)
    imgui.pop_text_wrap_pos()


def sentence(problem: object) -> str:
    """
    >>> sentence("the server has stopped")
    'The server has stopped.'
    """
    return f"{theme.capital(str(problem)).rstrip('.')}."


def round_trip(seconds: float | None) -> str:
    return "" if seconds is None else f"{1000 * seconds:.0f} ms round trip"
