"""Notes each module that a controller imports and each file that it reads, as it does so.

Python raises an audit event for each (PEP 578). A digest is taken at that moment, so a file that is
edited after it was read is no change: the controller goes on with what it has.
"""

import contextlib
import os
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rackinsert_ros.control.policy.onnx_file import is_onnx
from rackinsert_ros.runs.inputs import native
from rackinsert_ros.runs.inputs.ledger import ABSENT, WRITTEN, Input, file_digest
from rackinsert_ros.runs.inputs.scope import can_be_input

_WRITING = os.O_WRONLY | os.O_RDWR
_EVENTS = {
    *("open", "exec", "import", "ctypes.dlopen", "os.rename", "os.remove", "sqlite3.connect"),
    *(native.READ_EVENT, native.WRITE_EVENT),
}
# A parameter that names such a file may name an output. If it is an input, Python reads it.
_OUTPUT_SUFFIXES = {
    ".log",
    ".txt",
    ".csv",
    ".tsv",
    ".json",
    ".jsonl",
    ".png",
    ".mp4",
    ".avi",
    ".db",
}


@dataclass
class _File:
    """What this process has done with one file."""

    by_relative_path: bool
    name: str = ""  # as `Input` has it, from the first report on
    stamp: tuple[int, ...] | None = None  # of the version that was last read
    digest: str = ""  # likewise
    unreported: list[str] = field(default_factory=list)  # digests
    parts: set[Path] = field(default_factory=set)  # further files that are read with it


class FileWatch:
    """Watches all threads of this process, from now until `stop`.

    Args:
        parameters: the controller's. A file that they name is an input even if nothing is seen to
            open it, since a library may do so from C.
    """

    def __init__(self, parameters: object = ()) -> None:
        self._folder = Path.cwd()
        self._files: dict[Path, _File | None] = {}  # None for one that is no input
        self._unreported: dict[Path, _File] = {}
        self._names: set[str] = set()
        self._import_folders: list[Path] = []
        self._lock = threading.RLock()
        self._thread = threading.local()
        self._stopped = False
        named = filter(_may_hold_weights, texts_in(parameters))
        self._named = {text: stamp_of(absolute(text)) for text in named}
        self._had_trial = False
        self._opened: set[Path] = set()
        native.audit_native_files()
        sys.addaudithook(self._on_event)

    def stop(self) -> None:
        """Python cannot remove an audit hook, so from now on it does nothing."""
        self._stopped = True

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """What this thread reads in the block is not the controller's."""
        before = getattr(self._thread, "paused", False)
        self._thread.paused = True
        try:
            yield
        finally:
            self._thread.paused = before

    def take(self, after_trial: bool = False) -> list[Input]:
        """The inputs that are new or have changed since the last call.

        Call it once the controller is loaded, and then after each trial.
        """
        with self._lock, self.paused():
            if not self._import_folders:
                self._import_folders = [absolute(entry) for entry in sys.path]
            if after_trial:
                self._read_named()
            inputs = []
            for path, file in self._unreported.items():
                was_temporary = file.digest != ABSENT and not os.path.lexists(path)
                if file.name or not was_temporary:
                    file.name = file.name or self._new_name(path, file)
                    inputs += [Input(file.name, str(path), each) for each in file.unreported]
                file.unreported = []
            self._unreported = {}
            return inputs

    def _read_named(self) -> None:
        for text, stamp in list(self._named.items()):
            path = self._folder / text
            is_output = not self._had_trial and stamp_of(path) != stamp
            if is_output or absolute(path) in self._opened:
                del self._named[text]
            else:
                self._read(absolute(path), by_relative_path=not Path(text).is_absolute())
        self._had_trial = True

    def _new_name(self, path: Path, file: _File) -> str:
        """Relative to the working folder, or to where modules are imported from, if it can be."""
        folders = [folder for folder in self._import_folders if path.is_relative_to(folder)]
        name = str(path)
        if file.by_relative_path:
            name = f"./{os.path.relpath(path, self._folder)}"
        elif folders:
            name = path.relative_to(max(folders, key=lambda each: len(each.parts))).as_posix()
        if name in self._names:
            return str(path)
        self._names.add(name)
        return name

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or self._stopped or getattr(self._thread, "paused", False):
            return
        with self.paused(), contextlib.suppress(OSError, ValueError):
            given, writes = _access(event, arguments)
            if not isinstance(given, str | bytes | os.PathLike):
                return
            text = os.fsdecode(given)
            path = absolute(text)
            with self._lock:
                self._opened.add(path)
                if writes:
                    self._write(path, not Path(text).is_absolute())
                else:
                    self._read(path, not Path(text).is_absolute())

    def _file(self, path: Path, by_relative_path: bool) -> _File | None:
        if path not in self._files:
            counts = can_be_input(path) and not _is_stream(path)
            self._files[path] = _File(by_relative_path) if counts else None
        return self._files[path]

    def _write(self, path: Path, by_relative_path: bool) -> None:
        file = self._file(path, by_relative_path)
        if file and file.digest != WRITTEN:
            file.digest = WRITTEN
            file.unreported = [WRITTEN]
            self._unreported[path] = file

    def _read(self, path: Path, by_relative_path: bool) -> None:
        file = self._file(path, by_relative_path)
        if file is None or file.digest == WRITTEN:
            return
        stamp = stamp_of(path)
        if stamp != file.stamp:
            file.stamp = stamp
            digest = file_digest(path)
            if digest != file.digest:
                file.digest = digest
                file.unreported.append(digest)
                self._unreported[path] = file
            if is_onnx(path.name) and digest != ABSENT:
                file.parts = native.external_data(path) - {path}
        for part in file.parts:
            self._read(absolute(part), by_relative_path)


def _access(event: str, arguments: tuple[Any, ...]) -> tuple[object, bool]:
    """The path in an audit event, or else something that is no path; and whether it is written."""
    if event == "open":
        # A traceback reads the source of each of its lines, as it is by then.
        for_traceback = sys._getframe(2).f_globals.get("__name__") == "tokenize"
        return None if for_traceback else arguments[0], bool(arguments[2] & _WRITING)
    if event == "exec":  # of a module's code, also when that comes from `__pycache__`
        source = getattr(arguments[0], "co_filename", "")
        return source if source.endswith(".py") and Path(source).is_file() else None, False
    if event == "import":  # which has a file only for an extension module
        return arguments[1], False
    if event == "ctypes.dlopen":  # a name without a folder is that of a library of the system
        return arguments[0] if os.sep in str(arguments[0]) else None, False
    if event == "os.rename":
        return arguments[1], True
    return arguments[0], event != native.READ_EVENT


def stamp_of(path: Path) -> tuple[int, ...]:
    """What changes whenever the content does. It is empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or a folder, or the file that this process prints to."""
    try:
        status = path.stat()
        printed_to = any(os.path.samestat(status, os.fstat(each)) for each in (1, 2))
    except OSError:
        return False
    return printed_to or not stat.S_ISREG(status.st_mode)


def _may_hold_weights(text: str) -> bool:
    path = Path(text)
    try:
        has_content = path.is_file() and path.stat().st_size > 0
    except (OSError, ValueError):  # a text that cannot be a name
        return False
    return has_content and path.suffix.lower() not in _OUTPUT_SUFFIXES


def absolute(path: str | Path) -> Path:
    """Without following links, which may come to lead elsewhere, or be absent on a Ray node."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def texts_in(value: object) -> Iterable[str]:
    """Each text in nested dicts and lists."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
