"""Slots: the places for operands in an instruction's syntax.

Each slot turns an operand into fields for the assembler, and fields into text for the disassembler.
"""

from armv8_tools.isa import names
from armv8_tools.isa.slots import modifiers, numbers
from armv8_tools.isa.slots.base import Slot
from armv8_tools.isa.slots.registers import SP, SP_OR_ZR, ZR, Register, TransferRegister

_DATA_FIELDS = {"d": "rd", "n": "rn", "m": "rm", "a": "ra", "t1": "rt", "t2": "rt2"}

# The words that a form's syntax may use. Users see them when their operands match no form.
SLOTS: dict[str, Slot] = {
    # R is w or x, the same throughout an instruction.
    **{
        f"{prefix}{letter}": Register(field, prefix=prefix)
        for letter, field in _DATA_FIELDS.items()
        for prefix in "RWX"
    },
    "Rt": TransferRegister(),
    "Wt": Register("rt", prefix="W"),
    "Xt": Register("rt", prefix="X"),
    "Wstatus": Register("rs", prefix="W"),
    "Rsource": Register("rn", copy="rm"),
    "Rd|SP": Register("rd", register_31=SP),
    "Rn|SP": Register("rn", register_31=SP),
    "Xn|SP": Register("rn", prefix="X", register_31=SP),
    "SPd": Register("rd", register_31=SP, only_31=True),
    "SPn": Register("rn", register_31=SP, only_31=True),
    # The coursework writes xzr where the architecture has sp, and in brackets lets w stand for x.
    "Rd|SP|ZR": Register("rd", register_31=SP_OR_ZR),
    "Rn|SP|ZR": Register("rn", register_31=SP_OR_ZR),
    "Xbase": Register("rn", prefix="XW", register_31=SP_OR_ZR),
    "Xindex": Register("rm", prefix="XW", register_31=ZR),
    "#imm1": numbers.Immediate(0, 1),
    "#imm4": numbers.Immediate(0, 15),
    "#imm5": numbers.Immediate(0, 31),
    "#imm7": numbers.Immediate(0, 127),
    "#imm12": numbers.Immediate(0, 4095),
    "#imm12*4096": numbers.Immediate(0, 4095, scale=4096),
    "#-imm12": numbers.Immediate(1, 4095, scale=-1),
    "#-imm12*4096": numbers.Immediate(1, 4095, scale=-4096),
    "#imm16": numbers.Immediate(0, 65535),
    "#nzcv": numbers.Immediate(0, 15, field="nzcv"),
    "#prefetch": numbers.Immediate(0, 31, field="rt"),
    "#simm9": numbers.Immediate(-256, 255),
    "#offset": numbers.ScaledOffset(0, 4095),
    "#simm7*size": numbers.PairOffset(-64, 63),
    "#bitmask": numbers.Bitmask(inverted=False),
    "#~bitmask": numbers.Bitmask(inverted=True),
    "#value": numbers.WideValue(inverted=False),
    "#~value": numbers.WideValue(inverted=True),
    "#immr": numbers.BitNumber("immr"),
    "#imms": numbers.BitNumber("imms"),
    "#left": numbers.LeftShift(),
    "#from": numbers.BitNumber("immr"),
    "#count": numbers.ExtractedWidth(),
    "#to": numbers.InsertedPosition(),
    "#width": numbers.InsertedWidth(),
    "#bit": numbers.TestedBit(),
    "label19": numbers.Target(19),
    "label26": numbers.Target(26),
    "offset14|label": numbers.RelativeTarget(14),
    "offset19|label": numbers.RelativeTarget(19),
    "offset21|label": numbers.ByteTarget(),
    "page": numbers.PageTarget(),
    "shift": modifiers.RegisterShift(names.SHIFT_NAMES[:3]),
    "shift|ror": modifiers.RegisterShift(names.SHIFT_NAMES),
    "lsl #12": modifiers.ImmediateShift(0, 12),
    "lsl #16*n": modifiers.ImmediateShift(0, 16, 32, 48),
    "lsl #0..4": modifiers.SmallShift(),
    "extend": modifiers.Extend(of_w=True),
    "extend|uxtx": modifiers.Extend(of_w=False),
    "uxtw|sxtw": modifiers.IndexExtend({"uxtw": 2, "sxtw": 6}),
    "lsl|sxtx": modifiers.IndexExtend({"lsl": 3, "sxtx": 7}),
    "cond": modifiers.Keyword("cond", names.CONDITION_CODES),
    "cond<al": modifiers.Keyword(
        "cond", {name: code ^ 1 for name, code in names.CONDITION_CODES.items() if code < 14}
    ),
    "option": modifiers.Keyword("imm", names.BARRIER_OPTIONS),
    "sy": modifiers.Keyword("imm", {"sy": 15}),
    "prefetch": modifiers.Keyword("rt", names.PREFETCH_OPTIONS),
    **{
        name: modifiers.Keyword("op2", {name: op2})
        for name, (_, op2) in names.PSTATE_FIELDS.items()
    },
    "sysreg": modifiers.SystemRegister(),
}
