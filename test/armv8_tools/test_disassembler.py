import random

import pytest
from support.armv8 import words
from support.armv8_random import every_form

from armv8_tools.assembler import assemble
from armv8_tools.disassembler import disassemble, spell


def assert_round_trip(image, base=0):
    source = "\n".join(disassemble(image, base))
    assert assemble(source, base=base).image == image


@pytest.mark.parametrize("base", [0, 0x80000])
@pytest.mark.parametrize("length", [0, 1, 7, 40_002])
def test_arbitrary_bytes(length, base):
    assert_round_trip(random.Random(base).randbytes(length), base)


def test_instructions_and_their_neighbours():
    rng = random.Random(0)
    lines = every_form(rng, 6000)
    original = words(assemble("\n".join(lines)).image)
    for number, (line, word) in enumerate(zip(lines, original, strict=True)):
        assert ".int" in line or ".int" not in spell(word, 4 * number)
    flipped = [word ^ 1 << rng.randrange(32) for word in original]
    assert_round_trip(b"".join(word.to_bytes(4, "little") for word in original + flipped))


@pytest.mark.parametrize(
    "text",
    [
        *("subs w2, w2, #1", "cmp x1, #0x123, lsl #12", "cmn w1, w2", "neg x0, x1, asr #3"),
        *("mov x0, x1", "mvn w0, w1", "tst x0, #0xff", "mul x0, x1, x2", "movz x0, #0, lsl #16"),
        *("ldr x0, [x1]", "str wzr, [x1, #-4]!", "ldur x0, [x1, #8]", "ret", "ret x1", "b.cs 0x40"),
        *("stp x29, x30, [sp, #-16]!", "mov x29, sp", "sub sp, sp, x1", "ldrb w0, [x1, w2, uxtw]"),
        *("lsl x0, x1, #3", "lsr w0, w1, #3", "sxtw x0, w1", "ubfx x0, x1, #4, #8", "cset w0, eq"),
        *("tbz w0, #5, .-0x8", "adr x0, .+0x3", "adrp x0, 0x2000", "mrs x0, mpidr_el1", "dsb sy"),
        *(".int 0x00000000", ".int 0x17ffffff"),
    ],
)
def test_spelling(text):
    (word,) = words(assemble(text).image)
    assert spell(word, 0) == text


def test_targets_in_the_image_get_labels():
    image = assemble("top: ldr w0, data\nb top\ndata: .int 5").image
    assert [line.split("//")[0].strip() for line in disassemble(image)] == [
        *("L0:", "ldr w0, L8", "b L0", "L8:", ".int 0x00000005")
    ]
