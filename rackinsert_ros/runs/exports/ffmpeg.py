"""Hands pictures to ffmpeg, for the videos of replays and of datasets."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import numpy as np

from rackinsert_ros.errors import InputError, RackInsertError, import_extra, one_line
from rackinsert_ros.images import Image

_LOG_BYTES = 300  # of ffmpeg's log, in a message
_PIPE_BYTES = 2**20  # the most that Linux gives a user by default


class EncoderError(RackInsertError):
    """ffmpeg failed, as on a full disk. The message is the start of its log."""


def find_ffmpeg() -> str:
    """The program's path. Raises `InputError` if it is missing."""
    try:
        return import_extra("imageio_ffmpeg", "video").get_ffmpeg_exe()
    except RuntimeError as error:
        raise InputError("ffmpeg is missing; run: sudo apt install ffmpeg") from error


def encode(
    pictures: Iterable[Image],
    size: tuple[int, int],
    rate: float | Fraction,
    options: str,
    path: Path,
) -> None:
    """Write a video. imageio's own writer would not report a failure at the end.

    Args:
        pictures: RGB bytes. ffmpeg encodes each while the next is being made.
        size: their width and height, in pixels.
        rate: of the pictures, in Hz.
        options: ffmpeg's, for the output.
        path: the file to write.

    Raises:
        InputError: ffmpeg is missing.
        EncoderError: it failed.
    """
    width, height = size
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate} -i -"
    _run([*source.split(), *options.split(), f"file:{path}"], pictures)


def convert(sources: Iterable[Path], options: str, path: Path) -> None:
    """Make a video or a picture out of others.

    Args:
        sources: the files to read.
        options: ffmpeg's, for the output.
        path: the file to write.

    Raises:
        InputError: ffmpeg is missing.
        EncoderError: it failed.
    """
    arguments = []
    for source in sources:
        arguments += ["-i", f"file:{source}"]
    _run([*arguments, *options.split(), f"file:{path}"], ())


def _run(arguments: list[str], pictures: Iterable[Image]) -> None:
    """Run ffmpeg to its end, with the pictures on its standard input."""
    command = [find_ffmpeg(), "-v", "error", *arguments]
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        assert ffmpeg.stdin is not None
        _widen(ffmpeg.stdin.fileno())
        with contextlib.suppress(BrokenPipeError), ffmpeg:  # its log has the cause
            for picture in pictures:
                ffmpeg.stdin.write(np.ascontiguousarray(picture).data)
        if code := ffmpeg.wait():
            log.seek(0)
            cause = one_line(log.read(_LOG_BYTES).decode(errors="replace"))
            raise EncoderError(cause or f"exit code {code}")


def _widen(pipe: int) -> None:
    """Through the usual 64 kB, the two processes would take turns many times for each picture."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):  # as when the user's pipes have all that they may
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
