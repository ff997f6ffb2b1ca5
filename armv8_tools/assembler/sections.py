"""Sections: the runs of code, data and zeros that make up a program."""

from armv8_tools.isa.bits import WORD_BYTES
from armv8_tools.isa.encodings import HINT, NOP

# The kinds of section, in the order of their addresses. Notes and debugging data are dropped.
CODE, READ_ONLY, DATA, BSS, DROPPED = range(5)

_KINDS_BY_PREFIX = {
    **{".text": CODE, ".init": CODE, ".rodata": READ_ONLY, ".data": DATA, ".bss": BSS},
    **{".note": DROPPED, ".comment": DROPPED},
}


class Section:
    """A run of `size` bytes. Its address, `start`, is known once every statement has been read."""

    def __init__(self, name: str, flags: str = "", *, nobits: bool = False) -> None:
        self.name = name
        self.kind = _kind(name, flags, nobits)
        self.size = 0
        self.alignment = 1
        self.start: int | None = None

    def padding(self, count: int) -> bytes:
        """Return what fills `count` bytes up to an aligned place: in code, zeros and then nops."""
        if self.kind != CODE:
            return bytes(count)
        nop = HINT.encode({"imm": NOP}).to_bytes(WORD_BYTES, "little")
        return bytes(count % WORD_BYTES) + nop * (count // WORD_BYTES)


def _kind(name: str, flags: str, nobits: bool) -> int:
    for prefix, kind in _KINDS_BY_PREFIX.items():
        if name == prefix or name.startswith(prefix + "."):
            return kind
    if name.startswith(".debug"):
        return DROPPED
    if nobits:
        return BSS
    if "x" in flags:
        return CODE
    return DATA if "w" in flags else READ_ONLY
