"""Saying which of hairpin's extras to install, when a library is missing."""

from importlib import import_module

from hairpin.util.errors import InputError


def need_extra(extra: str, purpose: str, *modules: str) -> None:
    """Import `modules`, which the `extra` installs and `purpose` needs."""
    for module in modules:
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(
                f"{purpose} needs hairpin's `{extra}` extra ({error}). "
                f'Install it with: pip install "hairpin[{extra}]"'  # cmd.exe keeps single quotes
            ) from None
