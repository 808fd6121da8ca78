"""Writing pictures to a video file."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, saving
from hairpin.util.files.read_write import PathLike, as_path


class _Format(NamedTuple):
    container: str
    codec: str
    options: dict[str, str]


_H264 = "libx264", {"crf": "20", "preset": "veryfast"}
_FORMATS = {
    ".mp4": _Format("mp4", *_H264),
    ".mov": _Format("mov", *_H264),
    ".mkv": _Format("matroska", *_H264),
    ".webm": _Format("webm", "libvpx-vp9", {"crf": "30", "b": "0", "cpu-used": "5"}),
}
_BT709, _LIMITED_RANGE = 1, 1  # their numbers in FFmpeg
_ONLY_OURS = {"format_whitelist": ",".join(form.container for form in _FORMATS.values())}


def _is_like_ours(path: Path) -> bool:
    """A film from a camera or an editor has sound, or was not written by FFmpeg."""
    try:
        with av.open(str(path), options=_ONLY_OURS) as file:
            tags = {name.lower(): value for name, value in file.metadata.items()}
            streams = [stream.type for stream in file.streams]
    except (av.FFmpegError, UnicodeDecodeError):
        return False
    return streams == ["video"] and tags.get("encoder", "").startswith("Lavf")


VIDEO = Kind("a video that hairpin made", _is_like_ours)


def check_video(path: PathLike, size: tuple[int, int]) -> None:
    """Refuse, before any drawing, what could not be written."""
    if as_path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a video's name must end in one of {', '.join(_FORMATS)}")
    if size[0] % 2 or size[1] % 2:
        raise InputError(f"a video's width and height must be even, not {size[0]}x{size[1]}")


def write_video(
    path: PathLike, pictures: Iterable[NDArray[np.uint8]], size: tuple[int, int], fps: int
) -> int:
    """Encode rows of RGB pixels, and return how many pictures there were. It is atomic."""
    check_video(path, size)
    chosen, count = _FORMATS[as_path(path).suffix.lower()], 0
    with saving(path, VIDEO) as temporary, av.open(str(temporary), "w", chosen.container) as file:
        stream = file.add_stream(chosen.codec, rate=Fraction(fps), options=chosen.options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = size
        codec.pix_fmt = "yuv420p"  # what every player can show
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709  # or players guess
        codec.color_range = _LIMITED_RANGE
        for picture in pictures:
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            file.mux(stream.encode(frame.reformat(format=codec.pix_fmt, dst_colorspace="ITU709")))
            count += 1
        file.mux(stream.encode())
    return count
