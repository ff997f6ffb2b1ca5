"""Names the folders of a sweep's runs, so that no two runs share one on any disk."""

import hashlib
import re
from collections.abc import Collection, Iterable

Name = tuple[str, ...]
"""What a folder stands for: a controller's name, or a `KEY=VALUE` for each varied key."""

_MAX_LENGTH = 80


def folder_name(name: Name, set_apart: Collection[Name]) -> str:
    """If it is among those `set_apart`, it ends in `~` and a digest. No other has a `~`."""
    usual = _safe(",".join(name))
    if name in set_apart:
        return f"{usual}~{_digest(name)}"
    return usual


def clashing(names: Iterable[Name], stored: Collection[Name]) -> list[Name]:
    """Those of `names` whose usual folder a stored or an earlier one has, if case is ignored.

    A name that is `stored` keeps the folder that it has, so it is never among them.
    """
    taken = {folder_name(name, ()).lower() for name in stored}
    found = []
    for name in names:
        if name in stored:
            continue
        folder = folder_name(name, ()).lower()
        if folder in taken:
            found.append(name)
        taken.add(folder)
    return found


def _safe(text: str) -> str:
    """The text itself where every system takes it, and else a form in ASCII with a digest."""
    safe = re.sub(r"[^A-Za-z0-9_.=,+-]+", "_", text).strip(".")[:_MAX_LENGTH]
    if safe and safe == text:
        return text
    return f"{safe}-{_digest(text)}"


def _digest(value: str | Name) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:8]
