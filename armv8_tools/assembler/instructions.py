"""Chooses the form of an instruction that its operands fit, or says why none does."""

import re
from contextlib import suppress
from functools import cache

from armv8_tools.assembler.errors import SourceError, UnknownName, outside_subset
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.parser import Parser
from armv8_tools.assembler.source import NAME, explain_stray
from armv8_tools.isa.bits import ZERO_REGISTER
from armv8_tools.isa.form import Form
from armv8_tools.isa.names import EXTEND_NAMES, SHIFT_NAMES
from armv8_tools.isa.slots.base import KEYWORD, NO_AMOUNT, REGISTER, Misfit, Operand, Slot
from armv8_tools.isa.slots.registers import register_name
from armv8_tools.isa.table import MNEMONICS, forms_of_mnemonic


class Mnemonic:
    """The forms that a mnemonic in the table has, or with `strict` those of the coursework."""

    def __init__(self, name: str, strict: bool) -> None:
        self._name = name
        self._all_forms = forms_of_mnemonic(name)
        self._forms = [form for form in self._all_forms if form.coursework or not strict]
        self._by_shape: dict[str, list[Form]] = {}
        self._keywords: list[Slot] = []
        for form in self._forms:
            self._by_shape.setdefault(form.shape, []).append(form)
            self._keywords += [slot for slot in form.slots if slot.shape == KEYWORD]

    def encode(self, parser: Parser, column: int, address: int, pool_address: int | None) -> int:
        """Return the word for the parser's operands. `column` is that of the mnemonic."""
        if not self._forms:
            raise outside_subset(column, f"'{self._name}'")
        try:
            parser.operands(self._keywords, pool_address)
            return self._first_fit(parser, column, address)
        except SourceError:
            if parser.ambiguous:
                with suppress(SourceError):
                    parser.operands(self._keywords, pool_address, other_way=True)
                    return self._first_fit(parser, column, address)
            raise

    def _first_fit(self, parser: Parser, column: int, address: int) -> int:
        misfits = []
        for form in self._by_shape.get(parser.shape, ()):
            try:
                return form.encode(parser.values, address)
            except Misfit as misfit:
                misfits.append((misfit.operand, misfit.allowed))
        if misfits:
            error = _out_of_range(misfits, parser)
            if (
                self._name == "mov"
                and parser.shape == "rn"
                and parser.values[0].value < ZERO_REGISTER
            ):
                raise SourceError(error.column, f"{error}; ldr with =value loads any number")
            raise error
        if any(form.shape == parser.shape for form in self._all_forms):
            raise outside_subset(column, f"this form of '{self._name}'")
        raise self._wrong_shape(parser)

    def _wrong_shape(self, parser: Parser) -> SourceError:
        """Point at the first operand that no form continues with, and list the forms."""
        matched = 0
        while matched < len(parser.shape) and any(
            shape.startswith(parser.shape[: matched + 1]) for shape in self._by_shape
        ):
            matched += 1
        syntaxes = [
            f"'{forms[0].syntax.replace('|ZR', '')}'" if shape else "no operands"
            for shape, forms in self._by_shape.items()
        ]
        return parser.error(parser.starts[matched], f"{self._name} takes {' or '.join(syntaxes)}")


@cache
def look_up(name: str, strict: bool) -> Mnemonic:
    """Return the Mnemonic for a lower-case name that is in the table."""
    return Mnemonic(name, strict)


def _out_of_range(misfits: list[tuple[Operand, str]], parser: Parser) -> SourceError:
    """Blame the furthest operand that any form reached, and list all that it could have been."""
    misfits = [(operand, allowed) for operand, allowed in misfits if allowed]
    index = max(parser.values.index(operand) for operand, _ in misfits)
    blamed = parser.values[index]
    wanted = dict.fromkeys(allowed for operand, allowed in misfits if operand is blamed)
    shape = re.sub(r"[][!]", "", parser.shape)[index]
    return parser.error(
        blamed.token, f"expected {', or '.join(wanted)}, not {_show(blamed, shape)}"
    )


def _show(operand: Operand, shape: str) -> str:
    name, value = operand.name, operand.value
    if shape == REGISTER:
        return register_name(name, value)
    if shape == KEYWORD or value == NO_AMOUNT:
        return f"'{name}'"
    return f"{name} #{value}" if name in SHIFT_NAMES + EXTEND_NAMES else show_number(value)


def show_number(value: int) -> str:
    return f"{value}" if abs(value) < 10 else f"{value} ({value:#x})"


def unknown_instruction(name: str, column: int, parser: Parser, line: Line) -> SourceError:
    """Return the error for a statement whose head is not in the table."""
    from armv8_tools.isa.unsupported import explain_mnemonic  # Needed only after a mistake.

    if not re.fullmatch(NAME, name):
        return SourceError(column, explain_stray(name, line.code))
    explanation = explain_mnemonic(name, parser.tokens)
    if explanation:
        return SourceError(column, explanation)
    if line.text[:column].rstrip().endswith(";"):
        return SourceError(column, f"unknown instruction '{name}'; comments start with //")
    return UnknownName(column, "instruction", name, MNEMONICS)
