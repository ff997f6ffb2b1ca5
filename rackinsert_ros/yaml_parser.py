"""Parses YAML 1.2 within limits, and notes what its author may have meant otherwise."""

import functools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import Reader, ReaderError

from rackinsert_ros.errors import InputError, one_line

MAX_DEPTH = 32
MAX_VALUES = 100_000  # with aliases and merge keys expanded
_TAG = "tag:yaml.org,2002:"
# Unquoted text that people write for something else, and what YAML 1.2 would need.
_MISTAKEN_TEXT = {
    r"yes|on|true": "true",
    r"no|off|false": "false",
    r"none|null": "null",
    r"[-+\N{MINUS SIGN}]?\d+,\d+(e[-+]?\d+)?": "a number with a decimal point",
    r"\N{MINUS SIGN}[\d.]+(e[-+]?\d+)?": "a number with a plain minus sign",
}


@dataclass(frozen=True)
class ParsedYaml:
    data: Any
    warnings: list[str]
    text_warnings: list[str]
    """Of text such as `no`. They matter only where no model says which type a value has."""


def parse_yaml(
    content: bytes, source: str | Path, may_be_empty: Collection[str] = ()
) -> ParsedYaml:
    """Parse one document, in UTF-8 or in UTF-16 with a byte-order mark.

    Raises `InputError` for invalid YAML, and beyond `MAX_DEPTH` or `MAX_VALUES`. Errors and
    warnings name `source` and the line. The keys in `may_be_empty` get no warning without a value.
    """
    parser = YAML(typ="safe", pure=True)
    parser.Reader, parser.Constructor = _ReaderOfTabs, _Constructor
    parser.max_depth = MAX_DEPTH + 1
    try:
        root = parser.compose(content)
        if root is None:
            return ParsedYaml(None, [], [])
        nodes = _nodes_within_limits(root, source)  # first, since construction expands merge keys
        warnings = [text for node in nodes for text in _warnings(node, source, may_be_empty)]
        text_warnings = [text for node in nodes for text in _text_warnings(node, source)]
        return ParsedYaml(parser.constructor.construct_document(root), warnings, text_warnings)
    except InputError:
        raise
    except MaxDepthExceededError:
        raise too_deep(source) from None
    except Exception as error:  # ruamel.yaml also refuses input by assertions and failed look-ups
        raise _refusal(error, content, source) from error


def too_deep(source: str | Path) -> InputError:
    return InputError(f"{source} is nested more than {MAX_DEPTH} levels deep; flatten it")


def too_many_values(source: str | Path) -> InputError:
    return InputError(f"{source} expands to over {MAX_VALUES} values; use fewer aliases")


class _ReaderOfTabs(Reader):
    """YAML allows a tab wherever it allows a space, but to indent. ruamel.yaml does not.

    Its scanner finds tokens with `peek`, and copies their text with `prefix`. So it is shown spaces
    here, and a tab inside a value stays a tab.
    """

    def peek(self, index: int = 0) -> str:
        return self._with_spaces[self.pointer + index]

    @functools.cached_property
    def _with_spaces(self) -> str:
        indent, escaped_tab = r"(?<![^\r\n])[ \t]+(?=[^\s#\0])", r"\\\t"
        pattern = rf"({indent}|{escaped_tab})|\t"
        return re.sub(pattern, lambda match: match[1] or " ", self.buffer)


class _Constructor(SafeConstructor):
    """Gives the line of a value that does not fit its tag, such as `!!bool x` or `2026-13-01`."""

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            value = super().construct_object(node, deep)
            if isinstance(value, int):
                str(value)  # raises for one that is too long for any message to show
            return value
        except (ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
            problem = f"{node.value!r:.40} is not a valid {node.tag.removeprefix(_TAG)}"
            raise ConstructorError(problem=problem, problem_mark=node.start_mark) from error


def _nodes_within_limits(root: Node, source: str | Path) -> list[Node]:
    """Each value once, in the file's order, however many aliases it has."""
    found, waiting, count = {}, [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise too_deep(source)
        found[id(node)] = node
        children = list(_children(node, depth))
        count += len(children)
        if count > MAX_VALUES:
            raise too_many_values(source)
        waiting += reversed(children)
    return list(found.values())


def _children(node: Node, depth: int) -> Iterator[tuple[Node, int]]:
    if isinstance(node, SequenceNode):
        yield from ((item, depth + 1) for item in node.value)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                yield key, depth + 1
            if key.tag != f"{_TAG}merge":
                yield value, depth + 1
            elif isinstance(value, SequenceNode):
                yield value, depth - 1  # what is merged ends up at this mapping's own depth
            else:
                yield value, depth


def _warnings(node: Node, source: str | Path, may_be_empty: Collection[str]) -> Iterator[str]:
    if not isinstance(node, MappingNode):
        return
    seen = set()
    for key, value in node.value:
        if not isinstance(key, ScalarNode):
            continue
        place = f"{source}:{key.start_mark.line + 1}: {key.value!r:.60}"
        if value.tag == f"{_TAG}null" and not value.value and key.value not in may_be_empty:
            yield f"{place} has no value, and is read as null; give one, or write null"
        if key.value in seen:  # ruamel.yaml refuses this, but not beside a merge key
            yield f"{place} is given twice, and the last one counts; remove one"
        seen.add(key.value)


def _text_warnings(node: Node, source: str | Path) -> Iterator[str]:
    if not isinstance(node, ScalarNode) or node.tag != f"{_TAG}str" or node.style:
        return
    for pattern, meant in _MISTAKEN_TEXT.items():
        if re.fullmatch(pattern, node.value, re.IGNORECASE):
            yield (
                f"{source}:{node.start_mark.line + 1}: {node.value!r:.60} is text in YAML 1.2; "
                f"write {meant}, or put it in quotes if you mean the text"
            )


def _refusal(error: Exception, content: bytes, source: str | Path) -> InputError:
    if isinstance(error, ReaderError):
        return InputError(f"{source} is not plain text in UTF-8 ({error.reason}); save it as that")
    mark = getattr(error, "problem_mark", None)
    problem = one_line(getattr(error, "problem", None) or error)
    if not isinstance(error, YAMLError) and not problem:
        problem = "a tag does not fit its value; remove the tag"
    if r"'\t'" in problem:
        problem = "the line is indented with a tab; use spaces"
    if "\N{NO-BREAK SPACE}".encode() in content:
        problem += "; replace the file's no-break spaces with plain ones"
    place = f"{source}:{mark.line + 1}" if mark else source
    return InputError(f"{place}: not valid YAML: {problem:.300}")
