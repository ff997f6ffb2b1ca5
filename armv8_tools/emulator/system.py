"""The system registers of core 0 of a Cortex-A53, which starts at EL2 as on a Raspberry Pi."""

from armv8_tools.emulator.memory import Refused
from armv8_tools.isa.bits import ones, signed
from armv8_tools.isa.names import SYSTEM_REGISTERS

DEFAULT_RATE = 4e6  # Instructions a second.
COUNTER_HZ = 19_200_000

_READ_ONLY = {
    "midr_el1": 0x410FD034,
    "mpidr_el1": 0x80000000,
    "revidr_el1": 0,
    "id_aa64pfr0_el1": 0x2222,
    "id_aa64isar0_el1": 0,
    "id_aa64mmfr0_el1": 0x1122,
    "ctr_el0": 0x84448004,
    "currentel": 2 << 2,
    "cntpct_el0": 0,
    "cntvct_el0": 0,
}
_AT_RESET = {
    "daif": 0x3C0,
    "spsel": 1,
    "sctlr_el1": 0xC50838,
    "vpidr_el2": _READ_ONLY["midr_el1"],
    "vmpidr_el2": _READ_ONLY["mpidr_el1"],
    "cntfrq_el0": COUNTER_HZ,
}
_WRITABLE_BITS = {"daif": 0x3C0, "spsel": 1, "cntp_ctl_el0": 3, "cntv_ctl_el0": 3}
_MMU_ENABLE = _TIMER_ENABLE = 1
_TIMER_HAS_FIRED = 4


class Clock:
    """Time, which is the instruction count at `rate` a second. `reads` counts its uses."""

    def __init__(self) -> None:
        self.rate = DEFAULT_RATE
        self.reads = 0

    def ticks(self, frequency: int, steps: int) -> int:
        """Return the count of a clock of `frequency` Hz after `steps` instructions."""
        self.reads += 1
        return int(steps * frequency // self.rate)


class SystemRegisters:
    """Most only hold what is written to them, since there are no exceptions to configure.

    There is a stack pointer for each exception level. Methods that can change which one is in use
    take the value of `sp`, and return its new value. `steps` is the instruction count.
    """

    def __init__(self, clock: Clock) -> None:
        self.values = dict.fromkeys(SYSTEM_REGISTERS, 0) | _READ_ONLY | _AT_RESET
        self.counter_hz = COUNTER_HZ
        self._clock = clock

    @property
    def level(self) -> int:
        return self.values["currentel"] >> 2

    def set_counter_frequency(self, hertz: int) -> None:
        self.counter_hz = self.values["cntfrq_el0"] = hertz

    def read(self, name: str, steps: int) -> int:
        self._check_access(name)
        return self.read_timer(name, steps) if is_timer(name) else self.values[name]

    def read_timer(self, name: str, steps: int) -> int:
        """Read a register for which `is_timer` holds. That cannot fail."""
        count = self._clock.ticks(self.counter_hz, steps)
        if name[3] == "v":
            count -= self.values["cntvoff_el2"]
        if name[4] == "c":  # cntpct_el0 or cntvct_el0
            return count & ones(64)
        remaining = self.values[f"{name[:4]}_cval_el0"] - count
        if "tval" in name:
            return remaining & ones(32)
        control = self.values[name]
        return control | _TIMER_HAS_FIRED if control & _TIMER_ENABLE and remaining <= 0 else control

    def write(self, name: str, value: int, steps: int, sp: int) -> int:
        self._check_access(name)
        if name in _READ_ONLY:
            raise Refused(f"{name} can only be read")
        if name.startswith("sctlr") and value & _MMU_ENABLE:
            raise Refused("this turns on the MMU, which is not supported")
        if "tval" in name:
            count = self.read_timer(f"{name[:4]}ct_el0", steps)
            name, value = name.replace("tval", "cval"), count + signed(value, 32)
        self.values[self._stack_in_use] = sp
        self.values[name] = value & _WRITABLE_BITS.get(name, ones(64))
        return self.values[self._stack_in_use]

    def return_to_saved_state(self, sp: int) -> tuple[int, int, int]:
        """Carry out an eret, and return the new PC, flags and stack pointer."""
        level = self.level
        if level == 0:
            raise Refused("eret is not allowed at EL0, and exceptions are not supported")
        state = self.values[f"spsr_el{level}"]
        mode = state & 0x1F
        if mode not in (0, 4, 5, 8, 9) or mode >> 2 > level:
            raise Refused(f"spsr_el{level} is {state:#x}, no 64-bit mode at EL{level} or below")
        self.values[self._stack_in_use] = sp
        self.values.update(currentel=mode & 0xC, spsel=mode & 1, daif=state & 0x3C0)
        return self.values[f"elr_el{level}"], state >> 28 & 15, self.values[self._stack_in_use]

    @property
    def _stack_in_use(self) -> str:
        return f"sp_el{self.level * self.values['spsel']}"

    def _check_access(self, name: str) -> None:
        if name not in self.values:
            raise Refused(f"the system register {name} is not modelled")
        needed = int(name[-1]) if name[-1].isdigit() else int(name in ("currentel", "spsel"))
        needed += name.startswith("sp_")
        if needed > self.level:
            raise Refused(f"{name} needs EL{needed}, and the program is at EL{self.level}")
        if name == self._stack_in_use:
            raise Refused(f"{name} is the stack pointer in use; write sp instead")


def is_timer(name: str) -> bool:
    """Return whether a register's value depends on the time."""
    return name.startswith(("cntpct", "cntvct", "cntp_tval", "cntv_tval", "cntp_ctl", "cntv_ctl"))
