"""Slots for registers."""

from armv8_tools.isa.bits import ZERO_REGISTER
from armv8_tools.isa.pattern import Fields
from armv8_tools.isa.slots.base import REGISTER, STACK_POINTER, Misfit, Operand, Slot

# What may be written for register 31. The disassembler writes the first.
ZR, SP, SP_OR_ZR = (ZERO_REGISTER,), (STACK_POINTER,), (STACK_POINTER, ZERO_REGISTER)


def register_name(prefix: str, number: int) -> str:
    if number == STACK_POINTER:
        return "sp" if prefix == "x" else "wsp"
    return f"{prefix}{'zr' if number == ZERO_REGISTER else number}"


class Register(Slot):
    """A register that goes in `field`, and also in `copy` if that is given.

    `prefix` lists the widths that it may have, W or X. R means either, with the first such register
    of an instruction setting the field `wide` for the rest.
    """

    shape = REGISTER

    def __init__(
        self,
        field: str,
        *,
        prefix: str = "R",
        register_31: tuple[int, ...] = ZR,
        only_31: bool = False,
        copy: str | None = None,
    ) -> None:
        self._field, self._copy = field, copy
        self._prefixes = "" if prefix == "R" else prefix.lower()
        self._register_31, self._only_31 = register_31, only_31
        self.fields = (field, *([copy] if copy else []), *([] if self._prefixes else ["wide"]))

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        number = operand.value
        if number >= ZERO_REGISTER:
            if number not in self._register_31:
                other = "the stack pointer" if number == STACK_POINTER else "the zero register"
                raise Misfit(operand, f"a register other than {other}")
            number = ZERO_REGISTER
        elif self._only_31:
            raise Misfit(operand, "")
        if not self._prefixes:
            wide = operand.name == "x"
            if fields.setdefault("wide", wide) != wide:
                raise Misfit(operand, f"{'a w' if wide else 'an x'} register")
        elif operand.name not in self._prefixes:
            raise Misfit(operand, "an x register" if operand.name == "w" else "a w register")
        fields[self._field] = number
        if self._copy:
            fields[self._copy] = number

    def decode(self, fields: Fields, address: int) -> str | None:
        number = fields[self._field]
        if self._copy and fields[self._copy] != number:
            return None
        if number == ZERO_REGISTER:
            number = self._register_31[0]
        elif self._only_31:
            return None
        return register_name(self._prefixes[:1] or "wx"[fields["wide"]], number)


class TransferRegister(Register):
    """The register of a load or store whose size is the register's own: 4 or 8 bytes."""

    def __init__(self) -> None:
        super().__init__("rt", prefix="WX")
        self.fields = ("rt", "size")

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        super().encode(operand, fields, address)
        fields["size"] = 3 if operand.name == "x" else 2

    def decode(self, fields: Fields, address: int) -> str | None:
        if fields["size"] < 2:
            return None
        return register_name("x" if fields["size"] == 3 else "w", fields["rt"])
