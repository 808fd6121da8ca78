"""The entry point. It imports next to nothing before it can deal with Ctrl-C."""

from hairpin.cli.interrupt import ending_on_ctrl_c


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and exit: with 2 for bad input, and with 130 after Ctrl-C.

    A program that gives `arguments` keeps its own handling of signals.
    """
    if arguments is None:
        with ending_on_ctrl_c():
            _run(None)
    else:
        _run(arguments)


def _run(arguments: list[str] | None) -> None:
    from hairpin.cli.app import run_command

    run_command(arguments)
