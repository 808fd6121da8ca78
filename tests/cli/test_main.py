import subprocess
import sys

from hairpin.cli import output


def test_help_imports_nothing_heavy():
    script = (
        "import sys\n"
        "from hairpin.cli.main import main\n"
        "try: main(['--help'])\n"
        "finally: print({'numpy', 'numba', 'pydantic', 'rich'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stdout.startswith("Usage: hairpin")
    assert done.stdout.endswith("set()\n")
    assert "...\n" not in done.stdout.partition("Commands:")[2], "a command's summary is cut short"


def test_names_stay_text_in_a_table(capsys):
    output.print_table(["[b]Name"], [["[red]Zoë[/red] :smile:"], ["\x1b[2J\u202eevil\nline"]])
    shown = capsys.readouterr().out
    assert "[b]Name" in shown
    assert "[red]Zoë[/red] :smile:" in shown
    assert r"\x1b[2J\u202eevil\nline" in shown


def test_what_is_printed_during_work_stays_out_of_the_result(capsys):
    with output.working("Racing") as show:
        print("from a user's driver")
        show(0.5)
    assert capsys.readouterr() == ("", "from a user's driver\n")


def test_a_command_s_bar_waits_until_a_first_run_has_compiled(capsys, monkeypatch):
    monkeypatch.setattr("rich.console.Console.is_terminal", True)
    monkeypatch.setenv("TERM", "xterm")
    with output.working("Racing") as show:
        assert capsys.readouterr().err == ""
        show(0.5)
        assert "Racing" in capsys.readouterr().err
