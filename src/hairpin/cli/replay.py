"""`hairpin replay`: watch a recorded race, or export it as a video."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli import options
from hairpin.cli.options import option
from hairpin.cli.output import JsonOption, print_json, say, working
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.extras import need_extra

if TYPE_CHECKING:
    from hairpin.app.context import InitialView
    from hairpin.app.screens.replay.screen import Clip

_PANELS = "tyres", "engine", "drag", "plots"
_MAX_FPS = 240


def replay(
    file: Annotated[Path, typer.Argument(help="A replay, as `hairpin race --replay` saves.")],
    video: Annotated[
        Path | None, option("With no display, save it as .mp4, .mov, .mkv or .webm.", "F")
    ] = None,
    follow: Annotated[
        str | None, option("A car's name, or its place on the grid. By default the winner.", "CAR")
    ] = None,
    camera: options.CameraOption = None,
    overlays: options.OverlaysOption = None,
    panel: Annotated[str | None, option("tyres, engine, drag or plots.", "NAME")] = None,
    start: Annotated[float | None, option("Begin at this time of the race.", "S")] = None,
    end: Annotated[float | None, option("End the video at this time of the race.", "S")] = None,
    size: options.SizeOption = "1280x720",
    fps: Annotated[int, typer.Option(help="The video's pictures a second.", metavar="N")] = 30,
    as_json: JsonOption = False,
) -> None:
    """Watch a recorded race, or film it. Every camera and overlay works."""
    need_extra("play", *(["av"] if video else []))
    from hairpin.app.platform.window import check_size
    from hairpin.app.screens.replay import screen
    from hairpin.util import checks

    pixels, fps = check_size(options.read_size(size)), checks.whole("--fps", fps, 1, _MAX_FPS)
    if video is not None:
        from hairpin.app.screens.replay.video import VIDEO

        options.check_options([file], {"--video": (video, VIDEO)})
    look, clip = _look(camera, overlays, panel), _clip(file, follow, start, end)
    frames = None
    if video is None:
        screen.watch(clip, pixels, look)
    else:
        with working("Filming") as show:
            frames = screen.export_video(clip, pixels, look, video, fps, show)
    if as_json:
        print_json({"video": video and str(video), "frames": frames, "size": list(pixels)})
    elif frames:
        say(f"Saved {frames / fps:.1f} s as {video}")


def _look(camera: str | None, overlays: str | None, panel: str | None) -> "InitialView":
    from hairpin.app.context import InitialView
    from hairpin.overlay.cameras import Camera
    from hairpin.overlay.overlays import read_names

    if panel is not None and panel not in _PANELS:
        raise InputError(f"a replay has no panel {brief(panel)}: {suggest(panel, _PANELS)}")
    return InitialView(
        None if camera is None else Camera(camera).name,
        None if overlays is None else read_names(overlays),
        panel,
    )


def _clip(file: Path, follow: str | None, start: float | None, end: float | None) -> "Clip":
    from hairpin.app.screens.replay.screen import Clip
    from hairpin.record.replay.replay import load_replay
    from hairpin.util import checks

    recorded = load_replay(file)
    if follow is None:
        car = recorded.standings()[0].car
    elif follow not in recorded.names and follow.isdecimal() and len(follow) < 10:
        car = checks.whole("--follow", int(follow), 1, len(recorded.names)) - 1
    else:
        car = recorded.roster.find(follow)
    first, last = recorded.start, recorded.end
    first = first if start is None else max(checks.number("--start", start, high=last), first)
    last = last if end is None else min(checks.number("--end", end, low=first), last)
    return Clip(recorded, car, first, last)
