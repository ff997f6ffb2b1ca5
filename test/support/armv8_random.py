"""Random A64 source, biased to edge values. It is written apart from the instruction table."""
# ruff: noqa: SIM905

CONDITIONS = "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al nv".split()
EDGE_VALUES = [0, 1, 2, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1]


class Lines:
    """Makes single instructions that GNU as reads as we do, using the registers `numbers`."""

    def __init__(self, rng, numbers=range(31), widths=(32, 64)):
        self.rng = rng
        self._numbers = numbers
        self._widths = widths
        self.choose_width()

    def choose_width(self):
        self.width = self.rng.choice(self._widths)

    def between(self, low, high):
        return self.rng.choice([low, low + 1, high - 1, high, *[self.rng.randint(low, high)] * 4])

    def immediate(self, value):
        return self.rng.choice([f"#{value}", f"#{value:#x}", f"#{value:#X}", f"{value}"])

    def register(self, zero=True, width=None):
        """`zero` is false where register 31 is the stack pointer."""
        prefix = "x" if (width or self.width) == 64 else "w"
        if self.rng.random() < 0.1:
            return f"{prefix}zr" if zero else {"x": "sp", "w": "wsp"}[prefix]
        name = f"{prefix}{self.rng.choice(self._numbers)}"
        return self.rng.choice([name, {"x29": "fp", "x30": "lr", "x16": "ip0"}.get(name, name)])

    def registers(self, count, zero=True):
        return ", ".join(self.register(zero) for _ in range(count))

    def shift(self, *names):
        amount = self.immediate(self.between(0, self.width - 1))
        return self.rng.choice(["", f", {self.rng.choice(names)} {amount}"])

    def bitmask(self):
        period = self.rng.choice([size for size in (2, 4, 8, 16, 32, 64) if size <= self.width])
        element = ("1" * self.rng.randint(1, period - 1)).zfill(period)
        turn = self.rng.randrange(period)
        return int((element[turn:] + element[:turn]) * (self.width // period), 2)

    def compute(self):
        """Return an instruction that touches only registers and flags."""
        self.choose_width()
        kinds = [self._add_immediate, self._add_register, self._add_extended, self._add_to_stack]
        kinds += [self._logic, self._logic_immediate, self._move_wide, self._move_value]
        kinds += [self._registers_only, self._registers_only, self._long_multiply]
        kinds += [self._shift, self._bit_field, self._extend, self._conditional]
        return self.rng.choice(kinds)()

    def _arithmetic_head(self, source=None):
        """Return an add or the like up to its last operand, where its first source may be sp."""
        name = self.rng.choice(["add", "adds", "sub", "subs", "cmp", "cmn"])
        destination = "" if name[0] == "c" else f"{self.register(zero=len(name) == 4)}, "
        return f"{name} {destination}{source or self.register(zero=False)}"

    def _add_extended(self):
        extend = self.rng.choice("us") + "xt" + self.rng.choice("bhwx")
        width = self.width if extend[3] == "x" else self.rng.choice([32, 32, self.width])
        amount = self.rng.choice(["", f" {self.immediate(self.between(0, 4))}"])
        return f"{self._arithmetic_head()}, {self.register(width=width)}, {extend}{amount}"

    def _add_to_stack(self):
        sp, other = "sp" if self.width == 64 else "wsp", self.register(zero=False)
        last = self.register() + self.rng.choice(["", f", lsl #{self.between(0, 4)}"])
        lines = [f"{self._arithmetic_head(sp)}, {last}"] * 3 + [f"mov {other}, {sp}"]
        lines += [f"{self.rng.choice(['add', 'sub'])} {sp}, {other}, {last}", f"mov {sp}, {other}"]
        return self.rng.choice(lines)

    def _long_multiply(self):
        x, y, z = (self.register(width=64) for _ in range(3))
        words = f"{self.register(width=32)}, {self.register(width=32)}"
        lines = [f"mull {x}, {words}", f"mnegl {x}, {words}", f"mulh {x}, {y}, {z}"]
        lines += [f"maddl {x}, {words}, {y}", f"msubl {x}, {words}, {y}"]
        return self.rng.choice("su") + self.rng.choice(lines)

    def _shift(self):
        name = self.rng.choice(["lsl", "lsr", "asr", "ror"])
        amount = self.immediate(self.between(0, self.width - 1))
        lines = [f"{name} {self.registers(2)}, {amount}"] * 2 + [f"{name} {self.registers(3)}"]
        lines += [f"{name}v {self.registers(3)}", f"extr {self.registers(3)}, {amount}"]
        return self.rng.choice(lines)

    def _bit_field(self):
        name = self.rng.choice("sbfiz sbfx sbfm bfi bfxil bfm ubfiz ubfx ubfm".split())
        first = self.between(0, self.width - 1)
        second = self.rng.randint(1, self.width - first)
        if name.endswith("m"):
            second = self.between(0, self.width - 1)
        return f"{name} {self.registers(2)}, {self.immediate(first)}, {self.immediate(second)}"

    def _extend(self):
        name = self.rng.choice("us") + "xt" + self.rng.choice("bhw" if self.width == 64 else "bh")
        return f"{name} {self.register()}, {self.register(width=32)}"

    def _conditional(self):
        counts = {"cset": 1, "csetm": 1, "cinc": 2, "cinv": 2, "cneg": 2, "ccmp": 0, "ccmn": 0}
        name = self.rng.choice([*counts, "csel", "csinc", "csinv", "csneg"])
        count = counts.get(name, 3)
        condition = self.rng.choice(CONDITIONS[:-2] if count in (1, 2) else CONDITIONS)
        if count:
            return f"{name} {self.registers(count)}, {condition}"
        other = self.rng.choice([self.register(), self.immediate(self.between(0, 31))])
        return f"{name} {self.register()}, {other}, #{self.between(0, 15)}, {condition}"

    def _add_immediate(self):
        value = self.between(0, 4095) * self.rng.choice([1, 1, -1])
        operand = self.rng.choice(
            [
                self.immediate(value) + self.rng.choice(["", ", lsl #0", ", lsl #12"]),
                self.immediate(value * 4096),
            ]
        )
        return f"{self._arithmetic_head()}, {operand}"

    def _add_register(self):
        name = self.rng.choice(["add", "adds", "sub", "subs", "cmp", "cmn", "neg", "negs"])
        registers = self.registers(2 if name[0] in "cn" else 3)
        return f"{name} {registers}{self.shift('lsl', 'lsr', 'asr')}"

    def _logic(self):
        names = ["and", "ands", "bic", "bics", "eor", "eon", "orr", "orn", "tst", "mov", "mvn"]
        name = self.rng.choice(names)
        registers = self.registers(2 if name[0] in "tm" else 3)
        return f"{name} {registers}{self.shift('lsl', 'lsr', 'asr', 'ror')}"

    def _logic_immediate(self):
        name = self.rng.choice(["and", "ands", "eor", "orr", "bic", "tst"])
        destination = "" if name == "tst" else f"{self.register(zero=name == 'ands')}, "
        value = self.bitmask() - self.rng.choice([0, 0, 2**self.width]) * (self.width == 32)
        return f"{name} {destination}{self.register()}, {self.immediate(value)}"

    def _move_wide(self):
        name = self.rng.choice(["movz", "movn", "movk"])
        shift = self.rng.choice(["", f", lsl #{self.rng.randrange(0, self.width, 16)}"])
        return f"{name} {self.register()}, {self.immediate(self.between(0, 65535))}{shift}"

    def _move_value(self):
        value = self.between(0, 65535) << self.rng.randrange(0, self.width, 16)
        value, register = self.rng.choice(
            [
                (value, self.register()),
                (value ^ (2**self.width - 1), self.register()),
                (self.bitmask(), self.register(zero=False)),
            ]
        )
        if value >> self.width - 1 and self.rng.random() < 0.5:
            value -= 2**self.width
        return f"mov {register}, {self.immediate(value)}"

    def _registers_only(self):
        counts = dict.fromkeys(["madd", "msub"], 4)
        counts |= dict.fromkeys("mul mneg udiv sdiv adc adcs sbc sbcs".split(), 3)
        counts |= dict.fromkeys("ngc ngcs rbit rev rev16 clz cls".split(), 2)
        if self.width == 64:
            counts["rev32"] = 2
        name = self.rng.choice(list(counts))
        return f"{name} {self.registers(counts[name])}"

    def _prefetch(self):
        return self.rng.choice(["pldl1keep", "plil2strm", "pstl3keep", "#7", "#31"])

    def access(self, base, index):
        """Return a load or store around the register `base`, and that with the number `index`."""
        self.choose_width()
        if self.rng.random() < 0.15:
            return self._pair(base)
        name = self.rng.choice(
            "ldr str ldr str ldrb strb ldrh strh ldrsb ldrsh ldrsb ldrsh".split()
        )
        name = self.rng.choice([name] * 9 + ["ldrsw", "prfm", "prfm"])
        size = {"b": 1, "h": 2, "w": 4, "m": 8}.get(name[-1], self.width // 8)
        width = 64 if name == "ldrsw" else 32 if len(name) == 4 else self.width
        first = self._prefetch() if name == "prfm" else self.register(width=width)

        small = self.immediate(self.between(-256, 255))
        addresses = [f"[{base}]", f"[{base}, {small}]"]
        if self.rng.random() < 0.2:
            name = "prfum" if name == "prfm" else f"{name[:2]}u{name[2:]}"
        else:
            amount = self.rng.choice(["", " #0", f" #{size.bit_length() - 1}"])
            # A negative index with uxtw lies far outside memory, so only unused code has one.
            extend = "sxtw" if index == 9 else self.rng.choice(["sxtw", "uxtw"])
            addresses += [f"[{base}, {self.immediate(self.between(0, 4095) * size)}]"]
            addresses += [f"[{base}, x{index}]", f"[{base}, w{index}, {extend}{amount}]"]
            shift = self.rng.choice(["sxtx", "lsl"]) if amount else "sxtx"
            addresses += [f"[{base}, x{index}, {shift}{amount}]"]
            if name != "prfm":
                addresses += [f"[{base}, {small}]!", f"[{base}], {small}"]
        return f"{name} {first}, {self.rng.choice(addresses)}"

    def _pair(self, base):
        name = self.rng.choice(["ldp", "stp", "ldp", "stp", "ldpsw", "ldnp", "stnp"])
        prefix = "x" if self.width == 64 or name == "ldpsw" else "w"
        size = 4 if name == "ldpsw" else self.width // 8
        offset = self.immediate(self.between(-64, 63) * size)
        addresses = [f"[{base}]", f"[{base}, {offset}]"]
        if "n" not in name:
            addresses += [f"[{base}, {offset}]!", f"[{base}], {offset}"]
        first, second = self.rng.sample([*self._numbers, "zr"], 2)
        return f"{name} {prefix}{first}, {prefix}{second}, {self.rng.choice(addresses)}"

    def exclusive(
        self, base, status, names=("ldar", "stlr", "ldxr", "ldaxr", "stxr", "stlxr"), size=None
    ):
        name, size = (
            self.rng.choice(names),
            self.rng.choice(["b", "h", "", ""]) if size is None else size,
        )
        status = f"{status}, " if name in ("stxr", "stlxr") else ""
        return f"{name}{size} {status}{self.register(width=32 if size else None)}, [{base}]"

    def exclusive_sequence(self, base):
        """Return an exclusive store that may or may not follow its load, and an ordered access."""
        size = self.rng.choice(["b", "h", "", ""])
        load = self.exclusive(base, "", ["ldxr", "ldaxr"], size)
        store = self.exclusive(base, "w14", ["stxr", "stlxr"], size)
        before = self.rng.choice([[load], [load], [], [load, "clrex"]])
        return [*before, store, "add x11, x11, x14", self.exclusive(base, "", ["ldar", "stlr"])]

    def conditional_branch(self, label):
        self.choose_width()
        zero, bit = self.rng.choice(["z", "nz"]), self.between(0, self.width - 1)
        lines = [f"b.{self.rng.choice(CONDITIONS)}", f"b{self.rng.choice(CONDITIONS[:-2])}"] * 2
        lines += [f"cb{zero} {self.register()},", f"tb{zero} {self.register()}, #{bit},"]
        return f"{self.rng.choice(lines)} {label}"

    def relative(self, label):
        """Return an instruction that takes the address of a label, or loads from it."""
        x = self.register(width=64)
        lines = [f"ldr {self.register()}", f"ldrsw {x}", f"adr {x}", f"adrp {x}"]
        return f"{self.rng.choice([*lines, f'prfm {self._prefetch()}'])}, {label}"

    def hint(self):
        """Return an instruction with no effect that a program could see."""
        option = self.rng.choice(["sy", "st", "ld", "ish", "ishst", "ishld", "nsh", "oshld", "#3"])
        lines = ["nop", "sev", "sevl", "isb", "isb sy", "isb #15", "clrex", "clrex #4", "hint #34"]
        return self.rng.choice([*lines, *[f"dsb {option}", f"dmb {option}"] * 3])

    def system(self):
        x = self.register(width=64)
        name = self.rng.choice(["nzcv", "DAIF", "sp_el0", "vbar_el1", "s3_1_c15_c2_1", "elr_el2"])
        lines = [f"mrs {x}, {name}", f"msr {name}, {x}", f"mrs {x}, CurrentEL", "msr SPSel, #1"]
        lines += [f"msr {self.rng.choice(['daifset', 'daifclr'])}, #{self.between(0, 15)}"]
        return self.rng.choice(
            [*lines, "eret", "wfe", "wfi", "yield", f"brk #{self.between(0, 65535)}"]
        )


def every_form(rng, count):
    """Return `count` labelled lines of any instruction, not meant to be run."""
    lines = Lines(rng)

    def line(number):
        label = f"l{rng.randrange(max(number - 4000, 0), min(number + 4000, count))}"
        pointer = f"x{rng.randrange(31)}"
        others = [f"b {label}", f"bl {label}", f"br {pointer}", f"ret {pointer}", "ret", "nop"]
        others += [f"blr {pointer}", f".int {lines.between(-(2**31), 2**32 - 1)}"]
        base, index = rng.choice([pointer, pointer, "sp"]), rng.choice(["zr", rng.randrange(31)])
        kinds = {
            lines.compute: 12,
            lambda: lines.access(base, index): 10,
            lambda: lines.exclusive(base, lines.register(width=32)): 1,
            lambda: lines.conditional_branch(label): 2,
            lambda: rng.choice([*others, *[lines.relative(label)] * 6]): 1,
            lambda: rng.choice([lines.hint, lines.system])(): 2,
        }
        return rng.choices(list(kinds), weights=list(kinds.values()))[0]()

    return [f"l{number}: {line(number)}" for number in range(count)]


def tangle(lines, prefix):
    """Return forward branches that nest, cross and share targets, with flags set among them."""
    program = []
    for number in range(6):
        branch = lines.conditional_branch(f"{prefix}_{lines.rng.randint(number + 1, 6)}")
        compare = f"{lines.rng.choice(['cmp', 'cmn', 'tst'])} {lines.registers(2)}"
        step = lines.rng.choice([branch, branch, compare, lines.compute()])
        program += [step, f"{prefix}_{number + 1}: add x11, x11, x11", "add x11, x11, #1"]
    return program


def runnable_program(rng, widths):
    """Return a program that loops over random work and then reaches its last word, the halt.

    x0..x7 hold data, x8 and x9 address memory, x10 counts turns and x11 records the branches.
    """
    lines = Lines(rng, range(8), widths)
    program = ["b start", "pool:"]
    for _ in range(8):
        value = rng.choice([*EDGE_VALUES, rng.getrandbits(64)])
        program.append(f".int {value % 2**32}, {value >> 32}")
    program += ["routine:", lines.compute(), "ret", "start:"]
    program += [f"ldr x{number}, pool + {8 * number}" for number in range(8)]
    program += ["mov x8, #0x100000", f"mov x9, #{rng.randint(-64, 64)}", "mov x10, #3", "again:"]
    for number in range(60):
        skip = f"skip{number}"
        branch = [lines.conditional_branch(skip), "add x11, x11, #1", f"{skip}: add x11, x11, x11"]
        program += rng.choice(
            [
                [lines.compute()],
                [lines.compute(), *branch],
                [f"{rng.choice(['cmp', 'cmn', 'tst'])} {lines.registers(2)}", *branch],
                [lines.access("x8", 9)],
                ["mov x13, sp", "mov sp, x8", lines.access("sp", 9), "mov x8, sp", "mov sp, x13"],
                ["and x13, x8, #~15", *lines.exclusive_sequence("x13")],
                [lines.compute(), lines.compute(), lines.hint()],
                [rng.choice(["mrs x{}, nzcv", "msr nzcv, x{}"]).format(rng.randrange(8))],
                tangle(lines, skip),
                [lines.relative(f"pool + {4 * rng.randrange(15)}")],
                rng.choice(
                    [
                        ["bl routine"],
                        ["adr lr, routine", "blr lr"],
                        [f"mov x12, {skip}", "br x12", f"{skip}:"],
                    ]
                ),
                [f"b {skip}", ".int 0", f"{skip}:"],
            ][: rng.choice([10, 12])]
        )
    return "\n".join([*program, "sub x10, x10, #1", "cbnz x10, again", "and x0, x0, x0"])
