"""Standard output and input as the other end of the Pi's serial ports."""

import os
import select
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from armv8_tools.pi.uart import SerialLine

# A program reads the status before every byte that it sends, and asking the system takes long.
_STEPS_BETWEEN_LOOKS = 200


class Console(SerialLine):
    """Passes bytes unchanged in both directions."""

    def __init__(self) -> None:
        self._received: deque[int] = deque()
        self._next_look = 0
        self._ended = sys.stdin is None

    def send(self, byte: int) -> None:
        sys.stdout.buffer.write(bytes([byte]))
        sys.stdout.buffer.flush()

    def has_input(self, steps: int) -> bool:
        if not self._received and steps >= self._next_look:
            self._next_look = steps + _STEPS_BETWEEN_LOOKS
            self.wait(0)
        return bool(self._received)

    def receive(self) -> int:
        return self._received.popleft()

    @property
    def is_silent(self) -> bool:
        """Whether there is no input now, though some may come."""
        return not self._received and not self._ended

    @property
    def is_used_up(self) -> bool:
        """Whether the input has ended, and all of it has been received."""
        return not self._received and self._ended

    def wait(self, seconds: float) -> None:
        """Take in what input there is, after waiting at most this long for some."""
        if self._ended:
            return
        try:
            if select.select([sys.stdin], [], [], seconds)[0]:
                data = os.read(sys.stdin.fileno(), 4096)
                self._received.extend(data)
                self._ended = not data
        except OSError:  # It is closed, or no file.
            self._ended = True


@contextmanager
def keys_as_typed() -> Iterator[None]:
    """Make a terminal act as a serial one: no echo, no line editing, and Enter sends CR."""
    if not _is_our_terminal():
        yield
        return
    import termios

    saved = termios.tcgetattr(sys.stdin)
    changed = termios.tcgetattr(sys.stdin)
    changed[0] &= ~termios.ICRNL
    changed[3] &= ~(termios.ECHO | termios.ICANON)
    changed[6][termios.VMIN], changed[6][termios.VTIME] = 1, 0
    termios.tcsetattr(sys.stdin, termios.TCSADRAIN, changed)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, saved)


def _is_our_terminal() -> bool:
    """Return whether the input is a terminal, and this is no background job of it."""
    try:
        return sys.stdin is not None and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False
