"""Word sizes and bit arithmetic."""

from collections.abc import Iterator

WORD_BYTES = 4
MEMORY_BYTES = 2 << 20
ZERO_REGISTER = 31
PAGE_BYTES = 4096


def ones(count: int) -> int:
    """Return a mask of the lowest `count` bits."""
    return (1 << count) - 1


def rotate_right(value: int, amount: int, width: int) -> int:
    """Rotate an unsigned `width`-bit value."""
    return (value >> amount | value << width - amount) & ones(width)


def set_bits(value: int) -> Iterator[int]:
    """Yield the positions of the bits that are 1, lowest first."""
    while value:
        yield (value & -value).bit_length() - 1
        value &= value - 1


def signed(value: int, width: int) -> int:
    """Return the lowest `width` bits of a value, read as two's complement."""
    sign = 1 << width - 1
    return (value + sign & ones(width)) - sign
