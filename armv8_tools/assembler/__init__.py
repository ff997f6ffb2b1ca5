"""The two-pass assembler."""

from armv8_tools.assembler.errors import AssemblyFailed
from armv8_tools.assembler.passes import assemble
from armv8_tools.assembler.program import Program
from armv8_tools.assembler.source import MAX_SOURCE_BYTES, decode_source

__all__ = ["MAX_SOURCE_BYTES", "AssemblyFailed", "Program", "assemble", "decode_source"]
