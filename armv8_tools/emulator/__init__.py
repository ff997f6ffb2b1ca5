"""The emulator, which translates runs of instructions into Python functions."""

from armv8_tools.emulator.core import Emulator, Fault
from armv8_tools.emulator.machine import COURSEWORK, Machine, Model

__all__ = ["COURSEWORK", "Emulator", "Fault", "Machine", "Model"]
