"""Reads the operands of an instruction."""

import re
from collections.abc import Sequence

from armv8_tools.assembler.expressions import Expressions
from armv8_tools.assembler.symbols import OTHER_REGISTERS, REGISTERS, Register
from armv8_tools.isa.bits import PAGE_BYTES, ones
from armv8_tools.isa.names import EXTEND_NAMES, SHIFT_NAMES
from armv8_tools.isa.slots.base import (
    ADDRESS,
    KEYWORD,
    LOW_12,
    NO_AMOUNT,
    NUMBER,
    REGISTER,
    SHIFT,
    Operand,
    Slot,
)

_PUNCTUATION = ("[", "]", "!")
_NEW_WORDS = frozenset((*OTHER_REGISTERS, *EXTEND_NAMES))


class Parser(Expressions):
    """Turns a statement's tokens into `values`, whose kinds and brackets make up `shape`.

    A word such as `lr` can be both a register and a symbol. It is first read as the coursework's
    programs need, and `ambiguous` then says that `operands` may be tried the other way.
    """

    ambiguous = False

    def operands(
        self, keywords: Sequence[Slot], pool_address: int | None, other_way: bool = False
    ) -> None:
        """Read them all. `keywords` are the mnemonic's slots for words such as conditions."""
        tokens, aliases = self.tokens, self._symbols.aliases
        shape = ""
        self.values: list[Operand] = []
        self.starts: list[int] = []  # The token of each character of the shape, and of the end.
        values, starts = self.values, self.starts
        at = 0
        while tokens[at]:
            text = tokens[at]
            if text == ",":
                at += 1
                continue
            starts.append(at)
            text = text.lower()
            register = REGISTERS.get(text)
            if not register and (text in _NEW_WORDS or text in aliases):
                register = self._other_register(at, other_way)
            if register:
                shape += REGISTER
                values.append(Operand(register[0], register[1], at))
                at += 1
            elif text in _PUNCTUATION:
                shape += text
                at += 1
            else:
                self.index = at
                shape += self._other_operand(text, keywords, pool_address, other_way)
                at = self.index
        starts.append(at)
        self.shape = shape

    def _other_register(self, at: int, other_way: bool) -> Register | None:
        name = self.tokens[at].lower()
        if self.tokens[at] in self._symbols:
            self.ambiguous = not self._strict
            if other_way == (name in self._symbols.aliases):
                return None
        register = self._symbols.register(name, self._position)
        if register:
            self.index = at
            self.refuse_if_strict(f"'{self.tokens[at]}'")
        return register

    def _other_operand(
        self, text: str, keywords: Sequence[Slot], pool_address: int | None, other_way: bool
    ) -> str:
        """Read what is no register or bracket, and return its shape."""
        at, following = self.index, self.tokens[self.index + 1]
        is_extend = text in EXTEND_NAMES and (other_way or self.token not in self._symbols)
        if is_extend and following in ("", "]"):
            self.index += 1
            self.values.append(Operand(text, NO_AMOUNT, at))
            return SHIFT
        if is_extend or (text in SHIFT_NAMES and following):  # A last word `lsl` is a label.
            self.index += 1
            self.values.append(Operand(text, self.number(self.value()), at))
            return SHIFT
        if keywords and text[0].isalpha() and self._is_keyword(text, keywords):
            self.index += 1
            self.values.append(Operand(text, 0, at))
            return KEYWORD
        if text == "=" and pool_address is not None:
            self.refuse_if_strict("'=value'")
            self.index = len(self.tokens) - 1  # The literal pool reads the value.
            self.values.append(Operand(ADDRESS, pool_address, at))
            return NUMBER
        if text[0] == ":" or (text == "#" and following[:1] == ":"):
            return self._part_of_address()
        value = self.value()
        if isinstance(value, int):
            self.values.append(Operand("", value, at))
        else:
            self.values.append(Operand(ADDRESS, self.number(value), at))
        return NUMBER

    def _is_keyword(self, text: str, keywords: Sequence[Slot]) -> bool:
        if any(slot.is_keyword(text) for slot in keywords):
            return True
        # Any other word that is no symbol is taken for a wrong keyword, which its slot explains.
        return self.token not in self._symbols

    def _part_of_address(self) -> str:
        """Read an operand such as `:lo12:label`, and return its shape."""
        at = self.index
        self.accept("#")
        self.refuse_if_strict(f"'{self.token}'")
        modifier = self.token.lower()
        group = re.fullmatch(r":abs_g([0-3])(_nc)?:", modifier)
        if not group and modifier not in (LOW_12, ":pg_hi21:"):
            hint = "; compile with -fno-pic" if modifier.startswith(":got") else ""
            wanted = ":lo12:, :pg_hi21: or :abs_g0: to :abs_g3:"
            raise self.error(self.index, f"expected {wanted}, not {self.token!a}{hint}")
        self.index += 1
        value = self.number(self.value())
        if not group:
            low = modifier == LOW_12
            self.values.append(Operand(modifier, value % PAGE_BYTES if low else value, at))
            return NUMBER
        shift = 16 * int(group[1])
        part = (value & ones(64)) >> shift
        self.values.append(Operand("", part & ones(16) if group[2] else part, at))
        self.values.append(Operand("lsl", shift, at))
        self.starts.append(at)
        return NUMBER + SHIFT
