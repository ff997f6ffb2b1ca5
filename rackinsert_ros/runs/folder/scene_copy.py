"""Copies a user's scene into a run, with the files that it names, so that the run stands alone."""

import os
import shutil
from html.parser import HTMLParser
from pathlib import Path

_FOLDER_SETTINGS = ("assetdir", "meshdir", "texturedir")


def copy_scene(scene: Path, destination: Path) -> Path:
    """The files keep their places relative to each other. Returns the main file's copy."""
    files = _named_files(scene)
    root = os.path.commonpath([file.parent for file in files])
    for file in files:
        copy = destination / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return destination / scene.relative_to(root)


def _named_files(scene: Path) -> set[Path]:
    """Every file that a `file` attribute can mean, from any of the folders that MuJoCo tries."""
    documents, subfolders, names = [scene], {""}, set[str]()
    for document in documents:  # which grows on the way
        for tag, attributes in _Tags(document).found:
            subfolders |= {attributes.get(key, "") for key in _FOLDER_SETTINGS}
            named = {value for key, value in attributes.items() if key.startswith("file")}
            names |= named
            if tag in ("include", "model"):
                found = _existing({scene.parent, document.parent}, named) - set(documents)
                documents += [file for file in found if tag == "include" or file.suffix == ".xml"]
    folders = {document.parent / subfolder for document in documents for subfolder in subfolders}
    return {*documents, *_existing(folders, names)}


class _Tags(HTMLParser):
    """A document's start tags. An XML parser would refuse some files that MuJoCo accepts."""

    def __init__(self, document: Path) -> None:
        super().__init__()
        self.found: list[tuple[str, dict[str, str]]] = []
        self.feed(document.read_text("utf-8", "surrogateescape"))  # as names on the disk are

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found.append((tag, {key: value or "" for key, value in attrs}))


def _existing(folders: set[Path], names: set[str]) -> set[Path]:
    relative = [name for name in names if not Path(name).is_absolute()]
    paths = {Path(os.path.normpath(folder / name)) for folder in folders for name in relative}
    return {path for path in paths if path.is_file()}
