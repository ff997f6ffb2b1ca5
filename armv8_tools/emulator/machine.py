"""The state of the emulated computer, and the coursework's dump of it."""

from collections.abc import Callable

from armv8_tools.emulator import flags
from armv8_tools.emulator.memory import Device, Memory
from armv8_tools.emulator.system import Clock, SystemRegisters
from armv8_tools.isa.bits import MEMORY_BYTES, ZERO_REGISTER


class Model:
    """The choices in which the coursework's computer and a real one differ.

    With `stack_pointer`, register 31 is what the architecture says, and without it always zero.
    A `bare_metal` program ends when it parks, and may poll devices at full speed.
    """

    def __init__(self, *, ram_bytes: int, stack_pointer: bool, bare_metal: bool) -> None:
        self.ram_bytes = ram_bytes
        self.stack_pointer = stack_pointer
        self.bare_metal = bare_metal


COURSEWORK = Model(ram_bytes=MEMORY_BYTES, stack_pointer=False, bare_metal=False)


class Machine:
    """A computer just after reset, with `image` loaded at `base` and the PC on it."""

    def __init__(
        self, image: bytes, base: int = 0, device: Device | None = None, model: Model = COURSEWORK
    ) -> None:
        if base + len(image) > model.ram_bytes:
            memory = f"the {model.ram_bytes >> 20:,} MiB of memory"
            raise ValueError(f"{len(image)} bytes at {base:#x} do not fit in {memory}")
        self.model = model
        self.memory = Memory(model.ram_bytes, device)
        self.memory.ram[base : base + len(image)] = image
        self.registers = [0] * ZERO_REGISTER
        self.sp = 0
        self.pc = base
        self.flag_source: tuple[flags.Rule, int, int, int] = (flags.of_result, 0, 0, 64)
        self.exclusive: int | None = None  # The address of a load-exclusive that awaits its store.
        self.event = False  # Set by sev, so that the next wfe does not wait.

        self.steps = 0  # Instructions carried out so far.
        self.clock = Clock()
        self.system = SystemRegisters(self.clock)
        self.input_reads = 0  # Reads of a device that took, or may take, something from outside.
        # Reads a device's register in the middle of a block, given its address, its size and the
        # step count. Returns None for one that needs a single step.
        self.poll: Callable[[int, int, int], int | None] = lambda address, size, steps: None

    @property
    def flags(self) -> int:
        """The four bits NZCV."""
        rule, left, right, width = self.flag_source
        return rule(left, right, width)

    def dump(self, *, with_memory: bool = True) -> str:
        lines = [
            "Registers:",
            *(f"X{number:02}    = {value:016x}" for number, value in enumerate(self.registers)),
            *([f"SP     = {self.sp:016x}"] if self.model.stack_pointer else []),
            f"PC     = {self.pc:016x}",
            f"PSTATE : {flags.spell_flags(self.flags)}",
        ]
        if with_memory:
            lines.append("Non-Zero Memory:")
            lines += (f"0x{at:08x} : {word:08x}" for at, word in self.memory.non_zero_words())
        return "\n".join(lines) + "\n"
