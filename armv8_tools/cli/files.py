"""Reading and writing the user's files."""

import os
from pathlib import Path

from armv8_tools.cli.command import BadInput
from armv8_tools.isa.bits import MEMORY_BYTES, WORD_BYTES
from armv8_tools.isa.encodings import decode

# How each kind of text output begins.
_STARTS = {"dump": b"Registers:", "waveform": b"$comment "}
_HEAD_BYTES = 16 * WORD_BYTES
# Files that a flat image could be taken for: ELF, archives, PDF, pictures, NumPy's and HDF5's.
_OTHER_FORMATS = (
    *(b"\x7fELF", b"!<arch>", b"PK\x03\x04", b"%PDF", b"\x89PNG", b"\xff\xd8\xff\xe0"),
    *(b"\x93NUMPY", b"\x89HDF"),
)
_IMAGE_SUFFIXES = (".bin", ".img")


def is_source(path: Path) -> bool:
    return path.suffix.lower() in (".s", ".asm")


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file, or refuse it without reading on once it passes `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise BadInput(f"{path} is larger than the limit of {limit >> 20} MiB")
    return data


def read_image(path: Path) -> bytes:
    return read_bytes(path, MEMORY_BYTES)


def require_distinct(*paths: Path | None) -> None:
    """Refuse to go on if writing one of the files would destroy another."""
    seen = set()
    for path in filter(None, paths):
        real = os.path.realpath(path)
        if real in seen:
            raise BadInput(f"{path} is named twice, so it would be overwritten")
        seen.add(real)


def require_replaceable(path: Path | None, kind: str) -> None:
    """Refuse to go on if writing would destroy a file that is no earlier output of this kind.

    Args:
        path: where the output is to go, if anywhere.
        kind: `image`, `dump` or `waveform`. No `Literal`: loading `typing` slows a command down.

    Raises:
        BadInput: it would, or the file cannot be read.
    """
    if path is None or _is_stream(path) or not os.path.isfile(path):  # noqa: PTH113, never raises
        return
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if kind == "image":
        is_earlier_output = _may_be_image(path.resolve(), head)
    else:
        is_earlier_output = head.startswith(_STARTS[kind])
    if head and not is_earlier_output:
        raise BadInput(f"{path} exists, and is no earlier {kind}; remove it, or name another")


def _may_be_image(path: Path, head: bytes) -> bool:
    """A flat image has no header, so it is known by its name, or by beginning with code."""
    if is_source(path) or head.startswith(_OTHER_FORMATS) or path.stat().st_size > MEMORY_BYTES:
        return False
    if path.suffix.lower() in _IMAGE_SUFFIXES:
        return True
    return _is_code(head) and not head.isascii()


def _is_code(data: bytes) -> bool:
    """One random word in four is an instruction, so the first and most of the others must be."""
    starts = range(0, len(data) - WORD_BYTES + 1, WORD_BYTES)
    words = [int.from_bytes(data[start : start + WORD_BYTES], "little") for start in starts]
    are_instructions = [decode(word) is not None for word in words if word]  # 0 is padding
    if not are_instructions or not are_instructions[0]:
        return False
    return sum(are_instructions) >= 0.75 * len(are_instructions)


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or a file that the shell opened, such as /dev/stdout."""
    if str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    return os.path.exists(path) and not path.is_file()  # noqa: PTH110, never raises


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file whole, or leave the old one as it was. A link is followed."""
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.part")  # The next write reuses what a kill leaves.
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
