"""Finds the files that a controller's parameters and code name, which C code may open unseen."""

from collections.abc import Iterable
from pathlib import Path
from types import CodeType

# Such a file may be an output. If it is an input, Python nearly always reads it.
_OUTPUT_SUFFIXES = {
    *(".log", ".txt", ".csv", ".tsv", ".json", ".jsonl", ".db"),
    *(".png", ".jpg", ".svg", ".pdf", ".html", ".gif", ".mp4", ".avi"),
}


def texts_in(value: object) -> Iterable[str]:
    """Each text in nested dicts and lists, and among the constants of code."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, CodeType):
        yield from texts_in(value.co_consts)
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from texts_in(each)


def may_hold_weights(path: Path) -> bool:
    """Whether it is a file with some content, which does not look like a log or a picture."""
    try:
        has_content = path.is_file() and path.stat().st_size > 0
    except (OSError, ValueError):  # made of a text that cannot be a name
        return False
    return has_content and path.suffix.lower() not in _OUTPUT_SUFFIXES
