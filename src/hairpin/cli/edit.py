"""`hairpin edit`: open the track editor."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.options import ScaleOption, SizeOption, WidthOption, read_size
from hairpin.util.extras import need_extra


def edit(
    track: Annotated[
        str | None,
        typer.Argument(help="A built-in track's name, or a file to open.", show_default=False),
    ] = None,
    width: WidthOption = None,
    scale: ScaleOption = 1.0,
    size: SizeOption = "1280x720",
) -> None:
    """Draw a track, or change one, and drive it. With no track, it starts with an empty map.

    Given a level or its model, draw the route over it.
    """
    need_extra("play")
    from hairpin.app.context import AppContext, BaseScreen, open_context
    from hairpin.app.editor.level_screen import LevelScreen
    from hairpin.app.editor.model.document import Document
    from hairpin.app.editor.model.route_draft import RouteDraft
    from hairpin.app.editor.screen import EditorScreen
    from hairpin.app.platform.window import check_size
    from hairpin.content.track.load import level_options

    pixels = check_size(read_size(size))
    screen: Callable[[AppContext], BaseScreen]
    if track is not None and level_options(Path(track)):
        screen = partial(LevelScreen, draft=RouteDraft(Path(track), width, scale))
    else:
        document = None if track is None else Document.open(track, width=width, scale=scale)
        screen = partial(EditorScreen, document=document)
    with open_context(pixels) as context:
        context.app.push(screen(context))
        context.app.run()
