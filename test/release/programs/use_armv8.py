"""The four ARMv8 commands."""

from pathlib import Path

from showing import command, digest, show, start

SOURCE = """movz x0, #42
loop:
subs x0, x0, #21
b.ne loop
ldr w1, value
str w1, [x0, #256]
and x0, x0, x0
value:
.int 0x1234
"""
COMMANDS = (
    ("assemble", "sum.s sum.bin --strict --listing --base 0x1000", 0),
    ("disassemble", "sum.bin --base 0x1000", 0),
    ("emulate", "sum.bin --base 0x1000 --trace", 0),
    ("emulate", "sum.bin sum.out --base 0x1000", 0),
    ("emulate", "missing.bin", 2),
    ("blink", "--source --pin 4", 0),
    ("blink", "--board pi4 --pin 4 --delay 50 --edges 4 --rate 1e3 --out a.img --vcd a.vcd", 0),
    ("blink", "a.img --board pi4 --max-steps 10000", 0),
    ("emulate", "a.img --base 0x80000 --gpio --board pi4 --max-steps 500", 1),
)

if __name__ == "__main__":
    start()
    Path("sum.s").write_text(SOURCE)
    for tool, line, exit_code in COMMANDS:
        show(f"{tool} {line}", command(f"armv8_tools.cli.{tool}", line, exit_code))
    for name in ("sum.bin", "sum.out", "a.img", "a.vcd"):
        show(name, digest(Path(name).read_bytes()))
