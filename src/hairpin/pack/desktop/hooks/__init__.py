"""The folder in which PyInstaller finds our hook, by the `pyinstaller40` entry point."""

from pathlib import Path


def get_hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]
