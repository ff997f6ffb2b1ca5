"""Instructions that touch only registers and flags."""

from armv8_tools.emulator import flags
from armv8_tools.emulator.writer import BlockWriter, as_signed, cut, wrap
from armv8_tools.isa import encodings as e
from armv8_tools.isa.bitmask import decode_bitmask
from armv8_tools.isa.bits import ones
from armv8_tools.isa.names import SHIFT_NAMES
from armv8_tools.isa.pattern import Fields, width_of

_LOGIC_OPERATORS = {e.AND: "&", e.ORR: "|", e.EOR: "^", e.ANDS: "&"}
_REVERSED_BYTES = {e.REV16: 2, e.REV32: 4, e.REV64: 8}


def _shift(value: str, kind: int, amount: int | str, width: int) -> str:
    name = SHIFT_NAMES[kind]
    if name == "lsl":
        return cut(f"{value} << {amount}", width)
    if name == "lsr":
        return f"({value} >> {amount})"
    if name == "asr":
        return cut(f"{as_signed(value, width)} >> {amount}", width)
    return cut(f"{value} >> {amount} | {value} << {width} - {amount}", width)


def _shifted_register(code: BlockWriter, f: Fields) -> str:
    value = code.read(f["rm"], width_of(f))
    return _shift(value, f["shift"], f["amount"], width_of(f)) if f["amount"] else value


def extended_register(code: BlockWriter, f: Fields, amount: int) -> str:
    """Return `rm` after its extend and a left shift. It may be negative, and is not cut."""
    is_signed, size = divmod(f["extend"], 4)
    value = code.read(f["rm"])
    if size < 3:
        value = cut(value, 8 << size)
        if is_signed:
            value = as_signed(value, 8 << size)
    return f"({value} << {amount})" if amount else value


def _add(code: BlockWriter, f: Fields, right: str, *, or_sp: bool) -> None:
    width = width_of(f)
    left = code.read(f["rn"], width, or_sp=or_sp)
    if f["flags"]:
        code.set_flags(flags.of_difference if f["subtract"] else flags.of_sum, left, right, width)
        left, right = "left", "right"
    result = wrap(f"{left} {'-' if f['subtract'] else '+'} {right}", width)
    code.write(f["rd"], result, or_sp=or_sp and not f["flags"])


def _add_immediate(code: BlockWriter, f: Fields) -> None:
    _add(code, f, f"{f['imm'] << 12 * f['shift']}", or_sp=True)


def _add_register(code: BlockWriter, f: Fields) -> None:
    _add(code, f, _shifted_register(code, f), or_sp=False)


def _add_extended(code: BlockWriter, f: Fields) -> None:
    _add(code, f, cut(extended_register(code, f, f["amount"]), width_of(f)), or_sp=True)


def _add_carry(code: BlockWriter, f: Fields) -> None:
    width = width_of(f)
    code.assign("carry", f"{code.read_flags()} // {flags.C} & 1")
    code.assign("first", code.read(f["rn"], width))
    code.assign("second", f"{code.read(f['rm'], width)} ^ {ones(width) * f['subtract']}")
    if f["flags"]:
        code.set_flags(flags.of_bits, f"of_sum(first, second, {width}, carry)", "0", width)
    code.write(f["rd"], cut("first + second + carry", width))


def _logic(code: BlockWriter, f: Fields, right: str, *, or_sp: bool) -> None:
    result = f"{code.read(f['rn'], width_of(f))} {_LOGIC_OPERATORS[f['op']]} {right}"
    if f["op"] == e.ANDS:
        code.set_flags(flags.of_result, result, "0", width_of(f))
        result = "left"
    code.write(f["rd"], result, or_sp=or_sp and f["op"] != e.ANDS)


def _logic_immediate(code: BlockWriter, f: Fields) -> None:
    _logic(code, f, f"{decode_bitmask(f['bitmask'], width_of(f))}", or_sp=True)


def _logic_register(code: BlockWriter, f: Fields) -> None:
    right = _shifted_register(code, f)
    _logic(code, f, f"({right} ^ {ones(width_of(f)):#x})" if f["invert"] else right, or_sp=False)


def _move_wide(code: BlockWriter, f: Fields) -> None:
    everything, shift = ones(width_of(f)), 16 * f["shift"]
    value = f["imm"] << shift
    if f["op"] == e.MOVK:
        code.write(f["rd"], f"{code.read(f['rd'])} & {everything ^ 0xFFFF << shift} | {value}")
    else:
        code.write(f["rd"], f"{value ^ everything if f['op'] == e.MOVN else value}")


def _bit_field(code: BlockWriter, f: Fields) -> None:
    """Move `count` bits from bit `source` of one register to bit `destination` of another."""
    width = width_of(f)
    if f["imms"] >= f["immr"]:
        source, count, destination = f["immr"], f["imms"] - f["immr"] + 1, 0
    else:
        source, count, destination = 0, f["imms"] + 1, width - f["immr"]
    field = cut(f"{code.read(f['rn'])} >> {source}", count)
    if f["op"] == e.SBFM:
        result = wrap(f"{as_signed(field, count)} << {destination}", width)
    else:
        result = f"{field} << {destination}"
    if f["op"] == e.BFM:
        result += f" | {code.read(f['rd'])} & {ones(width) ^ ones(count) << destination}"
    code.write(f["rd"], result)


def _extract(code: BlockWriter, f: Fields) -> None:
    width = width_of(f)
    both = f"({code.read(f['rn'])} << {width} | {code.read(f['rm'], width)})"
    code.write(f["rd"], cut(f"{both} >> {f['imms']}", width))


def _shift_register(code: BlockWriter, f: Fields) -> None:
    width = width_of(f)
    amount = f"({code.read(f['rm'])} & {width - 1})"
    code.write(f["rd"], _shift(code.read(f["rn"], width), f["shift"], amount, width))


def _reorder_bits(code: BlockWriter, f: Fields) -> None:
    width = width_of(f)
    value = code.read(f["rn"], width)
    if f["op"] == e.CLZ:
        result = f"{width} - ({value}).bit_length()"
    elif f["op"] == e.CLS:
        result = f"operations.count_leading_signs({value}, {width})"
    elif f["op"] == e.RBIT:
        result = f"operations.reverse_bits({value}, {width})"
    else:
        result = f"operations.reverse_bytes({value}, {width}, {_REVERSED_BYTES[f['op']]})"
    code.write(f["rd"], result)


def _select(code: BlockWriter, f: Fields) -> None:
    width = width_of(f)
    other = code.read(f["rm"], width)
    if f["invert"] or f["increment"]:
        other = cut(f"{'~' * f['invert']}{other} + {f['increment']}", width)
    code.write(f["rd"], f"{code.read(f['rn'], width)} if {code.condition(f['cond'])} else {other}")


def _compare_if(code: BlockWriter, f: Fields) -> None:
    width = width_of(f)
    rule = flags.of_difference if f["subtract"] else flags.of_sum
    right = f["imm"] if "imm" in f else code.read(f["rm"], width)
    compared = f"{rule.__name__}({code.read(f['rn'], width)}, {right}, {width})"
    code.assign("value", f"{compared} if {code.condition(f['cond'])} else {f['nzcv']}")
    code.set_flags(flags.of_bits, "value", "0", width)


def _accumulate(code: BlockWriter, f: Fields, product: str, width: int) -> None:
    sign = "-" if f["subtract"] else "+"
    code.write(f["rd"], cut(f"{code.read(f['ra'])} {sign} {product}", width))


def _sources(code: BlockWriter, f: Fields, width: int, *, is_signed: bool) -> list[str]:
    values = [code.read(f[name], width) for name in ("rn", "rm")]
    return [as_signed(value, width) for value in values] if is_signed else values


def _multiply(code: BlockWriter, f: Fields) -> None:
    _accumulate(code, f, " * ".join(_sources(code, f, 64, is_signed=False)), width_of(f))


def _multiply_long(code: BlockWriter, f: Fields) -> None:
    _accumulate(code, f, " * ".join(_sources(code, f, 32, is_signed=not f["unsigned"])), 64)


def _multiply_high(code: BlockWriter, f: Fields) -> None:
    left, right = _sources(code, f, 64, is_signed=not f["unsigned"])
    code.write(f["rd"], cut(f"{left} * {right} >> 64", 64))


def _divide(code: BlockWriter, f: Fields) -> None:
    left, right = _sources(code, f, width_of(f), is_signed=bool(f["signed"]))
    code.write(f["rd"], wrap(f"operations.divide({left}, {right})", width_of(f)))


EFFECTS = {
    e.ADD_IMMEDIATE: _add_immediate,
    e.ADD_REGISTER: _add_register,
    e.ADD_EXTENDED: _add_extended,
    e.ADD_CARRY: _add_carry,
    e.LOGIC_IMMEDIATE: _logic_immediate,
    e.LOGIC_REGISTER: _logic_register,
    e.MOVE_WIDE: _move_wide,
    e.BIT_FIELD: _bit_field,
    e.EXTRACT: _extract,
    e.SHIFT_REGISTER: _shift_register,
    e.REORDER_BITS: _reorder_bits,
    e.SELECT: _select,
    e.COMPARE_IF: _compare_if,
    e.COMPARE_IF_IMM: _compare_if,
    e.MULTIPLY: _multiply,
    e.MULTIPLY_LONG: _multiply_long,
    e.MULTIPLY_HIGH: _multiply_high,
    e.DIVIDE: _divide,
}
