"""Reads the operands of an instruction."""

import re
from collections.abc import Sequence

from armv8_tools.assembler.expressions import Expressions
from armv8_tools.assembler.symbols import OTHER_REGISTERS, REGISTERS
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

_PUNCTUATION = frozenset(("[", "]", "!", ""))  # The last is the end.
_WORDS = frozenset((*REGISTERS, *OTHER_REGISTERS, *SHIFT_NAMES, *EXTEND_NAMES))


class Parser(Expressions):
    """Turns a statement's tokens into `values`, whose kinds and brackets make up `shape`.

    `starts` has the token of each character of the shape, and then that of the end.

    A word such as `lr` can be both a register and a symbol. It is first read as the coursework's
    programs need, and `ambiguous` then says that `operands` may be tried the other way.
    """

    ambiguous = False

    def operands(
        self, keywords: Sequence[Slot], pool_address: int | None, other_way: bool = False
    ) -> None:
        """Read them all. `keywords` are the mnemonic's slots for words such as conditions."""
        shape = ""
        values: list[Operand] = []
        starts: list[int] = []
        self.index = 0
        for at, text in enumerate(self.tokens):
            if text == "," or at < self.index:  # Past what a longer operand has read.
                continue
            starts.append(at)
            register = REGISTERS.get(text)
            if register:
                shape += REGISTER
                values.append(Operand(register[0], register[1], at))
            elif text in _PUNCTUATION:
                shape += text
            else:
                self.index, self.values, self.starts = at, values, starts
                shape += self._other_operand(text.lower(), keywords, pool_address, other_way)
        self.shape, self.values, self.starts = shape, values, starts

    def _other_operand(
        self, text: str, keywords: Sequence[Slot], pool_address: int | None, other_way: bool
    ) -> str:
        """Read what is no bracket and no register by its plain name, and return its shape."""
        at = self.index
        if text == "#":
            if self.tokens[at + 1][:1] == ":":
                return self._part_of_address()
        elif text in _WORDS or text in self._symbols.aliases:
            shape = self._register_or_shift(text, other_way)
            if shape:
                return shape
        elif keywords and text[0].isalpha() and self._is_keyword(text, keywords):
            return self._one_token(KEYWORD, text, 0)
        elif text == "=" and pool_address is not None:
            self.refuse_if_strict("'=value'")
            self.rest()  # The literal pool reads the value.
            self.values.append(Operand(ADDRESS, pool_address, at))
            return NUMBER
        elif text[0] == ":":
            return self._part_of_address()
        value = self.value()
        if isinstance(value, int):
            self.values.append(Operand("", value, at))
        else:
            self.values.append(Operand(ADDRESS, self.number(value), at))
        return NUMBER

    def _register_or_shift(self, text: str, other_way: bool) -> str | None:
        """Read a word that can start either, and return its shape, or None if it is a symbol."""
        at, following = self.index, self.tokens[self.index + 1]
        is_alias = text in self._symbols.aliases
        if text in SHIFT_NAMES and not is_alias:
            if not following:
                return None  # With no amount after it, the word is a label.
        else:
            if self.token in self._symbols:
                self.ambiguous = not self._strict
                if other_way == is_alias:
                    return None
            register = self._symbols.register(text, self._position)
            if register:
                if text not in REGISTERS:
                    self.refuse_if_strict(f"'{self.token}'")
                return self._one_token(REGISTER, *register)
            if text not in EXTEND_NAMES:
                return None
            if following in ("", "]"):
                return self._one_token(SHIFT, text, NO_AMOUNT)
        self.index += 1
        self.values.append(Operand(text, self.number(self.value()), at))
        return SHIFT

    def _one_token(self, shape: str, name: str, value: int) -> str:
        self.values.append(Operand(name, value, self.index))
        self.index += 1
        return shape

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
