"""The second half of the instruction table: every way of writing each bit pattern.

The assembler takes the first form that its operands fit, and the disassembler the first that can
spell its word. So an alias stands before the general form, and a mere convenience after it.
"""

from functools import cache

from armv8_tools.isa import encodings as e
from armv8_tools.isa.bits import ZERO_REGISTER as ZR
from armv8_tools.isa.form import Form
from armv8_tools.isa.names import CONDITION_CODES, EXTEND_NAMES, PSTATE_FIELDS, SHIFT_NAMES
from armv8_tools.isa.pattern import Fields, Pattern

_UXTW, _UXTX = EXTEND_NAMES.index("uxtw"), EXTEND_NAMES.index("uxtx")

# A row's mnemonic, syntax, pattern, fixed fields, and whether it is in the coursework's subset.
# Rows become forms only when they are asked for, which keeps the commands quick to start.
_Row = tuple[str, str, Pattern, Fields, bool]
_ROWS: list[_Row] = []


def _coursework(mnemonic: str, syntax: str, pattern: Pattern, **fixed: int) -> None:
    """Add a row of the coursework's subset. Braces mark an optional part of the syntax."""
    _ROWS.append((mnemonic, syntax, pattern, fixed, True))


def _row(mnemonic: str, syntax: str, pattern: Pattern, **fixed: int) -> None:
    """Add a row that lies outside the coursework's subset."""
    _ROWS.append((mnemonic, syntax, pattern, fixed, False))


def _arithmetic() -> None:
    # The destination is written out for each kind of last operand, since that decides whether
    # register 31 is the stack pointer.
    for name, destination, fixed in (
        ("cmn", "", {"subtract": 0, "flags": 1, "rd": ZR}),
        ("cmp", "", {"subtract": 1, "flags": 1, "rd": ZR}),
        ("adds", "Rd, ", {"subtract": 0, "flags": 1}),
        ("subs", "Rd, ", {"subtract": 1, "flags": 1}),
        ("add", "Rd, ", {"subtract": 0, "flags": 0}),
        ("sub", "Rd, ", {"subtract": 1, "flags": 0}),
    ):
        if destination and fixed["subtract"]:
            negate = name.replace("sub", "neg")
            _coursework(negate, "Rd, Rm{, shift}", e.ADD_REGISTER, rn=ZR, **fixed)
        _coursework(name, destination + "Rn, Rm{, shift}", e.ADD_REGISTER, **fixed)

        head = (destination if fixed["flags"] else "Rd|SP|ZR, ") + "Rn|SP|ZR, "
        opposite = fixed | {"subtract": 1 - fixed["subtract"]}
        _coursework(name, head + "#imm12{, lsl #12}", e.ADD_IMMEDIATE, **fixed)
        _row(name, head + "#imm12*4096", e.ADD_IMMEDIATE, shift=1, **fixed)
        _row(name, head + "#-imm12{, lsl #12}", e.ADD_IMMEDIATE, **opposite)
        _row(name, head + "#-imm12*4096", e.ADD_IMMEDIATE, shift=1, **opposite)

        head = destination if fixed["flags"] else "Rd|SP, "
        for sources in (head + "SPn", *([] if fixed["flags"] else ["SPd, Rn|SP"])):
            syntax = sources + ", Rm{, lsl #0..4}"
            _row(name, syntax, e.ADD_EXTENDED, wide=1, extend=_UXTX, **fixed)
            _row(name, syntax, e.ADD_EXTENDED, wide=0, extend=_UXTW, **fixed)
        _row(name, head + "Rn|SP, Wm, extend", e.ADD_EXTENDED, **fixed)
        _row(name, head + "Rn|SP, Xm, extend|uxtx", e.ADD_EXTENDED, wide=1, **fixed)

    for flags, s in enumerate(("", "s")):
        # Only the coursework has these, as they rely on register 31 being zero.
        syntax = "Rd, #imm12{, lsl #12}"
        _coursework("neg" + s, syntax, e.ADD_IMMEDIATE, subtract=1, flags=flags, rn=ZR)
        _row("ngc" + s, "Rd, Rm", e.ADD_CARRY, subtract=1, flags=flags, rn=ZR)
        _row("adc" + s, "Rd, Rn, Rm", e.ADD_CARRY, flags=flags)
        _row("sbc" + s, "Rd, Rn, Rm", e.ADD_CARRY, subtract=1, flags=flags)
    _row("adr", "Xd, offset21|label", e.ADD_TO_PC)
    _row("adrp", "Xd, page", e.ADD_TO_PC, page=1)


def _moves() -> None:
    _coursework("mov", "Rd, Rm{, shift|ror}", e.LOGIC_REGISTER, op=e.ORR, rn=ZR)
    _coursework("mvn", "Rd, Rm{, shift|ror}", e.LOGIC_REGISTER, op=e.ORR, rn=ZR, invert=1)
    _row("mov", "SPd, Rn|SP", e.ADD_IMMEDIATE)
    _row("mov", "Rd|SP, SPn", e.ADD_IMMEDIATE)
    for op, name in (e.MOVN, "movn"), (e.MOVZ, "movz"), (e.MOVK, "movk"):
        _coursework(name, "Rd, #imm16{, lsl #16*n}", e.MOVE_WIDE, op=op)
    _row("mov", "Rd, #value", e.MOVE_WIDE, op=e.MOVZ)
    _row("mov", "Rd, #~value", e.MOVE_WIDE, op=e.MOVN)


def _logic() -> None:
    _coursework("tst", "Rn, Rm{, shift|ror}", e.LOGIC_REGISTER, op=e.ANDS, rd=ZR)
    _row("tst", "Rn, #bitmask", e.LOGIC_IMMEDIATE, op=e.ANDS, rd=ZR)
    for op, name, inverse, destination in (
        (e.AND, "and", "bic", "Rd|SP|ZR"),
        (e.ORR, "orr", "orn", "Rd|SP|ZR"),
        (e.EOR, "eor", "eon", "Rd|SP|ZR"),
        (e.ANDS, "ands", "bics", "Rd"),
    ):
        _coursework(name, "Rd, Rn, Rm{, shift|ror}", e.LOGIC_REGISTER, op=op)
        _coursework(inverse, "Rd, Rn, Rm{, shift|ror}", e.LOGIC_REGISTER, op=op, invert=1)
        _row(name, destination + ", Rn, #bitmask", e.LOGIC_IMMEDIATE, op=op)
    _row("bic", "Rd|SP, Rn, #~bitmask", e.LOGIC_IMMEDIATE, op=e.AND)
    _row("mov", "Rd|SP|ZR, #bitmask", e.LOGIC_IMMEDIATE, op=e.ORR, rn=ZR)
    _row("uxtw", "Xd, Wm", e.LOGIC_REGISTER, op=e.ORR, rn=ZR)


def _shifts_and_bit_fields() -> None:
    for shift, name in enumerate(SHIFT_NAMES):
        _row(name, "Rd, Rn, Rm", e.SHIFT_REGISTER, shift=shift)
        _row(name + "v", "Rd, Rn, Rm", e.SHIFT_REGISTER, shift=shift)
    for name, top in ("uxtb", 7), ("uxth", 15):
        _row(name, "Wd, Wn", e.BIT_FIELD, op=e.UBFM, imms=top)
        _row(name, "Xd, Wn", e.BIT_FIELD, op=e.UBFM, imms=top)
    _row("sxtw", "Xd, Wn", e.BIT_FIELD, op=e.SBFM, imms=31, wide=1, n=1)
    for wide, top in (1, 63), (0, 31):
        width = {"wide": wide, "n": wide}
        _row("sxtb", "Rd, Wn", e.BIT_FIELD, op=e.SBFM, imms=7, **width)
        _row("sxth", "Rd, Wn", e.BIT_FIELD, op=e.SBFM, imms=15, **width)
        _row("asr", "Rd, Rn, #immr", e.BIT_FIELD, op=e.SBFM, imms=top, **width)
        _row("lsr", "Rd, Rn, #immr", e.BIT_FIELD, op=e.UBFM, imms=top, **width)
        _row("lsl", "Rd, Rn, #left", e.BIT_FIELD, op=e.UBFM, **width)
        for op, insert, extract, general in (
            (e.SBFM, "sbfiz", "sbfx", "sbfm"),
            (e.BFM, "bfi", "bfxil", "bfm"),
            (e.UBFM, "ubfiz", "ubfx", "ubfm"),
        ):
            _row(insert, "Rd, Rn, #to, #width", e.BIT_FIELD, op=op, **width)
            _row(extract, "Rd, Rn, #from, #count", e.BIT_FIELD, op=op, **width)
            _row(general, "Rd, Rn, #immr, #imms", e.BIT_FIELD, op=op, **width)
        _row("ror", "Rd, Rsource, #imms", e.EXTRACT, **width)
        _row("extr", "Rd, Rn, Rm, #imms", e.EXTRACT, **width)
    for op, name in (e.RBIT, "rbit"), (e.REV16, "rev16"), (e.CLZ, "clz"), (e.CLS, "cls"):
        _row(name, "Rd, Rn", e.REORDER_BITS, op=op)
    _row("rev", "Rd, Rn", e.REORDER_BITS, op=e.REV32, wide=0)
    _row("rev", "Rd, Rn", e.REORDER_BITS, op=e.REV64, wide=1)
    _row("rev32", "Rd, Rn", e.REORDER_BITS, op=e.REV32, wide=1)


def _conditionals() -> None:
    _row("cset", "Rd, cond<al", e.SELECT, increment=1, rn=ZR, rm=ZR)
    _row("csetm", "Rd, cond<al", e.SELECT, invert=1, rn=ZR, rm=ZR)
    _row("csel", "Rd, Rn, Rm, cond", e.SELECT)
    for name, invert, increment in ("inc", 0, 1), ("inv", 1, 0), ("neg", 1, 1):
        _row("c" + name, "Rd, Rsource, cond<al", e.SELECT, invert=invert, increment=increment)
        _row("cs" + name, "Rd, Rn, Rm, cond", e.SELECT, invert=invert, increment=increment)
    for subtract, name in enumerate(("ccmn", "ccmp")):
        _row(name, "Rn, Rm, #nzcv, cond", e.COMPARE_IF, subtract=subtract)
        _row(name, "Rn, #imm5, #nzcv, cond", e.COMPARE_IF_IMM, subtract=subtract)


def _multiplies_and_divides() -> None:
    _coursework("mul", "Rd, Rn, Rm", e.MULTIPLY, ra=ZR)
    _coursework("mneg", "Rd, Rn, Rm", e.MULTIPLY, ra=ZR, subtract=1)
    _coursework("madd", "Rd, Rn, Rm, Ra", e.MULTIPLY)
    _coursework("msub", "Rd, Rn, Rm, Ra", e.MULTIPLY, subtract=1)
    for unsigned, sign in enumerate("su"):
        _row(sign + "mull", "Xd, Wn, Wm", e.MULTIPLY_LONG, unsigned=unsigned, ra=ZR)
        _row(sign + "mnegl", "Xd, Wn, Wm", e.MULTIPLY_LONG, unsigned=unsigned, ra=ZR, subtract=1)
        _row(sign + "maddl", "Xd, Wn, Wm, Xa", e.MULTIPLY_LONG, unsigned=unsigned)
        _row(sign + "msubl", "Xd, Wn, Wm, Xa", e.MULTIPLY_LONG, unsigned=unsigned, subtract=1)
        _row(sign + "mulh", "Xd, Xn, Xm", e.MULTIPLY_HIGH, unsigned=unsigned)
        _row(sign + "div", "Rd, Rn, Rm", e.DIVIDE, signed=1 - unsigned)


def _single_access(name: str, unscaled: str, first: str, **fixed: int) -> None:
    """Add every way to address a load, store or prefetch whose first operand is `first`."""
    in_coursework = name in ("ldr", "str")
    add = _coursework if in_coursework else _row
    start = f"{first}, [{'Xbase' if in_coursework else 'Xn|SP'}"
    index = "Xindex" if in_coursework else "Xm"
    add(name, start + "{, #offset}]", e.ACCESS_OFFSET, **fixed)
    add(name, f"{start}, {index}]", e.ACCESS_REGISTER, extend=_UXTX, **fixed)
    if name != "prfm":
        add(name, start + ", #simm9]!", e.ACCESS_INDEXED, mode=e.PRE_INDEX, **fixed)
        add(name, start + "], #simm9", e.ACCESS_INDEXED, mode=e.POST_INDEX, **fixed)
    _row(name, first + ", [Xn|SP, Xm, lsl|sxtx]", e.ACCESS_REGISTER, **fixed)
    _row(name, first + ", [Xn|SP, Wm, uxtw|sxtw]", e.ACCESS_REGISTER, **fixed)
    _row(unscaled, start + "{, #simm9}]", e.ACCESS_INDEXED, mode=e.UNSCALED, **fixed)
    _row(name, start + ", #simm9]", e.ACCESS_INDEXED, mode=e.UNSCALED, **fixed)


def _loads_and_stores() -> None:
    _single_access("str", "stur", "Rt", op=e.STORE)
    _single_access("ldr", "ldur", "Rt", op=e.LOAD)
    for size, letter in enumerate("bh"):
        _single_access("str" + letter, "stur" + letter, "Wt", size=size, op=e.STORE)
        _single_access("ldr" + letter, "ldur" + letter, "Wt", size=size, op=e.LOAD)
        _single_access("ldrs" + letter, "ldurs" + letter, "Wt", size=size, op=e.LOAD_SIGNED_W)
        _single_access("ldrs" + letter, "ldurs" + letter, "Xt", size=size, op=e.LOAD_SIGNED_X)
    _single_access("ldrsw", "ldursw", "Xt", size=2, op=e.LOAD_SIGNED_X)
    for first in "prefetch", "#prefetch":
        _single_access("prfm", "prfum", first, size=3, op=e.LOAD_SIGNED_X)
        _row("prfm", first + ", offset19|label", e.LOAD_LITERAL, op=e.LITERAL_PREFETCH)
    _coursework("ldr", "Xt, label19", e.LOAD_LITERAL, op=e.LITERAL_X)
    _coursework("ldr", "Wt, label19", e.LOAD_LITERAL, op=e.LITERAL_W)
    _row("ldrsw", "Xt, offset19|label", e.LOAD_LITERAL, op=e.LITERAL_SIGNED)


def _pairs() -> None:
    for name, pair, fixed in (
        ("stp", "Rt1, Rt2", {"load": 0}),
        ("ldp", "Rt1, Rt2", {"load": 1}),
        ("ldpsw", "Xt1, Xt2", {"load": 1, "signed": 1, "wide": 0}),
    ):
        _row(name, pair + ", [Xn|SP{, #simm7*size}]", e.ACCESS_PAIR, mode=e.PAIR_OFFSET, **fixed)
        _row(name, pair + ", [Xn|SP, #simm7*size]!", e.ACCESS_PAIR, mode=e.PRE_INDEX, **fixed)
        _row(name, pair + ", [Xn|SP], #simm7*size", e.ACCESS_PAIR, mode=e.POST_INDEX, **fixed)
    for load, name in enumerate(("stnp", "ldnp")):
        _row(name, "Rt1, Rt2, [Xn|SP{, #simm7*size}]", e.ACCESS_PAIR, load=load)


def _ordered_and_exclusive() -> None:
    for letter, register, size in (
        ("", "Rt", {}),
        ("b", "Wt", {"size": 0}),
        ("h", "Wt", {"size": 1}),
    ):
        syntax = register + ", [Xn|SP]"
        _row("stlr" + letter, syntax, e.ACCESS_ORDERED, load=0, **size)
        _row("ldar" + letter, syntax, e.ACCESS_ORDERED, load=1, **size)
        _row("ldxr" + letter, syntax, e.LOAD_EXCLUSIVE, ordered=0, **size)
        _row("ldaxr" + letter, syntax, e.LOAD_EXCLUSIVE, ordered=1, **size)
        _row("stxr" + letter, "Wstatus, " + syntax, e.STORE_EXCLUSIVE, ordered=0, **size)
        _row("stlxr" + letter, "Wstatus, " + syntax, e.STORE_EXCLUSIVE, ordered=1, **size)


def _branches() -> None:
    _coursework("b", "label26", e.BRANCH)
    _coursework("br", "Xn", e.BRANCH_REGISTER, op=e.BR)
    for name, cond in CONDITION_CODES.items():
        add = _coursework if name in ("eq", "ne", "ge", "lt", "gt", "le", "al") else _row
        add(f"b.{name}", "label19", e.BRANCH_IF, cond=cond)
        if name not in ("al", "nv"):
            _row(f"b{name}", "label19", e.BRANCH_IF, cond=cond)
    _row("bl", "label26", e.BRANCH, link=1)
    _row("blr", "Xn", e.BRANCH_REGISTER, op=e.BLR)
    _row("ret", "", e.BRANCH_REGISTER, op=e.RET, rn=e.LINK_REGISTER)
    _row("ret", "Xn", e.BRANCH_REGISTER, op=e.RET)
    for invert, zero in enumerate(("z", "nz")):
        _row("cb" + zero, "Rn, label19", e.BRANCH_IF_ZERO, invert=invert)
        _row("tb" + zero, "Rn, #bit, offset14|label", e.BRANCH_IF_BIT, invert=invert)


def _system() -> None:
    for number, name in enumerate(("nop", "yield", "wfe", "wfi", "sev", "sevl")):
        _row(name, "", e.HINT, imm=number)
    _row("hint", "#imm7", e.HINT)
    _row("clrex", "", e.BARRIER, op=e.CLREX, imm=15)
    _row("isb", "", e.BARRIER, op=e.ISB, imm=15)
    _row("isb", "sy", e.BARRIER, op=e.ISB)
    _row("dsb", "option", e.BARRIER, op=e.DSB)
    _row("dmb", "option", e.BARRIER, op=e.DMB)
    for op, name in (e.CLREX, "clrex"), (e.DSB, "dsb"), (e.DMB, "dmb"), (e.ISB, "isb"):
        _row(name, "#imm4", e.BARRIER, op=op)
    _row("mrs", "Xt, sysreg", e.MOVE_SYSTEM, read=1)
    _row("msr", "sysreg, Xt", e.MOVE_SYSTEM)
    for name, (op1, _) in PSTATE_FIELDS.items():
        _row("msr", f"{name}, {'#imm1' if name == 'spsel' else '#imm4'}", e.SET_STATE, op1=op1)
    _row("eret", "", e.LOWER_LEVEL)
    _row("brk", "#imm16", e.BREAKPOINT)


_moves()
_arithmetic()
_logic()
_shifts_and_bit_fields()
_conditionals()
_multiplies_and_divides()
_loads_and_stores()
_pairs()
_ordered_and_exclusive()
_branches()
_system()

MNEMONICS = frozenset(row[0] for row in _ROWS)


@cache
def forms_of_mnemonic(mnemonic: str) -> list[Form]:
    """Return the forms of a lower-case mnemonic, in the table's order."""
    return [form for row in _ROWS if row[0] == mnemonic for form in _forms(row)]


@cache
def forms_of_pattern(pattern: Pattern) -> list[Form]:
    """Return the forms of a bit pattern, in the table's order."""
    return [form for row in _ROWS if row[2] is pattern for form in _forms(row)]


def _forms(row: _Row) -> list[Form]:
    """Return a row's form, or two if part of its syntax is optional."""
    mnemonic, syntax, pattern, fixed, coursework = row
    before, _, rest = syntax.partition("{")
    optional, _, after = rest.partition("}")
    variants = dict.fromkeys((before + after, before + optional + after))
    return [Form(mnemonic, text, pattern, fixed, coursework=coursework) for text in variants]
