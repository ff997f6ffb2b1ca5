"""Operations that are too long for one expression, which translated code calls instead."""

from armv8_tools.isa.bits import ones


def divide(left: int, right: int) -> int:
    """Divide, rounding towards zero. As on the processor, dividing by zero gives zero."""
    if right == 0:
        return 0
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


def reverse_bits(value: int, width: int) -> int:
    return int(f"{value:0{width}b}"[::-1], 2)


def reverse_bytes(value: int, width: int, group_bytes: int) -> int:
    """Reverse the order of the bytes within each group of them."""
    data = value.to_bytes(width // 8, "little")
    groups = (data[at : at + group_bytes][::-1] for at in range(0, len(data), group_bytes))
    return int.from_bytes(b"".join(groups), "little")


def count_leading_signs(value: int, width: int) -> int:
    """Count the bits below the top one that equal it."""
    if value >> width - 1:
        value ^= ones(width)
    return width - 1 - value.bit_length()
