"""Numbers, character constants and strings, as GNU as reads them."""

import re
from functools import lru_cache

from armv8_tools.isa.bits import signed

_ESCAPES = {"b": 8, "t": 9, "n": 10, "f": 12, "r": 13}
_COURSEWORK_NUMBER = r"0x[0-9a-f]+|0b[01]+|[1-9][0-9]*|0+[0-7]?"


@lru_cache(maxsize=1 << 14)
def read_number(text: str, strict: bool) -> int:
    """Return a literal's value as a signed 64-bit number, or raise ValueError."""
    if len(text) < 16 and text.isdigit() and text[0] != "0":
        return int(text)
    match = re.fullmatch(rf"({_COURSEWORK_NUMBER}|(0[0-7]+))(u?l{{0,2}})", text.lower())
    if not match or (strict and match[3]):
        if text.isdigit():
            raise ValueError(f"'{text}' starts with 0, so it is octal; drop the leading 0")
        raise ValueError(f"'{text}' is not a number; write it like 42, 0x2a or 0b101010")
    if match[2] and strict:
        raise ValueError(f"'{text}' could be octal or decimal; drop the leading 0")
    value = int(match[1], 8 if match[1].isdigit() and text[0] == "0" else 0)
    if value >> 64:
        raise ValueError("this value does not fit in 64 bits")
    return value if strict else signed(value, 64)


def read_character(text: str) -> int:
    """Return the value of a constant such as 'a' or '\\n', or raise ValueError.

    GNU as has no octal escapes here, so '\\0' is the digit 0.
    """
    escaped = text[1] == "\\" and len(text) > 2
    character = text[2] if escaped else text[1]
    if not character.isascii():
        raise ValueError("a character constant must be ASCII; put other text in .ascii")
    return _ESCAPES.get(character, ord(character)) if escaped else ord(character)


def read_string(text: str) -> bytes:
    """Return the bytes of a string in double quotes."""
    data = text[1:-1].encode(errors="surrogateescape")
    return re.sub(rb"\\([0-9]{1,3}|[xX][0-9a-fA-F]*|.)", _unescape, data)


def _unescape(match: re.Match[bytes]) -> bytes:
    escape = match[1].decode("latin-1")
    if escape[0] in "0123456789":
        value = 0
        for digit in escape:  # GNU as takes 8 and 9 for octal digits too.
            value = 8 * value + int(digit)
    elif escape[0] in "xX":
        value = int("0" + escape[1:], 16)
    else:
        value = (_ESCAPES | {"v": 11}).get(escape, ord(escape))
    return bytes([value & 0xFF])
