"""`Invite`: where a server is, how to know it, and how to be let in, as one word of text."""

import re
from dataclasses import dataclass, field

from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, matching
from hairpin.util.files.read_write import PathLike, as_path, read_text

FORMAT = 1
_SCHEME = "hairpin://"
_SHAPE = f"{_SCHEME}HOST:PORT/{FORMAT}/FINGERPRINT/SECRET"
_PATTERN = re.compile(
    rf"{_SCHEME}(?:\[(?P<ipv6>[\w:.%-]{{2,80}})\]|(?P<host>[\w.-]{{1,253}})):(?P<port>\d{{1,5}})"
    r"/(?P<format>\d{1,5})/"
    r"(?:(?P<fingerprint>[0-9a-f]{64})/(?P<secret>[0-9a-f]{32})\b)?",
    re.ASCII,
)
_LARGEST_FILE = 100_000  # bytes
INVITE_FILE = Kind("an invite", matching(_SCHEME.encode() + rb"\S+\s*\Z"))


@dataclass(frozen=True)
class Invite:
    host: str
    port: int
    fingerprint: bytes  # the SHA-256 of the server's certificate
    secret: bytes = field(repr=False)

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return f"{_SCHEME}{self.address}/{FORMAT}/{self.fingerprint.hex()}/{self.secret.hex()}"


def read_invite(given: PathLike) -> Invite:
    """Find the invite in some text, or in a file. No message quotes it, since it holds a secret."""
    if isinstance(given, str) and _SCHEME in given:
        return _find(given, "the invite")
    path = as_path(given)
    if re.search("[0-9a-f]{64}", str(path)) and ":" in str(path)[2:]:
        raise InputError(f"the invite has lost its start: it must be {_SHAPE}")
    try:
        text = read_text(path, max_bytes=_LARGEST_FILE)
    except InputError as error:
        raise InputError(f"{error}. Give the invite, {_SHAPE}, or a file that holds it") from None
    return _find(text, f"the invite in {path}")


def _find(text: str, what: str) -> Invite:
    found = _PATTERN.search(text)
    if found and int(found["format"]) != FORMAT:
        raise InputError(
            f"{what} is of format {found['format']}, not {FORMAT}: "
            "use the same release of hairpin as the server"
        )
    if not found or not found["secret"]:
        raise InputError(f"{what} is cut short, mistyped or missing: it must be {_SHAPE}")
    if not 1 <= (port := int(found["port"])) <= 65535:
        raise InputError(f"{what} has the port {port}: it must be from 1 to 65535")
    keys = bytes.fromhex(found["fingerprint"]), bytes.fromhex(found["secret"])
    return Invite(found["ipv6"] or found["host"], port, *keys)
