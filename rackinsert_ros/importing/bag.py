"""Opens a rosbag2, and words whatever is wrong with it."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags.rosbag2 import Reader

from rackinsert_ros.errors import InputError, one_line

_METADATA = "metadata.yaml"
_STORAGE_SUFFIXES = (".mcap", ".db3")
_URI_SIGNS = frozenset("?#%")

Message = tuple[str, int, bytes]
"""Its topic, when it was recorded in ns, and its CDR."""


class Bag:
    """An open bag. Use `open_bag`.

    Attributes:
        path: its folder, or its one file.
        types: by topic, for those that have a message.
        start: when its first message was recorded, in ns.
    """

    def __init__(self, path: Path, reader: Reader) -> None:
        self.path = path
        self.types = {each.topic: each.msgtype for each in reader.connections if each.msgcount}
        self.start = reader.start_time
        self._reader = reader

    def topics_of(self, message_type: str) -> list[str]:
        """Sorted by name."""
        return sorted(topic for topic, kind in self.types.items() if kind == message_type)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """In the order of recording. Raises `InputError` at a part that is corrupt."""
        connections = [each for each in self._reader.connections if each.topic in topics]
        with _reading(self.path):
            for connection, recorded, data in self._reader.messages(connections):
                yield connection.topic, recorded, data


@contextlib.contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a bag for the length of the block.

    Args:
        path: its folder or its `metadata.yaml`, or one `.mcap` or `.db3` file.

    Raises:
        InputError: it is no rosbag2, or is corrupt.
    """
    path = _bag_at(path)
    _check_no_journal(path)
    with contextlib.ExitStack() as stack:
        with _reading(path):
            reader = stack.enter_context(Reader(_fit_for_uri(path, stack)))
        yield Bag(path, reader)


def _fit_for_uri(path: Path, stack: contextlib.ExitStack) -> Path:
    """`path`, or a link to it that lasts as long as `stack`. rosbags gives SQLite it unquoted."""
    if not _URI_SIGNS.intersection(str(path)):
        return path
    link = Path(stack.enter_context(tempfile.TemporaryDirectory()), "bag")
    if path.is_file():
        link = link.with_suffix(path.suffix)
    link.symlink_to(path)
    return link


def _check_no_journal(path: Path) -> None:
    """The reader would pass over the messages that a killed recorder left in SQLite's journal."""
    journals = path.glob("*.db3-wal") if path.is_dir() else [Path(f"{path}-wal")]
    for journal in journals:
        if journal.is_file() and journal.stat().st_size:
            raise InputError(
                f"{journal} holds messages that are not yet in the bag; stop its recorder, or if "
                "that was killed, run PRAGMA wal_checkpoint on the .db3 file with sqlite3"
            )


def _bag_at(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"there is no {path}; name a bag's folder, or its .mcap or .db3 file")
    if path.is_dir():
        return path if (path / _METADATA).exists() else _only_file_in(path)
    if path.name == _METADATA:
        return path.parent
    if path.suffix == ".bag":
        raise InputError(f"{path} is a bag of ROS 1; convert it with rosbags-convert")
    if path.suffix == ".zstd":
        raise InputError(f"{path} is compressed; name its bag's folder, or unpack it with zstd -d")
    if path.suffix not in _STORAGE_SUFFIXES:
        raise InputError(f"{path} is no rosbag2; name a bag's folder, or its .mcap or .db3 file")
    return path


def _only_file_in(folder: Path) -> Path:
    """A recorder that is killed writes no metadata."""
    files = [path for path in folder.iterdir() if path.suffix in _STORAGE_SUFFIXES]
    if len(files) == 1:
        return files[0]
    if files:
        raise InputError(f"{folder} has no {_METADATA}; make it with ros2 bag reindex")
    raise InputError(f"{folder} has no {_METADATA}, and no .mcap or .db3 file; name a bag's folder")


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # rosbags passes on those of SQLite, zstd, lz4 and struct
        raise InputError(
            f"cannot read the bag {path} ({one_line(error)}); copy it again or, if its recorder "
            "was killed, mend it with mcap recover or ros2 bag reindex"
        ) from error
