"""Translates the program into blocks on demand, and drops those whose code is overwritten."""

from functools import lru_cache

from armv8_tools.emulator.machine import Machine, Model
from armv8_tools.emulator.memory import Bytes, Refused, zeros
from armv8_tools.emulator.parking import PARKING_WORDS
from armv8_tools.emulator.semantics import translate
from armv8_tools.emulator.writer import WIDEST_STORE, Block, BlockWriter, StepWriter
from armv8_tools.isa.bits import WORD_BYTES
from armv8_tools.isa.encodings import HALT, Instruction, decode

MAX_BLOCK_LENGTH = 64

# What `near_code` holds for the bytes just before a translated word, and for the word itself.
_NEARNESS = bytes([*range(1, WIDEST_STORE), *[WIDEST_STORE] * WORD_BYTES])


@lru_cache(maxsize=1 << 14)
def translate_step(word: int, address: int, model: Model) -> Block | None:
    """Return the block for one instruction, or None if the word is not one."""
    instruction = decode(word)
    if instruction is None:
        return None
    code = StepWriter(address, model)
    return code.finish(translate(code, instruction, address))


class BlockCache(dict[int, Block]):
    """The block that starts at each address.

    A store of `size` bytes reaches translated code if `near_code[address] > WIDEST_STORE - size`.
    Blocks leave such stores to single steps, so no block is running when its code changes.
    """

    def __init__(self, machine: Machine) -> None:
        self._memory, self._model = machine.memory, machine.model
        self.near_code = zeros(machine.memory.size)
        self._last_words = {HALT, *(PARKING_WORDS if self._model.bare_metal else ())}
        # Both hold the addresses of aligned words, of which an unaligned instruction lies in two.
        self._starts_by_word: dict[int, list[int]] = {}
        self._overwritten: set[int] = set()

    def __missing__(self, start: int) -> Block:
        """Translate along the path that takes every unconditional branch and no conditional one."""
        code = BlockWriter(start, self._model)
        visited: set[int] = set()
        address: int | str = start
        while isinstance(address, int) and address not in visited:
            instruction = self._instruction_at(address)
            if instruction is None or len(visited) == MAX_BLOCK_LENGTH:
                break
            visited.add(address)
            self._watch(address, start)
            address = translate(code, instruction, address)
        block = self[start] = code.finish(address) if visited else _do_nothing
        return block

    def notice_store(self, address: int, size: int) -> None:
        """Drop the blocks that a store has made stale."""
        for word in _aligned_words(address, size):
            for start in self._starts_by_word.pop(word, ()):
                self.pop(start, None)
                # Code that changes once tends to change again, so later blocks leave it out.
                self._overwritten.add(word)

    def _instruction_at(self, address: int) -> Instruction | None:
        """Return the instruction there, or None if it must be left to a single step."""
        try:
            word = self._memory.fetch(address)
        except Refused:
            return None
        if self._overwritten and not self._overwritten.isdisjoint(_aligned_words(address)):
            return None
        return None if word in self._last_words else decode(word)

    def _watch(self, address: int, start: int) -> None:
        for word in _aligned_words(address):
            self._starts_by_word.setdefault(word, []).append(start)
        near_code, end = self.near_code, address + WORD_BYTES
        if address and near_code[address - 1] == WIDEST_STORE:  # It follows other code.
            near_code[address:end] = _NEARNESS[-WORD_BYTES:]
        else:
            low = max(end - len(_NEARNESS), 0)
            near_code[low:end] = bytes(map(max, near_code[low:end], _NEARNESS[low - end :]))


def _aligned_words(address: int, size: int = WORD_BYTES) -> range:
    return range(address - address % WORD_BYTES, address + size, WORD_BYTES)


def _do_nothing(machine: Machine, near_code: Bytes, budget: int) -> tuple[int, int]:
    return machine.pc, 0
