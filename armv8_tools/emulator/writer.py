"""Writes the Python function for a run of instructions.

The function keeps registers in local variables, and loops while the program branches back to its
start. For `loop: subs x1, x1, #1; b.ne loop` at address 8, its heart amounts to:

    while steps <= budget:
        rule, width = of_difference, 64
        left, right = x1, 1
        x1 = wrap(left - right, 64)
        if left != right:
            steps += 2
            continue
        return 16, steps + 2

Only integers decoded from the program, and our names for system registers, enter the text.
"""

import struct
from collections.abc import Callable

from armv8_tools.emulator import flags, operations
from armv8_tools.emulator.flags import Rule
from armv8_tools.emulator.machine import Machine, Model
from armv8_tools.emulator.memory import Bytes, Refused
from armv8_tools.isa.bits import ZERO_REGISTER, ones
from armv8_tools.isa.names import CONDITIONS

WIDEST_STORE = 16

# Takes the machine, the map of translated code (see BlockCache) and the most instructions that it
# may carry out. Returns the next PC and how many it did carry out.
Block = Callable[[Machine, Bytes, int], tuple[int, int]]

_FUNCTION = """\
def block(machine, near_code, budget):
    registers = machine.registers
    {enter}
    steps = 0
    budget -= {length}
    try:
        while steps <= budget:
            {body}
        return {start}, steps
    finally:
        {leave}
"""
_FORMATS = {1: "B", 2: "H", 4: "I", 8: "Q"}
_GLOBALS = {
    "HOLDS": flags.HOLDS,
    "Refused": Refused,
    "operations": operations,
    **{
        rule.__name__: rule
        for rule in (flags.of_sum, flags.of_difference, flags.of_result, flags.of_bits)
    },
    **{f"unpack{size}": struct.Struct(f"<{code}").unpack_from for size, code in _FORMATS.items()},
    **{f"pack{size}": struct.Struct(f"<{code}").pack_into for size, code in _FORMATS.items()},
    **{f"unpack_two{size}": struct.Struct(f"<2{_FORMATS[size]}").unpack_from for size in (4, 8)},
    **{f"pack_two{size}": struct.Struct(f"<2{_FORMATS[size]}").pack_into for size in (4, 8)},
}
# After a subtraction, most conditions are a plain comparison of its operands.
_UNSIGNED_COMPARISONS = {"eq": "==", "ne": "!=", "cs": ">=", "cc": "<", "hi": ">", "ls": "<="}
_SIGNED_COMPARISONS = {"ge": ">=", "lt": "<", "gt": ">", "le": "<="}


# CPython compares integers below this much faster than it masks them, and counters and addresses
# are mostly below it.
_SMALL = (1 << 30) - 1


def wrap(value: str, width: int) -> str:
    """Cut a value that is likely to be small to `width` bits."""
    return f"(t if (t := {value}) >= 0 and t < {_SMALL} else t & {ones(width):#x})"


def cut(value: str, width: int) -> str:
    """Cut any value to `width` bits."""
    return f"(({value}) & {ones(width):#x})"


def as_signed(value: str, width: int) -> str:
    """Read an unsigned value of `width` bits as two's complement."""
    sign = 1 << width - 1
    return f"(({value} ^ {sign:#x}) - {sign:#x})"


class _Exit:
    """A conditional branch out of the block, and the writer's state when it was written."""

    def __init__(
        self,
        condition: str,
        target: int,
        line: int,
        length: int,
        last_rule: tuple[Rule, int] | None,
    ) -> None:
        self.condition, self.target = condition, target
        self.line, self.length, self.last_rule = line, length, last_rule


class BlockWriter:
    """Collects the code of a block, which reads and writes RAM directly.

    The block returns just before any access that needs more care: one outside RAM, or a store
    near translated code. Values passed to and from the methods are Python expressions.
    """

    def __init__(self, start: int, model: Model) -> None:
        self._model = model
        self.address = self._start = start  # Of the instruction being written.
        self._length = 0  # Counts that instruction.
        self._body: list[str] = []
        self._exits: list[_Exit] = []
        self._enter: set[str] = set()
        self._leave: set[str] = set()
        self._last_rule: tuple[Rule, int] | None = None

    def begin(self, address: int) -> None:
        """Start the next instruction."""
        for index in reversed(range(len(self._exits))):
            if self._exits[index].target == address:
                self._rejoin(self._exits[index])
                del self._exits[index:]  # Later ones are now inside its `else`, and stay exits.
        self.address = address
        self._length += 1

    def assign(self, name: str, value: str) -> None:
        self._body.append(f"{name} = {value}")

    def do(self, statement: str) -> None:
        self._body.append(statement)

    def read(self, register: int, width: int = 64, *, or_sp: bool = False) -> str:
        """Return a register's low bits. `or_sp` says that here the architecture's 31 is sp."""
        if register != ZERO_REGISTER:
            name = f"x{register}"
            self._enter.add(f"{name} = registers[{register}]")
        elif or_sp and self._model.stack_pointer:
            name = "sp"
            self._enter.add("sp = machine.sp")
        else:
            return "0"
        return name if width == 64 else f"({name} if {name} < {_SMALL} else {name} & {ones(32):#x})"

    def write(self, register: int, value: str, *, or_sp: bool = False) -> None:
        """Set a register to a value that is already unsigned and cut to its width."""
        name = self.read(register, or_sp=or_sp)
        if name != "0":
            home = "machine.sp" if name == "sp" else f"registers[{register}]"
            self._leave.add(f"{home} = {name}")
            self.assign(name, value)

    def read_flags(self) -> str:
        """Return the four bits NZCV."""
        self._use_flags()
        return "rule(left, right, width)"

    def step_count(self) -> str:
        """Return the number of instructions that the machine has carried out before this one."""
        return f"machine.steps + steps + {self._length - 1}"

    def set_flags(self, rule: Rule, left: str, right: str, width: int) -> None:
        """Record the source of the flags. Its operands are then named `left` and `right`."""
        self._use_flags()
        self._leave.add("machine.flag_source = rule, left, right, width")
        self.assign("rule, width", f"{rule.__name__}, {width}")
        self.assign("left, right", f"{left}, {right}")
        self._last_rule = rule, width

    def condition(self, cond: int) -> str:
        name = CONDITIONS[cond]
        if self._last_rule and self._last_rule[0] is flags.of_difference:
            sign = 1 << self._last_rule[1] - 1
            if name in _UNSIGNED_COMPARISONS:
                return f"left {_UNSIGNED_COMPARISONS[name]} right"
            if name in _SIGNED_COMPARISONS:
                return f"left ^ {sign:#x} {_SIGNED_COMPARISONS[name]} right ^ {sign:#x}"
        return f"HOLDS[{cond}][{self.read_flags()}]"

    # Accesses are to the address in the variable `address`.

    def load(self, size: int) -> str:
        """Return `size` bytes."""
        outside = f"address > {self._model.ram_bytes - size}"
        value = "ram[address]" if size == 1 else f"unpack{size}(ram, address)[0]"
        if not self._model.bare_metal:
            self._return_before_access(outside)
            return value
        polled = f"machine.poll(address, {size}, {self.step_count()})"
        self.assign("value", f"{polled} if {outside} else {value}")
        self._return_before_access("value is None")
        return "value"

    def load_pair(self, size: int) -> None:
        """Load two values of `size` bytes into the variables `first` and `second`."""
        if size == 4 and self._model.bare_metal:  # These may be the two halves of a timer.
            self.assign("second, first", f"divmod({self.load(8)}, {1 << 32})")
            return
        self._return_before_access(f"address > {self._model.ram_bytes - 2 * size}")
        self.assign("first, second", f"unpack_two{size}(ram, address)")

    def store(self, size: int, value: str) -> None:
        self._return_before_store(size)
        self.do(f"pack{size}(ram, address, {value})")

    def store_pair(self, size: int, first: str, second: str) -> None:
        self._return_before_store(2 * size)
        self.do(f"pack_two{size}(ram, address, {first}, {second})")

    def need_single_step(self) -> bool:
        """Leave the instruction to a single step. Return whether this is one."""
        self._return_before_access("True")
        return False

    def branch_if(self, condition: str, target: int) -> None:
        self._exits.append(_Exit(condition, target, len(self._body), self._length, self._last_rule))
        self._body.append(f"if {condition}: {self._go_to(target)}")

    def finish(self, target: int | str) -> Block:
        """End the block with a jump to `target`, and compile it."""
        source = _FUNCTION.format(
            start=self._start,
            length=self._length,
            enter="; ".join(self._enter),
            body=("\n" + 12 * " ").join([*self._body, self._go_to(target)]),
            leave="; ".join(self._leave) or "pass",
        )
        defined: dict[str, Block] = {}
        exec(source, _GLOBALS, defined)
        return defined["block"]

    def _rejoin(self, branch: _Exit) -> None:
        """Make a branch to the next instruction skip the code since, instead of leaving."""
        skipped = self._body[branch.line + 1 :] or ["pass"]
        self._body[branch.line :] = [
            f"if {branch.condition}: steps -= {self._length - branch.length}",
            "else:",
            *(f" {line}" for line in skipped),
        ]
        if self._last_rule != branch.last_rule:
            self._last_rule = None

    def _go_to(self, target: int | str) -> str:
        if target == self._start:
            return f"steps += {self._length}; continue"
        return f"return {target}, steps + {self._length}"

    def _use_flags(self) -> None:
        self._enter.add("rule, left, right, width = machine.flag_source")

    def _return_before_store(self, size: int) -> None:
        reaches_code = f"near_code[address] and near_code[address] > {WIDEST_STORE - size}"
        self._return_before_access(f"address > {self._model.ram_bytes - size} or {reaches_code}")

    def _return_before_access(self, condition: str) -> None:
        self._enter.add("ram = machine.memory.ram")
        self._body.append(f"if {condition}: return {self.address}, steps + {self._length - 1}")


class StepWriter(BlockWriter):
    """Collects the code of one instruction, whose access goes through `Memory` and may fault."""

    def load(self, size: int) -> str:
        self.assign("value", f"machine.memory.load(address, {size})")
        return "value"

    def load_pair(self, size: int) -> None:
        self.assign("first", f"machine.memory.load(address, {size})")
        self.assign("second", f"machine.memory.load(address + {size}, {size})")

    def store(self, size: int, value: str) -> None:
        self.do(f"machine.memory.store(address, {size}, {value})")

    def store_pair(self, size: int, first: str, second: str) -> None:
        self.do(f"machine.memory.store_pair(address, {size}, {first}, {second})")

    def need_single_step(self) -> bool:
        return True
