"""Branches, other uses of the PC, hints and system instructions."""

from collections.abc import Callable

from armv8_tools.emulator import flags
from armv8_tools.emulator.system import is_timer
from armv8_tools.emulator.writer import BlockWriter
from armv8_tools.isa import encodings as e
from armv8_tools.isa.bits import WORD_BYTES, ones
from armv8_tools.isa.names import PSTATE_FIELDS, system_register_name
from armv8_tools.isa.pattern import Fields, Pattern, target_of, width_of

_FLAGS_SHIFT = 28  # Where NZCV lies in the register of that name.
_DAIF_SHIFT = 6


def target(code: BlockWriter, f: Fields) -> int:
    """Return the address that a PC-relative instruction refers to."""
    return (target_of(f, code.address) or 0) & ones(64)


def _add_to_pc(code: BlockWriter, f: Fields) -> None:
    code.write(f["rd"], f"{target(code, f)}")


def _link(code: BlockWriter) -> None:
    code.write(e.LINK_REGISTER, f"{code.address + WORD_BYTES}")


def _branch(code: BlockWriter, f: Fields) -> int:
    if f["link"]:
        _link(code)
    return target(code, f)


def _branch_if(code: BlockWriter, f: Fields) -> None:
    code.branch_if(code.condition(f["cond"]), target(code, f))


def _branch_if_zero(code: BlockWriter, f: Fields) -> None:
    value = code.read(f["rn"], width_of(f))
    code.branch_if(value if f["invert"] else f"not {value}", target(code, f))


def _branch_if_bit(code: BlockWriter, f: Fields) -> None:
    bit = f"{code.read(f['rn'])} & {1 << 32 * f['wide'] + f['bit']}"
    code.branch_if(bit if f["invert"] else f"not {bit}", target(code, f))


def _branch_register(code: BlockWriter, f: Fields) -> str:
    if f["op"] != e.BLR:
        return code.read(f["rn"])
    code.assign("address", code.read(f["rn"]))
    _link(code)
    return "address"


def _hint(code: BlockWriter, f: Fields) -> None:
    """A wfe or wfi that would wait for ever is not carried out: see `Emulator.halted`."""
    if f["imm"] in (e.SEV, e.SEVL, e.WFE):
        code.assign("machine.event", f"{f['imm'] != e.WFE}")


def _barrier(code: BlockWriter, f: Fields) -> None:
    if f["op"] == e.CLREX:
        code.assign("machine.exclusive", "None")


def _write_system(code: BlockWriter, name: str, value: str) -> None:
    if code.need_single_step():
        arguments = f"{name!r}, {value}, machine.steps, machine.sp"
        code.assign("machine.sp", f"machine.system.write({arguments})")


def _move_system(code: BlockWriter, f: Fields) -> None:
    name = system_register_name(f["sysreg"])
    if not f["read"]:
        if name == "nzcv":
            code.set_flags(flags.of_bits, f"{code.read(f['rt'])} >> {_FLAGS_SHIFT} & 15", "0", 64)
        else:
            _write_system(code, name, code.read(f["rt"]))
    elif name == "nzcv":
        code.write(f["rt"], f"{code.read_flags()} << {_FLAGS_SHIFT}")
    elif is_timer(name):
        code.write(f["rt"], f"machine.system.read_timer({name!r}, {code.step_count()})")
    elif name == "cntfrq_el0":
        code.write(f["rt"], f"machine.system.values[{name!r}]")
    elif code.need_single_step():
        code.assign("value", f"machine.system.read({name!r}, machine.steps)")
        code.write(f["rt"], "value")


def _set_state(code: BlockWriter, f: Fields) -> None:
    field, bits = (f["op1"], f["op2"]), f["imm"] << _DAIF_SHIFT
    if field == PSTATE_FIELDS["spsel"]:
        _write_system(code, "spsel", f"{f['imm']}")
    else:
        change = f"| {bits}" if field == PSTATE_FIELDS["daifset"] else f"& ~{bits}"
        _write_system(code, "daif", f"machine.system.values['daif'] {change}")


def _lower_level(code: BlockWriter, f: Fields) -> str:
    if code.need_single_step():
        code.assign(
            "address, value, machine.sp", "machine.system.return_to_saved_state(machine.sp)"
        )
        code.set_flags(flags.of_bits, "value", "0", 64)
    return "address"


def _breakpoint(code: BlockWriter, f: Fields) -> None:
    if code.need_single_step():
        code.do("raise Refused('the program hit a breakpoint, and exceptions are not supported')")


EFFECTS: dict[Pattern, Callable[[BlockWriter, Fields], int | str | None]] = {
    e.ADD_TO_PC: _add_to_pc,
    e.BRANCH: _branch,
    e.BRANCH_IF: _branch_if,
    e.BRANCH_IF_ZERO: _branch_if_zero,
    e.BRANCH_IF_BIT: _branch_if_bit,
    e.BRANCH_REGISTER: _branch_register,
    e.HINT: _hint,
    e.BARRIER: _barrier,
    e.MOVE_SYSTEM: _move_system,
    e.SET_STATE: _set_state,
    e.LOWER_LEVEL: _lower_level,
    e.BREAKPOINT: _breakpoint,
}
