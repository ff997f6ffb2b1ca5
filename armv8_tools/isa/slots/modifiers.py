"""Slots for operands that start with a word: shifts, extends, conditions and other keywords."""

import re

from armv8_tools.isa import names
from armv8_tools.isa.names import EXTEND_NAMES, SHIFT_NAMES
from armv8_tools.isa.pattern import Fields, width_of
from armv8_tools.isa.slots.base import KEYWORD, NO_AMOUNT, SHIFT, Misfit, Operand, Slot, either

_MAX_EXTEND_SHIFT = 4


class _Shift(Slot):
    shape = SHIFT


class RegisterShift(_Shift):
    """A shift of the last register by less than its width."""

    fields = ("shift", "amount")

    def __init__(self, allowed: tuple[str, ...]) -> None:
        self._names = allowed

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        width = width_of(fields)
        if operand.name not in self._names or not 0 <= operand.value < width:
            raise Misfit(operand, f"{either(self._names)} by 0..{width - 1}")
        fields["shift"] = SHIFT_NAMES.index(operand.name)
        fields["amount"] = operand.value

    def decode(self, fields: Fields, address: int) -> str:
        return f"{SHIFT_NAMES[fields['shift']]} #{fields['amount']}"


class ImmediateShift(_Shift):
    """A left shift of an immediate by one of a few amounts, stored as its index among them."""

    fields = ("shift",)

    def __init__(self, *amounts: int) -> None:
        self._amounts = amounts

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        width = width_of(fields)
        if operand.name != "lsl" or operand.value not in self._amounts or operand.value >= width:
            amounts = [f"{amount}" for amount in self._amounts if amount < width]
            raise Misfit(operand, f"lsl by {either(amounts)}")
        fields["shift"] = self._amounts.index(operand.value)

    def decode(self, fields: Fields, address: int) -> str:
        return f"lsl #{self._amounts[fields['shift']]}"


class SmallShift(_Shift):
    """The shift of a register that is added to the stack pointer."""

    fields = ("amount",)

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        if operand.name != "lsl" or not 0 <= operand.value <= _MAX_EXTEND_SHIFT:
            raise Misfit(operand, f"lsl by 0..{_MAX_EXTEND_SHIFT}")
        fields["amount"] = operand.value

    def decode(self, fields: Fields, address: int) -> str:
        return f"lsl #{fields['amount']}"


class Extend(_Shift):
    """Takes the low part of the last register, and shifts it. `of_w` says that it is a w."""

    fields = ("extend", "amount")

    def __init__(self, *, of_w: bool) -> None:
        self._of_w = of_w

    def _names(self, fields: Fields) -> list[str]:
        too_wide = ("uxtx", "sxtx") if self._of_w and fields["wide"] else ()
        return [name for name in EXTEND_NAMES if name not in too_wide]

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        amount = 0 if operand.value == NO_AMOUNT else operand.value
        allowed = self._names(fields)
        if operand.name not in allowed or not 0 <= amount <= _MAX_EXTEND_SHIFT:
            raise Misfit(operand, f"{either(allowed)} by 0..{_MAX_EXTEND_SHIFT}")
        fields["extend"], fields["amount"] = EXTEND_NAMES.index(operand.name), amount

    def decode(self, fields: Fields, address: int) -> str | None:
        name = EXTEND_NAMES[fields["extend"]]
        if name not in self._names(fields):
            return None
        return f"{name} #{fields['amount']}" if fields["amount"] else name


class IndexExtend(_Shift):
    """Extends an index register, and perhaps multiplies it by the size of the access."""

    fields = ("extend", "scaled")

    def __init__(self, codes: dict[str, int]) -> None:
        self._codes = codes
        self._names = {code: name for name, code in codes.items()}

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        size = fields["size"]
        if operand.name not in self._codes or operand.value not in (NO_AMOUNT, 0, size):
            amounts = f"0 or {size}" if size else "0"
            raise Misfit(operand, f"{either(list(self._codes))} by {amounts}")
        fields["extend"], fields["scaled"] = self._codes[operand.name], operand.value == size

    def decode(self, fields: Fields, address: int) -> str | None:
        name = self._names.get(fields["extend"])
        return f"{name} #{fields['size']}" if name and fields["scaled"] else name


class Keyword(Slot):
    """One of the words in `codes`. Of two with the same code, the disassembler writes the first."""

    shape = KEYWORD

    def __init__(self, field: str, codes: dict[str, int]) -> None:
        self.fields = (field,)
        self._codes = codes
        self._names = {code: name for name, code in reversed(codes.items())}

    def is_keyword(self, word: str) -> bool:
        return word in self._codes

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        if operand.name not in self._codes:
            raise Misfit(operand, either(list(self._codes)))
        fields[self.fields[0]] = self._codes[operand.name]

    def decode(self, fields: Fields, address: int) -> str | None:
        return self._names.get(fields[self.fields[0]])


class SystemRegister(Slot):
    """A system register, by its name or by its five numbers."""

    shape = KEYWORD
    fields = ("sysreg",)

    def is_keyword(self, word: str) -> bool:
        return word in names.SYSTEM_REGISTERS

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        numbers = re.fullmatch(r"s([23])_([0-7])_c(1[0-5]|\d)_c(1[0-5]|\d)_([0-7])", operand.name)
        if numbers:
            fields["sysreg"] = names.system_register_code(*map(int, numbers.groups()))
        elif operand.name in names.SYSTEM_REGISTERS:
            fields["sysreg"] = names.SYSTEM_REGISTERS[operand.name]
        else:
            allowed = "a supported system register, or any by its numbers as in s3_1_c15_c2_1"
            raise Misfit(operand, allowed)

    def decode(self, fields: Fields, address: int) -> str:
        return names.system_register_name(fields["sysreg"])
