"""The first half of the instruction table: every bit pattern, declared once."""

from functools import cache

from armv8_tools.isa.bitmask import decode_bitmask
from armv8_tools.isa.names import PSTATE_FIELDS
from armv8_tools.isa.pattern import Fields, Pattern, width_of

HALT = 0x8A000000  # and x0, x0, x0
LINK_REGISTER = 30

# Values of the `op` and `mode` fields, a line for each kind of pattern.
AND, ORR, EOR, ANDS = range(4)
MOVN, MOVZ, MOVK = 0, 2, 3
SBFM, BFM, UBFM = range(3)
RBIT, REV16, REV32, REV64, CLZ, CLS = range(6)
STORE, LOAD, LOAD_SIGNED_X, LOAD_SIGNED_W = range(4)
LITERAL_W, LITERAL_X, LITERAL_SIGNED, LITERAL_PREFETCH = range(4)
UNSCALED, POST_INDEX, PAIR_OFFSET, PRE_INDEX = range(4)
BR, BLR, RET = range(3)
NOP, YIELD, WFE, WFI, SEV, SEVL = range(6)
CLREX, DSB, DMB, ISB = 2, 4, 5, 6


def is_prefetch(f: Fields) -> bool:
    """Return whether the fields of a load make it a prefetch."""
    return f["size"] == 3 and f["op"] == LOAD_SIGNED_X


def _no_such_access(f: Fields) -> bool:
    return f["size"] >= 2 and f["op"] == LOAD_SIGNED_W


def _no_such_indexed_access(f: Fields) -> bool:
    return _no_such_access(f) or f["mode"] == 2 or (is_prefetch(f) and f["mode"] != UNSCALED)


def _no_such_pair(f: Fields) -> bool:
    return bool(f["signed"] and (f["wide"] or not f["load"] or f["mode"] == UNSCALED))


def _no_such_field(f: Fields) -> bool:
    return f["n"] != f["wide"] or max(f.get("immr", 0), f["imms"]) >= width_of(f)


def _no_such_state(f: Fields) -> bool:
    field = f["op1"], f["op2"]
    return field not in PSTATE_FIELDS.values() or (field == PSTATE_FIELDS["spsel"] and f["imm"] > 1)


# fmt: off
ADD_IMMEDIATE   = Pattern("wide subtract flags 100010 shift imm:12 rn:5 rd:5")
ADD_REGISTER    = Pattern("wide subtract flags 01011 shift:2 0 rm:5 amount:6 rn:5 rd:5",
                          reserved=lambda f: f["shift"] == 3 or f["amount"] >= width_of(f))
ADD_EXTENDED    = Pattern("wide subtract flags 01011 001 rm:5 extend:3 amount:3 rn:5 rd:5",
                          reserved=lambda f: f["amount"] > 4)
ADD_CARRY       = Pattern("wide subtract flags 11010000 rm:5 000000 rn:5 rd:5")
ADD_TO_PC       = Pattern("page low:2 10000 high:s19 rd:5")
LOGIC_REGISTER  = Pattern("wide op:2 01010 shift:2 invert rm:5 amount:6 rn:5 rd:5",
                          reserved=lambda f: f["amount"] >= width_of(f))
LOGIC_IMMEDIATE = Pattern("wide op:2 100100 bitmask:13 rn:5 rd:5",
                          reserved=lambda f: decode_bitmask(f["bitmask"], width_of(f)) is None)
MOVE_WIDE       = Pattern("wide op:2 100101 shift:2 imm:16 rd:5",
                          reserved=lambda f: f["op"] == 1 or 16 * f["shift"] >= width_of(f))
BIT_FIELD       = Pattern("wide op:2 100110 n immr:6 imms:6 rn:5 rd:5",
                          reserved=lambda f: f["op"] == 3 or _no_such_field(f))
EXTRACT         = Pattern("wide 00 100111 n 0 rm:5 imms:6 rn:5 rd:5", reserved=_no_such_field)
SHIFT_REGISTER  = Pattern("wide 00 11010110 rm:5 0010 shift:2 rn:5 rd:5")
REORDER_BITS    = Pattern("wide 10 11010110 00000 000 op:3 rn:5 rd:5",
                          reserved=lambda f: f["op"] > CLS or (f["op"] == REV64 and not f["wide"]))
SELECT          = Pattern("wide invert 0 11010100 rm:5 cond:4 0 increment rn:5 rd:5")
COMPARE_IF      = Pattern("wide subtract 1 11010010 rm:5 cond:4 00 rn:5 0 nzcv:4")
COMPARE_IF_IMM  = Pattern("wide subtract 1 11010010 imm:5 cond:4 10 rn:5 0 nzcv:4")
MULTIPLY        = Pattern("wide 00 11011 000 rm:5 subtract ra:5 rn:5 rd:5")
MULTIPLY_LONG   = Pattern("1 00 11011 unsigned 01 rm:5 subtract ra:5 rn:5 rd:5")
MULTIPLY_HIGH   = Pattern("1 00 11011 unsigned 10 rm:5 0 11111 rn:5 rd:5")
DIVIDE          = Pattern("wide 00 11010110 rm:5 00001 signed rn:5 rd:5")
ACCESS_OFFSET   = Pattern("size:2 111 0 01 op:2 imm:12 rn:5 rt:5", reserved=_no_such_access)
ACCESS_INDEXED  = Pattern("size:2 111 0 00 op:2 0 imm:s9 mode:2 rn:5 rt:5",
                          reserved=_no_such_indexed_access)
ACCESS_REGISTER = Pattern("size:2 111 0 00 op:2 1 rm:5 extend:3 scaled 10 rn:5 rt:5",
                          reserved=lambda f: _no_such_access(f) or not f["extend"] & 2)
ACCESS_PAIR     = Pattern("wide signed 101 0 0 mode:2 load imm:s7 rt2:5 rn:5 rt:5",
                          reserved=_no_such_pair)
ACCESS_ORDERED  = Pattern("size:2 001000 1 load 0 11111 1 11111 rn:5 rt:5")
LOAD_EXCLUSIVE  = Pattern("size:2 001000 0 1 0 11111 ordered 11111 rn:5 rt:5")
STORE_EXCLUSIVE = Pattern("size:2 001000 0 0 0 rs:5 ordered 11111 rn:5 rt:5")
LOAD_LITERAL    = Pattern("op:2 011 0 00 distance:s19 rt:5")
BRANCH          = Pattern("link 00101 distance:s26")
BRANCH_IF       = Pattern("01010100 distance:s19 0 cond:4")
BRANCH_IF_ZERO  = Pattern("wide 011010 invert distance:s19 rn:5")
BRANCH_IF_BIT   = Pattern("wide 011011 invert bit:5 distance:s14 rn:5")
BRANCH_REGISTER = Pattern("1101011 00 op:2 11111 000000 rn:5 00000",
                          reserved=lambda f: f["op"] > RET)
HINT            = Pattern("11010101 00000011 0010 imm:7 11111")
BARRIER         = Pattern("11010101 00000011 0011 imm:4 op:3 11111",
                          reserved=lambda f: f["op"] not in (CLREX, DSB, DMB, ISB))
MOVE_SYSTEM     = Pattern("11010101 00 read 1 sysreg:15 rt:5")
SET_STATE       = Pattern("11010101 00000 op1:3 0100 imm:4 op2:3 11111", reserved=_no_such_state)
LOWER_LEVEL     = Pattern("11010110 10011111 00000011 11100000")
BREAKPOINT      = Pattern("11010100 001 imm:16 00000")
# fmt: on

PATTERNS = [value for value in globals().values() if isinstance(value, Pattern)]

Instruction = tuple[Pattern, Fields]


def decode(word: int) -> Instruction | None:
    """Return the pattern and fields of a word, or None if the table has no such instruction."""
    for pattern in _patterns_starting_with(word >> 24):
        fields = pattern.decode(word)
        if fields is not None:
            return pattern, fields
    return None


@cache
def _patterns_starting_with(byte: int) -> list[Pattern]:
    return [pattern for pattern in PATTERNS if pattern.allows_top_byte(byte)]
