"""Checking that the `net` extra is installed, before anything imports it."""

from importlib import import_module

from hairpin.util.errors import InputError


def need_net_extra() -> None:
    for module in ("aioquic", "ifaddr", "msgspec"):
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(
                f"racing over a network needs hairpin's `net` extra ({error}). "
                'Install it with: pip install "hairpin[net]"'
            ) from None
