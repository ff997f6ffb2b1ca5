"""Carries out directives in the first pass."""

import operator
import os
import re
from collections.abc import Callable

from armv8_tools.assembler import data
from armv8_tools.assembler.builder import MAX_BSS_BYTES, Builder
from armv8_tools.assembler.errors import SourceError, UnknownName, outside_subset
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.macros import Macro, split_arguments, unquote
from armv8_tools.assembler.parser import Parser
from armv8_tools.assembler.reader import REPEATS, Reader
from armv8_tools.assembler.sections import DROPPED, Section
from armv8_tools.assembler.source import STRING
from armv8_tools.assembler.symbols import OTHER_REGISTERS, REGISTERS
from armv8_tools.isa.bits import MEMORY_BYTES, ones

# These only inform a linker or a debugger, so they have no effect on a flat image.
_IGNORED = frozenset(
    (
        *(".global", ".globl", ".extern", ".local", ".weak", ".hidden", ".protected", ".type"),
        *(".size", ".func", ".endfunc", ".file", ".loc", ".ident", ".arch", ".arch_extension"),
        *(".cpu", ".list", ".nolist", ".title", ".addrsig", ".addrsig_sym"),
    )
)
_UNSUPPORTED = (
    *(".float", ".single", ".double", ".octa", ".uleb128", ".sleb128", ".altmacro", ".eqv"),
    *(".subsection", ".reloc", ".balignw", ".balignl", ".p2alignw", ".p2alignl", ".string16"),
    *(".string32", ".struct", ".print", ".warning", ".arm", ".thumb", ".code", ".syntax", ".fpu"),
)
_COMPARISONS_WITH_ZERO = {
    **{".if": operator.ne, ".ifne": operator.ne, ".ifeq": operator.eq, ".iflt": operator.lt},
    **{".ifle": operator.le, ".ifgt": operator.gt, ".ifge": operator.ge},
}
_OTHER_CONDITIONALS = (".ifdef", ".ifndef", ".ifnotdef", ".ifb", ".ifnb", ".ifc", ".ifnc")
_DATA: dict[str, Callable[[Builder, Line, Parser, str], None]] = {
    **dict.fromkeys((".ascii", ".asciz", ".string"), data.strings),
    **dict.fromkeys((".space", ".skip", ".zero"), data.space),
    **dict.fromkeys((".align", ".balign", ".p2align"), data.align),
    ".fill": data.fill,
    ".org": data.org,
}


class Directives:
    """Each method here reads its arguments from `parser`, which starts after the directive."""

    def __init__(self, builder: Builder, reader: Reader) -> None:
        self._builder, self._reader = builder, reader
        self._methods: dict[str, Callable[[Line, Parser, str], None]] = {
            **dict.fromkeys((".equ", ".set", ".equiv"), self._set),
            **dict.fromkeys((".text", ".data", ".bss"), self._standard_section),
            **dict.fromkeys((".section", ".pushsection"), self._section),
            **dict.fromkeys((".previous", ".popsection"), self._earlier_section),
            **dict.fromkeys((".comm", ".lcomm"), self._common),
            **dict.fromkeys((".ltorg", ".pool"), lambda line, *_: builder.place_pool(line)),
            **dict.fromkeys((*_COMPARISONS_WITH_ZERO, *_OTHER_CONDITIONALS), self._if),
            **dict.fromkeys((".elseif", ".else", ".endif"), self._end_branch),
            **dict.fromkeys((".endm", ".endr"), self._stray_end),
            **dict.fromkeys((".irp", ".irpc"), self._repeat_with),
            **dict.fromkeys((".err", ".error"), self._error),
            ".rept": self._repeat,
            ".macro": self._macro,
            ".purgem": self._purge_macro,
            ".exitm": lambda line, *_: reader.leave_macro(line),
            ".include": lambda line, parser, _: reader.include(line, os.fsdecode(parser.string())),
            ".incbin": self._include_binary,
            ".unreq": self._remove_alias,
            ".end": lambda *_: reader.stop(),
        }

    def carry_out(self, line: Line, head: str, column: int) -> None:
        builder, name = self._builder, head.lower()
        if builder.strict and name != ".int":
            raise outside_subset(column, f"'{head}'")
        parser = builder.parser(line, column + len(head))
        if name in data.DATA_BYTES:
            unit, count = data.DATA_BYTES[name], data.count_values(parser)
            add = builder.add_instruction if name == ".inst" else builder.add
            add(line, head, column, unit * count).unit = unit
            if builder.strict and count > 1:
                raise outside_subset(column, "a list of values")
        elif name in _DATA:
            _DATA[name](builder, line, parser, name)
            parser.expect_end()
        elif name in self._methods:
            self._methods[name](line, parser, name)
            parser.expect_end()
        elif name in _IGNORED or name.startswith(".cfi_") or builder.section.kind == DROPPED:
            pass
        elif name in _UNSUPPORTED:
            raise SourceError(column, f"'{head}' is a directive of GNU as that is not supported")
        else:
            known = [*data.DATA_BYTES, *_DATA, *self._methods, *_IGNORED]
            raise UnknownName(column, "directive", head, known)

    def add_alias(self, line: Line, name: str, column: int, parser: Parser) -> None:
        """Carry out `name .req register`."""
        symbols = self._builder.symbols
        register = symbols.register(parser.token.lower(), symbols.position)
        if register is None:
            raise parser.unexpected("a general-purpose register")
        parser.index += 1
        parser.expect_end()
        if symbols.register(name.lower(), symbols.position) not in (None, register):
            hint = "" if name.lower() in REGISTERS | OTHER_REGISTERS else "; .unreq it first"
            raise SourceError(column, f"'{name}' already names another register{hint}")
        symbols.set_alias(name.lower(), register)

    def _remove_alias(self, line: Line, parser: Parser, name: str) -> None:
        alias = parser.name().lower()
        if alias not in self._builder.symbols.aliases:
            raise parser.error(0, f"no .req has defined '{parser.tokens[0]}'")
        self._builder.symbols.set_alias(alias, None)

    def _set(self, line: Line, parser: Parser, name: str) -> None:
        parser.skip_commas()
        column = parser.column(parser.index)
        constant = parser.name("'NAME, value'")
        parser.skip_commas()
        if name == ".equiv" and constant in self._builder.symbols:
            raise SourceError(column, f"'{constant}' is already defined")
        self._builder.define_constant(line, constant, column, parser)
        parser.rest()

    def _standard_section(self, line: Line, parser: Parser, name: str) -> None:
        self._builder.switch_to(Section(name))

    def _section(self, line: Line, parser: Parser, name: str) -> None:
        text = parser.rest()
        match = re.fullmatch(rf'({STRING}|[^\s,"]+)\s*(?:,\s*({STRING})?(.*))?', text)
        if not match:
            raise parser.error(0, f'{name} takes a name, and perhaps flags such as "ax"')
        builder = self._builder
        if name == ".pushsection":
            builder.section_stack.append((builder.section, builder.previous_section))
        nobits = "nobits" in (match[3] or "")
        builder.switch_to(Section(unquote(match[1]), match[2] or "", nobits=nobits))

    def _earlier_section(self, line: Line, parser: Parser, name: str) -> None:
        builder = self._builder
        if name == ".previous":
            builder.switch_to(builder.previous_section)
        elif builder.section_stack:
            builder.section, builder.previous_section = builder.section_stack.pop()
        else:
            raise parser.error(0, "this .popsection has no .pushsection")

    def _common(self, line: Line, parser: Parser, name: str) -> None:
        """Reserve a name's bytes after the rest of .bss: `name, size` and perhaps an alignment."""
        builder = self._builder
        label = parser.name()
        parser.accept(",")
        size = data.bounded(builder, line, parser, MAX_BSS_BYTES, "a size")
        alignment = min(1 << max(size.bit_length() - 1, 0), 8)
        if parser.accept(","):
            alignment = data.bounded(builder, line, parser, MEMORY_BYTES, "an alignment") or 1
        sections = builder.section, builder.previous_section
        builder.switch_to(Section(".bss.common"))
        try:
            builder.align(line, alignment, None)
            builder.define_label(line, label, parser.column(0))
            builder.add_bytes(line, b"\0", size)
        finally:
            builder.section, builder.previous_section = sections

    def _include_binary(self, line: Line, parser: Parser, name: str) -> None:
        content = self._reader.read_file(line, os.fsdecode(parser.string()))
        if parser.accept(","):
            content = content[data.bounded(self._builder, line, parser, len(content), "a start") :]
        if parser.accept(","):
            content = content[: data.bounded(self._builder, line, parser, len(content), "a size")]
        self._builder.add_bytes(line, content)

    def _macro(self, line: Line, parser: Parser, name: str) -> None:
        body = self._reader.body(line, (".macro",), ".endm")
        macro = Macro(parser.rest(), parser.column(0), body)
        if macro.name in self._reader.macros:
            raise parser.error(0, f"the macro '{macro.name}' is already defined")
        self._reader.macros[macro.name] = macro

    def _purge_macro(self, line: Line, parser: Parser, name: str) -> None:
        if not self._reader.macros.pop(parser.name().lower(), None):
            raise parser.error(0, f"there is no macro '{parser.tokens[0]}'")

    def _repeat(self, line: Line, parser: Parser, name: str) -> None:
        body = self._reader.body(line, REPEATS, ".endr")
        count = self._builder.number_now(line, parser)
        if not 0 <= count <= ones(63):
            raise parser.error(0, f"expected a count of 0 or more, not {count}")
        self._reader.repeat(line, body, count)

    def _repeat_with(self, line: Line, parser: Parser, name: str) -> None:
        body = self._reader.body(line, REPEATS, ".endr")
        parameter = parser.name()
        parser.accept(",")
        values = [unquote(argument) for argument in split_arguments(parser.rest())]
        if name == ".irpc":
            values = list("".join(values))
        self._reader.repeat_with(line, body, parameter, values or [""])

    def _stray_end(self, line: Line, parser: Parser, name: str) -> None:
        raise parser.error(0, f"this {name} has no {'.macro' if name == '.endm' else '.rept'}")

    def _if(self, line: Line, parser: Parser, name: str) -> None:
        def test_elseif(other: Line, start: int) -> bool:
            return self._holds(other, self._builder.parser(other, start), ".if")

        self._reader.begin_conditional(line, self._holds(line, parser, name), test_elseif)
        parser.rest()

    def _holds(self, line: Line, parser: Parser, name: str) -> bool:
        """Judge a conditional. One with a mistake is noted, and does not hold."""
        try:
            if name in _COMPARISONS_WITH_ZERO:
                holds = _COMPARISONS_WITH_ZERO[name](self._builder.number_now(line, parser), 0)
            elif name in (".ifb", ".ifnb"):
                holds = bool(parser.rest()) == (name == ".ifnb")
            elif name in (".ifc", ".ifnc"):
                left, _, right = parser.rest().partition(",")
                holds = (left.strip() == right.strip()) == (name == ".ifc")
            else:
                holds = (parser.name() in self._builder.symbols) == (name == ".ifdef")
            parser.expect_end()
        except SourceError as error:
            self._builder.diagnostics.note(line, error)
            return False
        return holds

    def _end_branch(self, line: Line, parser: Parser, name: str) -> None:
        self._reader.end_branch(line, name)
        if name == ".elseif":
            parser.rest()

    def _error(self, line: Line, parser: Parser, name: str) -> None:
        message = parser.string().decode(errors="replace") if parser.token else f"reached {name}"
        raise parser.error(0, message)
