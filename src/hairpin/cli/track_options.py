"""The options that supply what a track's file lacks."""

from typing import Annotated

import typer

WidthOption = Annotated[
    float | None, typer.Option(metavar="M", help="Make the road this wide throughout.")
]
ScaleOption = Annotated[
    float, typer.Option(metavar="K", help="Multiply the track's positions and widths.")
]
ClosedOption = Annotated[
    bool | None,
    typer.Option("--closed/--open", help="A lap or a stage, whatever the file suggests."),
]
