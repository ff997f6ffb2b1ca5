"""The kinds of file that a replay's video can be, and how each is encoded."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from rackinsert_ros.runs.exports.ffmpeg import convert, encode
from rackinsert_ros.world.camera import Rgb


class Format(NamedTuple):
    """A kind of video file.

    Attributes:
        rate: pictures a second. A GIF's delays are whole hundredths of a second.
        width: in pixels, unless the user gives one.
        write: takes the pictures, their width and height, the rate and the path, as `encode` does.
    """

    rate: float
    width: int
    write: Callable[[Iterable[Rgb], tuple[int, int], float, Path], None]


def _write_mp4(pictures: Iterable[Rgb], size: tuple[int, int], rate: float, path: Path) -> None:
    options = "-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p -movflags +faststart"
    encode(pictures, size, rate, options, path)


def _write_gif(pictures: Iterable[Rgb], size: tuple[int, int], rate: float, path: Path) -> None:
    """Its palette follows from all the pictures, so those wait in a lossless file beside it."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        lossless = Path(folder, "pictures.mov")
        palette = Path(folder, "palette.nut")  # in a PNG's path, ffmpeg would expand a %d
        encode(pictures, size, rate, "-c:v qtrle", lossless)
        convert([lossless], "-vf palettegen=128 -c:v rawvideo", palette)
        convert([lossless, palette], "-lavfi paletteuse=dither=none", path)


FORMATS = {".mp4": Format(25, 1280, _write_mp4), ".gif": Format(12.5, 720, _write_gif)}
