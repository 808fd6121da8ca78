"""Lets one entry call another by its address, so that the two are compiled and cached apart.

A call by name would copy the callee into the caller, and compile it all over again.
"""

from collections.abc import Callable
from typing import Any

from hairpin.jit.backend import BACKEND
from hairpin.jit.decorators import intrinsic
from hairpin.jit.interpreted import call_by_address


def address_of(function: Any, *arguments: object) -> int:
    """Where an entry's machine code lies, for arguments of exactly these types."""
    return BACKEND.address_of(function, arguments)


# For compiled code only: `call_at(address, first, rest)` is `entry(*first, *rest)`, where the entry
# returns nothing. The types must be those that were given to `address_of`.
call_at = intrinsic("call_at", call_by_address)
# The same, for a result of the type of `like`: `call_for(like, address, first, rest)`.
call_for: Callable[..., Any] = intrinsic("call_for", lambda _, *rest: call_by_address(*rest))
