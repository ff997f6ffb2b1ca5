"""Notes each module that a controller imports and each file that it reads, as it does so.

Python raises an audit event for each (PEP 578). A digest is taken at that moment, so a file that is
edited after it was read is no change: the controller goes on with what it has.
"""

import atexit
import contextlib
import os
import stat
import sys
import threading
import time
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any, Literal

from rackinsert_ros.control.policy.onnx_file import is_onnx
from rackinsert_ros.control.user_code import is_users
from rackinsert_ros.runs.inputs import native
from rackinsert_ros.runs.inputs.ledger import ABSENT, WRITTEN, Input, file_digest
from rackinsert_ros.runs.inputs.named import may_hold_weights, texts_in
from rackinsert_ros.runs.inputs.scope import can_be_input

_Use = Literal["read", "write", "either"]
_LAUNCH_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"}
_EVENTS = {
    *("open", "exec", "import", "ctypes.dlopen", "os.rename", "os.remove", "sqlite3.connect"),
    *(native.READ_EVENT, native.WRITE_EVENT, *_LAUNCH_EVENTS),
}
_CLOCK_TICK = 0.01  # s by which the time on a file may lag behind `time.time`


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
        parameters: the controller's. A file that they or the user's modules name is an input even
            if nothing is seen to open it, since a library may do so from C.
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
        self._named: dict[Path, tuple[int, ...]] = {}  # with a stamp during their first trial
        self._opened: set[Path] = set()
        self._writable: dict[Path, _File] = {}  # those that were opened to read and to write
        self._launch_time: float | None = None  # of the first program since the last `take`
        for text in texts_in(parameters):
            self._note_name(Path(text))
        native.audit_native_files()
        sys.addaudithook(self._on_event)
        atexit.register(self.stop)  # a finaliser may open a file when this module is already gone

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
            for path, file in list(self._writable.items()):
                self._check_writable(path, file)
            self._launch_time = None
            inputs = []
            for path, file in self._unreported.items():
                was_temporary = file.digest != ABSENT and not os.path.lexists(path)
                if file.name or not was_temporary:
                    file.name = file.name or self._new_name(path, file)
                    inputs += [Input(file.name, str(path), each) for each in file.unreported]
                file.unreported = []
            self._unreported = {}
            return inputs

    def _note_name(self, given: Path) -> None:
        if may_hold_weights(given):
            self._named.setdefault(given, stamp_of(given))

    def _note_names_in(self, module: CodeType) -> None:
        """A name in a module may be relative to the working folder, or to the module's own."""
        source = absolute(module.co_filename)
        if self._files[source] and is_users(source):
            for text in set(texts_in(module)):
                self._note_name(Path(text))
                self._note_name(source.parent / text)

    def _read_named(self) -> None:
        """One that changes in its first trial is the controller's output."""
        for given, first_stamp in list(self._named.items()):
            path = absolute(self._folder / given)
            if path in self._opened:
                del self._named[given]
            elif first_stamp and stamp_of(path) != first_stamp:
                self._write(path, by_relative_path=not given.is_absolute())
            else:
                self._read(path, by_relative_path=not given.is_absolute())
                self._named[given] = ()

    def _check_writable(self, path: Path, file: _File) -> None:
        """A database or a mapped array is an input for as long as its content stays the same."""
        stamp = stamp_of(path)
        has_changed = stamp != file.stamp and file_digest(path) != file.digest
        file.stamp = stamp
        sqlite_log = Path(f"{path}-wal")  # which may hold the changes until the process ends
        if has_changed or may_hold_weights(sqlite_log):
            self._write(path, file.by_relative_path)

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
        if self._stopped or event not in _EVENTS or getattr(self._thread, "paused", False):
            return
        if event in _LAUNCH_EVENTS:
            self._launch_time = self._launch_time or time.time() - _CLOCK_TICK
            return
        with self.paused(), contextlib.suppress(OSError, ValueError):
            given, use = _access(event, arguments)
            if not isinstance(given, str | bytes | os.PathLike):
                return
            with self._lock:
                self._note_use(Path(os.fsdecode(given)), use)
                if event == "exec":
                    self._note_names_in(arguments[0])

    def _note_use(self, given: Path, use: _Use) -> None:
        path = absolute(given)
        self._opened.add(path)
        file = self._file(path, by_relative_path=not given.is_absolute())
        if file is None or file.digest == WRITTEN:
            return
        if path in self._writable:
            self._check_writable(path, file)
        if use == "either" and path.is_file() and path.stat().st_size > 0:
            self._writable[path] = file
        elif use != "read":
            self._write(path, file.by_relative_path)
        self._read(path, file.by_relative_path)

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
            self._writable.pop(path, None)
            self._unreported[path] = file

    def _read(self, path: Path, by_relative_path: bool) -> None:
        file = self._file(path, by_relative_path)
        if file is None or file.digest == WRITTEN:
            return
        stamp = stamp_of(path)
        if stamp and not file.stamp and self._is_from_program(path):
            self._write(path, by_relative_path)
        elif stamp != file.stamp:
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

    def _is_from_program(self, path: Path) -> bool:
        """Whether a program that the controller started in this trial can have made the file."""
        return self._launch_time is not None and path.stat().st_mtime >= self._launch_time


def _access(event: str, arguments: tuple[Any, ...]) -> tuple[object, _Use]:
    """The path in an audit event, or else something that is no path; and what is done with it."""
    if event == "open":
        # A traceback reads the source of each of its lines, as it is by then.
        for_traceback = sys._getframe(2).f_globals.get("__name__") == "tokenize"
        return None if for_traceback else arguments[0], _use_of(arguments[2])
    if event == "exec":  # of a module's code, also when that comes from `__pycache__`
        source = getattr(arguments[0], "co_filename", "")
        return source if source.endswith(".py") and Path(source).is_file() else None, "read"
    if event == "import":  # which has a file only for an extension module
        return arguments[1], "read"
    if event == "ctypes.dlopen":  # a name without a folder is that of a library of the system
        return arguments[0] if os.sep in str(arguments[0]) else None, "read"
    if event == "sqlite3.connect":
        database = os.fsdecode(arguments[0])
        if database.startswith("file:"):
            database = urllib.parse.unquote(urllib.parse.urlsplit(database).path)
        return database, "either"
    if event == "os.rename":
        return arguments[1], "write"
    return arguments[0], "read" if event == native.READ_EVENT else "write"


def _use_of(open_flags: int) -> _Use:
    if open_flags & (os.O_WRONLY | os.O_APPEND | os.O_TRUNC):
        return "write"
    return "either" if open_flags & os.O_RDWR else "read"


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


def absolute(path: str | Path) -> Path:
    """Without following links, which may come to lead elsewhere, or be absent on a Ray node."""
    return Path(os.path.abspath(path))  # noqa: PTH100
