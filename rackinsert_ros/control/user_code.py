"""Tells the user's own files from those of libraries, of the system and of RackInsert."""

import functools
import importlib.metadata
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
# Some libraries follow the links in a path before they open it.
_OURS = (PACKAGE, PACKAGE.resolve())
_SYSTEM: tuple[Path | str, ...] = (
    *(_STANDARD_LIBRARY, _STANDARD_LIBRARY.resolve()),
    *("/proc", "/sys", "/etc", "/lib", "/usr/lib", "/usr/share", "/opt/ros"),
)
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_COLCON_MARK = ".colcon_install_layout"


def is_users(path: Path) -> bool:
    """Whether the file at an absolute path is the user's.

    A package that pip or colcon built from a checkout is, although it is installed.
    """
    if any(map(path.is_relative_to, _OURS)):
        return False
    for folder in path.parents:
        if _is_install_folder(folder):
            return path.relative_to(folder).parts[0] in _installed_from_source(folder)
    return not _is_systems(path)


def holds_libraries(folder: Path) -> bool:
    """Whether an absolute entry of `sys.path` is one that libraries are installed in."""
    return _is_install_folder(folder) or _is_systems(folder)


def _is_systems(path: Path) -> bool:
    return any(map(path.is_relative_to, _SYSTEM))


@functools.cache
def _is_install_folder(folder: Path) -> bool:
    if folder.name not in _INSTALL_FOLDERS:
        return False
    return not any((each / _COLCON_MARK).exists() for each in folder.parents)


@functools.cache
def _installed_from_source(folder: Path) -> set[str]:
    """The names in `folder` that pip built from a checkout."""
    names = set()
    for mark in folder.glob("*.dist-info/direct_url.json"):
        distribution = importlib.metadata.Distribution.at(mark.parent)
        if '"archive_info"' not in (distribution.read_text(mark.name) or ""):
            names |= {file.parts[0] for file in distribution.files or ()}
    return {name for name in names if not name.endswith(".dist-info")}
