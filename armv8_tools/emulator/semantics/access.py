"""Loads and stores."""

from armv8_tools.emulator.semantics.compute import extended_register
from armv8_tools.emulator.semantics.control import target
from armv8_tools.emulator.writer import BlockWriter, as_signed, cut, wrap
from armv8_tools.isa import encodings as e
from armv8_tools.isa.pattern import Fields, width_of

# Each kind of load from a literal, as the fields of an ordinary load.
_LITERALS = {
    e.LITERAL_W: {"size": 2, "op": e.LOAD},
    e.LITERAL_X: {"size": 3, "op": e.LOAD},
    e.LITERAL_SIGNED: {"size": 2, "op": e.LOAD_SIGNED_X},
    e.LITERAL_PREFETCH: {"size": 3, "op": e.LOAD_SIGNED_X},
}


def _displaced(base: str, offset: int | str) -> str:
    return wrap(f"{base} + {offset}", 64) if offset else base


def _set_address(code: BlockWriter, f: Fields, offset: int | str = 0) -> None:
    """Set the variable `address` to the base register plus `offset`, unless that comes after."""
    before = 0 if f.get("mode") == e.POST_INDEX else offset
    code.assign("address", _displaced(code.read(f["rn"], or_sp=True), before))


def _write_back(code: BlockWriter, f: Fields, offset: int) -> None:
    if f["mode"] in (e.PRE_INDEX, e.POST_INDEX):
        after = offset if f["mode"] == e.POST_INDEX else 0
        code.write(f["rn"], _displaced("address", after), or_sp=True)


def _stored_value(code: BlockWriter, register: int, size: int) -> str:
    return code.read(register, 8 * size) if size >= 4 else cut(code.read(register), 8 * size)


def _transfer(code: BlockWriter, f: Fields) -> None:
    size = 1 << f["size"]
    if f["op"] == e.STORE:
        code.store(size, _stored_value(code, f["rt"], size))
    elif f["op"] == e.LOAD:
        code.write(f["rt"], code.load(size))
    elif not e.is_prefetch(f):
        width = 64 if f["op"] == e.LOAD_SIGNED_X else 32
        code.write(f["rt"], wrap(as_signed(code.load(size), 8 * size), width))


def _access_offset(code: BlockWriter, f: Fields) -> None:
    _set_address(code, f, f["imm"] << f["size"])
    _transfer(code, f)


def _access_register(code: BlockWriter, f: Fields) -> None:
    _set_address(code, f, extended_register(code, f, f["size"] * f["scaled"]))
    _transfer(code, f)


def _access_indexed(code: BlockWriter, f: Fields) -> None:
    _set_address(code, f, f["imm"])
    _transfer(code, f)
    _write_back(code, f, f["imm"])


def _access_pair(code: BlockWriter, f: Fields) -> None:
    size = width_of(f) // 8
    _set_address(code, f, f["imm"] * size)
    if f["load"]:
        code.load_pair(size)
        for field, value in ("rt", "first"), ("rt2", "second"):
            code.write(f[field], wrap(as_signed(value, 32), 64) if f["signed"] else value)
    else:
        code.store_pair(size, code.read(f["rt"], 8 * size), code.read(f["rt2"], 8 * size))
    _write_back(code, f, f["imm"] * size)


def _access_ordered(code: BlockWriter, f: Fields) -> None:
    _set_address(code, f)
    _transfer(code, f | {"op": e.LOAD if f["load"] else e.STORE})


def _load_exclusive(code: BlockWriter, f: Fields) -> None:
    _access_ordered(code, f | {"load": 1})
    code.assign("machine.exclusive", "address")


def _store_exclusive(code: BlockWriter, f: Fields) -> None:
    if code.need_single_step():
        size = 1 << f["size"]
        _set_address(code, f)
        value = _stored_value(code, f["rt"], size)
        code.do(f"if address == machine.exclusive: machine.memory.store(address, {size}, {value})")
        code.write(f["rs"], "int(address != machine.exclusive)")
        code.assign("machine.exclusive", "None")


def _load_literal(code: BlockWriter, f: Fields) -> None:
    code.assign("address", f"{target(code, f)}")
    _transfer(code, f | _LITERALS[f["op"]])


EFFECTS = {
    e.ACCESS_OFFSET: _access_offset,
    e.ACCESS_REGISTER: _access_register,
    e.ACCESS_INDEXED: _access_indexed,
    e.ACCESS_PAIR: _access_pair,
    e.ACCESS_ORDERED: _access_ordered,
    e.LOAD_EXCLUSIVE: _load_exclusive,
    e.STORE_EXCLUSIVE: _store_exclusive,
    e.LOAD_LITERAL: _load_literal,
}
