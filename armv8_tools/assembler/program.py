"""An assembled program, and its listing."""

from collections.abc import Iterator
from pathlib import Path

from armv8_tools.assembler.errors import printable
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.sections import BSS, Section
from armv8_tools.isa.bits import WORD_BYTES

_MAX_LISTED_BYTES = 64  # Of a string or of padding.


class Statement:
    """What takes up `size` bytes, `offset` bytes into `section`.

    The first pass knows the `content` of strings and padding. The second works out the rest from
    the line's code: `head` is the mnemonic or directive, which starts at `column`, and the symbols
    are looked up at `position`. Data has values of `unit` bytes. An `ldr` with `=value` has the
    pool's entry as its `literal`.
    """

    unit = 0
    content: bytes | None = None
    literal: "Statement | None" = None

    def __init__(
        self,
        line: Line,
        head: str,
        column: int,
        section: Section,
        offset: int,
        size: int,
        position: int,
    ) -> None:
        self.line = line
        self.head = head
        self.column = column
        self.section = section
        self.offset = offset
        self.size = size
        self.position = position

    @property
    def address(self) -> int:
        assert self.section.start is not None
        return self.section.start + self.offset


class Program:
    """An `image` to load at `base`, made from the main file's `lines` and the `included` files."""

    def __init__(
        self,
        image: bytes,
        base: int,
        lines: list[str],
        statements: list[Statement],
        included: set[Path],
    ) -> None:
        self.image = image
        self.included = included
        self._base, self._lines, self._statements = base, lines, statements

    def listing(self) -> Iterator[str]:
        """Yield each line of the main file beside its number, and the words that it led to."""
        rows: dict[int, list[str]] = {}
        for statement in self._statements:
            rows.setdefault(statement.line.outermost().number, []).extend(self._rows(statement))
        for number, text in enumerate(self._lines):
            first, *rest = rows.get(number) or [""]
            yield f"{number + 1:5}  {first:18}  {printable(text)}".rstrip()
            yield from (f"{'':5}  {row}" for row in rest)

    def _rows(self, statement: Statement) -> Iterator[str]:
        start = statement.address
        if statement.section.kind == BSS:
            yield f"{start:08x}"
            return
        size = statement.size
        if statement.content is not None:
            size = min(size, _MAX_LISTED_BYTES)
        data = self.image[start - self._base : start - self._base + size]
        step = statement.unit or WORD_BYTES
        for offset in range(0, size, step):
            yield f"{start + offset:08x}  {data[offset : offset + step][::-1].hex()}"
        if size < statement.size:
            yield "..."
