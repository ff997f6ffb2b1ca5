"""Macros: their parameters, the arguments of a call, and the substitution of one for the other."""

import re

from armv8_tools.assembler.errors import SourceError
from armv8_tools.assembler.line import Line
from armv8_tools.assembler.source import CHARACTER, NAME, STRING

_WORD = rf"[\w.$]+|{STRING}|{CHARACTER}"


def split_arguments(text: str) -> list[str]:
    """Split text at commas, and at spaces between two words: `1 + 2 3` is `1+2` and `3`."""
    text = text.strip()
    if not re.search(r"""[\s"']""", text):
        return text.split(",") if text else []
    arguments = [""]
    after_word = False
    for space, word, other in re.findall(rf"(\s*)(?:({_WORD})|(\S))", text):
        if other == ",":
            arguments.append("")
        elif space and word and after_word and arguments[-1].count("(") <= arguments[-1].count(")"):
            arguments.append(word)
        else:
            arguments[-1] += (" " if space and word and after_word else "") + word + other
        after_word = bool(word)
    return arguments


def unquote(argument: str) -> str:
    return argument[1:-1] if re.fullmatch(STRING, argument) else argument


def substitute(code: str, values: dict[str, str]) -> str:
    """Replace each `\\name` that has a value, and drop each `\\()`, which only ends a name."""
    return re.sub(
        rf"\\({NAME}|@|\(\))",
        lambda match: "" if match[1] == "()" else values.get(match[1], match[0]),
        code,
    )


class Macro:
    """A macro, from the text after `.macro`, which starts at `column`, and the lines below."""

    def __init__(self, header: str, column: int, body: list[Line]) -> None:
        self.body = body
        name = re.match(rf"\s*({NAME})\s*,?", header)
        if not name:
            raise SourceError(column, ".macro takes a name, and then its parameters")
        self.name = name[1].lower()
        self._defaults: dict[str, str] = {}
        self._required: list[str] = []
        self._takes_rest = False
        for text in split_arguments(header[name.end() :]):
            parameter = re.fullmatch(rf"({NAME})(:req|:vararg)?(?:=(.*))?", text)
            if not parameter or parameter[1] in self._defaults or self._takes_rest:
                forms = "name, name=default, name:req or, last, name:vararg"
                raise SourceError(column, f"expected a new parameter as {forms}, not {text!a}")
            self._defaults[parameter[1]] = unquote(parameter[3] or "")
            self._takes_rest = parameter[2] == ":vararg"
            if parameter[2] == ":req":
                self._required.append(parameter[1])

    def bind(self, text: str, column: int) -> dict[str, str]:
        """Return each parameter's value in a call whose arguments are `text`."""
        names = list(self._defaults)
        values = self._defaults.copy()
        arguments = split_arguments(text)
        for index, argument in enumerate(arguments):
            keyword = re.fullmatch(rf"({NAME})=(?!=)(.*)", argument)
            if keyword:
                if keyword[1] not in values:
                    raise SourceError(column, f"'{self.name}' has no parameter '{keyword[1]}'")
                values[keyword[1]] = unquote(keyword[2])
            elif self._takes_rest and index == len(names) - 1:
                values[names[index]] = ",".join(arguments[index:])
                break
            elif index >= len(names):
                message = f"too many arguments: '{self.name}' takes {len(names)}"
                raise SourceError(column, message)
            elif argument:
                values[names[index]] = unquote(argument)
        for name in self._required:
            if not values[name]:
                raise SourceError(column, f"'{self.name}' needs a value for '{name}'")
        return values
