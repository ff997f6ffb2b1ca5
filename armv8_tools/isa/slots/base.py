"""Operands as the parser hands them over, and what every slot can do with one."""

from collections.abc import Sequence

from armv8_tools.isa.pattern import Fields

# The shapes of operands. A statement's shape, such as "r[rn]!", selects the form of an instruction.
REGISTER, NUMBER, SHIFT, KEYWORD = "r", "n", "s", "k"

# The names of numbers that are more than a plain value: a label's address, and its low 12 bits.
ADDRESS, LOW_12 = "address", ":lo12:"
STACK_POINTER = 32  # The value of the operands sp and wsp, which tells them from xzr and wzr.
NO_AMOUNT = 1 << 64  # The value of an extend, such as uxtw, with no number after it.


class Operand:
    """A register (`name` is x or w), a number, a shift or extend (lsl, uxtw, ...), or a keyword.

    `token` is where it starts among the tokens of its statement.
    """

    __slots__ = ("name", "token", "value")

    def __init__(self, name: str, value: int, token: int) -> None:
        self.name = name
        self.value = value
        self.token = token


class Misfit(Exception):
    """An operand does not fit its slot; `allowed` says what would."""

    def __init__(self, operand: Operand, allowed: str) -> None:
        self.operand = operand
        self.allowed = allowed


class Slot:
    """One operand's place, which fills `fields`. `address` is always that of the instruction."""

    shape: str
    fields: tuple[str, ...]

    def encode(self, operand: Operand, fields: Fields, address: int) -> None:
        """Add the operand to `fields`, or raise Misfit.

        `fields` holds the operands before this one, and any width or size that the form fixes.
        """
        raise NotImplementedError

    def decode(self, fields: Fields, address: int) -> str | None:
        """Return text that encodes to the same fields, or None if there is none."""
        raise NotImplementedError

    def is_keyword(self, word: str) -> bool:
        """Return whether a lower-case word is one of this slot's keywords, and so no label."""
        return False


def either(names: Sequence[str]) -> str:
    """Join names as in "a, b or c"."""
    return f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else names[0]
