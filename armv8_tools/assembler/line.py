"""A statement's text and where it came from."""


class Line:
    """One statement, on the line `number` (from 0) of the file `path`.

    `path` is None for the main file. `text` is the line as messages show it. `code` is the same
    with comments and other statements blanked in place, so that columns agree. `caller` is the
    macro call or `.include` that led here.
    """

    __slots__ = ("caller", "code", "number", "path", "text")

    def __init__(
        self, path: str | None, number: int, text: str, code: str, caller: "Line | None"
    ) -> None:
        self.path = path
        self.number = number
        self.text = text
        self.code = code
        self.caller = caller

    def outermost(self) -> "Line":
        """Return the line of the main file that led to this one."""
        line = self
        while line.caller:
            line = line.caller
        return line

    def with_code(self, code: str) -> "Line":
        return Line(self.path, self.number, self.text, code, self.caller)
