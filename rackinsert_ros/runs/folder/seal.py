"""Keeps a sealed run's seed out of its folder for as long as trials are still to run.

The folder holds a token in its place, which opens only with the user's key. That is a file of
random bytes outside every run. So the user's commands read and resume the run as any other.
"""

import contextlib
import hashlib
import hmac
import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import filelock

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.files import replacing
from rackinsert_ros.runs.folder.syncing import sync_together

SEALED_SEED = "sealed_seed"  # the token's key in `results.json` and `sweep.json`
NO_KEY = "RACKINSERT_SEALED"  # set in a sealed controller's environment, where no token opens
_SEED_BYTES = 8
_offered_seeds: set[int] = set()


def key_file() -> Path:
    """Where the user's key is, by the XDG Base Directory Specification."""
    state = os.environ.get("XDG_STATE_HOME") or Path("~/.local/state").expanduser()
    return Path(state, "rackinsert", "seal.key")


def seal_seed(seed: int) -> str:
    """A new token: a random salt, the seed masked with the key, and a digest to know it by.

    Raises:
        InputError: there is no key yet, and none can be written.
    """
    salt = secrets.token_hex(16)
    masked = seed ^ _mask(_key_made_if_absent(), salt)
    return f"{salt}-{masked:x}-{_digest(salt, seed)}"


def open_seal(token: str) -> int | None:
    """The seed, or None if this process has neither the key nor an offer of that seed.

    Raises:
        ValueError: this is no token.
    """
    salt, masked, digest = str(token).split("-")
    if os.environ.get(NO_KEY):
        return None
    candidates = list(_offered_seeds)
    with contextlib.suppress(OSError):
        candidates.append(int(masked, 16) ^ _mask(key_file().read_bytes(), salt))
    for seed in candidates:
        if _digest(salt, seed) == digest:
            return seed
    return None


def offer_seed(seed: int) -> None:
    """Let tokens of this seed open in this process. A user who gives the seed needs no key."""
    _offered_seeds.add(seed)


def no_key_error(folder: Path) -> InputError:
    """For a folder whose token does not open."""
    return InputError(
        f"{folder} is sealed and unfinished, and {key_file()} is not the key to its seed; "
        "copy that file from where it was started, or resume it with its --seed"
    )


def with_seed(results: Mapping[str, Any], seed: int | None) -> dict[str, Any]:
    """A run's results, with `seed` as the first seed in their settings."""
    return {**results, "settings": {**results["settings"], "seed": seed}}


def _mask(key: bytes, salt: str) -> int:
    return int.from_bytes(hmac.digest(key, salt.encode(), "sha256")[:_SEED_BYTES])


def _digest(salt: str, seed: int) -> str:
    return hashlib.sha256(f"{salt} {seed}".encode()).hexdigest()


def _key_made_if_absent() -> bytes:
    path = key_file()
    try:
        if not path.exists():
            _make_key(path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"cannot keep the key of sealed runs in {path}: {error.strerror}; "
            "set XDG_STATE_HOME to a folder of yours"
        ) from error


def _make_key(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with filelock.FileLock(path.with_suffix(".lock")):  # two first runs may start at once
        if not path.exists():
            with replacing(path) as draft:
                draft.touch(mode=0o600)
                draft.write_bytes(secrets.token_bytes(32))
    sync_together(path.parents)
