"""Reads `KEY=VALUE`, as `--set` and `--param` take it."""

import json
import logging
import re
from collections.abc import Mapping
from typing import Any

from rackinsert_ros.config import merged
from rackinsert_ros.yaml_parser import parse_yaml

# A launch argument is one text, with spaces or commas before each further key.
_SEPARATOR = re.compile(r"[\s,]+(?=[A-Za-z_][\w.]*=)")


def nested_values(given: object, typed: bool = True) -> dict[str, Any]:
    """Values by key, where a dot in a key leads into a mapping. A later value replaces an earlier.

    Args:
        given: a mapping, a list of `KEY=VALUE`, or one text of several. Each VALUE is YAML.
        typed: whether a model will check the values. If not, text such as `no` gets a warning.

    Raises:
        ValueError: it is none of these.
    """
    if isinstance(given, str):
        given = _SEPARATOR.split(given.strip()) if given.strip() else []
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif isinstance(given, list | tuple):
        pairs = [_parse(str(text), typed) for text in given]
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


def _parse(text: str, typed: bool) -> tuple[str, Any]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not value or not all(key.split(".")) or key.endswith(":"):
        raise ValueError(f"write {text!r:.60} as KEY=VALUE")
    parsed = parse_yaml(value.encode(errors="surrogateescape"), key)
    for warning in () if typed else parsed.text_warnings:
        logging.getLogger(__name__).warning("warning: %s", warning.replace(":1:", ":", 1))
    return key, parsed.data
