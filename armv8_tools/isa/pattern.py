"""Bit patterns: how the fields of an instruction are laid out in its word."""

from collections.abc import Callable, Iterable

from armv8_tools.isa.bits import PAGE_BYTES, WORD_BYTES, ones

Fields = dict[str, int]


class Pattern:
    """The layout of a 32-bit word, written from bit 31 down.

    In `layout`, `0101` stands for fixed bits, `name` for a one-bit field, `name:5` for a five-bit
    field and `name:s19` for a signed one. `reserved` picks out values that are no instruction.
    """

    def __init__(self, layout: str, reserved: Callable[[Fields], object] | None = None) -> None:
        self._reserved = reserved
        self._fields: dict[str, tuple[int, int, int]] = {}  # Position, mask, and sign bit or 0.
        self._fixed_mask = self._fixed_bits = 0
        position = 32
        for part in layout.split():
            if part.isdigit():
                position -= len(part)
                self._fixed_mask |= ones(len(part)) << position
                self._fixed_bits |= int(part, 2) << position
            else:
                name, _, size = part.partition(":")
                width = int(size.removeprefix("s") or 1)
                position -= width
                sign_bit = 1 << width - 1 if size.startswith("s") else 0
                self._fields[name] = position, ones(width), sign_bit
        if position != 0:
            raise ValueError(f"{layout!r} has {32 - position} bits")

    def encode(self, fields: Fields) -> int:
        """Pack values that are known to fit; a field that is left out is 0."""
        word, layout = self._fixed_bits, self._fields
        for name, value in fields.items():
            position, mask, _ = layout[name]
            word |= (value & mask) << position
        return word

    def decode(self, word: int) -> Fields | None:
        """Unpack a word, or return None if it is not an instruction of this pattern."""
        if word & self._fixed_mask != self._fixed_bits:
            return None
        fields = {
            name: (word >> position & mask ^ sign_bit) - sign_bit
            for name, (position, mask, sign_bit) in self._fields.items()
        }
        return None if self._reserved and self._reserved(fields) else fields

    def allows_top_byte(self, byte: int) -> bool:
        """Return whether a word of this pattern can start with these eight bits."""
        return byte & self._fixed_mask >> 24 == self._fixed_bits >> 24

    def mask(self, names: Iterable[str]) -> int:
        """Return the bits of the word that the named fields occupy."""
        return self.encode(dict.fromkeys(names, -1)) ^ self._fixed_bits


def width_of(fields: Fields) -> int:
    """Return the width in bits of an instruction's registers."""
    return 64 if fields["wide"] else 32


def target_of(fields: Fields, address: int) -> int | None:
    """Return the address that a PC-relative instruction refers to, before any wrap-around."""
    if "distance" in fields:
        return address + fields["distance"] * WORD_BYTES
    if "page" in fields:
        distance = fields["high"] << 2 | fields["low"]
        if fields["page"]:
            return (address // PAGE_BYTES + distance) * PAGE_BYTES
        return address + distance
    return None
