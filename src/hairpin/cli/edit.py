"""`hairpin edit`: open the track editor."""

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
    """Draw a track, or change one, and drive it. With no track, it starts with an empty map."""
    need_extra("play")
    from hairpin.app.context import open_context
    from hairpin.app.editor.model.document import Document
    from hairpin.app.editor.screen import EditorScreen
    from hairpin.app.platform.window import check_size

    pixels = check_size(read_size(size))
    document = None if track is None else Document.open(track, width=width, scale=scale)
    with open_context(pixels) as context:
        context.app.push(EditorScreen(context, document))
        context.app.run()
