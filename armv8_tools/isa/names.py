"""The words that stand for numbers in operands: conditions, shifts, options, system registers."""

# In the order of their codes. Flipping the lowest bit of a code gives the opposite condition.
CONDITIONS = "eq ne cs cc mi pl vs vc hi ls ge lt gt le al nv".split()  # noqa: SIM905
CONDITION_CODES = {name: code for code, name in enumerate(CONDITIONS)} | {"hs": 2, "lo": 3}

SHIFT_NAMES = ("lsl", "lsr", "asr", "ror")
EXTEND_NAMES = ("uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx")

BARRIER_OPTIONS = {
    **{"oshld": 1, "oshst": 2, "osh": 3, "nshld": 5, "nshst": 6, "nsh": 7},
    **{"ishld": 9, "ishst": 10, "ish": 11, "ld": 13, "st": 14, "sy": 15},
}
PREFETCH_OPTIONS = {
    f"{kind}l{level + 1}{policy}": 8 * kind_code + 2 * level + policy_code
    for kind_code, kind in enumerate(("pld", "pli", "pst"))
    for level in range(3)
    for policy_code, policy in enumerate(("keep", "strm"))
}
# What `msr NAME, #imm` can set, and its op1 and op2.
PSTATE_FIELDS = {"spsel": (0, 5), "daifset": (3, 6), "daifclr": (3, 7)}


def system_register_code(op0: int, op1: int, crn: int, crm: int, op2: int) -> int:
    """Pack the five numbers by which the architecture names a system register."""
    return (op0 - 2) << 14 | op1 << 11 | crn << 7 | crm << 3 | op2


def _at_levels(name: str, levels: str, crn: int, crm: int, op2: int) -> dict[str, int]:
    """Return a register's copies for some exception levels, which differ only in op1."""
    op1 = {"0": 3, "1": 0, "2": 4, "3": 6}
    return {
        f"{name}_el{level}": system_register_code(3, op1[level], crn, crm, op2) for level in levels
    }


SYSTEM_REGISTERS = {
    "nzcv": system_register_code(3, 3, 4, 2, 0),
    "daif": system_register_code(3, 3, 4, 2, 1),
    "spsel": system_register_code(3, 0, 4, 2, 0),
    "currentel": system_register_code(3, 0, 4, 2, 2),
    "sp_el0": system_register_code(3, 0, 4, 1, 0),
    "sp_el1": system_register_code(3, 4, 4, 1, 0),
    "sp_el2": system_register_code(3, 6, 4, 1, 0),
    **_at_levels("midr", "1", 0, 0, 0),
    **_at_levels("mpidr", "1", 0, 0, 5),
    **_at_levels("revidr", "1", 0, 0, 6),
    **_at_levels("id_aa64pfr0", "1", 0, 4, 0),
    **_at_levels("id_aa64isar0", "1", 0, 6, 0),
    **_at_levels("id_aa64mmfr0", "1", 0, 7, 0),
    **_at_levels("ctr", "0", 0, 0, 1),
    **_at_levels("vpidr", "2", 0, 0, 0),
    **_at_levels("vmpidr", "2", 0, 0, 5),
    **_at_levels("sctlr", "123", 1, 0, 0),
    **_at_levels("actlr", "123", 1, 0, 1),
    **_at_levels("cpacr", "1", 1, 0, 2),
    **_at_levels("hcr", "2", 1, 1, 0),
    **_at_levels("scr", "3", 1, 1, 0),
    **_at_levels("cptr", "23", 1, 1, 2),
    **_at_levels("hstr", "2", 1, 1, 3),
    **_at_levels("ttbr0", "123", 2, 0, 0),
    **_at_levels("ttbr1", "1", 2, 0, 1),
    **_at_levels("tcr", "123", 2, 0, 2),
    **_at_levels("vttbr", "2", 2, 1, 0),
    **_at_levels("spsr", "123", 4, 0, 0),
    **_at_levels("elr", "123", 4, 0, 1),
    **_at_levels("esr", "123", 5, 2, 0),
    **_at_levels("far", "123", 6, 0, 0),
    **_at_levels("mair", "123", 10, 2, 0),
    **_at_levels("vbar", "123", 12, 0, 0),
    **_at_levels("tpidr", "0", 13, 0, 2),
    **_at_levels("tpidrro", "0", 13, 0, 3),
    **_at_levels("tpidr", "1", 13, 0, 4),
    **_at_levels("tpidr", "23", 13, 0, 2),
    **_at_levels("cntfrq", "0", 14, 0, 0),
    **_at_levels("cntpct", "0", 14, 0, 1),
    **_at_levels("cntvct", "0", 14, 0, 2),
    **_at_levels("cntvoff", "2", 14, 0, 3),
    **_at_levels("cntkctl", "1", 14, 1, 0),
    **_at_levels("cnthctl", "2", 14, 1, 0),
    **_at_levels("cntp_tval", "0", 14, 2, 0),
    **_at_levels("cntp_ctl", "0", 14, 2, 1),
    **_at_levels("cntp_cval", "0", 14, 2, 2),
    **_at_levels("cntv_tval", "0", 14, 3, 0),
    **_at_levels("cntv_ctl", "0", 14, 3, 1),
    **_at_levels("cntv_cval", "0", 14, 3, 2),
}
_SYSTEM_REGISTER_NAMES = {code: name for name, code in SYSTEM_REGISTERS.items()}


def system_register_name(code: int) -> str:
    """Return a system register's name or, failing that, its numbers in the form s3_1_c15_c2_1."""
    if code in _SYSTEM_REGISTER_NAMES:
        return _SYSTEM_REGISTER_NAMES[code]
    return f"s{2 + (code >> 14)}_{code >> 11 & 7}_c{code >> 7 & 15}_c{code >> 3 & 15}_{code & 7}"
