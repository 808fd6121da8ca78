"""The starter: a script of hooks, with a copy of a car and of a track."""

from pathlib import Path

_HERE = Path(__file__).resolve().parent
_CONTENT = _HERE.parents[2] / "content"


def files() -> dict[str, bytes]:
    sources = {
        "README.md": _HERE / "README.md",
        "game.py": _HERE / "game.py.in",
        "car.toml": _CONTENT / "cars/presets/arcade.toml",
        "track.toml": _CONTENT / "track/built_in/circuit.toml",
    }
    return {name: source.read_bytes() for name, source in sources.items()}
