"""Slots for numbers: immediates, bit positions and the addresses that an instruction refers to."""

from armv8_tools.isa.bitmask import decode_bitmask, encode_bitmask
from armv8_tools.isa.bits import PAGE_BYTES, WORD_BYTES, ones, signed
from armv8_tools.isa.pattern import Fields, target_of, width_of
from armv8_tools.isa.slots.base import ADDRESS, LOW_12, NUMBER, Misfit, Operand, Slot


class _Number(Slot):
    shape = NUMBER


class Immediate(_Number):
    """A number that is stored as `number / scale`, which must lie in `low..high`."""

    def __init__(self, low: int, high: int, scale: int = 1, field: str = "imm") -> None:
        self._low, self._high, self._scale = low, high, scale
        self.fields = (field,)

    def scale(self, fields: Fields) -> int:
        return self._scale

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        if operand.name == LOW_12 and self._low < 0:
            raise Misfit(operand, "an offset without :lo12:")
        scale = self.scale(fields)
        stored, remainder = divmod(operand.value, scale)
        if remainder or not self._low <= stored <= self._high:
            low, high = sorted((self._low * scale, self._high * scale))
            multiple = f"a multiple of {abs(scale)} in " if abs(scale) > 1 else ""
            raise Misfit(operand, f"{multiple}{low}..{high}")
        fields[self.fields[0]] = stored

    def decode(self, fields: Fields, address: int) -> str | None:
        if self._scale < 0:
            return None  # The opposite instruction spells it without the minus.
        value = fields[self.fields[0]] * self.scale(fields)
        return f"#{value}" if value < 64 else f"#{value:#x}"


class ScaledOffset(Immediate):
    """A byte offset that is stored in units of the size of the access."""

    def scale(self, fields: Fields) -> int:
        return 1 << fields["size"]


class PairOffset(Immediate):
    """A byte offset that is stored in units of the size of one of the two accesses."""

    def scale(self, fields: Fields) -> int:
        return width_of(fields) // 8


class Bitmask(_Number):
    """The immediate of a logical instruction or, with `inverted`, its complement."""

    fields = ("bitmask",)

    def __init__(self, *, inverted: bool) -> None:
        self._inverted = inverted

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        width = width_of(fields)
        code = encode_bitmask(_unsigned(operand, width, self._inverted), width)
        if code is None:
            raise Misfit(operand, "a repeating run of ones such as 0x0ff00ff0")
        fields["bitmask"] = code

    def decode(self, fields: Fields, address: int) -> str | None:
        width = width_of(fields)
        value = decode_bitmask(fields["bitmask"], width)
        if self._inverted or value is None or encode_bitmask(value, width) != fields["bitmask"]:
            return None
        return f"#{value:#x}"


class WideValue(_Number):
    """The whole value that a movz, or with `inverted` a movn, leaves in its register."""

    fields = ("imm", "shift")

    def __init__(self, *, inverted: bool) -> None:
        self._inverted = inverted

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        value = _unsigned(operand, width_of(fields), self._inverted)
        shift = max(value.bit_length() - 1, 0) // 16
        if value & ones(16 * shift):
            raise Misfit(operand, "16 bits shifted by a multiple of 16, or the inverse of that")
        fields["imm"], fields["shift"] = value >> 16 * shift, shift

    def decode(self, fields: Fields, address: int) -> None:
        return None  # Zero can be shifted in several ways, which only movz and movn tell apart.


def _unsigned(operand: Operand, width: int, inverted: bool) -> int:
    """Return the low `width` bits of a value whose other bits are all 0 or all 1."""
    if operand.value >> width not in (0, -1):
        raise Misfit(operand, f"a value of {width} bits")
    return (~operand.value if inverted else operand.value) & ones(width)


def _in_range(operand: Operand, low: int, high: int) -> int:
    if not low <= operand.value <= high:
        raise Misfit(operand, f"{low}..{high}")
    return operand.value


class BitNumber(_Number):
    """The number of one of the register's bits."""

    def __init__(self, field: str) -> None:
        self.fields = (field,)

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        fields[self.fields[0]] = _in_range(operand, 0, width_of(fields) - 1)

    def decode(self, fields: Fields, address: int) -> str:
        return f"#{fields[self.fields[0]]}"


class TestedBit(_Number):
    """The bit of a tbz. Its top bit shares a field with the register's width."""

    fields = ("wide", "bit")

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        fields["wide"], fields["bit"] = divmod(_in_range(operand, 0, width_of(fields) - 1), 32)

    def decode(self, fields: Fields, address: int) -> str:
        return f"#{32 * fields['wide'] + fields['bit']}"


# A bit-field move rotates right by `immr`, and `imms` is the highest source bit that it keeps.


class LeftShift(_Number):
    """The amount of an lsl."""

    fields = ("immr", "imms")

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        width = width_of(fields)
        amount = _in_range(operand, 0, width - 1)
        fields["immr"], fields["imms"] = -amount % width, width - 1 - amount

    def decode(self, fields: Fields, address: int) -> str | None:
        if fields["imms"] + 1 != fields["immr"]:
            return None
        return f"#{width_of(fields) - fields['immr']}"


class ExtractedWidth(_Number):
    """How many bits a ubfx takes."""

    fields = ("imms",)

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        lowest = fields["immr"]
        fields["imms"] = lowest + _in_range(operand, 1, width_of(fields) - lowest) - 1

    def decode(self, fields: Fields, address: int) -> str | None:
        count = fields["imms"] - fields["immr"] + 1
        return f"#{count}" if count > 0 else None


class InsertedPosition(_Number):
    """The lowest bit that a bfi writes."""

    fields = ("immr",)

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        width = width_of(fields)
        fields["immr"] = -_in_range(operand, 0, width - 1) % width

    def decode(self, fields: Fields, address: int) -> str:
        return f"#{-fields['immr'] % width_of(fields)}"


class InsertedWidth(_Number):
    """How many bits a bfi writes."""

    fields = ("imms",)

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        fields["imms"] = _in_range(operand, 1, fields["immr"] or width_of(fields)) - 1

    def decode(self, fields: Fields, address: int) -> str | None:
        return f"#{fields['imms'] + 1}" if fields["imms"] < fields["immr"] else None


class Target(_Number):
    """An absolute address, stored as a signed count of words from the instruction."""

    fields = ("distance",)

    def __init__(self, bits: int) -> None:
        self._reach = WORD_BYTES << bits - 1

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        target = operand.value & ones(64)
        if target % WORD_BYTES or not -self._reach <= target - address < self._reach:
            low = max(address - self._reach, 0)
            high = min(address + self._reach, 1 << 64) - WORD_BYTES
            raise Misfit(operand, f"an address that is a multiple of 4 in {low:#x}..{high:#x}")
        fields["distance"] = (target - address) // WORD_BYTES

    def decode(self, fields: Fields, address: int) -> str | None:
        target = address + fields["distance"] * WORD_BYTES
        return f"{target:#x}" if 0 <= target < 1 << 64 else None


def _distance(operand: Operand, address: int, reach: int, step: int) -> int:
    """Return how many steps away a label is. A plain number is the distance, as in GNU as."""
    distance = signed(operand.value - address, 64) if operand.name == ADDRESS else operand.value
    if distance % step or not -reach <= distance < reach:
        multiple = f" and a multiple of {step}" if step > 1 else ""
        raise Misfit(operand, f"an address within {reach // 1024} KiB{multiple}")
    return distance // step


class RelativeTarget(Target):
    """The target of an instruction that the coursework's way of writing addresses does not bind."""

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        fields["distance"] = _distance(operand, address, self._reach, WORD_BYTES)

    def decode(self, fields: Fields, address: int) -> str:
        return f".{fields['distance'] * WORD_BYTES:+#x}"


class ByteTarget(_Number):
    """The target of an adr."""

    fields = ("high", "low")

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        fields["high"], fields["low"] = divmod(_distance(operand, address, 1 << 20, 1), 4)

    def decode(self, fields: Fields, address: int) -> str:
        return f".{fields['high'] << 2 | fields['low']:+#x}"


class PageTarget(_Number):
    """The target of an adrp: any address in the 4 KiB page that is meant."""

    fields = ("high", "low")

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        pages = signed(operand.value // PAGE_BYTES - address // PAGE_BYTES, 52)
        if not -(1 << 20) <= pages < 1 << 20:
            raise Misfit(operand, "an address within 4 GiB")
        fields["high"], fields["low"] = divmod(pages, 4)

    def decode(self, fields: Fields, address: int) -> str:
        return f"{target_of(fields, address):#x}"
