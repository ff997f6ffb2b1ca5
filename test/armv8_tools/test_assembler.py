"""The source language, where it departs from GNU as or must be refused."""

import contextlib
import random

import pytest
from support.armv8 import errors, words
from support.armv8_random import every_form

from armv8_tools.assembler import AssemblyFailed, assemble
from armv8_tools.assembler.source import MAX_LINES


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("movz x0, #42", [0xD2800540]),
        ("b #16\nb 16\nb.eq #0", [0x14000004, 0x14000003, 0x54FFFFC0]),
        ("ldr x0, #16\nldr w0, 16", [0x58000080, 0x18000060]),
        ("ldr x0, [w1, w2]\nstr w0, [w1]", [0xF8626820, 0xB9000020]),
        ("add x0, xzr, #1\nneg x0, #1", [0x910007E0, 0xD10007E0]),
        ("add x0 x1 x2 lsl #0xA\nadd, x0, x1, x2", [0x8B022820, 0x8B020020]),
        ("ldr x0 [x1] #-8", [0xF85F8420]),
        ("movz x0, end\nend: .int end", [0xD2800080, 4]),
        (".int #0x10\n.int -1\n.INT 0XAB", [16, 0xFFFFFFFF, 0xAB]),
        ("  _a$.1:  \r\nb: lsl: B _a$.1 \rb lsl", [0x14000000, 0x17FFFFFF]),
        ("/* a\n b */ MOVZ X0, /* // */ #42 // /* c", [0xD2800540]),
        ("", []),
    ],
)
def test_coursework_source(source, expected):
    assert words(assemble(source, strict=True).image) == expected


def test_constants_may_be_used_before_they_are_defined():
    source = "a: .int SIZE, TWICE\nb:\n.equ SIZE, b - a\n.equ TWICE SIZE * 2,"
    assert words(assemble(source).image) == [8, 16]


@pytest.mark.parametrize("name", ["sp", "lr", "fp", "wsp", "ip0", "uxtw", "eq", "sy", "bss_end"])
@pytest.mark.parametrize("strict", [False, True])
def test_words_that_the_coursework_lacks_are_still_labels(name, strict):
    source = "b {0}\n{0}: ldr x0, {0}\nadd x1, x1, {0}\nldr x2, [x1, {0}]!\n.int {0}"
    assert assemble(source.format(name), strict=strict).image == assemble(source.format("a")).image


def test_a_word_that_is_both_register_and_label_is_read_as_it_fits():
    both = "fp: stp fp, lr, [sp]\nn .req x3\nn: mov x0, n\nb n\nlo: cset w0, lo"
    plain = "stp x29, x30, [sp]\nn: mov x0, x3\nb n\ncset w0, cc"
    assert assemble(both).image == assemble(plain).image


def test_a_long_chain_of_constants_that_each_use_the_next():
    chain = "".join(f".equ c{number}, c{number + 1} + 1\n" for number in range(3000))
    assert words(assemble(f".int c0\n{chain}c3000 = 5").image) == [3005]


def test_the_section_that_start_starts_comes_first():
    source = 'nop\n.section .boot, "ax"\n_start: ret'
    assert assemble(source).image == assemble("ret\nnop").image


def test_base_must_suit_the_alignment():
    assert "multiple of 16" in errors("nop\n.balign 16", base=4)[0]


@pytest.mark.parametrize(
    ("line", "what"),
    [
        *[
            (line, "floating point and SIMD")
            for line in ("fadd d0, d1, d2", "addp v0.4s, v1.4s, v2.4s")
        ],
        *[
            (line, "floating-point or SIMD register")
            for line in ("ldr q0, [x0]", "mov v0.16b, v1.16b")
        ],
        *[(line, "real A64 instruction") for line in ("svc #0", "tlbi vmalle1", "dc zva, x0")],
        *[(line, "real A64 instruction") for line in ("ldadd w0, w1, [x2]", "crc32b w0, w1, w2")],
        ("push {lr}", "32-bit ARM"),
    ],
)
def test_real_instruction_that_is_lacking_is_named(line, what):
    (error,) = errors(line)
    assert what in error
    assert "did you mean" not in error


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        (".rept 1 << 40\nnop\n.endr", "300,000 lines"),
        (".rept 2000\n.rept 200000\n.if 0\n.endif\n.endr\n.endr", "300,000 lines"),
        (".rept 1000\n.rept 1000\nnonsense\n.endr\n.endr", "300,000 lines"),
        (".macro m\nm\n.endm\nm", "100 deep"),
        (".macro m a\nm \\a\\a\n.endm\nm x", "4096 characters"),
        (".macro m\n.endm\n.rept 60000\nm\n.endr", "50,000 times"),
        (".space 1 << 31", "2 MiB"),
        (".bss\n.space 1 << 31", "1 GiB"),
    ],
)
def test_expansion_past_a_limit_is_refused(source, limit):
    (error,) = errors(source)
    assert limit in error


def test_mistake_in_a_macro_shows_its_expansion_and_its_call():
    with pytest.raises(AssemblyFailed) as failure:
        assemble(".macro set r\n  mov \\r, #0x12345\n.endm\nnop\nset x1")
    (report,) = failure.value.report("in.s")
    assert report.startswith("in.s:2:11: error: expected 16 bits")
    assert report.endswith(
        "\n  mov x1, #0x12345\n          ^\nin.s:5: note: reached from this line"
    )


def test_listing_of_macros_strings_and_pools():
    source = '.macro two\nnop\nnop\n.endm\ntwo\nldr w0, =7\n.data\n.asciz "abcde"'
    assert list(assemble(source).listing())[4:] == [
        "    5  00000000  d503201f  two",
        "       00000004  d503201f",
        "    6  00000008  18000020  ldr w0, =7",
        "       0000000c  00000007",
        "    7                      .data",
        '    8  00000010  64636261  .asciz "abcde"',
        "       00000014  0065",
    ]


def test_base_moves_labels_but_not_absolute_addresses():
    image = assemble("nop\nhere: .int here\nb 0x80000\nb .", base=0x80000).image
    assert words(image)[1:] == [0x80004, 0x17FFFFFE, 0x14000000]


def test_listing():
    assert list(assemble("top:  // start\n  ret\n.int 1, -1\n.byte 7", base=0x100).listing()) == [
        "    1                      top:  // start",
        "    2  00000100  d65f03c0    ret",
        "    3  00000104  00000001  .int 1, -1",
        "       00000108  ffffffff",
        "    4  0000010c  07        .byte 7",
    ]


@pytest.mark.parametrize(
    ("source", "column", "message"),
    [
        ("add x0, x1, #4097", 13, "0..4095"),
        ("add x0, x1, #1, lsl #1", 17, "lsl by 0 or 12"),
        ("add x0, x1, #-1, lsl #1", 18, "lsl by 0 or 12"),
        ("add x0, x1, x2, ror #1", 17, "lsl, lsr or asr by 0..63"),
        ("orr w0, w1, w2, lsl #32", 17, "0..31"),
        ("add x0, w1, x2", 9, "expected an x register"),
        ("madd w0, w1, w2, x3", 18, "expected a w register"),
        ("movz x0, #0x10000", 10, "0..65535"),
        ("movz x0, #-1", 10, "0..65535"),
        ("movz x0, #1, lsl #8", 14, "0, 16, 32 or 48"),
        ("movk w0, #1, lsl #32", 14, "lsl by 0 or 16"),
        ("mov x0, #0x12345", 9, "16 bits shifted"),
        ("mov w0, #0x100000000", 9, "a value of 32 bits"),
        ("and x0, x0, #0", 13, "run of ones"),
        ("ldr x0, [x1, #260]", 14, "a multiple of 8 in 0..32760, or -256..255"),
        ("str w0, [x1, #16384]", 14, "a multiple of 4 in 0..16380"),
        ("ldr x0, [x1], #256", 15, "-256..255"),
        ("ldr x0, [x1, #-257]!", 14, "-256..255"),
        ("b 6", 3, "multiple of 4"),
        ("b -4", 3, "0x0..0x7fffffc"),
        ("b.eq 0x100000", 6, "0x0..0xffffc"),
        ("br w0", 4, "an x register"),
        (".int 0x100000000", 6, "-4294967295..4294967295"),
        (".int 1, -0x100000000", 9, "-4294967295..4294967295"),
        (".int 1 2", 8, "commas"),
        (".int", 5, "expected numbers"),
        (".byte 256", 7, "-255..255"),
        (".int 0x10000000000000000", 6, "64 bits"),
        (".int 1 << 64", 8, "0..63"),
        (".int 1 / 0", 8, "division by zero"),
        (".int 09", 6, "so it is octal"),
        (".int 1.5", 6, "not a number"),
        (".int (1", 8, "expected ')'"),
        (".int " + "(" * 2000, 39, "nest at most"),
        (".int " + "1" * 5000, 4097, "at most 4096 characters"),
        (".wrod 1", 1, "did you mean '.word'?"),
        (".equ 3, 4", 6, "NAME, value"),
        (".equ A, A", 9, "no value yet"),
        ("  movzz x0, #1", 3, "did you mean 'movz'?"),
        ("loop: b Lopo", 9, "did you mean 'loop'?"),
        ("orr x0, sp, x1", 9, "other than the stack pointer"),
        ("add x31, x0, x0", 5, "x0..x30"),
        ("x1: nop", 1, "reserved"),
        ("a: a: nop", 4, "already defined on line 1"),
        ("add x0, x1", 11, "add takes 'Rd, Rn, Rm'"),
        ("mul x0, x1, #2", 13, "mul takes"),
        ("str x0, 16", 9, "str takes"),
        ("nop ; hello", 7, "comments start with //"),
        ("adds sp, x0, #1", 6, "other than the stack pointer"),
        ("ldrb w0, [xzr]", 11, "other than the zero register"),
        ("ldrb w0, [x1, w2]", 15, "an x register"),
        ("ldrb x0, [x1]", 6, "a w register"),
        ("ldr x0, [x1, x2, lsl #2]", 18, "by 0 or 3"),
        ("ldr x0, [x1, :lo12:a + 4]; a = 0", 14, "a multiple of 8"),
        ("stp x0, x1, [sp, #4]", 18, "a multiple of 8 in -512..504"),
        ("add x0, sp, x1, lsl #5", 17, "lsl by 0..4"),
        ("ubfx w0, w1, #30, #3", 19, "1..2"),
        ("tbz w0, #32, .", 9, "0..31"),
        ("tbz w0, #0, . + 0x8000", 13, "within 32 KiB"),
        ("adr x0, . + 0x100000", 9, "within 1024 KiB"),
        ("cset w0, al", 10, "not 'al'"),
        ("mrs x0, pmccntr_el0", 9, "a supported system register"),
        ("movz x0, #:abs_g0:0x10000", 10, "0..65535"),
        ("adrp x0, :got:a", 10, "-fno-pic"),
        ("ldr w0, =0x100000000", 10, "-4294967295..4294967295"),
        ("ldr x0, =nowhere", 10, "unknown name 'nowhere'"),
        ("str x0, =1", 9, "only ldr takes =value"),
        ("b 1f", 3, "no label '1:' below"),
        ("b 1b; 1:", 3, "no label '1:' above"),
        ('.ascii "open', 8, "no closing quote"),
        (".byte 'é'", 7, "must be ASCII"),
        (".balign 3", 9, "a power of two"),
        (".space -1", 8, "a size in"),
        (".space b - a; a: nop; b:", 8, "no value yet"),
        ("a: .space N; .equ N, . - a + 1", 11, "no value yet"),
        ("nop; .org 2", 11, "cannot go back"),
        (".bss; .word 1", 7, "holds only zeros"),
        ("a: .set a, 1", 9, "already defined"),
        ("a .req x1; a .req x2", 12, ".unreq it first"),
        ("a .req x1; .unreq a; mov a, #1", 26, "unknown name 'a'"),
        (".macro m", 1, "no .endm"),
        (".macro m a; .endm; m 1, 2", 20, "too many arguments"),
        (".macro m a:req; .endm; m", 24, "needs a value for 'a'"),
        (".rept 2; b nowhere; .endr", 12, "unknown name"),
        (".if 1", 1, "no .endif"),
        (".endif", 1, "no .if"),
        ('.error "not yet"', 8, "not yet"),
        ('.include "missing.inc"', 1, "no file 'missing.inc'"),
        ('#include "mm.h"', 1, "C preprocessor"),
        (".float 1.5", 1, "not supported"),
        ("nop /* hello", 5, "no closing */"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistake(source, column, message):
    (error,) = errors(source)
    assert error.startswith(f"in.s:1:{column}: error: ")
    assert message in error


def test_instruction_after_odd_bytes_outside_code():
    assert errors(".data\n.byte 1\nnop") == [
        "in.s:3:1: error: an instruction must start at a multiple of 4, not at 0x1"
    ]


def test_errors_of_both_passes_come_together_in_order_with_carets():
    with pytest.raises(AssemblyFailed) as failure:
        assemble("\tb nowhere\n/*\n*/ a: nop\na: br w1")
    assert list(failure.value.report("in.s")) == [
        "in.s:1:4: error: unknown name 'nowhere'\n\tb nowhere\n\t  ^",
        "in.s:4:1: error: 'a' is already defined on line 3\na: br w1\n^",
        "in.s:4:7: error: expected an x register, not w1\na: br w1\n      ^",
    ]


@pytest.mark.parametrize(
    "source",
    [
        *("nop", "ret", "bl 0", "cbz x0, 0", "cbnz w0, 0", "b.hi 0", "b.lo 0", "mov x0, #1"),
        *("and x0, x0, #1", "ldur x0, [x1]", "ldr x0, [x1, #4]", "ldr x0, [x1, #-8]"),
        *("add x0, x0, #-1", "add x0, x0, #4096", ".equ A, 1", ".byte 1", ".int 1, 2"),
        *(".int 1 + 1", "b .", ".word 1", ".text", "1: b 0", "bne 0", "ldr x0, =1", "a = 1"),
        *("add sp, x0, #1", "br lr", "movz x0, #'a'", "b 0; b 0", ".int 010", "# note"),
        *("ldrb w0, [x1]", "ldr x0, [x1, x2, lsl #3]", "add x0, x1, w2, uxtw", "a .req x0"),
        *("add x0, x0, :lo12:0", ".int -0x80000001", ".int 0xffffffffffffffff"),
    ],
)
def test_strict_refuses_extension(source):
    assemble(source)
    assert len(errors(source, strict=True)) == 1


def test_size_limits():
    row = ".int " + "0," * 1024 + "\n"
    assert errors(row * 513) == ["in.s:513:1: error: a program may be at most 2 MiB long"]
    assert "at most 1,200,000 lines" in errors("\n" * (MAX_LINES + 1))[0]


@pytest.mark.parametrize("strict", [False, True])
def test_mangled_source_gives_only_diagnostics(strict):
    rng = random.Random(0)
    scraps = [
        *"[]!#,:()-~*/%.\t\n\r\f\0\x1bé漢²İ",
        "<<",
        "/*",
        "*/",
        "lsl",
        "xzr",
        ".equ",
        *"\"'\\;=<&@",
        *(
            "sp",
            "uxtw",
            "1f",
            ":lo12:",
            ".req ",
            ".if ",
            ".rept ",
            ".macro ",
            ".space ",
            ".section ",
        ),
        "9" * 30,
    ]
    for line in every_form(rng, 4000):
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(line) + 1)
            line = line[:at] + rng.choice(scraps) + line[at + rng.randrange(4) :]
        with contextlib.suppress(AssemblyFailed):
            assemble(line, strict=strict)
            continue
        assert all(error.startswith("in.s:") for error in errors(line, strict=strict))
