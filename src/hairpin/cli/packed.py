"""The program of a packed game. It plays in a window, or with `--bot --json` plays itself."""

import ctypes
import io
import os
import sys
import traceback
import webbrowser
from contextlib import chdir, nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli import options
from hairpin.cli.main import ending_on_ctrl_c
from hairpin.cli.options import option
from hairpin.cli.output import warn
from hairpin.cli.run import run
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import write_file
from hairpin.util.files.user_folders import data_folder

_UNATTENDED = "--bot", "--json", "--screenshot"
_PARENT_PROCESS = -1


def main(script: str) -> None:
    """`script` is the game's, from the folder that holds hairpin."""
    path = Path(__file__).resolve().parents[2] / script
    _connect_streams()
    with ending_on_ctrl_c():
        try:
            _make_command(path)(prog_name=path.parent.name)
        except InputError as error:
            _tell_player(path.parent.name, str(error))
            sys.exit(2)
        except Exception as error:
            traceback.print_exc()
            _tell_player(path.parent.name, _explain_crash(path.parent.name, error))
            sys.exit(1)


def _make_command(script: Path) -> typer.Typer:
    command = typer.Typer(
        add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )

    @command.command(context_settings={"help_option_names": ["-h", "--help"]})
    def play(
        bot: Annotated[bool, typer.Option("--bot", help="It plays itself.")] = False,
        as_json: Annotated[
            bool, typer.Option("--json", help="With no window, and print the results as JSON.")
        ] = False,
        size: options.SizeOption = "1280x720",
        seconds: Annotated[float | None, option("Close after this long.", "S")] = None,
        screenshot: Annotated[
            Path | None, option("With no display: it plays itself, and saves a frame.", "F.png")
        ] = None,
    ) -> None:
        """Play the game."""
        from hairpin.game.app.game_file import has_main

        if as_json and screenshot:
            raise InputError("--json draws nothing: leave out that or --screenshot")
        picture = screenshot and screenshot.absolute()
        # A whole game's runner goes to its folder by itself.
        with nullcontext() if has_main(script) else chdir(script.parent):
            if as_json:
                run(script, 60 if seconds is None else seconds, bot=bot, as_json=True)
                return
            from hairpin.app.play import play_packed

            play_packed(script, options.read_size(size), seconds, picture, bot=bot)

    return command


def _connect_streams() -> None:
    """On Windows the program has no console. Unless it is piped, use the one that started it."""
    device = os.devnull
    if sys.platform == "win32" and not (sys.stdout and sys.stderr):
        device = "CONOUT$" if ctypes.windll.kernel32.AttachConsole(_PARENT_PROCESS) else device
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or Path(device).open("w", encoding="utf-8")  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)


def _explain_crash(name: str, error: Exception) -> str:
    """Keep the traceback, for the player to send to the game's maker."""
    message = f"The game has stopped, because of a fault. {type(error).__name__}: {error}"
    report = _keep(f"crash-{name}.txt", traceback.format_exc())
    return f"{message}\n\nThe details are in {report}" if report else message


def _keep(name: str, text: str) -> Path | None:
    path = data_folder().absolute() / "games" / name
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, text.encode(errors="backslashreplace"))
        return path
    return None


def _tell_player(title: str, message: str) -> None:
    """One who has clicked on the program sees no terminal, and so gets a message box."""
    warn(message)
    if any(given.startswith(_UNATTENDED) for given in sys.argv[1:]):
        return
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, title, 0x10)  # with the icon of an error
        return
    has_desktop = sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if sys.stderr.isatty() or not has_desktop:
        return
    # The system's programs must not be started with our libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    if not _show_box(title, message) and (note := _keep(f"error-{title}.txt", message)):
        webbrowser.open(note.as_uri())


def _show_box(title: str, message: str) -> bool:
    """On Linux, SDL needs X11's own fonts or zenity, and a desktop may have neither."""
    with suppress(ImportError, OSError):
        from hairpin.app.platform.sdl import sdl2

        texts = (text.encode(errors="replace") for text in (title, message))
        return bool(sdl2.SDL_ShowSimpleMessageBox(sdl2.SDL_MESSAGEBOX_ERROR, *texts, None) == 0)
    return False
