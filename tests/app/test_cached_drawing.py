"""A cached drawing must be the picture that painting would have made."""

from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import CachedDrawing


def test_a_cached_drawing_repeats_its_picture_until_its_state_changes(window):
    cached, painted = CachedDrawing(), []

    def look(text):
        def paint(drawing):
            painted.append(text)
            with theme.font(30):
                drawing.add_text((20, 20), theme.rgba(theme.TEXT), text)

        window.begin_frame()
        cached.draw(text, paint)
        window.end_frame()
        return window.screenshot()

    first, *_, copy = [look("one") for _ in range(4)]  # the atlas may grow in the first
    assert len(painted) <= 2
    assert (first == copy).all()
    assert (look("two") != first).any()
