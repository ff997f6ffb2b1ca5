"""Forms: the ways to write an instruction, each tying one syntax to one bit pattern."""

import re
from collections.abc import Sequence
from functools import cache

from armv8_tools.isa.pattern import Fields, Pattern
from armv8_tools.isa.slots import SLOTS
from armv8_tools.isa.slots.base import Operand, Slot

_SLOT_NAME = r"[^][,! ][^][,!]*"
_CONTEXT_FIELDS = ("wide", "size")  # The fixed fields on which a slot's encoding may depend.


class Form:
    """A mnemonic with one arrangement of operands.

    Fields that no operand fills take their value from `fixed`, or are 0. `coursework` says whether
    `--strict` accepts the form.
    """

    def __init__(
        self, mnemonic: str, syntax: str, pattern: Pattern, fixed: Fields, *, coursework: bool
    ) -> None:
        self.mnemonic = mnemonic
        self.syntax = syntax
        self.pattern = pattern
        self.coursework = coursework
        self.shape, self.slots, self._template = _read_syntax(syntax)
        self._context = {name: fixed[name] for name in _CONTEXT_FIELDS if name in fixed}
        self._fixed_bits = pattern.encode(fixed)
        free = (name for slot in self.slots for name in slot.fields if name not in fixed)
        self._fixed_mask = ~pattern.mask(free)

    def encode(self, operands: Sequence[Operand], address: int) -> int:
        """Return the word for operands of this form's shape, or raise Misfit."""
        fields = self._context.copy()
        for index, slot in enumerate(self.slots):
            slot.encode(operands[index], fields, address)
        return self._fixed_bits | self.pattern.encode(fields)

    def spell(self, word: int, fields: Fields, address: int) -> str | None:
        """Write a word of this form's pattern as text, or return None if the form cannot."""
        if word & self._fixed_mask != self._fixed_bits:
            return None
        operands = [slot.decode(fields, address) for slot in self.slots]
        if None in operands:
            return None
        return f"{self.mnemonic} {self._template.format(*operands)}".rstrip()


@cache
def _read_syntax(syntax: str) -> tuple[str, tuple[Slot, ...], str]:
    """Turn "Rt, [Xbase]" into its shape "r[r]", its slots, and the template "{}, [{}]"."""
    found = tuple(SLOTS[name] for name in re.findall(_SLOT_NAME, syntax))
    template = re.sub(_SLOT_NAME, "{}", syntax)
    shape = template.format(*(slot.shape for slot in found)).replace(", ", "")
    return shape, found, template
