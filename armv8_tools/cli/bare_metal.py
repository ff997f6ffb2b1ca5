"""Running a program on a whole Pi, which ends when it has nothing more to do."""

from collections.abc import Callable

from armv8_tools.cli.command import FAULTED, say
from armv8_tools.cli.running import supervise
from armv8_tools.emulator import Emulator
from armv8_tools.pi.computer import RaspberryPi


def supervise_pi(
    pi: RaspberryPi,
    emulator: Emulator,
    run: Callable[[], None],
    await_input: Callable[[], bool] = lambda: False,
) -> int:
    """Do as `supervise` does, and deal with a program that goes round an idle loop.

    If the loop polls a serial port, `await_input` says whether to go on. If it polls another
    register, which will never change, that is a failure. Any other such loop is a clean end.
    """
    stuck_on: int | None = None

    def on_idle(loop_start: int) -> None:
        nonlocal stuck_on
        address = pi.register_read_since(loop_start)
        if address is not None and not pi.is_serial(address):
            stuck_on = address
        elif address is not None and await_input():
            return
        emulator.stop()

    emulator.on_idle = on_idle
    code = supervise(emulator, run)
    if stuck_on is not None:
        place = f"at PC {emulator.machine.pc:#010x}"
        say(f"gave up {place}: the program waits for the register at {stuck_on:#x} to change")
        return code or FAULTED
    return code
