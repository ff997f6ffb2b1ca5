"""Copies a user's MJCF into a run, with the files that it names, so that the run stands alone."""

import html
import os
import re
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple

from rackinsert_ros.errors import InputError
from rackinsert_ros.world.models import compile_mjcf

_FOLDER_SETTINGS = ("assetdir", "meshdir", "texturedir")


def scene_files(scene: Path) -> dict[Path, bytes]:
    """The content of an MJCF file and of all that it names, with absolute paths made relative."""
    documents: dict[Path, _Document] = {}
    assets = _add_model(scene, documents)
    texts = {file: each.text.encode("utf-8", "surrogateescape") for file, each in documents.items()}
    return {file: file.read_bytes() for file in assets} | texts


def copy_scene(scene: Path, destination: Path, files: dict[Path, bytes] | None = None) -> Path:
    """Returns the main file's copy, which has been loaded once.

    The files keep their places relative to each other, and absolute paths in them become relative.
    `files` are the scene's `scene_files`, if the caller has them.

    Raises:
        InputError: MuJoCo cannot load the copy, or its disk takes two of the files for one.
    """
    files = files or scene_files(scene)
    root = os.path.commonpath([file.parent for file in files])
    for file, content in files.items():
        copy = destination / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    for file, content in files.items():
        if (destination / file.relative_to(root)).read_bytes() != content:
            raise InputError(
                f"cannot hold {file}, since its disk takes another file's name for the same"
            )
    compile_mjcf(destination / scene.relative_to(root))
    return destination / scene.relative_to(root)


class _Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    text: str

    def files(self) -> dict[str, str]:
        """Such as `file`, a cube texture's `fileup`, and URDF's `filename`."""
        return {
            key: value.replace("\\", "/")
            for key, value in self.attributes.items()
            if key.startswith("file")
        }


class _Document(HTMLParser):
    """A file's text and start tags. An XML parser would refuse some files that MuJoCo accepts."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.folder = path.parent
        self.text = path.read_bytes().decode("utf-8", "surrogateescape")  # as file names are
        self.tags: list[_Tag] = []
        self.feed(self.text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {key: value or "" for key, value in attrs}
        self.tags.append(_Tag(tag, attributes, self.get_starttag_text() or ""))

    def make_relative(self, tag: _Tag, paths: dict[str, str], folder: Path) -> None:
        """Rewrite those of a tag's `paths`, by attribute, that are absolute."""
        text = tag.text
        for key, path in paths.items():
            found = re.search(rf"""\s{key}\s*=\s*("[^"]*"|'[^']*')""", text)
            if found and Path(path).is_absolute():
                relative = html.escape(os.path.relpath(path, folder))
                text = text.replace(found[0], f' {key}="{relative}"')
        self.text = self.text.replace(tag.text, text)


def _add_model(main: Path, documents: dict[Path, _Document]) -> set[Path]:
    """Add a model's file and those that it includes to `documents`. Returns its assets."""
    tags = _add_with_includes(main, main.parent, documents)
    compiler: dict[str, str] = {}
    for document, tag in tags:
        if tag.name == "compiler":
            if "assetdir" in tag.attributes:
                compiler |= dict.fromkeys(_FOLDER_SETTINGS, tag.attributes["assetdir"])
            compiler |= tag.attributes
            folders = {key: tag.attributes.get(key, "") for key in _FOLDER_SETTINGS}
            document.make_relative(tag, folders, main.parent)
    assets = set()
    for document, tag in tags:
        names = tag.files()
        if tag.name == "model":
            document.make_relative(tag, names, main.parent)
            for file in _existing([main.parent, document.folder], names) - documents.keys():
                is_text = file.suffix.lower() in (".xml", ".urdf")
                assets |= _add_model(file, documents) if is_text else {file}
        elif names and tag.name != "include":
            setting = "texturedir" if tag.name == "texture" else "meshdir"
            subfolder = compiler.get(setting, "").replace("\\", "/")
            if compiler.get("strippath") == "true":
                names = {key: name.rpartition("/")[2] for key, name in names.items()}
            document.make_relative(tag, names, main.parent / subfolder)
            # What an included file names may also lie beside that file.
            places = [main.parent / subfolder, document.folder / subfolder, document.folder]
            assets |= _existing(places, names)
    return assets


def _add_with_includes(
    file: Path, model_folder: Path, documents: dict[Path, _Document]
) -> list[tuple[_Document, _Tag]]:
    """Returns the tags in the order that MuJoCo reads them, in which a later setting counts."""
    document = documents[file] = _Document(file)
    found = []
    for tag in document.tags:
        found.append((document, tag))
        if tag.name == "include":
            document.make_relative(tag, tag.files(), model_folder)
            for included in _existing([model_folder, file.parent], tag.files()) - documents.keys():
                found += _add_with_includes(included, model_folder, documents)
    return found


def _existing(folders: list[Path], names: dict[str, str]) -> set[Path]:
    """MuJoCo, too, takes `..` out of a path before it follows any link."""
    paths = {Path(os.path.normpath(folder / name)) for folder in folders for name in names.values()}
    return {path for path in paths if path.is_file()}
