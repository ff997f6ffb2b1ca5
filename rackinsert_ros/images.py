"""Images that are made only when they are read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

Image = NDArray[Any]


class LazyImages(Mapping[str, Image]):
    """Calls `make(name)` at the first read of each name. A copy or a pickle is a plain dict."""

    def __init__(self, names: Iterable[str], make: Callable[[str], Image]) -> None:
        self._images: dict[str, Image | None] = dict.fromkeys(names)
        self._make = make

    def __getitem__(self, name: str) -> Image:
        image = self._images[name]
        if image is None:
            image = self._images[name] = self._make(name)
        return image

    def __contains__(self, name: object) -> bool:
        return name in self._images

    def __iter__(self) -> Iterator[str]:
        return iter(self._images)

    def __len__(self) -> int:
        return len(self._images)

    def __repr__(self) -> str:
        return f"<images of {', '.join(self._images)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
