"""Turns an image back into source that assembles to the same bytes."""

import struct
from collections.abc import Iterator

from armv8_tools.isa.bits import WORD_BYTES
from armv8_tools.isa.encodings import Instruction, decode
from armv8_tools.isa.pattern import target_of
from armv8_tools.isa.table import forms_of_pattern


def disassemble(image: bytes, base: int = 0) -> Iterator[str]:
    """Yield the lines of source for an image that is loaded at `base`."""
    length = len(image) - len(image) % WORD_BYTES
    addresses = range(base, base + length, WORD_BYTES)
    words = struct.unpack_from(f"<{len(addresses)}I", image)
    texts = []
    labels = {}
    for address, word in zip(addresses, words, strict=True):
        instruction = decode(word)
        text = _spell(word, instruction, address)
        # An adrp refers to a page, and not to what happens to lie at its start.
        if instruction and not instruction[1].get("page"):
            target = target_of(instruction[1], address)
            if target is not None and target in addresses:
                labels[target] = f"L{target:x}"
                text = f"{text.rpartition(' ')[0]} {labels[target]}"
        texts.append(text)

    if base:
        yield f"// Assemble with --base {base:#x}"
    for address, word, text in zip(addresses, words, texts, strict=True):
        if address in labels:
            yield f"{labels[address]}:"
        yield f"    {text:<35} // {address:08x}: {word:08x}"
    for byte in image[length:]:
        yield f"    .byte {byte:#04x}"


def spell(word: int, address: int, *, stack_pointer: bool = True) -> str:
    """Write one word as an instruction or, if no instruction assembles to it, as data.

    Without `stack_pointer`, register 31 is always written as the zero register.
    """
    text = _spell(word, decode(word), address)
    if stack_pointer or text.startswith(("mrs", "msr")):
        return text
    return text.replace(" wsp", " wzr").replace(" sp", " xzr").replace("[sp", "[xzr")


def _spell(word: int, instruction: Instruction | None, address: int) -> str:
    if instruction:
        pattern, fields = instruction
        for form in forms_of_pattern(pattern):
            text = form.spell(word, fields, address)
            if text:
                return text
    return f".int {word:#010x}"
