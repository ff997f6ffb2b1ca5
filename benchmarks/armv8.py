"""Measures the ARMv8 tools, and prints each figure beside its target and a baseline.

Run it with no arguments. Each figure is the best of a few runs, by the wall clock.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from armv8_tools.assembler import assemble  # noqa: E402
from armv8_tools.emulator import Emulator, Machine  # noqa: E402
from armv8_tools.isa.bits import MEMORY_BYTES  # noqa: E402

GNU_AS = "aarch64-linux-gnu-as"
HALT = "and x0, x0, x0"

DELAY_LOOP = f"""
        mov w0, #0x200000
loop:   subs w0, w0, #1
        b.ne loop
        {HALT}
"""
# Fills a table from a generator and sums it, with a branch that depends on the data.
MIXED_LOOP = f"""
        mov x0, #600
        mov x5, #0x4e6d
        mov x6, #4
outer:  mov x1, #0x10000
        mov x2, #256
inner:  ldr x3, [x1]
        madd x4, x4, x5, x2
        eor x3, x3, x4, lsr #7
        str x3, [x1], #8
        ldr w7, [x1, x6]
        cmp w3, w7
        b.lt skip
        add x8, x8, x3
        str w8, [x1, #2048]
skip:   subs x2, x2, #1
        b.ne inner
        subs x0, x0, #1
        b.ne outer
        {HALT}
"""
# Waits until the system timer has counted one second, and parks.
TIMER_LOOP = """
        ldr x0, =0x3f003004
        ldr w1, =1000000
1:      ldr w2, [x0]
        cmp w2, w1
        blo 1b
        wfe
"""


def best_seconds(action: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def command_seconds(command: list[str | Path], repeats: int) -> float:
    return best_seconds(
        lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=ROOT), repeats
    )


def tool(name: str, *arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-m", f"armv8_tools.cli.{name}", *arguments]


def run_ours(image: bytes) -> Machine:
    machine = Machine(image)
    Emulator(machine).run()
    return machine


def run_unicorn(image: bytes) -> None:
    import unicorn

    engine = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    engine.mem_map(0, MEMORY_BYTES)
    engine.mem_write(0, image)
    engine.emu_start(0, len(image) - 4)


def report(name: str, figure: str, target: str, baseline: str) -> None:
    print(f"{name:<28}{figure:<12}{target:<14}{baseline}", flush=True)


def emulation(name: str, source: str, target: int) -> None:
    image = assemble(source).image
    millions = run_ours(image).steps / 1e6
    ours = millions / best_seconds(lambda: run_ours(image), 3)
    baseline = "Unicorn is not installed"
    if find_spec("unicorn"):
        baseline = f"Unicorn {millions / best_seconds(lambda: run_unicorn(image), 3):.0f} M/s"
    report(name, f"{ours:.1f} M/s", f">= {target} M/s", baseline)


def long_source(lines: int) -> str:
    """Return instructions with random operands, and a label on every tenth."""
    rng = random.Random(0)
    templates = [
        "add x{0}, x{1}, #{3}",
        "subs w{0}, w{1}, w{2}, lsl #3",
        "eor x{0}, x{1}, x{2}",
        "movk x{0}, #{3:#x}, lsl #16",
        "madd x{0}, x{1}, x{2}, x{0}",
        "ldr x{0}, [x{1}, #16]",
        "str w{0}, [x{1}, x{2}]  // a comment",
        "b.ne label{4}",
    ]
    return "".join(
        (f"label{line // 10}: " if line % 10 == 0 else "    ")
        + rng.choice(templates).format(
            *rng.sample(range(31), 3), rng.randrange(4096), rng.randrange(lines // 10)
        )
        + "\n"
        for line in range(lines)
    )


def assembly(folder: Path) -> None:
    source, out = folder / "long.s", folder / "long.bin"
    source.write_text(long_source(100_000))
    ours = command_seconds(tool("assemble", source, out), 3)
    baseline = "GNU as is not installed"
    if shutil.which(GNU_AS):
        baseline = f"GNU as {command_seconds([GNU_AS, source, '-o', out], 3):.2f} s"
    report("assemble 100,000 lines", f"{ours:.2f} s", "< 3 s", baseline)


def timer_polling(folder: Path) -> None:
    image = folder / "timer.bin"
    image.write_bytes(assemble(TIMER_LOOP).image)
    seconds = command_seconds(tool("emulate", "--uart", image), 3)
    report("poll a timer for a second", f"{seconds:.2f} s", "< 3 s", "a Pi 1.00 s")


def start_up(folder: Path) -> None:
    """Time each whole command on a tiny job."""
    source, image = folder / "halt.s", folder / "halt.bin"
    source.write_text(HALT)
    baseline = f"bare Python {command_seconds([sys.executable, '-c', ''], 5):.3f} s"
    jobs: dict[str, list[str | Path]] = {
        "assemble": [source, image],
        "emulate": [image],
        "disassemble": [image],
        "blink": ["--delay", "1", "--out", folder / "kernel8.img"],
    }
    for name, arguments in jobs.items():
        seconds = command_seconds(tool(name, *arguments), 5)
        report(f"start {name}", f"{seconds:.3f} s", "< 0.15 s", baseline)


def main() -> None:
    report("", "measured", "target", "baseline")
    emulation("emulate the delay loop", DELAY_LOOP, target=10)
    emulation("emulate the mixed loop", MIXED_LOOP, target=4)
    with tempfile.TemporaryDirectory() as folder:
        # Let the commands cache their bytecode, as installed ones do, but not in the source tree.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = folder
        timer_polling(Path(folder))
        assembly(Path(folder))
        start_up(Path(folder))


if __name__ == "__main__":
    main()
