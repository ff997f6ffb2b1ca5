"""Does what the linker script of a bare-metal program does: lays the sections out in one image."""

import re

from armv8_tools.assembler.builder import Builder
from armv8_tools.assembler.errors import SourceError
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.sections import BSS, Section
from armv8_tools.assembler.symbols import Symbols
from armv8_tools.isa.bits import MEMORY_BYTES

_BOOT_SECTIONS = (".text.boot", ".init")

# The names that start-up code expects from a linker script.
_BSS_STARTS = ("__bss_start", "__bss_start__", "bss_begin")
_BSS_ENDS = ("__bss_end", "__bss_end__", "bss_end", "_end", "__end")
_BSS_WORDS = "__bss_size"  # In units of 8 bytes.
_BSS_ALIGNMENT = 16


def link(builder: Builder, base: int, texts: list[str]) -> int:
    """Give each section its address, and return the length of the image.

    If the source files, `texts`, mention a bound of .bss and do not define it, define it.
    """
    symbols = builder.symbols
    names = [] if builder.strict else [*_BSS_STARTS, *_BSS_ENDS, _BSS_WORDS]
    wanted = [name for name in names if name not in symbols and _is_mentioned(name, texts)]
    sections = _in_order(list(builder.sections.values()), symbols)
    if wanted:
        builder.sections[".bss"].alignment = max(builder.sections[".bss"].alignment, _BSS_ALIGNMENT)
    end = _place(sections, base)
    _define_bounds(symbols, wanted, sections, end)

    stored = [section for section in sections if section.size and section.kind < BSS]
    if not stored:
        return 0
    first, last = stored[0], stored[-1]
    length = (last.start or 0) + last.size - base
    if first.start != base:
        line = next(found.line for found in builder.statements if found.section is first)
        message = f"{first.name} needs a --base that is a multiple of {first.alignment}"
        raise builder.diagnostics.fatal(line, SourceError(0, message))
    if length > MEMORY_BYTES:
        raise builder.too_long(builder.statements[-1].line)
    return length


def _is_mentioned(name: str, texts: list[str]) -> bool:
    return any(name in text and re.search(rf"(?<![\w.$]){name}(?![\w.$])", text) for text in texts)


def _in_order(sections: list[Section], symbols: Symbols) -> list[Section]:
    """Put first a boot section, or else the one that `_start` starts; then the rest by kind."""
    firsts = [section for section in sections if section.name in _BOOT_SECTIONS and section.size]
    start = symbols.find("_start", 0)
    if start and start.section in sections and start.section.kind < BSS and start.value == 0:
        firsts.append(start.section)
    return sorted(sections, key=lambda section: (section not in firsts[:1], section.kind))


def _place(sections: list[Section], base: int) -> int:
    """Place each section after the last, and return the end.

    As with a linker, each kind after the first starts at the largest alignment of its sections.
    """
    largest: dict[int, int] = {}
    for section in sections:
        largest[section.kind] = max(largest.get(section.kind, 1), section.alignment)
    address, kind = base, None
    for section in sections:
        starts_kind = section.size and kind not in (None, section.kind)
        alignment = largest[section.kind] if starts_kind else section.alignment
        section.start = address + -address % alignment
        if section.size:
            address, kind = section.start + section.size, section.kind
    return address


def _define_bounds(symbols: Symbols, names: list[str], sections: list[Section], end: int) -> None:
    end += -end % _BSS_ALIGNMENT
    filled = [section.start or 0 for section in sections if section.kind == BSS and section.size]
    start = min(filled, default=end)
    anchor = sections[0]
    for name in names:
        symbol = symbols.define(name, 0, Line(None, 0, "", "", None), is_label=True)
        if name == _BSS_WORDS:
            symbol.value = (end - start) // 8
        else:
            address = start if name in _BSS_STARTS else end
            symbol.section, symbol.value = anchor, address - (anchor.start or 0)
