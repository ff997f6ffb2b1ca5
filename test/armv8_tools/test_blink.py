"""blink, as users run it."""

from pathlib import Path

import pytest
from support.armv8 import EXAMPLES, HALT

from armv8_tools.assembler import assemble

# High for 2 instructions in every 5. It reads a word by its absolute address.
OWN_PROGRAM = """
        mov x0, #0x3f200000
        ldr w1, select
        str w1, [x0]
        ldr w2, where
        ldr w1, [x2]
loop:   str w1, [x0, #0x1c]
        nop
        str w1, [x0, #0x28]
        nop
        b loop
select: .int 1 << 12
where:  .int pin
pin:    .int 1 << 4
"""


def test_default(tool):
    code, out, err = tool("blink")
    assert (code, err) == (0, "")
    assert "times assume 4,000,000 a second" in out
    assert "\nGPIO17  _|" in out
    assert "Period      1.049 s (0.954 Hz), 4,194,310 instructions\nDuty cycle  50.0%" in out


def test_source_is_what_the_image_was_built_from(tool):
    options = "--board pi4 --pin 0 --delay 0x10"
    source = tool(f"blink --source {options}").out
    assert list(Path().iterdir()) == []
    assert ".equ GPIO, 0xfe200000 " in source
    assert "\nGPIO0 " in tool(f"blink {options}").out
    assert Path("kernel8.img").read_bytes() == assemble(source).image


def test_own_source_and_then_its_image(tool):
    Path("own.s").write_text(OWN_PROGRAM)
    from_source = tool("blink own.s --rate 1000")
    assert "Period      5.000 ms (200.000 Hz), 5 instructions\nDuty cycle  40.0%" in from_source.out
    assert from_source.out.endswith(tool("blink kernel8.img --rate 1e3").out)


@pytest.mark.parametrize(
    ("select", "options", "messages"),
    [
        ("0", "", ["wrote to GPIO4 but never made it an output", "No pin changed."]),
        ("1 << 12", "--pin 17", ["GPIO17 never changed; GPIO4 did.", "gave up"]),
        ("1 << 12", "--board pi4", ["it is a GPIO register with --board pi3"]),
        ("1 << 12", "--max-steps 7", ["stopped by --max-steps", "GPIO4 had 1"]),
    ],
)
def test_program_that_does_not_blink(tool, select, options, messages):
    Path("own.s").write_text(OWN_PROGRAM.replace("1 << 12", select))
    result = tool(f"blink own.s {options}")
    assert result.code == 1
    for message in messages:
        assert message in result.out + result.err


def test_program_that_halts(tool):
    Path("own.s").write_text(OWN_PROGRAM.replace("b loop", HALT))
    code, out, _ = tool("blink own.s")
    assert code == 0
    assert "No period: that takes 3 edges, and GPIO4 had 2." in out


def test_timer_blinker_from_source_and_as_an_image(tool):
    Path("own.s").write_text((EXAMPLES / "timer_blink.s").read_text())
    code, out, err = tool("blink own.s --edges 3")
    assert (code, err) == (0, "")
    assert "\nGPIO17  _|" in out
    assert "Period      1.000 s (1.000 Hz), 4,000,0" in out
    assert "Duty cycle  50.0%" in out
    assert "(1.000 Hz), 200,0" in tool("blink kernel8.img --rate 2e5").out


def test_blinker_that_writes_the_pin_on_every_turn_of_a_timer_loop(tool, monkeypatch):
    monkeypatch.setattr("armv8_tools.pi.blinker.MAX_IDLE_ACCESSES", 50)
    Path("own.s").write_text("""
            mov x0, #0x3f200000
            mov w1, #1
            str w1, [x0]
    1:      mrs x2, cntpct_el0
            tbz x2, #13, 2f
            str w1, [x0, #0x1c]
            b 1b
    2:      str w1, [x0, #0x28]
            b 1b
    """)
    code, out, _ = tool("blink own.s")
    assert code == 0
    assert "Period      85" in out  # 2**14 ticks at 19.2 MHz are 853 us.


def test_program_that_parks(tool):
    Path("own.s").write_text(OWN_PROGRAM.replace("b loop", "1: wfe; b 1b"))
    code, out, _ = tool("blink own.s")
    assert (code, out.splitlines()[1][:19]) == (0, "Ran 9 instructions ")


def test_vcd_as_pyvcd_reads_it(tool):
    reader = pytest.importorskip("vcd.reader")
    Path("own.s").write_text(OWN_PROGRAM)
    assert tool("blink own.s --rate 1e6 --edges 4 --vcd own.vcd").code == 0

    changes = []
    with Path("own.vcd").open("rb") as file:
        for token in reader.tokenize(file):
            if token.kind is reader.TokenKind.TIMESCALE:
                assert str(token.timescale) == "1 ns"
            elif token.kind is reader.TokenKind.VAR:
                names = {token.var.id_code: token.var.reference}
            elif token.kind is reader.TokenKind.CHANGE_TIME:
                time = token.time_change
            elif token.kind is reader.TokenKind.CHANGE_SCALAR:
                assert names[token.scalar_change.id_code] == "GPIO4"
                changes.append((time, token.scalar_change.value))
    assert changes == [(0, "0"), (5000, "1"), (7000, "0"), (10000, "1"), (12000, "0")]
