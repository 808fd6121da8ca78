"""The list of commands. Each imports the library only when it runs, so help is instant."""

import io
import sys
from typing import Annotated

import typer

from hairpin.cli.edit import edit
from hairpin.cli.export import export
from hairpin.cli.lab import drive, sweep
from hairpin.cli.lesson import lesson
from hairpin.cli.network import join, serve
from hairpin.cli.new import new
from hairpin.cli.output import warn
from hairpin.cli.pack import pack
from hairpin.cli.play import play
from hairpin.cli.race import run_race
from hairpin.cli.replay import replay
from hairpin.cli.run import run
from hairpin.cli.track import line, track
from hairpin.cli.wheels import wheels
from hairpin.util.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("hairpin", version("hairpin"))
        raise typer.Exit


@app.callback()
def _hairpin(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """A racing-game kit: 3D car physics, race logic and computer drivers."""


app.command("play")(play)
app.command("new")(new)
app.command("pack")(pack)
app.command("edit")(edit)
app.command("race")(run_race)
app.command("export")(export)
app.command("serve")(serve)
app.command("run")(run)
app.command("replay")(replay)
app.command("test-drive")(drive)
app.command("sweep")(sweep)
app.command("track")(track)
app.command("line")(line)
app.command("join")(join)
app.command("lesson")(lesson)
app.command("wheels")(wheels)


def run_command(arguments: list[str] | None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show every name
    try:
        app(arguments, prog_name="hairpin")
    except InputError as error:
        warn(error)
        sys.exit(2)
