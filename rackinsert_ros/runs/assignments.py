"""Reads `KEY=VALUE`, as `--set` and `--param` take it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from rackinsert_ros.config import merged
from rackinsert_ros.errors import InputError
from rackinsert_ros.yaml_parser import parse_yaml

# A launch argument is one text, with spaces or commas before each further key.
_SEPARATOR = re.compile(r"[\s,]+(?=[A-Za-z_][\w.]*=)")
_QUOTED = re.compile(r""" "(\\.|[^"])*" | '[^']*' """, re.VERBOSE)
_COMMENT = re.compile(r"(^|\s)#")


def nested_values(given: object, untyped: bool = False) -> dict[str, Any]:
    """Values by key, where a dot in a key leads into a mapping. A later value replaces an earlier.

    Args:
        given: a mapping, a list of `KEY=VALUE`, or one text of several. Each VALUE is YAML.
        untyped: no model will check the values; see `parse_yaml`.

    Raises:
        ValueError: it is none of these.
    """
    if isinstance(given, str):
        given = _SEPARATOR.split(given.strip()) if given.strip() else []
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif isinstance(given, list | tuple):
        pairs = [_parse(str(text), untyped) for text in given]
    else:
        raise ValueError(f"give a dict or KEY=VALUE, not {given!r:.60}")
    values: dict[str, Any] = {}
    for key, value in pairs:
        for name in reversed(str(key).split(".")):
            value = {name: value}
        values = merged(values, value)
    return values


def as_yaml(value: object) -> str:
    """A value of JSON, as a user would type it after `KEY=`."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def parse_value(text: str, key: str, untyped: bool) -> Any:
    """The YAML value that was typed after `key=`.

    Raises:
        InputError: it is not valid, or YAML would drop a part of it as a comment.
    """
    if _COMMENT.search(_QUOTED.sub("''", text)):
        raise InputError(f"{key}: # begins a comment in {text!r:.60}; put the value in quotes")
    return parse_yaml(text.encode(errors="surrogateescape"), key, untyped)


def _parse(text: str, untyped: bool) -> tuple[str, Any]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not value or not all(key.split(".")) or key.endswith(":"):
        raise ValueError(f"write {text!r:.60} as KEY=VALUE")
    return key, parse_value(value, key, untyped)
