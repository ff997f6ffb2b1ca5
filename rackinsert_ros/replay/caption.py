"""The strip below a video's two views: the readings, and the force over the whole clip."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rackinsert_ros.replay.clip import Clip

_COLUMNS = {"time": 1.5, "stage": 11, "depth": 31, "force": 45}  # in hundredths of the width
_PLOT = (57, 98.5)  # likewise
_JOB_COLUMNS = {"time": 1.5, "goal": 12, "stage": 38, "force": 52}
_JOB_PLOT = (63, 98.5)
_FIRST_PIP, _PIP_PITCH = 16.5, 1.7  # of the row that has a dot for each goal
_GROUND, _TEXT, _MUTED, _CURVE = "#14181c", "#f2f4f6", "#9aa6b1", "#f5a13c"
_DONE = "#4cc38a"


def caption_height(width: int) -> int:
    """In pixels, like the video's `width`."""
    return 2 * round(3.2 * (width / 100))


class Caption:
    def __init__(self, clip: Clip, width: int) -> None:
        self._clip, self._unit = clip, width / 100
        self._columns = _COLUMNS
        self._plot = _PLOT
        if clip.goals:
            self._columns = _JOB_COLUMNS
            self._plot = _JOB_PLOT
        self.height = caption_height(width)
        self._small, self._large = (ImageFont.load_default(s * self._unit) for s in (1.6, 2.3))
        self._blank = Image.new("RGB", (width, self.height), _GROUND)
        draw = ImageDraw.Draw(self._blank)
        for name, x in self._columns.items():
            draw.text(self._at(x, 2.3), name, _MUTED, self._small, anchor="ls")
        share = (clip.time - clip.time[0]) / (np.ptp(clip.time) or 1)
        self._across = self._unit * np.interp(share, (0, 1), self._plot)
        force = np.zeros_like(share) if clip.force is None else clip.force
        self._down = self._unit * (5.4 - 2.7 * force / max(force.max(), 5))
        draw.line(list(zip(self._across, self._down, strict=True)), _CURVE, round(width / 800) or 1)

    def image(self, row: int) -> Image.Image:
        clip, image = self._clip, self._blank.copy()
        draw = ImageDraw.Draw(image)
        for name, text in clip.readings(row).items():
            left = self._columns[name]
            right = min(x for x in (*self._columns.values(), self._plot[0]) if x > left)
            room = self._unit * (right - left - 1)
            font = self._large
            share = room / draw.textlength(text, font)
            if share < 1:
                font = ImageFont.load_default(2.3 * self._unit * share)
            draw.text(self._at(left, 5.2), text, _TEXT, font, anchor="ls")
        ended = row == clip.last and clip.verdict
        heading, colour = (clip.verdict, _TEXT) if ended else (clip.title, _MUTED)
        draw.text(self._at(self._plot[0], 2.3), heading, colour, self._small, anchor="ls")
        x, y, radius = self._across[row], self._down[row], 0.35 * self._unit
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), _TEXT)
        self._draw_goals(draw, row)
        return image

    def _draw_goals(self, draw: ImageDraw.ImageDraw, row: int) -> None:
        """A dot for each: filled if it holds, and ringed in white if it is at hand."""
        if self._clip.holds is None:
            return
        at_hand = self._clip.goal_at_hand(row)
        for index, holds in enumerate(self._clip.holds[row]):
            x, y = self._at(_FIRST_PIP + index * _PIP_PITCH, 1.75)
            radius = round(0.5 * self._unit)
            bounds = (x - radius, y - radius, x + radius, y + radius)
            if holds:
                draw.ellipse(bounds, _DONE)
            elif index == at_hand:
                draw.ellipse(bounds, None, _TEXT, width=round(radius / 2))
            else:
                draw.ellipse(bounds, None, _MUTED)

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return round(x * self._unit), round(y * self._unit)
