"""What the first pass builds up: sections of statements, symbols and literal pools."""

from collections.abc import Hashable

from armv8_tools.assembler.errors import AssemblyFailed, Diagnostics, SourceError
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.parser import Parser
from armv8_tools.assembler.program import Statement
from armv8_tools.assembler.sections import BSS, CODE, DROPPED, Section
from armv8_tools.assembler.symbols import (
    Address,
    NotYetKnown,
    Symbol,
    Symbols,
    Value,
    assign,
    resolve,
)
from armv8_tools.isa.bits import MEMORY_BYTES, WORD_BYTES

MAX_BSS_BYTES = 1 << 30
LITERAL = "="  # The head of a statement that is an entry of a literal pool.


class Builder:
    """The program so far.

    `guesses` are constants that an earlier attempt found further down. They let a size use one
    before its definition, and `guessed` holds those that were needed.
    """

    def __init__(self, diagnostics: Diagnostics, strict: bool, guesses: dict[str, int]) -> None:
        self.diagnostics = diagnostics
        self.strict = strict
        self.symbols = Symbols()
        self.statements: list[Statement] = []
        self.sections = {name: Section(name) for name in (".text", ".data", ".bss")}
        self.section = self.previous_section = self.sections[".text"]
        self.section_stack: list[tuple[Section, Section]] = []
        self.guessed: dict[str, tuple[Line, NotYetKnown]] = {}
        self._guesses = guesses
        self._pools: dict[Section, dict[tuple[int, Hashable], Statement]] = {}
        self._image_bytes = 0

    def parser(self, line: Line, start: int) -> Parser:
        """Return a parser for a line from the column `start` on, at the end of the section."""
        section, symbols = self.section, self.symbols
        return Parser(
            line.code, start, section, section.size, symbols, symbols.position, self.strict
        )

    def switch_to(self, section: Section) -> None:
        """Go on in the section of this name, which is `section` if there is none yet."""
        self.previous_section = self.section
        self.section = self.sections.setdefault(section.name, section)

    def add(self, line: Line, head: str, column: int, size: int) -> Statement:
        """Reserve `size` bytes for a statement."""
        section, position = self.section, self.symbols.position
        statement = Statement(line, head, column, section, section.size, size, position)
        self._reserve(statement)
        return statement

    def _reserve(self, statement: Statement) -> None:
        section = self.section
        if section.kind == DROPPED:
            return
        self.statements.append(statement)
        section.size += statement.size
        if section.kind != BSS:
            self._image_bytes += statement.size
            if self._image_bytes > MEMORY_BYTES:
                raise self.too_long(statement.line)
        elif section.size > MAX_BSS_BYTES:
            error = SourceError(0, ".bss may be at most 1 GiB long")
            raise self.diagnostics.fatal(statement.line, error)

    def too_long(self, line: Line) -> AssemblyFailed:
        return self.diagnostics.fatal(line, SourceError(0, "a program may be at most 2 MiB long"))

    def add_bytes(self, line: Line, content: bytes, count: int = 1) -> None:
        """Add `count` copies of bytes that are known already."""
        if content and count:
            statement = self.add(line, "", 0, len(content) * count)
            is_stored = self.section.kind < BSS
            statement.content = content * count if is_stored else content

    def add_instruction(self, line: Line, head: str, column: int, size: int) -> Statement:
        """Reserve room for instructions, which GNU as aligns in code, though not their labels."""
        section = self.section
        if section.size % WORD_BYTES and section.kind == CODE:
            self.add_bytes(line, b"\0", -section.size % WORD_BYTES)
        if section.alignment < WORD_BYTES:
            section.alignment = WORD_BYTES
        return self.add(line, head, column, size)

    def align(self, line: Line, alignment: int, fill: bytes | None, limit: int = 0) -> None:
        """Pad to a multiple of `alignment`, unless that takes more than `limit` bytes."""
        self.section.alignment = max(self.section.alignment, alignment)
        count = -self.section.size % alignment
        if limit and count > limit:
            return
        if fill is None:
            self.add_bytes(line, self.section.padding(count))
        else:
            self.add_bytes(line, fill, count)

    def define_label(self, line: Line, name: str, column: int) -> None:
        symbol = self.symbols.define(name, column, line, is_label=True)
        symbol.section, symbol.value = self.section, self.section.size

    def define_constant(self, line: Line, name: str, column: int, parser: Parser) -> None:
        """Define a name as the expression that `parser` is at, now or once that can be known."""
        start = parser.index

        def compute() -> Value:
            parser.index = start
            value = parser.known(parser.value())
            parser.skip_commas()
            parser.expect_end()
            return value

        try:
            value = compute()
        except SourceError:  # If it is a real mistake, the second attempt reports it.
            value = None
        symbol = self.symbols.define(name, column, line, is_label=False)
        if value is None:
            symbol.value, symbol.compute = None, compute
            self.symbols.pending.append(symbol)
        else:
            assign(symbol, value)

    def number_now(self, line: Line, parser: Parser, *, may_guess: bool = False) -> int:
        """Read an expression whose value is needed in the first pass."""
        return parser.number(self.value_now(line, parser, may_guess=may_guess))

    def value_now(self, line: Line, parser: Parser, *, may_guess: bool = False) -> Value:
        """Read a number, or an address above this line, that is needed in the first pass."""
        start = parser.index
        while True:
            try:
                return parser.known(parser.value())
            except NotYetKnown as error:
                self._find_out(line, error, may_guess)
                parser.index = start

    def _find_out(self, line: Line, error: NotYetKnown, may_guess: bool) -> None:
        """Give the symbol that an expression lacks its value, or raise the error."""

        def give_up(*_: object) -> None:
            raise error

        symbol = error.symbol
        if symbol.compute:
            resolve(symbol, give_up)
            return
        if not may_guess or symbol.section or symbol.line:
            raise error
        self.guessed.setdefault(symbol.name, (line, error))
        if symbol.name not in self._guesses:
            raise error
        symbol.value = self._guesses[symbol.name]

    def add_literal(self, load: Statement) -> None:
        """Put the `=value` of a load, if it has one, in the pool of its section."""
        parser = self.parser(load.line, load.column + len(load.head))
        if "=" not in parser.tokens[1:3]:
            return
        parser.index = parser.tokens.index("=")
        column = parser.column(parser.index)
        parser.index += 1
        register = self.symbols.register(parser.tokens[0].lower(), load.position)
        is_wide = register and register[0] == "x" and load.head.lower() == "ldr"
        size = 8 if is_wide else 4
        entry = Statement(load.line, LITERAL, column, load.section, 0, size, load.position)
        entry.unit, entry.literal = size, load
        pool = self._pools.setdefault(self.section, {})
        load.literal = pool.setdefault((size, _sharing_key(parser)), entry)

    def place_pool(self, line: Line | None = None) -> None:
        """Lay down the section's literals, the 4-byte ones first."""
        pool = self._pools.pop(self.section, {})
        for entry in sorted(pool.values(), key=lambda entry: entry.size):
            self.align(line or entry.line, entry.size, b"\0")
            entry.offset = self.section.size
            self._reserve(entry)

    def place_all_pools(self) -> None:
        for section in list(self._pools):
            self.section = section
            self.place_pool()


def _sharing_key(parser: Parser) -> Hashable:
    """Return what two literals have in common when GNU as gives them one entry."""
    first = next(token for token in parser.tokens[parser.index :] if token not in ("(", "#"))
    try:
        value = parser.value()
    except SourceError:  # The second pass reports any mistake.
        return Symbol("")
    if parser.token:
        return Symbol("")
    if isinstance(value, Address):
        return value.symbol, value.addend
    return value, first == "-"  # It keeps -1 apart from 0xffffffffffffffff.
