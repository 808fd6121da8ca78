"""A replay's file: messages by topic, in MCAP (https://mcap.dev).

Messages are gathered in chunks, each with a checksum. The reader goes through them
from the front and needs no index, so it reads a file that was never finished.
"""

import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, cast

import zstandard
from mcap.exceptions import McapError
from mcap.records import Chunk, ChunkIndex, Footer, Message, Metadata
from mcap.stream_reader import CRCValidationError, StreamReader, breakup_chunk
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer

from hairpin.record.replay.append_only_file import LABEL, AppendOnlyFile
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, as_path

FORMAT = 2
# These are MCAP's channels 1, 2, 3... so a new one goes at the end.
TOPICS = (
    *("setup", "frames", "events", "props", "cars", "rewind", "results", "backstage"),
    *("triggers", "state", "model_file", "models"),
)
_LARGEST_CHUNK = 2**40  # bytes: a chunk ends only when it is told to
_DAMAGE = (
    McapError, CRCValidationError, zstandard.ZstdError, struct.error,
    ValueError, OverflowError, MemoryError,
)  # fmt: skip


class MessageWriter:
    def __init__(self, file: AppendOnlyFile) -> None:
        # The frames come compressed, and the rest is small.
        self._mcap = Writer(cast(IO[bytes], file), _LARGEST_CHUNK, CompressionType.NONE)
        self._json = json.JSONEncoder(separators=(",", ":"), default=_plain)
        self._mcap.start()
        self._mcap.add_metadata(LABEL, {"format": str(FORMAT)})
        self._ids = {
            topic: self._mcap.register_channel(topic, _encoding(topic), schema_id=0)
            for topic in TOPICS
        }

    def add(self, topic: str, seconds: float, content: object) -> None:
        """`seconds` is only for other tools that read MCAP, and must not be negative."""
        data = content if isinstance(content, bytes) else self._json.encode(content).encode()
        stamp = round(seconds * 1e9)
        self._mcap.add_message(self._ids[topic], stamp, data, stamp)

    def end_chunk(self) -> None:
        self._mcap.flush()  # type: ignore[no-untyped-call]

    def finish(self) -> None:
        self._mcap.finish()  # type: ignore[no-untyped-call]


class MessageReader:
    """After `messages` has run out, `format`, `finished` and `damaged` say what was found."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        self.format, self.finished = 0, False
        self.damaged = 0  # chunks

    def messages(self) -> Iterator[tuple[str, bytes]]:
        """Those of every undamaged chunk, with their topics. Unknown topics are left out."""
        missing = 0  # chunks that the index lists, less those found
        for record in self._records():
            if isinstance(record, Metadata) and record.name == LABEL:
                self.format = self._check_format(record.metadata.get("format", ""))
            elif isinstance(record, Chunk | Message | Footer) and not self.format:
                raise InputError(f"{self._path}: this is an MCAP file, but not a hairpin replay")
            elif isinstance(record, Chunk):
                missing -= 1
                yield from self._open(record)
            elif isinstance(record, ChunkIndex):
                missing += 1
            elif isinstance(record, Footer):
                # A chunk whose first byte is damaged is skipped, as a record of an unknown kind.
                self.finished, self.damaged = True, self.damaged + max(missing, 0)

    def _open(self, chunk: Chunk) -> list[tuple[str, bytes]]:
        try:
            records = breakup_chunk(chunk, validate_crc=True)
        except _DAMAGE:
            self.damaged += 1
            return []
        return [
            (TOPICS[record.channel_id - 1], record.data)
            for record in records
            if isinstance(record, Message) and 1 <= record.channel_id <= len(TOPICS)
        ]

    def _records(self) -> Iterator[object]:
        """As far as they can be read."""
        try:
            with as_path(self._path).open("rb") as file:
                self._check_start(file.peek(len(MCAP0_MAGIC))[: len(MCAP0_MAGIC)])
                with suppress(*_DAMAGE):
                    yield from StreamReader(file, emit_chunks=True).records
        except FileNotFoundError:
            raise InputError(f"{self._path}: no such file") from None
        except OSError as error:
            raise InputError(f"{self._path}: can't be read: {error.strerror}") from None

    def _check_start(self, start: bytes) -> None:
        if not start or not MCAP0_MAGIC.startswith(start):
            found = "it is empty" if not start else f"it begins with {brief(start)}"
            raise InputError(f"{self._path}: this is not a hairpin replay: {found}")

    def _check_format(self, found: str) -> int:
        if not (found.isascii() and found.isdecimal() and len(found) < 10 and int(found) > 0):
            raise InputError(f"{self._path}: its format must be a whole number, not {brief(found)}")
        if int(found) > FORMAT:
            raise InputError(
                f"{self._path}: this replay has format {found}, and this hairpin reads up to "
                f"{FORMAT}: upgrade hairpin to open it"
            )
        return int(found)


def _encoding(topic: str) -> str:
    return {"frames": "x-hairpin-frames", "model_file": "x-hairpin-model"}.get(topic, "json")


def _plain(value: Any) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)
