"""Hands out statements in the order in which they are assembled.

It expands macros, repeats and included files, and skips what a conditional leaves out.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path

from armv8_tools.assembler.errors import AssemblyFailed, Diagnostics, SourceError
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.macros import Macro, substitute
from armv8_tools.assembler.source import (
    MAX_LINE_LENGTH,
    MAX_SOURCE_BYTES,
    SourceFile,
    decode_source,
    split_statements,
)

MAX_DEPTH = 100
MAX_EXPANDED_LINES = 300_000
MAX_EXPANDED_BYTES = 4 << 20
MAX_CALLS = 50_000

REPEATS = (".rept", ".irp", ".irpc")
_TOO_LONG = (
    "macros, repeats and includes may expand to at most "
    f"{MAX_EXPANDED_LINES:,} lines and {MAX_EXPANDED_BYTES >> 20} MiB"
)
_DIRECTIVE = r"(?:\s*[^\s:]+\s*:)*\s*(\.\w+)"


class _Frame:
    """The statements still to come from a file, macro call or repeat, and its open conditionals."""

    def __init__(self, lines: Iterable[Line], *, is_macro: bool = False) -> None:
        self.lines = iter(lines)
        self.is_macro = is_macro
        self.conditionals: list[Line] = []


class Reader:
    """Reads a main file. Included files are looked for in `folders`, then beside their includer."""

    def __init__(
        self, main: SourceFile, path: Path | None, folders: Sequence[Path], diagnostics: Diagnostics
    ) -> None:
        self.macros: dict[str, Macro] = {}
        self.files_read: set[Path] = set()
        self.sources = {"": main}
        self._path, self._folders, self._diagnostics = path, folders, diagnostics
        self._frames = [_Frame(main.statements())]
        self._calls = self._expanded_lines = self._expanded_bytes = 0
        self._source_bytes = len(main.text)

    def __iter__(self) -> Iterator[Line]:
        frames = self._frames
        while frames:
            frame = frames[-1]
            for line in frame.lines:
                yield line
                if not frames or frames[-1] is not frame:
                    break
            else:
                for line in frames.pop().conditionals:
                    self._diagnostics.note(line, _error_at_start(line, "this .if has no .endif"))

    def stop(self) -> None:
        self._frames.clear()

    def body(self, line: Line, openers: tuple[str, ...], closer: str) -> list[Line]:
        """Take the statements up to the `closer` that matches the directive on `line`."""
        body: list[Line] = []
        depth = 1
        for inner in self._frames[-1].lines:
            name, start, _ = _directive(inner)
            depth += (name in openers) - (name == closer)
            if depth == 0:
                labels = inner.code[:start].rstrip()
                return [*body, inner.with_code(labels)] if labels else body
            body.append(inner)
        raise _error_at_start(line, f"this block has no {closer}")

    def repeat(self, line: Line, body: list[Line], count: int) -> None:
        if count * _fewest_lines(body) > MAX_EXPANDED_LINES:
            raise self._past_limit(line, _TOO_LONG)
        self._charge(line, count * len(body), count * sum(len(inner.code) for inner in body))
        if body:
            self._push(line, _Frame(chain.from_iterable(repeat(body, count))))

    def repeat_with(self, line: Line, body: list[Line], name: str, values: list[str]) -> None:
        """Read `body` once for each value of the parameter `name`."""
        self._charge(line, len(values) * len(body), 0)
        turns = (self._expand(body, {name: value}, line) for value in values)
        self._push(line, _Frame(chain.from_iterable(turns)))

    def call(self, line: Line, macro: Macro, values: dict[str, str]) -> None:
        values["@"] = f"{self._calls}"
        self._calls += 1
        if self._calls > MAX_CALLS:
            raise self._past_limit(line, f"macros may be called at most {MAX_CALLS:,} times")
        self._charge(line, len(macro.body), 0)
        self._push(line, _Frame(self._expand(macro.body, values, line), is_macro=True))

    def leave_macro(self, line: Line) -> None:
        if not any(frame.is_macro for frame in self._frames):
            raise _error_at_start(line, ".exitm is outside any macro")
        while not self._frames.pop().is_macro:
            pass

    def include(self, line: Line, name: str) -> None:
        path = self._locate(line, name)
        source = self.sources.get(f"{path}")
        if source:
            self._charge(line, len(source.lines) + 10, len(source.text))
        else:
            text = decode_source(self.read_file(line, name))
            if "\0" in text:
                raise _error_at_start(line, f"{path} is not UTF-8 text; .incbin takes a binary")
            source = self.sources[f"{path}"] = SourceFile(text, f"{path}", self._diagnostics, False)
        self._push(line, _Frame(source.statements(line)))

    def read_file(self, line: Line, name: str) -> bytes:
        """Return the bytes of a file that `line` names."""
        path = self._locate(line, name)
        try:
            with path.open("rb") as file:
                data = file.read(min(path.stat().st_size, MAX_SOURCE_BYTES + 1))
        except OSError as error:
            raise _error_at_start(line, f"cannot read {path}: {error.strerror}") from None
        self.files_read.add(path)
        self._source_bytes += len(data)
        if self._source_bytes > MAX_SOURCE_BYTES:
            limit = f"{MAX_SOURCE_BYTES >> 20} MiB"
            raise self._past_limit(
                line, f"a source and the files that it includes may be {limit} in all"
            )
        return data

    def begin_conditional(self, line: Line, holds: bool, test: Callable[[Line, int], bool]) -> None:
        """Go on in the first branch that holds. `test` judges an `.elseif` from a column on."""
        self._frames[-1].conditionals.append(line)
        while not holds:
            found = self._skip_to((".elseif", ".else", ".endif"))
            if found is None:
                return
            name, _, end = _directive(found)
            holds = name != ".elseif" or test(found, end)

    def end_branch(self, line: Line, name: str) -> None:
        """Carry out the `.elseif`, `.else` or `.endif` after a branch that was assembled."""
        if not self._frames[-1].conditionals:
            raise _error_at_start(line, f"this {name} has no .if")
        if name == ".endif":
            self._frames[-1].conditionals.pop()
        else:
            self._skip_to((".endif",))

    def _skip_to(self, names: tuple[str, ...]) -> Line | None:
        """Skip to one of these directives of the innermost conditional, and return its line."""
        frame = self._frames[-1]
        depth = 0
        for line in frame.lines:
            name, _, _ = _directive(line)
            if depth == 0 and name in names:
                if name == ".endif":
                    frame.conditionals.pop()
                return line
            depth += name.startswith(".if") - (name == ".endif")
        return None

    def _expand(self, body: list[Line], values: dict[str, str], caller: Line) -> Iterator[Line]:
        for line in body:
            code = substitute(line.code, values) if "\\" in line.code else line.code
            self._charge(caller, 0, len(code))
            text = line.text if code == line.code else code
            expanded = Line(line.path, line.number, text, code.rstrip(), caller)
            if ";" in code or len(code) > MAX_LINE_LENGTH:
                yield from split_statements(expanded, self._diagnostics, strict=False)
            else:
                yield expanded

    def _locate(self, line: Line, name: str) -> Path:
        includer = Path(line.path) if line.path else self._path
        folders = [Path(), *self._folders, *([includer.parent] if includer else [])]
        for folder in folders:
            if os.path.isfile(folder / name):  # noqa: PTH113 (Path.is_file raises on long names.)
                return folder / name
        searched = ", ".join(dict.fromkeys(f"'{folder}'" for folder in folders))
        raise _error_at_start(line, f"there is no file '{name}' in {searched}")

    def _push(self, line: Line, frame: _Frame) -> None:
        if len(self._frames) > MAX_DEPTH:
            raise self._past_limit(
                line, f"macros, repeats and includes may nest at most {MAX_DEPTH} deep"
            )
        self._frames.append(frame)

    def _charge(self, line: Line, lines: int, size: int) -> None:
        self._expanded_lines += lines
        self._expanded_bytes += size
        if self._expanded_lines > MAX_EXPANDED_LINES or self._expanded_bytes > MAX_EXPANDED_BYTES:
            raise self._past_limit(line, _TOO_LONG)

    def _past_limit(self, line: Line, message: str) -> AssemblyFailed:
        return self._diagnostics.fatal(line, _error_at_start(line, message))


def _directive(line: Line) -> tuple[str, int, int]:
    """Return the lower-case directive of a line that is not being assembled, and its columns."""
    match = re.match(_DIRECTIVE, line.code)
    return (match[1].lower(), *match.span(1)) if match else ("", 0, 0)


def _fewest_lines(body: list[Line]) -> int:
    """Return how many lines a body is sure to expand to, so that nested repeats fail at once."""
    turns = [1]  # For each open block, how often a line in it is sure to be read.
    total = 0
    for line in body:
        name, _, end = _directive(line)
        count = line.code[end:].strip()
        total += turns[-1]
        if name in (".exitm", ".end"):
            return 0
        if name == ".rept" and re.fullmatch(r"[1-9][0-9]*|0x[0-9a-fA-F]+", count):
            turns.append(min(turns[-1] * int(count, 0), MAX_EXPANDED_LINES + 1))
        elif name.startswith(".if") or name in (*REPEATS, ".macro"):
            turns.append(0)
        elif name in (".endif", ".endr", ".endm") and len(turns) > 1:
            turns.pop()
    return total


def _error_at_start(line: Line, message: str) -> SourceError:
    return SourceError(len(line.code) - len(line.code.lstrip()), message)
