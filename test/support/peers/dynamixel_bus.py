"""Servos 10 to 17 on a pty, speaking Dynamixel Protocol 2.0. They reach any goal at once.

Servo 12 is in velocity mode, and 13 has a hardware error. 14 to 17 were turned by hand while limp.
As in the e-Manual, torque in mode 3 brings the position back within one turn, and that mode takes
no goal beyond the position limits. Each move is printed as where it starts and ends.
"""

import json
import os
import struct
import tty

HEADER = b"\xff\xff\xfd"
SYNC_READ, SYNC_WRITE, STATUS, ALERT = 0x82, 0x83, 0x55, 0x80
MODE, OFFSET, LIMITS, TORQUE, GOAL, VELOCITY, POSITION = 11, 20, 48, 64, 116, 128, 132
SERVOS = {  # mode, homing offset, position
    10: (3, 0, 1024),
    11: (4, 0, -5),
    12: (1, 0, 0),
    13: (3, 0, 0),
    14: (3, 0, 4096 + 300),
    15: (3, 500, 200),
    16: (4, 0, 3 * 4096 + 7),
    17: (3, -512, -4096 + 3000),
}
tables = {servo: bytearray(256) for servo in SERVOS}
for servo, (mode, offset, position) in SERVOS.items():
    tables[servo][MODE] = mode
    struct.pack_into("<i", tables[servo], OFFSET, offset)
    struct.pack_into("<ii", tables[servo], LIMITS, 4095, 0)
    struct.pack_into("<ii", tables[servo], VELOCITY, -100, position)


def number(data, address=0):
    return struct.unpack_from("<i", data, address)[0]


def crc(data):
    value = 0
    for byte in data:
        value ^= byte << 8
        for _ in range(8):
            value = (value << 1 ^ (0x8005 if value & 0x8000 else 0)) & 0xFFFF
    return struct.pack("<H", value)


def answer(servo, data):
    body = bytes([STATUS, ALERT if servo == 13 else 0]) + data.replace(HEADER, HEADER + b"\xfd")
    packet = HEADER + struct.pack("<BBH", 0, servo, len(body) + 2) + body
    os.write(bus, packet + crc(packet))


def write(servo, address, data):
    table = tables[servo]
    highest, lowest = struct.unpack_from("<ii", table, LIMITS)
    if table[MODE] == 3 and address == GOAL and not lowest <= number(data) <= highest:
        return
    position, offset = number(table, POSITION), number(table, OFFSET)
    if table[MODE] == 3 and address == TORQUE and not table[TORQUE]:
        position = (position - offset) % 4096 + offset
    table[address : address + len(data)] = data
    if table[TORQUE]:
        table[POSITION : POSITION + 4] = table[GOAL : GOAL + 4]
        print(json.dumps({str(servo): [position, number(table, GOAL)]}))


bus, port = os.openpty()
tty.setraw(port)
print(json.dumps({"ready": os.ttyname(port)}))
with os.fdopen(bus, "rb") as stream:
    while head := stream.read(7):
        rest = stream.read(int.from_bytes(head[5:], "little"))
        assert crc(head + rest[:-2]) == rest[-2:]
        body = rest[:-2].replace(HEADER + b"\xfd", HEADER)
        instruction, address, size = struct.unpack_from("<BHH", body)
        if instruction == SYNC_READ:
            for servo in filter(tables.__contains__, body[5:]):
                answer(servo, tables[servo][address : address + size])
        elif instruction == SYNC_WRITE:
            for start in range(5, len(body), size + 1):
                write(body[start], address, body[start + 1 : start + 1 + size])
