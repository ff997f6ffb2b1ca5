"""The condition flags, as the four bits NZCV.

Most flags are never read. So an instruction records only a rule and its two operands, and the rule
is applied when something asks.
"""

from collections.abc import Callable

from armv8_tools.isa.bits import ones

N, Z, C, V = 8, 4, 2, 1

Rule = Callable[[int, int, int], int]


def of_sum(left: int, right: int, width: int, carry_in: int = 0) -> int:
    total = left + right + carry_in
    result = total & ones(width)
    overflow = ((left ^ result) & (right ^ result)) >> width - 1
    return of_result(result, 0, width) | C * (total >> width) | V * overflow


def of_difference(left: int, right: int, width: int) -> int:
    return of_sum(left, right ^ ones(width), width, carry_in=1)


def of_result(result: int, _: int, width: int) -> int:
    """The rule of logical instructions, which clear C and V."""
    return N * (result >> width - 1) | Z * (result == 0)


def of_bits(flags: int, _: int, __: int) -> int:
    """The rule for flags that are known already."""
    return flags


def _holds(cond: int, flags: int) -> bool:
    n, z, c, v = (bool(flags & flag) for flag in (N, Z, C, V))
    if cond >= 14:  # Both al and nv mean "always".
        return True
    even_conditions = (z, c, n, v, c and not z, n == v, n == v and not z)
    return even_conditions[cond >> 1] != bool(cond & 1)


# HOLDS[cond][flags] says whether a branch is taken.
HOLDS = [[_holds(cond, flags) for flags in range(16)] for cond in range(16)]


def spell_flags(flags: int) -> str:
    return "".join(name if flags & N >> index else "-" for index, name in enumerate("NZCV"))
