"""The two passes: the first gives every label its place, and the second encodes."""

from collections.abc import Sequence
from pathlib import Path

from armv8_tools.assembler import data, instructions
from armv8_tools.assembler.builder import LITERAL, Builder
from armv8_tools.assembler.directives import Directives
from armv8_tools.assembler.errors import AssemblyFailed, Diagnostics, SourceError, outside_subset
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.linker import link
from armv8_tools.assembler.parser import Parser
from armv8_tools.assembler.program import Program, Statement
from armv8_tools.assembler.reader import Reader
from armv8_tools.assembler.sections import BSS
from armv8_tools.assembler.source import HEAD, SourceFile
from armv8_tools.assembler.symbols import Symbol, assign, resolve
from armv8_tools.isa.bits import WORD_BYTES
from armv8_tools.isa.table import MNEMONICS


def assemble(
    text: str,
    *,
    base: int = 0,
    strict: bool = False,
    path: Path | None = None,
    include_folders: Sequence[Path] = (),
) -> Program:
    """Assemble a source for loading at `base`, or raise AssemblyFailed with all its mistakes.

    `strict` accepts only the coursework's subset. `path` is the source's own file, beside which
    `.include` looks after the current folder and `include_folders`.
    """
    assembly = _Assembly(text, strict, path, include_folders, guesses={})
    guesses = assembly.constants_needed_early()
    if guesses:
        assembly = _Assembly(text, strict, path, include_folders, guesses)
        assembly.check_guesses(guesses)
    return assembly.second_pass(base)


class _Assembly:
    """A source after its first pass."""

    def __init__(
        self,
        text: str,
        strict: bool,
        path: Path | None,
        include_folders: Sequence[Path],
        guesses: dict[str, int],
    ) -> None:
        self._strict = strict
        self._diagnostics = Diagnostics()
        self._main = SourceFile(text, None, self._diagnostics, strict)
        self._reader = Reader(self._main, path, include_folders, self._diagnostics)
        self._builder = Builder(self._diagnostics, strict, guesses)
        self._symbols = self._builder.symbols
        self._directives = Directives(self._builder, self._reader)
        for line in self._reader:
            try:
                self._read(line)
            except SourceError as error:
                self._diagnostics.note(line, error)
        self._builder.place_all_pools()

    def _read(self, line: Line) -> None:
        builder, code = self._builder, line.code
        match = HEAD.match(code)
        while match and match[2] == ":":
            self._define_label(line, match[1], match.start(1))
            match = HEAD.match(code, match.end())
        if not match:
            return
        name, definition, stray = match.groups()
        head, column = name or stray, match.start(1 if name else 3)
        if definition:
            self._define_name(line, head, column, definition, builder.parser(line, match.end()))
        elif self._reader.macros and head.lower() in self._reader.macros:
            macro = self._reader.macros[head.lower()]
            self._reader.call(line, macro, macro.bind(code[match.end(1) :], column))
        elif head[0] == ".":
            self._directives.carry_out(line, head, column)
        else:
            statement = builder.add_instruction(line, head, column, WORD_BYTES)
            if "=" in code and head.lower() in ("ldr", "ldrsw"):
                builder.add_literal(statement)

    def _define_label(self, line: Line, name: str, column: int) -> None:
        try:
            if name.isdigit():
                if self._strict:
                    raise outside_subset(column, "a numeric label")
                name = f"{int(name)}"
            self._builder.define_label(line, name, column)
        except SourceError as error:
            self._diagnostics.note(line, error)

    def _define_name(self, line: Line, name: str, column: int, how: str, parser: Parser) -> None:
        """Carry out `name = value` or `name .req register`."""
        if self._strict:
            raise outside_subset(column, f"'{how}'")
        if how != "=":
            self._directives.add_alias(line, name, column, parser)
        elif name == ".":
            data.org(self._builder, line, parser, name)
            parser.expect_end()
        else:
            self._builder.define_constant(line, name, column, parser)

    def constants_needed_early(self) -> dict[str, int]:
        """Return every constant if a size used one before its definition, and otherwise none."""
        if not self._builder.guessed:
            return {}
        values = {name: self._first_value(name) for name in self._symbols.names()}
        return {name: value for name, value in values.items() if value is not None}

    def check_guesses(self, guesses: dict[str, int]) -> None:
        """Refuse a size that has changed the constant from which it was worked out."""
        for name, (line, error) in self._builder.guessed.items():
            if self._first_value(name) != guesses.get(name):
                self._diagnostics.note(line, error)

    def _first_value(self, name: str) -> int | None:
        symbol = self._symbols.find(name, 0)
        return symbol.value if symbol and not symbol.section and not symbol.compute else None

    def second_pass(self, base: int) -> Program:
        texts = [source.text for source in self._reader.sources.values()]
        image = bytearray(link(self._builder, base, texts))
        self._symbols.complete = True
        for symbol in self._symbols.pending:
            resolve(symbol, self._note_constant)
        for statement in self._builder.statements:
            try:
                address = statement.address
                content = self._encode(statement, address)
                if statement.section.kind != BSS:
                    start = address - base
                    image[start : start + statement.size] = content
                elif any(content):
                    message = f"{statement.section.name} holds only zeros; use .data or .text"
                    raise SourceError(statement.column, message)
            except SourceError as error:
                self._diagnostics.note(statement.line, error)
        if self._diagnostics.found:
            raise AssemblyFailed(self._diagnostics)
        statements, included = self._builder.statements, self._reader.files_read
        return Program(bytes(image), base, self._main.lines, statements, included)

    def _note_constant(self, symbol: Symbol, error: SourceError) -> None:
        assert symbol.line
        self._diagnostics.note(symbol.line, error)
        assign(symbol, 0)

    def _encode(self, statement: Statement, address: int) -> bytes:
        if statement.content is not None:
            return statement.content
        line, head, column = statement.line, statement.head, statement.column
        # In the value of a literal, `.` is the address of its load.
        here = statement.literal if head == LITERAL and statement.literal else statement
        parser = Parser(
            line.code,
            column + len(head),
            here.section,
            here.offset,
            self._symbols,
            statement.position,
            self._strict,
        )
        if here is not statement:
            content = data.encode_value(parser, statement.unit)
            parser.expect_end()
            return content
        if statement.unit:
            return data.encode_values(parser, statement.unit, self._strict)
        name = head.lower()
        if name not in MNEMONICS:
            raise instructions.unknown_instruction(head, column, parser, line)
        if address % WORD_BYTES:
            message = f"an instruction must start at a multiple of 4, not at {address:#x}"
            raise SourceError(column, message)
        pool_address = statement.literal.address if statement.literal else None
        mnemonic = instructions.look_up(name, self._strict)
        return mnemonic.encode(parser, column, address, pool_address).to_bytes(WORD_BYTES, "little")
