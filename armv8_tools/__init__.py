"""An assembler, disassembler and emulator for integer A64, and a Raspberry Pi LED blinker.

The commands in `armv8_tools.cli` are the public interface; the other modules are internal.
"""
