"""Renders a clip to MP4 or GIF, with no display: the overview, the close-up and a caption.

The overview is the scene's default view, which `<statistic>` and `<visual><global>` set in a user's
scene. The close-up shows the target port, or in a job follows the fingers.
"""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np

from rackinsert_ros.errors import InputError, RackInsertError, import_extra
from rackinsert_ros.pose import Array
from rackinsert_ros.replay import views
from rackinsert_ros.replay.camera_strip import camera_strip
from rackinsert_ros.replay.caption import Caption, caption_height
from rackinsert_ros.replay.clip import Clip
from rackinsert_ros.replay.motion import Motion
from rackinsert_ros.replay.video_formats import FORMATS, Format
from rackinsert_ros.runs.exports.ffmpeg import EncoderError, find_ffmpeg
from rackinsert_ros.runs.exports.renderers import renderers
from rackinsert_ros.runs.output_files import OutputKind, check_output, writing_output
from rackinsert_ros.world.camera import Camera, Rgb, Window

MAX_SECONDS = 3600
HOLD = 1.0  # s that the last picture stays
_UNSEEN_SHIFT = 0.5  # pixels; the overview is rendered again once something has moved further
_FULL_DETAIL_HEIGHT = 1080  # pixels; a lower overview has fewer facets, and smaller shadow maps


def format_of(path: Path) -> Format:
    """Raises for a video that could not be written, before any work is done."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot tell the format of {path.name!r}; end it in .mp4 or .gif")
    find_ffmpeg()
    check_output(path, _VIDEO_FILE)
    return FORMATS[path.suffix.lower()]


def _heights(width: int) -> tuple[int, int]:
    """Of the two views, and of the cameras' strip below them, in pixels. H.264 wants even ones."""
    side = width // 2
    return 2 * round(0.4 * side), 2 * (side // 3)  # three square images fill the strip


def _is_our_video(path: Path) -> bool:
    """Ours are silent, and have their format's rate and a shape that no camera gives."""
    pictures = import_extra("imageio_ffmpeg", "video").read_frames(str(path))
    try:
        with contextlib.closing(pictures):
            about = next(pictures)
    except (OSError, RuntimeError):
        return False
    if "audio_codec" in about or about["fps"] != FORMATS[path.suffix.lower()].rate:
        return False
    width, height = about["size"]
    views_height, strip_height = _heights(width)
    plain_height = views_height + caption_height(width)
    return height in (plain_height, plain_height + strip_height)


_VIDEO_FILE = OutputKind("video", _is_our_video)


def rows_shown(clip: Clip, speed: float, rate: float) -> list[int]:
    """The row of each picture."""
    seconds = (clip.time[-1] - clip.time[0]) / speed
    if seconds > MAX_SECONDS:
        raise InputError(
            f"the video would last {seconds:.0f} s, and the limit is {MAX_SECONDS}; raise --speed"
        )
    times = clip.time[0] + np.arange(math.ceil(seconds * rate - 1e-9)) * speed / rate
    return [*map(clip.row_at, times), *[clip.last] * round(HOLD * rate)]


def write_video(
    clip: Clip,
    path: Path,
    speed: float,
    width: int | None = None,
    progress: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> None:
    """An earlier video at `path` is replaced only by a whole one, and any other file is refused."""
    kind = format_of(path)
    rows = rows_shown(clip, speed, kind.rate)
    with (
        contextlib.closing(_Painter(clip, width or kind.width)) as painter,
        renderers(painter.draw, painter.changes(rows)) as drawings,
        writing_output(path, _VIDEO_FILE) as draft,
    ):
        pictures = (painter.paste(next(drawings)) for _ in progress(rows))
        try:
            kind.write(pictures, painter.size, kind.rate, draft)
        except EncoderError as error:
            raise RackInsertError(f"ffmpeg could not write {path}: {error}") from error


class _Change(NamedTuple):
    """What is to be drawn again, to show a row."""

    row: int
    overview: bool = False
    close_up: Window | None = None
    strip: bool = False
    caption: bool = False


class _Patch(NamedTuple):
    """Pixels, and their place in the picture."""

    pixels: Rgb
    left: int
    top: int


class _Painter:
    """Keeps one picture, and repaints the parts of it that change from row to row.

    What `draw` gives depends only on its `_Change`, so any process may draw any of them.

    Attributes:
        size: its width and height, in pixels. An odd width is rounded down.
    """

    def __init__(self, clip: Clip, width: int) -> None:
        side = width // 2
        width = 2 * side
        height, strip_height = _heights(width)
        if not clip.images:
            strip_height = 0
        self._clip = clip
        self._data = mujoco.MjData(clip.model)
        self._view_size = side, height
        self._strip_size = width, strip_height
        self._caption = Caption(clip, width)
        self._far_view = views.overview(clip)
        self._near_view = views.close_up(clip)
        self._followed = views.followed_points(clip)
        # An outline's error in pixels goes with the height, over the square of the facets' count.
        detail = math.sqrt(height / _FULL_DETAIL_HEIGHT)
        self._far = Camera(clip.model, self._far_view, side, height, detail=detail)
        # Seen from near, shadows are too coarse, and hide the plug's edge.
        self._near = Camera(clip.model, self._near_view, side, height, shadows=False)
        self._motion = Motion(clip.model, self._near_view, side, height)

        self.size = width, height + strip_height + self._caption.height
        self._picture = np.zeros((self.size[1], width, 3), np.uint8)

        # What the picture shows after the latest of the `changes`.
        self._landmarks: Array | None = None
        self._image_time: float | None = None

    def changes(self, rows: Iterable[int]) -> Iterator[_Change]:
        """For each of the rows in turn, what differs from the picture before."""
        previous = None
        for row in rows:
            if row == previous:
                yield _Change(row)
                continue
            self._clip.pose(self._data, row)
            yield _Change(
                row,
                overview=self._overview_moves(),
                close_up=self._close_up_window(),
                strip=self._cameras_shoot(row),
                caption=True,
            )
            previous = row

    def draw(self, change: _Change) -> list[_Patch]:
        """Each of its parts, for `paste`."""
        patches = []
        if change.overview:
            patches.append(self._draw_overview(change.row))
        if change.close_up:
            patches.append(self._draw_close_up(change.row, change.close_up))
        if change.strip:
            patches.append(self._draw_strip(change.row))
        if change.caption:
            patches.append(self._draw_caption(change.row))
        return patches

    def paste(self, patches: list[_Patch]) -> Rgb:
        """The picture with those parts replaced. The next call overwrites it."""
        for pixels, left, top in patches:
            rows, columns, _ = pixels.shape
            self._picture[top : top + rows, left : left + columns] = pixels
        side, height = self._view_size
        self._picture[:height, side - 1 : side + 1] = 0  # a black line parts the views
        return self._picture

    def close(self) -> None:
        self._far.close()
        self._near.close()

    def _overview_moves(self) -> bool:
        """Its shadows take most of a picture's time, and from so far an insertion hardly moves."""
        model = self._clip.model
        landmarks = views.landmarks(model, self._data)
        if self._landmarks is not None:
            shift = views.largest_shift(model, self._far_view, self._landmarks, landmarks)
            if shift * self._view_size[1] < _UNSEEN_SHIFT:
                return False
        self._landmarks = landmarks
        return True

    def _close_up_window(self) -> Window | None:
        if self._followed is not None:
            return Window(0, 0, *self._view_size)
        return self._motion.window(self._data)

    def _cameras_shoot(self, row: int) -> bool:
        if not self._clip.images:
            return False
        previous, self._image_time = self._image_time, self._clip.images.at(row).time
        return self._image_time != previous

    def _draw_overview(self, row: int) -> _Patch:
        return _Patch(self._far.rgb(self._data, self._clip.qpos[row]), 0, 0)

    def _draw_close_up(self, row: int, window: Window) -> _Patch:
        if self._followed is not None:
            self._near_view.lookat = self._followed[row]
        pixels = self._near.rgb(self._data, self._clip.qpos[row], window)
        return _Patch(pixels, self._view_size[0] + window.left, window.top)

    def _draw_strip(self, row: int) -> _Patch:
        assert self._clip.images is not None
        pixels = camera_strip(self._clip.images.at(row).images, *self._strip_size)
        return _Patch(pixels, 0, self._view_size[1])

    def _draw_caption(self, row: int) -> _Patch:
        pixels = np.asarray(self._caption.image(row))
        return _Patch(pixels, 0, self.size[1] - self._caption.height)
