"""What the peripherals have in common."""


class Peripheral:
    """32-bit registers at `offsets`, which hold what was written unless a subclass says otherwise.

    `steps` is the instruction count at the access.
    """

    def __init__(self, offsets: range, at_reset: dict[int, int] | None = None) -> None:
        self.offsets = offsets
        self.items_taken = 0  # Reads that took something from a queue.
        self.values = dict.fromkeys(offsets, 0) | (at_reset or {})

    def read(self, offset: int, steps: int) -> int:
        return self.values[offset]

    def write(self, offset: int, value: int, steps: int) -> None:
        self.values[offset] = value
