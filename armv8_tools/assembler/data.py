"""The directives that lay down bytes: numbers, strings, space and alignment."""

from itertools import pairwise

from armv8_tools.assembler.builder import Builder
from armv8_tools.assembler.instructions import show_number
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.parser import Parser
from armv8_tools.assembler.symbols import Address
from armv8_tools.isa.bits import MEMORY_BYTES, ones

DATA_BYTES = {
    ".byte": 1,
    **dict.fromkeys((".hword", ".short", ".2byte"), 2),
    **dict.fromkeys((".int", ".word", ".long", ".4byte", ".inst"), 4),
    **dict.fromkeys((".quad", ".xword", ".dword", ".8byte"), 8),
}
_NEEDS_NUMBERS = "expected numbers or labels, with commas between"


def count_values(parser: Parser) -> int:
    """Count a data directive's values by its commas, since labels have no values yet."""
    return sum(token != "," and after in (",", "") for token, after in pairwise(parser.tokens))


def encode_values(parser: Parser, size: int, strict: bool) -> bytes:
    """Return the little-endian bytes of a list of values, each `size` bytes long."""
    data = bytearray()
    while parser.token:
        if not parser.accept(","):
            data += encode_value(parser, size, strict)
            parser.offset += size
            if parser.token not in (",", ""):
                raise parser.error(parser.index, _NEEDS_NUMBERS)
    if not data:
        raise parser.error(parser.index, _NEEDS_NUMBERS)
    return bytes(data)


def encode_value(parser: Parser, size: int, strict: bool = False) -> bytes:
    at = parser.index
    return _fit(parser, at, parser.number(parser.value()), size, strict)


def _fit(parser: Parser, at: int, value: int, size: int, strict: bool = False) -> bytes:
    """Return a value's bytes. As GNU as does without a warning, allow the likes of ~0x80."""
    high = ones(8 * size)
    low = -(1 << 8 * size - 1) if strict else -high
    if not low <= value <= high:
        raise parser.error(at, f"expected {low}..{high}, not {show_number(value)}")
    return (value & high).to_bytes(size, "little")


def bounded(builder: Builder, line: Line, parser: Parser, high: int, what: str) -> int:
    """Read a number in `0..high`, which may use a constant that is defined further down."""
    at = parser.index
    value = builder.number_now(line, parser, may_guess=True)
    if not 0 <= value <= high:
        raise parser.error(at, f"expected {what} in 0..{high}, not {show_number(value)}")
    return value


def _optional(parser: Parser) -> bool:
    """Step over the comma before an optional argument, and return whether that is given."""
    return parser.accept(",") and parser.token not in (",", "")


def _fill(builder: Builder, line: Line, parser: Parser, size: int = 1) -> bytes | None:
    if not _optional(parser):
        return None
    at = parser.index
    return _fit(parser, at, builder.number_now(line, parser, may_guess=True), size)


def strings(builder: Builder, line: Line, parser: Parser, name: str) -> None:
    """.ascii, .asciz and .string"""
    data = b""
    while True:
        data += parser.string()
        if not parser.at_string():  # Strings with no comma between are joined.
            data += b"" if name == ".ascii" else b"\0"
            if not _optional(parser):
                break
    builder.add_bytes(line, data)


def space(builder: Builder, line: Line, parser: Parser, name: str) -> None:
    """.space, .skip and .zero: a size, and perhaps a byte to fill with."""
    size = bounded(builder, line, parser, ones(32), "a size")
    builder.add_bytes(line, _fill(builder, line, parser) or b"\0", size)


def fill(builder: Builder, line: Line, parser: Parser, name: str) -> None:
    """.fill: a count, and perhaps a size and a value, of which GNU as takes at most 4 bytes."""
    count = bounded(builder, line, parser, ones(32), "a count")
    size = bounded(builder, line, parser, 8, "a size") if _optional(parser) else 1
    value = _fill(builder, line, parser, min(size, 4) or 4) or b""
    builder.add_bytes(line, value.ljust(size, b"\0")[:size], count)


def align(builder: Builder, line: Line, parser: Parser, name: str) -> None:
    """.balign takes bytes, .align and .p2align a power of two; then a fill and a limit."""
    at = parser.index
    if not parser.token:
        return
    if name == ".balign":
        alignment = bounded(builder, line, parser, MEMORY_BYTES, "a power of two") or 1
        if alignment.bit_count() != 1:
            raise parser.error(at, f"expected a power of two, not {alignment}")
    else:
        highest = MEMORY_BYTES.bit_length() - 1
        alignment = 1 << bounded(builder, line, parser, highest, "the exponent of a power of two")
    byte = _fill(builder, line, parser)
    limit = bounded(builder, line, parser, MEMORY_BYTES, "a limit") if _optional(parser) else 0
    builder.align(line, alignment, byte, limit)


def org(builder: Builder, line: Line, parser: Parser, name: str) -> None:
    """.org: pad to an offset from the start of the section."""
    at = parser.index
    target = builder.value_now(line, parser, may_guess=True)
    if isinstance(target, Address) and target.symbol.section is builder.section:
        target = (target.symbol.value or 0) + target.addend
    offset, size = parser.number(target), builder.section.size
    if offset < size:
        raise parser.error(at, f"cannot go back from offset {size:#x} to {offset:#x}")
    builder.add_bytes(line, _fill(builder, line, parser) or b"\0", offset - size)
