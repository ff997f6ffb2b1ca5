"""Reads the tokens of a statement, and works out the expressions among them."""

import re
from itertools import islice

from armv8_tools.assembler.errors import SourceError, UnknownName, outside_subset
from armv8_tools.assembler.literals import read_character, read_number, read_string
from armv8_tools.assembler.operators import BINARY, UNARY
from armv8_tools.assembler.sections import Section
from armv8_tools.assembler.source import CHARACTER, STRING
from armv8_tools.assembler.symbols import HERE, Address, NotYetKnown, Symbol, Symbols, Value
from armv8_tools.isa.bits import signed

MAX_NESTING = 32

_TOKEN = re.compile(
    rf"[A-Za-z0-9_.$]+|[][,#]|{STRING}|{CHARACTER}|:\w+:|<[<=>]|>[>=]|[=!]=|&&|\|\||\S"
)
_NAME_STARTS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$")
_HINTS = {
    "@": "; comments start with //",
    "=": "; only ldr takes =value",
    '"': "; this string has no closing quote",
}

# What an address becomes after arithmetic that ties it to no section, such as `label & ~0xfff`.
_NO_SECTION = Section("")
_NO_SECTION.start = 0
_ADDRESS_ZERO = Symbol("", _NO_SECTION, 0)


class Expressions:
    """Reads `code` from the column `start` on. The last of its `tokens` is always "".

    The statement is `offset` bytes into `section`, and sees the symbols at `position`.
    """

    def __init__(
        self,
        code: str,
        start: int,
        section: Section,
        offset: int,
        symbols: Symbols,
        position: int,
        strict: bool,
    ) -> None:
        self.tokens: list[str] = _TOKEN.findall(code, start)
        self.tokens.append("")
        self.index = 0
        self.offset = offset
        self._code, self._start = code, start
        self._section = section
        self._symbols, self._position = symbols, position
        self._strict = strict

    @property
    def token(self) -> str:
        return self.tokens[self.index]

    def column(self, index: int) -> int:
        """Return where a token starts. Only messages need that, so it is worked out late."""
        match = next(islice(_TOKEN.finditer(self._code, self._start), index, None), None)
        return match.start() if match else len(self._code)

    def error(self, index: int, message: str) -> SourceError:
        return SourceError(self.column(index), message)

    def unexpected(self, wanted: str) -> SourceError:
        """Return the error for a next token that is not what is `wanted`."""
        found = ascii(self.token) if self.token else "the end of the line"
        return self.error(self.index, f"expected {wanted}, not {found}{_HINTS.get(self.token, '')}")

    def accept(self, token: str) -> bool:
        """Step over the next token if it is this one."""
        found = self.tokens[self.index] == token
        self.index += found
        return found

    def skip_commas(self) -> None:
        """Step over commas where the coursework lets any number of them stand."""
        while self.accept(","):
            pass

    def expect_end(self) -> None:
        if self.token:
            raise self.unexpected("the end of the line")

    def rest(self) -> str:
        """Step over all the remaining tokens, and return their text."""
        text = self._code[self.column(self.index) :] if self.token else ""
        self.index = len(self.tokens) - 1
        return text

    def at_string(self) -> bool:
        return self.token.startswith('"') and len(self.token) > 1

    def string(self) -> bytes:
        if not self.at_string():
            raise self.unexpected("a string in double quotes")
        self.index += 1
        return read_string(self.tokens[self.index - 1])

    def name(self, wanted: str = "a name") -> str:
        if self.token[:1] not in _NAME_STARTS:
            raise self.unexpected(wanted)
        self.index += 1
        return self.tokens[self.index - 1]

    def value(self) -> Value:
        """Read an expression, with or without a # in front."""
        if self.tokens[self.index] == "#":
            self.index += 1
        value = self._term(0)
        return self._operations(value, 0, 0) if self.tokens[self.index] in BINARY else value

    def known(self, value: Value) -> Value:
        """Return a value as it is if its symbol has a value, or else raise NotYetKnown."""
        if isinstance(value, Address) and value.symbol.value is None:
            raise NotYetKnown(self.column(value.token), value.symbol)
        return value

    def number(self, value: Value) -> int:
        """Return a value as a plain number, or raise NotYetKnown."""
        if isinstance(value, int):
            return value
        symbol = value.symbol
        if symbol.value is None or not symbol.section or symbol.section.start is None:
            raise NotYetKnown(self.column(value.token), symbol)
        return signed(symbol.section.start + symbol.value + value.addend, 64)

    def refuse_if_strict(self, what: str) -> None:
        if self._strict:
            raise outside_subset(self.column(self.index), what)

    def _operations(self, left: Value, above: int, depth: int) -> Value:
        """Apply operators to `left` for as long as they have a precedence `above` this."""
        while self.token in BINARY and BINARY[self.token][0] > above:
            self.refuse_if_strict("an expression")
            at = self.index
            self.index += 1
            right = self._operations(self._term(depth), BINARY[self.tokens[at]][0], depth)
            try:
                left = self._apply(self.tokens[at], left, right)
            except ArithmeticError as error:
                raise self.error(at, str(error)) from None
        return left

    def _apply(self, operator: str, left: Value, right: Value) -> Value:
        precedence, function = BINARY[operator]
        if isinstance(left, int):
            if isinstance(right, int):
                return signed(function(left, right), 64)
            if operator == "+":
                return Address(right.symbol, right.addend + left, right.token)
        elif isinstance(right, int):
            if operator in ("+", "-"):
                return Address(left.symbol, function(left.addend, right), left.token)
        elif operator == "-" or precedence == BINARY["=="][0]:
            return signed(function(self._distance(left, right), 0), 64)
        result = signed(function(self.number(left), self.number(right)), 64)
        return Address(_ADDRESS_ZERO, result, self.index)

    def _distance(self, left: Address, right: Address) -> int:
        """Return `left - right`, which within a section is known before the layout."""
        self.known(left)
        self.known(right)
        if left.symbol.section is not right.symbol.section:
            return self.number(left) - self.number(right)
        return (left.symbol.value or 0) + left.addend - (right.symbol.value or 0) - right.addend

    def _term(self, depth: int) -> Value:
        at = self.index
        text = self.tokens[at]
        first = text[:1]
        if first in _NAME_STARTS:
            return self._symbol(text)
        if "0" <= first <= "9" or (first == "'" and len(text) > 1):
            return self._literal(text)
        if text != "(" and text not in UNARY:
            raise self.unexpected("a register, a number or a label")
        if depth > MAX_NESTING:
            raise self.error(at, f"an expression may nest at most {MAX_NESTING} deep")
        if text not in ("-", "+"):
            self.refuse_if_strict("an expression")
        self.index += 1
        value = self._term(depth + 1)
        if text == "(":
            value = self._operations(value, 0, depth + 1)
            if not self.accept(")"):
                raise self.unexpected("')'")
        elif text != "+":
            value = signed(UNARY[text](self.number(value)), 64)
        return value

    def _literal(self, text: str) -> Value:
        if text[-1] in "bf" and text[:-1].isdigit():
            self.refuse_if_strict("a numeric label")
            return self._numeric_label(text)
        try:
            if text[0] == "'":
                self.refuse_if_strict("a character constant")
                value = read_character(text)
            else:
                value = read_number(text, self._strict)
        except ValueError as error:
            raise self.error(self.index, str(error)) from None
        self.index += 1
        return value

    def _numeric_label(self, text: str) -> Address:
        number, forward = f"{int(text[:-1])}", text[-1] == "f"
        symbol = self._symbols.find_numeric(number, self._position, forward=forward)
        if symbol is None:
            side = "below" if forward else "above"
            raise self.error(self.index, f"there is no label '{number}:' {side} this line")
        self.index += 1
        return Address(symbol, 0, self.index - 1)

    def _symbol(self, name: str) -> Value:
        if name == HERE:
            self.refuse_if_strict("an expression")
            symbol: Symbol | None = Symbol(HERE, self._section, self.offset)
        else:
            symbol = self._symbols.find(name, self._position)
        if symbol is None:
            raise self._unknown(name)
        self.index += 1
        if symbol.section is None and symbol.value is not None:
            return symbol.value
        return Address(symbol, 0, self.index - 1)

    def _unknown(self, name: str) -> SourceError:
        from armv8_tools.isa.unsupported import is_vector_register  # Only after a mistake.

        column = self.column(self.index)
        if self._symbols.register(name.lower(), self._position):
            return SourceError(column, f"expected a number or a label, not the register {name}")
        if re.fullmatch(r"[xwr]\d+|pc", name, re.IGNORECASE):
            registers = "x0..x30, xzr, sp, w0..w30, wzr and wsp"
            return SourceError(column, f"unknown register '{name}'; there are {registers}")
        if is_vector_register(name):
            message = f"'{name}' is a floating-point or SIMD register, and those are not supported"
            return SourceError(column, message)
        return UnknownName(column, "name", name, self._symbols.names())
