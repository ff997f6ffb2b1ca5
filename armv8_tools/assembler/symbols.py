"""The names that a source may use: registers and their aliases, labels and constants."""

from bisect import bisect_left
from collections.abc import Callable, Collection

from armv8_tools.assembler.errors import SourceError
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.sections import Section
from armv8_tools.isa.slots.base import STACK_POINTER
from armv8_tools.isa.slots.registers import register_name

Register = tuple[str, int]

REGISTERS: dict[str, Register] = {
    register_name(prefix, number): (prefix, number) for prefix in "xw" for number in range(32)
}
# The coursework lacks these, so its programs may use the same words for labels.
OTHER_REGISTERS: dict[str, Register] = {
    **{"sp": ("x", STACK_POINTER), "wsp": ("w", STACK_POINTER)},
    **{"ip0": ("x", 16), "ip1": ("x", 17), "fp": ("x", 29), "lr": ("x", 30)},
}
HERE = "."


class Symbol:
    """One definition of a name, or a name that has been used and is not defined yet.

    A label is `value` bytes into `section`. A constant has a `value` and no section, or else
    `compute` works it out when what it depends on is known.
    """

    __slots__ = ("compute", "is_label", "line", "name", "section", "value")

    def __init__(self, name: str, section: Section | None = None, value: int | None = None) -> None:
        self.name = name
        self.section = section
        self.value = value
        self.is_label = False
        self.line: Line | None = None
        self.compute: Callable[[], Value] | None = None


class Address:
    """The value `symbol + addend`, which may not be known yet. `token` is where it was written."""

    __slots__ = ("addend", "symbol", "token")

    def __init__(self, symbol: Symbol, addend: int, token: int) -> None:
        self.symbol = symbol
        self.addend = addend
        self.token = token


Value = int | Address


class NotYetKnown(SourceError):
    """An expression needs the value of a symbol that has none so far."""

    def __init__(self, column: int, symbol: Symbol) -> None:
        if symbol.section:
            reason = "only distances within a section are known before the layout"
        elif symbol.compute:
            reason = "it is defined in terms of itself, or of what comes later"
        else:
            reason = "it must be defined above this line"
        super().__init__(column, f"'{symbol.name}' has no value yet; {reason}")
        self.symbol = symbol


class Symbols:
    """Every definition of every name.

    `.set`, `.req` and numeric labels may define a name again. So definitions are counted, and a
    statement looks names up at its `position`: the count of those above it.
    """

    def __init__(self) -> None:
        self.position = 0
        self.complete = False  # Whether the first pass is over.
        self.pending: list[Symbol] = []
        self.aliases: dict[str, list[tuple[int, Register | None]]] = {}
        self._definitions: dict[str, list[tuple[int, Symbol]]] = {}
        self._awaited: dict[str, Symbol] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._definitions

    def names(self) -> Collection[str]:
        return self._definitions.keys()

    def define(self, name: str, column: int, line: Line, *, is_label: bool) -> Symbol:
        """Add a definition, and return its symbol for the caller to give a value."""
        if name.lower() in REGISTERS or name == HERE:
            raise SourceError(column, f"'{name}' is reserved, so it cannot be defined")
        definitions = self._definitions.setdefault(name, [])
        if definitions and not name.isdigit():
            previous = definitions[-1][1]
            if previous.line and (is_label or previous.is_label):
                place = f"line {previous.line.number + 1}"
                if previous.line.path != line.path:
                    place += f" of {previous.line.path or 'the main file'}"
                raise SourceError(column, f"'{name}' is already defined on {place}")
        symbol = self._awaited.pop(name, None) or Symbol(name)
        symbol.line, symbol.is_label = line, is_label
        definitions.append((self.position, symbol))
        self.position += 1
        return symbol

    def find(self, name: str, position: int) -> Symbol | None:
        """Return the last definition above `position` or, if there is none, the first below."""
        definitions = self._definitions.get(name)
        if definitions is None:
            return self._await(name)
        if len(definitions) == 1:
            return definitions[0][1]
        return definitions[max(bisect_left(definitions, (position,)) - 1, 0)][1]

    def find_numeric(self, number: str, position: int, *, forward: bool) -> Symbol | None:
        """Return the label that `1f` or `1b` means."""
        definitions = self._definitions.get(number, [])
        index = bisect_left(definitions, (position,))
        if not forward:
            return definitions[index - 1][1] if index else None
        return definitions[index][1] if index < len(definitions) else self._await(number)

    def _await(self, name: str) -> Symbol | None:
        """Return the symbol that the next definition of a name will fill in, if one can follow."""
        return None if self.complete else self._awaited.setdefault(name, Symbol(name))

    def set_alias(self, name: str, register: Register | None) -> None:
        """Make a lower-case name stand for a register from here on, or with None stop doing so."""
        self.aliases.setdefault(name, []).append((self.position, register))
        self.position += 1

    def register(self, name: str, position: int) -> Register | None:
        """Return the register that a lower-case name stands for, if any."""
        history = self.aliases.get(name, [])
        index = bisect_left(history, (position,))
        alias = history[index - 1][1] if index else None
        return alias or REGISTERS.get(name) or OTHER_REGISTERS.get(name)


def assign(symbol: Symbol, value: Value) -> None:
    """Give a constant its value. If that is an Address, its symbol must have a value."""
    symbol.compute = None
    if isinstance(value, int):
        symbol.value = value
    else:
        assert value.symbol.value is not None
        symbol.section, symbol.value = value.symbol.section, value.symbol.value + value.addend


def resolve(symbol: Symbol, on_error: Callable[[Symbol, SourceError], None]) -> None:
    """Work out a pending constant, and first those that it needs, however long the chain.

    `on_error` either raises or gives the constant that failed some value.
    """
    waiting = {symbol: None}  # An ordered set.
    while waiting:
        last = next(reversed(waiting))
        try:
            if last.compute:
                assign(last, last.compute())
        except SourceError as error:
            needed = error.symbol if isinstance(error, NotYetKnown) else None
            if needed and needed.compute and needed not in waiting:
                waiting[needed] = None
                continue
            on_error(last, error)
        waiting.popitem()
