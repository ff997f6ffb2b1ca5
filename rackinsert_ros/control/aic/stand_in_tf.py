"""What a policy imports from `tf2_ros`, for a machine without that package."""

from typing import Any

from rackinsert_ros.control.aic.stand_in_messages import add_module


class TransformException(Exception):
    pass


class LookupException(TransformException):
    pass


class ConnectivityException(TransformException):
    pass


class ExtrapolationException(TransformException):
    pass


class InvalidArgumentException(TransformException):
    pass


class TimeoutException(TransformException):
    pass


class Buffer:
    """A policy's own. Once it has a listener, it answers as the node's buffer does."""

    def __init__(self, cache_time: object = None, node: object = None) -> None:
        self._cache_time = cache_time
        self._source: Any = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._source is None:
            raise LookupException("this Buffer has no TransformListener, so it knows no frames")
        return getattr(self._source, name)


class TransformListener:
    def __init__(self, buffer: Any, node: Any, **_options: object) -> None:
        if buffer is node._tf_buffer:
            return
        buffer._source = node._tf_buffer
        if buffer._cache_time is not None:
            node._tf_buffer.keep_for(buffer._cache_time)

    def unregister(self) -> None:
        """There is no subscription to end."""


def install() -> None:
    """Make `tf2_ros` importable, with its modules `buffer` and `transform_listener`."""
    classes: list[type] = [Buffer, TransformListener, TransformException]
    members = {each.__name__: each for each in classes + TransformException.__subclasses__()}
    modules = {
        name: add_module(f"tf2_ros.{name}", members) for name in ("buffer", "transform_listener")
    }
    add_module("tf2_ros", members | modules)
