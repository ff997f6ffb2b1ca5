"""The strip below a video's two views: the readings, and the force over the whole clip."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rackinsert_ros.replay.clip import Clip

_COLUMNS = {"time": 1.5, "stage": 11, "depth": 31, "force": 45}  # in hundredths of the width
_PLOT = (57, 98.5)  # likewise
_GROUND, _TEXT, _MUTED, _CURVE = "#14181c", "#f2f4f6", "#9aa6b1", "#f5a13c"


def caption_height(width: int) -> int:
    """In pixels, like the video's `width`."""
    return 2 * round(3.2 * (width / 100))


class Caption:
    def __init__(self, clip: Clip, width: int) -> None:
        self._clip, self._unit = clip, width / 100
        self.height = caption_height(width)
        self._small, self._large = (ImageFont.load_default(s * self._unit) for s in (1.6, 2.3))
        self._blank = Image.new("RGB", (width, self.height), _GROUND)
        draw = ImageDraw.Draw(self._blank)
        for name, x in _COLUMNS.items():
            draw.text(self._at(x, 2.3), name, _MUTED, self._small, anchor="ls")
        share = (clip.time - clip.time[0]) / (np.ptp(clip.time) or 1)
        self._across = self._unit * (_PLOT[0] + share * (_PLOT[1] - _PLOT[0]))
        force = np.zeros_like(share) if clip.force is None else clip.force
        self._down = self._unit * (5.4 - 2.7 * force / max(force.max(), 5))
        draw.line(list(zip(self._across, self._down, strict=True)), _CURVE, round(width / 800) or 1)

    def image(self, row: int) -> Image.Image:
        clip, image = self._clip, self._blank.copy()
        draw = ImageDraw.Draw(image)
        for name, text in clip.readings(row).items():
            room = self._unit * (_COLUMNS["depth"] - _COLUMNS["stage"] - 1)
            size = self._unit * 2.3 * min(1, room / draw.textlength(text, self._large))
            draw.text(self._at(_COLUMNS[name], 5.2), text, _TEXT, font_size=size, anchor="ls")
        ended = row == clip.last and clip.verdict
        heading, colour = (clip.verdict, _TEXT) if ended else (clip.title, _MUTED)
        draw.text(self._at(_PLOT[0], 2.3), heading, colour, self._small, anchor="ls")
        x, y, radius = self._across[row], self._down[row], 0.35 * self._unit
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), _TEXT)
        return image

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return round(x * self._unit), round(y * self._unit)
