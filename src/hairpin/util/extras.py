"""Saying which of hairpin's extras to install, when a library is missing."""

from importlib import import_module

from hairpin.util.errors import InputError

_EXTRAS = {  # what each is for, and the modules that it brings
    "play": (
        "the playground",
        *("moderngl", "imgui_bundle", "soundfile", "uharfbuzz", "hairpin.app.platform.sdl"),
    ),
    "net": ("racing over a network", "aioquic", "ifaddr", "msgspec"),
    "gym": ("hairpin.gym", "gymnasium", "pettingzoo"),
    "cluster": ("a sweep on a cluster", "distributed"),
    "pack": ("building the core", "ziglang", "moderngl", "imgui_bundle", "gymnasium"),
}


class MissingExtraError(InputError, ImportError):
    """A library that one of hairpin's extras installs is not there."""


def need_extra(extra: str, *more_modules: str) -> None:
    """Import an extra's modules. Call it before any code that imports them itself."""
    purpose, *modules = _EXTRAS[extra]
    for module in (*modules, *more_modules):
        try:
            import_module(module)
        except ImportError as error:
            raise MissingExtraError(
                f"{purpose} needs hairpin's `{extra}` extra ({error}). "
                f'Install it with: pip install "hairpin[{extra}]"'  # cmd.exe keeps single quotes
            ) from None
