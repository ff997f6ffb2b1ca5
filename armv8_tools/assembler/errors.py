"""Mistakes in a source file, and how they are shown."""

from collections.abc import Collection, Iterator

from armv8_tools.assembler.line import Line

# Finding the nearest name means comparing with every name, so a flood of errors goes without.
_MAX_SUGGESTIONS = 100
_MAX_COMPARISONS = 500_000
_SHOWN_COLUMNS = 160


class SourceError(Exception):
    """A mistake at a column, counted from 0, of the line being read."""

    def __init__(self, column: int, message: str) -> None:
        super().__init__(message)
        self.column = column


class UnknownName(SourceError):
    """A name that is none of the `known` ones."""

    def __init__(self, column: int, kind: str, name: str, known: Collection[str]) -> None:
        super().__init__(column, f"unknown {kind} '{name}'")
        self.name = name
        self.known = known

    def nearest(self) -> str | None:
        from difflib import get_close_matches  # Slow to import, and needed only after a mistake.

        by_lower_case = {name.lower(): name for name in self.known}
        matches = get_close_matches(self.name.lower(), by_lower_case, n=1)
        return by_lower_case[matches[0]] if matches else None


def outside_subset(column: int, what: str) -> SourceError:
    return SourceError(column, f"{what} is outside the coursework's subset (--strict)")


class Diagnostics:
    """Collects the mistakes in a source. A line that is repeated reports each mistake once."""

    def __init__(self) -> None:
        self.found: dict[object, tuple[Line, SourceError]] = {}

    def note(self, line: Line, error: SourceError) -> None:
        error.__context__ = None  # With its frames, a file full of errors would fill the memory.
        key = line.outermost().number, line.path, line.number, error.column, str(error)
        self.found.setdefault(key, (line, error.with_traceback(None)))

    def fatal(self, line: Line, error: SourceError) -> "AssemblyFailed":
        """Note a mistake after which there is no point in reading on, and return what to raise."""
        self.note(line, error)
        return AssemblyFailed(self)


class AssemblyFailed(Exception):
    """All the mistakes in a source, in the order of its lines."""

    def __init__(self, diagnostics: Diagnostics) -> None:
        count = len(diagnostics.found)
        super().__init__(f"{count} error{'' if count == 1 else 's'}")
        self._found = sorted(
            diagnostics.found.values(),
            key=lambda found: (found[0].outermost().number, found[0].number, found[1].column),
        )

    def report(self, filename: str) -> Iterator[str]:
        """Yield, for each mistake, `file:line:column: error: ...`, the line and a caret."""

        def place(line: Line) -> str:
            return f"{line.path or filename}:{line.number + 1}"

        suggestions = comparisons = 0
        for line, error in self._found:
            message = printable(str(error))
            affordable = suggestions < _MAX_SUGGESTIONS and comparisons < _MAX_COMPARISONS
            if isinstance(error, UnknownName) and affordable:
                suggestions += 1
                comparisons += len(error.known)
                nearest = error.nearest()
                if nearest:
                    message += f"; did you mean '{nearest}'?"
            text = f"{place(line)}:{error.column + 1}: error: {message}\n"
            text += _excerpt(line.text, error.column)
            if line.caller:
                text += f"\n{place(line.outermost())}: note: reached from this line"
            yield text


def _excerpt(line: str, column: int) -> str:
    """Return the line, or of a long one the part around `column`, with a caret under it."""
    start = 0 if column < _SHOWN_COLUMNS else column - _SHOWN_COLUMNS // 2
    shown = printable(line[start : start + _SHOWN_COLUMNS])
    indent = "".join(_blank(character) for character in shown[: column - start])
    return f"{shown}\n{indent}^"


def _blank(character: str) -> str:
    import unicodedata  # Needed only after a mistake.

    if character == "\t":
        return character
    return "  " if unicodedata.east_asian_width(character) in "WF" else " "


def printable(text: str) -> str:
    """Blank out the characters that a terminal would act on instead of showing."""
    return "".join(c if c.isprintable() or c == "\t" else " " for c in text)
