"""The assembler gives the same bytes as GNU as."""

import random
import re

import pytest
from support.armv8 import EXAMPLES, errors, gnu, gnu_assemble, words
from support.armv8_random import EDGE_VALUES, every_form
from support.system import needs_system

from armv8_tools.assembler import assemble
from armv8_tools.disassembler import spell
from armv8_tools.isa.encodings import decode
from armv8_tools.isa.form import Form
from armv8_tools.isa.names import SYSTEM_REGISTERS
from armv8_tools.isa.pattern import target_of
from armv8_tools.isa.table import MNEMONICS, forms_of_mnemonic
from armv8_tools.pi.blinker import blink_source
from armv8_tools.pi.boards import BOARDS

pytestmark = needs_system("GNU as")


def assert_same_words(lines, folder):
    source = "\n".join(lines)
    ours, theirs = words(assemble(source).image), words(gnu_assemble(source, folder))
    differences = [
        (line, f"{our:08x}", f"{their:08x}")
        for line, our, their in zip(lines, ours, theirs, strict=True)
        if our != their
    ]
    assert differences[:10] == []


def assert_same_image(source, folder):
    ours = assemble(source, base=0x80000).image
    assert ours.hex(" ", -4).split() == gnu_assemble(source, folder, 0x80000).hex(" ", -4).split()


def test_every_form(tmp_path, monkeypatch):
    used = set()
    encode = Form.encode

    def recording_encode(form, operands, address):
        word = encode(form, operands, address)
        used.add(form)
        return word

    monkeypatch.setattr(Form, "encode", recording_encode)
    assert_same_words(every_form(random.Random(0), 40_000), tmp_path)

    forms = [form for name in sorted(MNEMONICS) for form in forms_of_mnemonic(name)]
    # A neg with an immediate reads register 31 as zero, which only the coursework does.
    assert [(form.mnemonic, form.shape) for form in forms if form not in used] == [
        (name, shape) for name in ("neg", "negs") for shape in ("rn", "rns")
    ]


def test_every_system_register(tmp_path):
    assert_same_words([f"mrs x0, {name}" for name in SYSTEM_REGISTERS], tmp_path)


def test_random_words_are_spelled_as_gnu_reads_them_or_named_as_lacking(tmp_path):
    rng = random.Random(0)
    near = [
        word ^ 1 << rng.randrange(32)
        for word in words(assemble("\n".join(every_form(rng, 6000))).image)
    ]
    chosen = near + [rng.getrandbits(32) for _ in range(6000)]
    (tmp_path / "words").write_bytes(b"".join(word.to_bytes(4, "little") for word in chosen))
    rows = gnu(tmp_path, "objdump", "-Dz", "-b", "binary", "-m", "aarch64", "words").splitlines()
    known = {}
    for word, row in zip(chosen, rows[-len(chosen) :], strict=True):
        text = " ".join(row.split("//")[0].split()[2:])
        instruction = decode(word)
        if instruction is None and not text.startswith((".inst", "msr", "mrs")):
            # GNU overlooks wrong values in the unused fields of these; the architecture does not.
            if not re.match(r"[su]mulh|(ld|st)[al]?x?r[bh]? \w+, (\w+, )?\[\w+]$", text):
                assert "not supported" in errors(text)[0], text
        elif instruction and target_of(instruction[1], 0) is None:
            known[word] = spell(word, 0)
    assert words(gnu_assemble("\n".join(known.values()), tmp_path)) == list(known)


def test_expressions(tmp_path):
    rng = random.Random(0)
    operators = [*"+-*&|^!<>", "==", "!=", "<>", "<=", ">=", "&&", "||", *"+-*&|^"]

    def term(depth):
        value = rng.choice(
            [*EDGE_VALUES, rng.getrandbits(64), rng.getrandbits(32), rng.randint(1, 200)]
        )
        text = rng.choice([f"{value}", f"{value:#x}", f"{value:#b}", f"0{value:o}", "'a'"])
        if depth and rng.random() < 0.5:
            text = f"({expression(depth - 1)})"
        text = rng.choice(["", "", "-", "~", "+!"]) + text
        divisor = f"({rng.choice(['', '-'])}{rng.choice([3, 10, 2**31, 2**63, 2**64 - 7])})"
        shift = rng.choice([0, 1, 31, 32, 63])
        return text + rng.choice(
            ["", "", f" << {shift}", f" >> {shift}", f" / {divisor}", f" % {divisor}"]
        )

    def expression(depth):
        rest = (f"{rng.choice(operators)} {term(depth)}" for _ in range(rng.randrange(3)))
        return " ".join([term(depth), *rest])

    lines = [f".quad {expression(2)}" for _ in range(3000)]
    ours, theirs = assemble("\n".join(lines)).image, gnu_assemble("\n".join(lines), tmp_path)
    spans = [slice(8 * index, 8 * index + 8) for index in range(len(lines))]
    assert [line for line, at in zip(lines, spans, strict=True) if ours[at] != theirs[at]][:3] == []


@pytest.mark.parametrize("seed", range(10))
def test_random_sections_data_and_pools(seed, tmp_path):
    rng = random.Random(seed)
    sections = [
        ".text",
        ".data",
        ".section .rodata",
        '.section ".text.boot"',
        ".section .text.more",
    ]
    lines = [".equ FIVE, 5", "1:"]
    for number in range(60):
        label, small = f"l{rng.randrange(60)}", rng.randrange(6)
        value = rng.choice([label, f"{label} + 4", "FIVE", "LATER", "5", "-1", "0 - 1", "1b", "1f"])
        choices = [
            *(rng.choice(sections), ".pushsection .bss; .space 5; .balign 8; .popsection", "1:"),
            *(f".byte {small}, ~0x80", f".hword -{small}", f".word {value}, .", f".quad {value}"),
            *(f".align {small}", f".balign {1 << small}, 0xee", f".p2align {small},,3", ".ltorg"),
            *(f".space {small}, 7", f".fill {small}, {small}, 1", '.asciz "a;b//c"', '.ascii "x"'),
            *[f".balign 4, 0; ldr {rng.choice('wx')}0, ={value}"] * 5,
            f".balign 4, 0; adrp x0, {label}; add x0, x0, :lo12:{label}; adr x1, {label}",
        ]
        lines.append(f"l{number}: {rng.choice(choices)}")
    assert_same_image("\n".join([*lines, "1: .byte 1", ".equ LATER, 5"]), tmp_path)


SOURCES = {
    "characters": r"""
        # A comment, as is // this: "
        .byte 'a', 'b, '\n', '\\', '\'', '"', ' ', ';', ',', '/', '#', '\0', '0' + 1 /* ' */
        .ascii "tab\t, \"quotes\", \\ /* no comment */ \0\18\101\x41\777\v\q", "é漢"
        .asciz "a" "b", "c"
        .string ""
        mov w0, #'A'
    """,
    "constants": """
        .word a
        .set a, 1; .word a
        a = a + 1; .word a
        .equ size, end - start
        start: .space LATER; .word size, size / 2, . - start, .
        end: .space 64 - (. - start), 1
        .org 0x80
        . = . + 4
        .equ LATER, 3 * 4
        here = . + 0
        adr x0, here
        and w0, w0, #~(7 << 29)
        cmp x0, #0xffffffffffffffff
        adr x0, 16; tbz x0, #1, -8; ldrsw x0, 16
        movz x0, #:abs_g1:end; movk x0, #:abs_g0_nc:end; ldrb w0, [x0, #:lo12:end]
    """,
    "aliases": """
        base .req x19
        str .req x1
        also .req base
        ldr w0, [base, str]; mov ALSO, lr
        .unreq base
        base .req w3
        ldr base, =0x12345678
    """,
    "macros": r"""
        .macro PUSH a, b=xzr
            stp \a, \b, [sp, #-16]!
        .endm
        .macro wait count:req
            mov x0, #\count
        loop\@: subs x0, x0, #1
            bne loop\@
        1:  b 1b
        .endm
        .macro table name, values:vararg
        \name\()_start: .byte \values
            .ascii "\name"
            .balign 4
        .endm
        .macro down n
            .if \n == 0
                .exitm
            .elseif \n & 1
                .word \n
            .else
                .word -\n
            .endif
            down "(\n - 1)"
        .endm
        .macro outer name
            .macro \name text
                .ifb \text
                    .word 0
                .endif
                .ifc \text, yes
                    .word 1
                .endif
            .endm
        .endm
        push x0, x1; push x2 x3; push b=x4, a=x5; Push x6
        wait 3; wait 1 + 2
        table t, 1, 2, 'c'
        .word t_start
        down 5
        outer inner
        inner; inner yes; inner no
        .purgem inner
    """,
    "repeats": r"""
        .set i, 0
        .rept 3
            .rept 2
        1:      .word i, 1b
                .set i, i + 1
            .endr
        .endr
        .rept 0
            nonsense
        .endr
        .irp r, x1, x2
            mov \r, #0
        .endr
        .irpc n, 123
            mov x\n, #\n
        .endr
        .ifdef i
            .ifndef j
                nop
            .endif
        .else
            .if 1
                nonsense
            .endif
        .endif
        .end
        nonsense
    """,
    "bss": """
        .global _start
        .bss
        flag: .byte 0
        .balign 8
        stack: .space 4096
        .lcomm buffer, 20
        .section .text.boot
        _start: ldr x0, =__bss_start; ldr x1, =__bss_end; ldr w2, =__bss_size
        adr x3, stack; adr x4, buffer; .inst 0xd503201f
        .data
        .byte 1
    """,
}


@pytest.mark.parametrize("name", SOURCES)
def test_source(name, tmp_path):
    assert_same_image(SOURCES[name], tmp_path)


def test_included_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inner.inc").write_text(".word N\n.set N, N + 1\n")
    (tmp_path / "outer.inc").write_text('.set N, 7\n.include "inner.inc"\n')
    (tmp_path / "blob").write_bytes(bytes(range(9)))
    source = '.include "outer.inc"\n.include "inner.inc"\n.incbin "blob"\n.incbin "blob", 2, 3'
    assert_same_image(source, tmp_path)


@pytest.mark.parametrize("name", ["timer_blink.s", "echo.s"])
def test_example(name, tmp_path):
    assert_same_image((EXAMPLES / name).read_text(), tmp_path)


@pytest.mark.parametrize(("board", "pin"), [("pi3", 17), ("pi3", 9), ("pi4", 31), ("pi4", 57)])
def test_blink_program(board, pin, tmp_path):
    source = blink_source(BOARDS[board], pin)
    assert assemble(source).image == gnu_assemble(source, tmp_path)
