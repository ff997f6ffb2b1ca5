"""The operators of expressions, with the precedence and the results of GNU as.

Operands are signed 64-bit numbers, and the parser wraps each result to that.
"""

import operator
from collections.abc import Callable

from armv8_tools.isa.bits import ones


def _divide(left: int, right: int) -> int:
    if right == 0:
        raise ArithmeticError("division by zero")
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


def _shift_amount(amount: int) -> int:
    if not 0 <= amount < 64:
        raise ArithmeticError(f"expected a shift by 0..63, not {amount}")
    return amount


UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": operator.not_,
}
# Each operator's precedence and function, which may raise ArithmeticError.
BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "*": (6, operator.mul),
    "/": (6, _divide),
    "%": (6, lambda left, right: left - _divide(left, right) * right),
    "<<": (6, lambda left, right: left << _shift_amount(right)),
    ">>": (6, lambda left, right: (left & ones(64)) >> _shift_amount(right)),
    "&": (5, operator.and_),
    "|": (5, operator.or_),
    "^": (5, operator.xor),
    "!": (5, lambda left, right: left | ~right),
    "+": (4, operator.add),
    "-": (4, operator.sub),
    # A comparison that holds is -1, but && and || give 1.
    "==": (3, lambda left, right: -(left == right)),
    "!=": (3, lambda left, right: -(left != right)),
    "<>": (3, lambda left, right: -(left != right)),
    "<": (3, lambda left, right: -(left < right)),
    "<=": (3, lambda left, right: -(left <= right)),
    ">": (3, lambda left, right: -(left > right)),
    ">=": (3, lambda left, right: -(left >= right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "||": (1, lambda left, right: bool(left or right)),
}
