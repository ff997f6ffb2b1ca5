"""Splits source text into statements, and a statement into its labels, head and operands."""

import re
from collections.abc import Iterator

from armv8_tools.assembler.errors import Diagnostics, SourceError, outside_subset
from armv8_tools.assembler.line import Line

# Roomy enough for the disassembly of the largest image.
MAX_SOURCE_BYTES = 48 << 20
MAX_LINES = 1_200_000
MAX_LINE_LENGTH = 4096

NAME = r"[A-Za-z_.$][A-Za-z0-9_.$]*"
STRING = r'"(?:[^"\\\n]|\\[^\n])*+"'
CHARACTER = r"'\\?[^\n]'?"  # GNU as lets the closing quote be left out.

# A name and what makes it a definition (`:`, `=` or `.req`), if anything; or a stray character.
HEAD = re.compile(rf"\s*(?:({NAME}|[0-9]+(?=\s*:))(?:\s*(:|=(?!=)|\.(?i:req)(?=\s)))?|(\S))")

_PREPROCESSOR = r"#(?:include|define|undef|ifdef|ifndef|if|elif|else|endif|pragma)\b"
_COMMENT = re.compile(
    rf"""//[^\n]*|/\*.*?(?:\*/|(?P<unclosed>\Z))|\n[ \t]*#[^\n]*|{STRING}|"[^\n]*|{CHARACTER}""",
    re.DOTALL,
)


def decode_source(data: bytes) -> str:
    """Return a file's text. Bytes that are not UTF-8 survive, in strings, into the image."""
    return data.decode("utf-8-sig", errors="surrogateescape")


class SourceFile:
    """A file's `lines`, which can be read as statements any number of times."""

    def __init__(self, text: str, path: str | None, diagnostics: Diagnostics, strict: bool) -> None:
        self._path, self._diagnostics, self._strict = path, diagnostics, strict
        self.text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
        self.lines = self.text.split("\n", MAX_LINES)
        if len(self.lines) > MAX_LINES:
            line = Line(path, MAX_LINES, self.lines[-1], "", None)
            message = f"a source may have at most {MAX_LINES:,} lines"
            raise diagnostics.fatal(line, SourceError(0, message))
        # With a line break in front, the first line starts like any other.
        self._code = _COMMENT.sub(self._blank, "\n" + self.text).split("\n")[1:]

    def statements(self, caller: Line | None = None) -> Iterator[Line]:
        for number, code in enumerate(self._code):
            code = code.rstrip()
            if code:
                line = Line(self._path, number, self.lines[number], code, caller)
                if ";" in code or len(code) > MAX_LINE_LENGTH:
                    yield from split_statements(line, self._diagnostics, self._strict)
                else:
                    yield line

    def _blank(self, match: re.Match[str]) -> str:
        """Return what takes the place of a comment, a string or a character constant."""
        found = match[0]
        if found.startswith("//"):
            return ""
        if found.startswith("\n"):  # A line that starts with # is a comment to GNU as.
            return found if self._strict or re.match(_PREPROCESSOR, found.lstrip()) else "\n"
        if not found.startswith("/*"):
            return found
        if match["unclosed"] is not None:
            before = match.string[1 : match.start()]
            number = before.count("\n")
            error = SourceError(len(before.rpartition("\n")[2]), "this comment has no closing */")
            self._diagnostics.note(Line(self._path, number, self.lines[number], "", None), error)
        return "\n".join(" " * len(part) for part in found.split("\n"))


def split_statements(line: Line, diagnostics: Diagnostics, strict: bool) -> Iterator[Line]:
    """Yield the statements that semicolons separate on a line."""
    if len(line.code) > MAX_LINE_LENGTH:
        message = f"a line may have at most {MAX_LINE_LENGTH} characters of code"
        diagnostics.note(line, SourceError(MAX_LINE_LENGTH, message))
    elif strict:
        diagnostics.note(line, outside_subset(line.code.index(";"), "';'"))
    else:
        for part in re.finditer(rf"(?:{STRING}|{CHARACTER}|[^;])+", line.code):
            if part[0].strip():
                yield line.with_code(" " * part.start() + part[0].rstrip())


def explain_stray(character: str, code: str) -> str:
    """Return the message for a statement that starts with something other than a name."""
    if re.match(_PREPROCESSOR, code.lstrip()):
        return "this line is for the C preprocessor; run the source through 'cpp -P' first"
    hint = "; comments start with //" if character in "#@" else ""
    return f"expected an instruction or a label, not {character!a}{hint}"
