"""The address space: RAM from address 0, and perhaps a device."""

import mmap
import struct
from collections.abc import Iterator

from armv8_tools.isa.bits import MEMORY_BYTES, WORD_BYTES

Bytes = bytearray | mmap.mmap
Store = tuple[int, int, int]  # An address, a size in bytes and a value.


class Refused(Exception):
    """An instruction cannot be carried out. `address` is that of a failed access."""

    def __init__(self, reason: str, address: int | None = None) -> None:
        super().__init__(reason)
        self.address = address


class Device:
    """Memory-mapped registers. Sizes are in bytes; `load` and `store` may raise Refused."""

    addresses: range

    def load(self, address: int, size: int) -> int:
        raise NotImplementedError

    def store(self, address: int, size: int, value: int) -> None:
        raise NotImplementedError


def zeros(size: int) -> Bytes:
    """Return writable zeros. A Pi's worth takes up memory only where it is touched."""
    return bytearray(size) if size <= MEMORY_BYTES else mmap.mmap(-1, size, access=mmap.ACCESS_COPY)


class Memory:
    """Little-endian memory that allows unaligned data. It adds each store to `stores`."""

    def __init__(self, size: int, device: Device | None = None) -> None:
        self.size = size
        self.ram = zeros(size)
        self.device = device
        self.stores: list[Store] = []

    def fetch(self, address: int) -> int:
        """Return the instruction word at any address, aligned or not."""
        if address + WORD_BYTES > self.size:
            raise Refused(f"the PC is outside {self._extent}", address)
        return int.from_bytes(self.ram[address : address + WORD_BYTES], "little")

    def load(self, address: int, size: int) -> int:
        if address + size <= self.size:
            return int.from_bytes(self.ram[address : address + size], "little")
        return self._device_at(address, size, "load from").load(address, size)

    def store(self, address: int, size: int, value: int) -> None:
        if address + size <= self.size:
            self.ram[address : address + size] = value.to_bytes(size, "little")
        else:
            self._device_at(address, size, "store to").store(address, size, value)
        self.stores.append((address, size, value))

    def store_pair(self, address: int, size: int, first: int, second: int) -> None:
        if address + 2 * size > self.size:
            self._device_at(address, 2 * size, "store to")  # Refuse before half is stored.
        self.store(address, size, first)
        self.store(address + size, size, second)

    def non_zero_words(self) -> Iterator[tuple[int, int]]:
        """Yield the address and value of each aligned word that is not 0, in ascending order."""
        page = struct.Struct("<1024I")
        blank = bytes(page.size)
        for start in range(0, self.size, page.size):
            if self.ram[start : start + page.size] != blank:
                for index, word in enumerate(page.unpack_from(self.ram, start)):
                    if word:
                        yield start + index * WORD_BYTES, word

    @property
    def _extent(self) -> str:
        return f"the {self.size >> 20:,} MiB of memory"

    def _device_at(self, address: int, size: int, action: str) -> Device:
        if self.device and address in self.device.addresses:
            return self.device
        raise Refused(f"the {size}-byte {action} {address:#x} is outside {self._extent}", address)
