"""Which files can be a controller's inputs: the user's, and not the system's or a library's."""

import functools
import importlib.metadata
import site
import sys
import sysconfig
from pathlib import Path

from rackinsert_ros.runs.folder.reader import REPORT
from rackinsert_ros.runs.folder.results_file import PENDING, RESULTS

_PACKAGE = Path(__file__).parents[2]
_SYSTEM = ("/proc", "/sys", "/etc", "/lib", "/usr/lib", "/usr/share", "/opt/ros")
_OF_A_RUN = (RESULTS, PENDING, REPORT, f".{RESULTS}.part", f".{REPORT}.part", "trials")
_OF_A_SWEEP = ("sweep.json", "sweep.csv", REPORT)


def can_be_input(path: Path) -> bool:
    """`path` is absolute. Of RackInsert's own code, the shipped controllers count."""
    if "__pycache__" in path.parts or _is_result(path):
        return False
    if str(path) in sys.path and not path.exists():  # such as the zip of the standard library
        return False
    if path.is_relative_to(_PACKAGE):
        return path.is_relative_to(_PACKAGE / "control")
    for folder in _site_folders():
        if path.parent.is_relative_to(folder):
            return path.relative_to(folder).parts[0] in _installed_from_source(folder)
    others = (*_SYSTEM, sysconfig.get_path("stdlib"))
    return not any(path.is_relative_to(folder) for folder in others)


def _is_result(path: Path) -> bool:
    """A run's files change as it goes on, and a controller may look at them."""
    if path.name in _OF_A_SWEEP and path.with_name("sweep.json").exists():
        return True
    for each in (path, *path.parents):
        if each.name in _OF_A_RUN and each.with_name("trials").is_dir():
            return each.with_name(RESULTS).exists()
    return False


@functools.cache
def _site_folders() -> list[Path]:
    folders = [Path(each) for each in (*site.getsitepackages(), site.getusersitepackages())]
    return folders + [folder.resolve() for folder in folders]  # as some libraries name their files


@functools.cache
def _installed_from_source(folder: Path) -> set[str]:
    """The names in `folder` that pip built from a checkout, as a user's own package is."""
    names = set()
    for mark in folder.glob("*.dist-info/direct_url.json"):
        distribution = importlib.metadata.Distribution.at(mark.parent)
        if '"archive_info"' not in (distribution.read_text(mark.name) or ""):
            names |= {file.parts[0] for file in distribution.files or ()}
    return {name for name in names if not name.endswith(".dist-info")}
